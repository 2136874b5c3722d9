"""A monotonic time, from whatever the caller's clock does."""

from pid_thrust.signals import LARGEST

_LONGEST_GAP = 3600.0
"""In s. A longer gap has the same effect, and would cost `now` its precision."""


class Clock:
    def __init__(self, period: float, timeout: float) -> None:
        self._period, self._timeout = period, timeout
        self._last: float | None = None
        self._went_back = False
        self.now = self.tick = 0.0
        self.restarted = False
        """Set when the caller's clock was reset. The reader clears it."""

    def advance(self, t: float) -> str:
        """Returns why a sample at this time cannot be used; empty if it can.

        One time in the past is a late message. Two in a row are a clock that restarted.
        """
        last, self.tick = self._last, self._period
        if not -LARGEST < t < LARGEST:
            self.now, self._last = self.now + self._period, None
            return f"the time is {t}"
        if last is not None and t >= last:
            self.tick = min(float(t) - last, self._timeout)
            self.now += min(float(t) - last, _LONGEST_GAP)
        elif last is not None:
            if not self._went_back:
                self._went_back = True
                return f"the time went back from {last:g} to {t:g}"
            self.now, self.restarted = self.now + self._period, True
        self._last, self._went_back = float(t), False
        return ""
