"""What a change in flight costs in plain Python, beside a cvxpy re-solve."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
import peers
from allocation import random_vehicle
from common import print_setting, print_table, time_together

from pid_thrust import Autopilot, State, Vehicle
from pid_thrust.signals import Array

_SUPPLY = {"curve.table": "t200", "battery.voltage": 16.0, "plant.position_noise": 1e-4}


def vehicles() -> dict[str, Vehicle]:
    """With bench curves, without which a voltage changes nothing."""
    return {
        "BlueROV2 Heavy": Vehicle.load("bluerov2_heavy", _SUPPLY),
        "256 thrusters": random_vehicle(256).overlaid(_SUPPLY, {"environment.gravity": 0.0}),
    }


def helix(points: int) -> Array:
    turn = np.linspace(0.0, points / 100, points)
    return np.column_stack([2 * np.sin(turn), 2 - 2 * np.cos(turn), -turn / 50])


def changes(pilot: Autopilot) -> dict[str, Callable[[int], object]]:
    gains, name, points = pilot.gains, pilot.vehicle.thruster_names[0], helix(20_000)
    return {
        "`tune`, every gain": lambda n: pilot.tune(
            {k: g * (1 - n / 1e3) for k, g in gains.items()}
        ),
        "`tune`, the centre of mass": lambda n: pilot.set_center_of_mass([0.0, 0.0, n * 1e-5]),
        "`set_voltage`": lambda n: pilot.set_voltage(16.0 - n / 100),
        "`set_health`": lambda n: pilot.set_health(name, 1.0 - n / 100),
        "`follow_path`, 20,000 points": lambda n: pilot.follow_path(points + n * 1e-3),
    }


def costs(vehicle: Vehicle) -> dict[str, list[str]]:
    """Each change is timed together with the next step, which takes it up."""
    pilot, ticks, cells = Autopilot(vehicle), count(), {}
    pilot.arm()
    wrenches = list(np.random.default_rng(0).normal(size=(40, 6)) * [10, 10, 10, 1, 1, 1])
    for name, change in changes(pilot).items():

        def change_and_step(n: int, change: Callable[[int], object] = change) -> None:
            change(n)
            tick = next(ticks)
            pilot.step(tick / 100, State(position=(1e-6 * tick, 0.0, 0.0)))

        runs: dict[str, tuple[Callable[[Any], object], Sequence[Any]]] = {
            "ours": (change_and_step, range(1, 21)),
            "peer": (peers.cvxpy_resolve(vehicle), wrenches),
        }
        ours, peer = map(np.median, time_together(runs).values())
        cells[name] = [f"{ours / 1e3:.1f}", f"{ours / peer:.1f}"]
    return cells


if __name__ == "__main__":
    print_setting()
    tables = {name: costs(vehicle) for name, vehicle in vehicles().items()}
    header = ["Change", *(cell for name in tables for cell in (f"{name}: ms", "re-solves"))]
    rows = zip(*(table.items() for table in tables.values()), strict=True)
    print_table(header, ([row[0][0], *(c for _, cells in row for c in cells)] for row in rows))
