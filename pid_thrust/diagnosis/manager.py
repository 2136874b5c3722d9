"""The fault manager: runs the search for failed thrusters, and says what follows from a verdict."""

from pid_thrust.diagnosis.current import refined
from pid_thrust.diagnosis.detector import FaultDetector
from pid_thrust.diagnosis.observer import MomentumObserver
from pid_thrust.diagnosis.probe import Verdict
from pid_thrust.diagnosis.wiring import WiringCheck
from pid_thrust.geometry import ZERO
from pid_thrust.model.model import Model
from pid_thrust.records import Demand, Diagnosis, Estimate, Feedback, Status

_DEAD = 0.3
"""A thruster that seems to give less than this fraction of its command is given up."""
_NOT_JUDGED = "the thruster test is over; it can only be judged afloat, with odometry"


class FaultManager:
    def __init__(self, model: Model) -> None:
        self._model, self._detector, self._current = model, FaultDetector(model), ZERO
        self._observer, self._wiring = MomentumObserver(model), WiringCheck()
        self._unknown: tuple[int, ...] | None = None
        self.findings: dict[str, str] = {}
        """What is known or suspected to be wrong with a thruster, by its name."""

    def configure(self, model: Model) -> None:
        if model.capability is not self._model.capability:
            self._observer, self._unknown = MomentumObserver(model), None
            self._detector.restart()
        self._model = model

    @property
    def probing(self) -> str | None:
        probe = self._detector.probe
        return self._model.vehicle.thruster_names[probe.suspect] if probe else None

    def update(
        self, estimate: Estimate, status: Status, demand: Demand, feedback: Feedback
    ) -> Diagnosis:
        self._observer.commands.append(feedback)
        due, health = estimate.fresh and estimate.now >= self._observer.due, None
        if demand.forces and demand.forces.trial:
            return self._bench_test(estimate, due, *demand.forces.trial)
        if self._wiring.started:
            self._wiring = WiringCheck()
        if demand.forces or (
            due and (status.grounded or estimate.odometry.repeating or estimate.odometry.resumed)
        ):
            self._restart()
        elif due:
            health = self._look(estimate, demand, feedback)
        probe = self._detector.probe
        return Diagnosis(probe.disturb(demand.wrench) if probe else None, health, self._current)

    def _restart(self) -> None:
        self._observer.restart()
        self._detector.restart()

    def _look(
        self, estimate: Estimate, demand: Demand, feedback: Feedback
    ) -> tuple[str, float] | None:
        model, detector = self._model, self._detector
        motion, dt = estimate.motion, self._observer.period
        if motion.unknown_velocity != self._unknown:
            self._unknown = motion.unknown_velocity
            detector.configure(model, motion)
            self._observer.restart()
        window = self._observer.observe(estimate.now, motion, self._current)
        if window is None or not detector.isolator.axes:
            return None
        detection, probing, verdict = model.vehicle.health.detection, detector.probe, None
        if detection == "off":
            detector.restart()
        else:
            detector.isolator.manoeuvring = demand.manoeuvring or not demand.closed_loop
            verdict = detector.update(estimate.now, dt, window, feedback.matrix, detection == "act")
        if not (detector.suspects or probing):  # Drag in a current would swamp the residual.
            residual = feedback.matrix.dot(window.forces) - window.felt
            self._current = refined(self._current, model, motion, residual, detector.whitening, dt)
        return self._conclude(verdict) if verdict and verdict.culprits else None

    def _conclude(self, verdict: Verdict) -> tuple[str, float] | None:
        names, measured = [self._model.vehicle.thruster_names[i] for i in verdict.culprits], None
        name, *others = names
        if others:
            text = f"one of {' and '.join(names)} has failed, but they cannot be told apart"
        elif not verdict.loss:
            text = f"{name} may have failed"
        elif not self._detector.isolator.trusted:
            text = f"{name} seems to have failed, but the model has not been explaining the motion"
        else:
            health = self._model.allocation.health[name] * (1 - verdict.loss)
            measured = _, health = name, round(health, 2) if health > _DEAD else 0.0
            text = f"{name} gives {health:.0%} of its command" if health else f"{name} has failed"
        self.findings |= dict.fromkeys(names, text)
        return measured

    def _bench_test(self, estimate: Estimate, due: bool, index: int, phase: str) -> Diagnosis:
        if not self._wiring.started:
            self._wiring.started, self.findings = True, {}
        if due and (window := self._observer.observe(estimate.now, estimate.motion, ZERO)):
            self._wiring.record(index, phase, window)
        if phase != "over":
            return Diagnosis()
        faults = self._wiring.faults(self._model, estimate.motion)
        if faults is None:
            return Diagnosis(wiring=_NOT_JUDGED)
        self.findings |= faults
        return Diagnosis(wiring=f"the thruster test found {len(faults) or 'no'} faults")
