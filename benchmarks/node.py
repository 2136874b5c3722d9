"""The controller node beside a bare relay, from odometry to command; and its memory."""

import argparse
import subprocess
import sys
import tempfile
from math import sin
from pathlib import Path
from time import perf_counter, sleep

import numpy as np
import psutil
import rclpy
from common import print_setting, print_table, rounded
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool

from pid_thrust import Vehicle
from pid_thrust.ros.isolation import isolate, node_command, stop_all
from pid_thrust.ros.node import RELIABLE


class Probe:
    """Starts one of the two, sends it odometry, and waits for the last message of its answer."""

    def __init__(self, name: str, namespace: str, everything: bool) -> None:
        namespace = f"{namespace}/{name}_{everything}"
        command = node_command("controller", namespace, "-p", "vehicle:=bluerov2_heavy")
        if name == "relay":
            relay = [
                sys.executable,
                str(Path(__file__).with_name("relay.py")),
                *["--all"] * everything,
            ]
            command = [*relay, "--ros-args", "-r", f"__ns:={namespace}"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self._node = rclpy.create_node("probe", namespace=namespace)
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self._node)
        self._odometry, self._sent, self._answered = Odometry(), 0, False
        self._publisher = self._node.create_publisher(Odometry, "odom", RELIABLE)
        topics = {"thrusters/forces": Float64MultiArray, "thrusters/angles": Float64MultiArray}
        if everything:
            each = [f"thrusters/{n}/wrench" for n in Vehicle.load("bluerov2_heavy").thruster_names]
            topics |= dict.fromkeys([*each, "wrench/requested", "wrench/achieved"], WrenchStamped)
        awaited = "wrench/achieved" if everything else "thrusters/forces"
        self._node.create_subscription(topics.pop(awaited), awaited, self._on_answer, RELIABLE)
        # The rest have a listener that never spins, so that reading them is not timed.
        self._idle = rclpy.create_node("idle", namespace=namespace)
        for topic, kind in topics.items():
            self._idle.create_subscription(kind, topic, print, RELIABLE)
        while not self._publisher.get_subscription_count():
            sleep(0.1)
        sleep(2.0)
        if name != "relay":
            self._arm()

    def round_trip(self) -> float:
        self._sent += 1
        self._odometry.pose.pose.position.x = 0.05 * sin(self._sent / 50)
        self._answered, start = False, perf_counter()
        self._publisher.publish(self._odometry)
        while not self._answered and perf_counter() < start + 1.0:
            self._spinner.spin_once(timeout_sec=1.0)
        return 1e6 * (perf_counter() - start)

    def paced(self, count: int) -> list[float]:
        """At 100 Hz. The first few are dropped, which take up what was sent during the pause."""
        times = []
        for _ in range(count + 5):
            sleep(0.009)
            self._spinner.spin_once(timeout_sec=0.0)
            times.append(self.round_trip())
        return times[5:]

    def _on_answer(self, _: object) -> None:
        self._answered = True

    def _arm(self) -> None:
        client = self._node.create_client(SetBool, "arm")
        client.wait_for_service()
        for _ in range(10):
            self.paced(1)
            call = client.call_async(SetBool.Request(data=True))
            self._spinner.spin_until_future_complete(call, timeout_sec=1.0)
            if call.done() and call.result().success:
                return
        raise RuntimeError("the controller would not arm")


def latency(namespace: str, everything: bool) -> list[str]:
    probes: list[Probe] = []
    try:
        probes.extend(Probe(name, namespace, everything) for name in ("controller", "relay"))
        rounds = [[probe.paced(30) for probe in probes] for _ in range(30)]
    finally:
        stop_all(probe.process for probe in probes)
    ours, relay = np.median(rounds, axis=(0, 2))
    return [
        "all twelve" if everything else "the two arrays",
        rounded(ours),
        rounded(relay),
        f"{ours / relay:.2f}",
    ]


def memory(namespace: str, steps: int) -> list[str]:
    probe, sizes = Probe("memory", namespace, everything=False), []
    try:
        for _ in range(10):
            for _ in range(steps // 10):
                probe.round_trip()
            sizes.append(f"{psutil.Process(probe.process.pid).memory_info().rss / 1e6:.1f}")
    finally:
        stop_all([probe.process])
    return ["Resident memory (MB)", sizes[0], sizes[4], sizes[-1]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000, help="for the memory; 0 skips it")
    steps = parser.parse_args().steps
    print_setting()
    with tempfile.TemporaryDirectory() as folder:
        namespace = isolate(folder)
        rclpy.init(args=[])
        header = ["Topics with a listener", "Controller p50 (µs)", "Relay p50 (µs)", "Ratio"]
        print_table(header, [latency(namespace, everything) for everything in (False, True)])
        if steps:
            header = ["After steps", *(f"{steps * tenths // 10:,}" for tenths in (1, 5, 10))]
            print_table(header, [memory(namespace, steps)])
        rclpy.shutdown()


if __name__ == "__main__":
    main()
