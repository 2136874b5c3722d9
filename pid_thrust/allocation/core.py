"""What every allocator does with a request, whatever its matrix came from."""

from dataclasses import dataclass
from math import hypot, isfinite

import numpy as np
from numpy.typing import NDArray

from pid_thrust.allocation.stages import Stages
from pid_thrust.signals import LARGEST, Array, Numbers


@dataclass(slots=True)
class Allocation:
    forces: Array
    """The command for each thruster in N, in the order of `thruster_names`."""
    angles: Array
    """Each thruster's steering angle; zero for a fixed one."""
    achieved: Array
    """The wrench that those give, health counted."""
    shortfall: Array
    """Requested minus achieved."""
    limits: Array
    """Two rows: the least and the most that each thruster could be given in this step."""
    optimal: bool
    """False if the solver failed, and this is a fallback within the limits."""

    @property
    def at_limit(self) -> NDArray[np.bool_]:
        """For each thruster, whether it is at a force or slew limit."""
        near = 1e-5 * np.abs(self.limits).max(axis=0)
        return np.abs(self.limits - self.forces).min(axis=0) <= near


class Core:
    """Checks the request, applies the slew limits, and always answers."""

    matrix: Array
    """achieved = matrix @ forces."""

    def __init__(self, stages: Stages, rates: Array) -> None:
        """`rates` has two rows: how fast each force can fall, as a negative, and rise."""
        self._stages = stages
        self._shape = stages.problem.target.shape
        self._rates = np.clip(rates, -LARGEST, LARGEST) if np.isfinite(rates).any() else None
        self._last = np.zeros(rates.shape[1])
        self._angles = np.zeros(rates.shape[1])
        self._angles.flags.writeable = False
        self.confined: tuple[int, float, float] | None = None
        """A thruster's index, and a range that it is kept to as far as its limits allow."""
        self._plain = True
        """Whether `_solve` is only the stages', and the call can be saved."""

    def allocate(self, wrench: Numbers, dt: float | None = None) -> Allocation:
        """The forces for a wrench: fx fy fz tx ty tz in the body frame, about the centre of mass.

        Given `dt`, the seconds since the last call, slew and steering rates are kept to.
        """
        wanted = request = np.asarray(wrench, float)
        if not (request.shape == self._shape and hypot(*request.tolist()) < LARGEST):
            wanted = self._tamed(request)
        limits, low, high = self._bounds
        if dt is not None:
            if not 0.0 <= dt < LARGEST:
                raise ValueError(f"dt is {dt}; give the seconds since the last call, at least 0")
            if self._rates is not None:
                limits = np.minimum(np.maximum(self._last + dt * self._rates, low), high)
                low, high = limits[0], limits[1]
        if self.confined is not None:
            limits = self._narrowed(limits, *self.confined)
            low, high = limits
        if self._plain:
            forces = self._stages.solve(wanted, limits, self._limits)
        else:
            forces = self._solve(wanted, limits, dt)
        optimal = True
        if forces is None:
            forces, limits, optimal = self._rescue(wanted, limits)
            low, high = limits
        forces = np.minimum(np.maximum(forces, low), high)
        if self._rates is not None:
            self._last[:] = forces
        achieved = self.matrix.dot(forces)
        return Allocation(forces, self._angles, achieved, request - achieved, limits, optimal)

    @property
    def limits(self) -> Array:
        """Two rows: the least and the most that each thruster can be given."""
        return self._limits

    def reset(self, forces: Numbers | None = None) -> None:
        """Say what the thrusters were last given, if not by this allocator; by default zero."""
        last = np.zeros(len(self._last)) if forces is None else np.array(forces, float)
        if last.shape != self._last.shape or not np.isfinite(last).all():
            raise ValueError(f"forces is {last.tolist()}; give {len(self._last)} finite numbers")
        self._last = last

    @staticmethod
    def _narrowed(limits: Array, index: int, low: float, high: float) -> Array:
        limits = limits.copy()
        limits[:, index] = np.clip([low, high], *limits[:, index])
        return limits

    def _bound(self, limits: Array) -> None:
        limits.flags.writeable = False  # Every result shares it.
        self._limits, self._bounds = limits, (limits, limits[0], limits[1])

    def _solve(self, request: Array, limits: Array, dt: float | None) -> Array | None:
        return self._stages.solve(request, limits, self._limits)

    def _rescue(self, request: Array, limits: Array) -> tuple[Array, Array, bool]:
        """Forces when the solver found none, their limits, and whether they are the optimum."""
        axes = [axis for group in self._stages.groups for axis in group]
        return inverted(self.matrix, axes, request), limits, False

    def _tamed(self, request: Array) -> Array:
        """A huge request at a size that cannot overflow. Raises ValueError for a malformed one."""
        if request.shape != self._shape or not all(map(isfinite, request)):
            count = "six" if self._shape == (6,) else self._shape[0]
            raise ValueError(f"the wrench is {request.tolist()}; give {count} finite numbers")
        return np.clip(request, -LARGEST, LARGEST)


def inverted(matrix: Array, axes: list[int], request: Array) -> Array:
    """The pseudo-inverse's forces. Clipped, they are what other mixers give all the time."""
    lengths = np.linalg.norm(matrix[axes], axis=1) + 1e-30
    return np.linalg.lstsq(matrix[axes] / lengths[:, None], request[axes] / lengths, rcond=1e-3)[0]
