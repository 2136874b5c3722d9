"""Each objective stated afresh, for Clarabel and HiGHS."""

import cvxpy as cp
import numpy as np
from scipy.optimize import linprog


def least_l2(effect, low, high, wrench, weights=1.0, also=lambda force: []):
    unit, size = np.abs([low, high]).max(), np.linalg.norm(weights * wrench) + 1e-3
    force = unit * cp.Variable(len(low))
    error = cp.norm(cp.multiply(weights / size, effect @ force - wrench))
    within = [force / unit >= low / unit, force / unit <= high / unit, *also(force)]
    return size * cp.Problem(cp.Minimize(error), within).solve(cp.CLARABEL)


def least_l1(effect, low, high, wrench, weights=1.0):
    rows = len(wrench)
    costs = np.r_[np.zeros(len(low)), np.tile(np.ones(rows) * weights, 2)]
    bounds = [*zip(low, high, strict=True), *[(0, None)] * (2 * rows)]
    return linprog(
        costs, A_eq=np.c_[effect, np.eye(rows), -np.eye(rows)], b_eq=wrench, bounds=bounds
    ).fun


def largest_share(effect, low, high, wrench, most=1.0):
    """None if no share from 0 to `most` can be had."""
    costs, bounds = np.r_[np.zeros(len(low)), -1], [*zip(low, high, strict=True), (0, most)]
    found = linprog(costs, A_eq=np.c_[effect, -wrench], b_eq=0 * wrench, bounds=bounds)
    return -found.fun if found.success else None
