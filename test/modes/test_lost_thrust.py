"""A loss of thrust that cannot be flown is a failsafe, and one that can is not."""

from concurrent.futures import Executor
from math import sqrt

import numpy as np
import pytest
from dead_rotor import NOISE, RotorPy, lose, tilt_of
from pytest import approx

from pid_thrust import Autopilot, Plant, Vehicle
from pid_thrust.signals import Motion
from support.cases import rows, sweep
from support.generated import generate
from support.ground import NOISY, Airfield, crazyflie
from support.vehicles import Loop, flying, limits, matrix

pytestmark = pytest.mark.slow

X500, FIREFLY = (Vehicle.load(name).thruster_names for name in ("x500", "firefly"))
GOOD = {"plant": NOISE}
STRONG = generate("multirotor", 8)
"""A quadrotor of 1 kg that two of its rotors can lift."""


def fail(loop, *names, health=0.0):
    for name in names:
        loop.plant.set_health(name, health)
        loop.pilot.set_health(name, health)


def assert_only_blames(landing, name):
    assert landing.pilot.mode == "disarmed" and landing.stopped < 5
    assert all(f"{name} has failed" in words for words in landing.said), landing.said


def test_the_failsafe_names_the_rotor_aborts_the_order_and_refuses_another():
    loop = flying("x500")
    order = loop.pilot.set_target(position=[5, 0, 0])
    fail(loop, "rear_left")
    loop.run(0.01)
    pilot, outcome = loop.pilot, loop.pilot.outcome(order.id)
    assert (pilot.mode, outcome.status, loop.command.forces[1]) == ("failsafe", "aborted", 0)
    assert "rear_left has failed" in pilot.reason and "rear_left" in outcome.reason
    assert "rear_left" in pilot.set_target(position=[0, 0, 1]).reason
    assert not pilot.set_mode("manual").accepted


@pytest.mark.parametrize(
    ("name", "told", "moving"),
    rows(
        [(X500[0], True, False), (X500[1], False, True)],
        [(X500[2], True, True), (X500[3], False, False)],
    ),
)
def test_from_2_m_the_x500_lands_on_its_feet_well_short_of_a_free_fall(name, told, moving):
    landing = lose(Vehicle.load("x500", GOOD), {name: 0.0}, 2, told=told, moving=moving)
    assert_only_blames(landing, name)
    assert landing.noticed < 0.25 and landing.most_tilt < (40 if told else 80) and landing.tilt < 25
    assert landing.speed < (0.5 if told else 0.7) * sqrt(2 * 9.81 * 2)


@pytest.mark.parametrize(
    ("file", "plant", "height", "told"),
    rows(
        [(STRONG, {"preset": "outdoors"}, 5, False)],
        [
            ("x500", NOISE, 30, False),
            (STRONG, {"preset": "motion_capture"}, 4, True),
            (generate("multirotor", 3), NOISE, 5, False),
            (generate("multirotor", 17), NOISE, 4, True),
            (crazyflie(), NOISE, 4, True),
        ],
    ),
    ids=lambda value: "" if isinstance(value, dict) else str(value),
)
def test_with_height_to_spin_up_in_it_lands_upright_at_1_m_s(file, plant, height, told):
    vehicle = Vehicle.load(file, {"plant": plant})
    landing = lose(vehicle, {(name := vehicle.thruster_names[1]): 0.0}, height, told=told)
    assert_only_blames(landing, name)
    assert landing.speed == approx(1, abs=0.3) and landing.tilt < 20


@pytest.mark.parametrize("name", sweep([], ["hummingbird", "crazyflie"]))
def test_in_rotorpy_it_finds_the_dead_rotor_and_lands(name):
    pytest.importorskip("rotorpy")
    plant = RotorPy(name, 5)
    landing = lose(plant.vehicle, {"r3": 0.0}, 5, told=False, plant=plant)
    assert_only_blames(landing, "r3")
    assert landing.speed < 1.3 and landing.most_tilt < 80


