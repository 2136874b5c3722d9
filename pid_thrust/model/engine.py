"""What a vehicle can do by pointing its strongest thrust, and whether that is worth the turn."""

from dataclasses import dataclass
from math import acos, inf, pi, sqrt

import numpy as np

from pid_thrust.geometry import BASIS, UP, Rotation, Vector, clamp
from pid_thrust.model.braking import move_time
from pid_thrust.model.gains import GainSet
from pid_thrust.model.limits import MotionLimits
from pid_thrust.signals import AXES, Array
from pid_thrust.vehicle.capability import Capability, Nose
from pid_thrust.vehicle.dynamics import Dynamics

_MUCH_STRONGER = 3.0
"""Turning first is considered when the engine is this many times as strong as going sideways."""
_BACKS_UP = 5.0
"""A boat goes astern for at most this many times its size, though further might be quicker."""
_GOOD_REVERSE = 0.5
"""With this share of its thrust in reverse, it never flips to brake."""
_OVERLAP = 0.8
"""The share of a turn's time that is lost, since the move overlaps with its end."""
_CROSSOVER, _MOST_GAIN = 0.4, 4.0
"""The speed loop's gain times its latency, and the most that gain may be in 1/s."""
_SIDESLIP = 0.2
"""Sideways drag is judged at this fraction of the top speed, or of 1 m/s if that is less."""
_SMALL_TURN = 0.05
"""In rad: a turn that takes no time worth counting."""
_DRAG_BRAKING = 0.18
"""Linear drag c stops a coast over d as a steady braking of about this times c² d would."""
_KEEL_LENGTHS = 5.0
"""A hull has a keel if sideways drag stops a slide within about this many times its size."""
_STEERING_LAGS, _WAVE_TIME = 3.0, 4.0
"""An offset from a line closes in that many lags of the steering, which damps it well, and in no
less than this many s, so that a small boat does not turn after each wave."""
_PONDEROUS = 10.0
"""In s for a quarter turn at full effort: longer than the period of most waves."""
_PATIENCE = 6.0
"""In closing times, which leave a four-hundredth of an offset."""
_RUN_ON, _DEAD_SLOW = 3.0, 0.2
"""Quadratic drag never quite stops a boat, but this many of its lengths leave a twentieth of the
speed. Linear drag is counted as quadratic drag that matches it at this many m/s."""
_ROCKETS_LOOP = 5.0
"""In turning radii: how far a rocket strays in a turn toward its goal and a flip to stop there."""
STEERAGE, STEERING_SHARE = 0.5, 0.5
"""A vehicle that can turn only while it pushes is judged at the first share of its thrust, and
plans on the second of the torque that it has there."""
BRAKE_MARGIN, FLIP_MARGIN = 0.9, 0.85
"""The fraction of its braking that a stop is planned on: going straight, and after a flip."""


@dataclass(frozen=True)
class Manoeuvre:
    """One way to cover a distance."""

    sign: float
    """1 for nose first, -1 for backing up."""
    drive: float
    brake: float
    flips: bool
    """Whether the vehicle turns round to brake."""
    top: float
    time: float


