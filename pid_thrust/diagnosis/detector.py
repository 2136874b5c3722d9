"""Find a failed thruster from the motion alone. docs/safety.md gives the method."""

import numpy as np

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.diagnosis.observer import Observer
from pid_thrust.diagnosis.probe import Probe, Verdict
from pid_thrust.diagnosis.suspicion import Suspicion
from pid_thrust.signals import Motion

_UNTESTED = 15
"""A suspicion that cannot be tested is reported once it has stood for this many windows."""
_FIRST_REST, _LONGEST_REST = 0.2, 30.0
"""In s. A thruster that was tested is left alone, twice as long each time."""


class Detector:
    """`probe`, while there is one, must be applied to the allocation."""

    def __init__(self, allocator: Allocator) -> None:
        self._allocator, count = allocator, len(allocator.health)
        self._rests, self._rested = np.full(count, _FIRST_REST), np.full(count, -np.inf)
        self.suspicion = Suspicion(0, np.zeros(count))

    def adopt(self, observer: Observer) -> None:
        self.observer = observer
        self._unknown: tuple[int, ...] | None = None
        self.restart()

    def restart(self) -> None:
        self.observer.restart()
        self.suspicion.restart()
        self.probe: Probe | None = None
        self._suspect: int | None = None
        self._windows = 0

    def look(self, now: float, motion: Motion, may_probe: bool) -> Verdict | None:
        """A verdict with no loss is a suspicion that could not be put to the test."""
        observer = self.observer
        if motion.unknown_velocity != self._unknown:
            self._unknown, self._whitening = motion.unknown_velocity, observer.whitening(motion)
            if self.suspicion.axes != len(self._whitening):
                self.suspicion = Suspicion(len(self._whitening), observer.strengths)
            self.restart()
        window, suspicion, probe = observer.observe(now, motion), self.suspicion, self.probe
        if window is None or not suspicion.axes:
            return None
        effect = self._whitening.dot(self._allocator.matrix)
        commanded = effect.dot(window.forces)
        missing = commanded - self._whitening.dot(window.felt)
        suspects = suspicion.suspects(
            now, observer.period, missing, commanded, window.forces, effect
        )
        suspect = suspects[0] if suspects else None
        self._windows = self._windows + 1 if suspect == self._suspect else 1
        self._suspect = suspect
        if suspect is None and probe is None:
            observer.learn_current(missing, self._whitening)
        else:
            suspicion.excuse()
        if suspect is not None and self._windows > 1 and now >= self._rested[suspect]:
            if not may_probe:
                self.probe = None
                return Verdict(suspects) if self._windows == _UNTESTED else None
            if probe is None or (probe.suspect != suspect and self._windows == 2):
                limits = self._allocator.limits[:, suspect]
                self.probe = Probe(suspect, limits, effect, self._whitening, suspicion.trusted)
                self._rested[probe.suspect if probe else []] = now + 10 * observer.period
                return None
        if probe is None:
            return None
        verdict = probe.hear(missing, window.forces, effect, suspicion.latest)
        if verdict is not None:
            self._rest([probe.suspect, *verdict.culprits], now)
        return verdict

    def _rest(self, tested: list[int], now: float) -> None:
        quiet = now - self._rested[tested] > _LONGEST_REST
        self._rests[tested] = np.where(quiet, _FIRST_REST, 2 * self._rests[tested]).clip(
            max=_LONGEST_REST
        )
        self._rested[tested] = now + self._rests[tested]
        self.probe = None
        self.suspicion.accept()
