"""What `check` says beforehand about a vehicle that may never reach a target."""

import pytest

from pid_thrust import Vehicle
from pid_thrust.builder import ModelBuilder
from pid_thrust.tuning.obstacles import obstacles
from support.boats import twin
from support.vehicles import block, each

QUAD, HEAVY = Vehicle.load("x500"), Vehicle.load("bluerov2_heavy")
WEIGHT = QUAD.body.mass * 9.81


def said(vehicle, *overlays):
    return "; ".join(obstacles(ModelBuilder(vehicle.overlaid(*overlays)).model))


@pytest.mark.parametrize(
    ("name", "preset"),
    [
        ("astrobee", "motion_capture"),
        ("bluerov2", "pool"),
        ("bluerov2_heavy", "sea"),
        ("firefly", "outdoors"),
        ("milliampere", "sea"),
        ("otter", "sea"),
        ("x500", "outdoors"),
    ],
)
def test_a_shipped_vehicle_has_none_in_its_own_weather(name, preset):
    assert said(Vehicle.load(name), {"plant.preset": preset}) == ""


def test_one_fixed_thruster_can_neither_sidestep_nor_hold_a_heading():
    text = said(block())
    assert "cannot move it to its right or to its left" in text and "cannot hold a heading" in text


def test_a_thrust_of_1_2_weights_is_1_04_on_a_plant_that_is_heavier_and_uneven():
    weak = each(QUAD, max_force=1.2 * WEIGHT / 4)
    assert said(weak) == ""
    assert "only 1.04 times its net weight" in said(weak, {"plant.preset": "outdoors"})


def test_worn_thrusters_may_not_hold_a_buoyant_rov_down():
    down = -sum(t.min_force if t.direction[2] > 0 else -t.max_force for t in HEAVY.thrusters[4:])
    volume = (HEAVY.body.mass + 0.8 * down / 9.81) / HEAVY.environment.fluid_density
    buoyant = HEAVY.overlaid({"body.volume": volume, "body.center_of_buoyancy": [0, 0, 0.01]})
    assert "buoyancy" not in said(buoyant)
    assert "times its net buoyancy" in said(buoyant, {"plant.preset": "pool"})


def test_a_deadband_is_set_beside_the_weakest_thruster():
    assert "deadband of 0.4 N is 197%" in said(Vehicle.load("astrobee"), {"plant.preset": "pool"})


def test_a_current_is_set_beside_the_top_speed_and_the_hulls_limit():
    rov = Vehicle.load("bluerov2")
    assert said(rov, {"plant.current": [0.6, 0, 0]}) == ""
    assert "over 0.7 m/s it would pitch" in said(rov, {"plant.current": [0.8, 0, 0]})
    assert "it can stem" in said(rov, {"plant.current": [4.0, 0, 0]})


def test_a_hull_with_next_to_no_drag_in_yaw_may_not_come_out_of_a_turn():
    boat = twin(coefficients=True)
    slippery = {"linear_damping": [15, 80, 0, 0, 0, 1], "quadratic_damping": [30, 300, 0, 0, 0, 1]}
    assert said(boat) == ""
    assert "full helm may not stop a turn" in said(boat, {"body": slippery})


def test_waves_of_0_15_m_s2_are_too_much_for_less_thrust_unless_they_are_declared():
    weak = each(Vehicle.load("milliampere", {"plant.preset": "sea"}), max_force=150.0)
    assert "give environment.wave_period" in said(weak)
    assert "waves" not in said(weak, {"environment.wave_period": 8.0})
