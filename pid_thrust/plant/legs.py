"""Springy legs on a floor that may slope."""

from dataclasses import replace
from math import sqrt

from pid_thrust.config.plant import LegOptions
from pid_thrust.geometry import LEFT, UP, ZERO, Vector, about
from pid_thrust.plant.loads import EARTH, Kinematics, Load, spring_frequency
from pid_thrust.signals import Motion, State
from pid_thrust.vehicle.dynamics import Dynamics

_DAMPING_RATIO = 0.3
"""Of a bounce on all four legs: it dies out in two or three."""


class Legs(Load):
    """Penalty contact with elastic Coulomb friction: each foot is a spring and a damper, tied to a
    foothold that slips when the force leaves the friction cone (Cundall and Strack, 1979)."""

    def __init__(self, options: LegOptions, floor: float, mass: float, dynamics: Dynamics) -> None:
        self._tilt = about(LEFT, -options.slope)
        self._normal, self._origin = self._tilt @ UP, UP * floor
        self._friction, self._center = options.friction, dynamics.center_of_mass
        half = options.span / 2
        corners = [Vector(x, y, -options.height) for x in (-half, half) for y in (-half, half)]
        self._feet = [corner - self._center for corner in corners]
        self._footholds: list[Vector | None] = [None] * 4
        self._stiffness = mass * EARTH / options.sag / 4
        self._damping = _DAMPING_RATIO * sqrt(self._stiffness * mass)
        longest = max(self._feet, key=Vector.norm)
        self._reach = longest.norm()
        ringing = spring_frequency(dynamics, 4 * self._stiffness, longest)
        self._frequency = max(ringing, ringing**2 * self._damping / self._stiffness / 2)

    def stood(self, start: State) -> State:
        """A start with a foot on or in the floor becomes one that stands on it."""
        motion = Motion.of(start)

        def clearance() -> float:
            feet = (motion.orientation @ (foot + self._center) for foot in self._feet)
            return min(self._height_of(motion.position + foot) for foot in feet)

        if clearance() > 1e-9:
            return start
        motion = motion._replace(orientation=self._tilt * motion.orientation)
        position = motion.position - UP * (clearance() / self._normal.z)
        return replace(start, position=position, orientation=motion.orientation)

    def frequency(self, now: Kinematics, dt: float) -> float:
        fall = (now.velocity.norm() + EARTH * dt) * dt
        return self._frequency if self._height_of(now.center) < self._reach + fall else 0.0

    def wrench(self, now: Kinematics) -> tuple[Vector, Vector]:
        force = torque = ZERO
        for foot, foothold in zip(self._feet, self._footholds, strict=True):
            arm, velocity = now.point(foot)
            place = now.center + arm
            if support := self._support(place, velocity):
                strain = place - (foothold or place)
                grip = (strain * self._stiffness + velocity * self._damping).without(self._normal)
                on_foot = self._normal * support - grip.limited(self._friction * support)
                force, torque = force + on_foot, torque + arm.cross(on_foot)
        return force, torque

    def moved(self, now: Kinematics) -> None:
        for i, foot in enumerate(self._feet):
            arm, velocity = now.point(foot)
            place = now.center + arm
            support = self._support(place, velocity)
            strain = (place - (self._footholds[i] or place)).without(self._normal)
            held = strain.limited(self._friction * support / self._stiffness)
            self._footholds[i] = place - held if support else None

    def _height_of(self, point: Vector) -> float:
        return self._normal.dot(point - self._origin)

    def _support(self, place: Vector, velocity: Vector) -> float:
        """The floor's normal force on a foot. It never pulls."""
        if (height := self._height_of(place)) >= 0.0:
            return 0.0
        return max(-self._stiffness * height - self._damping * velocity.dot(self._normal), 0.0)
