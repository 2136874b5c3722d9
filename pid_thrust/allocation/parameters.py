"""The values of a cvxpy problem's parameters, kept outside cvxpy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise

import cvxpy as cp
import numpy as np

from pid_thrust.signals import Array


class Parameters:
    """All values end to end in `flat`: the slow ones, the `quick` ones, the slack, and a 1."""

    def __init__(self, problem: cp.Problem, quick: Sequence[cp.Parameter]) -> None:
        ids = {parameter.id for parameter in quick}
        self._parameters = sorted(problem.parameters(), key=lambda parameter: parameter.id in ids)
        ends = [0, *accumulate(parameter.size for parameter in self._parameters)]
        self.blocks = [slice(*pair) for pair in pairwise(ends)]
        self.flat = np.append(np.zeros(ends[-1] + 1), 1.0)
        self.first_quick = sum(p.size for p in self._parameters if p.id not in ids)
        self._views = {
            parameter.id: self.flat[block].reshape(parameter.shape)
            for parameter, block in zip(self._parameters, self.blocks, strict=True)
        }

    def __getitem__(self, parameter: cp.Parameter) -> Array:
        """The value, to be written in place. For one that the problem lacks, a scrap array."""
        view = self._views.get(parameter.id)
        return np.zeros(parameter.shape) if view is None else view

    def __contains__(self, parameter: cp.Parameter) -> bool:
        return parameter.id in self._views

    def give_to_cvxpy(self) -> None:
        for parameter in self._parameters:
            parameter.save_value(self[parameter].copy())


@contextmanager
def values_kept(problem: cp.Problem) -> Iterator[None]:
    """Put the parameters' own values back afterward, since some belong to users."""
    kept = [(parameter, parameter.value) for parameter in problem.parameters()]
    try:
        yield
    finally:
        for parameter, value in kept:
            parameter.save_value(value)
