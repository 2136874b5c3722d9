"""The allocator stage: a demand in, and a command and the next step's feedback out."""

from math import hypot

import numpy as np

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.geometry import Vector
from pid_thrust.model.model import Model
from pid_thrust.records import Demand, Diagnosis, Estimate, Feedback
from pid_thrust.signals import Array, Command, Motion

_NEGLIGIBLE = 1e-6
"""In m/s² and rad/s²: a shortfall this small is the solver's rounding."""


class ThrustAllocation:
    def __init__(self, model: Model, allocator: Allocator) -> None:
        self._allocator = allocator
        self.commands = allocator.commands
        self.configure(model)
        angles = np.array([thruster.rest_angle for thruster in model.vehicle.thrusters])
        self.feedback = Feedback(0.0, np.zeros(len(angles)), angles, np.zeros(6), allocator.matrix)

    def configure(self, model: Model) -> None:
        self._model, self._allocator.setup = model, model.allocation
        self._least = _NEGLIGIBLE * float(model.dynamics.per_axis.min())
        self._pushes, self._turns = model.capability.mask(0), model.capability.mask(3)

    def update(
        self, demand: Demand, diagnosis: Diagnosis, estimate: Estimate
    ) -> tuple[Command, Feedback]:
        # The PIDs run on samples, so a shortfall waits for the next one.
        allocator, shortfall = self._allocator, None if estimate.fresh else self.feedback.shortfall
        request, allocator.confined = diagnosis.probe or (demand.wrench, None)
        if demand.forces is not None:
            allocator.reset(forces := demand.forces.each)
            achieved = allocator.matrix.dot(forces)
            command = Command(forces, self.feedback.angles, achieved.copy(), achieved)
        else:
            allocator.prepare_for(demand.upcoming, estimate.motion.orientation)
            result = allocator.allocate(request, estimate.tick)
            achieved, requested = result.achieved, result.achieved + result.shortfall
            command = Command(result.forces, result.angles, requested, achieved, result.optimal)
            if demand.closed_loop:
                shortfall = self._as_accelerations(result.shortfall, estimate.motion)
            # Blind, nothing is sent: a flight controller's failsafe has sensors, and ours has none.
            if self._model.vehicle.output.level == "rates" and not estimate.odometry.blind:
                thrust = self._model.capability.up_body.dot(achieved[:3].tolist())
                command.body_rates = (*demand.body_rates, thrust)
        sent = command.forces.copy(), command.angles, achieved
        self.feedback = Feedback(estimate.now, *sent, allocator.matrix, shortfall)
        return command, self.feedback

    def _as_accelerations(self, shortfall: Array, motion: Motion) -> tuple[Vector, Vector] | None:
        if hypot(*(wrench := shortfall.tolist())) < self._least:
            return None
        dynamics = self._model.dynamics
        linear = Vector(*wrench[:3]).times(self._pushes).over(dynamics.mass)
        angular = dynamics.inverse_inertia @ Vector(*wrench[3:]).times(self._turns)
        if sum(abs(linear) + abs(angular)) < _NEGLIGIBLE:
            return None
        return motion.orientation @ linear, angular
