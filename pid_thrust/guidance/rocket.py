"""The law for a vehicle with little sideways drag, which keeps its velocity when it turns."""

from pid_thrust.geometry import Vector
from pid_thrust.guidance.thrust_direction import Approach, Phase, ThrustDirection
from pid_thrust.guidance.tracks import Target
from pid_thrust.model.engine import Manoeuvre

_ALIGNED, _ALIGNED_WITH_SIDE_THRUST = 0.96, 0.9
"""Cosines. Thrust that is further off would leave more drift than can be taken out."""
_CREEP = 0.005
"""Of the radius, in the time of a half turn: the drift of one that parks with no means to stop."""


class RocketLaw(ThrustDirection):
    def _least_alignment(self, slowing: bool) -> float | None:
        if slowing and (self.engine.backward or self.phase is Phase.BRAKE):
            return None
        return _ALIGNED_WITH_SIDE_THRUST if self.engine.sideways else _ALIGNED

    def _keeps_station(self) -> bool:
        return bool(self.engine.backward and self.engine.sideways)

    def _parks_within(self) -> tuple[float, float]:
        engine, (near, slow) = self.engine, super()._parks_within()
        can_stop = engine.holds and engine.sideways
        return near, slow if can_stop else _CREEP * self.radius / engine.half_turn

    def _drive(self, way: Manoeuvre, now: Approach, allowed: float) -> Vector:
        wanted = super()._drive(way, now, allowed)
        return wanted.limited(way.drive) if now.closing > now.drift.norm() else wanted

    def _pursue(self, goal: Target, velocity: Vector, nose: Vector, current: Vector) -> Vector:
        wanted, error, gain = self._pursuit(goal, velocity)
        acceleration = goal.acceleration + error * gain
        drag = wanted * (self.engine.grip / self.engine.quarter_turn)
        self._point_along(acceleration + drag, gain)
        return acceleration
