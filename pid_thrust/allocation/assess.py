"""Ask an allocator what its vehicle is capable of."""

from dataclasses import replace
from functools import partial

import numpy as np

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.allocation.hull import force_envelope
from pid_thrust.allocation.lags import lags
from pid_thrust.allocation.nose import with_nose
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import BASIS, UP, ZERO, Matrix, Vector, swing
from pid_thrust.signals import AXES, Array
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.envelope import Envelope
from pid_thrust.vehicle.layout import owners, resting_up, spanning_matrix

_WORTH_LEANING = 0.15
"""Of the net weight. With more push than this, a vehicle that could also tilt stays level."""
_LEAST_SHARE = 0.02
"""Of an axis's useful thrust: less to spare is lost in the errors of a build. An axis with less is
treated as having this much, to keep its gains above 0."""
_USEFUL_LIFT = 2.0
"""Of the weight. Thrust beyond this adds nothing to what a hovering vehicle has both ways."""
_OVER_HOVER = 1.5
"""A cap on thrust leaves this many times what hovering takes."""
_OVER_THROTTLE = 2.0
"""Behind a flight controller, a newton is only as true as the hover throttle."""
_FEW = 32


def assess(vehicle: Vehicle, dynamics: Dynamics, allocator: Allocator) -> Capability:
    """Also tells the allocator to leave free what the controller will not command."""
    axis, sign = resting_up(vehicle.thrusters, dynamics)
    up = BASIS[axis] * sign
    _cap_thrust(vehicle, dynamics.net_weight * sign, axis, allocator)
    driven = allocator.driven_axes
    health = list(allocator.health.values())
    span = spanning_matrix(vehicle.thrusters, dynamics.center_of_mass, health)
    level = _capability(vehicle, dynamics, allocator, span, driven, axis, up)

    leaning = [other for other in driven if other not in level.level_axes]
    if not _tilts(dynamics, level):
        return with_nose(dynamics, allocator, span, _enveloped(vehicle, dynamics, allocator, level))
    # Thrusters mounted a little askew do not lift quite along the body axis.
    lift = span[:3] @ np.linalg.pinv(span[leaning])[:, leaning.index(axis)]
    up = Vector(*lift.tolist()).unit() * sign
    basis = (vehicle, dynamics, allocator, span)
    capability = replace(_capability(*basis, tuple(leaning), axis, up), tilts=True)
    if axis + 3 not in leaning or len(capability.ways) == 2 * len(leaning):
        return capability
    # Where holding its heading leaves nothing to stay upright with, the heading goes.
    loose = _capability(*basis, tuple(other for other in leaning if other != axis + 3), axis, up)
    allocator.leave_free(other for other in range(6) if other not in leaning)
    if len(loose.ways) < 2 * len(loose.driven):
        return capability
    return replace(loose, driven=capability.driven, tilts=True, holds_heading=False)


def _tilts(dynamics: Dynamics, level: Capability) -> bool:
    """Whether the vehicle can lean its lift, and has no better way to move sideways."""
    up, across, driven = level.up_axis, level.level_axes, {*level.driven}
    if not {up, *(axis + 3 for axis in across)} <= driven:
        return False
    worth, pushes = (
        _WORTH_LEANING * abs(dynamics.net_weight),
        level.spare[:3] * np.c_[[*level.mask(0)]],
    )
    if dynamics.flies:
        return bool(pushes[across].min() < worth)
    # Leaning would cost one that floats all but its net weight in vertical thrust, one way. It can
    # also wait for a turn, so its strongest push counts.
    forgone = level.spare[up, int(dynamics.net_weight < 0.0)] - abs(dynamics.net_weight)
    push = pushes[across].max() if up + 3 in driven else pushes[across].min()
    return bool(push < worth and _WORTH_LEANING * forgone < abs(dynamics.net_weight))


def _cap_thrust(vehicle: Vehicle, lift: float, axis: int, allocator: Allocator) -> None:
    share = vehicle.guidance.max_thrust
    over = _OVER_THROTTLE if vehicle.output.level == "rates" else _OVER_HOVER
    allocator.cap(1.0)
    if share < 1.0:
        allocator.leave_free(())
        most = allocator.envelope()[axis, int(lift > 0.0)]
        hover = lift / most if lift * most > 0.0 else 0.0
        allocator.cap(min(max(share, over * hover), 1.0))


def _capability(
    vehicle: Vehicle,
    dynamics: Dynamics,
    allocator: Allocator,
    span: Array,
    driven: tuple[int, ...],
    up_axis: int,
    up: Vector,
) -> Capability:
    allocator.leave_free(axis for axis in range(6) if axis not in driven)
    trim = np.concatenate(dynamics.load(up, ZERO, ZERO))
    margins = (allocator.envelope(trim) - trim[:, None]) * [-1.0, 1.0]
    strengths = np.array([vehicle.thrusters[i].strength for i in owners(vehicle.thrusters)])
    # Ways are judged beside the layout as it was built, so that no loss can bring one back.
    built = spanning_matrix(vehicle.thrusters, dynamics.center_of_mass, [1.0] * len(strengths))
    if dynamics.flies:
        lift = _USEFUL_LIFT * dynamics.net_weight
        strengths *= lift / max(np.abs(built[up_axis]) @ strengths, lift)
    reach, enough = np.abs(span) @ strengths, _LEAST_SHARE * np.abs(built) @ strengths
    spare = np.fmax(margins, _LEAST_SHARE * reach[:, None] + 1e-12)
    return Capability(
        driven=driven,
        tilts=False,
        up_axis=up_axis,
        up_body=up,
        upright=swing(up, UP),
        holds_height=bool(up_axis in driven and margins[up_axis].min() > 0.0),
        spare=spare,
        acceleration=spare.min(axis=1) / dynamics.per_axis,
        lag=lags(vehicle, span),
        ways=tuple(
            sign + AXES[axis]
            for axis in driven
            for sign, margin in zip("-+", margins[axis], strict=True)
            if margin > enough[axis]
        ),
        forces=Envelope.of_ends(spare[:3], [axis for axis in driven if axis < 3]),
        spill=_spill(span, driven),
    )


def _spill(span: Array, driven: tuple[int, ...]) -> Matrix:
    spill = np.zeros((6, 6))
    spill[:, driven] = span @ np.linalg.pinv(span[list(driven)])
    spill[driven, :] = 0.0
    return Matrix(*map(Vector._make, spill[3:, :3].tolist()))


def _enveloped(
    vehicle: Vehicle, dynamics: Dynamics, allocator: Allocator, capability: Capability
) -> Capability:
    """With the force that it has in every direction, and not only along its axes."""
    if len(vehicle.thrusters) > _FEW:  # With more, the search would hold up the control loop.
        return capability
    trim = np.concatenate(dynamics.load(capability.up_body, ZERO, ZERO))
    pushes = [axis for axis in capability.driven if axis < 3]
    forces = force_envelope(partial(allocator.furthest, trim), capability.forces, pushes)
    return replace(capability, forces=forces)
