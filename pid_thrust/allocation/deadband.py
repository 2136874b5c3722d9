"""Keep thrusters out of their deadbands, where others can make up the difference."""

from collections.abc import Callable

import numpy as np

from pid_thrust.signals import Array

Again = Callable[[Array, Array], Array | None]
"""Given forces and narrower limits, forces within those that give the same wrench."""

_OFF = 1e-3
"""Under this share of its deadband, a thruster counts as off."""
_MOST_SOLVES = 24
_FURTHEST = 6.0
"""In deadbands: a way round that moves any thruster further is not worth its effort."""


class Deadband:
    """A thruster must be off, or past its deadband either way. That is not convex, so the choices
    are searched, depth first and for a bounded number of solves. Each thruster tries its last
    choice first, so that it does not flip about.
    """

    def __init__(self, widths: Array, shares: Array) -> None:
        """`shares` has a row for each axis that counts, and a column for each thruster."""
        _, sizes, directions = np.linalg.svd(shares, full_matrices=False)
        spanned = directions[sizes > 1e-6 * sizes.max(initial=0.0)]
        movable = (spanned**2).sum(axis=0) < 1 - 1e-6
        self._widths = widths
        self._watched = [(int(i), float(widths[i])) for i in np.flatnonzero(movable * widths)]
        self._sides = [0] * len(widths)

    def avoid(self, forces: Array, limits: Array, again: Again) -> Array:
        """Forces outside the deadbands with the same wrench; where there are none, these."""
        self._solves = 0
        given_up: set[int] = set()
        while (first := self._offender(forces, given_up)) is not None:
            found = self._search(forces, forces, limits, again, given_up)
            if found is not None:
                return found
            if self._solves >= _MOST_SOLVES:
                break
            given_up.add(first)
        return forces

    def _offender(self, forces: Array, given_up: set[int]) -> int | None:
        values = forces.tolist()
        for i, width in self._watched:
            if _OFF * width < abs(values[i]) < (1 - _OFF) * width and i not in given_up:
                return i
        return None

    def _search(
        self, start: Array, forces: Array, limits: Array, again: Again, given_up: set[int]
    ) -> Array | None:
        i = self._offender(forces, given_up)
        if i is None:
            return forces
        width, (low, high) = self._widths[i], limits[:, i]
        clear = (1 + _OFF) * width
        ranges = {
            -1: (low, min(high, -clear)),
            0: (max(low, 0), min(high, 0)),
            1: (max(low, clear), high),
        }
        for side in sorted(ranges, key=lambda s: (s != self._sides[i], abs(forces[i] - s * width))):
            if ranges[side][0] > ranges[side][1] or self._solves >= _MOST_SOLVES:
                continue
            self._solves += 1
            narrower = limits.copy()
            narrower[:, i] = ranges[side]
            moved = again(start, narrower)
            if moved is None or np.abs(moved - start).max() > _FURTHEST * self._widths.max():
                continue
            moved = np.minimum(np.maximum(moved, narrower[0]), narrower[1])
            if (found := self._search(start, moved, narrower, again, given_up)) is not None:
                self._sides[i] = side
                return found
        return None
