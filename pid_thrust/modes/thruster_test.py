"""The bench test: runs one thruster at a time. The fault manager judges what each did."""

import numpy as np

from pid_thrust.modes.base import FlightMode, Situation
from pid_thrust.records import Event, Forces
from pid_thrust.setpoints import Setpoint
from pid_thrust.signals import Array

_REST, _RUN = 2.0, 1.0
"""In s, or that many half-seconds of a slower thruster's time constant."""
_WORDS = (("backward", "forward"), ("right", "left"), ("down", "up"))
_WORTH_NAMING = 0.3
"""Of a push's largest part."""


class ThrusterTest(FlightMode):
    def __init__(self, now: Situation) -> None:
        thrusters, limits = now.model.vehicle.thrusters, now.model.force_limits
        self._slowness = max(1.0, 2 * max(thruster.time_constant for thruster in thrusters))
        self._start = now.estimate.now
        strongest = limits[np.abs(limits[::-1]).argmin(axis=0), range(len(thrusters))]
        self._forces = np.clip(now.model.vehicle.health.test_thrust * strongest, *limits)

    def update(self, now: Situation) -> Setpoint:
        if any(now.status.sticks):
            return Setpoint(None, Event.DISARM, "a stick ended the thruster test")
        thrusters = now.model.vehicle.thrusters
        index, into = divmod((now.estimate.now - self._start) / self._slowness, _REST + _RUN)
        forces = np.zeros(len(thrusters))
        if (i := int(index)) >= len(thrusters):
            if now.diagnosis.wiring:
                return Setpoint(None, Event.DISARM, now.diagnosis.wiring)
            return Setpoint(Forces(forces, (i, "over")))
        forces[i] = self._forces[i] * (into >= _REST)
        resting, running = _REST / 2 < into <= _REST, into > _REST + _RUN / 3
        phase = "rest" if resting else "run" if running else "settle"
        push = _in_words(np.multiply(thrusters[i].direction, self._forces[i]))
        reason = f"{i + 1} of {len(thrusters)}: {thrusters[i].name} should push it {push}"
        return Setpoint(Forces(forces, (i, phase)), reason=reason)


def _in_words(force: Array) -> str:
    large = np.abs(force) > _WORTH_NAMING * np.abs(force).max()
    words = [pair[int(part > 0.0)] for pair, part in zip(_WORDS, force, strict=True)]
    return " and ".join(np.compress(large, words)) or "nowhere"
