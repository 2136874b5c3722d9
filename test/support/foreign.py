"""A submerged body in MuJoCo, with forces written apart from the package's plant, and its log."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from pid_thrust import Autopilot, State
from support.vehicles import matrix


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
