"""Outliers and resets, in closed loop. What counts is where the vehicle truly goes."""

from math import degrees, pi, radians

import numpy as np
import pytest
from pytest import approx

from pid_thrust import State
from pid_thrust.estimation.depth import DepthFilter
from pid_thrust.geometry import UP, rotate, wrap
from support.cases import sweep
from support.faults import FaultyLoop, misturned, offset, reframed, silent
from support.vehicles import REAL

ROV, QUAD, BOAT = "bluerov2_heavy", "x500", "otter"
ROLL = (1.0, 0.0, 0.0)

OUTLIERS = {
    "0.3 m": offset("position", [0, 0.3, 0]),
    "1 km": offset("position", [1000, 0, -50]),
    "10° of yaw": misturned(radians(10)),
    "170° of yaw": misturned(radians(170)),
    "30° of roll": misturned(radians(30), ROLL),
    "1.5 m/s": offset("linear_velocity", [0, 0, 1.5]),
    "40 m/s": offset("linear_velocity", [40, 0, 0]),
    "5 rad/s": offset("angular_velocity", [0, 0, 5]),
    "30 rad/s": offset("angular_velocity", [30, 0, 0]),
}
RESETS = {
    "0.4 m": reframed((0.4, 0, 0)),
    "3 m down": reframed((0, 0, -3)),
    "500 m": reframed((300, -400, 0)),
    "15°": reframed(yaw=radians(15)),
    "170°": reframed(yaw=radians(170)),
    "90° and 5 m": reframed((0, 5, 0), pi / 2),
}


def cases(usual, *choices, only=lambda *_: True):
    every = [()]
    for values in choices:
        every = [(*case, value) for case in every for value in values]
    rest = (case for case in every if case not in usual and only(*case))
    return [*usual, *(pytest.param(*case, marks=pytest.mark.exhaustive) for case in rest)]


def holding_at(name, position, *truth):
    """On a target that it has reached."""
    loop = FaultyLoop(name, REAL, {"plant.position": position}, *truth, settle=0.1)
    loop.pilot.set_target(position=position, yaw=0.0)
    loop.run(3)
    loop.modes.clear()
    return loop


def test_odometry_that_restarts_at_the_origin_after_a_silence_is_a_jump():
    loop = holding_at(ROV, [6, 0, -2])
    path = [*loop.suffer(silent, 0.7), *loop.suffer(reframed((-6, 0, 2)), 4)]
    assert np.linalg.norm(np.subtract(path, [6, 0, -2]), axis=1).max() < 0.3
    assert loop.pilot.mode == "failsafe" and "jumped by 6.3" in loop.pilot.reason


@pytest.mark.parametrize("name", sweep([ROV], [QUAD]))
def test_an_attitude_that_is_upside_down_for_five_frames_a_second_is_skipped(name):
    loop, tilts, path = FaultyLoop(name), [], []
    for _ in range(3):
        path += [*loop.suffer(misturned(pi, ROLL), 5 * loop.dt)]
        assert "attitude leapt" in loop.pilot.dropped
        path += [*loop.run(1 - 5 * loop.dt, lambda: tilts.append(loop.tilt))]
    assert np.abs(path - path[0]).max() < 0.05 and degrees(max(tilts)) < 3
    assert loop.modes == {"autonomous"} and not loop.pilot.findings


@pytest.mark.parametrize(
    ("name", "outlier", "frames"),
    cases([(QUAD, "0.3 m", 1), (QUAD, "1.5 m/s", 3), (ROV, "5 rad/s", 1)], [QUAD, ROV], OUTLIERS, [1, 3]),
)  # fmt: skip
def test_an_outlier_is_skipped_and_moves_nothing(name, outlier, frames):
    loop, forces = FaultyLoop(name), []
    start, before = loop.position, loop.command.forces
    loop.suffer(OUTLIERS[outlier], frames * loop.dt)
    assert "leapt" in loop.pilot.dropped
    path = loop.run(1, lambda: forces.append(loop.command.forces))
    strongest = loop.pilot.vehicle.thrusters[0].max_force
    assert np.abs(np.subtract(forces, before)).max() < 0.05 * strongest
    assert np.abs(path - start).max() < 0.02
    assert loop.modes == {"autonomous"} and not loop.pilot.findings


