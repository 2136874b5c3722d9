"""A cable from the body to a fixed point."""

from math import sqrt

from pid_thrust.config.plant import TetherOptions
from pid_thrust.geometry import ZERO, Vector
from pid_thrust.plant.fluid import Fluid
from pid_thrust.plant.loads import EARTH, Kinematics, Load, spring_frequency
from pid_thrust.vehicle.dynamics import Dynamics

_STRETCH = 0.1
"""In m, under the vehicle's weight on Earth, if no stiffness is given."""
_DAMPING_RATIO = 0.2
_DRAG_COEFFICIENT = 1.2
"""Of a smooth cylinder across the flow."""
_GAUSS_POINTS = (0.5 - 0.5 / sqrt(3), 0.5 + 0.5 / sqrt(3))


class Tether(Load):
    """A straight, weightless Kelvin-Voigt spring that only pulls. Its drag follows the cross-flow
    principle (Hoerner, Fluid-Dynamic Drag), and its ends share that by the lever rule."""

    def __init__(
        self, options: TetherOptions, mass: float, density: float, dynamics: Dynamics, fluid: Fluid
    ) -> None:
        self._anchor, self._length, self._fluid = Vector(*options.anchor), options.length, fluid
        self._arm = options.attachment - dynamics.center_of_mass
        self._stiffness = options.stiffness or mass * EARTH / _STRETCH
        self._frequency = spring_frequency(dynamics, self._stiffness, self._arm)
        self._damping = 2 * _DAMPING_RATIO * self._stiffness / self._frequency
        self._drag = 0.5 * density * _DRAG_COEFFICIENT * options.diameter
        self._mobility = self._frequency**2 / self._stiffness
        """The most acceleration of its end per newton."""

    def frequency(self, now: Kinematics, dt: float) -> float:
        speed = now.point(self._arm)[1].norm() + self._fluid.velocity.norm()
        span = (self._anchor - now.center).norm() + self._arm.norm()
        spring = self._frequency if span + 2 * speed * dt > self._length else 0.0
        return max(spring, self._drag * span * speed * self._mobility)

    def wrench(self, now: Kinematics) -> tuple[Vector, Vector]:
        arm, velocity = now.point(self._arm)
        line = self._anchor - (now.center + arm)
        if not (span := line.norm()):
            return ZERO, ZERO
        along, force = line / span, ZERO
        if span > self._length:
            tension = self._stiffness * (span - self._length) - self._damping * velocity.dot(along)
            force = along * max(tension, 0.0)
        if self._drag:
            for share in _GAUSS_POINTS:  # Of the way from the anchor.
                across = (self._fluid.velocity - velocity * share).without(along)
                force += across * (self._drag * across.norm() * share * span / 2)
        return force, arm.cross(force)
