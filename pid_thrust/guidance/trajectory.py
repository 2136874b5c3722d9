"""Be at given places at given times."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline

from pid_thrust.geometry import ZERO, Rotation, Vector
from pid_thrust.goals import Subject
from pid_thrust.guidance.behaviours import Route, Scene
from pid_thrust.guidance.curves import Attitudes, Cubics
from pid_thrust.signals import LARGEST, Array, Numbers

_BULGE = 4 / 27
"""A slope at one end of a cubic piece moves it by at most this, times that slope and its span."""


class Trajectory(Route):
    """Cubic splines through the points. It waits at the first, and holds at the last."""

    name, timed = "trajectory", True

    def __init__(
        self,
        times: Numbers,
        points: Array,
        velocities: Array | None,
        orientations: Array | None,
        cut: float,
    ) -> None:
        stamps = np.array(times, float)
        if stamps.shape != (len(points),) or not np.abs(stamps).max() < LARGEST:
            raise ValueError(f"times is not {len(points)} finite numbers; give one for each point")
        if (wrong := np.flatnonzero(np.diff(stamps) < 1e-6)).size:
            before, after = stamps[wrong[0] : wrong[0] + 2]
            raise ValueError(
                f"times[{wrong[0] + 1}] is {after:g}, after {before:g}; put them in order"
            )
        self._first, self._last = (Vector(*points[i].tolist()) for i in (0, -1))
        self.points, self._top = points, float(points[:, 2].max())
        self._start, self._end, self._now = float(stamps[0]), float(stamps[-1]), 0.0
        self._attitudes = None if orientations is None else Attitudes(stamps, orientations)
        if len(points) > 1:
            if velocities is None:
                velocities = _slopes(stamps, points, cut)
            spline = CubicHermiteSpline(stamps, points, velocities)
            self._curve = Cubics(stamps[:-1], spline.c[::-1].transpose(1, 0, 2))

    def top(self, subject: Subject) -> float:
        return self._top

    @property
    def done(self) -> float:
        return min(self._now / self._end, 1.0) if self._end > 0.0 else 1.0

    def aim(self, scene: Scene) -> tuple[Vector, Vector, Vector]:
        self._now += scene.dt
        if not self._start <= self._now < self._end:
            return self._first if self._now < self._start else self._last, ZERO, ZERO
        position, velocity, _ = self._curve.at(self._now)
        # Thrust is asked for early, since it takes time to come.
        early = self._now + scene.model.travel.latency.x + scene.model.travel.smoothing
        return position, velocity, self._curve.at(early)[2] if early < self._end else ZERO

    def face(self, scene: Scene) -> tuple[Rotation, Vector] | None:
        return self._attitudes.at(self._now) if self._attitudes else None


def _slopes(times: Array, points: Array, cut: float) -> Array:
    """A cubic spline's, held by Hyman's filter (1983) to those that keep each piece between its two
    points. It is eased so that a piece may swing out by `cut`, as a smooth turn needs to."""
    slopes: Array = CubicSpline(times, points, bc_type="clamped")(times, 1)
    spans = np.diff(times)[:, None]
    steepest, slack = 3 * np.diff(points, axis=0) / spans, cut / (2 * _BULGE * spans)
    low, high = steepest.clip(max=0.0) - slack, steepest.clip(min=0.0) + slack
    slopes[1:-1] = slopes[1:-1].clip(np.maximum(low[:-1], low[1:]), np.minimum(high[:-1], high[1:]))
    return slopes
