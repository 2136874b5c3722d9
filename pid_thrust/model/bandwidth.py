"""How quick the observer is on one axis, given the noise. docs/observer.md gives the reasoning.

An axis is a chain of three integrators: disturbance, velocity, position. Its Kalman filter has its
poles where the process noise meets the sensors', so choosing bandwidths is choosing process noise.
"""

from dataclasses import dataclass, replace
from math import inf, tau
from typing import NamedTuple

TYPICAL_NOISE = (0.002, 0.002, 0.01, 0.01)
"""Of position, attitude, velocity and rate, from an estimator on good sensors."""
CLEAN = 1 / 20
"""Of the typical noise: the least that is believed."""
_WAVE_DAMPING, WAVE_SIZE = 0.05, 0.5
"""Of the oscillator that stands for the waves' spectrum; and the motion to expect, in m."""
_SLOWEST = 3.0
"""Of the loop's bandwidth. Noise slows tracking no further than this, to keep the margin."""
_ANCHORING = 0.25
"""Of the loop's bandwidth: the least pull toward the position, against a biased velocity."""
_SEPARATION = 4.0
"""Tracking is at least this many times as quick as learning, or the filter would ring."""


def wave_oscillator(frequency: float) -> list[list[float]]:
    """The derivative of a wave's offset and speed, by each of the two."""
    return [[0.0, 1.0], [-(frequency**2), -2 * _WAVE_DAMPING * frequency]]


class _Budget(NamedTuple):
    thrust_noise: float
    """RMS, as a fraction of what the axis has to spare."""
    per_reading: float
    """The most that tracking may be, times the time between two velocities."""


_QUIET, _FIRM = _Budget(0.02, 0.55), _Budget(0.4, 2.5)


class Sensor(NamedTuple):
    """A standard deviation, and the time between readings. For no sensor, both are infinite."""

    noise: float = inf
    period: float = inf

    @property
    def density(self) -> float:
        return self.noise**2 * self.period


class ProcessNoise(NamedTuple):
    """The spectral density of what drives each state."""

    position: float = 0.0
    velocity: float = 0.0
    disturbance: float = 0.0
    wave: float = 0.0


class Poles(NamedTuple):
    """In 1/s: how quickly the velocity is tracked, and how quickly a disturbance is learnt."""

    tracking: float
    learning: float


@dataclass(frozen=True)
class Bandwidths:
    loop: float
    """In 1/s: that of the control loop, or in waves the frequency at which drift ends."""
    quiet: Poles
    """While the samples differ from the prediction by their noise alone."""
    firm: Poles
    """When they differ by more."""
    saturating_error: float
    """The error in velocity, in m/s or rad/s, that the PIDs would answer with all spare thrust."""
    wave_period: float | None = None

    def quickened(self, by: float) -> "Bandwidths":
        quiet, firm = (Poles(by * a, by * b) for a, b in (self.quiet, self.firm))
        return replace(self, loop=self.loop * by, quiet=quiet, firm=firm)

    def noises(self, position: Sensor, velocity: Sensor) -> tuple[ProcessNoise, ProcessNoise]:
        """The process noise for the quiet filter, and for the firm one."""
        if position.noise == velocity.noise == inf:
            return ProcessNoise(), ProcessNoise()

        def noise(poles: Poles, budget: _Budget) -> ProcessNoise:
            tracking, learning = self._slowed(poles, budget, position, velocity)
            # Differentiated, a position is a velocity whose noise grows with the frequency.
            density = 1 / (1 / velocity.density + 1 / (position.density * tracking**2))
            driving, anchoring = density * tracking**2, _ANCHORING * self.loop
            if self.wave_period:
                # The drift's spectrum falls as 1 / w⁴. It meets the waves' at `loop`.
                drift = driving * (self.loop * self.wave_period / tau) ** 4
                return ProcessNoise(0.0, drift, drift * learning**2, driving)
            drifting = position.density * anchoring**2 if position.noise < inf else 0.0
            return ProcessNoise(drifting, driving, driving * learning**2)

        if self.wave_period:  # A wave looks like a push, so the filter is never made firm.
            return (noise(self.quiet, _Budget(inf, _FIRM.per_reading)),) * 2
        return noise(self.quiet, _QUIET), noise(self.firm, _FIRM)

    def _slowed(self, poles: Poles, budget: _Budget, position: Sensor, velocity: Sensor) -> Poles:
        """As far as the sensors' noise and rate call for."""
        # A first-order filter of bandwidth w passes a variance of w / 2 times the noise's density.
        room = 2 * (budget.thrust_noise * self.saturating_error) ** 2
        bearable = max(room / velocity.density, (room / position.density) ** (1 / 3))
        # It takes two positions to make a velocity.
        period = velocity.period if velocity.period < inf else 2 * position.period
        tracking = min(
            poles.tracking, max(bearable, _SLOWEST * self.loop), budget.per_reading / period
        )
        return Poles(tracking, min(poles.learning, tracking / _SEPARATION))