class Engine:
    """Accelerations are at the planned effort."""

    def __init__(
        self,
        nose: Nose,
        dynamics: Dynamics,
        capability: Capability,
        gains: GainSet,
        travel: MotionLimits,
        turning: MotionLimits,
        size: float,
        span: Array,
    ) -> None:
        self.nose, self.flat, self.needed = nose.direction, nose.flat, nose.needed
        self._travel, self._turning = travel, turning
        axis, mass = nose.axis, dynamics.mass[nose.axis]
        self.forward, self.backward = (
            travel.effort * min(force, travel.hull.force(nose.direction)) / mass
            for force in (nose.forward, nose.backward)
        )
        limit = min(travel.max_speed, travel.hull.speed(nose.direction))
        self.steerable = _steerable_speed(nose, dynamics, capability, gains)
        limit = min(limit, self.steerable)
        self.tops = [
            push and min(limit, dynamics.speed_at(axis, push * mass))
            for push in (self.forward, self.backward)
        ]
        self.linear = dynamics.linear_damping[axis] / mass
        self.quadratic = dynamics.quadratic_damping[axis] / mass
        self.latency = float(capability.lag[axis]) + gains.reaction
        self.gain = min(_CROSSOVER / self.latency, _MOST_GAIN)
        """From an error in speed to an acceleration, in 1/s."""
        across = [
            other for other in (capability.level_axes if nose.flat else range(3)) if other != axis
        ]
        slowest = min((BASIS[other] for other in across), key=turning.reach.acceleration)
        self._turns_about = capability.up_body if nose.flat else slowest
        self.quarter_turn, self.half_turn = self.turn_time(pi / 2), self.turn_time(pi)
        self.grip = self.quarter_turn * min(
            (
                dynamics.linear_damping[a]
                + _SIDESLIP * dynamics.quadratic_damping[a] * min(self.tops[0], 1.0)
            )
            / dynamics.mass[a]
            for a in across
        )
        """How many time constants of sideways drag pass in a quarter turn."""
        grips = min(dynamics.quadratic_damping[a] / dynamics.mass[a] for a in across)
        self.has_keel = self.grip > 1.0 or grips * size * _KEEL_LENGTHS > 1.0
        """Whether the vehicle goes where it points, as a boat does, or slides like a rocket."""
        self.holds = bool(self.backward or self.linear)
        """Whether the vehicle can stop without turning round."""
        slides = all(sign + AXES[other] in capability.ways for other in across for sign in "-+")
        self.sideways = travel.effort * float(min(capability.acceleration[across])) * slides
        self.effort, self.size = travel.effort, size
        self.full_speed = min(limit, dynamics.speed_at(axis, self.forward / self.effort * mass))
        turns = [3 + capability.up_axis] if nose.flat else [3 + other for other in across]
        ways = all(sign + AXES[turn] in capability.ways for turn in turns for sign in "-+")
        self.pivots = not nose.needed or (ways and all(_has_couple(span, turn) for turn in turns))
        """Whether the vehicle can turn without being driven along."""
        self.steerage = STEERAGE * nose.forward / mass
        """If not, the most thrust that is spent on turning alone."""
        self.steerage_way = dynamics.speed_at(
            axis, travel.effort * STEERING_SHARE * self.steerage * mass
        )
        """The speed at which drag takes as much thrust as the attitude loops plan to turn with."""
        spin = float(min(capability.acceleration[turns])) / STEERING_SHARE
        gyration = float(dynamics.per_axis[turns[0]]) / mass
        self.spin = STEERING_SHARE * spin * (1.0 if self.pivots else 2.0)
        """The most angular acceleration that is asked for at low speed."""
        self.turning_radius = 0.0 if self.pivots else max(self.steerage / spin, gyration / size)
        """Of the circle on which a turn from rest begins, at any thrust."""
        drags = dynamics.linear_damping[turns[0]], dynamics.quadratic_damping[turns[0]]
        self.turning_drag = [drag / float(dynamics.per_axis[turns[0]]) for drag in drags]
        rate = dynamics.speed_at(turns[0], spin * float(dynamics.per_axis[turns[0]]))
        way = dynamics.speed_at(axis, self.steerage * mass)
        self.steady_radius = 0.0 if self.pivots or way == inf else way / rate / 2
        """Of the circle on which that turn ends, once drag has caught up. Sideslip halves it."""
        slowing = self.quadratic + self.linear / _DEAD_SLOW
        gliding = _RUN_ON / slowing if self.has_keel and slowing and not self.backward else 0.0
        loop = self.turning_radius * (1.0 if self.has_keel else _ROCKETS_LOOP)
        self.run_on = 0.0 if self.pivots else max(gliding, size, loop)
        """How far out of its parking radius it may drift, since to come back takes a loop."""
        self.helm_frequency = min(pi / self.quarter_turn, 0.75 * turning.tail)
        """In rad/s: of its steering at low speed."""
        self.steering_lag = max(turning.delays) + 1 / turning.tail
        """From asking for a heading a little way off, to having most of it."""
        quickest = turning.whole.time_for(pi / 2, UP, self._turns_about)
        self.ponderous = self.has_keel and nose.needed and quickest > _PONDEROUS
        """Whether it is so slow that thrust which answered each wave would leave none to move."""
        if self.ponderous:
            self.gain = min(self.gain, 4 * self.helm_frequency)
        if self.ponderous or not self.pivots:
            self.steering_lag = max(self.steering_lag, 1.5 / self.helm_frequency)
        self.closing_time = max(
            _STEERING_LAGS * self.steering_lag, self.quarter_turn / (pi / 2), _WAVE_TIME
        )
        """The time constant with which a boat steers out an offset from its line."""
        self.patience = 2 * self.half_turn + _PATIENCE * self.closing_time
        """How long the vehicle may be about its goal before it can come no nearer."""

    def turn_time(self, angle: float) -> float:
        return self._turning.time_for(angle, UP, self._turns_about) if angle > _SMALL_TURN else 0.0

    def quickest(self, distance: float, angle: float) -> Manoeuvre:
        """To a point that is `angle` off the nose."""
        ways = []
        pushes = (self.forward, self.backward)
        for sign, (drive, brake), top in zip(
            (1.0, -1.0), (pushes, pushes[::-1]), self.tops, strict=True
        ):
            if sign < 0 and self.has_keel and distance > _BACKS_UP * self.size:
                continue
            turn = self.turn_time(angle if sign > 0 else pi - angle)
            if not self.has_keel and not self.sideways:
                # Only the nose can take out a drift, so the move must last for a few turns of it.
                gentle = distance / (1.5 * self.quarter_turn) ** 2
                drive, brake = min(drive, 2 * gentle), min(brake, gentle)
            coasting = _DRAG_BRAKING * self.linear**2 * distance
            time = move_time(distance, drive, brake + coasting, top)
            ways.append(Manoeuvre(sign, drive, brake, False, top, turn + time))
            if sign > 0 and self.backward < _GOOD_REVERSE * self.forward:
                time = move_time(distance, drive, drive, top, self.half_turn)
                ways.append(Manoeuvre(sign, drive, drive, True, top, turn + time))
        return min(ways, key=lambda way: way.time)

    def stoppable(self, way: Manoeuvre, distance: float) -> float:
        """The greatest speed from which this manoeuvre still stops within the distance."""
        if distance <= 0.0:
            return 0.0
        if way.flips:
            coast = 1.1 * self.half_turn + 2 / self.gain
            return (
                2 * distance / (coast + sqrt(coast**2 + 2 * distance / (FLIP_MARGIN * way.brake)))
            )
        return sqrt(2 * BRAKE_MARGIN * way.brake * distance) + 0.5 * self.linear * distance

    def without_orbit(self, offset: Vector, velocity: Vector) -> float:
        """The fraction of its closing speed to keep. To press on while the bearing swings faster
        than the nose can follow would end in an orbit."""
        bearing_rate = offset.cross(velocity).norm() / (offset.dot(offset) + 1e-12)
        return clamp(1.5 - 3 * bearing_rate * self.quarter_turn / (1 + self.grip), 0.05, 1.0)

    def worth_turning(self, offset: Vector, attitude: Rotation) -> bool:
        """Whether to turn, go and turn back is quicker than to go without turning."""
        distance, travel = offset.norm(), self._travel
        across = offset.horizontal().norm() if self.flat else distance
        if across < 1e-3:
            return False
        way = offset / distance
        body = attitude.inverse() @ way
        weakest = min(travel.reach.acceleration(body), travel.reach.acceleration(-body))
        if self.forward < _MUCH_STRONGER * travel.effort * weakest:
            return False
        angle = acos(clamp(body.dot(self.nose) * distance / across, -1.0, 1.0))
        best = self.quickest(across, angle)
        back = self.turn_time(angle if (best.sign > 0) != best.flips else pi - angle)
        turning = best.time + (2 * _OVERLAP - 1) * back + 2 / self.gain + self.latency
        return turning < travel.time_for(distance, way, body)


def _has_couple(span: Array, turn: int) -> bool:
    """Whether there is a torque about this axis with no force, which one thruster cannot give."""
    forces, torque = span[:3], span[turn]
    alone = torque - torque @ np.linalg.pinv(forces) @ forces
    return bool(np.linalg.norm(alone) > 1e-3 * np.linalg.norm(torque))


def _steerable_speed(
    nose: Nose, dynamics: Dynamics, capability: Capability, gains: GainSet
) -> float:
    """Above this speed u, a boat sheers off its course more quickly than the steering can answer.

    Sway and yaw, damped at the rates a and b, diverge at the rate s for which
    (s + a) (s + b) = u² (m_y - m_x) m_x / (m_y I). The loop's latency bounds s.
    """
    up = capability.up_axis
    if not (nose.flat and nose.needed):
        return inf
    side, mass, rate = 3 - up - nose.axis, dynamics.per_axis, 1 / gains.turning[up].latency
    munk = (mass[side] - mass[nose.axis]) * mass[nose.axis] / (mass[side] * mass[3 + up])
    a, b = (dynamics.linear_damping[axis] / mass[axis] for axis in (side, 3 + up))
    return sqrt((rate + a) * (rate + b) / munk) if munk > 0.0 else inf
