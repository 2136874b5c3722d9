from collections import Counter

import numpy as np
import pytest
from pytest import approx

from pid_thrust import Autopilot, Vehicle
from pid_thrust.config.shipped import locate
from pid_thrust.control.relay import Relay
from pid_thrust.tuning.csv_log import read_csv
from pid_thrust.tuning.identify import changes_for, identify
from pid_thrust.tuning.log import sound_log
from pid_thrust.tuning.noise import conditions
from pid_thrust.tuning.optimise import optimise
from pid_thrust.tuning.rewrite import rewrite
from pid_thrust.tuning.trial import tracking_error, trial
from support.cases import sweep
from support.vehicles import BOAT_FILE, Loop, boat

NOISY = {"plant": {"position_noise": 0.002, "velocity_noise": 0.003, "rate_noise": 0.003}}


def wrong(name):
    """Added mass wrong by half and drag threefold; or, with neither, mass and inertia."""
    true = Vehicle.load(name)
    factors = (
        {"added_mass": 0.5, "linear_damping": 3, "quadratic_damping": 3}
        if true.body.volume
        else {"mass": 0.85, "inertia": 1.5}
    )
    return true, true.overlaid(
        {f"body.{key}": np.multiply(getattr(true.body, key), k) for key, k in factors.items()}
    )


def autotuned(file, truth, each_step=None, noise=NOISY):
    loop = Loop(file)
    loop.plant = type(loop.plant)(truth.overlaid(noise))
    loop.run(5)
    start, wrenches, path = loop.position, [], []
    assert loop.pilot.set_mode("autotune").accepted
    while loop.pilot.mode == "autotune":
        path += [*loop.run(loop.dt, each_step and (lambda: each_step(loop)))]
        wrenches.append(loop.command.requested)
    return loop, np.linalg.norm(path - start, axis=1).max(), np.array(wrenches)


def learnt(file, log):
    found = identify(log)
    return file.overlaid(changes_for(Autopilot(file), found)), found


def drag(body, speeds):
    return (np.add(body.linear_damping, np.multiply(body.quadratic_damping, speeds))) * speeds


@pytest.mark.slow
@pytest.mark.parametrize("name", sweep(["bluerov2_heavy"], ["x500"]))
def test_autotune_keeps_its_bounds_and_learns_the_vehicle(name):
    true, file = wrong(name)
    loop, distance, wrenches = autotuned(file, true)
    assert (
        loop.pilot.reason == "autotune is done"
        and 0.2 < distance < 1.0
        and loop.pilot.vehicle == file
    )
    driven = list(loop.pilot.capability.driven)
    assert (
        np.abs(wrenches - wrenches[0]).max(axis=0) < 0.55 * loop.pilot.capability.spare.max(axis=1)
    )[driven].all()
    rows = loop.pilot.take_autotune_log()[:, : 14 + len(file.thrusters)]
    proposed, found = learnt(file, sound_log("log", file, rows, Counter()))
    assert found.unexcited == []
    assert Autopilot(proposed).dynamics.per_axis == approx(
        Autopilot(true).dynamics.per_axis, rel=0.1
    )
    speeds = np.percentile(np.abs(rows[:, 8:14]), 98, axis=0)
    assert drag(proposed.body, speeds) == approx(drag(true.body, speeds), rel=0.2, abs=0.02)


@pytest.mark.slow
def test_a_held_velocity_and_weak_unequal_thrusters_still_give_inertia_and_lag():
    file = Vehicle.load("bluerov2_heavy", {"odometry.rate": 30, "plant.preset": "pool"})
    rows = autotuned(file, file, noise={})[0].pilot.take_autotune_log()[:, :22]
    proposed, _ = learnt(file, sound_log("log", file, rows, Counter()))
    rigid = [file.body.mass] * 3 + [*file.body.inertia[:3]]
    # The pool has a quarter more added mass, and thrust at 80% looks like more mass still.
    felt = (rigid + 1.25 * np.array(file.body.added_mass)) / 0.8
    assert Autopilot(proposed).dynamics.per_axis == approx(felt, rel=0.15)
    assert proposed.thrusters[0].time_constant == approx(0.15, rel=0.15)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["bluerov2_heavy", "x500"])
