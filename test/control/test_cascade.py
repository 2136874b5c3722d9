"""The controller stage alone: a setpoint and a reference in, a wrench out."""

from math import hypot

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from pid_thrust.control.cascade import Cascade
from pid_thrust.control.controller import Controller
from pid_thrust.geometry import IDENTITY, UP, ZERO, Vector, about
from pid_thrust.goals import StandingOrder
from pid_thrust.model.model import Trim
from pid_thrust.records import Contact, Reference
from pid_thrust.setpoints import OpenLoop, Setpoint
from support.stages import model_of, seen, sent

HERE = Reference(ZERO, IDENTITY)
P_ONLY = {
    f"gains__{loop}__x__{term}": gain
    for loop, kp in (("position", 0.5), ("velocity", 2.0))
    for term, gain in (("kp", kp), ("ki", 0.0), ("kd", 0.0))
}


def wrench(model, reference, **state):
    force, torque = Cascade(model).update(seen(**state), reference, Trim())
    return [*force, *torque]


def test_a_drone_on_its_reference_is_given_its_weight_and_no_torque():
    model = model_of("x500")
    weight = model.vehicle.body.mass * model.vehicle.environment.gravity
    assert wrench(model, HERE) == approx([0, 0, weight, 0, 0, 0], rel=1e-3, abs=1e-9)


def test_a_free_flyer_s_planned_acceleration_is_fed_forward_as_m_a():
    model = model_of("astrobee")
    pushed = wrench(model, HERE._replace(acceleration=Vector(0.01, 0.0, 0.0)))
    assert pushed[:3] == approx([0.01 * model.vehicle.body.mass, 0, 0])


def test_an_rov_s_drag_is_fed_forward_at_the_planned_speed():
    model, speed = model_of("bluerov2_heavy"), Vector(0.5, 0.0, 0.0)
    reference = HERE._replace(velocity=speed, planned_velocity=speed)
    assert wrench(model, reference, linear_velocity=speed)[0] == approx(13.7 * 0.5 + 141 * 0.25)


@given(st.floats(-3.0, 3.0))
def test_2_cm_short_it_pushes_with_both_gains_times_its_mass_whichever_way_it_faces(yaw):
    model, facing = model_of("astrobee", **P_ONLY), about(UP, yaw)
    force = wrench(model, Reference(Vector(0.02, 0.0, 0.0), facing), orientation=facing)[:3]
    assert facing @ force == approx((0.02 * 0.5 * 2.0 * model.vehicle.body.mass, 0, 0), abs=1e-9)


@pytest.mark.parametrize(("axis", "about_axis", "sign"), [(0, 4, 1), (1, 3, -1)])
def test_a_drone_tilts_toward_its_reference_and_never_pushes_sideways(axis, about_axis, sign):
    result = wrench(model_of("x500"), HERE._replace(position=Vector(*np.eye(3)[axis])))
    assert sign * result[about_axis] > 0.0 and hypot(*result[:2]) == 0.0


def test_it_turns_the_short_way_across_the_half_turn():
    reference = Reference(ZERO, about(UP, -3.0))
    assert wrench(model_of("bluerov2_heavy"), reference, orientation=about(UP, 3.0))[5] > 0.0


@pytest.mark.parametrize(("keys", "cancelled"), [({}, 1.0), ({"gains__velocity__x__ki": 0.0}, 0.0)])
def test_the_disturbance_is_cancelled_unless_the_axis_is_to_have_no_integral_action(
    keys, cancelled
):
    model = model_of("astrobee", **keys)
    controller, pushed = (
        Controller(model),
        seen()._replace(disturbance=Trim(Vector(0.01, 0.02, 0.0))),
    )
    for _ in range(2):
        demand = controller.update(
            Setpoint(StandingOrder.hold(brake=False)), HERE, pushed, Contact(), sent(model)
        )
    mass = model.vehicle.body.mass
    assert demand.wrench[:3] == approx([-0.01 * mass * cancelled, -0.02 * mass, 0])


def test_the_integrator_stops_where_the_thrusters_fall_short():
    trims = []
    for short in (ZERO, Vector(10.0, 0.0, 0.0)):
        cascade = Cascade(model_of("bluerov2_heavy", observer__enabled=False))
        for _ in range(100):
            cascade.update(seen(), HERE._replace(position=Vector(0.1, 0.0, 0.0)), Trim())
            cascade.anti_windup(short, ZERO)
        trims.append(cascade.trim.linear_world.x)
    assert trims[0] > 0.01 and trims[1] == approx(0.0, abs=1e-9)


def test_a_bumpless_transfer_starts_from_the_last_wrench_and_ends_on_the_new_one():
    model = model_of("astrobee")
    controller, rest = Controller(model), (seen(), Contact(), sent(model))
    controller.update(Setpoint(OpenLoop((0.3, 0.0, 0.0, 0.0, 0.0, 0.0))), None, *rest)
    hold = Setpoint(StandingOrder.hold())
    pushes = [
        controller.update(hold._replace(blend=not i), HERE, *rest).wrench[0] for i in range(150)
    ]
    assert pushes[0] == approx(0.3, rel=0.1) and pushes[-1] == 0.0
    assert (np.diff(pushes) <= 0.0).all()
