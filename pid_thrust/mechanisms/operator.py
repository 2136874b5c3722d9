"""From an operator's head and hands to targets for two arms and a body."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import atan2

from pid_thrust.geometry import FORWARD, IDENTITY, UP, ZERO, Rotation, Vector, about, low_pass_share
from pid_thrust.mechanisms.options import OperatorOptions

_HEAD = 2.5
"""More than both hands together, so that they cannot turn the body round from behind."""


@dataclass(frozen=True)
class Pose:
    position: Vector = ZERO
    orientation: Rotation = IDENTITY


def heading_from(head: Pose, hands: Sequence[Vector], heading: float) -> float:
    """The direction of the summed level unit vectors: the head's forward, from the head to each
    hand, and the present heading."""
    # The head's twist about the vertical, unlike its nose, does not flip past straight up or down.
    looking = IDENTITY.heading_to(head.orientation)
    total = _HEAD * (about(UP, looking) @ FORWARD) + about(UP, heading) @ FORWARD
    for hand in hands:
        if (reach := (hand - head.position).horizontal()).norm() > 1e-6:
            total += reach.unit()
    return atan2(total.y, total.x) if total.norm() > 1e-6 else heading


class Mimic:
    """`hands` are the arms' targets in the body's frame. One that is released stays as it was.

    `heading` and `position`, the body's targets, follow only while every arm is engaged.
    """

    def __init__(
        self, options: OperatorOptions, hands: Sequence[Pose], heading: float = 0.0
    ) -> None:
        self._options = options
        self.hands, self.heading, self.position = list(hands), heading, ZERO
        self._head: Vector | None = None

    def update(self, dt: float, head: Pose, hands: Sequence[Pose | None], heading: float) -> None:
        """Poses are in the operator's room, and None is a hand that is released."""
        options, back = self._options, about(UP, -heading)
        share = low_pass_share(dt, options.smoothing)
        for i, hand in enumerate(hands):
            if hand is not None:
                reach = back @ (hand.position - head.position)
                position = options.offset + reach * options.scale
                self.hands[i] = Pose(
                    self.hands[i].position.toward(position, share),
                    self.hands[i].orientation.toward(back * hand.orientation, share),
                )
        engaged = [hand.position for hand in hands if hand is not None]
        before, self._head = self._head, head.position if len(engaged) == len(hands) else None
        if self._head is not None:
            self.heading = heading_from(head, engaged, heading)
            self.position += (self._head - (before or self._head)).horizontal() * options.scale
