from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from false_alarms import ordeal
from pytest import approx

from pid_thrust import Autopilot, Vehicle
from support.boats import outboard
from support.cases import sweep
from support.generated import description
from support.vehicles import REAL, SPACE, Loop, flying

pytestmark = pytest.mark.slow

CURRENT = {"plant.current": [0.12, 0.16, 0.0]}
HEAVY = Vehicle.load("bluerov2_heavy").thruster_names
FIREFLY = Vehicle.load("firefly").thruster_names


@pytest.mark.parametrize("when", sweep([1.0], [0.0]))
@pytest.mark.parametrize("name", sweep(HEAVY[::3], [*HEAVY[1::3], *HEAVY[2::3]]))
def test_a_dead_thruster_is_named_within_3_s_and_the_target_is_reached(name, when):
    loop = flying("bluerov2_heavy", truth=[CURRENT])
    target = [0.5, 0.5, -3] if name.startswith("vertical") else [4, 0.5, -1]
    loop.pilot.set_target(position=target, yaw=0.3)
    loop.run(when)
    loop.plant.set_health(name, 0.0)
    loop.run(3)
    assert loop.pilot.findings == [f"{name} has failed"]
    assert loop.run(14)[-1] == approx(target, abs=0.02)
    assert loop.pilot.health == dict.fromkeys(HEAVY, 1.0) | {name: 0.0}


@pytest.mark.parametrize("name", sweep(FIREFLY[:2], FIREFLY[2:]))
def test_the_firefly_keeps_its_place_on_five_rotors(name):
    loop, rates = flying("firefly"), []
    loop.plant.set_health(name, 0.0)
    path = loop.run(12, lambda: rates.append(loop.plant.state.angular_velocity[2]))
    assert np.linalg.norm(path, axis=1).max() < 0.5 and np.abs(rates).max() < 0.5
    assert (loop.pilot.health[name], loop.pilot.lost) == (0.0, ["-tz", "+tz"])


@pytest.mark.parametrize("seed", sweep([0], range(1, 6)))
@pytest.mark.parametrize("noise", [{"velocity_noise": 0.03}, {"rate_noise": 0.02}], ids=str)
def test_the_fireflys_dead_rotor_is_named_through_noise(noise, seed):
    loop = flying("firefly", truth=[{"plant": {"seed": seed, **noise}}])
    assert loop.pilot.findings == []
    loop.plant.set_health(FIREFLY[seed], 0.0)
    loop.run(1)
    assert loop.pilot.findings == [f"{FIREFLY[seed]} has failed"]


def test_a_dead_rotor_is_named_from_poses_alone():
    loop = flying("firefly", truth=[{"plant": {"twist": False, "attitude_noise": 0.002}}])
    loop.plant.set_health("left", 0.0)
    loop.run(1.5)
    assert loop.pilot.findings == ["left has failed"]


def test_steps_go_on_while_an_executor_builds_the_model_without_the_dead_thruster():
    loop, busy = Loop("firefly", REAL), Event()
    with ThreadPoolExecutor(max_workers=1) as executor:
        executor.submit(busy.wait, 60)
        loop.pilot = Autopilot(loop.pilot.vehicle, executor=executor)
        loop.pilot.arm()
        loop.run(4)
        loop.plant.set_health("left", 0.0)
        loop.run(1)
        waiting = loop.pilot.findings, loop.pilot.health["left"]
        busy.set()
    assert waiting == (["left has failed"], 1.0)
    assert loop.run(12)[-1] == approx([0, 0, 0], abs=0.1)
    assert loop.pilot.health["left"] == 0
    assert loop.command.forces[loop.pilot.vehicle.thruster_names.index("left")] == 0


