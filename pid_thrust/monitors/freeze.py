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
_CANNOT_LIFT = 0.8
"""Of a flyer's weight: thrust that leaves it on the ground, even if its file is somewhat heavy."""
_JITTER, _NOISY = 1e-6, 20
"""A position is noisy once its second difference, of over this many m, has turned about this many
times more often than not. White noise does so nine times in ten, and true motion hardly ever."""
_EXACT = 1e-9
"""In m. A rounded position jitters too, but often has a second difference of less than this."""


class _Jitter:
    """Tells whether a source's positions have noise that is new in every sample."""

    def __init__(self) -> None:
        self._step = self._bend = ZERO
        self._score = 0

    @property
    def noisy(self) -> bool:
        return self._score >= _NOISY

    def update(self, step: Vector) -> None:
        bend = step - self._step
        turned = bend.dot(self._bend) < -(_JITTER**2)
        self._score = min(max(self._score + (1 if turned else -1), 0), 2 * _NOISY)
        if not any(step) or min(abs(bend.x), abs(bend.y)) < _EXACT:
            self._score = 0
        self._step, self._bend = step, bend


class FreezeDetector:
    """Dead-reckons from the first repeated sample, until the vehicle should have moved too far.

    Only a change of thrust counts, since a steady thrust may be holding against a steady load.
    """

    def __init__(self) -> None:
        self.repeating = self.frozen = self._ever_changed = False
        self._last: Motion | None = None
        self._first_push: Array | None = None
        self._jitter = _Jitter()

    def objection(self, model: Model, motion: Motion, dt: float, thrust: Array | None) -> str:
        """Why the sample is not to be used, if it is not.

        `thrust` is the last achieved wrench, or None if nothing should be moving the vehicle.
        """
        moving = motion.velocity_body.norm() > _MOVING or motion.rate_body.norm() > _MOVING
        last, repeating = self._last, motion == self._last
        if repeating and moving and model.capability.tilts:  # A stuck rate would turn it over.
            return "it is frozen, repeating a state that says that it moves"
        if repeating and self._jitter.noisy:  # With no twist, that would pass for a dead stop.
            return "it is frozen, repeating a pose that had noise until now"
        if last and not (moving or any(last.velocity_body) or any(last.rate_body)):
            self._jitter.update(motion.position - last.position)
        elif self._jitter.noisy:
            self._jitter = _Jitter()
        self._ever_changed |= not repeating and last is not None
        self._last, self.repeating = motion, repeating
        if repeating and thrust is not None:
            self._reckon(model, motion, dt, thrust / model.dynamics.per_axis)
        else:  # Stopping the thrusters mends no sensor, but may explain a vehicle that is at rest.
            self._first_push, self.frozen = None, self.frozen and repeating and moving
        return ""

    def _reckon(self, model: Model, motion: Motion, dt: float, push: Array) -> None:
        unknown = motion.unknown_position
        if self._first_push is None:
            self._first_push, self._time, self._moved, self._turned = push, 0.0, ZERO, ZERO
            self._velocity = motion.velocity_world.replacing(unknown, ZERO)
            self._rate = motion.rate_body
        change = (push - self._first_push).tolist()
        acceleration = motion.orientation @ Vector(*change[:3])
        stopped = motion.velocity_body == motion.rate_body == ZERO
        lift = motion.vertical_body.dot((push * model.dynamics.per_axis)[:3].tolist())
        too_weak = model.dynamics.flies and lift < _CANNOT_LIFT * model.dynamics.net_weight
        if stopped and self._ever_changed and (acceleration.z <= 0.0 or too_weak):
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
