"""The thrust allocator."""

from collections.abc import Iterable

import numpy as np

from pid_thrust.allocation.core import Core
from pid_thrust.allocation.problem import Problem
from pid_thrust.allocation.stages import Stages
from pid_thrust.signals import Array, Numbers, as_number
from pid_thrust.vehicle import layout
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.vehicle import Vehicle


class Allocator(Core):
    """Finds the forces that come nearest to a wrench, and of those the ones with least effort.

    By default staying up and level comes first, then yaw, then horizontal force. Six `weights`,
    which multiply the errors in N and N m, replace that order.
    """

    def __init__(
        self, vehicle: Vehicle, *, objective: str | None = None, weights: Numbers | None = None
    ) -> None:
        given = {"allocation.objective": objective, "allocation.weights": weights}
        if overlay := {key: value for key, value in given.items() if value is not None}:
            vehicle = vehicle.overlaid(overlay)
        self._thrusters, self._options = vehicle.thrusters, vehicle.allocation
        self._health = dict.fromkeys(vehicle.thruster_names, 1.0)
        self._dynamics = Dynamics(vehicle.body, vehicle.environment)
        self._unit = max(thruster.strength for thruster in vehicle.thrusters)
        self._ignored: frozenset[int] = frozenset()
        count = len(self._thrusters)
        stages = Stages(Problem(6, count, self._unit), self._options.objective)
        super().__init__(stages, np.full((2, count), np.inf))
        self._geometry = layout.wrench_matrix(self._thrusters, vehicle.body.center_of_mass)
        self._arms = layout.arms(self._thrusters, vehicle.body.center_of_mass)
        self._up, _ = layout.resting_up(self._thrusters, self._dynamics)
        self._configure()

    @property
    def health(self) -> dict[str, float]:
        return dict(self._health)

    def set_health(self, name: str, health: float) -> None:
        """From now on the thruster is taken to deliver this share, 0 to 1, of its command."""
        if name not in self._health:
            raise ValueError(
                f"there is no thruster {name!r}; name one of {', '.join(self._health)}"
            )
        if not 0.0 <= as_number(f"the health of {name}", health) <= 1.0:
            raise ValueError(f"the health of {name} is {health}; give a share from 0 to 1")
        self._health[name] = float(health)
        self._configure()

    def leave_free(self, axes: Iterable[int]) -> None:
        """Stop caring about these of fx to tz, by index, beside those that cannot be driven."""
        self._ignored = frozenset(axes)
        self._configure()

    def envelope(self, about: Numbers = (0.0,) * 6) -> Array:
        """For fx to tz, the least and greatest value while the other driven axes stay at `about`.

        A row is zeros for an axis that is not driven, and NaN if the others cannot be held there.
        """
        extents, centre = np.zeros((6, 2)), np.array(about, float)
        axes = [axis for axis in self.driven_axes if axis not in self._ignored]
        for axis in axes:
            others = [other for other in axes if other != axis]
            extents[axis] = self._stages.extent(axis, others, centre, self._limits)
        return extents

    def _configure(self) -> None:
        health = np.array(list(self._health.values()))
        alive = health > 0.0
        self.matrix = self._geometry * health
        self._bound(np.array([(t.min_force, t.max_force) for t in self._thrusters]).T * alive)
        shares = self._geometry[:, alive] / self._arms[:, None]
        self.driven_axes = tuple(layout.driven_axes(shares, self._dynamics, self._up))

        tangled = layout.tangled_axes(shares, self._dynamics, self.driven_axes)
        if self._options.weights is None:
            weights = 1 / self._arms
            order = layout.priorities(self._up)
            groups = [[a for a in group if a in self.driven_axes] for group in order] + [tangled]
        else:
            weights = np.array(self._options.weights)
            groups = [[axis for axis in (*self.driven_axes, *tangled) if weights[axis]]]
        groups = [[axis for axis in group if axis not in self._ignored] for group in groups]
        self._stages.configure(self.matrix, weights, groups)
