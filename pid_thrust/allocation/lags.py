"""How quickly thrust comes on each axis."""

from math import inf, pi

from pid_thrust.config.hardware import Thruster
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.signals import Array
from pid_thrust.vehicle.layout import owners

_SLEWED, _STEERED = 0.25, 0.5
"""The share of a full swing's time that the gains allow for."""


def lags(vehicle: Vehicle, span: Array) -> Array:
    """Least effort shares an axis among the thrusters by the square of their effect on it."""
    shares = span**2 + 1e-30
    lags = [
        _lag(vehicle.thrusters[i], column > i) for column, i in enumerate(owners(vehicle.thrusters))
    ]
    return shares @ lags / shares.sum(axis=1)


def _lag(thruster: Thruster, sideways: bool) -> float:
    """A rate limit is no lag to a small signal, and a long one to a large signal."""
    slewing = _SLEWED * thruster.strength / (thruster.slew_rate or inf)
    steering = thruster.steering
    if steering is None or (steering.max_angle - steering.min_angle < pi and not sideways):
        return thruster.time_constant + slewing
    swing = min(steering.max_angle - steering.min_angle, pi if thruster.min_force >= 0 else pi / 2)
    return thruster.time_constant + max(slewing, _STEERED * swing / steering.max_rate)
