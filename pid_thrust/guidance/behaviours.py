"""Goals that move: each behaviour says where to be now, or which way to look."""

from dataclasses import dataclass
from math import atan2, hypot, inf, sqrt
from typing import Protocol

from pid_thrust.geometry import (
    IDENTITY,
    UP,
    ZERO,
    Quaternion,
    Vector,
    about,
    add,
    add_scaled,
    compose,
    cross,
    dot,
    rotate,
    scale,
    subtract,
    yaw_of,
)
from pid_thrust.guidance.pace import Pace

_TOO_NEAR = 0.05
"""In m, or in m/s: a shorter vector has no direction worth facing."""


@dataclass(slots=True)
class Scene:
    """What a behaviour is told. `position` and `velocity` are the reference's."""

    dt: float
    position: Vector
    velocity: Vector
    travel: Pace
    turning: Pace
    planar: bool


class Place(Protocol):
    name: str
    timed: bool
    """Whether the goal keeps to a clock of its own, and does not wait for the vehicle."""

    def aim(self, scene: Scene) -> tuple[Vector, Vector, Vector]:
        """The goal's position, velocity and acceleration."""

    @property
    def done(self) -> float | None:
        """The share of it that is behind; None if it has no end."""

    @property
    def top(self) -> float:
        """The greatest height that it asks for."""


class Facing(Protocol):
    def face(self, scene: Scene) -> tuple[Quaternion, Vector] | None:
        """The attitude and its rate; None keeps the last."""


class Subject:
    """Something else that moves. Between reports it coasts, and after `timeout` it stands still."""

    def __init__(self, position: Vector | None = None) -> None:
        self.position = position
        self.velocity, self.orientation = ZERO, IDENTITY
        self.yaw_rate = 0.0
        self._age = inf
        self._reported = ZERO

    def report(
        self,
        position: Vector,
        velocity: Vector | None,
        orientation: Quaternion | None,
        yaw_rate: float,
        timeout: float,
    ) -> None:
        if velocity is None:
            velocity = self.velocity
            if 0.0 < self._age <= timeout:
                slope = scale(subtract(position, self._reported), 1 / self._age)
                velocity = add_scaled(
                    velocity, subtract(slope, velocity), self._age / (0.3 + self._age)
                )
        self.position = self._reported = position
        self.velocity, self.yaw_rate, self._age = velocity, yaw_rate, 0.0
        self.orientation = orientation or self.orientation

    def advance(self, dt: float, timeout: float) -> None:
        if self.position is not None:
            self._age += dt
            if self._age > timeout:
                self.velocity, self.yaw_rate = ZERO, 0.0
            self.position = add_scaled(self.position, self.velocity, dt)
            if self.yaw_rate:
                self.orientation = compose(about(UP, self.yaw_rate * dt), self.orientation)


class Follow:
    name, done, timed = "follow", None, True

    def __init__(self, subject: Subject, offset: Vector, turns_with_it: bool) -> None:
        self._subject, self._offset, self._turns = subject, offset, turns_with_it

    @property
    def top(self) -> float:
        return (self._subject.position or ZERO)[2] + self._offset[2]

    def aim(self, scene: Scene) -> tuple[Vector, Vector, Vector]:
        subject, offset = self._subject, self._offset
        position, velocity = subject.position or scene.position, subject.velocity
        if self._turns:
            offset = rotate(about(UP, yaw_of(subject.orientation)), offset)
            velocity = add(velocity, cross((0.0, 0.0, subject.yaw_rate), offset))
        return add(position, offset), velocity, ZERO


class Circle:
    """The goal is the nearest point of the circle, so a push costs no catching up."""

    name, done, timed = "circle", None, False

    def __init__(self, subject: Subject, radius: float, speed: float, height: float) -> None:
        self._subject, self._radius, self._speed, self._height = subject, radius, speed, height

    @property
    def top(self) -> float:
        return (self._subject.position or ZERO)[2] + self._height

    def aim(self, scene: Scene) -> tuple[Vector, Vector, Vector]:
        center, radius = self._subject.position or scene.position, self._radius
        x, y, _ = subtract(scene.position, center)
        distance = hypot(x, y)
        x, y = (x / distance, y / distance) if distance > 1e-6 else (1.0, 0.0)
        travel, turning = scene.travel, scene.turning
        most = min(
            sqrt(0.5 * travel.effort * travel.agility * radius),
            radius * turning.top_speed(UP, UP, 0.3 * turning.effort),
            max(0.8 * travel.cruise - hypot(*self._subject.velocity), 0.0),
        )
        # Far from the circle, it makes for the circle first.
        speed = (
            max(-most, min(self._speed, most))
            * min(radius / max(distance, 1e-6), distance / radius) ** 2
        )
        inward = speed * speed / radius
        return (
            add(center, (radius * x, radius * y, self._height)),
            add(self._subject.velocity, (-speed * y, speed * x, 0.0)),
            (-inward * x, -inward * y, 0.0),
        )


class Face:
    """Points the body's x axis at the subject. If `level`, by heading only."""

    def __init__(self, subject: Subject, level: bool, upright: Quaternion) -> None:
        self._subject, self._level, self._upright = subject, level, upright

    def face(self, scene: Scene) -> tuple[Quaternion, Vector] | None:
        point, velocity = self._subject.position or scene.position, self._subject.velocity
        x, y, z = subtract(point, scene.position)
        across = hypot(x, y)
        if across < _TOO_NEAR:
            return None
        sight = (x, y, 0.0 if self._level else z)
        rate = scale(cross(sight, subtract(velocity, scene.velocity)), 1 / dot(sight, sight))
        heading = compose(about(UP, atan2(y, x)), about((0.0, 1.0, 0.0), atan2(-sight[2], across)))
        return compose(heading, self._upright), (0.0, 0.0, rate[2]) if self._level else rate


class FaceAhead:
    """Heads the way that it travels."""

    def __init__(self, upright: Quaternion) -> None:
        self._upright = upright

    def face(self, scene: Scene) -> tuple[Quaternion, Vector] | None:
        x, y, _ = scene.velocity
        if hypot(x, y) < _TOO_NEAR:
            return None
        return compose(about(UP, atan2(y, x)), self._upright), ZERO
