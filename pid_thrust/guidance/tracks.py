"""The reference's position and its attitude, each on its way to a goal."""

from math import hypot

from pid_thrust.geometry import (
    IDENTITY,
    UP,
    ZERO,
    Matrix,
    Quaternion,
    Vector,
    about,
    add,
    add_scaled,
    apply_transposed,
    clamp,
    compose,
    dot,
    heading_between,
    matrix_of,
    rotate,
    scale,
    subtract,
    swapped,
    turn_between,
    turned,
)
from pid_thrust.guidance.pace import Pace
from pid_thrust.guidance.shaper import Shaper
from pid_thrust.signals import Motion

_THERE = 1e-4
"""In m or rad. This near its goal the reference comes to rest, and then costs nothing."""


class Travel:
    """The position part. With no `goal` it follows a velocity."""

    def __init__(self, planar: bool) -> None:
        self.shaper = Shaper()
        self.position = ZERO
        self.goal: Vector | None = None
        self.goal_velocity = self.goal_acceleration = ZERO
        self._planar = planar
        self._unknown: tuple[int, ...] = ()
        self._rests_at: Vector | None = None

    def restart(self, motion: Motion) -> None:
        self.position, self._rests_at = motion.position, None
        self.shaper.restart(self._flat(rotate(motion.orientation, motion.velocity_body)))

    def stop(self, rotation: Matrix) -> None:
        self.goal = add(self.position, self.shaper.stopping_offset(rotation))
        self.goal_velocity = self.goal_acceleration = ZERO

    def follow_goal(self, dt: float, motion: Motion) -> None:
        """Move the goal on. An axis with no position has none, and holds when it has one again."""
        if self.goal is not None and self.goal_velocity is not ZERO:
            self.goal = add_scaled(self.goal, self.goal_velocity, dt)
        if self._planar or self._unknown or motion.unknown_position:
            axes = (*self._unknown, *motion.unknown_position, *([2] if self._planar else []))
            self._unknown = motion.unknown_position
            self.position = swapped(self.position, motion.position, axes)
            if self.goal is not None:
                self.goal = swapped(self.goal, motion.position, axes)

    def advance(
        self,
        dt: float,
        motion: Motion,
        rotation: Matrix,
        velocity: Vector,
        share: float = 1.0,
        turning: bool = False,
        height_only: bool = False,
    ) -> None:
        """`rotation` is the reference's. The rest is as for `Shaper.advance`."""
        rests = self._rests_at == self.position == self.goal
        if not rests or velocity is not ZERO or self.goal_acceleration is not ZERO:
            self._move(dt, rotation, velocity, share, turning, height_only)
        if motion.unknown_position:
            self.position = swapped(self.position, motion.position, motion.unknown_position)
        lead = _leashed(subtract(self.position, motion.position), self.shaper.pace)
        if lead is not None:
            self.position = add(motion.position, lead)

    def _move(
        self,
        dt: float,
        rotation: Matrix,
        velocity: Vector,
        share: float,
        turning: bool,
        height_only: bool,
    ) -> None:
        shaper, acceleration = self.shaper, self.goal_acceleration
        offset = None if self.goal is None else subtract(self.goal, self.position)
        if height_only:
            offset = offset and (0.0, 0.0, offset[2])
            velocity, acceleration = (0.0, 0.0, velocity[2]), (0.0, 0.0, acceleration[2])
        if velocity is not ZERO:
            velocity = _attainable(self._flat(velocity), rotation, shaper.pace)
        if self._planar and acceleration is not ZERO:
            acceleration = self._flat(acceleration)
        shaper.advance(dt, rotation, offset, velocity, acceleration, share, turning)
        self.position, self._rests_at = add_scaled(self.position, shaper.velocity, dt), None
        if self.goal and offset and hypot(*offset) < _THERE and velocity is ZERO and shaper.still:
            shaper.restart(ZERO)
            self._rests_at = self.position = self.position if height_only else self.goal

    def wait(self, dt: float, motion: Motion, missing: Vector) -> None:
        """Take back lead that the thrusters, short of the acceleration `missing`, cannot close."""
        velocity = self.shaper.velocity
        if (speed := hypot(*velocity)) > 1e-3:
            way = scale(velocity, 1 / speed)
            lead = dot(subtract(self.position, motion.position), way)
            back = min(dot(missing, way) * dt / self.shaper.pace.tail * 4, speed * dt, lead)
            self.position = add_scaled(self.position, way, -max(back, 0.0))

    def _flat(self, velocity: Vector) -> Vector:
        return (velocity[0], velocity[1], 0.0) if self._planar else velocity


