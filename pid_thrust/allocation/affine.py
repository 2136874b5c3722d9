"""Recover how a cvxpy problem's solver data depend on its parameters.

For a problem that follows cvxpy's DPP rules the data are affine in the parameters, so a few probes
of `get_problem_data` give the whole map, and cvxpy is not needed again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pid_thrust.signals import Array

_DENSE_UP_TO = 30_000
"""Below this many entries a dense product beats the overhead of a sparse one."""


@dataclass(frozen=True)
class AffineMap:
    """data = base + slopes @ parameters."""

    base: Array
    slopes: sparse.csr_matrix

    @classmethod
    def probe(
        cls, data_at: Callable[[Array], Array], blocks: list[slice], size: int
    ) -> "AffineMap":
        """Find the map of `data_at`, whose argument is the parameters' `blocks` end to end."""
        base = data_at(np.zeros(size))

        def response(block: slice, values: Array) -> Array:
            parameters = np.zeros(size)
            parameters[block] = values
            return data_at(parameters) - base

        shape = (len(base), size)
        slopes = _one_each(response, slice(0, size), shape)
        if slopes is None:
            slopes = sparse.csr_matrix(shape)
            for block in blocks:
                part = _one_each(response, block, shape)
                slopes += _entry_by_entry(response, block, shape) if part is None else part
        return cls(base, slopes)

    def varies(self) -> NDArray[np.bool_]:
        """For each entry of the data, whether any parameter reaches it."""
        return np.diff(self.slopes.indptr) > 0

    def picked(
        self, entries: NDArray[np.int_], signs: Array | float = 1.0, fill: Array | float = 0.0
    ) -> "AffineMap":
        """The map of some entries, times `signs`. An index of -1 stands for the constant `fill`."""
        factors = np.where(entries < 0, 0.0, signs)
        base = np.where(entries < 0, fill, self.base[entries] * factors)
        slopes = sparse.csr_matrix(sparse.diags(factors) @ self.slopes[entries])
        slopes.eliminate_zeros()
        return AffineMap(base, slopes)

    def typical(self) -> Array:
        """The size of each entry, where the parameters are about 1."""
        return np.abs(self.base) + abs(self.slopes) @ np.ones(self.slopes.shape[1])


class Writer:
    """Keeps `data` up to date with `parameters`, an array that ends in an extra 1.

    `write` takes in only the parameters from `first_quick` on. `refresh` takes in all.
    """

    def __init__(self, source: AffineMap, parameters: Array, first_quick: int) -> None:
        self._base, self._slopes = source.base, source.slopes[:, :first_quick]
        self._slow, quick = parameters[:first_quick], parameters[first_quick:]
        slopes = source.slopes[:, first_quick:]
        self.data = np.empty(len(source.base))
        self.quick = bool(slopes.nnz)
        self.write: Callable[[], object]
        if not self.quick:
            self._rest, self.write = self.data, lambda: None
        elif len(self.data) * len(quick) <= _DENSE_UP_TO:
            matrix = np.asfortranarray(np.hstack([slopes.toarray(), source.base[:, None]]))
            self._rest, self.write = matrix[:, -1], partial(matrix.dot, quick, self.data)
        else:
            self._rest = rest = np.empty(len(self.data))
            self.write = lambda: np.add(slopes @ quick[:-1], rest, self.data)

    def refresh(self) -> None:
        self._rest[:] = self._base + self._slopes @ self._slow if self._slopes.nnz else self._base
        self.write()


Response = Callable[[slice, Array], Array]


def _one_each(response: Response, block: slice, shape: tuple[int, int]) -> sparse.csr_matrix | None:
    """The slopes in three probes, if no entry of the data depends on two of these parameters.

    Ones give each entry's slope; 1, 2, 3... then tell whose it is; random values check both.
    """
    count = block.stop - block.start
    slope = response(block, np.ones(count))
    rows = np.flatnonzero(slope)
    owner = np.rint(response(block, np.arange(1.0, count + 1))[rows] / slope[rows]) - 1
    columns = np.clip(owner, 0, count - 1).astype(int)
    trial = np.random.default_rng(0).uniform(1.0, 2.0, count)
    expected = np.zeros(shape[0])
    expected[rows] = slope[rows] * trial[columns]
    if not np.allclose(response(block, trial), expected, rtol=1e-9, atol=1e-12):
        return None
    return sparse.csr_matrix((slope[rows], (rows, block.start + columns)), shape=shape)


def _entry_by_entry(response: Response, block: slice, shape: tuple[int, int]) -> sparse.csr_matrix:
    count = block.stop - block.start
    columns = [
        sparse.csc_matrix(response(slice(index, index + 1), np.ones(1))[:, None])
        for index in range(block.start, block.stop)
    ]
    return sparse.csr_matrix(sparse.hstack(columns) @ sparse.eye(count, shape[1], block.start))
