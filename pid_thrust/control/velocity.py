"""A velocity for the axes on which the vehicle measures none."""

from pid_thrust.geometry import Vector, add_scaled, apply_transposed, scale, subtract, swapped
from pid_thrust.signals import Motion, Reference

_SMOOTHING = 0.05
"""In s: short beside the velocity loop, so that it costs little phase."""


class VelocityFiller:
    """Differentiates the position where that is known; elsewhere takes the plan on trust."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._smoothed: Vector | None = None
        self._unknown: tuple[int, ...] = ()

    def fill(self, dt: float, motion: Motion, reference: Reference) -> Vector:
        """The body velocity, with its unknown axes filled in."""
        if self._smoothed is None or motion.unknown_position != self._unknown:
            self._smoothed, self._unknown = motion.position, motion.unknown_position
        slope = scale(subtract(motion.position, self._smoothed), 1 / (_SMOOTHING + dt))
        self._smoothed = add_scaled(self._smoothed, slope, dt)
        world = swapped(slope, reference.velocity, motion.unknown_position)
        body = apply_transposed(motion.rotation_world_body, world)
        return swapped(motion.velocity_body, body, motion.unknown_velocity)
