"""Turn to thrust: what boats and rockets share in getting somewhere on an engine with one line.

A move is bang-bang: drive, coast while turning round if that is needed, brake, and park.
"""

from enum import Enum, auto
from math import acos, hypot, sqrt
from typing import NamedTuple

from pid_thrust.geometry import ZERO, Rotation, Vector, clamp
from pid_thrust.guidance.tracks import Target
from pid_thrust.model.braking import turnover
from pid_thrust.model.engine import FLIP_MARGIN, Engine, Manoeuvre

_ON_HEADING = 0.997
"""The cosine of the pointing error (4°) up to which the engine gives all that is asked."""
_MOST_CRAB, _NAVIGATION = 0.7, 4.0
"""While braking: the tangent of the largest crab angle, and the proportional navigation gain."""
_DRIFT_GAIN, _ONWARD = 2.5, 0.3
"""While driving, the nose weighs drift by the first, against the second times the peak speed."""
_LAST_MOMENTS = 0.35
"""In quarter turns before arrival. The bearing then swings faster than the nose could follow."""
_SIDE_EFFORT = 0.7
_SMOOTHING, _BRAKING_LAG = 0.3, 0.7
"""The lag on the thrust, in latencies; and the lag of braking, in speed-loop time constants."""
_STATION_KEEPING = 0.1
"""A bandwidth, as a fraction of the speed loop's."""
_MOST_OUTINGS, _SETTLED = 1, 0.1
"""Pushed off its goal more often than this, each time after being parked for that fraction of a
quarter turn, the vehicle keeps the heading that holds it there."""
_EPSILON = 1e-9


class Phase(Enum):
    DRIVE = auto()
    COAST = auto()
    BRAKE = auto()
    PARKED = auto()


class Approach(NamedTuple):
    """The motion relative to the goal, split along the line of sight."""

    distance: float
    line: Vector
    left: float
    closing: float
    drift: Vector
    nose: Vector