def test_on_legs_it_disarms_and_cannot_be_armed_until_the_rotor_is_restored():
    field = Airfield(STRONG, **NOISY).aloft(1)
    fail(field, "t0")
    field.run(8, until="disarmed")
    assert field.modes[-2:] == ["failsafe", "disarmed"] and field.highest_on_the_ground() < 0.05
    field.run(1)
    assert "t0 has failed" in field.pilot.arm().reason
    fail(field, "t0", health=1.0)
    assert field.pilot.arm().accepted


def test_the_thruster_test_still_runs_with_a_dead_rotor():
    field = Airfield("x500", {"thrusters.front_left.health": 0.0})
    assert "front_left has failed" in field.pilot.arm().reason
    assert field.pilot.set_mode("thruster_test").accepted
    assert field.run(0.5)[-1].mode == "thruster_test"


@pytest.mark.parametrize("preset", sweep(["none"], ["outdoors", "motion_capture"]))
def test_with_its_rotor_back_it_stops_spinning_before_it_holds_again(preset):
    loop = Loop(Vehicle.load(STRONG), {"plant.preset": preset})
    loop.run(3)
    fail(loop, "t1")
    loop.run(1.5)
    fail(loop, "t1", health=1.0)
    loop.run(0.1)
    assert loop.pilot.mode == "failsafe" and "its thrust is back" in loop.pilot.reason
    path = loop.run(7)
    assert loop.pilot.mode == "autonomous" and np.ptp(path[-100:], axis=0).max() < 0.5
    assert abs(loop.plant.state.angular_velocity[2]) < 0.3


@pytest.mark.parametrize(
    ("file", "health", "why"),
    [
        ("x500", {X500[0]: 0.7}, ""),
        # 4.3 N is less than a quarter of the weight, so the other pair must outdo this one's.
        ("x500", {X500[0]: 0.5}, "front_right gives 50% of its command, so it cannot keep from"),
        ("x500", dict.fromkeys(X500, 0.55), "cannot hold up its weight"),
        ("firefly", {"left": 0.0}, ""),
        ("firefly", {"left": 0.0, "right": 0.0}, ""),
        ("firefly", {"left": 0.0, "front_left": 0.0}, "stay level"),
        ("firefly", dict.fromkeys(FIREFLY[::2], 0.0), "cannot keep from spinning"),
        ("firefly", dict.fromkeys(FIREFLY, 0.0), "cannot hold up its weight"),
    ],
)
def test_what_is_left_decides_whether_it_flies_on(file, health, why):
    loop = Loop(file)
    loop.run(1)
    for name, share in health.items():
        fail(loop, name, health=share)
    loop.run(0.2)
    assert loop.pilot.mode == ("failsafe" if why else "autonomous") and why in loop.pilot.reason


def test_one_that_cannot_lift_itself_sinks_level_on_all_the_thrust_that_it_has():
    landing = lose(Vehicle.load("x500", GOOD), dict.fromkeys(X500, 0.55), 2)
    least = 9.81 - 4 * 0.55 * 8.54858 / 2.064308
    assert landing.speed < 1.1 * sqrt(2 * least * 2) and landing.most_tilt < 3


@pytest.mark.exhaustive
@pytest.mark.parametrize(("file", "dead"), [("firefly", FIREFLY[::2]), (STRONG, ["t0", "t2"])], ids=["3 of 6", "2 of 4"])  # fmt: skip
def test_on_rotors_that_all_turn_one_way_it_still_lands(file, dead):
    landing = lose(Vehicle.load(file, GOOD), dict.fromkeys(dead, 0.0), 3)
    assert landing.speed < 1.3 and landing.tilt < 10 and landing.stopped < 4


@pytest.mark.parametrize(("reaction", "mode", "thrusts"), [("zero", "failsafe", False), ("off", "autonomous", True)])  # fmt: skip
def test_the_reaction_can_be_chosen(reaction, mode, thrusts):
    loop = flying("x500", {"failsafe.thrust": reaction})
    fail(loop, X500[0])
    loop.run(0.05)
    assert (loop.pilot.mode, loop.command.forces.any()) == (mode, thrusts)


def test_without_odometry_it_flies_its_model_and_disarms_after_the_blind_time():
    loop = Loop(Vehicle.load(STRONG, {"failsafe.blind_time": 1.0}))
    loop.run(2)
    fail(loop, "t0")
    loop.run(2)
    loop.plant.odometry = lambda: None
    loop.run(1)
    assert "t0" in loop.pilot.reason and tilt_of(Motion.of(loop.plant.state)) < 15
    loop.run(1)
    assert loop.pilot.mode == "disarmed" and "no odometry" in loop.pilot.reason


