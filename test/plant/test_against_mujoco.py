import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from pid_thrust import Plant, Vehicle
from support.vehicles import limits

mujoco = pytest.importorskip("mujoco", reason="MuJoCo is not installed")


from support.foreign import model_of  # noqa: E402


@pytest.mark.parametrize("name", ["x500", "astrobee"])
def test_a_lopsided_vehicle_under_random_thrust_moves_as_in_mujoco(name):
    lopsided = {
        "inertia": [0.15, 0.2, 0.25, 0.01, -0.02, 0.03],
        "center_of_mass": [0.02, -0.01, 0.03],
    }
    vehicle = Vehicle.load(name, {"body": lopsided})
    plant, model = Plant(vehicle), model_of(vehicle)
    data, random = mujoco.MjData(model), np.random.default_rng(0)
    for _ in range(30):
        data.ctrl[:] = forces = random.uniform(-0.1, 1.1, model.nu) * limits(vehicle)[1]
        plant.command(forces)
        plant.step(0.1)
        mujoco.mj_step(model, data, nstep=100)

    state, theirs = plant.state, Rotation.from_quat(np.roll(data.qpos[3:], -1))
    assert theirs.magnitude() > 0.1
    assert (Rotation.from_quat(state.orientation) * theirs.inv()).magnitude() < 1e-4
    assert state.position == approx(data.qpos[:3], abs=1e-3)
    assert state.linear_velocity == approx(theirs.inv().apply(data.qvel[:3]), abs=1e-3)
    assert state.angular_velocity == approx(data.qvel[3:], abs=1e-4)
