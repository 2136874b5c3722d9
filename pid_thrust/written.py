"""Orders as YAML: the same words serve a scenario file and the `target/order` topic."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Literal

from pid_thrust import goals
from pid_thrust.config.declaration import declare, section
from pid_thrust.config.document import parse_document
from pid_thrust.config.hardware import POSITIVE
from pid_thrust.config.kinds import Count, Either, Flag, Points, Real, Reals, Text
from pid_thrust.config.sheet import read_record
from pid_thrust.errors import ConfigError
from pid_thrust.geometry import Quaternion, Triple
from pid_thrust.orders import Drafts
from pid_thrust.signals import Answer, as_quaternion
from pid_thrust.source import Source

_LONGEST = 20_000
"""In characters. Reading more would hold up the control loop."""


@dataclass(frozen=True, kw_only=True)
class TargetOrder:
    position: Triple | None = declare(Reals(), "Go there, in the world frame.", None)
    yaw: float | None = declare(Real(), "Be level, at this heading.", None)
    orientation: Quaternion | None = declare(Reals((4,)), "Or at this attitude: x y z w.", None)
    velocity: Triple | None = declare(Reals(), "The target moves at this velocity.", None)
    tolerance: float | None = declare(POSITIVE, "It has arrived within this many m.", None)


@dataclass(frozen=True, kw_only=True)
class PathOrder:
    points: tuple[Triple, ...] = declare(Points(), "Pass these, and stay at the last.")
    speed: float | None = declare(POSITIVE, "At no more than this speed.", None)


@dataclass(frozen=True, kw_only=True)
class FollowOrder:
    offset: Triple = declare(Reals(), "Keep at this offset from the subject.")
    frame: Literal["world", "subject"] = declare(
        Text(("world", "subject")), "In the subject's frame, the offset turns with it.", "world"
    )


@dataclass(frozen=True, kw_only=True)
class CircleOrder:
    radius: float = declare(Real(at_least=1e-3), "Go round the subject, facing it.")
    speed: float = declare(Real(), "Positive is anticlockwise.")
    height: float = declare(Real(), "Above the subject.", 0.0)
    center: Triple | None = declare(Reals(), "A fixed point in place of the subject.", None)


@dataclass(frozen=True, kw_only=True)
class Order:
    target: TargetOrder | None = section(TargetOrder, optional=True)
    path: PathOrder | None = section(PathOrder, optional=True)
    follow: FollowOrder | None = section(FollowOrder, optional=True)
    circle: CircleOrder | None = section(CircleOrder, optional=True)
    face: Triple | Literal["subject", "ahead"] | None = declare(
        Either(Text(("subject", "ahead")), Reals()),
        "Keep looking that way, or at that point.",
        None,
    )
    hold: bool = declare(Flag(), "Brake, and stay where that ends.", False)
    land: bool = declare(Flag(), "Stop, and go straight down.", False)
    surface: bool = declare(Flag(), "Stop, and go straight up to the surface.", False)
    cancel: int | None = declare(Count(1), "End the active order with this id, and hold.", None)
    mode: str | None = declare(
        Text(("autonomous", "assisted", "manual", "autotune", "thruster_test")),
        "Choose a mode.",
        None,
    )

    @classmethod
    def parse(cls, text: str) -> "Order":
        """Raises ConfigError."""
        if len(text) > _LONGEST:
            problem = f"it has {len(text)} characters"
            raise ConfigError.at("order", problem, f"keep it under {_LONGEST}")
        order = read_record(cls, parse_document("order", text), "parameters")
        if order == cls():
            raise ConfigError.at("order", "it asks for nothing", "try `hold: true`")
        return order

    @property
    def places(self) -> list[str]:
        """Those of its keys that say where to be."""
        moves = self.target and (self.target.position or self.target.velocity)
        others = "path", "follow", "circle", "hold", "land", "surface"
        return ["target"] * bool(moves) + [key for key in others if getattr(self, key)]

    @property
    def needs_subject(self) -> bool:
        circles = self.circle is not None and self.circle.center is None
        return circles or self.follow is not None or self.face == "subject"

    def check(self) -> None:
        """Raises ValueError if its parts do not go together."""
        if len(self.places) > 1:
            raise ValueError(f"{' and '.join(self.places)} each say where to be; give one")
        if self.cancel and (self.places or self.target or self.face or self.mode):
            raise ValueError("cancel comes with another order; send it by itself")
        if self.target and self.target.orientation:
            as_quaternion("target.orientation", self.target.orientation)
            if self.target.yaw is not None:
                raise ValueError("target has both yaw and orientation; give one of the two")

    def give(self, source: Source) -> Answer | None:
        """All of it as one order; None if it holds none. Raises ValueError for a bad value."""
        self.check()
        if self.cancel:
            return source.cancel(self.cancel)
        if self.land and (self.face or self.target):
            raise ValueError("a landing keeps its heading; turn first, and land in the next order")
        if not (parts := [*self._parts(source.drafts)]):
            return None
        place = facing = None
        for part in parts:
            place, facing = part.place or place, part.facing or facing
        return source.give(goals.Order(parts[-1].kind, place, facing, mode=self.mode))

    def _parts(self, drafts: Drafts) -> Iterator[goals.Order]:
        if self.mode:
            yield drafts.set_mode(self.mode)
        if self.hold:
            yield drafts.hold()
        elif self.land:
            yield drafts.land()
        elif self.surface:
            yield drafts.surface()
        elif self.path:
            yield drafts.follow_path(self.path.points, speed=self.path.speed)
        elif self.follow:
            yield drafts.follow(**asdict(self.follow))
        elif self.circle:
            yield drafts.circle(**asdict(self.circle))
        if self.target:
            yield drafts.set_target(**asdict(self.target))
        if self.face:
            yield drafts.face(self.face)
