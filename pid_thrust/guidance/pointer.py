"""Turn to thrust: get there with an engine that pushes along one line."""

from enum import Enum, auto
from math import acos, hypot

from pid_thrust.geometry import (
    ZERO,
    Vector,
    add,
    add_scaled,
    apply,
    clamp,
    dot,
    scale,
    subtract,
    unit,
)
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
        self._thrust = self._arrived = self._plan = 0.0

    def replan(self) -> None:
        """There is a new goal."""
        self._way, self.outings = None, 0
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
        drag = (engine.linear + engine.quadratic * abs(ahead)) * ahead
        # Where it will be by the time that a new thrust shows.
        velocity = add_scaled(velocity, nose, (self._arrived - drag) * engine.latency)
        relative = subtract(velocity, goal_velocity)
        if offset is not None:
            offset = add_scaled(offset, relative, -engine.latency)
        under_way = engine.grip * hypot(*goal_velocity) + engine.quarter_turn * hypot(
            *goal_acceleration
        )
        if offset is None or under_way * engine.quarter_turn > self.radius:
            wanted = self._pursue(offset or ZERO, velocity, goal_velocity, goal_acceleration)
        else:
            wanted = self._approach(offset, relative, nose)

        thrust = dot(wanted, nose) + drag
        if self.direction is not None and not (engine.grip > 1.0 and thrust * ahead < 0.0):
            least = 0.3 if engine.grip > 1.0 else 0.9
            thrust *= clamp((dot(self.direction, nose) - least) / (0.995 - least), 0.0, 1.0)
        thrust = clamp(thrust, -engine.backward / 0.9, engine.forward)
        if self.phase is Phase.COAST:
            thrust = 0.0
        self._thrust += (thrust - self._thrust) * dt / (0.3 * engine.latency + dt)
        self._arrived += (self._thrust - self._arrived) * dt / (engine.latency + dt)
        self.push = scale(nose, self._thrust - drag)
        if engine.sideways and offset is not None and hypot(*offset) > self.radius:
            line = unit(offset)
            drift = add_scaled(relative, line, -dot(relative, line))
            drift = add_scaled(drift, nose, -dot(drift, nose))
            most = 0.5 * engine.sideways / max(hypot(*drift), 1e-9)
            self.push = add_scaled(self.push, drift, -min(0.5 * engine.gain, most))

    def _approach(self, offset: Vector, velocity: Vector, nose: Vector) -> Vector:
        """The acceleration that it wants, on the way to a goal that is at rest or coasts."""
        engine, distance = self.engine, hypot(*offset)
        if self.phase is Phase.PARKED:
            drifts = 1 / (1 / engine.half_turn + engine.grip / engine.quarter_turn)
            if hypot(*add_scaled(offset, velocity, -drifts)) < self.radius:
                self.direction = None
                return scale(velocity, -engine.gain * engine.holds)
            self.phase, self._way, self.outings = Phase.DRIVE, None, self.outings + 1
        speed = hypot(*velocity)
        # In the last moments the bearing swings about, and the nose could not follow.
        if self.phase is not Phase.BRAKE or distance > max(
            self.radius, 0.2 * speed * engine.quarter_turn
        ):
            self._line = unit(offset) if distance > 1e-9 else nose
        line = self._line
        if self._way is None:
            self._way = engine.best_way(distance, acos(clamp(dot(line, nose), -1.0, 1.0)))
        way, left, closing = self._way, dot(offset, line), dot(velocity, line)
        drift = add_scaled(velocity, line, -closing)
        allowed = engine.stoppable(way, left - closing / engine.gain / 2)
        self._change_phase(way, distance, closing, allowed, hypot(*drift))

        if self.phase is Phase.DRIVE:
            cruise = min(allowed, 2 * way.top)
            gained = add_scaled(
                scale(drift, -1.5),
                line,
                max(cruise - closing, 0.0) + (0.1 + engine.grip) * cruise + 1e-9,
            )
            self.direction = scale(unit(gained), way.sign)
            return scale(subtract(scale(line, min(allowed, way.top)), velocity), engine.gain)
        if self.phase is Phase.PARKED:
            return ZERO
        # The steady braking that ends on the goal, and proportional navigation across the line.
        need = closing**2 / (2 * max(left - closing / engine.gain / 4, 1e-9))
        sideways = scale(drift, -4 * need / max(closing, 1e-9))
        if self.phase is Phase.COAST and hypot(need, *sideways) > self._plan:
            self.phase = Phase.BRAKE
        if engine.grip > 1.0 and not way.flips:
            aim = add_scaled(
                line, drift, -1 / (engine.grip * max(closing, self.radius / engine.quarter_turn))
            )
            self.direction = scale(unit(aim), way.sign)
        elif (
            distance > max(self.radius, 0.2 * speed * engine.quarter_turn)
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
        slow = self.radius * (0.25 * engine.gain if engine.holds else 0.005 / engine.half_turn)
        if self.phase is Phase.DRIVE:
            if closing > allowed and closing > drift:
                self.phase = Phase.COAST if way.flips else Phase.BRAKE
                self._plan = 0.85 * min(way.brake, closing * engine.gain / 3)
            elif distance < 0.5 * self.radius and hypot(closing, drift) < slow:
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
        self, offset: Vector, velocity: Vector, goal_velocity: Vector, goal_acceleration: Vector
    ) -> Vector:
        """The acceleration that it wants, behind a goal that keeps it under way."""
        engine, distance = self.engine, hypot(*offset)
        self.phase, self._way = Phase.DRIVE, None
        slow = 1.5 / engine.quarter_turn
        brake = max(engine.backward, 0.3 * engine.forward)
        closing = min(
            slow * (0.3 + 0.15 * min(engine.grip, 3.0)), (brake / max(distance, 1e-9)) ** 0.5
        )
        wanted = add_scaled(goal_velocity, offset, closing)
        if (speed := hypot(*wanted)) > engine.tops[0]:
            wanted = scale(wanted, engine.tops[0] / speed)
        error = subtract(wanted, velocity)
        force = add(
            add_scaled(scale(wanted, engine.grip / engine.quarter_turn), error, slow),
            goal_acceleration,
        )
        if engine.grip > 1.0 and speed > 1e-9:
            line = unit(wanted)  # A boat slows down by easing off, and does not turn round for it.
            force = add_scaled(force, line, max(-slow * dot(error, line), 0.0))
        self.direction = unit(force) if hypot(*force) > 0.05 * self.radius * slow**2 else None
        return add_scaled(goal_acceleration, error, engine.gain if engine.grip > 1.0 else slow)
