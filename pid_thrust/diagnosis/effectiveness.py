"""Learns each thruster's real gain, beside the other errors of the file."""

from typing import NamedTuple

import numpy as np

from pid_thrust.diagnosis.grey_box import CURRENT, PUSH, GreyBox
from pid_thrust.diagnosis.windows import Window, window_length
from pid_thrust.geometry import clamp
from pid_thrust.model.model import Model
from pid_thrust.signals import Array
from pid_thrust.vehicle.layout import arms, owners, spanning_matrix

_CALM, _SIDE_EFFECT = 0.003, 0.1
"""What the model misses in a window at rest, as a share of what the thrusters can give on that
axis. An axis that they hardly drive counts as if they had the second share of a full lever."""
_OF_CHANGE, _OF_DRAG = 0.05, 0.02
"""What it misses besides, as shares of the change of thrust and of the drag."""
_ADAPTATION, _ROUGHEST = 0.02, 1e6
"""The gain per window with which that process noise is scaled to fit, and the largest scale."""
_ROUGH = 4.0
"""Beyond this scale nothing is learnt, since a tether or the floor would be taken for the file."""
_OUTLIER = 3.0
"""In standard deviations. A larger innovation counts as this large, and teaches nothing."""
_MEMORY, _CURRENT_MEMORY = 5000, 300
"""In windows: the time constants with which what has been learnt becomes uncertain again."""
_OPEN = 100.0
"""Times the usual standard deviation: so wide that the next windows decide."""
SUDDEN_LOSS = 0.6
"""The standard deviation of a loss of gain, before a probe has measured it."""
_DOUBT = 0.1
"""The share of the prior's covariance that a probe adds, lest a stale belief convict anyone."""


class Belief(NamedTuple):
    """About the twist's six numbers, and then the grey box's unknowns."""

    mean: Array
    covariance: Array


class Innovation(NamedTuple):
    error: Array
    """The measured twist less the predicted one."""
    weight: Array
    """The inverse of its covariance; zero on an axis that was not measured."""
    transition: Array
    """The predicted twist's derivative by the belief before."""
    gain: Array
    """The belief's correction per error."""


