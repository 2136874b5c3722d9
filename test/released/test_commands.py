"""The released commands, their flags and their JSON keys."""

import re
import signal
from pathlib import Path

import pytest

from pid_thrust.cli.main import main

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
COMMANDS = ["allocate", "check", "demo", "import", "report", "sim", "tune"]


def flags(help_text):
    """Each flag with a `_` for each value that it takes, or with each of its choices."""
    for invocation in re.findall(r"^  (-\S+(?: \S+)*)", help_text, re.MULTILINE):
        values = " ".join(invocation.split(", ")[-1].split()[1:])
        choices = values.strip("{}").split(",") if "{" in values else [re.sub(r"\S+", "_", values)]
        for flag in re.findall(r"(?:^|, )(-[\w-]+)", invocation):
            yield from (f"{flag} {choice}".strip() for choice in choices)


def keys(value, path):
    """The keys of each object in a JSON value, by the path to that object."""
    found = {}
    if isinstance(value, list):
        for item in value:
            found |= keys(item, f"{path}[]")
    elif isinstance(value, dict):
        # Some keys hold a measured figure, such as "drag, x, at 0.41 m/s".
        named = {re.sub(r"at \d+\.\d+", "at N", key): item for key, item in value.items()}
        found[path] = list(named)
        for key, item in named.items():
            found |= keys(item, f"{path}.{key}")
    return found


@pytest.fixture
def demo(cli):
    handler = signal.getsignal(signal.SIGTERM)  # A demo sets its own.
    yield lambda *words: cli("demo", *words)
    signal.signal(signal.SIGTERM, handler)


def test_every_command_keeps_its_flags(assert_kept, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    today = {}
    for command in COMMANDS:
        with pytest.raises(SystemExit) as ended:
            main([command, "--help"])
        assert ended.value.code == 0, command
        today[command] = list(flags(text := capsys.readouterr().out))
        if command == "demo":
            today["demo NAME"] = re.findall(r"^  ([a-z]+) ", text, re.MULTILINE)
    assert_kept("flags", today)


def test_every_command_keeps_its_json_keys(assert_kept, cli, demo, files):
    boat = files / "boat.yaml"
    Path("curve.yaml").write_text("curve: {table: t200}\nbattery: {voltage: 16.0}")
    answers = {
        "allocate": cli("allocate", boat, 10, 0, 0, 0, 0, 1, "--params", "curve.yaml"),
        "check": cli("check", boat),
        "demo": demo("--no-ros"),
        "import": cli("import", EXAMPLES / "gazebo/rov.sdf", "-o", "rov.yaml"),
        "report": cli("report", boat, "--log", files / "sim.csv", "-o", "page.html"),
        "sim --target": cli("sim", boat, "--target", 1, 0, 0, "--duration", 1),
        "sim --scenario": cli("sim", "--scenario", files / "scenario.yaml"),
    }
    assert_kept("json", {k: v for name, a in answers.items() for k, v in keys(a, name).items()})


def test_tune_keeps_its_json_keys(assert_kept, cli, files):
    boat = files / "boat.yaml"
    cli("sim", boat, "--target", 6, 0, 0, "--duration", 15, "--log", "run.csv")
    answer = cli("tune", boat, "--log", "run.csv", "-o", "tuned.yaml")
    del answer["gains"]  # Which gains it changes is for the optimiser to say.
    assert_kept("json_tune", keys(answer | {"gains": None}, "tune"))


@pytest.mark.exhaustive
def test_the_other_demos_keep_their_json_keys(assert_kept, demo):
    pytest.importorskip("mujoco")
    today = {}
    for name in ("arm", "ball", "box", "hopper", "swarm", "thermostat", "turret"):
        today |= keys(demo(name), f"demo {name}")
    assert_kept("json_demos", today)


def test_a_bad_file_ends_with_status_2_and_its_errors(capsys, tmp_path):
    assert main(["check", str(tmp_path / "missing.yaml"), "--json"]) == 2
    assert capsys.readouterr().out.startswith('{"errors": ["')
