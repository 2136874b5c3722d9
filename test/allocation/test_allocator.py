from math import cos, radians, sin

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import linprog

from pid_thrust import Allocator, Vehicle
from pid_thrust.allocation.solver import CompiledSolver
from support.vehicles import boat, limits, matrix

FIXED = ["astrobee", "bluerov2", "bluerov2_heavy", "firefly", "otter", "x500"]
HOVER = 2.064308 * 9.81


@pytest.mark.parametrize("name", FIXED)
@pytest.mark.parametrize("weights", [None, [1] * 6, [1, 1, 1000, 5000, 5000, 0.1]])
def test_every_attainable_wrench_is_met_even_at_the_corners_of_the_envelope(name, weights):
    vehicle, random = Vehicle.load(name), np.random.default_rng(0)
    allocator, (low, high) = Allocator(vehicle, weights=weights), limits(vehicle)
    for spread in np.repeat([1e-4, 1.0, 3.0, 1e6], 50):
        wrench = matrix(vehicle) @ np.clip(spread * random.uniform(-high, high), low, high)
        result = allocator.allocate(wrench)
        assert result.optimal
        assert matrix(vehicle) @ result.forces == approx(
            wrench, abs=1e-5 * np.linalg.norm(wrench) + 1e-7
        )


@pytest.mark.parametrize("name", ["astrobee", "bluerov2_heavy"])
def test_weighted_least_squares_and_then_least_effort_agree_with_cvxpy(name):
    vehicle, random = Vehicle.load(name), np.random.default_rng(1)
    (low, high), weights, effect = limits(vehicle), random.uniform(0.5, 5, 6), matrix(vehicle)
    allocator, force = Allocator(vehicle, weights=weights), cp.Variable(len(low))
    within = [force >= low, force <= high]
    for size in np.linspace(0.05, 2, 20):
        wrench = size * random.normal(size=6) * (np.abs(effect) @ high) / 3
        result = allocator.allocate(wrench)
        error = cp.norm(cp.multiply(weights, effect @ force - wrench))
        least_error = cp.Problem(cp.Minimize(error), within).solve(cp.CLARABEL)
        assert np.linalg.norm(weights * result.shortfall) == approx(
            least_error, abs=1e-5 * high.max()
        )
        same = [*within, effect @ force == result.achieved]
        least_effort = cp.Problem(cp.Minimize(cp.norm(force)), same).solve(cp.CLARABEL)
        assert np.linalg.norm(result.forces) == approx(least_effort, rel=1e-3)


@pytest.mark.parametrize("surge", [100, 1e4, 1e9, 1e300])
def test_yaw_comes_before_surge_however_much_surge_is_asked(surge):
    result = Allocator(boat()).allocate([surge, 0, 0, 0, 0, 10])
    assert result.forces == approx([20, 40], abs=1e-3)
    assert result.shortfall[0] == approx(surge - 60, rel=1e-4)


def test_up_and_level_come_before_yaw():
    result = Allocator(Vehicle.load("x500")).allocate([0, 0, HOVER, 0.3, -0.2, 5.0])
    assert result.achieved[2:5] == approx([HOVER, 0.3, -0.2])
    assert 0.1 < result.achieved[5] < 0.3


def test_weights_replace_that_order():
    assert Allocator(boat(), weights=[1] * 6).allocate([100, 0, 0, 0, 0, 10]).forces == approx(
        [40, 40]
    )


def test_a_weak_reverse_still_turns_on_the_spot():
    assert Allocator(boat(-20, 40)).allocate([0, 0, 0, 0, 0, 20]).forces == approx([-20, 20])


def test_a_boat_cannot_sway_and_a_lost_thruster_costs_it_an_axis():
    allocator = Allocator(boat())
    result = allocator.allocate([0, 10, 0, 0, 0, 0])
    assert (*result.forces, *result.shortfall) == approx([0, 0, 0, 10, 0, 0, 0, 0])
    assert len(allocator.driven_axes) == 2
    allocator.set_health("t0", 0.0)
    assert len(allocator.driven_axes) == 1
    assert allocator.allocate([10, 0, 0, 0, 0, 0]).forces.tolist() == [0.0, approx(10)]


