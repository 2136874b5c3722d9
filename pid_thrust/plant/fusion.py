"""Two ways to make odometry of slow readings: to hold each, or to bridge them with an IMU."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import ZERO, Vector
from pid_thrust.plant.instruments import Errors, Instruments
from pid_thrust.signals import Motion

_MANOEUVRE = 0.1
"""In (m/s)²/s: how fast an unmeasured velocity is taken to spread. 0.3 m/s after a second."""


class Solution(NamedTuple):
    position: Vector
    velocity_body: Vector
    position_variance: Vector
    velocity_variance: Vector


class SampleAndHold:
    """A zero-order hold on each reading. Where no sensor fixes position, it is dead reckoned.

    The variance of a held value grows as if velocity were a random walk.
    """

    def __init__(self, instruments: Instruments, start: Motion) -> None:
        self._instruments = instruments
        self._position, self._velocity = list(start.position), start.velocity_body
        self._fix_ages, self._velocity_age = [0.0] * 3, 0.0
        self._velocity_world, self._reckoning_variance = start.velocity_world, 0.0

    def update(self, dt: float, truth: Motion, errors: Errors) -> Solution:
        dvl, before = self._instruments.dvl, self._velocity_world
        self._spread(dt)
        if errors.velocity_body or not dvl.fitted:
            self._velocity = truth.velocity_body + (errors.velocity_body or ZERO)
            self._velocity_age = 0.0
        self._velocity_world = truth.orientation @ self._velocity
        variances = []
        for axis, error in enumerate(errors.position):
            instrument, speed = self._instruments.fixing(axis), self._velocity_world[axis]
            if not instrument.fitted:
                self._position[axis] += (before[axis] + speed) / 2 * dt
                variances.append(self._reckoning_variance + (speed * dvl.period / 2) ** 2)
                continue
            self._fix_ages[axis] += dt
            if error is not None:
                self._position[axis], self._fix_ages[axis] = truth.position[axis] + error, 0.0
            age = self._fix_ages[axis]
            variances.append(instrument.variance + (speed * age) ** 2 + _MANOEUVRE * age**3 / 3)
        spread = dvl.variance * dvl.fitted + _MANOEUVRE * self._velocity_age
        position = Vector(*self._position)
        return Solution(position, self._velocity, Vector(*variances), Vector(*[spread] * 3))

    def _spread(self, dt: float) -> None:
        """Each reading's noise adds up, and so does any change while a reading is overdue."""
        dvl = self._instruments.dvl
        self._velocity_age += dt
        if dvl.fitted:
            overdue = max(self._velocity_age - dvl.period - dt, 0.0)
            held = max(dvl.period, dt) + 2 * overdue
            self._reckoning_variance += (dvl.variance * held + _MANOEUVRE * overdue**2) * dt


class InertialFilter:
    """An error-state Kalman filter on each world axis, for an IMU aided by the other sensors
    (Groves, Principles of GNSS, Inertial, and Multisensor Integrated Navigation Systems).

    Only the errors are simulated. The filter's model of them is exact, and so is its covariance.
    """

    def __init__(self, instruments: Instruments, drift: float, random: np.random.Generator) -> None:
        self._instruments, self._drift, self._random = instruments, drift, random
        self._axes = [_Axis() for _ in range(3)]

    def update(self, dt: float, truth: Motion, errors: Errors) -> Solution:
        instruments, turn = self._instruments, truth.orientation
        walks = (self._drift * sqrt(dt) * self._random.standard_normal(3)).tolist()
        for i, axis in enumerate(self._axes):
            axis.predict(dt, walks[i], self._drift**2 * dt)
            if errors.velocity_body:
                axis.correct(_VELOCITY, (turn @ errors.velocity_body)[i], instruments.dvl.variance)
            if (error := errors.position[i]) is not None:
                axis.correct(_POSITION, error, instruments.fixing(i).variance)
        position, velocity = zip(*(axis.errors for axis in self._axes), strict=True)
        return Solution(
            truth.position + Vector(*position),
            truth.velocity_body + turn.inverse() @ Vector(*velocity),
            Vector(*(axis.pp for axis in self._axes)),
            turn.inverse().variances(Vector(*(axis.vv for axis in self._axes))),
        )


_POSITION, _VELOCITY = 0, 1


class _Axis:
    """The errors in position and velocity, and the three entries of their covariance."""

    def __init__(self) -> None:
        self.errors = (0.0, 0.0)
        self.pp = self.pv = self.vv = 0.0

    def predict(self, dt: float, walk: float, variance: float) -> None:
        position, velocity = self.errors
        self.errors = (position + velocity * dt, velocity + walk)
        self.pp += (2 * self.pv + self.vv * dt) * dt
        self.pv += self.vv * dt
        self.vv += variance

    def correct(self, measured: int, error: float, variance: float) -> None:
        p, v = column = (self.pp, self.pv) if measured == _POSITION else (self.pv, self.vv)
        if (total := column[measured] + variance) > 0.0:
            step = (error - self.errors[measured]) / total
            self.errors = (self.errors[0] + p * step, self.errors[1] + v * step)
            self.pp = max(self.pp - p * p / total, 0.0)
            self.pv -= p * v / total
            self.vv = max(self.vv - v * v / total, 0.0)
