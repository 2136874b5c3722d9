"""A heading that drifts, and what that does to dead reckoning."""

from math import sqrt

import numpy as np

from pid_thrust.geometry import UP, ZERO, Vector


class HeadingDrift:
    """An angle random walk. Each stretch travelled is laid down turned by the error, which is
    taken to be small."""

    def __init__(self, drift: float, random: np.random.Generator) -> None:
        self._drift, self._random = drift, random
        self.error = self.variance = 0.0
        self.offset = self.offset_variance = self._covariance = ZERO

    def advance(self, dt: float, travelled: Vector) -> None:
        self.error += self._drift * sqrt(dt) * self._random.standard_normal()
        self.variance += self._drift**2 * dt
        aside = UP.cross(travelled)
        self.offset += aside * self.error
        self.offset_variance += aside.times(self._covariance * 2 + aside * self.variance)
        self._covariance += aside * self.variance
