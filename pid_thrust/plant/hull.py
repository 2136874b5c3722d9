"""A body at the surface and in waves."""

from math import hypot, sqrt

import numpy as np

from pid_thrust.config.hardware import Body, Environment
from pid_thrust.geometry import UP, Vector, clamp
from pid_thrust.plant.fluid import Fluid
from pid_thrust.plant.loads import Kinematics, Load, spring_frequency
from pid_thrust.vehicle.dynamics import Dynamics

_THINNEST = 0.1
"""Of the longest side: a flat plate's inertia would otherwise give a box with no height."""


def hull_size(body: Body) -> Vector:
    """`body.size`, or the uniform box with the body's inertia; a rod, if the body is planar."""
    if body.size:
        return Vector(*body.size)
    moments = np.array(body.inertia[:3]) / body.mass
    squares = [12 * moments[2], 0.0, 0.0] if body.planar else 6 * (moments.sum() - 2 * moments)
    return Vector(*np.sqrt(np.maximum(squares, _THINNEST**2 * max(squares))).tolist())


class PlanarHull(Load):
    """The inertia term of Morison's equation. A floating body displaces its own mass, so the waves
    give it the water's own acceleration."""

    def __init__(self, dynamics: Dynamics, fluid: Fluid) -> None:
        self._dynamics, self._fluid = dynamics, fluid

    def wrench(self, now: Kinematics) -> tuple[Vector, Vector]:
        water, turn = self._fluid.water, now.orientation
        force = turn @ self._dynamics.mass.times(turn.inverse() @ water.acceleration)
        return force, UP * (self._dynamics.inertia.z.z * water.yaw_acceleration)


class Hull(Load):
    """The buoyancy that a box loses out of the water, and the inertia term of Morison's equation
    (Faltinsen, Sea Loads on Ships and Offshore Structures, chapters 3 and 7).

    The box is four columns around the centre of buoyancy. They stand at the Gauss points of the
    waterplane, which gives it its true second moment, and so the box's metacentric height.
    """

    def __init__(
        self, body: Body, environment: Environment, dynamics: Dynamics, fluid: Fluid
    ) -> None:
        self._fluid, self._size = fluid, hull_size(body)
        self._displaced = environment.fluid_density * body.volume
        self._buoyancy = self._displaced * environment.gravity
        self._added_mass = Vector(*body.added_mass[:3])
        self._middle = (body.center_of_buoyancy or body.center_of_mass) - dynamics.center_of_mass
        x, y, _ = self._size / sqrt(12)
        self._columns = [self._middle + Vector(i * x, j * y, 0.0) for i in (-1, 1) for j in (-1, 1)]
        stiffness = self._buoyancy / (min(self._size) / 2)
        self._frequency = spring_frequency(dynamics, stiffness, max(self._columns, key=Vector.norm))

    def frequency(self, now: Kinematics, dt: float) -> float:
        return self._frequency

    def wrench(self, now: Kinematics) -> tuple[Vector, Vector]:
        turn, (length, width, height) = now.orientation, self._size
        up, acceleration = turn.vertical(), self._fluid.water.acceleration
        pressure = acceleration * self._displaced  # On the whole hull, beyond its buoyancy.
        force = pressure + turn @ self._added_mass.times(turn.inverse() @ acceleration)
        torque = (turn @ self._middle).cross(pressure)
        column_height = hypot(length / 2 * up.x, width / 2 * up.y, height * up.z)
        for column in self._columns:
            depth = self._fluid.depth_of(now.center + turn @ column)
            if dry := clamp(0.5 - depth / column_height, 0.0, 1.0):
                centroid = column + UP * ((1 - dry) * height / 2 * height * up.z / column_height)
                lost = (pressure + UP * self._buoyancy) * (dry / 4)
                force, torque = force - lost, torque - (turn @ centroid).cross(lost)
        return force, torque
