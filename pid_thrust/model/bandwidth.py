"""How quick the observer is on one axis, given the noise. docs/observer.md gives the reasoning.

An axis is a chain of three integrators: disturbance, velocity, position. Its Kalman filter has its
poles where the process noise meets the sensors', so choosing bandwidths is choosing process noise.
"""

from dataclasses import dataclass, replace
from math import inf, tau
from typing import NamedTuple

from pid_thrust.geometry import clamp

WAVE_DAMPING = 0.1
"""Of the oscillator that stands for the waves' spectrum."""
_DRIFT, _DRIFT_LEARNING = 0.3, 0.1
"""Of the waves' frequency: up to where motion counts as drift, and how fast its cause is learnt."""
_SLOWEST = 1.5
"""Of the loop's bandwidth. Tracking any slower, whatever the noise, would fly the model alone."""
_ANCHORING = 0.25
"""Of the loop's bandwidth: the least pull toward the position, against a biased velocity."""
_SEPARATION = 4.0
"""Tracking is at least this many times as quick as learning, or the filter would ring."""
_SLOW_SENSOR = 2.0
"""Learning takes at least this many of a sensor's periods."""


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
    """Of the control loop, in 1/s."""
    quiet: Poles
    """While the samples differ from the prediction by their noise alone."""
    firm: Poles
    """When they differ by more."""
    bearable_noise: float
    """What the estimated velocity may have while quiet, in m/s or rad/s."""
    wave_period: float | None = None

    def quickened(self, by: float) -> "Bandwidths":
        quiet, firm = (Poles(by * a, by * b) for a, b in (self.quiet, self.firm))
        return replace(self, loop=self.loop * by, quiet=quiet, firm=firm)

    def noises(self, position: Sensor, velocity: Sensor) -> tuple[ProcessNoise, ProcessNoise]:
        """The quiet process noise and the firm one. Both are slowed for sensors that are noisy."""
        if position.noise == velocity.noise == inf:
            return ProcessNoise(), ProcessNoise()
        # A first-order filter of bandwidth w passes a variance of w / 2 times the noise's density.
        room = 2 * self.bearable_noise**2
        bearable = max(room / velocity.density, (room / position.density) ** (1 / 3))
        share = clamp(bearable, _SLOWEST * self.loop, self.quiet.tracking) / self.quiet.tracking
        quiet = self._noise(self.quiet, share, position, velocity)
        # A wave looks like a push, so in waves the filter stays quiet.
        return quiet, quiet if self.wave_period else self._noise(
            self.firm, share, position, velocity
        )

    def _noise(
        self, poles: Poles, share: float, position: Sensor, velocity: Sensor
    ) -> ProcessNoise:
        period = velocity.period if velocity.period < inf else position.period
        tracking, anchoring = poles.tracking * share, _ANCHORING * self.loop
        learning = min(poles.learning, tracking / _SEPARATION, 1 / (_SLOW_SENSOR * period))
        # Differentiated, a position is a velocity whose noise grows with the frequency.
        density = 1 / (1 / velocity.density + 1 / (position.density * tracking**2))
        driving, wave = density * tracking**2, 0.0
        if self.wave_period:
            learning = min(self.loop, _DRIFT_LEARNING * tau / self.wave_period)
            driving, wave = driving * _DRIFT**4, driving
        drifting = position.density * anchoring**2 if position.noise < inf else 0.0
        return ProcessNoise(drifting, driving, driving * learning**2, wave)
