"""How hard a move may be planned, given what the vehicle and its loops can do."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import cos, inf, pi, sin, sqrt

import numpy as np

from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import BASIS, ZERO, Rotation, Vector
from pid_thrust.model.braking import move_time
from pid_thrust.model.gains import GainSet
from pid_thrust.model.loop import Loop
from pid_thrust.model.reach import Reach
from pid_thrust.model.tilting import tilting_limits
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.envelope import Envelope

_TAIL, _TURNING_TAIL = 0.7, 0.4
"""The last of a move closes at this fraction of the inner gain, so that the loops can follow."""
_QUICKEST_TURN = 2.0
"""In 1/s. A quicker tail gains a fraction of a second, and spins a small vehicle alarmingly."""
_SMOOTHING = 0.3
"""Of the latency, predicted or not: a sharper command than this would gain nothing."""
_BROADSIDE = 0.7
"""The fraction of the attitude's stiffness that the Munk moment may take at cruising speed."""
_RIGHTING = 0.65
"""The fraction of the righting moment that is counted as stiffness, where no thrust holds it."""
_SWING, _MOST_SWING = 13.0, 5.0
"""An unknown current swings the heading by more, the slower its loop. Fitted in simulation, so that
0.2 m/s swings it by under 4°."""
_CRAWL = 0.15
"""In m/s. Going slower for the Munk moment's sake is pointless: any current is faster."""
_APPROACH = 20.0
"""In s. That swing only matters this long before arrival."""
_LEAD = 2.5
"""The reference may lead by this many times the error that saturates the axis."""
_MOST_HEADING_LEAD = 0.6
_UNLIMITED = 1e6


@dataclass(frozen=True)
class MotionLimits:
    """For travel or for turning. Each pair is horizontal, then vertical."""

    reach: Reach
    effort: float
    speeds: tuple[float, float]
    latency: Vector
    """Along each axis of the world: how long thrust takes to show in the estimate."""
    max_leads: tuple[float, float]
    """How far the reference may lead a vehicle that does not follow."""
    smoothing: float
    """The time constant of each of the three filters on the acceleration."""
    tail: float
    """The rate, in 1/s, at which the last of the distance is closed."""
    max_speed: float
    """The user's limit on speed, which holds for commanded velocities too."""
    agility: float = 0.0
    """The acceleration that a path may count on in every direction, with the whole envelope."""
    cruise: float = 0.0
    """The speed that a path may count on in every level direction."""
    cruise_lead: float = 0.0
    """How far a goal that moves may get ahead before it has to wait."""

    approach: tuple[float, float] = (inf, inf)
    """The speeds to keep to near a goal."""
    disturbance: Vector = ZERO
    undisturbed: Reach | None = None
    """`reach` is what that acceleration leaves of this."""

    @cached_property
    def delays(self) -> Vector:
        """`latency`, with that of the smoothing."""
        return self.latency + (3 * self.smoothing,) * 3

    def against(self, disturbance: Vector) -> "MotionLimits":
        """While an acceleration from outside, in the body frame, takes some of the thrust."""
        left = self.reach.against(disturbance)
        return replace(self, reach=left, disturbance=disturbance, undisturbed=self.reach)

    def top_speed(self, world: Vector, body: Vector, effort: float, left: float = inf) -> float:
        """Along a direction, given in both frames, with the distance `left` to go."""
        level = min(self.speeds[0], max(self.approach[0], left / _APPROACH))
        vertical = min(self.speeds[1], max(self.approach[1], left / _APPROACH))
        ellipsoid = 1 / world.over((level, level, vertical)).norm()
        return min(ellipsoid, self.reach.top_speed(body, effort))

    def attainable(self, velocity: Vector, attitude: Rotation) -> Vector:
        """A velocity in the world frame, cut to what can be kept up at this attitude."""
        if (speed := velocity.norm()) < 1e-12:
            return velocity
        top = self.reach.top_speed(attitude.inverse() @ (velocity / speed), self.effort)
        return velocity.limited(min(self.max_speed, top))

    def time_for(self, distance: float, world: Vector, body: Vector) -> float:
        """About how long a move takes from rest, until little is left of it."""
        drive, brake = (self.effort * self.reach.acceleration(way) for way in (body, -body))
        top = self.top_speed(world, body, self.effort, distance / 2)
        moving = move_time(distance, drive, brake, top)
        return max(moving + 1 / self.tail, 3 / self.tail) + max(self.delays)


