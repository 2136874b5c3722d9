from math import exp, inf, nan, radians

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from pid_thrust import PID, AnglePID, OnOff


def fly_box(pid, gravity=9.81, duration=80.0, dt=0.005):
    """The heights of a 1 kg box with 15 N of thrust, sent from 0 to 1 m."""
    height, speed, heights = 0.0, 0.0, []
    for _ in range(round(duration / dt)):
        speed += (15.0 * pid.update(dt, height, 1.0) - gravity) * dt
        height += speed * dt
        heights.append(height)
    return np.array(heights)


def test_pd_box_settles_0_654_m_low_under_gravity():
    assert 1 - fly_box(PID(kp=1, kd=0.8, output_limits=(0, 1)))[-1] == approx(0.654, abs=1e-6)


@pytest.mark.parametrize(("ki", "integral"), [(1, 0.654), (2, 0.327)])
def test_the_integral_carries_the_box(ki, integral):
    pid = PID(kp=1, ki=ki, kd=0.8, output_limits=(0, 1))
    assert fly_box(pid)[-1] == approx(1.0, abs=1e-6)
    assert pid.integral == approx(integral, abs=1e-6)


def test_an_integral_limit_of_0_5_leaves_the_box_0_154_m_low():
    pid = PID(kp=1, ki=1, kd=0.8, output_limits=(0, 1), integral_limit=0.5)
    assert 1 - fly_box(pid)[-1] == approx(0.154, abs=1e-6)


def test_p_alone_never_settles():
    assert np.ptp(fly_box(PID(kp=1, output_limits=(-1, 1)), gravity=0)[-1000:]) == approx(
        2, abs=0.01
    )


@pytest.mark.parametrize("on", ["measurement", "error"])
def test_no_derivative_on_the_first_step_or_after_a_reset(on):
    pid = PID(kd=1, derivative_on=on)
    assert pid.update(0.01, -5, 0) == 0
    pid.reset()
    assert pid.update(0.01, 7, 0) == 0


@pytest.mark.parametrize(("on", "kick"), [("measurement", 0), ("error", 100)])
def test_a_jump_in_the_target_kicks_only_a_derivative_on_the_error(on, kick):
    pid = PID(kd=1, derivative_on=on)
    pid.update(0.01, 0, 0)
    assert pid.update(0.01, 0, 1) == approx(kick)


def test_a_derivative_from_outside_is_used_in_place_of_the_difference():
    pid = PID(kd=2)
    pid.update(0.01, 0, 0, rate=0)
    assert pid.update(0.01, 5, 0, rate=3) == approx(-6)


def test_the_filtered_derivative_of_a_ramp_reaches_63_percent_in_one_time_constant():
    pid = PID(kd=1, derivative_filter=0.5)
    outputs = [pid.update(0.001, -0.001 * i, 0) for i in range(501)]
    assert outputs[-1] == approx(1 - exp(-1), abs=1e-3)


def test_the_same_stamp_twice_changes_nothing():
    assert [PID(kp=2).update(dt, 0, 1) for dt in (0.01, 0.0)] == [2, 2]
    pid = PID(kp=2, ki=1, kd=1)
    first = pid.update(0.01, 0, 1)
    assert pid.update(0.0, 0, 1) == first
    assert pid.integral == 0.01


@pytest.mark.parametrize("dt", [0.02, 0.001])
def test_the_leak_is_a_time_constant_at_any_rate(dt):
    pid = PID(ki=1, leak_time=2.0)
    pid.integral = 1.0
    for _ in range(round(2.0 / dt)):
        pid.update(dt, 0, 0)
    assert pid.integral == approx(exp(-1))


@pytest.mark.parametrize(("anti_windup", "integral"), [(True, 0.5), (False, 10.0)])
def test_the_integral_stops_where_the_output_meets_its_limit(anti_windup, integral):
    pid = PID(kp=0.5, ki=1, output_limits=(-1, 1), anti_windup=anti_windup)
    for _ in range(1000):
        pid.update(0.01, 0, 1)
    assert pid.integral == approx(integral)


