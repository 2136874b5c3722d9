"""What the things that touch the body have in common."""

from abc import ABC, abstractmethod
from math import sqrt
from typing import NamedTuple

from pid_thrust.geometry import Rotation, Triple, Vector
from pid_thrust.vehicle.dynamics import Dynamics

EARTH = 9.81
"""In m/s². It sizes springs and waves, also where a planar vehicle's file leaves gravity out."""


class Kinematics(NamedTuple):
    """Of the centre of mass, in the world frame."""

    center: Vector
    velocity: Vector
    orientation: Rotation
    rate_body: Vector

    def point(self, arm_body: Triple) -> tuple[Vector, Vector]:
        """The arm from the centre of mass to a point of the body, and that point's velocity."""
        turn = self.orientation
        return turn @ arm_body, self.velocity + turn @ self.rate_body.cross(arm_body)


class Load(ABC):
    @abstractmethod
    def wrench(self, now: Kinematics) -> tuple[Vector, Vector]:
        """Force, and torque about the centre of mass, in the world frame. It changes nothing."""

    def frequency(self, now: Kinematics, dt: float) -> float:
        """A bound on how fast it can make the body oscillate within the next `dt`, in rad/s."""
        return 0.0

    def moved(self, now: Kinematics) -> None:  # noqa: B027 (few loads have a memory)
        """The body has taken a step."""


def spring_frequency(dynamics: Dynamics, stiffness: float, arm: Vector) -> float:
    """A bound on the natural frequency of a spring, in N/m, that acts at the end of an arm."""
    least_inertia = min(dynamics.per_axis[5:] if dynamics.planar else dynamics.per_axis[3:])
    return sqrt(stiffness * (1 / min(dynamics.mass) + arm.dot(arm) / least_inertia))
