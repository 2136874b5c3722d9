"""The file's equations of motion, with an unknown for each way in which the file may be wrong."""

from math import hypot
from typing import NamedTuple

import numpy as np

from pid_thrust.diagnosis.windows import Window, window_length
from pid_thrust.geometry import ZERO, Vector
from pid_thrust.model.model import Model
from pid_thrust.signals import Array, Wrench

PUSH = slice(0, 6)
"""A wrench from outside, in the body frame."""
CURRENT = slice(6, 8)
"""In m/s, along the world's x and y. The rest are errors of the file."""
INERTIA, DRAG = slice(8, 14), slice(14, 20)
"""For each axis, the share by which the truth exceeds the file."""
MUNK = slice(20, 23)
"""In kg: errors in the differences of added mass x - y, y - z and z - x."""
WEIGHT, RIGHTING = 23, 24
"""In N, and as a share of the righting moment."""
LATENESS = slice(25, 27)
"""In s: how much later than the file says thrust shows in the velocity, and in the rate."""

_GAIN, _OWN_GAIN = 0.2, 0.1
_ADDED_MASS, _INERTIA, _DRAG = 0.3, 0.3, 0.4
_RIGHTING, _BUOYANCY, _PAYLOAD = 0.4, 0.02, 0.15
"""Standard deviations of a file's errors, as shares. The first is common to all thrusters, and also
stands for a wrong mass, which the motion cannot tell from it."""
_LATENESS = 0.4
"""Likewise, in windows."""
_CURRENT, _FASTEST = 0.2, 25.0
"""Likewise, as a share of the top speed, or of this many m/s if that is less."""
_MOST_CURRENT = 3.0
"""In those standard deviations."""
_LEAST_SHARE, _MOST_SHARE = 0.4, 4.0
"""Of what the file says, for a gain or an inertia. A dead thruster cannot be learnt as usual."""


class Prediction(NamedTuple):
    acceleration: Array
    """The twist's mean rate of change."""
    slopes: Array
    """Its derivative by each unknown."""
    drag: Array
    mobility: Array
    """Acceleration per wrench."""


