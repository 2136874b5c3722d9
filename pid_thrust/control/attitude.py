"""The attitude law: an attitude error to a rate, and a rate error to a torque."""

from math import atan2

import numpy as np

from pid_thrust.control.vector import VectorPID
from pid_thrust.geometry import ZERO, Vector, low_pass_share, swing
from pid_thrust.model.model import Model
from pid_thrust.model.tilting import tilting_lag
from pid_thrust.signals import Motion

_BRAKING = 0.7
"""An attitude error is taken out no faster than this fraction of the torque can stop it."""


def tilt_error(up: Vector, wanted: Vector) -> Vector:
    """The shortest turn, as axis times angle, that takes the unit vector `up` along `wanted`."""
    axis, cosine = up.cross(wanted), up.dot(wanted)
    sine = axis.norm()
    if sine <= 1e-9 * abs(cosine):  # Right already, or upside down, when any way round will do.
        return Vector(*swing(up, -up)[:3]) * atan2(sine, cosine)
    return axis * (atan2(sine, cosine) / sine)


class AttitudeLoops:
    """A P loop on attitude around a PID on rate, in the body frame and in acceleration units."""

    def __init__(self) -> None:
        self.attitude, self.rate = VectorPID(), VectorPID()
        self.rate_target = ZERO

    def configure(self, model: Model) -> None:
        self._inertia, loops = model.dynamics.inertia, model.gains.turning
        self.driven = model.capability.mask(3)
        for outer, inner, loop in zip(self.attitude.axes, self.rate.axes, loops, strict=True):
            fastest = _BRAKING * loop.acceleration / max(loop.outer.kp, 1e-9)
            outer.configure(**vars(loop.outer), output_limits=(-fastest, fastest))
            inner.configure(**vars(loop.inner))

    def torque(
        self, dt: float, error: Vector, rate: Vector, ahead: tuple[Vector, Vector], axes: Vector
    ) -> Vector:
        """`ahead` is the rate and the acceleration to feed forward. `axes` is 1 where it acts."""
        self.rate_target = self.attitude.respond(dt, error.times(axes), ZERO) + ahead[0]
        acceleration = self.rate.respond(dt, (self.rate_target - rate).times(axes), ahead[1])
        return self._inertia @ acceleration


class DeadReckoning:
    """Levels a vehicle that tilts while odometry is missing: the attitude loops fly the model."""

    def __init__(self, model: Model, motion: Motion, torque: Vector) -> None:
        """`torque` is what the thrusters gave at the time of `motion`, on top of the trim."""
        self.start, self._model, self._given = motion, model, torque
        self._attitude, self._rate = motion.orientation, motion.rate_body
        self._loops = AttitudeLoops()
        self._loops.configure(model)
        self._loops.rate.configure(ki=0.0, kd=0.0)  # The model has no bias.

    def torque(self, dt: float, last_torque: Vector) -> Vector:
        """Both torques are on top of the trim."""
        model, loops = self._model, self._loops
        lag, before, rate = tilting_lag(model.capability), self._given, self._rate
        self._given = before.toward(last_torque, low_pass_share(dt, lag))
        impulse = last_torque * dt - (self._given - before) * lag
        self._rate += model.dynamics.inverse_inertia @ impulse
        self._attitude = self._attitude.turned((self._attitude @ (rate + self._rate)) * (dt / 2))
        error = tilt_error(model.capability.up_body, self._attitude.vertical())
        wanted = loops.torque(dt, error, self._rate, (ZERO, ZERO), loops.driven)
        # Only torque that the thrusters are sure to give keeps the reckoning true.
        most = model.capability.spare[3:].min(axis=1) / 2
        return Vector(*np.clip(wanted, -most, most).tolist())
