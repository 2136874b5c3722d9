"""A thruster's force, rotor speed and power, against its throttle and its supply voltage."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from pid_thrust.signals import Array

THROTTLE, FORCE, SPEED, POWER = range(4)


@dataclass(frozen=True, eq=False)
class Sweep:
    """The curve at one voltage.

    Each way has the rows THROTTLE, FORCE, SPEED and POWER, as sizes that rise from the edge of the
    deadband. What is not known is NaN, and a way that the thruster lacks is all zeros.
    """

    forward: Array
    reverse: Array
    voltage: float | None = None

    @property
    def reach(self) -> tuple[float, float]:
        return -float(self.reverse[FORCE, -1]), float(self.forward[FORCE, -1])

    @property
    def deadband(self) -> float:
        """The least force that it gives both ways, short of none."""
        return float(max(self.forward[FORCE, 0], self.reverse[FORCE, 0]))

    def look_up(self, row: int, force: float) -> float:
        """The THROTTLE or SPEED for a force. In the deadband it goes to the nearer end."""
        way, size = (self.forward, force) if force > 0.0 else (self.reverse, -force)
        if size <= max(way[FORCE, 0] / 2, 1e-6 * way[FORCE, -1]) or not way[FORCE, -1]:
            return 0.0
        value = float(np.interp(size, way[FORCE], way[row]))
        return value if force > 0.0 else -value

    def force(self, throttle: float) -> float:
        way = self.forward if throttle > 0.0 else self.reverse
        size = np.interp(abs(throttle), way[THROTTLE], way[FORCE], left=0.0)
        return float(np.sign(throttle) * size)


@dataclass(frozen=True, eq=False)
class Curve:
    sweeps: tuple[Sweep, ...]
    """By rising voltage."""
    unit: str
    """Of its commands: pwm, normalized or speed."""
    pwm_range: tuple[float, ...] | None = None
    """In µs, at a throttle of -1, 0 and 1."""

    def knows(self, row: int) -> bool:
        return not np.isnan(self.sweeps[0].forward[row]).any()

    def at(self, voltage: float | None) -> Sweep:
        voltages = [sweep.voltage or 0.0 for sweep in self.sweeps]
        if voltage is None or not voltages[0]:
            return self.sweeps[0]
        above = bisect_right(voltages, voltage)
        if above in (0, len(voltages)):
            nearest = self.sweeps[max(above - 1, 0)]
            ratio = voltages[max(above - 1, 0)] / voltage
            return Sweep(
                _supplied(nearest.forward, ratio), _supplied(nearest.reverse, ratio), voltage
            )
        low, high = self.sweeps[above - 1 : above + 1]
        share = (voltage - voltages[above - 1]) / (voltages[above] - voltages[above - 1])
        if not share:
            return low
        forward = _blend(low.forward, high.forward, share)
        reverse = _blend(low.reverse, high.reverse, share)
        return Sweep(forward, reverse, voltage)

    def command(
        self, sweep: Sweep, force: float, reversed_wiring: bool, unit: str | None = None
    ) -> float:
        unit = unit or self.unit
        value = sweep.look_up(SPEED if unit == "speed" else THROTTLE, force)
        if reversed_wiring:
            value = 0.0 - value
        if unit != "pwm" or self.pwm_range is None:
            return value
        low, neutral, high = self.pwm_range
        return neutral + value * (high - neutral if value > 0.0 else neutral - low)


def _supplied(way: Array, ratio: float) -> Array:
    """Beyond the voltages measured: a motor sees throttle times voltage, up to full throttle."""
    throttle = way[THROTTLE] * ratio
    if throttle[-1] > 1.0:
        throttle = np.append(throttle[throttle < 1.0], 1.0)
    return np.array([throttle, *(np.interp(throttle / ratio, way[THROTTLE], r) for r in way[1:])])


def _blend(a: Array, b: Array, share: float) -> Array:
    """Point by point, each at the same share of the way from the deadband to full throttle."""
    spans = [(way[THROTTLE] - way[THROTTLE, 0]) / (np.ptp(way[THROTTLE]) or 1.0) for way in (a, b)]
    grid = np.union1d(*spans)
    a, b = (
        np.array([np.interp(grid, span, row) for row in way])
        for span, way in zip(spans, (a, b), strict=True)
    )
    return a + share * (b - a)
