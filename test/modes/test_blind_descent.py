"""A drone that loses its position comes down on what it still has."""

import pytest

from support.cases import sweep
from support.faults import FaultyLoop, knowing
from support.vehicles import REAL


@pytest.mark.parametrize("left", sweep([{"position": "z"}], [{"velocity": "z"}, {}]), ids=str)
def test_it_meets_the_ground_at_under_1_m_per_s(left):
    loop = FaultyLoop("x500", REAL, {"plant.position": [0, 0, 3], "plant.floor": 0.0})
    loop.fault, speeds = knowing(**left), []
    assert loop.until(
        lambda: loop.position[2] < 0.05,
        15,
        lambda: speeds.append(abs(loop.plant.state.linear_velocity[2])),
    )
    assert max(speeds) < 1.0 and "failsafe" in loop.modes
