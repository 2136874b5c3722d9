"""Move part of the way to a target, by as much per second whatever the rate of the steps."""

from math import expm1

from pid_thrust.geometry import Quaternion, Vector, add_scaled, subtract, turn_between, turned


def share_after(dt: float, time_constant: float) -> float:
    return -expm1(-dt / time_constant) if time_constant else 1.0


def lerp(start: Vector, end: Vector, share: float) -> Vector:
    return add_scaled(start, subtract(end, start), share)


def slerp(start: Quaternion, end: Quaternion, share: float) -> Quaternion:
    return turned(start, turn_between(start, end), share)
