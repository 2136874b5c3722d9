"""Time-optimal path parameterisation, by a backward and a forward pass over the path's nodes.

The method is that of Bobrow, Dubowsky and Gibson (1985), and of Shin and McKay (1985).
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from pid_thrust.guidance.course import time_step
from pid_thrust.guidance.curves import MOST_POINTS, Attitudes, Polyline, lengths
from pid_thrust.guidance.feasibility import Demands, Outset, turning_loads
from pid_thrust.signals import Array

SHARE = 0.95
"""Of the envelope: what a timing plans on. The rest is for feedback."""
_NODES_PER_CUT, _FEWEST_NODES = 4, 200
"""A rounded corner is four cuts long, and needs several nodes."""
_LEAD_IN = 1.5
"""In `time_step`s: smoothing starts an acceleration about this much before its time."""
_CATCHING_UP, _CATCH_UP_TIME = 0.3, 1.0
"""A timing that is behind its schedule runs at most this fraction faster, and closes the last of
the gap with this time constant, in s."""


class Timing(NamedTuple):
    """The arguments of `track`."""

    times: Array
    points: Array
    velocities: Array
    orientations: Array | None = None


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
    count = int(np.clip(_NODES_PER_CUT * length / cut, _FEWEST_NODES, MOST_POINTS - 1))
    places = np.linspace(0.0, length, count)
    nodes = line.rounded(cut).positions(places)
    nodes[:, 2] += flat * points[-1, 2]
    timing = timed(nodes, places, line.attitudes, outset, share, top_speed=speed or inf)
    # Its first row is repeated at a time of zero, so that the rows say where to wait.
    rows = (part if part is None else np.vstack([part[0], part]) for part in timing[1:])
    return Timing(np.append(0.0, timing.times), *rows)  # type: ignore[arg-type]


def timed(
    nodes: Array,
    places: Array,
    given: Attitudes | None,
    outset: Outset,
    share: float = SHARE,
    top_speed: float = inf,
    schedule: Array | None = None,
    start_speed: float = 0.0,
) -> Timing:
    """The quickest way through close and smoothly spaced nodes, to rest at the last.

    `places` are where `given` has each node's attitude. No node is passed before its time in the
    `schedule`, if there is one. The parameter is the node's index, so a pace is in nodes a second.
    """
    model, tangents = outset.model, np.gradient(nodes, axis=0)
    bends = np.pad(np.diff(nodes, 2, axis=0), [(1, 1), (0, 0)], "edge")
    attitudes = outset.attitudes(given, places, nodes, tangents)
    demands = Demands(model, tangents, bends, attitudes, share)
    slowness = np.maximum(1 / demands.top_paces(), demands.speeds / top_speed)
    if given:
        turning = turning_loads(model, attitudes, np.ones(len(nodes) - 1))
        slowness = np.maximum(slowness, np.maximum(turning, np.roll(turning, 1)) / share)
    paces = (1 / slowness).tolist()
    due = None if schedule is None else _Schedule(schedule)
    if due:
        paces = np.minimum(paces, (1 + _CATCHING_UP) * due.paces).tolist()

    paces[-1] = 0.0
    for i in range(len(paces) - 1, 0, -1):
        if paces[i - 1] > (pace := paces[i]):
            paces[i - 1] = min(paces[i - 1], sqrt(pace**2 + 2 * demands.most_change(i, pace, -1)))

    paces[0] = min(paces[0], start_speed / (demands.speeds[0] or inf))
    lead_in = 0.0 if start_speed else _LEAD_IN * time_step(model) + max(model.travel.latency)
    times = [max(lead_in, due.times[0]) if due else lead_in]
    for i in range(len(paces) - 1):
        if paces[i + 1] > (pace := paces[i]):
            paces[i + 1] = min(paces[i + 1], sqrt(pace**2 + 2 * demands.most_change(i, pace, 1)))
        if due:
            paces[i + 1] = min(paces[i + 1], due.pace_after(i, times[i]))
        times.append(times[i] + 2 / (pace + paces[i + 1]))
    turns = np.array(attitudes) if given else None
    return Timing(np.array(times), nodes, tangents * np.array(paces)[:, None], turns)


class _Schedule:
    def __init__(self, times: Array) -> None:
        self.times, self.paces = times.tolist(), 1 / np.gradient(times)

    def pace_after(self, node: int, time: float) -> float:
        """The next node's, having passed this one at that time."""
        late = max(time - self.times[node], 0.0)
        span = self.times[node + 1] - self.times[node]
        return float(self.paces[node + 1] * (1 + late / (_CATCH_UP_TIME + span)))


def spread(times: Array, points: Array, step: float, length: float, most: int) -> Array:
    """Times for nodes that are evenly spaced in space-time: about `step` s or `length` m apart."""
    spans = np.hypot(np.diff(times) / step, lengths(np.diff(points, axis=0)) / length)
    measure = np.append(0.0, spans.cumsum())
    count = int(np.clip(measure[-1], _FEWEST_NODES, most))
    return np.interp(np.linspace(0.0, measure[-1], count), measure, times)
