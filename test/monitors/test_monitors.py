"""The monitors stage alone: states and reports in, checked odometry and alarms out."""

from math import nan

import pytest
from pytest import approx

from pid_thrust import State
from pid_thrust.monitors.monitors import Monitors
from pid_thrust.records import Demand, Estimate, Status
from support.stages import DT, model_of, sent


class Watch:
    def __init__(self, name="bluerov2_heavy", **keys):
        self.model = model_of(name, **keys)
        self.monitors, self.t = Monitors(self.model), 0.0
        self.see(State())

    def see(self, state, steps=1):
        for _ in range(steps):
            self.t += DT
            self.odometry, alarms = self.monitors.check(
                self.t, state, Estimate(), Status("autonomous"), Demand(), sent(self.model)
            )
        return [*alarms.raised]


@pytest.mark.parametrize("bad", [None, State(position=(nan, 0, 0)), State(orientation=(0,) * 4)])
def test_a_bad_sample_is_skipped_and_only_a_run_of_them_is_an_alarm(bad):
    watch = Watch(odometry__timeout=0.3)
    assert watch.see(bad, 29) == [] and not watch.odometry.fresh
    assert watch.odometry.motion.position == (0, 0, 0)
    assert watch.see(bad, 2) == ["odometry"]
    assert watch.see(State()) == [] and watch.odometry.resumed


def test_a_leap_is_an_outlier_until_it_has_lasted_for_0_3_s():
    watch, away = Watch(), State(position=(5, 0, 0))
    assert watch.see(away, 29) == [] and watch.odometry.motion.position.x == 0.0
    assert [watch.see(away) for _ in range(3)].count(["jump"]) == 1
    assert watch.odometry.motion.position.x == 5.0
    assert watch.see(away) == []


def test_a_state_that_says_it_moves_and_never_does_is_frozen():
    watch, stuck = Watch(), State(linear_velocity=(1.0, 0, 0))
    assert watch.see(stuck, 5) == []
    assert watch.see(stuck, 200) == ["odometry"] and watch.odometry.frozen


def test_a_vehicle_at_rest_is_not_frozen():
    assert Watch().see(State(), 500) == []


def test_time_never_runs_backward():
    watch = Watch()
    watch.see(State(), 100)
    before, watch.t = watch.odometry.now, -50.0
    watch.see(State(), 10)
    assert watch.odometry.now == approx(before + 0.1, abs=0.025) and watch.odometry.fresh


@pytest.mark.parametrize(("x", "alarms"), [(0.29, []), (0.31, ["fence"])])
def test_the_fence_trips_10_cm_outside(x, alarms):
    assert Watch(fence__radius=0.2).see(State(position=(x, 0, 0))) == alarms


def test_a_battery_must_stay_low_for_two_seconds():
    watch, alarms = Watch(failsafe__low_voltage=13.0), []
    for volts in (12.0, 14.0, 12.0, 12.0, 12.0):
        watch.monitors.report_battery(volts, None)
        alarms.append(watch.see(State(), 110))
    assert alarms == [[], [], [], [], ["battery"]]
