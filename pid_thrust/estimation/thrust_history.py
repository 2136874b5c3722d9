"""The thrust that has acted on the body, going by the commands and the thrusters' lag."""

from collections import deque

import numpy as np

from pid_thrust.geometry import Vector
from pid_thrust.model.model import Model
from pid_thrust.records import Feedback
from pid_thrust.signals import Array

Thrust = tuple[Vector, Vector]
"""A mean force and torque, in the body frame."""

_LONGEST = 100_000
"""In steps. The history only grows while no sample comes."""


class ThrustHistory:
    """Keeps the running impulse, so that the mean over any stretch of time is one difference."""

    def __init__(self, model: Model) -> None:
        self._lags = np.array([max(t.time_constant, 1e-9) for t in model.vehicle.thrusters])
        self._forces = np.zeros(len(self._lags))
        self._impulses: deque[tuple[float, Array]] = deque([(0.0, np.zeros(6))], _LONGEST)
        self._cut = self._impulses[0]
        self._dt, self._left, self._spread = 0.0, self._forces, self._forces

    def settle(self, feedback: Feedback) -> None:
        """Take this command to have always stood, as for a vehicle that something was holding."""
        thrust, now = feedback.matrix.dot(feedback.forces), self._impulses[-1][0]
        self._forces, self._cut = feedback.forces, (self._cut[0], np.zeros(6))
        self._impulses.clear()
        self._impulses += [self._cut, (now, thrust * (now - self._cut[0]))]

    def extend(self, now: float, feedback: Feedback) -> None:
        """The command in `feedback` has stood since the last call."""
        then, impulse = self._impulses[-1]
        if (dt := now - then) <= 0.0:
            return
        if abs(dt - self._dt) > 1e-6 * dt:
            self._dt, self._left = dt, np.exp(-dt / self._lags)
            self._spread = self._lags * (1 - self._left)
        behind = self._forces - feedback.forces
        self._forces = feedback.forces + behind * self._left
        given = feedback.forces * dt + behind * self._spread
        self._impulses.append((now, impulse + feedback.matrix.dot(given)))

    def cut(self, time: float) -> tuple[float, Thrust, Thrust]:
        """The time since the last cut, the thrust over that time, and the thrust since `time`."""
        impulses, before = self._impulses, self._cut
        while len(impulses) > 1 and impulses[1][0] <= time + 1e-9:
            impulses.popleft()
        start, impulse = impulses[0]
        if len(impulses) > 1 and time > start + 1e-9:
            end, later = impulses[1]
            impulse = impulse + (later - impulse) * ((time - start) / (end - start))
        self._cut = time, impulse
        return time - before[0], _mean(before, self._cut), _mean(self._cut, impulses[-1])


def _mean(start: tuple[float, Array], end: tuple[float, Array]) -> Thrust:
    fx, fy, fz, tx, ty, tz = ((end[1] - start[1]) / max(end[0] - start[0], 1e-9)).tolist()
    return Vector(fx, fy, fz), Vector(tx, ty, tz)
