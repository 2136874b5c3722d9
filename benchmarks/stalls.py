"""The longest gap between the controller node's commands, while it is given slow work."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

import numpy as np
import rclpy
from changes import helix, vehicles
from common import print_setting, print_table
from geometry_msgs.msg import PoseStamped, WrenchStamped
from nav_msgs import msg as nav
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import SetBool, Trigger

from pid_thrust import Autopilot, Plant, Vehicle
from pid_thrust.ros.isolation import isolate, node_command, stop_all
from pid_thrust.ros.messages import fill, fill_odometry, seconds
from pid_thrust.ros.node import RELIABLE
from pid_thrust.tuning.rewrite import parameter_file

_PERIOD, _REPEATS = 0.01, 5


class Rig:
    """The controller in its own process, flying a plant that this one steps at 100 Hz.

    Commands are timed by the stamps that the controller puts on `wrench/achieved`.
    """

    def __init__(self, vehicle: Vehicle, namespace: str, folder: Path) -> None:
        values = vehicle.values()
        given = {key: values[key] for key in vehicle.given} | {"tuning.folder": str(folder)}
        (file := folder / "vehicle.yaml").write_text(parameter_file(given))
        command = node_command("controller", namespace, "-p", f"vehicle:={file}")
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        self._plant, self._odometry = Plant(vehicle), nav.Odometry()
        self._node = node = rclpy.create_node("rig", namespace=namespace)
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(node)
        self.commands: list[tuple[float, bool]] = []
        self.sent: list[float] = []
        node.create_subscription(
            WrenchStamped, "wrench/achieved", self._on_wrench, QoSProfile(depth=99)
        )
        node.create_subscription(Float64MultiArray, "thrusters/forces", self._on_forces, RELIABLE)
        node.create_timer(_PERIOD, self._tick)
        topics = {"odom": nav.Odometry, "target/path": nav.Path, "target/order": String}
        topics["battery"] = BatteryState
        self.topics = {name: node.create_publisher(t, name, RELIABLE) for name, t in topics.items()}
        services = {"arm": SetBool, "emergency_stop": SetBool, "save_gains": Trigger}
        services["controller/set_parameters"] = SetParameters
        self._clients = {name: node.create_client(kind, name) for name, kind in services.items()}

    def start(self) -> None:
        while not all(client.service_is_ready() for client in self._clients.values()):
            assert self.process.poll() is None, "the controller did not start"
            sleep(0.1)
        self.spin(3.0)
        self.call("arm", SetBool.Request(data=True))
        self.spin(1.0)

    def now(self) -> float:
        return float(self._node.get_clock().now().nanoseconds * 1e-9)

    def spin(self, duration: float) -> None:
        end = perf_counter() + duration
        while perf_counter() < end:
            self._spinner.spin_once()

    def call(self, name: str, request: Any) -> None:
        future = self._clients[name].call_async(request)
        while not future.done():
            self._spinner.spin_once()
        answer = future.result()
        results = getattr(answer, "results", [])
        assert getattr(answer, "success", True) and all(r.successful for r in results), answer

    def set(self, values: dict[str, Any]) -> None:
        messages = [Parameter(key, value=value).to_parameter_msg() for key, value in values.items()]
        self.call("controller/set_parameters", SetParameters.Request(parameters=messages))

    def _tick(self) -> None:
        self._plant.step(_PERIOD)
        fill_odometry(self._odometry, self._plant.odometry())
        self.sent.append(self.now())
        self.topics["odom"].publish(self._odometry)

    def _on_forces(self, message: Float64MultiArray) -> None:
        self._plant.command(message.data)

    def _on_wrench(self, message: WrenchStamped) -> None:
        force = message.wrench.force
        self.commands.append((seconds(message.header.stamp), any((force.x, force.y, force.z))))


def path(poses: int) -> bytes:
    message = nav.Path(poses=[PoseStamped() for _ in range(poses)])
    for stamped, point in zip(message.poses, helix(poses), strict=True):
        fill(stamped.pose.position, point)
    return bytes(serialize_message(message))


def loads(rig: Rig, vehicle: Vehicle) -> dict[str, Callable[[int], object]]:
    """Each is given a number that is new every time, so that it really changes something."""
    gains, long, longest = Autopilot(vehicle).gains, path(5000), path(20_000)
    health = f"thrusters.{vehicle.thruster_names[0]}.health"

    def send_path(raw: bytes) -> None:
        rig.topics["target/order"].publish(String(data="hold: true"))
        rig.topics["target/path"].publish(raw)

    return {
        "nothing": lambda n: None,
        "a path of 5,000 poses": lambda n: send_path(long),
        "a path of 20,000 poses": lambda n: send_path(longest),
        f"all {len(gains)} gains": lambda n: rig.set(
            {k: g * (1 - n / 1e3) for k, g in gains.items()}
        ),
        "a voltage change": lambda n: rig.topics["battery"].publish(
            BatteryState(voltage=15.0 + n % 2)
        ),
        "a health change": lambda n: rig.set({health: 1.0 - n % 2 / 10}),
        "`save_gains`": lambda n: rig.call("save_gains", Trigger.Request()),
        "recording": lambda n: rig.set({"tuning.record": True}),
    }


def gaps(rig: Rig, load: Callable[[], object], duration: float) -> list[float]:
    """The longest between two commands, and between two of the rig's own odometry messages."""
    rig.spin(0.1)
    del rig.commands[:-1], rig.sent[:-1]
    load()
    rig.spin(duration)
    return [np.diff([t for t, _ in rig.commands]).max(), np.diff(rig.sent).max()]


