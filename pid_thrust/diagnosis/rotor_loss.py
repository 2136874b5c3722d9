"""A quick test for a dead rotor that no other can stand in for. docs/safety.md gives the method."""

from collections import deque
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

import numpy as np

from pid_thrust.diagnosis.isolation import DEAD
from pid_thrust.geometry import Vector
from pid_thrust.model.actuators import Actuators
from pid_thrust.model.handicap import BEARABLE_SPIN
from pid_thrust.model.model import Model
from pid_thrust.model.spin import Spin, SpinModel
from pid_thrust.records import RATE, VELOCITY, Demand, Diagnosis, Estimate, Feedback
from pid_thrust.signals import Array, Motion

_ONSET, _ASTRAY = 0.35, 0.6
"""Of what the loss would do to the rate: how near the motion must come to that to begin a test, and
how far from it ends one."""
_LATE = (-0.5, 0.0, 0.5, 1.0, 1.5)
"""In the file's delays: how much later the rotors may truly act. In a quick turn that can look like
a loss, so no test begins if sound rotors explain half of the jolt at any of these."""
_WRONG_INERTIA = 0.3
"""Of the change of rate that sound rotors give: how far off a wrong file may put it."""
_AUDIBLE, _LEAST_CHANGE = 14.0, 0.1
"""Two samples are compared once the loss could have put this many deviations of the rate's noise
between them, and this many rad/s."""
_AIRBORNE = 0.6
"""Of the weight. With less lift the vehicle may be on its feet."""
_RISING = 4.0
"""In standard deviations. A knock from the ground also lifts the vehicle, and a loss does not."""
_HIGH, _SWING = 2.0, 0.8
"""Of the suspect's force at hover: its first command in the test, and the step to its second."""
_BEAT = 3
"""In spans between samples: how long each of those commands lasts, beyond the rotor's lag."""
_LEAST_STEP = 0.3
"""Likewise of its force at hover: the change that it must have been seen to ignore."""
_SPUN = 2.0
"""Times `BEARABLE_SPIN`: a gain of spin that cuts the test short."""
_BUILDING = 1.0
"""In s: the longest wait for the next model."""
_REST = 3.0
"""Times the length of a test that cleared its suspect: the wait before the next."""
_REMEMBERED = 200
"""In steps: many times a rotor's lag and the delay."""


class _Reading(NamedTuple):
    """For each rotor, between two samples."""

    commanded: Array
    given: Array
    """The force that it gave, if the others gave theirs."""
    misfit: Array
    """The motion's distance from that with this rotor dead, over what the rotor should add."""


@dataclass
class _Test:
    suspect: int
    began: float
    others: Array
    """The wrench with which they would keep the vehicle level without it."""
    rate: Vector
    convicted: bool = False
    readings: list[tuple[float, float]] = field(default_factory=list)


