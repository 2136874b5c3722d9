"""The mode that reacts to an alarm."""

from math import inf

from pid_thrust.geometry import ZERO
from pid_thrust.model import fencing
from pid_thrust.model.handicap import Handicap
from pid_thrust.modes.base import FlightMode, Situation
from pid_thrust.records import THRUST, Event
from pid_thrust.setpoints import Coast, Descent, Detour, Setpoint

_BLIND_DIP, _BLIND_SAG = 0.12, 0.03
"""Of the spare thrust: taken off until the vehicle should sink at landing speed, and after."""
_BLIND_RISE = 0.25
_HURRY = 2.0
"""Times the landing speed, for a flyer that has lost thrust: its spin may keep growing."""


class Failsafe(FlightMode):
    """A new instance serves each alarm."""

    def __init__(self, now: Situation) -> None:
        assert now.status.alarm is not None
        self._reaction, self._since = now.status.alarm.reaction, now.estimate.now
        self._cause, self._sighted = now.status.alarm.cause, self._since
        self._model, self._sound = now.model, False
        vehicle, reaction = now.model.vehicle, self._reaction
        self._detour = Detour(
            min_height=vehicle.failsafe.surface_height if reaction == "surface" else -inf,
            fence_margin=fencing.MARGIN,
            descent=vehicle.ground.landing_speed * (reaction == "descend"),
        )

    def update(self, now: Situation) -> Setpoint:
        if self._reaction == "zero" or now.status.grounded:
            return now.no_thrust()
        odometry, trim = now.estimate.odometry, now.demand.trim
        if self._cause == THRUST:
            return self._on_what_is_left(now)
        if odometry.stale or odometry.frozen or 2 in odometry.contradicted:
            setpoint = self._blindly(now)
        else:
            setpoint = Setpoint(self._detour) if now.estimate.fresh else now.carry_on()
        if axes := odometry.contradicted:  # What was learnt along them came from the fault.
            trim = trim._replace(linear_world=trim.linear_world.replacing(axes, ZERO))
            return setpoint._replace(trim=trim)
        return setpoint

    def _on_what_is_left(self, now: Situation) -> Setpoint:
        """A flyer whose thrust is back holds its height until it is calm."""
        reason = ""
        if now.model is not self._model:
            self._model, handicap = now.model, Handicap.of(now.model)
            self._sound = not handicap.grounds and len(handicap.unopposed) < 2
            back = "its thrust is back, and it is steadying itself"
            reason = back if self._sound else handicap.grounds and f"{handicap.grounds} (descend)"
        if not now.estimate.odometry.blind:
            self._sighted = now.estimate.now
        elif (elapsed := now.estimate.now - self._sighted) > now.model.vehicle.failsafe.blind_time:
            return Setpoint(None, Event.DISARM, f"it had no odometry for {elapsed:.0f} s")
        return Setpoint(
            Descent(0.0 if self._sound else _HURRY * self._detour.descent), reason=reason
        )

    def _blindly(self, now: Situation) -> Setpoint:
        """Without feedback, from the trim."""
        vehicle, dynamics, up = now.model.vehicle, now.model.dynamics, now.model.capability.up_axis
        elapsed = now.estimate.now - self._since
        if elapsed > vehicle.failsafe.blind_time:
            return Setpoint(None, Event.DISARM, f"it had no odometry for {elapsed:.0f} s")
        lift, spare = now.hover, float(now.model.capability.spare[up].min())
        if self._reaction == "surface":
            lift += _BLIND_RISE * spare
        elif self._reaction == "descend":
            spare = max(spare, dynamics.net_weight)
            inverted = 2 in now.estimate.odometry.contradicted
            climb = -now.contact.climb if inverted else now.contact.climb
            sinking = _BLIND_DIP * spare / dynamics.mass[up] * elapsed - climb
            fast_enough = dynamics.flies and sinking > vehicle.ground.landing_speed
            lift -= (_BLIND_SAG if fast_enough else _BLIND_DIP) * spare
        return Setpoint(Coast(lift))
