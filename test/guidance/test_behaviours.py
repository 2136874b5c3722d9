from math import atan2, nan, pi

import numpy as np
import pytest
from pytest import approx

from pid_thrust import Vehicle
from pid_thrust.geometry import UP, about, rotate, wrap
from support.cases import rows
from support.vehicles import Loop, ship

HEAVIER = {"plant": {"model_error": 0.1, "position_noise": 0.001, "velocity_noise": 0.001}}
SQUARE = np.array([[4, 0, 0], [4, 4, 0], [0, 4, 0], [0, 0, 0]], float)


def with_subject(loop, velocity, tell_velocity=True):
    """Reports a subject at 10 Hz, and returns where it is."""
    where = lambda: np.array([3, 1, 0]) + loop.plant.time * np.array(velocity)  # noqa: E731

    def report():
        if round(loop.plant.time * 100) % 10 == 0:
            loop.pilot.set_subject(where(), velocity if tell_velocity else None, about(UP, pi / 2))

    report()
    return where, report


@pytest.mark.parametrize("name", ["x500", "bluerov2_heavy", "otter"])
def test_hold_brakes_and_stays_without_turning_back(name):
    loop = Loop(name)
    loop.pilot.set_target(position=[50, 0, 0])
    loop.run(3)
    loop.pilot.hold()
    path = loop.run(20)[:, 0]
    assert path.max() - path[-1] < 0.1 and np.ptp(path[-300:]) < 0.01 and path[-1] < 45
    assert (loop.pilot.progress.behaviour, loop.pilot.progress.arrived) == ("hold", True)


@pytest.mark.parametrize(
    ("name", "near"), rows([("x500", 0.03)], [("bluerov2_heavy", 0.03), ("otter", 0.25)])
)
@pytest.mark.parametrize(
    ("frame", "offset", "tell"), [("world", [-2, 1, 0], True), ("subject", [-1, -2, 0], False)]
)
def test_it_follows_at_an_offset(name, near, frame, offset, tell):
    loop = Loop(name, HEAVIER)
    where, report = with_subject(loop, [0.2, 0.25, 0], tell)
    loop.pilot.follow([-2, 1, 0], frame)
    assert loop.run(50, report)[-1] == approx(where() + offset, abs=near)


def test_a_subject_that_falls_silent_is_not_chased_for_ever():
    loop = Loop("x500")
    loop.pilot.set_subject([0, 0, 0], [1, 0, 0])
    loop.pilot.follow([0, 0, 1])
    assert loop.run(15)[-1] == approx([2, 0, 1], abs=0.03)


def test_facing_a_point_combines_with_going_somewhere():
    loop, errors = Loop("bluerov2_heavy", HEAVIER), []
    loop.pilot.face([2, 2, 0])
    loop.run(4)
    loop.pilot.set_target(position=[5, 0, -1])
    loop.run(
        15,
        lambda: errors.append(wrap(loop.yaw - atan2(2 - loop.position[1], 2 - loop.position[0]))),
    )
    assert np.abs(errors).max() < 0.06 and loop.pilot.progress.arrived


def test_in_space_it_faces_upward_too():
    loop = Loop("astrobee")
    loop.pilot.face([0, 3, 4])
    loop.run(20)
    assert rotate(loop.plant.state.orientation, (1, 0, 0)) == approx([0, 0.6, 0.8], abs=0.005)


@pytest.mark.parametrize(
    ("vehicle", "speed"), rows([(ship(), 0.6)], [("x500", 2.0), ("bluerov2_heavy", -0.3)])
)
def test_it_circles_a_moving_subject_and_faces_it(vehicle, speed):
    loop, rows = Loop(vehicle, HEAVIER), []
    where, report = with_subject(loop, [0.1, 0, 0])
    loop.pilot.circle(radius=3.0, speed=speed, height=1.0)
    loop.run(25, report)
    loop.run(20, lambda: (report(), rows.append([*(where() - loop.position), loop.yaw])))
    x, y, z, yaw = np.transpose(rows)
    bearing = np.unwrap(np.arctan2(y, x))
    assert np.abs(np.hypot(x, y) - 3).max() < 0.06 and np.abs(z + 1).max() < 0.02
    assert np.abs(np.sin(bearing - yaw)).max() < 0.05 and np.cos(bearing - yaw).min() > 0
    assert (bearing[-1] - bearing[0]) * 3 / 20 == approx(speed, rel=0.05)


@pytest.mark.exhaustive
def test_a_circle_too_fast_to_fly_is_flown_slower():
    loop = Loop("astrobee")
    loop.pilot.circle(radius=2.0, speed=5.0, center=[2, 0, 0])
    assert np.abs(np.linalg.norm(loop.run(80) - [2, 0, 0], axis=1) - 2).max() < 0.1


