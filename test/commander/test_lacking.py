"""A target that needs a direction which the vehicle lacks is named as such, at once and at its end."""

from pytest import approx

from pid_thrust import Vehicle
from pid_thrust.builder import ModelBuilder
from pid_thrust.geometry import IDENTITY, LEFT, UP, Vector, about
from pid_thrust.model.lacking import lacking_moves, of_move, of_turn
from support.stages import model_of
from support.vehicles import Loop

ROV = Vehicle.load("bluerov2")
VERTICAL = [thruster.name for thruster in ROV.thrusters if abs(thruster.direction[2]) > 0.9]


def test_tilting_and_turning_count_as_ways_to_move():
    assert [lacking_moves(model_of(name)) for name in ("x500", "otter", "bluerov2")] == [[]] * 3


def test_only_the_part_of_a_move_that_it_cannot_make_is_lacking():
    builder = ModelBuilder(ROV)
    for name in VERTICAL:
        builder.set_health(name, 0.0)
    lack = of_move(builder.model, about(UP, 1.0), Vector(3, 2, -1), 0.05)
    assert lack.part == approx((0, 0, -1)) and lack.reason == "its thrusters cannot move it down"
    assert not of_move(builder.model, IDENTITY, Vector(3, 2, -0.04), 0.05).reason


def test_a_hull_that_lies_off_level_lacks_nothing_until_a_pitch_is_asked_for():
    model, pitched = model_of("bluerov2"), about(LEFT, 0.3)
    assert not of_turn(model, pitched, IDENTITY, 0.05).reason
    assert of_turn(model, IDENTITY, pitched, 0.05).reason == "its thrusters cannot pitch it"


def test_an_rov_that_loses_its_vertical_thrusters_says_so_and_makes_the_level_part():
    loop = Loop(ROV.overlaid({"body.volume": ROV.body.mass / ROV.environment.fluid_density}))
    loop.run(1)
    for name in VERTICAL:
        loop.pilot.set_health(name, 0.0)
    loop.run(0.1)
    answer = loop.pilot.set_target(position=[2, 0, -1])
    assert answer.accepted and "cannot move it down" in answer.reason
    loop.run(0.5)
    assert "its thrusters cannot move it down" in loop.pilot.findings
    assert loop.pilot.outcome(answer.id).status == "active"
    assert loop.run(12)[-1][0] == approx(2, abs=0.05)
    outcome = loop.pilot.outcome(answer.id)
    assert outcome.status == "aborted" and "cannot move it down" in outcome.reason


def test_a_pitch_that_no_thruster_gives_is_named_until_the_next_order():
    loop = Loop(ROV)
    loop.run(1)
    answer = loop.pilot.set_target(position=[1, 0, 0], orientation=about(LEFT, 0.5))
    assert "cannot pitch it" in answer.reason
    assert loop.run(15)[-1] == approx([1, 0, 0], abs=0.05)
    assert loop.pilot.outcome(answer.id).status == "aborted"
    assert not loop.pilot.set_target(position=[0, 0, 0], yaw=0.0).reason
    loop.run(0.1)
    assert not loop.pilot.findings
