"""The observer's record in a user's terms: a `State`, a wrench, and standard deviations."""

from math import inf

import numpy as np

from pid_thrust.geometry import BASIS
from pid_thrust.model.model import Model
from pid_thrust.records import Estimate
from pid_thrust.signals import ALL_KNOWN, State, StateEstimate

_VELOCITY, _PUSH, _TWIST = slice(6, 9), slice(12, 15), slice(15, 18)
"""Rows of `Estimate.covariance`. The last two are the disturbance's."""


def summarise(estimate: Estimate, model: Model) -> StateEstimate | None:
    """None until there has been a valid sample."""
    if estimate.odometry.age == inf:
        return None
    motion, dynamics = estimate.motion, model.dynamics
    to_body = np.array([motion.orientation @ axis for axis in BASIS])
    # Velocity is turned into the body frame, and the disturbance from an acceleration to a wrench.
    change = np.eye(_TWIST.stop)
    change[_VELOCITY, _VELOCITY] = to_body
    change[_PUSH, _PUSH] = np.array(dynamics.mass)[:, None] * to_body
    change[_TWIST, _TWIST] = dynamics.inertia
    linear, angular = estimate.felt
    disturbance = change[_PUSH.start :, _PUSH.start :].dot((*linear, *angular))

    if model.vehicle.observer.enabled:
        covariance = estimate.covariance[: _TWIST.stop, : _TWIST.stop]
        deviations = np.sqrt(np.abs((change.dot(covariance) * change).sum(axis=1)))
    else:
        deviations = np.append(estimate.noise, [inf] * 6)
        deviations[_VELOCITY] = np.sqrt((to_body**2).dot(deviations[_VELOCITY] ** 2))
    unknown = motion.unknown_position, motion.unknown_velocity
    for axis in (*unknown[0], *(_VELOCITY.start + axis for axis in unknown[1])):
        deviations[axis] = inf
    known = [tuple(i not in axes for i in range(3)) if axes else ALL_KNOWN for axes in unknown]
    parts = motion.position, motion.orientation, motion.velocity_body, motion.rate_body
    position, orientation, velocity, rate = map(np.array, parts)
    return StateEstimate(
        state=State(position, orientation, velocity, rate, known[0], known[1]),
        state_deviation=deviations[: _PUSH.start],
        disturbance=disturbance,
        disturbance_deviation=deviations[_PUSH.start :],
        current=np.array(estimate.current),
        noise=estimate.noise.copy(),
        altitude=estimate.odometry.altitude,
    )
