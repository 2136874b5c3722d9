"""The fault manager, with a plant and an allocator but no controller."""

import numpy as np
import pytest
from pytest import approx

from pid_thrust.allocation.thrust import ThrustAllocation
from pid_thrust.builder import allocator_for
from pid_thrust.diagnosis.manager import FaultManager
from pid_thrust.diagnosis.observer import MomentumObserver
from pid_thrust.geometry import ZERO
from pid_thrust.plant.plant import Plant
from pid_thrust.records import Demand, Status
from support.stages import DT, model_of, seen, sent


def test_a_free_flyer_that_gains_1_cm_s_each_second_has_felt_m_a():
    model = model_of("astrobee")
    observer, windows = MomentumObserver(model), []
    for now in np.arange(4) * observer.period:
        motion = seen(linear_velocity=(0.01 * now, 0.0, 0.0)).motion
        observer.commands.append(sent(model, now=now))
        windows.append(observer.observe(now, motion, ZERO))
    assert windows[0] is None
    assert windows[-1].felt == approx([0.01 * model.vehicle.body.mass, 0, 0, 0, 0, 0])


def test_an_rov_at_a_steady_half_metre_a_second_has_felt_its_drag():
    model = model_of("bluerov2_heavy")
    observer, motion = MomentumObserver(model), seen(linear_velocity=(0.5, 0.0, 0.0)).motion
    observer.commands.append(sent(model))
    observer.observe(0.0, motion, ZERO)
    assert observer.observe(0.1, motion, ZERO).felt[0] == approx(13.7 * 0.5 + 141 * 0.25)


def verdicts(dead, detection="act"):
    """Push ahead for 10 s, steadied by a damper. After 4 s the `dead` thruster gives nothing."""
    model = model_of("bluerov2_heavy", health__detection=detection)
    manager, plant = FaultManager(model), Plant(model.vehicle)
    allocator, found = ThrustAllocation(model, allocator_for(model.vehicle)), []
    for tick in range(1000):
        state = plant.odometry()
        keys = ("position", "orientation", "linear_velocity", "angular_velocity")
        estimate = seen(tick * DT, **{key: getattr(state, key) for key in keys})
        wrench = (25.0, 0.0, 0.0, *estimate.motion.rate_body * -8.0)
        demand = Demand(wrench, closed_loop=True, manoeuvring=tick < 300)
        diagnosis = manager.update(estimate, Status("autonomous"), demand, allocator.feedback)
        forces = allocator.update(demand, diagnosis, estimate)[0].forces
        plant.command(forces * [i != dead or tick < 400 for i in range(8)])
        plant.step(DT)
        found += [diagnosis.health] * bool(diagnosis.health)
    return found, manager.findings, model.vehicle.thruster_names


def test_healthy_thrusters_are_not_blamed():
    assert verdicts(None)[:2] == ([], {})


@pytest.mark.parametrize("dead", range(4))
def test_a_dead_thruster_is_named_and_given_up(dead):
    found, findings, names = verdicts(dead)
    assert {*found} == {(names[dead], 0.0)}
    assert findings == {names[dead]: f"{names[dead]} has failed"}


def test_with_detection_off_nothing_is_found():
    assert verdicts(0, "off")[:2] == ([], {})
