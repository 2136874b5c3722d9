from math import exp, nan, pi

import numpy as np
import pytest
from pytest import approx

from pid_thrust import Autopilot, ConfigError, State, Vehicle
from pid_thrust.geometry import rotate
from support.cases import rows
from support.vehicles import Loop, flying


def stick(loop, duration, source="", **axes):
    sticks = [axes.get(axis, 0.0) for axis in ("x", "y", "z", "roll", "pitch", "yaw")]
    return loop.run(duration, lambda: loop.pilot.source(source).set_sticks(sticks))


def test_manual_sticks_are_a_wrench_on_top_of_the_trim():
    loop = Loop("bluerov2_heavy")
    loop.pilot.set_mode("manual")
    stick(loop, 0.01)
    stick(loop, 0.01, z=0.5)
    # Four thrusters that point down give 4 x 39.91 N upward, of which 0.981 N holds it.
    assert loop.command.achieved == approx(
        [0, 0, 0.981 + 0.5 * (159.64 - 0.981), 0, 0, 0], abs=0.02
    )
    assert not loop.pilot.set_target(position=[1, 0, 0]).accepted


@pytest.mark.parametrize(
    ("name", "speed"), rows([("bluerov2_heavy", 0.3)], [("x500", 1.0), ("otter", 1.0)])
)
def test_a_stick_sets_a_speed_along_the_heading_and_letting_go_brakes_then_holds(name, speed):
    loop = flying(
        name, {"piloting.speed": 2 * speed if speed > 0.5 else 0.6}, truth=[{"plant.yaw": pi / 2}]
    )
    path = stick(loop, 8, x=0.5)
    assert loop.pilot.mode == "assisted"
    assert path[-1] - path[-101] == approx([0, speed, 0], abs=0.02)
    path = stick(loop, 10)[:, 1]
    assert path.max() - path[-1] < 0.06 and np.ptp(path[-200:]) < 0.005
    loop.plant.push([0, 0.1 * loop.pilot.vehicle.body.mass, 0])
    assert stick(loop, 10)[-1, 1] == approx(path[-1], abs=0.01)


def test_each_axis_keeps_to_its_own_level():
    levels = {"x": "velocity", "y": "wrench", "roll": "off", "pitch": "wrench"}
    loop = flying("bluerov2_heavy", {"piloting.levels": levels})
    stick(loop, 2)
    loop.plant.push([10, 0, -10])
    x, _, z = stick(loop, 10)[-1]
    assert 0.03 < x < 0.3 and abs(z) < 0.005 and abs(loop.plant.state.linear_velocity[0]) < 0.003
    loop.plant.push()
    stick(loop, 2, roll=1.0, pitch=0.01, y=0.05)
    wrench = loop.command.requested
    assert wrench[3] == 0 and wrench[4] == approx(0.01 * 4 * 0.12 * 39.91, rel=0.2)
    assert loop.plant.state.linear_velocity[1] > 0.1


def test_depth_and_heading_are_held_and_the_rest_driven_by_hand_with_no_position():
    loop = Loop(Vehicle.load("bluerov2", {"odometry.source": "imu"}), {"body.mass": 10.4})
    stick(loop, 0.1)
    stick(loop, 4, z=-0.5, yaw=0.3)
    stick(loop, 6)
    depth, heading = loop.position[2], loop.yaw
    path = stick(loop, 10, x=0.03)
    assert depth < -0.7 and heading == approx(1.2, abs=0.1)
    assert np.abs(path[:, 2] - depth).max() < 0.02 and loop.yaw == approx(heading, abs=0.01)
    assert loop.command.achieved[0] == approx(0.03 * 129.2, rel=0.05)
    assert np.hypot(*(path[-1] - path[0])[:2]) > 2


def test_a_drone_with_no_position_tilts_by_the_stick_and_holds_its_height():
    loop = flying("x500", {"piloting.levels": {"x": "wrench", "y": "wrench"}})
    path = stick(loop, 2, x=0.5)
    up = rotate(loop.plant.state.orientation, (0, 0, 1))
    assert up[0] / up[2] == approx(0.5 * np.tan(0.6), rel=0.05) and abs(path[:, 2]).max() < 0.05


@pytest.mark.parametrize("name", ["bluerov2_heavy", "x500"])
def test_changes_of_mode_cause_no_jump_and_keep_the_trim(name):
    loop = Loop(name, {"plant": {"model_error": 0.2, "current": [0.2, 0, 0]}})
    loop.run(8)
    forces, lift = [loop.command.forces], loop.command.achieved[2]
    for mode in ("manual", "assisted", "autonomous", "assisted", "manual", "autonomous"):
        loop.pilot.set_mode(mode)
        loop.run(1.5, lambda: forces.append(loop.command.forces))
        assert loop.pilot.mode == mode and loop.command.achieved[2] == approx(
            lift, rel=0.02, abs=0.1
        )
    assert np.abs(np.diff(forces, axis=0)).max() < 0.025 * loop.pilot.vehicle.thrusters[0].strength


