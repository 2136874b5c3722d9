import re
from math import nan
from pathlib import Path

import pytest
from pytest import approx

import pid_thrust
from pid_thrust.modes.machine import Machine, Mode
from pid_thrust.modes.supervisor import modes
from support.vehicles import flying


class Logged(Mode):
    def __init__(self, name, **hooks):
        self.name, self.hooks = name, hooks

    def call(self, log, what):
        log.append(f"{what} {self.name}")
        self.hooks.get(what, lambda: None)()

    def enter(self, log):
        self.call(log, "enter")

    def exit(self, log):
        self.call(log, "exit")

    def update(self, log):
        self.call(log, "update")
        return self.name


def test_a_switch_asked_for_during_a_switch_waits_its_turn():
    log = []
    machine = Machine(
        log, [Logged("a", exit=lambda: machine.switch("c")), Logged("b"), Logged("c")]
    )
    machine.switch("b")
    machine.switch("c")
    machine.close()
    machine.close()
    assert log == ["enter a", "exit a", "enter b", "exit b", "enter c", "exit c"]


def test_exit_runs_once_even_if_it_or_the_next_enter_raises():
    log = []
    machine = Machine(log, [Logged("a", exit=lambda: 1 / 0), Logged("b", enter=lambda: 1 / 0)])
    with pytest.raises(ZeroDivisionError):
        machine.switch("b")
    machine.close()
    assert log == ["enter a", "exit a", "enter b", "exit b"]


def test_a_mode_that_switches_in_update_is_answered_for_by_the_next():
    machine = Machine([], [Logged("a", update=lambda: machine.switch("b")), Logged("b")])
    assert machine.update() == "b"
    with pytest.raises(ValueError, match="no mode 'c'; name one of a, b"):
        machine.switch("c")


def test_the_manuals_diagram_is_the_machines():
    page = (Path(__file__).resolve().parents[2] / "docs/safety.md").read_text("utf-8")
    assert re.findall(r"```mermaid\n(.*?)```", page, re.DOTALL) == [
        Machine(None, modes()).diagram()
    ]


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
