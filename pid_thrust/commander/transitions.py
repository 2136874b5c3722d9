"""The modes, and the table of transitions between them. The manual's diagram is drawn from it."""

from collections.abc import Collection
from typing import NamedTuple

from pid_thrust.goals import GOAL, KINDS, LAND, STICKS, STREAMS
from pid_thrust.records import (
    ASSISTED,
    AUTONOMOUS,
    AUTOTUNE,
    DISARMED,
    FAILSAFE,
    LANDED,
    LANDING,
    MANUAL,
    TAKE_OFF,
    THRUSTER_TEST,
    Event,
)


class ModeRules(NamedTuple):
    obeys: Collection[str]
    """The kinds of order that the mode takes."""
    needs_odometry: bool = True
    under_way: bool = False
    """Whether `set_mode` can choose the mode to be under way in. The fence is watched in those."""
    takes_over: bool = False
    """Whether the mode moves the vehicle by itself, which drops the standing order."""


MODES = {
    DISARMED: ModeRules((GOAL, *STREAMS), needs_odometry=False),
    AUTONOMOUS: ModeRules(KINDS, under_way=True),
    ASSISTED: ModeRules((STICKS, LAND), under_way=True, takes_over=True),
    MANUAL: ModeRules((STICKS, LAND), needs_odometry=False, under_way=True, takes_over=True),
    AUTOTUNE: ModeRules((STICKS,), under_way=True, takes_over=True),
    FAILSAFE: ModeRules(KINDS, needs_odometry=False),
    LANDED: ModeRules(KINDS),
    TAKE_OFF: ModeRules(KINDS),
    LANDING: ModeRules(KINDS),
    THRUSTER_TEST: ModeRules((STICKS,), needs_odometry=False),
}


class Transition(NamedTuple):
    starts: tuple[str, ...]
    event: Event
    ends: tuple[str, ...]
    """Of several, the one that is due. A user's mode goes wherever `autonomous` stands."""
    bumpless: bool = True
    """Whether thrust blends from the old mode's."""
    drops_order: bool = False


PILOTED = (AUTONOMOUS, ASSISTED, MANUAL)
_UNDER_WAY = (*PILOTED, AUTOTUNE)
_ALOFT = (*_UNDER_WAY, TAKE_OFF, LANDING, FAILSAFE)

TRANSITIONS = (
    Transition((DISARMED,), Event.ARM, PILOTED, bumpless=False),
    Transition((DISARMED,), Event.ARM_ON_GROUND, (LANDED,), bumpless=False),
    Transition((DISARMED,), Event.TEST, (THRUSTER_TEST,), bumpless=False),
    Transition(_UNDER_WAY, Event.CHOICE, _UNDER_WAY),
    Transition((AUTOTUNE,), Event.DONE, PILOTED),
    Transition((*PILOTED, TAKE_OFF, FAILSAFE), Event.LAND, (LANDING,)),
    Transition((LANDING,), Event.ORDER, PILOTED),
    Transition(_ALOFT, Event.TOUCH_DOWN, (LANDED,), bumpless=False, drops_order=True),
    Transition((LANDED,), Event.CLIMB, (TAKE_OFF,), bumpless=False),
    Transition((LANDED,), Event.PUSH, (AUTONOMOUS,), bumpless=False),
    Transition((LANDED, TAKE_OFF), Event.FALL, PILOTED, bumpless=False),
    Transition((TAKE_OFF,), Event.LIFT_OFF, (TAKE_OFF,), bumpless=False),
    Transition((TAKE_OFF,), Event.GIVE_UP, (LANDED,), drops_order=True),
    Transition((TAKE_OFF,), Event.DONE, PILOTED),
    Transition((*_ALOFT, LANDED), Event.ALARM, (FAILSAFE,)),
    Transition((FAILSAFE,), Event.RECOVERY, PILOTED),
    Transition((FAILSAFE,), Event.RECOVERY_ON_GROUND, (LANDED,)),
    Transition((THRUSTER_TEST,), Event.ALARM, (DISARMED,), drops_order=True),
    Transition(tuple(MODES), Event.DISARM, (DISARMED,), drops_order=True),
)
"""An event that has no row for the present mode is ignored."""

ROWS = {(start, row.event): row for row in TRANSITIONS for start in row.starts}
