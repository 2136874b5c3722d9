"""The acceleration and the speed that the thrust envelope allows, in each direction."""

from math import inf, sqrt

import numpy as np

from pid_thrust.geometry import Vector
from pid_thrust.signals import Numbers
from pid_thrust.vehicle.envelope import Envelope

_TRUSTED_DRAG = 0.35
"""Drag raises the speed that can be stopped by about 2/3 of rate times distance. Half of that is
counted on, since few know their drag well."""
_MEAN_BRAKING_SPEED = 0.3
"""The fraction of the top speed at which quadratic drag is taken, while braking."""
_LIGHT_LOAD = 0.1
"""Under this fraction of the effort, the envelope's inscribed sphere stands in for its faces."""


class Reach:
    """For the three axes of travel, or the three of turning. Vectors are in the body frame."""

    def __init__(
        self, envelope: Envelope, mass: Numbers, linear: Numbers, quadratic: Numbers
    ) -> None:
        self._envelope = envelope
        self._mass, self._linear, self._quadratic = (
            Vector(*map(float, values)) for values in (mass, linear, quadratic)
        )
        self._inradius = float(1 / max(np.linalg.norm(envelope.faces, axis=1).max(), 1e-30))
        self.least = float(1 / max(np.linalg.norm(envelope.faces * mass, axis=1).max(), 1e-30))
        """The acceleration that the whole envelope gives in every direction."""

    def against(self, disturbance: Vector) -> "Reach":
        """With the thrust that is left after cancelling this acceleration."""
        envelope = self._envelope.after(-self._mass.times(disturbance))
        return Reach(envelope, self._mass, self._linear, self._quadratic)

    def acceleration(self, direction: Vector) -> float:
        """From rest, along a unit vector, with the whole envelope."""
        return 1 / max(self._envelope.load(self._mass.times(direction)), 1e-9)

    def top_speed(self, direction: Vector, effort: float) -> float:
        """The speed v at which drag takes the effort: linear v + quadratic v² = effort."""
        linear = self._load(self._linear.times(direction))
        quadratic = self._load(self._quadratic.times(abs(direction)).times(direction))
        root = linear + sqrt(linear * linear + 4 * quadratic * effort)
        return 2 * effort / root if root else inf

    def drag_rate(self, direction: Vector, speed: float) -> float:
        """What drag adds to the speed that can be stopped, per unit of distance."""
        damping = self._damping(direction * (_MEAN_BRAKING_SPEED * speed))
        return _TRUSTED_DRAG * damping.over(self._mass).dot(direction.times(direction))

    def saturate(self, wanted: Vector, velocity: Vector, effort: float) -> tuple[Vector, float]:
        """The acceleration cut to this fraction of the envelope, and the fraction used."""
        drag = self._damping(velocity).times(velocity)
        force = self._mass.times(wanted) + drag
        load = force.norm() / self._inradius
        if load > _LIGHT_LOAD * effort:
            load = self._envelope.load(force)
        if load < effort:
            return wanted, load
        return (force * (effort / load) - drag).over(self._mass), effort

    def _damping(self, velocity: Vector) -> Vector:
        return self._linear + self._quadratic.times(abs(velocity))

    def _load(self, force: Vector) -> float:
        return self._envelope.load(force) if any(force) else 0.0
