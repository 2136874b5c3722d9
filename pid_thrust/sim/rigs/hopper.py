"""Hoppers on a floor with a platform, and two things that can drive them."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from math import atan2, hypot

import mujoco
import numpy as np

from pid_thrust.geometry import Triple, wrap
from pid_thrust.mechanisms.hopper import Controls, Hopper, Senses
from pid_thrust.mechanisms.options import HopperOptions
from pid_thrust.sim.rigs.world import World

DT = 0.01
PLATFORM, PLATFORM_HEIGHT = (4.0, 7.0), 0.8
"""It spans these x, at every y."""
_HALF_HEIGHT, _RADIUS = 0.9, 0.3

Driver = Callable[[float, Senses], Controls]


class Playground:
    """The floor has no friction, so all that moves a hopper is its controller or a push."""

    def __init__(self, options: HopperOptions, starts: Sequence[Triple]) -> None:
        near, far = PLATFORM
        slides = "".join(f'<joint type="slide" axis="{a}"/>' for a in ("1 0 0", "0 1 0", "0 0 1"))
        inertial = f'mass="{options.mass}" diaginertia="{f"{options.inertia} " * 3}"'
        bodies = "".join(
            f"""<body name="h{i}" pos="{x} {y} {z + _HALF_HEIGHT}">{slides}<joint axis="0 0 1"/>
            <inertial pos="0 0 0" {inertial}/>
            <geom type="cylinder" size="{_RADIUS} {_HALF_HEIGHT}"/></body>"""
            for i, (x, y, z) in enumerate(starts)
        )
        self._world = World(
            f"""<geom type="plane" size="0 0 1"/>{bodies}<geom type="box"
            pos="{(near + far) / 2} 0 0" size="{(far - near) / 2} 50 {PLATFORM_HEIGHT}"/>""",
            '<default><geom condim="1" solref="0.01 1"/></default>',
        )
        self.hoppers = [Hopper(options) for _ in starts]

    @property
    def time(self) -> float:
        return self._world.time

    def senses(self, index: int) -> Senses:
        data = self._world.data
        body, own = data.body(f"h{index}"), slice(4 * index, 4 * index + 4)
        (x, y, z), (u, v, w, rate) = body.xpos.tolist(), data.qvel[own].tolist()
        grounded = any(self._ground_under(body.id, x + dx, y + dy, z) for dx, dy in _FEELERS)
        return Senses((x, y, z - _HALF_HEIGHT), (u, v, w), float(data.qpos[own][3]), rate, grounded)

    def step(self, controls: Sequence[Controls], push: Triple = (0.0, 0.0, 0.0)) -> None:
        for i, (hopper, own) in enumerate(zip(self.hoppers, controls, strict=True)):
            force, torque = hopper.update(DT, self.senses(i), own)
            self._world.data.qfrc_applied[4 * i : 4 * i + 4] = (*(force + push), torque)
        self._world.run(DT)

    def _ground_under(self, body: int, x: float, y: float, z: float) -> bool:
        """The ray starts inside the hopper, and would meet its own foot first."""
        world, down, hit = self._world, np.array([0.0, 0.0, -1.0]), np.zeros(1, np.int32)
        distance = mujoco.mj_ray(
            world.model, world.data, np.array([x, y, z]), down, None, 1, body, hit
        )
        return bool(0.0 <= distance < _HALF_HEIGHT + 0.02)


_FEELERS = [
    (0.98 * _RADIUS * x, 0.98 * _RADIUS * y) for x, y in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
]


def recording(rows: Sequence[tuple[float, Controls]]) -> Driver:
    """Plays back what a player did, each row from its time on."""
    times = [t for t, _ in rows]
    return lambda t, _: rows[max(bisect_right(times, t + 1e-9) - 1, 0)][1]


def seeker(goal: tuple[float, float]) -> Driver:
    """Turns toward a point, walks there, and jumps when the platform is in its way."""

    def drive(t: float, senses: Senses) -> Controls:
        (x, y, z), speed = senses.position, senses.velocity[0]
        distance = hypot(goal[0] - x, goal[1] - y)
        off = wrap(atan2(goal[1] - y, goal[0] - x) - senses.yaw) * (distance > 0.2)
        blocked = z < PLATFORM_HEIGHT - 0.1 and PLATFORM[0] < x + 0.6 * speed < PLATFORM[1]
        forward = min(distance, 1.0) * (abs(off) < 0.5) * (distance > 0.1)
        return Controls(forward, 0.0, 2 * off, blocked and senses.velocity[2] > -0.1)

    return drive
