"""The records that cross layers, and the checks on numbers that come from outside."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pid_thrust.geometry import (
    IDENTITY,
    ZERO,
    Matrix,
    Quaternion,
    Vector,
    matrix_of,
    normalized,
)

Array = NDArray[np.float64]
Numbers = Sequence[float] | Array
Wrench = tuple[float, float, float, float, float, float]

AXES = ("fx", "fy", "fz", "tx", "ty", "tz")
STATE_COLUMNS = ("t", "x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz")

LARGEST = 1e12
"""No real quantity here is larger, and below it no product of a few can overflow."""

ALL_KNOWN = (True, True, True)


@dataclass(frozen=True, slots=True)
class State:
    """What odometry says of the body frame's origin: pose in the world, twist in the body.

    It holds whatever it is given; `Autopilot.step` judges it. `position_known` and
    `velocity_known` mark the axes that the vehicle can measure.
    """

    position: Numbers = ZERO
    orientation: Numbers = IDENTITY
    linear_velocity: Numbers = ZERO
    angular_velocity: Numbers = ZERO
    position_known: Sequence[bool] = ALL_KNOWN
    velocity_known: Sequence[bool] = ALL_KNOWN


# Records that are made on every step are not frozen, which would double what they cost.


@dataclass(slots=True)
class Motion:
    """A state that was found sound, with what every part of the step needs of it."""

    position: Vector
    orientation: Quaternion
    rotation_world_body: Matrix
    velocity_body: Vector
    rate_body: Vector
    unknown_position: tuple[int, ...] = ()
    unknown_velocity: tuple[int, ...] = ()

    @classmethod
    def of(cls, state: State) -> "Motion":
        """Raises ValueError, naming the field, if the state cannot be flown on."""
        position, velocity = state.position, state.linear_velocity
        unknown_position: tuple[int, ...] = ()
        unknown_velocity: tuple[int, ...] = ()
        if state.position_known is not ALL_KNOWN:
            position, unknown_position = _known("position", position, state.position_known)
        if state.velocity_known is not ALL_KNOWN:
            velocity, unknown_velocity = _known("linear_velocity", velocity, state.velocity_known)
        orientation = as_quaternion("orientation", state.orientation)
        return cls(
            as_vector("position", position),
            orientation,
            matrix_of(orientation),
            as_vector("linear_velocity", velocity),
            as_vector("angular_velocity", state.angular_velocity),
            unknown_position,
            unknown_velocity,
        )


@dataclass(slots=True)
class Reference:
    """Where guidance wants the vehicle now, all in the world frame.

    The pose, `velocity` and `rate` are what odometry should show. Thrust takes time to show there,
    so what is fed forward, the accelerations and the `planned` velocities, runs that much ahead.
    """

    position: Vector
    velocity: Vector
    planned_velocity: Vector
    acceleration: Vector
    orientation: Quaternion
    rate: Vector
    planned_rate: Vector
    angular_acceleration: Vector
    at_its_limit: bool = False
    """The push was cut short on purpose, so the integrators must not make up for it."""
    free_ways: Sequence[Vector] = ()
    """Unit vectors along which nothing is fed back."""
    free_turns: tuple[int, ...] = ()
    """The body axes about which no torque is asked for."""


@dataclass(frozen=True)
class Answer:
    accepted: bool
    reason: str


def as_vector(name: str, value: Any) -> Vector:
    """Three finite numbers, or a ValueError that names them."""
    try:
        x, y, z = value.tolist() if type(value) is np.ndarray else value
        if hypot(x, y, z) < LARGEST:
            return (float(x), float(y), float(z))
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} is {value}; give three finite numbers")


def as_quaternion(name: str, value: Any) -> Quaternion:
    """A unit quaternion. Rounding is mended; zeros, which a lost estimator sends, are refused."""
    try:
        x, y, z, w = value.tolist() if type(value) is np.ndarray else value
        if 0.5 < hypot(x, y, z, w) < 2.0:
            return normalized((float(x), float(y), float(z), float(w)))
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} is {value}; give a quaternion of length 1, as x y z w")


def as_number(name: str, value: Any) -> float:
    """A finite number, or a ValueError that names it."""
    try:
        if abs(value) < LARGEST:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} is {value}; give a finite number")


def _known(name: str, value: Any, known: Any) -> tuple[list[float], tuple[int, ...]]:
    """The value with zeros where it is unknown, whatever stood there, and those axes."""
    try:
        pairs = list(zip(value, known, strict=True))
    except (TypeError, ValueError):
        raise ValueError(f"{name} is {value}, known as {known}; give three of each") from None
    unknown = tuple(axis for axis, (_, is_known) in enumerate(pairs) if not is_known)
    return [part if is_known else 0.0 for part, is_known in pairs], unknown
