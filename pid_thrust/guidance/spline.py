"""The curve through timed points, and the share of the vehicle's limits that it takes."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline, PPoly

from pid_thrust.guidance.course import time_step
from pid_thrust.guidance.curves import Attitudes, lengths
from pid_thrust.guidance.feasibility import FORCE, TURN_RATE, Demands, Outset, turning_loads
from pid_thrust.signals import Array

MOST_NODES = 10_000
"""A longer trajectory is judged and slowed down at fewer places, so that its answer comes soon."""
TOLERATED = 1.01
"""Of a limit. A curve that was made to touch one passes it by a little between its points."""
_BULGE = 4 / 27
"""A slope at one end of a cubic piece moves it by at most this, times that slope and its span."""


class Timing(NamedTuple):
    """The arguments of `track`."""

    times: Array
    points: Array
    velocities: Array
    orientations: Array | None = None


class Spline:
    """Cubics through the points, at all times. Beyond an end that moves, the motion carries on."""

    def __init__(self, timing: Timing, outset: Outset) -> None:
        times, points, velocities, orientations = self.timing = timing
        self.start, self.end = float(times[0]), float(times[-1])
        self.outset, self.step = outset, time_step(outset.model)
        self.attitudes = None if orientations is None else Attitudes(times, orientations)
        self._cubics = CubicHermiteSpline(times, points, velocities)
        self._speeds, self._pushes = _at_ends(self._cubics, self.step)
        sudden = np.minimum(lengths(self._pushes), outset.model.cruising.agility) * self.step
        self.moves = np.minimum(lengths(self._speeds), lengths(velocities[[0, -1]])) > sudden
        """At the start and at the end: whether it is further from rest than one `step`."""

    def __call__(self, times: Array) -> Array:
        inside = times.clip(self.start, self.end)
        beyond, side = (times - inside)[:, None], (times > inside).astype(int)
        carried = beyond * (self._speeds[side] + self._pushes[side] * beyond / 2)
        positions: Array = self._cubics(inside) + carried * self.moves[side, None]
        return positions

    def velocity(self, time: float) -> Array:
        velocity: Array = self._cubics(time, 1)
        return velocity

    def loads(self) -> tuple[Array, dict[str, Array]]:
        """Times from now on, and the fraction of each limit that it takes then. Differences over a
        step leave out what is too fine to fly, such as the rounding of its points."""
        step, outset = self.step, self.outset
        count = int(min(2 * (self.end - self.start) / step + 3, MOST_NODES))
        times = np.linspace(self.start, self.end, count)
        before, points, after = (self(times + shift) for shift in (-step, 0.0, step))
        velocities = (after - before) / (2 * step)
        attitudes = outset.attitudes(self.attitudes, times, points, velocities)
        accelerations = (after - 2 * points + before) / step**2
        loads = Demands(outset, velocities, accelerations, attitudes).loads()
        if self.attitudes:
            turning = turning_loads(outset.model, attitudes, np.diff(times))
            loads[TURN_RATE] = np.maximum(loads[TURN_RATE], turning)
        return times, {name: load * (times >= 0.0) for name, load in loads.items()}


def slopes_for(times: Array, points: Array, outset: Outset) -> Array:
    """A cubic spline's, held by Hyman's filter (1983) to those that keep each piece between its two
    points. It is eased so that a piece may swing out by the corner cut, as a smooth turn needs to.

    An end is at rest, unless that would take more force than there is and the points show that it
    is under way.
    """
    spline = CubicSpline(times, points, bc_type="clamped")
    if len(times) > 3:
        speeds, pushes = _at_ends(CubicSpline(times, points), time_step(outset.model))
        resting, moving = (
            Demands(outset, speed, push, [outset.attitude] * 2).loads()[FORCE]
            for speed, push in ((0 * speeds, spline(times[[0, -1]], 2)), (speeds, pushes))
        )
        speeds *= (resting > np.maximum(2 * moving, 1.0))[:, None]
        spline = CubicSpline(times, points, bc_type=[(1, speed) for speed in speeds])
    slopes: Array = spline(times, 1)
    spans, cut = np.diff(times)[:, None], outset.model.vehicle.guidance.corner_cut
    steepest, slack = 3 * np.diff(points, axis=0) / spans, cut / (2 * _BULGE * spans)
    low, high = steepest.clip(max=0.0) - slack, steepest.clip(min=0.0) + slack
    slopes[1:-1] = slopes[1:-1].clip(np.maximum(low[:-1], low[1:]), np.minimum(high[:-1], high[1:]))
    return slopes


def _at_ends(curve: PPoly, step: float) -> tuple[Array, Array]:
    """The velocities and the accelerations at both ends, by one-sided differences."""
    ends = curve.x[[0, -1]]
    inward = np.array([1.0, -1.0]) * min(step, (ends[1] - ends[0]) / 2)
    first, second, third = (curve(ends + inward * n) for n in range(3))
    velocities = (4 * second - 3 * first - third) / (2 * inward[:, None])
    return velocities, (first - 2 * second + third) / inward[:, None] ** 2
