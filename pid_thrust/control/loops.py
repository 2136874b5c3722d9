"""What each loop of the cascade is doing, for plots."""

from math import asin, atan2
from typing import TYPE_CHECKING

from pid_thrust.geometry import Vector, add, apply, clamp
from pid_thrust.signals import Motion

if TYPE_CHECKING:  # The pid node needs only the names.
    from pid_thrust.control.cascade import Cascade

LOOPS = ("position", "velocity", "attitude", "rate")
SIGNALS = ("target", "measured", "p", "i", "d", "feed_forward")


def loop_signals(cascade: "Cascade", motion: Motion) -> list[list[Vector]]:
    """For each of `LOOPS`, each of `SIGNALS`. Attitudes are roll, pitch and yaw."""
    r = motion.rotation_world_body
    angles = (atan2(r[7], r[8]), -asin(clamp(r[6], -1.0, 1.0)), atan2(r[3], r[0]))
    measured = (motion.position, apply(r, motion.velocity_body), angles, motion.rate_body)
    rows = []
    for loop, now in zip(LOOPS, measured, strict=True):
        error, *terms = zip(*(axis.parts for axis in getattr(cascade, loop).axes), strict=True)
        rows.append([add(now, error), now, *terms])
    return rows
