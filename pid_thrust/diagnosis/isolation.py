"""Fault isolation: which one thruster's loss, if any, explains what a probe measured?"""

from typing import NamedTuple

import numpy as np

from pid_thrust.diagnosis.effectiveness import SUDDEN_LOSS, Belief
from pid_thrust.signals import Array

DECISIVE = 5.0
"""The log likelihood ratio by which one explanation must beat another."""
DEAD = 0.3
"""A thruster that gives less than this share of its command is given up."""
_FAILED, _WORN = 0.65, 0.8
"""Of its usual gain, a failed thruster probably gives less than the first, and surely less than
the second. More is wear, or inflow."""
_WORKS = 0.5
"""Likewise: what a thruster must be shown to give, to be cleared or to serve as a witness."""
_SIGMAS = 2.0
_PRECISION = 0.07
"""The standard deviation to which a weak thruster's gain is measured, if there is time."""


class Verdict(NamedTuple):
    """With no `culprits` nothing was found. With several, they cannot be told apart."""

    culprits: tuple[int, ...] = ()
    share: float | None = None
    """The culprit's gain over that of a typical thruster, if it was measured."""


class Explanation(NamedTuple):
    """For each thruster, supposing that only certain ones have lost anything."""

    usual: Array
    present: Array
    """Its gain before and after the loss."""
    deviation: Array
    """Of the present gain."""
    support: float
    """The log Bayes factor of the supposition, against "any of them may have lost"."""


class Isolator:
    """Bayesian model comparison, by the Savage-Dickey density ratio.

    The filter has let every thruster lose. To suppose that some have not is to condition its
    Gaussian belief on those losses being zero.
    """

    def __init__(self, belief: Belief) -> None:
        """`belief` is about every usual gain, and then every loss."""
        self._belief, count = belief, len(belief.mean) // 2
        information = np.linalg.inv(belief.covariance[count:, count:])
        evidence = information @ belief.mean[count:]
        own = np.maximum(information.diagonal() - SUDDEN_LOSS**-2, 1e-6)
        losses = np.maximum(evidence / own, 0.0)
        self._scores = losses * evidence / 2
        """For each thruster, the log likelihood ratio of its likeliest loss against none."""
        self.suspect = int(self._scores.argmax())
        self.accuses = bool(self._scores[self.suspect] > DECISIVE / 2)

    @property
    def looks_dead(self) -> bool:
        """Whether `suspect` probably gives next to nothing, which is short of a verdict."""
        usual, gain, deviation = self._gain_of(self.suspect)
        return self.accuses and gain + deviation < _WORKS * usual

    def share(self, index: int) -> float:
        """Of its usual gain, what this thruster now gives."""
        usual, gain, _ = self._gain_of(index)
        return max(gain / usual, 0.0)

    def less_known(self, one: int, other: int) -> bool:
        deviation = self.supposing([one, other]).deviation
        return bool(deviation[one] > deviation[other])

    def works(self, index: int, *losers: int) -> bool:
        """Whether this thruster is shown to work, whatever those others may have lost."""
        usual, gain, deviation = self._gain_of(index, *losers)
        return gain - _SIGMAS * deviation > _WORKS * usual

    def verdict(self, witness: int | None, proof: float, last_word: bool) -> Verdict | None:
        """That `suspect` has failed, if it alone has lost and its witness works.

        `proof` is the log likelihood ratio that its present gain needs over its usual one. Before
        the `last_word` the size of the loss must also be known.
        """
        suspect, scores = self.suspect, self._scores
        if scores[suspect] < DECISIVE:
            return None
        alone = self.supposing([suspect])
        usual, gain, deviation = (float(each[suspect]) for each in alone[:3])
        rivals = np.flatnonzero(scores > scores[suspect] - DECISIVE).tolist()
        failed = (  # No failure takes more than all, so a gain well below zero has another cause.
            gain < _FAILED * usual
            and -DEAD < gain + _SIGMAS * deviation < _WORN * usual
            and (usual - gain) ** 2 > 2 * proof * deviation**2
            and alone.support >= 0.0
            and (witness is None or self.works(witness, suspect))
        )
        measured = gain + deviation / 2 < DEAD * usual or deviation < _PRECISION
        if failed and (last_word or (measured and rivals == [suspect])):
            return Verdict(tuple(rivals), gain / float(np.median(alone.usual)))
        return None

    def _gain_of(self, index: int, *losers: int) -> tuple[float, float, float]:
        """Its usual gain, its present one and the deviation, if only it and those have lost."""
        usual, present, deviation, _ = self.supposing([index, *losers])
        return float(usual[index]), float(present[index]), float(deviation[index])

    def supposing(self, losers: list[int]) -> Explanation:
        mean, covariance = self._belief
        count = len(mean) // 2
        sound = [count + i for i in range(count) if i not in losers]
        block = covariance[np.ix_(sound, sound)]
        weighted = np.linalg.solve(block, np.c_[mean[sound], covariance[sound]])
        misfit, narrowing = mean[sound] @ weighted[:, 0], np.linalg.slogdet(block / SUDDEN_LOSS**2)
        mean = mean - covariance[:, sound] @ weighted[:, 0]
        covariance = covariance - covariance[:, sound] @ weighted[:, 1:]
        less = np.hstack([np.eye(count), -np.eye(count)])
        deviation = np.sqrt(np.abs((less @ covariance * less).sum(axis=1)))
        return Explanation(mean[:count], less @ mean, deviation, -(misfit + narrowing[1]) / 2)
