"""A person's order outlasts a planner that repeats itself, and letting go ends in a hold."""

import numpy as np
import pytest

from support.cases import sweep
from support.faults import FaultyLoop, reframed, silent
from support.vehicles import REAL, Loop

ROV, QUAD, BOAT = "bluerov2_heavy", "x500", "otter"
STILL = [0, 0, 0]

PLANNERS = {
    "one target": lambda pilot, t: pilot.set_target(position=[1, 0, 1]),
    "a target that moves": lambda pilot, t: pilot.set_target(position=[t, 0, 1]),
    "a target that creeps": lambda pilot, t: pilot.set_target(position=[0.1 * t, 0, 1]),
    "a path": lambda pilot, t: pilot.follow_path([[0, 0, 1], [9, 0, 1]]),
    "a twist": lambda pilot, t: pilot.set_twist([0.5, 0, 0.1], STILL),
}


def planning(loop, planner, duration):
    """At 10 Hz. Returns the last answer."""
    for _ in range(round(10 * duration)):
        answer = PLANNERS[planner](loop.pilot, loop.plant.time)
        loop.run(0.1)
    return answer


@pytest.mark.parametrize("planner", sweep([*PLANNERS][:2], [*PLANNERS][2:]))
def test_it_lands_and_stays_down_though_a_planner_goes_on(planner):
    loop = Loop(QUAD, {"plant": {"floor": 0.0, "position": [0, 0, 1]}})
    planning(loop, planner, 3)
    landing = loop.pilot.source("pilot").land().id
    assert "pilot has overruled" in planning(loop, planner, 10).reason
    assert loop.pilot.outcome(landing).status == "arrived"
    assert [change.after for change in loop.pilot.mode_changes[-2:]] == ["landing", "landed"]
    loop.run(1.1)
    assert loop.pilot.set_target(position=[0, 0, 2]).accepted


def test_a_planner_with_a_new_goal_is_obeyed_once_the_pilot_is_silent():
    loop = Loop(ROV)
    planning(loop, "one target", 0.5)
    loop.pilot.source("pilot").hold()
    assert not planning(loop, "one target", 1).accepted
    assert loop.pilot.set_target(position=[0, 2, 0]).accepted


def test_a_message_that_is_refused_does_not_make_the_planners_old_goal_new():
    loop = Loop(ROV)
    planning(loop, "one target", 0.5)
    loop.pilot.source("pilot").hold()
    assert not loop.pilot.set_target(position=[0, 2, 0]).accepted
    assert not planning(loop, "one target", 1).accepted


LOOSE = {"piloting.levels": dict.fromkeys(["x", "y", "z"], "wrench")}


@pytest.mark.parametrize(
    "case",
    sweep(
        [(QUAD, "manual", {})],
        [(ROV, "manual", {}), (QUAD, "assisted", LOOSE), ("astrobee", "manual", {})],
    ),
    ids=str,
)
def test_letting_go_in_open_loop_ends_in_a_hold(case):
    name, mode, options = case
    loop = FaultyLoop(name, told=[options])
    loop.pilot.set_mode(mode)
    loop.run(0.5, lambda: loop.pilot.set_sticks([0.3, 0, -0.2, 0.02, 0, 0.1]))
    loop.pilot.release()
    stopped = loop.run(4)[-1]
    loop.plant.push([0.02 * loop.pilot.dynamics.mass.x, 0, 0])
    assert np.linalg.norm(stopped) < 2 and np.abs(loop.run(3) - stopped).max() < 0.05


@pytest.mark.parametrize("name", sweep([ROV], [BOAT, QUAD]))
@pytest.mark.parametrize(("silence", "restarts"), [(4.0, True), (6.0, False)])
def test_thrust_does_not_restart_after_5_s_without_any(name, silence, restarts):
    loop = FaultyLoop(name, REAL, {"plant.floor": 0.0 if name == QUAD else -9.0}, settle=1.0)
    loop.suffer(silent, silence)
    loop.pilot.set_target(position=[1, 0, 1])
    loop.run(0.5)
    assert loop.command.forces.any() == restarts
    assert restarts or "arm it again" in loop.pilot.reason


@pytest.mark.parametrize(
    ("planner", "before"), [("one target", 1.0), ("one target", 0.0), ("a target that moves", 1.0)]
)
def test_a_planner_that_goes_on_after_a_jump_does_not_send_it_to_the_old_place(planner, before):
    """With no time `before`, its first message comes while the jump is still in doubt."""
    loop = FaultyLoop(ROV, settle=0.5)
    planning(loop, planner, before) if before else None
    loop.fault = reframed((0, 50, 0))
    loop.run(0.25)
    assert "before the position jumped" in planning(loop, planner, 2).reason
    assert loop.pilot.mode == "failsafe" and abs(loop.position[1]) < 0.1
