"""Åström and Hägglund's relay experiment: gains for a plant of which there is no model."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf, pi, sqrt
from statistics import mean

_CYCLES = 4


@dataclass(frozen=True)
class Proposal:
    ultimate_gain: float
    ultimate_period: float

    @property
    def gains(self) -> dict[str, float]:
        """By Tyreus and Luyben's rule, which rings far less than Ziegler and Nichols'."""
        kp, period = self.ultimate_gain / 2.2, self.ultimate_period
        derivative = period / 6.3
        return {
            "kp": kp,
            "ki": kp / (2.2 * period),
            "kd": kp * derivative,
            "derivative_filter": derivative / 10,
        }


class Relay:
    """Switches between `bias` ± `amplitude` as the error crosses ± `hysteresis`."""

    def __init__(self, bias: float, amplitude: float, hysteresis: float) -> None:
        self._bias, self._amplitude, self._hysteresis = bias, amplitude, hysteresis
        self._sign, self._low, self._high = 1.0, inf, -inf
        self._cycles: list[tuple[float, float]] = []
        self.time = 0.0
        self.proposal: Proposal | None = None
        """Once a few cycles have been alike."""

    def update(self, dt: float, error: float) -> float:
        self.time += dt
        self._low, self._high = min(self._low, error), max(self._high, error)
        if error * self._sign < -self._hysteresis:
            self._sign = -self._sign
            if self._sign > 0.0:
                self._cycles.append((self.time, (self._high - self._low) / 2))
                self._low, self._high = inf, -inf
                self._conclude(self._cycles[-_CYCLES:])
        return self._bias + self._sign * self._amplitude

    def _conclude(self, cycles: list[tuple[float, float]]) -> None:
        if len(cycles) == _CYCLES:
            periods = [after[0] - before[0] for before, after in pairwise(cycles)]
            swings = [swing for _, swing in cycles[1:]]
            if all(0.0 < max(each) < 1.15 * min(each) for each in (periods, swings)):
                swing = sqrt(max(mean(swings) ** 2 - self._hysteresis**2, 0.25 * mean(swings) ** 2))
                self.proposal = Proposal(4 * self._amplitude / (pi * swing), mean(periods))
