from math import exp, pi

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial import transform

from pid_thrust.geometry import (
    FORWARD,
    IDENTITY,
    UP,
    ZERO,
    Rotation,
    Vector,
    about,
    low_pass_share,
    rotate,
    swing,
    yaw_of,
)

triples = st.tuples(*[st.floats(-1.7, 1.7)] * 3)
vectors = triples.map(Vector._make)
directions = vectors.filter(lambda v: v.norm() > 1e-3).map(Vector.unit)
rotations = triples.map(transform.Rotation.from_rotvec)
shares = st.floats(0, 1)


def ours(rotation):
    return Rotation(*rotation.as_quat().tolist())


def near(expected):
    return approx(np.asarray(expected), abs=1e-9)


def same_attitude(rotation, scipys):
    return np.array(rotation.matrix()) == near(scipys.as_matrix())


@given(vectors, triples, st.floats(0.1, 10))
def test_vector_arithmetic_agrees_with_numpy_and_gives_vectors(v, plain, k):
    a, b = np.array(v), np.array(plain)
    for result, expected in [
        (v + plain, a + b),
        (plain + v, a + b),
        (v - plain, a - b),
        (plain - v, b - a),
        (-v, -a),
        (v * k, a * k),
        (k * v, a * k),
        (2 * v, a * 2),
        (v / k, a / k),
        (v.cross(plain), np.cross(a, b)),
        (v.times(plain), a * b),
        (v.toward(plain, k), (1 - k) * a + k * b),
        (v.horizontal(), a * [1, 1, 0]),
        (v.vertical(), a * [0, 0, 1]),
        (v.replacing((0, 2), plain), [b[0], a[1], b[2]]),
    ]:
        assert type(result) is Vector and result == near(expected)
    assert (v.dot(plain), v.norm()) == near([a @ b, np.linalg.norm(a)])


@given(directions, st.floats(0, 3), st.floats(0, 3))
def test_limiting_keeps_the_direction_and_only_ever_shortens(direction, length, limit):
    assert (direction * length).limited(limit) == near(direction * min(length, limit))


@given(vectors, directions)
def test_what_is_left_without_a_direction_is_at_right_angles_to_it(v, direction):
    assert v.without(direction) == near(np.cross(direction, np.cross(v, direction)))


@given(rotations, rotations, triples)
def test_rotations_agree_with_scipy(a, b, v):
    for result in (ours(a) @ v, ours(a).matrix() @ v, rotate(tuple(a.as_quat()), v)):
        assert type(result) is Vector and result == near(a.apply(v))
    assert same_attitude(ours(a) * ours(b), a * b)
    assert same_attitude(ours(a).inverse(), a.inv())
    assert same_attitude(Rotation(*(1.5 * a.as_quat())).normalized(), a)


@given(directions, st.floats(-7, 7))
def test_a_turn_about_an_axis_is_right_handed(axis, angle):
    assert same_attitude(about(axis, angle), transform.Rotation.from_rotvec(axis * angle))


@given(rotations, vectors)
def test_the_turn_between_two_attitudes_is_the_one_that_was_made(start, turn):
    end = transform.Rotation.from_rotvec(turn) * start
    assert same_attitude(ours(start).turned(turn), end)
    assert ours(start).turn_to(ours(end)) == near(turn)
    assert Rotation(*-start.as_quat()).turn_to(ours(end)) == near(turn)


@given(rotations, triples, shares)
def test_part_of_the_way_to_an_attitude_agrees_with_slerp(start, turn, share):
    end = transform.Rotation.from_rotvec(turn) * start
    slerp = transform.Slerp([0, 1], transform.Rotation.concatenate([start, end]))
    assert same_attitude(ours(start).toward(ours(end), share), slerp(share))


def test_no_turn_changes_nothing():
    assert IDENTITY.turn_to(IDENTITY) == ZERO and IDENTITY.turned(ZERO) == IDENTITY


def test_half_a_turn_has_one_answer_for_both_signs_of_the_quaternion():
    for end in [(0.0, 0.0, 1.0, 0.0), (0.0, 0.0, -1.0, 0.0), (0.0, 0.0, -1.0, -0.0)]:
        assert IDENTITY.turn_to(Rotation(*end)) == approx((0, 0, pi))
        assert IDENTITY.heading_to(Rotation(*end)) == approx(pi)


@given(st.floats(-3.1, 3.1), st.floats(-1.5, 1.5), st.floats(-3.1, 3.1))
def test_heading_ignores_tilt(yaw, tilt, toward):
    lean = about(about(UP, toward) @ FORWARD, tilt)
    assert IDENTITY.heading_to(lean * about(UP, yaw)) == approx(yaw, abs=1e-9)


@given(st.floats(-3.1, 3.1), st.floats(-1.5, 1.5), st.floats(-3.1, 3.1))
def test_yaw_is_the_first_euler_angle(yaw, pitch, roll):
    attitude = transform.Rotation.from_euler("ZYX", [yaw, pitch, roll])
    assert yaw_of(ours(attitude)) == approx(yaw, abs=1e-9)


@given(directions, directions)
def test_swing_takes_one_direction_to_another_and_to_its_opposite(start, end):
    assert swing(start, end) @ start == approx(end, abs=1e-3)
    assert swing(start, -start) @ start == near(-start)


@given(st.integers(1, 200))
def test_a_low_pass_filter_leaves_1_over_e_after_its_time_constant_at_any_rate(steps):
    assert (1 - low_pass_share(0.5 / steps, 0.5)) ** steps == approx(exp(-1))
    assert low_pass_share(0.5 / steps, 0.0) == 1.0
