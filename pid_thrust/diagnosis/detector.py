"""Find a failed thruster from the motion alone. docs/safety.md gives the method."""

import numpy as np

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.diagnosis.observer import Observer
from pid_thrust.diagnosis.probe import Probe, Verdict
from pid_thrust.diagnosis.suspicion import Suspicion
from pid_thrust.signals import Array, Motion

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
        self._suspects: tuple[int, ...] = ()
        self._taken_up: set[int] = set()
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
        self._windows = self._windows + 1 if suspects == self._suspects else 1
        self._suspects = suspects
        if suspects or probe:
            suspicion.excuse()
        else:
            observer.learn_current(missing, self._whitening)
        if not may_probe:
            self.probe = None
            return Verdict(suspects) if suspects and self._windows == _UNTESTED else None
        if self._windows > 1 and self._take_up(suspects, effect, now):
            return None
        if probe is None:
            return None
        if verdict := probe.hear(missing, window.forces, effect, suspicion.latest):
            self._rest([probe.suspect, *verdict.culprits], now)
        return verdict

    def _take_up(self, suspects: tuple[int, ...], effect: Array, now: float) -> bool:
        """Start a probe, also in place of one that a newer suspicion has nothing to do with."""
        fresh = [i for i in suspects if now >= self._rested[i]]
        if not fresh or (self.probe and self._taken_up & {*suspects}):
            return False
        self._taken_up = {*suspects, *(self._taken_up if self.probe else ())}
        limits, strict = self._allocator.limits[:, fresh[0]], self.suspicion.trusted
        self.probe = Probe(fresh[0], limits, effect, self._whitening, strict, self.observer.one_way)
        return True

    def _rest(self, tested: list[int], now: float) -> None:
        quiet = now - self._rested[tested] > _LONGEST_REST
        self._rests[tested] = np.where(quiet, _FIRST_REST, 2 * self._rests[tested]).clip(
            max=_LONGEST_REST
        )
        self._rested[tested] = now + self._rests[tested]
        self.probe = None
        self.suspicion.accept()
