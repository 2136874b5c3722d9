import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from pid_thrust import ConfigError, Plant
from pid_thrust.cli.main import main
from pid_thrust.sim.play import play
from pid_thrust.sim.scenario import load_scenario
from support.cases import sweep
from support.vehicles import BOAT_FILE, block

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
START = "file: bluerov2_heavy\nduration: 10\n"


@pytest.fixture
def sim(tmp_path, capsys):
    def run(text, *arguments):
        (tmp_path / "s.yaml").write_text(text)
        status = main(["sim", *arguments, "--scenario", str(tmp_path / "s.yaml"), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("name", sweep(["rough_day"], ["escort"]))
def test_the_examples_pass(name, sim):
    status, answer = sim((EXAMPLES / f"{name}.yaml").read_text())
    assert (status, answer["passed"]) == (0, True) and len(answer["expectations"]) == 5


def test_silence_is_a_failsafe_once_it_outlasts_the_timeout(sim):
    def mode_at_the_end(start):
        events = f"events:\n- {{at: {start}, silence: {{duration: 5}}}}"
        return sim(f"file: otter\nduration: 2\n{events}")[1]["vehicles"]["vehicle"]["mode"]

    assert (mode_at_the_end(1.7), mode_at_the_end(1.3)) == ("autonomous", "failsafe")


def test_the_preset_flag_is_the_preset_key(sim):
    text = "file: bluerov2\nduration: 1\n"
    assert sim(text, "--preset", "pool") == sim(text + "params: {plant.preset: pool}") != sim(text)


def test_a_push_in_the_world_frame_gives_its_impulse():
    plant = Plant(block({"plant.yaw": 1.0}))
    plant.push([0, 4, 0], [0, 0, 0.3])
    plant.step(0.5)
    plant.push()
    plant.step(1.0)
    assert plant.state.position == approx((0, 0.25 + 1.0, 0))
    assert plant.state.angular_velocity == approx((0, 0, 0.5))


def test_a_missed_expectation_sets_the_status_and_names_its_line(sim):
    status, answer = sim(
        START + "events:\n- {at: 2, target: {position: [1, 0, 0], yaw: 0.5}}\nexpect:\n"
        "- {until: 1.9, position_error: 0.01}\n- {after: 1, position_error: 0.5, yaw_error: 0.6}\n"
        "- {position_error: 0.01, speed: 0.01}\n"
    )
    rows = [(v["place"][-1], v["figure"], v["passed"]) for v in answer["expectations"]]
    assert status == 1 and rows == [
        ("6", "position_error", True),
        ("7", "position_error", False),
        ("7", "yaw_error", False),  # Before 2 s there is no heading to measure against.
        ("8", "position_error", True),
        ("8", "speed", True),
    ]
    assert answer["expectations"][1]["worst"] == approx(1.0, abs=0.01)
    assert answer["position_error"] < 0.01


def test_pushes_currents_and_losses_come_at_their_times(tmp_path):
    (tmp_path / "s.yaml").write_text(
        START + "events:\n- {at: 6, lose: {thruster: front_left, told: true}}\n"
        "- {at: 4, current: [0.3, 0, 0]}\n- {at: 1, push: {force: [0, 0, 10], duration: 2}}\n"
    )
    flight = play(load_scenario(tmp_path / "s.yaml"))["vehicle"].recorder.flight()
    directions = np.array([thruster.direction for thruster in flight.vehicle.thrusters])
    force = lambda t: flight.forces[flight.row_at(t)] @ directions  # noqa: E731
    assert force(0.9) == approx([0, 0, 0.981], abs=0.2)
    assert force(2.9) == approx([0, 0, 0.981 - 10], abs=1.5)
    assert force(9.9)[0] == approx(-13.7 * 0.3 - 141 * 0.09, rel=0.02)
    assert flight.forces[flight.row_at(5.9), 1] != 0 == flight.forces[-1, 1]


def test_the_command_lines_vehicle_wins_and_a_file_is_found_beside_the_scenario(sim, tmp_path):
    (tmp_path / "boat.yaml").write_text(BOAT_FILE)
    text = "file: boat.yaml\nduration: 8\nevents: [{at: 0, target: {position: [1, 0, 1]}}]"
    assert sim(text)[1]["vehicles"]["vehicle"]["position"] == approx([1, 0, 0], abs=0.1)
    assert sim(text, "x500")[1]["vehicles"]["vehicle"]["position"] == approx([1, 0, 1], abs=0.02)


def test_vehicles_keep_their_own_rates_and_get_their_own_logs(sim, tmp_path):
    status, answer = sim(
        START + "vehicles:\n  a:\n  b: {params: {odometry.rate: 20, plant.position: [0, 3, 0]}}\n"
        "events: [{at: 0, subject: a, follow: {offset: [0, 2, 0]}}]\nexpect: [{separation: 2.1}]",
        "--log",
        str(tmp_path / "log.csv"),
    )
    assert status == 1 and answer["expectations"][0]["worst"] == approx(2.0, abs=0.02)
    assert [len((tmp_path / f"log_{n}.csv").read_text().splitlines()) for n in "ab"] == [1002, 202]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file: otter", "duration is missing"),
        ("duration: 5", "no vehicle is named"),
        ("duration: 5\nfile: oter", r"s.yaml:2: .*did you mean otter"),
        (START + "event: []", "s.yaml:3: event is .*no such key"),
        (START + "params: other.yaml", "s.yaml:3: params is other.yaml, but it is a section"),
        (START + "params:\n  body.mas: 3", "s.yaml:4: .*did you mean body.mass"),
        (START + "events: {at: 1, hold: true}", "s.yaml:3: events is not a list of items"),
        (START + "events:\n- {hold: true}", "s.yaml:4: at is missing"),
        (START + "events:\n- {at: 1}", "s.yaml:4: nothing happens"),
        (START + "events:\n- {at: 11, hold: true}", "after the end"),
        (START + "events:\n- {at: 1, target: {positon: [1, 2, 3]}}", "did you mean target.position"),
        (START + "events:\n- {at: 1, target: {position: [1, .nan, 3]}}", "not finite"),
        (START + "events:\n- {at: 1, target: {orientation: [0, 0, 0, 0]}}", "quaternion of length 1"),
        (START + "events:\n- {at: 1, push: {force: [1, 0, 0]}}", "push.duration is missing"),
        (START + "events:\n- {at: 1, lose: {thruster: front_lft}}", "did you mean front_left"),
        (START + "events:\n- {at: 1, silence: {source: dvl, duration: 1}}", "give plant.dvl.rate"),
        (START + "events:\n- {at: 1, vehicle: b, hold: true}", "vehicle is b, which is unknown"),
        (START + "events:\n- {at: 1, face: subject}", "no subject yet"),
        (START + "events:\n- {at: 1, hold: true, path: {points: [[1, 2, 3]]}}", "path and hold each"),
        (START + "expect:\n- {after: 3}", "nothing is expected"),
        (START + "expect:\n- {after: 30, speed: 1}", "not within the run"),
        (START + "expect:\n- {separation: 1}", "lone vehicle"),
        (START + "vehicles: {../a: {file: otter}}", "is not a name"),
    ],
)  # fmt: skip
def test_a_wrong_scenario_is_refused_with_its_place(text, message, tmp_path):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(ConfigError, match=message):
        load_scenario(tmp_path / "s.yaml")


def test_all_faults_come_at_once_with_status_2(sim):
    status, answer = sim(
        START + "events:\n- {at: -1, hold: true}\n- {at: 1}\nexpect:\n- {speed: x}"
    )
    assert (status, len(answer["errors"])) == (2, 3)


@pytest.mark.exhaustive
def test_the_swarm_holds_its_radius_or_says_what_it_has_lost(tmp_path, capsys):
    assert main(["demo", "swarm", "--json", "--plot", str(tmp_path / "swarm.gif")]) == 0
    ships = json.loads(capsys.readouterr().out)["ships"].values()
    whole = [ship for ship in ships if not ship["lost"]]
    assert len(ships) == 10 and 3 <= len(whole) < 10 and all(ship["dead"] for ship in ships)
    assert all(0.001 < ship["radius_error"] < 0.05 and ship["facing_error"] < 0.2 for ship in whole)
    with Image.open(tmp_path / "swarm.gif") as animation:
        assert animation.n_frames > 100
