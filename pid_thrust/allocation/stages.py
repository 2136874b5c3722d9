"""Strict priority among groups of axes, as a sequence of solves of the one problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import hypot
from operator import le
from typing import TypeVar

import cvxpy as cp
import numpy as np

from pid_thrust.allocation.compiled import Program, compiles
from pid_thrust.allocation.problem import Problem
from pid_thrust.allocation.solver import CompiledSolver, CvxpySolver, Solver
from pid_thrust.allocation.stage import STAGES, L2Stage, Stage
from pid_thrust.signals import Array

_SLACK = 1e-7
"""An axis held at the edge of the envelope leaves no room for rounding. So each solve has wider
limits than the one before it, by this share of the strongest thruster, and the end is clipped."""
_MOST_SLACK = 1e-3
_TIER = 30.0
"""An axis that counts this much less than another would lose to effort, so it is fitted again."""
_MET = 1e-4

Kind = TypeVar("Kind", bound=Stage)


@dataclass(frozen=True)
class _Turn:
    stage: Stage
    first: int
    """The index of its group's first turn."""
    settled: list[int]
    """The axes that later turns hold at what this one gave them."""
    rows: Array
    """Their rows of the matrix, per unit of force."""
    scales: Array
    """Turns a miss of the whole wrench into theirs, as a share of the strongest thruster."""


