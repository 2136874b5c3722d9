import sys
from math import degrees

import pytest
from pytest import approx

from pid_thrust.cli.main import main


def test_on_off_swings_through_its_hysteresis_and_pid_does_not(demo):
    figures = demo("thermostat")
    assert 19 < figures["on-off"]["lowest"] < 20 and 22 < figures["on-off"]["highest"] < 23
    assert (figures["PID"]["lowest"], figures["PID"]["highest"]) == approx((20, 20), abs=0.05)


def test_the_box_shows_what_each_term_is_for(demo):
    figures = demo("box")
    assert figures["P"]["still_swings"] > 1
    assert (figures["PD"]["low_by"], figures["PID"]["low_by"]) == approx((9.81 / 15, 0), abs=1e-3)
    assert figures["D on the error"]["largest_d_term"] == approx(0.5 * 2 / 0.005)
    assert figures["PID"]["largest_d_term"] < 2
    assert figures["far, no limit"]["overshoot"] > 5 * figures["far, integral limit"]["overshoot"]


def test_gains_come_from_a_parameter_file_and_a_wrong_one_is_refused(demo, tmp_path, capsys):
    assert demo("box", params="box.gains.kp: 2")["PD"]["low_by"] == approx(9.81 / 30, abs=1e-3)
    (tmp_path / "bad.yaml").write_text("box:\n  gains: {kq: 1}")
    assert main(["demo", "box", "--params", str(tmp_path / "bad.yaml")]) == 2
    assert "bad.yaml:2: box.gains.kq" in capsys.readouterr().err


def test_the_turret_rings_on_p_lags_by_d_times_the_rate_and_crosses_the_seam_smoothly(demo):
    pytest.importorskip("mujoco")
    figures = demo("turret")
    assert figures["P 1"]["ringing"] > 10
    assert [figures[case]["lag"] for case in ("D 1", "D 0.1", "I 1")] == approx(
        [degrees(0.5), degrees(0.05), 0], abs=0.01
    )
    assert figures["I 1"]["largest_torque_step"] < 0.01  # Its target passes 360° at 12 s.


def test_without_mujoco_the_demo_says_what_to_install(monkeypatch, capsys):
    for name in [name for name in sys.modules if "rigs." in name or "demos.hopper" in name]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "mujoco", None)
    assert main(["demo", "hopper"]) == 1 and "pip install mujoco" in capsys.readouterr().err
