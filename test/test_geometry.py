import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from pid_thrust import geometry as g

vectors = st.tuples(*[st.floats(-1.7, 1.7)] * 3)
rotations = vectors.map(Rotation.from_rotvec)


def q(rotation):
    return tuple(rotation.as_quat())


@given(rotations, rotations, vectors)
def test_rotations_agree_with_scipy(a, b, v):
    assert g.rotate(g.compose(q(a), q(b)), v) == approx((a * b).apply(v), abs=1e-12)
    assert g.apply_transposed(g.matrix_of(q(a)), v) == approx(a.inv().apply(v), abs=1e-12)
    assert g.rotate(g.turned(q(a), v, 0.5), g.UP) == approx(
        (Rotation.from_rotvec(np.array(v) / 2) * a).apply(g.UP), abs=1e-12
    )


@given(rotations, vectors)
def test_the_turn_between_two_attitudes_is_the_one_that_was_made(start, turn):
    end = Rotation.from_rotvec(turn) * start
    assert g.turn_between(q(start), q(end)) == approx(turn, abs=1e-9)
    assert g.turn_between(tuple(-start.as_quat()), q(end)) == approx(turn, abs=1e-9)


def test_half_a_turn_has_one_answer_for_both_signs_of_the_quaternion():
    for end in [(0.0, 0.0, 1.0, 0.0), (0.0, 0.0, -1.0, 0.0), (0.0, 0.0, -1.0, -0.0)]:
        assert g.turn_between(g.IDENTITY, end) == approx((0, 0, np.pi))
        assert g.heading_between(g.IDENTITY, end) == approx(np.pi)


@given(st.floats(-3.1, 3.1), st.floats(-1.5, 1.5), st.floats(-3.1, 3.1))
def test_heading_ignores_tilt(yaw, tilt, toward):
    lean = Rotation.from_rotvec(tilt * np.array([np.cos(toward), np.sin(toward), 0]))
    assert g.heading_between(g.IDENTITY, q(lean * Rotation.from_euler("z", yaw))) == approx(
        yaw, abs=1e-9
    )


def test_swing_takes_a_vector_to_its_opposite():
    for start in [g.UP, g.FORWARD, (0.6, 0.0, -0.8)]:
        end = g.scale(start, -1.0)
        assert g.rotate(g.swing(start, end), start) == approx(end)
