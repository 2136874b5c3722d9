"""Odometry as a real estimator gives it: late and noisy."""

from collections import deque

import numpy as np

from pid_thrust.config.options import PlantOptions
from pid_thrust.geometry import Vector
from pid_thrust.plant.rigid_body import plain_state
from pid_thrust.signals import Motion, State


class Sensor:
    def __init__(self, options: PlantOptions, delay: float, planar: bool) -> None:
        self.delay = delay
        self._history: deque[tuple[float, State]] = deque()
        self._random = np.random.default_rng(options.seed)
        linear, angular = ([1, 1, 0], [0, 0, 1]) if planar else ([1, 1, 1], [1, 1, 1])
        self._deviations = np.array([linear, angular, linear, angular]) * [
            [options.position_noise],
            [options.attitude_noise],
            [options.velocity_noise],
            [options.rate_noise],
        ]

    def record(self, t: float, state: State) -> None:
        self._history.append((t, state))
        while len(self._history) > 1 and self._history[1][0] <= t - self.delay + 1e-9:
            self._history.popleft()

    def read(self) -> State:
        """The state `delay` before the last record, or the first if it is not yet that old."""
        wanted = self._history[-1][0] - self.delay
        then, state = self._history[0]
        between, noisy = wanted > then + 1e-9, self._deviations.any()
        if not (between or noisy):
            return state
        motion = Motion.of(state)
        position, orientation = motion.position, motion.orientation
        velocity, rate = motion.velocity_body, motion.rate_body
        if between:
            later, after = self._history[1]
            end, share = Motion.of(after), (wanted - then) / (later - then)
            position = position.toward(end.position, share)
            orientation = orientation.toward(end.orientation, share)
            velocity = velocity.toward(end.velocity_body, share)
            rate = rate.toward(end.rate_body, share)
        if noisy:
            noise = (self._deviations * self._random.standard_normal((4, 3))).tolist()
            position, orientation = position + noise[0], orientation.turned(Vector(*noise[1]))
            velocity, rate = velocity + noise[2], rate + noise[3]
        return plain_state(position, orientation, velocity, rate)