class Stages:
    """Serves each group of axes in turn, never at a cost to the groups before it."""

    def __init__(self, problem: Problem, objective: str) -> None:
        self.problem, self._objective = problem, objective
        self._solvers = {name: _solvers(problem, name) for name in dict.fromkeys(["l2", objective])}
        self.compiled = compiles(problem.stated("l2"))
        self.strained = not self.compiled
        """Whether the last answer may be further outside its limits than the usual slack."""
        self._all: list[Stage] = []
        self._exact, self._again, self._probe = (self.new_stage(L2Stage) for _ in range(3))
        # Enough for any order of the axes, so that a new one needs no time to set up.
        axes = range(problem.target.size)
        self._spare = {
            name: [self.new_stage(STAGES[name], name) for _ in axes] for name in self._solvers
        }
        self._units = np.full(problem.force.size, problem.unit)
        self._first_short: int | None = None

    def new_stage(self, kind: type[Kind], objective: str = "l2") -> Kind:
        self._all.append(stage := kind(self.problem, self._solvers[objective]()))
        return stage

    def set(self, parameter: cp.Parameter, value: Array | float) -> None:
        """Give every stage a value that they share."""
        slow = not any(parameter is quick for quick in self.problem.quick)
        for stage in self._all:
            if parameter in stage.solver.parameters:
                stage.solver.parameters[parameter][...] = value
                stage.solver.stale |= slow

    def configure(self, matrix: Array, weights: Array, groups: list[list[int]]) -> None:
        """`matrix` is wrench per newton. Axes in no group are left free."""
        lengths = np.linalg.norm(matrix, axis=1)
        groups = [[axis for axis in group if lengths[axis]] for group in groups]
        self.groups = [group for group in groups if group]
        self._matrix, self._weights = matrix, weights
        for stage in (self._exact, self._again):
            stage.aim(matrix, weights, [axis for group in self.groups for axis in group])
        self._turns = self._plan(self._objective)
        self._nearest = self._plan("l2") if self._objective == "direction" else []
        self._first_short = None
        self._linear = self._unlimited() if self.problem.only_limits else None

    def _unlimited(self) -> Array | None:
        """Away from the limits the answer is linear in the request, so solve once for each axis."""
        sizes = np.abs(self._matrix).max(axis=1) * self.problem.unit + 1e-30
        wide = np.outer([-1e9, 1e9], self._units)
        columns = [self._again.solve(request, wide) for request in np.diag(sizes)]
        solved = [column for column in columns if column is not None]
        if len(solved) < len(sizes):
            return None
        return np.column_stack(solved) * self.problem.unit / sizes

    def _plan(self, objective: str) -> list[_Turn]:
        matrix, spare = self._matrix * self.problem.unit, iter(self._spare[objective])
        lengths = np.linalg.norm(matrix, axis=1)
        importance = self._weights * lengths
        turns: list[_Turn] = []
        for fitted in self.groups:
            first = len(turns)
            while fitted:
                least = 0.0 if objective == "direction" else importance[fitted].max() / _TIER
                settled = [axis for axis in fitted if importance[axis] >= least]
                held, stage = [axis for turn in turns for axis in turn.settled], next(spare)
                stage.aim(self._matrix, self._weights, held, fitted)
                turns.append(_Turn(stage, first, settled, matrix[settled], 1 / lengths[settled]))
                fitted = [axis for axis in fitted if axis not in settled]
        return turns

    def solve(self, request: Array, limits: Array, unslewed: Array) -> Array | None:
        """The forces, within a slack of `limits`, or None if the solver failed.

        Nearly always the request can be met, or falls short where it did last time, and then one
        solve is enough.
        """
        start, self.strained = self._first_short, not self.compiled
        if start is None:
            if self._linear is not None:
                forces: Array = self._linear.dot(request)
                values, (low, high) = forces.tolist(), limits.tolist()
                if all(map(le, low, values)) and all(map(le, values, high)):
                    return forces
            solution = self._exact.solve(request, limits)
            if solution is not None:
                return solution * self._units
            start = self._turns[-1].first if self._turns else 0
        solution = self._serve(self._turns, request, limits, start) if start > 0 else None
        if solution is None:
            solution = self._serve(self._turns, request, limits, 0)
        if solution is None and self._nearest:
            answer = None if limits is unslewed else self._serve(self._turns, request, unslewed, 0)
            wanted = request if answer is None else self._matrix.dot(answer * self._units)
            solution = self._serve(self._nearest, wanted, limits, 0)
            self._first_short = 0
        elif self._first_short is None and self._turns:
            exact = self._exact.solve(request, limits)
            solution = solution if exact is None else exact
        return None if solution is None else solution * self._units

    def _serve(self, turns: list[_Turn], request: Array, limits: Array, start: int) -> Array | None:
        """Take the turns from `start`, on the guess that those before it get what they ask."""
        granted, solution, slack = request, None, _SLACK
        self._first_short = None
        for index in range(start, len(turns)):
            turn = turns[index]
            solution = turn.stage.solve(granted, limits, slack)
            # Only the first turn can be infeasible. In any other, a failure is rounding.
            while solution is None and index > start and slack < _MOST_SLACK:
                slack *= 20
                solution = turn.stage.solve(granted, limits, slack)
            if solution is None:
                return None
            given = turn.rows.dot(solution)
            if self._first_short is None:
                miss = hypot(*((given - request.take(turn.settled)) * turn.scales).tolist())
                self._first_short = turn.first if miss > _MET else None
            if turn is not turns[-1]:
                granted = granted.copy()
                granted.put(turn.settled, given)
                slack *= 2
        self.strained |= slack > 40 * _SLACK
        return solution

    def same_wrench(self, forces: Array, limits: Array) -> Array | None:
        """Forces within other limits that give the same wrench, if there are any."""
        solution = self._again.solve(self._matrix.dot(forces), limits, _SLACK)
        return None if solution is None else solution * self._units

    def extent(self, axis: int, others: Sequence[int], about: Array, limits: Array) -> Array:
        """The least and greatest value of one axis with the `others` at `about`; NaN if none."""
        self._probe.aim(self._matrix, np.ones(len(about)), others, [axis])
        row, request = self._matrix[axis], about.copy()
        reach = np.abs(row) @ np.abs(limits).max(axis=0)
        ends = np.full(2, np.nan)
        for end, sign in enumerate((-1.0, 1.0)):
            request[axis] = 2 * sign * reach
            for slack in (_SLACK, 100 * _SLACK):
                if (solution := self._probe.solve(request, limits, slack)) is not None:
                    ends[end] = row @ np.clip(solution * self._units, *limits)
                    break
        return ends

    def furthest(
        self, axes: list[int], others: Sequence[int], about: Array, limits: Array, ways: Array
    ) -> Array:
        """For each of some `ways` in the space of `axes`, the wrench that lies about furthest."""
        self._probe.aim(self._matrix, np.ones(len(about)), others, axes)
        reach = (np.abs(self._matrix[axes]) @ np.abs(limits).max(axis=0)).max()
        request, wrenches = about.copy(), []
        for way in ways:
            request[axes] = about[axes] + 10 * reach * way / np.linalg.norm(way)
            if (solution := self._probe.solve(request, limits, 100 * _SLACK)) is not None:
                wrenches.append(self._matrix.dot(solution) * self.problem.unit)
        return np.reshape(wrenches, (-1, len(about)))


def _solvers(problem: Problem, objective: str) -> Callable[[], Solver]:
    stated = problem.stated(objective)
    if compiles(stated):
        return partial(CompiledSolver, Program(stated, problem.quick), problem.force)
    return partial(CvxpySolver, stated, problem.quick, problem.force)
