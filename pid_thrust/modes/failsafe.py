"""The mode that reacts to an alarm."""

from collections.abc import Mapping
from typing import ClassVar

from pid_thrust.modes.alarms import ODOMETRY, Alarm
from pid_thrust.modes.ground import descend
from pid_thrust.modes.helm import AUTONOMOUS, DISARMED, FAILSAFE, LANDED, ORDERS, Helm, Mode
from pid_thrust.signals import Wrench

_INSIDE = 0.3
"""In m: how far inside the fence it holds."""
_BLIND_DIP, _BLIND_SAG = 0.12, 0.03
"""Of the thrust to spare: taken off until it should be sinking at landing speed, and after."""
_BLIND_RISE = 0.25


class Failsafe(Mode):
    name, obeys = FAILSAFE, ORDERS
    needs_odometry = under_way = False
    leads_to: ClassVar[Mapping[str, str]] = {
        AUTONOMOUS: "recovery",
        LANDED: "recovery on the ground",
        DISARMED: "landed, blind too long, or disarm",
    }

    def enter(self, helm: Helm) -> None:
        self._alarm: Alarm | None = None

    def update(self, helm: Helm) -> Wrench | None:
        alarm, blind = helm.alarms.gravest, ODOMETRY in helm.alarms.standing
        if alarm is not self._alarm:
            self._begin(helm, alarm)
        if alarm.reaction == "zero" or helm.grounded:
            helm.guide.pause(braking=True)
            return None
        if blind and (helm.watch.stale or helm.frozen.frozen):
            return self._blindly(helm, alarm.reaction)
        if not helm.fresh:
            return helm.coast() if helm.coasts else helm.wrench
        if alarm.reaction == "descend":
            return descend(helm, self._spot)
        return helm.follow(helm.guide.detour(helm.dt, helm.motion, self._spot))

    def _begin(self, helm: Helm, alarm: Alarm) -> None:
        self._alarm, self._since, helm.easing = alarm, helm.watch.now, True
        helm.reason = f"{alarm.reason} ({'zero' if helm.grounded else alarm.reaction})"
        x, y, z = helm.guide.stopping_place(helm.motion)
        if alarm.reaction == "surface":
            z = max(z, helm.vehicle.failsafe.surface_height)
        self._spot = helm.vehicle.fence.nearest((x, y, z), _INSIDE)
        if alarm.cause != ODOMETRY:
            helm.guide.forget()

    def _blindly(self, helm: Helm, reaction: str) -> Wrench | None:
        """Without feedback, from the trim that it had learnt."""
        able, elapsed = helm.able, helm.watch.now - self._since
        if elapsed > helm.vehicle.failsafe.blind_time:
            helm.disarm(f"it had no odometry for {elapsed:.0f} s")
            return None
        helm.guide.pause()
        lift, spare = helm.hover, float(able.spare[able.up_axis].min())
        if reaction == "surface":
            lift += _BLIND_RISE * spare
        elif reaction == "descend":
            spare = max(spare, helm.dynamics.net_weight)
            gained = _BLIND_DIP * spare / helm.dynamics.mass[able.up_axis] * elapsed
            sinks = gained - helm.contact.climb > helm.vehicle.ground.landing_speed
            lift -= (_BLIND_SAG if sinks and helm.dynamics.flies else _BLIND_DIP) * spare
        return helm.coast(lift)