def test_what_autotune_proposes_tracks_as_well_as_the_true_file_tuned(name):
    true, file = wrong(name)
    rows = autotuned(file, true)[0].pilot.take_autotune_log()[:, : 14 + len(file.thrusters)]
    proposed, _ = learnt(file, sound_log("log", file, rows, Counter()))
    tuned = [v.overlaid(optimise(v, conditions(v).plant).after.gains) for v in (proposed, true)]
    errors = [sum(map(tracking_error, trial(v, conditions(true).plant, seed=7))) for v in tuned]
    assert errors[0] < 1.1 * errors[1]


@pytest.mark.parametrize(
    ("upset", "words"),
    [(lambda loop: loop.pilot.set_sticks([0.3, 0, 0, 0, 0, 0]), "a stick"), (lambda loop: loop.plant.push([0, 90, 0]), "tuning.thrust")],
)  # fmt: skip
def test_autotune_is_aborted_by_a_stick_or_a_limit_and_leaves_no_log(upset, words):
    heavy = Vehicle.load("bluerov2_heavy")
    loop, *_ = autotuned(heavy, heavy, upset)
    assert (
        words in loop.pilot.reason
        and loop.pilot.take_autotune_log() is None
        and loop.plant.time < 8
    )


LINEAR, QUADRATIC = np.array([10, 14, 20, 0.3, 0.3, 0.2]), np.array([50, 70, 60, 0.4, 0.2, 0.5])


@pytest.fixture
def foreign(tmp_path):
    """An overlay that is wrong about the vehicle, and that vehicle's log from MuJoCo."""
    pytest.importorskip("mujoco")
    from support.foreign import mujoco_log

    body = {
        "added_mass": [5.75] * 3 + [0.1] * 3,
        "linear_damping": (3 * LINEAR).tolist(),
        "quadratic_damping": (3 * QUADRATIC).tolist(),
        "center_of_buoyancy": [0, 0, 0],
    }
    (overlay := tmp_path / "wrong.yaml").write_text(str({"body": body}))
    file, log = Vehicle.load("bluerov2_heavy", overlay), tmp_path / "log.csv"
    mujoco_log(log, file, 25.0, [0.46, 0.43, 0.57], LINEAR, QUADRATIC, 4.0, 0.15)
    return overlay, log


@pytest.mark.slow
def test_a_log_from_another_simulator_gives_mass_inertia_drag_buoyancy_and_lag(foreign):
    file = Vehicle.load("bluerov2_heavy", foreign[0])
    (out, found), speeds = learnt(file, read_csv(foreign[1], file)), np.full(6, 0.4)
    assert Autopilot(out).dynamics.per_axis == approx([25, 25, 25, 0.46, 0.43, 0.57], rel=0.1)
    assert drag(out.body, speeds) == approx((LINEAR + QUADRATIC * speeds) * speeds, rel=0.2)
    assert (Autopilot(out).dynamics.net_weight, out.thrusters[0].time_constant) == approx(
        (-4.0, 0.15), rel=0.15
    )
    mass = found.estimates["effective mass, x"]
    assert abs(mass.value - 25) < 4 * mass.deviation < 2.5


@pytest.mark.exhaustive
def test_tuned_on_that_log_the_file_has_its_margins_and_its_comments(foreign, tmp_path, cli):
    overlay, log = foreign
    words = "--params", overlay, "--log", log, "-o", tmp_path / "out.yaml"
    answer, out = cli("tune", "bluerov2_heavy", *words), Vehicle.load(tmp_path / "out.yaml")
    assert Autopilot(out).dynamics.mass == approx([25, 25, 25], rel=0.1)
    assert all(m["phase"] >= 45 and m["gain"] >= 6 for m in answer["margins"].values())
    assert answer["tracking_error"]["after"] <= answer["tracking_error"]["before"]
    comments = [
        line[line.index("#") :]
        for line in locate("bluerov2_heavy").read_text().splitlines()
        if "#" in line
    ]
    assert (
        all(comment in (tmp_path / "out.yaml").read_text() for comment in comments)
        and out.notes == ()
    )


