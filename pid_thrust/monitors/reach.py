"""What physics allows a vehicle to do while nothing measures it."""

from math import dist

from pid_thrust.model.model import Model
from pid_thrust.signals import Array

_DRIFT = 0.5
"""In m/s and rad/s: a flow or a swing that may have come and gone unseen."""
_LEAN = 0.2
"""Of the net weight: the push of a tilt that nothing corrects."""


class Reach:
    """Bounds the travel and the turning that the twist at the two ends of a gap does not show.

    Only a change of thrust counts, since a steady thrust may be holding against a steady load.
    """

    def __init__(self) -> None:
        self._before: Array | None = None
        self._force = self._torque = 0.0

    def restart(self) -> None:
        self._before, self._force, self._torque = None, 0.0, 0.0

    def wait(self, thrust: Array) -> None:
        """A step went by with no sample, under this wrench."""
        self._before = thrust if self._before is None else self._before
        before, now = self._before.tolist(), thrust.tolist()
        self._force = max(self._force, dist(before[:3], now[:3]))
        self._torque = max(self._torque, dist(before[3:], now[3:]))

    def travel(self, model: Model, gap: float) -> float:
        force = self._force + _LEAN * abs(model.dynamics.net_weight)
        return _furthest(model, 0, force, gap)

    def turning(self, model: Model, gap: float) -> float:
        return _furthest(model, 3, self._torque, gap)


def at_full_thrust(model: Model, gap: float) -> float:
    """How far the vehicle can have been driven, or have fallen."""
    force = float(model.capability.spare[:3].max()) + abs(model.dynamics.net_weight)
    return _furthest(model, 0, force, gap)


def _furthest(model: Model, first: int, push: float, gap: float) -> float:
    """Along the easiest of three axes: forces from axis 0, torques from 3."""
    dynamics = model.dynamics
    axes = [i for i in range(first, first + 3) if not (dynamics.planar and 2 <= i <= 4)]
    speeds = (
        min(push / float(dynamics.per_axis[i]) * gap / 2, dynamics.speed_at(i, push)) for i in axes
    )
    return (_DRIFT + (max(speeds) if push else 0.0)) * gap
