"""A script that visits targets in turn."""

from collections.abc import Callable, Sequence

from pid_thrust.signals import State
from pid_thrust.sim.flight import Target
from pid_thrust.sim.metrics import ALIGNED, NEAR, errors

Progress = Callable[[int, float, float, float], None]
"""Is told the leg's index, the time, and the distance and angle to go."""

_DWELL = 1.0


class Tour:
    """Moves on after a second at a target, or after `patience` seconds of trying."""

    def __init__(self, targets: Sequence[Target], patience: float, progress: Progress) -> None:
        self._targets, self._patience, self._progress = targets, patience, progress
        self._leg = 0
        self._started = self._last_away = 0.0

    def __call__(self, t: float, state: State) -> Target | None:
        if t - self._last_away > _DWELL or t - self._started > self._patience:
            self._leg, self._started, self._last_away = self._leg + 1, t, t
        if self._leg >= len(self._targets):
            return None
        distance, angle = errors(state, self._targets[self._leg])
        if distance > NEAR or angle > ALIGNED:
            self._last_away = t
        self._progress(self._leg, t, distance, angle)
        return self._targets[self._leg]
