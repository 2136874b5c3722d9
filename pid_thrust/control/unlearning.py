"""Take out of an integrator what it learnt of drag, as the speed that caused it goes."""

from math import hypot

from pid_thrust.control.vector import VectorPID
from pid_thrust.geometry import ZERO, Vector, add_scaled, clamp, dot, scale, subtract

_DOUBT = 2.0
"""Up to this many times the model's drag can be put down to a current, or to a wrong model."""


class Unlearning:
    """Left to itself, the integrator would go on pushing, and carry the vehicle past its goal."""

    def __init__(self, pid: VectorPID) -> None:
        self._pid = pid
        self.reset()

    def reset(self) -> None:
        self._speed, self._at_rest = 0.0, ZERO

    def step(self, planned: Vector, linear: float, quadratic: float) -> None:
        """`linear` and `quadratic` are the model's drag, as accelerations."""
        speed, before = hypot(*planned), self._speed
        self._speed = speed
        if before >= 1e-3 and speed >= before:
            return
        x, y, z = self._pid.axes
        gains = (x.settings.ki, y.settings.ki, z.settings.ki)
        learnt = (gains[0] * x.integral, gains[1] * y.integral, gains[2] * z.integral)
        if before < 1e-3 or not speed:
            self._at_rest = learnt
            return
        way, most = scale(planned, 1 / speed), _DOUBT * (linear + quadratic * before) * before
        gone = clamp(dot(subtract(learnt, self._at_rest), way), -most, most) * (1 - speed / before)
        for axis, gain, term in zip((x, y, z), gains, add_scaled(learnt, way, -gone), strict=True):
            if gain:
                axis.integral = term / gain
