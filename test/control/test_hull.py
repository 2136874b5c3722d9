"""A hull's speed limit, and the Munk moment, against physics by hand."""

from math import cos, inf, sin, sqrt

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import brentq

from pid_thrust import State, Vehicle
from pid_thrust.builder import ModelBuilder
from pid_thrust.control.hull import HullControl
from pid_thrust.geometry import FORWARD, IDENTITY, LEFT, UP, ZERO, Vector, about, by_turn
from pid_thrust.signals import Motion
from support.stages import model_of

ROV = model_of("bluerov2")
RIGHTING, MUNK, LEVER, TILT = 998 * 0.01004029 * 9.81 * 0.049, 14.6 - 5.5, 0.011, 0.4 * 0.6
VECTORS = st.builds(Vector, *[st.floats(-2, 2)] * 3)


def control(model=ROV):
    hull = HullControl()
    hull.configure(model)
    return hull


def test_the_bluerov2_may_go_0_70_m_s_where_munk_and_thrust_match_the_righting_moment():
    def excess(v):
        thrust = (4.03 * v + 18.18 * v * v) * LEVER
        return MUNK * v * v * sin(TILT) * cos(TILT) + thrust - RIGHTING * sin(TILT)

    assert ROV.travel.hull.speed(FORWARD) == approx(brentq(excess, 0, 2)) == approx(0.70, abs=0.005)
    assert "pitch" in ROV.travel.speed_cause(FORWARD)


def test_its_thrust_is_limited_to_what_would_tip_it_as_far():
    assert ROV.travel.hull.force(FORWARD) == approx(RIGHTING * sin(TILT) / LEVER, rel=0.02)
    assert ROV.travel.hull.force(UP) > 1e6


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(-1.5, 1.5), st.floats(0, 6.3))
def test_at_its_limit_on_any_slope_buoyancy_pushes_it_back_from_the_planned_tilt(slope, heading):
    way = Vector(cos(slope) * cos(heading), cos(slope) * sin(heading), sin(slope))
    velocity = ROV.travel.attainable(way * 9.0, IDENTITY)
    for sign in (-1, 1):
        to_body = about(LEFT, sign * TILT).inverse()
        _, torque = ROV.dynamics.load(to_body @ UP, to_body @ velocity, ZERO)
        assert sign * torque.y > 0.0


def test_a_lower_max_tilt_lowers_the_limit_and_max_speed_overrules_it():
    assert model_of("bluerov2", guidance__max_tilt=0.1).travel.hull.speed(FORWARD) < 0.6
    slow = model_of("bluerov2", guidance__max_speed=0.3).travel
    assert slow.attainable(FORWARD, IDENTITY) == approx((0.3, 0, 0))
    assert slow.speed_cause(FORWARD) == "guidance.max_speed"


def test_a_body_without_added_mass_has_no_limit():
    assert model_of("astrobee").travel.hull.speed(FORWARD) == inf


def test_a_heavy_that_loses_its_pitch_slows_to_what_buoyancy_can_hold():
    builder = ModelBuilder(vehicle := Vehicle.load("bluerov2_heavy"))
    for thruster in vehicle.thrusters:
        if abs(thruster.direction[2]) > 0.9 and thruster.position[0] > 0:
            builder.set_health(thruster.name, 0.0)
    assert builder.model.travel.hull.speed(FORWARD) < sqrt(1.3145 / 12.33 / cos(TILT))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(VECTORS)
def test_the_munk_moment_is_kirchhoffs_and_its_stiffness_is_its_derivative(flow):
    dynamics = ROV.dynamics
    assert dynamics.munk(flow) == approx(np.cross(flow, np.multiply(dynamics.mass, flow)), abs=1e-9)
    for axis, turn in enumerate(1e-6 * np.eye(3)):
        change = dynamics.munk(by_turn(turn).inverse() @ flow) - dynamics.munk(flow)
        assert dynamics.munk_stiffness(flow)[axis] == approx(change[axis] / 1e-6, abs=1e-3)


def test_the_moment_is_cancelled_a_lag_early_but_not_where_it_steadies_the_hull():
    # Yawing left at 0.5 rad/s, the flow is 0.05 rad from the right when the thrust comes.
    assert control().munk(FORWARD, UP * 0.5, ZERO).z == approx(-7.2 * 0.05)
    # Broadside and 0.05 rad off its heading, the flow itself turns it back.
    off = about(UP, 0.05).inverse() @ LEFT
    assert control().munk(off, ZERO, UP * -0.05).z == approx(0, abs=1e-3)


def test_at_the_limit_only_the_thrust_that_meets_the_drag_is_left():
    speed = 1.02 * ROV.travel.hull.speed(FORWARD)
    level, asked = Motion.of(State()), Vector(80, 5, 0)
    force = control().protect(0.01, asked, FORWARD * speed, ZERO, level, IDENTITY)
    assert force == approx((4.03 * speed + 18.18 * speed**2, 5, 0))
    assert control().protect(0.01, -asked, FORWARD * speed, ZERO, level, IDENTITY) == -asked


def test_a_hull_that_has_tilted_is_slowed_and_only_slowly_let_go():
    hull, velocity = control(), FORWARD * 0.5

    def thrust(pitch, dt):
        motion = Motion.of(State(orientation=about(LEFT, pitch)))
        return hull.protect(dt, FORWARD * 10, velocity, ZERO, motion, IDENTITY).x

    assert thrust(0.0, 0.01) == 10
    assert thrust(0.6, 0.01) < 0
    assert thrust(0.0, 0.01) < 0
    assert thrust(0.0, 60.0) == 10
