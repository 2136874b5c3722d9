"""What a curve asks of a vehicle, at any pace, beside what the vehicle has."""

from collections.abc import Sequence
from itertools import product
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import UP, ZERO, Rotation, Vector
from pid_thrust.goals import Subject
from pid_thrust.guidance.behaviours import MovingFacing, Scene
from pid_thrust.guidance.curves import Attitudes, lengths
from pid_thrust.model.model import Model
from pid_thrust.signals import Array, Motion

FORCE, SPEED, TURN_RATE = "force", "speed", "turn rate"
_SPHERE = np.array([way for way in product((-1.0, 0.0, 1.0), repeat=3) if any(way)])
_SPHERE /= lengths(_SPHERE)[:, None]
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
        model = outset.model
        dynamics, limits = model.dynamics, model.travel.against(outset.disturbance)
        if model.capability.tilts:
            attitudes = [*map(model.levelled, attitudes)]
        to_body = _matrices(attitudes).transpose(0, 2, 1)
        along, across = (np.einsum("nij,nj->ni", to_body, rows) for rows in (tangents, bends))
        self.speeds = lengths(tangents)
        """In m per unit of s."""
        if model.engine and model.engine.needed:
            # It turns to push, so it has what its law can follow in any direction.
            self._faces = _SPHERE / (share * model.cruising.agility)
            self._forces = np.stack([along, across, 0 * along], axis=1)
            self.top_speeds = np.full(len(along), sqrt(share) * model.cruising.cruise)
            return
        quadratic = np.multiply(dynamics.quadratic_damping[:3], along * np.abs(along))
        linear = np.multiply(dynamics.linear_damping[:3], along)
        self._faces = limits.reach._envelope.faces / share
        self._forces = np.stack(
            [along * dynamics.mass, across * dynamics.mass + quadratic, linear], axis=1
        )
        ways = np.hstack([tangents, along]) / (self.speeds[:, None] + _STILL)
        self.top_speeds = sqrt(share) * np.array(
            [
                limits.top_speed(Vector(*way[:3]), Vector(*way[3:]), 1.0) if speed else inf
                for way, speed in zip(ways.tolist(), self.speeds > _STILL, strict=True)
            ]
        )

    def loads(self) -> dict[str, Array]:
        """The fraction of each limit that a steady pace of 1 takes."""
        forces = self._forces[:, 1] + self._forces[:, 2]
        force = np.zeros(len(forces))
        for face in self._faces:
            force = np.maximum(force, forces @ face)
        return {FORCE: force, SPEED: self.speeds / self.top_speeds}

    def least_slowness(self) -> Array:
        """One over the highest steady pace at each node: the maximum velocity curve."""
        slowness = self.speeds / self.top_speeds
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


def turning_loads(model: Model, attitudes: Sequence[Rotation], spans: Array) -> Array:
    """The fraction of its top rate that it takes to turn from each attitude to the next."""
    loads, limits = np.zeros(len(attitudes)), model.turning
    heading_only = model.capability.tilts or not {3, 4} & {*model.capability.driven}
    for i, span in enumerate(spans.tolist()):
        start, end = attitudes[i : i + 2]
        turn = UP * start.heading_to(end) if heading_only else start.turn_to(end)
        if (angle := turn.norm()) > _STILL:
            way = turn / angle
            loads[i] = angle / span / limits.top_speed(way, start.inverse() @ way, 1.0)
    return loads


def _matrices(attitudes: Sequence[Rotation]) -> Array:
    known = {attitude: attitude.matrix() for attitude in {*attitudes}}
    return np.array([known[attitude] for attitude in attitudes])
