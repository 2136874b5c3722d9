"""Wrenches that are wanted at once, each in the world frame or the body's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, cast

from pid_thrust.geometry import IDENTITY, ZERO, Rotation, Triple
from pid_thrust.signals import Numbers, Wrench, as_quaternion, as_vector

Frame = Literal["body", "world"]


@dataclass(frozen=True)
class Goal:
    """A force, and a torque about the centre of mass. A bad value raises ValueError."""

    force: Numbers = (0.0, 0.0, 0.0)
    torque: Numbers = (0.0, 0.0, 0.0)
    frame: Frame = "body"

    def __post_init__(self) -> None:
        object.__setattr__(self, "force", tuple(as_vector("force", self.force)))
        object.__setattr__(self, "torque", tuple(as_vector("torque", self.torque)))
        as_frame(self.frame)

    @staticmethod
    def total(goals: Iterable["Goal"], orientation: Numbers | None = None) -> Wrench:
        """Their sum in the body frame. Any in the world frame need the body's `orientation`."""
        known = None if orientation is None else as_quaternion("orientation", orientation)
        return summed(goals, known)


def summed(goals: Iterable[Goal], attitude: Rotation | None) -> Wrench:
    force = torque = ZERO
    for goal in goals:
        to_body = IDENTITY
        if goal.frame == "world":
            if attitude is None:
                raise ValueError("a goal is in the world frame; give the body's orientation")
            to_body = attitude.inverse()
        force += to_body @ cast(Triple, goal.force)
        torque += to_body @ cast(Triple, goal.torque)
    return (*force, *torque)


def as_frame(frame: Frame) -> Frame:
    if frame not in ("body", "world"):
        raise ValueError(f"frame is {frame!r}; give 'body' or 'world'")
    return frame


class Goals:
    """The latest goal of each name, until it expires."""

    def __init__(self) -> None:
        self._standing: dict[str, tuple[Goal, float]] = {}

    def put(self, name: str, goal: Goal, expiry: float) -> None:
        self._standing[name] = (goal, expiry)

    def remove(self, name: str) -> None:
        self._standing.pop(name, None)

    def clear(self) -> None:
        self._standing.clear()

    def at(self, now: float) -> list[Goal]:
        self._standing = {name: pair for name, pair in self._standing.items() if now <= pair[1]}
        return [goal for goal, _ in self._standing.values()]