def test_behind_a_rate_loop_it_asks_for_no_yaw_torque_and_stays_upright():
    vehicle = Vehicle.load(STRONG, {"output.level": "rates"})
    pilot, plant, tilts = Autopilot(vehicle), Plant(vehicle), []
    mixer = np.linalg.pinv(matrix(vehicle)[2:])  # It does not know of the loss.
    pilot.arm()
    for step in range(450):
        if step == 200:
            pilot.set_health("t0", 0.0)
            plant.set_health("t0", 0.0)
        *rates, thrust = pilot.step(plant.time, plant.receive()).body_rates
        torque = vehicle.body.inertia[:3] * np.subtract(rates, plant.state.angular_velocity) / 0.04
        plant.command((mixer @ [thrust, *torque]).clip(*limits(vehicle)))
        plant.step(0.01)
        tilts.append(tilt_of(Motion.of(plant.state)))
    assert pilot.mode == "failsafe" and max(tilts) < 50 and tilts[-1] < 10
    assert rates[2] == approx(plant.state.angular_velocity[2], rel=0.1) and abs(rates[2]) > 10


def test_while_the_next_model_is_built_the_opposite_rotor_stays_off():
    class Busy(Executor):
        def submit(self, *_):
            pass

    loop = Loop("x500", GOOD)
    loop.pilot = Autopilot(loop.pilot.vehicle, executor=Busy())
    loop.pilot.arm()
    loop.run(3)
    loop.plant.set_health("front_right", 0.0)
    loop.run(0.06)
    opposite = []
    loop.run(0.4, lambda: opposite.append(loop.command.forces[1]))
    assert loop.pilot.findings == ["front_right has failed"] and max(opposite) < 0.1


@pytest.mark.parametrize(
    ("size", "lasts", "inertia"),
    rows([(1.0, 0.05, 1.0), (1.0, 0.5, 1.0)], [(s, t, i) for s in (0.8, 1.3) for t in (0.15, 0.5) for i in (0.7, 1.4)]),
)  # fmt: skip
def test_a_push_with_the_very_wrench_of_a_dead_rotor_convicts_none(size, lasts, inertia):
    vehicle = Vehicle.load("x500")
    loop = Loop(vehicle, GOOD, {"body.inertia": np.multiply(vehicle.body.inertia, inertia)})
    loop.run(3)
    wrench, tilts = -size * loop.command.forces[0] * matrix(vehicle)[:, 0], []

    def push():
        attitude = Motion.of(loop.plant.state).orientation
        loop.plant.push(attitude @ (wrench[:3] * inertia), attitude @ (wrench[3:] * inertia))

    loop.run(lasts, push)
    loop.plant.push()
    loop.run(2, lambda: tilts.append(tilt_of(Motion.of(loop.plant.state))))
    assert (loop.pilot.mode, loop.pilot.findings) == ("autonomous", [])
    assert max(tilts) < 90 or size * inertia > 8.55 / 5.06  # More than the rotor could answer.


@pytest.mark.parametrize(("buoyancy", "mode"), [(-10.0, "failsafe"), (2.0, "autonomous")])
def test_an_rov_with_no_vertical_thrust_is_in_failsafe_only_if_it_sinks(buoyancy, mode):
    body = Vehicle.load("bluerov2").body
    loop = Loop(Vehicle.load("bluerov2", {"body.volume": (body.mass + buoyancy / 9.81) / 1000}))
    loop.run(1)
    first, second = (name for name in loop.pilot.vehicle.thruster_names if "vertical" in name)
    fail(loop, first)
    loop.run(0.2)
    assert loop.pilot.mode == "autonomous"
    fail(loop, second)
    loop.run(0.2)
    assert loop.pilot.mode == mode
    assert (f"{second} has failed, so it cannot hold its depth" in loop.pilot.reason) == (
        buoyancy < 0
    )
    assert loop.pilot.set_mode("manual").accepted and loop.pilot.mode == "manual"
