"""Takes out of an integrator what it holds of drag, as the speed that caused that drag goes."""

from pid_thrust.control.vector import VectorPID
from pid_thrust.geometry import ZERO, Vector, clamp

_MODEL_ERROR = 2.0
"""Up to this many times the model's drag can be put down to a current, or to a wrong model."""
_AT_REST = 1e-3
"""In m/s or rad/s."""


class DragTrim:
    """Left to itself, the integrator would go on pushing, and carry the vehicle past its goal."""

    def __init__(self, pid: VectorPID) -> None:
        self._pid = pid
        self.linear = self.quadratic = 0.0
        """The model's drag, as accelerations."""
        self.reset()

    def reset(self) -> None:
        self._speed, self._at_rest = 0.0, ZERO

    def update(self, planned: Vector) -> None:
        speed, before = planned.norm(), self._speed
        self._speed = speed
        if before < _AT_REST or not speed:
            self._at_rest = self._pid.trim
        elif speed < before:
            trim, along = self._pid.trim, planned / speed
            most = _MODEL_ERROR * (self.linear + self.quadratic * before) * before
            drag = clamp((trim - self._at_rest).dot(along), -most, most)
            self._pid.trim = trim - along * (drag * (1 - speed / before))
