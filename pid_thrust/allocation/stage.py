"""One solve of the problem: some axes held exactly, others fitted as well as can be."""

from collections.abc import Sequence
from math import hypot

import numpy as np

from pid_thrust.allocation.problem import PRICE, Problem
from pid_thrust.allocation.solver import Solver
from pid_thrust.signals import Array

_GIVE = 5e-5
"""The miss that costs as much as a thruster at full force. Effort then moves the wrench by about
its square. With less, the multipliers of a saturated solve drown the answer in rounding."""
_GIVE_WHILE_HOLDING = 1e-3
"""Axes held at the edge of the envelope magnify that rounding."""
_FAR = 100.0
"""Past this many times the thrusters' reach, only a request's direction matters."""
_DEPENDENT = 1e-6


class Stage:
    """With nothing fitted, it finds the least effort that meets the held axes, if any does."""

    def __init__(self, problem: Problem, solver: Solver) -> None:
        self.problem, self.solver = problem, solver
        self._target = solver.parameters[problem.target]
        self._limits = solver.parameters[problem.limits]
        self._bounded_by: Array | None = None
        self._scale = np.zeros(len(self._target))
        self._implied: Array | None = None
        self._reach = problem.force.size**0.5
        """No row of `effect` gives more."""
        self.fitted: list[int] = []

    def aim(
        self, matrix: Array, weights: Array, held: Sequence[int], fitted: Sequence[int] = ()
    ) -> None:
        """`matrix` is wrench per newton. Any other axis is left free."""
        self.fitted, self._holds = list(fitted), bool(held)
        lengths = np.linalg.norm(matrix, axis=1) * self.problem.unit
        lengths[lengths == 0.0] = 1.0
        rows = matrix * self.problem.unit / lengths[:, None]
        # The solver cannot hold rows that follow from others, so those are checked here.
        exact, implied = _independent(rows, self._exact(held))
        self._implied = None if implied is None else implied / lengths
        counted = [*exact, *(axis for axis in fitted if axis not in self._exact(held))]
        self._scale[:] = 0.0
        self._scale[counted] = 1 / lengths[counted]
        parameters = self.solver.parameters
        parameters[self.problem.effect][:] = rows * (self._scale > 0.0)[:, None]
        parameters[self.problem.give][:] = 1.0  # A free axis is a row of zeros that asks for zero.
        parameters[self.problem.give][exact] = 0.0
        if fitted:
            importance = (weights * lengths)[self.fitted]
            self._weigh(importance / importance.max())
        self.solver.stale = True

    def solve(self, request: Array, limits: Array, slack: float = 0.0) -> Array | None:
        """The forces in units of `problem.unit`, or None if the held axes cannot be met."""
        if limits is not self._bounded_by:
            self._limits[...] = self._bounded_by = limits
        if self._implied is not None and not self._consistent(request):
            return None
        np.multiply(request, self._scale, self._target)
        if self.fitted:
            self._prepare(self._target)
        return self.solver.solve(slack)

    def _consistent(self, request: Array) -> bool:
        if self._implied is None:
            return True
        size = hypot(*(request * self._scale).tolist())
        return hypot(*self._implied.dot(request).tolist()) <= 10 * _DEPENDENT * size + 1e-12

    def _exact(self, held: Sequence[int]) -> list[int]:
        return list(held)

    def _weigh(self, importance: Array) -> None:
        pass

    def _prepare(self, target: Array) -> None:
        pass


class L2Stage(Stage):
    def _weigh(self, importance: Array) -> None:
        least = _GIVE_WHILE_HOLDING if self._holds else _GIVE
        give = least / importance
        self.solver.parameters[self.problem.give][self.fitted] = give

    def _prepare(self, target: Array) -> None:
        far = _FAR * self._reach
        if hypot(*target.tolist()) > far:
            target[self.fitted] *= far / max(far, hypot(*target[self.fitted]))


class L1Stage(Stage):
    def _weigh(self, importance: Array) -> None:
        prices = self.solver.parameters[self.problem.price]
        prices[:] = 0.0
        prices[self.fitted] = PRICE * importance / max(importance.min(), 0.1)

    def _prepare(self, target: Array) -> None:
        # Out of reach, asking for more of an axis adds the same error to every answer.
        far = 2 * self._reach
        if hypot(*target.tolist()) > far:
            np.minimum(np.maximum(target, -far), far, out=target)


class DirectionStage(Stage):
    """Goes from zero toward the fitted axes' request, as far as it can."""

    def __init__(self, problem: Problem, solver: Solver) -> None:
        super().__init__(problem, solver)
        self._toward = solver.parameters[problem.toward]
        self._furthest = solver.parameters[problem.furthest]

    def solve(self, request: Array, limits: Array, slack: float = 0.0) -> Array | None:
        if self._implied is not None and not self._consistent(request):
            request = request.copy()
            request[self.fitted] = 0.0  # No other share of it is in the matrix's range.
        return Stage.solve(self, request, limits, slack)

    def _exact(self, held: Sequence[int]) -> list[int]:
        return [*held, *self.fitted]

    def _weigh(self, importance: Array) -> None:
        self._moving = np.isin(range(len(self._scale)), self.fitted).astype(float)

    def _prepare(self, target: Array) -> None:
        toward = np.multiply(target, self._moving, self._toward)
        target -= toward
        length = hypot(*toward.tolist())
        self._furthest[()] = min(length, _FAR * self._reach)
        if length > 1e-200:
            toward /= length


class DampedStage(Stage):
    """Fits every axis loosely, from the `preferred` forces, for a matrix that is near singular."""

    def follow(self, matrix: Array, lengths: Array, gives: Array, preferred: Array) -> None:
        """An axis whose give is infinite is free."""
        counted, parameters = np.isfinite(gives), self.solver.parameters
        np.divide(counted, np.where(counted, lengths, 1.0), self._scale)
        parameters[self.problem.effect][:] = matrix * (self.problem.unit * self._scale)[:, None]
        parameters[self.problem.give][:] = np.where(counted, gives, 1.0)
        parameters[self.problem.preferred][:] = preferred
        self.solver.stale = True


STAGES: dict[str, type[Stage]] = {"l2": L2Stage, "l1": L1Stage, "direction": DirectionStage}


def _independent(rows: Array, axes: list[int]) -> tuple[list[int], Array | None]:
    """Those of the axes whose rows are independent, and what a target must be normal to."""
    own, chosen = rows[axes], []
    for _ in axes:
        lengths = np.linalg.norm(own, axis=1)
        if lengths[best := int(lengths.argmax())] < _DEPENDENT:
            break
        chosen.append(axes[best])
        own = own - np.outer(own @ own[best], own[best] / lengths[best] ** 2)
    rest = [axis for axis in axes if axis not in chosen]
    if not rest:
        return chosen, None
    implied = np.eye(len(rows))[rest]
    implied[:, chosen] = -rows[rest] @ np.linalg.pinv(rows[chosen])
    return chosen, implied
