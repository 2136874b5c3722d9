"""A wrong file is refused with its name, line, key, value and remedy."""

import pickle

import pytest

from pid_thrust import ConfigError, Vehicle
from support.vehicles import BOAT_FILE


@pytest.fixture
def refusal(tmp_path):
    def refusal(content):
        path = tmp_path / "boat.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with pytest.raises(ConfigError) as caught:
            Vehicle.load(path)
        return str(caught.value).replace(str(path), "boat.yaml")

    return refusal


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mass:", "mas:", ":4: body.mas is 20.0, but there is no such key; did you mean body.mass?"),
        ("planar: true", "gravity: 0", ":6: body.gravity is 0, but there is no such key; did you mean environment.gravity?"),
        ("planar: true", "mass: 21.0", ":6: mass is repeated from line 4; keep one"),
        ("20.0", ".nan", ":4: body.mass is .nan, not finite"),
        ("20.0", "1e999", ":4: body.mass is 1e999, not finite"),
        ("20.0", "-2", ":4: body.mass is -2, out of range"),
        ("20.0", "20,5", ":4: body.mass is 20,5, not a number; write it with a decimal point"),
        ("20.0", "20 kg", ":4: body.mass is 20 kg, not a number; write the bare number"),
        ("20.0", "true", ":4: body.mass is true, not a number"),
        (" 20.0", "", ":4: body.mass is empty, not a number"),
        ("[1.0, 2.0, 3.0]", "[1, 1, 1, 2, 0, 0]", ":5: body.inertia is [1, 1, 1, 2, 0, 0], not positive definite"),
        ("[1.0, 2.0, 3.0]", "[1, 0, 1]", ":5: body.inertia is [1, 0, 1], not positive definite"),
        ("[1.0, 2.0, 3.0]", "[1, nan, 1]", ":5: body.inertia is [1, nan, 1], and nan is not finite"),
        ("      inertia: [1.0, 2.0, 3.0]\n", "", ":4: body.inertia is missing; give it, or body.size"),
        ("[0.0, 0.5, 0.0]", "[0, 0,5, 0]", ":10: thrusters.left.position is [0, 0, 5, 0], a list of 4"),
        ("[1.0, 0.0, 0.0]", "[0, 0, 0]", ":11: thrusters.left.direction is [0, 0, 0], which points nowhere"),
        ("max_force: 40.0", "max_force: -50.0", ":13: thrusters.left.max_force is -50.0, below min_force -40.0; swap"),
        ("        min_force: -40.0\n", "", ":10: thrusters.left.min_force is missing"),
        ("left, right]", "left, right, aft]", ":8: thrusters.names lists aft, which has no section"),
        ("left, right]", "left]", ":15: thrusters.right is not in thrusters.names"),
        ("left, right]", "left, right, left]", ":8: thrusters.names lists left 2 times"),
        ("planar: true", "volume: 0.02\n      net_buoyancy: 9", ":7: body.net_buoyancy is 9, but body.volume makes it"),
        ("    thrusters:", "    guidance: 0.5\n    thrusters:", ":7: guidance is 0.5, but it is a section"),
        ("      mass", "\tmass", ":4: this line is indented with a tab; indent with spaces"),
        ("mass: 20.0", "mass:20.0", ":5: `inertia: [1.0, 2.0, 3.0]` is not valid YAML"),
    ],
)  # fmt: skip
def test_one_slip_gives_one_message(refusal, old, new, message):
    (line,) = refusal(BOAT_FILE.replace(old, new, 1)).splitlines()
    assert line.startswith("boat.yaml" + message)


def test_all_faults_come_at_once_in_reading_order(refusal):
    text = BOAT_FILE.replace("20.0", "nan").replace("planar", "plannar")
    text = text.replace("[1.0, 0.0, 0.0]", "[0, 0, 0]", 1) + "        max_force: 9.0\n"
    assert [line.split(":")[1] for line in refusal(text).splitlines()] == ["4", "6", "11", "19"]


@pytest.mark.parametrize("name", ["forces", "qw", "2nd", "front-left", "größe"])
def test_a_name_that_no_topic_or_log_could_have(refusal, name):
    assert f":8: thrusters.names lists {name}, which" in refusal(BOAT_FILE.replace("left", name))


def test_water_needs_a_volume_or_a_net_buoyancy():
    with pytest.raises(ConfigError, match=r"body\.volume is missing.*body\.net_buoyancy"):
        Vehicle.load("x500", {"environment.fluid_density": 1000})


def test_two_vehicles_in_one_file_are_ambiguous(refusal):
    text = BOAT_FILE.replace("/**", "/a/pilot") + BOAT_FILE.replace("/**", "/b/pilot")
    assert "has sections for /a/pilot, /b/pilot" in refusal(text)


def test_an_unknown_name_suggests_a_shipped_one():
    with pytest.raises(ConfigError, match="did you mean otter"):
        Vehicle.load("oter")


ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
MERGES = "a0: &a0 {k: 1}\n" + "".join(
    f"a{i + 1}: &a{i + 1} {{l: *a{i}, r: *a{i}}}\n" for i in range(60)
)
HOSTILE = {
    "over 1 MB": BOAT_FILE + "#" * 1_000_000,
    "257 thrusters; list 1 to 256": BOAT_FILE.replace(
        "left, right", ",".join(f"t{i}" for i in range(257))
    ),
    "nesting": "a: " + "[" * 400_000,
    "runaway aliases": ALIASES,
    "over 100000 values": MERGES,
    "has no anchor": "a: &a [*a]",
    "more keys are unknown": "".join(f"key{i}: 1\n" for i in range(20_000)),
    "is not a text file": bytes(range(256)),
    "body.mass is missing": "",
    "is not a section": "- 1\n- 2\n",
    "a second YAML document": f"{BOAT_FILE}---\n{BOAT_FILE}",
}


@pytest.mark.parametrize("reason", HOSTILE)
def test_a_runaway_or_foreign_file_gets_a_short_refusal(refusal, reason):
    message = refusal(HOSTILE[reason])
    assert reason in message
    assert len(message) < 10_000


def test_a_refusal_survives_a_trip_between_processes():
    with pytest.raises(ConfigError) as caught:
        Vehicle.load("otter", {"body.mass": -1})
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
