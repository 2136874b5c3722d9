"""The released parameter keys, with their defaults and whether they are live."""

import re
from pathlib import Path

from pid_thrust import Vehicle

ROOT = Path(__file__).resolve().parents[2]
ROW = re.compile(r"^\| `(\S+)`( \*live\*)? \| (.+?) \| (.+?) \|", re.MULTILINE)


def test_every_key_of_the_reference_keeps_its_default_and_choices(assert_kept):
    """The page is generated from the declarations, so it also has the keys that no node shows."""
    today = {}
    for section in (ROOT / "docs/parameters.md").read_text("utf-8").split("\n## ")[1:]:
        for key, live, kind, default in ROW.findall(section):
            choices = re.findall(r"\w+", kind.partition("one of ")[2].partition(", or ")[0])
            facts = [f"default {default}", *["live"] * bool(live), *(f"takes {c}" for c in choices)]
            # A few short keys, such as `at`, stand in more than one section.
            today[key] = list(dict.fromkeys([*today.get(key, []), *facts]))
    assert_kept("reference", today)


def test_every_shipped_name_still_loads():
    for name in ("astrobee", "bluerov2", "bluerov2_heavy", "firefly", "milliampere", "otter", "x500"):  # fmt: skip
        assert Vehicle.load(name).thruster_names
    ready = {
        "bluerov2_heavy": ["ardusub", "gazebo", "pwm", "ros2_control", "stonefish"],
        "milliampere": ["vrx"],
        "x500": ["arducopter", "gazebo_rotors", "px4"],
    }
    curves = {  # An output in µs or rad/s needs a thrust curve.
        "pwm": {"curve.table": "t200", "battery.voltage": 16.0},
        "gazebo_rotors": {"curve.rotor_constant": 8.5e-6},
    }
    for name, overlays in ready.items():
        for overlay in overlays:
            vehicle = Vehicle.load(name, curves.get(overlay, {}))
            assert vehicle.overlaid(overlay) != vehicle, overlay
