"""Find a failed thruster from the motion alone. docs/safety.md gives the method."""

import numpy as np

from pid_thrust.diagnosis.isolator import FaultIsolator
from pid_thrust.diagnosis.observer import Window, whitening
from pid_thrust.diagnosis.probe import Probe, Verdict
from pid_thrust.model.model import Model
from pid_thrust.signals import Array, Motion

_UNTESTED = 15
"""A suspicion that cannot be tested is reported once it has stood for this many windows."""
_FIRST_REST, _LONGEST_REST = 0.2, 30.0
"""In s. A thruster that was probed is left alone, twice as long each time."""


class FaultDetector:
    """Takes the isolator's suspects, and probes them one at a time."""

    def __init__(self, model: Model) -> None:
        self._strengths = np.array([thruster.strength for thruster in model.vehicle.thrusters])
        self._rests = np.full(len(self._strengths), _FIRST_REST)
        self._rested = np.full(len(self._strengths), -np.inf)
        self.isolator = FaultIsolator(0, self._strengths)
        self.restart()

    def configure(self, model: Model, motion: Motion) -> None:
        """For the thrusters that are left, and the axes on which `motion` is measured."""
        self._model, self.whitening = model, whitening(model, motion)
        if self.isolator.axes != len(self.whitening):
            self.isolator = FaultIsolator(len(self.whitening), self._strengths)
        self.restart()

    def restart(self) -> None:
        self.isolator.restart()
        self.probe: Probe | None = None
        self.suspects: tuple[int, ...] = ()
        self._taken_up: set[int] = set()
        self._windows = 0

    def update(
        self, now: float, dt: float, window: Window, matrix: Array, may_probe: bool
    ) -> Verdict | None:
        """A verdict with no loss is a suspicion that could not be put to the test."""
        isolator, probe, effect = self.isolator, self.probe, self.whitening.dot(matrix)
        commanded = effect.dot(window.forces)
        residual = commanded - self.whitening.dot(window.felt)
        suspects = isolator.suspects(now, dt, residual, commanded, window.forces, effect)
        self._windows = self._windows + 1 if suspects == self.suspects else 1
        self.suspects = suspects
        if suspects or probe:
            isolator.excuse()
        if not may_probe:
            self.probe = None
            return Verdict(suspects) if suspects and self._windows == _UNTESTED else None
        if (self._windows > 1 and self._start_probe(effect, now)) or probe is None:
            return None
        if verdict := probe.update(residual, window.forces, effect, isolator.unusual):
            self._rest([probe.suspect, *verdict.culprits], now)
        return verdict

    def _start_probe(self, effect: Array, now: float) -> bool:
        """Also in place of a probe that a newer suspicion has nothing to do with."""
        due = [i for i in self.suspects if now >= self._rested[i]]
        if not due or (self.probe and self._taken_up & {*self.suspects}):
            return False
        self._taken_up = {*self.suspects, *(self._taken_up if self.probe else ())}
        self.probe = Probe(due[0], self._model, effect, self.whitening, self.isolator.trusted)
        return True

    def _rest(self, tested: list[int], now: float) -> None:
        quiet = now - self._rested[tested] > _LONGEST_REST
        longer = np.minimum(2 * self._rests[tested], _LONGEST_REST)
        self._rests[tested] = np.where(quiet, _FIRST_REST, longer)
        self._rested[tested] = now + self._rests[tested]
        self.probe = None
        self.isolator.accept()
