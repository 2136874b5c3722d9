"""A wrong compass or frame ends in an alarm, and a push from outside does not."""

from functools import partial
from itertools import product
from math import radians

import numpy as np
import pytest

from pid_thrust import Vehicle
from pid_thrust.tuning.noise import TYPICAL
from support.cases import sweep
from support.faults import FaultyLoop, mirrored, misturned
from support.generated import description
from support.vehicles import REAL, Loop


def misled(name, fault, distance, truth=REAL, told=()):
    """Its odometry has been wrong from the start. After a second it is sent along x."""
    loop = FaultyLoop(name, truth, told=told, settle=0.0)
    loop.fault = fault
    loop.run(1)
    loop.pilot.set_target(position=[distance, 0, 0])
    return loop


def compass(degrees, twist="body"):
    return misturned(radians(degrees), twist=twist)


def assert_alarm(loop, seconds, metres):
    assert loop.until(lambda: loop.pilot.mode == "failsafe", seconds)
    assert np.linalg.norm(loop.position) < metres
    assert "check the compass" in loop.pilot.reason


@pytest.mark.parametrize(
    "case",
    sweep(
        [("x500", 90, "world"), ("bluerov2_heavy", 180, "body"), ("astrobee", 120, "body")],
        [
            *product(["x500", "firefly", "bluerov2", "astrobee"], [-60, 180], ["world"]),
            *product(["x500", "firefly", "bluerov2", "astrobee"], [180], ["body"]),
            ("astrobee", -60, "body"),
            ("x500", -120, "world"),
            ("x500", 90, "body"),
            ("bluerov2_heavy", 90, "world"),
        ],
    ),
    ids=str,
)
def test_a_wrong_compass_is_an_alarm_within_10_m(case):
    name, *fault = case
    assert_alarm(misled(name, compass(*fault), 1), 10, 10)


@pytest.mark.parametrize(
    "case",
    sweep(
        [("otter", 90, "body")],
        [*product(["otter", "milliampere"], [-90, 120, 180], ["body", "world"])],
    ),
    ids=str,
)
def test_so_it_is_on_a_boat(case):
    name, *fault = case
    assert_alarm(misled(name, compass(*fault), 10, told=[{"odometry.rate": 30}]), 30, 10)


@pytest.mark.exhaustive
@pytest.mark.parametrize("degrees", [90, 180])
def test_a_boat_in_waves_takes_a_few_of_their_periods(degrees):
    told = [{"odometry.rate": 30, "environment.wave_period": 8}]
    assert_alarm(misled("otter", compass(degrees), 10, {"plant.preset": "sea"}, told), 40, 40)


@pytest.mark.parametrize(
    "case",
    sweep(
        [("bluerov2_heavy", "all")],
        [
            *product(["bluerov2_heavy", "astrobee", "otter"], ["position", "velocity"]),
            ("astrobee", "all"),
        ],
    ),
    ids=str,
)
def test_north_east_down_given_as_east_north_up_is_an_alarm(case):
    name, part = case
    assert_alarm(misled(name, mirrored(part), 3), 10, 3)


OUTDOORS = {"plant.preset": "outdoors"}


@pytest.mark.parametrize(
    "case",
    sweep(
        [("x500", "position", REAL), ("firefly", "velocity", OUTDOORS)],
        [
            *product(["x500"], ["velocity", "all"], [REAL]),
            *product(["x500"], ["position", "velocity"], [OUTDOORS]),
            *product(["firefly"], ["position"], [REAL, OUTDOORS]),
        ],
    ),
    ids=str,
)
def test_a_drone_that_takes_off_in_a_mirrored_frame_stops_trusting_its_height(case):
    name, part, truth = case
    loop = FaultyLoop(name, truth, {"plant.floor": 0.0}, settle=0.0)
    loop.fault = mirrored(part)
    loop.run(1)
    loop.pilot.set_target(position=[1, 0, 2])
    assert loop.until(lambda: loop.pilot.mode == "failsafe", 10)
    assert np.linalg.norm(loop.position) < 10
    assert "the odometry's frames" in loop.pilot.reason
    assert loop.until(lambda: any("in x, y, z" in found for found in loop.pilot.findings), 2)
    heights = loop.run(8)[:, 2]
    assert heights[-1] < heights.max() < 45


