"""Solve a problem again and again: on daqp where it was compiled, else in cvxpy."""

import warnings
from collections.abc import Sequence
from typing import Protocol

import cvxpy as cp
import daqp
import numpy as np
from numpy.typing import NDArray

from pid_thrust.allocation.affine import Writer
from pid_thrust.allocation.compiled import UNBOUNDED, Program
from pid_thrust.allocation.parameters import Parameters, values_kept
from pid_thrust.signals import Array


class Solver(Protocol):
    """One set of values for a problem's parameters, and a warm start that goes with them."""

    parameters: Parameters
    stale: bool
    """Set it after writing a parameter that is not one of the quick ones."""

    def solve(self, slack: float = 0.0) -> Array | None:
        """The variable that is asked for, or None if there is no solution or none came in time.

        `slack` widens every inequality.
        """


class CompiledSolver:
    def __init__(self, program: Program, answer: cp.Variable) -> None:
        self.parameters = Parameters(program.problem, program.quick)
        self.stale = True
        self._sense, self._answer = program.sense, program.place_of(answer)
        n, m = program.size, len(program.sense)
        parts = (program.hessian, program.gradient, program.rows, program.bounds)
        self._writers = [
            Writer(p, self.parameters.flat, self.parameters.first_quick) for p in parts
        ]
        hessian, gradient, rows, bounds = self._writers
        assert not hessian.quick and not gradient.quick, "the cost takes no quick parameters"
        self._hessian, self._gradient = hessian.data.reshape(n, n), gradient.data
        self._rows, self._upper, self._lower = rows.data.reshape(-1, n), *bounds.data.reshape(2, m)
        self._write_rows, self._write_bounds = rows.write if rows.quick else None, bounds.write
        self._hessian_varies = bool(program.hessian.varies().any())
        self._model = daqp.Model()
        self._model.settings = {
            "iter_limit": 100 + 10 * m,
            "primal_tol": 1e-8,
            "sing_tol": 1e-15,
            "eq_reduction": daqp.EQ_REDUCTION_OFF,
        }
        self._slack, self._ready = 0.0, False
        self._start: NDArray[np.intc] | None = None

    def solve(self, slack: float = 0.0) -> Array | None:
        if slack != self._slack:
            self.parameters.flat[-2] = self._slack = slack
        if self.stale:
            status = self._restart()
        else:
            self._write_bounds()
            rows = None
            if self._write_rows:
                self._write_rows()
                rows = self._rows
            status = self._model.update(None, None, rows, self._upper, self._lower, self._start)
        if status < 0:
            self.stale = True
            return None
        solution, cost, status, _ = self._model.solve()
        if status > 0 and -UNBOUNDED < cost < UNBOUNDED:
            self._start = None
            return solution[self._answer]
        self._start = self._sense  # A failed solve leaves a working set that is no use to the next.
        return None

    def _restart(self) -> int:
        for writer in self._writers:
            writer.refresh()
        self.stale, self._start = False, None
        rest = (self._gradient, self._rows, self._upper, self._lower, self._sense)
        if self._ready:
            return int(self._model.update(self._hessian if self._hessian_varies else None, *rest))
        status = int(self._model.setup(self._hessian, *rest)[0])
        self._ready = status >= 0
        return status


class CvxpySolver:
    """For any convex problem, at about a hundred times the cost."""

    def __init__(
        self, problem: cp.Problem, quick: Sequence[cp.Parameter], answer: cp.Variable
    ) -> None:
        self.parameters = Parameters(problem, quick)
        self.stale = False
        self._problem, self._answer = problem, answer

    def solve(self, slack: float = 0.0) -> Array | None:
        try:
            with values_kept(self._problem), warnings.catch_warnings():
                self.parameters.give_to_cvxpy()
                warnings.simplefilter("ignore")  # The status says all that we need.
                self._problem.solve(cp.CLARABEL, max_iter=100)
        except (cp.SolverError, ValueError):
            return None
        solved = self._problem.status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE)
        return np.array(self._answer.value) if solved else None
