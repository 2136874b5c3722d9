"""Slow sensors, the estimator behind them, and the link."""

from math import exp, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.linalg import solve_discrete_are

from pid_thrust import Plant, State
from pid_thrust.geometry import yaw_of
from support.plants import after, trace
from support.vehicles import block, boat

MOVING = State(linear_velocity=(1.0, 0.0, 0.0))
DVL = {"rate": 5.0, "noise": 0.01}
RECKONS = {"dead_reckoning": True}


def sensing(**plant):
    return block({"plant": {"delay": 0.0, **plant}})


def changes(rows):
    return int((np.diff(rows, axis=0) != 0).any(axis=1).sum())


def test_a_6_hz_dvl_is_held_inside_late_30_hz_odometry():
    plant = Plant(sensing(dvl={"rate": 6, "noise": 0.01}, delay=0.02), MOVING)
    seen = trace(plant, 50, lambda p: p.receive().linear_velocity, 1 / 30)
    assert changes(seen) == 300
    assert seen.std(axis=0) == approx([0.01] * 3, rel=0.12)
    assert plant.odometry().position == approx((49.98, 0, 0))


def test_position_at_5_hz_inside_50_hz_odometry():
    plant = Plant(sensing(gps={"rate": 5}), MOVING)
    x = trace(plant, 0.4, lambda p: p.receive().position[0], 0.02)
    assert x == approx([0] * 9 + [0.2] * 10 + [0.4])


def test_a_depth_sensor_takes_over_z_alone():
    plant = Plant(sensing(gps={"rate": 1}, depth={"rate": 10}), State(linear_velocity=(1, 0, 1)))
    assert trace(plant, 0.55, lambda p: p.odometry().position)[-1] == approx([0, 0, 0.5])


def test_a_source_with_no_twist():
    plant = after(1, sensing(twist=False, dvl=DVL, rate_noise=0.1), start=MOVING)
    state = plant.receive()
    assert (*state.linear_velocity, *state.angular_velocity) == (0,) * 6
    assert (*plant.covariance.velocity, *plant.covariance.rate) == (0,) * 6
    assert state.position == approx((1, 0, 0))


def test_a_share_of_readings_drops_out():
    plant = Plant(sensing(dvl={"rate": 100, "noise": 0.01, "dropouts": 0.3}))
    assert changes(trace(plant, 10, lambda p: p.odometry().linear_velocity)) == approx(700, abs=45)


def test_losing_the_bottom_makes_position_and_then_velocity_unknown():
    """Velocity spreads by 0.1 t to 1 m²/s² in 10 s, and position by 0.1 t³/3 to 9 m² in 6.5 s."""
    vehicle = sensing(dvl=DVL | {"range": 3.1}, floor=-2, estimator=RECKONS)
    plant = Plant(vehicle, State(linear_velocity=(0, 0, 1)))
    known = trace(plant, 12, lambda p: [*(s := p.receive()).position_known, *s.velocity_known], 0.1)
    assert known.sum(axis=0) / 10 == approx([7.7, 7.7, 12, 11, 11, 11], abs=0.2)


def test_a_silenced_dvl_is_known_again_when_it_returns():
    plant = Plant(block({"odometry.max_velocity_deviation": 0.3, "plant.dvl": DVL}))
    plant.silence("dvl", 2.0)
    known = trace(plant, 3, lambda p: p.receive().velocity_known[0], 0.1)
    assert known.tolist() == [True] * 8 + [False] * 11 + [True] * 11
    with pytest.raises(ValueError, match=r"this plant has odometry, dvl$"):
        plant.silence("gps", 1.0)


def test_a_gps_has_no_signal_under_water():
    water = {"environment": {"gravity": 10.0, "fluid_density": 1000.0}, "body.volume": 0.002}
    vehicle = block(water, {"plant": {"surface": 0, "gps.rate": 10, "position": [0, 0, -1]}})
    plant = after(1, vehicle, force=4)
    assert (plant.state.position[0], plant.odometry().position[0]) == approx((1, 0))


def test_the_estimator_lags_a_ramp_by_its_time_constant_and_says_so():
    plant = after(0.6, sensing(estimator={"lag": 0.3}), start=MOVING, dt=0.001)
    behind = 0.6 - plant.receive().position[0]
    assert behind == approx(0.3 * (1 - exp(-2)), rel=0.01)
    assert plant.covariance.position[0] == approx(behind**2)


def test_a_reset_restarts_x_and_y_at_zero():
    plant = after(2.5, sensing(estimator={"reset_period": 1}), start=State((5, 6, 7), linear_velocity=(1, 0, 0)))  # fmt: skip
    assert plant.odometry().position == approx((0.5, 0, 7))