@pytest.mark.parametrize(
    ("name", "scale", "near"),
    rows(
        [("x500", 1, 0.3), ("bluerov2_heavy", 1, 0.25)],
        [("astrobee", 0.5, 0.25), ("otter", 4, 1.0)],
    ),
)
def test_it_follows_a_closed_path_past_every_point_without_stopping(name, scale, near):
    loop, shares = Loop(name, HEAVIER), []
    loop.pilot.follow_path(scale * SQUARE)
    path = loop.run(0.01)
    while not loop.pilot.progress.arrived:
        path = np.vstack([path, loop.run(0.5)])
        shares.append(loop.pilot.progress.done)
        assert loop.plant.time < 200
    gaps = np.linalg.norm(path[:, None] - scale * SQUARE[:3], axis=2)
    speeds = np.linalg.norm(np.diff(path, axis=0), axis=1)
    first, *_, last = passed = gaps.argmin(axis=0)
    assert gaps.min(axis=0).max() < near and (np.diff(passed) > 0).all()
    assert speeds[first:last].min() > (0.03 if name == "otter" else 0.15) * speeds.max()
    assert (np.diff(shares) >= 0).all() and shares[-1] == 1


def test_a_path_that_is_sent_again_is_joined_where_the_vehicle_is():
    loop, line = Loop("bluerov2_heavy"), np.outer(np.linspace(0, 8, 161), [1, 0, 0])
    path = []
    for _ in range(10):
        loop.pilot.follow_path(line, speed=0.4)
        path += [*loop.run(1)]
    assert np.diff(np.array(path)[200:, 0]) / 0.01 == approx(0.4, abs=0.02)


@pytest.mark.parametrize(
    "points", [[[1, 1, 0]], [[0, 0, 0]], [[1, 0, 0]] * 3, [[2, 0, 0], [0.5, 0, 0]]]
)
def test_paths_of_one_point_or_that_double_back(points):
    loop = Loop("bluerov2_heavy")
    loop.pilot.follow_path(points, [about(UP, 1.0)] * len(points))
    assert (*loop.run(20)[-1], loop.yaw) == approx((*points[-1], 1.0), abs=0.01)
    assert loop.pilot.progress.arrived


@pytest.mark.parametrize(
    ("name", "pace", "near"), rows([("x500", 0.7, 0.08)], [("bluerov2_heavy", 0.2, 0.03)])
)
@pytest.mark.parametrize("with_velocities", [True, False])
def test_it_tracks_a_trajectory_on_time(name, pace, near, with_velocities):
    def at(t):
        return np.column_stack([1 - np.cos(pace * t), (1 - np.cos(2 * pace * t)) / 2, 0 * t])

    loop, times = Loop(name, HEAVIER), np.linspace(0, 2 * pi / pace, 40)
    loop.run(3)
    velocities = (at(times + 1e-5) - at(times - 1e-5)) / 2e-5 if with_velocities else None
    loop.pilot.track(times, at(times), velocities, [about(UP, 0.2 * pace * t) for t in times])
    path = loop.run(times[-1])
    assert np.abs(path - at(0.01 * np.arange(1, len(path) + 1))).max() < near
    assert (*loop.run(8)[-1], loop.yaw) == approx((0, 0, 0, 0.4 * pi), abs=0.01)
    assert loop.pilot.progress.arrived


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (lambda p: p.follow_path([]), "points is empty"),
        (lambda p: p.follow_path([[0, 0, 0], [1, nan, 0]]), r"points\[1\] is"),
        (lambda p: p.follow_path([[0, 0], [1, 1]]), "rows of x y z"),
        (lambda p: p.follow_path(SQUARE, [[0, 0, 0, 0]] * 4), r"orientations\[0\]"),
        (lambda p: p.follow_path(SQUARE, speed=0), "speed is 0"),
        (lambda p: p.track([0, 2, 1, 3], SQUARE), r"times\[2\] is 1, after 2"),
        (lambda p: p.track([0, 1, nan, 3], SQUARE), "finite"),
        (lambda p: p.track([0, 1, 2, 3], SQUARE, SQUARE[:2]), "velocities has the shape"),
        (lambda p: p.follow([1, 0, 0]), "no subject"),
        (lambda p: p.circle(0, 1, center=[0, 0, 0]), "radius is 0"),
        (lambda p: p.face("north"), "point is 'north'"),
    ],
)
def test_a_bad_order_is_refused_with_its_reason_and_the_old_goal_stands(order, words):
    loop = Loop(Vehicle.load("x500", {"odometry.rate": 50}))
    loop.pilot.set_target(position=[1, 2, 3])
    with pytest.raises(ValueError, match=words):
        order(loop.pilot)
    assert loop.run(6)[-1] == approx([1, 2, 3], abs=0.02)


def test_progress_rises_to_arrival():
    loop = Loop("bluerov2_heavy")
    loop.run(0.1)
    loop.pilot.set_target(position=[4, 0, 0], yaw=1.0)
    assert not loop.pilot.progress.arrived
    loop.run(3)
    progress = loop.pilot.progress
    assert (progress.behaviour, progress.arrived) == ("go to", False)
    assert (progress.done, progress.distance) == approx(
        (loop.position[0] / 4, 4 - loop.position[0]), abs=0.03
    )
    loop.run(10)
    assert (loop.pilot.progress.done, loop.pilot.progress.arrived) == (1, True)


def test_it_says_which_ways_it_has_lost():
    loop = Loop(ship(planar=True))
    assert loop.pilot.lost == []
    loop.pilot.set_health("t0", 0.0)
    assert loop.pilot.lost == ["-fx", "+fx"]
