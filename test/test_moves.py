"""With no gains given, on a plant that is not what the file says."""

from math import degrees, pi

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from pid_thrust import State, Vehicle
from pid_thrust.geometry import wrap
from support.cases import rows, sweep
from support.generated import KINDS, generate
from support.vehicles import Loop


def unkind(vehicle, toward, seed=0):
    current = 0.2 * np.array([np.cos(toward), np.sin(toward), 0])
    noise = {f"{what}_noise": 0.001 for what in ("position", "velocity", "attitude", "rate")}
    in_water = vehicle.environment.fluid_density > 100
    return {
        "plant": {
            "model_error": 0.1,
            "delay": 0.02,
            "current": current * in_water,
            "seed": seed,
            **noise,
        }
    }


def assert_moves_well(loop, direction, duration):
    """3 m and 90°, ending within 2 cm and 1°, with under 5% of overshoot. Returns the yaws."""
    direction = np.array(direction) / np.linalg.norm(direction)
    loop.pilot.set_target(position=3 * direction, yaw=pi / 2)
    yaws = []
    path = loop.run(duration, lambda: yaws.append(loop.yaw))
    assert np.linalg.norm(path[-200:] - 3 * direction, axis=1).max() < 0.02
    assert abs(degrees(loop.yaw) - 90) < 1
    assert (path @ direction).max() < 3 * 1.05
    return np.array(yaws)


@pytest.mark.parametrize("name", ["bluerov2", "bluerov2_heavy", "x500", "firefly", "astrobee"])
@pytest.mark.parametrize(
    ("direction", "current"),
    rows([([-2, 2, 1], 1.0)], [([0, -1, 0], pi / 2), ([1, 0, 0], 0.0), ([0, 0, -1], 4.0)]),
)
def test_shipped_vehicles(name, direction, current):
    vehicle = Vehicle.load(name)
    loop = Loop(vehicle, unkind(vehicle, current))
    yaws = assert_moves_well(loop, direction, 40 if name == "astrobee" else 20)
    assert yaws.max() < 1.05 * pi / 2


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", sweep([0], range(1, 8)))
def test_generated_vehicles_from_25_g_to_2_t(kind, seed):
    vehicle, random = Vehicle.load(generate(kind, seed)), np.random.default_rng(seed)
    direction = random.normal(size=3) * [1, 1, not vehicle.body.planar]
    assert_moves_well(Loop(vehicle, unkind(vehicle, random.uniform(0, 7), seed)), direction, 45)


@pytest.mark.parametrize("factor", [1 / 3, 3])
@pytest.mark.parametrize("added", sweep([1], [0]))
def test_an_rov_known_only_by_its_size_with_slow_late_odometry(factor, added):
    real = Vehicle.load("bluerov2_heavy")
    told = Vehicle.load(
        {key: value for key, value in real.values().items() if key.startswith("thrusters.")},
        {"body": {"mass": 13.5, "size": [0.46, 0.58, 0.25], "net_buoyancy": -1.0}},
        {"odometry": {"rate": 20, "delay": 0.1}},
    )
    truth = {
        "inertia": factor * np.array(told.body.inertia),
        "added_mass": [*real.body.added_mass[:3], *added * np.array(real.body.added_mass[3:])],
        "quadratic_damping": real.body.quadratic_damping,
        "center_of_buoyancy": real.body.center_of_buoyancy,
    }
    assert_moves_well(Loop(told, {"body": truth}), [2, 2, -1], 60)


@pytest.mark.parametrize("name", ["bluerov2_heavy", "x500"])
@pytest.mark.parametrize("lag", sweep([2.0], [0.0]))
def test_the_lag_and_delay_in_the_file_need_only_be_roughly_right(name, lag):
    vehicle = Vehicle.load(name)
    lags = {f"thrusters.{t.name}.time_constant": lag * t.time_constant for t in vehicle.thrusters}
    assert_moves_well(Loop(vehicle, lags, {"plant.delay": 0.04}), [1, 1, 1], 20)


