"""The surface, waves, gusts, a tether and legs, against physics worked by hand."""

from math import atan, cos, exp, pi, sin, sqrt, tan, tau

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from pid_thrust import Plant, State
from pid_thrust.config.plant import WaveOptions
from pid_thrust.geometry import FORWARD, ZERO, about, yaw_of
from pid_thrust.plant.waves import Waves
from support.plants import after, position, trace
from support.vehicles import block, boat

G = 9.81
EARTH = {"environment.gravity": G}
NONE = [0] * 6
WATER = {"environment": {"gravity": G, "fluid_density": 1000.0}, "body.volume": 0.002}
RAFT = {  # 2 kg in 8 litres: it draws a quarter of its 5 cm.
    "body": {"size": [0.4, 0.4, 0.05], "volume": 0.008, "added_mass": NONE, "quadratic_damping": NONE},
    "plant": {"surface": 0.0, "position": [0, 0, 0.0125]},
}  # fmt: skip
SWELL = {"height": 0.1, "period": 8.0}
K = (tau / 8) ** 2 / G


def amplitude(values):
    """Half the swing, without any drift."""
    steps = np.arange(len(values))
    half = len(values) // 2
    return np.ptp(values - steps * (values[half:].mean() - values[:half].mean()) / half) / 2


def test_a_raft_heaves_about_its_draught_at_the_frequency_of_its_waterplane():
    state = after(0.3, block(WATER, RAFT), start=State((0, 0, 0.0175))).state
    assert state.position[2] - 0.0125 == approx(0.005 * cos(sqrt(9810 * 0.16 / 2) * 0.3), abs=1e-5)


def test_a_raft_rolls_by_its_metacentric_height():
    metacentric = 0.4**2 / 12 / 0.0125 - (0.025 - 0.0125 / 2)
    state = after(1, block(WATER, RAFT), start=State((0, 0, 0.0125), about(FORWARD, 1e-3))).state
    assert 2e3 * state.orientation[0] == approx(cos(sqrt(2 * G * metacentric / 0.1)), abs=1e-3)


def test_out_of_the_water_it_falls_freely_and_well_under_it_feels_no_surface():
    high, deep = (after(0.2, block(WATER, RAFT), start=State((0, 0, z))).state for z in (1, -9))
    assert (high.linear_velocity[2], deep.linear_velocity[2]) == approx((-G * 0.2, 3 * G * 0.2))


@pytest.mark.parametrize("depth", [3, 12])
def test_a_neutral_body_circles_with_the_water_less_as_it_is_deeper(depth):
    body = {"added_mass": [1, 2, 3, 0, 0, 0], "quadratic_damping": [9] * 6}
    plant = Plant(block(WATER, {"body": body, "plant.waves": SWELL}), State((0, 0, -depth)))
    x, y, z = trace(plant, 32, position, 0.1)[160:].T
    radius = 0.05 * exp(-K * depth)
    assert (amplitude(x), amplitude(y), amplitude(z)) == approx((radius, 0, radius), rel=0.02)
    # Under a crest the water moves with the waves.
    assert np.corrcoef(np.gradient(x), z)[0, 1] > 0.99


def test_in_steep_waves_it_keeps_its_depth_and_has_stokes_drift():
    vehicle = block(WATER, {"body.linear_damping": [1] * 6, "plant.waves": SWELL | {"height": 2}})
    path = trace(Plant(vehicle, State((0, 0, -5))), 48, position, 0.1)
    drift = (path[400:].mean(axis=0) - path[240:320].mean(axis=0)) / 16
    assert drift == approx([tau / 8 * K * exp(-2 * K * 5), 0, 0], abs=0.002)


def test_a_raft_rides_the_waves_and_their_slope():
    damping = {
        "body.linear_damping": [9, 9, 9, 0.2, 0.2, 0.2],
        "plant.waves": SWELL | {"period": 4},
    }
    plant = Plant(block(WATER, RAFT, damping))
    z, pitch = trace(plant, 16, lambda p: (p.state.position[2], 2 * p.state.orientation[1]), 0.05).T
    resonance = 1 / (1 - (tau / 4) ** 2 * 0.2 / (2 * G * 1.048))
    assert (amplitude(z[160:]), amplitude(pitch[160:])) == approx(
        (0.05, 0.05 * 4 * K * resonance), rel=0.01
    )


@pytest.mark.parametrize("length", [1.0, 80.0])
def test_a_planar_hull_moves_as_the_mean_of_the_water_along_it(length):
    body = {"size": [length, 0.2, 0.2], "added_mass": [5, 5, 0, 0, 0, 1], "quadratic_damping": NONE}
    plant = Plant(boat(-1, 1, {"body": body, "plant.waves": SWELL | {"direction": 0.6}}))
    seen = trace(plant, 32, lambda p: (*p.state.position, yaw_of(p.state.orientation)), 0.1)[160:]
    along = length * (np.arange(1000) / 1000 - 0.4995)
    orbit = 0.05 * np.exp(1j * K * cos(0.6) * along)
    mean, turn = abs(orbit.mean()), abs(orbit @ along / (along @ along))
    expected = [mean * cos(0.6), mean * sin(0.6), 0, turn * sin(0.6)]
    assert [amplitude(column) for column in seen.T] == approx(expected, rel=0.02)


