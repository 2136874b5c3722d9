"""The modes of a vehicle that leaves the ground."""

from collections.abc import Mapping
from math import exp
from typing import ClassVar

from pid_thrust.control.tilt import lift_range
from pid_thrust.geometry import ZERO, Vector, along, clamp, dot, scale
from pid_thrust.modes.helm import (
    AUTONOMOUS,
    LANDED,
    LANDING,
    ORDERS,
    STICKS,
    TAKE_OFF,
    WRENCH,
    Helm,
    Mode,
)
from pid_thrust.signals import Wrench

_DOUBTFUL_LIFT = 0.7
"""Of its weight: too little to move it on the ground, and enough to soften a fall in the air."""
_FALLING, _FALLING_OFF = 0.08, 0.5
"""In m/s: before the ground was felt, and after."""
_ABOVE = 0.05
_SPOOL, _CREEP = 1.5, 0.25
"""In weights per second: how fast thrust rises up to nine tenths of hovering, and from there."""
_LIFTED = 0.15
"""In m/s. Creeping, thrust is by then a tenth of the weight past hovering."""
_STRAINING = 1.0


class _OnTheGround(Mode):
    obeys, under_way = ORDERS, False
    _felt: bool
    """Whether the ground was sensed, and is not only assumed."""

    def _falls(self, helm: Helm) -> bool:
        """It was never on the ground, or is no longer: catch it."""
        contact = helm.contact
        if contact.climb > -(_FALLING_OFF if self._felt else _FALLING):
            self._felt = self._felt or contact.certain
            return False
        helm.grounded = False
        helm.switch(helm.due, ease=False)
        return True

    def enter(self, helm: Helm) -> None:
        self._felt = helm.contact.certain
        self._lift = dot(helm.wrench[:3], helm.motion.rotation_world_body[6:])
        if not self._felt:
            self._lift = _DOUBTFUL_LIFT * helm.hover
        helm.grounded = True
        helm.guide.pause()


class Landed(_OnTheGround):
    """Idles, with no feedback, so nothing winds up."""

    name = LANDED
    leads_to: ClassVar[Mapping[str, str]] = {
        TAKE_OFF: "a goal above it, or the stick up",
        AUTONOMOUS: "it falls",
        **Mode.leads_to,
    }

    def update(self, helm: Helm) -> Wrench | None:
        if self._falls(helm):
            return None
        if helm.stream == WRENCH:
            helm.grounded = False
            helm.switch(helm.due, ease=False)
        elif _wants_up(helm):
            helm.switch(TAKE_OFF, ease=False)
        if self._felt:
            idle = helm.vehicle.ground.idle * helm.hover
            self._lift = idle + (self._lift - idle) * exp(-helm.dt / 0.2)
        return (*scale(helm.able.up_body, self._lift), 0.0, 0.0, 0.0)


class TakeOff(_OnTheGround):
    """Raises thrust until it lifts, and then climbs clear before it goes anywhere."""

    name = TAKE_OFF
    leads_to: ClassVar[Mapping[str, str]] = {
        AUTONOMOUS: "clear of the ground",
        LANDED: "called off",
        **Mode.leads_to,
    }

    def enter(self, helm: Helm) -> None:
        super().enter(helm)
        self._start, self._strained = helm.motion.position, 0.0

    def update(self, helm: Helm) -> Wrench | None:
        if helm.grounded:
            return None if self._falls(helm) else self._spool(helm)
        x, y, z = self._start
        clear, here = z + helm.vehicle.ground.clearance, helm.motion.position[2]
        # The rest of the way is braking distance, which the next mode has more use for.
        if here > (z + clear) / 2 or not _wants_up(helm, clear):
            helm.switch(helm.due)
        return helm.follow(helm.guide.detour(helm.dt, helm.motion, (x, y, clear)))

    def _spool(self, helm: Helm) -> Wrench | None:
        hover, weight, able = helm.hover, helm.dynamics.net_weight, helm.able
        _, most = lift_range(able, weight)
        rise = _SPOOL if self._lift < 0.9 * hover else _CREEP
        self._lift = clamp(self._lift + rise * weight * helm.dt, 0.0, most)
        self._strained += helm.dt * (self._lift >= most)
        torque = self._levelling(helm)
        if helm.contact.climb > _LIFTED and self._lift > 0.5 * hover:
            self._learn_weight(helm)
            helm.grounded, helm.easing = False, True
        elif self._strained > _STRAINING or not _wants_up(helm):
            reason = "it did not lift off; is it held, or heavier than its file?"
            helm.guide.forget()
            helm.switch(LANDED, reason if self._strained else "")
        return (*scale(able.up_body, self._lift), *torque)

    def _levelling(self, helm: Helm) -> Vector:
        """The attitude loops' torque. While the ground holds it, they must not integrate."""
        motion, learnt = helm.motion, helm.cascade.learnt
        helm.guide.pause()
        reference = helm.guide.detour(0.0, motion, motion.position)
        reference.free_ways = [along(axis, 1.0) for axis in range(3)]
        reference.rate = ZERO
        wrench = helm.cascade.step(helm.dt, motion, reference)
        helm.cascade.learnt = learnt
        return wrench[3:]

    def _learn_weight(self, helm: Helm) -> None:
        dynamics, learnt = helm.dynamics, list(helm.cascade.learnt)
        extra = self._lift - 1.1 * dynamics.net_weight
        learnt[2] = max(learnt[2], extra / dynamics.mass[helm.able.up_axis])
        helm.cascade.learnt = learnt


class Landing(Mode):
    """Stops, and goes straight down. Any new order calls it off."""

    name, obeys, under_way = LANDING, ORDERS, False
    leads_to: ClassVar[Mapping[str, str]] = {
        LANDED: "touch-down",
        AUTONOMOUS: "a new order",
        **Mode.leads_to,
    }

    def enter(self, helm: Helm) -> None:
        helm.guide.forget()
        self._spot = helm.guide.stopping_place(helm.motion)

    def update(self, helm: Helm) -> Wrench:
        return descend(helm, self._spot)


def descend(helm: Helm, spot: Vector) -> Wrench:
    speed, motion = helm.vehicle.ground.landing_speed, helm.motion
    goal = (spot[0], spot[1], helm.guide.height)
    return helm.follow(helm.guide.detour(helm.dt, motion, goal, (0.0, 0.0, -speed)))


def _wants_up(helm: Helm, height: float | None = None) -> bool:
    if helm.stream == STICKS:
        return helm.sticks[2] > 0.1
    above = helm.motion.position[2] + _ABOVE if height is None else height
    return helm.due == AUTONOMOUS and helm.guide.wants_above(above)
