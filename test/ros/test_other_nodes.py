import signal
from math import nan, pi, radians

from nav_msgs.msg import Odometry
from pytest import approx
from scipy.spatial.transform import Rotation
from std_msgs.msg import Float64, Float64MultiArray

from pid_thrust import Vehicle
from pid_thrust.ros.messages import stamp_of, xyz, xyzw
from pid_thrust.ros.thruster_topics import transform_of
from support.ros import pose, wrench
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
