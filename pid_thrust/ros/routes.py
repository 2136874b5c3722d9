"""Paths and trajectories, from their messages."""

from itertools import pairwise

from nav_msgs.msg import Path
from trajectory_msgs.msg import MultiDOFJointTrajectory

from pid_thrust.geometry import IDENTITY, Quaternion, Vector
from pid_thrust.ros.messages import seconds, xyz, xyzw
from pid_thrust.sensing.conventions import Conventions

_FURTHEST_START = 3600.0


def path_of(
    message: Path, conventions: Conventions
) -> tuple[list[Vector], list[Quaternion] | None]:
    stamps = [seconds(pose.header.stamp) for pose in message.poses]
    for i, (before, after) in enumerate(pairwise(stamps)):
        if 0.0 < after < before:
            raise ValueError(f"poses[{i + 1}] is stamped before poses[{i}]; put them in order")
    poses = [stamped.pose for stamped in message.poses]
    points = [conventions.world(xyz(pose.position)) for pose in poses]
    return points, _if_set([xyzw(pose.orientation) for pose in poses], conventions)


def trajectory_of(
    message: MultiDOFJointTrajectory, conventions: Conventions, now: float
) -> tuple[list[float], list[Vector], list[Vector] | None, list[Quaternion] | None]:
    """Its stamp is when it starts, and zero means now. Velocities are in the world frame."""
    points, stamp = message.points, seconds(message.header.stamp)
    for i, point in enumerate(points):
        if len(point.transforms) != 1:
            raise ValueError(f"points[{i}] has {len(point.transforms)} transforms; give one")
    start = stamp - now if stamp else 0.0
    times = [start + seconds(point.time_from_start) for point in points]
    if start > _FURTHEST_START or (len(times) > 1 and start < 0.0 and max(times) < 0.0):
        remedy = "stamp it with zero to start now, or synchronise the clocks"
        raise ValueError(f"it is stamped to start {start:.4g} s from now; {remedy}")
    moving = all(point.velocities for point in points)
    return (
        times,
        [conventions.world(xyz(point.transforms[0].translation)) for point in points],
        [conventions.world(xyz(point.velocities[0].linear)) for point in points]
        if moving
        else None,
        _if_set([xyzw(point.transforms[0].rotation) for point in points], conventions),
    )


def _if_set(rows: list[Quaternion], conventions: Conventions) -> list[Quaternion] | None:
    """Planners that do not care leave every orientation at the message's default, or at zeros."""
    if {*rows} <= {IDENTITY} or {*rows} <= {(0.0, 0.0, 0.0, 0.0)}:
        return None
    return [conventions.attitude(row) for row in rows]