def test_the_pilot_takes_over_at_once_and_the_old_goal_does_not_come_back():
    loop = flying("bluerov2_heavy")
    pilot = loop.pilot
    pilot.set_target(position=[20, 0, 0])
    loop.run(2)
    assert pilot.source("pilot").set_sticks([0] * 6).accepted
    assert (pilot.mode, pilot.commander) == ("assisted", "pilot")
    assert pilot.set_target(position=[9, 9, 9]).reason == "pilot is in command"
    assert not pilot.set_mode("manual").accepted
    stopped = stick(loop, 3, "pilot")[-1]
    pilot.source("pilot").release()
    assert loop.run(4)[-1] == approx(stopped, abs=0.02) and pilot.mode == "autonomous"
    assert pilot.set_target(position=[0, 0, 0]).accepted


def test_sources_have_their_priorities_and_timeouts():
    sources = {"commands": {"sources": ["pad", "script"], "timeouts": [0.2, 2.0]}}
    loop = flying("bluerov2", sources)
    pad, script, twist = *map(loop.pilot.source, ["pad", "script"]), ([0.1, 0, 0], [0, 0, 0])
    assert pad.set_twist(*twist).accepted and not script.set_twist(*twist).accepted
    loop.run(0.3)
    assert script.set_twist(*twist).accepted
    loop.run(1.8)
    assert not loop.pilot.hold().accepted and loop.plant.state.linear_velocity[0] > 0.09
    loop.run(0.3)
    assert loop.pilot.hold().accepted
    with pytest.raises(ValueError, match=r"one of commands\.sources: pad, script"):
        loop.pilot.source("pilot")
    with pytest.raises(ConfigError, match="for 2 sources"):
        Vehicle.load("otter", sources, {"commands.timeouts": [1.0]})


def test_arming_is_refused_with_a_stick_off_centre():
    pilot = Autopilot(Vehicle.load("otter"))
    pilot.step(0.0, State())
    pilot.set_sticks([0, 0, 0, 0, 0, 0.3])
    assert pilot.arm().reason == "the sticks are off centre"
    with pytest.raises(ValueError, match="six numbers"):
        pilot.set_sticks([nan] * 6)
    pilot.set_sticks([0] * 6)
    assert pilot.arm().accepted and pilot.mode == "assisted"


@pytest.mark.parametrize("rate", [25, 100, 400])
def test_smoothing_is_the_same_at_any_rate(rate):
    loop = Loop(Vehicle.load("bluerov2_heavy", {"commands.smoothing": 4.0, "odometry.rate": rate}))
    loop.run(4)
    loop.run(4, lambda: loop.pilot.set_target(position=[1, 0, 0], yaw=1.0))
    assert loop.pilot.progress.distance + loop.position[0] == approx(1 - exp(-1), abs=0.01)
    assert 0.5 < loop.yaw < 1 - exp(-1)


def test_a_cautious_run_is_slow_until_its_limits_are_raised_live():
    loop = Loop(
        Vehicle.load("bluerov2_heavy", {"guidance.max_speed": 3}, {"guidance.cautious": True})
    )
    loop.pilot.set_target(position=[50, 0, 0], yaw=0)
    loop.plant.push([-60, 0, 0])
    loop.run(4)
    assert loop.command.forces.max() == approx(51.44 / 2)
    loop.plant.push()
    loop.run(6)
    assert loop.plant.state.linear_velocity[0] == approx(0.5, abs=0.02)
    loop.pilot.tune({"guidance": {"max_speed": 0.7, "max_thrust": 1}})
    loop.run(6)
    assert loop.plant.state.linear_velocity[0] == approx(0.7, abs=0.02)


@pytest.mark.parametrize("name", ["x500", "firefly"])
def test_a_thrust_cap_always_leaves_enough_to_hover(name):
    loop = flying(name, {"guidance.max_thrust": 0.05})
    body, count = loop.pilot.vehicle.body, len(loop.command.forces)
    loop.pilot.set_target(position=[2, 0, 3])
    most = []
    assert loop.run(10, lambda: most.append(loop.command.forces.max()))[-1] == approx(
        [2, 0, 3], abs=0.02
    )
    assert max(most) <= 1.5001 * body.mass * 9.81 / count
