"""Odometry that keeps coming and no longer changes."""

from dataclasses import replace

import numpy as np
import pytest

from pid_thrust import Autopilot, State, Vehicle
from pid_thrust.monitors.freeze import FreezeDetector
from pid_thrust.signals import Motion
from support.faults import FaultyLoop
from support.stages import model_of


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


@pytest.mark.parametrize(("weights", "frozen"), [(0.6, False), (1.3, True)])
def test_a_drone_that_has_touched_down_need_not_move_until_thrust_could_lift_it(weights, frozen):
    model, detector = model_of("x500"), FreezeDetector()
    for height, lift in [(0.01, 1.0), (0.0, 0.1), (0.0, 0.1), *[(0.0, weights)] * 200]:
        thrust = np.array([0, 0, lift * model.dynamics.net_weight, 0, 0, 0])
        detector.objection(model, Motion.of(State((0, 0, height))), 0.01, thrust)
    assert detector.frozen == frozen
