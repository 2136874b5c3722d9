"""Feed a tilting vehicle the turn that its planned acceleration calls for."""

from math import copysign

from pid_thrust.geometry import ZERO, Vector, add, add_scaled, cross, dot, scale
from pid_thrust.guidance.shaper import Shaper
from pid_thrust.signals import Reference


def lean_ahead(reference: Reference, shaper: Shaper, gravity: float) -> None:
    """Thrust points along acceleration plus `gravity`, the net weight per mass. So jerk is a rate
    of tilt, and its derivative an angular acceleration."""
    if shaper.acceleration is ZERO:
        return
    x, y, z = shaper.axes
    smoothing, latency = shaper.pace.smoothing, shaper.pace.latencies[0]
    # The attitude loop compares the tilt with odometry, so it gets the delayed acceleration.
    ax, ay = x.goals + x.arrived, y.goals + y.arrived
    reference.acceleration = (ax, ay, z.acceleration)
    thrust = (ax, ay, copysign(max(abs(gravity + z.acceleration), 0.3 * abs(gravity)), gravity))
    per_thrust = scale(thrust, 1 / dot(thrust, thrust))
    (x1, x2, x3), (y1, y2, y3), (z1, z2, z3) = x.filtered, y.filtered, z.filtered
    jerk: Vector = (
        x.goals_jerk + (x3 - x.arrived) / latency,
        y.goals_jerk + (y3 - y.arrived) / latency,
        (z2 - z3) / smoothing,
    )
    snap = scale((x1 - 2 * x2 + x3, y1 - 2 * y2 + y3, z1 - 2 * z2 + z3), smoothing**-2)
    rate, now = cross(per_thrust, jerk), ((x2 - x3) / smoothing, (y2 - y3) / smoothing, jerk[2])
    thrust = (x.acceleration, y.acceleration, thrust[2])
    per_thrust = scale(thrust, 1 / dot(thrust, thrust))
    turning = cross(per_thrust, add_scaled(snap, now, -2 * dot(per_thrust, now)))
    reference.rate = add(reference.rate, rate)
    reference.angular_acceleration = add(reference.angular_acceleration, turning)
