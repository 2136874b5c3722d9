"""Is it on the ground? It is, if it stands still on less thrust than would hold it up."""

from math import hypot

from pid_thrust.geometry import dot
from pid_thrust.signals import Motion

_STILL = 0.25
"""In m/s. An estimator at rest wanders less than this."""
_LONG_ENOUGH = 0.3
_SMOOTHING = 0.08


class Contact:
    def __init__(self) -> None:
        self.climb = 0.0
        """Its vertical velocity."""
        self.speed = 0.0
        self.airborne = False
        """Whether it was told so."""
        self._resting_for = 0.0
        self._height: float | None = None

    @property
    def certain(self) -> bool:
        return self._resting_for >= _LONG_ENOUGH

    @property
    def still(self) -> bool:
        return self.speed < _STILL

    def sense(self, dt: float, motion: Motion, unsupported: bool) -> None:
        """`unsupported` says that thrust is too low to be what holds it."""
        height = motion.position[2]
        if motion.unknown_velocity:
            before = height if self._height is None or not dt else self._height
            self.climb = (height - before) / (_SMOOTHING + dt)
            self._height, self.speed = before + self.climb * dt, abs(self.climb)
        else:
            self.climb = dot(motion.rotation_world_body[6:], motion.velocity_body)
            self._height, self.speed = None, hypot(*motion.velocity_body)
        resting = unsupported and self.speed < _STILL
        self._resting_for = self._resting_for + dt if resting else 0.0

    def leave(self) -> None:
        self._resting_for = 0.0
