"""The allocator for a bare effectiveness matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pid_thrust.allocation.core import Core
from pid_thrust.allocation.problem import Problem
from pid_thrust.allocation.stage import STAGES
from pid_thrust.allocation.stages import Stages
from pid_thrust.signals import LARGEST, Array, Numbers


class MatrixAllocator(Core):
    """Solves matrix @ u = request with low <= u <= high, for any effectors in any units.

    The matrix has a row for each axis, and every axis counts. `weights` multiply their errors, and
    `priority` lists groups of rows in strict order. `slew_rate` is how fast each u may change, or
    two rows for falling and rising. Ties go to the u nearest to `preferred`.
    """

    def __init__(
        self,
        matrix: ArrayLike,
        low: float | Numbers,
        high: float | Numbers,
        *,
        objective: str = "l2",
        weights: float | Numbers = 1.0,
        priority: Sequence[Sequence[int]] = (),
        slew_rate: float | Numbers | Sequence[Numbers] | None = None,
        preferred: float | Numbers = 0.0,
    ) -> None:
        if np.ndim(matrix) != 2 or not np.size(matrix):
            raise ValueError(f"matrix is {matrix!r}; give a row for each axis")
        axes, count = np.shape(matrix)
        self.matrix = _array("matrix", matrix, (axes, count))
        limits = np.array([_array("low", low, (count,)), _array("high", high, (count,))])
        if (wrong := np.flatnonzero(limits[0] > limits[1])).size:
            raise ValueError(f"low is above high for effector {wrong[0]}; swap them")
        if objective not in STAGES:
            raise ValueError(f"objective is {objective!r}; give one of {', '.join(STAGES)}")
        counts = _array("weights", weights, (axes,))
        if counts.min() < 0.0 or not counts.any():
            raise ValueError(f"weights is {weights}; give numbers at least 0, not all zero")
        named = [axis for group in priority for axis in group]
        if len({*named} & {*range(axes)}) < len(named):
            raise ValueError(
                f"priority is {priority}; name rows 0 to {axes - 1}, each at most once"
            )
        groups = [*priority, [axis for axis in range(axes) if axis not in named]]
        rates = np.full((2, count), np.inf)
        if slew_rate is not None:
            rates = np.abs(_array("slew_rate", slew_rate, (2, count)))

        problem = Problem(axes, count, float(np.abs(limits).max()) or 1.0)
        preferred = _array("preferred", preferred, (count,))
        if preferred.any():
            problem.add_preference()
        stages = Stages(problem, objective)
        stages.set(problem.preferred, preferred)
        stages.configure(self.matrix, counts, [[a for a in group if counts[a]] for group in groups])
        super().__init__(stages, rates * [[-1.0], [1.0]])
        self._bound(limits)


def _array(name: str, value: Any, shape: tuple[int, ...]) -> Array:
    try:
        array = np.broadcast_to(np.array(value, float), shape).copy()
        if np.abs(array).max() < LARGEST:
            return array
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} is {value}; give finite numbers, of the shape {shape}")