class Turning:
    """The attitude part. A vehicle whose tilt is not its own to choose follows the heading only."""

    def __init__(self) -> None:
        self.shaper = Shaper()
        self.orientation, self.rotation = IDENTITY, matrix_of(IDENTITY)
        self.upright = IDENTITY
        self.heading_only = False
        self.left = 0.0
        """The angle still to go."""
        self._rests_at: Quaternion | None = None

    def restart(self, motion: Motion, level: bool) -> None:
        self.orientation, rate = motion.orientation, rotate(motion.orientation, motion.rate_body)
        if self.heading_only or level:
            self.orientation = self.levelled(motion.orientation)
        self.shaper.restart((0.0, 0.0, rate[2]) if self.heading_only else rate)
        self.rotation, self._rests_at = matrix_of(self.orientation), None

    def stopping_place(self) -> Quaternion:
        return turned(self.orientation, self.shaper.stopping_offset(self.rotation), 1.0)

    def levelled(self, orientation: Quaternion) -> Quaternion:
        return compose(about(UP, heading_between(self.upright, orientation)), self.upright)

    def advance(
        self, dt: float, motion: Motion, goal: Quaternion | None, rate: Vector, share: float
    ) -> None:
        shaper = self.shaper
        if goal is None or goal is not self._rests_at or rate is not ZERO:
            if rate is not ZERO:
                rate = (0.0, 0.0, rate[2]) if self.heading_only else rate
                rate = _attainable(rate, self.rotation, shaper.pace)
            offset = None if goal is None else self.between(self.orientation, goal)
            shaper.advance(dt, self.rotation, offset, rate, ZERO, share)
            self.orientation = turned(self.orientation, shaper.velocity, dt)
            self.left, self._rests_at = hypot(*offset or ZERO), None
            if rate is ZERO and self.left < _THERE and shaper.still:
                shaper.restart(ZERO)
                self._rests_at = goal
            self.rotation = matrix_of(self.orientation)
        lead = self.between(motion.orientation, self.orientation)
        allowed = _leashed(lead, shaper.pace)
        if allowed is not None:
            self.orientation = turned(self.orientation, subtract(allowed, lead), 1.0)
            self._rests_at = None

    def give_way(self, axis: Vector, motion: Motion) -> None:
        """Keep no lead about this axis of the world."""
        lead = dot(self.between(motion.orientation, self.orientation), axis)
        self.orientation, self._rests_at = turned(self.orientation, axis, -lead), None

    def between(self, start: Quaternion, end: Quaternion) -> Vector:
        if self.heading_only:
            return (0.0, 0.0, heading_between(start, end))
        return turn_between(start, end)


def _attainable(velocity: Vector, rotation: Matrix, pace: Pace) -> Vector:
    speed = hypot(*velocity)
    if speed < 1e-12:
        return velocity
    way = apply_transposed(rotation, scale(velocity, 1 / speed))
    most = min(pace.most, pace.reach.top_speed(way, pace.effort))
    return scale(velocity, most / speed) if speed > most else velocity


def _leashed(lead: Vector, pace: Pace) -> Vector | None:
    """The lead cut to the leash, or None if it is within it."""
    x, y, z = lead
    across, (level, vertical) = hypot(x, y), pace.leashes
    if across <= level and -vertical <= z <= vertical:
        return None
    kept = level / max(across, level)
    return (x * kept, y * kept, clamp(z, -vertical, vertical))
