"""How hard a move may be planned, given what the vehicle and its loops can do."""

from dataclasses import dataclass
from math import cos, inf, pi, sin, sqrt, tan

import numpy as np

from pid_thrust.control.gains import Design, Loop
from pid_thrust.control.tilt import lift_range
from pid_thrust.geometry import Vector, add, along, matrix_of
from pid_thrust.guidance.braking import move_time
from pid_thrust.guidance.reach import Reach
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.envelope import Envelope
from pid_thrust.vehicle.vehicle import Vehicle

_TAIL, _TURNING_TAIL = 0.7, 0.4
"""The last of a move closes at this share of the inner gain, so that the loops can follow."""
_QUICKEST_TURN = 2.0
"""In 1/s. A quicker tail gains a fraction of a second, and spins a small vehicle alarmingly."""
_SMOOTHING = 0.3
"""Of the latency: a sharper command than this would gain nothing."""
_BROADSIDE = 0.7
"""The share of the attitude's stiffness that the Munk moment may take at cruising speed."""
_SWING = 13.0
"""An unknown current swings the heading by more, the slower its loop. Fitted in simulation, so that
0.2 m/s swings it by under 4°."""
_CRAWL = 0.15
"""In m/s. Going slower for the Munk moment's sake is pointless: any current is faster."""
_NEARING = 20.0
"""In s. That swing only matters this long before it arrives."""
_MOST_HEADING_LEAD = 0.6
_UNLIMITED = 1e6


@dataclass(frozen=True)
class Pace:
    """For travel or for turning. Each pair is horizontal, then vertical."""

    reach: Reach
    effort: float
    speeds: tuple[float, float]
    latencies: tuple[float, float]
    leashes: tuple[float, float]
    """How far the reference may lead a vehicle that does not follow."""
    smoothing: float
    """The time constant of each of the three filters on the acceleration."""
    tail: float
    """The rate, in 1/s, at which the last of the distance is closed."""
    most: float
    """The user's limit on speed, which holds for commanded velocities too."""
    agility: float = 0.0
    """The acceleration that a path may count on in every direction, with the whole envelope."""
    cruise: float = 0.0
    """The speed that it may count on in every level direction."""
    cruise_lead: float = 0.0
    """How far a goal that moves may get ahead before it has to wait."""

    nearing: tuple[float, float] = (inf, inf)
    """The speeds to keep to near a goal."""

    def top_speed(self, way: Vector, way_body: Vector, effort: float, left: float = inf) -> float:
        level = min(self.speeds[0], max(self.nearing[0], left / _NEARING))
        vertical = min(self.speeds[1], max(self.nearing[1], left / _NEARING))
        across = sqrt((way[0] ** 2 + way[1] ** 2) / level**2 + (way[2] / vertical) ** 2)
        return min(1 / across, self.reach.top_speed(way_body, effort))

    def time_for(self, distance: float, way: Vector, way_body: Vector) -> float:
        """About how long a move takes from rest, until little is left of it."""
        back = (-way_body[0], -way_body[1], -way_body[2])
        drive, brake = (self.effort * self.reach.acceleration(w) for w in (way_body, back))
        top = self.top_speed(way, way_body, self.effort, distance / 2)
        moving = move_time(distance, drive, brake, top)
        return max(moving + 1 / self.tail, 3 / self.tail) + 3 * self.smoothing + max(self.latencies)


def travel_pace(vehicle: Vehicle, dynamics: Dynamics, able: Capability, design: Design) -> Pace:
    options, (level, _, vertical) = vehicle.guidance, design.travel
    most = options.max_speed or _UNLIMITED
    sideways = [axis for axis in able.level_axes if able.tilts or axis in able.driven]
    loops = [level] * bool(sideways) + [vertical] * (able.up_axis in able.driven) or [level]
    forces, latency = able.forces, level.latency
    smoothing = _SMOOTHING * max(loop.latency for loop in loops)
    tail = _TAIL * min(loop.bandwidth for loop in loops)
    if able.tilts:
        # The tilt is fed forward, so a move waits only for the torque, and must not saturate it.
        leans = [design.turning[axis] for axis in sideways]
        forces, latency = _leaning(dynamics, able, design), max(loop.latency for loop in leans)
        torque = 0.5 * min(loop.acceleration for loop in leans)
        # After three filters, a step of 1 peaks at 0.23 / smoothing² in its second derivative.
        smoothing = max(sqrt(0.23 * 2 * design.max_tilt * options.effort / torque), 0.7 * latency)
        tail = 0.5 / smoothing
    speeds, nearing = np.clip(
        [
            _steady_speeds(axes, dynamics, able, design)
            for axes in (sideways or able.level_axes, [able.up_axis])
        ],
        min(_CRAWL, most),
        most,
    ).T.tolist()
    reach = Reach(
        forces, dynamics.mass, dynamics.linear_damping[:3], dynamics.quadratic_damping[:3]
    )
    a, b = able.level_axes
    ways = [add(along(a, cos(k * pi / 4)), along(b, sin(k * pi / 4))) for k in range(8)]
    return Pace(
        reach,
        options.effort,
        (speeds[0], speeds[1]),
        (latency, vertical.latency),
        (_leash(level), _leash(vertical)),
        smoothing,
        tail,
        most,
        reach.least,
        min(speeds[0], *(reach.top_speed(way, options.effort) for way in ways)),
        options.effort * reach.least * (3 * smoothing + latency) ** 2,
        (nearing[0], nearing[1]),
    )


