"""Odometry that keeps coming but no longer changes, although the vehicle should have moved."""

from math import hypot

import numpy as np

from pid_thrust.geometry import ZERO, apply, swapped
from pid_thrust.signals import Array, Motion

_CLAMPED = 2.0


class FrozenOdometry:
    """Only a change of thrust counts, since a steady one may be holding against a steady load."""

    def __init__(self) -> None:
        self.frozen = self.repeating = False
        self._last: Motion | None = None
        self._ever_changed = False
        self._start: Array | None = None

    def repeats(self, motion: Motion) -> bool:
        """Whether it is the last state again, to the last bit."""
        last, self._last = self._last, motion
        self.repeating = last is not None and motion.position == last.position and motion == last
        if self.repeating:
            return True
        self._ever_changed, self._start, self.frozen = last is not None, None, False
        return False

    def excuse(self) -> None:
        """Nothing so far should have moved it."""
        self._start, self.frozen = None, False

    def push(self, dt: float, motion: Motion, pushed: Array, timeout: float, most: float) -> None:
        """`pushed` is the acceleration that thrust gives, in the body frame."""
        if self._start is None:
            self._start, self._time, self._way = pushed, 0.0, np.zeros(6)
            rotation, unknown = motion.rotation_world_body, motion.unknown_position
            velocity = swapped(apply(rotation, motion.velocity_body), ZERO, unknown)
            self._speed = np.array([*velocity, *motion.rate_body])
        change = (pushed - self._start).tolist()
        linear = apply(motion.rotation_world_body, tuple(change[:3]))
        stopped = motion.velocity_body == motion.rate_body == ZERO
        if stopped and self._ever_changed and linear[2] <= 0.0:
            return  # It has come to rest on something.
        self._time += dt
        self._speed += dt * np.array([*swapped(linear, ZERO, motion.unknown_position), *change[3:]])
        self._way += dt * self._speed
        turned = hypot(*self._way[3:]) / 10
        if stopped and not self._ever_changed:  # It may be clamped to a bench.
            turned, timeout = 0.0, max(timeout, _CLAMPED)
        self.frozen |= self._time > timeout and max(hypot(*self._way[:3]), turned) > most