def stop(rig: Rig) -> list[float]:
    """From the call to the first command of zero."""
    rig.topics["target/order"].publish(String(data="target: {velocity: [0.2, 0, 0]}"))
    rig.spin(0.5)
    assert rig.commands[-1][1], "it was not thrusting"
    called = rig.now()
    rig.call("emergency_stop", SetBool.Request(data=True))
    rig.spin(0.2)
    stopped = next(t for t, thrusting in rig.commands if t > called and not thrusting)
    rig.call("emergency_stop", SetBool.Request(data=False))
    rig.call("arm", SetBool.Request(data=True))
    return [stopped - called]


def row(name: str, trials: list[list[float]]) -> list[str]:
    periods = np.array(trials) / _PERIOD
    figures = [np.median(periods[:, 0]), *periods.max(axis=0)]
    return [name, *(f"{figure:.2f}" for figure in figures), ""][:4]


def table(rig: Rig, vehicle: Vehicle, autotune: bool) -> list[list[str]]:
    work, numbers, rows = loads(rig, vehicle), count(1), []
    rig.start()
    for name, load in work.items():
        trials = [gaps(rig, partial(load, next(numbers)), 1.0) for _ in range(_REPEATS)]
        rows.append(row(name, trials))
    rows.append(row("an emergency stop, from its call", [stop(rig) for _ in range(_REPEATS)]))
    if autotune:
        order = String(data="mode: autotune")
        rig.spin(5.0)
        trial = gaps(rig, lambda: rig.topics["target/order"].publish(order), 80.0)
        rows.append(row("autotune, with its log and its fit", [trial]))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autotune", action="store_true", help="add a run on the first vehicle")
    autotune = parser.parse_args().autotune
    print_setting()
    with tempfile.TemporaryDirectory() as folder:
        namespace = isolate(folder)
        rclpy.init(args=[])
        for i, (name, vehicle) in enumerate(vehicles().items()):
            rig = Rig(vehicle, f"{namespace}/v{i}", Path(folder))
            try:
                rows = table(rig, vehicle, autotune and not i)
            finally:
                stop_all([rig.process])
            assert not autotune or any(Path(folder).glob("*autotune*.csv")), "autotune was aborted"
            print_table([name, "Longest gap (periods): median", "worst", "Worst in odometry"], rows)
        rclpy.shutdown()


if __name__ == "__main__":
    main()