def is_beyond_physics(name, reset, silence):
    """False if the vehicle could truly have gone that far in the silence."""
    longest = {
        "0.4 m": 0 if name == QUAD else 0.3,
        "15°": 0.3,
        "3 m down": 0.3 if name == QUAD else 2,
    }
    return silence <= longest.get(reset, 2)


@pytest.mark.parametrize(
    ("name", "reset", "silence"),
    cases(
        [(QUAD, "0.4 m", 0), (QUAD, "90° and 5 m", 0.3), (ROV, "170°", 0), (ROV, "3 m down", 2)],
        [QUAD, ROV, BOAT], RESETS, [0, 0.3, 2], only=is_beyond_physics,
    ),
)  # fmt: skip
def test_after_a_reset_it_stays_where_it_truly_is_and_says_so(name, reset, silence):
    loop = holding_at(name, [2, 1, 0])
    loop.suffer(silent, silence) if silence else None
    start, yaw, speeds = loop.position, loop.yaw, []
    loop.fault = RESETS[reset]
    path = loop.run(3, lambda: speeds.append(np.linalg.norm(loop.plant.state.linear_velocity)))
    assert np.abs(path - start).max() < 0.1 + 0.5 * speeds[0]
    assert max(speeds) < speeds[0] + 0.1 and abs(degrees(wrap(loop.yaw - yaw))) < 3
    assert "odometry was reset" in loop.pilot.findings[0]


def test_the_wind_that_was_learnt_turns_with_a_reset_of_the_heading():
    loop = holding_at(QUAD, [0, 0, 0])
    loop.plant.push([4, 0, 0])
    start = loop.run(4)[-1]
    assert np.abs(loop.suffer(RESETS["170°"], 3) - start).max() < 0.05


@pytest.mark.parametrize(("name", "speed"), [(QUAD, 3.0), (ROV, 0.5)])
def test_a_jump_under_way_aborts_the_order_and_ends_in_a_hold(name, speed):
    loop = FaultyLoop(name)
    loop.pilot.tune({"guidance.max_speed": speed})
    order = loop.pilot.set_target(position=[30, 0, 0]).id
    start = loop.run(2)[-1]
    path = loop.suffer(reframed((0, 8, 0)), 4)
    assert loop.pilot.outcome(order).status == "aborted"
    assert np.abs(path[:, 1]).max() < 0.05 and 0 < path[-1, 0] - start[0] < 1.5 * speed
    assert np.linalg.norm(loop.plant.state.linear_velocity) < 0.05


@pytest.mark.parametrize(
    ("name", "field", "bias"),
    cases([(QUAD, "linear_velocity", 2.0)], [QUAD, ROV], ["linear_velocity", "angular_velocity"], [0.7, 2.0, 20.0]),
)  # fmt: skip
def test_a_twist_that_steps_while_the_pose_stays_is_not_flown_on(name, field, bias):
    loop = FaultyLoop(name)
    start, yaw = loop.position, loop.yaw
    path = loop.suffer(
        offset(field, [0, 0, bias] if field == "angular_velocity" else [bias, 0, 0]), 3
    )
    assert np.abs(path - start)[:, :2].max() < 0.3 and abs(degrees(wrap(loop.yaw - yaw))) < 10
    assert loop.pilot.findings or loop.pilot.mode == "failsafe"


@pytest.mark.parametrize("name", [QUAD, ROV])
def test_a_real_blow_is_believed(name):
    loop = FaultyLoop(name)
    start, mass = loop.position, loop.pilot.dynamics.mass.x
    loop.plant.push([2.0 * mass / 0.02, 0, 0])  # 2 m/s in 20 ms.
    loop.run(0.02)
    loop.plant.push()
    assert loop.run(5)[-1] == approx(start, abs=0.05)
    assert loop.modes == {"autonomous"} and not loop.pilot.findings


