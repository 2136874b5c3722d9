"""Turn to thrust: get there with an engine that pushes along one line."""

from enum import Enum, auto
from math import acos, copysign, hypot, inf, pi, sqrt

from pid_thrust.geometry import (
    ZERO,
    Vector,
    add,
    add_scaled,
    apply,
    clamp,
    cross,
    dot,
    scale,
    subtract,
    unit,
)
from pid_thrust.guidance.braking import turnover
from pid_thrust.guidance.engine import Engine, Way
from pid_thrust.signals import Motion

_MOST_CRAB = 0.7
"""The tangent of the angle by which the nose leaves the line, to cancel drift while it brakes."""


class Phase(Enum):
    DRIVE = auto()
    COAST = auto()
    BRAKE = auto()
    PARKED = auto()


class Pointer:
    """Gives `direction`, for the nose, and `push`, an acceleration. Both are in the world frame.

    Within `radius` of the goal it parks and has no direction, so that it does not circle.
    """

    engine: Engine
    radius: float

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.phase, self.push, self.outings = Phase.PARKED, ZERO, 0
        self.direction: Vector | None = None
        self._way: Way | None = None
        self._line = ZERO
        self._thrust = self._arrived = self._plan = self._extra_drag = self._swept = (
            self._escape
        ) = 0.0
        self._parked_for, self._current, self.stems = 0.0, ZERO, False
        self._velocity: Vector | None = None

    def replan(self) -> None:
        """There is a new goal."""
        self._way, self.outings, self._swept, self._escape = None, 0, 0.0, 0.0
        if self.phase is not Phase.PARKED:
            self.phase = Phase.DRIVE

    def advance(
        self,
        dt: float,
        motion: Motion,
        offset: Vector | None,
        velocity: Vector,
        goal_velocity: Vector,
        goal_acceleration: Vector,
    ) -> None:
        """`offset` and `velocity` are of the centre of mass. All four are level if it only yaws."""
        engine = self.engine
        nose = apply(motion.rotation_world_body, engine.nose)
        if engine.flat:
            nose = unit((nose[0] or 1e-9, nose[1], 0.0))
        ahead = dot(velocity, nose)
        drag = modelled = (engine.linear + engine.quadratic * abs(ahead)) * ahead
        if engine.linear or engine.quadratic:
            drag += self._unforeseen(dt, velocity, nose, drag)
        # Where it will be by the time that a new thrust shows.
        velocity = add_scaled(velocity, nose, (self._arrived - drag) * engine.latency)
        relative = subtract(velocity, goal_velocity)
        if offset is not None:
            offset = add_scaled(offset, relative, -engine.latency)
        under_way = engine.grip * hypot(*goal_velocity) + engine.quarter_turn * hypot(
            *goal_acceleration
        )
        if engine.grip > 1.0:
            self._feel_current(dt, velocity, nose, hypot(*offset or ZERO))
        if offset is None or under_way * engine.quarter_turn > self.radius or self.stems:
            wanted = self._pursue(offset or ZERO, nose, velocity, goal_velocity, goal_acceleration)
        else:
            wanted = self._approach(offset, relative, nose)

        self._parked_for = self._parked_for + dt if self.phase is Phase.PARKED else 0.0
        thrust = dot(wanted, nose) + drag
        slows = thrust * ahead < 0.0 and (
            engine.grip > 1.0 or engine.backward or self.phase is Phase.BRAKE
        )
        if self.direction is not None and not slows:
            least = 0.3 if engine.grip > 1.0 else 0.9 if engine.sideways else 0.96
            thrust *= clamp((dot(self.direction, nose) - least) / (0.997 - least), 0.0, 1.0)
        # Braking is planned within the effort, and may take the rest to make up for errors.
        most = 1 / engine.effort if self.phase is Phase.BRAKE else 1.0
        thrust = clamp(thrust, -most * engine.backward, most * engine.forward)
        if self.phase is Phase.COAST:
            thrust = 0.0
        self._thrust += (thrust - self._thrust) * dt / (0.3 * engine.latency + dt)
        self._arrived += (self._thrust - self._arrived) * dt / (engine.latency + dt)
        self.push = scale(nose, self._thrust - modelled)  # Control adds the model's drag again.
        if engine.sideways and offset is not None:
            self.push = add(self.push, self._sidestep(offset, relative, nose))

    def _sidestep(self, offset: Vector, velocity: Vector, nose: Vector) -> Vector:
        """Side thrusters, however weak, keep it on the line, and near the goal move it there."""
        engine, distance = self.engine, hypot(*offset)
        gain = 0.5 * engine.gain
        closing = min(gain / 4, (engine.sideways / (2 * distance + 1e-9)) ** 0.5)
        if self.phase is not Phase.PARKED:
            closing = dot(velocity, offset) / (distance**2 + self.radius**2)
        push = scale(subtract(scale(offset, closing), velocity), gain)
        push = add_scaled(push, nose, -dot(push, nose))
        return scale(push, 0.7 * engine.sideways / max(hypot(*push), 0.7 * engine.sideways))

    def _unforeseen(self, dt: float, velocity: Vector, nose: Vector, drag: float) -> float:
        """The drag that the model misses, as in a current, from how the speed has been changing."""
        gained = dot(subtract(velocity, self._velocity or velocity), nose)
        self._velocity, rate = velocity, 0.25 * self.engine.gain
        missed = (self._arrived - drag - self._extra_drag) * dt - gained
        most = self.engine.forward
        self._extra_drag = clamp(self._extra_drag + missed * rate / (1 + rate * dt), -most, most)
        return self._extra_drag

    def _feel_current(self, dt: float, velocity: Vector, nose: Vector, distance: float) -> None:
        """Near its goal, a boat stems a current that would sweep it off during a turn."""
        engine, ahead = self.engine, dot(velocity, nose)
        slope = engine.linear + engine.quadratic * max(2 * abs(ahead), 0.2) + 1e-9
        felt = add_scaled(velocity, nose, -ahead - self._extra_drag / slope)
        # At speed, slip and errors in the model swamp it.
        trust = (self.phase is not Phase.BRAKE) / (1 + (ahead / (0.1 * engine.tops[0])) ** 2)
        self._current = add_scaled(
            self._current, subtract(felt, self._current), trust * dt / (2.0 + dt)
        )
        drift = hypot(*self._current) * engine.quarter_turn
        near = distance < max(engine.size, self.radius) * (6.0 if self.stems else 1.0)
        self.stems = near and drift > self.radius * (0.7 if self.stems else 1.5)

    def _circling(self, line: Vector, distance: float) -> bool:
        """One that cannot turn on the spot may have the goal inside its turning circle. It then
        runs straight until there is room to come round."""
        self._swept += hypot(*cross(line, self._line)) * copysign(1.0, cross(line, self._line)[2])
        if abs(self._swept) > 1.5 * pi:
            self._swept, self._escape = 0.0, 3 * distance
        if distance > self._escape:
            self._escape = 0.0
        return bool(self._escape)

    def _approach(self, offset: Vector, velocity: Vector, nose: Vector) -> Vector:
        """The acceleration that it wants, on the way to a goal that is at rest or coasts."""
        engine, distance = self.engine, hypot(*offset)
        if self.phase is Phase.PARKED:
            drifts = 1 / (1 / engine.half_turn + engine.grip / engine.quarter_turn)
            if hypot(*add_scaled(offset, velocity, -drifts)) < self.radius:
                self.direction = None
                # Along its nose it can still hold its place, gently enough not to set it drifting.
                closing = (
                    0.1
                    * engine.gain
                    * (engine.grip > 1.0 or engine.backward * engine.sideways > 0.0)
                )
                return scale(add_scaled(velocity, offset, -closing), -engine.gain * engine.holds)
            self.phase, self._way = Phase.DRIVE, None
            self.outings += self._parked_for > 0.1 * engine.quarter_turn
            self._swept = self._escape = 0.0
        if (
            engine.grip > 1.0
            and self.phase is Phase.DRIVE
            and distance > 1e-9
            and self._circling(unit(offset), distance)
        ):
            self.direction, self._line = nose, unit(offset)
            return scale(nose, 0.5 * engine.forward)
        speed = hypot(*velocity)
        # In the last moments the bearing swings about, and the nose could not follow.
        if self.phase is not Phase.BRAKE or distance > max(
            self.radius, 0.35 * speed * engine.quarter_turn
        ):
            self._line = unit(offset) if distance > 1e-9 else nose
        line = self._line
        abeam = self._way and engine.grip > 1.0 and self._way.sign * dot(line, nose) < -0.2
        if self._way is None or (abeam and self.phase is Phase.DRIVE):
            self._way = engine.best_way(distance, acos(clamp(dot(line, nose), -1.0, 1.0)))
        way, left, closing = self._way, dot(offset, line), dot(velocity, line)
        drift = add_scaled(velocity, line, -closing)
        allowed = engine.stoppable(way, left - closing / engine.gain / 2)
        self._change_phase(way, distance, closing, allowed, hypot(*drift))

        if self.phase is Phase.DRIVE:
            # A bearing that swings faster than the nose can follow would end in an orbit.
            swing = hypot(*drift) * engine.quarter_turn / (max(distance, 1e-9) * (1 + engine.grip))
            allowed *= clamp(1.5 - 3 * swing, 0.05, 1.0)
            if engine.grip > 1.0:  # It must have come round by the time that it is there.
                astray = acos(clamp(way.sign * dot(line, nose), -1.0, 1.0))
                allowed = min(allowed, distance / (engine.quarter_turn * astray + 1e-9))
            # Point along the velocity that is still to be gained before the turn-over.
            ahead = turnover(max(left, 0.0), way.drive, way.brake + 1e-9, closing)
            peak = min(sqrt(closing**2 + 2 * way.drive * max(ahead, 0.0)), allowed, 2 * way.top)
            onward = max(peak - closing, 0.0) + (0.3 + engine.grip) * peak + 1e-9
            self.direction = scale(unit(add_scaled(scale(line, onward), drift, -2.5)), way.sign)
            error = subtract(scale(line, min(allowed, way.top)), velocity)
            most = way.drive if engine.grip < 1.0 and closing > hypot(*drift) else inf
            return scale(error, min(engine.gain, most / (hypot(*error) + 1e-9)))
        if self.phase is Phase.PARKED:
            return ZERO
        # The steady braking that ends on the goal, and proportional navigation across the line.
        need = closing**2 / (2 * max(left - 0.7 * closing / engine.gain, 1e-9))
        sideways = scale(drift, -4 * need / max(closing, 1e-9))
        if self.phase is Phase.COAST and hypot(need, *sideways) > self._plan:
            self.phase = Phase.BRAKE
        if engine.grip > 1.0 and not way.flips:
            aim = add_scaled(
                line, drift, -1 / (engine.grip * max(closing, self.radius / engine.quarter_turn))
            )
            self.direction = scale(unit(aim), way.sign)
        elif (
            distance > max(self.radius, 0.35 * speed * engine.quarter_turn)
            or self.phase is Phase.COAST
        ):
            crab = min(1 / max(need, 1e-9), _MOST_CRAB / max(hypot(*sideways), 1e-9))
            self.direction = scale(
                unit(add_scaled(line, sideways, -crab)), -1.0 if way.flips else way.sign
            )
        return scale(line, -min(need, engine.gain * closing))

    def _change_phase(
        self, way: Way, distance: float, closing: float, allowed: float, drift: float
    ) -> None:
        engine = self.engine
        slow = self.radius * (
            0.25 * engine.gain
            if engine.grip > 1.0 or (engine.holds and engine.sideways)
            else 0.005 / engine.half_turn
        )
        if self.phase is Phase.DRIVE:
            # One that has begun to go round its goal will come no nearer.
            near = self.radius * (1.0 if abs(self._swept) > pi / 2 else 0.5)
            if closing > allowed and closing > drift:
                self.phase = Phase.COAST if way.flips else Phase.BRAKE
                self._plan = 0.85 * min(way.brake, closing * engine.gain / 3)
            elif distance < near and hypot(closing, drift) < slow:
                self.phase = Phase.PARKED
        elif distance < self.radius and closing < slow:
            self.phase = Phase.PARKED
        elif (
            closing < 0.0
            or (distance > self.radius and closing < 0.5 * allowed)
            or (closing < drift and distance > self.radius)
        ):
            self.phase, self._way = Phase.DRIVE, None if closing < 0.0 else way

    def _pursue(
        self,
        offset: Vector,
        nose: Vector,
        velocity: Vector,
        goal_velocity: Vector,
        goal_acceleration: Vector,
    ) -> Vector:
        """The acceleration that it wants, while its goal or a current keeps it under way."""
        engine, distance = self.engine, hypot(*offset)
        self.phase, self._way = Phase.DRIVE, None
        slow = 1.5 / engine.quarter_turn
        brake = max(engine.backward, 0.3 * engine.forward)
        closing = min(slow * (0.3 + 0.15 * min(engine.grip, 3.0)), sqrt(brake / (distance + 1e-9)))
        wanted = add_scaled(goal_velocity, offset, closing)
        if (speed := hypot(*wanted)) > engine.tops[0]:
            wanted = scale(wanted, engine.tops[0] / speed)
        error = subtract(wanted, velocity)
        through = subtract(wanted, self._current) if self.stems else wanted
        force = add(
            add_scaled(scale(through, engine.grip / engine.quarter_turn), error, slow),
            goal_acceleration,
        )
        if engine.grip > 1.0 and hypot(*through) > 1e-9:
            line = unit(through)  # A boat slows down by easing off, and does not turn round for it.
            force = add_scaled(force, line, max(-slow * dot(error, line), 0.0))
        if self.stems and engine.backward and goal_velocity == ZERO and dot(force, nose) < 0.0:
            force = scale(force, -1.0)
        self.direction = unit(force) if hypot(*force) > 0.05 * self.radius * slow**2 else None
        return add_scaled(goal_acceleration, error, engine.gain if engine.grip > 1.0 else slow)
