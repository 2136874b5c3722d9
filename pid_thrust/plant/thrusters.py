"""Thrusters that lag, saturate, steer at a finite rate, and wear out."""

from collections.abc import Sequence

import numpy as np

from pid_thrust.config.hardware import Thruster
from pid_thrust.geometry import Triple
from pid_thrust.signals import Array
from pid_thrust.vehicle.layout import wrench_matrix


class Thrusters:
    def __init__(
        self, thrusters: Sequence[Thruster], center: Triple, ideal: bool, deadbands: Array
    ) -> None:
        """`ideal` ones have no lag, no limits and no deadband."""
        self._deadbands = deadbands if deadbands.any() else None
        self._thrusters, self._center, self._ideal = thrusters, center, ideal
        self._low = np.array([thruster.min_force for thruster in thrusters])
        self._high = np.array([thruster.max_force for thruster in thrusters])
        self._lags = np.array([0.0 if ideal else thruster.time_constant for thruster in thrusters])
        self._dt, self._decays = 0.0, np.ones((3, len(thrusters)))
        """How much of a lag is left at the start, middle and end of a step of that length."""
        self._steered = [(i, t.steering) for i, t in enumerate(thrusters) if t.steering]
        self.health = np.array([thruster.health for thruster in thrusters])
        self.forces = np.zeros(len(thrusters))
        self.angles = [thruster.rest_angle for thruster in thrusters]
        self._wanted_forces, self._wanted_angles = self.forces, list(self.angles)
        self._matrix = wrench_matrix(thrusters, center, self.angles)

    def push(self, forces: Array) -> None:
        if not self._ideal:
            # A thruster with an idle force can still be switched off.
            forces = np.minimum(np.maximum(forces, self._low), self._high) * (forces != 0.0)
            if (widths := self._deadbands) is not None:
                # Commands go to the nearer end of the deadband.
                forces = np.where(
                    abs(forces) < widths,
                    widths * np.sign(forces) * (abs(forces) > widths / 2),
                    forces,
                )
        self._wanted_forces = forces

    def steer(self, angles: Array) -> None:
        self._wanted_angles = angles.tolist()

    def advance(self, dt: float) -> list[list[float]]:
        """The wrench at the start, middle and end of `dt`, the lag solved exactly."""
        if self._steered:
            for i, steering in self._steered:
                step = np.inf if self._ideal else steering.max_rate * dt
                self.angles[i] = steering.toward(self.angles[i], self._wanted_angles[i], step)
            self._matrix = wrench_matrix(self._thrusters, self._center, self.angles)
        wanted = self._wanted_forces
        if dt != self._dt:
            decay = np.exp(-0.5 * dt / np.maximum(self._lags, 1e-12))
            self._dt, self._decays = dt, (self._lags > 0.0) * decay ** [[0], [1], [2]]
        forces = wanted + (self.forces - wanted) * self._decays
        self.forces = forces[2]
        wrenches: list[list[float]] = (forces * self.health).dot(self._matrix.T).tolist()
        return wrenches
