"""Time-optimal path parameterisation, by a backward and a forward pass over the path's nodes.

The method is that of Bobrow, Dubowsky and Gibson (1985), and of Shin and McKay (1985).
"""

from math import inf, sqrt

import numpy as np

from pid_thrust.geometry import clamp
from pid_thrust.guidance.course import time_step
from pid_thrust.guidance.curves import MOST_POINTS, Attitudes, Polyline, lengths
from pid_thrust.guidance.feasibility import Demands, Outset, turning_loads
from pid_thrust.guidance.spline import MOST_NODES, TOLERATED, Spline, Timing
from pid_thrust.signals import Array

SHARE = 0.95
"""Of the envelope: what a timing plans on. The rest is for feedback."""
_FEWEST_NODES = 200
_NODES_PER_CUT = 4
"""A rounded corner is four cuts long, and needs several nodes."""
_LEAD_IN = 1.5
"""In `time_step`s: smoothing starts an acceleration about this much before its time."""
_CATCHING_UP, _CATCH_UP_TIME = 0.5, 0.3
"""A timing that is behind its schedule runs at most this fraction faster, and closes the last of
the gap with this time constant, in s."""
_CHORDS = 8
"""The length of a cubic piece is measured on at least this many."""


def fastest(
    points: Array, orientations: Array | None, speed: float | None, share: float, outset: Outset
) -> Timing:
    """From rest to rest, along the curve that `follow_path` makes of the points."""
    model = outset.model
    cut, flat = model.vehicle.guidance.corner_cut, model.dynamics.planar
    line = Polyline.through(points, orientations, flat)
    if not (length := float(line.places[-1])):
        last = None if orientations is None else orientations[-1:]
        return Timing(np.zeros(1), points[-1:], np.zeros((1, 3)), last)
    count = int(np.clip(length / _spacing(outset), _FEWEST_NODES, MOST_POINTS))
    places = np.linspace(0.0, length, count)
    nodes = line.rounded(cut).positions(places)
    nodes[:, 2] += flat * points[-1, 2]
    passes = _Passes(nodes, places, line.attitudes, outset, share)
    timing = passes.timing(passes.demands.speeds / (speed or inf), 0.0, stops=True)
    # The limits hold at the nodes. Whatever the curve between them adds is taken out of the pace.
    while (excess := max(map(np.max, Spline(timing, outset).loads()[1].values()))) > TOLERATED:
        timing = timing._replace(times=timing.times * excess, velocities=timing.velocities / excess)
    return timing


def slowed(spline: Spline) -> Spline:
    """The same path from now on, and from the vehicle's speed, as near to its times as may be.

    If it ends late in any case, it ends at rest.
    """
    knots, outset = spline.timing.times, spline.outset
    parts = np.linspace(0, len(knots) - 1, max(_CHORDS * len(knots), MOST_NODES))
    fine = np.interp(parts, range(len(knots)), knots)
    fine = fine[fine >= min(0.0, fine[-2])]
    # The nodes are evenly spaced in space-time, so that neither a leap nor a wait is missed.
    chords = lengths(np.diff(spline(fine), axis=0)) / (2 * _spacing(outset))
    measure = np.append(0.0, np.hypot(np.diff(fine) / spline.step, chords).cumsum())
    count = int(np.clip(measure[-1], _FEWEST_NODES, MOST_NODES))
    times = np.interp(np.linspace(0.0, measure[-1], count), measure, fine)

    speed = float(np.linalg.norm(velocity := spline.velocity(times[0])))
    if speed and outset.motion:
        speed = clamp(float(velocity @ outset.motion.velocity_world) / speed, 0.0, speed)
    passes = _Passes(spline(times), times, spline.attitudes, outset, SHARE)
    quickest = np.gradient(times) / (1 + _CATCHING_UP)
    timing = passes.timing(quickest, speed, False, times)
    if timing.times[-1] > spline.end + spline.step:
        timing = passes.timing(quickest, speed, True, times)
    return Spline(timing, outset)


def _spacing(outset: Outset) -> float:
    """In m: close enough for a corner, and for the first two steps from rest."""
    model = outset.model
    starting = 2 * model.cruising.agility * time_step(model) ** 2
    return min(model.vehicle.guidance.corner_cut / _NODES_PER_CUT, starting)


class _Passes:
    """Over close and smoothly spaced nodes. The path's parameter is the node's index, so a pace is
    in nodes a second. `places` are where `given` has each node's attitude."""

    def __init__(
        self, nodes: Array, places: Array, given: Attitudes | None, outset: Outset, share: float
    ) -> None:
        self._model, self._nodes, self._tangents = outset.model, nodes, np.gradient(nodes, axis=0)
        bends = np.pad(np.diff(nodes, 2, axis=0), [(1, 1), (0, 0)], "edge")
        attitudes = outset.attitudes(given, places, nodes, self._tangents)
        self.demands = Demands(outset, self._tangents, bends, attitudes, share)
        self._slowness, self._orientations = self.demands.least_slowness(), None
        if given:
            turning = turning_loads(self._model, attitudes, np.ones(len(nodes) - 1)) / share
            self._slowness = np.max([self._slowness, turning, np.roll(turning, 1)], axis=0)
            self._orientations = np.array(attitudes)

    def timing(
        self, slowness: Array, start_speed: float, stops: bool, schedule: Array | None = None
    ) -> Timing:
        """No node takes less than its `slowness`, in s. With a `schedule`, the timing keeps to
        those times where it can."""
        model, paces = self._model, (1 / np.maximum(self._slowness, slowness)).tolist()
        paces[-1] *= not stops
        for i in range(len(paces) - 1, 0, -1):
            paces[i - 1] = self._reached(i, paces[i], paces[i - 1], -1.0)

        start, step = 0.0 if schedule is None else float(schedule[0]), time_step(model)
        if start_speed < model.cruising.agility * step:
            start, start_speed = max(start, _LEAD_IN * step + model.travel.latency.x), 0.0
        paces[0], times = min(paces[0], start_speed / (self.demands.speeds[0] or inf)), [start]
        for i in range(len(paces) - 1):
            pace, most = paces[i : i + 2]
            if schedule is not None:
                span, late = schedule[i + 1] - schedule[i], times[i] - schedule[i]
                due = float(1 + late / (_CATCH_UP_TIME + span + max(-late, 0.0))) / span
                if due < min(pace, most):
                    due = max(due, sqrt(max(pace**2 - self._gain(i, pace, -1.0), 0.0)))
                most = min(most, due)
            paces[i + 1] = self._reached(i, pace, most, 1.0)
            times.append(times[i] + 2 / (pace + paces[i + 1]))
        velocities = self._tangents * np.array(paces)[:, None]
        return Timing(np.array(times), self._nodes, velocities, self._orientations)

    def _reached(self, node: int, pace: float, most: float, way: float) -> float:
        """The highest pace, up to `most`, one node on or back. It is by the midpoint rule."""
        if most <= pace:
            return most
        guess = min(most, sqrt(pace**2 + self._gain(node, pace, way)))
        midway = sqrt((pace**2 + guess**2) / 2)
        return min(most, sqrt(pace**2 + self._gain(node, midway, way)))

    def _gain(self, node: int, pace: float, way: float) -> float:
        """What the pace squared can gain over one node."""
        return 2 * self.demands.most_change(node, pace, way)
