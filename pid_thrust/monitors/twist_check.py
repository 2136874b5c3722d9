"""Is the twist the rate of change of the pose?"""

from pid_thrust.geometry import ZERO, Vector, low_pass_share

_SMOOTHING = 0.2
"""In s: the time constant on the difference between the two."""
_BIAS, _SCALE = 0.3, 0.5
"""The difference that is allowed: this many m/s or rad/s, and this fraction of the twist."""
_CLEARLY = 0.5
"""Of that: the difference under which the two agree again."""


class TwistCheck:
    """A kinematic consistency check. It finds a biased twist, or one in the wrong frame.

    The difference must keep its direction for `patience` s, which that of a pose which is held
    between slow readings does not.
    """

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self.restart()

    def restart(self) -> None:
        self.failed, self._difference, self._pending_for = False, ZERO, 0.0

    def update(self, moved: Vector, twist: Vector, dt: float, pose_noise: float) -> None:
        """The pose has changed by `moved` in `dt`."""
        before, share = self._difference, low_pass_share(dt, _SMOOTHING)
        self._difference = difference = before.toward(moved / dt - twist, share)
        allowed = _BIAS + _SCALE * twist.norm() + pose_noise / _SMOOTHING
        if self.failed:
            changing = difference.norm() < _CLEARLY * allowed
        else:
            changing = difference.norm() > allowed and difference.dot(before) > 0.0
        self._pending_for = self._pending_for + dt if changing else 0.0
        if self._pending_for > self._patience:
            self.failed, self._pending_for = not self.failed, 0.0
