"""The motion of a body through a fluid."""

from collections.abc import Sequence
from math import ceil

from pid_thrust.geometry import (
    UP,
    ZERO,
    Quaternion,
    Vector,
    about,
    add,
    apply,
    apply_transposed,
    compose,
    cross,
    matrix_of,
    normalized,
    rotate,
    subtract,
    yaw_of,
)
from pid_thrust.signals import Motion, State
from pid_thrust.vehicle.dynamics import Dynamics

_LONGEST_STEP = 0.01
_MOST_SUBSTEPS = 10_000


class RigidBody:
    """Integrates `Dynamics` by the classical Runge-Kutta method.

    Its state is the position and world velocity of the centre of mass, the attitude, and the rate.
    """

    def __init__(
        self, dynamics: Dynamics, start: State, current: Vector, floor: float | None
    ) -> None:
        self.dynamics = dynamics
        self.set_current(current)
        self.push: tuple[Vector, Vector] | None = None
        """A force and a torque from outside, in the world frame."""
        self.floor = None if dynamics.planar else floor
        motion = Motion.of(start)
        orientation, rate, velocity = motion.orientation, motion.rate_body, motion.velocity_body
        if dynamics.planar:
            orientation = about(UP, yaw_of(orientation))
            rate, velocity = (0.0, 0.0, rate[2]), (velocity[0], velocity[1], 0.0)
        arm = dynamics.center_of_mass
        self._y = [
            *add(motion.position, rotate(orientation, arm)),
            *rotate(orientation, add(velocity, cross(rate, arm))),
            *orientation,
            *rate,
        ]
        inertias = dynamics.per_axis.tolist()
        self._drag_rates = [
            (linear / inertia, 2 * quadratic / inertia)
            for linear, quadratic, inertia in zip(
                dynamics.linear_damping, dynamics.quadratic_damping, inertias, strict=True
            )
        ]
        self._rocking = (sum(map(abs, dynamics.righting)) / min(inertias[3:])) ** 0.5

    def set_current(self, current: Vector) -> None:
        self.current = (current[0], current[1], 0.0) if self.dynamics.planar else current

    @property
    def state(self) -> State:
        """Of the body frame's origin, as perfect odometry would give it."""
        center, velocity, orientation, rate = _parts(self._y)
        rotation, arm = matrix_of(orientation), self.dynamics.center_of_mass
        return State(
            subtract(center, apply(rotation, arm)),
            orientation,
            subtract(apply_transposed(rotation, velocity), cross(rate, arm)),
            rate,
        )

    def substeps(self, dt: float) -> int:
        """How many steps `dt` needs, so that even a feather in water is integrated stably."""
        _, velocity, orientation, rate = _parts(self._y)
        flow = apply_transposed(matrix_of(orientation), subtract(velocity, self.current))
        drag = max(a + b * abs(v) for (a, b), v in zip(self._drag_rates, flow + rate, strict=True))
        fastest = max(2 * drag, 4 * self._rocking, 10 * max(map(abs, rate)), 1 / _LONGEST_STEP)
        return ceil(min(dt * fastest - 1e-9, _MOST_SUBSTEPS)) or 1

    def advance(
        self, dt: float, start: Sequence[float], middle: Sequence[float], end: Sequence[float]
    ) -> None:
        """One step, given the body wrench about the centre of mass at three moments of it."""
        y, half = self._y, dt / 2
        k1 = self._slope(y, start)
        k2 = self._slope([a + half * b for a, b in zip(y, k1, strict=True)], middle)
        k3 = self._slope([a + half * b for a, b in zip(y, k2, strict=True)], middle)
        k4 = self._slope([a + dt * b for a, b in zip(y, k3, strict=True)], end)
        after = [
            value + dt / 6 * (a + 2 * (b + c) + d)
            for value, a, b, c, d in zip(y, k1, k2, k3, k4, strict=True)
        ]
        after[6:10] = normalized(_parts(after)[2])
        self._y = after if self.floor is None else self._on_floor(y, after, self.floor)

    def _slope(self, y: Sequence[float], wrench: Sequence[float]) -> tuple[float, ...]:
        _, velocity, orientation, rate = _parts(y)
        dynamics, rotation = self.dynamics, matrix_of(normalized(orientation))
        flow = apply_transposed(rotation, subtract(velocity, self.current))
        (lx, ly, lz), (mx, my, mz) = dynamics.load(rotation[6:], flow, rate)
        fx, fy, fz, tx, ty, tz = wrench
        if self.push is not None:
            fx, fy, fz = add((fx, fy, fz), apply_transposed(rotation, self.push[0]))
            tx, ty, tz = add((tx, ty, tz), apply_transposed(rotation, self.push[1]))
        if dynamics.planar:
            fz, tx, ty = lz, mx, my
        mass = dynamics.mass
        push = ((fx - lx) / mass[0], (fy - ly) / mass[1], (fz - lz) / mass[2])
        return (
            *velocity,
            *apply(rotation, push),
            *compose(orientation, (rate[0] / 2, rate[1] / 2, rate[2] / 2, 0.0)),
            *apply(dynamics.inverse_inertia, (tx - mx, ty - my, tz - mz)),
        )

    def _on_floor(self, before: list[float], after: list[float], floor: float) -> list[float]:
        """The body frame's origin stops dead on the floor, and sticks until it is lifted off."""
        center, _, orientation, _ = _parts(after)
        arm = self.dynamics.center_of_mass
        if center[2] - rotate(orientation, arm)[2] >= floor:
            return after
        center, _, orientation, _ = _parts(before)
        return [*center[:2], floor + rotate(orientation, arm)[2], *ZERO, *orientation, *ZERO]


def _parts(y: Sequence[float]) -> tuple[Vector, Vector, Quaternion, Vector]:
    px, py, pz, vx, vy, vz, qx, qy, qz, qw, p, q, r = y
    return (px, py, pz), (vx, vy, vz), (qx, qy, qz, qw), (p, q, r)
