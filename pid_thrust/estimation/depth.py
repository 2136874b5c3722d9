"""Height from pressure, made smooth between readings by an accelerometer."""

from math import inf

_WITH_ACCELEROMETER, _WITHOUT = 2.0, 10.0
"""In 1/s: how quickly readings correct the estimate."""


class DepthFilter:
    """A complementary filter on height, vertical velocity and the accelerometer's bias."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._heard = self._now = -inf
        self._height = self._climb = self._bias = 0.0
        self._rate = _WITHOUT

    def correct(self, now: float, height: float) -> None:
        gap, self._heard = now - self._heard, now
        if gap > self._timeout:
            self._height, self._climb, self._now = height, 0.0, now
            return
        # Three equal poles, made slow enough for the readings' own rate.
        error, rate = height - self._height, min(self._rate, 0.3 / max(gap, 1e-9))
        self._height += 3 * rate * gap * error
        self._climb += 3 * rate**2 * gap * error
        self._bias += rate**3 * gap * error

    def predict(self, now: float, acceleration: float | None) -> float | None:
        """The height now, or None if pressure has stopped coming."""
        dt, self._now = now - self._now, now
        if now - self._heard > self._timeout:
            return None
        self._rate = _WITHOUT if acceleration is None else _WITH_ACCELEROMETER
        self._climb += ((acceleration or 0.0) + self._bias) * dt
        self._height += self._climb * dt
        return self._height
