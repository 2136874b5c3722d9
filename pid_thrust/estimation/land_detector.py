"""The land detector: a vehicle is on the ground if it stands still on too little thrust."""

from math import cos

from pid_thrust.goals import WRENCH
from pid_thrust.model.model import Model, Trim
from pid_thrust.records import DISARMED, Contact, Demand, Estimate, Feedback, Status
from pid_thrust.signals import Motion

_PERIOD = 0.05
"""In s: how often the detector runs in closed-loop flight."""
_STILL = 0.25
"""In m/s. An estimator at rest wanders less than this."""
_SUPPORTED_FOR = 0.3
"""In s."""
_LOW_THRUST = 0.4
"""With this fraction of the downward thrust used and still no descent, the ground is holding."""
_IDLING = 0.8
"""On the ground, thrust under this fraction of hovering is not what holds the vehicle."""
_STEADY = 0.05
"""In m/s: an error in climb rate that is only noise."""
_STICK_DOWN = -0.1
_CLIMB_SMOOTHING = 0.08
"""In s: the time constant on a climb rate that is differenced from heights."""
_OVERTURNED, _USUAL_TILT, _OVERTURNED_FOR = 0.3, 0.6, 1.0
"""Standing still this many rad past the tilt limit (at least the usual), for this many s."""


class LandDetector:
    def __init__(self, model: Model) -> None:
        self._model, self.contact = model, Contact()
        self._looked = self._supported_for = self._overturned_for = 0.0
        self._height: float | None = None
        self._free_trim = Trim()

    def configure(self, model: Model) -> None:
        self._model = model

    def report_airborne(self, airborne: bool) -> None:
        self.contact = self.contact._replace(airborne=airborne)

    def update(
        self, estimate: Estimate, status: Status, demand: Demand, feedback: Feedback
    ) -> Contact:
        elapsed = estimate.now - self._looked
        if not estimate.fresh or (demand.closed_loop and not status.grounded and elapsed < _PERIOD):
            return self.contact
        self._looked, dt = estimate.now, 0.0 if estimate.odometry.resumed else elapsed
        descending = status.alarm is not None and status.alarm.reaction == "descend"
        if not (self._model.dynamics.flies or descending):
            return self.contact

        if status.mode == DISARMED:
            self._free_trim = Trim()
        overturned = self._overturned(estimate.motion)
        lying = overturned and self.contact.still and status.mode != DISARMED
        self._overturned_for = self._overturned_for + dt if lying else 0.0
        climb, speed = self._speeds(dt, estimate.motion)
        resting = speed < _STILL and self._thrust_is_low(estimate, status, demand, feedback)
        self._supported_for = self._supported_for + dt if resting else 0.0
        supported = self._supported_for >= _SUPPORTED_FOR
        self.contact = Contact(climb, speed < _STILL, self.contact.airborne, supported, overturned)

        if self._overturned_for > _OVERTURNED_FOR:
            return self.contact._replace(crashed=True)
        if status.mode != DISARMED and not status.grounded:
            if supported and status.stream != WRENCH:
                return self.contact._replace(touch_down=self._free_trim)
            if abs(demand.climb_error) < _STEADY:
                self._free_trim = demand.trim
        return self.contact

    def _thrust_is_low(
        self, estimate: Estimate, status: Status, demand: Demand, feedback: Feedback
    ) -> bool:
        if status.mode == DISARMED:
            return True
        dynamics, capability = self._model.dynamics, self._model.capability
        lift = estimate.motion.vertical_body.dot(feedback.achieved[:3].tolist())
        hover = self._model.hover(self._free_trim)
        if status.grounded:
            return lift < _IDLING * hover
        pressing = demand.closed_loop and demand.climb_error < -_STEADY
        pressing = pressing or status.sticks[2] < _STICK_DOWN
        down = dynamics.net_weight if dynamics.flies else capability.spare[capability.up_axis, 0]
        return pressing and lift < hover - _LOW_THRUST * down and not estimate.odometry.frozen

    def _speeds(self, dt: float, motion: Motion) -> tuple[float, float]:
        """The climb rate and the speed; from heights alone if no velocity is measured."""
        if not motion.unknown_velocity:
            self._height = None
            return motion.velocity_world.z, motion.velocity_body.norm()
        before = motion.position.z if self._height is None or not dt else self._height
        climb = (motion.position.z - before) / (_CLIMB_SMOOTHING + dt)
        self._height = before + climb * dt
        return climb, abs(climb)

    def _overturned(self, motion: Motion) -> bool:
        capability, limit = self._model.capability, max(self._model.gains.max_tilt, _USUAL_TILT)
        upright = capability.up_body.dot(motion.vertical_body)
        return capability.tilts and upright < cos(limit + _OVERTURNED)
