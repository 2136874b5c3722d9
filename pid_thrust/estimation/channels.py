"""Which of a sample's twelve numbers are news: not missing, and not an old reading repeated."""

from collections.abc import Sequence
from functools import cache
from math import dist, inf

import numpy as np

from pid_thrust.geometry import ZERO, Rotation
from pid_thrust.records import CHANNELS
from pid_thrust.signals import Array, Motion

_SIZES = (2, 1, 3, 3, 3)
"""The numbers that one sensor gives together: x and y, z, attitude, velocity and rate."""
_OVERDUE, _LONGEST_HOLD = 1.6, 1.1
"""A repeated value is an old one for this many of its usual intervals, each at most so many s."""
_ROUNDING = 1e-9
_UNFILLED = 3
"""A twist that stays exactly zero through this many changes of the pose has not been filled in."""


class _Channel:
    def __init__(self, period: float) -> None:
        self._value: Sequence[float] = ()
        self._changed, self.moved = -inf, False
        self.interval = self._last_interval = self._period = period
        """The usual time between two readings."""

    def has_news(self, time: float, value: Sequence[float]) -> bool:
        since = time - self._changed
        self.moved = not self._value or dist(value, self._value) > _ROUNDING
        if not self.moved:
            return since > _OVERDUE * self.interval
        # The shorter of the last two, so that one long standstill is not taken for the sensor's.
        self.interval = max(min(since, self._last_interval, _LONGEST_HOLD), self._period / 2)
        self._value, self._changed, self._last_interval = value, time, since
        return True


class Channels:
    """Odometry repeats a slow sensor's last reading, and leaves a twist that it lacks at zero."""

    def __init__(self, period: float) -> None:
        self._channels = [_Channel(period) for _ in _SIZES]
        self._moves = self._turns = 0
        self.missing: tuple[int, ...] = ()
        """Those of `CHANNELS` that are not measured at all."""

    @property
    def intervals(self) -> list[float]:
        return np.repeat([channel.interval for channel in self._channels], _SIZES).tolist()

    def news(self, time: float, sample: Motion, skipped: tuple[int, ...]) -> Array:
        """1 for each number that was measured anew, and 0 for the others.

        `skipped` are those of `CHANNELS` in which the sample has a prediction."""
        position, attitude, velocity, rate = sample[:4]
        if attitude.w < 0.0:  # q and -q are one reading.
            attitude = Rotation(-attitude.x, -attitude.y, -attitude.z, -attitude.w)
        values = position[:2], position[2:], attitude, velocity, rate
        pairs = zip(self._channels, values, strict=True)
        news = tuple([channel.has_news(time, value) for channel, value in pairs])
        level, height, turn, _, _ = self._channels
        self._moves = 0 if velocity != ZERO else self._moves + (level.moved or height.moved)
        self._turns = 0 if rate != ZERO else self._turns + turn.moved
        unknown = (0, 1, 2) if self._moves > _UNFILLED else sample.unknown_velocity
        self.missing = _missing(sample.unknown_position, unknown, self._turns > _UNFILLED)
        return _flags(news, self.missing, skipped)


@cache
def _missing(position: tuple[int, ...], velocity: tuple[int, ...], rate: bool) -> tuple[int, ...]:
    return (*position, *(6 + axis for axis in velocity), *(9, 10, 11) * rate)


@cache
def _flags(news: tuple[bool, ...], missing: tuple[int, ...], skipped: tuple[int, ...]) -> Array:
    flags = np.repeat(np.array(news, float), _SIZES)
    flags[[*missing]] = 0.0
    for channel in skipped:
        flags[CHANNELS[channel]] = 0.0
    flags.flags.writeable = False
    return flags
