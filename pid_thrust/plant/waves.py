"""Long-crested waves on deep water."""

from math import cos, pi, sin, tau
from typing import NamedTuple

import numpy as np

from pid_thrust.config.plant import WaveOptions
from pid_thrust.geometry import UP, ZERO, Vector
from pid_thrust.plant.loads import EARTH
from pid_thrust.signals import Array

_RISE = 2.0
"""In periods. Waves that began at full height would leave the body with a lasting drift."""
_COMPONENTS = 48
_BAND = (0.6, 2.2)
"""Of the peak's frequency. It holds 97% of the spectrum's energy."""
_PEAK_ENHANCEMENT = 3.3


class Water(NamedTuple):
    """What waves do where the body is, averaged along its hull. In the world frame."""

    elevation: float = 0.0
    slope: Vector = ZERO
    velocity: Vector = ZERO
    acceleration: Vector = ZERO
    yaw_acceleration: float = 0.0


class Waves:
    """Linear (Airy) wave theory, with a slender hull feeling the mean along its length, as in strip
    theory (Faltinsen, Sea Loads on Ships and Offshore Structures, chapters 2 and 3)."""

    def __init__(self, options: WaveOptions, gravity: float, random: np.random.Generator) -> None:
        self._direction = Vector(cos(options.direction), sin(options.direction), 0.0)
        self._rise = _RISE * options.period
        if options.spectrum == "regular":
            ratios, amplitudes, phases = np.ones(1), np.full(1, options.height / 2), np.zeros(1)
        else:
            ratios, amplitudes = _jonswap(options.height, random)
            phases = random.uniform(0.0, tau, _COMPONENTS)
        self._frequencies = ratios * tau / options.period
        self._numbers = self._frequencies**2 / (gravity or EARTH)
        self._amplitudes = amplitudes * np.exp(1j * phases)

    def at(self, t: float, position: Vector, depth: float, hull: Vector) -> Water:
        """`depth` is below the mean level, and `hull` runs from stern to bow.

        Each wave is a phasor, whose real part is its elevation.
        """
        direction, k, omega = self._direction, self._numbers, self._frequencies
        size, growth = self._envelope(t)
        waves = self._amplitudes * np.exp(1j * (k * direction.dot(position) - omega * t))
        half_phase = k * (direction.dot(hull) / 2)
        mean, gradient = _hull_averages(half_phase)
        # The orbital velocity's real part is along the waves, and its imaginary part is upward.
        orbit = waves * omega * np.exp(-k * max(depth, 0.0))
        change = orbit * (growth - 1j * size * omega)
        velocity, acceleration = size * complex(orbit @ mean), complex(change @ mean)
        # Without the convective term, a neutral body would sink instead of circling.
        acceleration += 1j * velocity * (size * complex(orbit @ (k * mean))).conjugate()
        ahead = hull.unit()
        shear = direction.dot(ahead) * ahead.cross(direction).z
        return Water(
            size * float((waves @ mean).real),
            direction * (-size * float((waves @ (k * gradient)).imag)),
            direction * velocity.real + UP * velocity.imag,
            direction * acceleration.real + UP * acceleration.imag,
            -shear * float((change @ (k * gradient)).imag),
        )

    def _envelope(self, t: float) -> tuple[float, float]:
        """The share of their full height, and its rate of change."""
        if t >= self._rise:
            return 1.0, 0.0
        angle = pi * t / self._rise
        return (1 - cos(angle)) / 2, pi / self._rise * sin(angle) / 2


def _hull_averages(half_phase: Array) -> tuple[Array, Array]:
    """A sine's mean and least-squares gradient along a hull, over their values at its middle."""
    x = np.maximum(np.abs(half_phase), 1e-4)
    mean = np.sin(x) / x
    return mean, 3 * (mean - np.cos(x)) / x**2


def _jonswap(significant_height: float, random: np.random.Generator) -> tuple[Array, Array]:
    """Frequencies over the peak's, and amplitudes (Hasselmann and others, 1973).

    Each frequency lies at random within its band, so that the sea never repeats.
    """
    low, high = _BAND
    places = np.arange(_COMPONENTS) + random.uniform(size=_COMPONENTS)
    ratios = low + (high - low) * places / _COMPONENTS
    widths = np.where(ratios < 1.0, 0.07, 0.09)
    peak = _PEAK_ENHANCEMENT ** np.exp(-((ratios - 1) ** 2) / (2 * widths**2))
    energy = ratios**-5 * np.exp(-1.25 * ratios**-4) * peak
    variance = (significant_height / 4) ** 2
    return ratios, np.sqrt(2 * variance * energy / energy.sum())
