from dataclasses import replace
from itertools import pairwise
from math import cos, exp, pi, sin

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from pid_thrust.control.vector import CrossAttitudePID
from pid_thrust.geometry import IDENTITY, LEFT, UP, ZERO, Rotation, Vector, about
from pid_thrust.mechanisms.arm import Arm
from pid_thrust.mechanisms.operator import Mimic, Pose, heading_from
from pid_thrust.mechanisms.options import ArmOptions, Mechanisms, OperatorOptions
from pid_thrust.mechanisms.reach import Reacher
from pid_thrust.mechanisms.target_motion import TargetMotion

mujoco = pytest.importorskip("mujoco")
from pid_thrust.sim.rigs import arm as rig  # noqa: E402
from pid_thrust.sim.rigs.operator import copy_operator  # noqa: E402

ARM, DOWN, X = ArmOptions(), (0.0, 0.0, -1.0), (1.0, 0.0, 0.0)
points = st.tuples(*[st.floats(-4, 4)] * 3)


@pytest.mark.parametrize(("elbow", "place"), [(DOWN, (1.8, 0, -2.4)), ((0, 1, 0), (1.8, 2.4, 0))])
def test_a_3_4_5_triangle_with_the_elbow_where_it_was_asked_for(elbow, place):
    upper, fore = Reacher((3.0, 4.0)).solve(0.02, (5, 0, 0), elbow)
    assert upper @ (3, 0, 0) == approx(place)
    assert place + fore @ (4, 0, 0) == approx((5, 0, 0))


@given(points)
def test_the_hand_gets_as_near_to_any_target_as_it_can(target):
    reacher, distance = Reacher((1.5, 1.0)), np.linalg.norm(target)
    hand = reacher.hand_at(*reacher.solve(0.02, target, DOWN))
    assert (
        np.linalg.norm(np.subtract(hand, target)) <= max(distance - 2.5, 0.5 - distance, 0) + 0.0251
    )


@pytest.mark.parametrize(
    ("start", "end"), [([2, 0, 0], [-2, 0, 0]), ([1, 0, -2], [-1, 0, -2]), ([1, 1e-4, 2], [-1, 0, 2]), ([2, 0, 0], [5, 0, 0])]
)  # fmt: skip
def test_through_the_shoulder_the_elbows_line_or_out_of_reach_it_does_not_flip(start, end):
    reacher = Reacher((1.5, 1.5))
    answers = [reacher.solve(0.02, point, DOWN) for point in np.linspace(start, end, 201)]
    steps = [a[i].turn_to(b[i]).norm() for a, b in pairwise(answers) for i in (0, 1)]
    assert max(steps) < 0.4


@pytest.mark.parametrize("angle", [0.3, pi / 2, 2.5, pi])
def test_the_cross_product_error_is_the_sine_and_vanishes_at_half_a_turn(angle):
    axis = (0.6, 0.0, 0.8)
    assert CrossAttitudePID(kp=1).update(0.02, IDENTITY, about(axis, angle)) == approx(
        sin(angle) * np.array(axis)
    )


def test_the_integral_leaks_two_per_cent_a_step_and_the_output_is_clamped():
    pid = Arm(ARM).pids[0]
    assert pid.update(0.02, IDENTITY, about(X, 1.0))[0] == ARM.max_acceleration
    pid.reset()
    pid.axes[0].integral = 0.05
    pid.update(0.02, IDENTITY, IDENTITY)
    assert pid.integral[0] == approx(0.049, rel=1e-4)


def test_at_rest_its_torques_are_mujocos_for_gravity():
    angles = [0.3, 0.9, -0.4, -1.2, 0.2, 0.5, 0.1]
    world = rig._world(ARM, (2, 0, 0), load=7.0)
    world.data.qpos[:] = angles
    world.refresh()
    options = replace(ARM, payload=7.0, gains=replace(ARM.gains, kp=0, ki=0, kd=0))
    assert Arm(options).update(0.02, angles, [0] * 7, X, IDENTITY) == approx(
        world.data.qfrc_bias, abs=1e-6
    )
    assert Arm(options).hand_pose(angles)[0] == approx(world.data.geom("hand").xpos)


@pytest.mark.parametrize("error", ["turn", "cross"])
def test_the_hand_holds_its_orientation_while_it_moves(error):
    options, attitude = replace(ARM, error=error), about(UP, 0.4) * about(X, 1.0)
    world, arm, off = rig._world(options, rig.move_a(0)), Arm(options), []
    for t in np.arange(0, 6, 0.02):
        world.data.qfrc_applied[:] = arm.update(
            0.02, world.data.qpos, world.data.qvel, rig.move_a(t), attitude
        )
        world.run(0.02)
        w, x, y, z = world.data.xquat[-1]
        off.append(Rotation(x, y, z, w).turn_to(attitude).norm())
    assert max(off[50:]) < 0.1 and off[-1] < 0.005


@pytest.mark.exhaustive
@pytest.mark.slow
def test_the_demos_claims(demo):
    figures = demo("arm")
    moves, lift, wall = figures["moves"], figures["lift"], figures["wall_overshoot"]
    assert moves["A, PIDs"]["peak_error"] < 0.05 and moves["B, PIDs"]["peak_error"] < 0.25
    assert len(moves) == 4 and all(row["settling_time"] < 1 for row in moves.values())
    assert lift["told"]["error"] < 0.005 and lift["not told"]["rise"] > 1.4
    # 50 kg at 2.7 m, and the arm's own 25 kg at about half that.
    assert 50 * 9.81 * 2.7 + 300 < lift["told"]["peak_torque"] < ARM.max_torque
    assert 0 < wall["leak"] < wall["none"] / 2
    assert figures["doubled_difference"] < 0.05 and figures["heading_error"] < 0.02


