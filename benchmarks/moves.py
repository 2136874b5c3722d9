"""Each shipped vehicle's 10 m move beside a lower bound, plain PID and the look-ahead law."""

from math import sqrt, tan

import numpy as np
import peers
from common import print_table
from scipy.optimize import linprog

from pid_thrust import Vehicle
from pid_thrust.config.shipped import shipped_vehicles
from pid_thrust.geometry import IDENTITY
from pid_thrust.sim.flight import Target
from pid_thrust.sim.loop import fly, hold

_DISTANCE, _NEAR = 10.0, 0.05


def pushes(vehicle: Vehicle) -> tuple[float, float]:
    """The most force forward and backward, worked out apart from the package's allocator."""
    (effect, low, high), body, gravity = (
        peers.layout_of(vehicle),
        vehicle.body,
        vehicle.environment.gravity,
    )
    weight = gravity * (body.mass - vehicle.environment.fluid_density * body.volume)
    if vehicle.thrusters[0].steering:
        return high.sum(), high.sum()
    if not effect[0].any():  # It tilts, as far as it may, and holds its height.
        most = min(weight * tan(vehicle.guidance.max_tilt), sqrt(high.sum() ** 2 - weight**2))
        return most, most
    held = [1, 5] if body.planar else [1, 2, 3, 5]
    rest = np.array([0, 0, weight, 0, 0, 0])[held]
    ahead, astern = (
        -linprog(sign * effect[0], A_eq=effect[held], b_eq=rest, bounds=np.c_[low, high]).fun
        for sign in (-1, 1)
    )
    return ahead, astern


def lower_bound(vehicle: Vehicle) -> float:
    """When a point mass is first within 5 cm for good, at full drive and then full brake.

    It has the vehicle's mass, added mass and drag, no lag, and may stop 5 cm past the target.
    """
    body, (drive, brake) = vehicle.body, pushes(vehicle)
    mass, step = body.mass + body.added_mass[0], 1e-4

    def squared_speeds(force: float, drag_sign: float) -> np.ndarray:
        squares = [0.0]
        for _ in range(round((_DISTANCE + _NEAR) / step)):
            drag = (
                body.linear_damping[0] * sqrt(squares[-1]) + body.quadratic_damping[0] * squares[-1]
            )
            squares.append(squares[-1] + 2 * step * (force + drag_sign * drag) / mass)
            squares[-1] = min(squares[-1], 1e4)
        return np.array(squares)

    speeds = np.sqrt(np.minimum(squared_speeds(drive, -1), squared_speeds(brake, 1)[::-1]))
    means = (speeds[1:] + speeds[:-1]) / 2
    return float((step / means[: round((_DISTANCE - _NEAR) / step)]).sum())


def flown(vehicle: Vehicle, law: str, bound: float) -> str:
    vehicle = vehicle.overlaid({"guidance": {"effort": 0.9, "law": law}})
    flight = fly(vehicle, hold(Target((_DISTANCE, 0.0, 0.0), IDENTITY), 30 + 8 * bound))
    last = np.flatnonzero(np.linalg.norm(flight.positions - [_DISTANCE, 0, 0], axis=1) > _NEAR)[-1]
    overshoot = f"{100 * max(flight.positions[:, 0].max() - _DISTANCE, 0.0):.1f} cm"
    if last == len(flight.times) - 1:
        return f"never, {overshoot}"
    return f"{flight.times[last + 1] / bound:.2f}, {overshoot}"


def row(name: str) -> list[str]:
    vehicle = Vehicle.load(name)
    bound = lower_bound(vehicle)
    return [
        name,
        f"{bound:.2f}",
        *(flown(vehicle, law, bound) for law in ("planned", "look_ahead", "direct")),
    ]


if __name__ == "__main__":
    print("Time to be within 5 cm for good, over the bound; and overshoot.\n")
    print_table(
        ["Vehicle", "Bound (s)", "Planned", "Look-ahead", "Plain PID"], map(row, shipped_vehicles())
    )
