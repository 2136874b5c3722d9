"""The forces, or the torques, that a vehicle has to spare in every direction."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from scipy.spatial import ConvexHull

from pid_thrust.geometry import Vector
from pid_thrust.signals import Array

_LEAST_LEFT = 0.15
"""Of the room in each direction. Against a wall there is none, and a move must still be planned."""


class Envelope:
    """The convex hull of some points around zero. Along an axis that is not among `axes` it has
    no bounds, since nothing is asked there."""

    def __init__(self, points: Array, axes: Sequence[int]) -> None:
        self.points, own = points, points[:, list(axes)]
        sizes = np.abs(own).max(axis=0, initial=0.0)
        if len(axes) > 1:
            planes = ConvexHull(own / sizes).equations
            planes = planes[np.unique(planes.round(4), axis=0, return_index=True)[1]]
            faces = planes[:, :-1] / sizes / np.maximum(-planes[:, -1:], 1e-6)
        else:
            faces = 1 / np.array([own.max(axis=0), own.min(axis=0)])  # With no axes, it is empty.
        self.faces = np.zeros((len(faces), 3))
        """The envelope is where faces @ force <= 1."""
        self.faces[:, list(axes)] = faces

    @classmethod
    def of_ends(cls, spare: Array, axes: Sequence[int]) -> "Envelope":
        """From each axis's reach alone, backward and forward. Thrusters can give any blend."""
        return cls(np.vstack([-np.diag(spare[:, 0]), np.diag(spare[:, 1])]), axes)

    def after(self, force: Vector) -> "Envelope":
        """What is left while this force is being given. Room that it gains is not counted on."""
        left = copy(self)
        left.faces = self.faces / np.clip(1 - self.faces.dot(force), _LEAST_LEFT, 1.0)[:, None]
        return left

    def within(self, faces: Sequence[Vector]) -> "Envelope":
        """Cut to where each of these, times the force, is between -1 and 1."""
        cut, more = copy(self), np.reshape(faces, (-1, 3))
        cut.faces = np.vstack([self.faces, more, -more])
        return cut

    def load(self, force: Vector) -> float:
        """The share of the envelope that a force takes."""
        return float(max(self.faces.dot(force).tolist()))
