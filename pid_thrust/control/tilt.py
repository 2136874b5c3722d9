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
        capability, self._lag = model.capability, model.gains.travel[2].latency
        down, up = capability.spare[capability.up_axis].tolist()
        self._weight, self._room = abs(net_weight), min(down, up)
        self._headroom = up if net_weight * self._up[capability.up_axis] > 0.0 else down
        self._torques = [(a, float(capability.spare[3 + a].min())) for a in capability.level_axes]

    def make_room(self, force: Vector, torque: Vector) -> Vector:
        """Thrust beyond the weight gives way to the torque that tilts, as in PX4's mixer. Height
        that is lost for a moment comes back sooner than the speed that a late tilt costs."""
        used = sum(abs(torque[axis]) / most for axis, most in self._torques)
        return force.limited(self._weight + max(self._headroom - used * self._room, 0.0))

    def limit(self, force_world: Vector) -> Vector:
        """The nearest force that tilting can give, height first."""
        lift = clamp(self._sign * force_world.z, self._least, self._most)
        room = min(lift * self._slope, sqrt(self._most**2 - lift**2))
        return force_world.horizontal().limited(room) + UP * (self._sign * lift)

    def steer(
        self, force_world: Vector, attitude: Rotation, reference: Rotation, rate: Vector
    ) -> tuple[Vector, Vector]:
        """The force to give now, and the attitude error, both in the body frame.

        Tilt and heading errors are formed apart, so that slow yaw never drags on quick tilt.
        The thrust is for the tilt that the planned `rate` will have given when that thrust comes.
        """
        tilt = tilt_error(self._up, attitude.inverse() @ force_world * self._sign)
        # Keep the vertical force up to the steepest tilt. Fade toward 90°, where it cannot help.
        axis = attitude @ self._up
        upright = max(axis.z + rate.cross(axis).z * self._lag, 0.0)
        thrust = force_world.z * upright / max(upright, self._steepest) ** 2
        thrust = clamp(thrust, -self._most, self._most)
        return self._up * thrust, tilt + self._up * attitude.heading_to(reference)
