"""Default, tuned and Ziegler-Nichols gains, on flights that the tuner did not see."""

import sys
from dataclasses import replace

import numpy as np
from common import print_table

from pid_thrust import Autopilot, Vehicle
from pid_thrust.config.shipped import shipped_vehicles
from pid_thrust.model.gains import PidGains
from pid_thrust.tuning.margins import axes_of
from pid_thrust.tuning.optimise import keyed, optimise
from pid_thrust.tuning.trial import tracking_error, trial


def ziegler_nichols(vehicle: Vehicle) -> dict[str, float]:
    """The classic rule on each inner loop, from its ultimate gain and period. Outer loops stay."""
    gains: dict[str, float] = {}
    for axis in axes_of(Autopilot(vehicle)):
        bare, w = replace(axis, outer=PidGains(0.0), inner=PidGains(1.0)), axis.frequencies
        loop = bare.open_loop(w)
        at = np.argmax(np.unwrap(np.angle(loop)) < -np.pi)
        kp, period = 0.6 / abs(loop[at]), 2 * np.pi / w[at]
        gains |= keyed(
            replace(axis, inner=PidGains(kp, 2 * kp / period, kp * period / 8, period / 80))
        )
    return gains


def row(name: str) -> list[str]:
    """Other targets, pushes and noise than the tuner's, and a current that it never had."""
    vehicle = Vehicle.load(name)
    truth = vehicle.overlaid({"plant.current": [0.06, -0.08, 0.0]})
    cells = []
    for gains in ({}, optimise(vehicle).gains, ziegler_nichols(vehicle)):
        tried = vehicle.overlaid(gains)
        flights = [flight for seed in (11, 12) for flight in trial(tried, truth, seed)]
        least = min(axis.margins().phase for axis in axes_of(Autopilot(tried)))
        cells.append(f"{1000 * np.mean([tracking_error(f) for f in flights]):.1f} mm, {least:.0f}°")
    return [name, *cells]


if __name__ == "__main__":
    print("The error while it is pushed about on its target, and the least phase margin.\n")
    print_table(
        ["Vehicle", "Default", "Tuned", "Ziegler-Nichols"],
        map(row, sys.argv[1:] or shipped_vehicles()),
    )