class EffectivenessFilter:
    """An augmented-state extended Kalman filter, with process noise by covariance matching.

    Thrust that answers a push or noise is correlated with it, and would bias what is learnt. So
    unless the thrust is `excited` from outside the loop, the file's errors are only considered and
    not corrected, as in a Schmidt-Kalman filter.
    """

    def __init__(self, model: Model) -> None:
        box = self.box = GreyBox(model)
        self.gains, self._losses = _shifted(box.gains), _shifted(box.losses)
        self._window_length = window_length(model)
        size = 6 + len(box.nominal)
        self._prior = np.zeros((size, size))
        self._prior[6:, 6:] = box.prior
        pace = np.zeros(size)
        pace[_ERRORS], pace[_shifted(CURRENT)] = _MEMORY**-0.5, _CURRENT_MEMORY**-0.5
        self._fading = np.outer(*[1 - pace**2 / 2] * 2)
        self._drift = self._prior * np.outer(pace, pace)
        self._low, self._high = np.r_[[-np.inf] * 6, box.low], np.r_[[np.inf] * 6, box.high]
        self._calm, self._scales = (_CALM * _authority(model)) ** 2, [1.0] * 6
        self.resume(Belief(np.r_[np.zeros(6), box.nominal], self._prior))

    @property
    def roughness(self) -> float:
        """The largest scale of the process noise. Over 1, something is not in the model."""
        return max(self._scales)

    @property
    def thrusters(self) -> Belief:
        """About every usual gain, and then every loss. Losses are zero unless it is `probing`."""
        (mean, covariance), both = self.belief, slice(self.gains.start, self._losses.stop)
        return Belief(mean[both], covariance[both, both])

    def resume(self, belief: Belief, probing: bool = False) -> None:
        """Go on with what was once believed of the file, knowing nothing of twist and push."""
        mean, covariance = belief.mean.copy(), np.zeros_like(self._prior)
        covariance[_LASTING, _LASTING] = belief.covariance[_LASTING, _LASTING]
        covariance[_PUSH, _PUSH] = np.diag(_OPEN**2 * self._calm)
        if probing:
            covariance += _DOUBT * self._prior
            covariance[self._losses, self._losses] = np.eye(len(mean[self.gains])) * SUDDEN_LOSS**2
        self.belief, self._probing, self._started = Belief(mean, covariance), probing, False
        self.allows_knocks = probing
        """Whether an outlier is put down to the push alone, and not to the losses."""

    def update(self, window: Window, excited: bool) -> Innovation:
        """Makes a new `belief`, so that an earlier one can be kept."""
        start, end, duration = window.start, window.end, window.duration
        mean, covariance = self.belief.mean.copy(), self.belief.covariance * self._fading
        covariance += self._drift
        noise, seen = end.noise * end.noise, start.measured * end.measured
        if not self._started:
            mean[:6], covariance[:6, :6], self._started = start.twist, np.diag(noise), True

        # Predict the twist. An axis that was not measured at both ends starts afresh.
        acceleration, slopes, drag, mobility = self.box.predict(window, mean[6:])
        transition = np.concatenate([_EACH_AXIS, duration * slopes], axis=1) * seen[:, None]
        error = (end.twist - mean[:6] - duration * acceleration) * seen
        # The model misses a lasting change of the push, and as much again in this window alone.
        # The latter grows with the window, as the error of the midpoint rule does.
        missed, stretch = self._missed(window, drag), duration / self._window_length
        reach = (duration * mobility.diagonal()) ** 2
        pushes = covariance.reshape(-1)[:: len(mean) + 1][_PUSH]
        pushes += missed
        cross, unseen = transition.dot(covariance), (1 - seen) * _OPEN**2
        own = _EACH_AXIS * (missed * reach * stretch**2 + unseen * noise)
        twist = cross.dot(transition.T) + own
        expected = twist.diagonal() + noise
        surprises = error * error / expected
        outlier = max(surprises.tolist()) > _OUTLIER**2
        if outlier and self.allows_knocks:
            pushes += np.maximum(surprises - _OUTLIER**2, 0.0) * expected / reach
            cross = transition.dot(covariance)
            twist = cross.dot(transition.T) + own
        cross[:, :6] = (twist + twist.T) / 2
        covariance[:6], covariance[:, :6] = cross, cross.T

        # Correct by the measured twist.
        weight = np.linalg.inv(twist + _EACH_AXIS * noise)
        gain = cross.T.dot(weight)
        shrinkage = gain.dot(cross)
        if not (self._probing or (excited and not outlier and self.roughness < _ROUGH)):
            gain[_ERRORS] = shrinkage[_ERRORS, _ERRORS] = 0.0
        covariance -= (shrinkage + shrinkage.T) / 2
        mean[:6] = end.twist - error
        mean = np.minimum(np.maximum(mean + gain.dot(error), self._low), self._high)
        self.belief = Belief(mean, covariance)
        self._adapt(surprises.tolist(), (seen * stretch).tolist())
        return Innovation(error, weight * seen, transition, gain)

    def _missed(self, window: Window, drag: Array) -> Array:
        """The variance of the wrench that the model misses in this window."""
        change, drag = _OF_CHANGE * window.matrix.dot(window.rise), _OF_DRAG * drag
        return (self._calm + change * change + drag * drag) * self._scales

    def _adapt(self, surprises: list[float], weights: list[float]) -> None:
        """A surprise is a squared innovation over its variance, and should average 1."""
        factors = [1 + _ADAPTATION * (min(each, _OUTLIER**2) - 1) for each in surprises]
        rows = zip(self._scales, factors, weights, strict=True)
        self._scales = [clamp(scale * factor**n, 1.0, _ROUGHEST) for scale, factor, n in rows]


def _authority(model: Model) -> Array:
    """For fx to tz, the root sum of squares of what each thruster can give."""
    thrusters, center = model.vehicle.thrusters, model.dynamics.center_of_mass
    strengths = np.array([thrusters[i].strength for i in owners(thrusters)])
    each = spanning_matrix(thrusters, center, [1.0] * len(thrusters)) * strengths
    least = _SIDE_EFFECT * strengths.max() * arms(thrusters, center)
    return np.maximum(np.linalg.norm(each, axis=1), least)


def _shifted(unknowns: slice) -> slice:
    """Their place in a belief."""
    return slice(6 + unknowns.start, 6 + unknowns.stop)


_EACH_AXIS = np.eye(6)
_PUSH = _shifted(PUSH)
_LASTING, _ERRORS = slice(_PUSH.stop, None), slice(_shifted(CURRENT).stop, None)
"""In a belief: what outlasts a gap in the windows, and the part of that which is about the file."""
