"""`fastest_timing`, against solutions by hand and by a convex solver."""

from math import atanh, exp, pi, sqrt, tan

import cvxpy as cp
import numpy as np
import pytest
from pytest import approx

from pid_thrust import Autopilot, Vehicle
from pid_thrust.geometry import UP, about
from support.cases import rows
from support.vehicles import REAL, Loop, ship

LINE = [[0, 0, 0], [100, 0, 0]]
SQUARE = np.array([[0, 0, 0], [4, 0, 0], [4, 4, 0], [0, 4, 0], [0, 0, 0]], float)


def duration(vehicle, *path, **options):
    return np.ptp(Autopilot(vehicle).fastest_timing(*path, effort=1.0, **options).times)


def test_a_line_is_bang_bang_with_unequal_drive_and_brake():
    assert duration(ship(), LINE) == approx(sqrt(2 * 100 * 400 * (1 / 600 + 1 / 200)), rel=0.003)


def test_a_speed_limit_makes_it_a_trapezoid():
    assert duration(ship(), LINE, speed=2.0) == approx(100 / 2 + 2 / 3 + 2 / 1, rel=0.003)


def test_quadratic_drag_gives_the_hyperbolic_and_the_circular_tangent():
    """With 600 N each way and 6 v² of drag, v = 10 tanh(0.15 t) and then 10 tan(0.15 t)."""
    vehicle = ship(600, 600).overlaid({"body.quadratic_damping": [6, 6, 6, 0, 0, 0]})
    grown = exp(2 * 6 * 100 / 400)
    peak = sqrt((grown - 1) / (grown + 1))
    assert duration(vehicle, LINE) == approx((atanh(peak) + np.arctan(peak)) / 0.15, rel=0.003)


def test_on_an_ellipse_it_agrees_with_the_convex_programme():
    """That of Verscheure et al. (2009), in the squared pace. The ship's forces fill a box."""
    angles, step = np.linspace(0, 2 * pi, 161, retstep=True)
    middle = angles[1:] - step / 2
    tangents = np.column_stack([12 * np.cos(middle), 5 * np.sin(middle)])
    bends = np.column_stack([-12 * np.sin(middle), 5 * np.cos(middle)])
    inner = cp.Variable(len(angles) - 2)
    squares, paces = (cp.hstack([0, part, 0]) for part in (inner, cp.sqrt(inner)))
    change, mean = cp.diff(squares) / (2 * step), (squares[1:] + squares[:-1]) / 2
    x, y = (cp.multiply(tangents[:, i], change) + cp.multiply(bends[:, i], mean) for i in (0, 1))
    limits = [x <= 1.5, x >= -0.5, cp.abs(y) <= 0.5]
    least = cp.Problem(cp.Minimize(cp.sum(2 * step * cp.inv_pos(paces[1:] + paces[:-1]))), limits)
    dense = np.linspace(0, 2 * pi, 3000)
    points = np.column_stack([12 * np.sin(dense), 5 - 5 * np.cos(dense), 0 * dense])
    assert duration(ship(), points) == approx(least.solve(cp.CLARABEL), rel=0.04)


def test_a_drone_corners_at_its_tilt_limit():
    angles = np.linspace(0, 4 * pi, 2000)
    points = 3 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    speeds = np.linalg.norm(Autopilot(Vehicle.load("x500")).fastest_timing(points)[2], axis=1)
    assert np.median(speeds) == approx(sqrt(0.95 * 9.81 * tan(0.6) * 3), rel=0.02)


def test_orientations_keep_to_the_turn_rate():
    vehicle, turns = ship().overlaid({"guidance.max_turn_rate": 0.02}), [about(UP, 0), about(UP, 2)]
    timing = Autopilot(vehicle).fastest_timing(LINE, turns)
    assert 100 < timing.times[-1] < 110 and timing.orientations[-1] == approx(turns[-1])
    assert not Autopilot(vehicle).track(*timing).infeasible


@pytest.mark.parametrize(
    ("name", "scale", "near"),
    rows(
        [("x500", 1, 0.15)],
        [("firefly", 1, 0.15), ("bluerov2_heavy", 1, 0.05), ("bluerov2", 0.5, 0.2), ("otter", 3, 0.8)],
    ),
)  # fmt: skip
def test_track_flies_it_with_no_report(name, scale, near):
    loop = Loop(name, REAL)
    loop.run(2)
    times, points, *_ = timing = loop.pilot.fastest_timing(scale * SQUARE)
    answer = loop.pilot.track(*timing)
    path = loop.run(times[-1])
    due = [np.interp(loop.dt * np.arange(1, len(path) + 1), times, axis) for axis in points.T]
    assert answer.reason == "" and np.linalg.norm(path - np.transpose(due), axis=1).max() < near
    assert np.linalg.norm(points[:, None] - scale * SQUARE, axis=2).min(axis=0).max() < 0.2
    faster = timing._replace(times=times / 1.1, velocities=timing.velocities * 1.1)
    assert loop.pilot.track(*faster).infeasible


@pytest.mark.parametrize("seed", range(6))
def test_no_random_path_is_timed_so_that_track_reports_it(seed):
    random = np.random.default_rng(seed)
    pilot = Autopilot(Vehicle.load(["x500", "bluerov2", "otter"][seed % 3]))
    points = random.normal(size=(8, 3)) * 10 ** random.uniform(-2, 1)
    points[3], points[6] = points[2], points[4]  # A point repeated, and a way back.
    times, *_ = timing = pilot.fastest_timing(points)
    assert (np.diff(times) > 0).all() and not pilot.track(*timing).infeasible


def test_a_path_of_one_point_takes_no_time_and_a_bad_effort_is_refused():
    pilot = Autopilot(ship())
    assert pilot.track(*pilot.fastest_timing([[1, 2, 3]] * 2)).accepted
    with pytest.raises(ValueError, match="effort is 2; give a share"):
        pilot.fastest_timing(LINE, effort=2)
