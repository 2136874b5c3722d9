"""Differential flatness: the turn that a tilting vehicle's planned acceleration calls for.

See Mellinger and Kumar (2011), and for the drag Faessler, Franchi and Scaramuzza (2018).
"""

from math import copysign

from pid_thrust.geometry import UP, Vector
from pid_thrust.guidance.reference_filter import ReferenceFilter
from pid_thrust.model.model import Model
from pid_thrust.records import Reference

_LEAST_LIFT = 0.3
"""Of the weight. Nearer to free fall, the thrust has no direction worth following."""


def lean_ahead(reference: Reference, plan: ReferenceFilter, model: Model, drag: float) -> Reference:
    """Thrust points along acceleration, plus drag, plus weight. So jerk is a rate of tilt, and snap
    an angular acceleration. `drag` is what the model lacks, per speed and mass."""
    if not any(plan.acceleration):
        return reference
    dynamics, capability, velocity = model.dynamics, model.capability, reference.velocity
    gravity = dynamics.net_weight / dynamics.mass[capability.up_axis]
    axis = capability.level_axes[0]
    damping = dynamics.linear_damping[axis] + dynamics.quadratic_damping[axis] * velocity.norm()
    drag += damping / dynamics.mass[axis]

    def thrust(acceleration: Vector) -> Vector:
        upward = max((gravity + acceleration.z) / gravity, _LEAST_LIFT) * gravity
        return (acceleration + velocity * drag).horizontal() + UP * upward

    # The attitude loop compares the tilt with the estimate, so it gets the delayed acceleration.
    (late, late_jerk), (early, jerk, snap) = plan.shown(), plan.asked()
    up, turn = UP * copysign(1.0, gravity), reference.rate.z
    rate, _ = _turning(up, turn, thrust(late), late_jerk + late * drag, snap)
    planned, turning = _turning(up, turn, thrust(early), jerk + early * drag, snap + jerk * drag)
    return reference._replace(
        planned_velocity=velocity.horizontal() + reference.planned_velocity.vertical(),
        acceleration=late.horizontal() + early.vertical(),
        rate=rate,
        planned_rate=planned,
        angular_acceleration=reference.angular_acceleration + turning,
    )


def _turning(
    up: Vector, turn: float, thrust: Vector, change: Vector, bend: Vector
) -> tuple[Vector, Vector]:
    """The rate and the angular acceleration of a body whose axis follows the thrust, given with its
    two derivatives, and whose heading changes at the rate `turn`."""
    size = thrust.norm()
    axis = thrust / size
    swing = axis.cross(change) / size
    swinging = (axis.cross(bend) - swing * (2 * axis.dot(change))) / size
    # An axis that goes round a cone would change the heading, unless the body spins back.
    spin = turn * up.z - swing.dot(up) / (1 + axis.dot(up))
    return swing + axis * spin, swinging + swing.cross(axis) * spin
