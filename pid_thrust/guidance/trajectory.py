"""Be at given places at given times, or as soon after as the vehicle can."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline

from pid_thrust.geometry import ZERO, Rotation, Vector
from pid_thrust.goals import Subject
from pid_thrust.guidance.behaviours import Route, Scene
from pid_thrust.guidance.course import Course, SmoothCurve, time_step
from pid_thrust.guidance.curves import Attitudes, lengths
from pid_thrust.guidance.feasibility import FORCE, TURN_RATE, Demands, Outset, turning_loads
from pid_thrust.guidance.timing import Timing, spread, timed
from pid_thrust.signals import LARGEST, Array, Infeasibility, Numbers

_BULGE = 4 / 27
"""A slope at one end of a cubic piece moves it by at most this, times that slope and its span."""
_TOLERATED = 1.01
"""Of a limit. A curve that was made to touch one passes it by a little between its points."""
_MOST_NODES = 10_000
"""A longer trajectory is judged and slowed down at fewer places, so that its answer comes soon."""
_SMOOTHED = 3
"""In `time_step`s: how far smoothing reaches, before and after."""
_PARTS = 8
"""The length of a cubic piece is measured on this many chords."""


class Spline:
    """Cubics through the points, at all times. Beyond an end that moves, the motion carries on."""

    def __init__(self, timing: Timing, step: float) -> None:
        times, points, velocities, orientations = self.timing = timing
        self.start, self.end, self._step = float(times[0]), float(times[-1]), step
        self.attitudes = None if orientations is None else Attitudes(times, orientations)
        self._cubics = CubicHermiteSpline(times, points, velocities)
        self._pushes = self._cubics(times[[0, -1]], 2)
        self.moves = lengths(velocities[[0, -1]]) > lengths(self._pushes) * step
        """At the start and at the end: whether it is further from rest than one `step`."""

    def __call__(self, times: Array) -> Array:
        inside = times.clip(self.start, self.end)
        beyond, side = (times - inside)[:, None], (times > inside).astype(int)
        carried = beyond * (self.timing.velocities[-side] + self._pushes[side] * beyond / 2)
        positions: Array = self._cubics(inside) + carried * self.moves[side, None]
        return positions

    def excess(self, outset: Outset) -> Infeasibility | None:
        """Where it asks for more than the vehicle has. Differences over a step leave out what is
        too fine to fly, such as the rounding of its points."""
        step = self._step
        count = int(min(2 * (self.end - self.start) / step + 3, _MOST_NODES))
        times = np.linspace(self.start, self.end, count)
        before, points, after = (self(times + shift) for shift in (-step, 0.0, step))
        velocities = (after - before) / (2 * step)
        attitudes = outset.attitudes(self.attitudes, times, points, velocities)
        accelerations = (after - 2 * points + before) / step**2
        loads = Demands(outset.model, velocities, accelerations, attitudes).loads()
        if self.attitudes:
            loads[TURN_RATE] = turning_loads(outset.model, attitudes, np.diff(times))
        worst = np.max([*loads.values()], axis=0) * (times >= -step)
        if (factor := float(worst.max())) <= _TOLERATED:
            return None
        first, peak = (worst > _TOLERATED).argmax(), worst.argmax()
        limit = max(loads, key=lambda name: loads[name][peak])
        return Infeasibility(float(times[first]), float(times[peak]), limit, factor)

    def slowed(self, outset: Outset) -> "Spline":
        """The same path from now on, at the nearest timing that can be flown, ending at rest."""
        knots, cut = self.timing.times, outset.model.vehicle.guidance.corner_cut
        parts = np.linspace(0, len(knots) - 1, max(_PARTS * len(knots), _MOST_NODES))
        fine = np.interp(parts, range(len(knots)), knots)
        fine = fine[fine >= min(0.0, fine[-2])]
        times = spread(fine, self(fine), self._step, cut / 2, _MOST_NODES)
        nodes, speed = self(times), float(np.linalg.norm(velocity := self._cubics(times[0], 1)))
        if speed and outset.motion:
            speed = float(np.clip(outset.motion.velocity_world.dot(velocity) / speed, 0.0, speed))
        timing = timed(nodes, times, self.attitudes, outset, schedule=times, start_speed=speed)
        return Spline(timing, self._step)


class Trajectory(Route):
    """It waits at the first point, and holds at the last."""

    name, timed, scheduled = "trajectory", True, True

    def __init__(
        self,
        times: Numbers,
        points: Array,
        velocities: Array | None,
        orientations: Array | None,
        outset: Outset,
    ) -> None:
        stamps, model = _as_times(times, len(points)), outset.model
        self._first, self._last = (Vector(*points[i].tolist()) for i in (0, -1))
        self.points, self._top = points, float(points[:, 2].max())
        self._start, self._end, self._now = float(stamps[0]), float(stamps[-1]), 0.0
        self._attitudes = None if orientations is None else Attitudes(stamps, orientations)
        self._span, self.infeasible = (0.0, 0.0), None
        if len(points) == 1:
            return
        step, level = time_step(model), (1.0, 1.0, not model.dynamics.planar)
        if velocities is None:
            velocities = _slopes(stamps, points * level, outset, step)
        spline = Spline(Timing(stamps, points * level, velocities * level, orientations), step)
        if excess := spline.excess(outset):
            spline = spline.slowed(outset)
            self.infeasible = excess.delayed(max(spline.end - self._end, 0.0))
            self._end, self._attitudes = spline.end, spline.attitudes
        self._curve, (before, after) = SmoothCurve(spline, step), _SMOOTHED * step * ~spline.moves
        self._span = spline.start - before, spline.end + after
        self.infeasible = self.infeasible or self._out_of_reach(outset)

    def top(self, subject: Subject) -> float:
        return self._top

    @property
    def done(self) -> float:
        return min(self._now / self._end, 1.0) if self._end > 0.0 else 1.0

    def aim(self, scene: Scene) -> tuple[Vector, Vector, Vector]:
        self._now += scene.dt
        model, (start, end), self.course = scene.model, self._span, None
        # The reference stands for an estimate that may be late.
        time = self._now - model.vehicle.odometry.delay + model.gains.predicted
        if not start <= time < end:
            waits = self._now < self._start or time < start < end
            return self._first if waits else self._last, ZERO, ZERO
        now, ahead = self._curve.at(time), self._curve.at(time + model.travel.latency.x)
        self.course = Course(now, ahead, self._curve)
        return now.position, now.velocity, ahead.acceleration

    def face(self, scene: Scene) -> tuple[Rotation, Vector] | None:
        return self._attitudes.at(self._now) if self._attitudes else None

    def _out_of_reach(self, outset: Outset) -> Infeasibility | None:
        """Whether the vehicle is too far from the start, or from its velocity, to keep within
        `guidance.corner_cut` of it."""
        motion, model, time = outset.motion, outset.model, max(self._start, 0.0)
        if motion is None or motion.unknown_position or time >= self._end:
            return None
        start, push = self._curve.at(time), model.cruising.agility
        gap, slip = start.position - motion.position, start.velocity - motion.velocity_world
        if model.dynamics.planar:
            gap, slip = gap.horizontal(), slip.horizontal()
        if time > 0.0:  # It goes to the first point, and waits there.
            there = time * min(push * time / 4, model.cruising.cruise)
            gap, slip = gap - gap.limited(there), start.velocity
        miss = (gap + slip * (slip.norm() / (2 * push))).norm()
        cut = model.vehicle.guidance.corner_cut
        return Infeasibility(time, time, "start", miss / cut) if miss > cut else None


def _as_times(times: Numbers, count: int) -> Array:
    stamps = np.array(times, float)
    if stamps.shape != (count,) or not np.abs(stamps).max() < LARGEST:
        raise ValueError(f"times is not {count} finite numbers; give one for each point")
    if (wrong := np.flatnonzero(np.diff(stamps) < 1e-6)).size:
        before, after = stamps[wrong[0] : wrong[0] + 2]
        raise ValueError(f"times[{wrong[0] + 1}] is {after:g}, after {before:g}; put them in order")
    return stamps


def _slopes(times: Array, points: Array, outset: Outset, step: float) -> Array:
    """A cubic spline's, held by Hyman's filter (1983) to those that keep each piece between its two
    points. It is eased so that a piece may swing out by the corner cut, as a smooth turn needs to.

    An end is at rest, unless that would take more force than there is and the points show that it
    is under way.
    """
    spline = CubicSpline(times, points, bc_type="clamped")
    if len(times) > 3:
        ends, free = times[[0, -1]], CubicSpline(times, points)
        speeds, level = free(ends, 1), [outset.attitude] * 2
        resting, moving = (
            Demands(outset.model, curve(ends, 1), curve(ends, 2), level).loads()[FORCE]
            for curve in (spline, free)
        )
        speeds *= (resting > np.maximum(2 * moving, 1.0))[:, None]
        spline = CubicSpline(times, points, bc_type=[(1, speed) for speed in speeds])
    slopes: Array = spline(times, 1)
    spans, cut = np.diff(times)[:, None], outset.model.vehicle.guidance.corner_cut
    steepest, slack = 3 * np.diff(points, axis=0) / spans, cut / (2 * _BULGE * spans)
    low, high = steepest.clip(max=0.0) - slack, steepest.clip(min=0.0) + slack
    slopes[1:-1] = slopes[1:-1].clip(np.maximum(low[:-1], low[1:]), np.minimum(high[:-1], high[1:]))
    return slopes
