"""Thrusters that are not what the file says."""

from math import exp

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from pid_thrust import Plant, State, Vehicle
from support.plants import after, trace
from support.vehicles import block, boat

WATER = {"environment": {"gravity": 10.0, "fluid_density": 1000.0}, "body.volume": 0.002}


def rough(*overlays, **keys):
    return block({"plant.thrusters": keys}, *overlays)


def test_a_weak_thruster_with_its_own_lag():
    speed = after(0.5, rough(gain=0.8, time_constant=0.2), force=5).state.linear_velocity[0]
    assert speed == approx(2 * (0.5 - 0.2 * (1 - exp(-2.5))))


def test_gains_fill_their_spread_and_follow_the_seed():
    def gains(seed):
        vehicle = Vehicle.load("bluerov2_heavy", {"plant": {"preset": "pool", "seed": seed}})
        return after(3, vehicle, force=1, dt=0.1).thrust

    drawn = np.array([gains(seed) for seed in range(8)])
    assert 0.72 < drawn.min() < 0.73 and 0.87 < drawn.max() < 0.88
    assert (gains(3) == drawn[3]).all() and len(np.unique(drawn)) == 64


@pytest.mark.parametrize(("told", "given"), [(0.39, 0), (-0.39, 0), (0.41, 0.41), (-3, -3)])
def test_a_command_in_the_dead_band_gives_nothing(told, given):
    assert after(0.01, rough(deadband=0.4), told).thrust == approx([given])


@pytest.mark.parametrize(("force", "speed"), [(10, 2), (2.5, 1), (-2.5, -1)])
def test_without_drag_a_propeller_nears_its_pitch_speed(force, speed):
    """A quarter of full thrust is half the propeller's speed. 2 v' = F (1 - v / speed)."""
    state = after(0.4, rough(pitch_speed=2.0), force, dt=0.001).state
    assert state.linear_velocity[0] == approx(speed * (1 - exp(-force * 0.2 / speed)), rel=2e-3)


def test_in_a_turn_only_the_outer_propeller_loses_thrust():
    vehicle = boat(-40, 40, {"plant.thrusters": {"pitch_speed": 2.0, "time_constant": 0}})
    plant = after(0.001, vehicle, 40, State(angular_velocity=(0, 0, 1)), dt=0.001)
    assert plant.thrust == approx([40, 30])


def test_rotor_drag_acts_across_the_disc():
    state = after(1, rough(rotor_drag=0.1), 4, State(linear_velocity=(0, 1, 0))).state
    assert state.linear_velocity == approx((2, exp(-0.1 * 4 / 2), 0), rel=1e-3)


@pytest.mark.parametrize(("height", "share"), [(-1, 1), (-0.05, 0.25), (0.01, 0)])
def test_a_thruster_draws_air_near_the_surface(height, share):
    vehicle = rough(WATER, {"plant.surface": 0.0}, ventilation_depth=0.2)
    assert after(0.01, vehicle, 8, State((0, 0, height))).thrust == approx([8 * share])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(-10, 10), st.sampled_from([0.003, 0.01, 0.025, 0.1]))
def test_jets_are_on_or_off_and_within_a_pulse_of_the_impulse_asked(force, pulse):
    plant = Plant(rough(pulse=pulse))
    plant.command([force])
    assert {*trace(plant, 1, lambda p: p.thrust[0])} <= {-10, 0, 10}
    assert 2 * plant.state.linear_velocity[0] == approx(force, abs=10 * max(pulse, 0.01))


def test_added_mass_and_drag_are_off_by_their_shares():
    body = {"added_mass": [4, 0, 0, 0, 0, 0], "linear_damping": [8, 0, 0, 0, 0, 0]}
    vehicle = block({"body": body, "plant": {"added_mass_error": 0.25, "drag_error": -0.25}})
    assert after(1, vehicle, 6).state.linear_velocity[0] == approx(1 - exp(-6 / 7))
    vehicle = block({"body.quadratic_damping": [8] * 6, "plant.drag_error": 0.25})
    assert after(3, vehicle, 10).state.linear_velocity[0] == approx(1)
