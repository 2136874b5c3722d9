"""Follow a path without stopping at its points."""

from math import dist, sqrt

import numpy as np

from pid_thrust.geometry import ZERO, Quaternion, Vector, add_scaled, clamp, dot, scale
from pid_thrust.guidance.behaviours import Scene
from pid_thrust.guidance.curves import Attitudes, Cubics
from pid_thrust.guidance.pace import Pace
from pid_thrust.signals import Array

_SHARE = 0.6
"""Of the acceleration, for speeding up and for cornering each: they can come together."""


class Path:
    """A point that runs along the path, as fast as its corners allow, and waits for the vehicle.

    Corners are rounded by a moving average over four times `cut`, so it passes within `cut` of
    every point.
    """

    name, timed = "path", False

    def __init__(
        self, points: Array, orientations: list[Quaternion] | None, speed: float | None, cut: float
    ) -> None:
        self._orientations, self._most, self._cut = orientations, speed, cut
        self._given = (points.tobytes(), orientations, speed)
        self.points, self.top = points, float(points[:, 2].max())
        self._pace: Pace | None = None
        self._at, self._speed, self._length = 0.0, 0.0, 1.0
        self._attitudes: Attitudes | None = None

    @property
    def done(self) -> float:
        return min(self._at / self._length, 1.0) if self._length else 1.0

    def goes_on_as(self, other: object) -> bool:
        """Whether `other` is this path sent again, while it is still being followed."""
        return isinstance(other, Path) and other._given == self._given and self.done < 1.0

    def aim(self, scene: Scene) -> tuple[Vector, Vector, Vector]:
        if self._pace is None:
            self._join(scene)
        if scene.travel is not self._pace:
            self._plan(scene.travel)
        if self._at >= self._length:
            self._speed = 0.0
            return tuple(self.points[-1].tolist()), ZERO, ZERO
        position, tangent, bend = self._curve.at(self._at)
        piece, push = self._curve.piece_at(self._at), self._push
        allowed = sqrt(self._exits[piece] ** 2 + 2 * push * max(self._ends[piece] - self._at, 0.0))
        waiting = clamp(2 - dist(position, scene.position) / self._patience, 0.0, 1.0)
        wanted = min(allowed, self._caps[piece] * waiting)
        change = clamp(wanted - self._speed, -1.5 * push * scene.dt, push * scene.dt)
        self._speed += change
        self._at += self._speed * scene.dt
        acceleration = add_scaled(scale(bend, self._speed**2), tangent, change / (scene.dt or 1.0))
        return position, scale(tangent, self._speed), acceleration

    def face(self, scene: Scene) -> tuple[Quaternion, Vector] | None:
        if self._attitudes is None:
            return None
        orientation, rate = self._attitudes.at(self._at)
        return orientation, scale(rate, self._speed)

    def _join(self, scene: Scene) -> None:
        """Start where it is, if that is on the path's first stretch; else go to its first point."""
        points, here = self.points, np.array(scene.position)
        if scene.planar:
            points[:, 2] = here[2]
        steps = np.diff(points, axis=0, append=points[-1:])
        lengths = np.linalg.norm(steps, axis=1)
        shares = np.clip(((here - points) * steps).sum(axis=1) / (lengths**2 + 1e-30), 0.0, 1.0)
        gaps = np.linalg.norm(points + shares[:, None] * steps - here, axis=1)
        nearing = np.diff(gaps) < 1e-12 - np.minimum(0.1 * lengths[1:], self._cut)
        first = int(np.append(nearing, False).argmin())
        joins = gaps[first] < 2 * self._cut
        if not joins:
            points = np.vstack([here, points])
            self._orientations = self._orientations and [self._orientations[0], *self._orientations]
        places = np.append(0.0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
        self._at = float(places[first] + shares[first] * lengths[first]) if joins else 0.0
        self._length = float(places[-1])
        if self._orientations:
            self._attitudes = Attitudes(places, self._orientations)
        distinct = np.append(True, np.diff(places) > 1e-9)
        self._round(points[distinct], places[distinct])
        self._speed = max(dot(scene.velocity, self._curve.at(self._at)[1]), 0.0)

    def _round(self, points: Array, places: Array) -> None:
        """Each corner spreads its change of direction evenly over the window around it."""
        tangents = (
            np.diff(points, axis=0) / np.diff(places)[:, None] if len(points) > 1 else points * 0
        )
        corners, turns = places[1:-1], np.diff(tangents, axis=0)
        halves = np.minimum(2 * self._cut, np.minimum(corners, places[-1] - corners))
        starts = np.concatenate([[0.0], corners - halves, corners + halves])
        bends = turns / (2 * halves[:, None])
        order = np.argsort(starts, kind="stable")
        starts, bends = starts[order], np.vstack([np.zeros(3), bends, -bends])[order].cumsum(axis=0)
        spans = np.diff(starts, append=places[-1])[:, None]
        slopes = tangents[0] + (bends * spans).cumsum(axis=0) - bends * spans
        moves = slopes * spans + bends * spans**2 / 2
        origins = points[0] + moves.cumsum(axis=0) - moves
        self._curve = Cubics(starts, np.stack([origins, slopes, bends / 2, 0 * bends], axis=1))
        self._ends = (starts + spans[:, 0]).tolist()
        self._spans, self._bends = spans[:, 0], np.linalg.norm(bends, axis=1)

    def _plan(self, pace: Pace) -> None:
        """The speed for each piece, from the end backward."""
        self._pace, self._push = pace, _SHARE * pace.effort * pace.agility
        self._patience = max(2 * self._cut, pace.cruise_lead)
        top = min(0.85 * pace.cruise, self._most or np.inf)
        self._caps = np.minimum(top, np.sqrt(self._push / (self._bends + 1e-12))).tolist()
        self._exits, speed = [], 0.0
        for cap, span in zip(self._caps[::-1], self._spans[::-1].tolist(), strict=True):
            self._exits.append(speed)
            speed = min(cap, sqrt(speed * speed + 2 * self._push * max(span, 0.0)))
        self._exits.reverse()
