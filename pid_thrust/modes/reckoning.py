"""Without odometry, a vehicle that tilts is levelled by the model alone."""

from pid_thrust.control.gains import Design
from pid_thrust.geometry import (
    UP,
    Vector,
    add_scaled,
    apply,
    apply_transposed,
    clamp,
    cross,
    matrix_of,
    rotate,
    turned,
)
from pid_thrust.signals import Motion
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics


class Reckoning:
    """Holding the last torque would turn it over within a second."""

    def __init__(
        self, motion: Motion, dynamics: Dynamics, able: Capability, design: Design
    ) -> None:
        self.motion = motion
        """The one that it started from."""
        self._orientation, self._rate = motion.orientation, motion.rate_body
        self._dynamics, self._able, self._loops = dynamics, able, design.turning

    def advance(self, dt: float, torque: Vector) -> None:
        """`torque` is what was given beyond the trim."""
        self._rate = add_scaled(self._rate, apply(self._dynamics.inverse_inertia, torque), dt)
        self._orientation = turned(self._orientation, rotate(self._orientation, self._rate), dt)

    def torque(self) -> Vector:
        error = cross(self._able.up_body, apply_transposed(matrix_of(self._orientation), UP))
        x, y, z = (
            clamp(loop.bandwidth * (loop.bandwidth / 4 * angle - rate), -most, most)
            for loop, angle, rate in zip(self._loops, error, self._rate, strict=True)
            for most in [0.5 * loop.acceleration]
        )
        return apply(self._dynamics.inertia, (x, y, z))
