"""Finds a failed thruster from the motion alone. docs/safety.md gives the method."""

from math import exp, log

import numpy as np

from pid_thrust.diagnosis.cusum import Cusum
from pid_thrust.diagnosis.effectiveness import EffectivenessFilter, Innovation
from pid_thrust.diagnosis.isolation import DECISIVE, Isolator, Verdict
from pid_thrust.diagnosis.probe import Probe, witness_of
from pid_thrust.diagnosis.surface import Surface
from pid_thrust.diagnosis.windows import Window, window_length
from pid_thrust.model.model import Model

_QUIET, _SUSPECT, _UNTESTED = 3.0, 6.0, 20.0
"""Log likelihood ratios: that may be chance, that start a probe, and that are reported if none
may be started."""
_IDLE_CYCLES, _MOST_CYCLES = 3, 6
"""The longest that a probe lasts if it points at no thruster, and if it does."""
_ANSWER = 0.25
"""A thruster has answered its pulse, and is sound, if its share of its usual gain rises by this."""
_SPENT, _PATIENCE = 25, 800
"""In windows: so much probing doubles the evidence that the next probe needs, and is forgotten with
that time constant. So rough surroundings cannot keep the probes going."""


class FaultDetector:
    """Watches for a suspect, and then probes it."""

    def __init__(self, model: Model) -> None:
        self._model, self.learner = model, EffectivenessFilter(model)
        self._cusum, self._learnt = Cusum(self.learner), self.learner.belief
        """The second is what was believed before there was any sign of a fault."""
        self._patience = _PATIENCE * window_length(model)
        self._spent, self._surface = 0.0, Surface(model)
        self.restart()

    def configure(self, model: Model) -> None:
        self._model = model
        self.learner.box.configure(model)

    def restart(self) -> None:
        """After a gap in the windows. What has been learnt is kept."""
        self.learner.resume(self._learnt)
        self._cusum.restart()
        self._surface.restart()
        self.probe: Probe | None = None
        self._pulsed: dict[int, float] = {}
        """The share of its usual gain that each seemed to give before its pulse."""
        self.alert = False
        """Whether there is any sign of a fault."""

    def update(self, window: Window, excited: bool, may_probe: bool) -> Verdict | None:
        """`excited` says that thrust is following a plan or a pilot, and not only feedback."""
        if self.probe and not may_probe:
            self.restart()
        innovation = self.learner.update(window, not self._surface.near(window) and excited)
        self._spent *= exp(-window.duration / self._patience)
        if (probe := self.probe) is None:
            verdict = self._watch(window, innovation, may_probe)
        else:
            self._spent += 1
            verdict = self._examine(probe, window)
        if verdict:
            self.restart()
        return verdict

    def _watch(self, window: Window, innovation: Innovation, may_probe: bool) -> Verdict | None:
        self._cusum.update(innovation)
        evidence = self._cusum.evidence
        most = float(evidence[suspect := int(evidence.argmax())])
        self.alert = most > _QUIET
        if not self.alert:
            self._learnt = self.learner.belief
        elif may_probe and most > self._needed(_SUSPECT) * (1 + (self._spent / _SPENT) ** 2):
            self.learner.resume(self._learnt, probing=True)
            self.probe = Probe(suspect, self._model, window)
        elif not may_probe and most > self._needed(_UNTESTED):
            return Verdict(tuple(np.flatnonzero(evidence > most - DECISIVE).tolist()))
        return None

    def _examine(self, probe: Probe, window: Window) -> Verdict | None:
        self._surface.note(window)
        probe.advance()
        self.learner.allows_knocks = not probe.pulsing
        if probe.cycles < 1 or probe.pulsing:
            return None
        isolator = Isolator(self.learner.thrusters)
        if any(isolator.share(i) > share + _ANSWER for i, share in self._pulsed.items()):
            return Verdict()
        suspect = isolator.suspect if isolator.accuses else probe.suspect
        witness = witness_of(suspect, self._model, window.matrix)
        over = probe.cycles >= (_MOST_CYCLES if isolator.accuses else _IDLE_CYCLES)
        excused = self._surface.excuses(suspect, witness, self.learner.roughness)
        verdict = None if excused else isolator.verdict(witness, self._needed(DECISIVE), over)
        if suspect not in self._pulsed and (verdict or (isolator.looks_dead and not excused)):
            self._pulsed[suspect] = isolator.share(suspect)
            probe.pulse(suspect, window.matrix)
            self.learner.allows_knocks = False  # Or an answer to the pulse would pass for one.
        elif verdict:
            return verdict
        elif over or (not isolator.accuses and isolator.works(suspect)):
            return Verdict()
        elif probe.cycles % 1 == 0:
            if witness is not None and isolator.less_known(witness, suspect):
                suspect, witness = witness, suspect
            probe.hold(suspect, witness, window.matrix)
        return None

    def _needed(self, evidence: float) -> float:
        """Contact is no white noise, so in rough conditions the filter is too sure of itself."""
        return evidence + 2 * log(self.learner.roughness)
