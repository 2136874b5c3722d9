"""Thrust vectoring: how a vehicle whose thrusters all point one way makes a force in another."""

from math import copysign, cos, pi, sqrt, tan

from pid_thrust.control.attitude import tilt_error
from pid_thrust.geometry import UP, Rotation, Vector, clamp
from pid_thrust.model.model import Model
from pid_thrust.model.tilting import lift_range


class Tilt:
    def __init__(self, model: Model) -> None:
        net_weight, self._up = model.dynamics.net_weight, model.capability.up_body
        self._sign = copysign(1.0, net_weight)
        self._least, self._most = lift_range(model.capability, net_weight)
        self._slope = tan(model.gains.max_tilt)
        self._steepest = cos(max(model.gains.max_tilt, pi / 4))

    def limit(self, force_world: Vector) -> Vector:
        """The nearest force that tilting can give, height first."""
        lift = clamp(self._sign * force_world.z, self._least, self._most)
        room = min(lift * self._slope, sqrt(self._most**2 - lift**2))
        return force_world.horizontal().limited(room) + UP * (self._sign * lift)

    def steer(
        self, force_world: Vector, attitude: Rotation, reference: Rotation
    ) -> tuple[Vector, Vector]:
        """The force to give now, and the attitude error, both in the body frame.

        Tilt and heading errors are formed apart, so that slow yaw never drags on quick tilt.
        """
        tilt = tilt_error(self._up, attitude.inverse() @ force_world * self._sign)
        # Keep the vertical force up to the steepest tilt. Fade toward 90°, where it cannot help.
        upright = max((attitude @ self._up).z, 0.0)
        thrust = force_world.z * upright / max(upright, self._steepest) ** 2
        return self._up * thrust, tilt + self._up * attitude.heading_to(reference)
