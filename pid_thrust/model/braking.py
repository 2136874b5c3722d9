"""The arithmetic of stopping under a constant force. Forces are sizes, in N."""

from math import inf, sqrt

from pid_thrust.signals import as_number


def stopping_distance(mass: float, speed: float, force: float) -> float:
    """m v² / 2F."""
    _check(mass=mass, force=force)
    return _ratio(mass * as_number("speed", speed) ** 2, 2 * force)


def braking_force(mass: float, speed: float, distance: float) -> float:
    """The force that stops it within the distance: m v² / 2d."""
    _check(mass=mass, distance=distance)
    return _ratio(mass * as_number("speed", speed) ** 2, 2 * distance)


def stoppable_speed(mass: float, distance: float, force: float) -> float:
    """The greatest speed that can still be stopped within the distance."""
    _check(mass=mass, distance=distance, force=force)
    return sqrt(2 * force * distance / mass)


def turnover_distance(
    mass: float, distance: float, drive: float, brake: float, speed: float = 0.0
) -> float:
    """How far to drive, from `speed`, before braking: (d F_brake - m v² / 2) / (F_drive + F_brake).

    It is negative if it is too late to stop.
    """
    _check(mass=mass, distance=distance, drive=drive, brake=brake)
    if not drive + brake:
        raise ValueError("drive and brake are both 0; give a force above 0")
    return turnover(distance, drive / mass, brake / mass, as_number("speed", speed))


def turnover(distance: float, drive: float, brake: float, speed: float) -> float:
    """`turnover_distance` in accelerations, and unchecked, since a step must not raise."""
    return (distance * brake - speed**2 / 2) / (drive + brake)


def move_time(distance: float, drive: float, brake: float, top: float, coast: float = 0.0) -> float:
    """From rest to rest, at these accelerations and at most the speed `top`, coasting for at least
    `coast` seconds in between."""
    if not (drive and brake and top and distance):
        return inf if distance else 0.0
    per_speed = (1 / drive + 1 / brake) / 2
    peak = min(top, 2 * distance / (coast + sqrt(coast**2 + 4 * per_speed * distance)))
    return distance / peak + per_speed * peak


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else inf if numerator else 0.0


def _check(**sizes: float) -> None:
    for name, size in sizes.items():
        if as_number(name, size) < 0.0 or (name == "mass" and not size):
            raise ValueError(f"{name} is {size}; give its size, above 0")
