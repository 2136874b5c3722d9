import signal
from math import nan, pi, radians

import pytest
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry
from pytest import approx
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float64, Float64MultiArray

from pid_thrust import Vehicle
from pid_thrust.ros.messages import stamp_of, xyz, xyzw
from pid_thrust.ros.thruster_topics import transform_of
from support.cases import rows
from support.ros import odometry, pose, wrench
from support.vehicles import BOAT_FILE


def test_the_allocator_answers_drops_nan_times_out_and_ends_on_zero(bench):
    process = bench.start("allocator", vehicle=bench.write("boat.yaml", BOAT_FILE))
    forces, message = bench.forces(), wrench([100, 0, 0], [0, 0, 10])
    bench.stream("wrench", message)
    bench.until(lambda: forces and forces[-1] == approx([20, 40]))
    message.wrench.force.x = nan
    bench.until(lambda: forces[-1] == [0, 0] and "dropped a message on wrench" in bench.log)
    message.wrench.force.x = 20.0
    bench.until(lambda: forces[-1] == approx([0, 20], abs=1e-6))
    process.send_signal(signal.SIGTERM)
    bench.until(lambda: process.poll() == 0 and forces[-1] == [0, 0])


def test_the_plant_times_out_to_zero_when_the_controller_is_killed(bench):
    bench.start("plant", vehicle="bluerov2_heavy")
    controller = bench.start("controller", vehicle="bluerov2_heavy")
    states = bench.record(Odometry, "odom")
    bench.send("target/pose", pose([50, 0, 0]))
    bench.arm()
    bench.until(lambda: states and states[-1].twist.twist.linear.x > 0.3)
    controller.kill()
    bench.until(lambda: states[-1].twist.twist.linear.x < 0.1, timeout=10)


def test_the_plant_drops_a_command_of_the_wrong_length(bench):
    bench.start("plant", vehicle="otter")
    states = bench.record(Odometry, "odom")
    bench.stream("thrusters/forces", Float64MultiArray(data=[50.0] * 3))
    bench.until(lambda: states and "give 2 finite numbers" in bench.log)
    assert xyz(states[-1].twist.twist.linear) == (0, 0, 0)


def test_pid_takes_a_new_gain_refuses_nan_and_times_out(bench):
    bench.start(
        "pid", "--params-file", bench.write("pid.yaml", "pid:\n  ros__parameters:\n    kp: 1\n")
    )
    outputs = bench.record(Float64, "output")
    bench.send("target", Float64(data=1.0))
    timer = bench.stream("measured", Float64(data=0.0))
    bench.until(lambda: outputs and outputs[-1].data == 1)
    assert bench.set("pid", "kp", 2).successful
    assert "not finite" in bench.set("pid", "kp", nan).reason
    bench.until(lambda: outputs[-1].data == 2)
    timer.cancel()
    bench.until(lambda: outputs[-1].data == 0)


def test_pid_wraps_angles_and_ends_on_zero(bench):
    process, outputs = bench.start("pid", kp=1.0, angle=True), bench.record(Float64, "output")
    bench.send("target", Float64(data=radians(-179)))
    bench.stream("measured", Float64(data=radians(179)))
    bench.until(lambda: outputs and outputs[-1].data == approx(radians(2)))
    process.send_signal(signal.SIGINT)
    bench.until(lambda: process.poll() == 0 and outputs[-1].data == 0)


def test_a_thrusters_frame_has_x_along_its_force():
    rear = Vehicle.load("milliampere", {"thrusters.rear.direction": [-1, 0, 0]}).thrusters[1]
    transform = transform_of(rear, pi / 2, "hull", "rear", stamp_of(0)).transform
    assert xyz(transform.translation) == (-1.8, 0, 0)
    assert Rotation.from_quat(xyzw(transform.rotation)).apply([1, 0, 0]) == approx([0, -1, 0])


@pytest.mark.parametrize(
    ("node", "topic"), rows([("controller", "target/wrench")], [("allocator", "wrench")])
)
def test_goals_battery_health_and_payload_reach_both_nodes(bench, node, topic):
    options = "curve: {polynomial: [0, 40], voltage: 16}\nallocation: {goals: [tow], objective: l1}"
    bench.start(
        node, vehicle=bench.write("boat.yaml", BOAT_FILE), params=bench.write("more.yaml", options)
    )
    forces, commands = bench.forces(), bench.record(Float64MultiArray, "thrusters/commands")
    bench.stream("odom", odometry(orientation=(0, 0, 0.5**0.5, 0.5**0.5)))
    if node == "controller":
        bench.arm()
    bench.stream(topic, wrench([8, 0, 0]))
    tow = bench.stream(f"{topic}/tow", wrench([0, 12, 0], frame="map"))
    bench.until(lambda: commands and list(commands[-1].data) == approx([0.25, 0.25]))
    assert forces[-1] == approx([10, 10])

    bench.stream("battery", BatteryState(voltage=10.0))
    bench.until(lambda: list(commands[-1].data) == approx([0.4, 0.4]))
    tow.cancel()
    bench.until(lambda: forces[-1] == approx([4, 4]))
    assert bench.set(node, "thrusters.left.health", 0.5).successful
    bench.until(lambda: forces[-1] == approx([8, 4]))
    # The topic's wrench is about the origin, so the forces that give it stay as they are.
    achieved = bench.record(WrenchStamped, "wrench/achieved")
    assert bench.set(node, "body.center_of_mass", [0.0, 0.2, 0.0]).successful
    bench.wait(0.3)
    bench.until(lambda: achieved)
    assert (*forces[-1], achieved[-1].wrench.torque.z) == approx([8, 4, 0], abs=1e-6)
    assert "out of range" in bench.set(node, "thrusters.left.health", 2).reason


def test_the_allocator_steers_at_its_rate_and_drops_a_world_wrench_without_odometry(bench):
    bench.start("allocator", vehicle="milliampere")
    angles, message = (
        bench.record(Float64MultiArray, "thrusters/angles"),
        wrench([0, 400, 0], frame="map"),
    )
    bench.stream("wrench", message)
    bench.until(lambda: angles and "no odometry has named its frames" in bench.log)
    message.header.frame_id = "base_link"
    bench.until(lambda: list(angles[-1].data) == approx([pi / 2] * 2))
    assert sum(0.1 < message.data[0] < 1.5 for message in angles) > 20
