"""The wrench that must have acted on the body, beside the thrust that was commanded meanwhile."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from pid_thrust.geometry import (
    Vector,
    add,
    apply,
    apply_transposed,
    clamp,
    cross,
    subtract,
    times,
)
from pid_thrust.signals import AXES, Array, Motion
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.layout import owners, spanning_matrix
from pid_thrust.vehicle.vehicle import Vehicle

_STEP, _LEARNING, _FLAT = 0.05, 0.4, 0.2
"""For the current: its step in m/s, its time constant, and a slope too flat to learn from."""


@dataclass(slots=True)
class Window:
    """Averages over a short time."""

    felt: Array
    """The thrust wrench that the model needs to explain the motion."""
    forces: Array
    """The commands, as delay and lag would have let them act."""


class Observer:
    def __init__(
        self, vehicle: Vehicle, dynamics: Dynamics, able: Capability, current: list[float]
    ) -> None:
        """`current`, the x and y of the current or wind, is kept up to date in place."""
        self._current = current
        self._drags = any(dynamics.linear_damping[:3] + dynamics.quadratic_damping[:3])
        self._vehicle, self._dynamics, self._driven = vehicle, dynamics, able.driven
        ways = [way[1:] for way in able.ways]
        self.one_way = [axis for axis in range(3) if ways.count(AXES[axis]) == 1]
        """The axes along which it can push and not pull."""
        self._delay = vehicle.odometry.delay
        latency = self._delay + float(able.lag[list(able.driven)].max(initial=0.0))
        step = 1 / vehicle.odometry.rate
        self.strengths = np.array([thruster.strength for thruster in vehicle.thrusters])
        # Long enough for thrust to arrive, and for one thruster to add 1 cm/s.
        enough = max(0.6 * latency, 0.01 * min(dynamics.mass) / float(self.strengths.max()))
        self.period = step * max(round(clamp(enough, 0.03, 0.6) / step), 1)
        self._shortest = self.period - step / 2
        lags = np.array([max(thruster.time_constant, 1e-9) for thruster in vehicle.thrusters])
        self._left = np.exp(-self.period / lags)
        self._mean_left = lags / self.period * (1 - self._left)
        self.commands: deque[tuple[float, Array]] = deque(maxlen=10_000)
        """Each time and its forces. The caller appends to it."""
        self.restart()

    def restart(self) -> None:
        self.commands.clear()
        self.due = 0.0
        """When `observe` next has something to say."""
        self._before: tuple[float, Motion, Vector, Array] | None = None
        self._lagged: Array | None = None

    def observe(self, now: float, motion: Motion) -> Window | None:
        dynamics, rotation, rate = self._dynamics, motion.rotation_world_body, motion.rate_body
        flow = add(motion.velocity_body, cross(rate, dynamics.center_of_mass))
        velocity = apply(rotation, flow)
        load = self._load(motion, velocity, *self._current)
        before, self._before = self._before, (now, motion, velocity, load)
        self.due = now + self._shortest
        if before is None or not self.commands:
            return None
        then, earlier, velocity_then, load_then = before
        gained, span = subtract(velocity, velocity_then), now - then
        twice = add(*(apply_transposed(m.rotation_world_body, gained) for m in (earlier, motion)))
        spun = apply(dynamics.inertia, subtract(rate, earlier.rate_body))
        impulse = np.array(times(dynamics.mass, twice) + add(spun, spun))
        command = self._mean_command(then - self._delay, now - self._delay)
        behind = 0.0 if self._lagged is None else self._lagged - command
        self._lagged = command + behind * self._left
        return Window(0.5 * (impulse / span + load + load_then), command + behind * self._mean_left)

    def learn_current(self, missing: Array, whitening: Array) -> None:
        """Put a little of what is missing down to the flow, whose drag would otherwise swamp it."""
        if not self._drags or self._before is None or self._before[1].unknown_velocity:
            return
        (_, motion, velocity, load), (x, y) = self._before, self._current
        moved = [self._load(motion, velocity, *c) for c in ((x + _STEP, y), (x, y + _STEP))]
        slopes = (moved - load).dot(whitening.T) / _STEP
        gain = min(self.period / _LEARNING, 0.3) / (float((slopes * slopes).sum()) + _FLAT**2)
        for i, change in enumerate(slopes.dot(missing).tolist()):
            self._current[i] = clamp(
                self._current[i] + clamp(gain * change, -_STEP, _STEP), -20, 20
            )

    def whitening(self, motion: Motion) -> Array:
        """Takes a wrench to a space in which the thrusters look least like each other."""
        thrusters = self._vehicle.thrusters
        axes = [axis for axis in self._driven if axis > 2 or not motion.unknown_velocity]
        span = spanning_matrix(thrusters, self._dynamics.center_of_mass, [1.0] * len(thrusters))
        rows = span[axes] * self.strengths[owners(thrusters)]
        sizes = np.linalg.norm(rows, axis=1, keepdims=True)
        turn, gains, _ = np.linalg.svd(rows / sizes, full_matrices=False)
        return (turn / np.maximum(gains, 0.02)) @ turn.T @ (np.eye(6)[axes] / sizes)

    def _load(self, motion: Motion, velocity: Vector, x: float, y: float) -> Array:
        rotation = motion.rotation_world_body
        flow = apply_transposed(rotation, subtract(velocity, (x, y, 0.0)))
        force, torque = self._dynamics.load(rotation[6:], flow, motion.rate_body)
        return np.array(force + torque)

    def _mean_command(self, start: float, end: float) -> Array:
        commands = self.commands
        forces, weights = [commands[0][1]], []
        while len(commands) > 1 and commands[1][0] < end:
            commands.popleft()
            changed = max(commands[0][0], start)
            weights.append(changed - start)
            forces.append(commands[0][1])
            start = changed
        weights.append(end - start)
        return np.dot(weights, forces) / sum(weights)
