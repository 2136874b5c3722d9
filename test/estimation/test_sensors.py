from math import inf, nan, pi, sin, sqrt

import numpy as np
import pytest
from pytest import approx

from pid_thrust import State
from pid_thrust.estimation.certainty import Certainty
from pid_thrust.estimation.conventions import Conventions
from pid_thrust.estimation.depth import DepthFilter
from pid_thrust.geometry import UP, about, rotate

NED = Conventions(ned=True, frd=True)


def test_heading_east_in_ned_is_yaw_zero():
    state = NED.read(
        State([2, 1, -3], about(UP, pi / 2), [1, 2, 3], [4, 5, 6], [True, False, True])
    )
    assert (state.position, state.position_known) == ((1, 2, 3), (False, True, True))
    assert np.abs(state.orientation) == approx([0, 0, 0, 1])
    assert (state.linear_velocity, state.angular_velocity) == ((1, -2, -3), (4, -5, -6))


def test_heading_north_and_pitched_up_in_ned_points_north_and_up():
    orientation = NED.read(State(orientation=about((0, 1, 0), pi / 6))).orientation
    assert rotate(orientation, (1, 0, 0)) == approx((0, sqrt(3) / 2, 0.5))
    assert rotate(orientation, (0, 1, 0)) == approx((-1, 0, 0))


@pytest.mark.parametrize(
    ("conventions", "world"),
    [(Conventions(), (0, 1, 0)), (Conventions(world_twist=True), (1, 0, 0)), (Conventions(True, True, True), (0, 1, 0)), (NED, (1, 0, 0))],
)  # fmt: skip
def test_a_twist_of_1_0_0_at_yaw_90(conventions, world):
    given = State(orientation=about(UP, pi / 2), linear_velocity=(1, 0, 0))
    state = conventions.read(given)
    assert rotate(state.orientation, state.linear_velocity) == approx(world)
    assert conventions.write(state).linear_velocity == approx((1, 0, 0))


def test_an_axis_past_the_limit_is_unknown_until_it_is_well_inside_again():
    certainty = Certainty()
    rows = [(0, -1, nan), (4.1, 3.9, inf), (3.9, 3.9, 0), (2, 0, 0)]
    assert [list(certainty.known(row, 2.0)) for row in rows] == [
        [True, True, True], [False, True, False], [False, True, True], [True, True, True],
    ]  # fmt: skip


@pytest.mark.parametrize(("bias", "near"), [(0.3, 0.025), (None, 0.06)])
def test_depth_is_smooth_between_noisy_readings(bias, near):
    depth, random, errors = DepthFilter(1.0), np.random.default_rng(0), []
    assert depth.predict(0.0, None) is None
    for step in range(2000):
        t = step / 100
        if step % 10 == 0:
            depth.correct(t, sin(t) + random.normal(0, 0.005))
        errors.append(depth.predict(t, bias and bias - sin(t)) - sin(t))
    assert np.abs(errors[1000:]).max() < near and depth.predict(21.5, None) is None
