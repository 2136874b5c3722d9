"""The law for a vehicle with little sideways drag, which keeps its velocity when it turns."""

from enum import Enum, auto
from math import hypot, sqrt
from typing import NamedTuple

from pid_thrust.geometry import ZERO, Vector, clamp
from pid_thrust.guidance.thrust_direction import EPSILON, ThrustDirection, Underway, angle_between
from pid_thrust.guidance.tracks import Target
from pid_thrust.model.braking import turnover
from pid_thrust.model.engine import FLIP_MARGIN, Manoeuvre

_ALIGNED, _ALIGNED_WITH_SIDE_THRUST = 0.96, 0.9
"""Cosines. Thrust that is further off would leave more drift than can be taken out."""
_ON_HEADING = 0.997
"""The cosine of the pointing error (4°) up to which the engine gives all that is asked."""
_MOST_CRAB, _NAVIGATION = 0.7, 4.0
"""While braking: the tangent of the largest crab angle, and the proportional navigation gain."""
_DRIFT_GAIN, _ONWARD = 2.5, 0.3
"""While driving, the nose weighs drift by the first, against the second times the peak speed."""
_LAST_MOMENTS = 0.35
"""In quarter turns before arrival. The bearing then swings faster than the nose could follow."""
_BRAKING_LAG = 0.7
"""In time constants of the speed loop."""
_STATION_KEEPING = 0.1
"""A bandwidth, as a fraction of the speed loop's."""
_CREEP = 0.005
"""Of the radius, in the time of a half turn: the drift of one that parks with no means to stop."""


class Phase(Enum):
    DRIVE = auto()
    COAST = auto()
    BRAKE = auto()


class Approach(NamedTuple):
    """The motion relative to the goal, split along the line of sight."""

    distance: float
    line: Vector
    left: float
    closing: float
    drift: Vector
    nose: Vector


