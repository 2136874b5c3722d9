"""Differential flatness: the turn that a tilting vehicle's planned acceleration calls for."""

from math import copysign

from pid_thrust.geometry import UP
from pid_thrust.guidance.reference_filter import ReferenceFilter
from pid_thrust.records import Reference

_LEAST_LIFT = 0.3
"""Of the weight. Nearer to free fall, the thrust has no direction worth following."""


def lean_ahead(reference: Reference, plan: ReferenceFilter, gravity: float) -> Reference:
    """Thrust points along acceleration plus `gravity`, the net weight per mass. So jerk is a rate
    of tilt, and snap an angular acceleration."""
    if not any(plan.acceleration):
        return reference
    (first, second, third), smoothing = plan.lags, plan.limits.smoothing
    jerk, snap = (second - third) / smoothing, (first - second * 2 + third) / smoothing**2
    upward = max(abs(gravity + plan.acceleration.z), _LEAST_LIFT * abs(gravity))
    lift = UP * copysign(upward, gravity)
    thrust = plan.acceleration.horizontal() + lift
    per_thrust = thrust / thrust.dot(thrust)
    turning = per_thrust.cross(snap - jerk * (2 * per_thrust.dot(jerk)))
    # The attitude loop compares the tilt with the estimate, so it gets the delayed acceleration.
    late = (plan.goal_acceleration + plan.delayed).horizontal()
    late_jerk = plan.goal_jerk + (third - plan.delayed).over(plan.limits.latency)
    thrust = late + lift
    rate = thrust.cross(late_jerk.horizontal() + jerk.vertical()) / thrust.dot(thrust)
    return reference._replace(
        acceleration=late + plan.acceleration.vertical(),
        rate=reference.rate + rate,
        angular_acceleration=reference.angular_acceleration + turning,
    )