def fly(move, reads_speeds=True):
    """The track, and the torques on the way."""
    arm, torques = Arm(ARM), []
    update = arm.update

    def recorded(dt, angles, speeds, *pose):
        torques.append(update(dt, angles, speeds * reads_speeds, *pose))
        return torques[-1]

    arm.update = recorded
    return rig.with_pids(arm, ARM, move), np.array(torques)


@pytest.mark.parametrize("every", [1, 5])
def test_a_thrown_targets_velocity_and_acceleration_are_found_also_from_a_slow_stream(every):
    motion, times = TargetMotion(), 0.02 * every * (np.arange(103) // every)
    for before, t in pairwise(times.tolist()):
        found = motion.update(0.02, Vector(2 * (t - before), 0, -4.9 * (t**2 - before**2)))
    assert np.array(found) == approx(np.array([(2, 0, -9.8 * 2.04), (0, 0, -9.8)]), abs=1e-3)
    assert [motion.update(0.02, ZERO) for _ in range(10)][-1] == (ZERO, ZERO)


@given(points, st.integers(0, 30))
def test_a_jump_makes_no_velocity(jump, wait):
    motion = TargetMotion()
    for moved in [ZERO] * wait + [Vector(*jump)] + [ZERO] * 3:
        assert motion.update(0.02, moved) == (ZERO, ZERO)


def test_jitter_is_smoothed_where_differences_would_make_0_07_m_s_of_each_mm():
    motion, noise = TargetMotion(), np.random.default_rng(0).normal(0, 0.001, (500, 3))
    speeds = [motion.update(0.02, Vector(*step))[0] for step in np.diff(noise, axis=0).tolist()]
    assert np.std(speeds) < 0.015 and np.abs(speeds).max() < 0.07


def test_under_way_the_hand_is_within_2_mm_where_feedback_alone_lags_by_25():
    track, _ = fly(rig.move_a)
    assert track.errors[(track.times > 1.3) & (track.times < rig.END)].max() < 0.002


def test_speeds_that_are_left_at_zero_still_damp_it():
    assert fly(rig.move_a, reads_speeds=False)[0].errors.max() < 0.03


def test_a_jump_of_2_cm_gets_only_the_proportional_torque():
    _, torques = fly(lambda t: (1.5, 0.02 * (t > 1), 0.0))
    # Rods from 0 to 0.75 m and on to 1.5 m out, with their own girth, and the hand at 1.5 m.
    inertia = 12 * 0.75**2 / 3 + 12 * (1.125**2 + 0.75**2 / 12) + 1.5**2 + 0.25
    assert np.abs(torques[:, 0]).max() == approx(inertia * ARM.gains.kp * 0.02 / 1.5, rel=0.05)


def test_a_jump_that_saturates_the_shoulder_does_not_fling_the_wrist():
    track, torques = fly(lambda t: (1.5, 1.0 * (t > 1), 0.0))
    assert np.abs(torques).max() == approx(ARM.max_torque) and track.errors[-1] < 0.001


def test_too_little_torque_does_not_lift_the_load():
    assert rig.lifting(replace(ARM, payload=50.0, max_torque=1200.0), 50.0).errors[-1] > 0.5


def test_the_heading_is_the_sum_of_its_cues():
    hands = [(0, 2, -1), (0, 0.3, 0)]
    assert heading_from(Pose(), hands, pi / 2) == approx(np.arctan2(3, 2.5))
    assert heading_from(Pose(), [(-0.2, 0.05, 0), (-0.2, -0.05, 0)], 0.0) == approx(0)


@pytest.mark.parametrize("pitch", np.radians([-130, -91, -90, -89, 89, 90, 91, 130]))
def test_the_heading_does_not_flip_as_the_head_pitches_past_vertical(pitch):
    head = Pose(orientation=about(UP, 1.0) * about(LEFT, pitch))
    assert heading_from(head, [(cos(1), sin(1), -1)] * 2, 1.0) == approx(1.0)


def test_a_hand_is_scaled_offset_and_smoothed_and_each_is_released_by_itself():
    mimic = Mimic(OperatorOptions(scale=2.0, offset=(0, 0, 1), smoothing=0.5), [Pose(), Pose()])
    hand = Pose(Vector(1, 1.5, 0), about(UP, 2.0))
    for _ in range(25):
        mimic.update(0.02, Pose(Vector(1, 1, 0), about(UP, 2.0)), [hand, None], pi / 2)
    assert mimic.hands[0].position == approx((1 - exp(-1)) * np.array([1, 0, 1]))
    assert (mimic.hands[1], mimic.heading, mimic.position) == (Pose(), 0.0, (0, 0, 0))
    for x in (5.0, 5.5):
        mimic.update(0.02, Pose(Vector(x, 0, 0), about(UP, 2.0)), [hand, hand], 2.0)
    assert mimic.position == approx((1, 0, 0)) and mimic.heading > 2.0


def test_the_body_turns_with_the_operator_only_while_both_arms_are_engaged():
    t, wanted, heading, *errors = copy_operator(Mechanisms()).T
    assert heading[(t > 5) & (t < 9)] == approx(pi / 2, abs=0.08)
    assert (heading[-1], wanted[-1]) == approx((pi / 4, pi / 4), abs=0.02) and np.max(
        errors, axis=0
    )[-1] < 0.01
