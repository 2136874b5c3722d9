"""Motion that is known in advance, and is smooth enough to be fed forward as it is."""

from collections.abc import Callable
from functools import lru_cache
from math import floor, sqrt
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import Vector
from pid_thrust.model.model import Model
from pid_thrust.model.tilting import WINDOWS
from pid_thrust.signals import Array

_BLUR = 0.05
"""Of the arrival radius: how far smoothing may move a curve, where torque asks for no more."""
_QUINTIC = (
    np.array(
        [
            [1, 26, 66, 26, 1, 0],
            [-5, -50, 0, 50, 5, 0],
            [10, 20, -60, 20, 10, 0],
            [-10, 20, 0, -20, 10, 0],
            [5, -20, 30, -20, 5, 0],
            [-1, 5, -10, 10, -5, 1],
        ]
    )
    / 120
)
"""From six control points of a uniform B-spline to the powers of the piece in their middle."""
_DERIVATIVE = np.diag(np.arange(1.0, 6.0), k=1)
_DERIVATIVES = np.array([np.linalg.matrix_power(_DERIVATIVE, n) @ _QUINTIC for n in range(5)])
_POWERS = np.arange(6)


class Kinematics(NamedTuple):
    position: Vector
    velocity: Vector
    acceleration: Vector
    jerk: Vector
    snap: Vector


class Course(NamedTuple):
    now: Kinematics
    """What the estimate should show."""
    ahead: Kinematics
    """What thrust is to be asked for, since it takes time to come."""
    curve: object
    """The motion is continuous for as long as this stays the same."""


def time_step(model: Model, load: float = 1.0) -> float:
    """The spacing of a `SmoothCurve`, which is the finest detail that the vehicle flies.

    Smoothing moves a curve by its acceleration times a quarter of this squared. Reversing an
    acceleration that takes the fraction `load` of the envelope then keeps within the torque.
    """
    blurred = 2 * sqrt(_BLUR * model.arrival_radius / model.cruising.agility)
    return max(blurred, WINDOWS[0] * model.travel.whole.smoothing * sqrt(load))


class SmoothCurve:
    """A uniform quintic B-spline, whose control points are samples of `positions` in time.

    Its snap is continuous, whatever the curve's is. Its velocities and accelerations are averages
    of the curve's, so they keep within any convex limit that those keep to.
    """

    def __init__(self, positions: Callable[[Array], Array], step: float) -> None:
        scales = step ** -np.arange(5.0)[:, None, None]

        @lru_cache(maxsize=4)
        def piece(index: int) -> Array:
            return _DERIVATIVES @ positions((index - 2.0 + _POWERS) * step) * scales

        self._piece, self._step = piece, step

    def at(self, time: float) -> Kinematics:
        index = floor(place := time / self._step)
        rows = (place - index) ** _POWERS @ self._piece(index)
        return Kinematics(*map(Vector._make, rows.tolist()))
