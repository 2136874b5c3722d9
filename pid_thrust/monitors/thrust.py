"""Is the thrust that is left enough to fly on, or to keep a diver from sinking?"""

from math import copysign

from pid_thrust.model.handicap import BEARABLE_SPIN, FORESIGHT, SPINNING, Handicap
from pid_thrust.model.model import Model
from pid_thrust.records import SINKING, THRUST, THRUSTER_TEST, Status
from pid_thrust.signals import Motion

_CALM_RATE, _CALM_TILT = 0.5, 0.9
"""In rad/s, and a cosine: a flyer whose thrust is back can then be left to its usual loops."""


class ThrustMonitor:
    def __init__(self, model: Model) -> None:
        self._model, self._handicap = model, Handicap.of(model)

    def alarms(self, motion: Motion, status: Status) -> dict[str, str]:
        model, handicap = self._model, self._handicap
        if status.mode == THRUSTER_TEST:  # Which is how such a loss is looked into.
            return {}
        if not model.dynamics.flies:
            return {SINKING: handicap.saying("it cannot hold its depth")} if handicap.sinks else {}
        up = model.capability.up_body
        spin = up.dot(motion.rate_body) + FORESIGHT * handicap.spin_up
        if handicap.grounds:
            return {THRUST: handicap.grounds}
        if abs(spin) > BEARABLE_SPIN and copysign(1.0, spin) in handicap.unopposed:
            return {THRUST: handicap.saying(SPINNING)}
        if status.alarm and status.alarm.cause == THRUST and not status.grounded:
            upset = (
                motion.rate_body.norm() > _CALM_RATE or up.dot(motion.vertical_body) < _CALM_TILT
            )
            if upset or len(handicap.unopposed) == 2:
                return {THRUST: status.alarm.reason}
        return {}
