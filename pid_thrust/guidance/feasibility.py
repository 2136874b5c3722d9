"""What a curve asks of a vehicle, at any pace, beside what the vehicle has."""

from collections.abc import Sequence
from math import inf, pi, sqrt
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import UP, ZERO, Rotation, Vector
from pid_thrust.goals import Subject
from pid_thrust.guidance.behaviours import MovingFacing, Scene
from pid_thrust.guidance.curves import Attitudes, lengths
from pid_thrust.model.engine import Engine
from pid_thrust.model.model import Model
from pid_thrust.signals import Array, Motion

FORCE, SPEED, TURN_RATE = "force", "speed", "turn rate"
_AROUND = np.arange(17) * pi / 16
"""From ahead to astern: the normals of half an ellipse of accelerations."""
_STILL = 1e-12


class Outset(NamedTuple):
    """What is known of the vehicle when an order is made."""

    model: Model
    attitude: Rotation
    """The one that it is to hold, unless the order or `facing` says otherwise."""
    motion: Motion | None = None
    facing: MovingFacing | None = None
    subject: Subject = Subject()
    disturbance: Vector = ZERO
    """The steady acceleration from outside, such as a current's, in the body frame."""

    def attitudes(
        self, given: Attitudes | None, places: Array, points: Array, tangents: Array
    ) -> list[Rotation]:
        """Those that the vehicle will have at these places of a curve."""
        if given:
            return [given.at(place)[0] for place in places.tolist()]
        attitudes = [self.attitude] * (len(points) + 1)
        if self.facing:
            ways = tangents / (lengths(tangents)[:, None] + _STILL)
            for i, (point, way) in enumerate(zip(points.tolist(), ways.tolist(), strict=True)):
                scene = Scene(0.0, Vector(*point), Vector(*way), self.subject, self.model)
                attitudes[i + 1] = (self.facing.face(scene) or attitudes[i:])[0]
        return attitudes[1:]


class Demands:
    """At each node of a curve q(s). At a pace r = ds/dt, the force beyond that at rest is

        mass (q' dr/dt + q" r²) + quadratic drag q'|q'| r² + linear drag q' r

    and it must lie within the faces of the thrust envelope. `share` of that envelope is counted on.
    """

    def __init__(
        self,
        outset: Outset,
        tangents: Array,
        bends: Array,
        attitudes: Sequence[Rotation],
        share: float = 1.0,
    ) -> None:
        model, self.speeds = outset.model, lengths(tangents)
        """In m per unit of s."""
        self._steering = np.zeros(len(tangents))
        if (engine := model.whole_engine) and engine.needed:
            faces, self._forces, tops = _by_pointing(model, engine, tangents, bends)
            self._steering = engine.has_keel * _steering(model, engine, tangents, bends) / share
        else:
            faces, self._forces, tops = _by_thrust(outset, tangents, bends, attitudes)
        # Quadratic drag leaves this fraction of the speed to that share of the force.
        self._faces, self._slowness = faces / share, self.speeds / tops / sqrt(share)

    def loads(self) -> dict[str, Array]:
        """The fraction of each limit that a steady pace of 1 takes."""
        forces = self._forces[:, 1] + self._forces[:, 2]
        force = np.zeros(len(forces))
        for face in self._faces:
            force = np.maximum(force, forces @ face)
        return {FORCE: force, SPEED: self._slowness, TURN_RATE: self._steering}

    def least_slowness(self) -> Array:
        """One over the highest steady pace at each node: the maximum velocity curve."""
        slowness = np.maximum(self._slowness, self._steering)
        for face in self._faces:
            _, square, linear = (self._forces @ face).T
            reached = (root := linear**2 + 4 * square) > 0.0
            slowness = np.maximum(slowness, reached * (linear + np.sqrt(root * reached)) / 2)
        return np.maximum(slowness, _STILL)

    def most_change(self, node: int, pace: float, sign: float) -> float:
        """How fast the pace can rise there, or with a `sign` of -1 fall, per s."""
        per_change, square, linear = self._forces[node].dot(self._faces.T)
        room = np.maximum(1.0 - (square * pace + linear) * pace, _STILL)
        return 1 / max(float((sign * per_change / room).max()), _STILL)


