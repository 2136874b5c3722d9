"""What the envelope allows a move, in each direction."""

from math import hypot, inf, sqrt

import numpy as np

from pid_thrust.geometry import Vector
from pid_thrust.signals import Numbers
from pid_thrust.vehicle.envelope import Envelope

_TRUSTED_DRAG = 0.35
"""Drag raises the speed that can be stopped by about 2/3 of rate times distance. Half of that is
counted on, since few know their drag well."""


class Reach:
    """For the three axes of travel, or the three of turning. Vectors are in the body frame."""

    def __init__(
        self, envelope: Envelope, mass: Numbers, linear: Numbers, quadratic: Numbers
    ) -> None:
        self._envelope = envelope
        self._mass, self._linear, self._quadratic = (
            tuple(map(float, values)) for values in (mass, linear, quadratic)
        )
        self._safe = 1 / max(np.linalg.norm(envelope.faces, axis=1).max(), 1e-30)
        self.least = float(1 / max(np.linalg.norm(envelope.faces * mass, axis=1).max(), 1e-30))
        """The acceleration that the whole envelope gives in every direction."""

    def acceleration(self, way: Vector) -> float:
        """From rest, along a unit vector, with the whole envelope."""
        (x, y, z), (mx, my, mz) = way, self._mass
        return 1 / max(self._envelope.load((mx * x, my * y, mz * z)), 1e-9)

    def top_speed(self, way: Vector, effort: float) -> float:
        (x, y, z), (lx, ly, lz), (qx, qy, qz) = way, self._linear, self._quadratic
        load = self._envelope.load
        linear = load((lx * x, ly * y, lz * z)) if lx or ly or lz else 0.0
        quadratic = (
            load((qx * x * abs(x), qy * y * abs(y), qz * z * abs(z))) if qx or qy or qz else 0.0
        )
        root = linear + sqrt(linear * linear + 4 * quadratic * effort)
        return 2 * effort / root if root else inf

    def slowing(self, way: Vector, speed: float) -> float:
        """What drag adds to the speed that can be stopped, per unit of distance."""
        rows = zip(way, self._linear, self._quadratic, self._mass, strict=True)
        rates = [w * w * (c + 0.3 * q * abs(w) * speed) / m for w, c, q, m in rows]
        return _TRUSTED_DRAG * sum(rates)

    def within(self, wanted: Vector, velocity: Vector, effort: float) -> tuple[Vector, float]:
        """The acceleration cut to this share of the envelope, drag counted, and the share used."""
        (ax, ay, az), (u, v, w), (mx, my, mz) = wanted, velocity, self._mass
        (lx, ly, lz), (qx, qy, qz) = self._linear, self._quadratic
        dx, dy, dz = (lx + qx * abs(u)) * u, (ly + qy * abs(v)) * v, (lz + qz * abs(w)) * w
        x, y, z = force = (mx * ax + dx, my * ay + dy, mz * az + dz)
        load = hypot(x, y, z) / self._safe
        if load > 0.1 * effort:
            load = self._envelope.load(force)
        if load <= effort:
            return wanted, load
        kept = effort / load
        return ((kept * x - dx) / mx, (kept * y - dy) / my, (kept * z - dz) / mz), effort
