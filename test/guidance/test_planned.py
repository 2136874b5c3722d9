"""Moves that are planned on the envelope."""

from math import pi, sqrt

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

from pid_thrust import State, Vehicle
from support.cases import sweep
from support.generated import generate
from support.vehicles import Loop, limits, matrix, settled, ship


def test_the_ship_is_within_5_cm_of_100_m_in_1_15_times_the_bang_bang_time():
    loop = Loop(ship().overlaid({"guidance.effort": 0.9}))
    loop.pilot.set_target(position=[100, 0, 0], yaw=0.0)
    pushes = []
    loop.run(0.01)
    path = loop.run(40, lambda: pushes.append(loop.command.achieved[0]))
    assert settled(path, [100, 0, 0]) < 1.15 * sqrt(2 * 100 * 400 * (1 / 600 + 1 / 200))
    assert path[:, 0].max() < 100.05
    assert (pushes[400], pushes[1800]) == approx((540, -180), rel=0.04)


@pytest.mark.parametrize("seed", range(2, 6))
def test_in_any_direction_it_uses_the_effort_of_what_a_linear_programme_finds(seed):
    vehicle = Vehicle.load(
        generate("free_flyer", seed), {"guidance": {"effort": 0.8, "turn_first": False}}
    )
    way = np.random.default_rng(seed).normal(size=3)
    way /= np.linalg.norm(way)
    bounds = [*limits(vehicle).T, (0, None)]
    most = -linprog(
        [0] * 12 + [-1],
        A_eq=np.c_[matrix(vehicle), -np.r_[way, 0, 0, 0]],
        b_eq=[0] * 6,
        bounds=bounds,
    ).fun
    loop = Loop(vehicle)
    loop.pilot.set_target(position=1e4 * way)
    loop.run(6)
    assert 0.76 * most < loop.command.achieved[:3] @ way < 0.81 * most


def test_drag_leaves_the_cruising_speed_at_which_it_takes_the_effort():
    loop = Loop(Vehicle.load("bluerov2_heavy", {"guidance.effort": 0.5}))
    loop.pilot.set_target(position=[50, 0, 0])
    loop.run(10)
    speed = loop.plant.state.linear_velocity[0]
    assert 13.7 * speed + 141 * speed**2 == approx(0.5 * 129.2, rel=0.03)


@pytest.mark.parametrize(
    "vehicle", sweep([Vehicle.load("x500")], [ship(), Vehicle.load("bluerov2_heavy")])
)
def test_a_new_target_in_mid_move_causes_no_jump(vehicle):
    loop, forces = Loop(vehicle), []
    loop.pilot.set_target(position=[10, 0, 0], yaw=0.0)
    loop.run(1.5)
    before = loop.command.forces
    loop.pilot.set_target(position=[-2, 3, 1])
    path = loop.run(25, lambda: forces.append(loop.command.forces))
    steps = np.abs(np.diff([before, *forces], axis=0)) / np.ptp(limits(vehicle), axis=0)
    assert steps.max() < 0.1
    assert path[-1] == approx([-2, 3, 1], abs=0.005)


def test_a_start_too_fast_to_stop_brakes_all_the_way_and_comes_back():
    loop = Loop(ship().overlaid({"guidance.effort": 0.9}), start=State(linear_velocity=[6, 0, 0]))
    loop.pilot.set_target(position=[10, 0, 0], yaw=0.0)
    path = loop.run(35)[:, 0]
    assert path.max() == approx(400 * 36 / (2 * 180), rel=0.06)
    assert path[path.argmax() :].min() == approx(10, abs=0.02)


def test_it_meets_a_moving_target():
    loop = Loop(ship())
    loop.pilot.set_target(position=[10, 5, 0], velocity=[0.5, -0.5, 0.2], yaw=0.0)
    assert loop.run(30)[-1] == approx([25, -10, 6], abs=0.03)


def test_it_keeps_to_the_speed_and_turn_rate_limits():
    loop, twists = Loop(ship().overlaid({"guidance": {"max_speed": 1.0, "max_turn_rate": 0.2}})), []
    loop.pilot.set_target(position=[10, 5, 3], yaw=pi / 2)
    loop.run(
        20,
        lambda: twists.append(
            [loop.plant.state.linear_velocity, loop.plant.state.angular_velocity]
        ),
    )
    assert np.linalg.norm(twists, axis=2).max(axis=0) == approx([1.0, 0.2], rel=0.02)


def test_a_brake_that_weakens_in_mid_move_is_planned_for():
    loop = Loop(ship(600, 600).overlaid({"guidance.turn_first": False}))
    loop.pilot.set_target(position=[60, 0, 0])
    loop.run(2)
    for side in (loop.pilot, loop.plant):
        side.set_health("t0", 0.3)
    assert loop.run(35)[:, 0].max() == approx(60, abs=0.03)


def test_a_current_does_not_carry_a_fast_rov_past_its_target():
    for current in (-0.3, 0.3):
        loop = Loop(
            Vehicle.load("bluerov2_heavy", {"guidance.effort": 0.9}),
            {"plant.current": [current, 0, 0]},
        )
        loop.pilot.set_target(position=[6, 0, 0])
        assert loop.run(25)[:, 0].max() == approx(6, abs=0.08)


@pytest.mark.parametrize(("name", "most"), [("x500", 1.15), ("firefly", 1.25)])
def test_a_drone_is_within_5_cm_of_10_m_in_little_more_than_a_point_mass_needs(name, most):
    """That accelerates at g tan(max_tilt) with no lag, and stops 5 cm past the target."""
    push = 9.81 * np.tan(0.6)
    bound = 2 * sqrt(10.05 / push) - sqrt(2 * 0.1 / push)
    loop = Loop(Vehicle.load(name, {"guidance.effort": 0.9}))
    loop.run(1)
    loop.pilot.set_target(position=[10, 0, 0])
    path = loop.run(4)
    assert settled(path, [10, 0, 0]) < most * bound and path[:, 0].max() < 10.02


@pytest.mark.parametrize("distance", [0.15, 0.4, 1.0, 4.0])
@pytest.mark.parametrize("error", sweep([0.1], [-0.1]))
def test_a_keen_drone_with_a_wrong_file_and_late_odometry_hardly_overshoots(distance, error):
    truth = {"plant": {"model_error": error, "delay": 0.04, "position_noise": 0.001}}
    loop = Loop(Vehicle.load("x500", {"guidance.effort": 0.9}), truth)
    loop.run(2)
    loop.pilot.set_target(position=distance * (way := np.array([0.6, 0.8, 0])))
    path = loop.run(3)
    assert (path @ way).max() < distance + 0.05 and path[-1] == approx(distance * way, abs=0.02)
