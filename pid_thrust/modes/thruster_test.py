"""The bench test: run one thruster at a time, and in water judge what it did."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from pid_thrust.diagnosis.observer import Observer
from pid_thrust.diagnosis.wiring import describe_push, judge_wiring
from pid_thrust.modes.helm import DISARMED, STICKS, Forces, Helm, Mode
from pid_thrust.signals import Array
from pid_thrust.vehicle.layout import wrench_matrix

_REST, _RUN = 2.0, 1.0
"""In s, or that many half-seconds of a slower thruster's time constant."""


class ThrusterTest(Mode):
    """It starts and ends disarmed. A stick that is moved ends it too."""

    name, obeys = "thruster_test", (STICKS,)
    needs_odometry = under_way = False
    leads_to: ClassVar[Mapping[str, str]] = {DISARMED: "done, a stick, or disarm"}

    def enter(self, helm: Helm) -> None:
        thrusters = helm.vehicle.thrusters
        self._observer = Observer(helm.vehicle, helm.dynamics, helm.able, [0.0, 0.0])
        self._slowness = max(1.0, 2 * max(thruster.time_constant for thruster in thrusters))
        self._start = helm.watch.now
        self._felt: list[tuple[list[Array], list[Array]]] = [([], []) for _ in thrusters]
        ends = helm.limits[np.abs(helm.limits[::-1]).argmin(axis=0), range(len(thrusters))]
        self._forces = np.clip(helm.vehicle.health.test_thrust * ends, *helm.limits)
        helm.findings.clear()

    def update(self, helm: Helm) -> Forces | None:
        now, thrusters = helm.watch.now, helm.vehicle.thrusters
        index, into = divmod((now - self._start) / self._slowness, _REST + _RUN)
        if any(helm.sticks):
            helm.disarm("a stick ended the thruster test")
            return None
        if (i := int(index)) >= len(thrusters):
            helm.disarm(self._conclude(helm))
            return None
        forces = np.zeros(len(thrusters))
        forces[i] = self._forces[i] * (into >= _REST)
        push = describe_push(np.multiply(thrusters[i].direction, self._forces[i]))
        helm.reason = f"{i + 1} of {len(thrusters)}: {thrusters[i].name} should push it {push}"
        self._observer.commands.append((now, forces))
        if helm.fresh and now >= self._observer.due:
            window = self._observer.observe(now, helm.motion)
            if window and (_REST / 2 < into <= _REST or into > _REST + _RUN / 3):
                self._felt[i][into > _REST].append(window.felt)
        return Forces(forces)

    def _conclude(self, helm: Helm) -> str:
        vehicle = helm.vehicle
        if helm.dynamics.flies or not all(rest and run for rest, run in self._felt):
            return "the thruster test is over; it can only be judged afloat, with odometry"
        whitening = self._observer.whitening(helm.motion)
        angles = [thruster.rest_angle for thruster in vehicle.thrusters]
        effect = whitening @ wrench_matrix(vehicle.thrusters, vehicle.body.center_of_mass, angles)
        for i, (rest, run) in enumerate(self._felt):
            if self._forces[i]:
                felt = whitening @ (np.mean(run, axis=0) - np.mean(rest, axis=0)) / self._forces[i]
                if fault := judge_wiring(i, felt, effect, vehicle.thruster_names):
                    helm.findings[vehicle.thruster_names[i]] = fault
        return f"the thruster test found {len(helm.findings) or 'no'} faults"
