from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest

from pid_thrust import Autopilot, State
from pid_thrust.diagnosis.manager import FaultManager
from pid_thrust.records import Diagnosis
from support.vehicles import boat


@pytest.mark.parametrize("threaded", [False, True])
def test_a_model_that_cannot_be_built_for_a_failed_thruster_is_a_finding(threaded):
    with (
        patch.object(FaultManager, "update", return_value=Diagnosis(health=("t0", 0.0))),
        ThreadPoolExecutor(max_workers=1) as executor,
    ):
        pilot = Autopilot(boat(), executor=executor if threaded else None)
        with patch("pid_thrust.builder.assess", side_effect=ZeroDivisionError):
            pilot.step(0.0, State())
            executor.shutdown()
    assert pilot.findings == ["t0 is weak, and that could not be allowed for: ZeroDivisionError()"]
    pilot.set_health("t1", 0.5)
    assert pilot.health == {"t0": 1.0, "t1": 0.5}
