"""The released nodes' topics, services and parameters, read from running processes."""
# ruff: noqa: E402

import json
import os
import re
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import pytest

rclpy = pytest.importorskip("rclpy")

from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import parameter_value_to_python

from pid_thrust.ros.isolation import isolate, node_command, stop_all

BOAT = f"vehicle:={Path(__file__).with_name('v1') / 'files/boat.yaml'}"
EXTRAS = ["curve.table:=t200", "battery.voltage:=16.0", "allocation.goals:=[tow]"]
DRIVER = ["output.thrust.message:=uint16_array", "output.thrust.topic:=pwm"]
RATES = ["vehicle:=x500", "params:=px4"]

# The node and its parameters. Between them, the cases turn on every optional topic.
CASES = {
    "controller": ("controller", [BOAT]),
    "controller_with_extras": ("controller", [BOAT, *EXTRAS, *DRIVER, "odometry.source:=imu"]),
    "controller_on_rates": ("controller", ["vehicle:=x500", "output.level:=rates", "odometry.rate:=20.0"]),
    "allocator": ("allocator", [BOAT, *EXTRAS]),
    "guard": ("guard", [BOAT, *EXTRAS, *DRIVER]),
    "plant": ("plant", [BOAT, "odometry.source:=imu", "plant.publish_clock:=true"]),
    "mavlink": ("mavlink", [*RATES, "mavlink.vision:=true", "mavlink.connection:=udpout:127.0.0.1:{port}"]),
    **{node: (node, []) for node in ("arm", "ball", "pid", "teleop", "turret")},
}  # fmt: skip
OF_EVERY_NODE = re.compile(r"/(rosout|parameter_events|tf|tf_static)$|_parameter|type_description")


@contextmanager
def running(node, parameters, folder):
    """Start a node on loopback. Gives a `Probe` of it, and leaves the environment as it was."""
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ))
        namespace = isolate(str(folder))
        autopilot = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))  # Stays silent.
        autopilot.bind(("127.0.0.1", 0))
        port = autopilot.getsockname()[1]
        words = [word for pair in parameters for word in ("-p", pair.replace("{port}", str(port)))]
        log = stack.enter_context((folder / "node.log").open("w"))
        process = subprocess.Popen(node_command(node, namespace, *words), stdout=log, stderr=log)
        stack.callback(stop_all, [process])
        context = rclpy.Context()
        context.init(args=[], initialize_logging=False)
        stack.callback(context.shutdown)
        probe = Probe(context, node, namespace, process, folder / "node.log")
        stack.callback(probe.close)
        yield probe


class Probe:
    def __init__(self, context, name, namespace, process, log):
        self.name, self.namespace, self.process, self.log = name, namespace, process, log
        self.node = rclpy.create_node("probe", context=context, enable_rosout=False)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)

    def close(self):
        self.executor.shutdown()
        self.node.destroy_node()

    def call(self, kind, service, **request):
        client = self.node.create_client(kind, f"{self.namespace}/{self.name}/{service}")
        deadline = time.monotonic() + 60.0
        while self.process.poll() is None and time.monotonic() < deadline:
            if client.wait_for_service(0.1):
                future = client.call_async(kind.Request(**request))
                # A reply is lost if the server has not yet discovered the client.
                self.executor.spin_until_future_complete(future, timeout_sec=3.0)
                if future.done():
                    return future.result()
        raise AssertionError(f"{service} did not answer; the node said:\n{self.log.read_text()}")

    def parameters(self):
        """Each parameter's value, and whether it is live. An answer means that set-up is over."""
        names = self.call(ListParameters, "list_parameters").result.names
        values = self.call(GetParameters, "get_parameters", names=names).values
        about = self.call(DescribeParameters, "describe_parameters", names=names).descriptors
        return {
            name: (parameter_value_to_python(value), not descriptor.read_only)
            for name, value, descriptor in zip(names, values, about, strict=True)
        }

    def graph(self):
        roles = {
            "subscribes": self.node.get_subscriber_names_and_types_by_node,
            "publishes": self.node.get_publisher_names_and_types_by_node,
            "serves": self.node.get_service_names_and_types_by_node,
            "calls": self.node.get_client_names_and_types_by_node,
        }
        found = {}
        for role, ask in roles.items():
            for name, kinds in ask(self.name, self.namespace):
                if not OF_EVERY_NODE.search(name):
                    relative = name.removeprefix(f"{self.namespace}/")
                    found.setdefault(f"{role} {kinds[0]}", []).append(relative)
        return found


def facts_of(parameters, with_values):
    """A line for each section: its keys, any values, and a `*` after those that are live."""
    found = {}
    for name, (value, live) in sorted(parameters.items()):
        section, _, key = name.rpartition(".")
        # The model gives the gains, and may learn to give better ones.
        if with_values and not name.startswith(("gains.", "vehicle")):
            key += f"={json.dumps(value, default=list)}"
        key = re.sub(r"\d+\.\d{7,}", lambda number: f"{float(number[0]):.6g}", key)
        found.setdefault(f"parameters {section}".strip(), []).append(key + "*" * live)
    return found


def kept(released, today):
    return today in (released, f"{released}*")  # A key may become live.


@pytest.mark.parametrize("case", CASES)
def test_a_node_keeps_its_topics_services_and_parameters(case, assert_kept, tmp_path):
    node, given = CASES[case]
    if node == "mavlink" and not find_spec("pymavlink"):
        pytest.skip("pymavlink is not installed")
    with running(node, given, tmp_path) as probe:
        parameters = probe.parameters()
        # The controller shows the vehicle's defaults for all the nodes that load a vehicle.
        facts = facts_of(parameters, with_values=case == "controller" or not given)
        deadline = time.monotonic() + 10.0
        while True:  # Discovery brings the topics one by one.
            try:
                return assert_kept(f"nodes/{case}", probe.graph() | facts, kept)
            except (AssertionError, rclpy.node.NodeNameNonExistentError):
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
