"""The plant against motion in closed form, and against what must be conserved."""

from math import cos, exp, pi, sqrt, tanh

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from pid_thrust import Plant, State, Vehicle
from pid_thrust.geometry import about
from support.vehicles import block, boat

EARTH = {"environment.gravity": 10.0}
WATER = {"environment": {"gravity": 10.0, "fluid_density": 1000.0}, "body.volume": 0.002}
TUMBLING = State(linear_velocity=(1.0, -0.5, 0.3), angular_velocity=(0.4, 2.0, -0.7))


def after(duration, vehicle, force=0.0, start=None, dt=0.01):
    plant = Plant(vehicle, start)
    plant.command([force] * len(vehicle.thrusters))
    for _ in range(round(duration / dt)):
        plant.step(dt)
    return plant.state


def along_x(value):
    return [value, 0, 0, 0, 0, 0]


def test_free_fall():
    assert after(2, block(EARTH)).position == approx((0, 0, -20))


def test_buoyancy_lifts_the_mass_and_its_added_mass():
    vehicle = block(WATER, {"body.volume": 0.003, "body.added_mass": [0, 0, 3, 0, 0, 0]})
    assert after(1, vehicle).linear_velocity[2] == approx((30 - 20) / 5)


def test_thrust_stops_at_its_limit():
    assert after(1, block(), force=99).linear_velocity[0] == approx(5)


def test_thrust_lags():
    speed = after(0.5, block(lag=0.2), force=4).linear_velocity[0]
    assert speed == approx(2 * (0.5 - 0.2 * (1 - exp(-2.5))))


def test_linear_drag_gives_an_exponential():
    state = after(1, block({"body.linear_damping": along_x(4)}), force=8)
    assert state.linear_velocity[0] == approx(2 * (1 - exp(-2)))


def test_quadratic_drag_gives_a_tanh():
    state = after(0.7, block({"body.quadratic_damping": along_x(2)}), force=-8)
    assert state.linear_velocity[0] == approx(-2 * tanh(1.4))


def test_drag_far_too_stiff_for_the_step_is_still_stable():
    state = after(0.2, block({"body.linear_damping": along_x(5000)}), force=10, dt=0.05)
    assert state.linear_velocity[0] == approx(0.002)


def test_a_current_carries_the_body_along():
    vehicle = block(
        {"body.linear_damping": [4] * 6, "plant": {"current": [0, 0.2, 0], "yaw": pi / 2}}
    )
    assert after(1, vehicle).linear_velocity == approx((0.2 * (1 - exp(-2)), 0, 0), abs=1e-8)


def test_buoyancy_above_the_centre_of_mass_makes_a_pendulum():
    vehicle = block(WATER, {"body.center_of_buoyancy": [0, 0, 0.02]})
    state = after(1, vehicle, start=State(orientation=about((1, 0, 0), 0.01)))
    assert 2 * state.orientation[0] == approx(0.01 * cos(sqrt(20 * 0.02 / 0.1)), rel=1e-4)


def test_odometry_is_of_the_origin_which_circles_the_centre_of_mass():
    start = State(linear_velocity=(0, -pi, 0), angular_velocity=(0, 0, pi))
    state = after(0.5, block({"body.center_of_mass": [1, 0, 0]}), start=start)
    assert state.position == approx((1, -1, 0), abs=1e-6)
    assert state.linear_velocity == approx((0, -pi, 0), abs=1e-6)


@pytest.mark.parametrize("added", [[0] * 6, [1.0, 3.0, 5.0, 0.1, 0.05, 0.2]])
def test_a_tumbling_body_keeps_its_energy_and_both_momenta(added):
    """With added mass, these are Kirchhoff's impulses of the body and the fluid together."""
    vehicle = block({"body.added_mass": added, "body.inertia": [0.1, 0.2, 0.25, 0.01, -0.02, 0.03]})
    inertia = np.diag(added[3:]) + np.array(
        [[0.1, 0.01, -0.02], [0.01, 0.2, 0.03], [-0.02, 0.03, 0.25]]
    )

    def conserved(state):
        turn = Rotation.from_quat(state.orientation)
        linear = (2 + np.array(added[:3])) * state.linear_velocity
        angular = inertia @ state.angular_velocity
        energy = linear @ state.linear_velocity + angular @ state.angular_velocity
        about_origin = turn.apply(angular) + np.cross(state.position, turn.apply(linear))
        return [energy, *turn.apply(linear), *about_origin]

    assert conserved(after(5, vehicle, start=TUMBLING, dt=0.005)) == approx(
        conserved(TUMBLING), abs=1e-5
    )


def test_a_planar_body_stays_in_its_plane():
    vehicle = boat(
        -40, 40, EARTH, {"thrusters.t0.direction": [1, 0, 1], "body.center_of_mass": [0, 0, 0.3]}
    )
    state = after(1, vehicle, force=10, start=TUMBLING)
    assert (state.position[2], *state.orientation[:2]) == approx((0, 0, 0), abs=1e-12)
    assert state.angular_velocity[2] > -0.7


def test_a_floor_holds_a_drone_until_it_lifts_off():
    drone = Vehicle.load("x500", {"plant": {"floor": 0, "position": [0, 0, 1]}})
    resting = after(2, drone, force=4)
    assert (*resting.position, *resting.linear_velocity) == approx([0] * 6, abs=1e-12)
    assert after(1, drone, force=6, start=resting).position[2] > 0.5


def test_kinematic_leaves_only_force_over_mass():
    everything = {
        "body": {"added_mass": [1] * 6, "linear_damping": [5] * 6, "volume": 0.001},
        "plant": {"kinematic": True, "current": [1, 1, 1], "floor": 5, "position_noise": 1},
    }
    plant = Plant(block(WATER, everything, lag=0.5))
    plant.command([40.0])
    plant.step(1.0)
    assert plant.odometry().position == approx((10, 0, 0))


def test_model_error_scales_mass_and_buoyancy_together():
    state = after(1, block(WATER, {"plant.model_error": 0.25}), force=5)
    assert state.linear_velocity == approx((2, 0, 0))


def test_a_steerable_thruster_turns_at_its_rate():
    steering = {"axis": [0, 0, 1], "min_angle": -2, "max_angle": 2, "max_rate": pi / 2}
    plant = Plant(block({"thrusters.t0.steering": steering}))
    plant.command([2.0], [pi / 2])
    plant.step(1.0)
    assert plant.state.linear_velocity == approx((2 / pi, 2 / pi, 0), abs=0.01)


def test_odometry_is_late_by_any_delay():
    plant = Plant(block({"plant.delay": 0.025}), State(linear_velocity=(2, 0, 0)))
    for _ in range(100):
        plant.step(0.01)
    assert plant.odometry().position[0] == approx(2 * 0.975)


def test_noise_has_its_deviation_and_follows_its_seed():
    def readings(seed):
        plant = Plant(
            block({"plant": {"position_noise": 0.01, "velocity_noise": 0.1, "seed": seed}})
        )
        states = [plant.odometry() for _ in range(2000)]
        return np.array([(*state.position, *state.linear_velocity) for state in states])

    assert readings(1).std(axis=0) == approx([0.01] * 3 + [0.1] * 3, rel=0.06)
    assert (readings(1) == readings(1)).all() and (readings(1) != readings(2)).all()


@pytest.mark.parametrize("forces", [[np.nan], [1, 2], []])
def test_a_malformed_command_is_refused(forces):
    with pytest.raises(ValueError, match="give 1 finite"):
        Plant(block()).command(forces)
