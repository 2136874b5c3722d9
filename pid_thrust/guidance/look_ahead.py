"""The simple position law: push toward the target from where the vehicle is about to be."""

from math import hypot, inf, sqrt

import numpy as np

from pid_thrust.control.gains import Design
from pid_thrust.geometry import ZERO, Vector, add, add_scaled, apply, scale, subtract
from pid_thrust.guidance.pace import Pace
from pid_thrust.signals import Array, Motion, Numbers, Reference, as_number, as_vector


def look_ahead(
    position: Numbers,
    velocity: Numbers,
    target: Numbers,
    time: float,
    sensitivity: float,
    limit: float = inf,
) -> Array:
    """sensitivity * (target - (position + time * velocity)), no longer than `limit`."""
    if not limit >= 0.0:
        raise ValueError(f"limit is {limit}; give a length at least 0")
    offset = subtract(as_vector("target", target), as_vector("position", position))
    numbers = as_number("time", time), as_number("sensitivity", sensitivity)
    return np.array(_push(offset, as_vector("velocity", velocity), *numbers, limit))


def _push(
    offset: Vector, velocity: Vector, time: float, sensitivity: float, limit: float
) -> Vector:
    push = scale(add_scaled(offset, velocity, -time), sensitivity)
    length = hypot(*push)
    return scale(push, limit / length) if length > limit else push


class LookAhead:
    """The push goes through the velocity PID, whose integrator then holds against a steady load."""

    def __init__(
        self, pace: Pace, design: Design, time: float | None, sensitivity: float | None
    ) -> None:
        self._pace, self._time, self._sensitivity = pace, time, sensitivity
        self._gains = [loop.inner.kp or loop.bandwidth for loop in design.travel]
        self._limit = pace.effort * pace.reach.least
        self._furthest = 0.0

    def steer(
        self, reference: Reference, motion: Motion, goal: Vector, goal_velocity: Vector
    ) -> None:
        offset = subtract(goal, motion.position)
        velocity = apply(motion.rotation_world_body, motion.velocity_body)
        gain, distance = min(self._gains), hypot(*offset)
        self._furthest = max(min(self._furthest, 50 * distance), distance)
        # Critically damped, or for a long move far enough ahead to stop from its highest speed.
        peak = min(sqrt(self._limit * self._furthest), self._pace.most)
        time = self._time or max(4 / gain, 0.6 * peak / self._limit)
        if distance > self._pace.most * time:
            offset = scale(offset, self._pace.most * time / distance)
        relative = subtract(velocity, goal_velocity)
        x, y, z = _push(offset, relative, time, self._sensitivity or gain / time, self._limit)
        kx, ky, kz = self._gains
        reference.position, reference.acceleration = motion.position, ZERO
        reference.velocity = add(velocity, (x / kx, y / ky, z / kz))
        reference.planned_velocity = velocity
        reference.at_its_limit = hypot(x, y, z) > 0.999 * self._limit
