"""What the thrusters draw, as straight pieces that never read low."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pid_thrust.allocation.stages import Stages
from pid_thrust.signals import Array
from pid_thrust.vehicle.curve import FORCE, POWER, Sweep

_KNOTS = np.array([0.0, 0.15, 0.4, 0.7, 1.0])
"""As shares of the limit. Where power goes as force^1.5, the pieces read up to 1% of it high."""
PIECES = 2 * (len(_KNOTS) - 1)
_ROUNDING = 1e-5
"""Kept back for each thruster, as a share of the most that any draws: the solver's slack."""


class Budget:
    def __init__(self, stages: Stages) -> None:
        self._stages = stages

    def configure(self, sweeps: Sequence[Sweep], limits: Array, watts: float) -> None:
        keys = list(zip(sweeps, *limits.tolist(), strict=True))
        lines = {key: _lines(*key) for key in {*keys}}
        self._slopes, self._intercepts = np.array([lines[key] for key in keys]).T
        self.idle = np.clip(0.0, *limits)
        peak = max(float(self._each(np.abs(limits).max(axis=0)).max()), 1e-9)
        # A budget below the draw at rest leaves the thrusters at rest.
        self._watts = max(watts - _ROUNDING * peak * len(keys), self.draw(self.idle))
        problem = self._stages.problem
        self._stages.set(problem.slopes, self._slopes * problem.unit / peak)
        self._stages.set(problem.intercepts, self._intercepts / peak)
        self._stages.set(problem.budget, self._watts / peak)

    def draw(self, forces: Array) -> float:
        return float(self._each(forces).sum())

    def within(self, forces: Array) -> Array:
        """The forces, eased toward rest if they would draw too much."""
        draw = self.draw(forces)
        if draw <= self._watts:
            return forces
        # The draw is convex, so on the way to rest it lies under the straight line.
        at_rest = self.draw(self.idle)
        return self.idle + (self._watts - at_rest) / (draw - at_rest) * (forces - self.idle)

    def _each(self, forces: Array) -> Array:
        return (self._slopes * forces + self._intercepts).max(axis=0)


def _lines(sweep: Sweep, low: float, high: float) -> list[tuple[float, float]]:
    """Slope and intercept of chords, each raised until it clears the curve between its ends."""
    lines = []
    for way, sign, limit in ((sweep.forward, 1.0, high), (sweep.reverse, -1.0, -low)):
        for start, end in pairwise(_KNOTS * max(limit, 0.0)):
            inside = way[FORCE][(way[FORCE] > start) & (way[FORCE] < end)]
            force = np.array([start, *inside, end])
            power = np.interp(force, way[FORCE], way[POWER]) * (end > 0.0)
            slope = (power[-1] - power[0]) / (end - start or 1.0)
            lines.append((sign * slope, (power - slope * force).max()))
    return lines
