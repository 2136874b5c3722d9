"""A wrong compass or frame ends in an alarm, and a push from outside does not."""

from math import radians

import numpy as np
import pytest

from pid_thrust import Vehicle
from pid_thrust.tuning.noise import TYPICAL
from support.cases import sweep
from support.faults import FaultyLoop, misturned
from support.generated import description
from support.vehicles import REAL, Loop


def misled(name, degrees, twist="body", told=()):
    """Its compass has been wrong from the start, and it is sent 3 m along x."""
    loop = FaultyLoop(name, REAL, {"plant.position": [0, 0, -5]}, told=told, settle=0.0)
    loop.fault = misturned(radians(degrees), twist=twist)
    loop.run(1)
    loop.pilot.set_target(position=[3, 0, -5])
    return loop


@pytest.mark.parametrize(
    "case",
    sweep(
        [("x500", 90, "world"), ("bluerov2_heavy", 180, "body")],
        [("x500", -120, "world"), ("x500", 180, "body"), ("bluerov2_heavy", 90, "world")],
    ),
)
def test_a_wrong_compass_is_an_alarm_within_10_m(case):
    loop = misled(*case)
    assert loop.until(lambda: loop.pilot.mode != "autonomous", 10)
    assert np.linalg.norm(loop.position[:2]) < 10
    assert "check the compass" in loop.pilot.reason


def test_a_compass_that_is_20_degrees_off_is_flown_on():
    loop = misled("x500", 20, "world")
    assert np.linalg.norm(loop.run(8)[-1] - [3, 0, -5]) < 0.1
    assert "failsafe" not in loop.modes


def test_the_alarm_can_be_turned_off():
    loop = misled("bluerov2_heavy", 180, told=[{"failsafe.runaway": "off"}])
    assert np.linalg.norm(loop.run(6)[-1] - [3, 0, -5]) > 3
    assert loop.pilot.mode == "autonomous"


@pytest.mark.parametrize("speed", sweep([2.3], [1.7, 3.0, 4.0]))
def test_a_current_that_sweeps_it_away_is_no_runaway(speed):
    loop = FaultyLoop("bluerov2_heavy", REAL, {"plant.current": [0, speed, 0]}, settle=0.0)
    assert loop.run(5)[-1, 1] > 3
    assert "failsafe" not in loop.modes


@pytest.mark.parametrize(
    "case", sweep([("bluerov2_heavy", 300)], [("astrobee", 1.0), ("astrobee", 3.0), ("x500", 40)])
)
def test_a_sudden_push_that_overpowers_it_is_no_runaway(case):
    name, force = case
    loop = FaultyLoop(name, settle=1.0)
    loop.plant.push([0.3 * force, force, 0])
    assert loop.run(5)[-1, 1] > 0.3
    assert "failsafe" not in loop.modes


def test_noise_is_no_runaway_on_a_float_that_can_only_climb_or_sink():
    body = {"mass": 10.0, "inertia": [0.2, 0.2, 0.1], "net_buoyancy": 0.0}
    thrusters = [([0, 0, 0], [0, 0, 1], -20.0, 20.0, 0.0, 0.1)]
    file = description(body, {"fluid_density": 1000.0}, thrusters)
    loop = Loop(Vehicle.load(file, {"odometry.rate": 30, "plant": TYPICAL}), {"plant.seed": 5})
    loop.run(35)
    assert loop.pilot.mode == "autonomous"
