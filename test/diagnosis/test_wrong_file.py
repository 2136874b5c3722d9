"""Flights on a plant that differs from the file, in ways that are no failures."""

import numpy as np
import pytest
from pool_faults import Dive, healthy, time_to_name
from pytest import approx

from pid_thrust import Vehicle
from support.cases import sweep
from support.generated import generate
from support.vehicles import Loop, limits

pytestmark = pytest.mark.slow

ROVS = ["bluerov2", "bluerov2_heavy"]


@pytest.mark.parametrize("seed", sweep([1], [0, 2, 3]))
@pytest.mark.parametrize("name", ROVS)
def test_in_the_pool_no_healthy_thruster_is_blamed_and_probes_are_rare(name, seed):
    dive = healthy(name, 40.0, seed)
    assert dive.findings == set() and dive.probing < 0.03


@pytest.mark.parametrize("seed", sweep([0], range(1, 16)))
@pytest.mark.parametrize("name", ROVS)
def test_in_the_pool_a_dead_thruster_is_named_within_5_s(name, seed):
    assert time_to_name(name, seed) < 5.0


def test_it_learns_how_the_thrusters_gains_compare():
    dive = Dive("bluerov2_heavy", 0)
    assert len([*dive.run(40.0)])
    learner, truth = dive.pilot._fault_manager._detector.learner, dive.plant._thrusters.gains
    learnt = learner.belief.mean[learner.gains]
    assert np.ptp(truth / truth.mean()) > 0.15
    assert learnt / learnt.mean() == approx(truth / truth.mean(), abs=0.04)


def wander(loop, duration, low, high, seed):
    """A new target between two corners every 10 s. Returns whether a thruster was probed."""
    random, probed = np.random.default_rng(seed), set()
    for _ in range(round(duration / 10)):
        loop.pilot.set_target(position=random.uniform(low, high), yaw=random.uniform(-3, 3))
        loop.run(10, lambda: probed.add(loop.pilot.testing))
    return probed != {None}


SURROUNDINGS = {
    "tether": ({"tether": {"length": 2.5, "attachment": [-0.2, 0, 0.1]}}, (-3, -1)),
    "surface": ({"surface": 0.0, "position": [0, 0, -0.5]}, (-0.6, 0.4)),
    "floor": ({"floor": -1.5, "legs": {"span": 0.3, "height": 0.12}}, (-2, -1)),
    "waves": ({"preset": "sea", "position": [0, 0, -1]}, (-1.5, 0.3)),
}


@pytest.mark.parametrize("duration", sweep([20], [240]))
@pytest.mark.parametrize("name", sweep(ROVS[:1], ROVS[1:]))
@pytest.mark.parametrize("where", sweep(["tether", "surface"], ["floor", "waves"]))
def test_a_taut_tether_air_the_floor_and_waves_are_no_failures(where, name, duration):
    plant, (low, high) = SURROUNDINGS[where]
    vehicle = Vehicle.load(name, {"odometry.rate": 30.0})
    loop = Loop(vehicle, {"plant": {"preset": "pool", "seed": 1} | plant})
    wander(loop, duration, [-3, -3, low], [3, 3, high], seed=1)
    assert loop.pilot.findings == []


def jets(source, kind):
    """One-way thrusters that are on or off, with odometry at 20 Hz and 50 ms late."""
    vehicle = Vehicle.load(source, {"odometry": {"rate": 20.0, "delay": 0.05}})
    full = limits(vehicle)[1]
    if kind == "declared":
        bands = zip(vehicle.thruster_names, full, strict=True)
        return Loop(vehicle.overlaid({"thrusters": {n: {"deadband": 0.999 * f} for n, f in bands}}))
    if kind == "pulsed":
        return Loop(vehicle, {"plant.thrusters.pulse": 0.1})
    loop = Loop(vehicle)
    command = loop.plant.command
    loop.plant.command = lambda forces, angles: command(full * (forces > full / 2), angles)
    return loop


@pytest.mark.parametrize("kind", ["declared", "pulsed", "on above half"])
def test_healthy_on_off_jets_move_3_6_m_and_turn_with_no_finding(kind):
    loop = jets("astrobee", kind)
    loop.pilot.set_target(position=[3, 2, 0], yaw=1.5)
    loop.run(40)
    assert loop.pilot.findings == [] and np.linalg.norm(loop.position) > 1.8


@pytest.mark.parametrize("seed", sweep([5], [6, 7, 8]))
def test_jets_that_ignore_small_commands_are_probed_and_not_blamed(seed):
    loop = jets(generate("free_flyer", seed), "on above half")
    assert wander(loop, 30, [-3] * 3, [3] * 3, seed)
    assert loop.pilot.findings == []
