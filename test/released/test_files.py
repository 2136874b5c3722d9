"""Files and logs from the release open whole, with the same values.

| File | Written by |
| --- | --- |
| boat.yaml, scenario.yaml | a user of the release |
| tuned.yaml, imported.yaml | `tune --log` on the boat, and `import` of the Gazebo example |
| gains.yaml | the controller's `save_gains` |
| sim.csv, recording.csv | `sim --log`, and the controller with `tuning.record` |
| recording.mcap | the plant's and controller's messages in that same flight, byte for byte |
"""

import base64
import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from pytest import approx
from rosbags.typesys import Stores, get_typestore

from pid_thrust import Autopilot, Vehicle

THRUSTERS = ["port", "starboard", "bow"]


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.9g}"))


@pytest.mark.parametrize("names", [["boat"], ["tuned"], ["imported"], ["boat", "gains"]], ids="+".join)  # fmt: skip
def test_a_vehicle_file_loads_with_the_same_values(names, assert_kept, files):
    vehicle = Vehicle.load(*(files / f"{name}.yaml" for name in names))
    values = vehicle.values()
    today = {
        key: [json.dumps(rounded(values[key]))] for key in (*vehicle.given, *vehicle.estimated)
    }
    assert_kept(f"values_{names[-1]}", today)


def test_saved_and_tuned_gains_are_the_ones_in_use(files):
    saved = Autopilot(Vehicle.load(files / "boat.yaml", files / "gains.yaml")).gains
    assert (saved["gains.velocity.x.kp"], saved["gains.rate.yaw.ki"]) == approx((2.5, 1e-5))
    tuned = Autopilot(Vehicle.load(files / "tuned.yaml")).gains
    assert (tuned["gains.position.x.kp"], tuned["gains.velocity.y.kd"]) == approx((1.156, 0.573))


def test_a_scenario_plays_every_event_and_checks_every_expectation(assert_kept, cli, files):
    answer = cli("sim", "--scenario", files / "scenario.yaml")
    today = {}
    for name, end in answer["vehicles"].items():
        checks = [check for check in answer["expectations"] if check["vehicle"] == name]
        today[f"{name} is held to"] = [f"{c['figure']} {c['bound']:g}" for c in checks]
        today[f"{name} ends with"] = [
            end["mode"],
            *(f"{k} {v:g}" for k, v in end["health"].items()),
        ]
    assert_kept("scenario", today)
    assert answer["passed"]


def plotted(page):
    """The first series of each name on a report's page, as its times and values."""

    def numbers(data):  # Plotly 6 packs its arrays, and Plotly 5 lists them.
        packed = isinstance(data, dict)
        return np.frombuffer(base64.b64decode(data["bdata"]), data["dtype"]) if packed else data

    series, body = {}, page.read_text("utf-8").rpartition("<body>")[2]
    for call in re.finditer(r'Plotly\.newPlot\(\s*"[^"]+",\s*', body):
        for trace in json.JSONDecoder().raw_decode(body, call.end())[0]:
            if trace["type"] == "scatter":
                series.setdefault(trace["name"].strip(), [numbers(trace[axis]) for axis in "xy"])
    return series


def columns_of_csv(path):
    rows = list(csv.DictReader(path.read_text("utf-8").splitlines()))
    return {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}


def columns_of_bag(path):
    """Each state, with the forces that were sent nearest to it in time."""
    store, states, forces = get_typestore(Stores.ROS2_HUMBLE), [], []
    with path.open("rb") as file:
        for schema, channel, record in make_reader(file).iter_messages():
            message, t = store.deserialize_cdr(record.data, schema.name), record.log_time * 1e-9
            if channel.topic == "/odom":
                p, q = message.pose.pose.position, message.pose.pose.orientation
                v = message.twist.twist.linear
                states.append([t, p.x, p.y, q.z, q.w, v.x, v.y])
            elif channel.topic == "/thrusters/forces":
                forces.append([t, *message.data])
    rows = [state + min(forces, key=lambda row: abs(row[0] - state[0]))[1:] for state in states]
    names = ["t", "x", "y", "qz", "qw", "vx", "vy", *THRUSTERS]
    return dict(zip(names, np.array(rows).T, strict=True))


@pytest.mark.parametrize("name", ["sim.csv", "recording.csv", "recording.mcap"])
def test_a_log_opens_whole_with_the_same_values(name, cli, files):
    log = (columns_of_csv if name.endswith(".csv") else columns_of_bag)(files / name)
    answer = cli("report", files / "boat.yaml", "--log", files / name, "-o", "page.html")
    assert (answer["rows"], answer["dropped"]) == (len(log["t"]), [])
    expected = {column: log[column] for column in ("x", "y", *THRUSTERS)}
    expected["yaw"] = np.degrees(2 * np.arctan2(log["qz"], log["qw"]))
    expected["speed"] = np.hypot(log["vx"], log["vy"])
    series = plotted(Path("page.html"))
    for label, values in expected.items():
        assert series[label][0] == approx(log["t"] - log["t"][0], abs=1e-6), label
        assert series[label][1] == approx(values, abs=1e-9), label


def test_a_new_log_keeps_the_released_columns_in_their_order(cli, files):
    cli("sim", files / "boat.yaml", "--target", 1, 0, 0, "--duration", 1, "--log", "new.csv")
    released = list(columns_of_csv(files / "sim.csv"))
    assert list(columns_of_csv(Path("new.csv")))[: len(released)] == released
