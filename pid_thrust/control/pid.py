"""The PID controller, for numbers and for angles."""

from dataclasses import dataclass, replace
from math import exp, inf
from typing import Any, Generic, Literal, TypeVar

from pid_thrust.geometry import clamp, wrap
from pid_thrust.signals import as_number

Value = TypeVar("Value")


@dataclass(frozen=True)
class Terms(Generic[Value]):
    """What the last output was the sum of, before it was limited."""

    p: Value
    i: Value
    d: Value
    feed_forward: Value


@dataclass(frozen=True)
class Settings:
    kp: float
    ki: float
    kd: float
    output_limits: tuple[float | None, float | None] | None
    integral_limit: float | None
    leak_time: float | None
    derivative_filter: float
    derivative_on: str
    anti_windup: bool

    def __post_init__(self) -> None:
        for name in ("kp", "ki", "kd", "derivative_filter"):
            as_number(name, getattr(self, name))
        _require(self, "derivative_filter", self.derivative_filter >= 0.0, "a time at least 0")
        limit, leak = self.integral_limit, self.leak_time
        _require(self, "integral_limit", limit is None or limit >= 0.0, "a number at least 0")
        _require(self, "leak_time", leak is None or leak > 0.0, "a time above 0, or None")
        on = self.derivative_on in ("measurement", "error")
        _require(self, "derivative_on", on, "'measurement' or 'error'")
        low, high = self.limits
        _require(self, "output_limits", low <= high and low < inf and high > -inf, "(low, high)")

    @property
    def limit_of_integral(self) -> float:
        return inf if self.integral_limit is None else self.integral_limit

    @property
    def limits(self) -> tuple[float, float]:
        low, high = (None, None) if self.output_limits is None else self.output_limits
        return (-inf if low is None else float(low), inf if high is None else float(high))


def _require(settings: Settings, name: str, holds: bool, remedy: str) -> None:
    if not holds:
        raise ValueError(f"{name} is {getattr(settings, name)!r}; give {remedy}")


def live(name: str) -> Any:
    """An attribute that reads a setting, and sets it through `configure`."""
    return property(
        lambda pid: getattr(pid.settings, name), lambda pid, value: pid.configure(**{name: value})
    )


