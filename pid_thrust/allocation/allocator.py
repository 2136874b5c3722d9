"""The thrust allocator for a vehicle."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from time import perf_counter

import numpy as np

from pid_thrust.allocation.budget import PIECES, Budget
from pid_thrust.allocation.core import Core, inverted
from pid_thrust.allocation.deadband import Deadband
from pid_thrust.allocation.order import order_of
from pid_thrust.allocation.problem import Problem
from pid_thrust.allocation.stages import Stages
from pid_thrust.allocation.steering import Steerer
from pid_thrust.allocation.terms import Terms, UsersParameters, as_extra, named_terms
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.errors import ConfigError
from pid_thrust.geometry import Rotation, Vector
from pid_thrust.model.model import AllocatorSetup
from pid_thrust.signals import Array, Numbers, as_number, as_vector
from pid_thrust.vehicle import layout
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.supply import Supply

_BUDGETS = ("max_power", "max_current")


class Allocator(Core):
    """Finds the forces that come nearest to a wrench, and of those the ones with least effort.

    By default staying up and level comes first, then yaw, then horizontal force. Six `weights`,
    which multiply the errors in N and N m, replace that order, and so does a `priority` such as
    ["fz tx ty", "tz"]. `terms` adds cvxpy constraints and costs. See docs/allocation.md.
    """

    def __init__(
        self,
        vehicle: Vehicle,
        *,
        objective: str | None = None,
        weights: Numbers | None = None,
        priority: Sequence[str] | None = None,
        terms: Terms | None = None,
    ) -> None:
        given = {"objective": objective, "weights": weights, "priority": priority}
        if overlay := {key: value for key, value in given.items() if value is not None}:
            vehicle = vehicle.overlaid({"allocation": overlay})
        self._thrusters, self._options = thrusters, options = vehicle.thrusters, vehicle.allocation
        self._health = {thruster.name: thruster.health for thruster in thrusters}
        self._dynamics = Dynamics(vehicle.body, vehicle.environment)
        self._center = vehicle.body.center_of_mass
        self._up, _ = layout.resting_up(thrusters, self._dynamics)
        self._supply = Supply(vehicle)
        self._ignored: frozenset[int] = frozenset()
        self._cap = 1.0

        problem = Problem(6, len(thrusters), max(thruster.strength for thruster in thrusters))
        steers = any(thruster.steering for thruster in thrusters)
        budgeted = bool(options.max_power or options.max_current)
        if steers:
            problem.add_preference()
        if budgeted:
            problem.add_budget(PIECES)
        if terms := terms or (named_terms(options.terms) if options.terms else None):
            problem.add_extra(as_extra(terms, vehicle.thruster_names))
        stages = Stages(problem, "l2" if steers else options.objective)
        super().__init__(stages, np.outer([-1, 1], [t.slew_rate or inf for t in thrusters]))
        self._steerer = (
            Steerer(thrusters, stages, options, bool(self._dynamics.weight)) if steers else None
        )
        self._budget = Budget(stages) if budgeted else None
        self._users = UsersParameters(stages) if problem.of_users else None
        self._configure()
        if not stages.compiled:
            self._warn_of_cost()

    @property
    def health(self) -> dict[str, float]:
        return dict(self._health)

    def set_health(self, name: str, health: float) -> None:
        """From now on the thruster is taken to deliver this share, 0 to 1, of its command."""
        if name not in self._health:
            names = ", ".join(self._health)
            raise ValueError(f"there is no thruster {name!r}; name one of {names}")
        if not 0.0 <= as_number(f"the health of {name}", health) <= 1.0:
            raise ValueError(f"the health of {name} is {health}; give a share from 0 to 1")
        self._health[name] = float(health)
        self._configure()

    def set_center_of_mass(self, position: Numbers) -> None:
        """From now on wrenches are about this point of the body frame."""
        self._center = as_vector("the centre of mass", position)
        self._configure()

    def set_voltage(self, voltage: float) -> None:
        """From now on limits, commands and the budget follow the curves at this supply voltage."""
        self._supply.set_voltage(voltage)
        self._configure()

    def commands(self, forces: Numbers, unit: str | None = None) -> Array:
        """What to send each thruster: in its curve's unit, or one of `output.thrust.unit`'s."""
        return self._supply.commands(forces, unit)

    @staticmethod
    def takes_live(key: str) -> bool:
        return key.startswith(("allocation.", "body.", "thrusters."))

    def adopt(self, vehicle: Vehicle, keys: Iterable[str]) -> None:
        """Take the values of these live keys from a tuned copy of its vehicle."""
        keys = set(keys)
        budgets = {k: getattr(vehicle.allocation, k) for k in _BUDGETS if f"allocation.{k}" in keys}
        if budgets and self._budget is None:
            remedy = "give one in the file, however high, and restart"
            raise ConfigError.at("allocation", "there is no budget to change", remedy)
        healths = {
            t.name: t.health for t in vehicle.thrusters if f"thrusters.{t.name}.health" in keys
        }
        moved = "body.center_of_mass" in keys
        if budgets or healths or moved:
            self._options = replace(self._options, **budgets)
            self._health |= healths
            self._center = vehicle.body.center_of_mass if moved else self._center
            self._configure()

    @property
    def setup(self) -> AllocatorSetup:
        """All that has changed since the start, for another allocator of the same vehicle."""
        changing = self._center, self._supply.voltage, self._options, self._cap, self._ignored
        return AllocatorSetup(self.health, *changing)

    @setup.setter
    def setup(self, setup: AllocatorSetup) -> None:
        if setup != self.setup:
            health, self._center, voltage, self._options, self._cap, self._ignored = setup
            self._health = dict(health)
            if voltage is not None and voltage != self._supply.voltage:
                self._supply.set_voltage(voltage)
            self._configure()

    def cap(self, share: float) -> None:
        """Give no thruster more than this share of its limits."""
        if self._cap != share:
            self._cap = share
            self._configure()

    def prepare_for(self, direction: Vector, attitude: Rotation) -> None:
        """Turn thrusters that steer to push this way, in the world frame. Zero ends that."""
        if self._steerer:
            self._steerer.upcoming = attitude.inverse() @ direction

    def leave_free(self, axes: Iterable[int]) -> None:
        """Stop caring about these of fx to tz, by index, beside those that cannot be driven."""
        if self._ignored != (axes := frozenset(axes)):
            self._ignored = axes
            self._configure()

    def envelope(self, about: Numbers = (0.0,) * 6) -> Array:
        """For fx to tz, the least and greatest value while the other driven axes stay at `about`.

        A row is zeros for an axis that is not driven, and NaN if the others cannot be held there.
        """
        extents, centre = np.zeros((6, 2)), np.array(about, float)
        axes = [axis for axis in self.driven_axes if axis not in self._ignored]
        for axis in axes:
            others = [other for other in axes if other != axis]
            if self._steerer:
                extents[axis] = self._steerer.aiming.extent(axis, others, centre)
            else:
                extents[axis] = self._stages.extent(axis, others, centre, self._limits)
        return extents

    def furthest(self, about: Array, ways: Array) -> Array:
        """For each of some directions, about the furthest that force can be taken from `about`
        while the torques stay there."""
        driven = [axis for axis in self.driven_axes if axis not in self._ignored]
        axes, others = [a for a in driven if a < 3], [a for a in driven if a >= 3]
        if self._steerer:
            wrenches = self._steerer.aiming.furthest(axes, others, about, ways[:, axes])
        else:
            wrenches = self._stages.furthest(axes, others, about, self._limits, ways[:, axes])
        return (wrenches - about)[:, :3]

    def _configure(self) -> None:
        thrusters, supply = self._thrusters, self._supply
        health = np.array(list(self._health.values()))
        capped = np.clip(self._cap * supply.limits, *supply.limits)
        self._bound(capped * (health > 0.0) + 0.0)
        arms = layout.arms(thrusters, self._center)
        shares = layout.shares_of(thrusters, self._center, health > 0.0)
        self.driven_axes = tuple(layout.driven_axes(shares, self._dynamics, self._up))
        tangled = layout.tangled_axes(shares, self._dynamics, self.driven_axes)
        driven, tangled = (
            [a for a in axes if a not in self._ignored] for axes in (self.driven_axes, tangled)
        )
        weights, groups = order_of(self._options, self._up, arms, driven, tangled)
        self._counted = [axis for group in groups for axis in group]

        if self._steerer:
            self._steerer.configure(self._center, health, self._limits, weights, groups)
            self.matrix, self._angles = self._steerer.matrix, self._steerer.angles
        else:
            self.matrix = layout.wrench_matrix(thrusters, self._center) * health
            self._stages.configure(self.matrix, weights, groups)
        self._stages.set(self._stages.problem.matrix, self.matrix)
        if self._budget:
            amps, volts = self._options.max_current or inf, supply.voltage or inf
            watts = min(self._options.max_power or inf, amps * volts)
            self._budget.configure(supply.sweeps, self._limits, watts)
        if self._users:
            self._users.follow()
        widths = supply.deadbands * (health > 0.0)
        steady = widths.any() and not self._steerer
        self._deadband = Deadband(widths, shares[self._counted] * health) if steady else None
        self._plain = not (self._steerer or self._budget or self._users or self._deadband)

    def _solve(self, request: Array, limits: Array, dt: float | None) -> Array | None:
        if self._users:
            self._users.follow()
        if steerer := self._steerer:
            forces = steerer.solve(request, limits, dt)
            self.matrix, self._angles = steerer.matrix, steerer.angles
        else:
            forces = self._stages.solve(request, limits, self._limits)
        if forces is not None and self._deadband:
            forces = self._deadband.avoid(forces, limits, self._stages.same_wrench)
        if forces is not None and self._budget and self._stages.strained:
            forces = self._budget.within(np.clip(forces, *limits))
        return forces

    def _rescue(self, request: Array, limits: Array) -> tuple[Array, Array, bool]:
        """Slew limits can rule out a budget or a user's term. The budget wins: thrust falls as
        fast as it must. A term is approached at the slew rate."""
        budget, forces = self._budget, None
        if limits is not self._limits:
            if budget:
                limits = np.array(
                    [np.minimum(limits[0], budget.idle), np.maximum(limits[1], budget.idle)]
                )
                if (forces := self._solve(request, limits, 0.0)) is not None:
                    return forces, limits, True
            forces = self._solve(request, self._limits, 0.0)
        if forces is None:
            forces = inverted(self.matrix, self._counted, request)
        forces = np.clip(forces, *limits)
        return budget.within(forces) if budget else forces, limits, False

    def _warn_of_cost(self) -> None:
        times = []
        for _ in range(4):
            start = perf_counter()
            self.allocate([0.0] * 6)
            times.append(perf_counter() - start)
        self.reset()
        warnings.warn(
            "allocation.terms are not a QP or an LP under cvxpy's DPP rules, so each allocation "
            f"runs in cvxpy: {1e3 * min(times):.2g} ms here, and several times that when saturated",
            stacklevel=3,
        )
