import numpy as np
from pytest import approx

from pid_thrust import State
from pid_thrust.geometry import IDENTITY
from pid_thrust.sim.flight import Leg, Recorder, Target
from pid_thrust.sim.metrics import figures
from support.vehicles import boat


def figures_of(xs):
    recorder = Recorder(boat(-20, 40))
    recorder.legs.append(Leg(0.0, Target((2.0, 0.0, 0.0), IDENTITY)))
    for t, x in enumerate(xs):
        recorder.add(t, State(position=(x, 0, 0)), [-15.0, 20.0], np.zeros(2))
    return figures(recorder.flight())[0]


def test_figures_of_a_move_worked_by_hand():
    result = figures_of([0.0, 1.99, 2.2, 2.015, 1.99])
    assert (result.overshoot, result.settling_time) == approx((0.1, 3))
    assert (result.position_error, result.peak_thrust) == approx((0.01, 0.75))


def test_a_move_that_ends_away_never_settled():
    assert figures_of([0.0, 2.0, 1.5]).settling_time is None
