"""`tune` designs for the real sensors, and keeps to its budget of thrust activity."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from pid_thrust import Autopilot, Vehicle
from pid_thrust.sim.flight import Flight
from pid_thrust.tuning.csv_log import read_csv
from pid_thrust.tuning.identify import identify
from pid_thrust.tuning.noise import TYPICAL, conditions, measure
from support.cases import sweep
from support.generated import description
from support.vehicles import Loop, boat

POOL = {"odometry.rate": 30, "plant.preset": "pool"}
DVL = {"position_noise": 0.001, "dvl": {"rate": 6, "noise": 0.002}}
FLOAT = description(
    {"mass": 10.0, "inertia": [0.2, 0.2, 0.1], "net_buoyancy": 0.0},
    {"fluid_density": 1000.0},
    [([0, 0, 0], [0, 0, 1], -20.0, 20.0, 0.0, 0.1)],
) | {"odometry": {"rate": 30}}
"""10 kg in water, with one vertical thruster of 20 N."""


def swaying(noise=1.0, twist=True):
    """A minute of lively motion at 30 Hz, with the velocity read at 6 Hz and held."""
    t, normal = np.arange(1800)[:, None] / 30, np.random.default_rng(0).normal
    sway, speed = np.sin(t * [1.0, 0.7, 1.3]), np.cos(t * [1.0, 0.7, 1.3]) * [1.0, 0.7, 1.3]
    position = 0.3 * sway + noise * normal(0, [0.004, 0.004, 0.001], (1800, 3))
    turns = 0.2 * sway + noise * normal(0, 0.003, (1800, 3))
    velocity = (0.3 * speed + noise * normal(0, 0.02, (1800, 3)))[::5].repeat(5, axis=0)
    rate = 0.2 * speed + noise * normal(0, 0.005, (1800, 3))
    if not noise:
        velocity = 0.3 * speed
    pose = np.hstack([position, Rotation.from_rotvec(turns).as_quat()])
    nothing = np.zeros((1800, 2))
    return Flight(boat(), (), np.hstack([t, pose, velocity * twist, rate * twist]), *[nothing] * 3)


def buzz(vehicle, steps=900):
    """The busiest thruster's RMS change a step at rest, in N, on noise that `tune` has not seen."""
    loop, forces = Loop(vehicle, {"plant.seed": 5}), []
    loop.run(5)
    loop.run(steps * loop.dt, lambda: forces.append(loop.command.forces))
    return float(np.diff(forces, axis=0).std(axis=0).max())


def test_noise_is_told_from_motion_and_a_held_reading_from_a_new_one():
    noises, periods = np.transpose(measure(swaying()))
    assert noises == approx([0.004, 0.001, 0.003, 0.02, 0.005], rel=0.1)
    assert 1 / periods == approx([30, 30, 30, 6, 30])


def test_the_sensors_are_the_logs_or_else_the_plants_or_else_typical():
    pool = boat(-40, 40, POOL)
    plant = conditions(pool, swaying()).plant.plant
    assert (plant.dvl.rate, plant.dvl.noise, plant.velocity_noise) == approx((6, 0.02, 0), rel=0.1)
    assert plant.thrusters.gain == 1.0  # The log's fit has put that into the masses.
    assert not conditions(pool, swaying(twist=False)).plant.plant.twist
    assert conditions(pool, swaying(noise=0.0)) == conditions(pool) == (pool, "plant")
    assert conditions(boat()).plant.plant.velocity_noise == 0.01


@pytest.mark.slow
@pytest.mark.parametrize("share", sweep([1.2], [0.6]))
@pytest.mark.parametrize("observed", sweep([True], [False]))
def test_tune_spends_its_budget_and_no_more(observed, share, tmp_path, cli):
    (file := tmp_path / "float.yaml").write_text(str(FLOAT))
    noisy = {"plant": TYPICAL, "observer.enabled": observed}
    before = buzz(Vehicle.load(file, noisy))
    budget = share * before / 20
    (overlay := tmp_path / "noisy.yaml").write_text(str(noisy | {"tuning.thrust_activity": budget}))
    answer = cli("tune", file, "--params", overlay, "-o", tmp_path / "out.yaml")
    after, said = buzz(Vehicle.load(tmp_path / "out.yaml")), answer["thrust_activity"]
    assert said["after"] <= said["budget"] == approx(budget) and after < 1.1 * 20 * budget
    assert (20 * said["before"], 20 * said["after"]) == approx((before, after), rel=0.1)
    assert share < 1 or answer["tracking_error"]["after"] < answer["tracking_error"]["before"]
    assert (0.0 < answer["gains"]["gains.velocity.z.ki"] < 1e-3) == observed


@pytest.fixture
def dive(tmp_path, cli):
    """The float's file, and a log of one that is 30% heavier and has a 6 Hz DVL."""
    (file := tmp_path / "float.yaml").write_text(str(FLOAT))
    events = [{"at": t, "target": {"position": [0, 0, t % 2]}} for t in range(0, 30, 3)]
    params = {"plant": DVL | {"model_error": 0.3}}
    (tmp_path / "s.yaml").write_text(str({"duration": 30, "params": params, "events": events}))
    cli("sim", file, "--scenario", tmp_path / "s.yaml", "--log", log := tmp_path / "log.csv")
    return file, log


def test_a_simulated_log_of_a_lone_vertical_thruster_gives_mass_and_sensors(dive):
    log = read_csv(dive[1], vehicle := Vehicle.load(dive[0]))
    assert identify(log).fitted[2] == approx(13, rel=0.05)
    dvl = conditions(vehicle, log.flight).plant.plant.dvl
    assert (dvl.rate, dvl.noise) == approx((6, 0.002), rel=0.25)


@pytest.mark.exhaustive
def test_gains_that_buzz_on_the_logs_sensors_are_replaced(dive, tmp_path, cli):
    file, log = dive
    jumpy = {"gains.velocity.z": {"kp": 12.0, "kd": 2.0, "derivative_filter": 0.0}}
    (overlay := tmp_path / "jumpy.yaml").write_text(str(jumpy))
    answer = cli("tune", file, "--params", overlay, "--log", log, "-o", out := tmp_path / "o.yaml")
    assert Autopilot(Vehicle.load(out)).dynamics.mass.z == approx(13, rel=0.05)
    assert answer["noise_source"] == "log"
    assert answer["sensors"]["velocity"] == approx({"noise": 0.002, "period": 1 / 6}, rel=0.25)
    tuned = Vehicle.load(out, {"plant": DVL})
    plain = tuned.overlaid({key: None for key in answer["gains"] if key.startswith("gains.")})
    assert buzz(tuned, 9000) < 1.1 * max(0.02 * 20, buzz(plain)) < buzz(tuned.overlaid(jumpy))


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["bluerov2_heavy", "bluerov2"])
def test_tuned_in_the_pool_an_rov_keeps_to_the_budget_or_to_what_it_had(name, tmp_path, cli):
    (overlay := tmp_path / "pool.yaml").write_text(str(POOL))
    cli("tune", name, "--params", overlay, "-o", tmp_path / "out.yaml")
    allowed = max(0.02 * 51.44, buzz(Vehicle.load(name, POOL), 3000))
    assert buzz(Vehicle.load(tmp_path / "out.yaml"), 3000) < 1.1 * allowed
