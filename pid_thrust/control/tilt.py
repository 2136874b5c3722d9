"""How a vehicle whose thrusters all point one way makes a force in another."""

from math import atan2, copysign, hypot, sqrt, tan

from pid_thrust.geometry import (
    Vector,
    add_scaled,
    apply,
    apply_transposed,
    clamp,
    cross,
    dot,
    heading_between,
    scale,
    swing,
)
from pid_thrust.signals import Motion, Reference
from pid_thrust.vehicle.capability import Capability

_HEADROOM = 0.15
"""The share of the thrust to spare that is kept back, both ways, to stay upright with."""


def lift_range(able: Capability, net_weight: float) -> tuple[float, float]:
    """The least and the most thrust that it may use to move."""
    toward_lift = net_weight * able.up_body[able.up_axis] > 0.0
    less, more = (1 - _HEADROOM) * able.spare[able.up_axis][:: 1 if toward_lift else -1]
    weight = abs(net_weight)
    # Thrust never reverses, or a wish to sink faster than falling would turn the vehicle over.
    return max(weight - float(less), _HEADROOM * weight), weight + float(more)


class Tilt:
    def __init__(self, able: Capability, net_weight: float, max_tilt: float) -> None:
        self._up = able.up_body
        self._across = swing(self._up, scale(self._up, -1.0))[:3]
        self._sign, self._weight = copysign(1.0, net_weight), abs(net_weight)
        self._least, self._most = lift_range(able, net_weight)
        self._slope = tan(max_tilt)

    def limit(self, force_world: Vector, learnt_lift: float) -> tuple[Vector, Vector]:
        """The force that it can lean into, height first, and what that leaves out.

        `learnt_lift` is the integrators' vertical force. It stands for mass that the file does not
        know of, which needs as much more force sideways.
        """
        x, y, z = force_world
        heavier = clamp(1.0 + self._sign * learnt_lift / self._weight, 0.5, 2.0)
        lift = clamp(self._sign * z, self._least, self._most)
        room = min(lift * self._slope, sqrt(self._most**2 - lift**2))
        wanted = heavier * hypot(x, y)
        kept = room / wanted if wanted > room else 1.0
        force = (x * heavier * kept, y * heavier * kept, self._sign * lift)
        return force, (x - x * kept, y - y * kept, z - force[2])

    def steer(
        self, force_world: Vector, motion: Motion, reference: Reference
    ) -> tuple[Vector, Vector]:
        """The force to give now, and the attitude error, both in the body frame.

        Tilt and heading errors are formed apart, so that slow yaw never drags on quick tilt.
        """
        up_world = apply(motion.rotation_world_body, self._up)
        wanted = apply_transposed(motion.rotation_world_body, scale(force_world, self._sign))
        axis = cross(self._up, wanted)
        sine, cosine = hypot(*axis), dot(self._up, wanted)
        angle = atan2(sine, cosine)
        if sine <= 1e-9 * abs(cosine):  # Right already, or upside down, when any way round will do.
            axis, sine = self._across, 1.0
        error = scale(axis, angle / sine)
        heading = heading_between(motion.orientation, reference.orientation)
        # Keep the vertical force up to 45° of tilt, and fade out toward 90°, where it cannot help.
        upright = max(up_world[2], 0.0)
        thrust = force_world[2] * upright / max(upright * upright, 0.5)
        return scale(self._up, thrust), add_scaled(error, self._up, heading)
