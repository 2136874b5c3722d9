"""The present rotation of a flyer that spins too fast for the observer's small angles."""

from collections import deque

from pid_thrust.geometry import ZERO
from pid_thrust.model.spin import Spin, SpinModel
from pid_thrust.records import Estimate
from pid_thrust.signals import Array

_LEARNING = 0.3
"""In s: the time constant with which an unexplained torque is learnt."""
_BY_ATTITUDE = 0.3
"""Without a gyro: the share of a step's error in attitude that is put down to the rate."""
_LONGEST_HISTORY = 1000
"""In steps. It only grows while no sample comes."""


class SpinPredictor:
    """Carries the last sample to the present through the commands since, as a Smith predictor does.

    The next sample shows the torque that the model lacks, such as drag.
    """

    def __init__(self, model: SpinModel, estimate: Estimate, forces: Array) -> None:
        self._model, self.bias, odometry = model, ZERO, estimate.odometry
        self._sampled, sample = odometry.sampled, odometry.motion
        rate = sample.rate_body if any(sample.rate_body) else estimate.motion.rate_body
        self._then = self._now = Spin(sample.orientation, rate, forces)
        self._time, self._commands = (
            self._sampled,
            deque([(self._sampled, forces)], _LONGEST_HISTORY),
        )

    def command(self, now: float, commands: Array) -> None:
        self._commands.append((now, commands))

    def update(self, estimate: Estimate) -> Spin:
        odometry = estimate.odometry
        if odometry.fresh and not odometry.blind and (dt := odometry.sampled - self._sampled) > 0.0:
            expected, sample = (
                self._run(self._then, self._sampled, odometry.sampled),
                odometry.motion,
            )
            if not any(rate := sample.rate_body):
                missed = (expected.attitude.inverse() * sample.orientation).as_turn()
                rate = expected.rate + missed * (_BY_ATTITUDE / dt)
            if not odometry.resumed:
                self.bias += (rate - expected.rate) / max(_LEARNING, dt)
            self._then = self._now = Spin(sample.orientation, rate, expected.forces)
            self._sampled = self._time = odometry.sampled
            while len(self._commands) > 1 and self._commands[1][0] <= self._sampled:
                self._commands.popleft()
        self._now, self._time = self._run(self._now, self._time, odometry.now), odometry.now
        return self._now

    def _run(self, state: Spin, start: float, end: float) -> Spin:
        spans = []
        for since, commands in reversed(self._commands):
            if (dt := end - max(since, start)) > 1e-9:
                spans.append((commands, dt))
                end -= dt
            if since <= start:
                break
        for commands, dt in reversed(spans):
            state = self._model.advance(state, commands, self.bias, dt)
        return state