def errors_and_deviations(vehicle, duration, runs):
    """The RMS error in x, y, u and yaw at the end, and the deviations that odometry states."""
    errors = []
    for seed in range(runs):
        plant = Plant(vehicle.overlaid({"plant.seed": seed}), MOVING)
        # The body coasts, so only the sensors need stepping at their own rate.
        state = trace(plant, duration, Plant.receive, 0.1)[-1]
        x, y, _ = np.subtract(state.position, plant.state.position)
        errors.append([x, y, state.linear_velocity[0] - 1, yaw_of(state.orientation)])
    stated = plant.covariance
    variances = [*stated.position[:2], stated.velocity[0], stated.attitude[2]]
    return np.sqrt(np.mean(np.square(errors), axis=0)), np.sqrt(variances)


@pytest.mark.parametrize(
    ("plant", "expected"),
    [
        # Ten readings of 1 m/s noise, each held for 0.2 s.
        ({"dvl": {"rate": 5, "noise": 1}}, [0.2 * sqrt(10)] * 2 + [1, 0]),
        # A random walk of k, and its integral: k √t and k √(t³/3).
        ({"imu.velocity_drift": 0.1}, [0.1 * sqrt(8 / 3)] * 2 + [0.1 * sqrt(2), 0]),
        ({"imu.heading_drift": 0.01}, [0, 0.01 * sqrt(8 / 3), 0, 0.01 * sqrt(2)]),
        ({"gps": {"rate": 5, "noise": 0.3, "wander": 0.4}}, [0.5, 0.5, 0, 0]),
    ],
)
def test_drift_is_as_large_as_theory_and_the_covariance_say(plant, expected):
    errors, stated = errors_and_deviations(sensing(estimator=RECKONS, **plant), 2, 50)
    assert errors == approx(expected, rel=0.25, abs=1e-9)
    assert stated == approx(expected, rel=0.1, abs=1e-9)


def test_an_aided_imu_settles_where_the_riccati_equation_says():
    dt, drift, noises = 0.01, 2.0, np.array([0.02, 0.3])
    sensors = {"gps": {"rate": 100, "noise": 0.02}, "dvl": {"rate": 100, "noise": 0.3}}
    plant = Plant(sensing(imu={"velocity_drift": drift}, **sensors))
    seen = trace(plant, 20, lambda p: [(s := p.receive()).position, s.linear_velocity])
    step, noise = np.array([[1, dt], [0, 1]]), np.diag(noises**2)
    prior = solve_discrete_are(step.T, np.eye(2), np.diag([0, drift**2 * dt]), noise)
    variances = np.diag(prior - prior @ np.linalg.inv(prior + noise) @ prior)
    assert [plant.covariance.position[1], plant.covariance.velocity[1]] == approx(variances)
    assert seen.std(axis=(0, 2)) == approx(np.sqrt(variances), rel=0.1)


def test_a_planar_vehicles_sensors_stay_in_its_plane():
    state = after(1, boat(-40, 40, {"plant.preset": "sea"})).receive()
    assert (state.position[2], state.linear_velocity[2], *state.orientation[:2]) == (0,) * 4


def test_a_message_is_the_odometry_with_its_stamp_and_comes_once():
    vehicle = sensing(delay=0.025, position_noise=0.1)
    plant, state = after(1, vehicle, 2), after(1, vehicle, 2).odometry()
    message = plant.receive()
    assert (message.position, state.stamp) == (state.position, None)
    assert (message.stamp, plant.receive()) == (approx(0.975), None)


@pytest.mark.parametrize("burst", [1, 5])
def test_messages_are_lost_by_their_share_and_in_bursts(burst):
    plant = Plant(sensing(link={"loss": 0.2, "burst": burst}))
    lost = trace(plant, 50, lambda p: p.receive() is None)
    assert lost.mean() == approx(0.2, abs=0.04)
    assert lost.sum() / (np.diff(lost * 1) == 1).sum() == approx(burst / 0.8, rel=0.2)


def test_the_first_message_always_arrives_so_that_a_run_can_be_armed():
    plant = Plant(sensing(link={"jitter": 1, "loss": 1}))
    assert plant.receive().stamp == 0 and not trace(plant, 3, Plant.receive).any()


def test_jitter_of_half_a_step_delays_one_message_in_e():
    plant, on_time = Plant(sensing(link={"jitter": 0.005})), 0
    for state, t in trace(plant, 30, lambda p: (p.receive(), p.time)):
        on_time += state is not None and state.stamp == t
    # It must be under half a step late, and no earlier message may hold it up.
    assert on_time / 3000 == approx((1 - exp(-1)) * (1 - exp(-3)) * (1 - exp(-5)), abs=0.025)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(0, 0.05), st.floats(0, 0.05), st.floats(0, 0.5), st.integers(0, 1000))
def test_whatever_the_link_a_message_is_true_at_its_stamp_and_in_order(delay, jitter, loss, seed):
    plant = Plant(sensing(delay=delay, link={"jitter": jitter, "loss": loss}, seed=seed), MOVING)
    arrived = [state for state in trace(plant, 1, Plant.receive) if state]
    stamps = np.array([state.stamp for state in arrived])
    assert [state.position[0] for state in arrived] == approx(stamps.clip(0), abs=1e-8)
    assert len(stamps) > 5 and (np.diff(stamps) > 0).all()
