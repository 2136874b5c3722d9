"""The law for a rocket on a plane that can turn only while it pushes, as one with a gimbal does."""

from cmath import phase
from math import pi, sqrt

import numpy as np

from pid_thrust.geometry import UP, ZERO, Vector, clamp
from pid_thrust.guidance.burns import BurnPlan, Flight
from pid_thrust.guidance.rocket import Phase, RocketLaw
from pid_thrust.guidance.thrust_direction import Underway
from pid_thrust.guidance.tracks import Target
from pid_thrust.model.engine import Engine
from pid_thrust.model.model import Model
from pid_thrust.signals import Array
from pid_thrust.vehicle import layout

_WIDEST = pi / 3
"""In rad. Thrust is planned as a mix of a gimbal's two ends, which must not be far apart."""
_TURNS = 6.0
"""In turning radii: the distance that takes as long as a move's turns do."""
_PACE = 12.0
"""The least thrust for a distance d in a time T peaks at 6 d / T². The turns double that."""
_LAGS = 100.0
"""A plan knows no lag, so it lasts for at least this many."""
_TRIES, _TRIES_A_STEP = 40, 4
"""Iterations: for one first guess, and in one step until a plan is found."""
_LOOKS = 300
"""How often a plan is improved while it is flown."""
_FOUND = 0.1
"""A plan is flown once it misses by less than this fraction of the arrival radius, or by its square
of the distance. It is dropped if it would miss by half the distance, and not loiter either."""
_GUESSES = 8
"""If none of these leads to a plan, the move is made as any rocket makes it."""
_STRETCH = 1.02
"""By which a plan that needs too much thrust is slowed, in one iteration."""


class GimbalLaw(RocketLaw):
    """Model-predictive control on a shrinking horizon. Every turn moves such a rocket, and every
    stop needs a turn, so the whole move is planned as one. It ends with the engine off."""

    def configure(self, model: Model, engine: Engine) -> None:
        super().configure(model, engine)
        self._pushes, self._spins = _thrust_cone(model, engine)
        self._lag = model.gains.turning[model.capability.up_axis].latency
        self._loiter = model.loiter_radius

    def replan(self) -> None:
        super().replan()
        self._plan: BurnPlan | None = None
        self._tries, self._found, self._spin = 0, False, 0.0
        self._visited, self._since, self._period = False, 0.0, 0.0

    def update(self, dt: float, now: Underway, goal: Target) -> None:
        self._dt, self.on_helm = dt, 0.0
        self._heading = phase(complex(now.nose.x, now.nose.y)) + now.rate.z * self._lag
        self._rate = now.rate.z + self._spin * self._lag
        super().update(dt, now, goal)
        self._found &= bool(self.on_helm)  # A plan does not outlast a pursuit.
        self._spin += (self.helm.z * self.on_helm - self._spin) * dt / (self._lag + dt)

    def _approach(self, offset: Vector, velocity: Vector, nose: Vector) -> Vector:
        if self._tries > _GUESSES * _TRIES:
            return super()._approach(offset, velocity, nose)
        self.direction, self.helm, self.on_helm = None, ZERO, 1.0
        state = Flight(-complex(*offset[:2]), complex(*velocity[:2]), self._heading, self._rate)
        allowed = self.radius + self.engine.turning_radius * self._visited
        if self.parked and (offset - velocity * self.engine.half_turn).norm() < allowed:
            return ZERO
        self.parked, self._phase = False, Phase.BRAKE
        plan = self._plan
        plan = self._follow(plan, state) if plan and self._found else self._search(state)
        if plan is None:
            return ZERO
        push, spin = plan.now
        self.helm = UP * spin
        return nose * push.real

    def _search(self, state: Flight) -> BurnPlan | None:
        """The rocket coasts meanwhile. A first guess that leads nowhere gives way to another."""
        engine = self.engine
        for _ in range(_TRIES_A_STEP):
            guess, tried = divmod(self._tries, _TRIES)
            if self._plan is None or not tried:
                duration = self._duration(state) * (1 + guess / 10)
                cone = self._pushes, self._spins
                self._plan = BurnPlan(*cone, state, duration, engine.turning_radius, guess)
            self._tries += 1
            self._plan.improve(state)
            if self._plan.peak > engine.effort:
                self._plan.stretch(_STRETCH)
            elif self._plan.miss < _FOUND * max(self.radius, _FOUND * abs(state.place)):
                self._found, self._since, self._period = True, 0.0, self._plan.left / _LOOKS
                return self._plan
        return None

    def _follow(self, plan: BurnPlan, state: Flight) -> BurnPlan | None:
        plan.advance(self._dt)
        self._since += self._dt
        if plan.left > self._lag and self._since >= self._period:
            if plan.peak > 1.0:
                plan.stretch(_STRETCH)
            plan.improve(state)
            self._since = 0.0
        ended = plan.left <= 0.0
        if ended or plan.miss > max(abs(state.place) / 2, 2 * self._loiter):
            self.replan()
            self.parked = self._visited = ended
            return None
        return plan

    def _duration(self, state: Flight) -> float:
        engine, speed = self.engine, abs(state.velocity)
        distance = abs(state.place) + _TURNS * engine.turning_radius
        cruising = 1.5 * distance / engine.tops[0]
        least = sqrt(_PACE * distance / engine.forward) + 2 * speed / engine.forward
        return max(least, cruising, _LAGS * self._lag)


def _thrust_cone(model: Model, engine: Engine) -> tuple[Array, Array]:
    """The accelerations of each thruster at each of its limits, with the nose along x."""
    dynamics, up, wrenches = model.dynamics, model.capability.up_body, []
    for thruster in model.vehicle.thrusters:
        steering, angles = thruster.steering, {0.0}
        if steering:
            angles = {clamp(a, -_WIDEST, _WIDEST) for a in (steering.min_angle, steering.max_angle)}
        ways = (layout.steered(thruster, angle) for angle in sorted(angles))
        units = [layout.wrench_along(thruster, way, dynamics.center_of_mass) for way in ways]
        health = model.allocation.health[thruster.name]
        forces = [force * health for force in (thruster.min_force, thruster.max_force)]
        wrenches += [np.multiply(unit, force) for unit in units for force in forces if force]
    accelerations = np.array(wrenches) / dynamics.per_axis
    linear, angular = accelerations[:, :3], accelerations[:, 3:]
    return linear @ engine.nose + 1j * (linear @ up.cross(engine.nose)), angular @ up
