"""Differential flatness: the turn that a tilting vehicle's planned acceleration calls for.

See Mellinger and Kumar (2011), and for the drag Faessler, Franchi and Scaramuzza (2018).
"""

from math import cos

from pid_thrust.geometry import UP, Vector
from pid_thrust.guidance.reference_filter import ReferenceFilter
from pid_thrust.model.model import Model
from pid_thrust.records import Estimate, Reference

_LEAST_LIFT = 0.3
"""Of the weight. Nearer to free fall, the thrust has no direction worth following."""


def lean_ahead(
    reference: Reference, plan: ReferenceFilter, model: Model, estimate: Estimate
) -> Reference:
    """Thrust points along acceleration, plus drag, plus weight. So jerk is a rate of tilt, and snap
    an angular acceleration."""
    if not any(plan.acceleration):
        return reference
    dynamics, capability, velocity = model.dynamics, model.capability, reference.velocity
    gravity = dynamics.net_weight / dynamics.mass[capability.up_axis]
    drag = _drag_rate(model, velocity) + estimate.drag_rate

    def thrust(acceleration: Vector) -> Vector:
        upward = max((gravity + acceleration.z) / gravity, _LEAST_LIFT) * gravity
        return (acceleration + velocity * drag).horizontal() + UP * upward

    # The attitude loop compares the tilt with the estimate, so it gets the delayed acceleration.
    (late, late_jerk), (early, jerk, snap) = plan.shown(), plan.asked()
    swing, _ = _swing(thrust(late), late_jerk + late * drag, snap)
    planned, swinging = _swing(thrust(early), jerk + early * drag, snap + jerk * drag)
    # Torque about the thrust is scarce, so the heading alone may ask for it.
    up = estimate.motion.orientation @ capability.up_body
    spin, turning = (
        estimate.motion.rate_body.dot(capability.up_body),
        reference.angular_acceleration.z,
    )
    return reference._replace(
        planned_velocity=velocity.horizontal() + reference.planned_velocity.vertical(),
        acceleration=late.horizontal() + early.vertical(),
        rate=swing.without(up) + up * reference.rate.z,
        planned_rate=planned.without(up) + up * spin,
        angular_acceleration=swinging.without(up) + planned.cross(up) * spin + up * turning,
    )


def leant(model: Model, estimate: Estimate) -> tuple[Vector, Vector]:
    """The level acceleration and jerk that a vehicle has from its tilt, if it holds its height."""
    motion, velocity = estimate.motion, estimate.motion.velocity_world
    dynamics, capability = model.dynamics, model.capability
    axis, rate = motion.orientation @ capability.up_body, motion.orientation @ motion.rate_body
    thrust = dynamics.net_weight / dynamics.mass[capability.up_axis]
    thrust /= max(axis.z, cos(model.gains.max_tilt))
    outside = estimate.disturbance.linear_world - velocity * _drag_rate(model, velocity)
    return (axis * thrust + outside).horizontal(), rate.cross(axis).horizontal() * thrust


def _drag_rate(model: Model, velocity: Vector) -> float:
    """The model's level drag, per speed and mass."""
    dynamics, axis = model.dynamics, model.capability.level_axes[0]
    damping = dynamics.linear_damping[axis] + dynamics.quadratic_damping[axis] * velocity.norm()
    return damping / dynamics.mass[axis]


def _swing(thrust: Vector, change: Vector, bend: Vector) -> tuple[Vector, Vector]:
    """The rate and the angular acceleration of the thrust's direction, from two derivatives."""
    per_thrust = thrust / thrust.dot(thrust)
    return per_thrust.cross(change), per_thrust.cross(bend - change * (2 * per_thrust.dot(change)))
