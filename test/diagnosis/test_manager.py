"""The fault manager, with a plant and an allocator but no controller."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pid_thrust.allocation.thrust import ThrustAllocation
from pid_thrust.builder import allocator_for
from pid_thrust.diagnosis.manager import FaultManager
from pid_thrust.plant.plant import Plant
from pid_thrust.records import Demand, Status
from support.stages import DT, model_of, seen, sent


def late(now, **state):
    """As the plant's odometry is, by the file's 20 ms."""
    estimate = seen(now, **state)
    return estimate._replace(odometry=estimate.odometry._replace(sampled=now - 0.02))


def verdicts(dead, detection="act"):
    """Push ahead for 10 s, steadied by a damper. After 4 s the `dead` thruster gives nothing."""
    model = model_of("bluerov2_heavy", health__detection=detection)
    manager, plant = FaultManager(model), Plant(model.vehicle)
    allocator, found = ThrustAllocation(model, allocator_for(model.vehicle)), []
    for tick in range(1000):
        state = plant.odometry()
        keys = ("position", "orientation", "linear_velocity", "angular_velocity")
        estimate = late(tick * DT, **{key: getattr(state, key) for key in keys})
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


@settings(max_examples=10)
@given(st.integers(0, 1000), st.floats(-3, 11), st.sampled_from(["bluerov2", "firefly"]))
def test_a_random_twist_of_any_size_raises_nothing_and_leaves_the_probe_finite(seed, power, name):
    model, random = model_of(name), np.random.default_rng(seed)
    manager, demand = FaultManager(model), Demand((1.0,) * 6, closed_loop=True, manoeuvring=True)
    for now in np.arange(200) * DT:
        linear, angular = random.normal(size=(2, 3)) * 10**power
        estimate = seen(now, linear_velocity=linear, angular_velocity=angular)
        feedback = sent(model, random.uniform(*model.force_limits), now - DT)
        probe = manager.update(estimate, Status("autonomous"), demand, feedback).probe
        assert probe is None or np.isfinite([*probe[0], *probe[1]]).all()
