"""Passive detection: has the motion lately gone as it would without one of the thrusters?"""

import numpy as np

from pid_thrust.diagnosis.effectiveness import EffectivenessFilter, Innovation
from pid_thrust.signals import Array

_LOSS = 0.75
"""The share of its usual gain that a thruster is supposed to have lost. Half of it is a tie."""
_TAILS = 4.0
"""The degrees of freedom of the innovations' Student distribution."""
_MEMORY = 200
"""In windows: the time constant with which old evidence fades."""


class Cusum:
    """Page's cumulative sum test for each thruster, on the filter's innovations.

    The filter soon puts a lasting loss down to a push, so what a loss leaves in the innovations is
    followed through the filter, as the failure signature of Willsky and Jones' likelihood ratio
    test. With heavy tails a large error is no evidence in itself: the loss has to explain it.
    """

    def __init__(self, learner: EffectivenessFilter) -> None:
        self._learner = learner
        count = len(learner.belief.mean[learner.gains])
        self._onset = np.zeros((len(learner.belief.mean), count))
        self._onset[learner.gains] = -_LOSS * np.eye(count)
        self.restart()

    def restart(self) -> None:
        self.evidence: Array = np.zeros(self._onset.shape[1])
        """For each thruster, the log likelihood ratio of a loss, from its likeliest onset."""
        self._bias = self._onset

    def update(self, innovation: Innovation) -> None:
        error, weight, transition, gain = innovation
        onset = self._onset * self._learner.belief.mean[self._learner.gains]
        bias = np.where(self.evidence > 0.0, self._bias, onset)
        bias[:6] = signature = transition.dot(bias)
        self._bias = bias - gain.dot(signature)
        left = error[:, None] - signature
        healthy, faulty = error.dot(weight).dot(error), (weight.dot(left) * left).sum(axis=0)
        ratio = (_TAILS + len(error)) / 2 * np.log((_TAILS + healthy) / (_TAILS + faulty))
        self.evidence = np.maximum(self.evidence * (1 - 1 / _MEMORY) + ratio, 0.0)
