"""Set and drift, on a boat whose straight run is integrated here."""

import numpy as np
import pytest
from pytest import approx

from pid_thrust.estimation.drift import SetAndDrift
from pid_thrust.estimation.prediction import Body
from pid_thrust.geometry import IDENTITY, ZERO, Vector
from support.stages import model_of

OTTER, DT = model_of("otter"), 0.05


@pytest.mark.parametrize("current", [(0.0, 0.0), (0.0, 0.3), (-0.25, 0.1)])
@pytest.mark.parametrize(("gain", "drag"), [(1.0, 1.0), (0.8, 1.25)])
def test_a_current_is_found_at_rest_and_a_wrong_file_at_speed_hardly_adds_to_it(
    current, gain, drag
):
    body, drift, velocity = OTTER.vehicle.body, SetAndDrift(ZERO, ZERO), np.zeros(2)
    mass = body.mass + np.array(body.added_mass[:2])
    linear, quadratic = np.array([body.linear_damping[:2], body.quadratic_damping[:2]])
    for time in np.arange(0, 40, DT):
        force, flow = np.array([150.0 * (time > 20), 0.0]), velocity - current
        velocity += (gain * force - drag * (linear + quadratic * abs(flow)) * flow) / mass * DT
        seen = Body(ZERO, IDENTITY, Vector(*velocity, 0.0), ZERO)
        drift.update(OTTER, DT, seen, (Vector(*force, 0.0), ZERO))
    # Without the scales, the wrong file would pass for 0.7 m/s from ahead.
    assert drift.current[:2] == approx(current, abs=0.05)
    assert (drift.through_water + drift.current)[:2] == approx(velocity, abs=0.01)
