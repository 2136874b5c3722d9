"""Gains that the first release tuned, for PIDs on raw samples, fly with the observer on."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from pid_thrust import Autopilot, Vehicle
from pid_thrust.tuning.margins import axes_of
from support.cases import sweep
from support.vehicles import Loop

BOAT = Path(__file__).parents[1] / "released/v1/files/tuned.yaml"
TUNED = {  # The outer kp, then the inner kp, ki, kd and derivative_filter.
    "x500": {
        "x y": (0.6665, 2.551, 1.981, 0.325, 0.1161),
        "z": (1.373, 4.919, 8.863, 0.06839, 0.05558),
        "roll pitch": (4.446, 12.09, 43.72, 0.4983, 0.02279),
        "yaw": (3.938, 11.5, 35.93, 0.543, 0.02512),
    },
    "bluerov2_heavy": {
        "x y": (1.516, 6.54, 7.261, 0.263, 0.02746),
        "z": (1.517, 5.941, 8.918, 0.261, 0.03417),
        "roll": (2.513, 8.779, 16.86, 0.8038, 0.01667),
        "pitch": (3.397, 9.721, 26.54, 0.837, 0.03641),
        "yaw": (2.058, 7.969, 10.12, 0.6065, 0.03041),
    },
}


def gains_of(name):
    gains = {}
    for axes, (outer_kp, *values) in TUNED.get(name, {}).items():
        for axis in axes.split():
            outer, inner = ("position", "velocity") if axis in "xyz" else ("attitude", "rate")
            keys = (f"gains.{inner}.{axis}.{k}" for k in ("kp", "ki", "kd", "derivative_filter"))
            gains |= {f"gains.{outer}.{axis}.kp": outer_kp, **dict(zip(keys, values, strict=True))}
    return gains


@pytest.mark.parametrize("name", TUNED)
def test_they_are_used_as_written_and_keep_30_degrees_of_margin(name):
    pilot = Autopilot(Vehicle.load(name, gains := gains_of(name)))
    assert pilot.vehicle.observer.enabled
    assert {key: pilot.gains[key] for key in gains} == approx(gains)
    assert min(axis.margins().phase for axis in axes_of(pilot)) > 30


@pytest.mark.parametrize("error", sweep([-0.15], [0.15]))
@pytest.mark.parametrize("name", [*TUNED, pytest.param(BOAT, id="boat")])
def test_they_settle_with_the_mass_wrong_and_twice_the_delay(name, error):
    vehicle = Vehicle.load(name, gains_of(name))
    truth = {"plant.model_error": error, "plant.delay": 2 * vehicle.odometry.delay}
    loop, forces = Loop(vehicle, truth), []
    loop.pilot.set_target(position=[0.5, 0, 0], yaw=0.5)
    loop.run(9)
    loop.run(1, lambda: forces.append(loop.command.forces))
    assert loop.position == approx([0.5, 0, 0], abs=0.005)
    assert np.ptp(forces, axis=0).max() < 0.002 * vehicle.thrusters[0].max_force
