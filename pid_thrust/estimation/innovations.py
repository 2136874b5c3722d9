"""What the filter's innovations say: how noisy the sensors are, and when the model is wrong."""

from math import exp

import numpy as np

from pid_thrust.geometry import clamp
from pid_thrust.model.bandwidth import CLEAN, TYPICAL_NOISE
from pid_thrust.signals import Array

_FIRST_GUESS = np.repeat(TYPICAL_NOISE, 3) ** 2
_LEAST = _FIRST_GUESS * CLEAN**2
"""Variances: before any has been measured, and the least that is believed."""
_MEMORY = 300
"""In readings: the time constant of the noise's estimate."""
_OUTLIER = 4.0
"""In standard deviations. A larger difference counts as this large, so a knock is not noise."""
_SMOOTHING = 0.3
"""The weight of the newest innovation in their moving average."""
_ALERT, _ALARM = 3.7, 5.0
"""In standard deviations of that average: where firmness begins, and where it is full."""
_ACCUSTOMING = 0.1
"""The share of a lean that is put down to bias, each time that the filter is tuned."""
_FIRM_FOR, _CALM = 1.5, 1e-3
"""Firmness fades over this many time constants of the control loop, and ends at the second."""


class NoiseMeter:
    """Measures white noise by second differences (the Hadamard variance at one reading).

    The change that the model predicts is taken off first, so that a manoeuvre is not noise. Nor is
    a push that has yet to be learnt, since it changes every reading by as much.
    """

    def __init__(self) -> None:
        self.variances, self._readings = _FIRST_GUESS, np.ones(12)
        self.restart()
        self._batch: list[tuple[Array, Array]] = []

    def restart(self) -> None:
        self._residual, self._change = np.zeros((2, 12))

    def record(self, innovation: Array, news: Array, corrected: Array) -> None:
        """`corrected` is how far the filter then moved its prediction of each channel."""
        change = (innovation - self._residual) * news
        self._residual += change - corrected
        bend = change - self._change * news
        self._change += bend
        self._batch.append((bend, news))

    def measure(self) -> None:
        """Take what has been recorded into `variances`."""
        if self._batch:
            bends, news = np.array(self._batch).transpose(1, 0, 2)
            squares = np.minimum(bends**2 / 6, _OUTLIER**2 * self.variances).sum(axis=0)
            count, before = news.sum(axis=0), self._readings
            mean = (before * self.variances + squares) / (before + count)
            self.variances = np.maximum(mean, _LEAST)
            self._readings, self._batch = np.minimum(before + count, _MEMORY), []


class ChangeDetector:
    """An EWMA control chart on the innovations, which average to zero while the model holds.

    A push makes them lean one way. The filter is then made firm, by more process noise, until it
    has learnt the push.
    """

    def __init__(self) -> None:
        self.firmness = (0.0, 0.0)
        """From 0 to 1, for travel and for turning."""
        self._mean, self._bias = np.zeros((2, 12))

    def accustom(self, variances: Array) -> None:
        """A lean that lasts is no push, but two sensors that disagree, as with a biased DVL."""
        most = _OUTLIER * np.sqrt(variances)
        self._bias = self._bias + _ACCUSTOMING * (self._mean - self._bias).clip(-most, most)

    def update(
        self, innovation: Array, news: Array, variances: Array, cycles: tuple[float, float]
    ) -> None:
        """`cycles` is the time since the last sample, in time constants of each group's loops."""
        self._mean += (innovation - self._mean) * (news * _SMOOTHING)
        scores = ((self._mean - self._bias) ** 2 / variances).tolist()
        travel, turning = max(scores[0:3] + scores[6:9]), max(scores[3:6] + scores[9:12])
        self.firmness = (
            _firmness(travel, self.firmness[0] * exp(-cycles[0] / _FIRM_FOR)),
            _firmness(turning, self.firmness[1] * exp(-cycles[1] / _FIRM_FOR)),
        )


def _firmness(score: float, faded: float) -> float:
    deviations = (score * (2 - _SMOOTHING) / _SMOOTHING) ** 0.5
    # Squared, so that noise which only just crosses the line costs next to nothing.
    sure = clamp((deviations - _ALERT) / (_ALARM - _ALERT), 0.0, 1.0) ** 2
    return max(sure, faded * (faded > _CALM))
