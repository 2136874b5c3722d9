from math import nan

import pytest
from geometry_msgs.msg import Twist, WrenchStamped
from pytest import approx
from sensor_msgs.msg import JointState

from pid_thrust.mechanisms.arm import JOINTS
from pid_thrust.ros.messages import xyz
from support.ros import odometry, pose

pytestmark = pytest.mark.slow


def test_the_turret_turns_the_short_way_takes_gains_live_and_times_out(bench):
    bench.start("turret", params=bench.write("g.yaml", "turret.gains: {ki: 0, kd: 0}"))
    commands = bench.record(JointState, "joint_commands")
    timer = bench.stream(
        "joint_states", JointState(name=["other", "turret"], position=[1.0, 6.183185])
    )
    bench.stream("joint_states", JointState(name=["turret"], position=[nan]), period=0.3)
    bench.send("target/pose", pose([3, 0, 0]))
    bench.until(lambda: commands and commands[-1].effort[0] == approx(20, abs=1e-3))
    assert bench.set("turret", "turret.gains.kp", 2).successful
    bench.until(lambda: commands[-1].effort[0] == approx(40, abs=1e-3))
    timer.cancel()
    bench.until(lambda: commands[-1].effort[0] == 0, timeout=3)


def test_the_arm_bears_its_weight_turns_to_a_target_and_ends_on_zero(bench):
    process, commands = bench.start("arm"), bench.record(JointState, "joint_commands")
    angles = [0.0, 1.047198, 0.0, -2.094395, 1.047198, 0.0, 0.0]
    bench.stream(
        "joint_states", JointState(name=JOINTS, position=angles, velocity=[0.0] * 7), period=0.02
    )
    bench.until(lambda: commands)
    # The links' centres are 0.375 and 1.125 m out, and the hand 1.5 m.
    weight = 9.81 * (12 * 0.375 + 12 * 1.125 + 1.5)
    assert list(commands[-1].effort[:2]) == approx([0, -weight], abs=0.5)
    bench.send("target/pose", pose([1.5, 0.2, 0]))
    bench.until(lambda: commands[-1].effort[0] > 100)
    process.terminate()
    bench.until(lambda: not any(commands[-1].effort))


def test_the_ball_is_pushed_along_the_walkers_heading_until_the_twist_expires(bench):
    bench.start("ball", **{"ball.combined.kd": 0})
    wrenches, twist = bench.record(WrenchStamped, "ball/wrench"), Twist()
    bench.stream("odom", odometry(orientation=[0, 0, 0.5**0.5, 0.5**0.5]))
    twist.linear.x = 0.5
    timers = [bench.stream(topic, twist) for topic in ("cmd_vel", "operator/twist")]
    bench.until(
        lambda: wrenches and xyz(wrenches[-1].wrench.force) == approx((0, 525, 0), abs=1e-6)
    )
    for timer in timers:
        timer.cancel()
    bench.until(lambda: xyz(wrenches[-1].wrench.force) == approx((0, 0, 0)), timeout=3)
