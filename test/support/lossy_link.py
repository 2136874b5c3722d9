"""Four vehicles whose plants and controllers are in two network namespaces, over a poor link.

Run it under `unshare --net`. It is the plants' side, and prints what it saw as JSON. The link is a
TAP device on each side and a relay between them, since kernels often lack netem.
"""

import fcntl
import json
import os
import random
import select
import struct
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from math import hypot

NAMES = {"a": "bluerov2_heavy", "b": "bluerov2", "c": "bluerov2_heavy", "d": "bluerov2"}
SETTINGS = ["odometry.rate:=25.0", "odometry.delay:=0.04", "plant.current:=[0.1,0.0,0.0]", "plant.position_noise:=0.001"]  # fmt: skip
TUNSETIFF, TAP_WITHOUT_HEADER = 0x400454CA, 0x1002


class Relay(threading.Thread):
    def __init__(self, far_pid):
        super().__init__(daemon=True)
        self.loss, self.passed, self.dropped = 0.0, 0, 0
        self.ends = [os.open("/dev/net/tun", os.O_RDWR) for _ in range(2)]
        for i, end in enumerate(self.ends):
            fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH", b"tap%d" % i, TAP_WITHOUT_HEADER))
        subprocess.run(["ip", "link", "set", "tap1", "netns", str(far_pid)], check=True)
        for i, side in enumerate([[], inside(far_pid)]):
            for words in ("link set lo up", f"addr add 192.0.2.{i + 1}/24 dev tap{i}", f"link set tap{i} up", f"route add default dev tap{i}"):  # fmt: skip
                subprocess.run([*side, "ip", *words.split()], check=True)

    def run(self):
        chance = random.Random(0)
        while True:
            for end in select.select(self.ends, [], [])[0]:
                frame = os.read(end, 65536)
                if chance.random() < self.loss:
                    self.dropped += 1
                else:
                    self.passed += os.write(self.ends[end == self.ends[0]], frame) > 0


def inside(pid):
    return ["nsenter", f"--net=/proc/{pid}/ns/net"]


def main(stack):
    links = subprocess.run(["ip", "-o", "link", "show", "up"], capture_output=True, check=True)
    assert not links.stdout, "run this in a network namespace of its own"
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    from pid_thrust.ros.isolation import isolate, node_command, stop_all

    isolate(folder)
    os.environ.pop("ROS_LOCALHOST_ONLY", None)
    # Shared memory would go round the link.
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET", FASTDDS_BUILTIN_TRANSPORTS="UDPv4")
    processes = [subprocess.Popen(["unshare", "--net", "sleep", "600"])]
    stack.callback(stop_all, processes)
    far = processes[0].pid
    while os.readlink(f"/proc/{far}/ns/net") == os.readlink("/proc/self/ns/net"):
        time.sleep(0.01)
    (relay := Relay(far)).start()
    for name, vehicle in NAMES.items():
        arguments = [word for pair in [f"vehicle:={vehicle}", *SETTINGS] for word in ("-p", pair)]
        for node, side in (("plant", []), ("controller", inside(far))):
            with open(f"{folder}/{name}.{node}", "w") as log:
                command = [*side, *node_command(node, f"/{name}", *arguments)]
                processes.append(subprocess.Popen(command, stdout=log, stderr=log))
    return watch(relay, folder)


def watch(relay, folder):
    import rclpy
    from nav_msgs.msg import Odometry
    from std_srvs.srv import SetBool

    from pid_thrust.ros.messages import xyz

    rclpy.init(args=[])
    node, places = rclpy.create_node("watcher"), {}
    for name in NAMES:
        node.create_subscription(Odometry, f"/{name}/odom", lambda m, name=name: places.update({name: xyz(m.pose.pose.position)}), 1)  # fmt: skip

    def spin(duration, since=None):
        """Returns the furthest that any vehicle was from `since`."""
        end, worst = time.monotonic() + duration, 0.0
        while time.monotonic() < end:
            rclpy.spin_once(node, timeout_sec=0.05)
            worst = max([worst, *(hypot(*(a - b for a, b in zip(places[n], since[n], strict=True))) for n in since or ())])  # fmt: skip
        return worst

    def modes():
        said = {name: open(f"{folder}/{name}.controller").read() for name in NAMES}  # noqa: SIM115
        return [
            max(("autonomous", "failsafe", "disarmed"), key=text.rfind) for text in said.values()
        ]

    clients, deadline = (
        [node.create_client(SetBool, f"/{name}/arm") for name in NAMES],
        time.monotonic() + 90,
    )
    while (
        modes() != ["autonomous"] * 4
        or len(places) < 4
        or not all(c.service_is_ready() for c in clients)
    ):
        assert time.monotonic() < deadline, "the controllers did not arm"
        for client in clients:
            client.call_async(SetBool.Request(data=True))
        spin(1.0)
    spin(6.0)
    station, seen = dict(places), {}
    relay.loss, relay.passed, relay.dropped = 0.05, 0, 0
    seen["held within"], seen["lost"] = (
        spin(8.0, station),
        relay.dropped / (relay.passed + relay.dropped),
    )
    relay.loss = 1.0
    seen["drifted"], seen["apart"] = spin(4.0, station), modes()
    relay.loss = 0.05
    spin(10.0)
    seen["back within"], seen["together"] = spin(1.0, station), modes()
    return seen


if __name__ == "__main__":
    with ExitStack() as stack:
        json.dump(main(stack), sys.stdout)
