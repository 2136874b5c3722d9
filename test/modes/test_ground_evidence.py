"""Whole flights in which the ground, or something like it, is not as a clean simulation has it."""

from dataclasses import replace
from math import pi, radians, sin

import pytest

from pid_thrust.geometry import UP, Vector
from support.cases import sweep
from support.ground import BAROMETER, NOISY, Airfield, G, strayed

DOWN = 0.02
"""In m: a vehicle that is no higher is on its feet."""


def lifted_off(field, duration=5.0):
    x, y, _ = field.armed().plant.state.position
    field.order = field.pilot.set_target(position=[x, y, 2.0])
    return field.run(duration)


def carrying(share, name="x500"):
    """At 3.5 m, with that share of the total mass on a rope of 2 m."""
    field = Airfield(name, **NOISY).aloft(3.5)
    field.sling(field.mass * share / (1 - share), 2.0).run(3.0)
    return field


@pytest.mark.parametrize(("name", "share"), [("x500", 0.4), ("firefly", 0.25)])
def test_a_slung_load_that_meets_the_ground_in_a_move_is_no_landing(name, share):
    field = carrying(share, name)
    field.pilot.set_target(position=[0, 0, 1.0])
    assert {moment.mode for moment in field.run(7.0)} == {"autonomous"}
    assert field.now.position.z == pytest.approx(1.0, abs=0.05)


def test_a_low_battery_sets_the_load_down_and_then_the_vehicle():
    field = carrying(0.4)
    field.each_step.append(lambda: field.pilot.set_battery(charge=0.05))
    field.run(20.0, until="disarmed")
    assert field.now.mode == "disarmed" and field.highest_on_the_ground() < DOWN


@pytest.mark.parametrize("push", [0.5, 0.85, 1.2])
def test_an_updraught_is_no_ground_even_if_it_bears_the_whole_weight(push):
    field = Airfield(**NOISY).aloft(3.0)
    field.pilot.land()
    field.run(1.0)
    field.plant.push(UP * (push * field.mass * G))
    field.run(5.0)
    assert field.highest_on_the_ground() < DOWN


def swelling(peak, duration):
    def seen(state):
        climb = peak * sin(pi * min(max(state.stamp - 2.0, 0.0) / duration, 1.0)) ** 2
        return replace(state, linear_velocity=UP * climb + state.linear_velocity)

    return seen


def drifting(state):
    return replace(state, position=Vector(*state.position) - UP * (0.2 * state.stamp))


@pytest.mark.parametrize(
    ("seen", "sensors"),
    [
        (swelling(-0.6, 4.0), NOISY),
        (swelling(-1.5, 3.0), NOISY),
        (drifting, NOISY),
        (lambda state: state, BAROMETER),
    ],
)
def test_an_estimate_that_sinks_slowly_is_no_fall(seen, sensors):
    field = Airfield(**sensors).armed(after=1.5)
    field.seen = seen
    assert {moment.mode for moment in field.run(7.0)} == {"landed"}


def test_a_vehicle_whose_ground_is_taken_away_catches_itself():
    field = Airfield(legs=None, **NOISY).armed()
    field.run(1.0)
    field.plant = Airfield(legs=None, floor=-100.0, **NOISY).plant
    field.plant.time = field.now.time
    assert min(moment.position.z for moment in field.run(4.0)) > -2.0
    assert field.now.mode == "autonomous"


@pytest.mark.parametrize(
    ("name", "slope", "stray"), [("x500", 12, 0.5), ("x500", -8, 0.5), ("firefly", 20, 0.5)]
)
def test_it_takes_off_from_a_slope_and_lands_on_it(name, slope, stray):
    field = Airfield(name, legs={"slope": radians(slope)}, **NOISY)
    assert strayed(lifted_off(field)) < stray
    assert field.now.position.z == pytest.approx(2.0, abs=0.05)
    landing = field.pilot.land()
    field.run(8.0, until="landed")
    assert field.pilot.outcome(landing.id).status == "arrived" and field.now.position.z < 0.1


@pytest.mark.parametrize(("velocity", "heave"), [((1.0, 0, 0), 0.0), ((0, 0, 0), 0.3)])
def test_it_lands_on_a_deck_that_moves_and_stays_there(velocity, heave):
    field = Airfield(**NOISY).on_deck(velocity, heave)
    field.run(1.0)
    lifted_off(field, 4.0)
    field.pilot.land()
    field.run(10.0, until="landed")
    assert {moment.mode for moment in field.run(6.0)} == {"landed"}
    assert field.highest_on_the_ground() < DOWN


@pytest.mark.parametrize(
    ("name", "slack", "foot", "why"),
    [
        ("x500", 0.001, True, "is a foot caught?"),
        ("firefly", 0.01, True, "is a foot caught?"),
        ("x500", 0.001, False, "held"),
        ("x500", 0.08, False, "tied down"),
    ],
)
def test_a_take_off_that_is_caught_is_given_up(name, slack, foot, why):
    field = Airfield(name, **Airfield(name).snag(slack, foot), **NOISY)
    assert max(moment.tilt for moment in lifted_off(field, 8.0)) < 45
    outcome = field.pilot.outcome(field.order.id)
    assert outcome.status == "aborted" and why in outcome.reason
    assert field.modes == ["disarmed", "take_off", "landed"] and field.now.thrust < 0.15


@pytest.mark.parametrize(
    ("name", "offset"),
    [("x500", [0.03, 0, 0]), ("x500", [-0.02, 0.02, 0.02]), ("firefly", [0, 0.04, 0])],
)
def test_take_off_learns_where_the_centre_of_mass_is(name, offset):
    field = Airfield(name, truth={"body.center_of_mass": offset}, **NOISY)
    assert strayed(lifted_off(field)) < 1.0
    assert field.now.position == pytest.approx((0, 0, 2), abs=0.1)


@pytest.mark.parametrize("preset", sweep(["outdoors"], ["motion_capture"]))
def test_it_takes_off_and_lands_with_rough_sensors(preset):
    field = Airfield(preset=preset)
    lifted_off(field)
    field.pilot.land()
    field.run(10.0)
    assert field.modes == ["disarmed", "take_off", "autonomous", "landing", "landed"]
    assert field.highest_on_the_ground() < DOWN