class PID:
    """output = kp error + ki ∫error dt + kd d(error)/dt + feed-forward, within `output_limits`.

    `integral_limit` bounds the stored `integral` of the error, and `leak_time` is the time constant
    with which it fades. `derivative_filter` is the time constant of a low-pass on the derivative.
    Taken on the measurement, that derivative does not kick when the target jumps. With
    `anti_windup`, the integral does not grow into a limit.

    Any setting can be changed while it runs: `pid.kp = 2.0`, or several with `configure`. A bad
    setting or input raises ValueError and changes nothing.
    """

    kp, ki, kd = live("kp"), live("ki"), live("kd")
    output_limits, integral_limit = live("output_limits"), live("integral_limit")
    leak_time, anti_windup = live("leak_time"), live("anti_windup")
    derivative_filter, derivative_on = live("derivative_filter"), live("derivative_on")

    def __init__(
        self,
        kp: float = 0.0,
        ki: float = 0.0,
        kd: float = 0.0,
        *,
        output_limits: tuple[float | None, float | None] | None = None,
        integral_limit: float | None = None,
        leak_time: float | None = None,
        derivative_filter: float = 0.0,
        derivative_on: Literal["measurement", "error"] = "measurement",
        anti_windup: bool = True,
    ) -> None:
        self.reset()
        self._ki = 0.0
        self._adopt(
            Settings(
                kp=kp,
                ki=ki,
                kd=kd,
                output_limits=output_limits,
                integral_limit=integral_limit,
                leak_time=leak_time,
                derivative_filter=derivative_filter,
                derivative_on=derivative_on,
                anti_windup=anti_windup,
            )
        )

    def configure(self, **changes: Any) -> None:
        """Change settings. A new `ki` rescales the integral, so that its term does not jump."""
        self._adopt(replace(self.settings, **changes))

    def reset(self) -> None:
        """Forget the integral and the past, as if the next update were the first."""
        self.integral = self.output = 0.0
        self._error: float | None = None
        self._measured: float | None = None
        self._slope = self._growth = self._feed_forward = 0.0

    def update(
        self,
        dt: float,
        measured: float,
        target: float,
        *,
        rate: float | None = None,
        feed_forward: float = 0.0,
    ) -> float:
        """The output, `dt` seconds after the last one.

        `rate` is the measurement's derivative, if a sensor such as a gyro gives it.
        """
        dt, measured = as_period(dt), as_number("measured", measured)
        error = self._difference(as_number("target", target), measured)
        feed_forward = as_number("feed_forward", feed_forward)
        if rate is not None:
            change = -as_number("rate", rate) * dt
        elif self.settings.derivative_on == "error":
            change = self._difference(error, error if self._error is None else self._error)
        else:
            change = self._difference(
                measured if self._measured is None else self._measured, measured
            )
        self._measured = measured
        return self.respond(dt, error, feed_forward, change)

    def respond(
        self, dt: float, error: float, feed_forward: float = 0.0, change: float | None = None
    ) -> float:
        """`update` for a caller that has checked its numbers and formed the error itself.

        `change` is what the derivative is to see of the error's change over `dt`; by default all.
        """
        if self._only_proportional:
            self._error, self._feed_forward = error, feed_forward
            self.output = output = feed_forward + self._kp * error
            if self._low <= output <= self._high:
                return output
        elif dt > 1e-12:
            if change is None:
                change = 0.0 if self._error is None else error - self._error
            self._slope += (change - self._slope * dt) / (self._filter + dt)
        output = feed_forward + self._kp * error + self._kd * self._slope
        if self._ki:
            before = self.integral * exp(-dt / self._leak) if self._leak else self.integral
            integral, limit = before + error * dt, self._integral_limit
            integral = limit if integral > limit else -limit if integral < -limit else integral
            self.integral, self._growth = integral, integral - before
            output += self._ki * integral
        if output < self._low or output > self._high:
            limited = clamp(output, self._low, self._high)
            self.fell_short(output - limited)
            output = limited
        self._error, self._feed_forward, self.output = error, feed_forward, output
        return output

    def applied(self, value: float) -> None:
        """Say what really came of the last output, so that the integral does not wind up."""
        self.fell_short(self.output - as_number("the applied value", value))

    def fell_short(self, shortfall: float) -> None:
        """Take back as much of the last step's integration as went into output that was lost."""
        pushed = self._ki * self._growth
        if shortfall * pushed > 0.0 and self.settings.anti_windup:
            undone = self._growth * min(1.0, shortfall / pushed)
            self.integral -= undone
            self._growth -= undone

    @property
    def terms(self) -> Terms[float]:
        return Terms(*self.parts[1:])

    @property
    def parts(self) -> tuple[float, float, float, float, float]:
        """The last error, and then the `terms`."""
        error, integral = self._error or 0.0, self._ki * self.integral
        return error, self._kp * error, integral, self._kd * self._slope, self._feed_forward

    def _difference(self, a: float, b: float) -> float:
        return a - b

    def _adopt(self, settings: Settings) -> None:
        limit = settings.limit_of_integral
        integral = self.integral * self._ki / settings.ki if settings.ki else 0.0
        self.integral, self._growth = clamp(integral, -limit, limit), 0.0
        self.settings = settings
        # Plain attributes, for the speed of `respond`.
        self._kp, self._ki, self._kd = float(settings.kp), float(settings.ki), float(settings.kd)
        self._low, self._high = settings.limits
        self._integral_limit, self._leak = limit, settings.leak_time
        self._filter = settings.derivative_filter
        self._only_proportional = not (self._ki or self._kd)
        self._slope *= not self._only_proportional


class AnglePID(PID):
    """A PID on angles in radians, which takes the short way round and sees no jump at the seam."""

    def _difference(self, a: float, b: float) -> float:
        return wrap(a - b)


def as_period(dt: float) -> float:
    if as_number("dt", dt) < 0.0:
        raise ValueError(f"dt is {dt}; give the seconds since the last update, at least 0")
    return float(dt)
