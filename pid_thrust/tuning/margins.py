"""Each axis as a linear loop: its stability margins, and how well it holds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pid_thrust.autopilot import Autopilot
from pid_thrust.model.gains import PidGains
from pid_thrust.signals import Array

NAMES = ("x", "y", "z", "roll", "pitch", "yaw")
Complex = NDArray[Any]


@dataclass(frozen=True)
class Margins:
    phase: float
    """In degrees."""
    gain: float
    """In dB: the lesser of how far the gain may rise and how far it may fall."""


@dataclass(frozen=True)
class Axis:
    """An integrator behind a lag and a delay, under an inner and an outer PID."""

    name: str
    outer: PidGains
    inner: PidGains
    lag: float
    delay: float
    damping: float
    acceleration: float
    tilt: "Axis | None" = None
    """The attitude loop through which it is driven, in place of a thruster's lag."""
    heavier: float = 1.0

    @property
    def frequencies(self) -> Array:
        top = np.pi / self.delay
        return np.geomspace(min(2e-4 * top, 0.005 * (self.inner.kp or 1.0)), top, 500)

    def off_by(self, mass: float, lag: float, delay: float) -> "Axis":
        tilt = self.tilt and self.tilt.off_by(mass, lag, delay)
        return replace(self, heavier=mass, lag=self.lag * lag, delay=self.delay * delay, tilt=tilt)

    def open_loop(self, w: Array) -> Complex:
        """Broken at the thrusters."""
        s = 1j * w
        return self._control(s) * self._drive(s) / (s + self.damping)

    def margins(self) -> Margins:
        loop = self.open_loop(self.frequencies)
        gain, phase = 20 * np.log10(np.abs(loop) + 1e-30), np.degrees(np.unwrap(np.angle(loop)))
        phase += 180.0 - 360.0 * (phase[0] > 45.0)  # It starts between -270° and 0°.
        at_unity, at_reversal = _where_zero(gain, phase), np.abs(_where_zero(phase, gain))
        worst = (
            float(at_unity.min()) if len(at_unity) else float(phase[-1] if gain[-1] > 0 else 180)
        )
        return Margins(worst, float(at_reversal.min(initial=60.0)) * (1 if worst > 0 else -1))

    def wander(self) -> float:
        """The root of the integrated squared error after a step of 1 in outside acceleration."""
        w = self.frequencies
        error = np.abs(1 / ((1j * w + self.damping) * (1 + self.open_loop(w)))) / w**2
        return float(np.sqrt(np.sum(error**2 * np.gradient(w)) / np.pi))

    def jitter(self) -> float:
        """The acceleration that is asked for, per unit of white noise on the velocity."""
        w = self.frequencies
        asked = np.abs(_response(self.inner, 1j * w) / (1 + self.open_loop(w)))
        return float(np.sqrt(np.sum(asked**2 * np.gradient(w)) / w[-1]))

    def _control(self, s: Complex) -> Complex:
        return _response(self.inner, s) * (1 + _response(self.outer, s) / s)

    def _drive(self, s: Complex) -> Complex:
        if (tilt := self.tilt) is None:
            return np.exp(-s * self.delay) / (self.heavier * (self.lag * s + 1))
        loop = tilt.open_loop(s.imag)
        outer = _response(tilt.outer, s) / s
        return loop / (1 + loop) * outer / (1 + outer)


def axes_of(pilot: Autopilot) -> list[Axis]:
    """Those that it controls. The world's x and y stand for the level axes of the body."""
    able, design, dynamics = pilot.capability, pilot.design, pilot.dynamics
    damping = dynamics.linear_damping / dynamics.per_axis

    def axis(index: int, body: int) -> Axis:
        loop = (*design.travel, *design.turning)[index]
        figures = (able.lag[body], design.delay, damping[body], loop.acceleration)
        return Axis(NAMES[index], loop.outer, loop.inner, *map(float, figures))  # type: ignore[arg-type]

    turning = {i: axis(i, i) for i in able.driven if i > 2}
    level = [body for body in able.level_axes if body in able.driven]
    travel = [axis(i, max(level, key=lambda body: able.lag[body])) for i in (0, 1) if level]
    if able.tilts:
        pairs = zip((0, 1), able.level_axes, able.level_axes[::-1], strict=True)
        travel = [replace(axis(i, body), tilt=turning[about + 3]) for i, body, about in pairs]
    return [*travel, *[axis(2, able.up_axis)] * (able.up_axis in able.driven), *turning.values()]


def _response(gains: PidGains, s: Complex) -> Complex:
    return gains.kp + gains.ki / s + gains.kd * s / (gains.derivative_filter * s + 1)


def _where_zero(crossing: Array, other: Array) -> Array:
    (i,) = np.nonzero((crossing[:-1] > 0.0) != (crossing[1:] > 0.0))
    return other[i] + (other[i + 1] - other[i]) * crossing[i] / (crossing[i] - crossing[i + 1])
