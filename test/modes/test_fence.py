"""The fence binds every kind of order. What counts is where the vehicle truly goes."""

from itertools import groupby

import numpy as np
import pytest

from pid_thrust import Vehicle
from support.cases import sweep
from support.vehicles import REAL, Loop

QUAD, ROV, BOAT = "x500", "bluerov2_heavy", "otter"
RADIUS = {QUAD: 20.0, ROV: 3.0, BOAT: 10.0, "astrobee": 1.0}
SPEED = {QUAD: 10.0, ROV: 1.0, BOAT: 3.0, "astrobee": 0.5}
STILL = [0, 0, 0]


class Fenced(Loop):
    def __init__(self, name, **fence):
        self.radius, self.speed, self.modes = RADIUS[name], SPEED[name], []
        super().__init__(Vehicle.load(name, {"fence": {"radius": self.radius, **fence}}), REAL)
        self.run(2)

    def obey(self, duration, order=lambda: None):
        """`order` is given at every step. Returns how far outside the radius it was at each."""
        path = self.run(duration, lambda: (order(), self.modes.append(self.pilot.mode)))
        self.lowest = path[:, 2].min()
        return np.hypot(*path[:, :2].T) - self.radius

    @property
    def alarms(self):
        return [mode for mode, _ in groupby(self.modes)].count("failsafe")


def twist(loop):
    return lambda: loop.pilot.set_twist([loop.speed, 0, 0], STILL)


def sticks(loop):
    return lambda: loop.pilot.set_sticks([1, 0, 0, 0, 0, 0])


def velocity(loop):
    loop.pilot.set_target(velocity=[loop.speed, loop.speed / 2, 0])


def moving_point(loop):
    loop.pilot.set_target(position=STILL, velocity=[loop.speed / 2, 0, 0])


def subject(loop):
    loop.pilot.set_subject(STILL)
    loop.pilot.follow(STILL)
    start = loop.plant.time
    return lambda: loop.pilot.set_subject([loop.speed / 2 * (loop.plant.time - start), 0, 0])


def trajectory(loop):
    """It ends on the fence, at speed."""
    speed, end = 0.6 * loop.speed, loop.radius
    velocities = [STILL, [speed, 0, 0]]
    loop.pilot.track([0, 1.2 * end / speed], [STILL, [end, 0, 0]], velocities=velocities)


CLOSED = [twist, sticks, velocity, moving_point, subject, trajectory]
USUAL = [(QUAD, twist), (QUAD, moving_point), (QUAD, trajectory), (ROV, sticks)]
OTHERS = [(name, order) for name in RADIUS for order in CLOSED if (name, order) not in USUAL]


@pytest.mark.parametrize("case", sweep(USUAL, OTHERS), ids=lambda c: f"{c[0]}-{c[1].__name__}")
def test_it_brakes_for_the_fence_with_no_alarm(case):
    name, order = case
    loop = Fenced(name)
    outside = loop.obey(9 if name == QUAD and order is not sticks else 16, order(loop) or tuple)
    assert outside.max() < 0.1 and outside[-1] > -0.6 and loop.alarms == 0


def test_a_twist_brakes_for_the_floor_and_goes_on_along_it():
    loop = Fenced(QUAD, min_height=-5.0)
    loop.obey(5, lambda: loop.pilot.set_twist([2, 0, -10], STILL))
    assert -5.0 < loop.lowest < -4.5 and loop.position[0] > 8 and loop.alarms == 0


@pytest.mark.parametrize("name", sweep([ROV], [BOAT, "astrobee"]))
def test_full_stick_in_manual_is_stopped_in_time_and_once(name):
    loop = Fenced(name)
    loop.pilot.set_mode("manual")
    outside = loop.obey(12, sticks(loop))
    assert outside.max() < 0.1 and loop.alarms == 1
    assert "drove it at the fence" in loop.pilot.set_sticks([1, 0, 0, 0, 0, 0]).reason
    assert loop.pilot.set_sticks([-1, 0, 0, 0, 0, 0]).accepted


def test_a_push_through_the_fence_is_one_alarm_though_a_planner_repeats_its_goal():
    loop = Fenced(ROV)
    planner = lambda: loop.pilot.set_target(position=[2.9, 0, 0])  # noqa: E731
    loop.plant.push([300, 0, 0])
    assert loop.obey(3, planner).max() > 0.1
    loop.plant.push()
    assert loop.obey(8, planner)[-1] < -0.2 and loop.alarms == 1


def test_an_order_that_the_fence_holds_back_says_so():
    loop = Fenced(ROV)
    order = loop.pilot.set_target(velocity=[1, 0, 0]).id
    loop.obey(5)
    outcome = loop.pilot.outcome(order)
    assert (outcome.status, outcome.reason) == ("active", "the fence holds it back")


UNEVEN = [
    ([0, 1, 2, 20], [[0, 0, 3], [0, 0, 3], [0, 0, 1.5], [0, 0, 1.5]]),
    ([0, 15, 16.5, 17], [[0, 0, 1], [0, 0, 1], [0, 0, 3], [0, 0, 3]]),
    ([0, 2, 12, 14], [[0, 0, 2], [4, 0, 2], [4, 0.5, 2], [0, 0.5, 2]]),
]


@pytest.mark.parametrize("case", sweep(UNEVEN[:1], UNEVEN[1:]))
def test_a_trajectory_does_not_swing_far_past_its_points(case):
    times, points = case
    loop = Loop(QUAD, {"plant.position": points[0]})
    loop.run(0.1)
    loop.pilot.track(times, points)
    path = loop.run(10)
    assert (path > np.min(points, axis=0) - 0.5).all() and (
        path < np.max(points, axis=0) + 0.5
    ).all()
