"""Inertia, added mass and drag for a body of which only the size is known."""

from pid_thrust.geometry import Triple

_OTHER_TWO = ((1, 2), (2, 0), (0, 1))


def box_inertia(mass: float, size: Triple) -> tuple[float, ...]:
    """Of a uniform box."""
    return tuple(mass * (size[j] ** 2 + size[k] ** 2) / 12 for j, k in _OTHER_TWO)


def ellipsoid_added_mass(displaced_mass: float, size: Triple) -> tuple[float, ...]:
    """Of an ellipsoid with these proportions (Lamb, Hydrodynamics, articles 114 and 115).

    It is scaled by the fluid that the body displaces, not by its box, since a frame is mostly open.
    """
    from scipy.special import elliprd  # Slow to import, and few files need it.

    squares = [(length / 2) ** 2 for length in size]
    product = size[0] * size[1] * size[2] / 8
    alpha = [
        2 / 3 * product * float(elliprd(squares[j], squares[k], squares[i]))
        for i, (j, k) in enumerate(_OTHER_TWO)
    ]
    added = [displaced_mass * a / (2 - a) for a in alpha]
    for j, k in _OTHER_TWO:
        difference = squares[j] - squares[k]
        total = squares[j] + squares[k]
        gap = alpha[k] - alpha[j]
        if abs(difference) < 1e-6 * total:  # A round section turns without moving any fluid.
            added.append(0.0)
        else:
            added.append(displaced_mass / 5 * difference**2 * gap / (2 * difference - total * gap))
    return tuple(added)


def box_drag(fluid_density: float, size: Triple) -> tuple[float, ...]:
    """Quadratic damping of a box whose faces have a drag coefficient of 1.

    In a turn, each strip of a face meets the fluid at its own speed: the integral of |r|³ dA.
    """
    areas = [size[j] * size[k] for j, k in _OTHER_TWO]
    moments = [size[i] * (size[j] ** 4 + size[k] ** 4) / 32 for i, (j, k) in enumerate(_OTHER_TWO)]
    return tuple(0.5 * fluid_density * shape for shape in areas + moments)
