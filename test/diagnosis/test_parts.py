"""The windows, the grey box and the isolator, each against a sum done by hand."""

from math import exp

import numpy as np
from pytest import approx
from scipy.stats import multivariate_normal

from pid_thrust.diagnosis import grey_box
from pid_thrust.diagnosis.effectiveness import SUDDEN_LOSS, Belief
from pid_thrust.diagnosis.isolation import Isolator, Verdict
from pid_thrust.diagnosis.probe import witness_of
from pid_thrust.diagnosis.windows import Sampler
from support.stages import DT, model_of, seen, sent
from support.vehicles import matrix

HEAVY = model_of("bluerov2_heavy")


def windows(state, force=lambda now: 0.0, news=lambda tick: 1.0, urgent=True):
    """Those of a second, when they are to last 0.1 s."""
    sampler, found = Sampler(HEAVY, 0.1), []
    for tick in range(101):
        estimate = seen(now := tick * DT, **state(now))._replace(news=np.full(12, news(tick)))
        found.append(sampler.update(estimate, sent(HEAVY, [force(now - DT)] * 8, now - DT), urgent))
    return [window for window in found if window]


def cruising(_):
    return {"linear_velocity": (0.5, 0.0, 0.0), "angular_velocity": (0.0, 0.0, 1e-9)}


def test_over_one_time_constant_a_step_of_10_n_averages_10_over_e():
    window = windows(cruising, force=lambda now: 10.0 * (now > 0.295))[2]
    assert (window.start.time, window.end.time) == approx((0.3, 0.4))
    assert (window.forces[0], window.rise[0]) == approx((10 * exp(-1), 10 * (1 - exp(-1))))


def test_a_window_waits_for_a_slow_sensors_next_reading():
    found = windows(cruising, news=lambda tick: float(tick % 17 == 0))
    assert [window.duration for window in found] == approx([0.17] * 4)


def test_a_window_stays_open_until_the_vehicle_stirs():
    stirring = lambda now: {"angular_velocity": (0.0, 0.0, 1.0 if now > 0.445 else 1e-9)}  # noqa: E731
    assert windows(stirring, urgent=False)[0].end.time == approx(0.45)


def test_with_no_twist_given_the_change_of_pose_stands_in_half_a_window_earlier():
    window = windows(lambda now: {"position": (now**2, 0.0, 0.0)})[-1]
    assert (window.end.time, window.end.twist[0]) == approx((0.95, 1.9))


def test_an_rov_at_half_a_metre_a_second_is_slowed_by_its_drag_unless_it_drifts_with_the_current():
    box, window = grey_box.GreyBox(HEAVY), windows(cruising)[0]
    unknowns = box.nominal.copy()
    unknowns[grey_box.DRAG], unknowns[grey_box.INERTIA] = 0.25, 0.5
    drag, mass = 1.25 * (13.7 * 0.5 + 141 * 0.25), 1.5 * (13.5 + 6.3567)
    assert box.predict(window, unknowns).acceleration[0] == approx(-drag / mass)
    unknowns[grey_box.CURRENT] = 0.5, 0.0
    assert box.predict(window, unknowns).acceleration[0] == approx(0.0, abs=1e-9)


def test_the_witness_is_the_nearest_thruster_along_the_same_line():
    names, effect = HEAVY.vehicle.thruster_names, matrix(HEAVY.vehicle)
    witnesses = {name: names[witness_of(i, HEAVY, effect)] for i, name in enumerate(names)}
    assert witnesses["front_right"] == "rear_left"
    assert witnesses["vertical_front_right"] == "vertical_rear_right"


def isolator(measured, deviations, usual=0.8):
    """After measuring each present gain, where the usual ones were known to 0.05."""
    count = len(measured)
    mean = np.repeat([usual, 0.0], count)
    prior = np.diag(np.repeat([0.05, SUDDEN_LOSS], count) ** 2)
    rows = np.hstack([np.eye(count), -np.eye(count)])
    gain = prior @ rows.T @ np.linalg.inv(rows @ prior @ rows.T + np.diag(deviations) ** 2)
    return Isolator(Belief(mean + gain @ (measured - rows @ mean), prior - gain @ rows @ prior))


def test_a_thruster_at_half_the_gain_of_weak_ones_gives_half():
    verdict = isolator([0.8, 0.4, 0.8], [0.02] * 3).verdict(0, 5.0, last_word=False)
    assert verdict == Verdict((1,), approx(0.5, abs=0.01))


def test_there_is_no_verdict_if_the_witness_has_lost_too_or_has_not_been_measured():
    assert isolator([0.1, 0.0, 0.8], [0.05] * 3).verdict(0, 5.0, last_word=True) is None
    assert isolator([0.8, 0.0, 0.8], [1.0, 0.05, 0.05]).verdict(0, 5.0, last_word=True) is None
    assert isolator([0.8, 0.0, 0.8], [0.05] * 3).verdict(0, 5.0, last_word=True).culprits == (1,)


def test_the_support_for_one_loss_is_the_ratio_of_the_marginal_likelihoods():
    measured, noise, loss = [0.7, 0.1, 0.9], 0.1**2 + 0.05**2, SUDDEN_LOSS**2
    one, any_ = (
        multivariate_normal([0.8] * 3, np.diag(noise + loss * np.array(losers))).logpdf(measured)
        for losers in ([0, 1, 0], [1, 1, 1])
    )
    assert isolator(measured, [0.1] * 3).supposing([1]).support == approx(one - any_)


def test_a_vehicle_that_has_lost_all_its_level_thrust_still_has_a_finite_prior():
    lost = {f"thrusters__{name}__health": 0.0 for name in HEAVY.vehicle.thruster_names[:4]}
    assert np.isfinite(grey_box.GreyBox(model_of("bluerov2_heavy", **lost)).prior).all()
