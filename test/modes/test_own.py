"""Users' own modes."""

from math import nan

import pytest
from pytest import approx

import pid_thrust
from pid_thrust import Autopilot, State, Vehicle
from support.vehicles import flying


class Rise(pid_thrust.Mode):
    name, obeys = "rise", ("sticks",)

    def __init__(self, answer):
        self.answer, self.exits = answer, 0

    def update(self, helm):
        return self.answer(helm)

    def exit(self, helm):
        self.exits += 1


def test_a_users_mode_flies_and_decides_what_it_obeys():
    loop, mode = flying("bluerov2_heavy"), Rise(lambda helm: helm.trim(helm.hover + 10))
    loop.pilot.add_mode(mode)
    assert loop.pilot.set_mode("rise").accepted
    assert loop.pilot.set_target(position=[1, 0, 0]).reason == "the mode rise takes no goal"
    loop.run(8)
    speed = loop.plant.state.linear_velocity[2]
    assert 33 * speed + 190 * speed**2 == approx(10, rel=0.05)
    loop.pilot.disarm()
    assert mode.exits == 1


@pytest.mark.parametrize("answer", [lambda _: 1 / 0, lambda _: [nan] * 6, lambda _: 3])
def test_a_users_mode_that_fails_ends_in_a_hold(answer):
    loop, mode = flying("x500"), Rise(answer)
    loop.pilot.add_mode(mode)
    loop.pilot.set_mode("rise")
    assert abs(loop.run(3)).max() < 0.05
    assert (loop.pilot.mode, mode.exits) == ("failsafe", 1) and "rise failed" in loop.pilot.reason


def test_a_users_mode_can_be_chosen_before_the_first_step():
    pilot = Autopilot(Vehicle.load("astrobee"))
    pilot.add_mode(Rise(lambda _: (0, 0, 0.1, 0, 0, 0)))
    assert pilot.set_mode("rise").accepted and pilot.arm().accepted
    assert pilot.step(0.0, State()).achieved[2] == approx(0.1, rel=1e-4)
    assert pilot.mode == "rise"


@pytest.mark.parametrize(("needs", "mode", "calls"), [(True, "failsafe", 0), (False, "rise", 200)])
def test_a_users_mode_keeps_its_needs_odometry(needs, mode, calls):
    class Own(Rise):
        needs_odometry = needs

    loop, steps = flying("bluerov2_heavy"), []
    loop.pilot.add_mode(Own(lambda helm: steps.append(helm.dt)))
    loop.pilot.set_mode("rise")
    for tick in range(200):
        loop.pilot.step(loop.plant.time + tick / 100, None)
    assert (loop.pilot.mode, len(steps)) == (mode, calls)
