"""A walker of 185 kg on a ball, on a floor with a friction of 1."""

from collections.abc import Callable
from math import acos, hypot, pi, sin

import mujoco
import numpy as np

from pid_thrust.geometry import ZERO, Rotation, Triple
from pid_thrust.mechanisms.ball import BallDrive
from pid_thrust.mechanisms.options import BallOptions
from pid_thrust.signals import Array, State
from pid_thrust.sim.rigs.world import World

_DT = 0.004


def sine(t: float) -> float:
    return 10.0 * sin(0.5 * t)


def roll(
    options: BallOptions,
    speed: Callable[[float], float] = sine,
    operator: Triple = ZERO,
    duration: float = 4 * pi,
) -> Array:
    """Rows of time, the target speed along x, the speed, the ball's spin and the walker's tilt."""
    world = World(
        f"""<geom type="plane" size="0 0 1" friction="1"/>
        <body name="walker" pos="0 0 {options.radius}"><freejoint/>
          <inertial pos="0 0 1" mass="185" diaginertia="40 40 20"/>
          <body name="ball"><joint type="ball"/>
            <geom size="{options.radius}" mass="{options.mass}" friction="1"/></body></body>"""
    )
    world.model.opt.cone, world.model.opt.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10.0
    data, drive, rows = world.data, BallDrive(options), []
    walker, ball = data.body("walker"), data.body("ball")
    while (t := world.time) < duration:
        w, x, y, z = data.qpos[3:7].tolist()
        attitude = Rotation(x, y, z, w)
        velocity = attitude.inverse() @ data.qvel[:3].tolist()
        state, spin = State(data.qpos[:3], attitude, velocity, data.qvel[3:6]), ball.cvel[:3]
        command = drive.update(_DT, state, spin, (speed(t), 0.0, 0.0), operator=operator)
        ball.xfrc_applied = (*command.force, *command.torque)
        walker.xfrc_applied = (*ZERO, *command.upright)
        rows.append((t, speed(t), data.qvel[0], hypot(*spin), acos(min(walker.xmat[8], 1.0))))
        world.run(_DT)
    return np.array(rows)
