"""The rotation of a flyer that may turn by a radian in one step."""

from math import ceil
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import Rotation, Vector, by_turn
from pid_thrust.model.actuators import Actuators
from pid_thrust.signals import Array
from pid_thrust.vehicle.dynamics import Dynamics

_SHORTEST_LAG = 1e-3
"""In s."""
_SUBSTEP_TURN, _MOST_SUBSTEPS = 1.5, 8
"""In rad: half of the turn at which a Runge-Kutta step is unstable."""


class Spin(NamedTuple):
    attitude: Rotation
    rate: Vector
    forces: Array
    """Of the actuators, after their lag."""


class SpinModel:
    """Euler's equations, driven by actuators that lag."""

    def __init__(self, dynamics: Dynamics, actuators: Actuators) -> None:
        self.dynamics, self.lags = dynamics, np.maximum(actuators.lags, _SHORTEST_LAG)
        self.turning = np.array(dynamics.inverse_inertia) @ actuators.matrix[3:]
        """Angular acceleration per newton."""

    def advance(self, state: Spin, commands: Array, bias: Vector, dt: float) -> Spin:
        """`bias` is an angular acceleration beside the model's."""
        attitude, rate, forces = state
        inertia, inverse = self.dynamics.inertia, self.dynamics.inverse_inertia
        left, behind = np.exp(-dt / self.lags), forces - commands
        push = bias + self.turning.dot(commands + behind * (1 - left) * (self.lags / dt)).tolist()

        def slope(rate: Vector) -> Vector:
            return push - inverse @ rate.cross(inertia @ rate)

        fastest = rate.norm() + push.norm() * dt
        steps = min(ceil(dt * fastest / _SUBSTEP_TURN) or 1, _MOST_SUBSTEPS)
        for h in [dt / steps] * steps:
            rate = rate.limited(_SUBSTEP_TURN / h)
            a = slope(rate)
            b = slope(rate + a * (h / 2))
            c = slope(rate + b * (h / 2))
            after = rate + (a + (b + c) * 2 + slope(rate + c * h)) * (h / 6)
            coning = rate.cross(after) * (h * h / 12)
            attitude, rate = (
                attitude * by_turn(rate * h + (a + b + c) * (h * h / 6) + coning),
                after,
            )
        return Spin(attitude, rate, commands + behind * left)
