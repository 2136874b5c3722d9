"""What a set of thrusters can do, judged from its geometry alone."""

from collections.abc import Sequence
from math import dist
from typing import Any

import numpy as np

from pid_thrust.config.hardware import Thruster
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import BASIS, UP, Rotation, Triple, Vector, about, swing
from pid_thrust.signals import Array, Wrench
from pid_thrust.vehicle.dynamics import Dynamics

FX, FY, FZ, TX, TY, TZ = range(6)

# These three compare shares of a thruster's own force, so they hold at any size and strength.
_ASKEW = 0.1
"""Thrusters that all point within 6° of across an axis were mounted askew, not meant for it."""
_BUILD_TOLERANCE = 0.01
"""An axis with less effect of its own than this could only be had by thrusters fighting."""
_RIVAL = 0.25
"""Of two axes that come together, the more useful is driven unless it is this much weaker."""


def wrench_along(thruster: Thruster, direction: Vector, center: Triple) -> Wrench:
    """The wrench about `center` of one newton from this thruster's place."""
    lever = (Vector(*thruster.position) - center).cross(direction)
    return (*direction, *(lever + direction * thruster.torque_per_force))


def steered(thruster: Thruster, angle: float) -> Vector:
    """The direction of the force at a steering angle."""
    if thruster.steering is None:
        return Vector(*thruster.direction)
    return about(thruster.steering.axis, angle) @ thruster.direction


def wrench_matrix(
    thrusters: Sequence[Thruster], center: Triple, angles: Sequence[float] | None = None
) -> Array:
    """Six rows, and a column for each thruster: wrench about `center` = this @ forces."""
    turned = zip(thrusters, angles or [0.0] * len(thrusters), strict=True)
    return np.array([wrench_along(t, steered(t, angle), center) for t, angle in turned]).T.copy()


def owners(thrusters: Sequence[Thruster]) -> list[int]:
    """The thruster behind each column of `spanning_matrix`."""
    return [*range(len(thrusters)), *(i for i, t in enumerate(thrusters) if t.steering)]


def spanning_matrix(thrusters: Sequence[Thruster], center: Triple, health: Any) -> Array:
    """The wrench matrix at rest, and for each steerable thruster a column for a quarter turn on."""
    pairs = [(t, steered(t, t.rest_angle)) for t in thrusters]
    pairs += [(t, Vector(*t.steering.axis).cross(way)) for t, way in pairs if t.steering]
    columns = np.array([wrench_along(t, direction, center) for t, direction in pairs])
    return columns.T * np.asarray(health)[owners(thrusters)]


def arms(thrusters: Sequence[Thruster], center: Triple) -> Array:
    """For fx to tz, the most wrench per newton that thrusters so placed could give."""
    squares = (np.array([thruster.position for thruster in thrusters]) - center) ** 2
    radii = np.sqrt(np.maximum(squares.sum(axis=1, keepdims=True) - squares, 0.0)).max(axis=0)
    reaction = max(abs(thruster.torque_per_force) for thruster in thrusters)
    return np.concatenate([np.ones(3), np.maximum(radii, max(reaction, 1e-3 * radii.max(), 1e-9))])


def shares_of(thrusters: Sequence[Thruster], center: Triple, alive: Any) -> Array:
    """`spanning_matrix` over `arms`, for judging which axes can be driven.

    A thruster whose reaction torque dwarfs any lever is a wheel, and its force does not count.
    """
    shares = spanning_matrix(thrusters, center, alive) / arms(thrusters, center)[:, None]
    size = max(dist(thruster.position, center) for thruster in thrusters)
    shares[:3] *= [
        abs(thrusters[i].torque_per_force) <= max(10 * size, 10.0) for i in owners(thrusters)
    ]
    return shares


def resting_up(thrusters: Sequence[Thruster], dynamics: Dynamics) -> tuple[int, float]:
    """The body axis that is up at rest, and its sign: +z, unless only another bears the weight."""
    ends = np.array([np.outer((t.min_force, t.max_force), t.direction) for t in thrusters])
    most, least = ends.max(axis=1).sum(axis=0), ends.min(axis=1).sum(axis=0)
    steers = any(thruster.steering for thruster in thrusters)
    if dynamics.flies and not steers and most[FZ] <= dynamics.net_weight:
        lift, axis, sign = max(
            (sign * end[axis], axis, sign)
            for axis in (FX, FY)
            for sign, end in ((1.0, most), (-1.0, least))
        )
        if lift > dynamics.net_weight:
            return axis, sign
    return FZ, 1.0


def upright(vehicle: Vehicle) -> Rotation:
    """Its attitude at rest, at a yaw of zero."""
    axis, sign = resting_up(vehicle.thrusters, Dynamics(vehicle.body, vehicle.environment))
    return swing(BASIS[axis] * sign, UP)


def priorities(up: int) -> list[list[int]]:
    """The default order: up and level, then yaw, then horizontal force."""
    level = [axis for axis in (FX, FY, FZ) if axis != up]
    return [[up, *(axis + 3 for axis in level)], [up + 3], level]


def effective_axes(shares: Array, dynamics: Dynamics) -> list[int]:
    """The axes that thrust acts on at all. `shares` is the wrench matrix over `arms`."""
    largest = np.abs(shares).max(axis=1, initial=0.0)
    free_to_move = (FX, FY, TZ) if dynamics.planar else range(6)
    return [axis for axis in free_to_move if largest[axis] > (_ASKEW if axis < 3 else 1e-6)]


def driven_axes(shares: Array, dynamics: Dynamics, up: int) -> list[int]:
    """A largest set of axes that can each be set without regard to the others, in order.

    Where two only come together, a vehicle that flies keeps the torque, since it must stay upright
    and can tilt to move. Any other keeps the force, or the yaw that it steers by.
    """
    if dynamics.flies:
        order = [axis for group in priorities(up) for axis in group]
    else:
        order = [FZ, FX, TZ, FY, TX, TY]
    effective = effective_axes(shares, dynamics)
    floors = np.full(6, _BUILD_TOLERANCE)
    if dynamics.flies:
        floors[up + 3] = 1e-4  # A large rotorcraft yaws on a reaction torque this slight.
    return independent_rows(shares, [axis for axis in order if axis in effective], floors)


def tangled_axes(shares: Array, dynamics: Dynamics, driven: Sequence[int]) -> list[int]:
    """The undriven axes that still count, because the layout is so skewed that no axis is clean.

    An undriven axis is as a rule the by-product of one or two others. Where every driven axis
    spills into the rest, there is no telling the product from the by-product.
    """
    rest = [
        axis
        for axis in effective_axes(shares, dynamics)
        if axis not in driven and np.abs(shares[axis]).max() > _ASKEW
    ]
    if not rest or not driven:
        return []
    spill = shares[rest] @ np.linalg.pinv(shares[list(driven)])
    return rest if np.abs(spill).max(axis=0).min() > 1e-4 else []


def independent_rows(matrix: Array, order: Sequence[int], floors: Array) -> list[int]:
    """Gram-Schmidt on the rows, taken in `order` unless another is much stronger."""
    own, candidates = matrix.copy(), list(order)
    chosen: list[int] = []
    while True:
        strength = np.abs(own).max(axis=1, initial=0.0)
        candidates = [row for row in candidates if strength[row] > floors[row]]
        if not candidates:
            return sorted(chosen)
        rival = _RIVAL * strength[candidates].max()
        row = next(row for row in candidates if strength[row] >= rival)
        chosen.append(row)
        direction = own[row] / np.linalg.norm(own[row])
        own -= np.outer(own @ direction, direction)
