from math import cos, sin

import pytest
from pytest import approx

from pid_thrust.estimation.drag import DragEstimator
from pid_thrust.geometry import ZERO, Vector


@pytest.mark.parametrize(("true", "learnt"), [(0.4, 0.4), (0.0, 0.0), (-0.4, 0.0)])
def test_the_rate_is_learnt_on_a_circle_in_a_wind_behind_a_lagging_observer(true, learnt):
    drag, seen, before = DragEstimator(), ZERO, Vector(5.0, 0.0, 0.0)
    for step in range(1, 1000):
        velocity = Vector(cos(step / 60), sin(step / 60), 0.0) * 5
        correction = ((Vector(3.0, 1.0, 0.0) - velocity) * true - seen) * 0.07
        seen += correction + drag.update(0.01, velocity - before, correction)
        before = velocity
    assert drag.rate == approx(learnt, abs=0.01)
