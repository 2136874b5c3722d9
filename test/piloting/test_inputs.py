from math import nan

import pytest
from pytest import approx

from pid_thrust import ConfigError
from pid_thrust.piloting.inputs import Gamepad, Keyboard, shaped
from pid_thrust.piloting.options import TeleopOptions
from pid_thrust.ros.fleet import members

OPTIONS = TeleopOptions(deadzone=0.0, expo=0.0)
AXES = [0.1, 0.2, 1.0, 0.3, 0.4, 1.0, 0.5, 0.6]


def down(*indices):
    return [int(i in indices) for i in range(11)]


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
