"""Turn to thrust: what boats and rockets share in getting somewhere on an engine with one line."""

from math import acos, sqrt
from typing import NamedTuple

from pid_thrust.geometry import ZERO, Rotation, Vector, clamp
from pid_thrust.guidance.tracks import Target
from pid_thrust.model.engine import Engine
from pid_thrust.model.model import Model

EPSILON = 1e-9
_SIDE_EFFORT = 0.7
_SMOOTHING = 0.3
"""The lag on the thrust, in latencies."""
_MOST_OUTINGS, _SETTLED = 1, 0.1
"""Pushed off its goal more often than this, each time after being parked for that fraction of a
quarter turn, the vehicle keeps the heading that holds it there."""


class Underway(NamedTuple):
    """The vehicle's centre of mass and what is around it, in the world frame."""

    attitude: Rotation
    nose: Vector
    rate: Vector
    velocity: Vector
    through_water: Vector
    """The velocity through the fluid, without the motion of waves."""
    current: Vector
    disturbance: Vector


class ThrustDirection:
    """Gives `direction`, for the nose, and `push`, an acceleration. Both are in the world frame.

    Within `radius` of the goal it parks and has no direction, so that the vehicle does not circle.
    """

    turns_hull = True

    def __init__(self) -> None:
        self.restart()

    def configure(self, model: Model, engine: Engine) -> None:
        self.engine, self.radius = engine, model.parking_radius

    def is_quicker(self, offset: Vector, attitude: Rotation, final: Rotation | None) -> bool:
        """Than the planned law, for a vehicle that can do without this one."""
        return self.engine.worth_turning(offset, attitude)

    def restart(self) -> None:
        self.parked, self.push = True, ZERO
        self.direction: Vector | None = None
        self.helm, self.on_helm = ZERO, 0.0
        """An angular acceleration, and the share by which it replaces the attitude loops."""
        self.upcoming = ZERO
        """The direction of the next push, if the thrusters are to turn to it now."""
        self._thrust = self._delivered = self._parked_for = 0.0
        self.replan()

    def replan(self) -> None:
        """There is a new goal."""
        self._outings = 0

    @property
    def keeps_heading(self) -> bool:
        """Whether the attitude that was asked for has been given up."""
        return self._outings > _MOST_OUTINGS or not self.engine.pivots

    @property
    def on_station(self) -> bool:
        """Whether the vehicle has come as near to its goal as it will."""
        return self.parked

    def update(self, dt: float, now: Underway, goal: Target) -> None:
        """`goal.position` is the offset from the centre of mass."""
        engine, nose = self.engine, now.nose
        ahead = now.velocity.dot(nose)
        drag = (engine.linear + engine.quadratic * abs(ahead)) * ahead - now.disturbance.dot(nose)
        # Predict across the latency, since a new thrust shows only then.
        velocity = now.velocity + nose * ((self._delivered - drag) * engine.latency)
        relative = velocity - goal.velocity
        offset = goal.position and goal.position - relative * engine.latency
        thrust = self._steer(now._replace(velocity=velocity), goal._replace(position=offset), drag)

        self._parked_for = self._parked_for + dt if self.parked else 0.0
        self._thrust += (thrust - self._thrust) * dt / (_SMOOTHING * engine.latency + dt)
        self._delivered += (self._thrust - self._delivered) * dt / (engine.latency + dt)
        self.push = nose * (self._thrust - drag)  # The controller adds the drag again.
        if engine.sideways and offset is not None:
            sidestep = self._sidestep(offset, relative).without(nose)
            self.push += sidestep.limited(_SIDE_EFFORT * engine.sideways)

    def _steer(self, now: Underway, goal: Target, drag: float) -> float:
        """Set `direction` and `parked`. Returns the thrust along the nose, as an acceleration, of
        which `drag` would keep the speed."""
        raise NotImplementedError

    def _set_out(self) -> None:
        """Leave the place where it was parked."""
        self._outings += self._parked_for > _SETTLED * self.engine.quarter_turn
        self.parked = False

    def _sidestep(self, offset: Vector, velocity: Vector) -> Vector:
        """Side thrusters, however weak, keep the vehicle on the line, and then move it home."""
        distance, gain = offset.norm(), self.engine.gain / 2
        closing = velocity.dot(offset) / (distance**2 + self.radius**2)
        if self.parked:
            closing = min(gain / 4, sqrt(self.engine.sideways / (2 * distance + EPSILON)))
        return (offset * closing - velocity) * gain


def angle_between(a: Vector, b: Vector) -> float:
    return acos(clamp(a.dot(b), -1.0, 1.0))
