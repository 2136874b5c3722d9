"""The equations of motion, about the centre of mass. The plant and the feed-forward share them.

Fossen's model (Handbook of Marine Craft Hydrodynamics and Motion Control), with diagonal added mass
and damping, arranged around the acceleration that an observer in the world sees:

    thrust force  = mass * acceleration            + load force
    thrust torque = inertia * angular acceleration + load torque
"""

import numpy as np

from pid_thrust.config.hardware import Body, Environment
from pid_thrust.config.rules import inertia_tensor
from pid_thrust.geometry import Matrix, Triple, Vector
from pid_thrust.signals import Array


class Dynamics:
    def __init__(self, body: Body, environment: Environment) -> None:
        self.planar = body.planar
        self.center_of_mass = Vector(*body.center_of_mass)
        self.mass = Vector(*(body.mass + added for added in body.added_mass[:3]))
        """Along each body axis, with added mass."""
        self.has_munk = len({*self.mass}) > 1
        tensor = inertia_tensor(body.inertia) + np.diag(body.added_mass[3:])
        if body.planar:
            tensor = np.diag(np.diag(tensor))  # The plane takes up the torques that would tip it.
        self.inertia = _rows(tensor)
        self.inverse_inertia = _rows(np.linalg.inv(tensor).astype(float))
        self.per_axis = np.array([*self.mass, *np.diag(tensor)])
        """What resists acceleration along fx to tz."""
        self.linear_damping = body.linear_damping
        self.quadratic_damping = body.quadratic_damping
        drags = np.array([body.linear_damping, body.quadratic_damping]) / self.per_axis
        self._drags = drags.reshape(4, 3).max(axis=1).tolist()

        gravity = 0.0 if body.planar else environment.gravity
        buoyancy = environment.fluid_density * body.volume * gravity
        self.weight = body.mass * gravity
        self.net_weight = self.weight - buoyancy
        arm = (body.center_of_buoyancy or body.center_of_mass) - self.center_of_mass
        self.righting = buoyancy * arm
        """Buoyancy times its arm; z is the torque per radian that keeps the body upright."""

    @property
    def flies(self) -> bool:
        """Whether it is thrust, more than buoyancy, that holds the vehicle up."""
        return self.net_weight > 0.5 * self.weight

    def load(self, up: Triple, velocity: Triple, rate: Triple) -> tuple[Vector, Vector]:
        """The force and torque that thrust must give for the motion to stay as it is.

        All is in the body frame: `up` is the world's vertical, `velocity` is through the fluid.
        """
        ux, uy, uz = up
        u, v, w = velocity
        p, q, r = rate
        mx, my, mz = self.mass
        bx, by, bz = self.righting
        hx, hy, hz = self.inertia @ rate
        lu, lv, lw, lp, lq, lr = self.linear_damping
        qu, qv, qw, qp, qq, qr = self.quadratic_damping
        weight = self.net_weight
        xy, yz, zx = mx - my, my - mz, mz - mx
        force = Vector(  # weight, drag, and the Coriolis force of unequal added mass
            weight * ux + (lu + qu * abs(u)) * u + zx * q * w + xy * r * v,
            weight * uy + (lv + qv * abs(v)) * v + xy * r * u + yz * p * w,
            weight * uz + (lw + qw * abs(w)) * w + yz * p * v + zx * q * u,
        )
        torque = Vector(  # righting, drag, gyroscopic torque, and the Munk moment
            bz * uy - by * uz + (lp + qp * abs(p)) * p + q * hz - r * hy - yz * v * w,
            bx * uz - bz * ux + (lq + qq * abs(q)) * q + r * hx - p * hz - zx * w * u,
            by * ux - bx * uy + (lr + qr * abs(r)) * r + p * hy - q * hx - xy * u * v,
        )
        return force, torque

    def munk(self, velocity: Triple) -> Vector:
        """The part of `load`'s torque that unequal added masses cause."""
        (u, v, w), (mx, my, mz) = velocity, self.mass
        return Vector((mz - my) * v * w, (mx - mz) * w * u, (my - mx) * u * v)

    def munk_stiffness(self, velocity: Triple) -> Vector:
        """How that grows as the body turns about each axis. Below zero, the flow turns it on."""
        (u, v, w), (mx, my, mz) = velocity, self.mass
        return Vector(
            (mz - my) * (w * w - v * v), (mx - mz) * (u * u - w * w), (my - mx) * (v * v - u * u)
        )

    def drag_rates(self, velocity: Vector, rate: Vector) -> tuple[float, float]:
        """In 1/s: bounds on how fast drag takes out a small change of velocity, and of rate."""
        linear, linear_turning, quadratic, quadratic_turning = self._drags
        travel = linear + 2 * quadratic * velocity.norm()
        return travel, linear_turning + 2 * quadratic_turning * rate.norm()

    def broadside(self, axis: int) -> float:
        """The Munk moment about one of tx to tz, per radian and per flow speed squared.

        Unequal added mass turns a moving body across the flow. A force axis has none.
        """
        return abs(self.mass[(axis + 1) % 3] - self.mass[(axis + 2) % 3]) if axis >= 3 else 0.0

    def speed_at(self, axis: int, drag: float) -> float:
        """The speed along one of fx to tz at which drag is this large; infinite without drag."""
        linear, quadratic = self.linear_damping[axis], self.quadratic_damping[axis]
        if not linear and not quadratic:
            return float("inf")
        return float(2 * drag / (linear + (linear**2 + 4 * quadratic * drag) ** 0.5))


def _rows(tensor: Array) -> Matrix:
    return Matrix(*map(Vector._make, tensor.tolist()))
