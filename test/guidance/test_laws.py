"""The braking arithmetic and the look-ahead law."""

from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from pid_thrust import (
    Vehicle,
    braking_force,
    look_ahead,
    stoppable_speed,
    stopping_distance,
    turnover_distance,
)
from support.cases import sweep
from support.vehicles import Loop, ship

sizes = st.floats(1e-3, 1e4)


def test_400_kg_at_10_m_s_needs_100_m_under_200_n():
    assert stopping_distance(400, -10, 200) == 100
    assert braking_force(400, 10, 100) == 200
    assert stoppable_speed(400, 100, 200) == 10


def test_with_600_n_of_drive_and_200_of_brake_it_turns_over_a_quarter_of_the_way():
    assert turnover_distance(400, 100, 600, 200) == 25
    assert turnover_distance(400, 100, 600, 200, speed=5) == 18.75
    assert turnover_distance(400, 100, 600, 200, speed=11) < 0


@given(sizes, sizes, sizes, sizes)
def test_the_speed_at_the_turn_over_is_stopped_in_what_is_left(mass, distance, drive, brake):
    there = turnover_distance(mass, distance, drive, brake)
    speed = (2 * drive * there / mass) ** 0.5
    assert there + stopping_distance(mass, speed, brake) == approx(distance)


def test_with_no_force_it_never_stops_and_nonsense_raises():
    assert (stopping_distance(1, 1, 0), stopping_distance(1, 0, 0), braking_force(1, 1, 0)) == (
        inf,
        0,
        inf,
    )
    for arguments in [(0, 1, 1), (1, nan, 1), (1, 1, -1)]:
        with pytest.raises(ValueError):
            stopping_distance(*arguments)


def test_look_ahead_pushes_from_where_it_will_be_and_is_clamped_in_length():
    assert look_ahead([1, 0, 0], [1, 2, 0], [6, 0, 0], time=2, sensitivity=2) == approx([6, -8, 0])
    assert look_ahead([1, 0, 0], [1, 2, 0], [6, 0, 0], 2, 2, limit=5) == approx([3, -4, 0])


@pytest.mark.parametrize(
    "vehicle", sweep([Vehicle.load("x500")], [Vehicle.load("bluerov2_heavy"), ship()])
)
def test_as_the_position_law_it_arrives_on_a_heavier_vehicle_without_overshoot(vehicle):
    loop = Loop(vehicle.overlaid({"guidance.law": "look_ahead"}), {"plant.model_error": 0.1})
    loop.pilot.set_target(position=[4, 3, 1])
    path = loop.run(45)
    assert path[-1] == approx([4, 3, 1], abs=0.01)
    assert (path @ [4, 3, 1]).max() / 26 < 1.005


def test_a_given_look_ahead_time_is_the_time_constant_of_the_approach():
    law = {"law": "look_ahead", "look_ahead_time": 4.0, "look_ahead_sensitivity": 1.0}
    loop = Loop(ship().overlaid({"guidance": law}))
    loop.pilot.set_target(position=[1, 0, 0])
    left = 1 - loop.run(16)[:, 0]
    # The slow root of s² + 4 s + 1 is a little over 1 / T.
    assert np.log(left[800] / left[1200]) == approx(4 * (2 - 3**0.5), abs=0.02)
