"""The loops' signals, the observer's estimate, and markers for RViz. Unheard, they are not made."""

import time
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point, Vector3Stamped
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from pid_thrust.autopilot import Autopilot
from pid_thrust.control.loops import LOOPS, SIGNALS
from pid_thrust.geometry import Triple, Vector
from pid_thrust.ros.estimate_topics import EstimateTopics
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import fill
from pid_thrust.ros.node import BaseNode
from pid_thrust.signals import Command, State, as_quaternion
from pid_thrust.vehicle.layout import steered

_COLOURS = {
    "thrusters": (0.6, 0.6, 0.6),
    "forces": (1.0, 0.5, 0.0),
    "target": (0.9, 0.1, 0.1),
    "path": (0.1, 0.5, 1.0),
}


class Views:
    def __init__(self, node: BaseNode, pilot: Autopilot, frames: Frames) -> None:
        self._node, self._pilot, self._frames = node, pilot, frames
        self._signals = [
            (i, j, node.output(Vector3Stamped, f"loops/{loop}/{signal}"))
            for i, loop in enumerate(LOOPS)
            for j, signal in enumerate(SIGNALS)
        ]
        self._heard, self._looked = self._signals[:0], 0.0
        self._estimate = EstimateTopics(node, pilot, frames)
        self._markers = node.output(MarkerArray, "markers")
        self._worker = node.worker("draw the markers")
        self._last: tuple[State, Command] | None = None
        self._size = max(0.1, *(float(np.linalg.norm(t.position)) for t in pilot.vehicle.thrusters))

    def stepped(self, state: State, command: Command) -> None:
        self._last = state, command
        self._estimate.publish()
        if self._heard:
            loops, message = self._pilot.loops, Vector3Stamped()
            message.header.stamp = self._node.stamp()
            for i, j, publisher in self._heard:
                fill(message.vector, loops[i][j])
                publisher.publish(message)

    def refresh(self) -> None:
        if time.monotonic() - self._looked > 0.09:
            self._looked = time.monotonic()
            self._heard = [row for row in self._signals if row[2].get_subscription_count()]
            self._estimate.look_for_subscribers()
            if self._last and self._frames.world and self._markers.get_subscription_count():
                self._worker.run_latest(self._draw, *self._last)

    def _draw(self, state: State, command: Command) -> None:
        """All in the world frame, so that RViz needs no transforms."""
        attitude = as_quaternion("orientation", state.orientation)
        position = Vector(*np.nan_to_num(state.position))
        hubs, arrows = [], []
        for thruster, force, angle in zip(
            self._pilot.vehicle.thrusters, command.forces, command.angles, strict=True
        ):
            hubs.append(hub := position + attitude @ thruster.position)
            way = attitude @ steered(thruster, angle)
            arrows += [hub, hub + way * (2 * self._size * force / thruster.strength)]
        goal, route = self._pilot.goal
        path = [] if route is None else route[:: len(route) // 1000 + 1].tolist()
        markers = [
            self._marker("thrusters", Marker.SPHERE_LIST, 0.25, hubs),
            self._marker("forces", Marker.LINE_LIST, 0.08, arrows),
            self._marker("target", Marker.SPHERE_LIST, 0.4, [goal] if goal else []),
            self._marker("path", Marker.LINE_STRIP, 0.05, path if len(path) > 1 else []),
        ]
        self._markers.publish(MarkerArray(markers=markers))

    def _marker(self, name: str, shape: int, share: float, points: Sequence[Triple]) -> Marker:
        r, g, b = _COLOURS[name]
        action = Marker.ADD if points else Marker.DELETE
        marker = Marker(ns=name, type=shape, action=action, color=ColorRGBA(r=r, g=g, b=b, a=1.0))
        marker.header.frame_id, marker.points = self._frames.world, [Point() for _ in points]
        fill(marker.scale, [share * self._size] * 3)
        for message, point in zip(marker.points, points, strict=True):
            fill(message, self._frames.conventions.world(point))
        return marker