def travel_limits(
    vehicle: Vehicle, dynamics: Dynamics, capability: Capability, gains: GainSet
) -> MotionLimits:
    options, (level, _, vertical) = vehicle.guidance, gains.travel
    max_speed = options.max_speed or _UNLIMITED
    sideways = [
        axis for axis in capability.level_axes if capability.tilts or axis in capability.driven
    ]
    loops = [level] * bool(sideways) + [vertical] * (capability.up_axis in capability.driven) or [
        level
    ]
    forces, latency = capability.forces, level.latency
    smoothing = _SMOOTHING * (max(loop.latency for loop in loops) + gains.predicted)
    tail = _TAIL * min(loop.bandwidth for loop in loops)
    if capability.tilts:
        forces, latency, smoothing, tail = tilting_limits(
            dynamics, capability, gains, options.effort
        )
    speeds, approach = np.clip(
        [
            _steady_speeds(axes, dynamics, capability, gains)
            for axes in (sideways or capability.level_axes, [capability.up_axis])
        ],
        min(_CRAWL, max_speed),
        max_speed,
    ).T.tolist()
    reach = Reach(
        forces, dynamics.mass, dynamics.linear_damping[:3], dynamics.quadratic_damping[:3]
    )
    a, b = capability.level_axes
    ways = [BASIS[a] * cos(k * pi / 4) + BASIS[b] * sin(k * pi / 4) for k in range(8)]
    return MotionLimits(
        reach,
        options.effort,
        (speeds[0], speeds[1]),
        Vector(latency, latency, vertical.latency),
        (_max_lead(level), _max_lead(vertical)),
        smoothing,
        tail,
        max_speed,
        reach.least,
        min(speeds[0], *(reach.top_speed(way, options.effort) for way in ways)),
        options.effort * reach.least * (3 * smoothing + latency) ** 2,
        (approach[0], approach[1]),
    )


def turning_limits(
    vehicle: Vehicle, dynamics: Dynamics, capability: Capability, gains: GainSet
) -> MotionLimits:
    max_speed, yaw = vehicle.guidance.max_turn_rate or _UNLIMITED, [capability.up_axis]
    axes = yaw if capability.tilts else [axis - 3 for axis in capability.driven if axis >= 3] or yaw
    loops = [gains.turning[axis] for axis in axes]
    inertia, spare = dynamics.per_axis[3:], capability.spare[3:].copy()
    if "body.inertia" in vehicle.estimated:
        spare /= 2
    # The reference turns about the other axes only to keep up with the vehicle.
    for other in {0, 1, 2} - {*axes}:
        spare[other] = inertia[other] * max(loop.acceleration for loop in loops)
    drags = dynamics.linear_damping[3:], dynamics.quadratic_damping[3:]
    latency = max(loop.latency for loop in loops)
    lead = min(_MOST_HEADING_LEAD, *map(_max_lead, loops))
    return MotionLimits(
        Reach(Envelope.of_ends(spare, range(3)), inertia, *drags),
        vehicle.guidance.effort,
        (max_speed, max_speed),
        Vector(latency, latency, latency),
        (lead, lead),
        _SMOOTHING * (latency + gains.predicted),
        min(_QUICKEST_TURN, *(_TURNING_TAIL * loop.bandwidth for loop in loops)),
        max_speed,
    )


def _max_lead(loop: Loop) -> float:
    """Well past the error that saturates the axis, and short of what it could not brake for."""
    return _LEAD * loop.acceleration / loop.stiffness


def _steady_speeds(
    axes: list[int], dynamics: Dynamics, capability: Capability, gains: GainSet
) -> tuple[float, float]:
    """The speed along `axes` up to which the Munk moment cannot turn the body broadside, and that
    up to which a current hardly swings it."""
    speeds, approach = [inf], [inf]
    for turn in (5,) if dynamics.planar else (3, 4, 5):
        loop = gains.turning[turn - 3]
        if turn in capability.driven:
            held = float(dynamics.per_axis[turn]) * min(loop.stiffness, 2 * loop.acceleration)
        else:
            held = _RIGHTING * max(dynamics.righting.z, 0.0) * (turn != 5)
        if held and dynamics.broadside(turn) and axes != [turn - 3]:
            critical = held / dynamics.broadside(turn)
            speeds.append(sqrt(_BROADSIDE * critical))
            if turn in capability.driven:
                approach.append(
                    critical / (min(_SWING / loop.bandwidth, _MOST_SWING) if turn == 5 else 1.0)
                )
    return min(speeds), min(approach)
