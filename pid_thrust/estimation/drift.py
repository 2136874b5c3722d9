"""The current that a boat is in, as a navigator finds set and drift."""

import numpy as np

from pid_thrust.estimation.prediction import Body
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
_SEEN = np.hstack([np.eye(2), np.eye(2)])


class SetAndDrift:
    """An extended Kalman filter for the level velocity through the water, and the current.

    The first follows from the thrust by dead reckoning, whatever the current, and the velocity over
    the ground is the sum of the two. Unlike a disturbance, a current stays the same when the hull
    turns. The reckoning is doubted in proportion to the forces in it, so that a wrong mass or drag
    does not pass for a current.
    """

    def __init__(self, velocity: Vector, current: Vector) -> None:
        self.through_water, self.current = (velocity - current).horizontal(), current
        self._covariance = _LIKELY_CURRENT**2 * np.kron([[1.0, -1.0], [-1.0, 1.0]], np.eye(2))

    def update(self, model: Model, dt: float, body: Body, force: Vector) -> None:
        """`force` is the mean thrust over `dt`, in the body frame."""
        if dt > 0.0:
            self._predict(model, dt, body, force)
            self._correct(dt, body.velocity)

    def _predict(self, model: Model, dt: float, body: Body, force: Vector) -> None:
        dynamics, attitude = model.dynamics, body.attitude
        flow = attitude.inverse() @ self.through_water._replace(z=body.velocity.z)
        load, _ = dynamics.load(ZERO, flow, body.rate)
        slopes = Vector(*dynamics.quadratic_damping[:3]).times(abs(flow) * 2)
        slopes += Vector(*dynamics.linear_damping[:3])
        # Drag is taken implicitly, which is stable for any dt.
        slowing = slopes.over(dynamics.mass) * dt + (1.0, 1.0, 1.0)
        gained = (force - load).over(dynamics.mass).over(slowing) * dt
        self.through_water += (attitude @ gained).horizontal()

        axes = np.array(attitude.matrix())[:2]
        doubt = np.array((abs(force) + abs(load)).over(dynamics.mass)) * _MODEL_ERROR
        memory = max(_MEMORY, model.engine.quarter_turn if model.engine else 0.0)
        transition, noise = np.eye(4), np.eye(4) * (_SEAWAY / memory**2)
        transition[:2, :2] = axes / slowing @ axes.T
        noise[:2, :2] = axes * (doubt**2 * _MEMORY) @ axes.T
        self._covariance = transition @ self._covariance @ transition.T + noise * dt

    def _correct(self, dt: float, over_ground: Vector) -> None:
        shared = self._covariance @ _SEEN.T
        gain = shared @ np.linalg.inv(_SEEN @ shared + np.eye(2) * (_SEAWAY / dt))
        u, v, x, y = (gain @ (over_ground - self.through_water - self.current)[:2]).tolist()
        self.through_water += (u, v, 0.0)
        self.current += (x, y, 0.0)
        covariance = self._covariance - gain @ shared.T
        self._covariance = (covariance + covariance.T) / 2
