"""Shapes the raw acceleration of a vehicle that tilts, so that tilting keeps within the torque.

`window` is that of the moving averages which follow. Steps that are that far apart take no more
torque than one alone.
"""

from typing import NamedTuple

from pid_thrust.geometry import Vector, clamp

_LEVEL_BRAKE, _VERTICAL_BRAKE = 0.99, 0.8
"""Of the effort. A tilt gives its acceleration whatever the mass is, and a thrust does not."""
_COMMITTED = 0.8
"""Once stopping at the goal takes this fraction of the braking, a move brakes to its end."""
_OVERASKED = 2.0
"""Of the acceleration along the way. Asking for more would crowd out the part across it."""


class Way(NamedTuple):
    """What may be planned on, along the way to the goal."""

    drive: float = 1.0
    brake: float = 1.0
    top: float = 1.0
    drag_rate: float = 0.0


def braking_share(direction: Vector) -> float:
    """The fraction of the effort that a stop along this unit vector is planned on."""
    return _LEVEL_BRAKE + (_VERTICAL_BRAKE - _LEVEL_BRAKE) * direction.z**2


def bang_bang(
    wanted: Vector,
    offset: Vector,
    velocity: Vector,
    way: Way,
    window: float,
    gain: float,
    dt: float,
) -> Vector:
    """`wanted`, with a new part along the `offset` to the goal. `gain` is from speed to it.

    A large move drives, coasts for a window, and brakes right to the goal, with no tail. A small
    one has no time for that, so it keeps its tail and drives more gently.
    """
    if not (dt and (distance := offset.norm())):
        return wanted
    direction, (drive, brake, top, _) = offset / distance, way
    speed, along = max(velocity.dot(direction), 0.0), wanted.dot(direction)
    needed = speed**2 / (2 * distance + speed * dt)
    if needed >= _COMMITTED * brake or speed > 2 * window * brake:
        along = (top - speed) * gain
        if (coasting := distance / speed - speed / (2 * brake) + dt / 2) < window + 2 * dt:
            along = min(along, -needed * clamp(1 - coasting / dt, 0.0, 1.0))
    elif velocity.dot(direction) > -window * drive:
        along = min(along, max(drive / 2, distance / (3 * window) ** 2))
    else:  # It is going away, and only has to stop.
        return wanted
    return wanted.without(direction) + direction * min(along, _OVERASKED * drive)


def in_two(wanted: Vector, before: Vector, small: float) -> Vector:
    """A reversal of what was asked a window `before` goes only halfway, unless it is `small`."""
    level, before = wanted.horizontal(), before.horizontal()
    most = max(level.norm(), before.norm(), small)
    return before + (level - before).limited(most) + wanted.vertical()
