import numpy as np
import pytest
from pytest import approx

from pid_thrust import Autopilot, Plant, State, Vehicle
from pid_thrust.geometry import about
from support.cases import rows
from support.generated import generate
from support.vehicles import REAL, Loop, flying

FLOOR = {"plant.floor": 0.0}
WEIGHT = 2.064308 * 9.81


def test_armed_after_standing_it_only_idles_and_a_goal_beside_it_winds_nothing_up():
    vehicle = Vehicle.load("x500", FLOOR, REAL)
    pilot, plant, lifts = Autopilot(vehicle), Plant(vehicle), []
    for step in range(2000):
        if step == 100:
            assert pilot.arm().accepted
            pilot.set_target(position=[3, 0, -1], yaw=2)
        plant.command(forces := pilot.step(plant.time, plant.odometry()).forces)
        plant.step(0.01)
        lifts.append(forces.sum())
    assert pilot.mode == "landed" and max(lifts) == approx(0.1 * WEIGHT) and np.ptp(forces) < 1e-6


@pytest.mark.parametrize(
    ("vehicle", "error"),
    rows([("x500", 0.1), ("x500", -0.2)], [("firefly", 0.4), (generate("multirotor", 0), 0.1), (generate("multirotor", 1), 0.1), (generate("omnicopter", 2), 0.1)]),
    ids=["x500", "light", "heavy", "25 g", "2 t", "omnicopter"],
)  # fmt: skip
def test_it_takes_off_straight_up_lands_gently_and_takes_off_again(vehicle, error):
    loop, modes, speeds = (
        Loop(Vehicle.load(vehicle), FLOOR, REAL, {"plant.model_error": error}),
        [],
        [],
    )

    def watch():
        if loop.pilot.mode not in modes[-1:]:
            modes.append(loop.pilot.mode)
        speeds.append(loop.plant.state.linear_velocity[2])

    loop.run(2)
    for x in (2, 0):
        start = loop.position
        loop.pilot.set_target(position=[x, 0, 1.5])
        path = loop.run(16, watch)
        assert np.abs(path[path[:, 2] < 0.1, :2] - start[:2]).max() < 0.05
        assert path[-1] == approx([x, 0, 1.5], abs=0.02) and path[:, 2].max() < 1.6
        speeds.clear()
        assert loop.pilot.land().accepted
        assert loop.run(8, watch)[-1] == approx([x, 0, 0], abs=0.02) and min(speeds) > -0.65
    assert modes == ["landed", "take_off", "autonomous", "landing"] * 2 + ["landed"]


@pytest.mark.parametrize(
    ("start", "drop"), [(State(), 0.15), (State(linear_velocity=[1, 0, -2]), 1.2)]
)
def test_armed_in_mid_air_it_catches_itself(start, drop):
    loop = Loop("x500", REAL, start=start)
    path = loop.run(8)
    assert path[:, 2].min() > -drop and path[-1] == approx([0, 0, 0], abs=0.02)


def test_flown_into_the_floor_it_senses_the_contact_and_keeps_the_trim_from_before():
    loop = flying("x500", truth=[{"plant.floor": -1.0}])
    loop.pilot.set_target(position=[0, 0, -3])
    loop.run(20)
    assert loop.pilot.mode == "landed"
    assert loop.command.forces.sum() == approx(0.11 * WEIGHT, rel=0.05)


def test_the_stick_takes_off_and_lands():
    loop = Loop("x500", FLOOR, REAL)
    for up, duration, mode in [
        (0, 1, "landed"),
        (0.5, 4, "assisted"),
        (0, 2, "assisted"),
        (-0.4, 8, "landed"),
    ]:
        loop.run(duration, lambda up=up: loop.pilot.set_sticks([0, 0, up, 0, 0, 0]))
        assert loop.pilot.mode == mode


def test_one_that_cannot_lift_off_gives_up_and_says_so():
    loop = Loop("x500", FLOOR, {"body.mass": 5.0})
    loop.pilot.set_target(position=[0, 0, 2])
    loop.run(8)
    assert loop.pilot.mode == "landed" and "did not lift off" in loop.pilot.reason


def test_lying_on_its_side_it_disarms_and_will_not_arm():
    loop = flying("x500")
    loop.plant = Plant(Vehicle.load("x500", FLOOR, REAL), State(orientation=about((1, 0, 0), 2.0)))
    loop.run(2)
    assert (loop.pilot.mode, loop.pilot.arm().reason) == ("disarmed", "it lies on its side")


def test_only_a_vehicle_that_flies_can_land():
    assert not flying("bluerov2").pilot.land().accepted
