"""What each loop of the cascade is doing, for plots."""

from collections.abc import Sequence
from math import asin, atan2

from pid_thrust.control.vector import VectorPID
from pid_thrust.geometry import Triple, Vector, clamp, yaw_of
from pid_thrust.signals import Motion

LOOPS = ("position", "velocity", "attitude", "rate")
SIGNALS = ("target", "measured", "p", "i", "d", "feed_forward")


def loop_signals(pids: Sequence[VectorPID], motion: Motion) -> list[list[Triple]]:
    """For each of `LOOPS`, each of `SIGNALS`. Attitudes are roll, pitch and yaw."""
    up = motion.vertical_body
    angles = Vector(atan2(up.y, up.z), -asin(clamp(up.x, -1.0, 1.0)), yaw_of(motion.orientation))
    measured = (motion.position, motion.velocity_world, angles, motion.rate_body)
    rows = []
    for pid, now in zip(pids, measured, strict=True):
        error, *terms = zip(*(axis.parts for axis in pid.axes), strict=True)
        rows.append([(now + error)[:], now[:], *terms])
    return rows