class ThrustDirection:
    """Gives `direction`, for the nose, and `push`, an acceleration. Both are in the world frame.

    Within `radius` of the goal it parks and has no direction, so that the vehicle does not circle.
    """

    engine: Engine
    radius: float

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.phase, self.push, self._line = Phase.PARKED, ZERO, ZERO
        self.direction: Vector | None = None
        self._thrust = self._delivered = self._braking = self._parked_for = 0.0
        self.replan()

    def replan(self) -> None:
        """There is a new goal."""
        self._manoeuvre: Manoeuvre | None = None
        self._outings = 0
        if self.phase is not Phase.PARKED:
            self.phase = Phase.DRIVE

    @property
    def keeps_heading(self) -> bool:
        """Whether the attitude that was asked for has been given up."""
        return self._outings > _MOST_OUTINGS

    def update(
        self,
        dt: float,
        attitude: Rotation,
        velocity: Vector,
        goal: Target,
        current: Vector,
        disturbance: Vector,
    ) -> None:
        """`goal.position` is the offset from the centre of mass, whose `velocity` this is."""
        engine, nose = self.engine, attitude @ self.engine.nose
        if engine.flat:
            nose = Vector(nose.x or _EPSILON, nose.y, 0.0).unit()
        ahead = velocity.dot(nose)
        drag = (engine.linear + engine.quadratic * abs(ahead)) * ahead - disturbance.dot(nose)
        # Predict across the latency, since a new thrust shows only then.
        velocity += nose * ((self._delivered - drag) * engine.latency)
        relative = velocity - goal.velocity
        offset = goal.position and goal.position - relative * engine.latency
        swept = engine.grip * goal.velocity.norm() + engine.quarter_turn * goal.acceleration.norm()
        stems = self._stems(current, (offset or ZERO).norm())
        if offset is None or swept * engine.quarter_turn > self.radius or stems:
            self.phase, self._manoeuvre = Phase.DRIVE, None
            wanted = self._pursue(goal._replace(position=offset), velocity, nose, current)
        else:
            wanted = self._approach(offset, relative, nose)
        self._parked_for = self._parked_for + dt if self.phase is Phase.PARKED else 0.0
        self._throttle(dt, wanted.dot(nose) + drag, nose, ahead)
        self.push = nose * (self._thrust - drag)  # The controller adds the drag again.
        if engine.sideways and offset is not None:
            sidestep = self._sidestep(offset, relative).without(nose)
            self.push += sidestep.limited(_SIDE_EFFORT * engine.sideways)

    def _throttle(self, dt: float, thrust: float, nose: Vector, ahead: float) -> None:
        engine = self.engine
        if self.direction is not None:
            least = self._least_alignment(slowing=thrust * ahead < 0.0)
            if least is not None:
                aligned = (self.direction.dot(nose) - least) / (_ON_HEADING - least)
                thrust *= clamp(aligned, 0.0, 1.0)
        # Braking is planned within the effort, and may take the rest to make up for errors.
        most = {Phase.BRAKE: 1 / engine.effort, Phase.COAST: 0.0}.get(self.phase, 1.0)
        thrust = clamp(thrust, -most * engine.backward, most * engine.forward)
        self._thrust += (thrust - self._thrust) * dt / (_SMOOTHING * engine.latency + dt)
        self._delivered += (self._thrust - self._delivered) * dt / (engine.latency + dt)

    def _sidestep(self, offset: Vector, velocity: Vector) -> Vector:
        """Side thrusters, however weak, keep the vehicle on the line, and then move it home."""
        distance, gain = offset.norm(), self.engine.gain / 2
        closing = velocity.dot(offset) / (distance**2 + self.radius**2)
        if self.phase is Phase.PARKED:
            closing = min(gain / 4, sqrt(self.engine.sideways / (2 * distance + _EPSILON)))
        return (offset * closing - velocity) * gain

    def _approach(self, offset: Vector, velocity: Vector, nose: Vector) -> Vector:
        """The acceleration to have, on the way to a goal that is at rest or coasts."""
        engine, distance = self.engine, offset.norm()
        if self.phase is Phase.PARKED:
            coasts_for = 1 / (1 / engine.half_turn + engine.grip / engine.quarter_turn)
            if (offset - velocity * coasts_for).norm() < self.radius:
                # Along its nose it can still hold its place, gently enough not to set it drifting.
                self.direction = None
                closing = _STATION_KEEPING * engine.gain * self._keeps_station()
                return (offset * closing - velocity) * (engine.gain * engine.holds)
            outings = self._outings + (self._parked_for > _SETTLED * engine.quarter_turn)
            self.replan()
            self.phase, self._outings = Phase.DRIVE, outings
        if self.phase is Phase.DRIVE and (escape := self._escape(offset, nose)):
            return escape
        steers = distance > max(self.radius, _LAST_MOMENTS * velocity.norm() * engine.quarter_turn)
        if steers or self.phase is not Phase.BRAKE:
            self._line = offset / distance if distance > _EPSILON else nose
        line = self._line
        closing, drift = velocity.dot(line), velocity.without(line)
        now = Approach(distance, line, offset.dot(line), closing, drift, nose)
        if self._manoeuvre is None or self._misses(self._manoeuvre, now):
            self._manoeuvre = engine.quickest(distance, angle_between(line, nose))
        way = self._manoeuvre
        allowed = engine.stoppable(way, now.left - now.closing / engine.gain / 2)
        self._change_phase(way, now, allowed)
        if self.phase is Phase.DRIVE:
            return self._drive(way, now, allowed)
        return ZERO if self.phase is Phase.PARKED else self._brake(way, now, steers)

    def _change_phase(self, way: Manoeuvre, now: Approach, allowed: float) -> None:
        closing, drift, inside = now.closing, now.drift.norm(), now.distance < self.radius
        near, slow = self._parks_within()
        if self.phase is Phase.DRIVE:
            if closing > allowed and closing > drift:
                self.phase = Phase.COAST if way.flips else Phase.BRAKE
                self._braking = FLIP_MARGIN * min(way.brake, closing * self.engine.gain / 3)
            elif now.distance < near and hypot(closing, drift) < slow:
                self.phase = Phase.PARKED
        elif inside and closing < slow:
            self.phase = Phase.PARKED
        elif closing < 0.0 or (not inside and closing < max(allowed / 2, drift)):
            self.phase, self._manoeuvre = Phase.DRIVE, None if closing < 0.0 else way

    def _drive(self, way: Manoeuvre, now: Approach, allowed: float) -> Vector:
        """Point along the velocity that is still to be gained before the turn-over."""
        engine, closing = self.engine, now.closing
        # A bearing that swings faster than the nose can follow would end in an orbit.
        bearing_rate = now.drift.norm() / max(now.distance, _EPSILON)
        swing = bearing_rate * engine.quarter_turn / (1 + engine.grip)
        allowed = min(allowed * clamp(1.5 - 3 * swing, 0.05, 1.0), self._speed_limit(way, now))
        run = turnover(max(now.left, 0.0), way.drive, way.brake + _EPSILON, closing)
        peak = min(sqrt(closing**2 + 2 * way.drive * max(run, 0.0)), allowed, 2 * way.top)
        onward = max(peak - closing, 0.0) + (_ONWARD + engine.grip) * peak + _EPSILON
        self.direction = (now.line * onward - now.drift * _DRIFT_GAIN).unit() * way.sign
        return (now.line * (min(allowed, way.top) - closing) - now.drift) * engine.gain

    def _brake(self, way: Manoeuvre, now: Approach, steers: bool) -> Vector:
        """The steady braking that ends on the goal, and proportional navigation across the line."""
        gain, closing = self.engine.gain, now.closing
        need = closing**2 / (2 * max(now.left - _BRAKING_LAG * closing / gain, _EPSILON))
        across = now.drift * (-_NAVIGATION * need / max(closing, _EPSILON))
        if self.phase is Phase.COAST and hypot(need, *across) > self._braking:
            self.phase = Phase.BRAKE
        if steers or self.phase is Phase.COAST:
            crab = (across / max(need, _EPSILON)).limited(_MOST_CRAB)
            self.direction = (now.line - crab).unit() * (-1.0 if way.flips else way.sign)
        return now.line * -min(need, gain * closing)

    def _pursuit(self, goal: Target, velocity: Vector) -> tuple[Vector, Vector, float]:
        """Toward a goal that stays under way: the velocity to have, its error, and a gain."""
        engine, offset = self.engine, goal.position or ZERO
        gain, brake = 1.5 / engine.quarter_turn, max(engine.backward, _ONWARD * engine.forward)
        closing = gain * _ONWARD * (1 + min(engine.grip, 3.0) / 2)
        closing = min(closing, sqrt(brake / (offset.norm() + _EPSILON)))
        wanted = (goal.velocity + offset * closing).limited(engine.tops[0])
        return wanted, wanted - velocity, gain

    def _point_along(self, push: Vector, gain: float) -> None:
        """A push that an error of a twentieth of the radius would cause is not worth a turn."""
        self.direction = push.unit() if push.norm() > self.radius / 20 * gain**2 else None

    # What a boat and a rocket do differently.

    def _keeps_station(self) -> bool:
        """Whether the vehicle, parked, closes on the goal along its nose."""
        return True

    def _parks_within(self) -> tuple[float, float]:
        """The distance, if it is still driving, and the speed."""
        return self.radius / 2, self.radius * self.engine.gain / 4

    def _least_alignment(self, slowing: bool) -> float | None:
        """The cosine of the pointing error at which thrust begins; None if any will do."""
        raise NotImplementedError

    def _pursue(self, goal: Target, velocity: Vector, nose: Vector, current: Vector) -> Vector:
        raise NotImplementedError

    def _stems(self, current: Vector, distance: float) -> bool:
        return False

    def _escape(self, offset: Vector, nose: Vector) -> Vector | None:
        return None

    def _misses(self, way: Manoeuvre, now: Approach) -> bool:
        return False

    def _speed_limit(self, way: Manoeuvre, now: Approach) -> float:
        return float("inf")


def angle_between(a: Vector, b: Vector) -> float:
    return acos(clamp(a.dot(b), -1.0, 1.0))