class RocketLaw(ThrustDirection):
    """A move is bang-bang: drive, coast while turning round if that is needed, brake, and park."""

    def restart(self) -> None:
        self._line, self._braking = ZERO, 0.0
        super().restart()

    def replan(self) -> None:
        super().replan()
        self._phase = Phase.DRIVE
        self._manoeuvre: Manoeuvre | None = None

    def _steer(self, now: Underway, goal: Target, drag: float) -> float:
        engine, nose = self.engine, now.nose
        swept = engine.grip * goal.velocity.norm() + engine.quarter_turn * goal.acceleration.norm()
        if goal.position is None or swept * engine.quarter_turn > self.radius:
            self.parked, self._phase, self._manoeuvre = False, Phase.DRIVE, None
            wanted = self._pursue(goal, now.velocity)
        else:
            wanted = self._approach(goal.position, now.velocity - goal.velocity, nose)
        return self._throttle(wanted.dot(nose) + drag, nose, now.velocity.dot(nose))

    def _throttle(self, thrust: float, nose: Vector, ahead: float) -> float:
        engine, phase = self.engine, Phase.DRIVE if self.parked else self._phase
        stops = thrust * ahead < 0.0 and (engine.backward or phase is Phase.BRAKE)
        if self.direction is not None and not stops:
            least = _ALIGNED_WITH_SIDE_THRUST if engine.sideways else _ALIGNED
            thrust *= clamp((self.direction.dot(nose) - least) / (_ON_HEADING - least), 0.0, 1.0)
        # Braking is planned within the effort, and may take the rest to make up for errors.
        most = {Phase.BRAKE: 1 / engine.effort, Phase.COAST: 0.0}.get(phase, 1.0)
        return clamp(thrust, -most * engine.backward, most * engine.forward)

    def _approach(self, offset: Vector, velocity: Vector, nose: Vector) -> Vector:
        """The acceleration to have, on the way to a goal that is at rest or coasts."""
        engine, distance = self.engine, offset.norm()
        if self.parked:
            coasts_for = 1 / (1 / engine.half_turn + engine.grip / engine.quarter_turn)
            if (offset - velocity * coasts_for).norm() < self.radius:
                # Along its nose it can still hold its place, gently enough not to set it drifting.
                self.direction = None
                closing = _STATION_KEEPING * engine.gain * bool(engine.backward and engine.sideways)
                return (offset * closing - velocity) * (engine.gain * engine.holds)
            self._set_out()
            self._phase, self._manoeuvre = Phase.DRIVE, None
        steers = distance > max(self.radius, _LAST_MOMENTS * velocity.norm() * engine.quarter_turn)
        if steers or self._phase is not Phase.BRAKE:
            self._line = offset / distance if distance > EPSILON else nose
        line = self._line
        closing, drift = velocity.dot(line), velocity.without(line)
        now = Approach(distance, line, offset.dot(line), closing, drift, nose)
        if self._manoeuvre is None:
            self._manoeuvre = engine.quickest(distance, angle_between(line, nose))
        way = self._manoeuvre
        allowed = engine.stoppable(way, now.left - now.closing / engine.gain / 2)
        self._change_phase(way, now, allowed)
        if self.parked:
            return ZERO
        if self._phase is Phase.DRIVE:
            return self._drive(way, now, allowed)
        return self._brake(way, now, steers)

    def _change_phase(self, way: Manoeuvre, now: Approach, allowed: float) -> None:
        closing, drift, inside = now.closing, now.drift.norm(), now.distance < self.radius
        engine, slow = self.engine, self.radius * self.engine.gain / 4
        if not (engine.holds and engine.sideways):
            slow = _CREEP * self.radius / engine.half_turn
        if self._phase is Phase.DRIVE:
            if closing > allowed and closing > drift:
                self._phase = Phase.COAST if way.flips else Phase.BRAKE
                self._braking = FLIP_MARGIN * min(way.brake, closing * self.engine.gain / 3)
            elif now.distance < self.radius / 2 and hypot(closing, drift) < slow:
                self.parked = True
        elif inside and closing < slow:
            self.parked = True
        elif closing < 0.0 or (not inside and closing < max(allowed / 2, drift)):
            self._phase, self._manoeuvre = Phase.DRIVE, None if closing < 0.0 else way

    def _drive(self, way: Manoeuvre, now: Approach, allowed: float) -> Vector:
        """Point along the velocity that is still to be gained before the turn-over."""
        engine, closing = self.engine, now.closing
        allowed *= engine.without_orbit(now.line * now.distance, now.drift)
        run = turnover(max(now.left, 0.0), way.drive, way.brake + EPSILON, closing)
        peak = min(sqrt(closing**2 + 2 * way.drive * max(run, 0.0)), allowed, 2 * way.top)
        onward = max(peak - closing, 0.0) + (_ONWARD + engine.grip) * peak + EPSILON
        self.direction = (now.line * onward - now.drift * _DRIFT_GAIN).unit() * way.sign
        wanted = (now.line * (min(allowed, way.top) - closing) - now.drift) * engine.gain
        return wanted.limited(way.drive) if closing > now.drift.norm() else wanted

    def _brake(self, way: Manoeuvre, now: Approach, steers: bool) -> Vector:
        """The steady braking that ends on the goal, and proportional navigation across the line."""
        gain, closing = self.engine.gain, now.closing
        need = closing**2 / (2 * max(now.left - _BRAKING_LAG * closing / gain, EPSILON))
        across = now.drift * (-_NAVIGATION * need / max(closing, EPSILON))
        if self._phase is Phase.COAST and hypot(need, *across) > self._braking:
            self._phase = Phase.BRAKE
        if steers or self._phase is Phase.COAST:
            crab = (across / max(need, EPSILON)).limited(_MOST_CRAB)
            self.direction = (now.line - crab).unit() * (-1.0 if way.flips else way.sign)
        return now.line * -min(need, gain * closing)

    def _pursue(self, goal: Target, velocity: Vector) -> Vector:
        """The acceleration to have, after a goal that stays under way."""
        engine, offset = self.engine, goal.position or ZERO
        gain, brake = 1.5 / engine.quarter_turn, max(engine.backward, _ONWARD * engine.forward)
        closing = gain * _ONWARD * (1 + min(engine.grip, 3.0) / 2)
        closing = min(closing, sqrt(brake / (offset.norm() + EPSILON)))
        wanted = (goal.velocity + offset * closing).limited(engine.tops[0])
        acceleration = goal.acceleration + (wanted - velocity) * gain
        push = acceleration + wanted * (engine.grip / engine.quarter_turn)
        # A push that an error of a twentieth of the radius would cause is not worth a turn.
        self.direction = push.unit() if push.norm() > self.radius / 20 * gain**2 else None
        return acceleration
