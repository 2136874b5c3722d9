"""Why a vehicle may never reach a target: by its layout, or under the file's section `plant`."""

from collections.abc import Iterator
from math import hypot, inf, tau

import numpy as np

from pid_thrust.geometry import BASIS
from pid_thrust.model.lacking import in_words, lacking_moves
from pid_thrust.model.model import Model

_GUSTS = 2.0
"""Standard deviations of gust that are added to the current."""
_SHEERS = 1.5
"""Of the flow: the speed that a boat must be able to steer at, to make headway against it."""
_RESERVE = 1.1
"""Of the true net weight: the least thrust that leaves something to fly with."""
_DEAD = 0.5
"""Of a thruster's force. With a wider deadband, little is left between nothing and all."""
_UPSET = 2.0
"""In rad: uneven thrust over the attitude loop's stiffness. The observer learns it before the
vehicle has turned half as far."""


def obstacles(model: Model) -> list[str]:
    kinds = _of_layout, _of_deadband, _of_lift, _of_steering, _of_flow, _of_waves
    return [obstacle for kind in kinds for obstacle in kind(model)]


def _of_layout(model: Model) -> Iterator[str]:
    capability, dynamics = model.capability, model.dynamics
    if moves := lacking_moves(model):
        yield in_words(moves, model)
    if capability.up_axis + 3 not in capability.driven or not capability.holds_heading:
        yield "its thrusters cannot hold a heading"
    if dynamics.weight and (dynamics.flies or dynamics.righting.z <= 0.0):
        for axis, name in zip(capability.level_axes, ("roll", "pitch"), strict=True):
            if axis + 3 not in capability.driven:
                yield f"neither thrust nor buoyancy keeps it upright in {name}"


def _of_deadband(model: Model) -> Iterator[str]:
    vehicle, dynamics, axis = model.vehicle, model.dynamics, model.capability.level_axes[0]
    deadband = vehicle.plant.thrusters.deadband
    if (share := deadband / min(t.strength for t in vehicle.thrusters)) > _DEAD:
        yield f"the plant's deadband of {deadband:g} N is {share:.0%} of a thruster's force"
    elif deadband and model.travel.hull.speed(BASIS[axis]) < dynamics.speed_at(axis, deadband):
        yield f"any thrust past the plant's deadband of {deadband:g} N is too much for its hull"


def _of_lift(model: Model) -> Iterator[str]:
    vehicle, dynamics, capability = model.vehicle, model.dynamics, model.capability
    true, up, load = vehicle.plant.thrusters, capability.up_axis, abs(dynamics.net_weight)
    if not (load and capability.holds_height):
        return
    sinks = dynamics.net_weight > 0.0
    most = load + capability.spare[up, int((capability.up_body[up] > 0.0) == sinks)]
    heavier = 1 + vehicle.plant.model_error * dynamics.flies
    if (ratio := most * (true.gain - true.spread) / (load * heavier)) < _RESERVE:
        what = "weight" if sinks else "buoyancy"
        yield f"on the plant its thrust may be only {ratio:.2f} times its net {what}"
    if not dynamics.flies:
        return
    loops = [model.gains.turning[axis] for axis in capability.level_axes]
    if max(true.spread * loop.acceleration / loop.stiffness for loop in loops) > _UPSET:
        yield f"its thrusters are too slow to catch the turn of a {true.spread:.0%} uneven thrust"


def _of_steering(model: Model) -> Iterator[str]:
    """Dieudonné's spiral, for a boat whose steering drives it on: in a steady turn it slips
    sideways, and the Munk moment of that slip, less the turn's drag, may outweigh full helm."""
    engine, dynamics, nose = model.engine, model.dynamics, model.capability.nose
    if not (engine and nose and engine.has_keel and engine.flat) or engine.pivots:
        return
    up, mass = model.capability.up_axis, dynamics.per_axis
    side, speed = (
        3 - up - nose.axis,
        dynamics.speed_at(nose.axis, engine.steerage * mass[nose.axis]),
    )
    if speed == inf:
        return
    slips = np.linspace(0.0, speed, 50)
    linear, quadratic = dynamics.linear_damping, dynamics.quadratic_damping
    rates = (linear[side] + quadratic[side] * slips) * slips / (mass[nose.axis] * speed)
    munk = (mass[side] - mass[nose.axis]) * speed * slips
    sheering = (munk - (linear[3 + up] + quadratic[3 + up] * rates) * rates).max()
    if sheering > engine.spin * mass[3 + up]:
        yield "its hull is so unstable on course that full helm may not stop a turn"


def _of_flow(model: Model) -> Iterator[str]:
    plant, travel, nose = model.vehicle.plant, model.travel, model.capability.nose
    if not (flow := hypot(*plant.current) + _GUSTS * plant.gusts.speed):
        return
    level = [BASIS[axis] * sign for axis in model.capability.level_axes for sign in (-1, 1)]
    ways = [nose.direction] if nose and nose.needed else level
    share = plant.thrusters.gain / (1 + max(plant.drag_error, 0.0))
    if (top := min(travel.reach.top_speed(way, share) for way in ways)) < flow:
        yield f"it can stem {top:.2g} m/s, and the plant's flow reaches {flow:.2g} m/s"
    if model.engine and (limit := model.engine.steerable) < _SHEERS * flow:
        cause = "it sheers off its course more quickly than it can steer"
        yield f"the plant's flow reaches {flow:.2g} m/s, and over {limit:.2g} m/s {cause}"
    if (limit := travel.hull.speed(level[0])) < flow:
        cause = travel.hull.cause(level[0])
        yield f"the plant's flow reaches {flow:.2g} m/s, and over {limit:.2g} m/s {cause}"


def _of_waves(model: Model) -> Iterator[str]:
    """Loops that answer each wave then have no thrust left for the current."""
    waves, loop = model.vehicle.plant.waves, model.gains.travel[0]
    if not (waves.height and model.dynamics.planar) or model.vehicle.environment.wave_period:
        return
    ahead = model.engine.forward / model.travel.effort if model.engine else 0.0
    if waves.height / 2 * (tau / waves.period) ** 2 > max(loop.acceleration, ahead):
        yield "the plant's waves shake it harder than its thrust can; give environment.wave_period"
