"""The simple position law: push toward the target from where the vehicle is about to be."""

from math import inf, sqrt

import numpy as np

from pid_thrust.geometry import ZERO, Vector
from pid_thrust.model.model import Model
from pid_thrust.records import Reference
from pid_thrust.signals import Array, Motion, Numbers, as_number, as_vector

_MEMORY = 50.0
"""A move is taken to have been at most this many times as long as what is left of it."""
_STOPPING = 0.6
"""Of the time that it takes to stop from the move's highest speed."""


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
    offset = as_vector("target", target) - as_vector("position", position)
    miss = offset - as_vector("velocity", velocity) * as_number("time", time)
    return np.array((miss * as_number("sensitivity", sensitivity)).limited(limit))


class LookAhead:
    """The push goes through the velocity PID, whose integrator, if any, holds a steady load."""

    def __init__(self, model: Model) -> None:
        self._options, self._limits = model.vehicle.guidance, model.travel
        self._gains = Vector(*(loop.inner.kp or loop.bandwidth for loop in model.gains.travel))
        self._furthest = 0.0

    def steer(
        self, reference: Reference, motion: Motion, goal: Vector, goal_velocity: Vector
    ) -> Reference:
        offset, velocity, limits = goal - motion.position, motion.velocity_world, self._limits
        gain, distance, most = min(self._gains), offset.norm(), limits.effort * limits.reach.least
        self._furthest = max(min(self._furthest, _MEMORY * distance), distance)
        # Critically damped, or for a long move far enough ahead to stop from its highest speed.
        peak = min(sqrt(most * self._furthest), limits.max_speed)
        time = self._options.look_ahead_time or max(4 / gain, _STOPPING * peak / most)
        miss = offset.limited(limits.max_speed * time) - (velocity - goal_velocity) * time
        push = miss * (self._options.look_ahead_sensitivity or gain / time)
        return reference._replace(
            position=motion.position,
            velocity=velocity + push.limited(most).over(self._gains),
            planned_velocity=velocity,
            acceleration=ZERO,
            saturated=push.norm() > 0.999 * most,
        )
