"""Default, tuned and Ziegler-Nichols gains, on flights that the tuner did not see."""

import sys
from dataclasses import replace
from itertools import starmap

import numpy as np
from common import print_table

from pid_thrust import Autopilot, Vehicle
from pid_thrust.config.shipped import shipped_vehicles
from pid_thrust.model.loop import PidGains
from pid_thrust.tuning.margins import axes_of
from pid_thrust.tuning.noise import conditions
from pid_thrust.tuning.optimise import keyed, optimise
from pid_thrust.tuning.trial import at_rest, thrust_activity, tracking_error, trial

ROVS, POOL = ("bluerov2", "bluerov2_heavy"), {"odometry.rate": 30.0, "plant.preset": "pool"}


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


def row(name: str, pool: bool) -> list[str]:
    """Other targets, pushes and noise than the tuner's, and a current that it never had."""
    vehicle = Vehicle.load(name, *[POOL] * pool)
    plant = conditions(vehicle).plant
    tuned, cells = optimise(vehicle, plant), []
    unseen = plant.overlaid({"plant.seed": 11})
    flowing = plant.overlaid({"plant.current": [0.06, -0.08, 0.0]})
    for gains in ({}, tuned.after.gains, ziegler_nichols(vehicle)):
        tried = vehicle.overlaid(gains)
        flights = [flight for seed in (11, 12) for flight in trial(tried, flowing, seed)]
        error = np.mean([tracking_error(flight) for flight in flights])
        least = min(axis.margins().phase for axis in axes_of(Autopilot(tried), tuned.sensors))
        activity = thrust_activity(at_rest(tried, unseen)).max()
        cells.append(f"{1000 * error:.1f} mm, {least:.0f}°, {activity:.1%}")
    return [name + " in the pool" * pool, *cells]


if __name__ == "__main__":
    print("The error while it is pushed about, the least phase margin, and the thrust activity.\n")
    names = sys.argv[1:] or shipped_vehicles()
    cases = [(name, False) for name in names] + [(name, True) for name in ROVS if name in names]
    print_table(["Vehicle", "Default", "Tuned", "Ziegler-Nichols"], starmap(row, cases))