def turning_pace(vehicle: Vehicle, dynamics: Dynamics, able: Capability, design: Design) -> Pace:
    most, yaw = vehicle.guidance.max_turn_rate or _UNLIMITED, [able.up_axis]
    axes = yaw if able.tilts else [axis - 3 for axis in able.driven if axis >= 3] or yaw
    loops = [design.turning[axis] for axis in axes]
    inertia, spare = dynamics.per_axis[3:], able.spare[3:].copy()
    if "body.inertia" in vehicle.estimated:
        spare /= 2
    # The reference turns about the other axes only to keep up with the vehicle.
    for other in {0, 1, 2} - {*axes}:
        spare[other] = inertia[other] * max(loop.acceleration for loop in loops)
    drags = dynamics.linear_damping[3:], dynamics.quadratic_damping[3:]
    latency = max(loop.latency for loop in loops)
    leash = min(_MOST_HEADING_LEAD, *map(_leash, loops))
    return Pace(
        Reach(Envelope.of_ends(spare, range(3)), inertia, *drags),
        vehicle.guidance.effort,
        (most, most),
        (latency, latency),
        (leash, leash),
        _SMOOTHING * latency,
        min(_QUICKEST_TURN, *(_TURNING_TAIL * loop.bandwidth for loop in loops)),
        most,
    )


def _leaning(dynamics: Dynamics, able: Capability, design: Design) -> Envelope:
    """What tilting adds to the force at rest: a cone, capped by the most thrust."""
    weight, (least, most) = abs(dynamics.net_weight), lift_range(able, dynamics.net_weight)
    lifts = np.array([least, weight, *np.linspace(most * np.cos(design.max_tilt), most, 3)])
    lifts = np.clip(lifts, least, most)
    radii = np.minimum(lifts * tan(design.max_tilt), np.sqrt(most**2 - lifts**2))
    around = np.arange(16) * pi / 8
    rings = [
        [radius * np.cos(a), radius * np.sin(a), np.sign(dynamics.net_weight) * (lift - weight)]
        for radius, lift in zip(radii, lifts, strict=True)
        for a in around
    ]
    return Envelope(np.array(rings) @ np.reshape(matrix_of(able.upright), (3, 3)), range(3))


def _leash(loop: Loop) -> float:
    """Well past the error that saturates the axis, and short of what it could not brake for."""
    return 2.5 * loop.acceleration / loop.stiffness


def _steady_speeds(
    axes: list[int], dynamics: Dynamics, able: Capability, design: Design
) -> tuple[float, float]:
    """The speed along `axes` up to which the Munk moment cannot turn the body broadside, and that
    up to which a current hardly swings it."""
    speeds, nearing = [inf], [inf]
    for turn in (5,) if dynamics.planar else (3, 4, 5):
        loop = design.turning[turn - 3]
        if turn in able.driven:
            held = float(dynamics.per_axis[turn]) * min(loop.stiffness, 2 * loop.acceleration)
        else:
            held = 0.65 * max(dynamics.righting[2], 0.0) * (turn != 5)
        if held and dynamics.broadside(turn) and axes != [turn - 3]:
            critical = held / dynamics.broadside(turn)
            speeds.append(sqrt(_BROADSIDE * critical))
            if turn in able.driven:
                nearing.append(critical / (min(_SWING / loop.bandwidth, 5.0) if turn == 5 else 1.0))
    return min(speeds), min(nearing)
