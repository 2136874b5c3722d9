"""What a vehicle can be ordered to do. The commander keeps these, and guidance carries them out.

Each order makes new objects, so a stage tells a new order from a standing one by identity.
"""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from pid_thrust.geometry import IDENTITY, ZERO, Rotation, Vector
from pid_thrust.signals import NO_WRENCH, Wrench
from pid_thrust.wrenches import Goal

KINDS = GOAL, TWIST, WRENCH, STICKS, LAND = ("goal", "twist", "wrench", "sticks", "land")
STREAMS = (TWIST, WRENCH, STICKS)
"""The kinds of order that expire unless they are repeated."""


class Subject(NamedTuple):
    """The thing that is followed, circled or faced, in the world frame."""

    position: Vector = ZERO
    velocity: Vector = ZERO
    orientation: Rotation = IDENTITY
    yaw_rate: float = 0.0


class Place:
    """Says where to be. Those that move are in `guidance.behaviours`."""

    @property
    def name(self) -> str:
        raise NotImplementedError

    def top(self, subject: Subject) -> float:
        """The greatest height that it asks for, which decides whether to take off."""
        return -inf


class Facing:
    """Says which way to look."""


@dataclass(frozen=True, eq=False)
class Hold(Place, Facing):
    name = "hold"
    brake: bool = True
    """If False, a vehicle that is moving when feedback starts comes back to where that was."""


@dataclass(frozen=True, eq=False)
class GoTo(Place):
    """A point that may move at a steady velocity, or that velocity alone."""

    position: Vector | None
    velocity: Vector = ZERO

    @property
    def name(self) -> str:
        return "velocity" if self.position is None else "go to"

    def top(self, subject: Subject) -> float:
        return inf if self.velocity.z > 0.0 else -inf if self.position is None else self.position.z


@dataclass(frozen=True, eq=False)
class Twist(Place):
    name = "velocity"
    linear: Vector
    angular: Vector
    in_body: bool

    def top(self, subject: Subject) -> float:
        return inf if self.linear.z > 0.0 else -inf


@dataclass(frozen=True, eq=False)
class Attitude(Facing):
    orientation: Rotation


class StandingOrder(NamedTuple):
    """Each part stands until an order replaces it."""

    place: Place
    facing: Facing

    @classmethod
    def hold(cls, brake: bool = True) -> "StandingOrder":
        return cls(Hold(brake), Hold(brake))


class Order(NamedTuple):
    """A checked order of one of `KINDS`. A part that is None leaves the standing one."""

    kind: str
    place: Place | None = None
    facing: Facing | None = None
    sticks: Wrench = NO_WRENCH
    wrench: tuple[str, Goal] | None = None
    """With its name: wrenches of different names are summed."""
