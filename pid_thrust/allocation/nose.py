"""The line along which a vehicle pushes best, if it can turn that line."""

from dataclasses import replace

import numpy as np

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.geometry import ZERO, Vector
from pid_thrust.model.engine import STEERAGE, STEERING_SHARE
from pid_thrust.signals import AXES, Array
from pid_thrust.vehicle.capability import Capability, Nose
from pid_thrust.vehicle.dynamics import Dynamics


def with_nose(
    dynamics: Dynamics, allocator: Allocator, span: Array, capability: Capability
) -> Capability:
    """For a vehicle that does not tilt: the line that it can point."""
    trim = np.concatenate(dynamics.load(capability.up_body, ZERO, ZERO))
    pushes = [axis for axis in capability.driven if axis < 3]

    def has(axis: int, signs: str = "-+") -> bool:
        return all(sign + AXES[axis] in capability.ways for sign in signs)

    def turns(axis: int) -> bool:
        return all(other + 3 in capability.driven for other in range(3) if other != axis)

    lines = [
        (capability.spare[a, end], a, end) for a in pushes for end in (1, 0) if has(a, "-+"[end])
    ]
    roams = not dynamics.planar and (not dynamics.weight or not has(capability.up_axis))
    aloft = [line for line in lines if roams and turns(line[1])]
    level = [
        line
        for line in lines
        if line[1] != capability.up_axis and capability.up_axis + 3 in capability.driven
    ]
    if not (aloft or level):
        return capability
    # Among near equals, the first is the likeliest to be the bow.
    strongest = max(aloft or level)[0]
    force, axis, end = next(line for line in aloft or level if line[0] > 0.9 * strongest)
    push = (
        span[:3] @ np.linalg.pinv(span[list(capability.driven)])[:, capability.driven.index(axis)]
    )
    direction = Vector(*push.tolist()).unit() * (2 * end - 1)
    back = capability.spare[axis, 1 - end] * has(axis, "-+"[1 - end])
    needed = not all(map(has, range(3) if aloft else capability.level_axes))
    longer = 1 / abs(direction[axis])
    nose = Nose(axis, direction, float(force * longer), float(back * longer), not aloft, needed)
    if not needed:
        return replace(capability, nose=nose)
    # A gimbal or two one-way propellers can only turn it while they push.
    trim[axis] = (2 * end - 1) * STEERAGE * force
    spare = capability.spare.copy()
    under_way = (allocator.envelope(trim) - trim[:, None])[3:] * [-1, 1]
    spare[3:] = np.fmax(spare[3:], STEERING_SHARE * under_way)
    acceleration = spare.min(axis=1) / dynamics.per_axis
    return replace(capability, nose=nose, spare=spare, acceleration=acceleration)
