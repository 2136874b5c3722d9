"""A target that is approached through a first-order low-pass filter, for sources that jitter."""

from math import dist

from pid_thrust.geometry import ZERO, Rotation, Vector, low_pass_share
from pid_thrust.guidance.behaviours import MovingFacing, MovingPlace, Scene

_THERE = 0.005
"""In m."""


class EasedPlace(MovingPlace):
    name = "go to"

    def __init__(self, start: Vector, end: Vector, velocity: Vector, time_constant: float) -> None:
        self._at, self._end, self._velocity, self._time = start, end, velocity, time_constant
        self._length = dist(start, end)

    @property
    def done(self) -> float:
        left = dist(self._at, self._end)
        return 1.0 if left < _THERE else 1.0 - left / self._length

    def aim(self, scene: Scene) -> tuple[Vector, Vector, Vector]:
        moved, share = self._velocity * scene.dt, low_pass_share(scene.dt, self._time)
        self._at, self._end = self._at.toward(self._end, share) + moved, self._end + moved
        return self._at, self._velocity, ZERO


class EasedFacing(MovingFacing):
    def __init__(self, start: Rotation, end: Rotation, time_constant: float) -> None:
        self._at, self._end, self._time = start, end, time_constant

    def face(self, scene: Scene) -> tuple[Rotation, Vector]:
        self._at = self._at.toward(self._end, low_pass_share(scene.dt, self._time))
        return self._at, ZERO
