"""What a layout can do, before anything is built."""

from dataclasses import dataclass

import numpy as np

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.autopilot import Autopilot
from pid_thrust.builder import ModelBuilder
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import BASIS, ZERO
from pid_thrust.model.model import Model
from pid_thrust.signals import AXES, Array
from pid_thrust.tuning.margins import Axis, axes_of
from pid_thrust.tuning.obstacles import obstacles

_MOST_LOSSES = 64
"""With more thrusters than this, the loss of one hardly shows, and trying each takes minutes."""


@dataclass(frozen=True)
class Loss:
    rank: int
    lost: list[str]
    least_share: float
    """Of what it had to spare, in the way that suffers most among those that it keeps."""
    holds_height: bool


@dataclass(frozen=True)
class SpeedLimit:
    speed: float
    cause: str


@dataclass(frozen=True)
class Survey:
    driven: list[str]
    undriven: list[str]
    envelope: Array
    """For fx to tz, the least and greatest value. NaN where it cannot hover."""
    tilts: bool
    flies: bool
    net_weight: float
    lift_margin: float | None
    """The thrust that opposes its weight or buoyancy, over that; None if there is neither."""
    top_speeds: dict[str, float | None]
    """None where the file has no drag to limit it."""
    speed_limits: dict[str, SpeedLimit]
    """By the slope of travel, for those that have one."""
    obstacles: list[str]
    losses: dict[str, Loss]
    axes: list[Axis]


def survey(vehicle: Vehicle) -> Survey:
    vehicle = vehicle.overlaid({"guidance": {"max_thrust": 1.0, "cautious": False}})
    pilot, allocator = Autopilot(vehicle), Allocator(vehicle)
    model = ModelBuilder(vehicle).model
    able, dynamics, envelope = pilot.capability, pilot.dynamics, allocator.envelope()
    if dynamics.flies:
        hover = np.concatenate([dynamics.load(able.up_body, ZERO, ZERO)[0], ZERO])
        envelope[3:] = allocator.envelope(hover)[3:]
    envelope[np.abs(envelope) < 1e-6 * np.abs(envelope).max(axis=1, keepdims=True)] = 0.0
    weight, possible = dynamics.net_weight, (0, 1, 5) if dynamics.planar else range(6)
    lift = envelope[able.up_axis, int(weight * able.up_body[able.up_axis] > 0.0)]
    forces = {axis: float(able.spare[axis].max()) for axis in able.driven}
    if able.tilts:
        forces |= dict.fromkeys(able.level_axes, abs(weight) * np.tan(pilot.design.max_tilt))
    speeds = {AXES[axis]: dynamics.speed_at(axis, forces[axis]) for axis in sorted(forces)}
    return Survey(
        driven=[AXES[axis] for axis in allocator.driven_axes],
        undriven=[AXES[axis] for axis in possible if axis not in allocator.driven_axes],
        envelope=envelope,
        tilts=able.tilts,
        flies=dynamics.flies,
        net_weight=weight,
        lift_margin=float(abs(np.nan_to_num(lift) / weight))
        if abs(weight) > 1e-9 * dynamics.weight
        else None,
        top_speeds={axis: None if speed == np.inf else speed for axis, speed in speeds.items()},
        speed_limits=_speed_limits(model),
        obstacles=obstacles(model),
        axes=axes_of(pilot),
        losses=_losses(pilot) if len(vehicle.thrusters) <= _MOST_LOSSES else {},
    )


def _speed_limits(model: Model) -> dict[str, SpeedLimit]:
    capability, travel = model.capability, model.travel
    nose, up = capability.nose, capability.up_body
    ahead = nose.direction if nose and nose.needed else BASIS[capability.level_axes[0]]
    ways = {"level": ahead} if capability.moves_level or nose else {}
    if capability.up_axis in capability.driven and not model.weightless:
        ways |= {"sloping": (ahead - up).unit()} if ways else {}
        ways["down"] = -up
    return {
        name: SpeedLimit(travel.top_speed(way, travel.effort), cause)
        for name, way in ways.items()
        if (cause := travel.speed_cause(way))
    }


def _losses(pilot: Autopilot) -> dict[str, Loss]:
    whole, losses = pilot.capability, {}
    for name, health in pilot.health.items():
        pilot.set_health(name, 0.0)
        able = pilot.capability
        kept = [(AXES.index(way[1:]), int(way[0] == "+")) for way in able.ways if way in whole.ways]
        share = min((able.spare[way] / whole.spare[way] for way in kept), default=0.0)
        holds = able.holds_height or not whole.holds_height
        losses[name] = Loss(len(able.driven), pilot.lost, float(share), holds)
        pilot.set_health(name, health)
    return losses
