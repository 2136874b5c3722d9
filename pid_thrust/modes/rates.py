"""The output level for a flight controller that closes the rate loop itself."""

from pid_thrust.geometry import ZERO, dot, scale
from pid_thrust.modes.alarms import ODOMETRY
from pid_thrust.modes.helm import MANUAL, Helm
from pid_thrust.signals import Array

_FULL_STICK = 2.0
"""In rad/s, unless `guidance.max_turn_rate` is given."""


class BodyRates:
    def __init__(self, helm: Helm) -> None:
        self._helm, self._rates = helm, ZERO

    def of(self, achieved: Array) -> tuple[float, float, float, float] | None:
        """Roll, pitch and yaw rate and thrust. None without odometry: the flight controller still
        has its own sensors, so its failsafe is better than our blind one."""
        helm = self._helm
        if ODOMETRY in helm.alarms.standing or helm.watch.stale:
            return None
        if helm.mode.name == MANUAL:
            most = helm.vehicle.guidance.max_turn_rate or _FULL_STICK
            self._rates = scale(helm.sticks[3:], most)
        elif helm.fresh or helm.watch.overdue:
            self._rates, helm.cascade.rate_target = helm.cascade.rate_target, ZERO
        return (*self._rates, dot(achieved[:3].tolist(), helm.able.up_body))