def test_an_axis_that_the_log_does_not_excite_is_left_and_named(tmp_path, cli):
    true, file = wrong("bluerov2_heavy")
    events = [{"at": t, "target": {"position": [t % 2, 0, 0]}} for t in range(0, 21, 3)]
    (tmp_path / "s.yaml").write_text(str({"duration": 21, "params": NOISY, "events": events}))
    cli("sim", "bluerov2_heavy", "--scenario", tmp_path / "s.yaml", "--log", tmp_path / "log.csv")
    proposed, found = learnt(file, read_csv(tmp_path / "log.csv", file))
    assert found.unexcited == ["y", "z", "roll", "pitch", "yaw"]
    assert proposed.body.added_mass == approx(
        [true.body.added_mass[0], *file.body.added_mass[1:]], rel=0.05
    )
    assert proposed.body.quadratic_damping[1:] == approx(file.body.quadratic_damping[1:])


def test_a_log_with_no_noise_at_all_gives_a_boats_mass():
    loop = Loop(boat(-40, 40, {"odometry.rate": 50}), {"plant.model_error": 0.4})
    loop.run(0.1)
    loop.pilot.set_mode("autotune")
    loop.run(24)
    log = sound_log("log", boat(), loop.pilot.take_autotune_log()[:, :16], Counter())
    assert learnt(boat(), log)[0].body.mass == approx(28, rel=0.02)


@pytest.mark.parametrize(
    "text",
    [
        BOAT_FILE.replace("mass: 20.0", "mass: 20.0  # weighed") + "    gains.rate.yaw: {kp: 2}\n",
        "# weighed\n" + BOAT_FILE.replace("left:\n", "left: &one\n").split("      right:")[0] + "      right: {<<: *one, position: [0.0, -0.5, 0.0]}\n",
        "# weighed\nplant: {ros__parameters: {plant.seed: 3}}\n" + BOAT_FILE + "    curve: {table: bench.csv}\n",
    ],
    ids=["dotted", "aliases", "sections and a table"],
)  # fmt: skip
def test_the_file_that_is_written_is_whole_and_keeps_its_comments(text, tmp_path):
    (tmp_path / "bench.csv").write_text(
        "pwm (us),force (N)\n1100,-40\n1300,-15\n1500,0\n1700,15\n1900,40\n"
    )
    (source := tmp_path / "boat.yaml").write_text(text)
    (out := tmp_path / "elsewhere" / "out.yaml").parent.mkdir()
    rewrite(
        source,
        Vehicle.load(
            source,
            {
                "gains.rate.yaw.kp": 3,
                "thrusters.left.time_constant": 0.3,
                "piloting.levels.x": "off",
            },
        ),
        out,
    )
    vehicle = Vehicle.load(out)
    assert (vehicle.gains.rate.yaw.kp, [t.time_constant for t in vehicle.thrusters]) == (
        3,
        [0.3, 0.1],
    )
    assert "# weighed" in out.read_text() and list(out.parent.iterdir()) == [out]


def test_the_relay_finds_the_ultimate_gain_and_period_of_three_equal_lags():
    relay, lags = Relay(bias=0.0, amplitude=1.0, hysteresis=0.0), np.zeros(3)
    while relay.proposal is None and relay.time < 60:
        lags += 0.002 * (np.r_[relay.update(0.002, -lags[2]), lags[:2]] - lags)
    assert (relay.proposal.ultimate_gain, relay.proposal.ultimate_period) == approx(
        (8, 2 * np.pi / 3**0.5), rel=0.06
    )
