"""What a vehicle can be ordered to do. The commander keeps these, and guidance carries them out.

Each order makes new objects, so a stage tells a new order from a standing one by identity.
"""

from dataclasses import dataclass
from math import dist, inf
from typing import NamedTuple

from pid_thrust.geometry import IDENTITY, ZERO, Rotation, Vector
from pid_thrust.signals import NO_WRENCH, Infeasibility, Wrench
from pid_thrust.wrenches import Goal

KINDS = GOAL, TWIST, WRENCH, STICKS, LAND = ("goal", "twist", "wrench", "sticks", "land")
STREAMS = (TWIST, WRENCH, STICKS)
"""The kinds of order that expire unless they are repeated."""
PLACE, FACING = "place", "facing"
GOAL_PARTS = frozenset((PLACE, FACING))

_SAME = 0.05
"""In m or m/s, and about as many rad. Two goals that differ by less are the same."""


class Subject(NamedTuple):
    """The thing that is followed, circled or faced, in the world frame."""

    position: Vector = ZERO
    velocity: Vector = ZERO
    orientation: Rotation = IDENTITY
    yaw_rate: float = 0.0


class Part:
    @property
    def gist(self) -> tuple[float, ...]:
        """The numbers that tell it from another of its class."""
        return ()

    @property
    def fixed(self) -> bool:
        """Whether it ends at one point, or one attitude, of odometry's frame."""
        return False


class Place(Part):
    """Says where to be. Those that move are in `guidance.behaviours`."""

    tolerance: float | None = None
    """In m. None is `guidance.arrival_radius`."""
    scheduled = False
    """Whether it says in advance where to be at each time."""
    infeasible: Infeasibility | None = None

    @property
    def name(self) -> str:
        raise NotImplementedError

    def top(self, subject: Subject) -> float:
        """The greatest height that it asks for, which decides whether to take off."""
        return -inf


class Facing(Part):
    """Says which way to look."""


@dataclass(frozen=True, eq=False)
class Hold(Place, Facing):
    name = "hold"
    brake: bool = True
    """If False, a vehicle that is moving when feedback starts comes back to where that was."""


class Land(Hold):
    name = "land"


class Surface(Hold):
    name = "surface"


@dataclass(frozen=True, eq=False)
class GoTo(Place):
    """A point that may move at a steady velocity, or that velocity alone."""

    position: Vector | None
    velocity: Vector = ZERO
    tolerance: float | None = None

    @property
    def name(self) -> str:
        return "velocity" if self.position is None else "go to"

    @property
    def gist(self) -> tuple[float, ...]:
        return (*(self.position or ()), *self.velocity)

    @property
    def fixed(self) -> bool:
        return self.position is not None and not any(self.velocity)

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

    @property
    def gist(self) -> tuple[float, ...]:
        return tuple(part / 2 for row in self.orientation.matrix() for part in row)

    @property
    def fixed(self) -> bool:
        return True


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
    mode: str | None = None
    """A mode to choose first."""

    @property
    def goal_parts(self) -> frozenset[str]:
        """Those of the standing order that it sets."""
        return frozenset([PLACE] * bool(self.place) + [FACING] * bool(self.facing))

    @property
    def parts(self) -> frozenset[str]:
        """What it asks for. A later order that asks for any of the same replaces it."""
        if self.kind not in STREAMS:
            return self.goal_parts
        return frozenset([f"{WRENCH}/{self.wrench[0]}" if self.wrench else self.kind])

    @property
    def caveat(self) -> str:
        """Why it will not be carried out quite as it was given, if it will not."""
        return str(self.place.infeasible or "") if self.place else ""

    @property
    def push(self) -> Wrench:
        """The six numbers of sticks or of a wrench."""
        return Goal.total([self.wrench[1]], IDENTITY) if self.wrench else self.sticks

    def resembles(self, other: "Order") -> bool:
        pairs = (self.place, other.place), (self.facing, other.facing)
        return self.mode == other.mode and all(_alike(*pair) for pair in pairs)


def _alike(one: Part | None, other: Part | None) -> bool:
    if one is None or other is None or type(one) is not type(other):
        return one is other
    return len(one.gist) == len(other.gist) and dist(one.gist, other.gist) <= _SAME
