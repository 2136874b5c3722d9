"""The allocation problem, stated once."""

from collections.abc import Callable
from typing import Any

import cvxpy as cp

from pid_thrust.signals import Array

Extra = Callable[[cp.Expression, cp.Expression], tuple[list[Any], cp.Expression]]
"""Given the forces and their wrench, in N and N m: further constraints, and a cost in N²."""

PRICE = 1e4
"""A linear cost this much steeper than effort is minimised exactly, and effort only breaks ties."""


class Problem:
    """Least error, then least effort, within each thruster's limits.

    The variables are scaled to about 1: `force` is in units of `unit` newtons, and each row of
    `effect` has length 1. An axis whose `give` is zero must be met exactly, which is how a solve
    for one group of axes keeps what the groups before it were given.
    """

    def __init__(self, axes: int, thrusters: int, unit: float) -> None:
        self.unit = unit
        self.force = cp.Variable(thrusters, name="force")
        self.limits = cp.Parameter((2, thrusters), name="limits")
        self.effect = cp.Parameter((axes, thrusters), name="effect")
        self.target = cp.Parameter(axes, name="target")
        self.give = cp.Parameter(axes, name="give")
        self.price = cp.Parameter(axes, name="price", nonneg=True)
        self.toward = cp.Parameter(axes, name="toward")
        self.furthest = cp.Parameter(name="furthest")
        self.quick = [self.limits, self.target, self.toward, self.furthest]
        """The parameters that change from one solve to the next."""

        self.preferred = cp.Parameter(thrusters, name="preferred")
        self.matrix = cp.Parameter((axes, thrusters), name="matrix")
        self.budget = cp.Parameter(name="budget")
        self.of_users: list[cp.Parameter] = []
        self._effort = cp.sum_squares(self.force)
        self._within = [self.force >= self.limits[0] / unit, self.force <= self.limits[1] / unit]
        self._bare = self._effort

    @property
    def only_limits(self) -> bool:
        """Whether nothing was added to it."""
        return self._effort is self._bare and len(self._within) == 2

    def stated(self, objective: str) -> cp.Problem:
        error = cp.Variable(self.target.size, name="error")
        miss = self.effect @ self.force - self.target
        constraints = list(self._within)
        if objective == "l1":
            cost = self.price @ cp.abs(error)
        elif objective == "l2":
            cost = cp.sum_squares(error)
        else:
            distance = cp.Variable(name="distance")
            miss -= distance * self.toward
            constraints += [distance >= 0, distance <= self.furthest]
            cost = -PRICE * distance
        constraints.append(miss == cp.multiply(self.give, error))
        return cp.Problem(cp.Minimize(cost + self._effort), constraints)

    def add_preference(self) -> None:
        """Measure effort from the `preferred` forces, in N, and not from zero."""
        self._effort -= 2 * self.preferred @ self.force / self.unit

    def add_budget(self, pieces: int) -> None:
        """Each thruster draws the highest of some lines, and all together at most `budget`."""
        draw = cp.Variable(self.force.size, name="draw")
        self.slopes = cp.Parameter((pieces, draw.size), name="slopes")
        self.intercepts = cp.Parameter((pieces, draw.size), name="intercepts")
        self._within += [
            cp.multiply(self.slopes[piece], self.force) + self.intercepts[piece] <= draw
            for piece in range(pieces)
        ]
        self._within.append(cp.sum(draw) <= self.budget)
        # Without a little cost of its own, the pieces are too near parallel for the solver.
        self._effort += 0.03 * cp.sum_squares(draw)

    def add_fences(self, normals: Array) -> None:
        """normals @ forces <= `room`, in N."""
        self.room = cp.Parameter(len(normals), name="room")
        self.quick.append(self.room)
        self._within.append(normals @ self.force <= self.room / self.unit)

    def add_extra(self, extra: Extra) -> None:
        constraints, cost = extra(self.unit * self.force, self.unit * (self.matrix @ self.force))
        parts = [*constraints, cost]
        found = {p.id: p for part in parts for p in part.parameters() if p is not self.matrix}
        self.of_users += found.values()
        self._within += constraints
        self._effort += cost / self.unit**2
