"""The land detector alone."""

import pytest

from pid_thrust.estimation.land_detector import LandDetector
from pid_thrust.geometry import FORWARD, about
from pid_thrust.records import Demand, Status
from support.stages import DT, model_of, seen, sent

DRONE = model_of("x500")


def contacts(thrust, climb_error, seconds=2.0, updraught=None, climb=0.0, **state):
    """`thrust` and `updraught` are fractions of the weight. Without an updraught, the vehicle
    keeps its `climb` whatever the thrust."""
    detector, weight, found = LandDetector(DRONE), DRONE.dynamics.weight, []
    lift = thrust * weight
    for tick in range(round(seconds / DT)):
        demand = Demand((0, 0, lift, 0, 0, 0), closed_loop=True, climb_error=climb_error)
        # An estimate that repeats to the last bit would be no news.
        estimate = seen(tick * DT, linear_velocity=(0, 0, climb + 1e-9), **state)
        contact = detector.update(estimate, Status("landing"), demand, sent(DRONE, [lift / 4] * 4))
        lift = thrust * weight if contact.test_lift is None else contact.test_lift
        if updraught is not None:
            climb += (lift / weight + updraught - 1) * 9.81 * DT
        found.append(contact)
    return found


def test_a_touch_down_is_believed_only_after_thrust_has_gone_to_idle_and_stepped_up():
    found = contacts(0.5, -0.5)
    touch_down = [bool(contact.touch_down) for contact in found].index(True)
    lifts = [c.test_lift / DRONE.dynamics.weight for c in found[:touch_down] if c.test_lift]
    assert min(lifts) == pytest.approx(0.1) and lifts[-1] == pytest.approx(0.1 + 0.35 * 0.9)
    assert touch_down * DT < 1.5


@pytest.mark.parametrize(
    ("thrust", "climb_error", "climb"), [(1.0, -0.5, 0.0), (0.5, 0.0, 0.0), (0.5, -0.5, -3.0)]
)
def test_a_hover_a_wish_to_stay_and_a_fast_descent_are_no_touch_down(thrust, climb_error, climb):
    assert not any(c.touch_down for c in contacts(thrust, climb_error, climb=climb))


@pytest.mark.parametrize("thrust", [0.5, 0.3, 0.1])
def test_an_updraught_that_bears_the_rest_of_the_weight_fails_the_test(thrust):
    found = contacts(thrust, -0.5, 4.0, updraught=1 - thrust)
    assert any(c.test_lift for c in found) and not any(c.touch_down for c in found)


def test_a_fall_that_began_in_a_climb_is_over_once_the_ground_has_stopped_it():
    detector, falling = LandDetector(DRONE), []
    for tick in range(200):
        t = tick * DT
        climb = 1.5 - 9.81 * max(t - 1.2, 0.0) if t < 1.7 else 0.0
        estimate = seen(t, linear_velocity=(0, 0, climb + 1e-9))
        falling.append(detector.update(estimate, Status(), Demand(), sent(DRONE)).falling)
    assert falling[165] and not any(falling[180:])


def test_lying_on_its_side_for_a_second_is_a_crash():
    crashed = [c.crashed for c in contacts(1.0, 0.0, 1.5, orientation=about(FORWARD, 1.6))]
    assert 100 <= crashed.index(True) <= 110
