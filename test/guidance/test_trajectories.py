"""`track`: what can be flown is flown on time, and what cannot is reported and flown late."""

from math import pi, sqrt, tan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from pid_thrust import Autopilot, State, Vehicle
from support.cases import rows
from support.vehicles import REAL, Loop, ship

LEVEL = 9.81 * tan(0.6)
"""The acceleration of a drone that holds its height at the default `max_tilt`."""


def circle(radius, speed, ramp=0.0):
    """From the origin along x. Over the ramp, the speed rises as a smoothstep."""

    def at(t):
        u = np.clip(t / (ramp or 1e-9), 0, 1)
        angle = (ramp * (u**3 - u**4 / 2) + np.maximum(t - ramp, 0)) * speed / radius
        return radius * np.column_stack([np.sin(angle), 1 - np.cos(angle), 0 * angle])

    return at


def flown(loop, at, duration, spacing=0.1):
    """The answer, and the distance from the trajectory in each step."""
    times = np.arange(0, duration + 1, spacing)
    answer = loop.pilot.track(times, at(times))
    path = loop.run(duration)
    return answer, np.linalg.norm(path - at(loop.dt * np.arange(1, len(path) + 1)), axis=1)


@pytest.mark.parametrize(
    ("vehicle", "radius", "speed", "ramp", "near"),
    rows(
        [("x500", 3, 4.0, 3, 0.1), (ship(), 4, 1.0, 5, 0.03)],
        [("firefly", 3, 4.0, 3, 0.1), ("bluerov2_heavy", 2, 0.7, 2, 0.03), ("otter", 40, 2.4, 8, 0.5)],
    ),
)  # fmt: skip
def test_the_effort_does_not_cap_it(vehicle, radius, speed, ramp, near):
    loop = Loop(Vehicle.load(vehicle) if isinstance(vehicle, str) else vehicle, REAL)
    loop.pilot.tune({"guidance.effort": 0.3})
    loop.run(2)
    answer, errors = flown(loop, circle(radius, speed, ramp), ramp + 4)
    assert (answer.reason, answer.infeasible) == ("", None) and errors.max() < near


@pytest.mark.parametrize(("preset", "near"), rows([("motion_capture", 0.08)], [("none", 0.05)]))
def test_a_drone_learns_the_drag_that_its_file_lacks_and_raises_no_alarm(preset, near):
    """0.3 /s of drag is 1.5 m/s², which turns with the velocity."""
    truth = {"body.linear_damping": [0.62, 0.62, 0.62, 0, 0, 0], "plant.preset": preset}
    loop = Loop(Vehicle.load("x500", {"guidance.max_tilt": 1.0}), truth)
    loop.run(3)
    _, errors = flown(loop, circle(4, 5.0, 3), 10)
    assert np.sqrt(np.mean(errors[-400:] ** 2)) < near
    assert {change.after for change in loop.pilot.mode_changes} <= {"landed", "autonomous"}
    assert not loop.pilot.findings


@pytest.mark.parametrize(("banked", "near"), [(True, 0.06), (False, 0.45)])
def test_it_is_joined_at_speed_with_no_velocities_given(banked, near):
    bank = Rotation.from_rotvec([-banked * np.arctan(3.5**2 / 3 / 9.81), 0, 0])
    rate = bank.inv().apply([0, 0, 3.5 / 3]) * [1, 1, 0] * banked
    start = State(orientation=bank.as_quat(), linear_velocity=[3.5, 0, 0], angular_velocity=rate)
    answer, errors = flown(Loop("x500", start=start), circle(3, 3.5), 4, spacing=0.02)
    assert not answer.infeasible and errors[-1] < 0.03 and errors.max() < near


def test_its_clock_runs_while_a_drone_armed_at_rest_finds_that_it_is_in_the_air():
    loop = Loop("x500")
    _, errors = flown(loop, circle(3, 3.5, 3), 5)
    assert loop.pilot.mode_changes[0].after == "landed" and errors[-1] < 0.03


def test_a_planner_may_send_it_anew_in_every_tenth_of_a_second():
    loop, at, times = Loop("x500", REAL), circle(3, 3.5, 3), np.arange(-0.5, 2, 0.1)
    loop.run(2)
    for now in np.arange(0, 5, 0.1):
        assert not loop.pilot.track(times, at(now + times)).infeasible
        assert loop.run(0.1)[-1] == approx(at(np.array([now + 0.1]))[0], abs=0.08)


@pytest.mark.parametrize(
    ("speed", "limits", "limit", "factor"),
    [
        (4.4, {}, None, None),
        (6.0, {}, "force", 6.0**2 / 3 / LEVEL),
        (4.0, {"max_speed": 2.0}, "speed", 2.0),
    ],
)
def test_a_circle_is_reported_by_its_centripetal_force_or_its_speed(speed, limits, limit, factor):
    pilot, times = Autopilot(Vehicle.load("x500", {"guidance": limits})), np.linspace(0, 8, 200)
    answer = pilot.track(times, circle(3, speed)(times))
    assert answer.accepted and bool(answer.infeasible) == bool(limit) == bool(answer.reason)
    if limit:
        assert (answer.infeasible.limit, answer.infeasible.time) == (limit, 0.0)
        assert answer.infeasible.factor == approx(factor, rel=0.03)
        assert f"{answer.infeasible.factor:.2f} times the {limit}" in answer.reason


