"""The allocator node: wrenches in, a force for each thruster out."""

import sys
from collections.abc import Sequence
from functools import partial
from math import inf
from typing import Any

from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.estimation.conventions import Conventions
from pid_thrust.geometry import Rotation
from pid_thrust.ros import diagnostics
from pid_thrust.ros.battery import Battery
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import wrench_about, xyzw
from pid_thrust.ros.node import BaseNode, run
from pid_thrust.ros.parameters import declare_vehicle, load_vehicle
from pid_thrust.ros.rivals import Rivals
from pid_thrust.ros.thruster_topics import ThrusterTopics
from pid_thrust.signals import as_quaternion
from pid_thrust.wrenches import Goal, Goals

_WORLDS = ("world", "map", "odom", "earth")
"""Until odometry names its frames, any other name is taken for the body's."""


class AllocatorNode(BaseNode):
    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("allocator")
        self._vehicle = self._loaded = vehicle = load_vehicle(self, argv)
        self._allocator, self._tuned = Allocator(vehicle), dict[str, Any]()
        declare_vehicle(self, lambda: self._vehicle.values(), self._tune, Allocator.takes_live)
        self.patience = vehicle.commands.timeout
        self._diagnostics = diagnostics.Diagnostics(self)
        self._frames = Frames(self, Conventions.of(vehicle.odometry))
        self._thrusters = ThrusterTopics(self, vehicle, self._frames, self._allocator.commands)
        self._goals, self._served = Goals(), list[Goal]()
        self._rotation: Rotation | None = None
        self._oriented, self._sent = -inf, self.now()

        for name in ("", *vehicle.allocation.goals):
            self.listen(WrenchStamped, f"wrench/{name}".rstrip("/"), partial(self._on_wrench, name))
        self.listen(Odometry, "odom", self._on_odometry)
        Battery(self, vehicle.battery.voltage, self._allocator.set_voltage)
        self.await_discovery()
        self._rivals = Rivals(self, "thrusters/forces", ["odom"], lambda: bool(self._served))
        self.every(0.05, self._on_timer)

    def stop(self) -> None:
        self._thrusters.publish_zero()

    def _tune(self, changes: dict[str, Any]) -> None:
        vehicle = self._loaded.tuned(self._tuned | changes)
        self._allocator.adopt(vehicle, changes)
        self._vehicle, self._tuned = vehicle, self._tuned | changes
        self._thrusters.center = vehicle.body.center_of_mass

    def _on_odometry(self, message: Odometry) -> None:
        self._frames.differ(message.header.frame_id, message.child_frame_id)
        orientation = as_quaternion("orientation", xyzw(message.pose.pose.orientation))
        self._rotation = Rotation(*self._frames.conventions.attitude(orientation))
        self._oriented = self.now()
        self._frames.learn(message.header.frame_id, message.child_frame_id)

    def _on_wrench(self, name: str, message: WrenchStamped) -> None:
        named, center = message.header.frame_id, self._vehicle.body.center_of_mass
        unnamed = self._frames.world is None and named.rpartition("/")[2] not in _WORLDS
        wrench = message.wrench
        frame, parts = self._frames.vectors("" if unnamed else named, wrench.force, wrench.torque)
        if frame == "world":
            if (rotation := self._attitude()) is None:
                raise ValueError(f"it is in the frame {named!r}, and odometry has stopped")
            center = rotation @ center
        goal = Goal(*wrench_about(center, *parts), frame)
        self._goals.put(name, goal, self.now() + self._vehicle.commands.timeout)
        self._serve(self._standing())

    def _on_timer(self) -> None:
        goals = self._standing()
        if not goals or goals != self._served:
            self._serve(goals)
        summary = self._rivals.objection or ("allocating" if goals else "no wrench to follow")
        self._diagnostics.report(diagnostics.OK, summary, errors=self._rivals.errors)

    def _attitude(self) -> Rotation | None:
        fresh = self.now() - self._oriented <= self._vehicle.odometry.timeout
        return self._rotation if fresh else None

    def _standing(self) -> list[Goal]:
        return [g for g in self._goals.at(self.now()) if g.frame == "body" or self._attitude()]

    def _serve(self, goals: list[Goal]) -> None:
        before, self._sent, self._served = self._sent, self.now(), goals
        if not goals or self.muted:
            self._allocator.reset()
            self._thrusters.publish_zero()
            return
        result = self._allocator.allocate(Goal.total(goals, self._rotation), self._sent - before)
        requested = result.achieved + result.shortfall
        self._thrusters.publish(result.forces, result.angles, requested, result.achieved)
        if not result.optimal:
            self.warn("fallback", "the allocator found no optimum; sent its bounded fallback")


def main() -> int:
    return run(AllocatorNode)


if __name__ == "__main__":
    sys.exit(main())
