"""A target that is approached by lerp and slerp, for sources that jitter."""

from math import dist

from pid_thrust.control.smoothing import lerp, share_after, slerp
from pid_thrust.geometry import ZERO, Quaternion, Vector, add_scaled
from pid_thrust.guidance.behaviours import Scene


class EasedPlace:
    name, timed = "go to", False

    def __init__(self, start: Vector, end: Vector, velocity: Vector, time_constant: float) -> None:
        self._at, self._end, self._velocity, self._time = start, end, velocity, time_constant
        self.top, self._length = end[2], dist(start, end)

    @property
    def done(self) -> float:
        left = dist(self._at, self._end)
        return 1.0 if left < 0.005 else 1.0 - left / self._length

    def aim(self, scene: Scene) -> tuple[Vector, Vector, Vector]:
        at, self._end = (add_scaled(p, self._velocity, scene.dt) for p in (self._at, self._end))
        self._at = lerp(at, self._end, share_after(scene.dt, self._time))
        return self._at, self._velocity, ZERO


class EasedFacing:
    def __init__(self, start: Quaternion, end: Quaternion, time_constant: float) -> None:
        self._at, self._end, self._time = start, end, time_constant

    def face(self, scene: Scene) -> tuple[Quaternion, Vector]:
        self._at = slerp(self._at, self._end, share_after(scene.dt, self._time))
        return self._at, ZERO
