"""Full thrust does not take a flyer down through the ground that it left."""

import pytest

from pid_thrust import Vehicle
from pid_thrust.builder import ModelBuilder
from pid_thrust.monitors.first_climb import FirstClimbCheck
from pid_thrust.records import Demand
from support.cases import sweep
from support.faults import FaultyLoop

FULL, HOVER = 35.0, 20.0  # In N, for the X500's 2 kg.


@pytest.mark.parametrize(
    ("legs", "failed"),
    [
        ([(FULL, -3.5, 2)], True),
        ([(FULL, -2.5, 2)], False),  # A deck that heaves.
        ([(HOVER, -20, 8)], False),  # Down from a roof,
        ([(HOVER, -20, 2), (FULL, -15, 3)], False),  # and braking at the end of that,
        ([(HOVER, -2.5, 0.5), (FULL, -5, 2)], False),  # or at once.
        ([(FULL, 10, 4), (FULL, -8, 4)], False),  # A downdraught.
        ([(HOVER, 0, 20), (FULL, -8, 4)], False),
    ],
)
def test_only_sinking_below_the_start_under_full_thrust_fails_it(legs, failed):
    model, check = ModelBuilder(Vehicle.load("x500")).model, FirstClimbCheck(took_off=True)
    for lift, risen, seconds in legs:
        for _ in range(100):
            check.update(model, Demand((0, 0, lift, 0, 0, 0)), risen / 100, seconds / 100)
    assert check.failed == failed


@pytest.mark.parametrize("start", sweep(["mid-air"], ["ledge"]))
def test_a_drone_that_is_overpowered_downward_raises_no_alarm(start):
    ledge = [{"plant.floor": 0.0}] * (start == "ledge")
    loop = FaultyLoop("x500", {"plant.preset": "outdoors"}, *ledge, settle=1.0)
    if ledge:
        loop.pilot.set_target(position=[0, 0, 1.5])
        loop.run(5)
        loop.plant._body.floor = None
    loop.plant.push([0, 0, -26])
    assert loop.run(2.5)[-1, 2] < -10 and "failsafe" not in loop.modes
