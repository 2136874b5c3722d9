"""Odometry as a real estimator gives it: late and noisy."""

from collections import deque

import numpy as np

from pid_thrust.config.plant import PlantOptions
from pid_thrust.geometry import ZERO, Rotation, Vector
from pid_thrust.plant.estimator import Covariance, Estimator
from pid_thrust.plant.rigid_body import plain_state
from pid_thrust.signals import Motion, State


class Sensor:
    """The truth is delayed, passed through any estimator, and given white noise."""

    def __init__(self, options: PlantOptions, delay: float, planar: bool, start: State) -> None:
        self.delay, self._has_twist = delay, options.twist
        self._history: deque[tuple[float, State]] = deque()
        self._random = np.random.default_rng(options.seed)
        linear, angular = ([1, 1, 0], [0, 0, 1]) if planar else ([1, 1, 1], [1, 1, 1])
        self._deviations = np.array([linear, angular, linear, angular]) * [
            [options.position_noise],
            [options.attitude_noise],
            [options.velocity_noise],
            [options.rate_noise],
        ]
        self._noisy = bool(self._deviations.any())
        self._white = [Vector(*row) for row in (self._deviations**2).tolist()]
        self.estimator = None
        if Estimator.is_needed(options):
            self.estimator = Estimator(options, planar, Motion.of(start))
        self.covariance = Covariance()
        self.record(0.0, start)

    def record(self, t: float, state: State) -> None:
        self._history.append((t, state))
        while len(self._history) > 1 and self._history[1][0] <= t - self.delay + 1e-9:
            self._history.popleft()
        if self.estimator:
            self.estimator.update(t, Motion.of(plain_state(*self._delayed())))
            parts = [a + b for a, b in zip(self.estimator.covariance, self._white, strict=True)]
            self.covariance = Covariance(*(parts if self._has_twist else parts[:2]))

    def read(self) -> State:
        """The state `delay` before the last record, or the first if it is not yet that old."""
        if self._has_twist and not (self._noisy or self.estimator or self._between()):
            return self._history[0][1]
        position, orientation, velocity, rate = self._delayed()
        if estimator := self.estimator:
            position, orientation = estimator.position, estimator.orientation
            velocity = estimator.velocity_body
        if self._noisy:
            noise = (self._deviations * self._random.standard_normal((4, 3))).tolist()
            position, orientation = position + noise[0], orientation.turned(Vector(*noise[1]))
            velocity, rate = velocity + noise[2], rate + noise[3]
        if not self._has_twist:
            velocity = rate = ZERO
        return plain_state(position, orientation, velocity, rate)

    def _between(self) -> bool:
        return self._history[-1][0] - self.delay > self._history[0][0] + 1e-9

    def _delayed(self) -> tuple[Vector, Rotation, Vector, Vector]:
        then, state = self._history[0]
        start = Motion.of(state)
        if not self._between():
            return start.position, start.orientation, start.velocity_body, start.rate_body
        later, after = self._history[1]
        end, share = Motion.of(after), (self._history[-1][0] - self.delay - then) / (later - then)
        return (
            start.position.toward(end.position, share),
            start.orientation.toward(end.orientation, share),
            start.velocity_body.toward(end.velocity_body, share),
            start.rate_body.toward(end.rate_body, share),
        )
