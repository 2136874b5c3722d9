"""The forces that a vehicle can still set, as one linear map to its wrench."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from pid_thrust.model.model import Model
from pid_thrust.signals import Array
from pid_thrust.vehicle import layout

_SWING = 0.5
"""In rad: as far as steering is nearly linear."""
_LEVEL, _LIFT = 1e4, 1e3
"""Weights that put staying level before lift, and lift before yaw."""


class Actuators(NamedTuple):
    """One for each thruster that works. One that steers has a second, across its first."""

    matrix: Array
    limits: Array
    lags: Array
    columns: list[int]
    """Their places in `layout.spanning_matrix`."""
    arm: float
    """The longest lever, in m."""

    @classmethod
    def of(cls, model: Model) -> "Actuators":
        thrusters, center = model.vehicle.thrusters, model.dynamics.center_of_mass
        matrix = layout.spanning_matrix(thrusters, center, [*model.allocation.health.values()])
        owners = layout.owners(thrusters)
        limits = model.force_limits[:, owners]
        lags = np.array([thrusters[i].time_constant for i in owners])
        for column, i in enumerate(owners):
            if column > i and (steering := thrusters[i].steering):
                ends = np.subtract(
                    (steering.min_angle, steering.max_angle), thrusters[i].rest_angle
                )
                ends = ends.clip(-_SWING, _SWING)
                limits[:, column] = limits[1, i] * np.sin(ends)
                lags[column] += np.abs(ends).max() / 2 / steering.max_rate
        live = np.flatnonzero(limits[1] > limits[0]).tolist()
        arm = float(layout.arms(thrusters, center)[3:].max())
        return cls(matrix[:, live], limits[:, live], lags[live], live, arm)

    def without(self, index: int) -> "Actuators":
        matrix, limits, lags = (np.delete(part, index, axis=-1) for part in self[:3])
        return Actuators(matrix, limits, lags, np.delete(self.columns, index).tolist(), self.arm)

    def level_forces(self, model: Model) -> Array:
        """Those that tilt a flyer least, then bear the most of its weight, then yaw it least."""
        if not self.matrix.size:
            return np.zeros(0)
        up, weight = np.array(model.capability.up_body), model.dynamics.net_weight
        torques = self.matrix[3:] / self.arm
        yaw = up @ torques
        rows = np.vstack(
            [_LIFT * up @ self.matrix[:3], _LEVEL * (torques - np.outer(up, yaw)), yaw]
        )
        return weight * lsq_linear(rows, [_LIFT, 0, 0, 0, 0], tuple(self.limits / weight), "bvls").x
