"""The failsafe table, and the alarms that are latched by it. The manual's table is made from it."""

from enum import Enum
from typing import NamedTuple

from pid_thrust.model.model import Model
from pid_thrust.records import (
    BATTERY,
    FENCE,
    JUMP,
    ODOMETRY,
    RUNAWAY,
    SINKING,
    SOURCE,
    STOP,
    THRUST,
    Alarm,
)


class Recovery(Enum):
    GONE = "the cause going away"
    ORDER = "a new order"
    CHOICE = "choosing a mode"
    OVERRULE = "choosing a mode, which overrules it"
    GROUND = "being on the ground"
    LANDING = "a landing that is under way"
    BY_HAND = "a mode that needs no odometry, unless the vehicle flies"


class Failsafe(NamedTuple):
    trips_on: str
    recoveries: tuple[Recovery, ...]
    blocks_orders: bool = False
    """Whether orders are refused for as long as the cause is present, or cannot be ordered away."""
    keeps_order: bool = False
    """Whether the standing order is taken up again on recovery."""
    defaults: tuple[str, str, str] | None = None
    """Where the file names no reaction: for a vehicle that flies, one that dives, and any other."""


_ROUTINE = (Recovery.ORDER, Recovery.CHOICE, Recovery.GROUND)

FAILSAFES = {
    THRUST: Failsafe(
        "a flyer whose thrusters can no longer hold it up, keep it level, or keep it from spinning",
        (Recovery.GONE,),
        blocks_orders=True,
    ),
    STOP: Failsafe("an emergency stop or a kill switch", (Recovery.GONE,), blocks_orders=True),
    ODOMETRY: Failsafe(
        "no valid odometry for `odometry.timeout`, frozen odometry, or a flyer that loses its "
        "height, or both its position and its velocity",
        (Recovery.GONE, Recovery.BY_HAND),
        keeps_order=True,
        defaults=("descend", "zero", "zero"),
    ),
    RUNAWAY: Failsafe(
        "motion that keeps contradicting the thrust, as with a wrong compass or frame",
        (Recovery.OVERRULE,),
        blocks_orders=True,
        defaults=("descend", "zero", "zero"),
    ),
    SINKING: Failsafe(
        "a heavy diver whose thrusters can no longer hold its depth",
        (Recovery.GONE, Recovery.OVERRULE),
        blocks_orders=True,
    ),
    BATTERY: Failsafe(
        "a battery that stays low for 2 s",
        (Recovery.OVERRULE,),
        blocks_orders=True,
        defaults=("descend", "surface", "hold"),
    ),
    FENCE: Failsafe(
        "being 0.1 m outside the fence, or driven at it in open loop",
        (Recovery.ORDER, Recovery.OVERRULE, Recovery.GROUND),
        blocks_orders=True,
    ),
    JUMP: Failsafe(
        "a reset of the position by more than `failsafe.max_jump`",
        (*_ROUTINE, Recovery.LANDING, Recovery.BY_HAND),
    ),
    SOURCE: Failsafe("sticks that stop coming", (*_ROUTINE, Recovery.LANDING)),
}
"""The gravest first. The reaction to each is the key of its name in the section `failsafe`."""


def reaction_to(cause: str, model: Model) -> str:
    dynamics, defaults = model.dynamics, FAILSAFES[cause].defaults
    chosen: str | None = getattr(model.vehicle.failsafe, cause)
    if chosen or not defaults:
        return chosen or "off"
    return defaults[0 if dynamics.flies else 1 if dynamics.weight > 0.0 else 2]


class Latch:
    """An alarm stands from when it trips until one of its recoveries happens."""

    def __init__(self) -> None:
        self.standing: dict[str, Alarm] = {}
        self._overruled: set[str] = set()

    @property
    def gravest(self) -> Alarm | None:
        return next((self.standing[cause] for cause in FAILSAFES if cause in self.standing), None)

    def trip(self, cause: str, reason: str, model: Model) -> None:
        reaction = reaction_to(cause, model)
        if reaction != "off" and cause not in self._overruled:
            self.standing.setdefault(cause, Alarm(cause, reason, reaction))

    def recover(self, how: Recovery, *but: str) -> None:
        """Clear every alarm that recovers in this way, `but` for those named."""
        for cause in [*self.standing]:
            if how in FAILSAFES[cause].recoveries and cause not in but:
                del self.standing[cause]
                if how is Recovery.OVERRULE:
                    self._overruled.add(cause)

    def rearm(self, cause: str) -> None:
        """Let a cause that was overruled trip again."""
        self._overruled.discard(cause)
