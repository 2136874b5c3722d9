"""Vehicles that turn to thrust, because they must or because it is quicker."""

from math import pi

import numpy as np
import pytest
from pytest import approx

from pid_thrust import State, Vehicle
from pid_thrust.geometry import rotate, wrap
from support.cases import sweep
from support.generated import description
from support.vehicles import Loop, boat, settled, ship

pytestmark = pytest.mark.slow

NOISE = {f"{what}_noise": 0.001 for what in ("position", "velocity", "attitude", "rate")}
HEAVIER = {"plant": {"model_error": 0.1, **NOISE}}


@pytest.mark.parametrize(
    "target", sweep([[-17, 0, 0], [-0.5, 0.7, 0]], [[0, 17, 0], [-12, -12, 0]])
)
@pytest.mark.parametrize("yaw", sweep([None], [0.0]))
def test_the_otter_gets_there_stays_and_does_not_circle(target, yaw):
    loop, yaws = Loop("otter", HEAVIER), []
    loop.pilot.set_target(position=target, yaw=yaw)
    path = loop.run(60, lambda: yaws.append(loop.yaw))
    assert settled(path, target, 0.5) < 25
    assert np.ptp(np.unwrap(yaws[-2000:])) < 0.02
    assert loop.pilot.progress.arrived
    assert yaw is None or abs(loop.yaw) < 0.02


@pytest.mark.exhaustive
@pytest.mark.parametrize("toward", sweep([2.5], [0.0, 1.0, 4.0]))
def test_in_a_current_the_otter_stems_it(toward):
    current = [0.2 * np.cos(toward), 0.2 * np.sin(toward), 0]
    loop = Loop("otter", HEAVIER, {"plant.current": current})
    loop.pilot.set_target(position=[-12, 12, 0], yaw=0.0)
    assert settled(loop.run(90), [-12, 12, 0], 0.5) < 60
    assert abs(wrap(2 * (loop.yaw - toward))) < 0.2


@pytest.mark.parametrize("planar", sweep([False], [True]))
@pytest.mark.parametrize("side_thrust", sweep([0.0], [40.0]))
def test_a_one_engine_rocket_flips_to_brake_and_stops_at_its_target(planar, side_thrust):
    target, noses = np.array([-30, 40, 0 if planar else 20]), []
    loop = Loop(ship(600, 0, side_thrust, planar), HEAVIER)
    loop.pilot.set_target(position=target)
    path = loop.run(
        80, lambda: noses.append(rotate(loop.plant.state.orientation, (1, 0, 0)) @ target)
    )
    assert settled(path, target, 0.25) < 30
    assert (max(noses[:2500]), min(noses[1000:2500])) == approx(
        np.linalg.norm(target) * np.array([1, -1]), rel=0.02
    )
    assert np.linalg.norm(loop.plant.state.linear_velocity) < 0.03


@pytest.mark.parametrize("seed", sweep([2], [3]))
@pytest.mark.exhaustive
def test_a_rocket_is_not_pushed_off_its_target_by_tests_of_its_engine(seed):
    loop = Loop(ship(600, 0, 0, planar=True), HEAVIER, {"plant.seed": seed})
    loop.pilot.set_target(position=[-30, 40, 0])
    assert settled(loop.run(60), [-30, 40, 0], 0.25) < 30


@pytest.mark.exhaustive
def test_a_rocket_that_starts_fast_and_sideways_still_stops():
    loop = Loop(ship(600, 0, 0), HEAVIER, start=State(linear_velocity=[1, 6, -2]))
    loop.pilot.set_target(position=[20, 0, 0])
    assert settled(loop.run(120), [20, 0, 0], 0.25) < 70


@pytest.mark.exhaustive
def test_a_boat_with_no_keel():
    loop = Loop(boat(), HEAVIER)
    loop.pilot.set_target(position=[-5, 8, 0], yaw=1.0)
    assert settled(loop.run(60), [-5, 8, 0], 0.3) < 10


def test_an_rov_with_no_side_thruster_points_and_dives_at_once():
    rows = [([-0.15, y, 0], [1, 0, 0], -20, 30, 0, 0.1) for y in (0.12, -0.12)] + [
        ([0, 0, 0], [0, 0, 1], -20, 30, 0, 0.1)
    ]
    body = {
        "mass": 8,
        "size": [0.4, 0.3, 0.22],
        "net_buoyancy": 1,
        "center_of_buoyancy": [0, 0, 0.03],
    }
    loop = Loop(
        Vehicle.load(description(body, {}, rows)), HEAVIER, {"plant.current": [0.12, 0.16, 0]}
    )
    loop.pilot.set_target(position=[-3, 4, -2])
    assert settled(loop.run(50), [-3, 4, -2], 0.15) < 30


@pytest.mark.exhaustive
def test_a_boat_turns_to_a_velocity_and_obeys_a_twist_as_it_is():
    loop = Loop("otter", HEAVIER)
    loop.pilot.set_target(velocity=[0, 1, 0])
    loop.run(25)
    assert (loop.yaw, loop.plant.state.linear_velocity[0]) == approx((pi / 2, 1), abs=0.02)
    loop.run(15, lambda: loop.pilot.set_twist([0.5, 0, 0], [0, 0, 0.1]))
    state = loop.plant.state
    assert (state.linear_velocity[0], state.angular_velocity[2]) == approx((0.5, 0.1), rel=0.1)
    assert np.ptp(loop.run(25)[-500:], axis=0).max() < 0.02


def flight(vehicle, *targets):
    """The time to visit these in turn, ending within 5 cm and 2°; and the most that it turned."""
    loop, yaws = Loop(vehicle), [0.0]
    for target in targets:
        loop.pilot.set_target(**target)
        while (
            np.linalg.norm(loop.position - target["position"]) > 0.05
            or abs(loop.yaw - target.get("yaw", 0)) > 0.035
            or np.linalg.norm(loop.plant.state.linear_velocity) > 0.1
        ):
            loop.run(0.1)
            yaws.append(abs(loop.yaw))
            assert loop.plant.time < 200
    return loop.plant.time, max(yaws)


@pytest.mark.parametrize("backward", sweep([60.0], [600.0]))
@pytest.mark.parametrize("distance", sweep([1, 30], [0.3, 2, 3, 4, 6, 10, 100]))
def test_a_ship_ten_times_stronger_forward_takes_the_quicker_of_sliding_and_turning(
    backward, distance
):
    vehicle, there = ship(600, backward, 60, planar=True), [0, distance, 0]
    chosen, turned = flight(vehicle, {"position": there})
    sliding, unturned = flight(vehicle, {"position": there, "yaw": 0.0})
    turning, _ = flight(
        vehicle,
        {"position": [0, 0, 0], "yaw": pi / 2},
        {"position": there, "yaw": pi / 2},
        {"position": there, "yaw": 0.0},
    )
    assert chosen <= 1.1 * min(sliding, turning)
    assert unturned < 0.01
    assert distance > 1 or turned < 0.01
    assert distance < 30 or turned > 1.4