def test_the_report_says_when_the_thrust_runs_out():
    """x = t³ / 12 takes 200 t newtons, and the ship has 600."""
    times = np.linspace(0, 5, 51)
    points, velocities = (np.outer(part, [1, 0, 0]) for part in (times**3 / 12, times**2 / 4))
    report = Autopilot(ship()).track(times, points, velocities).infeasible
    assert (report.time, report.worst_time, report.factor) == approx((3, 5, 5 / 3), rel=0.03)


def test_a_turn_that_is_too_quick_is_reported():
    pilot = Autopilot(ship().overlaid({"guidance.max_turn_rate": 0.2}))
    turns = Rotation.from_euler("z", [[0.0], [1.0]]).as_quat()
    report = pilot.track([0, 2], [[0, 0, 0]] * 2, orientations=turns).infeasible
    assert report.limit == "turn rate" and report.factor == approx(2.5) and report.delay > 3


def test_points_that_were_rounded_to_a_millimetre_are_not_reported():
    times = np.arange(0, 10, 0.01)
    for name, speed in (("x500", 3.5), ("astrobee", 0.2)):
        points = circle(3, speed, 8)(times).round(3)
        assert not Autopilot(Vehicle.load(name)).track(times, points).infeasible


@pytest.mark.parametrize(
    ("name", "speed", "limits", "top"),
    rows(
        [("x500", 8.0, {}, sqrt(3 * LEVEL))],
        [("x500", 4.0, {"max_speed": 2.0}, 2.0), ("bluerov2_heavy", 2.0, {}, 0.92)],
    ),
)
def test_what_cannot_be_flown_keeps_to_its_path_and_arrives_as_late_as_it_said(
    name, speed, limits, top
):
    loop, times = Loop(Vehicle.load(name, {"guidance": limits}), REAL), np.linspace(0, 3, 60)
    loop.run(2)
    answer = loop.pilot.track(times, points := circle(3, speed)(times))
    path = loop.run(3 + answer.infeasible.delay - 0.5)
    assert loop.pilot.outcome(answer.id).status == "active"
    path = np.vstack([path, loop.run(2)])
    assert np.abs(np.hypot(path[:, 0], path[:, 1] - 3) - 3).max() < 0.15
    assert 0.9 * top < np.linalg.norm(np.diff(path, axis=0), axis=1).max() / loop.dt < 1.01 * top
    outcome = loop.pilot.outcome(answer.id)
    assert (outcome.status, outcome.reason) == ("arrived", answer.reason)
    assert path[-1] == approx(points[-1], abs=0.05)


def test_after_a_leap_it_catches_up_with_its_times():
    loop, times = Loop("x500"), np.arange(0, 8.01, 0.02)
    loop.run(1)
    points = np.outer((times > 1) * (2 + (times - 1) ** 2 / 10), [1, 0, 0])
    report = loop.pilot.track(times, points).infeasible
    assert report.time == approx(1, abs=0.15) and report.delay < 0.02
    assert loop.run(7)[-1] == approx([5.6, 0, 0], abs=0.03)


def test_a_start_that_is_out_of_reach_is_reported_and_caught_up_with():
    loop = Loop("x500")
    loop.run(1)
    answer, errors = flown(loop, lambda t: circle(3, 2.0, 2)(t) + np.array([0, -2, 0]), 4)
    assert answer.infeasible.limit == "start" and answer.infeasible.factor == approx(10, rel=0.02)
    assert errors[-1] < 0.03


def test_a_boat_is_held_to_its_rate_of_turn():
    pilot, times = Autopilot(Vehicle.load("otter")), np.linspace(0, 30, 100)
    wide, tight = (pilot.track(times, circle(radius, 2.0, 8)(times)) for radius in (30, 3))
    assert not wide.infeasible and tight.infeasible.limit == "turn rate"
    assert tight.infeasible.factor > 2.0 / 3 / (pi / 4)


PILOTS = {name: Vehicle.load(name) for name in ("x500", "bluerov2", "otter")}


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.sampled_from([*PILOTS]),
    st.sampled_from([-1e3, -1.0, 0.0, 2.0]),
    st.lists(st.sampled_from([2e-6, 0.01, 1.0, 1e5]), min_size=1, max_size=6),
    st.sampled_from([0.0, 1e-9, 1.0, 1e6]),
    st.booleans(),
)
def test_any_finite_trajectory_gives_finite_forces(name, start, spans, size, with_velocities):
    loop, random = Loop(PILOTS[name]), np.random.default_rng(len(spans))
    loop.run(0.2)
    times = start + np.cumsum([0, *spans])
    points, velocities = size * random.normal(size=(2, len(times), 3))
    answer = loop.pilot.track(times, points, velocities if with_velocities else None)
    assert answer.accepted and "nan" not in answer.reason
    assert np.isfinite(loop.run(0.3)).all() and np.isfinite(loop.command.forces).all()
