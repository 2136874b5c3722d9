import os
import pty
import time
from math import cos, pi, sin

import pytest
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState, Joy
from std_msgs.msg import Bool, Float64MultiArray, String
from std_srvs.srv import SetBool

from pid_thrust.ros.messages import stamp_of, xyz
from pid_thrust.ros.node import STREAM
from support.ros import odometry, pose

pytestmark = pytest.mark.slow

ROV = {"vehicle": "bluerov2_heavy"}


def pad(forward=0.0, up=0.0, down=()):
    return Joy(axes=[0, forward, 0, 0, up, 0, 0, 0], buttons=[int(i in down) for i in range(11)])


def speed(states):
    return states[-1].twist.twist.linear.x if states else 0.0


def test_killing_the_odometry_or_the_controller_is_safe_and_a_restart_recovers(bench):
    plant, controller = bench.start("plant", **ROV), bench.start("controller", **ROV)
    states, forces, status = bench.record(Odometry, "odom"), bench.forces(), bench.status()
    bench.arm()
    bench.send("target/pose", pose([50, 0, 0]))
    bench.until(lambda: speed(states) > 0.5)
    plant.kill()
    killed = time.monotonic()
    bench.until(lambda: not any(forces[-1]))
    assert time.monotonic() - killed < 1.0
    states.clear()
    bench.start("plant", **ROV)
    bench.until(lambda: speed(states) > 0.5 and status("mode") == "autonomous")
    controller.kill()
    bench.until(lambda: speed(states) < 0.2, timeout=3)
    bench.start("controller", **ROV)
    bench.until(lambda: status("mode") == "disarmed")
    bench.arm()
    bench.until(lambda: any(forces[-1]))


def test_a_gamepad_arms_and_drives_and_killing_it_ends_in_a_hold(bench):
    for node in ("plant", "controller"):
        bench.start(node, **ROV)
    teleop, joy = bench.start("teleop"), pad()
    states, status = bench.record(Odometry, "odom"), bench.status()
    timer = bench.stream("joy", joy, period=0.05)
    while status("mode") != "autonomous":
        joy.buttons[7] ^= 1
        bench.wait(0.3)
    joy.buttons[4], joy.axes[1] = 1, 1.0
    bench.until(lambda: speed(states) > 0.5 and status("source") == "pilot")
    refused = bench.record(String, "refused")
    bench.wait(0.5)
    bench.send("target/pose", pose([9, 9, 9]))
    bench.until(lambda: refused and "pilot is in command" in refused[-1].data)
    joy.buttons[4] = 0
    bench.until(lambda: status() == "autonomous" and abs(speed(states)) < 0.02)
    for end in (timer.cancel, teleop.kill):
        joy.buttons[4] = 1
        timer.reset()
        bench.until(lambda: speed(states) > 0.5 and status("mode") == "assisted")
        end()
        bench.until(lambda: "pilot has stopped sending" in status(), timeout=1.5)
        bench.until(lambda: abs(speed(states)) < 0.02, timeout=4)
    bench.start("teleop")
    bench.until(lambda: speed(states) > 0.5)


@pytest.mark.exhaustive
def test_one_gamepad_switches_between_vehicles_or_drives_them_all(bench):
    bench.start("teleop", vehicles="[a,b]")
    heard, joy = [bench.record(Joy, f"{name}/pilot/sticks") for name in "ab"], pad(down=[4])
    bench.stream("joy", joy, period=0.05)
    bench.until(lambda: heard[0])
    for expected in ([True, False], [False, True], [True, True]):
        joy.axes[1] = 1.0
        bench.wait(0.7)
        assert [bool(rows) and list(rows[-1].axes[:1]) == [1.0] for rows in heard] == expected
        for pressed in (1, 0):
            joy.axes[1], joy.buttons[5] = 0.0, pressed
            bench.wait(0.3)


def test_the_keyboard_sends_the_same_sticks(bench):
    keys, terminal = pty.openpty()
    bench.start("teleop", stdin=terminal, keyboard=True)
    heard = bench.record(Joy, "pilot/sticks")
    bench.create_timer(0.1, lambda: heard or os.write(keys, b"r\x1b[A"))
    bench.until(lambda: heard and not heard[-1].axes)
    assert {tuple(message.axes) for message in heard} == {(0, 0, 0.5, 0, 0, 0), ()}


@pytest.mark.exhaustive
def test_depth_is_held_from_an_imu_and_a_pressure_sensor(bench):
    options = {"odometry.source": "imu", "odometry.world": "ned", "odometry.body": "frd"}
    for node in ("plant", "controller"):
        bench.start(node, **ROV, **options, **{"plant.model_error": 0.1})
    states = bench.record(Odometry, "odom")
    bench.arm()
    bench.send("target/order", String(data="target: {position: [5, 5, -1]}"))
    bench.until(
        lambda: states and xyz(states[-1].pose.pose.position) == approx((0, 0, 1), abs=0.03)
    )
    bench.wait(2)
    assert xyz(states[-1].pose.pose.position) == approx((0, 0, 1), abs=0.03)


