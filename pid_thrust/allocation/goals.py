"""Wrenches that are wanted at once, each in the world frame or the body's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, cast

from pid_thrust.geometry import ZERO, Matrix, Vector, add, apply_transposed, matrix_of
from pid_thrust.signals import Numbers, Wrench, as_quaternion, as_vector

Frame = Literal["body", "world"]


@dataclass(frozen=True)
class Goal:
    """A force, and a torque about the centre of mass. A bad value raises ValueError."""

    force: Numbers = ZERO
    torque: Numbers = ZERO
    frame: Frame = "body"

    def __post_init__(self) -> None:
        object.__setattr__(self, "force", as_vector("force", self.force))
        object.__setattr__(self, "torque", as_vector("torque", self.torque))
        as_frame(self.frame)

    @staticmethod
    def total(goals: Iterable["Goal"], orientation: Numbers | None = None) -> Wrench:
        """Their sum in the body frame. Any in the world frame need the body's `orientation`."""
        known = None if orientation is None else as_quaternion("orientation", orientation)
        return summed(goals, None if known is None else matrix_of(known))


def summed(goals: Iterable[Goal], rotation_world_body: Matrix | None) -> Wrench:
    force_sum = torque_sum = ZERO
    for goal in goals:
        force, torque = cast(Vector, goal.force), cast(Vector, goal.torque)
        if goal.frame == "world":
            if rotation_world_body is None:
                raise ValueError("a goal is in the world frame; give the body's orientation")
            force = apply_transposed(rotation_world_body, force)
            torque = apply_transposed(rotation_world_body, torque)
        force_sum, torque_sum = add(force_sum, force), add(torque_sum, torque)
    return force_sum + torque_sum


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

    def clear(self) -> None:
        self._standing.clear()

    def at(self, now: float) -> list[Goal]:
        self._standing = {name: pair for name, pair in self._standing.items() if now <= pair[1]}
        return [goal for goal, _ in self._standing.values()]
