"""Inverse kinematics of two links, by the law of cosines."""

from math import acos, pi

from pid_thrust.geometry import (
    FORWARD,
    IDENTITY,
    LEFT,
    UP,
    Rotation,
    Triple,
    Vector,
    about,
    clamp,
    swing,
)
from pid_thrust.signals import Numbers, as_vector

_MARGIN = 0.01
"""Of the full reach: it never quite straightens or folds, where the elbow's side would be lost."""
_NEAR = 0.1
"""Of the full reach: nearer than this, a target has hardly any direction."""
_FASTEST = 12.0
"""In rad/s."""


class Reacher:
    """Each link lies along its own x axis, and the elbow is a hinge about y.

    It remembers its last answer. So a target that passes through the shoulder, or along the
    elbow's direction, swings the arm round at a bounded rate and does not flip it.
    """

    def __init__(self, lengths: tuple[float, float]) -> None:
        self._lengths = lengths
        self._frame: Rotation | None = None
        """x is toward the hand, and -z toward the elbow."""

    def solve(self, dt: float, target: Numbers, elbow: Triple) -> tuple[Rotation, Rotation]:
        """The attitudes of both links. A target out of reach gets the nearest point within it."""
        (a, b), point = self._lengths, as_vector("the target", target)
        distance, frame = point.norm(), self._frame
        step = pi if frame is None else _FASTEST * dt
        frame = frame or IDENTITY
        if distance > 1e-9:
            nearness = 1.0 if self._frame is None else min(distance / (_NEAR * (a + b)), 1.0)
            frame = _toward(frame, frame @ FORWARD, point.unit(), step * nearness)
        line = frame @ FORWARD
        side = Vector(*elbow).without(line)
        if (room := side.norm()) > 1e-6:
            most = step if self._frame is None else step * min(4 * room, 1.0)
            frame = _toward(frame, frame @ -UP, side.unit(), most, line)
        self._frame = frame
        c = clamp(distance, abs(a - b) + _MARGIN * (a + b), (1 - _MARGIN) * (a + b))
        at_shoulder = acos(clamp((a * a + c * c - b * b) / (2 * a * c), -1.0, 1.0))
        at_hand = acos(clamp((b * b + c * c - a * a) / (2 * b * c), -1.0, 1.0))
        return frame * about(LEFT, at_shoulder), frame * about(LEFT, -at_hand)

    def hand_at(self, upper: Rotation, fore: Rotation) -> Vector:
        a, b = self._lengths
        return a * (upper @ FORWARD) + b * (fore @ FORWARD)


def _toward(
    frame: Rotation, start: Vector, end: Vector, most: float, axis: Vector | None = None
) -> Rotation:
    """The frame, turned by at most `most` of the way that takes one unit vector to another."""
    normal = start.cross(end)
    if normal.norm() < 1e-9:
        if start.dot(end) > 0.0:
            return frame
        normal = axis or Vector(*swing(start, end)[:3])
    angle = acos(clamp(start.dot(end), -1.0, 1.0))
    return about(normal.unit(), min(angle, most)) * frame
