from dataclasses import replace
from math import nan

import numpy as np
import pytest
from pytest import approx

from pid_thrust import ConfigError, Plant, State, Vehicle
from pid_thrust.geometry import UP, rotate
from support.cases import rows, sweep
from support.faults import FaultyLoop
from support.vehicles import REAL, flying


def feed(loop, change):
    """From now on the autopilot sees `change` of the true odometry. Returns what undoes that."""
    truth = loop.plant.odometry
    loop.plant.odometry = lambda: change(truth())
    return lambda: setattr(loop.plant, "odometry", truth)


def test_without_odometry_a_drone_sinks_gently_and_recovers_its_target():
    loop = flying("x500")
    undo = feed(loop, lambda _: None)
    loop.run(2)
    assert loop.pilot.mode == "failsafe" and "no odometry (descend)" in loop.pilot.reason
    assert -1.2 < loop.plant.state.linear_velocity[2] < -0.4
    undo()
    assert loop.run(8)[-1] == approx([0, 0, 0], abs=0.02) and loop.pilot.mode == "autonomous"


@pytest.mark.parametrize("moment", [0.1, 0.15, 0.2])
def test_blinded_in_mid_turn_a_drone_is_levelled_by_its_model(moment):
    loop = flying("x500")
    loop.pilot.set_target(position=[10, 0, 0])
    loop.run(moment)
    assert loop.plant.state.angular_velocity[1] > 0.7
    feed(loop, lambda _: None)
    assert loop.run(2)[-1, 2] > -3 and rotate(loop.plant.state.orientation, UP)[2] > 0.8


def test_blind_for_too_long_it_disarms_and_on_the_ground_it_gets_zero():
    loop = flying("x500", {"failsafe.blind_time": 3})
    feed(loop, lambda _: None)
    loop.run(3.6)
    assert loop.pilot.mode == "disarmed" and not loop.command.forces.any()
    loop = flying("x500", truth=[{"plant.floor": 0.0}])
    undo = feed(loop, lambda _: None)
    loop.run(0.6)
    assert loop.pilot.mode == "failsafe" and not loop.command.forces.any()
    undo()
    loop.run(0.1)
    assert loop.pilot.mode == "landed"


@pytest.mark.parametrize(
    ("reaction", "low", "high"), [("hold", -0.05, 0.05), ("surface", 1, 4), ("descend", -3, -0.5)]
)
def test_an_rov_can_be_given_another_reaction_to_blindness(reaction, low, high):
    loop = flying("bluerov2_heavy", {"failsafe.odometry": reaction})
    feed(loop, lambda _: None)
    assert low < loop.run(6)[-1, 2] < high


@pytest.mark.parametrize(("name", "when"), rows([("bluerov2_heavy", 0), ("x500", 1)], [("bluerov2_heavy", 2), ("astrobee", 0), ("otter", 0)]))  # fmt: skip
def test_frozen_odometry_is_noticed_and_recovered_from(name, when):
    loop = flying(name, {"failsafe.max_jump": 20})
    loop.pilot.set_target(position=[3, 0, 0])
    loop.run(when)
    last = loop.plant.odometry()
    undo = feed(loop, lambda _: last)
    loop.run(2.5 if name == "astrobee" else 0.8)
    assert loop.pilot.mode == "failsafe" and "frozen" in loop.pilot.reason
    undo()
    assert loop.run(40 if name == "astrobee" else 20)[-1] == approx(
        [3, 0, 0], abs=0.25 if name == "otter" else 0.02
    )


def test_perfect_odometry_at_rest_or_on_the_floor_is_not_frozen():
    quiet = {"plant": {"position_noise": 0, "velocity_noise": 0, "floor": -1.0}}
    loop, modes = flying("bluerov2_heavy", truth=[quiet]), set()
    loop.run(30, lambda: modes.add(loop.pilot.mode))
    loop.pilot.set_target(position=[0, 0, -3])
    loop.run(15, lambda: modes.add(loop.pilot.mode))
    assert modes == {"autonomous"}


