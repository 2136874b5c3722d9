"""The current that a boat is in, as a navigator finds set and drift."""

import numpy as np

from pid_thrust.estimation.prediction import Body
from pid_thrust.estimation.thrust_history import Thrust
from pid_thrust.geometry import ZERO, Vector
from pid_thrust.model.model import Model

_LIKELY_CURRENT = 0.3
"""In m/s: the standard deviation before anything has been seen."""
_SEAWAY = 0.01
"""In m²/s: the spectral density of wave motion, 0.1 m/s that lasts for about a second."""
_MEMORY = 20.0
"""In s: the current is averaged over a few periods of the waves, or a ship's quarter turn."""
_MODEL_ERROR = 0.25
"""The share by which the file's thrust and drag may be wrong."""
_UNMODELLED = 0.1
"""The share of the forces that is still wrong once their scales are known."""
_LEVER = 1 / 3
"""Of the hull's size: about how far its thrusters are from the centre line."""
_SEEN = np.eye(2, 6) + np.eye(2, 6, 2)


class SetAndDrift:
    """An extended Kalman filter for the level velocity through the water, the current, and the
    scales of the file's thrust and drag.

    The first follows from the thrust by dead reckoning, whatever the current, and the velocity over
    the ground is the sum of the two. Unlike a disturbance, a current stays the same when the hull
    turns or speeds up. With the scales, a wrong file does not pass for one.
    """

    def __init__(self, velocity: Vector, current: Vector) -> None:
        self.through_water, self.current = (velocity - current).horizontal(), current
        self._scales = np.ones(2)
        self._covariance = np.eye(6) * _MODEL_ERROR**2
        self._covariance[:4, :4] = _LIKELY_CURRENT**2 * np.kron([[1, -1], [-1, 1]], np.eye(2))

    def update(self, model: Model, dt: float, body: Body, thrust: Thrust) -> None:
        """`thrust` is the mean over `dt`, in the body frame."""
        if dt > 0.0:
            self._predict(model, dt, body, *thrust)
            self._correct(dt, body.velocity)

    def _predict(self, model: Model, dt: float, body: Body, force: Vector, torque: Vector) -> None:
        dynamics, attitude = model.dynamics, body.attitude
        flow = attitude.inverse() @ self.through_water._replace(z=body.velocity.z)
        (load, _), (drag, _) = (dynamics.load(ZERO, flow, rate) for rate in (body.rate, ZERO))
        slopes = Vector(*dynamics.quadratic_damping[:3]).times(abs(flow) * 2)
        slopes += Vector(*dynamics.linear_damping[:3])
        # Drag is taken implicitly, which is stable for any dt.
        slowing = slopes.over(dynamics.mass) * float(self._scales[1] * dt) + (1.0, 1.0, 1.0)
        axes = np.array(attitude.matrix())[:2]
        gains = axes / dynamics.mass / slowing * dt
        by_scale = gains @ np.transpose([force, -drag])
        u, v = (by_scale @ self._scales + gains @ (drag - load)).tolist()
        self.through_water += (u, v, 0.0)

        engine = model.engine
        assert engine
        # Thrusters that push against each other for a torque leave their errors as a force.
        gross = abs(force) + abs(load) + abs(engine.nose) * (torque.norm() / (_LEVER * engine.size))
        doubt = np.array(gross.over(dynamics.mass)) * _UNMODELLED
        memory = max(_MEMORY, engine.quarter_turn)
        transition, noise = np.eye(6), np.eye(6) * (_SEAWAY / memory**2)
        transition[:2, :2], transition[:2, 4:] = axes / slowing @ axes.T, by_scale
        noise[:2, :2] = axes * (doubt**2 * _MEMORY) @ axes.T
        self._covariance = transition @ self._covariance @ transition.T + noise * dt

    def _correct(self, dt: float, over_ground: Vector) -> None:
        shared = self._covariance @ _SEEN.T
        gain = shared @ np.linalg.inv(_SEEN @ shared + np.eye(2) * (_SEAWAY / dt))
        u, v, x, y, *scales = (
            gain @ (over_ground - self.through_water - self.current)[:2]
        ).tolist()
        self.through_water += (u, v, 0.0)
        self.current += (x, y, 0.0)
        self._scales = (self._scales + scales).clip(1 / 3, 3)
        covariance = self._covariance - gain @ shared.T
        self._covariance = (covariance + covariance.T) / 2