class RotorLossTest:
    """A parity test on the body rate, confirmed by a step in the suspect's command.

    Such a loss turns a flyer over before the `FaultDetector` has closed its first windows. So from
    the first sample that looks like it, the others already do as they would without the suspect.
    """

    @staticmethod
    def suits(model: Model) -> bool:
        vehicle, working = model.vehicle, sum(map(bool, model.allocation.health.values()))
        fixed = vehicle.output.level != "rates" and not any(t.steering for t in vehicle.thrusters)
        indispensable = model.capability.tilts and 0 < working <= len(model.capability.driven)
        return (
            model.dynamics.flies and fixed and indispensable and vehicle.health.detection == "act"
        )

    def __init__(self, model: Model) -> None:
        self._model, self._rotors = model, Actuators.of(model)
        self._spin = SpinModel(model.dynamics, self._rotors)
        self._hover = model.dynamics.net_weight / len(self._rotors.lags)
        self._jolt = self._hover * float(np.linalg.norm(self._spin.turning, axis=0).min())
        """The least angular acceleration that a loss gives at hover."""
        self._lag = float(self._spin.lags.max())
        self._period = 1 / model.vehicle.odometry.rate
        self._span = self._beat = 0.0
        self._commands: deque[Feedback] = deque(maxlen=_REMEMBERED)
        self.restart()

    def restart(self) -> None:
        self._commands.clear()
        self._last: tuple[float, Motion] | None = None
        self._test: _Test | None = None
        self._rests_until = -inf

    @property
    def suspect(self) -> int | None:
        return self._rotors.columns[self._test.suspect] if self._test else None

    def update(self, estimate: Estimate, demand: Demand, feedback: Feedback) -> Diagnosis | None:
        """None unless a test is under way. The step that convicts a rotor also gives its health."""
        self._commands.append(feedback)
        odometry, last, health = estimate.odometry, self._last, None
        if odometry.fresh and (last is None or odometry.sampled - last[0] > self._span):
            self._last = odometry.sampled, odometry.motion
            if self._test is None:
                self._pace(max(estimate.noise[RATE].tolist()))
            if last and self._test:
                health = self._follow(self._test, self._read(*last, estimate, demand), estimate)
            elif last and odometry.now > self._rests_until and self._jolted(*last, estimate):
                self._begin(*last, estimate, demand)
        if (test := self._test) is None:
            return None
        low, high = self._rotors.limits[:, test.suspect].tolist()
        force = min(_HIGH * self._hover, high)
        if odometry.now - test.began > self._beat:
            force = max(force - _SWING * self._hover, low)
        wrench = test.others + self._rotors.matrix[:, test.suspect] * force
        return Diagnosis((wrench, (self._rotors.columns[test.suspect], force, force)), health)

    def _pace(self, noise: float) -> None:
        span = max(max(_AUDIBLE * noise, _LEAST_CHANGE) / (self._jolt or inf), self._period)
        self._span, self._beat = span - self._period / 2, self._lag + _BEAT * span

    def _jolted(self, then: float, before: Motion, estimate: Estimate) -> bool:
        sample, dt = estimate.odometry.motion, estimate.odometry.sampled - then
        if (sample.rate_body - before.rate_body).norm() < self._jolt * dt / 2:
            return False
        up = sample.orientation @ self._model.capability.up_body
        risen = (sample.velocity_world - before.velocity_world).dot(up)
        return risen < _RISING * float(estimate.noise[VELOCITY].max())

    def _begin(self, then: float, before: Motion, estimate: Estimate, demand: Demand) -> None:
        reading, rotors = self._read(then, before, estimate, demand), self._rotors
        suspect = int(reading.misfit.argmin())
        borne = reading.commanded.sum() > _AIRBORNE * self._model.dynamics.net_weight
        fits = borne and reading.misfit[suspect] < _ONSET
        if fits and self._unexplained(then, before, estimate, demand):
            others = rotors.without(suspect)
            wrench = others.matrix.dot(others.level_forces(self._model))
            self._test = _Test(suspect, estimate.now, wrench, estimate.odometry.motion.rate_body)

    def _unexplained(self, then: float, before: Motion, estimate: Estimate, demand: Demand) -> bool:
        """Whether half a jolt is left over with sound rotors, at any timing and a wrong inertia."""
        odometry, delay = estimate.odometry, self._model.gains.delay
        dt, midway = odometry.sampled - then, (then + odometry.sampled) / 2

        def left_over(late: float) -> float:
            sound = self._rate_under(self._acting(midway - late * delay), before, demand, dt)
            doubt = _WRONG_INERTIA * (sound - before.rate_body).norm()
            return (odometry.motion.rate_body - sound).norm() - doubt

        return all(left_over(late) > self._jolt * dt / 2 for late in _LATE)

    def _follow(
        self, test: _Test, reading: _Reading, estimate: Estimate
    ) -> tuple[str, float] | None:
        suspect, since = test.suspect, estimate.odometry.sampled - test.began
        if test.convicted:  # The others carry on until the model without it has been built.
            self._test = test if since < 2 * self._beat + _BUILDING else None
            return None
        test.readings.append((reading.commanded[suspect], reading.given[suspect]))
        readings, over = np.array(test.readings), since > 2 * self._beat
        spun = (estimate.odometry.motion.rate_body - test.rate).dot(self._model.capability.up_body)
        fits = reading.misfit[suspect] < _ASTRAY
        if fits and over:  # From its highest command on, the others' errors no longer change.
            test.convicted = self._ignores(readings[readings[:, 0].argmax() :], _LEAST_STEP / 2)
        elif fits and abs(spun) > _SPUN * BEARABLE_SPIN:  # There is no control left to lose.
            test.convicted = self._ignores(readings, _LEAST_STEP)
        if test.convicted:
            return self._model.vehicle.thruster_names[self._rotors.columns[suspect]], 0.0
        if over or not fits:
            self._test, self._rests_until = None, estimate.now + _REST * (estimate.now - test.began)
        return None

    def _ignores(self, readings: Array, least_step: float) -> bool:
        """Whether the rotor gave next to nothing, however its command changed. Under a push that
        looks like its loss, it would still follow the change."""
        commanded, given = readings.T
        step = commanded - commanded.mean()
        return bool(
            np.ptp(commanded) > least_step * self._hover
            and step.dot(given) < DEAD * step.dot(step)
            and given.mean() < DEAD * commanded.mean()
        )

    def _read(self, then: float, before: Motion, estimate: Estimate, demand: Demand) -> _Reading:
        odometry = estimate.odometry
        dt, forces = odometry.sampled - then, self._acting((then + odometry.sampled) / 2)

        def rate_under(forces: Array) -> Vector:
            return self._rate_under(forces, before, demand, dt)

        sound, each = rate_under(forces), np.eye(len(forces))
        per_newton = np.array([rate_under(forces + self._hover * one) - sound for one in each])
        per_newton /= self._hover
        sizes = np.linalg.norm(per_newton, axis=1)
        left = np.array(odometry.motion.rate_body - sound) + per_newton * forces[:, None]
        misfit = np.linalg.norm(left, axis=1) / (sizes * np.maximum(forces, 1e-9 * self._hover))
        return _Reading(forces, (left * per_newton).sum(axis=1) / sizes**2, misfit)

    def _rate_under(self, forces: Array, before: Motion, demand: Demand, dt: float) -> Vector:
        start = Spin(before.orientation, before.rate_body, forces)
        return self._spin.advance(start, forces, -demand.trim.angular_body, dt).rate

    def _acting(self, time: float) -> Array:
        """The commands after their lag."""
        forces = np.array([each.forces for each in self._commands])[:, self._rotors.columns]
        ages = np.array([max(time - each.time, 0.0) for each in self._commands])[1:, None]
        return forces[0] + (np.diff(forces, axis=0) * -np.expm1(-ages / self._spin.lags)).sum(
            axis=0
        )
