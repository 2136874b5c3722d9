"""A turret of 1 kg m², and a target that circles it."""

from math import cos, sin, tau

import numpy as np

from pid_thrust.geometry import wrap
from pid_thrust.mechanisms.options import TurretOptions
from pid_thrust.mechanisms.turret import Turret
from pid_thrust.signals import Array
from pid_thrust.sim.rigs.world import World

TARGET_RATE = 0.5
_TURRET = '<body><joint axis="0 0 1"/><inertial pos="0 0 0" mass="5" diaginertia="1 1 1"/></body>'


def track(options: TurretOptions, duration: float = 20.0) -> Array:
    """Rows of time, the angle as an encoder gives it from 0 to 2π, its lag, and the torque."""
    world, turret, dt, rows = World(_TURRET), Turret(options), 0.002, []
    while (t := world.time) < duration:
        bearing, angle = 0.3 + TARGET_RATE * t, world.data.qpos[0] % tau
        torque = turret.update(dt, angle, (5 * cos(bearing), 5 * sin(bearing), 0.0))
        rows.append((t, angle, wrap(bearing - angle), torque))
        world.data.qfrc_applied[0] = torque
        world.run(dt)
    return np.array(rows)
