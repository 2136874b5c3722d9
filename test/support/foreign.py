"""Vehicles in MuJoCo, with forces written apart from the package's plant."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from pid_thrust import Autopilot, State
from support.vehicles import matrix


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
          <inertial pos="{text(body.center_of_mass)}" mass="{body.mass}" fullinertia="{text([*body.inertia, 0, 0, 0][:6])}"/>
        </body></worldbody><actuator>{motors}</actuator></mujoco>"""
    )


def mujoco_log(path, flown_as, mass, inertia, linear, quadratic, buoyancy, lag, duration=60.0):
    """`mass` includes the added mass, which is the same every way. It is flown to random targets."""
    model = mujoco.MjModel.from_xml_string(
        f"""<mujoco><option timestep="0.002" gravity="0 0 0"/><worldbody><body><freejoint/>
        <inertial pos="0 0 0" mass="{mass}" diaginertia="{" ".join(map(str, inertia))}"/>
        </body></worldbody></mujoco>"""
    )
    data, pilot, random = mujoco.MjData(model), Autopilot(flown_as), np.random.default_rng(0)
    effect, thrust, rows = matrix(flown_as), np.zeros(len(flown_as.thrusters)), []
    pilot.arm()
    for step in range(round(100 * duration)):
        if step % 250 == 0:
            attitude = Rotation.from_rotvec(random.uniform(-0.5, 0.5, 3)).as_quat()
            pilot.set_target(position=random.uniform(-1, 1, 3), orientation=attitude)
        turn = Rotation.from_quat(np.roll(data.qpos[3:7], -1))
        rotation, noise = turn.as_matrix(), random.normal(0, 0.005, (3, 3))
        state = (
            data.qpos[:3] + noise[0],
            turn.as_quat(),
            data.qvel[:3] @ rotation + noise[1],
            data.qvel[3:] + noise[2],
        )
        forces = pilot.step(step / 100, State(*state)).forces
        rows.append([step / 100, *np.concatenate(state), *forces])
        for _ in range(5):
            thrust += (forces - thrust) * (1 - np.exp(-0.002 / lag))
            twist = np.r_[data.qvel[:3] @ rotation, data.qvel[3:]]
            wrench = effect @ thrust - (linear + quadratic * np.abs(twist)) * twist
            data.xfrc_applied[1] = (wrench.reshape(2, 3) @ rotation.T).ravel() + np.eye(6)[
                2
            ] * buoyancy
            mujoco.mj_step(model, data)
    header = "t,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz," + ",".join(flown_as.thruster_names)
    np.savetxt(path, rows, delimiter=",", header=header, comments="")
