"""Positions and attitudes along a parameter, quick to look up, and the checks on their points."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from pid_thrust.geometry import ZERO, Rotation, Vector
from pid_thrust.signals import LARGEST, Array, as_quaternion

MOST_POINTS = 20_000


class Cubics(NamedTuple):
    """`coefficients[piece]` has a row for each power of (parameter - the piece's start), from 0."""

    starts: Array
    coefficients: Array

    def piece_at(self, parameter: float) -> int:
        return max(int(self.starts.searchsorted(parameter, "right")) - 1, 0)

    def at(self, parameter: float) -> list[Vector]:
        """The position and its first two derivatives."""
        piece = self.piece_at(parameter)
        h = parameter - self.starts.item(piece)
        powers = np.array(
            [(1.0, h, h * h, h**3), (0.0, 1.0, 2 * h, 3 * h * h), (0.0, 0.0, 2.0, 6 * h)]
        )
        rows = self.coefficients[piece]
        return [Vector(*row) for row in powers[:, : len(rows)].dot(rows).tolist()]

    def positions(self, parameters: Array) -> Array:
        pieces = (self.starts.searchsorted(parameters, "right") - 1).clip(min=0)
        powers = np.vander(parameters - self.starts[pieces], self.coefficients.shape[1], True)
        positions: Array = np.einsum("np,npi->ni", powers, self.coefficients[pieces])
        return positions


class Attitudes(NamedTuple):
    """Turns steadily from each attitude to the next."""

    places: Array
    quaternions: Array

    def at(self, parameter: float) -> tuple[Rotation, Vector]:
        """The attitude, and its rate per unit of the parameter."""
        after = int(self.places.searchsorted(parameter, "right"))
        first = Rotation(*self.quaternions[max(after - 1, 0)].tolist())
        if after in (0, len(self.places)):
            return first, ZERO
        start, end = self.places[after - 1 : after + 1].tolist()
        rate = first.turn_to(Rotation(*self.quaternions[after].tolist())) / (end - start)
        return first.turned(rate * (parameter - start)), rate


class Polyline(NamedTuple):
    """Straight lines between distinct corners. `places` are the distances along it."""

    corners: Array
    places: Array
    attitudes: Attitudes | None = None

    @classmethod
    def through(cls, points: Array, orientations: Array | None, flat: bool) -> "Polyline":
        points = points * (1.0, 1.0, not flat)
        places = np.append(0.0, lengths(np.diff(points, axis=0)).cumsum())
        attitudes = None if orientations is None else Attitudes(places, orientations)
        distinct = np.append(True, np.diff(places) > 1e-9)
        return cls(points[distinct], places[distinct], attitudes)

    def rounded(self, cut: float) -> Cubics:
        """Each corner spreads its change of direction evenly over the window around it."""
        points, places, _ = self
        tangents = (
            np.diff(points, axis=0) / np.diff(places)[:, None] if len(points) > 1 else points * 0
        )
        corners, turns = places[1:-1], np.diff(tangents, axis=0)
        halves = np.minimum(2 * cut, np.minimum(corners - places[0], places[-1] - corners))
        starts = np.concatenate(
            [places[:1], np.maximum(corners - halves, places[0]), corners + halves]
        )
        bends, order = turns / (2 * halves[:, None]), np.argsort(starts, kind="stable")
        starts, bends = starts[order], np.vstack([ZERO, bends, -bends])[order].cumsum(axis=0)
        spans = np.diff(starts, append=places[-1])[:, None]
        gained = bends * spans
        slopes = tangents[0] + gained.cumsum(axis=0) - gained
        moves = (slopes + gained / 2) * spans
        origins = points[0] + moves.cumsum(axis=0) - moves
        return Cubics(starts, np.stack([origins, slopes, bends / 2], axis=1))


def lengths(rows: Array) -> Array:
    """Of each row. Several times as quick as `numpy.linalg.norm` on long, narrow arrays."""
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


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
    if len(points) > MOST_POINTS:
        raise ValueError(f"{name} has {len(points)} points; give at most {MOST_POINTS}")
    if (wrong := np.flatnonzero(~(np.abs(points) < LARGEST)) // 3).size:
        raise ValueError(f"{name}[{wrong[0]}] is {points[wrong[0]].tolist()}; give finite numbers")
    return points


def as_orientations(values: Any, count: int) -> Array:
    """Rows of unit quaternions, or a ValueError that names the first that is not."""
    if len(values) != count:
        raise ValueError(
            f"there are {len(values)} orientations; give one for each of {count} points"
        )
    with suppress(TypeError, ValueError):
        rows = np.array(values, float)
        if rows.shape == (count, 4) and (abs((sizes := lengths(rows)) - 1) < 0.5).all():
            return rows / sizes[:, None]
    return np.array([as_quaternion(f"orientations[{i}]", row) for i, row in enumerate(values)])
