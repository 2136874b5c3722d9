"""Where steerable thrusters should point, if they could turn at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import pi, prod

import numpy as np

from pid_thrust.allocation.bias import Bias
from pid_thrust.allocation.problem import Problem
from pid_thrust.allocation.sectors import Sectors
from pid_thrust.allocation.stages import Stages
from pid_thrust.config.hardware import Thruster
from pid_thrust.config.options import AllocationOptions
from pid_thrust.signals import Array

Choice = tuple[int, ...]
"""A sector for each steerable thruster."""

_MOST_CHOICES = 16
"""Up to this many, all are tried. Past it, those that differ from the last in one thruster."""
_WORTH_HALF_A_TURN = 0.15
"""The share of the request by which another choice must be better, to swing a thruster round."""


@dataclass(frozen=True)
class Aim:
    choice: Choice
    parts: Array
    """The forces by component, without bias."""
    angles: list[float]
    """Of the steerable thrusters."""
    forces: Array
    wrench: Array
    misses: list[float]
    """For each group of axes."""


class Aiming:
    """The same problem as for fixed thrusters, with two components for each steerable one."""

    def __init__(
        self, thrusters: Sequence[Thruster], unit: float, options: AllocationOptions
    ) -> None:
        self.steered = [i for i, thruster in enumerate(thrusters) if thruster.steering]
        self._count = count = len(thrusters)
        sides = min(max(600 // len(self.steered) // 4 * 4, 8), 72)
        self.sectors = [Sectors(t, t.steering, sides) for t in thrusters if t.steering]
        width = count + len(self.steered)
        normals = []
        for k, (i, sectors) in enumerate(zip(self.steered, self.sectors, strict=True)):
            normals.append(np.zeros((len(sectors.normals), width)))
            normals[-1][:, [i, count + k]] = sectors.normals
        problem = Problem(6, width, unit)
        problem.add_fences(np.vstack(normals))
        self.stages = Stages(problem, options.objective)
        self._bias = Bias(thrusters, options.steering_bias or 0.0)
        self._choice: Choice = (0,) * len(self.steered)
        self._next_to_try = 0

    def configure(
        self, span: Array, limits: Array, weights: Array, groups: list[list[int]]
    ) -> None:
        """`span` is `layout.spanning_matrix`, health counted."""
        self.stages.configure(span, weights, groups)
        self._bias.configure(span, [axis for group in groups for axis in group])
        self._span, self._weights = span, weights
        self._ends = limits.T[self.steered].tolist()
        self._limits = self._widened(limits)
        self._fenced: Choice | None = None

    def aim(self, request: Array, limits: Array, now: list[float], dt: float | None) -> Aim | None:
        """`now` is where they point. Without `dt`, turning takes no time."""
        angles = None if dt is None else now
        limits = self._widened(limits)
        best = self._try(self._choice, request, limits, angles)
        size = float(np.linalg.norm(self._weights * request))
        if size:
            for choice in self._others():
                rival = self._try(choice, request, limits, angles)
                if rival and (not best or _better(rival, best, size, angles is not None)):
                    best = rival
        if best:
            self._choice = best.choice
            self._bias.advance(best.parts, dt or 0.0)
        return best

    def extent(self, axis: int, others: Sequence[int], about: Array) -> Array:
        ends = []
        for choice in (self._choice, *self._others()):
            self._fence(choice)
            ends.append(self.stages.extent(axis, others, about, self._limits))
        return np.array([np.fmin.reduce(ends)[0], np.fmax.reduce(ends)[1]])

    def furthest(self, axes: list[int], others: Sequence[int], about: Array, ways: Array) -> Array:
        found = []
        for choice in (self._choice, *self._others()):
            self._fence(choice)
            found.append(self.stages.furthest(axes, others, about, self._limits, ways))
        return np.vstack(found)

    def _others(self) -> Iterator[Choice]:
        counts = [len(sectors.choices) for sectors in self.sectors]
        if prod(counts) <= _MOST_CHOICES:
            yield from (c for c in product(*map(range, counts)) if c != self._choice)
            return
        now = self._choice
        near = [(*now[:k], c, *now[k + 1 :]) for k, n in enumerate(counts) for c in range(n)]
        near += [tuple(min(c, n - 1) for n in counts) for c in range(max(counts))]
        near = [choice for choice in dict.fromkeys(near) if choice != now]
        start, self._next_to_try = self._next_to_try % len(near), self._next_to_try + _MOST_CHOICES
        yield from (near[start:] + near[:start])[:_MOST_CHOICES]

    def _widened(self, limits: Array) -> Array:
        """With room for both components of the steerable thrusters, which the fences bound."""
        strengths = np.abs(self._ends).max(axis=1) * [[-1.0], [1.0]]
        wide = np.hstack([limits, strengths])
        wide[:, self.steered] = strengths
        return wide

    def _fence(self, choice: Choice) -> None:
        if choice != self._fenced:
            rows = zip(self.sectors, choice, self._ends, strict=True)
            room = np.concatenate([sectors.room(c, *ends) for sectors, c, ends in rows])
            self.stages.set(self.stages.problem.room, room)
            self._fenced = choice

    def _try(
        self, choice: Choice, request: Array, limits: Array, angles: list[float] | None
    ) -> Aim | None:
        self._fence(choice)
        parts = self.stages.solve(request, limits, self._limits)
        if parts is None:
            return None
        forces, aimed = parts[: self._count].copy(), []
        biased = parts if angles is None else self._bias.added_to(parts)
        for k, i in enumerate(self.steered):
            near = None if angles is None else angles[k]
            x, y = biased[i], biased[self._count + k]
            angle, forces[i] = self.sectors[k].pointing(choice[k], x, y, near, *self._ends[k])
            aimed.append(angle)
        wrench = self._span.dot(parts)
        miss = self._weights * (request - wrench)
        misses = [float(np.linalg.norm(miss[group])) for group in self.stages.groups]
        return Aim(choice, parts, aimed, forces, wrench, misses)


def _better(rival: Aim, best: Aim, size: float, turning_is_slow: bool) -> bool:
    turn = max(abs(a - b) for a, b in zip(rival.angles, best.angles, strict=True))
    doubt = _WORTH_HALF_A_TURN * turn / pi if turning_is_slow else 0.0
    for new, old in zip(rival.misses, best.misses, strict=True):
        if abs(new - old) > size * (1e-4 + doubt):
            return new < old
    return bool(rival.forces @ rival.forces < (0.999 - 4 * doubt) * (best.forces @ best.forces))
