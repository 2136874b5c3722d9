"""The one test that every sensor's readings must pass. docs/sensors.md gives the reasoning."""

from enum import Enum
from math import dist, exp, inf

from pid_thrust.geometry import ZERO, Vector, clamp

SMALLEST_STEP = 0.15
"""In m. A lesser step cannot be told from an estimator's ordinary correction."""
_LASTING, _LONGEST_WAIT, _BURST = 0.3, 1.0, 5.5
"""Outliers last once they have gone on for the first, in s, and for more than a burst of this many
readings; but a slow sensor is waited for no longer than the second."""
_FEWEST = 3
"""It takes this many readings to make a step, however slow the sensor."""
_MARGIN, _MEMORY = 4.0, 30.0
"""The gate is this many times the largest recent innovation, which fades over this many s."""
_ACQUAINTED = 2.5
"""In s. Until then the scatter is not known, and the gate is at its widest."""
_HABIT = 0.1
"""Of a step: added to the scatter, so that a sensor which keeps stepping comes to be noisy."""
_LONGEST_HOLD = 1.0
"""In s: how long a slow reading may be held before it catches up."""


class Verdict(Enum):
    BELIEVED = "as predicted"
    OUTLIER = "to be skipped"
    STEP = "outliers that last, and agree with each other"
    ERRATIC = "outliers that last, and do not"


class InnovationGate:
    """A validation gate (Bar-Shalom, Tracking and Data Association) with a test of persistence.

    The innovation is a reading less its prediction from the last one that was believed. The gate's
    own width follows the readings' scatter, from `narrowest` to `widest`. It goes by their peaks,
    since an estimator's corrections are rare and far larger than its noise.
    """

    def __init__(self, narrowest: float, widest: float, catches_up: bool = True) -> None:
        """A reading that `catches_up` may fall behind its predictions, and then make that good."""
        self.narrowest, self.widest, self._catches_up = narrowest, widest, catches_up
        self.restart()

    def restart(self) -> None:
        self._age = self._scatter = 0.0
        self._behind = self._outlier = ZERO
        self._doubted_for = self._agreed_for = 0.0
        self._agreeing = 0

    @property
    def doubting(self) -> bool:
        """Whether the last reading was not believed."""
        return self._agreeing > 0

    def judge(self, innovation: Vector, slack: float, dt: float) -> Verdict:
        """`slack` is what physics allows in the `dt` since the last reading, believed or not."""
        size, slack = innovation.norm(), slack + 2 * self._behind.norm()
        width = max(_MARGIN * self._scatter, self.narrowest) if self._age > _ACQUAINTED else inf
        limit = slack + min(width, self.widest)
        self._age += dt
        if size > limit:
            return self._doubt(innovation, limit, dt)
        self._scatter = max(self._scatter * exp(-dt / _MEMORY), size - slack)
        if self._catches_up:
            behind = self._behind * exp(-dt / _LONGEST_HOLD) - innovation
            self._behind = ZERO if behind.dot(self._behind) < 0.0 else behind
        self._agreeing = 0
        return Verdict.BELIEVED

    def believe(self) -> None:
        """Other evidence has settled the doubt."""
        self._agreeing, self._behind = 0, ZERO

    def _doubt(self, innovation: Vector, limit: float, dt: float) -> Verdict:
        self._doubted_for = self._doubted_for + dt if self.doubting else 0.0
        if self.doubting and dist(innovation, self._outlier) <= limit:
            self._agreeing, self._agreed_for = self._agreeing + 1, self._agreed_for + dt
        else:
            self._agreeing, self._agreed_for = 1, 0.0
        self._outlier, lasting = innovation, clamp(_BURST * dt, _LASTING, _LONGEST_WAIT)
        if self._agreeing >= _FEWEST and self._agreed_for >= lasting:
            self._scatter += _HABIT * innovation.norm() * (innovation.norm() < self.widest)
            self.believe()
            return Verdict.STEP
        if self._doubted_for > lasting:  # Perhaps the sensor has only become noisier.
            self._scatter = max(self._scatter, min(limit, self.widest))
        erratic = self._doubted_for > 2 * max(lasting, _FEWEST * dt)
        return Verdict.ERRATIC if erratic else Verdict.OUTLIER
