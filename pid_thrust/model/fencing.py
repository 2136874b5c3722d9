"""How fast a vehicle may go and still stop inside the fence."""

from math import inf, sqrt

from pid_thrust.config.safety import Fence
from pid_thrust.geometry import Rotation, Vector
from pid_thrust.model.limits import MotionLimits

TOLERANCE = 0.1
"""In m outside, so that a target on the fence is no breach."""
MARGIN = 0.3
"""In m inside: where a vehicle that would have left the fence comes to rest."""
_BRAKE = 0.6
"""Of the effort. The rest is for a wrong file, and for a wall and the floor at once."""


def stoppable_velocity(
    fence: Fence,
    margin: float,
    limits: MotionLimits,
    attitude: Rotation,
    position: Vector,
    velocity: Vector,
) -> Vector:
    """The level and the vertical part are each slowed along their own line, so that a vehicle
    brakes as it is heading and can still travel along the floor."""
    level, vertical = (
        _slowed(part, fence.room(position, part.unit(), margin), limits, attitude)
        if part.norm()
        else part
        for part in (velocity.horizontal(), velocity.vertical())
    )
    return level + vertical


def _slowed(velocity: Vector, room: float, limits: MotionLimits, attitude: Rotation) -> Vector:
    """room = v / tail + v² / 2a, so that the last of it is closed as gently as any move's."""
    if room == inf:
        return velocity
    way = attitude.inverse() @ velocity.unit()
    brake = _BRAKE * limits.effort * limits.reach.acceleration(-way)
    knee = brake / limits.tail
    speed = 2 * brake * room / (knee + sqrt(knee**2 + 2 * brake * room))
    speed += limits.reach.drag_rate(way, velocity.norm()) * room
    return velocity.limited(min(speed, limits.tail * room))
