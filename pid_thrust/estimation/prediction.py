"""The observer's model: a rigid body under thrust, its own loads and a steady disturbance."""

from typing import NamedTuple

from pid_thrust.geometry import ZERO, Rotation, Vector, by_turn
from pid_thrust.model.model import Trim
from pid_thrust.signals import Motion
from pid_thrust.vehicle.dynamics import Dynamics


class Body(NamedTuple):
    """The position and world velocity of the centre of mass, the attitude, and the body rate."""

    position: Vector
    attitude: Rotation
    velocity: Vector
    rate: Vector

    @classmethod
    def of(cls, motion: Motion, center: Vector) -> "Body":
        position, attitude, velocity = motion.position, motion.orientation, motion.velocity_world
        if any(center):
            position += attitude @ center
            velocity += attitude @ motion.rate_body.cross(center)
        return cls(position, attitude, velocity, motion.rate_body)

    def coasted(self, dt: float) -> "Body":
        """At a constant twist."""
        position, attitude, velocity, rate = self
        return Body(position + velocity * dt, attitude * by_turn(rate * dt), velocity, rate)

    def error_of(self, sample: Motion, center: Vector) -> tuple[float, ...]:
        """The sample less this state, in the order of `CHANNELS`."""
        position, attitude, velocity, rate = self
        seen, speed = sample.position, sample.velocity_body
        if any(center):
            seen, speed = seen + attitude @ center, speed + rate.cross(center)
        if sample.unknown_velocity:
            speed = speed.replacing(sample.unknown_velocity, attitude.inverse() @ velocity)
        turn = (attitude.inverse() * sample.orientation).as_turn()
        return (*seen - position, *turn, *attitude @ speed - velocity, *sample.rate_body - rate)

    def motion(
        self, center: Vector, unknown_position: tuple[int, ...], unknown_velocity: tuple[int, ...]
    ) -> Motion:
        """Of the body frame's origin. The unknown axes are the world's."""
        position, attitude, velocity, rate = self
        if any(center):
            position -= attitude @ center
            velocity -= attitude @ rate.cross(center)
        velocity = velocity.replacing(unknown_velocity, ZERO)
        pose = position.replacing(unknown_position, ZERO), attitude
        twist = attitude.inverse() @ velocity, rate, velocity
        return Motion(*pose, *twist, attitude.vertical(), unknown_position, unknown_velocity)


def munk_of_current(dynamics: Dynamics, body: Body, current: Vector) -> Vector:
    """What a current adds to the Munk moment. Its drag counts as a disturbance, but this changes
    too quickly with the attitude and the velocity to be learnt as one."""
    if not (dynamics.has_munk and any(current)):
        return ZERO
    to_body = body.attitude.inverse()
    return dynamics.munk(to_body @ (body.velocity - current)) - dynamics.munk(
        to_body @ body.velocity
    )


class Predictor:
    """Looks ahead from one state. The loads are taken once, at that state."""

    def __init__(
        self, dynamics: Dynamics, body: Body, disturbance: Trim, current: Vector = ZERO
    ) -> None:
        self.body, self.disturbance, self._dynamics = body, disturbance, dynamics
        flow, up = body.attitude.inverse() @ body.velocity, body.attitude.vertical()
        force, self._torque = dynamics.load(up, flow, body.rate)
        self._torque += munk_of_current(dynamics, body, current)
        weight = up * dynamics.net_weight
        self._drag = force - weight
        # Over a step the body's own forces turn with it, and its weight does not.
        self._falling = disturbance.linear_world - body.attitude @ weight.over(dynamics.mass)
        self._drag_rates = dynamics.drag_rates(flow, body.rate)

    def after(self, dt: float, force: Vector, torque: Vector) -> Body:
        """`force` and `torque` are the mean thrust over `dt`, in the body frame."""
        (position, attitude, velocity, rate), dynamics = self.body, self._dynamics
        spin = dynamics.inverse_inertia @ (torque - self._torque) + self.disturbance.angular_body
        # Drag is taken halfway through (the implicit midpoint rule), which is stable for any dt.
        travel_drag, turning_drag = self._drag_rates
        linear, angular = dt / (1 + travel_drag * dt / 2), dt / (1 + turning_drag * dt / 2)
        new_rate = rate + spin * angular
        half_turn = by_turn((rate + new_rate) * (dt / 4))
        midway = attitude * half_turn
        push = midway @ (force - self._drag).over(dynamics.mass)
        new_velocity = velocity + (push + self._falling) * linear
        position += (velocity + new_velocity) * (dt / 2)
        return Body(position, midway * half_turn, new_velocity, new_rate)