def test_the_same_pose_in_enu_and_in_ned_gives_the_same_thrusts(bench):
    plain = bench.write(
        "p.yaml",
        "guidance.law: direct\n" + "".join(f"gains.velocity.{axis}.ki: 0\n" for axis in "xyz"),
    )
    bench.start("controller", under="/enu", params=plain, **ROV)
    bench.start(
        "controller",
        under="/ned",
        params=plain,
        **ROV,
        **{"odometry.world": "ned", "odometry.body": "frd"},
    )
    east, rows = [0, 0, sin(pi / 4), cos(pi / 4)], {}
    for name, here, there, heading in [("enu", [1, 2, 3], [1.1, 2.05, 2.98], [0, 0, 0, 1]), ("ned", [2, 1, -3], [2.05, 1.1, -2.98], east)]:  # fmt: skip
        rows[name] = bench.record(Float64MultiArray, f"{name}/thrusters/forces")
        bench.stream(f"{name}/odom", odometry(here, heading), alive=True)
        bench.until(
            lambda name=name: bench.call(SetBool, f"{name}/arm", SetBool.Request(data=True)).success
        )
        bench.send(f"{name}/target/pose", pose(there, heading, "map"))
    bench.wait(1.5)
    assert max(rows["enu"][-1].data) > 3 and list(rows["ned"][-1].data) == approx(
        list(rows["enu"][-1].data), abs=0.02
    )


def test_odometry_in_an_undeclared_or_a_second_frame_is_refused(bench):
    bench.start("controller", **ROV)
    stranger = odometry()
    stranger.header.frame_id = "world_ned"
    bench.stream("odom", stranger, period=0.1)
    bench.until(lambda: "set odometry.world to ned" in bench.log)
    assert not bench.set_armed(True).success
    refused = bench.record(String, "refused")
    bench.stream("odom", odometry())
    bench.arm()
    stranger.header.frame_id = "utm"
    bench.until(lambda: any("'utm', after 'map'" in reason.data for reason in refused))


def test_an_axis_whose_covariance_grows_is_no_longer_held(bench):
    bench.start("controller", **ROV)
    forces, state, status = bench.forces(), odometry(), bench.status()
    bench.stream("odom", state, alive=True)
    bench.arm()
    state.pose.covariance[[0, 7]] = 100.0
    bench.until(lambda: "not held, in x and y" in status())
    state.pose.pose.position.x, state.pose.pose.position.z = 30.0, -0.1
    bench.until(lambda: min(forces[-1][4:]) < -3)
    assert forces[-1][:4] == approx([0] * 4, abs=1e-6) and status("mode") == "autonomous"
    assert 0 < float(status("step time")) < float(status("longest step time")) * 1.001
    assert float(status("odometry age")) < 0.5 and status("health of front_left") == "1"
    assert 0 <= float(status("saturation")) <= 1


@pytest.mark.parametrize("how", ["kill switch", "emergency stop"])
def test_a_stop_is_latched_and_neutral_keeps_coming(bench, how):
    bench.start("controller", **ROV)
    forces, switch = bench.forces(), Bool(data=False)
    bench.stream("odom", odometry())
    bench.stream("estop", switch, STREAM, period=0.05)
    bench.arm()

    def engage(engaged):
        if how == "kill switch":
            switch.data = engaged
        else:
            bench.call(SetBool, "emergency_stop", SetBool.Request(data=engaged))

    bench.until(lambda: forces and any(forces[-1]))
    engage(True)
    bench.until(lambda: not any(forces[-1]))
    forces.clear()
    assert bench.set_armed(True).message == f"the {how} is engaged"
    engage(False)
    bench.wait(0.5)
    assert len(forces) > 10 and not any(map(any, forces))
    bench.arm()


@pytest.mark.exhaustive
def test_a_low_battery_surfaces_and_an_unmeasured_one_does_not(bench):
    bench.start("controller", **ROV)
    battery, status = BatteryState(voltage=float("nan")), bench.status()
    bench.stream("odom", odometry(), alive=True)
    bench.stream("battery", battery, period=0.1)
    bench.arm()
    bench.wait(2.5)
    assert status("mode") == "autonomous"
    battery.percentage = 5.0
    bench.until(lambda: "the battery is low, at 5% (surface)" in status())


def test_a_simulator_that_is_reset_is_flown_on(bench):
    bench.start("controller", **ROV)
    forces, state, status, now = bench.forces(), odometry([20, 0, 0]), bench.status(), [10**11]

    def tick():
        now[0] += 10**7
        state.header.stamp = stamp_of(now[0])

    bench.create_timer(0.01, tick)
    bench.stream("odom", state, alive=True)
    bench.arm()
    bench.wait(0.3)
    now[0], state.pose.pose.position.x = 0, 0.0
    tick()
    bench.until(lambda: forces and forces[-1][2] > 20)
    assert status("mode") == "autonomous"


def test_a_flood_of_odometry_builds_no_queue(bench):
    bench.start("controller", **ROV)
    forces, state = bench.forces(), odometry()
    timer = bench.stream("odom", state, alive=True)
    bench.arm()
    timer.cancel()
    flood = bench.create_publisher(Odometry, "odom", 1000)
    bench.until(flood.get_subscription_count)
    for step in range(3000):
        state.pose.pose.position.y = 1e-9 * step
        flood.publish(state)
        time.sleep(0.0005)
    state.pose.pose.position.z = -0.5
    flood.publish(state)
    sent = time.monotonic()
    bench.until(lambda: forces and min(forces[-1]) < -20)
    assert time.monotonic() - sent < 0.5


def test_parameters_show_the_limits_in_use_as_caution_is_lifted(bench):
    bench.start("controller", vehicle="x500", **{"guidance.cautious": True})
    assert bench.get("controller", "guidance.max_tilt") == 0.25
    assert bench.set("controller", "guidance.cautious", False).successful
    bench.until(lambda: bench.get("controller", "guidance.max_tilt") == 0.6)
    assert bench.set("controller", "guidance.max_speed", 2).successful
