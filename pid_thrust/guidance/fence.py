"""Binds any target to the fence: its position stays inside, and its velocity can be stopped."""

from dataclasses import replace
from math import inf, sqrt

from pid_thrust.config.safety import Fence
from pid_thrust.geometry import ZERO, Rotation, Vector
from pid_thrust.guidance.tracks import PositionTrack, Target
from pid_thrust.model.fencing import TOLERANCE, level_and_vertical, measurable, overshoot, stoppable
from pid_thrust.model.limits import MotionLimits
from pid_thrust.model.model import Model
from pid_thrust.signals import Motion


def fence_in_force(model: Model, motion: Motion) -> Fence | None:
    """A side that has been crossed does not bind: its failsafe is acting, or was overruled."""
    if not model.vehicle.fence.stands or model.vehicle.failsafe.fence == "off":
        return None
    fence = measurable(model, motion)
    outside = overshoot(fence, motion.position)
    if outside.horizontal().norm() > TOLERANCE:
        fence = replace(fence, radius=None)
    if abs(outside.z) > TOLERANCE:
        fence = replace(fence, min_height=None, max_height=None)
    return fence


def bound(
    target: Target, fence: Fence, margin: float, travel: PositionTrack, attitude: Rotation
) -> Target:
    """`target` itself, if the fence does not hold it back. `attitude` is the reference's."""
    limits, start = travel.filter.limits, travel.position + travel.filter.lead
    goal = target.position and Vector(*fence.nearest(target.position, margin))
    excess = ZERO
    for way, speed in level_and_vertical(target.velocity):
        most = stoppable(fence, margin, limits, attitude, start, way)
        if goal and most < inf:
            ahead = goal + (way * min(speed, most)).times(limits.delays)
            most = max(most - _catching_up(way.dot(ahead - start), way, limits, attitude), 0.0)
        excess += way * max(speed - most, 0.0)
    if goal == target.position and not any(excess):
        return target
    velocity = target.velocity - excess
    return target._replace(position=goal, velocity=velocity, acceleration=ZERO, course=None)


def _catching_up(gap: float, way: Vector, limits: MotionLimits, attitude: Rotation) -> float:
    """The speed that the reference adds to its goal's, to close a gap."""
    brake = limits.effort * limits.reach.acceleration(attitude.inverse() @ -way)
    return min(limits.tail * gap, sqrt(2 * brake * gap)) if gap > 0.0 else 0.0
