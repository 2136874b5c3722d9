"""Estimates the current or wind from the residual wrench, by normalised least mean squares."""

import numpy as np

from pid_thrust.diagnosis.observer import load_in
from pid_thrust.geometry import FORWARD, LEFT, Vector
from pid_thrust.model.model import Model
from pid_thrust.signals import Array, Motion

_STEP, _FASTEST = 0.05, 20.0
"""In m/s: the step for slopes and the most that one window may change; and the estimate's limit."""
_TIME_CONSTANT, _MOST_GAIN = 0.4, 0.3
_FLAT = 0.2
"""In thrusters' strengths per m/s: a slope of drag that is too flat to learn from."""


def refined(
    current: Vector, model: Model, motion: Motion, residual: Array, weights: Array, dt: float
) -> Vector:
    """Put a little of the residual down to the flow. `weights` whiten the driven axes."""
    dynamics = model.dynamics
    drags = any(dynamics.linear_damping[:3] + dynamics.quadratic_damping[:3])
    if motion.unknown_velocity or not drags:
        return current
    # A boat feels a cross current as sideslip, along which it has no thruster.
    slips = [axis for axis in model.capability.level_axes if axis not in model.capability.driven]
    strongest = max(thruster.strength for thruster in model.vehicle.thrusters)
    weights = np.vstack([weights, np.eye(6)[slips] / strongest])
    moved = [load_in(dynamics, motion, current + way * _STEP) for way in (FORWARD, LEFT)]
    slopes = (moved - load_in(dynamics, motion, current)).dot(weights.T) / _STEP
    gain = min(dt / _TIME_CONSTANT, _MOST_GAIN) / (float((slopes * slopes).sum()) + _FLAT**2)
    x, y = (gain * slopes.dot(weights.dot(residual))).clip(-_STEP, _STEP).tolist()
    return (current + Vector(x, y, 0.0)).limited(_FASTEST)
