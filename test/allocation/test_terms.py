"""Users' own constraints and costs, and summed goals."""

from math import pi

import cvxpy as cp
import numpy as np
import pytest
from pytest import approx

from pid_thrust import Allocator, Autopilot, ConfigError, Goal, State, Vehicle
from pid_thrust.geometry import UP, about
from support.generated import description
from support.oracles import least_l2
from support.vehicles import SPACE, boat, each, limits, matrix

HEAVY = Vehicle.load("bluerov2_heavy")
SURGE = np.array([1.0, 0, 0, 0, 0, 0])


def twins(force=40.0):
    """Two thrusters that do the same."""
    rows = [([0, 0, 0], [1, 0, 0], -force, force, 0.0, 0.1)] * 2
    return Vehicle.load(description({"mass": 2.0, "inertia": [1.0] * 3}, SPACE, rows))


def test_a_polyhedral_constraint_stays_compiled_and_agrees_with_clarabel(monkeypatch):
    def terms(force, wrench):
        return [cp.norm1(cp.hstack(force.values())) <= 100, wrench[5] <= 3]

    allocator, effect = Allocator(HEAVY, weights=[1] * 6, terms=terms), matrix(HEAVY)
    wrenches = np.random.default_rng(0).normal(size=(15, 6)) * [50, 50, 50, 8, 8, 8]
    with monkeypatch.context() as patch:
        patch.setattr(cp.Problem, "solve", None)
        errors = [np.linalg.norm(allocator.allocate(wrench).shortfall) for wrench in wrenches]
    also = lambda force: [cp.norm1(force) <= 100, effect[5] @ force <= 3]  # noqa: E731
    assert errors == approx(
        [least_l2(effect, *limits(HEAVY), w, also=also) for w in wrenches], 1e-3, 1e-3
    )


@pytest.mark.parametrize("scale", [1e-2, 1.0, 1e4])
def test_a_cost_is_added_to_the_effort_at_any_scale(scale):
    """f0² + f1² + 2 f0² is least at f1 = 3 f0, and f0² + f1² + 8 |f0| at f1 = f0 + 4."""
    for cost, forces in [
        (lambda f: 2 * cp.square(f), [5, 15]),
        (lambda f: 8 * scale * cp.abs(f), [8, 12]),
    ]:
        allocator = Allocator(
            twins(40 * scale), terms=lambda force, _, cost=cost: [cost(force["t0"])]
        )
        assert allocator.allocate(20 * scale * SURGE).forces / scale == approx(forces, 1e-3)


def test_a_users_parameter_can_change_between_calls():
    most = cp.Parameter(value=5.0)
    allocator = Allocator(twins(), terms=lambda force, _: force["t0"] <= most)
    assert allocator.allocate(20 * SURGE).forces == approx([5, 15])
    most.value = 2.0
    assert allocator.allocate(20 * SURGE).forces == approx([2, 18])


@pytest.mark.parametrize("objective", ["l2", "l1", "direction"])
def test_a_cone_runs_in_cvxpy_with_a_warning_that_gives_its_cost(objective):
    with pytest.warns(UserWarning, match=r"runs in cvxpy: [\d.]+ ms"):
        allocator = Allocator(
            twins(), objective=objective, terms=lambda f, _: [cp.norm(cp.hstack(f.values())) <= 10]
        )
    assert allocator.allocate(6 * SURGE).forces == approx([3, 3], 1e-4)
    assert allocator.allocate(60 * SURGE).forces == approx([10 / 2**0.5] * 2, 1e-3)


def test_a_file_names_the_terms(tmp_path, monkeypatch):
    (tmp_path / "my_terms.py").write_text(
        "def gentle(force, wrench):\n    yield force['t1'] <= 1\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    allocator = Allocator(twins().overlaid({"allocation.terms": "my_terms:gentle"}))
    assert allocator.allocate(20 * SURGE).forces == approx([19, 1])


def test_a_term_out_of_the_slew_limits_reach_is_approached_and_flagged():
    allocator = Allocator(each(twins(), slew_rate=10.0), terms=lambda f, _: [f["t0"] >= 2.5])
    results = [allocator.allocate([0] * 6, 0.1) for _ in range(3)]
    assert [(r.forces[0], r.optimal) for r in results] == [
        (1, False),
        (2, False),
        (approx(2.5), True),
    ]


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        (lambda f, _: [cp.abs(f["t0"]) >= 1], "not convex"),
        (lambda f, _: [f["t9"] <= 1], "KeyError"),
        (lambda f, _: [True], "gave a bool"),
        (lambda f, _: [f["t0"] <= cp.Parameter()], "no value"),
        ("no_such_module:f", "cannot be imported"),
        ("rm -rf", "not a function's name"),
    ],
)
def test_wrong_terms_are_refused(terms, words):
    with pytest.raises(ConfigError, match=words):
        Allocator(twins(), terms=terms) if callable(terms) else Allocator(
            twins().overlaid({"allocation.terms": terms})
        )


def test_goals_in_both_frames_are_summed():
    goals = [Goal([0, 10, 0], [1, 0, 0], "world"), Goal([5, 0, 0]), Goal(torque=[0, 0, 2])]
    assert Goal.total(goals, about(UP, pi / 2)) == approx([15, 0, 0, 0, -1, 2])
    with pytest.raises(ValueError, match="orientation"):
        Goal.total(goals)
    with pytest.raises(ValueError, match="force is"):
        Goal([np.nan, 0, 0])


def test_the_autopilot_sums_named_wrenches_and_each_expires_by_itself():
    pilot, state = Autopilot(boat()), State(orientation=about(UP, pi / 2))
    pilot.arm()
    pilot.step(0.0, state)
    pilot.set_wrench([0, 10, 0], [0, 0, 0], "world", name="tow")
    pilot.step(0.3, state)
    pilot.set_wrench([4, 0, 0], [0, 0, 0])
    assert [pilot.step(t, state).achieved[0] for t in (0.4, 0.7)] == approx([14, 4])
