"""What follows from meeting the ground: landed, or disarmed."""

from math import cos

from pid_thrust.geometry import dot
from pid_thrust.modes.helm import DISARMED, LANDED, NO_WRENCH, WRENCH, Helm
from pid_thrust.signals import Array

_UNSUPPORTED = 0.4
"""With this share of its downward thrust used up and still no descent, something else holds it."""
_STEADY = 0.05
_OVERTURNED, _OVERTURNED_FOR = 0.3, 1.0
"""Standing still this many rad past its tilt limit, for this many s, it has crashed."""


class Footing:
    def __init__(self, helm: Helm) -> None:
        self._helm = helm
        self.forget()

    def forget(self) -> None:
        self._trim, self._lying_for = NO_WRENCH, 0.0

    @property
    def overturned(self) -> bool:
        helm = self._helm
        upright = dot(helm.able.up_body, helm.motion.rotation_world_body[6:])
        return helm.able.tilts and upright < cos(max(helm.design.max_tilt, 0.6) + _OVERTURNED)

    def feel(self, dt: float, achieved: Array, ends_there: bool) -> None:
        helm = self._helm
        dynamics, contact, axis = helm.dynamics, helm.contact, helm.able.up_axis
        lift = dot(achieved[:3].tolist(), helm.motion.rotation_world_body[6:])
        hover = dynamics.net_weight + dynamics.mass[axis] * self._trim[2]
        if helm.mode.name == DISARMED:
            contact.sense(dt, helm.motion, unsupported=True)
            return
        self._lying_for = self._lying_for + dt if contact.still and self.overturned else 0.0
        if self._lying_for > _OVERTURNED_FOR:
            helm.disarm("it lies on its side")
        if helm.grounded or helm.mode.name == DISARMED:
            contact.sense(dt, helm.motion, unsupported=lift < 0.8 * hover)
            return
        error = helm.cascade.velocity_error[2]
        down = dynamics.net_weight if dynamics.flies else helm.able.spare[axis, 0]
        pressing = (error < -_STEADY and helm.steered) or helm.sticks[2] < -0.1
        unsupported = pressing and lift < hover - _UNSUPPORTED * down and not helm.frozen.frozen
        contact.sense(dt, helm.motion, unsupported)
        if not contact.certain or helm.stream == WRENCH:
            if abs(error) < _STEADY:
                self._trim = helm.cascade.learnt
        elif ends_there:
            helm.disarm(f"it landed, since {helm.alarms.gravest.reason}")
        else:
            helm.cascade.learnt = self._trim  # From before it touched.
            helm.switch(LANDED, ease=False)
            helm.guide.forget()
