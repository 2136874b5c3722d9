"""Strict priority among groups of axes, as a sequence of solves of the one problem."""

from collections.abc import Sequence
from math import hypot

import numpy as np

from pid_thrust.allocation.compiled import Program
from pid_thrust.allocation.problem import Problem
from pid_thrust.signals import Array

_GIVE = 1e-5
"""An attainable wrench is missed by about its square. Far below it, rounding takes over."""
_EVEN_WEIGHTS = 100.0
"""Up to this ratio between a group's weights, one `give` suits all of its axes."""
_FAR = 100.0
"""Past this many times the thrusters' reach, only a request's direction matters."""


class Stage:
    """One solve: meet the `held` axes exactly and the `fitted` ones as well as can be."""

    def __init__(self, problem: Problem, program: Program) -> None:
        self._problem = problem
        self._solver = program.solver()
        self._target = self._solver.parameters[problem.target]
        self._low = self._solver.parameters[problem.low]
        self._high = self._solver.parameters[problem.high]
        self._scale = np.zeros(len(self._target))
        self._far = _FAR * len(self._low) ** 0.5
        self.fitted: list[int] = []

    def aim(
        self, matrix: Array, weights: Array, held: Sequence[int], fitted: Sequence[int]
    ) -> None:
        self.fitted = list(fitted)
        counted = [*held, *fitted]
        lengths = np.linalg.norm(matrix, axis=1)
        self._scale[:] = 0.0
        self._scale[counted] = 1 / lengths[counted]
        give = np.ones(len(lengths))  # A free axis is a row of zeros that asks for zero.
        give[list(held)] = 0.0
        if fitted:
            importance = (weights * lengths)[self.fitted]
            middle = (importance.min() * importance.max()) ** 0.5
            give[self.fitted] = _GIVE * max(middle, importance.max() / 10) / importance
        self._solver.parameters[self._problem.effect][:] = self._scale[:, None] * matrix
        self._solver.parameters[self._problem.give][:] = give
        self._solver.matrices_changed()

    def bound(self, low: Array, high: Array) -> None:
        self._low[:], self._high[:] = low, high

    def solve(self, request: Array) -> Array | None:
        target = self._target
        np.multiply(request, self._scale, target)
        if hypot(*target.tolist()) > self._far and self.fitted:
            target[self.fitted] *= self._far / max(self._far, hypot(*target[self.fitted]))
        return self._solver.solve()


class Stages:
    """Serves each group of axes in turn, never at a cost to the groups before it."""

    def __init__(self, axes: int, thrusters: int) -> None:
        self.problem = Problem(axes, thrusters)
        self._program = Program(self.problem.stated)
        self._force = self._program.place_of(self.problem.force)
        self._hopeful, self._probe = self._new_stage(), self._new_stage()
        self._spare = [self._new_stage() for _ in range(4)]
        self._turns: list[Stage] = []

    def _new_stage(self) -> Stage:
        return Stage(self.problem, self._program)

    def configure(
        self, matrix: Array, low: Array, high: Array, weights: Array, groups: list[list[int]]
    ) -> None:
        """Axes in no group are left free. No row in a group may be zero."""
        self._matrix, self._low, self._high, self._weights = matrix, low, high, weights
        self._groups = groups
        self._spare += [self._new_stage() for _ in range(len(groups) - len(self._spare))]
        self._turns = self._spare[: len(groups)]
        held: list[int] = []
        for stage, group in zip(self._turns, groups, strict=True):
            stage.aim(matrix, weights, held, group)
            held = held + group
        # Nearly always, every group but the last can be met, and then one solve is enough.
        last = groups[-1] if groups else []
        importance = (weights * np.linalg.norm(matrix, axis=1))[last]
        if last and importance.max() > _EVEN_WEIGHTS * importance.min():
            last = []
        self._hopeful.aim(matrix, weights, held[: len(held) - len(last)], last)
        for stage in (self._hopeful, self._probe, *self._turns):
            stage.bound(low, high)

    def solve(self, request: Array) -> tuple[Array, bool]:
        """The forces, and whether they are the optimum and not a fallback."""
        solution = self._hopeful.solve(request)
        if solution is not None:
            return solution[self._force], True
        forces, granted = None, request.copy()
        for stage in self._turns:
            solution = stage.solve(granted)
            if solution is None:
                return self._fallback(request) if forces is None else forces, False
            forces = np.minimum(np.maximum(solution[self._force], self._low), self._high)
            granted[stage.fitted] = self._matrix.dot(forces)[stage.fitted]
        return (self._fallback(request), False) if forces is None else (forces, True)

    def _fallback(self, request: Array) -> Array:
        """Invert and clip, as other mixers do all the time."""
        axes = [axis for group in self._groups for axis in group]
        lengths = np.linalg.norm(self._matrix[axes], axis=1)
        rows = self._matrix[axes] / lengths[:, None]
        forces = np.linalg.lstsq(rows, request[axes] / lengths, rcond=1e-3)[0]
        return np.clip(forces, self._low, self._high)

    def extent(self, axis: int, others: Sequence[int], about: Array) -> tuple[float, float]:
        """The least and greatest value of one axis with the `others` at `about`; NaN if none."""
        self._probe.aim(self._matrix, np.ones(len(about)), others, [axis])
        row, request = self._matrix[axis], about.copy()
        reach = np.abs(row) @ np.maximum(-self._low, self._high)
        ends = []
        for sign in (-1.0, 1.0):
            request[axis] = 2 * sign * reach
            solution = self._probe.solve(request)
            ends.append(np.nan if solution is None else float(row @ solution[self._force]))
        return ends[0], ends[1]
