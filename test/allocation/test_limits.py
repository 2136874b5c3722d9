"""Slew, power, deadbands, health and a moving centre of mass."""

import cvxpy as cp
import numpy as np
import pytest
from pytest import approx

from pid_thrust import Allocator, ConfigError, Vehicle
from pid_thrust.allocation.compiled import Program
from pid_thrust.allocation.solver import CompiledSolver
from support.cases import sweep
from support.data import published
from support.oracles import largest_share, least_l1, least_l2
from support.vehicles import Loop, boat, each, limits, matrix

T200 = {"curve.table": "t200", "battery.voltage": 16.0}
HEAVY = Vehicle.load("bluerov2_heavy")


def wrenches(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 6)) * [70, 70, 70, 10, 10, 10]


def test_slew_limits_apply_only_when_dt_is_given():
    allocator = Allocator(each(boat(), slew_rate=100.0))
    ramp = [allocator.allocate([50, 0, 0, 0, 0, 0], 0.1) for _ in range(3)]
    assert [step.forces[0] for step in ramp] == approx([10, 20, 25])
    assert [step.at_limit.all() for step in ramp] == [True, True, False]
    assert allocator.allocate([-80, 0, 0, 0, 0, 0]).forces == approx([-40, -40])
    assert allocator.allocate([0] * 6, 0.0).forces == approx([-40, -40])
    allocator.set_health("t0", 0.0)
    assert allocator.allocate([0] * 6, 0.01).forces.tolist() == [0.0, approx(-39)]


@pytest.mark.parametrize("dt", [-0.1, np.nan, np.inf])
def test_a_wrong_dt_raises(dt):
    with pytest.raises(ValueError, match="dt is"):
        Allocator(boat()).allocate([0] * 6, dt)


@pytest.mark.parametrize("objective", ["l2", "l1", "direction"])
def test_each_step_is_the_optimum_within_its_slew_limits(objective):
    allocator = Allocator(each(HEAVY, slew_rate=300.0), objective=objective, weights=[1] * 6)
    effect, full, last, forbidden = matrix(HEAVY), limits(HEAVY), np.zeros(8), 0
    for wrench in np.repeat(wrenches(12), 6, axis=0):
        low, high = np.clip([last - 15, last + 15], *full)
        result = allocator.allocate(wrench, 0.05)
        last = result.forces
        assert result.optimal and (low <= last).all() and (last <= high).all()
        if objective == "l2":
            assert np.linalg.norm(result.shortfall) == approx(
                least_l2(effect, low, high, wrench), 1e-3, 1e-3
            )
        elif objective == "l1":
            assert np.abs(result.shortfall).sum() == approx(
                least_l1(effect, low, high, wrench), 1e-3, 1e-3
            )
        elif (share := largest_share(effect, low, high, wrench)) is not None:
            assert result.achieved == approx(share * wrench, 1e-3, 1e-3)
        else:
            unslewed, forbidden = largest_share(effect, *full, wrench) * wrench, forbidden + 1
            assert np.linalg.norm(result.achieved - unslewed) == approx(
                least_l2(effect, low, high, unslewed), 1e-3, 1e-3
            )
    assert forbidden or objective != "direction"


@pytest.mark.parametrize("objective", ["l2", "l1", "direction"])
@pytest.mark.parametrize("voltage", [12.0, 16.0, 20.0])
def test_the_measured_current_never_exceeds_the_budget_and_little_is_left_unused(
    objective, voltage
):
    table = np.loadtxt(published("thrusters/t200.csv"), delimiter=",", skiprows=1)
    _, pwm, _, current, *_ = table[table[:, 0] == voltage].T
    allocator = Allocator(
        each(HEAVY, T200, {"allocation.max_current": 40.0}, slew_rate=500.0), objective=objective
    )
    allocator.set_voltage(voltage)
    results = [allocator.allocate(wrench, 0.02) for wrench in np.repeat(wrenches(40), 10, axis=0)]
    amps = [np.interp(allocator.commands(result.forces), pwm, current).sum() for result in results]
    assert all(result.optimal for result in results)
    assert 38.0 < max(amps) <= 40.0


def powered(watts, **thruster):
    """400 W at the 51.44 N of full forward thrust, and as force^1.5 below it."""
    curve = {"rotor_constant": 1e-4, "full_power": 400.0}
    return each(HEAVY, {"curve": curve, "allocation.max_power": watts}, **thruster)


def draw(forces):
    return (400 * np.abs(forces / 51.44) ** 1.5).sum()


def test_under_a_power_budget_the_error_lies_between_those_of_the_true_curve_at_it_and_5_percent_below():
    allocator = Allocator(powered(600.0), weights=[1] * 6)
    for wrench in 2 * wrenches(10):
        result = allocator.allocate(wrench)
        best, worst = (
            least_l2(
                matrix(HEAVY),
                *limits(HEAVY),
                wrench,
                also=lambda f, w=watts: [cp.sum(400 * cp.abs(f / 51.44) ** 1.5) <= w],
            )
            for watts in (600.0, 570.0)
        )
        assert draw(result.forces) <= 600.0
        assert best - 1e-3 <= np.linalg.norm(result.shortfall) <= worst + 1e-3


def test_a_budget_that_is_cut_in_flight_beats_the_slew_limit():
    vehicle = powered(2000.0, slew_rate=10.0)
    allocator = Allocator(vehicle)
    assert draw(allocator.allocate([110, 0, 0, 0, 0, 0]).forces) > 1000
    allocator.adopt(vehicle.tuned({"allocation.max_power": 100.0}), ["allocation.max_power"])
    assert 80 < draw(allocator.allocate([110, 0, 0, 0, 0, 0], 0.01).forces) <= 100