class GreyBox:
    """After the unknowns above come two for each thruster: its usual gain, and a sudden loss."""

    def __init__(self, model: Model) -> None:
        count = len(model.vehicle.thrusters)
        self.gains = slice(LATENESS.stop, LATENESS.stop + count)
        self.losses = slice(self.gains.stop, self.gains.stop + count)
        self.nominal = np.zeros(self.losses.stop)
        self.nominal[self.gains] = 1.0
        self.prior = self._prior(model)
        """The covariance of the unknowns before anything has been learnt."""
        self.low, self.high = np.full((2, len(self.nominal)), [[-np.inf], [np.inf]])
        self.low[INERTIA], self.high[INERTIA] = _LEAST_SHARE - 1, _MOST_SHARE - 1
        self.high[CURRENT] = _MOST_CURRENT * self.prior.diagonal()[CURRENT] ** 0.5
        self.low[CURRENT] = -self.high[CURRENT]
        self.low[self.gains], self.low[DRAG] = _LEAST_SHARE, -1.0
        self.configure(model)

    def configure(self, model: Model) -> None:
        dynamics = self._dynamics = model.dynamics
        self._mobility = np.diag(1 / dynamics.per_axis)
        self._mobility[3:, 3:] = dynamics.inverse_inertia
        damping = np.array([dynamics.linear_damping, dynamics.quadratic_damping])
        self._linear, self._quadratic = damping
        self._feels_flow = bool(damping.any()) or any(model.vehicle.body.added_mass)
        self._wrenches = np.zeros((len(self.nominal), 6))
        self._wrenches[PUSH], self._wrenches[DRAG] = _EACH_AXIS, -_EACH_AXIS * self._feels_flow
        self._wrenches[LATENESS] = np.repeat(np.eye(2), 3, axis=1)

    def predict(self, window: Window, unknowns: Array) -> Prediction:
        """By the midpoint rule, with drag and Coriolis forces taken at the measured twist."""
        start, end, dynamics = window.start, window.end, self._dynamics
        east, north, up = start.attitude.toward(end.attitude, 0.5).matrix()
        twist = ((start.twist + end.twist) / 2).tolist()
        velocity, rate = Vector(*twist[:3]), Vector(*twist[3:])
        eastward, northward = unknowns[CURRENT].tolist()
        flow = velocity - east * eastward - north * northward
        load, drag = self._load(up, flow, rate), _NO_DRAG
        gains = unknowns[self.gains] - unknowns[self.losses]
        per_gain = (window.matrix * window.forces).T

        wrenches = self._wrenches.copy()  # What one unit of each unknown adds.
        wrenches[self.gains], wrenches[self.losses] = per_gain, -per_gain
        wrenches[LATENESS] *= window.matrix.dot(gains * window.rise) / -window.duration
        wrenches[WEIGHT : RIGHTING + 1] = (*-up, *ZERO), (*ZERO, *dynamics.righting.cross(up))
        if self._feels_flow:
            (u, v, w), (p, q, r), through = flow, rate, np.array([*flow, *rate])
            drag = (self._linear + self._quadratic * np.abs(through)) * through
            wrenches[DRAG] *= drag
            wrenches[MUNK] = (
                (-r * v, -r * u, 0.0, 0.0, 0.0, u * v),
                (0.0, -p * w, -p * v, v * w, 0.0, 0.0),
                (-q * w, 0.0, -q * u, 0.0, w * u, 0.0),
            )
        net = unknowns.dot(wrenches) - load
        if self._feels_flow:  # The current is in `load` already, so these are only slopes.
            step = self._current_step
            moved = [self._load(up, flow - way * step, rate) for way in (east, north)]
            wrenches[CURRENT] = np.subtract(load, moved) * ((1 + unknowns[DRAG]) / step)

        lighter = 1 / (1 + unknowns[INERTIA])
        mobility = self._mobility * lighter[:, None]
        acceleration, slopes = mobility.dot(net), mobility.dot(wrenches.T)
        slopes[:, INERTIA] = _EACH_AXIS * (acceleration * -lighter)
        acceleration[:3] -= rate.cross(velocity)
        return Prediction(acceleration, slopes, drag, mobility)

    def _load(self, up: Vector, flow: Vector, rate: Vector) -> Wrench:
        force, torque = self._dynamics.load(up, flow, rate)
        return (*force, *torque)

    def _prior(self, model: Model) -> Array:
        dynamics, capability = model.dynamics, model.capability
        ax, ay, az = added = model.vehicle.body.added_mass[:3]
        pushes = {axis: float(capability.spare[axis].max()) for axis in capability.level_axes}
        speeds = [dynamics.speed_at(axis, push) for axis, push in pushes.items() if push > 0.0]
        current = _CURRENT * min(max(speeds, default=_FASTEST), _FASTEST)
        self._current_step = current / 10
        deviations = np.zeros(len(self.nominal))
        deviations[INERTIA] = (*Vector(*added).over(dynamics.mass) * _ADDED_MASS, *[_INERTIA] * 3)
        deviations[DRAG], deviations[CURRENT] = _DRAG, current
        deviations[MUNK] = Vector(hypot(ax, ay), hypot(ay, az), hypot(az, ax)) * _ADDED_MASS
        deviations[WEIGHT] = hypot(_BUOYANCY * dynamics.weight, _PAYLOAD * dynamics.net_weight)
        deviations[RIGHTING] = _RIGHTING
        deviations[LATENESS], deviations[self.gains] = _LATENESS * window_length(model), _OWN_GAIN
        prior = np.diag(deviations**2)
        prior[self.gains, self.gains] += _GAIN**2
        return prior


_EACH_AXIS = np.eye(6)
_NO_DRAG = np.zeros(6)