@pytest.mark.parametrize(("name", "weight"), [("x500", HOVER), ("firefly", 15.4)])
@pytest.mark.parametrize("weights", [None, [1] * 6])
def test_a_rotor_tilted_by_3_5_degrees_is_not_chased(name, weight, weights):
    tilted = {"thrusters.front_right.direction": [sin(radians(3.5)), 0, cos(radians(3.5))]}
    allocator = Allocator(Vehicle.load(name, tilted), weights=weights)
    forces = allocator.allocate([0, 0, weight, 0, 0, 0]).forces
    assert forces == approx(forces.mean(), rel=0.25)
    assert allocator.driven_axes == (2, 3, 4, 5)


@pytest.mark.parametrize("height", [0.011, 0.08])
@pytest.mark.parametrize("weights", [None, [1, 1, 1, 100, 100, 100]])
def test_the_bluerov2s_pitch_is_left_free(height, weights):
    vehicle = Vehicle.load("bluerov2", {"body.center_of_mass": [0, 0, height]})
    result = Allocator(vehicle, weights=weights).allocate([50, 0, 0, 0, 3, 0])
    assert result.achieved == approx([50, 0, 0, 0, -50 * height, 0], abs=1e-5)


def test_one_way_thrusters_give_zero_for_zero():
    assert not Allocator(Vehicle.load("astrobee")).allocate([0] * 6).forces.any()


@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_answers_scale_with_the_vehicle(scale):
    result = Allocator(boat(-40 * scale, 40 * scale)).allocate(
        [100 * scale, 0, 0, 0, 0, 10 * scale]
    )
    assert result.forces / scale == approx([20, 40])


def test_a_weak_thruster_is_commanded_more_and_can_be_restored():
    allocator = Allocator(boat())
    for health, forces in [(0.5, [20, 10]), (0.0, [0, 20]), (1.0, [10, 10])]:
        allocator.set_health("t0", health)
        result = allocator.allocate([20, 0, 0, 0, 0, 0])
        assert (*result.forces, result.achieved[0]) == approx((*forces, 20))


def test_with_every_thruster_dead_it_answers_zero():
    allocator = Allocator(boat())
    for name in allocator.health:
        allocator.set_health(name, 0.0)
    assert allocator.allocate([1] * 6).shortfall == approx([1] * 6)


def test_a_solver_that_fails_gives_a_bounded_fallback_that_is_flagged(monkeypatch):
    allocator = Allocator(boat())
    with monkeypatch.context() as patch:
        patch.setattr(CompiledSolver, "solve", lambda *_: None)
        result = allocator.allocate([70, 0, 0, 0, 0, 10])
    assert not result.optimal and result.forces == approx([25, 40])
    assert allocator.allocate([70, 0, 0, 0, 0, 10]).optimal


@pytest.mark.parametrize("wrench", [[np.nan] * 6, [0, 0, np.inf, 0, 0, 0], [1, 2, 3], [[0] * 6]])
def test_a_malformed_wrench_raises(wrench):
    with pytest.raises(ValueError, match="six finite numbers"):
        Allocator(boat()).allocate(wrench)


@pytest.mark.parametrize("name", ["astrobee", "bluerov2"])
def test_the_envelope_is_what_a_linear_programme_finds(name):
    vehicle = Vehicle.load(name)
    allocator, effect = Allocator(vehicle), matrix(vehicle)
    for axis in allocator.driven_axes:
        others = effect[[other for other in allocator.driven_axes if other != axis]]
        same = {"A_eq": others, "b_eq": np.zeros(len(others)), "bounds": limits(vehicle).T}
        ends = [sign * linprog(sign * effect[axis], **same).fun for sign in (1, -1)]
        assert allocator.envelope()[axis] == approx(ends, rel=1e-5)


@pytest.mark.parametrize("name", FIXED)
def test_no_force_ever_leaves_its_limits(name):
    vehicle = Vehicle.load(name)
    allocator, (low, high) = Allocator(vehicle), limits(vehicle)

    @given(
        st.tuples(*[st.floats(-200, 200) | st.floats(allow_nan=False, allow_infinity=False)] * 6)
    )
    def check(wrench):
        result = allocator.allocate(wrench)
        assert (low <= result.forces).all() and (result.forces <= high).all()
        assert result.optimal

    check()
