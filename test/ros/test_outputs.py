"""Drivers' topics, the guard, and the MAVLink bridge, as real processes."""

import signal
import time

import pytest
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import BatteryState, FluidPressure, Imu, JointState
from std_msgs.msg import Float64, UInt16MultiArray
from std_srvs.srv import SetBool

from pid_thrust import Vehicle
from support.ros import pose, wrench
from support.vehicles import BOAT_FILE

pytestmark = pytest.mark.slow

PWM = """\
curve: {polynomial: [0, 40], pwm_range: [1100, 1500, 1900]}
output.thrust: {message: uint16_array, topic: pwm, channels: [3, 1], neutral: [1490, 1510]}
"""
STEERED = """\
thrusters.left.steering: {axis: [0, 0, 1], min_angle: 0.2, max_angle: 1, max_rate: 1}
output.thrust: {message: float64, topic: "{name}/thrust"}
output.steering: {message: joint_state, topic: servos, labels: [left_mount]}
"""


@pytest.mark.parametrize(("ending", "guarded"), [(signal.SIGINT, False), (signal.SIGKILL, True)])
def test_a_board_is_left_on_neutral(bench, ending, guarded):
    files = {"vehicle": bench.write("boat.yaml", BOAT_FILE), "params": bench.write("pwm.yaml", PWM)}
    pulses, allocator = bench.record(UInt16MultiArray, "pwm"), bench.start("allocator", **files)
    bench.stream("wrench", wrench([40, 0, 0]))
    bench.until(lambda: pulses and list(pulses[-1].data) == [1710, 0, 1690])
    pulses.clear()
    if guarded:  # It joins a vehicle that is under way, and must not cut its thrust.
        bench.start("guard", **files)
        bench.until(lambda: bench.count_publishers("pwm") == 2)
    bench.wait(5.5 if guarded else 0.2)
    assert {tuple(message.data) for message in pulses} == {(1710, 0, 1690)}
    allocator.send_signal(ending)
    bench.until(lambda: list(pulses[-1].data) == [1510, 0, 1490], timeout=3.0)


def test_a_topic_for_each_thruster_and_a_joint_state(bench):
    files = {
        "vehicle": bench.write("boat.yaml", BOAT_FILE),
        "params": bench.write("s.yaml", STEERED),
    }
    right, servos = bench.record(Float64, "right/thrust"), bench.record(JointState, "servos")
    bench.start("allocator", **files)
    bench.until(lambda: right and servos)
    assert (right[-1].data, servos[-1].name, list(servos[-1].position)) == (
        0,
        ["left_mount"],
        [0.2],
    )
    bench.stream("wrench", wrench([40, 0, 0]))
    bench.until(lambda: right[-1].data > 10)


def behind_mavlink(bench, name, kind, wire, start, **parameters):
    pytest.importorskip("pymavlink", reason="pymavlink is not installed")
    from support import stand_in

    wire, began = getattr(stand_in, wire)(), time.monotonic()
    truth = Vehicle.load(name, {"plant": {"position": start, "position_noise": 1e-3, "delay": 0.0}})
    autopilot = stand_in.StandIn(kind, truth, wire, hover=0.5)

    def keep_up():
        while autopilot.t < time.monotonic() - began:
            autopilot.step(0.01)

    bench.create_timer(0.005, keep_up)
    files = {"vehicle": name, "params": kind, "mavlink.connection": wire.connection, **parameters}
    nodes = [bench.start(node, **files) for node in ("controller", "mavlink")]
    bench.until(lambda: bench.call(SetBool, "autopilot/arm", SetBool.Request(data=True)).success)
    bench.until(lambda: bench.call(SetBool, "engage", SetBool.Request(data=True)).success)
    return autopilot, *nodes


def test_px4_is_flown_over_udp_and_a_killed_controller_stops_the_stream(bench):
    forces, battery, status = bench.forces(), bench.record(BatteryState, "battery"), bench.status()
    autopilot, controller, _ = behind_mavlink(
        bench, "x500", "px4", "Udp", [0, 0, 5], **{"mavlink.vision": True}
    )
    bench.until(lambda: status("mode") == "autonomous")
    bench.send("target/pose", pose([1, -1, 6]))
    bench.stream("mocap", pose([1, 2, 3]), period=0.1)
    bench.until(lambda: autopilot.plant.state.position == approx([1, -1, 6], abs=0.05))
    controller.kill()
    bench.until(lambda: autopilot.failsafes, timeout=5.0)
    seen = autopilot.got("VISION_POSITION_ESTIMATE")[-1]
    assert min(m.thrust for m in autopilot.got("SET_ATTITUDE_TARGET")) > 0.2 and forces == []
    assert (seen.x, seen.y, seen.z, battery[-1].voltage) == (2, 1, -3, 15.5)


@pytest.mark.exhaustive
def test_ardusub_is_driven_over_a_serial_port_and_ends_on_neutral(bench):
    topics = {Odometry: "odom", Imu: "imu", FluidPressure: "pressure"}
    odometry, imu, pressure = (bench.record(*pair) for pair in topics.items())
    autopilot, _, bridge = behind_mavlink(bench, "bluerov2_heavy", "ardusub", "Pty", [0, 0, -2])
    status = bench.status()
    bench.until(lambda: status("mode") == "autonomous")
    bench.send("target/pose", pose([0, 0, -9]))
    bench.until(lambda: odometry[-1].pose.pose.position.z < -2.3)
    assert imu and pressure[-1].fluid_pressure == approx(124_000, abs=1500)
    bridge.terminate()
    bench.until(lambda: bridge.poll() == 0 and not autopilot.forces.any(), timeout=2.5)


def test_passthrough_warns_at_the_start(bench):
    pytest.importorskip("pymavlink", reason="pymavlink is not installed")
    keys = {"mavlink.passthrough": True, "mavlink.connection": bench.folder / "unplugged"}
    bench.start("mavlink", vehicle="bluerov2_heavy", params="ardusub", **keys)
    bench.until(lambda: "unplugged failed" in bench.log)
    assert "obey this node even while ArduSub is disarmed" in bench.log
