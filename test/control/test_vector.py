from math import nan, pi

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from pid_thrust import PID, AttitudePID, VectorPID

LEVEL = [0, 0, 0, 1]


@pytest.mark.parametrize("on", ["measurement", "error"])
def test_a_vector_pid_is_a_pid_on_each_axis(on):
    shared = {"ki": 0.5, "kd": 0.2, "derivative_on": on}
    vector = VectorPID(kp=[1, 2, 3], output_limits=(-2, [2, 3, 4]), **shared)
    singles = [PID(kp=kp, output_limits=(-2, kp + 1), **shared) for kp in (1, 2, 3)]
    for measured, target in np.random.default_rng(0).normal(size=(20, 2, 3)):
        each = [pid.update(0.1, m, t) for pid, m, t in zip(singles, measured, target, strict=True)]
        assert vector.update(0.1, measured, target) == approx(each)
    assert vector.terms.i == approx([pid.terms.i for pid in singles])


def test_a_bad_gain_on_one_axis_changes_none():
    pid = VectorPID(kp=1)
    with pytest.raises(ValueError, match="kp"):
        pid.kp = [2, 2, nan]
    assert pid.kp == approx([1, 1, 1])


@pytest.mark.parametrize("axis", range(3))
def test_attitude_error_is_largest_at_half_a_turn(axis):
    assert AttitudePID(kp=1).update(0.01, LEVEL, np.eye(4)[axis]) == approx(pi * np.eye(3)[axis])


def test_at_90_degrees_of_pitch_the_error_is_about_the_body_axes():
    nose_down = Rotation.from_euler("y", pi / 2)
    target = nose_down * Rotation.from_rotvec([0.1, 0, 0.2])
    output = AttitudePID(kp=1).update(0.01, nose_down.as_quat(), target.as_quat())
    assert output == approx([0.1, 0, 0.2])


def test_the_derivative_is_the_body_rate_even_if_the_quaternion_changes_sign():
    pid, start = AttitudePID(kd=1), Rotation.from_euler("y", pi / 2)
    pid.update(0.01, start.as_quat(), LEVEL)
    moved = start * Rotation.from_rotvec([0.02, 0, 0])
    assert pid.update(0.01, -moved.as_quat(), LEVEL) == approx([-2, 0, 0], abs=1e-9)


@pytest.mark.parametrize("start", [[pi, 0, 0], [0, pi / 2, 0], [1.8, -1.8, 1.8]])
def test_an_attitude_pid_brings_a_body_round_from_anywhere(start):
    pid, attitude, rate = AttitudePID(kp=9, kd=6), Rotation.from_rotvec(start), np.zeros(3)
    for _ in range(500):
        rate += 0.01 * pid.update(0.01, attitude.as_quat(), LEVEL, rate=rate)
        attitude = attitude * Rotation.from_rotvec(0.01 * rate)
    assert attitude.magnitude() < 1e-3
