"""Runs the search for failed thrusters while the vehicle is under way, and acts on its verdicts."""

from collections.abc import Callable

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.diagnosis.detector import Detector
from pid_thrust.diagnosis.observer import Observer
from pid_thrust.diagnosis.probe import Verdict
from pid_thrust.modes.helm import Helm

_DEAD = 0.3
"""A thruster that seems to give less than this share is given up."""


class Mechanic:
    def __init__(self, helm: Helm, allocator: Allocator, act: Callable[[str, float], None]) -> None:
        self._helm, self._allocator, self._act = helm, allocator, act
        self.detector, self._current = Detector(allocator), [0.0, 0.0]

    def adopt(self) -> None:
        """Take the vehicle as it now is."""
        helm = self._helm
        observer = Observer(helm.vehicle, helm.dynamics, helm.able, self._current)
        self.detector.adopt(observer)
        self._allocator.confined = None

    def pause(self) -> None:
        self.detector.restart()
        self._allocator.confined = None

    def look(self) -> None:
        helm, detector = self._helm, self.detector
        detection = helm.vehicle.health.detection
        if detection == "off" or helm.grounded or helm.frozen.repeating or not helm.dt:
            self.pause()
            return
        detector.suspicion.ordered = helm.guide.manoeuvring or not helm.steered
        verdict = detector.look(helm.watch.now, helm.motion, may_probe=detection == "act")
        self._allocator.confined = None
        if verdict and verdict.culprits:
            self._conclude(verdict)

    def _conclude(self, verdict: Verdict) -> None:
        helm = self._helm
        name, *others = names = [helm.vehicle.thruster_names[i] for i in verdict.culprits]
        if others:
            text = f"one of {' and '.join(names)} has failed, but they cannot be told apart"
        elif not verdict.loss:
            text = f"{name} may have failed"
        elif not self.detector.suspicion.trusted:
            text = f"{name} seems to have failed, but the model has not been explaining the motion"
        else:
            health = self._allocator.health[name] * (1 - verdict.loss)
            health = round(health, 2) if health > _DEAD else 0.0
            self._act(name, health)
            text = f"{name} gives {health:.0%} of its command" if health else f"{name} has failed"
        helm.findings |= dict.fromkeys(names, text)
