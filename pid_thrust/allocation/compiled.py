"""Turn a cvxpy quadratic programme into the arrays that daqp takes."""

from collections.abc import Sequence
from typing import Any

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pid_thrust.allocation.affine import AffineMap
from pid_thrust.allocation.parameters import Parameters, values_kept
from pid_thrust.signals import Array

UNBOUNDED = 1e30  # daqp's infinity
_EQUALITY = 5  # daqp's sense of a row that is always active
_CURVATURE = 2e-3
"""For variables that the cost leaves flat: daqp's fast path needs a strictly convex one."""


def compiles(problem: cp.Problem) -> bool:
    return bool(problem.is_qp() and problem.is_dpp())


class Program:
    """A problem as daqp takes it, each part an affine map of the parameters:

        minimise x'Hx / 2 + f'x  such that  lower <= (x, A x) <= upper

    Equalities stay as rows. H is then diagonal, so that a solve grows with the number of
    thrusters, not with its square, and a new matrix needs no new factorisation of it.
    """

    def __init__(self, problem: cp.Problem, quick: Sequence[cp.Parameter] = ()) -> None:
        self.problem, self.quick = problem, quick
        parameters = Parameters(problem, quick)
        data: dict[str, Any] = {}

        def data_at(values: Array) -> Array:
            parameters.flat[:-1] = values
            parameters.give_to_cvxpy()
            data.update(problem.get_problem_data(cp.OSQP)[0])
            matrices = [data[key].toarray().ravel() for key in "PAF"]
            return np.concatenate([*matrices, data["q"], data["b"], data["G"]])

        with values_kept(problem):
            whole = AffineMap.probe(data_at, parameters.blocks, len(parameters.flat) - 1)
        self._offsets: dict[int, int] = data["param_prob"].var_id_to_col
        self.size = len(data["q"])
        self._arrange(whole, len(data["b"]), len(data["G"]))

    def place_of(self, variable: cp.Variable) -> slice:
        """Where a variable's entries are in a solution."""
        return slice(self._offsets[variable.id], self._offsets[variable.id] + variable.size)

    def _arrange(self, whole: AffineMap, equalities: int, inequalities: int) -> None:
        """From cvxpy's A x = b and F x <= G, making rows of one variable into simple bounds."""
        n, varies = self.size, whole.varies()
        ends = np.cumsum([n * n, equalities * n, inequalities * n, n, equalities])
        p, a, flat, q, b, g = np.split(np.arange(len(whole.base)), ends)
        f = flat.reshape(inequalities, n)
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
        rows = np.concatenate([a, f[general].ravel()])

        # Users' terms are in newtons, and the solver's tolerances are absolute.
        flat = (whole.base[p[:: n + 1]] == 0) & ~varies[p[:: n + 1]]
        typical = whole.picked(rows).typical().reshape(-1, n)
        sizes = _sizes(typical, unknown=flat)
        largest = (typical * sizes).max(axis=1)
        scales = 1 / np.where(largest > 0.0, largest, 1.0)

        self.hessian = whole.picked(p)
        self.hessian.base[:: n + 1] += flat * _CURVATURE / sizes**2
        self.gradient = whole.picked(q)
        self.rows = whole.picked(rows, np.repeat(scales, n))
        self.sense = np.repeat([0, _EQUALITY, 0], [n, equalities, len(general)]).astype(np.intc)
        bounds = whole.picked(
            np.concatenate([limits[0], b, g[general], limits[1], b, np.full(len(general), -1)]),
            np.concatenate([factors[0], scales, factors[1], scales]),
            np.repeat([UNBOUNDED, -UNBOUNDED], len(self.sense)),
        )
        widening = np.outer([1.0, -1.0], self.sense == 0).reshape(-1, 1)
        slopes = sparse.hstack([bounds.slopes[:, :-1], widening], format="csr")
        self.bounds = AffineMap(bounds.base, slopes)


def _sizes(entries: Array, unknown: NDArray[np.bool_]) -> Array:
    """How large each variable gets: about 1, or if `unknown` as large as those it is tied to."""
    sizes = np.where(unknown, 0.0, 1.0)
    while len(rest := np.flatnonzero(sizes == 0.0)):
        beside = (entries * sizes).max(axis=1, keepdims=True)
        own = np.where(entries[:, rest] > 0.0, entries[:, rest], np.inf)
        found = (beside / own).max(axis=0)
        sizes[rest] = found if found.any() else 1.0
    return sizes
