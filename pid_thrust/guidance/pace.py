"""How hard a move may be planned, given what the vehicle and its loops can do."""

from dataclasses import dataclass
from math import inf, sqrt

from pid_thrust.control.gains import Design, Loop
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.options import GuidanceOptions

_CRUISE = 0.7
"""The share of the planned thrust that drag may take, so that some is left to reach that speed."""
_TURN_SHARE = 0.5
"""Turning draws on the thrusters that travel, so it plans on this share of its effort."""
_TAIL = 0.4
"""The approach closes at this share of the inner gain: slowly enough for the loops to follow."""
_BROADSIDE = 0.3
"""The share of the attitude's stiffness that the Munk moment may take at cruising speed."""
_CRAWL = 0.15
"""In m/s. Going slower for the Munk moment's sake is pointless: any current is faster."""
_CURRENT = 0.3
"""In m/s: the unknown flow that the approach allows for."""
_QUICKEST_TURN = 2.0
"""In 1/s. A quicker tail gains a fraction of a second, and spins a small vehicle alarmingly."""
_MOST_HEADING_LEAD = 0.6
_UNLIMITED = 1e6


@dataclass(frozen=True)
class Limits:
    acceleration: float
    speed: float
    latency: float
    leash: float
    """How far the reference may lead a vehicle that does not follow."""


@dataclass(frozen=True)
class Pace:
    level: Limits
    vertical: Limits
    tail: float
    """The rate, in 1/s, at which the last of the distance is closed."""
    top_speed: float
    """The fastest that a commanded velocity can drive it."""


def travel_pace(
    options: GuidanceOptions, dynamics: Dynamics, able: Capability, design: Design
) -> Pace:
    most = options.max_speed or _UNLIMITED
    sideways = [axis for axis in able.level_axes if able.tilts or axis in able.driven]
    level, _, vertical = design.travel
    if able.tilts:
        # A step in acceleration is a step in tilt, which must not saturate the torque.
        lean = min(design.turning[i].acceleration / design.turning[i].stiffness for i in sideways)
        push = min(
            options.effort * level.acceleration, lean * abs(dynamics.net_weight) / dynamics.mass[0]
        )
    else:
        # Two horizontal axes share their thrusters, so a diagonal has less than either.
        push = options.effort * level.acceleration / sqrt(len(sideways) or 1)

    def limits(axes: list[int], loop: Loop, acceleration: float) -> Limits:
        steady = max(_steady_speed(axes, dynamics, able, design), _CRAWL)
        speed = min(most, steady, _cruising_speed(axes, dynamics, acceleration))
        return Limits(acceleration, speed, loop.latency, _leash(loop))

    loops = dict.fromkeys(sideways, level)
    if able.up_axis in able.driven:
        loops[able.up_axis] = vertical
    thrust = {a: max(able.spare[a].max(), loops[a].acceleration * dynamics.mass[a]) for a in loops}
    return Pace(
        limits(sideways or able.level_axes, level, push),
        limits([able.up_axis], vertical, options.effort * vertical.acceleration),
        min((_tail(axis, dynamics, loop, _CURRENT) for axis, loop in loops.items()), default=1.0),
        min(most, max((dynamics.speed_at(axis, thrust[axis]) for axis in loops), default=0.0)),
    )


def turning_pace(
    options: GuidanceOptions, dynamics: Dynamics, able: Capability, design: Design
) -> Pace:
    most = options.max_turn_rate or _UNLIMITED
    yaw = [able.up_axis + 3]
    axes = yaw if able.tilts else [axis for axis in able.driven if axis >= 3] or yaw
    loops = {axis: design.turning[axis - 3] for axis in axes}
    acceleration = _TURN_SHARE * options.effort * min(loop.acceleration for loop in loops.values())
    limits = Limits(
        acceleration,
        min(most, _cruising_speed(axes, dynamics, acceleration)),
        max(loop.latency for loop in loops.values()),
        min(_MOST_HEADING_LEAD, *map(_leash, loops.values())),
    )
    tail = min(_tail(axis, dynamics, loop, 0.0) for axis, loop in loops.items())
    top = max(dynamics.speed_at(axis, able.spare[axis].max()) for axis in axes)

    return Pace(limits, limits, min(tail, _QUICKEST_TURN), min(top, most))


def _cruising_speed(axes: list[int], dynamics: Dynamics, acceleration: float) -> float:
    return min(dynamics.speed_at(a, _CRUISE * acceleration * dynamics.per_axis[a]) for a in axes)


def _leash(loop: Loop) -> float:
    """Well past the error that saturates the axis, and short of what it could not brake for."""
    return 2.5 * loop.acceleration / loop.stiffness


def _tail(axis: int, dynamics: Dynamics, loop: Loop, flow: float) -> float:
    """Drag that the feed-forward misses is learnt by the integrator, and must be unlearnt as the
    vehicle slows. That carries it past the goal unless drag * tail² < the integral stiffness."""
    missed = 0.5 * dynamics.linear_damping[axis] + 2 * dynamics.quadratic_damping[axis] * flow
    drag = missed / float(dynamics.per_axis[axis])
    return min(_TAIL * loop.bandwidth, sqrt(loop.integral_stiffness / drag) if drag else inf)


def _steady_speed(axes: list[int], dynamics: Dynamics, able: Capability, design: Design) -> float:
    """The speed along `axes` up to which the Munk moment cannot turn the body broadside."""
    speeds = [inf]
    for turn in (5,) if dynamics.planar else (3, 4, 5):
        loop = design.turning[turn - 3]
        if turn in able.driven:
            held = float(dynamics.per_axis[turn]) * min(loop.stiffness, 2 * loop.acceleration)
        else:
            held = 1.5 * max(dynamics.righting[2], 0.0) * (turn != 5)
        if held and dynamics.broadside(turn) and axes != [turn - 3]:
            speeds.append(sqrt(_BROADSIDE * held / dynamics.broadside(turn)))
    return min(speeds)
