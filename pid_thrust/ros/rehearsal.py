"""`sim.loop.fly`, but with the plant and the controller as real nodes in processes of their own."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool

from pid_thrust.config.vehicle import Vehicle
from pid_thrust.files.atomic import write_text
from pid_thrust.ros.isolation import isolate, node_command, stop_all
from pid_thrust.ros.messages import fill, seconds, state_of
from pid_thrust.ros.node import RELIABLE, STREAM
from pid_thrust.sim.flight import Flight, Recorder, Script

_PATIENCE = 60.0


class NodeFailed(RuntimeError):
    """A node died or did not answer. The message ends with what the nodes printed."""


def fly_over_ros(
    file: Path, overlay: Mapping[str, Any], script: Script, params: Sequence[str] = ()
) -> Flight:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        namespace = isolate(str(folder))
        write_text(folder / "overlay.yaml", json.dumps(overlay))
        files = {"vehicle": str(file), "params": [str(folder / "overlay.yaml"), *params]}
        arguments = [word for k, v in files.items() for word in ("-p", f"{k}:={json.dumps(v)}")]
        log = stack.enter_context((folder / "nodes.log").open("w+"))
        processes: list[subprocess.Popen[bytes]] = []
        stack.callback(stop_all, processes)
        for name in ("controller", "plant"):
            command = node_command(name, namespace, *arguments)
            processes.append(subprocess.Popen(command, stdout=log, stderr=log))

        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.try_shutdown)
        operator = _Operator(namespace, Vehicle.load(file, overlay), script, processes)
        stack.callback(operator.destroy_node)
        try:
            return operator.fly()
        except NodeFailed as error:
            raise NodeFailed(f"{error}. The nodes said:\n{Path(log.name).read_text()}") from None


class _Operator(Node):
    """Arms the controller, sends it the script's targets, and records what comes back."""

    def __init__(
        self,
        namespace: str,
        vehicle: Vehicle,
        script: Script,
        processes: list["subprocess.Popen[bytes]"],
    ) -> None:
        super().__init__("operator", namespace=namespace)
        self._script, self._processes = script, processes
        self._recorder = Recorder(vehicle)
        self._latest = {name: [0.0] * len(vehicle.thrusters) for name in ("forces", "angles")}
        self._start: float | None = None
        self._armed = self._heard = self._done = False
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)
        self._arm = self.create_client(SetBool, "arm")
        self._target = self.create_publisher(PoseStamped, "target/pose", RELIABLE)
        self.create_subscription(Odometry, "odom", self._on_odometry, STREAM)
        for name in self._latest:
            keep = partial(self._keep, name)
            self.create_subscription(Float64MultiArray, f"thrusters/{name}", keep, STREAM)

    def fly(self) -> Flight:
        self._until("the controller did not start", self._arm.service_is_ready)
        self._until("the controller did not start", self._target.get_subscription_count)
        self._until("the controller would not arm", self._try_to_arm)
        self._armed = True
        while not self._done:
            self._heard = False
            self._until("the plant sent no odometry", lambda: self._heard)
        return self._recorder.flight()

    def _try_to_arm(self) -> bool:
        call = self._arm.call_async(SetBool.Request(data=True))
        self._spinner.spin_until_future_complete(call, timeout_sec=1.0)
        return bool(call.done() and call.result().success)

    def _until(self, complaint: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            if any(process.poll() is not None for process in self._processes):
                raise NodeFailed("a node stopped by itself")
            if time.monotonic() > deadline:
                raise NodeFailed(complaint)
            self._spinner.spin_once(timeout_sec=0.05)

    def _keep(self, name: str, message: Float64MultiArray) -> None:
        self._latest[name] = message.data.tolist()

    def _on_odometry(self, message: Odometry) -> None:
        self._heard = True
        if not self._armed or self._done:
            return
        if self._start is None:
            self._start = seconds(message.header.stamp)
        t, state, legs = (
            seconds(message.header.stamp) - self._start,
            state_of(message),
            self._recorder.legs,
        )
        target = self._script(t, state)
        if target is None:
            self._done = True
            return
        if not legs or target is not legs[-1].target:
            self._recorder.aim(t, target)
            pose = PoseStamped(header=message.header)
            fill(pose.pose.position, target.position)
            fill(pose.pose.orientation, target.orientation)
            self._target.publish(pose)
        self._recorder.add(t, state, self._latest["forces"], self._latest["angles"])
