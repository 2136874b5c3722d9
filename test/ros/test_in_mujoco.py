"""The controller node, with no gains given, flies a vehicle that MuJoCo moves."""

from math import cos, sin

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from pytest import approx
from rosgraph_msgs.msg import Clock

from pid_thrust import State, Vehicle
from pid_thrust.geometry import Rotation, yaw_of
from pid_thrust.ros.messages import fill_odometry, stamp_of
from support.ros import odometry, pose

mujoco = pytest.importorskip("mujoco", reason="MuJoCo is not installed")
pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "duration"),
    [("x500", 6.0), pytest.param("astrobee", 14.0, marks=pytest.mark.exhaustive)],
)
def test_it_ends_within_5_cm(bench, name, duration):
    from support.foreign import model_of

    vehicle = Vehicle.load(name)
    model = model_of(vehicle.overlaid({"body.mass": 1.05 * vehicle.body.mass}))
    data, forces, message = mujoco.MjData(model), bench.forces(), odometry()
    odom, clock = (
        bench.create_publisher(Odometry, "odom", 1),
        bench.create_publisher(Clock, "/clock", 1),
    )
    ticks, free = [0], []

    def step():
        """Each state waits for its answer, so that a busy machine adds no delay."""
        if len(forces) > 1 or not free:
            ticks[0] += 1
            if free:
                data.ctrl[:] = forces[-1]
                mujoco.mj_step(model, data, nstep=10)
            del forces[:-1]
            attitude = Rotation(*np.roll(data.qpos[3:], -1))
            velocity = attitude.inverse() @ data.qvel[:3]
            message.header.stamp = stamp_of(ticks[0] * 10**7)
            fill_odometry(
                message, State(data.qpos[:3] + 1e-9 * ticks[0], attitude, velocity, data.qvel[3:])
            )
            clock.publish(Clock(clock=message.header.stamp))
            odom.publish(message)

    bench.create_timer(0.005, step)
    bench.start("controller", vehicle=name, use_sim_time=True)
    bench.send("target/pose", pose([1, -1, 1], [0, 0, sin(0.5), cos(0.5)]))
    bench.arm()
    free.append(True)
    bench.until(lambda: data.time > duration, timeout=90.0)
    assert np.linalg.norm(data.qpos[:3] - [1, -1, 1]) < 0.05
    assert yaw_of(np.roll(data.qpos[3:], -1)) == approx(1.0, abs=0.03)
