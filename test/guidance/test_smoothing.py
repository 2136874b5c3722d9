import numpy as np
import pytest
from pytest import approx

from pid_thrust.geometry import FORWARD, ZERO
from pid_thrust.guidance.course import SmoothCurve
from pid_thrust.guidance.smoothing import Lags, MovingAverages


def test_moving_averages_are_a_convolution_with_three_boxes():
    dt, raw, smoother = 1e-3, np.repeat([1.0, -2.0, 0.5], 150), MovingAverages()
    expected, seen = raw, []
    for window in (120, 120, 60):
        expected = np.convolve(expected, np.ones(window) / window)[: len(raw)]
    for value in raw:
        smoother.update(dt, FORWARD * value, 0.05)
        seen.append([smoother.acceleration.x, smoother.jerk.x, smoother.snap.x])
    acceleration, jerk, snap = np.transpose(seen)
    assert acceleration == approx(expected, abs=0.03)
    assert np.cumsum(jerk) * dt == approx(acceleration, abs=0.02)
    assert np.cumsum(snap) * dt == approx(jerk, abs=0.2)


@pytest.mark.parametrize("kind", [Lags, MovingAverages])
def test_what_is_held_back_comes_out_whatever_the_time_steps(kind):
    random, smoother, held = np.random.default_rng(0), kind(), 0.0
    for dt in random.uniform(0.0005, 0.002, 400):
        smoother.update(dt, raw := FORWARD * random.normal(1, 1), 0.05)
        held += (raw - smoother.acceleration).x * dt
    assert smoother.held_velocity.x == approx(held, abs=0.002) == approx(3 * 0.05, rel=0.2)


def test_a_shift_adds_its_acceleration_and_its_jerk():
    smoother = MovingAverages()
    smoother.shift(FORWARD * 2, FORWARD * -5, 0.05)
    assert (*smoother.acceleration, *smoother.jerk) == approx((2, 0, 0, -5, 0, 0), abs=0.01)
    assert smoother.snap == approx(ZERO, abs=0.01)


def test_a_smooth_curve_has_the_derivatives_of_a_sine():
    curve = SmoothCurve(lambda t: np.outer(np.sin(2 * t), [1, 0, 0]), 0.02)
    expected = [2**n * np.sin(2 * 0.73 + n * np.pi / 2) for n in range(5)]
    assert [part.x for part in curve.at(0.73)] == approx(expected, rel=0.003)
