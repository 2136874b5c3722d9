"""The observer alone, on the samples of motions that are worked by hand."""

from math import cos, isfinite, sin, tau

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from pid_thrust import State
from pid_thrust.estimation.observer import Observer
from pid_thrust.geometry import UP, ZERO, Vector, about
from pid_thrust.model.model import Trim
from pid_thrust.records import POSITION, VELOCITY, Demand, Odometry, Status
from pid_thrust.signals import Motion
from support.stages import DT, model_of, sent

CLOSED = Demand(closed_loop=True)
UNKNOWN = (False,) * 3


class Bench:
    """Feeds an observer the samples of `truth(t)`, which were true `age` before they arrive."""

    def __init__(self, name="astrobee", **keys):
        self.model = model_of(name, **keys)
        self.observer, self.t, self.feedback = Observer(self.model), 0.0, sent(self.model)

    def push(self, wrench):
        """Command the forces that give this wrench."""
        self.feedback = sent(self.model, np.linalg.pinv(self.feedback.matrix) @ wrench)

    def run(self, seconds, truth, age=lambda: 0.02, demand=CLOSED, dt=DT):
        estimates = []
        for _ in range(round(seconds / dt)):
            self.t += dt
            sampled = self.t - age()
            odometry = Odometry(Motion.of(truth(sampled)), True, self.t, dt, dt, sampled=sampled)
            status = Status("autonomous")
            estimates.append(self.observer.update(odometry, status, demand, self.feedback))
        self.estimate = estimates[-1]
        return estimates


def accelerating(a, start=0.0, **known):
    def truth(t):
        t = max(t - start, 0.0)
        return State((a * t * t / 2, 0, 0), linear_velocity=(a * t, 0, 0), **known)

    return truth


def noisy(truth, position, velocity, seed=0):
    random = np.random.default_rng(seed)

    def sample(t):
        state = truth(t)
        seen = random.normal(state.position, position)
        return State(seen, linear_velocity=random.normal(state.linear_velocity, velocity))

    return sample


def test_motion_that_no_thrust_explains_is_the_disturbance():
    bench = Bench()
    bench.run(15, accelerating(0.02))
    assert bench.estimate.disturbance.linear_world == approx((0.02, 0, 0), abs=2e-4)
    assert bench.estimate.steady.linear_world == approx((0.02, 0, 0), abs=5e-4)


def test_thrust_that_moves_nothing_is_a_disturbance_of_its_own_size_and_no_more():
    bench = Bench("bluerov2_heavy")
    bench.push([40, 0, 0.981, 0, 0, 0])
    bench.run(30, lambda t: State())
    assert bench.estimate.disturbance.linear_world.x == approx(-40 / (13.5 + 6.3567), rel=1e-3)


def test_a_late_sample_is_carried_to_the_present_by_thrust_that_it_does_not_show_yet():
    bench, force = Bench(odometry__delay=0.3), 0.3
    bench.run(3, lambda t: State(), lambda: 0.3)
    bench.push([force, 0, 0, 0, 0, 0])
    bench.run(0.25, lambda t: State(), lambda: 0.3)
    lag, mass = bench.model.vehicle.thrusters[0].time_constant, bench.model.vehicle.body.mass
    speed = force / mass * (0.25 - lag * (1 - np.exp(-0.25 / lag)))
    assert bench.estimate.motion.velocity_world.x == approx(speed, rel=1e-3)
    assert bench.estimate.disturbance == Trim()


def test_samples_that_arrive_unevenly_are_placed_by_their_stamps():
    bench, random = Bench(), np.random.default_rng(0)
    cruising = lambda t: State((2 * t, 0, 0), linear_velocity=(2, 0, 0))  # noqa: E731
    estimates = bench.run(3, cruising, lambda: random.uniform(0.02, 0.029))
    errors = [one.motion.position.x - 2 * one.now for one in estimates[10:]]
    assert np.abs(errors).max() < 1e-6


@pytest.mark.parametrize(("position", "velocity"), [(0.002, 0.01), (0.05, 0.002), (0.0005, 0.05)])
def test_it_measures_the_noise_and_passes_less_of_it_on(position, velocity):
    bench = Bench()
    estimates = bench.run(20, noisy(lambda t: State(), position, velocity))[1000:]
    assert bench.estimate.noise[POSITION] == approx([position] * 3, rel=0.2)
    assert bench.estimate.noise[VELOCITY] == approx([velocity] * 3, rel=0.2)
    assert np.std([one.motion.velocity_world.x for one in estimates]) < 0.3 * velocity


def test_ground_that_holds_a_disarmed_drone_is_not_taken_for_noise():
    bench = Bench("x500")
    bench.run(4, noisy(lambda t: State(), 0.002, 0.01), demand=Demand())
    assert bench.estimate.noise[VELOCITY] == approx([0.01] * 3, rel=0.25)


def test_the_noisier_the_sensor_the_smaller_the_share_of_its_noise_that_is_passed_on():
    def passed(noise):
        bench = Bench("x500")
        bench.push([0, 0, bench.model.dynamics.weight, 0, 0, 0])
        random = np.random.default_rng(0)
        estimates = bench.run(15, lambda t: State(angular_velocity=(0, 0, random.normal(0, noise))))
        return np.std([one.motion.rate_body.z for one in estimates[500:]]) / noise

    assert passed(0.05) < 0.9 * passed(0.001)


