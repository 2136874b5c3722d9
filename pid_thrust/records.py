"""The records that pass between the stages of a step, in the order of the stages that write them.

All are immutable, so the stage that returns a record is its only writer.
"""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import ZERO, Rotation, Vector
from pid_thrust.goals import StandingOrder, Subject
from pid_thrust.model.model import Trim
from pid_thrust.signals import NO_WRENCH, Array, Motion, Numbers, State, Wrench
from pid_thrust.wrenches import Goal

DISARMED, AUTONOMOUS, ASSISTED, MANUAL = "disarmed", "autonomous", "assisted", "manual"
AUTOTUNE, THRUSTER_TEST, FAILSAFE = "autotune", "thruster_test", "failsafe"
LANDED, TAKE_OFF, LANDING = "landed", "take_off", "landing"

STOP, ODOMETRY, BATTERY = "stop", "odometry", "battery"
FENCE, JUMP, SOURCE = "fence", "jump", "source"
"""The causes of an alarm. Each is a key of the section `failsafe`."""

CHANNELS = POSITION, ATTITUDE, VELOCITY, RATE = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 12)
"""The twelve numbers of a sample. Travel is in the world frame, and turning in the body's."""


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


class Odometry(NamedTuple):
    """From the monitors."""

    motion: Motion = Motion.of(State())
    """The last valid sample."""
    fresh: bool = False
    """Whether that sample came in this step."""
    now: float = 0.0
    """Seconds since the first step. Never runs backward, whatever the caller's clock does."""
    tick: float = 0.0
    """Time since the last step, and no more than `odometry.timeout`."""
    dt: float = 0.0
    """Time between the last two valid samples; zero if `resumed`."""
    age: float = float("inf")
    """Time since the last valid sample."""
    resumed: bool = False
    """Whether this step's sample follows a silence, a jump or a restart of the clock."""
    overdue: bool = True
    """Whether a few samples have been missed."""
    stale: bool = True
    """Whether samples have been missing for `odometry.timeout`."""
    repeating: bool = False
    """Whether the last sample equals the one before, to the last bit."""
    frozen: bool = False
    """Whether samples repeat although the vehicle should have moved."""
    blind: str = ""
    """Why the vehicle cannot be flown on its odometry; empty if it can."""
    subject: Subject = Subject()
    sampled: float = 0.0
    """When the last valid sample was true, on the clock of `now`."""


class Estimate(NamedTuple):
    """From the observer. It changes only on a step that brings a sample."""

    odometry: Odometry = Odometry()
    motion: Motion = Odometry().motion
    """The state now, without noise and wave motion."""
    disturbance: Trim = Trim()
    """The accelerations to cancel: `felt` in closed loop, and otherwise the trim's."""
    steady: Trim = Trim()
    """The part of `disturbance` that lasts."""
    current: Vector = ZERO
    """The current or wind whose drag would be that part, in the world frame."""
    felt: Trim = Trim()
    """The accelerations that the model and the thrust do not explain."""
    news: Array = np.ones(12)
    """For each of `CHANNELS`, 1 if this sample measured it anew, and 0 if it is held or missing."""
    noise: Array = np.zeros(12)
    """For each of `CHANNELS`, the measured standard deviation."""
    covariance: Array = np.zeros((18, 18))
    """Of the filter's errors at the sample's time: pose, twist and disturbance, then any waves."""
    finding: str = ""
    """Set once the filter has diverged, until the vehicle is armed again."""

    @property
    def fresh(self) -> bool:
        return self.odometry.fresh

    @property
    def now(self) -> float:
        return self.odometry.now

    @property
    def tick(self) -> float:
        return self.odometry.tick

    @property
    def dt(self) -> float:
        return self.odometry.dt


class Alarms(NamedTuple):
    """From the monitors."""

    raised: Mapping[str, str] = {}
    """The reason for each cause that is present now."""
    low_battery: str = ""
    """Set from the first low reading, which is before its alarm."""
    outside_radius: bool = False
    """Whether the vehicle is outside the fence, not counting its height."""


class Contact(NamedTuple):
    """From the land detector."""

    climb: float = 0.0
    still: bool = True
    airborne: bool = False
    """Whether a flight controller has reported so."""
    supported: bool = False
    """Whether the vehicle has been standing still on less thrust than would hold it up."""
    overturned: bool = False
    crashed: bool = False
    """Whether it has been lying overturned for a while."""
    touch_down: Trim | None = None
    """On the step of a touch-down: the trim from before the ground was felt."""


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


class Reference(NamedTuple):
    """From guidance: where the vehicle should be now, all in the world frame.

    The pose, `velocity` and `rate` are what the estimate should show. Thrust takes time to show
    there, so the feed-forward (the accelerations and the `planned` velocities) runs ahead.
    """

    position: Vector
    orientation: Rotation
    velocity: Vector = ZERO
    planned_velocity: Vector = ZERO
    acceleration: Vector = ZERO
    rate: Vector = ZERO
    planned_rate: Vector = ZERO
    angular_acceleration: Vector = ZERO
    manoeuvring: bool = False
    """Whether the reference uses a fair part of the thrust envelope."""
    saturated: bool = False
    """Whether guidance limited the push on purpose, so that the integrators must not add to it."""
    free_directions: Sequence[Vector] = ()
    """Unit vectors along which nothing is fed back."""
    free_turns: Sequence[int] = ()
    """The body axes about which nothing is fed back."""


class Forces(NamedTuple):
    """A force for each thruster, past the allocator."""

    each: Array
    trial: tuple[int, str] | None = None
    """In the thruster test: the thruster's index, and rest, run, settle or over."""


class Demand(NamedTuple):
    """From the controller."""

    wrench: Wrench = NO_WRENCH
    """In the body frame, about the centre of mass."""
    forces: Forces | None = None
    trim: Trim = Trim()
    closed_loop: bool = False
    """Whether the PIDs made the wrench, in this step."""
    manoeuvring: bool = False
    clipped: bool = False
    """Whether the setpoint's bounds cut the wrench."""
    climb_error: float = 0.0
    body_rates: Vector = ZERO
    """For a flight controller that closes the rate loop."""


class Diagnosis(NamedTuple):
    """From the fault manager."""

    probe: tuple[Numbers, tuple[int, float, float]] | None = None
    """The wrench to allocate instead, and a thruster with the range to keep its force in."""
    health: tuple[str, float] | None = None
    """A thruster whose health has just been measured."""
    wiring: str = ""
    """The result of the thruster test, once it is over."""


class Feedback(NamedTuple):
    """From the allocator, for the next step."""

    time: float
    forces: Array
    angles: Array
    achieved: Array
    matrix: Array
    """achieved = matrix @ forces."""
    shortfall: tuple[Vector, Vector] | None = None
    """The acceleration that the PIDs asked for and did not get: linear in the world frame, and
    angular in the body's."""