@pytest.mark.parametrize("name", sweep(["x500"], ["firefly"]))
def test_a_heavy_drone_may_fly_down_from_where_it_started(name):
    loop = FaultyLoop(name, OUTDOORS, {"plant.model_error": 0.1}, settle=1.0)
    loop.pilot.set_target(position=[0, 0, -10])
    assert loop.run(10)[-1, 2] < -8
    assert "failsafe" not in loop.modes


@pytest.mark.parametrize(
    "case",
    sweep(
        [("x500", 20, "world", 8)],
        [("x500", 20, "body", 8), *product(["x500", "bluerov2"], [-60], ["body"], [50])],
    ),
    ids=str,
)
def test_a_compass_error_that_the_loops_can_bear_is_flown_on(case):
    name, *fault, settling = case
    loop = misled(name, compass(*fault), 1)
    assert np.linalg.norm(loop.run(settling)[-1] - [1, 0, 0]) < 0.1
    assert "failsafe" not in loop.modes


def test_the_alarm_can_be_turned_off():
    loop = misled("bluerov2_heavy", compass(180), 3, told=[{"failsafe.runaway": "off"}])
    assert np.linalg.norm(loop.run(6)[-1] - [3, 0, 0]) > 3
    assert loop.pilot.mode == "autonomous"


def test_a_wrong_compass_does_not_stop_a_pilot_in_manual():
    loop = FaultyLoop("bluerov2_heavy", told=[{"piloting.mode": "manual"}], settle=0.0)
    loop.fault = compass(180)
    loop.run(0.1)
    for forward in (1.0, -1.0):
        loop.run(1.5, partial(loop.pilot.set_sticks, [forward, 0, 0, 0, 0, 0]))
    assert loop.pilot.mode == "manual"


@pytest.mark.parametrize("speed", sweep([2.3], [1.7, 3.0, 4.0]))
def test_a_current_that_sweeps_it_away_is_no_runaway(speed):
    loop = FaultyLoop("bluerov2_heavy", REAL, {"plant.current": [0, speed, 0]}, settle=0.0)
    assert loop.run(5)[-1, 1] > 3
    assert "failsafe" not in loop.modes


@pytest.mark.parametrize(
    "case",
    sweep(
        [("bluerov2_heavy", 600), ("astrobee", 1.0)],
        [
            *product(["bluerov2_heavy", "bluerov2"], [220, 300, 450, 900, 1500]),
            *product(["astrobee"], [0.7, 1.5, 3.0]),
            *product(["x500", "firefly"], [25, 30, 40]),
            *product(["otter"], [300, 1000]),
            ("milliampere", 2000),
        ],
    ),
    ids=str,
)
def test_a_sudden_push_that_overpowers_it_is_no_runaway(case):
    name, force = case
    loop = FaultyLoop(name, settle=1.0)
    loop.plant.push([0.3 * force, force, 0])
    assert loop.run(5)[-1, 1] > 0.3
    assert "failsafe" not in loop.modes


@pytest.mark.parametrize(
    "case",
    sweep(
        [("bluerov2_heavy", [-45, 119, -43], 1.0)],
        [("bluerov2_heavy", [-97, 40, 5], 0.6), ("x500", [7, -12, -1], 0.9)],
    ),
    ids=str,
)
def test_a_push_that_grows_across_a_move_is_no_runaway(case):
    name, force, after = case
    loop = FaultyLoop(name, settle=1.5)
    loop.pilot.set_target(position=[3, 0, 0])
    loop.run(after)
    start = loop.plant.time
    loop.run(3.5, lambda: loop.plant.push(np.multiply(force, min(loop.plant.time - start, 1.0))))
    assert "failsafe" not in loop.modes


def test_noise_is_no_runaway_on_a_float_that_can_only_climb_or_sink():
    body = {"mass": 10.0, "inertia": [0.2, 0.2, 0.1], "net_buoyancy": 0.0}
    thrusters = [([0, 0, 0], [0, 0, 1], -20.0, 20.0, 0.0, 0.1)]
    file = description(body, {"fluid_density": 1000.0}, thrusters)
    loop = Loop(Vehicle.load(file, {"odometry.rate": 30, "plant": TYPICAL}), {"plant.seed": 5})
    loop.run(35)
    assert loop.pilot.mode == "autonomous"
