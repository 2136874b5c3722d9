"""A node that starts the package's nodes as real processes and talks to them over DDS."""

import re
import secrets
import subprocess
import time

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, WrenchStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool

from pid_thrust.ros.isolation import node_command, stop_all
from pid_thrust.ros.messages import fill
from pid_thrust.ros.node import RELIABLE
from pid_thrust.ros.side_jobs import SideJob


def odometry(position=(0, 0, 0), orientation=(0, 0, 0, 1)):
    message = Odometry(child_frame_id="hull")
    message.header.frame_id = "map"
    fill(message.pose.pose.position, position)
    fill(message.pose.pose.orientation, orientation)
    return message


def pose(position, orientation=(0, 0, 0, 1), frame=""):
    message = PoseStamped()
    message.header.frame_id = frame
    fill(message.pose.position, position)
    fill(message.pose.orientation, orientation)
    return message


def wrench(force, torque=(0, 0, 0), frame=""):
    message = WrenchStamped()
    message.header.frame_id = frame
    fill(message.wrench.force, force)
    fill(message.wrench.torque, torque)
    return message


class Bench(Node):
    def __init__(self, folder):
        super().__init__("bench", namespace=f"/test_{secrets.token_hex(4)}")
        self.folder, self.processes = folder, []
        self.spinner = SingleThreadedExecutor()
        self.spinner.add_node(self)

    def start(
        self, node, *arguments, under="", stdin=None, log="nodes.log", program=(), **parameters
    ):
        """`program` stands in for `python -m NODE`."""
        pairs = [word for key, value in parameters.items() for word in ("-p", f"{key}:={value}")]
        with (self.folder / log).open("a") as file:
            command = node_command(node, self.get_namespace() + under, *map(str, arguments), *pairs)
            command[:3] = program or command[:3]
            self.processes.append(subprocess.Popen(command, stdin=stdin, stdout=file, stderr=file))
        return self.processes[-1]

    def side_job(self, what):
        return SideJob(what, self.get_logger().warning)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    @property
    def log(self):
        return (self.folder / "nodes.log").read_text()

    def record(self, kind, topic):
        """A list that fills with the topic's messages."""
        messages = []
        self.create_subscription(kind, topic, messages.append, QoSProfile(depth=100))
        return messages

    def forces(self):
        rows = []
        keep = lambda message: rows.append(list(message.data))  # noqa: E731
        self.create_subscription(Float64MultiArray, "thrusters/forces", keep, QoSProfile(depth=100))
        return rows

    def stream(self, topic, message, qos=RELIABLE, period=0.01, alive=False):
        """Keep publishing a message, which can be changed meanwhile. Returns the timer.

        Odometry that is `alive` changes a little each time, and so is not taken for frozen.
        """
        publisher = self.create_publisher(type(message), topic, qos)

        def publish():
            if alive:
                message.pose.pose.position.y += 1e-12
            publisher.publish(message)

        return self.create_timer(period, publish)

    def send(self, topic, message):
        publisher = self.create_publisher(type(message), topic, RELIABLE)
        self.until(publisher.get_subscription_count)
        publisher.publish(message)

    def until(self, condition, timeout=40.0):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, f"timed out; the nodes said:\n{self.log}"
            self.spinner.spin_once(timeout_sec=0.02)

    def wait(self, duration):
        end = time.monotonic() + duration
        self.until(lambda: time.monotonic() > end)

    def call(self, kind, name, request):
        client = self.create_client(kind, name)
        self.until(client.service_is_ready)
        for _ in range(10):  # A reply is lost if the server has not yet discovered the client.
            future = client.call_async(request)
            self.spinner.spin_until_future_complete(future, timeout_sec=3.0)
            if future.done():
                return future.result()
        raise AssertionError(f"{name} did not answer; the nodes said:\n{self.log}")

    def status(self, under=""):
        """A function that gives the controller's latest diagnostics, its message among them."""
        latest, name = {}, f"{self.get_namespace()}{under}/controller"

        def keep(array):
            if (status := array.status[0]).name == name:
                latest.update(
                    {pair.key: pair.value for pair in status.values}, message=status.message
                )

        self.create_subscription(DiagnosticArray, "/diagnostics", keep, QoSProfile(depth=100))
        return lambda key="message": latest.get(key, "")

    def set_armed(self, armed):
        return self.call(SetBool, "arm", SetBool.Request(data=armed))

    def arm(self):
        self.until(lambda: self.set_armed(True).success)

    def set(self, node, name, value):
        return self.set_all(node, {name: value})[0]

    def set_all(self, node, values):
        messages = [Parameter(key, value=value).to_parameter_msg() for key, value in values.items()]
        request = SetParameters.Request(parameters=messages)
        return self.call(SetParameters, f"{node}/set_parameters", request).results

    def get(self, node, name):
        request = GetParameters.Request(names=[name])
        return self.call(GetParameters, f"{node}/get_parameters", request).values[0].double_value

    def close(self):
        stop_all(self.processes)
        self.spinner.shutdown()
        self.destroy_node()
        assert not self.processes or not re.search("Traceback|: unexpected ", self.log), self.log
