"""What a vehicle can do by pointing its strongest thrust, and whether that is worth the turn."""

from dataclasses import dataclass
from math import acos, hypot, pi, sqrt

from pid_thrust.control.gains import Design
from pid_thrust.geometry import (
    UP,
    Quaternion,
    Vector,
    apply_transposed,
    clamp,
    dot,
    matrix_of,
    scale,
)
from pid_thrust.guidance.braking import move_time
from pid_thrust.guidance.pace import Pace
from pid_thrust.signals import AXES
from pid_thrust.vehicle.capability import Capability, Nose
from pid_thrust.vehicle.dynamics import Dynamics

_MUCH_STRONGER = 3.0
_BACKS_UP = 5.0
"""A boat goes astern for at most this many times its size, though further might be quicker."""
_GOOD_REVERSE = 0.5
"""With this share of its thrust in reverse, it never flips to brake."""
_OVERLAP = 0.8
"""The share of a turn's time that is lost, since the move overlaps with its end."""


@dataclass(frozen=True)
class Way:
    """One way to cover a distance."""

    sign: float
    """1 for nose first, -1 for backing up."""
    drive: float
    brake: float
    flips: bool
    """Whether it turns round to brake."""
    top: float
    time: float


class Engine:
    """Accelerations are at the planned effort."""

    def __init__(
        self,
        nose: Nose,
        dynamics: Dynamics,
        able: Capability,
        design: Design,
        travel: Pace,
        turning: Pace,
        size: float,
    ) -> None:
        self.nose, self.flat, self._travel, self._turning = (
            nose.direction,
            nose.flat,
            travel,
            turning,
        )
        axis, mass = nose.axis, dynamics.mass[nose.axis]
        self.forward, self.backward = (
            travel.effort * f / mass for f in (nose.forward, nose.backward)
        )
        self.tops = [
            min(travel.most, dynamics.speed_at(axis, push * mass))
            for push in (self.forward, self.backward)
        ]
        self.linear = dynamics.linear_damping[axis] / mass
        self.quadratic = dynamics.quadratic_damping[axis] / mass
        self.latency = float(able.lag[axis]) + design.delay
        self.gain = min(0.4 / self.latency, 4.0)
        """From an error in speed to an acceleration, in 1/s."""
        across = [other for other in (able.level_axes if nose.flat else range(3)) if other != axis]
        self._turns_about = (
            able.up_body
            if nose.flat
            else min(
                ((float(a == 0), float(a == 1), float(a == 2)) for a in across),
                key=turning.reach.acceleration,
            )
        )
        self.quarter_turn, self.half_turn = self.turn_time(pi / 2), self.turn_time(pi)
        self.grip = self.quarter_turn * min(
            (
                dynamics.linear_damping[a]
                + 0.2 * dynamics.quadratic_damping[a] * min(self.tops[0], 1.0)
            )
            / dynamics.mass[a]
            for a in across
        )
        """Over 1, its sideways drag is a keel: it goes where it points."""
        self.holds = bool(self.backward or self.linear)
        """Whether it can stop without turning round."""
        slides = all(sign + AXES[other] in able.ways for other in across for sign in "-+")
        self.sideways = travel.effort * float(min(able.acceleration[across])) * slides
        self.effort, self.size = travel.effort, size

    def turn_time(self, angle: float) -> float:
        return self._turning.time_for(angle, UP, self._turns_about) if angle > 0.05 else 0.0

    def best_way(self, distance: float, angle: float) -> Way:
        """To a point that is `angle` off the nose."""
        ways = []
        pushes = (self.forward, self.backward)
        for sign, (drive, brake), top in zip(
            (1.0, -1.0), (pushes, pushes[::-1]), self.tops, strict=True
        ):
            if sign < 0 and self.grip > 1.0 and distance > _BACKS_UP * self.size:
                continue
            turn = self.turn_time(angle if sign > 0 else pi - angle)
            if self.grip < 1.0 and not self.sideways:
                # Only the nose can take out a drift, so the move must last for a few turns of it.
                gentle = distance / (1.5 * self.quarter_turn) ** 2
                drive, brake = min(drive, 2 * gentle), min(brake, gentle)
            coasting = 0.18 * self.linear**2 * distance
            time = move_time(distance, drive, brake + coasting, top)
            ways.append(Way(sign, drive, brake, False, top, turn + time))
            if sign > 0 and self.backward < _GOOD_REVERSE * self.forward:
                time = move_time(distance, drive, drive, top, self.half_turn)
                ways.append(Way(sign, drive, drive, True, top, turn + time))
        return min(ways, key=lambda way: way.time)

    def stoppable(self, way: Way, distance: float) -> float:
        if distance <= 0.0:
            return 0.0
        if way.flips:
            coast = 1.1 * self.half_turn + 2 / self.gain
            return 2 * distance / (coast + sqrt(coast**2 + 2 * distance / (0.85 * way.brake)))
        return sqrt(2 * 0.9 * way.brake * distance) + 0.5 * self.linear * distance

    def worth_turning(self, offset: Vector, orientation: Quaternion) -> bool:
        """Whether to turn, go and turn back is quicker than to go as it is."""
        distance, travel = hypot(*offset), self._travel
        across = hypot(*offset[:2]) if self.flat else distance
        if across < 1e-3:
            return False
        rotation, way = matrix_of(orientation), scale(offset, 1 / distance)
        body = apply_transposed(rotation, way)
        weakest = min(travel.reach.acceleration(scale(body, sign)) for sign in (1.0, -1.0))
        if self.forward < _MUCH_STRONGER * travel.effort * weakest:
            return False
        angle = acos(clamp(dot(body, self.nose) * distance / across, -1.0, 1.0))
        best = self.best_way(across, angle)
        back = self.turn_time(angle if (best.sign > 0) != best.flips else pi - angle)
        turning = best.time + (2 * _OVERLAP - 1) * back + 2 / self.gain + self.latency
        return turning < travel.time_for(distance, way, body)
