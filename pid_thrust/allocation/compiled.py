"""Run a cvxpy quadratic programme on daqp, without cvxpy in the loop."""

from itertools import accumulate, pairwise
from typing import Any

import cvxpy as cp
import daqp
import numpy as np

from pid_thrust.allocation.affine import AffineMap
from pid_thrust.signals import Array

_UNBOUNDED = 1e30  # daqp's infinity
_EQUALITY = 5  # daqp's sense of a row that is always active
_CURVATURE = 1e-2
"""For variables that the cost leaves flat: daqp's fast path needs a strictly convex one."""


class Parameters:
    """The values of a problem's parameters, end to end in one array that ends in a 1."""

    def __init__(self, problem: cp.Problem) -> None:
        self._parameters = problem.parameters()
        ends = [0, *accumulate(parameter.size for parameter in self._parameters)]
        self.blocks = [slice(*pair) for pair in pairwise(ends)]
        self.flat = np.append(np.zeros(ends[-1]), 1.0)
        self._views = {
            parameter.id: self.flat[block].reshape(parameter.shape)
            for parameter, block in zip(self._parameters, self.blocks, strict=True)
        }

    def __getitem__(self, parameter: cp.Parameter) -> Array:
        """The parameter's value, to be written in place."""
        return self._views[parameter.id]

    def give_to_cvxpy(self) -> None:
        for parameter in self._parameters:
            parameter.save_value(self[parameter].copy())


class Program:
    """A problem as daqp takes it, each part an affine map of the parameters:

        minimise x'Hx / 2 + f'x  such that  lower <= (x, A x) <= upper

    Equalities stay as rows. H is then diagonal, so that a solve grows with the number of
    thrusters, not with its square, and a new matrix needs no new factorisation.
    """

    def __init__(self, problem: cp.Problem) -> None:
        self.problem = problem
        parameters = Parameters(problem)
        data: dict[str, Any] = {}

        def data_at(values: Array) -> Array:
            parameters.flat[:-1] = values
            parameters.give_to_cvxpy()
            data.update(problem.get_problem_data(cp.OSQP)[0])
            matrices = [data[key].toarray().ravel() for key in "PAF"]
            return np.concatenate([*matrices, data["q"], data["b"], data["G"]])

        whole = AffineMap.probe(data_at, parameters.blocks, len(parameters.flat) - 1)
        self.offsets: dict[int, int] = data["param_prob"].var_id_to_col
        self._arrange(whole, len(data["q"]), len(data["b"]), len(data["G"]))

    def _arrange(self, whole: AffineMap, n: int, equalities: int, inequalities: int) -> None:
        """From cvxpy's A x = b and F x <= G, making rows of one variable into simple bounds."""
        ends = np.cumsum([n * n, equalities * n, inequalities * n, n, equalities])
        p, a, f, q, b, g = np.split(np.arange(len(whole.base)), ends)
        f = f.reshape(inequalities, n)
        varies = whole.varies()
        limits = np.full((2, n), -1)  # The entry of G that bounds each variable above, and below.
        factors = np.ones((2, n))
        general = []
        for row, entries in enumerate(f):
            (used,) = np.nonzero(whole.base[entries])
            if len(used) == 1 and not varies[entries].any():
                coefficient = whole.base[entries[used[0]]]
                place = int(coefficient < 0), used[0]
                if limits[place] < 0:
                    limits[place], factors[place] = g[row], 1 / coefficient
                    continue
            general.append(row)

        self.size = n
        self.hessian = whole.picked(p)
        flat = np.flatnonzero((self.hessian.base[:: n + 1] == 0) & ~varies[p][:: n + 1])
        self.hessian.base[flat * (n + 1)] = _CURVATURE
        self.gradient = whole.picked(q)
        self.rows = whole.picked(np.concatenate([a, f[general].ravel()]))
        ones = np.ones(equalities + len(general))
        self.bounds = whole.picked(
            np.concatenate([limits[0], b, g[general], limits[1], b, np.full(len(general), -1)]),
            np.concatenate([factors[0], ones, factors[1], ones]),
            np.repeat([_UNBOUNDED, -_UNBOUNDED], n + len(ones)),
        )
        self.sense = np.repeat([0, _EQUALITY, 0], [n, equalities, len(general)]).astype(np.intc)

    def place_of(self, variable: cp.Variable) -> slice:
        """Where a variable's entries are in a solution."""
        return slice(self.offsets[variable.id], self.offsets[variable.id] + variable.size)

    def solver(self) -> "Solver":
        return Solver(self)


class Solver:
    """One set of values for a program's parameters, and a warm start that goes with them."""

    def __init__(self, program: Program) -> None:
        self.parameters = Parameters(program.problem)
        self._sense = program.sense
        n, m = program.size, len(program.sense)
        self._hessian, self._rows = np.empty((n, n)), np.empty((m - n, n))
        self._gradient, bounds = np.empty(n), np.empty(2 * m)
        self._upper, self._lower = bounds[:m], bounds[m:]
        flat = self.parameters.flat
        self._write_hessian = program.hessian.writer(flat, self._hessian.ravel())
        self._write_rows = program.rows.writer(flat, self._rows.ravel())
        self._write_gradient = program.gradient.writer(flat, self._gradient)
        self._write_bounds = program.bounds.writer(flat, bounds)
        self._hessian_varies = bool(program.hessian.varies().any())
        self._gradient_varies = bool(program.gradient.varies().any())
        self._model = daqp.Model()
        self._model.settings = {
            "iter_limit": 100 + 10 * m,
            "primal_tol": 1e-8,
            "sing_tol": 1e-13,
            "eq_reduction": daqp.EQ_REDUCTION_OFF,
        }
        self._ready = self._warm = False

    def matrices_changed(self) -> None:
        """Say that a parameter which multiplies a variable has a new value."""
        self._warm = False

    def solve(self) -> Array | None:
        """All the variables, or None if there is no solution or it was not found in time."""
        self._write_bounds()
        gradient = None
        if self._gradient_varies:
            self._write_gradient()
            gradient = self._gradient
        if self._warm:
            status = self._model.update(None, gradient, None, self._upper, self._lower)
        else:
            status = self._restart(gradient)
        if status >= 0:
            solution, _, status, _ = self._model.solve()
            if status > 0 and solution.dot(solution) < _UNBOUNDED:
                self._warm = True
                return solution
        self._warm = False  # A failed solve leaves a working set that is no use to the next.
        return None

    def _restart(self, gradient: Array | None) -> int:
        self._write_rows()
        hessian = None
        if self._hessian_varies:
            self._write_hessian()
            hessian = self._hessian
        rest = (self._rows, self._upper, self._lower, self._sense)
        if self._ready:
            return int(self._model.update(hessian, gradient, *rest))
        status = int(self._model.setup(self._hessian, self._gradient, *rest)[0])
        self._ready = status >= 0
        return status
