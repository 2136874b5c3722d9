import cvxpy as cp
import numpy as np
import pytest
from pytest import approx

from pid_thrust import Allocator, ConfigError, MatrixAllocator, Vehicle
from support.generated import description
from support.oracles import largest_share, least_l1, least_l2
from support.vehicles import SPACE, boat, limits, matrix

COUNTS = [1, 2, 3, 5, 6, 8, 13, 24, 80, 256]


def random_vehicle(count, random, kind):
    positions, directions = random.normal(size=(2, count, 3))
    if kind == "flat":
        positions[:, 2] = directions[:, 2] = 0.0
    high = random.uniform(10, 60, count)
    low = -high * random.uniform(0.3, 1, count) * (kind != "one-way") * (random.random(count) > 0.2)
    rows = zip(positions, directions, low, high, [0.0] * count, [0.1] * count, strict=True)
    return Vehicle.load(description({"mass": 10.0, "inertia": [1.0] * 3}, SPACE, rows))


def assert_optimal(objective, result, effect, low, high, wrench, weights):
    assert result.optimal
    assert (low <= result.forces).all() and (result.forces <= high).all()
    achieved, floor = effect @ result.forces, 1e-5 * np.linalg.norm(weights * wrench)
    error = weights * (wrench - achieved)
    if objective == "l2":
        assert np.linalg.norm(error) == approx(
            least_l2(effect, low, high, wrench, weights), 1e-3, floor
        )
    elif objective == "l1":
        assert np.abs(error).sum() == approx(
            least_l1(effect, low, high, wrench, weights), 1e-3, floor
        )
    else:
        assert achieved == approx(largest_share(effect, low, high, wrench) * wrench, 1e-3, floor)


@pytest.mark.parametrize("objective", ["l2", "l1", "direction"])
@pytest.mark.parametrize("kind", ["any", "one-way", "flat"])
@pytest.mark.parametrize("count", COUNTS)
def test_random_layouts_that_lose_thrusters(objective, kind, count):
    random = np.random.default_rng([count, len(kind)])
    vehicle, weights = random_vehicle(count, random, kind), random.uniform(0.5, 3, 6)
    allocator, health = Allocator(vehicle, objective=objective, weights=weights), np.ones(count)
    for size in [0.2, 1.0, 3.0, 1.0, 30.0, 0.5]:
        effect, (low, high) = matrix(vehicle) * health, limits(vehicle) * (health > 0)
        if len(allocator.driven_axes) == np.linalg.matrix_rank(effect) and health.sum() > 1:
            wrench = effect @ random.normal(size=count) * size * 30
            assert_optimal(
                objective, allocator.allocate(wrench), effect, low, high, wrench, weights
            )
        lost = random.integers(count)
        health[lost] = random.choice([0.0, 0.0, 0.5])
        allocator.set_health(f"t{lost}", health[lost])
        assert allocator.allocate(np.ones(6)).forces[health == 0].tolist() == [0.0] * sum(
            health == 0
        )


@pytest.mark.parametrize("objective", ["l2", "l1", "direction"])
@pytest.mark.parametrize("rank", [1, 3, 6])
@pytest.mark.parametrize("count", COUNTS)
def test_random_matrices_of_any_rank_with_requests_in_and_out_of_range(objective, rank, count):
    random = np.random.default_rng([count, rank])
    effect = random.normal(size=(6, rank)) @ random.normal(size=(rank, count))
    high, weights = random.uniform(1, 5, count), 10 ** random.uniform(-1, 1, 6)
    low = -high * (random.random(count) > 0.4)
    allocator = MatrixAllocator(effect, low, high, objective=objective, weights=weights)
    for size, stray in [(0.3, 0), (5, 0), (5, 1), (0.1, 1), (40, 0), (1, 0)]:
        wrench = size * (effect @ random.normal(size=count) + stray * random.normal(size=6))
        assert_optimal(objective, allocator.allocate(wrench), effect, low, high, wrench, weights)