def test_a_spectrum_has_its_significant_height_and_its_zero_crossing_period():
    """For JONSWAP that period is 0.78 of the peak's; without the tail it is a little longer."""
    waves = Waves(WaveOptions(height=2, spectrum="jonswap"), G, np.random.default_rng(0))
    heights = np.array([waves.at(t, ZERO, 0, FORWARD).elevation for t in range(16, 3016)])
    assert 4 * heights.std() == approx(2, rel=0.03)
    assert 3000 / (np.diff(np.sign(heights)) > 0).sum() == approx(0.82 * 8, rel=0.05)


def test_gusts_have_their_deviation_and_their_time_constant():
    gusts = {"gusts": {"speed": 2, "time_constant": 0.05}, "current": [5, 0, 0]}
    plant = Plant(block({"body": {"mass": 1e6, "linear_damping": [1, 1, 1, 0, 0, 0]}, "plant": gusts}))  # fmt: skip
    wind = trace(plant, 40, lambda p: p.outside_wrench[:3])
    assert wind.mean(axis=0) == approx([5, 0, 0], abs=0.3)
    assert wind.std(axis=0) == approx([2, 2, 1], rel=0.1)
    assert np.corrcoef(wind[5:, 0], wind[:-5, 0])[0, 1] == approx(exp(-1), abs=0.08)


def test_a_tether_is_slack_and_then_holds_by_hookes_law():
    vehicle = block({"plant.tether": {"length": 1, "stiffness": 200}})
    assert after(0.9, vehicle, 4).state.position[0] == approx(0.81)
    held = after(8, vehicle, 4)
    assert held.state.position[0] == approx(1.02, abs=1e-4)
    assert held.outside_wrench == approx([-4, 0, 0, 0, 0, 0], abs=0.02)


def test_a_tether_off_centre_turns_the_body_and_half_its_drag_is_felt():
    tether = {"length": 9, "anchor": [-0.2, 0, 5], "attachment": [-0.2, 0, 0], "diameter": 0.01}
    plant = Plant(block(WATER, {"plant": {"tether": tether, "current": [0, 0.5, 0]}}))
    drag = 0.5 * 1000 * 1.2 * 0.01 * 5 * 0.5**2 / 2
    assert plant.outside_wrench == approx([0, drag, 0, 0, 0, -0.2 * drag])


def legged(**legs):
    return block(EARTH, {"plant.legs": {"span": 0.6, "height": 0.1, **legs}})


def test_legs_sag_under_the_weight_after_a_bounce():
    """A damping ratio of 0.3 overshoots by 37%."""
    plant = Plant(legged(sag=0.02))
    z = trace(plant, 2, position, 0.002)[:, 2]
    assert (z[-1], z.min()) == approx((-0.02, -0.02 * 1.372), rel=5e-3)
    assert plant.outside_wrench == approx([0, 0, 2 * G, 0, 0, 0], abs=1e-3)


def test_on_a_slope_it_sticks_below_the_angle_of_friction_and_slides_above():
    slope = atan(0.5)
    stuck = after(3, legged(slope=slope, friction=0.6)).state
    assert stuck.linear_velocity == approx((0, 0, 0), abs=1e-4)
    assert stuck.orientation == approx(about((0, 1, 0), -slope), abs=0.003)
    speeds = trace(
        Plant(legged(slope=slope, friction=0.4)), 2, lambda p: p.state.linear_velocity[0]
    )
    assert speeds[99] - speeds[199] == approx(G * cos(slope) * (tan(slope) - 0.4), rel=0.01)


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.floats(0.4, 1), st.floats(-0.4, 0.4), st.floats(0, 1.5), st.floats(0.001, 0.05))
def test_dropped_on_its_legs_it_never_gains_energy(height, roll, friction, sag):
    def energy(plant):
        state = plant.state
        spin = np.square(state.angular_velocity) @ [0.1, 0.2, 0.3] / 2
        return 2 * G * state.position[2] + np.square(state.linear_velocity).sum() + spin

    start = State((0, 0, height), about(FORWARD, roll), (1, 0, 0))
    energies = trace(Plant(legged(friction=friction, sag=sag), start), 1, energy, 0.05)
    assert energies.max() <= 2 * G * height + 1 + 1e-6 and energies[-1] < energies[0] - 1


def test_the_outside_wrench_is_in_the_body_frame():
    plant = Plant(block({"body.linear_damping": [4] * 6, "plant": {"yaw": pi / 2, "current": [0, 0.5, 0]}}))  # fmt: skip
    plant.push([3, 0, 0], [0, 0, 1])
    assert plant.outside_wrench == approx([2, -3, 0, 0, 0, 1])
