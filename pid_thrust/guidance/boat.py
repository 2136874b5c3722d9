"""The law for a vehicle with a keel, which goes where it points (line-of-sight guidance)."""

from math import copysign, pi

from pid_thrust.geometry import Vector
from pid_thrust.guidance.thrust_direction import Approach, Phase, ThrustDirection, angle_between
from pid_thrust.guidance.tracks import Target
from pid_thrust.model.engine import Manoeuvre

_ALIGNED, _ABAFT = 0.3, -0.2
"""Cosines: where thrust begins, and where the goal has gone so far aft that the plan is void."""
_ORBIT, _ROOM = 1.5 * pi, 3.0
"""After the bearing has swept this many rad, the boat runs out to that many times its distance."""
_STEM_FROM, _STEM_UNTIL = (1.0, 1.5), (6.0, 0.7)
"""Hysteresis on heading into a current: the distance in boat sizes, and the drift during a quarter
turn in parking radii."""


class BoatLaw(ThrustDirection):
    def restart(self) -> None:
        super().restart()
        self._stemming = False

    def replan(self) -> None:
        super().replan()
        self._swept = self._run_out = 0.0

    @property
    def keeps_heading(self) -> bool:
        return self._stemming or super().keeps_heading

    def _least_alignment(self, slowing: bool) -> float | None:
        return None if slowing else _ALIGNED

    def _parks_within(self) -> tuple[float, float]:
        """A boat that has begun to go round its goal will come no nearer."""
        near, slow = super()._parks_within()
        return self.radius if abs(self._swept) > pi / 2 else near, slow

    def _stems(self, current: Vector, distance: float) -> bool:
        """Near its goal, a boat heads into a current that would sweep it off during a turn."""
        sizes, radii = _STEM_UNTIL if self._stemming else _STEM_FROM
        near = distance < sizes * max(self.engine.size, self.radius)
        self._stemming = near and current.norm() * self.engine.quarter_turn > radii * self.radius
        return self._stemming

    def _escape(self, offset: Vector, nose: Vector) -> Vector | None:
        """With the goal inside its turning circle, run straight until there is room to turn."""
        if not (distance := offset.norm()):
            return None
        turn = (offset / distance).cross(self._line)
        self._swept += copysign(turn.norm(), turn.z)
        if abs(self._swept) > _ORBIT:
            self._swept, self._run_out = 0.0, _ROOM * distance
        if distance > self._run_out:
            self._run_out = 0.0
            return None
        self.direction, self._line = nose, offset / distance
        return nose * (self.engine.forward / 2)

    def _misses(self, way: Manoeuvre, now: Approach) -> bool:
        return self.phase is Phase.DRIVE and way.sign * now.line.dot(now.nose) < _ABAFT

    def _speed_limit(self, way: Manoeuvre, now: Approach) -> float:
        """The boat must have come round by the time that it is there."""
        astray = angle_between(now.line * way.sign, now.nose)
        return now.distance / (self.engine.quarter_turn * astray + 1e-9)

    def _brake(self, way: Manoeuvre, now: Approach, steers: bool) -> Vector:
        """The keel turns the velocity with the nose, so the nose aims off against the drift."""
        wanted, engine = super()._brake(way, now, steers), self.engine
        if not way.flips:
            speed = max(now.closing, self.radius / engine.quarter_turn)
            self.direction = (now.line - now.drift / (engine.grip * speed)).unit() * way.sign
        return wanted

    def _pursue(self, goal: Target, velocity: Vector, nose: Vector, current: Vector) -> Vector:
        engine, (wanted, error, gain) = self.engine, self._pursuit(goal, velocity)
        through_water = wanted - current if self._stemming else wanted
        keel = engine.grip / engine.quarter_turn
        push = through_water * keel + error * gain + goal.acceleration
        if through_water.norm() > 1e-9:  # A boat slows by easing off, not by turning round.
            course = through_water.unit()
            push += course * max(-gain * error.dot(course), 0.0)
        if self._stemming and engine.backward and not any(goal.velocity) and push.dot(nose) < 0.0:
            push = -push  # Stern to the current will do.
        self._point_along(push, gain)
        return goal.acceleration + error * engine.gain
