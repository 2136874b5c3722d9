"""Measures how far the standing order has been carried out."""

from typing import NamedTuple

from pid_thrust.geometry import ZERO
from pid_thrust.goals import FACING, PLACE, Attitude, GoTo, Order
from pid_thrust.model.lacking import of_move, of_turn
from pid_thrust.model.model import Model
from pid_thrust.records import Aim, Estimate
from pid_thrust.signals import Motion

_ALIGNED = 0.05
"""In rad."""
_SETTLED = 2.0
"""In 1/s. Faster than this many tolerances a second, the vehicle is only passing through."""


class Arrival(NamedTuple):
    reached: frozenset[str] = frozenset()
    """The parts of the order that are within tolerance now."""
    distance: float = 0.0
    done: float = 0.0
    unknown: tuple[int, ...] = ()
    """The axes that are ordered and not measured."""
    hopeless: str = ""
    """Why the vehicle will come no nearer, once it has done what it can."""
    lacks: str = ""
    """The direction that the order needs and the vehicle lacks, in words."""


def measure(aim: Aim, estimate: Estimate, model: Model) -> Arrival:
    """Odometry itself must agree, so that no error of the observer's can pass for an arrival."""
    sample, motion = estimate.odometry.motion, estimate.motion
    if not aim.following or estimate.odometry.blind:
        return Arrival()
    (seen, unturnable), (estimated, _) = _aligned(aim, sample, model), _aligned(aim, motion, model)
    aligned = seen and estimated and not unturnable
    facing = frozenset([FACING] * aligned)
    if (goal := aim.position) is None:
        return Arrival(facing)
    if unknown := tuple(axis for axis in sample.unknown_position if axis not in aim.ignored):
        return Arrival(facing, unknown=unknown)

    tolerance = aim.order.place.tolerance or model.arrival_radius
    short = goal.z - min(sample.position.z, motion.position.z) >= tolerance
    if aim.afloat and short and 2 not in aim.ignored:
        lost = "it is at the surface, and its goal is higher"
        aim = aim._replace(ignored=[*aim.ignored, 2], place_lost=lost)
    offsets = goal - sample.position, goal - motion.position
    offsets = offsets[0].replacing(aim.ignored, ZERO), offsets[1].replacing(aim.ignored, ZERO)
    distance = max(offset.norm() for offset in offsets)
    lack = of_move(model, motion.orientation, offsets[1], tolerance)
    left = max((offset - lack.part).norm() for offset in offsets)
    slip = (motion.velocity_world - aim.velocity).replacing(aim.ignored, ZERO).norm()
    slow = slip < _SETTLED * tolerance and _run_out(slip, model) < tolerance
    there = left < tolerance and slow and aim.along in (None, 1.0)
    done = 1.0 - distance / max(aim.furthest, distance, 1e-9) if aim.along is None else aim.along
    lost, lacks = aim.place_lost or lack.reason, lack.reason or unturnable
    if not there or lost:
        return Arrival(facing, distance, done, hopeless=lost * there, lacks=lacks)
    hopeless = aim.heading_lost * (not aligned) or unturnable * seen
    return Arrival(facing | {PLACE}, distance, done, hopeless=hopeless, lacks=lacks)


def _run_out(speed: float, model: Model) -> float:
    """How far the vehicle needs to stop. One that drifts, by design, is not held to that."""
    engine, braking = model.engine, model.travel.agility
    if engine and engine.needed:
        if not engine.has_keel:  # It may have to turn before it can brake.
            return speed * engine.quarter_turn
        braking = engine.backward * engine.pivots
    return speed * (model.travel.latency.x + speed / (2 * braking)) if braking else 0.0


def foresee(order: Order, estimate: Estimate, model: Model) -> str:
    """The direction that a new target needs and the vehicle lacks, in words."""
    place, facing, motion, reason = order.place, order.facing, estimate.motion, ""
    if estimate.odometry.blind:
        return ""
    if isinstance(place, GoTo) and place.position:
        offset = (place.position - motion.position).replacing(motion.unknown_position, ZERO)
        tolerance = place.tolerance or model.arrival_radius
        reason = of_move(model, motion.orientation, offset, tolerance).reason
    if isinstance(facing, Attitude) and not reason:
        aim = Aim(attitude=facing.orientation, heading_only=model.capability.heading_only)
        _, reason = _aligned(aim, motion, model)
    return reason


def _aligned(aim: Aim, motion: Motion, model: Model) -> tuple[bool, str]:
    """Whether the vehicle has turned as far as it can, and why that is not all that was ordered."""
    attitude, goal = motion.orientation, aim.attitude
    if goal is None:
        return not aim.attitude_given, ""
    if aim.heading_only:
        attitude, goal = model.levelled(attitude), model.levelled(goal)
    lack = of_turn(model, attitude, goal, _ALIGNED)
    return (attitude.turn_to(goal) - lack.part).norm() < _ALIGNED, lack.reason
