"""The modes of a vehicle that leaves the ground."""

from math import exp

from pid_thrust.geometry import UP, clamp
from pid_thrust.goals import STICKS, WRENCH
from pid_thrust.model.limits import lift_range
from pid_thrust.modes.base import FlightMode, Situation
from pid_thrust.records import AUTONOMOUS, Event
from pid_thrust.setpoints import Detour, OpenLoop, Setpoint, SpoolUp

_DOUBTFUL_LIFT = 0.7
"""Of the weight: too little to move a vehicle on the ground, and enough to soften a fall."""
_FALLING, _FALLING_OFF = 0.08, 0.5
"""In m/s: before the ground was sensed, and after."""
_SPOOL_DOWN = 0.2
"""In s: the time constant with which thrust falls to idle."""
_ABOVE, _STICK_UP = 0.05, 0.1
"""A goal this many m above the vehicle, or this much stick, starts take-off."""
_SPOOL, _NEARLY_HOVERING, _CREEP = 1.5, 0.9, 0.25
"""Thrust rises by the first, in weights per s, up to that much of hovering; then by the last."""
_LIFTED, _LIFTING_THRUST = 0.15, 1.1
"""The climb rate in m/s that shows lift-off. Creeping, thrust is by then this times hovering."""
_FULL_THRUST_FOR = 1.0
"""In s: how long take-off tries at the most thrust."""


class _OnTheGround(FlightMode):
    def __init__(self, now: Situation) -> None:
        self._sensed = now.contact.supported
        """Whether the ground was sensed, and is not only assumed."""
        self._lift = _DOUBTFUL_LIFT * now.hover
        if self._sensed:
            self._lift = now.estimate.motion.vertical_body.dot(now.demand.wrench[:3])

    def _falls(self, now: Situation) -> bool:
        """The vehicle was never on the ground, or is no longer."""
        falls = now.contact.climb <= -(_FALLING_OFF if self._sensed else _FALLING)
        self._sensed = self._sensed or now.contact.supported
        return falls


class Landed(_OnTheGround):
    """Idles with no feedback, so that nothing winds up."""

    def update(self, now: Situation) -> Setpoint:
        if self._falls(now):
            return Setpoint(None, Event.FALL)
        if now.status.stream == WRENCH:
            return Setpoint(None, Event.PUSH)
        if _wants_above(now, now.estimate.motion.position.z + _ABOVE):
            return Setpoint(None, Event.CLIMB)
        if self._sensed:
            idle = now.model.vehicle.ground.idle * now.hover
            self._lift = idle + (self._lift - idle) * exp(-now.estimate.dt / _SPOOL_DOWN)
        return Setpoint(OpenLoop((*now.model.capability.up_body * self._lift, 0.0, 0.0, 0.0)))


class TakeOff(_OnTheGround):
    """Raises thrust until the vehicle lifts, and then climbs clear before going anywhere."""

    def __init__(self, now: Situation) -> None:
        super().__init__(now)
        self._clearance, self._full_for = now.model.vehicle.ground.clearance, 0.0
        self._clear = now.estimate.motion.position + UP * self._clearance
        self._climb = Detour(self._clear)

    def update(self, now: Situation) -> Setpoint:
        if now.status.grounded:
            return Setpoint(None, Event.FALL) if self._falls(now) else self._spool_up(now)
        # The second half is braking distance, which the next mode has more use for.
        halfway = now.estimate.motion.position.z > self._clear.z - self._clearance / 2
        if halfway or not _wants_above(now, self._clear.z):
            return Setpoint(None, Event.DONE)
        return Setpoint(self._climb)

    def _spool_up(self, now: Situation) -> Setpoint:
        model, hover, dt = now.model, now.hover, now.estimate.dt
        weight = model.dynamics.net_weight
        _, most = lift_range(model.capability, weight)
        rise = _SPOOL if self._lift < _NEARLY_HOVERING * hover else _CREEP
        self._lift = clamp(self._lift + rise * weight * dt, 0.0, most)
        self._full_for += dt * (self._lift >= most)
        if now.contact.climb > _LIFTED and self._lift > hover / 2:
            # The thrust that it took shows a weight that the file does not know of.
            mass, linear = model.dynamics.mass[model.capability.up_axis], now.trim.linear_world
            extra = (self._lift - _LIFTING_THRUST * weight) / mass
            trim = now.trim._replace(linear_world=linear._replace(z=max(linear.z, extra)))
            return Setpoint(SpoolUp(self._lift), Event.LIFT_OFF, trim=trim)
        wanted = _wants_above(now, now.estimate.motion.position.z + _ABOVE)
        if self._full_for > _FULL_THRUST_FOR or not wanted:
            reason = "it did not lift off; is it held, or heavier than its file?"
            return Setpoint(None, Event.GIVE_UP, reason if self._full_for else "")
        return Setpoint(SpoolUp(self._lift))


class Landing(FlightMode):
    """Stops, and goes straight down."""

    def __init__(self, now: Situation) -> None:
        self._descent = Detour(descent=now.model.vehicle.ground.landing_speed)

    def update(self, now: Situation) -> Setpoint:
        return Setpoint(self._descent)


def _wants_above(now: Situation, height: float) -> bool:
    status = now.status
    if status.stream == STICKS:
        return status.sticks[2] > _STICK_UP
    return (
        status.due == AUTONOMOUS and status.order.place.top(now.estimate.odometry.subject) > height
    )
