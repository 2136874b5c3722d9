"""Vehicle control: position to velocity to force, and attitude to rate to torque."""

from collections.abc import Sequence
from dataclasses import asdict
from math import hypot
from typing import cast

import numpy as np

from pid_thrust.control.gains import Design
from pid_thrust.control.tilt import Tilt
from pid_thrust.control.unlearning import Unlearning
from pid_thrust.control.vector import VectorPID
from pid_thrust.control.velocity import VelocityFiller
from pid_thrust.geometry import (
    ZERO,
    Matrix,
    Vector,
    add,
    apply,
    apply_transposed,
    clamp,
    cross,
    subtract,
    swapped,
    times,
    turn_between,
    without,
)
from pid_thrust.signals import Motion, Reference, Wrench
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics

_BRAKING = 0.7
"""An attitude error is taken out no faster than this share of the torque can stop it."""


class Cascade:
    """Position and velocity are in the world frame, attitude and rate in the body's.

    The PIDs ask for accelerations, and the model turns those into a wrench.
    """

    def __init__(self) -> None:
        self.position, self.velocity = VectorPID(), VectorPID()
        self.attitude, self.rate = VectorPID(), VectorPID()
        self.velocity_error = self.rate_target = ZERO
        self._filler = VelocityFiller()
        self._unlearning = Unlearning(self.velocity), Unlearning(self.rate)

    def configure(self, dynamics: Dynamics, able: Capability, design: Design) -> None:
        """Take new gains or a new layout, keeping what the integrators have learnt."""
        self._dynamics = dynamics
        self._offset = dynamics.center_of_mass if any(dynamics.center_of_mass) else None
        pairs = (
            (self.position, self.velocity, design.travel),
            (self.attitude, self.rate, design.turning),
        )
        for outer, inner, loops in pairs:
            for i, loop in enumerate(loops):
                outer.axes[i].configure(**asdict(loop.outer))
                inner.axes[i].configure(**asdict(loop.inner))
        for axis, loop in zip(self.attitude.axes, design.turning, strict=True):
            fastest = _BRAKING * loop.acceleration / max(loop.outer.kp, 1e-9)
            axis.output_limits = (-fastest, fastest)
        self._tilt = Tilt(able, self._dynamics.net_weight, design.max_tilt) if able.tilts else None
        driven = [float(axis in able.driven) for axis in range(6)]
        self._pushes, self._turns = cast(Vector, tuple(driven[:3])), cast(Vector, tuple(driven[3:]))
        self._drags = [
            (float(max(linear)), float(max(quadratic)))
            for linear, quadratic in zip(
                *(
                    np.reshape(d / dynamics.per_axis * driven, (2, 3))
                    for d in (dynamics.linear_damping, dynamics.quadratic_damping)
                ),
                strict=True,
            )
        ]
        self._has_drag, self._negligible = any(self._drags[0]), 1e-6 * dynamics.per_axis.min()
        self._goes_anywhere = able.tilts or all(self._pushes)
        self._per_newton = cast(
            Vector, tuple(d / m for d, m in zip(driven, self._dynamics.mass, strict=False))
        )

    def reset(self) -> None:
        for part in (self.position, self.velocity, self.attitude, self.rate, self._filler):
            part.reset()
        for unlearning in self._unlearning:
            unlearning.reset()

    @property
    def learnt(self) -> Wrench:
        """The integrators' accelerations: linear in the world frame, then angular in the body's."""
        axes = self.velocity.axes + self.rate.axes
        return cast(Wrench, tuple([axis.settings.ki * axis.integral for axis in axes]))

    @learnt.setter
    def learnt(self, terms: Sequence[float]) -> None:
        for axis, term in zip(self.velocity.axes + self.rate.axes, terms, strict=True):
            ki, limit = axis.settings.ki, axis.settings.integral_limit or 0.0
            axis.integral = clamp(term / ki, -limit, limit) if ki else 0.0

    def step(self, dt: float, motion: Motion, reference: Reference) -> Wrench:
        rotation, dynamics = motion.rotation_world_body, self._dynamics
        planned_rate = rate_ahead = turn_ahead = ZERO
        if reference.rate is not ZERO:
            planned_rate = apply_transposed(rotation, reference.planned_rate)
            rate_ahead = apply_transposed(rotation, reference.rate)
            turn_ahead = apply_transposed(rotation, reference.angular_acceleration)
        # Drag is fed forward at the planned speed: at the measured one, a model that overrates it
        # would push a vehicle along by its own motion.
        flow = reference.planned_velocity
        if self._has_drag:
            self._unlearning[0].step(flow, *self._drags[0])
            self._unlearning[1].step(planned_rate, *self._drags[1])
        if flow is not ZERO:
            flow = apply_transposed(rotation, flow)
        (fx, fy, fz), (tx, ty, tz) = dynamics.load(rotation[6:], flow, planned_rate)

        ax, ay, az = apply_transposed(rotation, self._travel(dt, motion, reference, rate_ahead))
        mx, my, mz = dynamics.mass
        force = (mx * ax + fx, my * ay + fy, mz * az + fz)
        if self._tilt is None:
            force = times(force, self._pushes)
            error = apply_transposed(
                rotation, turn_between(motion.orientation, reference.orientation)
            )
        else:
            force, error = self._lean(self._tilt, force, motion, reference)

        turns = self._turns
        if reference.free_turns:
            turns = swapped(turns, ZERO, reference.free_turns)
        kx, ky, kz = turns
        (p, q, r), (p_now, q_now, r_now) = rate_ahead, motion.rate_body
        x, y, z = self.attitude.respond(dt, times(error, turns), ZERO)
        self.rate_target = x, y, z = x + p, y + q, z + r
        error = ((x - p_now) * kx, (y - q_now) * ky, (z - r_now) * kz)
        x, y, z = apply(dynamics.inertia, self.rate.respond(dt, error, turn_ahead))
        return (*force, (x + tx) * kx, (y + ty) * ky, (z + tz) * kz)

    def fell_short(self, motion: Motion, shortfall: list[float]) -> Vector | None:
        """Tell the integrators how much of the last wrench the thrusters could not give.

        Returns the acceleration that is missing, in the world frame, if any is.
        """
        if hypot(*shortfall) < self._negligible:
            return None
        fx, fy, fz, tx, ty, tz = shortfall
        linear = times((fx, fy, fz), self._per_newton)
        angular = apply(self._dynamics.inverse_inertia, times((tx, ty, tz), self._turns))
        if sum(map(abs, linear + angular)) < 1e-6:
            return None
        self.velocity.fell_short(missing := apply(motion.rotation_world_body, linear))
        self.rate.fell_short(angular)
        return missing

    def _travel(
        self, dt: float, motion: Motion, reference: Reference, rate_ahead: Vector
    ) -> Vector:
        """The acceleration that the centre of mass needs."""
        rotation, velocity_body = motion.rotation_world_body, motion.velocity_body
        if motion.unknown_velocity:
            velocity_body = self._filler.fill(dt, motion, reference)
        if self._offset is not None:
            # Thrust moves the centre of mass, so the origin's swing around it is no error.
            swing = cross(subtract(motion.rate_body, rate_ahead), self._offset)
            velocity_body = add(velocity_body, swing)
        error = subtract(reference.position, motion.position)
        if not self._goes_anywhere:
            error = self._reachable(rotation, error)
        velocity = self.position.respond(dt, error, reference.velocity)
        error = subtract(velocity, apply(rotation, velocity_body))
        if not self._goes_anywhere:
            error = self._reachable(rotation, error)
        for way in reference.free_ways:
            error = without(error, way)
        self.velocity_error = error
        acceleration = self.velocity.respond(dt, error, reference.acceleration)
        if reference.at_its_limit:
            self.velocity.fell_short(error)
        return acceleration

    def _reachable(self, rotation: Matrix, error: Vector) -> Vector:
        return apply(rotation, times(apply_transposed(rotation, error), self._pushes))

    def _lean(
        self, tilt: Tilt, force: Vector, motion: Motion, reference: Reference
    ) -> tuple[Vector, Vector]:
        mass, vertical = self._dynamics.mass[2], self.velocity.axes[2]
        learnt_lift = mass * vertical.settings.ki * vertical.integral
        force_world, (x, y, z) = tilt.limit(apply(motion.rotation_world_body, force), learnt_lift)
        if (x, y, z) != ZERO:
            self.velocity.fell_short((x / mass, y / mass, z / mass))
        return tilt.steer(force_world, motion, reference)
