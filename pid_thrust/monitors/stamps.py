"""How old a sample is, going by its stamp where that can be believed."""

from math import inf

from pid_thrust.config.options import OdometryOptions

_EARLY = 0.05
"""In s: how far a stamp may be ahead of our clock, as between two synchronised machines."""
_DELAYS = 2.5
_SMOOTHING = 0.02
"""The weight of the newest age in the usual one."""


class Stamps:
    """A stamp shows the delay in transport and its jitter, but not the lag inside an estimator.

    Nor can it tell a delay from an offset between two clocks. So the usual age is believed only
    from `odometry.delay` to a few times that. Otherwise the stamps give the jitter alone."""

    def __init__(self, options: OdometryOptions) -> None:
        self._declared, self._timeout = options.delay, options.timeout
        self._oldest = _DELAYS * options.delay + 1 / options.rate
        self._last, self._doubted_for = -inf, 0.0
        self._usual: float | None = None
        self.problem = ""
        """Why the stamps are not used. Empty if they are, or if none are given."""

    def age(self, t: float, stamp: float | None, dt: float) -> float:
        """Of a sample that arrives at `t`, `dt` after the one before."""
        if stamp is None:
            return self._declared
        last, self._last, age = self._last, stamp, t - stamp
        if not stamp or stamp == last or not -_EARLY < age < self._declared + self._timeout:
            self._doubted_for += dt
            if self._doubted_for > self._timeout:
                what = "repeated" if stamp == last else f"{age:.3g} s off our clock"
                self.problem = (
                    f"odometry's stamps are {what if stamp else 'zero'}, so it is timed by its "
                    "arrival and odometry.delay; stamp it from this clock, and check use_sim_time"
                )
            return self._declared
        usual = age if self._usual is None else self._usual
        self._usual, self._doubted_for, self.problem = usual + (age - usual) * _SMOOTHING, 0.0, ""
        if self._declared <= self._usual <= self._oldest:
            return max(age, 0.0)
        return max(self._declared + age - self._usual, 0.0)
