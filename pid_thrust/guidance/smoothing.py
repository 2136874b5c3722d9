"""Filters on a planned acceleration. They only average, so the result keeps within the envelope.

Both delay it by three times `smoothing`.
"""

from itertools import product
from math import factorial, prod

import numpy as np

from pid_thrust.geometry import ZERO, Vector
from pid_thrust.model.limits import MotionLimits
from pid_thrust.model.tilting import WINDOWS


class Smoother:
    acceleration = jerk = snap = ZERO
    held_velocity = ZERO
    """The raw velocity less the smoothed one."""
    held_distance = ZERO
    """The smoothed position trails the raw one by the delay times the raw velocity, less this."""

    def update(self, dt: float, raw: Vector, smoothing: float) -> None:
        raise NotImplementedError

    def shift(self, acceleration: Vector, jerk: Vector, smoothing: float) -> None:
        """Change the past, so that the output is this much larger now."""
        raise NotImplementedError


class Lags(Smoother):
    """Three first-order lags, for thrust that need not turn. They give no jerk or snap."""

    _first = _second = ZERO

    def update(self, dt: float, raw: Vector, smoothing: float) -> None:
        share = dt / (smoothing + dt)
        self._first = first = self._first.toward(raw, share)
        self._second = second = self._second.toward(first, share)
        self.acceleration = third = self.acceleration.toward(second, share)
        # A lag holds back its time constant times its output.
        self.held_velocity = (first + second + third) * smoothing
        self.held_distance = (first * 3 + second * 2 + third) * smoothing**2

    def shift(self, acceleration: Vector, jerk: Vector, smoothing: float) -> None:
        self._first, self._second = self._first + acceleration, self._second + acceleration
        self.acceleration += acceleration
        self.update(0.0, ZERO, smoothing)


_CORNERS = np.array([*product((0, 1), repeat=3)])
_TAPS, _SIGNS = _CORNERS @ WINDOWS, (-1.0) ** _CORNERS.sum(axis=1) / prod(WINDOWS)
_ORDERS = np.arange(1, 6)
_SCALES = np.array([[-1.0], [-1.0], [0.0], [1.0], [2.0]])
_FACTORIALS = np.array([[factorial(order)] for order in _ORDERS])
_SPAN, _DELAY = sum(WINDOWS), sum(WINDOWS) / 2
_RAMP = (np.arange(20) + 0.5) / 20
"""The ages of the steps that stand for a steady jerk, in units of the span."""


class MovingAverages(Smoother):
    """Three in a row (Biagiotti and Melchiorri, 2012), for thrust that must tilt.

    A step then tilts the vehicle with a steady torque, one way and then the other, which is the
    quickest that this torque allows. And it is over in a finite time.
    """

    def __init__(self) -> None:
        self._raw = self._jerk_ahead = ZERO
        self._ages, self._steps = np.array([np.inf]), np.zeros((1, 3))
        """The raw acceleration as a sum of steps. The first stands for all that have passed."""

    def update(self, dt: float, raw: Vector, smoothing: float) -> None:
        ages = np.append(self._ages, 0.0) + dt
        steps, self._raw = np.vstack([self._steps, raw - self._raw]), raw
        passed = int(np.count_nonzero(ages >= _SPAN * smoothing)) - 1
        steps[passed] = steps[: passed + 1].sum(axis=0)
        self._ages, self._steps = ages[passed:], steps[passed:]
        # The response to a step is a sum of truncated powers, and so is each integral of it.
        ages = np.minimum(self._ages / smoothing, _SPAN)
        since = np.maximum(ages[:, None] - _TAPS, 0.0)
        responses = since ** _ORDERS[:, None, None] @ _SIGNS / _FACTORIALS
        responses[3] = ages - responses[3]
        responses[4] += ages * (_DELAY - ages / 2)
        # A torque is held for a step, so it gets that step's mean snap: a difference of the jerk.
        early = np.maximum(ages[:, None] + dt / (2 * smoothing) - _TAPS, 0.0)
        responses[0] = early**2 @ _SIGNS / 2
        rows = responses @ self._steps * smoothing**_SCALES
        jerk_ahead, self.jerk, self.acceleration, self.held_velocity, distance = map(
            Vector._make, rows.tolist()
        )
        self.snap = (jerk_ahead - self._jerk_ahead) / dt if dt else ZERO
        self._jerk_ahead = jerk_ahead
        # The reference is integrated with the velocity at each step's end.
        self.held_distance = distance - self.held_velocity * (dt / 2)

    def raw_at(self, age: float) -> Vector:
        return Vector(*(self._ages >= age).dot(self._steps).tolist())

    def shift(self, acceleration: Vector, jerk: Vector, smoothing: float) -> None:
        span = _SPAN * smoothing
        self._steps[0] += acceleration - jerk * (span / 2)
        self._raw += acceleration + jerk * (span / 2)
        ages = np.append(self._ages, _RAMP * span)
        steps = np.vstack([self._steps, [jerk * (span / len(_RAMP))] * len(_RAMP)])
        order = np.argsort(-ages)
        self._ages, self._steps, ahead = ages[order], steps[order], self._jerk_ahead + jerk
        self.update(0.0, self._raw, smoothing)
        self._jerk_ahead = ahead


def smoother_for(limits: MotionLimits) -> Smoother:
    return MovingAverages() if limits.tilts else Lags()
