from dataclasses import replace
from math import nan

import pytest
from pytest import approx

from pid_thrust import ConfigError
from pid_thrust.piloting.inputs import Gamepad, Intent, Keyboard, shaped
from pid_thrust.piloting.options import Buttons, TeleopOptions
from pid_thrust.ros.fleet import members

OPTIONS = TeleopOptions(deadzone=0.0, expo=0.0)
AXES = [0.1, 0.2, 1.0, 0.3, 0.4, 1.0, 0.5, 0.6]


def down(*indices, of=11):
    return [int(i in indices) for i in range(of)]


@pytest.mark.parametrize(("value", "expected"), [(0.1, 0), (-0.6, -0.3125), (1, 1), (-1.2, -1)])
def test_deadzone_and_expo(value, expected):
    assert shaped(value, deadzone=0.2, expo=0.5) == approx(expected)


def test_sticks_count_only_with_the_dead_man_button():
    pad = Gamepad()
    assert pad.read(OPTIONS, AXES, down()).sticks is None
    assert pad.read(OPTIONS, AXES, down(4)).sticks == approx([0.2, 0.1, 0.4, -0.5, 0.6, 0.3])


def test_a_button_acts_once_and_not_if_it_was_down_from_the_start_unless_it_stops():
    pad = Gamepad()
    presses = [down(7, 1), down(7), down(), down(7), down(7)]
    assert [pad.read(OPTIONS, AXES, b).requests for b in presses] == [["stop"], [], [], ["arm"], []]


@pytest.mark.parametrize(
    ("axes", "buttons", "words"),
    [
        (AXES[:4], down(4), "has 4 axes"),
        (AXES, [1], "has 1 buttons"),
        ([nan] * 8, down(4), "finite"),
    ],
)
def test_a_pad_that_does_not_fit_is_refused(axes, buttons, words):
    with pytest.raises(ValueError, match=words):
        Gamepad().read(OPTIONS, axes, buttons)


@pytest.mark.parametrize(("count", "triggers"), [(15, 1.0), (16, 1.0), (16, 0.0), (17, 0.0)])
def test_over_bluetooth_the_same_controls_do_the_same(count, triggers):
    pad, rest = Gamepad(), [0, 0, 0, 0, triggers, triggers, 0, 0]
    assert pad.read(OPTIONS, rest, down(6, of=count)).sticks == [0] * 6
    assert pad.read(OPTIONS, rest, down(4, of=count)) == Intent(None, ["autonomous"])
    moved = [0.1, 0.2, 0.3, 0.4, 1.0, -1.0, 0.5, 0.6]
    intent = pad.read(OPTIONS, moved, down(6, 11, of=count))
    assert (intent.sticks, intent.requests) == (approx([0.2, 0.1, 0.4, -0.5, 0.6, 0.3]), ["arm"])


@pytest.mark.parametrize(("triggers", "dead_man"), [((2, 5), 4), ((4, 5), 6)])
def test_fifteen_buttons_may_be_either_layout_until_the_triggers_tell(triggers, dead_man):
    pad, axes = Gamepad(), [0.0] * 8
    for pressed in ((), (4, 6, 7, 11)):
        intent = pad.read(OPTIONS, axes, down(*pressed, of=15))
        assert (intent.sticks, intent.requests) == (None, []) and "triggers" in intent.refusal
    assert pad.read(OPTIONS, axes, down(1, of=15)).requests == ["stop"]
    axes[triggers[0]] = axes[triggers[1]] = 1.0
    assert pad.read(OPTIONS, axes, down(dead_man, of=15)).sticks == [0] * 6


@pytest.mark.parametrize("count", [11, 13])
def test_an_unknown_pad_is_refused_until_its_axes_rest_at_zero(count):
    pad, axes = Gamepad(), [0, 0, 0, 0, 1.0, 1.0, 0, 0]
    pad.read(OPTIONS, axes, down(of=count))
    intent = pad.read(OPTIONS, axes, down(4, 7, of=count))
    assert (intent.sticks, intent.requests) == (None, []) and "axes[4] is 1" in intent.refusal
    assert pad.read(OPTIONS, [0] * 8, down(4, of=count)).sticks == [0] * 6
    assert pad.read(OPTIONS, AXES, down(4, 7, of=count)).sticks[2] == approx(0.4)


def test_a_trigger_that_is_first_touched_later_does_not_steer_an_unknown_pad():
    pad, touched = Gamepad(), [0, 0, 0, 0, 1.0, 0, 0, 0]
    pad.read(OPTIONS, [0] * 8, down(of=13))
    assert pad.read(OPTIONS, touched, down(0, of=13)) == Intent(None, ["land"])
    assert pad.read(OPTIONS, touched, down(4, of=13)).sticks is None


def test_a_pad_that_is_unplugged_and_comes_back_over_bluetooth_is_recognised_anew():
    pad = Gamepad()
    assert pad.read(OPTIONS, AXES, down(4)).sticks
    assert pad.read(OPTIONS, [0, 0, 0, 0, 1, 1, 0, 0], down(4, 11, of=16)) == Intent(None, [])


def test_indices_that_the_user_has_set_are_taken_as_they_are():
    rest, up = [0, 0, 0, 0, 1, 1, 0, 0], [0, 0, 0, 0.5, 1, 1, 0, 0]
    own = replace(OPTIONS, axes=(3, -1, -1, -1, -1, -1)), 4, [0.5, 0, 0, 0, 0, 0]
    on_rb = replace(OPTIONS, buttons=Buttons(dead_man=7)), 7, [0, 0, 0.5, 0, 0, 0]
    for options, dead_man, sticks in (own, on_rb):
        (pad := Gamepad()).read(options, rest, down(of=15))
        assert pad.read(options, up, down(dead_man, of=15)) == Intent(sticks, [])


def test_a_key_is_held_for_as_long_as_it_repeats():
    keys = Keyboard()
    assert keys.read(0.0, "1S").requests == ["arm"]
    assert keys.read(0.5, "").sticks == keys.read(0.55, "s").sticks == [-0.5, 0, 0, 0, 0, 0]
    assert keys.read(0.8, "").sticks is None


def test_names_that_cannot_be_topics_are_refused():
    with pytest.raises(ConfigError, match="cannot be part of a topic"):
        TeleopOptions.load([{"vehicles": ["/a/b", "rov 2"]}], "/teleop")
    assert members("a=otter, b=my boat.yaml,") == {"a": "otter", "b": "my boat.yaml"}
    for text in ("otter", "a=otter,a=x500", "1=otter"):
        with pytest.raises(ValueError, match="vehicles"):
            members(text)
