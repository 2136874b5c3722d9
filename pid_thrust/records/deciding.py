"""The modes, what changes them, and what the commander has decided."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from pid_thrust.goals import StandingOrder
from pid_thrust.signals import NO_WRENCH, Wrench
from pid_thrust.wrenches import Goal

DISARMED, AUTONOMOUS, ASSISTED, MANUAL = "disarmed", "autonomous", "assisted", "manual"
AUTOTUNE, THRUSTER_TEST, FAILSAFE = "autotune", "thruster_test", "failsafe"
LANDED, TAKE_OFF, LANDING = "landed", "take_off", "landing"


class Event(Enum):
    """What can change the mode. The value labels the manual's diagram."""

    ARM = "arm"
    ARM_ON_GROUND = "arm on the ground"
    DISARM = "disarm"
    TEST = "test chosen"
    CHOICE = "chosen, or sticks"
    LAND = "land"
    ORDER = "new order"
    TOUCH_DOWN = "touch-down"
    CLIMB = "goal above, or stick up"
    LIFT_OFF = "lift-off"
    GIVE_UP = "called off"
    FALL = "falling"
    PUSH = "wrench"
    DONE = "done"
    ALARM = "alarm"
    RECOVERY = "recovery"
    RECOVERY_ON_GROUND = "recovery on the ground"
    FAILURE = "a user's mode failed"


class Alarm(NamedTuple):
    cause: str
    reason: str
    reaction: str


class Status(NamedTuple):
    """From the commander."""

    mode: str = DISARMED
    reason: str = ""
    transitions: int = 0
    """How many there have been."""
    bumpless: bool = False
    """Whether the last transition asks for thrust to blend from the old mode's."""
    needs_odometry: bool = False
    """Whether the mode is only updated on a fresh sample."""
    grounded: bool = False
    due: str = AUTONOMOUS
    """The mode to be in when under way."""
    alarm: Alarm | None = None
    """The one that the failsafe is reacting to."""
    order: StandingOrder = StandingOrder.hold(brake=False)
    stream: str = ""
    """The kind of expiring order that stands, if any."""
    sticks: Wrench = NO_WRENCH
    wrenches: Sequence[Goal] = ()
