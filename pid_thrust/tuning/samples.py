"""A log's liveliest stretches, on an even grid, ready to be fitted."""

from functools import lru_cache

import numpy as np
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from pid_thrust.geometry import Vector
from pid_thrust.signals import Array
from pid_thrust.tuning.log import Log
from pid_thrust.vehicle.layout import wrench_along

_MOST_STRETCHES = 6
"""For each axis. More would add little, and the time that a fit takes is then bounded."""
_LONGEST_HOLD = 1.1
"""In s. A value that stands for longer is a standstill, and not a slow sensor's last reading."""


class Samples:
    """Averages over blocks. Each array has a row for each block, and vectors are in the body frame.

    `smooth` is applied to both sides of the equations of motion, which it leaves true.
    """

    def __init__(self, log: Log, latency: float) -> None:
        flight, vehicle = log.flight, log.flight.vehicle
        self._step = step = max(log.period, 0.002)
        self._per_block = per = max(round(float(np.clip(0.5 * latency, 0.02, 0.5)) / step), 1)
        self._window = np.hanning(9)[1:-1] / np.hanning(9).sum()
        self._lags = np.array([thruster.time_constant for thruster in vehicle.thrusters])
        self._effects = _effects(log)
        times, stretch = self._choose(log, length=200 * per)
        rows = np.searchsorted(flight.times, times + step / 2).clip(1, len(flight.times)) - 1
        self._forces = flight.forces[rows] * [thruster.health for thruster in vehicle.thrusters]
        self._angles = flight.angles[rows]
        twist = np.transpose([_unheld(times, flight.times, part) for part in flight.states.T[8:]])
        turn, rate = Rotation.from_quat(flight.orientations[rows]), twist[:, 3:]
        velocity = twist[:, :3] + np.cross(rate, vehicle.body.center_of_mass)
        world = turn.apply(velocity)

        self.rotations = self._blocks(turn.as_matrix())
        self.velocity, self.rate = self._blocks(velocity), self._blocks(rate)
        gained = turn.apply(np.gradient(world, step, axis=0), inverse=True)
        self.acceleration = self._blocks(gained), self._blocks(np.gradient(rate, step, axis=0))
        broken = np.isin(rows, log.gaps) | np.append(True, np.diff(stretch) > 1)
        still = ~twist.any(axis=1) | ~self._forces.any(axis=1)  # On the floor, or disarmed.
        reach = np.ones(int(4 * latency / (step * per)) + 2 * len(self._window))
        spoilt = np.convolve(self._blocks(1.0 * (broken | still)), reach)[len(self._window) :]
        self.sound = spoilt[: len(self.rate)] == 0.0
        self.sound[-len(self._window) :] = False
        self.independent = self._window @ self._window
        """The share of the smoothed blocks that count as separate evidence."""
        self._delivered = lru_cache(4)(self._deliver)  # Most trials change neither figure.
        self.matrix = (self._effects[0] + self._effects[1]).T
        """The wrench matrix, with no steering."""

    def smooth(self, values: Array) -> Array:
        columns = [np.convolve(column, self._window, "same") for column in values.T]
        return np.transpose(columns)[self.sound]

    def thrust(self, slower: float, delay: float, gains: Array) -> Array:
        """The wrench, if the thrusters lag by `slower` times the file's, the log is so late, and
        each thruster gives that share of its command."""
        parts = zip(self._delivered(slower, delay), self._effects, strict=True)
        return np.sum([(forces * gains) @ effect for forces, effect in parts], axis=0)

    def _deliver(self, slower: float, delay: float) -> list[Array]:
        """Each thruster's force, and that times the cosine and the sine of its steering angle."""
        kept = np.exp(-self._step / np.maximum(slower * self._lags, 1e-9))
        pairs = zip(kept, self._forces.T, strict=True)
        forces = np.transpose([lfilter([1 - k], [1, -k], force) for k, force in pairs])
        # Each filtered row is the thrust at the end of its step.
        rows = np.arange(len(forces))
        then = rows - 1 - delay / self._step
        return [
            self._blocks(np.transpose([np.interp(then, rows, column) for column in part.T]))
            for part in (forces, forces * np.cos(self._angles), forces * np.sin(self._angles))
        ]

    def _blocks(self, values: Array) -> Array:
        return values.reshape(-1, self._per_block, *values.shape[1:]).mean(axis=1)

    def _choose(self, log: Log, length: int) -> tuple[Array, Array]:
        """The times to use, and the stretch that each is in."""
        flight, span = log.flight, length * self._step
        stretches, starts = np.unique(flight.times // span, return_index=True)
        effect = self._effects[0] + self._effects[1]
        liveliness = np.array(
            [(part @ effect).std(axis=0) for part in np.split(flight.forces, starts[1:])]
        )
        best = np.unique(np.argsort(-liveliness, axis=0)[:_MOST_STRETCHES])
        times = (span * stretches[best, None] + self._step * np.arange(length)).ravel()
        times = times[times <= flight.times[-1]]
        count = len(times) // self._per_block * self._per_block
        return times[:count], np.repeat(stretches[best], length)[:count]


def _unheld(wanted: Array, times: Array, values: Array) -> Array:
    """Interpolated between new readings. Held ones would lag by half of the sensor's period."""
    is_new = np.append(True, np.diff(values) != 0.0)
    lasts = np.diff(np.append(times[is_new], times[-1]))
    kept = is_new | (lasts > _LONGEST_HOLD)[np.cumsum(is_new) - 1]
    return np.interp(wanted, times[kept], values[kept])


def _effects(log: Log) -> Array:
    """Each thruster's wrench per newton: the part that is fixed, and those that go with the cosine
    and the sine of its steering angle."""
    vehicle, rows = log.flight.vehicle, []
    for thruster in vehicle.thrusters:
        way = Vector(*thruster.direction)
        axis = Vector(*thruster.steering.axis) if thruster.steering else way
        parts = (axis * axis.dot(way), way.without(axis), axis.cross(way))
        rows.append([wrench_along(thruster, part, vehicle.body.center_of_mass) for part in parts])
    return np.transpose(rows, (1, 0, 2))
