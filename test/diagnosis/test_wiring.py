"""The thruster test."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from pid_thrust import Vehicle
from pid_thrust.diagnosis.wiring import Response, judge_wiring
from support.cases import sweep
from support.vehicles import REAL, Loop, flying, matrix

HEAVY = Vehicle.load("bluerov2_heavy")


def bench_test(truth, vehicle=HEAVY):
    loop, running = Loop(vehicle, REAL, truth), []
    loop.pilot.disarm()
    assert loop.pilot.set_mode("thruster_test").accepted
    loop.run(loop.dt)
    while loop.pilot.mode == "thruster_test":
        running.append(loop.command.forces)
        loop.run(loop.dt)
    return loop, np.array(running)


def test_the_bench_test_runs_one_at_a_time_at_low_power_and_passes_a_sound_vehicle():
    loop, forces = bench_test({})
    assert (forces != 0).sum(axis=1).max() == 1 and forces.max(axis=0) == approx([5.144] * 8)
    assert (loop.pilot.mode, loop.pilot.reason) == ("disarmed", "the thruster test found no faults")


def test_in_water_it_finds_reversed_swapped_and_dead_thrusters():
    file = {t.name: t for t in HEAVY.thrusters}
    like = lambda name: {"position": file[name].position, "direction": file[name].direction}  # noqa: E731
    wrong = {
        "front_right": like("vertical_rear_left"),
        "vertical_rear_left": like("front_right"),
        "rear_left": {"direction": np.negative(file["rear_left"].direction)},
        "front_left": {"health": 0.0},
    }
    loop, _ = bench_test({"thrusters": wrong})
    assert [finding.partition(";")[0] for finding in loop.pilot.findings] == [
        "front_right moved the vehicle like vertical_rear_left",
        "front_left did not move the vehicle",
        "rear_left is reversed",
        "vertical_rear_left moved the vehicle like front_right",
    ]


def test_the_bench_test_needs_it_disarmed_and_a_stick_ends_it():
    loop = flying("bluerov2")
    assert not loop.pilot.set_mode("thruster_test").accepted
    loop.pilot.disarm()
    loop.pilot.set_mode("thruster_test")
    loop.run(2.5)
    assert loop.pilot.reason == "1 of 6: front_right should push it backward and right"
    loop.run(0.01, lambda: loop.pilot.set_sticks([0.2, 0, 0, 0, 0, 0]))
    assert loop.pilot.mode == "disarmed" and not loop.command.forces.any()


@pytest.mark.parametrize("preset", sweep(["pool"], ["none", "sea"]))
@pytest.mark.parametrize("name", sweep(["bluerov2_heavy"], ["bluerov2"]))
def test_at_the_surface_it_could_not_tell_for_the_vertical_thrusters_and_blames_none(name, preset):
    vehicle = Vehicle.load(name, {"odometry.rate": 30.0})
    afloat = {"preset": preset, "surface": 0.0, "position": [0, 0, -0.05]}
    loop, _ = bench_test({"plant": afloat, "body.volume": 1.08 * vehicle.body.volume}, vehicle)
    found, _, unclear = loop.pilot.reason.partition(", but could not tell for ")
    assert (found, loop.pilot.findings) == ("the thruster test found no faults", [])
    assert all(each in unclear for each in vehicle.thruster_names if each.startswith("vertical"))


def judged(wrenches, deviation=0.01):
    """The verdicts on the Heavy, given a column for what each thruster's newton did."""
    variance = np.full(6, deviation**2)
    responses = {i: Response(wrench, variance, 1.0) for i, wrench in enumerate(wrenches.T)}
    return list(judge_wiring(responses, matrix(HEAVY), HEAVY.thruster_names).values())


@given(st.permutations(range(8)), st.lists(st.floats(0.6, 1.4), min_size=8, max_size=8))
def test_just_the_thrusters_on_anothers_channel_are_blamed_whatever_their_gains(order, gains):
    verdicts = judged(matrix(HEAVY)[:, order] * gains)
    for i, (j, verdict) in enumerate(zip(order, verdicts, strict=True)):
        assert verdict == "" if i == j else f"like {HEAVY.thruster_names[j]};" in verdict


def test_a_silent_vertical_thruster_is_blamed_only_if_another_has_moved_the_vehicle_that_way():
    assert "did not move" in judged(matrix(HEAVY) * [1, 1, 1, 1, 0, 1, 1, 1])[4]
    assert judged(matrix(HEAVY) * [1, 1, 1, 1, 0, 0, 0, 0]) == [""] * 4 + [None] * 4


def test_in_noise_as_large_as_the_push_it_cannot_tell_even_a_reversed_thruster():
    assert judged(-matrix(HEAVY), deviation=1.0) == [None] * 8