def test_the_fallback_keeps_to_the_budget_too(monkeypatch):
    allocator = Allocator(powered(300.0))
    monkeypatch.setattr(CompiledSolver, "solve", lambda *_: None)
    result = allocator.allocate([200, 0, 100, 0, 0, 0])
    assert not result.optimal and 100 < draw(result.forces) <= 300


def test_a_budget_needs_to_know_what_thrusters_draw():
    with pytest.raises(ConfigError, match="what the thrusters draw is not known"):
        HEAVY.overlaid({"allocation.max_power": 100})
    with pytest.raises(ConfigError, match="no budget to change"):
        Loop(HEAVY.overlaid(T200)).pilot.tune({"allocation.max_power": 100})


def test_a_sagging_battery_lowers_the_limits_and_raises_the_commands():
    allocator = Allocator(HEAVY.overlaid(T200))
    full = allocator.commands([20.0] * 8)[0]
    allocator.set_voltage(12.0)
    assert allocator.commands([20.0] * 8)[0] > full + 30
    assert allocator.allocate([0, 0, -500, 0, 0, 0]).forces[4:] == approx([36.42] * 4, rel=0.01)
    allocator.set_voltage(20.0)
    assert allocator.allocate([0, 0, -500, 0, 0, 0]).forces[4:] == approx([51.44] * 4)
    for wrong in (0.0, np.nan, 16_000.0):
        with pytest.raises(ValueError, match="the voltage is"):
            allocator.set_voltage(wrong)


def test_spare_thrusters_steer_around_the_deadband_without_changing_the_wrench():
    allocator = Allocator(each(HEAVY, deadband=1.0))
    for wrench in wrenches(200) / 40:
        result = allocator.allocate(wrench)
        assert result.achieved == approx(wrench, abs=1e-4)
        assert all(size < 1e-3 or size >= 0.999 for size in np.abs(result.forces))
        assert np.abs(result.forces).max() < 15
    assert not allocator.allocate([0] * 6).forces.any()


def test_a_wrench_that_drifts_through_the_deadband_makes_few_jumps():
    allocator = Allocator(each(HEAVY, deadband=1.0))
    forces = np.array(
        [allocator.allocate([x, 0.3, 0, 0, 0, 0]).forces for x in np.linspace(-6, 6, 601)]
    )
    assert (np.abs(np.diff(forces, axis=0)) > 0.5).sum(axis=0).max() <= 4


def test_with_no_thruster_to_spare_the_wrench_comes_first():
    assert Allocator(each(boat(), deadband=2.0)).allocate([1, 0, 0, 0, 0, 0]).forces == approx(
        [0.5, 0.5]
    )


def test_a_centre_of_mass_that_moves_toward_a_rotor_loads_it():
    x500 = Vehicle.load("x500", {"body.center_of_mass": [0, 0, 0]})
    allocator, arm = Allocator(x500), x500.thrusters[0].position[0]
    allocator.set_center_of_mass([arm / 2, 0, 0])
    forces = allocator.allocate([0, 0, 16, 0, 0, 0]).forces
    assert forces == approx([6 if t.position[0] * arm > 0 else 2 for t in x500.thrusters])


def test_nothing_that_changes_in_flight_compiles_again(monkeypatch):
    loop = Loop(powered(900.0).overlaid({"curve.voltage": 16.0}))
    monkeypatch.setattr(Program, "__init__", None)
    monkeypatch.setattr(cp.Problem, "solve", None)
    loop.pilot.set_health("front_left", 0.0)
    loop.pilot.set_voltage(14.0)
    loop.pilot.set_center_of_mass([0.01, 0, 0])
    loop.pilot.tune({"allocation.max_power": 500.0, "thrusters": {"rear_left": {"health": 0.5}}})
    loop.run(0.1)
    assert (
        loop.command.optimal
        and loop.pilot.health["front_left"] == 0
        and loop.pilot.health["rear_left"] == 0.5
    )


@pytest.mark.parametrize("lost", sweep(HEAVY.thruster_names[::7], HEAVY.thruster_names[1:7]))
def test_the_heavy_reaches_its_target_with_any_one_thruster_gone(lost):
    loop = Loop(HEAVY, {"plant": {"model_error": 0.1, "current": [0.12, 0.16, 0]}})
    loop.pilot.set_target(position=[2, -2, -1], yaw=1.5)
    loop.run(1)
    loop.plant.set_health(lost, 0.0)
    loop.pilot.set_health(lost, 0.0)
    assert loop.run(25)[-1] == approx([2, -2, -1], abs=0.01)
    assert loop.yaw == approx(1.5, abs=0.01)


@pytest.mark.parametrize(
    "vehicle",
    [
        each(HEAVY, T200, {"allocation.max_power": 200.0}),
        each(HEAVY, slew_rate=30.0),
        each(Vehicle.load("x500"), slew_rate=40.0),
        HEAVY.overlaid({"allocation.objective": "l1"}),
        HEAVY.overlaid({"allocation.objective": "direction"}),
    ],
)
def test_the_controller_flies_with_each_option(vehicle):
    loop = Loop(vehicle, {"plant.model_error": 0.1})
    loop.pilot.set_target(position=[2, -2, -1], yaw=1.5)
    assert loop.run(35)[-300:] == approx(np.tile([2, -2, -1], (300, 1)), abs=0.02)


def test_a_drone_that_is_told_of_its_payload_stays_put():
    drifts = []
    for told in (False, True):
        loop = Loop("x500", {"body.center_of_mass": [0.04, 0, 0]})
        if told:
            loop.pilot.set_center_of_mass([0.04, 0, 0])
        drifts.append(np.abs(loop.run(5)[:, 0]).max())
    assert drifts[1] < 0.1 * drifts[0]
