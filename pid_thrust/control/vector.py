"""PIDs on three axes at once: for vectors, and for attitudes."""

from dataclasses import replace
from typing import Any

import numpy as np

from pid_thrust.control.pid import PID, Terms, as_period
from pid_thrust.geometry import BASIS, ZERO, Rotation, Vector, clamp
from pid_thrust.signals import Array, Numbers, as_quaternion, as_vector


def _live(name: str) -> Any:
    return property(
        lambda pid: np.array([getattr(axis, name) for axis in pid.axes]),
        lambda pid, value: pid.configure(**{name: value}),
    )


class VectorPID:
    """A `PID` for each of three `axes`. Every setting is one value for all, or three."""

    kp, ki, kd = _live("kp"), _live("ki"), _live("kd")

    def __init__(
        self,
        kp: float | Numbers = 0.0,
        ki: float | Numbers = 0.0,
        kd: float | Numbers = 0.0,
        **settings: Any,
    ) -> None:
        self.axes = (PID(), PID(), PID())
        self._past: tuple[Any, Any] | None = None
        self.configure(kp=kp, ki=ki, kd=kd, **settings)

    def configure(self, **changes: Any) -> None:
        columns = {name: _per_axis(name, value) for name, value in changes.items()}
        rows = [{name: column[i] for name, column in columns.items()} for i in range(3)]
        for axis, row in zip(self.axes, rows, strict=True):
            replace(axis.settings, **row)  # Refuse before any axis has changed.
        for axis, row in zip(self.axes, rows, strict=True):
            axis.configure(**row)

    def reset(self) -> None:
        self._past = None
        for axis in self.axes:
            axis.reset()

    def update(
        self,
        dt: float,
        measured: Numbers,
        target: Numbers,
        *,
        rate: Numbers | None = None,
        feed_forward: Numbers = ZERO,
    ) -> Array:
        """As `PID.update`, on each axis."""
        dt, ahead = as_period(dt), as_vector("feed_forward", feed_forward)
        now, goal = self._checked("measured", measured), self._checked("target", target)
        before, goal_before = self._past or (now, goal)
        own = self._difference(before, now, now)
        led = self._difference(goal, goal_before, now)
        if rate is not None:
            own, led = as_vector("rate", rate) * -dt, ZERO
        self._past = (now, goal)
        error = self._difference(goal, now, now)
        follows = [axis.derivative_on == "error" for axis in self.axes]
        return np.array(
            [
                axis.respond(dt, error[i], ahead[i], own[i] + follows[i] * led[i])
                for i, axis in enumerate(self.axes)
            ]
        )

    def respond(self, dt: float, error: Vector, feed_forward: Vector) -> Vector:
        """As `PID.respond`: unchecked, and with the derivative on the error."""
        x, y, z = self.axes
        return Vector(
            x.respond(dt, error.x, feed_forward.x),
            y.respond(dt, error.y, feed_forward.y),
            z.respond(dt, error.z, feed_forward.z),
        )

    def applied(self, value: Numbers) -> None:
        for axis, part in zip(self.axes, as_vector("the applied value", value), strict=True):
            axis.applied(part)

    def fell_short(self, shortfall: Vector) -> None:
        """`applied`, for a caller that knows only how much of the output was not."""
        for axis, part in zip(self.axes, shortfall, strict=True):
            axis.fell_short(part)

    @property
    def integral(self) -> Array:
        return np.array([axis.integral for axis in self.axes])

    @property
    def trim(self) -> Vector:
        """The integral term. Setting it keeps to `integral_limit`."""
        x, y, z = self.axes
        return Vector(
            x.settings.ki * x.integral, y.settings.ki * y.integral, z.settings.ki * z.integral
        )

    @trim.setter
    def trim(self, terms: Vector) -> None:
        for axis, term in zip(self.axes, terms, strict=True):
            ki, limit = axis.settings.ki, axis.settings.limit_of_integral
            axis.integral = clamp(term / ki, -limit, limit) if ki else 0.0

    @property
    def terms(self) -> Terms[Array]:
        rows = [(t.p, t.i, t.d, t.feed_forward) for t in (axis.terms for axis in self.axes)]
        return Terms(*np.array(rows).T)

    def _checked(self, name: str, value: Numbers) -> Any:
        return as_vector(name, value)

    def _difference(self, a: Any, b: Any, seen_from: Any) -> Vector:
        return a - b


class AttitudePID(VectorPID):
    """A PID from one quaternion (x y z w) to another, with its output about the body's axes.

    The error is the shortest turn, as axis times angle. That has no singularity at 90° of pitch,
    and unlike a sine it is largest at half a turn. `rate` is the gyro's reading.
    """

    def _checked(self, name: str, value: Numbers) -> Rotation:
        return as_quaternion(name, value)

    def _difference(self, a: Rotation, b: Rotation, seen_from: Rotation) -> Vector:
        return seen_from.inverse() @ b.turn_to(a)


class CrossAttitudePID(AttitudePID):
    """Its error is half the summed cross products of each axis with its target: the turn's axis
    times the sine of its angle. That fades past 90°, and vanishes at half a turn about any axis."""

    def _difference(self, a: Rotation, b: Rotation, seen_from: Rotation) -> Vector:
        return seen_from.inverse() @ sum(((b @ axis).cross(a @ axis) for axis in BASIS), ZERO) / 2


def _per_axis(name: str, value: Any) -> list[Any]:
    if name == "output_limits" and value is not None:
        if len(value) != 2:
            raise ValueError(f"output_limits is {value}; give (low, high), each one value or three")
        return list(zip(*(_per_axis("an output limit", end) for end in value), strict=True))
    if np.ndim(value) == 0:
        return [value] * 3
    if np.shape(value) != (3,):
        raise ValueError(f"{name} is {value}; give one value, or one for each of three axes")
    return list(value)