def test_a_push_out_of_the_noise_is_learnt_within_half_a_second():
    bench = Bench("x500")
    bench.push([0, 0, bench.model.dynamics.weight, 0, 0, 0])
    estimates = bench.run(5.5, noisy(accelerating(2.0, start=5.0), 0.002, 0.01))
    assert np.std([one.disturbance.linear_world.x for one in estimates[200:500]]) < 0.02
    assert bench.estimate.disturbance.linear_world.x == approx(2.0, rel=0.1)


def test_a_slow_channel_s_repeats_are_not_news():
    def truth(t):
        held = (t + 1e-9) // 0.2 * 0.2
        return State((3 * held, 0, 0), linear_velocity=(3, 0, 1e-6 * t))

    estimates = Bench().run(25, truth)[2000:]
    assert np.mean([one.news[0] for one in estimates]) == approx(1 / 20)
    # A fix may have waited up to one sample, in which the vehicle moves 3 cm.
    assert max(abs(one.motion.position.x - 3 * one.now) for one in estimates) < 0.031


@pytest.mark.parametrize("known", [{}, {"velocity_known": UNKNOWN}])
def test_a_twist_that_is_missing_is_found_from_the_poses(known):
    bench = Bench()
    bench.run(10, lambda t: State((0, 0.1 * t, 0), about(UP, 0.2 * t), **known))
    assert bench.estimate.motion.velocity_world == approx((0, 0.1, 0), abs=2e-3)
    assert bench.estimate.motion.rate_body == approx((0, 0, 0.2), abs=2e-3)
    assert not bench.estimate.motion.unknown_velocity and not bench.estimate.news[6:].any()


def test_with_only_depth_it_knows_the_climb_and_claims_nothing_of_the_rest():
    bench, known = Bench("bluerov2_heavy"), {"position_known": (False, False, True)}
    bench.push([30, 0, 0, 0, 0, 0])
    bench.run(10, lambda t: State((0, 0, -0.3 * t), velocity_known=UNKNOWN, **known))
    assert bench.estimate.motion.velocity_world == approx((0, 0, -0.3), abs=2e-3)
    assert bench.estimate.motion.unknown_velocity == (0, 1)
    assert bench.estimate.disturbance.linear_world.horizontal() == ZERO


def test_a_position_that_comes_back_with_a_new_origin_is_no_push():
    bench = Bench()
    bench.run(1, lambda t: State((5, 0, 0)))
    bench.run(1, lambda t: State(position_known=UNKNOWN))
    bench.run(0.05, lambda t: State((-7, 0, 0)))
    assert bench.estimate.motion.position == approx((-7, 0, 0))
    assert (bench.estimate.disturbance, bench.estimate.finding) == (Trim(), "")


def test_the_current_is_the_flow_whose_drag_the_thrust_is_holding():
    bench = Bench("bluerov2_heavy")
    bench.push([-(13.7 * 0.3 + 141 * 0.3**2), 0, 0.981, 0, 0, 0])
    bench.run(15, lambda t: State(orientation=about(UP, tau / 4)))
    assert bench.estimate.current == approx((0, 0.3, 0), abs=0.005)


@pytest.mark.parametrize("declared", [6.8, 9.2])
def test_waves_are_told_from_drift_with_their_period_15_percent_off(declared):
    def truth(t):
        w = tau / 8
        speed = 0.5 * w * cos(w * t) + 0.01
        return State((0.5 * sin(w * t) + 0.01 * t, 0, 0), linear_velocity=(speed, 0, 0))

    bench = Bench(environment__wave_period=declared, odometry__rate=10.0)
    estimates = bench.run(240, truth, dt=0.1)[1600:]
    assert max(abs(one.motion.position.x - 0.01 * one.now) for one in estimates) < 0.05


def test_what_pushed_back_in_open_loop_is_dropped_when_the_loop_closes():
    bench, trim = Bench("bluerov2_heavy"), Trim(Vector(0.0, 0.0, 0.1))
    bench.push([40, 0, 0, 0, 0, 0])
    bench.run(5, lambda t: State(), demand=Demand(trim=trim))
    assert bench.estimate.felt.linear_world.x < -1.5 and bench.estimate.disturbance == -trim
    bench.run(DT, lambda t: State(), demand=CLOSED._replace(trim=trim))
    assert bench.estimate.disturbance == -trim


def test_turned_off_it_hands_on_the_sample_and_no_disturbance():
    bench = Bench(observer__enabled=False)
    bench.run(3, noisy(accelerating(0.02), 0.002, 0.01))
    assert bench.estimate.motion.position == approx(bench.estimate.odometry.motion.position)
    assert bench.estimate.disturbance == bench.estimate.steady == Trim()


def test_a_filter_that_is_far_from_the_samples_is_reset_and_says_so():
    bench = Bench()
    bench.run(1, lambda t: State())
    bench.run(DT, lambda t: State(orientation=about(UP, 2.0)))
    assert (
        bench.estimate.finding
        == "the observer diverged and was reset: it was 2 rad from the odometry"
    )
    assert bench.estimate.motion.orientation == approx(about(UP, 2.0))


WILD = st.tuples(*[st.floats(-5e11, 5e11)] * 3)


@settings(max_examples=25)
@given(st.lists(st.tuples(WILD, WILD, WILD, st.sampled_from([1e-6, DT, 0.4])), max_size=12))
def test_no_run_of_valid_samples_makes_its_estimate_other_than_finite(samples):
    bench = Bench("bluerov2_heavy")
    for position, velocity, rate, dt in samples:
        state = State(position, linear_velocity=velocity, angular_velocity=rate)
        for one in bench.run(3 * dt, lambda t, state=state: state, dt=dt):
            numbers = [*one.motion[:4], *one.disturbance, *one.steady, one.current, one.noise]
            assert all(isfinite(number) for part in numbers for number in part)