def test_told_what_was_applied_the_integral_neither_winds_up_nor_sticks():
    pid = PID(ki=1)
    for _ in range(1000):
        pid.applied(min(pid.update(0.01, 0, 1), 0.3))
    assert pid.integral == approx(0.3)
    pid.update(0.01, 1, 0)
    pid.applied(0.1)
    assert pid.integral == approx(0.29)


def test_terms_add_up_to_the_output():
    pid = PID(kp=2, ki=3, kd=0.5)
    pid.update(0.1, 0, 1)
    output = pid.update(0.1, 0.2, 1, feed_forward=4)
    terms = pid.terms
    assert (terms.p, terms.i, terms.d, terms.feed_forward) == approx((1.6, 0.54, -1, 4))
    assert output == approx(5.14)


def test_a_new_ki_keeps_its_term_and_a_new_kp_acts_at_once():
    pid = PID(kp=1, ki=1)
    assert pid.update(1.0, 0, 1) == 2
    pid.ki = 4
    assert (pid.integral, pid.update(0.0, 0, 1)) == (0.25, 2)
    pid.kp = 2
    assert pid.update(0.0, 0, 1) == 3


@pytest.mark.parametrize(
    "setting",
    [{"kp": nan}, {"ki": inf}, {"output_limits": (1, 0)}, {"output_limits": (nan, 1)},
     {"integral_limit": -1}, {"leak_time": 0}, {"derivative_on": "speed"}],
)  # fmt: skip
def test_a_bad_setting_is_named_and_changes_nothing(setting):
    pid = PID(kp=1)
    with pytest.raises(ValueError, match=next(iter(setting))):
        pid.configure(**{"kd": 5, **setting})
    assert (pid.kp, pid.kd) == (1, 0)


@pytest.mark.parametrize("bad", [(nan, 0, 1), (-0.1, 0, 1), (0.1, nan, 1), (0.1, 0, inf)])
def test_bad_input_spoils_nothing(bad):
    pid, twin = PID(1, 1, 1), PID(1, 1, 1)
    pid.update(0.1, 0, 1), twin.update(0.1, 0, 1)
    with pytest.raises(ValueError):
        pid.update(*bad)
    assert pid.update(0.1, 0.5, 1) == twin.update(0.1, 0.5, 1)


@given(st.lists(st.tuples(st.floats(0, 10), st.floats(-1e9, 1e9), st.floats(-1e9, 1e9))))
def test_output_and_integral_stay_within_their_limits(steps):
    pid = PID(3, 2, 1, output_limits=(-1, 2), integral_limit=0.7)
    for step in steps:
        assert -1 <= pid.update(*step) <= 2
        assert abs(pid.integral) <= 0.7


@pytest.mark.parametrize(("yaw", "target", "error"), [(179, -179, 2), (100, -100, 160)])
def test_an_angle_goes_the_short_way_round(yaw, target, error):
    assert AnglePID(kp=1).update(0.02, radians(yaw), radians(target)) == approx(radians(error))


@pytest.mark.parametrize("on", ["measurement", "error"])
def test_crossing_the_seam_is_a_rate_of_10_degrees_a_second(on):
    pid = AnglePID(kd=1, derivative_on=on)
    pid.update(0.02, radians(179.9), 0)
    assert pid.update(0.02, radians(-179.9), 0) == approx(-radians(10))


def test_on_off_switches_on_below_the_target_and_off_past_the_hysteresis():
    thermostat = OnOff(hysteresis=2.0)
    outputs = [thermostat.update(1.0, degrees, 20.0) for degrees in (21, 19.9, 21.9, 22, 20.1, 19)]
    assert outputs == [0, 1, 1, 0, 0, 1]
