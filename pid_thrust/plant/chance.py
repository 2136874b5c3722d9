"""The plant's randomness, all from `plant.seed`."""

from math import exp, sqrt

import numpy as np

from pid_thrust.geometry import Triple, Vector


def stream(seed: int, name: str) -> np.random.Generator:
    """Each effect has its own, so that switching one on leaves the others as they were."""
    return np.random.default_rng([seed, *name.encode()])


def normal(random: np.random.Generator) -> Vector:
    return Vector(*random.standard_normal(3).tolist())


class GaussMarkov:
    """A first-order Gauss-Markov process, discretised exactly, so that any step gives the same
    statistics (Gillespie, Physical Review E 54, 1996)."""

    def __init__(
        self, deviations: Triple, time_constant: float, random: np.random.Generator
    ) -> None:
        self._deviations, self._time_constant, self._random = deviations, time_constant, random
        self.value = normal(random).times(deviations)

    def advance(self, dt: float) -> Vector:
        kept = exp(-dt / self._time_constant)
        fresh = normal(self._random).times(self._deviations)
        self.value = self.value * kept + fresh * sqrt(1.0 - kept**2)
        return self.value
