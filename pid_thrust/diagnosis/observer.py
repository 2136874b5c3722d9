"""A momentum observer (De Luca and Mattone, 2003): the wrench that must have acted on the body."""

from collections import deque
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import Vector, clamp
from pid_thrust.model.model import Model
from pid_thrust.records import Feedback
from pid_thrust.signals import Array, Motion
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.layout import owners, spanning_matrix

_ARRIVED, _NOTICEABLE = 0.6, 0.01
"""A window lasts this fraction of the latency, and until one thruster can add that many m/s."""
_SHORTEST, _LONGEST = 0.03, 0.6
"""In s."""
_WEAKEST = 0.02
"""The least singular value that whitening makes up for. Beyond it, it would amplify noise."""


class Window(NamedTuple):
    """Averages over a short time."""

    felt: Array
    """The thrust wrench that the model needs to explain the motion."""
    forces: Array
    """The commands, as delay and lag would have let them act."""


class MomentumObserver:
    def __init__(self, model: Model) -> None:
        vehicle, capability, self._dynamics = model.vehicle, model.capability, model.dynamics
        self._delay, step = vehicle.odometry.delay, 1 / vehicle.odometry.rate
        latency = self._delay + float(capability.lag[list(capability.driven)].max(initial=0.0))
        strongest = max(thruster.strength for thruster in vehicle.thrusters)
        enough = max(_ARRIVED * latency, _NOTICEABLE * min(model.dynamics.mass) / strongest)
        self.period = step * max(round(clamp(enough, _SHORTEST, _LONGEST) / step), 1)
        self._shortest = self.period - step / 2
        lags = np.array([max(thruster.time_constant, 1e-9) for thruster in vehicle.thrusters])
        self._left = np.exp(-self.period / lags)
        self._mean_left = lags / self.period * (1 - self._left)
        self.commands: deque[Feedback] = deque(maxlen=10_000)
        """The caller appends each step's."""
        self.restart()

    def restart(self) -> None:
        self.commands.clear()
        self.due = 0.0
        """When the next window is complete."""
        self._before: tuple[float, Motion, Vector, Array] | None = None
        self._lagged: Array | None = None

    def observe(self, now: float, motion: Motion, current: Vector) -> Window | None:
        dynamics, velocity = self._dynamics, _velocity(self._dynamics, motion)
        load = load_in(dynamics, motion, current)
        before, self._before = self._before, (now, motion, velocity, load)
        self.due = now + self._shortest
        if before is None or not self.commands:
            return None
        then, earlier, velocity_then, load_then = before
        gained, to_body = velocity - velocity_then, motion.orientation.inverse()
        gained = (earlier.orientation.inverse() @ gained).toward(to_body @ gained, 0.5)
        spun = dynamics.inertia @ (motion.rate_body - earlier.rate_body)
        impulse = np.array([*dynamics.mass.times(gained), *spun])
        command = self._mean_command(then - self._delay, now - self._delay)
        behind = 0.0 if self._lagged is None else self._lagged - command
        self._lagged = command + behind * self._left
        felt = impulse / (now - then) + (load + load_then) / 2
        return Window(felt, command + behind * self._mean_left)

    def _mean_command(self, start: float, end: float) -> Array:
        commands = self.commands
        forces, changes = [commands[0].forces], [start]
        while len(commands) > 1 and commands[1].time < end:
            commands.popleft()
            changes.append(max(commands[0].time, start))
            forces.append(commands[0].forces)
        return np.diff([*changes, end]).dot(forces) / (end - start)


def load_in(dynamics: Dynamics, motion: Motion, current: Vector) -> Array:
    """The wrench that keeps this motion up, in this current."""
    flow = motion.orientation.inverse() @ (_velocity(dynamics, motion) - current)
    force, torque = dynamics.load(motion.vertical_body, flow, motion.rate_body)
    return np.array([*force, *torque])


def whitening(model: Model, motion: Motion) -> Array:
    """Takes a wrench to a space in which the thrusters look least like each other."""
    thrusters = model.vehicle.thrusters
    axes = [axis for axis in model.capability.driven if axis > 2 or not motion.unknown_velocity]
    span = spanning_matrix(thrusters, model.dynamics.center_of_mass, [1.0] * len(thrusters))
    rows = span[axes] * [thrusters[i].strength for i in owners(thrusters)]
    sizes = np.linalg.norm(rows, axis=1, keepdims=True)
    turn, gains, _ = np.linalg.svd(rows / sizes, full_matrices=False)
    return (turn / np.maximum(gains, _WEAKEST)) @ turn.T @ (np.eye(6)[axes] / sizes)


def _velocity(dynamics: Dynamics, motion: Motion) -> Vector:
    """Of the centre of mass, in the world frame."""
    swing = motion.rate_body.cross(dynamics.center_of_mass)
    return motion.orientation @ (motion.velocity_body + swing)
