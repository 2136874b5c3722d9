"""Thrusters that lag, saturate, steer at a finite rate, and wear out."""

from collections.abc import Sequence

import numpy as np

from pid_thrust.config.hardware import Thruster
from pid_thrust.config.plant import PlantOptions
from pid_thrust.geometry import Triple
from pid_thrust.plant.chance import stream
from pid_thrust.plant.jets import Jets
from pid_thrust.plant.loads import Kinematics
from pid_thrust.plant.propellers import Propellers
from pid_thrust.signals import Array
from pid_thrust.vehicle.layout import wrench_matrix


class Thrusters:
    def __init__(
        self,
        thrusters: Sequence[Thruster],
        center: Triple,
        options: PlantOptions,
        deadbands: Array,
        propellers: Propellers | None,
    ) -> None:
        """A kinematic plant's have no lag, no limits and no deadband."""
        true, ideal = options.thrusters, options.kinematic
        self._propellers, self._least = propellers, true.deadband
        self._deadbands = deadbands if deadbands.any() else None
        self._thrusters, self._center, self._ideal = thrusters, center, ideal
        self._low = np.array([thruster.min_force for thruster in thrusters])
        self._high = np.array([thruster.max_force for thruster in thrusters])
        lag = 0.0 if ideal else true.time_constant
        self._lags = np.array([t.time_constant if lag is None else lag for t in thrusters])
        self._jets = Jets(true.pulse, self._low, self._high) if true.pulse else None
        luck = stream(options.seed, "thrusters").uniform(-1.0, 1.0, len(thrusters))
        self.gains = true.gain + true.spread * luck
        self._dt, self._decays = 0.0, np.ones((3, len(thrusters)))
        """How much of a lag is left at the start, middle and end of a step of that length."""
        self._steered = [(i, t.steering) for i, t in enumerate(thrusters) if t.steering]
        self.health = np.array([thruster.health for thruster in thrusters])
        self.forces = self.delivered = np.zeros(len(thrusters))
        """The commands after their lag, and what is left of those after every loss."""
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
            if self._least:
                forces = forces * (abs(forces) >= self._least)
        self._wanted_forces = forces

    def steer(self, angles: Array) -> None:
        self._wanted_angles = angles.tolist()

    def advance(self, dt: float, now: Kinematics | None) -> list[list[float]]:
        """The wrench at the start, middle and end of `dt`, the lag solved exactly.

        `now` is only needed if there are propellers.
        """
        if self._steered:
            for i, steering in self._steered:
                step = np.inf if self._ideal else steering.max_rate * dt
                self.angles[i] = steering.toward(self.angles[i], self._wanted_angles[i], step)
            self._matrix = wrench_matrix(self._thrusters, self._center, self.angles)
        wanted = self._jets.fire(dt, self._wanted_forces) if self._jets else self._wanted_forces
        if dt != self._dt:
            decay = np.exp(-0.5 * dt / np.maximum(self._lags, 1e-12))
            self._dt, self._decays = dt, (self._lags > 0.0) * decay ** [[0], [1], [2]]
        forces = wanted + (self.forces - wanted) * self._decays
        self.forces = forces[2]
        forces = forces * (self.health * self.gains)
        if self._propellers and now:
            shares, drag = self._propellers.losses(now, forces[1], self._matrix[:3].T)
            forces = forces * shares
            wrenches = forces.dot(self._matrix.T) + drag
        else:
            wrenches = forces.dot(self._matrix.T)
        self.delivered = forces[2]
        return wrenches.tolist()
