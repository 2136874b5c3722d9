"""Odometry that keeps coming and no longer changes."""

from dataclasses import replace

import numpy as np

from pid_thrust import Autopilot, State, Vehicle
from support.faults import FaultyLoop


def repeating(loop):
    state = loop.plant.odometry()
    return lambda new: replace(state, stamp=new.stamp)


def test_a_noisy_pose_that_freezes_under_way_is_no_dead_stop():
    """Motion capture has no twist to say that the vehicle still moves."""
    loop = FaultyLoop("x500", {"plant": {"twist": False, "position_noise": 3e-4}}, settle=1.5)
    loop.pilot.set_target(position=[10, 0, 0])
    loop.run(1)
    loop.suffer(repeating(loop), 0.1)
    assert "frozen" in loop.pilot.dropped
    assert loop.pilot.estimate.state.linear_velocity[0] > 0.5 * loop.plant.state.linear_velocity[0]


def test_stopping_the_thrusters_does_not_clear_the_alarm():
    loop = FaultyLoop("bluerov2_heavy", settle=0.5)
    loop.pilot.set_target(position=[10, 0, 0])
    loop.run(1)
    loop.suffer(repeating(loop), 7)
    assert loop.pilot.mode == "disarmed"
    assert "frozen" in loop.pilot.arm().reason


def test_a_pose_that_is_rounded_to_a_millimetre_may_come_to_rest():
    pilot = Autopilot(Vehicle.load("bluerov2_heavy"))
    for t in np.arange(0.0, 3.0, 0.01):
        pilot.step(t, State(np.round(np.multiply([0.25, 0.13, -0.34], min(t, 2.0)), 3)))
    assert pilot.arm().accepted
