"""Positions and attitudes along a parameter, quick to look up, and the checks on their points."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np

from pid_thrust.geometry import ZERO, Quaternion, Vector, clamp, scale, turn_between, turned
from pid_thrust.signals import LARGEST, Array, as_quaternion

_MOST_POINTS = 20_000
"""Taking in more would hold up the control loop."""


class Cubics:
    """`coefficients[piece]` has a row for each power of (parameter - the piece's start), from 0."""

    def __init__(self, starts: Array, coefficients: Array) -> None:
        self._starts, self._coefficients = starts.tolist(), coefficients

    def piece_at(self, parameter: float) -> int:
        return max(bisect_right(self._starts, parameter) - 1, 0)

    def at(self, parameter: float) -> list[Vector]:
        """The position and its first two derivatives."""
        piece = self.piece_at(parameter)
        h = parameter - self._starts[piece]
        powers = ((1.0, h, h * h, h**3), (0.0, 1.0, 2 * h, 3 * h * h), (0.0, 0.0, 2.0, 6 * h))
        return [(x, y, z) for x, y, z in np.dot(powers, self._coefficients[piece]).tolist()]


class Attitudes:
    """Turns steadily from each attitude to the next."""

    def __init__(self, places: Array, orientations: list[Quaternion]) -> None:
        self._places, self._orientations = places.tolist(), orientations

    def at(self, parameter: float) -> tuple[Quaternion, Vector]:
        """The attitude, and its rate per unit of the parameter."""
        after = bisect_right(self._places, parameter)
        if after in (0, len(self._places)):
            return self._orientations[max(after - 1, 0)], ZERO
        start, end = self._places[after - 1 : after + 1]
        first, second = self._orientations[after - 1 : after + 1]
        rate = scale(turn_between(first, second), 1 / (end - start))
        return turned(first, rate, clamp(parameter, start, end) - start), rate


def as_points(name: str, values: Any, count: int | None = None) -> Array:
    """Rows of three finite numbers, or a ValueError that names the first that is not."""
    try:
        points = np.array(values, float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is not a list of points; give x y z for each") from None
    if not points.size:
        raise ValueError(f"{name} is empty; give at least one point")
    if points.ndim != 2 or points.shape[1] != 3 or len(points) != (count or len(points)):
        raise ValueError(
            f"{name} has the shape {points.shape}; give {count or 'some'} rows of x y z"
        )
    if len(points) > _MOST_POINTS:
        raise ValueError(f"{name} has {len(points)} points; give at most {_MOST_POINTS}")
    if (wrong := np.flatnonzero(~(np.abs(points).max(axis=1) < LARGEST))).size:
        raise ValueError(f"{name}[{wrong[0]}] is {points[wrong[0]].tolist()}; give finite numbers")
    return points


def as_orientations(values: Sequence[Any], count: int) -> list[Quaternion]:
    if len(values) != count:
        raise ValueError(
            f"there are {len(values)} orientations; give one for each of {count} points"
        )
    return [as_quaternion(f"orientations[{i}]", value) for i, value in enumerate(values)]
