"""`Autopilot.estimate`, and the same in a log and on a page."""

import csv
from math import inf, pi

import numpy as np
from pytest import approx

from pid_thrust import Autopilot, State, Vehicle
from pid_thrust.cli.main import main
from pid_thrust.report.charts import disturbance
from pid_thrust.tuning.csv_log import read_csv
from support.vehicles import Loop

FACING_NORTH = {"odometry.rate": 50, "plant.yaw": pi / 2}


def test_a_push_to_the_east_is_a_force_to_starboard_whatever_the_added_mass():
    loop = Loop(Vehicle.load("bluerov2_heavy", FACING_NORTH))
    assert loop.pilot.estimate is None
    loop.plant.push([10, 0, -4], [0.5, 0, 0.2])
    loop.run(6)
    estimate = loop.pilot.estimate
    assert estimate.disturbance == approx([0, -10, -4, 0, -0.5, 0.2], abs=0.03)
    assert estimate.state.position == approx(loop.position, abs=1e-3)


def test_deviations_are_in_the_frames_of_their_values():
    pilot, normal = Autopilot(Vehicle.load("astrobee")), np.random.default_rng(0).normal
    for i in range(600):  # It faces north, and its velocity is noisy along its own x.
        twist = normal(0, [0.02, 0.002, 0.002]), normal(0, 0.01, 3)
        pilot.step(i / 100, State(normal(0, 0.1, 3), (0, 0, 0.5**0.5, 0.5**0.5), *twist))
    estimate = pilot.estimate
    assert estimate.noise[6:9] == approx([0.002, 0.02, 0.002], rel=0.25)
    assert 0.02 > estimate.state_deviation[6] > 2 * estimate.state_deviation[7] > 0
    assert estimate.disturbance_deviation[0] > 2 * estimate.disturbance_deviation[1] > 0


def test_what_is_not_estimated_has_an_infinite_deviation():
    pilot = Autopilot(Vehicle.load("bluerov2_heavy", {"observer.enabled": False}))
    pilot.step(0.0, State((5, 6, -2), position_known=(False, False, True)))
    estimate = pilot.estimate
    assert (estimate.state.position[2], *estimate.state.position_known) == (-2, False, False, True)
    assert np.isinf(estimate.state_deviation).tolist() == [True] * 2 + [False] * 10
    assert estimate.disturbance_deviation.tolist() == [inf] * 6


def test_a_log_has_the_estimate_beside_the_truth_and_a_page_draws_both(tmp_path):
    params = FACING_NORTH | {"plant.link.loss": 0.1, "plant.position_noise": 0.002}
    events = [{"at": 0.5, "push": {"force": [10, 0, 0], "duration": 10}}]
    scenario, log = tmp_path / "s.yaml", tmp_path / "log.csv"
    scenario.write_text(str({"duration": 5, "params": params, "events": events}))
    assert main(["sim", "bluerov2_heavy", "--scenario", str(scenario), "--log", str(log)]) == 0
    rows = [*csv.DictReader(log.read_text().splitlines())]
    last = {name: float(cell) for name, cell in rows[-1].items()}
    assert (last["disturbance.fy"], last["outside.fy"]) == approx((-10, -10), rel=0.05)
    assert last["estimate.x"] == approx(last["x"], abs=0.004)
    assert 10 < sum(row["odom.x"] == "nan" for row in rows) < 50

    read = read_csv(log, Vehicle.load("bluerov2_heavy"))
    assert read.losses() == [] and len(read.flight.times) == len(rows)
    drawn = {line.name: line.y[-1] for line in disturbance(read.flight).data}
    assert (drawn["fy estimated"], drawn["fy outside"]) == approx((-10, -10), rel=0.05)
