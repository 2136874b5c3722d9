"""Odometry as a real estimator gives it: late and noisy."""

from collections import deque

import numpy as np

from pid_thrust.geometry import add, add_scaled, subtract, turn_between, turned
from pid_thrust.signals import Motion, State
from pid_thrust.vehicle.options import PlantOptions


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
        if wanted > then + 1e-9:
            later, after = self._history[1]
            state = _between(Motion.of(state), Motion.of(after), (wanted - then) / (later - then))
        if not self._deviations.any():
            return state
        motion = Motion.of(state)
        noise = (self._deviations * self._random.standard_normal((4, 3))).tolist()
        return State(
            add(motion.position, noise[0]),
            turned(motion.orientation, noise[1], 1.0),
            add(motion.velocity_body, noise[2]),
            add(motion.rate_body, noise[3]),
        )


def _between(a: Motion, b: Motion, share: float) -> State:
    return State(
        add_scaled(a.position, subtract(b.position, a.position), share),
        turned(a.orientation, turn_between(a.orientation, b.orientation), share),
        add_scaled(a.velocity_body, subtract(b.velocity_body, a.velocity_body), share),
        add_scaled(a.rate_body, subtract(b.rate_body, a.rate_body), share),
    )
