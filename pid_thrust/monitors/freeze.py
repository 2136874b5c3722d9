"""Detects odometry that keeps coming but no longer changes."""

from pid_thrust.geometry import ZERO, Vector
from pid_thrust.model.model import Model
from pid_thrust.signals import Array, Motion

_MOVING = 1e-6
"""In m/s and rad/s."""
_RAD_PER_METRE = 10.0
"""`failsafe.frozen_distance` stands for this many times as many rad."""
_BENCH_TIMEOUT = 2.0
"""In s. Odometry that has never changed may be that of a vehicle clamped to a bench."""


class FreezeDetector:
    """Dead-reckons from the first repeated sample, until the vehicle should have moved too far.

    Only a change of thrust counts, since a steady thrust may be holding against a steady load.
    """

    def __init__(self) -> None:
        self.repeating = self.frozen = self._ever_changed = False
        self._last: Motion | None = None
        self._first_push: Array | None = None

    def admits(self, model: Model, motion: Motion, dt: float, thrust: Array | None) -> bool:
        """`thrust` is the last achieved wrench, or None if nothing should be moving the vehicle.

        A vehicle that tilts would turn over on a stuck rate before `frozen` is set, so there a
        repeated sample that says that it moves is not admitted.
        """
        moving = motion.velocity_body.norm() > _MOVING or motion.rate_body.norm() > _MOVING
        repeating = motion == self._last
        if repeating and moving and model.capability.tilts:
            return False
        self._ever_changed |= not repeating and self._last is not None
        self._last, self.repeating = motion, repeating
        if repeating and thrust is not None:
            self._reckon(model, motion, dt, thrust / model.dynamics.per_axis)
        else:
            self._first_push, self.frozen = None, False
        return True

    def _reckon(self, model: Model, motion: Motion, dt: float, push: Array) -> None:
        unknown = motion.unknown_position
        if self._first_push is None:
            self._first_push, self._time, self._moved, self._turned = push, 0.0, ZERO, ZERO
            self._velocity = motion.velocity_world.replacing(unknown, ZERO)
            self._rate = motion.rate_body
        change = (push - self._first_push).tolist()
        acceleration = motion.orientation @ Vector(*change[:3])
        stopped = motion.velocity_body == motion.rate_body == ZERO
        if stopped and self._ever_changed and acceleration.z <= 0.0:
            return  # It has come to rest on something.
        self._time += dt
        self._velocity += acceleration.replacing(unknown, ZERO) * dt
        self._rate += Vector(*change[3:]) * dt
        self._moved += self._velocity * dt
        self._turned += self._rate * dt
        timeout, turned = model.vehicle.odometry.timeout, self._turned.norm() / _RAD_PER_METRE
        if stopped and not self._ever_changed:
            timeout, turned = max(timeout, _BENCH_TIMEOUT), 0.0
        too_far = max(self._moved.norm(), turned) > model.vehicle.failsafe.frozen_distance
        self.frozen |= too_far and self._time > timeout