@pytest.mark.parametrize("field", ["position", "linear_velocity", "angular_velocity"])
def test_one_outlier_is_only_skipped(field):
    loop = flying("x500")
    undo = feed(loop, lambda state: replace(state, **{field: [500, 0, 0]}))
    loop.run(0.01)
    assert "leapt" in loop.pilot.dropped
    undo()
    assert np.abs(loop.run(2)).max() < 0.01 and loop.pilot.mode == "autonomous"


def test_after_a_jump_it_holds_where_it_really_is_until_a_new_order():
    loop = flying("x500")
    feed(loop, lambda state: replace(state, position=np.add(state.position, [8, 0, 0])))
    assert np.abs(loop.run(5)).max() < 0.03
    assert loop.pilot.mode == "failsafe" and "jumped by 8 m" in loop.pilot.reason
    assert loop.pilot.set_target(position=[9, 0, 0]).accepted
    assert loop.run(5)[-1] == approx([1, 0, 0], abs=0.02) and loop.pilot.mode == "autonomous"


def test_a_late_message_is_skipped_and_a_reset_simulator_is_flown_on():
    loop = flying("bluerov2_heavy")
    loop.pilot.set_target(position=[3, 0, 0])
    loop.run(8)
    assert loop.pilot.step(1.0, State()).forces == approx(loop.command.forces)
    assert loop.run(1)[:, 0] == approx(3, abs=0.01)
    loop.plant = Plant(loop.pilot.vehicle.overlaid(REAL))
    assert loop.run(10)[-1] == approx([3, 0, 0], abs=0.01)


def test_sticks_that_stop_coming_brake_and_hold_until_they_return():
    loop = flying("x500")
    loop.run(3, lambda: loop.pilot.source("pilot").set_sticks([1, 0, 0, 0, 0, 0]))
    path = loop.run(6)
    assert np.ptp(path[-100:], axis=0).max() < 0.01
    assert loop.pilot.reason == "pilot has stopped sending its sticks (hold)"
    loop.pilot.source("pilot").set_sticks([0] * 6)
    assert loop.pilot.mode == "assisted"


def test_a_lost_twist_can_be_made_to_surface():
    loop = flying("bluerov2", {"failsafe": {"source": "surface", "surface_height": 2.0}})
    loop.pilot.set_twist([0.1, 0, 0], [0, 0, 0])
    assert loop.run(15)[-1, 2] == approx(2.0, abs=0.02)


FENCE = {"fence": {"radius": 3.0, "min_height": -2.0}}


@pytest.mark.parametrize(
    "order",
    [
        lambda p: p.set_target(position=[3, 1, 0]),
        lambda p: p.set_target(position=[0, 0, -2.5]),
        lambda p: p.follow_path([[0, 0, 0], [0, 4, 0], [1, 0, 0]]),
        lambda p: p.track([0, 5], [[0, 0, 0], [0, 4, 0]]),
        lambda p: p.circle(2, 0.3, center=[2, 0, 0]),
    ],
)
def test_a_target_outside_the_fence_is_refused(order):
    with pytest.raises(ValueError, match="outside the fence"):
        order(flying("bluerov2", FENCE).pilot)


@pytest.mark.parametrize(
    ("start", "end"), [([3.5, 0, 0], [2.7, 0, 0]), ([0, 0, -2.5], [0, 0, -1.7])]
)
def test_it_is_brought_back_inside_the_fence_and_then_obeys_again(start, end):
    loop = flying("bluerov2_heavy", truth=[{"plant.position": start}])
    loop.pilot.tune(FENCE)
    loop.run(0.01)
    assert "outside the fence" in loop.pilot.hold().reason
    assert loop.run(8)[-1] == approx(end, abs=0.02)
    assert loop.pilot.set_target(position=[0, 0, 0]).accepted and loop.pilot.mode == "autonomous"


def test_it_will_not_arm_outside_its_fence_and_a_fence_must_be_in_order():
    assert (
        flying("otter", FENCE, truth=[{"plant.position": [5, 0, 0]}]).pilot.reason
        == "it is outside the fence"
    )
    with pytest.raises(ConfigError, match="depths are negative"):
        Vehicle.load("bluerov2", {"fence": {"min_height": 30, "max_height": 0}})