def test_on_five_rotors_it_still_damps_the_spin_that_its_rotors_can_oppose():
    loop = flying("firefly")
    for side in (loop.pilot, loop.plant):
        side.set_health("left", 0.0)  # Its opposite, `right`, can then only turn it clockwise.
    loop.plant.push(torque=[0, 0, 0.2])
    loop.run(0.7)
    loop.plant.push()
    assert loop.plant.state.angular_velocity[2] > 0.3
    assert np.abs(loop.run(5)).max() < 0.2 and abs(loop.plant.state.angular_velocity[2]) < 0.1


def test_a_weak_thruster_is_measured_and_can_be_restored():
    loop = flying("firefly")
    loop.plant.set_health("left", 0.5)
    loop.run(2)
    assert loop.pilot.health["left"] == approx(0.5, abs=0.1)
    loop.plant.set_health("left", 1.0)
    loop.pilot.tune({"thrusters.left.health": 1.0})
    loop.run(3)
    assert (loop.pilot.health["left"], loop.pilot.findings) == (1.0, [])


@pytest.mark.parametrize(
    ("detection", "finding", "health"),
    [("report", "one of t0 and t1 has failed, but they cannot be told apart", 1), ("act", "t1 has failed", 0)],
)  # fmt: skip
def test_two_thrusters_in_line_are_told_apart_only_by_a_waggle(detection, finding, health):
    rows = [
        ([x, y, 0], [1, 0, 0], -40, 40, 0, 0.1) for x, y in ((0.3, 0.5), (-0.3, 0.5), (0, -0.5))
    ]
    body = {
        "mass": 20,
        "inertia": [1, 2, 3],
        "planar": True,
        "linear_damping": [30, 90, 0, 0, 0, 5],
    }
    loop = Loop(Vehicle.load(description(body, SPACE, rows), {"health.detection": detection}), REAL)
    loop.run(3, lambda: loop.pilot.set_twist([0.8, 0, 0], [0, 0, 0]))
    loop.plant.set_health("t1", 0.0)
    loop.run(5, lambda: loop.pilot.set_twist([0.8, 0, 0], [0, 0, 0]))
    assert loop.pilot.findings == [finding]
    assert loop.pilot.health == {"t0": 1, "t1": health, "t2": 1}


def test_a_dead_thruster_is_named_although_an_inertia_is_three_times_the_files():
    loop = flying("bluerov2_heavy", truth=[{"body.inertia": [0.26, 1.0, 0.37]}])
    for pitch in (0.3, -0.3, 0.3, 0.0):
        loop.pilot.set_target(orientation=[0, np.sin(pitch), 0, np.cos(pitch)])
        loop.run(3)
    loop.pilot.set_target(position=[8, 0, 0])
    loop.run(2)
    loop.plant.set_health("front_left", 0.0)
    loop.run(4)
    assert loop.pilot.findings == ["front_left has failed"]


@pytest.mark.parametrize(
    ("detection", "findings"), [("report", ["left may have failed"]), ("off", [])]
)
def test_it_can_be_told_only_to_report_or_not_to_look(detection, findings):
    loop = flying("firefly", {"health.detection": detection})
    loop.plant.set_health("left", 0.0)
    loop.run(3)
    assert (loop.pilot.findings, loop.pilot.health["left"]) == (findings, 1.0)


@pytest.mark.parametrize(
    "case",
    sweep(
        [("bluerov2_heavy", 30.0), ("firefly", 30.0)],
        [(name, 120.0) for name in ("bluerov2_heavy", "firefly", "bluerov2", "x500", "otter")],
    ),
    ids=str,
)
def test_pushes_a_tether_the_floor_and_saturation_raise_no_alarm(case):
    result = ordeal(*case, seed=2)
    assert result.findings == set() and result.saturated > 0.0


def test_a_boats_only_engine_is_reported_and_not_given_up():
    loop = Loop(outboard())
    loop.pilot.set_target(position=[200, 0, 0])
    loop.run(5)
    loop.plant.set_health("t0", 0.0)
    loop.run(20)
    assert "t0 may have failed" in loop.pilot.findings and loop.pilot.health == {"t0": 1.0}
