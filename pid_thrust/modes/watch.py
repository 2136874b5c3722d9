"""Judges time and odometry, so that nothing after it needs to."""

from math import dist, hypot, inf

from pid_thrust.geometry import swapped
from pid_thrust.signals import LARGEST, Motion, State

_DOUBTED = 2
"""This many messages in a row may leap and be skipped. The next is believed."""
_SPEED_LEAP = 50.0
"""In m/s and rad/s."""


class Watch:
    """Keeps its own time, `now`, which never runs backward whatever the caller's clock does."""

    def __init__(self, period: float, timeout: float) -> None:
        self._period, self._timeout = period, timeout
        self._t: float | None = None
        self._last: Motion | None = None
        self._leaps = 0
        self._behind = self._restarted = False
        self.max_jump = inf
        self.drops_repeats = False
        """Whether a state that says that it moves, and is the last one again, is no news."""
        self.now, self.heard = 0.0, -inf
        self.tick = 0.0
        """Between the last two steps, and no more than a timeout."""
        self.dt = 0.0
        """Between the last two sound states; zero if the later does not continue the earlier."""
        self.resumed = False
        """Whether it does not: they were a timeout apart, or the clock or the position leapt."""
        self.jumped = 0.0
        """How far the position leapt, if it did."""
        self.problem = ""
        """Why the last state that came was dropped; empty if it was not."""

    @property
    def started(self) -> bool:
        return self._t is not None or self.now > 0.0

    @property
    def stale(self) -> bool:
        return self.now - self.heard > self._timeout

    @property
    def overdue(self) -> bool:
        return self.now - self.heard > 2.5 * self._period

    def restart(self) -> None:
        """The clock was reset, and perhaps the vehicle with it."""
        self._restarted = True

    def judge(self, t: float, state: State | None) -> Motion | None:
        """The state, if one came and it is sound."""
        last = self._t
        if last is not None and last <= t < LARGEST:
            self._t, self._behind = float(t), False
            self.tick = gap = self._t - last
            if gap > self._timeout:
                # A longer gap has the same effect, and would cost `now` its precision.
                self.tick, gap = self._timeout, min(gap, 3600.0)
            self.now += gap
        elif not self._take_odd_time(t):
            return None
        if state is None:
            return None
        try:
            motion = Motion.of(state)
        except ValueError as error:
            self.problem = str(error)
            return None
        gap, before = self.now - self.heard, self._last
        if self.drops_repeats and before is not None and self._contradicts(before, motion):
            self.problem = "it is frozen, repeating a state that says that it moves"
            return None
        resumed, jumped = gap > self._timeout or self._restarted, 0.0
        if before is not None and not resumed:
            if dist(motion.position, before.position) > self.max_jump:
                jumped = self._leap(before, motion, gap)
            lurch = dist(
                motion.velocity_body + motion.rate_body, before.velocity_body + before.rate_body
            )
            if jumped or lurch > _SPEED_LEAP:
                self._leaps += 1
                if self._leaps <= _DOUBTED:
                    self.problem = (
                        f"its position leapt by {jumped:.3g} m" if jumped else "its twist leapt"
                    )
                    return None
                resumed = True
        self._last, self._leaps, self._restarted = motion, 0, False
        self.heard, self.problem, self.resumed, self.jumped = self.now, "", resumed, jumped
        self.dt = 0.0 if resumed else gap
        return motion

    def _take_odd_time(self, t: float) -> bool:
        """One time in the past is a late message. Two in a row are a clock that restarted."""
        self.tick = self._period
        if not -LARGEST < t < LARGEST:
            self.now += self._period
            self._t, self.problem = None, f"the time is {t}"
            return False
        if self._t is not None:
            if not self._behind:
                self._behind, self.problem = True, f"the time went back from {self._t:g} to {t:g}"
                return False
            self.now += self._period
            self._restarted = True
        self._t, self._behind = float(t), False
        return True

    def _leap(self, before: Motion, motion: Motion, gap: float) -> float:
        unknown = before.unknown_position + motion.unknown_position
        moved = dist(swapped(motion.position, before.position, unknown), before.position)
        return moved if moved > self.max_jump + 2 * hypot(*before.velocity_body) * gap else 0.0

    @staticmethod
    def _contradicts(before: Motion, motion: Motion) -> bool:
        same = motion.position == before.position and motion == before
        return same and hypot(*motion.velocity_body, *motion.rate_body) > 1e-6