@pytest.mark.parametrize("objective", ["l2", "l1"])
@pytest.mark.parametrize("count", [4, 8, 24, 80])
def test_each_group_gets_the_least_error_that_the_groups_before_it_allow(objective, count):
    random = np.random.default_rng(count)
    vehicle = random_vehicle(count, random, "any")
    effect, (low, high) = matrix(vehicle), limits(vehicle)
    allocator = Allocator(vehicle, objective=objective, weights=[1] * 6, priority=["tz", "fx, ty"])
    force, order = cp.Variable(count), 1 if objective == "l1" else 2
    for size in np.linspace(0.1, 1.5, 8):
        wrench = size * (np.abs(effect) @ high) * random.normal(size=6)
        result, within = allocator.allocate(wrench), [force >= low, force <= high]
        for group in ([5], [0, 4], [1, 2, 3]):
            error = cp.norm(effect[group] @ force - wrench[group], order)
            best = cp.Problem(cp.Minimize(error), within).solve(cp.CLARABEL)
            assert np.linalg.norm(result.shortfall[group], order) == approx(best, 1e-3, 0.02)
            within.append(cp.abs(effect[group] @ force - result.achieved[group]) <= 1e-5)


def test_the_direction_is_kept():
    result = Allocator(boat(), objective="direction").allocate([100, 0, 0, 0, 0, 10])
    assert result.forces == approx([80 / 3, 40])
    assert result.at_limit.tolist() == [False, True]


def test_a_priority_replaces_the_default_order():
    assert Allocator(boat(), priority=["fx"]).allocate([70, 0, 0, 0, 0, 10]).forces == approx(
        [30, 40], 1e-5
    )


@pytest.mark.parametrize("objective", ["l2", "l1", "direction"])
def test_ties_go_to_least_effort_whatever_came_before(objective):
    allocator = Allocator(Vehicle.load("bluerov2_heavy"), objective=objective, weights=[1] * 6)
    random = np.random.default_rng(0)
    for _ in range(20):
        allocator.allocate(100 * random.normal(size=6))
        assert allocator.allocate([0, 0, 40, 0, 0, 0]).forces == approx(
            [0] * 4 + [-10] * 4, abs=1e-6
        )
        assert allocator.allocate([0, 0, 400, 0, 0, 0]).forces == approx(
            [0] * 4 + [-39.91] * 4, abs=1e-3
        )


def test_a_long_flight_leaves_the_solver_as_exact_as_a_new_one():
    vehicle, random = Vehicle.load("bluerov2_heavy"), np.random.default_rng(0)
    worn, wrenches = Allocator(vehicle), random.normal(size=(30_000, 6)) * [60, 60, 60, 9, 9, 9]
    assert all(worn.allocate(wrench).optimal for wrench in wrenches)
    fresh = Allocator(vehicle)
    for wrench in wrenches[:100]:
        assert worn.allocate(wrench).forces == approx(fresh.allocate(wrench).forces, abs=0.01)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"objective": "L2"}, "did you mean l2"),
        ({"priority": ["fz yaw"]}, "yaw is no axis"),
        ({"priority": ["fz", "fz"]}, "fz is repeated"),
    ],
)
def test_a_wrong_option_is_refused(options, words):
    with pytest.raises(ConfigError, match=words):
        Allocator(boat(), **options)


@pytest.mark.parametrize(
    "wrong",
    [
        {"matrix": [1, 2]},
        {"low": [1, 3]},
        {"high": [1, 2, 3]},
        {"weights": -1},
        {"priority": [[1]]},
        {"objective": "l3"},
        {"preferred": np.nan},
    ],
)
def test_a_bare_matrix_with_a_wrong_argument_names_it(wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))} is"):
        MatrixAllocator(**{"matrix": [[1, 2]], "low": -1, "high": 2, **wrong})
