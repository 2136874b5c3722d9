"""Turn steerable thrusters toward their aim, and do the best with where they point meanwhile."""

from cmath import rect
from collections.abc import Sequence
from math import copysign, cos, exp, inf, pi

import numpy as np

from pid_thrust.allocation.aiming import Aim, Aiming
from pid_thrust.allocation.stage import DampedStage
from pid_thrust.allocation.stages import Stages
from pid_thrust.config.hardware import Thruster
from pid_thrust.config.options import AllocationOptions
from pid_thrust.geometry import ZERO, Triple, wrap
from pid_thrust.signals import Array
from pid_thrust.vehicle import layout

_GIVE, _GIVE_UPRIGHT = 0.25, 0.03
"""While thrusters turn, the fit is loose, though less so for the axes that keep a vehicle up and
level. An exact one would have a thruster that points a degree off give its all for that degree."""
_NONE, _SLIGHT = 1e-6, 0.05
"""Shares of a thruster's strength. For a slight force it turns only if the direction persists."""
_PERSISTS = 0.6
"""The length that the mean of the recent directions, as unit vectors, must then have."""
_EASE = 0.3
"""In s: the time constant with which it turns for a slight force, so that it ignores noise. It
is less in proportion for steering that is quicker than 1 rad/s."""
_MEMORY = 2.0
"""In rad: directions are averaged over the time that the thruster takes to turn this far."""
_HALF_ROUND = 0.85 * pi
"""In rad: a swing for which either way round will do."""


class _Trend:
    """Tells a slight force that lasts from noise."""

    def __init__(self, max_rate: float) -> None:
        self._max_rate, self._memory = max_rate, _MEMORY / max_rate
        self._ease = _EASE / max(max_rate, 1.0)
        self._direction, self._side = 0j, 0.0

    def turn(self, dt: float, angle: float, goal: float, share: float) -> float:
        """How far it may turn toward `goal` in this step. `share` has the force's sign."""
        size, way = abs(share), wrap(goal - angle)
        direction = rect(copysign(size > _NONE, share), goal)
        side = copysign(size > _NONE, way)
        fading = 1 - exp(-dt / self._memory)
        self._direction += (direction - self._direction) * fading
        self._side += (side - self._side) * (1 - exp(-dt / self._ease))
        # Half a turn away, either side will do.
        one_sided = abs(way) > pi / 2 or self._side * side > _PERSISTS
        persists = one_sided and (self._direction * direction.conjugate()).real > _PERSISTS
        if size < _SLIGHT and not persists:
            return 0.0
        lag = self._ease * max(2 - size / _SLIGHT, 0.0) ** 2
        return min(self._max_rate * dt, abs(way) * dt / (lag + dt) if lag else inf)


class Steerer:
    def __init__(
        self, thrusters: Sequence[Thruster], stages: Stages, options: AllocationOptions, heavy: bool
    ) -> None:
        self._thrusters, self._unit = thrusters, stages.problem.unit
        self._heavy = heavy
        self.aiming = Aiming(thrusters, self._unit, options)
        self._stage = stages.new_stage(DampedStage)
        self._matrix = self._stage.solver.parameters[stages.problem.matrix]
        self.angles = np.array([thruster.rest_angle for thruster in thrusters])
        self.upcoming = ZERO
        """A direction in the body frame. The thrusters turn to push that way, ahead of need."""
        self._early_for = 0.0
        self._trends = [_Trend(t.steering.max_rate) for t in thrusters if t.steering]

    def configure(
        self, center: Triple, health: Array, limits: Array, weights: Array, groups: list[list[int]]
    ) -> None:
        self._center, self._health = center, health
        span = layout.spanning_matrix(self._thrusters, center, health)
        self.aiming.configure(span, limits, weights, groups)
        self._lengths = np.linalg.norm(span, axis=1) * self._unit
        self._gives = np.full(6, inf)
        self._gives[[axis for group in self.aiming.stages.groups for axis in group]] = _GIVE
        if self._heavy and groups:
            self._gives[groups[0]] = np.where(self._lengths[groups[0]] > 0.0, _GIVE_UPRIGHT, inf)
        self.matrix = layout.wrench_matrix(self._thrusters, center, self.angles.tolist()) * health

    def solve(self, request: Array, limits: Array, dt: float | None) -> Array | None:
        steered, early = self.aiming.steered, any(self.upcoming)
        self._early_for = self._early_for + (dt or 0.0) if early else 0.0
        aimed = request + np.append(self.upcoming, ZERO) * self._unit if early else request
        aim = self.aiming.aim(aimed, limits, self.angles[steered].tolist(), dt)
        if aim is None:
            return None
        self._turn(aim, dt)
        preferred = aim.forces * (not early)
        for i, angle in zip(steered, aim.angles, strict=True):
            preferred[i] *= cos(angle - self.angles[i])
        self._stage.follow(self.matrix, self._lengths, self._gives, preferred)
        solution = self._stage.solve(request if early else aim.wrench, limits, 1e-8)
        return None if solution is None else solution * self._unit

    def _side(self, k: int, thruster: Thruster) -> int:
        """Which way a half turn goes now. Neighbours go opposite ways, after a counter-swing."""
        return (-1) ** (k + (self._early_for < thruster.counter_swing))

    def _turn(self, aim: Aim, dt: float | None) -> None:
        self.angles = angles = self.angles.copy()  # Earlier results hold the old array.
        for k, i in enumerate(self.aiming.steered):
            steering, goal = self.aiming.sectors[k].steering, aim.angles[k]
            share = aim.forces[i] / self._thrusters[i].strength
            if any(self.upcoming) and abs(wrap(goal - angles[i])) > _HALF_ROUND:
                goal = wrap(angles[i] + self._side(k, self._thrusters[i]) * pi / 2)
            if dt is not None:
                turn = self._trends[k].turn(dt, angles[i], goal, share)
                angles[i] = steering.toward(angles[i], goal, turn)
            elif abs(share) > _NONE:
                angles[i] = goal
        angles.flags.writeable = False
        self.matrix = (
            layout.wrench_matrix(self._thrusters, self._center, angles.tolist()) * self._health
        )
        self._matrix[:] = self.matrix
