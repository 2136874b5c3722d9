"""Judges time and odometry, so that nothing after it needs to."""

from math import inf

from pid_thrust.signals import LARGEST, Motion, State


class Watch:
    """Keeps its own time, `now`, which never runs backward whatever the caller's clock does."""

    def __init__(self, period: float, timeout: float) -> None:
        self._period, self._timeout = period, timeout
        self._t: float | None = None
        self._heard = -inf
        self.now = 0.0
        self.tick = 0.0
        """Between the last two steps, and no more than a timeout."""
        self.dt = 0.0
        """Between the last two sound states; zero if they were a timeout apart."""
        self.resumed = False
        """Whether they were."""
        self.problem = ""
        """Why the last state that came was dropped; empty if it was not."""

    @property
    def started(self) -> bool:
        return self._t is not None or self.now > 0.0

    @property
    def stale(self) -> bool:
        return self.now - self._heard > self._timeout

    def judge(self, t: float, state: State | None) -> Motion | None:
        """The state, if one came and it is sound."""
        self.tick = self._period
        if not -LARGEST < t < LARGEST:
            self.now += self._period
            self._t, self.problem = None, f"the time is {t}"
            return None
        t = float(t)
        if self._t is not None and t >= self._t:
            self.tick = min(t - self._t, self._timeout)
            # A longer gap has the same effect, and would cost `now` its precision.
            self.now += min(t - self._t, 3600.0)
        self._t = t
        if state is None:
            return None
        try:
            motion = Motion.of(state)
        except ValueError as error:
            self.problem = str(error)
            return None
        gap, self._heard, self.problem = self.now - self._heard, self.now, ""
        self.resumed = gap > self._timeout
        self.dt = 0.0 if self.resumed else gap
        return motion
