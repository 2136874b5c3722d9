"""The mode that leaves the ground, or finds that it cannot. See docs/ground.md."""

from collections.abc import Callable
from math import degrees, dist, inf, radians, sqrt

from pid_thrust.geometry import UP, clamp, swing
from pid_thrust.model.model import Trim
from pid_thrust.model.tilting import lift_range
from pid_thrust.modes.base import FlightMode, Situation
from pid_thrust.modes.ground import DOUBTFUL_LIFT, FALLING, Ascent
from pid_thrust.records import Event
from pid_thrust.setpoints import Detour, Setpoint, SpoolUp

_SPOOL, _NEARLY_HOVERING = 1.5, 0.7
"""Thrust rises by the first, in weights per s, up to that much of hovering. Then it creeps."""
_CREEP, _OVERSHOOT = 0.7, 0.07
"""In weights: the most that it creeps in a second, and in the time that a climb takes to show."""
_TIPPING_CREEP = 0.25
"""In weights per s: the creep while the vehicle is being levelled, unless it slides."""
_LIFTED = 0.15
"""In m/s: the gain in climb rate that shows lift-off."""
_TIPPING, _FORCED = 0.05, 0.15
"""In rad of tilt that the loops do not want: thrust waits for them at the first. At the second
they are being overpowered."""
_STEEPEST, _PAST_SLOPE, _TO_STOP = radians(25), radians(10), 0.1
"""A forced tilt is given up on if it will reach the first, and the second more than the vehicle
stood at, within the latency and this many s."""
_PATIENCE, _PATIENT_LATENCIES = 1.0, 8.0
"""How long take-off goes on without progress: this many s, and this many latencies."""
_CROSSOVER, _QUICKEST = 0.35, 0.07
"""Setting down, the loop's gain is the first over the latency, taken as at least the second."""
_PROGRESS = 0.02
"""In m."""
_CALLED_OFF = "it is no longer wanted higher"
_HELD = "it did not lift off; is it held, or heavier than its file?"
_TIED = "it lifted off but cannot climb; is it tied down?"


