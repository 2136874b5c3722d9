"""The current or wind that a disturbance stands for."""

from math import copysign

from pid_thrust.estimation.prediction import Body
from pid_thrust.geometry import Vector
from pid_thrust.model.model import Model

_FASTEST = 20.0
"""In m/s."""


def current_from(model: Model, body: Body, disturbance: Vector) -> Vector:
    """The level flow in which the model's drag would give this acceleration, in the world frame."""
    dynamics, to_body = model.dynamics, body.attitude.inverse()
    velocity, unexplained = to_body @ body.velocity, dynamics.mass.times(to_body @ disturbance)
    current = [0.0] * 3
    for axis in model.capability.level_axes:
        linear, quadratic = dynamics.linear_damping[axis], dynamics.quadratic_damping[axis]
        drag = (linear + quadratic * abs(velocity[axis])) * velocity[axis] - unexplained[axis]
        if drag and (linear or quadratic):
            current[axis] = velocity[axis] - copysign(dynamics.speed_at(axis, abs(drag)), drag)
    return (body.attitude @ Vector(*current)).horizontal().limited(_FASTEST)
