"""The allocation problem, stated once."""

import cvxpy as cp


class Problem:
    """Least error, then least effort, within each thruster's limits. All is scaled to about 1.

    Each axis has its `give`: the miss that costs as much as one thruster at full force. It is tiny,
    so effort only breaks ties. At zero the axis must be met exactly, which is how a solve for one
    group of axes keeps what the groups before it were given.
    """

    def __init__(self, axes: int, thrusters: int) -> None:
        self.force = cp.Variable(thrusters, name="force")
        self.low = cp.Parameter(thrusters, name="low")
        self.high = cp.Parameter(thrusters, name="high")
        self.effect = cp.Parameter((axes, thrusters), name="effect")
        self.target = cp.Parameter(axes, name="target")
        self.give = cp.Parameter(axes, name="give")

        error = cp.Variable(axes, name="error")
        self.stated = cp.Problem(
            cp.Minimize(cp.sum_squares(error) + cp.sum_squares(self.force)),
            [
                self.effect @ self.force - self.target == cp.multiply(self.give, error),
                self.force >= self.low,
                self.force <= self.high,
            ],
        )