class TakeOff(FlightMode):
    """Raises thrust until the vehicle lifts, and then climbs clear before going anywhere.

    Each phase is a method. A take-off that fails is over only once the ground has been proved.
    """

    def __init__(self, now: Situation) -> None:
        vehicle, center = now.model.vehicle, now.model.dynamics.center_of_mass
        self._phase: Callable[[Situation], Setpoint] = self._spool_up
        self._ascent, self._trim, self._problem = Ascent(now), now.trim, ""
        self._lift = now.lift if now.contact.supported or now.lift else DOUBTFUL_LIFT * now.hover
        self._reach = max(dist(thruster.position, center) for thruster in vehicle.thrusters)
        """No foot is taken to be further from the centre."""
        self._stood, self._ground_climb = _tilt(now), inf
        self._height, self._detour = now.estimate.motion.position.z, Detour()
        self._risen = self._best = self._stalled_for = 0.0

    def update(self, now: Situation) -> Setpoint:
        odometry, height = now.estimate.odometry, now.estimate.motion.position.z
        if odometry.reset or odometry.resumed:
            self._ground_climb = inf
            self._detour = self._detour._replace(
                min_height=self._detour.min_height + height - self._height
            )
        else:
            self._risen += height - self._height
        self._height = height
        return self._phase(now)

    def _spool_up(self, now: Situation) -> Setpoint:
        if now.contact.falling:
            return Setpoint(None, Event.FALL, FALLING)
        if problem := self._failure(now, _HELD):
            return self._give_up(now, problem)
        if not self._ascent.wanted(now):
            return self._give_up(now, _CALLED_OFF)
        weight, dt = now.model.dynamics.net_weight, now.estimate.dt
        _, most = lift_range(now.model.capability, weight)
        creep = min(_CREEP, _OVERSHOOT / now.contact.latency if now.contact.latency else inf)
        if self._lift >= most:
            self._stalled_for += dt
        else:
            rise = _SPOOL if self._lift < _NEARLY_HOVERING * now.hover else creep
            levelling = now.demand.tilt_error.norm() > _TIPPING and self._lift > now.hover / 2
            if levelling and now.contact.still:
                rise = creep = min(creep, _TIPPING_CREEP)
            self._lift = clamp(self._lift + rise * weight * dt, 0.0, most)
        if self._lift <= now.hover / 2:
            return Setpoint(SpoolUp(self._lift))

        # Pivoting on a foot raises the centre too, and the ground may be moving.
        self._ground_climb = min(self._ground_climb, now.contact.climb)
        motion = now.estimate.motion
        pivoting = self._reach * motion.rate_body.without(motion.vertical_body).norm()
        gained = now.contact.climb - self._ground_climb
        if gained - pivoting < _LIFTED + now.contact.climb_noise:
            return Setpoint(SpoolUp(self._lift))
        self._phase, self._stalled_for = self._climb, 0.0
        self._best = self._risen = max(self._risen, 0.0)
        self._detour = Detour(min_height=self._height + now.model.vehicle.ground.clearance)
        trim = self._weighed(now, creep * weight, gained)
        return Setpoint(SpoolUp(self._lift), Event.LIFT_OFF, "it has lifted off", trim=trim)

    def _weighed(self, now: Situation, ramp: float, gained: float) -> Trim:
        """The trim, with any weight that the file does not know of.

        Thrust that rises at `ramp` N/s has an excess of sqrt(2 m v ramp) when it has gained v m/s.
        """
        dynamics, linear = now.model.dynamics, now.trim.linear_world
        mass = dynamics.mass[now.model.capability.up_axis]
        excess = sqrt(2 * mass * gained * ramp) + ramp * now.contact.latency
        extra = (self._lift - excess - dynamics.net_weight) / mass
        return now.trim._replace(linear_world=linear._replace(z=max(linear.z, extra)))

    def _climb(self, now: Situation) -> Setpoint:
        if problem := self._failure(now, _TIED):
            return self._give_up(now, problem)
        clearance = now.model.vehicle.ground.clearance
        if self._ascent.wanted(now) <= clearance:
            return Setpoint(None, Event.DONE, "it is in the air")
        # The second half is braking distance, which the next mode has more use for.
        halfway = self._risen > clearance / 2
        if halfway and self._reach * now.demand.tilt_error.norm() < self._risen / 2:
            return Setpoint(None, Event.DONE, "it is clear of the ground")
        self._stalled_for += now.estimate.dt * (not halfway)
        if self._risen > self._best + _PROGRESS:
            self._best, self._stalled_for = self._risen, 0.0
        return Setpoint(self._detour)

    def _failure(self, now: Situation, stalled: str) -> str:
        if _overpowered(now, max(_STEEPEST, self._stood + _PAST_SLOPE)):
            return f"it was tipping over, at {degrees(_tilt(now)):.0f}°; is a foot caught?"
        patience = _PATIENCE + _PATIENT_LATENCIES * now.contact.latency
        return stalled if self._stalled_for > patience else ""

    def _give_up(self, now: Situation, problem: str) -> Setpoint:
        """What the loops have learnt since the start was the thing that holds the vehicle."""
        self._phase, self._problem = self._set_down, problem
        self._lift = min(self._lift, now.model.hover(self._trim))
        return self._set_down(now)._replace(trim=self._trim, reason=problem)

    def _set_down(self, now: Situation) -> Setpoint:
        """A PI loop on the climb rate, level. Holding a position would fight what holds it."""
        if now.contact.supported:
            return Setpoint(None, Event.GIVE_UP, self._problem)
        if self._problem == _CALLED_OFF and now.contact.falling:
            return Setpoint(None, Event.FALL, FALLING)
        if self._problem == _CALLED_OFF and self._ascent.wanted(now):
            self._phase = self._spool_up
            return Setpoint(SpoolUp(self._lift), reason="it is wanted higher again")
        model, gain = now.model, _CROSSOVER / max(now.contact.latency, _QUICKEST)
        least, most = lift_range(model.capability, model.dynamics.net_weight)
        least = min(least, model.vehicle.ground.idle * now.hover)
        if now.contact.overturned:
            return Setpoint(SpoolUp(least, learns=False))
        error = -model.vehicle.ground.landing_speed - now.contact.climb
        push = model.dynamics.mass[model.capability.up_axis] * gain * error
        self._lift = clamp(self._lift + push * gain / 2 * now.estimate.dt, least, most)
        return Setpoint(SpoolUp(clamp(self._lift + push, least, most), learns=False))


def _tilt(now: Situation) -> float:
    return (
        swing(now.estimate.motion.orientation @ now.model.capability.up_body, UP).as_turn().norm()
    )


def _overpowered(now: Situation, steepest: float) -> bool:
    """Whether the vehicle is about to be tipped that far, against its loops."""
    motion, ahead = now.estimate.motion, now.contact.latency + _TO_STOP
    soon = motion.orientation.turned(motion.orientation @ motion.rate_body * ahead)
    tilt = swing(soon @ now.model.capability.up_body, UP).as_turn().norm()
    error = now.demand.tilt_error
    return error.norm() > _FORCED and error.dot(motion.rate_body) <= 0.0 and tilt > steepest
