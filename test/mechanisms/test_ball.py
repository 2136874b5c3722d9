from dataclasses import replace

import pytest
from pytest import approx

from pid_thrust import State
from pid_thrust.mechanisms.ball import BallDrive
from pid_thrust.mechanisms.options import DRIVES, BallOptions

pytest.importorskip("mujoco")
from pid_thrust.sim.rigs.ball import roll


def test_the_combined_drive_accelerates_the_ball_alone_by_35_times_the_error():
    command = BallDrive(BallOptions()).update(0.01, State(), [0, 0, 0], [1, 0, 0])
    assert command.force == approx((15 * 35, 0, 0))
    assert command.torque == approx((0, 0.4 * 15 * 0.45 * 35, 0))


@pytest.mark.parametrize("drive", DRIVES)
def test_the_operators_movement_is_added_to_the_target(drive):
    *_, (_, _, speed, spin, tilt) = roll(BallOptions(drive=drive), lambda _: 2.0, (0.5, 0, 0), 3.0)
    assert (speed, spin, tilt) == approx((2.5, 2.5 / 0.45, 0), abs=0.03)


@pytest.mark.slow
def test_all_four_drives_follow_the_sine_upright(demo):
    drives = demo("ball")["drives"]
    assert [*drives] == [*DRIVES]
    assert all(
        d["rms_error"] < 1 and d["most_tilt"] < 3 and d["top_spin"] < 25 for d in drives.values()
    )
    # A first-order lag of (200 + 6 + 0.6 * 21) kg over 35 * 21 kg/s, on 7.07 m/s at 0.5 rad/s.
    assert drives["combined"]["rms_error"] == approx(7.07 * 0.5 * 206 / 735, rel=0.08)


@pytest.mark.slow
def test_a_cap_of_7_rad_s_holds_it_to_3_15_m_s(demo):
    assert demo("ball", "--max-spin", "7")["top_speed"] == approx(3.15, abs=0.03)


def test_a_cap_of_20_rad_s_holds_it_to_9_m_s():
    assert abs(
        roll(replace(BallOptions(), drive="torque", max_spin=20), duration=6)[:, 2]
    ).max() == approx(9, abs=0.03)