def _by_thrust(
    outset: Outset, tangents: Array, bends: Array, attitudes: Sequence[Rotation]
) -> tuple[Array, Array, Array]:
    """The envelope's faces; each node's force per dr/dt, per r² and per r; and its top speed."""
    model, dynamics = outset.model, outset.model.dynamics
    limits = model.travel.against(outset.disturbance)
    if model.capability.tilts:
        attitudes = [*map(model.levelled, attitudes)]
    matrices = {attitude: attitude.matrix() for attitude in {*attitudes}}
    to_world = np.array([matrices[attitude] for attitude in attitudes])
    along, across = (np.einsum("nji,nj->ni", to_world, rows) for rows in (tangents, bends))
    quadratic = along * np.abs(along) * dynamics.quadratic_damping[:3]
    linear = along * dynamics.linear_damping[:3]
    forces = np.stack([along * dynamics.mass, across * dynamics.mass + quadratic, linear], axis=1)
    ways = (Vector(*row) for row in along.tolist())
    tops = [limits.top_speed(way.unit(), 1.0) if any(way) else inf for way in ways]
    return limits.reach._envelope.faces, forces, np.array(tops)


def _by_pointing(
    model: Model, engine: Engine, tangents: Array, bends: Array
) -> tuple[Array, Array, Array]:
    """The same, per mass, for a vehicle that heads along the curve. Across the curve it has what
    its law can follow by turning, or a keel. It can brake with the former at least."""
    speeds, zeros = lengths(tangents), np.zeros(len(tangents))
    ways = np.where(speeds[:, None] > _STILL, tangents, bends)
    ways /= lengths(ways)[:, None] + _STILL
    ahead, aside = np.einsum("ni,ni->n", ways, bends), lengths(np.cross(ways, bends))
    per_change, per_pace = ([part, zeros, zeros] for part in (speeds, engine.linear * speeds))
    per_square = [ahead + engine.quadratic * speeds**2, aside * (not engine.has_keel), zeros]
    cornering = model.cruising.effort * model.cruising.agility
    reach = np.where(np.cos(_AROUND) > 0.0, engine.forward, max(engine.backward, cornering))
    faces = np.column_stack([np.cos(_AROUND) / reach, np.sin(_AROUND) / cornering, 0 * _AROUND])
    forces = np.transpose([per_change, per_square, per_pace], (2, 0, 1))
    return faces, forces, zeros + engine.full_speed


def _steering(model: Model, engine: Engine, tangents: Array, bends: Array) -> Array:
    """The fraction of a boat's rate of turn that a pace of 1 takes. At a crawl it takes none that
    matters, since the boat keeps within its arrival radius while it turns."""
    speeds, crawl = lengths(tangents), 2 * model.arrival_radius / engine.quarter_turn
    rates = lengths(np.cross(tangents, bends)) / (speeds**2 + _STILL**2)
    top = pi / 2 / engine.quarter_turn
    return np.minimum(rates / top, speeds / crawl)


def turning_loads(model: Model, attitudes: Sequence[Rotation], spans: Array) -> Array:
    """The fraction of its top rate that it takes to turn from each attitude to the next."""
    loads, limits = np.zeros(len(attitudes)), model.turning
    heading_only = model.capability.heading_only
    for i, span in enumerate(spans.tolist()):
        start, end = attitudes[i : i + 2]
        turn = UP * start.heading_to(end) if heading_only else start.turn_to(end)
        if (angle := turn.norm()) > _STILL:
            way = turn / angle
            loads[i] = angle / span / limits.top_speed(start.inverse() @ way, 1.0)
    return loads
