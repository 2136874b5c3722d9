"""Each shipped vehicle's 10 m move beside a lower bound, plain PID and the look-ahead law."""

from collections.abc import Iterator
from math import inf, sqrt, tan

import numpy as np
import peers
from common import print_table
from scipy.optimize import linprog, minimize

from pid_thrust import Vehicle
from pid_thrust.config.shipped import shipped_vehicles
from pid_thrust.geometry import IDENTITY
from pid_thrust.signals import Array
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


def speed_at_tilt(vehicle: Vehicle) -> float:
    """The fastest steady, level run that keeps a hull within `guidance.max_tilt`, by SLSQP.

    The unknowns are the speed, the pitch and every force. Infinite if thrusters hold the pitch.
    """
    (effect, low, high), body = peers.layout_of(vehicle), vehicle.body
    buoyancy = vehicle.environment.gravity * vehicle.environment.fluid_density * body.volume
    others = np.linalg.matrix_rank(np.delete(effect, 4, axis=0), 1e-6)
    if body.planar or not buoyancy or np.linalg.matrix_rank(effect, 1e-6) > others:
        return inf
    righting = buoyancy * (
        (body.center_of_buoyancy or body.center_of_mass)[2] - body.center_of_mass[2]
    )
    weight, munk = (
        vehicle.environment.gravity * body.mass - buoyancy,
        body.added_mass[2] - body.added_mass[0],
    )

    def imbalance(x: Array) -> Array:
        """A positive pitch is nose up."""
        speed, sine, cosine = x[0], np.sin(x[1]), np.cos(x[1])
        flow = speed * np.array([cosine, 0, -sine, 0, 0, 0])
        load = (body.linear_damping + body.quadratic_damping * np.abs(flow)) * flow
        load[[0, 2]] += weight * sine, weight * cosine
        load[4] = (munk * speed**2 * cosine - righting) * sine
        return effect @ x[2:] - load

    def stiffness(x: Array) -> float:
        return righting * np.cos(x[1]) - munk * x[0] ** 2 * np.cos(2 * x[1])

    tilt = vehicle.guidance.max_tilt
    best = minimize(
        lambda x: -x[0],
        [0.5, tilt / 2, *np.zeros(len(low))],
        method="SLSQP",
        bounds=[(0.0, None), (0.0, tilt), *zip(low, high, strict=True)],
        constraints=[{"type": "eq", "fun": imbalance}, {"type": "ineq", "fun": stiffness}],
    )
    assert best.success, best.message
    return float(best.x[0])


def lower_bound(vehicle: Vehicle, top: float = inf) -> float:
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
    speeds = speeds.clip(max=top)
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


def rows(name: str) -> Iterator[list[str]]:
    vehicle = Vehicle.load(name)
    tops = {name: inf}
    if (top := speed_at_tilt(vehicle)) < inf:
        tops[f"{name}, at its tilt limit of {top:.2f} m/s"] = top
    for label, top in tops.items():
        bound = lower_bound(vehicle, top)
        laws = (flown(vehicle, law, bound) for law in ("planned", "look_ahead", "direct"))
        yield [label, f"{bound:.2f}", *laws]


if __name__ == "__main__":
    print("Time to be within 5 cm for good, over the bound; and overshoot.\n")
    print_table(
        ["Vehicle", "Bound (s)", "Planned", "Look-ahead", "Plain PID"],
        (row for name in shipped_vehicles() for row in rows(name)),
    )
