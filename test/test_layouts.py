"""Layouts that others found hard to fly, and a sample of generated ones. No gains are given."""

from math import acos, degrees

import layouts
import moves
import numpy as np
import pytest

from pid_thrust import Vehicle
from pid_thrust.geometry import Rotation, clamp
from support.boats import Voyage, twin
from support.cases import rows, sweep
from support.generated import description, rov
from support.layouts import X, Z
from support.vehicles import Loop, each, settled

pytestmark = pytest.mark.slow

PLANTS = sweep([{"plant.preset": "pool"}], [{}, {"plant.current": [-0.25, 0, 0]}])
IMU = {"odometry.source": "imu"}


def flown(loop, duration, order=lambda: None):
    """The path, and the greatest tilt in degrees. The `order` is given in every step."""
    uprights = []

    def each_step():
        order()
        uprights.append(Rotation(*loop.plant.state.orientation).vertical().z)

    return loop.run(duration, each_step), degrees(acos(clamp(min(uprights), -1.0, 1.0)))


@pytest.mark.parametrize("ratio", sweep([1.2, 8, 14], [2, 4, 20]))
def test_a_quadrotor_of_any_thrust_is_within_5_cm_of_3_m_in_8_s(ratio):
    quad = Vehicle.load("x500")
    loop = Loop(each(quad, max_force=ratio * quad.body.mass * 9.81 / 4))
    loop.pilot.set_target(position=[0, 3, 0])
    assert settled(loop.run(9), [0, 3, 0]) < 8


def test_the_manuals_small_rov_is_there_in_8_s_and_tilts_under_20_degrees():
    loop = Loop("examples/small_rov.yaml")
    loop.pilot.set_target(position=[2, 1, -1], yaw=1.57)
    path, tilt = flown(loop, 15)
    assert np.linalg.norm(path[round(8 / loop.dt) :] - [2, 1, -1], axis=1).max() < 0.05
    assert tilt < 20


@pytest.mark.parametrize("plant", PLANTS)
def test_a_bluerov2_that_is_asked_for_1_m_s_makes_way_and_stays_upright(plant):
    loop = Loop("bluerov2", plant)
    path, tilt = flown(loop, 25, lambda: loop.pilot.set_twist([1, 0, 0], [0, 0, 0]))
    assert tilt < 40 and path[-1, 0] > 5


@pytest.mark.parametrize("plant", PLANTS)
@pytest.mark.parametrize("stick", [0.15, 1.0])
def test_a_bluerov2_with_only_an_imu_stays_upright_on_any_stick(stick, plant):
    loop = Loop(Vehicle.load("bluerov2", IMU), plant)
    loop.run(0.5)
    path, tilt = flown(loop, 25, lambda: loop.pilot.set_sticks([stick, 0, 0, 0, 0, 0]))
    assert tilt < 40 and path[-1, 0] > 5


@pytest.mark.parametrize("plant", PLANTS)
def test_a_heavy_with_a_20_hz_imu_stays_upright_on_full_stick_and_some_yaw(plant):
    loop = Loop(Vehicle.load("bluerov2_heavy", IMU, {"odometry.rate": 20}), plant)
    loop.run(0.5)
    path, tilt = flown(loop, 25, lambda: loop.pilot.set_sticks([1, 0, 0, 0, 0, 0.2]))
    assert tilt < 40 and np.linalg.norm(np.diff(path, axis=0), axis=1).sum() > 5


def three_thrusters():
    """The BlueROV2's body, with two thrusters that push ahead and one that dives."""
    values = Vehicle.load("bluerov2").values()
    body = {key: values[key] for key in values if key.startswith(("body.", "environment."))}
    places = [([-0.15, y, 0], X) for y in (0.1, -0.1)] + [([0, 0, 0.1], Z)]
    file = description({}, {}, [(*place, -40.0, 50.0, 0.0, 0.1) for place in places])
    return Vehicle.load(body, {"thrusters": file["thrusters"]})


@pytest.mark.parametrize("plant", PLANTS)
def test_an_rov_with_three_thrusters_goes_3_m_upright(plant):
    loop = Loop(three_thrusters(), plant)
    loop.pilot.set_target(position=[3, 0, 0])
    path, tilt = flown(loop, 30)
    assert tilt < 40 and np.linalg.norm(path[-1] - [3, 0, 0]) < 0.2


@pytest.mark.parametrize("astern", [False, True])
def test_a_boat_known_by_its_size_flies_with_no_reverse_or_after_losing_it(astern):
    loop = Loop(twin(astern=astern))
    order = loop.pilot.set_target(position=[20, 10, 0]).id
    loop.run(3)
    if astern:
        loop.pilot.set_health("t2", 0.0)
        loop.plant.set_health("t2", 0.0)
    voyage = Voyage.of(loop, 60)
    assert loop.pilot.outcome(order).status == "arrived"
    assert voyage.furthest([20, 10, 0], since=50) < 6 and voyage.turns < 1


@pytest.mark.parametrize("mass", sweep([0.3], [0.1, 1.0, 10.0]))
@pytest.mark.parametrize("seed", sweep([0], [1, 2]))
def test_a_small_rov_is_steady_in_a_current_and_yaws_only_briefly_as_it_crosses(mass, seed):
    loop = Loop(
        Vehicle.load(rov(np.random.default_rng(seed), mass)), {"plant.current": [0, 0.2, 0]}
    )
    loop.run(10)
    loop.pilot.set_target(position=[3, 0, 0], yaw=0.0)
    voyage = Voyage.of(loop, 35)
    assert voyage.furthest([3, 0, 0], since=30) < 0.05
    yaws = np.degrees(np.abs(voyage.yaws))
    assert yaws.max() < 15 and (yaws > 5).sum() * loop.dt < 3 and yaws[-500:].max() < 0.5


@pytest.mark.parametrize(
    ("name", "most"),
    rows(
        [("bluerov2", 1.25), ("otter", 1.15), ("milliampere", 1.3)],
        [("bluerov2_heavy", 1.15), ("astrobee", 1.15)],
    ),
)
def test_a_10_m_move_takes_little_more_than_its_bound(name, most):
    vehicle = Vehicle.load(name, {"guidance.effort": 0.9})
    bound, loop = moves.lower_bound(vehicle, moves.speed_at_tilt(vehicle)), Loop(vehicle)
    loop.pilot.set_target(position=[10, 0, 0], yaw=0.0)
    assert settled(loop.run(most * bound + 10), [10, 0, 0]) * loop.dt / 0.01 < most * bound


BLAMED = pytest.mark.xfail(strict=True, reason="in waves, a ship's sound engine is suspected")
SEEDS = sweep([36, 45, 66, 79, 109, 111], [*range(80, 94), *range(95, 108)])


@pytest.mark.parametrize("seed", [*SEEDS, pytest.param(94, marks=[BLAMED, pytest.mark.exhaustive])])
def test_a_generated_vehicle_reaches_its_target_or_check_said_why_not(seed):
    trial = layouts.trial(seed)
    assert trial.verdict != layouts.FAILED, trial
