"""The forces that a layout can give in every direction, while its torques stay as they are."""

from collections.abc import Callable, Sequence

import numpy as np

from pid_thrust.signals import Array
from pid_thrust.vehicle.envelope import Envelope

_MOST_FACES = 40


def force_envelope(
    furthest: Callable[[Array], Array], ends: Envelope, axes: Sequence[int]
) -> Envelope:
    """Start from the ends of the axes, and twice push each face outward as far as it goes.

    `furthest` gives the force that lies furthest along each of some directions.
    """
    envelope = ends
    for _ in range(2 if len(axes) > 1 else 0):
        faces = envelope.faces[:_MOST_FACES]
        points = furthest(faces)
        gains = (points @ envelope.faces.T).max(axis=1, initial=0.0) > 1.005
        if not gains.any():
            break
        envelope = Envelope(np.vstack([envelope.points, points[gains]]), axes)
    return envelope