class Barometer:
    """Turns odometry into an IMU and a 20 Hz pressure sensor, filtered as the node does."""

    def __init__(self, loop):
        self.loop, self.filter, self.errors, self.lasting = loop, DepthFilter(1.0), [], 0.0
        self.skipped = self._steps = self._climb = 0

    def __call__(self, state):
        now, self._steps = self.loop.plant.time, self._steps + 1
        if self._steps % round(0.05 / self.loop.dt) == 1:
            error = self.errors.pop() if self.errors else self.lasting
            try:
                self.filter.correct(now, state.position[2] + error)
            except ValueError:
                self.skipped += 1
        true, before = self.loop.plant.state, self._climb
        self._climb = rotate(true.orientation, true.linear_velocity).z
        height = self.filter.predict(now, (self._climb - before) / self.loop.dt)
        pose = (0, 0, height), state.orientation
        return State(*pose, (0, 0, 0), state.angular_velocity, (False, False, True), (False,) * 3)


def on_pressure():
    loop = FaultyLoop(ROV, settle=0.0)
    loop.fault = Barometer(loop)
    loop.run(4)
    loop.modes.clear()
    return loop, loop.fault


@pytest.mark.parametrize("errors", sweep([[-20.0]], [[0.4], [900.0, -3.0, 900.0]]))
def test_a_pressure_outlier_moves_no_force_by_5_n(errors):
    """Beyond what the sensor's noise moves it by, in the same flight with no outlier."""

    def swing(errors):
        (loop, barometer), forces = on_pressure(), []
        barometer.errors, before = [*errors], loop.command.forces
        loop.run(1, lambda: forces.append(loop.command.forces))
        assert barometer.skipped == len(errors) and loop.modes == {"autonomous"}
        return np.abs(np.subtract(forces, before)).max()

    assert swing(errors) < swing([]) + 5.0


@pytest.mark.parametrize("step", sweep([0.4], [-20.0]))
def test_a_lasting_step_in_pressure_is_a_reset(step):
    loop, barometer = on_pressure()
    start, barometer.lasting = loop.position[2], step
    assert loop.run(3)[:, 2] == approx(start, abs=0.05)
    assert "odometry was reset" in loop.pilot.findings[0]


def ranging(loop, readings):
    """The altitude after each of these readings, at 10 Hz. None is a silence."""
    altitudes = []
    for reading in readings:
        if reading is not None:
            loop.pilot.set_range(reading)
        loop.run(0.1)
        altitudes.append(loop.pilot.estimate.altitude)
    return altitudes


@pytest.mark.parametrize("echo", sweep([2.5], [0.0, 80.0]))
def test_a_false_echo_is_skipped_and_a_ledge_is_believed(echo):
    loop = FaultyLoop(ROV, settle=0.5)
    assert ranging(loop, [3.0] * 30 + [echo, 3.0, echo, echo, 3.0]) == approx([3.0] * 35, abs=0.02)
    assert ranging(loop, [echo] * 10)[-1] == approx(echo, abs=0.02)
    assert ranging(loop, [None] * 12 + [5.0])[-2:] == [None, approx(5.0, abs=0.02)]


def following(reports):
    """A drone follows a subject that is reported at 10 Hz at these y. Returns its own y."""
    loop = FaultyLoop(QUAD, settle=1.0)
    loop.pilot.set_subject([0, 0, 0])
    loop.pilot.follow(UP * 0.0)
    path = []
    for y in [0.0] * 30 + reports:
        if y is not None:
            loop.pilot.set_subject([0, y, 0])
        path.append(loop.run(0.1)[-1, 1])
    return np.array(path)


@pytest.mark.parametrize("leap", sweep([1.0], [200.0]))
def test_an_outlier_of_a_subject_is_not_chased(leap):
    assert np.abs(following([leap, 0.0, leap, leap] + [0.0] * 10)).max() < 0.02


@pytest.mark.parametrize(("leap", "silence"), cases([(2.0, 0)], [2.0, 10.0], [0, 5, 30]))
def test_a_subject_that_steps_is_gone_to_and_not_taken_to_be_fast(leap, silence):
    path = following([None] * silence + [leap] * 60)
    assert path[-1] == approx(leap, abs=0.05) and path.max() < 1.15 * leap
