from math import cos, sin

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import lsq_linear

from pid_thrust import Vehicle
from pid_thrust.builder import ModelBuilder
from pid_thrust.control.reduced_attitude import Aim, ReducedAttitude, _least_within
from pid_thrust.geometry import IDENTITY, ZERO, Vector, by_turn
from pid_thrust.model.actuators import Actuators
from pid_thrust.model.handicap import Handicap
from pid_thrust.model.spin import Spin, SpinModel

IX, IZ, WEIGHT, MOST, REACTION = 0.02383794, 0.04389396, 2.064308 * 9.81, 8.54858, 0.016
MODEL = ModelBuilder(Vehicle.load("x500", {"thrusters.front_right.health": 0.0})).model
ROTORS = Actuators.of(MODEL)
SPIN = SpinModel(MODEL.dynamics, ROTORS)


def test_level_on_three_rotors_the_x500_has_two_and_they_spin_it_up():
    assert ROTORS.level_forces(MODEL) == approx([0, MOST, MOST], abs=0.05)
    handicap = Handicap.of(MODEL)
    assert handicap.spin_up == approx(2 * MOST * REACTION / IZ, rel=0.01)
    assert handicap.sinks and handicap.tips and handicap.spins


def test_a_free_symmetric_top_nutates_at_eulers_rate_and_keeps_its_momentum():
    state = start = Spin(IDENTITY, Vector(1.0, 0.0, 60.0), np.zeros(3))
    for _ in range(20):
        state = SPIN.advance(state, np.zeros(3), ZERO, 0.01)
    angle, inertia = (IZ - IX) / IX * 60 * 0.2, MODEL.dynamics.inertia
    assert state.rate == approx((cos(angle), sin(angle), 60), abs=0.01)
    assert state.attitude @ (inertia @ state.rate) == approx(inertia @ start.rate, abs=2e-3)


def test_at_a_fast_spin_the_third_rotor_bears_what_the_other_two_cannot():
    law, state = ReducedAttitude(MODEL, ROTORS, SPIN), Spin(IDENTITY, Vector(0, 0, 30), np.zeros(3))
    lifts = []
    for _ in range(150):
        commands = law.commands(0.01, state, ZERO, Aim(WEIGHT, 30.0, WEIGHT))
        state = SPIN.advance(state, commands, ZERO, 0.01)
        lifts.append(state.forces.sum() * state.attitude.vertical().z)
    assert np.mean(lifts[50:]) == approx(WEIGHT, rel=0.05) and 2 * MOST < 0.85 * WEIGHT
    assert state.attitude.vertical().z > cos(0.15)


@given(st.integers(0, 1000))
def test_the_step_is_that_of_bounded_least_squares(seed):
    random = np.random.default_rng(seed)
    matrix, wanted = random.normal(size=(20, 12)), 3 * random.normal(size=20)
    lower, upper = -random.uniform(0, 1, 12) * (np.arange(12) > 2), random.uniform(0.1, 1, 12)
    found = _least_within(matrix.T @ matrix, -wanted @ matrix, lower, upper)
    assert found == approx(lsq_linear(matrix, wanted, (lower, upper), "bvls").x, abs=1e-6)


@settings(max_examples=30)
@given(*[st.tuples(*[st.floats(-most, most)] * 3) for most in (3, 2000, 500)], st.floats(1e-4, 0.5))
def test_from_any_state_the_commands_are_within_the_limits(turn, rate, bias, dt):
    law, state = (
        ReducedAttitude(MODEL, ROTORS, SPIN),
        Spin(by_turn(turn), Vector(*rate), np.ones(3)),
    )
    for _ in range(2):
        commands = law.commands(dt, state, Vector(*bias), Aim(WEIGHT, 20.0, WEIGHT))
        assert ((commands >= 0) & (commands <= MOST)).all()