@pytest.mark.parametrize(
    ("name", "mode", "height"), [("x500", "disarmed", -2), ("bluerov2", "failsafe", 1), ("otter", "failsafe", 0)]
)  # fmt: skip
def test_a_low_battery_does_what_suits_the_vehicle_but_a_brief_sag_does_not(name, mode, height):
    options = {"failsafe": {"low_voltage": 13.0, "surface_height": 1.0}}
    loop = flying(name, options, truth=[{"plant.floor": -2.0}])
    for volts, duration in ((12.0, 1.5), (15.0, 0.5), (12.0, 1.5)):
        loop.run(duration, lambda volts=volts: loop.pilot.set_battery(volts))
    assert loop.pilot.mode == "autonomous"
    loop.run(1, lambda: loop.pilot.set_battery(12.0))
    assert "battery is low" in loop.pilot.set_target(position=[1, 0, 0]).reason
    assert loop.run(10)[-1] == approx([0, 0, height], abs=0.03) and loop.pilot.mode == mode


def test_choosing_a_mode_overrules_a_low_battery_but_it_will_not_arm_again():
    loop = flying("bluerov2")
    loop.run(2.5, lambda: loop.pilot.set_battery(charge=0.05))
    assert loop.pilot.mode == "failsafe" and loop.pilot.set_mode("assisted").accepted
    loop.run(1, lambda: loop.pilot.set_battery(charge=0.05))
    assert loop.pilot.mode == "assisted"
    loop.pilot.disarm()
    assert loop.pilot.arm().reason == "the battery is low, at 5%"


@pytest.mark.parametrize("switch", ["emergency_stop", "set_kill_switch"])
def test_a_stop_is_latched_and_winds_nothing_up(switch):
    loop = flying("bluerov2_heavy")
    loop.pilot.set_target(position=[5, 0, 0])
    loop.run(1)
    getattr(loop.pilot, switch)(True)
    getattr(loop.pilot, "set_kill_switch" if switch == "emergency_stop" else "emergency_stop")(
        False
    )
    loop.run(0.01)
    assert not loop.command.forces.any() and "is engaged" in loop.pilot.arm().reason
    getattr(loop.pilot, switch)(False)
    where = loop.run(10)[-1]
    assert not loop.command.forces.any() and loop.pilot.arm().accepted
    assert np.abs(loop.run(3) - where).max() < 0.03


def test_an_emergency_stop_can_be_made_to_land():
    loop = flying("x500", {"failsafe.stop": "descend"}, truth=[{"plant.floor": -1.0}])
    loop.pilot.emergency_stop()
    assert loop.run(1)[-1, 2] > -0.6 and not loop.pilot.set_mode("manual").accepted
    loop.run(4)
    assert loop.pilot.reason == "it landed, since the emergency stop is engaged"


def test_by_hand_an_rov_can_be_brought_home_without_odometry():
    loop = flying("bluerov2")
    feed(loop, lambda _: State(position=[nan] * 3))
    loop.run(1)
    assert loop.pilot.mode == "failsafe" and loop.pilot.set_mode("manual").accepted
    assert loop.run(3, lambda: loop.pilot.set_sticks([0, 0, 0.2, 0, 0, 0]))[-1, 2] > 1


@pytest.mark.parametrize("seed", sweep([8], [6, 9]))
def test_a_climb_through_waves_on_a_low_battery_goes_straight_up(seed):
    """Orbital flow saturates the vertical thrusters, which must not cost it the other axes."""
    sea = {"plant": {"preset": "sea", "position": [0, 0, -6], "seed": seed}}
    loop = FaultyLoop("bluerov2_heavy", sea, told=[{"odometry.rate": 30}], settle=0.6)
    loop.pilot.set_target(yaw=2.9)
    loop.run(8)
    path = loop.run(13, lambda: loop.pilot.set_battery(charge=0.05))
    assert path[-1, 2] > -0.5 and np.hypot(*path[:, :2].T).max() < 0.5
    assert "battery" in loop.pilot.reason
