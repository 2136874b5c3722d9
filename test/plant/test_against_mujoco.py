import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from pid_thrust import Plant, Vehicle
from support.vehicles import limits

mujoco = pytest.importorskip("mujoco", reason="MuJoCo is not installed")


def text(numbers):
    return " ".join(map(str, numbers))


def model_of(vehicle):
    body, thrusters = vehicle.body, vehicle.thrusters
    sites = "".join(f'<site name="{t.name}" pos="{text(t.position)}"/>' for t in thrusters)
    motors = "".join(
        f'<general site="{t.name}" dyntype="filter" dynprm="{t.time_constant}" '
        f'gear="{text([*t.direction, *t.torque_per_force * np.array(t.direction)])}" '
        f'ctrllimited="true" ctrlrange="{t.min_force} {t.max_force}"/>'
        for t in thrusters
    )
    return mujoco.MjModel.from_xml_string(
        f"""<mujoco>
        <option timestep="0.001" integrator="RK4" gravity="0 0 {-vehicle.environment.gravity}"/>
        <worldbody><body><freejoint/>{sites}
          <inertial pos="{text(body.center_of_mass)}" mass="{body.mass}" fullinertia="{text(body.inertia)}"/>
        </body></worldbody><actuator>{motors}</actuator></mujoco>"""
    )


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
