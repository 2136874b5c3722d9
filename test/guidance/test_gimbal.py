"""A rocket on a plane that steers by a gimbal: its plan alone, and whole flights."""

from cmath import rect
from math import sin, tan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from pid_thrust import State, Vehicle
from pid_thrust.guidance.burns import BurnPlan, Flight
from support.cases import rows
from support.generated import description
from support.layouts import Z, steer
from support.vehicles import REAL, SPACE, Loop

GIMBAL = 0.3
PUSHES = np.exp([-1j * GIMBAL, 1j * GIMBAL])
SPINS = np.array([1, -1]) * sin(GIMBAL) / tan(GIMBAL)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.floats(8, 60), st.floats(-3.1, 3.1))
def test_a_plan_flown_blind_by_an_integrator_ends_at_rest_near_the_origin(distance, bearing):
    start = Flight(rect(distance, bearing), 0j, 0.0, 0.0)
    plan = BurnPlan(PUSHES, SPINS, start, (20 * (distance + 6)) ** 0.5, 1.0, 0)
    for _ in range(40):
        plan.improve(start)
    state, step = np.array(start), plan.left / 48
    for _ in range(48):
        (push, spin), _ = plan.now, plan.advance(step * (1 + 1e-12))

        def rates(_, y, push=push, spin=spin):
            return [y[1], push * np.exp(1j * y[2]), y[3], spin]

        state = solve_ivp(rates, (0, step), state, rtol=1e-8).y[:, -1]
        assert abs(np.angle(push)) <= GIMBAL + 1e-9
    assert abs(state[0]) < 0.03 * distance
    assert abs(state[1]) < 0.03 * distance / (48 * step) and abs(state[3]) < 1e-3


def rocket(angle=GIMBAL, rate=1.0):
    body = {"mass": 400.0, "inertia": [200.0, 300.0, 300.0], "planar": True}
    file = description(body, SPACE, [([-2, 0, 0], [1, 0, 0], 0.0, 600.0, 0.0, 0.1)])
    return Vehicle.load(steer(file, ["t0"], Z, angle, rate), {"odometry.rate": 50})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("vehicle", "goal", "velocity"),
    rows(
        [(rocket(), [-30, 40, 0], [0, 0, 0])],
        [(rocket(0.2, 0.5), [10, 0, 0], [0, 0, 0]), (rocket(0.6), [20, 0, 0], [1, 4, 0])],
    ),
)
def test_it_stops_at_its_target_with_the_engine_off(vehicle, goal, velocity):
    loop = Loop(vehicle, REAL, start=State(linear_velocity=velocity))
    order = loop.pilot.set_target(position=goal).id
    path = loop.run(75 + 10 * velocity[1])
    assert loop.pilot.outcome(order).status == "arrived"
    assert np.linalg.norm(path[-500:] - goal, axis=1).max() < 0.5
    assert np.linalg.norm(loop.plant.state.linear_velocity) < 0.02
    assert loop.command.forces[0] < 6
