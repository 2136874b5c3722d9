"""Where a steerable thruster's force can lie, as convex pieces.

The force has two components in its plane: along its rest angle, and a quarter turn on. What it can
reach is a disc, or sectors of one. A sector is convex up to half a turn.
"""

from dataclasses import dataclass
from math import atan2, cos, hypot, pi, sin

import numpy as np

from pid_thrust.config.hardware import Steering, Thruster
from pid_thrust.geometry import clamp, wrap
from pid_thrust.signals import Array


@dataclass(frozen=True)
class Sector:
    sign: float
    """1 for forward thrust, -1 for reverse, 0 for either."""
    edges: tuple[tuple[float, float], ...]
    """The outward normals of its two straight sides; none for the whole disc."""


class Sectors:
    def __init__(self, thruster: Thruster, steering: Steering, sides: int) -> None:
        """The circle is a polygon of `sides` around it."""
        self.steering, self._rest = steering, thruster.rest_angle
        low, high = steering.min_angle - self._rest, steering.max_angle - self._rest
        spans = [(low, high)] if high - low <= pi else [(low, low + pi), (high - pi, high)]
        signs = [
            sign
            for sign, end in ((1, thruster.max_force), (-1, thruster.min_force))
            if sign * end > 0
        ]
        self.choices = [
            Sector(sign, ((sign * sin(a), -sign * cos(a)), (-sign * sin(b), sign * cos(b))))
            for sign in signs
            for a, b in spans
        ]
        if steering.wraps:
            self.choices = [Sector(0.0, ())]
        around = np.linspace(0.0, 2 * pi, sides, endpoint=False)
        edges = [edge for choice in self.choices for edge in choice.edges]
        self.normals = np.array([*zip(np.cos(around), np.sin(around), strict=True), *edges])
        self._sides = sides

    def room(self, choice: int, low: float, high: float) -> Array:
        """normals @ force <= this, in the chosen sector, for a thruster with these limits."""
        sign = self.choices[choice].sign
        room = np.full(len(self.normals), 2.0 * max(high, -low))
        room[: self._sides] = max(high if sign >= 0 else 0.0, -low if sign <= 0 else 0.0)
        room[self._sides + 2 * choice :][:2] = 0.0
        return room

    def pointing(
        self, choice: int, x: float, y: float, near: float | None, low: float, high: float
    ) -> tuple[float, float]:
        """The angle and the force for these components.

        One that turns all the way and is strong enough both ways takes the way that is `near`er.
        """
        size, angle, sign = hypot(x, y), atan2(y, x) + self._rest, self.choices[choice].sign
        if not sign:
            nearer = near is not None and abs(wrap(angle - near)) > 0.6 * pi and size <= -low
            sign = -1.0 if nearer or min(size, -low) > high else 1.0
        steering = self.steering
        middle = (steering.min_angle + steering.max_angle) / 2
        angle = middle + wrap(angle + (pi if sign < 0 else 0.0) - middle)
        return clamp(angle, steering.min_angle, steering.max_angle), sign * size
