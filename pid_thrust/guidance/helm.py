"""Steering at low speed, for a vehicle that can turn only while it pushes."""

from math import pi

from pid_thrust.geometry import ZERO, Vector, clamp
from pid_thrust.guidance.thrust_direction import EPSILON, Underway, angle_between
from pid_thrust.model.engine import Engine

_WELL_OFF = pi / 3
"""In rad: a heading error that is worth all the thrust for steering, whatever way that makes."""


def helm(engine: Engine, now: Underway, direction: Vector | None, thrust: float) -> Vector:
    """The angular acceleration toward `direction`, which without one only steadies the vehicle.

    Each correction drives it on, and firm loops that answer noise and waves would take it upstream
    of its goal. This is a critically damped PD law that is slower than those, and is kept to what
    the `thrust` that is wanted anyway can give, unless the heading is well off.
    """
    error, frequency = ZERO, engine.helm_frequency
    if direction is not None:
        side = now.nose.cross(direction)
        error = side * (angle_between(now.nose, direction) / (side.norm() + EPSILON))
    rate, (linear, quadratic) = error * (frequency / 2), engine.turning_drag
    wanted = (rate - now.rate) * (2 * frequency) + rate * (linear + quadratic * rate.norm())
    if engine.pivots:
        return wanted.limited(engine.spin)
    astray = (error - now.rate / frequency).norm()
    allowed = abs(thrust) + engine.steerage * clamp(astray / _WELL_OFF, 0.0, 1.0) ** 2
    return wanted.limited(min(allowed, engine.steerage) / engine.turning_radius)
