"""The reference's position and its attitude, each on its way to a goal."""

from math import hypot

from pid_thrust.geometry import (
    IDENTITY,
    UP,
    ZERO,
    Quaternion,
    Vector,
    about,
    add,
    add_scaled,
    clamp,
    compose,
    heading_between,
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


class Travel:
    """The position part. With no `goal` it follows a velocity."""

    def __init__(self, planar: bool) -> None:
        self.shaper = Shaper()
        self.position = ZERO
        self.goal: Vector | None = None
        self.goal_velocity = ZERO
        self._planar = planar
        self._unknown: tuple[int, ...] = ()

    def restart(self, motion: Motion) -> None:
        self.position = motion.position
        self.shaper.restart(self._flat(rotate(motion.orientation, motion.velocity_body)))

    def stop(self) -> None:
        self.goal, self.goal_velocity = add(self.position, self.shaper.stopping_offset()), ZERO

    def advance(self, dt: float, motion: Motion, velocity: Vector) -> None:
        shaper = self.shaper
        if self._planar or self._unknown or motion.unknown_position:
            self._let_go(motion)
        if velocity is not ZERO:
            velocity = _at_most(self._flat(velocity), shaper.pace.top_speed)
        offset = None
        if self.goal is not None:
            offset = subtract(self.goal, self.position)
            if velocity is not ZERO:
                self.goal = add_scaled(self.goal, self.goal_velocity, dt)
        shaper.advance(dt, offset, velocity)
        self.position = add_scaled(self.position, shaper.velocity, dt)
        if motion.unknown_position:
            self.position = swapped(self.position, motion.position, motion.unknown_position)
        lead = _leashed(subtract(self.position, motion.position), shaper.pace)
        if lead is not None:
            self.position = add(motion.position, lead)

    def _let_go(self, motion: Motion) -> None:
        """An axis with no position has no goal; when it has one again, it holds there."""
        axes = (*self._unknown, *motion.unknown_position, *([2] if self._planar else []))
        self._unknown = motion.unknown_position
        self.position = swapped(self.position, motion.position, axes)
        if self.goal is not None:
            self.goal = swapped(self.goal, motion.position, axes)

    def _flat(self, velocity: Vector) -> Vector:
        return (velocity[0], velocity[1], 0.0) if self._planar else velocity


class Turning:
    """The attitude part. A vehicle whose tilt is not its own to choose follows the heading only."""

    def __init__(self) -> None:
        self.shaper = Shaper()
        self.orientation = IDENTITY
        self.goal: Quaternion | None = None
        self.upright = IDENTITY
        self.heading_only = False

    def restart(self, motion: Motion) -> None:
        self.orientation, rate = motion.orientation, rotate(motion.orientation, motion.rate_body)
        if self.heading_only:
            self.orientation, rate = self.levelled(motion.orientation), (0.0, 0.0, rate[2])
        self.shaper.restart(rate)

    def stop(self) -> None:
        self.goal = turned(self.orientation, self.shaper.stopping_offset(), 1.0)

    def levelled(self, orientation: Quaternion) -> Quaternion:
        return compose(about(UP, heading_between(self.upright, orientation)), self.upright)

    def advance(self, dt: float, motion: Motion, rate: Vector) -> None:
        shaper = self.shaper
        if rate is not ZERO:
            rate = _at_most(
                (0.0, 0.0, rate[2]) if self.heading_only else rate, shaper.pace.top_speed
            )
        offset = None if self.goal is None else self._between(self.orientation, self.goal)
        shaper.advance(dt, offset, rate)
        self.orientation = turned(self.orientation, shaper.velocity, dt)
        lead = self._between(motion.orientation, self.orientation)
        allowed = _leashed(lead, shaper.pace)
        if allowed is not None:
            self.orientation = turned(self.orientation, subtract(allowed, lead), 1.0)

    def _between(self, start: Quaternion, end: Quaternion) -> Vector:
        if self.heading_only:
            return (0.0, 0.0, heading_between(start, end))
        return turn_between(start, end)


def _at_most(vector: Vector, most: float) -> Vector:
    length = hypot(*vector)
    return scale(vector, most / length) if length > most else vector


def _leashed(lead: Vector, pace: Pace) -> Vector | None:
    """The lead cut to the leash, or None if it is within it."""
    x, y, z = lead
    across, level, vertical = hypot(x, y), pace.level.leash, pace.vertical.leash
    if across <= level and -vertical <= z <= vertical:
        return None
    kept = level / max(across, level)
    return (x * kept, y * kept, clamp(z, -vertical, vertical))
