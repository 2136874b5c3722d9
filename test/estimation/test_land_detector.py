"""The land detector alone."""

import pytest

from pid_thrust.estimation.land_detector import LandDetector
from pid_thrust.geometry import FORWARD, about
from pid_thrust.records import Demand, Status
from support.stages import DT, model_of, seen, sent

DRONE = model_of("x500")


def contacts(thrust, climb_error, seconds=1.0, **state):
    """`thrust` is a fraction of the weight."""
    detector, feedback = LandDetector(DRONE), sent(DRONE, [thrust * DRONE.dynamics.weight / 4] * 4)
    demand = Demand(closed_loop=True, climb_error=climb_error)
    return [
        detector.update(seen(tick * DT, **state), Status("landing"), demand, feedback)
        for tick in range(round(seconds / DT))
    ]


def test_standing_still_on_half_its_weight_while_asked_to_sink_is_a_touch_down_after_0_3_s():
    touched = [bool(contact.touch_down) for contact in contacts(0.5, -0.5)]
    assert 30 <= touched.index(True) <= 40


@pytest.mark.parametrize(
    ("thrust", "climb_error", "climb"), [(1.0, -0.5, 0.0), (0.5, 0.0, 0.0), (0.5, -0.5, -1.0)]
)
def test_a_hover_an_updraught_and_a_descent_are_no_touch_down(thrust, climb_error, climb):
    assert not any(
        c.touch_down for c in contacts(thrust, climb_error, linear_velocity=(0, 0, climb))
    )


def test_lying_on_its_side_for_a_second_is_a_crash():
    crashed = [c.crashed for c in contacts(1.0, 0.0, 1.5, orientation=about(FORWARD, 1.6))]
    assert 100 <= crashed.index(True) <= 110
