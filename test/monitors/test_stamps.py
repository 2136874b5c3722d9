from math import nan

import pytest
from pytest import approx

from pid_thrust.config.options import OdometryOptions
from pid_thrust.monitors.stamps import Stamps

DECLARED = 0.04


def ages(stamp_at, count=300):
    stamps, times = Stamps(OdometryOptions(delay=DECLARED)), [100 + 0.01 * i for i in range(count)]
    return [stamps.age(t, stamp_at(i, t), 0.01) for i, t in enumerate(times)], stamps.problem


def test_a_stamp_gives_the_age_of_a_sample_that_is_later_than_declared():
    found, problem = ages(lambda i, t: t - 0.07 - 0.004 * (i % 2))
    assert found[-2:] == approx([0.07, 0.074]) and not problem


@pytest.mark.parametrize("usual", [-0.02, 0.002, 0.3])
def test_stamps_that_hide_a_lag_or_are_a_little_off_our_clock_give_only_the_jitter(usual):
    found, problem = ages(lambda i, t: t - usual - 0.004 * (i % 2))
    assert found[-2:] == approx([DECLARED - 0.002, DECLARED + 0.002], abs=1e-4) and not problem


@pytest.mark.parametrize(
    ("stamp_at", "said"),
    [
        (lambda i, t: 0.0, "are zero"),
        (lambda i, t: 99.9, "are repeated"),
        (lambda i, t: t - 37.0, "are 37 s off our clock"),
        (lambda i, t: t + 2.0, "are -2 s off our clock"),
        (lambda i, t: nan, "are nan s off our clock"),
    ],
)
def test_stamps_that_cannot_be_used_fall_back_to_the_declared_delay(stamp_at, said):
    found, problem = ages(stamp_at)
    assert set(found[1:]) == {DECLARED} and said in problem


def test_no_stamp_or_one_odd_stamp_is_not_worth_a_word():
    assert ages(lambda i, t: None) == ([DECLARED] * 300, "")
    assert ages(lambda i, t: 0.0 if i == 299 else t - DECLARED)[1] == ""
