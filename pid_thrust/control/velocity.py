"""A velocity for the axes on which the vehicle measures none."""

from pid_thrust.geometry import Vector
from pid_thrust.signals import Motion

_SMOOTHING = 0.05
"""In s: short beside the velocity loop, so that it costs little phase."""


class Differentiator:
    """Differentiates the position where that is known; elsewhere takes the plan on trust."""

    def __init__(self) -> None:
        self._smoothed: Vector | None = None
        self._unknown: tuple[int, ...] = ()

    def velocity_body(self, dt: float, motion: Motion, planned_world: Vector) -> Vector:
        """The measured velocity, with its unknown axes filled in."""
        if self._smoothed is None or motion.unknown_position != self._unknown:
            self._smoothed, self._unknown = motion.position, motion.unknown_position
        slope = (motion.position - self._smoothed) / (_SMOOTHING + dt)
        self._smoothed += slope * dt
        world = slope.replacing(motion.unknown_position, planned_world)
        body = motion.orientation.inverse() @ world
        return motion.velocity_body.replacing(motion.unknown_velocity, body)
