"""The first minutes of benchmarks/rough_hour.py: with nothing broken, nothing is reported."""

import pytest
from rough_hour import ALARM, FINDING, Shift

from support.cases import sweep

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "case",
    sweep(
        [("otter", "sea", 41)],
        [
            ("astrobee", "motion_capture", 60),
            ("bluerov2", "sea", 120),
            ("bluerov2_heavy", "pool", 120),
            ("milliampere", "sea", 120),
            ("x500", "outdoors", 120),
        ],
    ),
    ids=str,
)
def test_ordinary_work_under_a_rough_preset_raises_nothing(case):
    name, preset, duration = case
    shift = Shift(name, preset)
    shift.work(duration)
    assert shift.incidents == []


@pytest.mark.exhaustive
def test_true_faults_are_counted():
    shift = Shift("bluerov2_heavy", "pool")
    shift.plant.set_health("front_left", 0.0)
    shift.work(40)
    shift.plant.silence("odometry", 2.0)
    shift.work(shift.plant.time + 2)
    assert [incident.kind for incident in shift.incidents] == [FINDING, ALARM]
