"""Import each world, and fly its vehicle in Gazebo with the controller node and no gains.

conda-forge has no ros_gz_bridge, so `Relay` passes the messages on, unchanged, in its place.
"""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from math import cos, degrees, dist, sin
from pathlib import Path

import rclpy
from geometry_msgs.msg import PoseStamped
from gz.msgs.actuators_pb2 import Actuators
from gz.msgs.double_pb2 import Double
from gz.msgs.odometry_pb2 import Odometry as GazeboOdometry
from gz.transport import Node as GazeboNode
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64, Float64MultiArray
from std_srvs.srv import SetBool

from pid_thrust import Vehicle
from pid_thrust.cli.main import main as pid_thrust
from pid_thrust.geometry import wrap, yaw_of
from pid_thrust.ros.isolation import isolate, node_command, stop_all
from pid_thrust.ros.messages import fill, stamp_of, xyz, xyzw

TARGETS = {
    "rov": [((2.0, 1.0, -4.0), 1.5), ((-1.0, 2.0, -2.0), -2.0)],
    "quadrotor": [((2.0, 1.0, 2.0), 1.5), ((-1.0, 2.0, 1.0), -2.0)],
}
LEG, WITHIN = 15.0, 0.05


class Relay(Node):
    def __init__(self, namespace: str, model: str, vehicle: Vehicle) -> None:
        super().__init__("relay", namespace=namespace)
        self.track: list[tuple[float, tuple[float, ...], float]] = []
        self._gazebo, self._source = GazeboNode(), f"/model/{model}/odometry"
        self._odom = self.create_publisher(Odometry, "odom", 1)
        self._time = self.create_publisher(Clock, "/clock", 1)
        self._gazebo.subscribe(GazeboOdometry, self._source, self._on_odometry)
        port = vehicle.output.thrust
        if port.message == "actuators":
            self._pass(port.topic, Float64MultiArray, Actuators, "velocity")
        else:
            for label in port.labels:
                self._pass(port.topic.replace("{name}", label), Float64, Double, "data")

    def close(self) -> None:
        self._gazebo.unsubscribe(self._source)
        self.destroy_node()

    def until(self, condition, patience: float = 90.0) -> None:
        deadline = time.monotonic() + patience
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError("Gazebo or the controller does not answer")
            rclpy.spin_once(self, timeout_sec=0.02)

    def _pass(self, topic: str, ours: type, theirs: type, field: str) -> None:
        out = self._gazebo.advertise(topic, theirs)
        self.create_subscription(ours, topic, lambda m: out.publish(theirs(**{field: m.data})), 1)

    def _on_odometry(self, theirs: GazeboOdometry) -> None:
        ours, pose = Odometry(child_frame_id="base_link"), theirs.pose
        nanoseconds = theirs.header.stamp.sec * 10**9 + theirs.header.stamp.nsec
        ours.header.stamp, ours.header.frame_id = stamp_of(nanoseconds), "world"
        fill(ours.pose.pose.position, xyz(pose.position))
        fill(ours.pose.pose.orientation, xyzw(pose.orientation))
        fill(ours.twist.twist.linear, xyz(theirs.twist.linear))
        fill(ours.twist.twist.angular, xyz(theirs.twist.angular))
        self._time.publish(Clock(clock=ours.header.stamp))
        self._odom.publish(ours)
        self.track.append((nanoseconds * 1e-9, xyz(pose.position), yaw_of(xyzw(pose.orientation))))


def arm(relay: Relay) -> None:
    client = relay.create_client(SetBool, "arm")
    relay.until(lambda: relay.track and client.service_is_ready())
    for _ in range(20):
        reply = client.call_async(SetBool.Request(data=True))
        rclpy.spin_until_future_complete(relay, reply, timeout_sec=2.0)
        if reply.done() and reply.result().success:
            return
        time.sleep(0.3)
    raise TimeoutError("the controller does not arm")


def leg(relay: Relay, targets, position: tuple[float, ...], yaw: float) -> tuple[float, ...]:
    """The time to be within 5 cm for good, and the worst errors of the last 2 s."""
    target, start = PoseStamped(), relay.track[-1][0]
    fill(target.pose.position, position)
    fill(target.pose.orientation, (0.0, 0.0, sin(yaw / 2), cos(yaw / 2)))
    targets.publish(target)
    relay.until(lambda: relay.track[-1][0] > start + LEG)
    errors = [(t - start, dist(p, position), abs(wrap(y - yaw))) for t, p, y in relay.track[:]]
    _, distances, angles = zip(*(row for row in errors if row[0] > LEG - 2.0), strict=True)
    return max(t for t, distance, _ in errors if distance > WITHIN), max(distances), max(angles)


def fly(model: str, namespace: str, folder: Path) -> list[tuple[float, ...]]:
    world, file = Path(__file__).with_name(f"{model}.sdf"), folder / f"{model}.yaml"
    if pid_thrust(["import", str(world), "-o", str(file)]):
        sys.exit(2)
    vehicle, keys = Vehicle.load(file), [f"vehicle:={file}", "use_sim_time:=true"]
    if vehicle.output.thrust.message == "actuators":  # There is no wheel of actuator_msgs.
        keys.append("output.thrust.message:=float64_array")
    controller = node_command("controller", namespace, *(w for key in keys for w in ("-p", key)))
    commands = [controller, ["gz", "sim", "-s", "-r", "-v", "1", str(world)]]
    processes, relay = [subprocess.Popen(c) for c in commands], Relay(namespace, model, vehicle)
    try:
        targets = relay.create_publisher(PoseStamped, "target/pose", 1)
        arm(relay)
        relay.until(targets.get_subscription_count)
        return [leg(relay, targets, *target) for target in TARGETS[model]]
    finally:
        relay.close()
        stop_all(processes)


def main() -> int:
    os.environ.update(GZ_IP="127.0.0.1", GZ_PARTITION=secrets.token_hex(4))
    with tempfile.TemporaryDirectory() as folder:
        namespace = isolate(folder)
        rclpy.init(args=[])
        flown = {model: fly(model, namespace, Path(folder)) for model in sys.argv[1:] or TARGETS}
        rclpy.shutdown()
    rows = [(model, *figures) for model, legs in flown.items() for figures in legs]
    for model, settled, distance, angle in rows:
        print(f"{model}: within 5 cm after {settled:.1f} s; ends within", end=" ")
        print(f"{1000 * distance:.1f} mm and {degrees(angle):.2f}°")
    return int(any(distance > WITHIN for _, _, distance, _ in rows))


if __name__ == "__main__":
    sys.exit(main())