def test_a_drone_with_its_rotors_along_x_stands_on_its_tail():
    x500 = Vehicle.load("x500")
    turned = {"body.center_of_mass": [0, 0, 0], "body.inertia": x500.body.inertia[::-1]}
    for t in x500.thrusters:
        turned[f"thrusters.{t.name}"] = {"position": t.position[::-1], "direction": [1, 0, 0]}
    loop = Loop(x500.overlaid(turned))
    loop.pilot.set_target(position=[2, 1, 1], yaw=1.0)
    assert loop.run(15)[-1] == approx([2, 1, 1], abs=0.01)
    assert Rotation.from_quat(loop.plant.state.orientation).apply([1, 0, 0])[2] == approx(1)


def test_a_hexarotor_built_a_little_askew_shares_its_thrust_evenly():
    firefly, random = Vehicle.load("firefly"), np.random.default_rng(0)
    askew = {
        f"thrusters.{t.name}.direction": [0, 0, 1]
        - 0.8 * np.array(t.position)
        + random.normal(0, 0.02, 3)
        for t in firefly.thrusters
    }
    loop = Loop(firefly.overlaid(askew))
    loop.pilot.set_target(position=[2, 1, 1], yaw=1.0)
    assert loop.run(15)[-1] == approx([2, 1, 1], abs=0.01)
    assert np.ptp(loop.command.forces) < 0.5 * loop.command.forces.mean()


def test_a_drone_leans_into_a_wind():
    windy = {"body.quadratic_damping": [0.05, 0.05, 0.05, 0, 0, 0], "plant.current": [8, 0, 0]}
    loop = Loop("x500", windy)
    assert loop.run(25)[-1] == approx([0, 0, 0], abs=0.01)
    pitch = Rotation.from_quat(loop.plant.state.orientation).as_rotvec()[1]
    assert pitch == approx(-0.05 * 64 / (2.064 * 9.81), abs=0.01)


@pytest.mark.parametrize("name", ["x500", "bluerov2_heavy"])
def test_armed_upside_down_and_moving_it_rights_itself_and_comes_back(name):
    loop = Loop(name, start=State(orientation=[1, 0, 0, 0], linear_velocity=[1, 0, 0]))
    assert loop.run(25)[-1] == approx([0, 0, 0], abs=0.01)
    assert Rotation.from_quat(loop.plant.state.orientation).apply([0, 0, 1])[2] == approx(
        1, abs=1e-3
    )


@pytest.mark.parametrize("turn", [[0, pi / 2, 0], [pi, 0, 0]])
def test_a_fully_actuated_vehicle_holds_any_attitude(turn):
    loop, attitude = Loop("bluerov2_heavy"), Rotation.from_rotvec(turn)
    loop.pilot.set_target(position=[1, 0, 0], orientation=attitude.as_quat())
    assert loop.run(15)[-1] == approx([1, 0, 0], abs=0.01)
    assert (Rotation.from_quat(loop.plant.state.orientation) * attitude.inv()).magnitude() < 0.01


def test_yaw_takes_the_short_way_across_the_seam():
    loop = Loop("bluerov2", {"plant.yaw": 3.0})
    loop.pilot.set_target(yaw=-3.0)
    yaws = []
    loop.run(6, lambda: yaws.append(loop.yaw))
    assert np.abs(yaws).min() > 2.95
    assert wrap(loop.yaw + 3.0) == approx(0, abs=0.005)


def test_a_far_target_keeps_to_the_speed_and_tilt_limits():
    loop = Loop(Vehicle.load("x500", {"guidance": {"max_speed": 3.0, "max_tilt": 0.2}}))
    loop.pilot.set_target(position=[60, 0, 0])
    tilts = []
    path = loop.run(30, lambda: tilts.append(2 * abs(loop.plant.state.orientation[1])))
    assert 2.9 < np.diff(path[:, 0]).max() / loop.dt < 3.1
    assert max(tilts) < 0.2
    assert path[:, 0].max() == approx(60, abs=0.05)
