"""The plant and controller nodes, taking turns."""

import signal

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from pytest import approx
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from pid_thrust import Plant, Vehicle
from pid_thrust.ros.messages import seconds, xyz
from pid_thrust.ros.node import RELIABLE
from support.ros import Bench


class Pair:
    """A plant and a controller in lockstep, paused after half a second."""

    def __init__(self, bench, **parameters):
        self.bench, self.answers = bench, bench.record(JointState, "lockstep/command")
        self.odometry = bench.record(Odometry, "odom")
        self._orders = bench.create_publisher(String, "target/order", RELIABLE)
        parameters |= {"plant.lockstep": True, "plant.pause_at": 0.5}
        self.plant, self.controller = (
            bench.start(n, **parameters) for n in ("plant", "controller")
        )
        self.reach(0.5)

    @property
    def time(self):
        return seconds(self.answers[-1].header.stamp) if self.answers else 0.0

    def reach(self, t):
        self.bench.until(lambda: self.time > t - 1e-6)

    def resume(self, until):
        assert self.bench.set("plant", "plant.pause_at", until).successful

    def order(self, text):
        self.bench.until(self._orders.get_subscription_count)
        self._orders.publish(String(data=text))
        assert self._orders.wait_for_all_acked(Duration(seconds=20))


def fly(folder, parameters, stall):
    """The forces by time. `stall` stops the controller on the way, for longer than any timeout."""
    folder.mkdir()
    bench = Bench(folder)
    try:
        pair = Pair(bench, vehicle="bluerov2_heavy", **parameters)
        bench.arm()
        pair.order("target: {position: [1, 0, -1], yaw: 1}")
        pair.resume(6.0)
        if stall:
            pair.reach(1.0)
            pair.controller.send_signal(signal.SIGSTOP)
            bench.wait(0.7)
            pair.controller.send_signal(signal.SIGCONT)
        pair.reach(6.0)
        assert pair.time == approx(6.0)
        return {seconds(answer.header.stamp): list(answer.effort) for answer in pair.answers}
    finally:
        bench.close()


@pytest.mark.parametrize(
    "parameters",
    [
        {"plant.preset": "pool", "plant.link.loss": 0.1, "plant.link.jitter": 0.01},
        pytest.param({"odometry.rate": 100}, marks=pytest.mark.exhaustive),
        pytest.param(
            {"plant.preset": "sea", "odometry.source": "imu"}, marks=pytest.mark.exhaustive
        ),
    ],
)
def test_a_run_repeats_to_the_last_bit_however_the_nodes_are_scheduled(
    domain, tmp_path, parameters
):
    parameters = {"odometry.rate": 30} | parameters
    first, second = (fly(tmp_path / str(stall), parameters, stall) for stall in (False, True))
    heard = sorted(first.keys() & second.keys())
    assert heard[-1] == approx(6.0) and np.abs(list(first.values())).max() > 5
    assert [first[t] for t in heard] == [second[t] for t in heard]


@pytest.mark.exhaustive
def test_it_outruns_real_time_and_publishes_what_the_python_plant_gives(bench):
    """The bench waits 40 s at most, and this is 100 s of the plant's time."""
    keys = {"odometry.rate": 2, "odometry.world": "ned", "plant.preset": "sea"}
    pair = Pair(bench, vehicle="otter", **keys)
    bench.until(lambda: bench.count_publishers("odom"))
    pair.resume(100.0)
    pair.reach(100.0)
    plant, expected = Plant(Vehicle.load("otter", keys)), {}
    for _ in range(200):
        plant.step(0.5)
        if state := plant.receive():
            expected[round(state.stamp, 6)] = state, plant.covariance
    bench.until(lambda: pair.odometry)
    message = pair.odometry[-1]
    state, covariance = expected[round(seconds(message.header.stamp), 6)]
    x, y, _ = state.position
    assert xyz(message.pose.pose.position) == (y, x, 0)
    assert message.pose.covariance[::7].tolist() == [*covariance.position, *covariance.attitude]
    assert message.twist.covariance[::7].tolist() == [*covariance.velocity, *covariance.rate]
    assert covariance.position[0] > 0.1**2
