"""Arms on a body of 100 kg, under our PIDs or under spring-damper drives."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import cos, pi

import numpy as np
from scipy.spatial.transform import Rotation

from pid_thrust.geometry import BASIS, IDENTITY, Quaternion, Triple
from pid_thrust.mechanisms.arm import AXES, Arm, inertia_of
from pid_thrust.mechanisms.options import ArmOptions
from pid_thrust.mechanisms.reach import Reacher
from pid_thrust.signals import Array
from pid_thrust.sim.rigs.world import World

DT = 0.02
START, END, DURATION = 1.0, 5.0, 8.0
"""A move lasts from START to END."""
_SETTLED = 0.01
BODY = '<inertial pos="0 0 0" mass="100" diaginertia="20 20 20"/>'

Move = Callable[[float], Triple]


def move_a(t: float) -> Triple:
    """4 m sideways and back, smoothly."""
    return (1.0, -2.0 * cos(pi / 2 * np.clip(t - START, 0.0, 4.0)), 0.0)


def move_b(t: float) -> Triple:
    """2.5 m right, 5 m left and back, at a steady speed."""
    return (1.0, float(np.interp(t - START, [0, 1, 3, 4], [0.0, -2.5, 2.5, 0.0])), 0.0)


def arm_xml(
    options: ArmOptions, name: str = "", shoulder: Triple = (0, 0, 0), load: float = 0.0
) -> str:
    masses = (*options.masses[:2], options.masses[2] + load)
    places = [" ".join(map(str, shoulder)), *(f"{length} 0 0" for length in options.lengths)]
    text = ""
    for joints, mass, length, place in zip(
        (range(3), [3], range(4, 7)), masses, (*options.lengths, 0.0), places, strict=True
    ):
        axial, across = inertia_of(mass, length, options.radius)
        text += f'<body pos="{place}">'
        for i in joints:
            axis = " ".join(map(str, BASIS[AXES[i]]))
            text += f'<joint name="{name}j{i}" axis="{axis}" armature="0.0001"/>'
        inertia = f"{axial} {across} {across}"
        text += f'<inertial pos="{length / 2} 0 0" mass="{mass}" diaginertia="{inertia}"/>'
    return f'{text}<geom name="{name}hand" size="{options.radius}"/>' + "</body>" * 3


def joints_for(reacher: Reacher, options: ArmOptions, position: Triple, hand: Quaternion) -> Array:
    upper, fore = map(Rotation.from_quat, reacher.solve(DT, position, options.elbow))
    elbow, wrist = upper.inv() * fore, fore.inv() * Rotation.from_quat(hand)
    return np.array([*upper.as_euler("ZYX"), elbow.as_rotvec()[1], *wrist.as_euler("YZX")])


@dataclass(frozen=True)
class Track:
    times: Array
    hand: Array
    target: Array
    peak_torque: float

    @property
    def errors(self) -> Array:
        return np.linalg.norm(self.hand - self.target, axis=1)

    def figures(self) -> dict[str, float | None]:
        """Overshoot is past a turning point or the end. Settled is within 1 cm for good."""
        y, wanted, after = self.hand[:, 1], self.target[:, 1], self.times >= END
        arriving = np.sign(wanted[-1] - wanted[~after][-10])
        past = max(
            y.max() - wanted.max(), wanted.min() - y.min(), (arriving * (y - wanted))[after].max()
        )
        away = self.times[self.errors > _SETTLED].max(initial=END)
        return {
            "peak_error": float(self.errors[self.times >= START].max()),
            "overshoot": max(float(past), 0.0),
            "settling_time": None if away == self.times[-1] else float(away - END),
        }


def _run(world: World, move: Move, act: Callable[[float], None], duration: float) -> Track:
    rows, peak = [], 0.0
    for t in np.arange(0.0, duration, DT):
        act(t)
        rows.append([t, *world.data.geom("hand").xpos, *move(t)])
        world.run(DT)
        peak = max(peak, np.abs(world.data.qfrc_applied + world.data.qfrc_actuator).max())
    table = np.array(rows)
    return Track(table[:, 0], table[:, 1:4], table[:, 4:], float(peak))


def _world(
    options: ArmOptions, start: Triple, load: float = 0.0, around: str = "", more: str = ""
) -> World:
    world = World(f"<body>{BODY}{arm_xml(options, load=load)}</body>{around}", more)
    world.model.opt.gravity[2] = -options.gravity
    world.data.qpos[:] = joints_for(Reacher(options.lengths), options, start, IDENTITY)
    world.refresh()
    return world


def with_pids(
    arm: Arm, options: ArmOptions, move: Move, load: float = 0.0, wall_until: float = 0.0
) -> Track:
    """`load` is really in its hand. The wall's face stops the hand at x = 1.5 m."""
    wall = (
        f'<geom name="wall" type="box" size="1 5 5" pos="{2.5 + options.radius} 0 0" '
        'condim="1" priority="1"/>'  # Without the priority, the hand's friction would count.
    )
    world = _world(options, move(0.0), load, wall if wall_until else "")
    data = world.data

    def act(t: float) -> None:
        if wall_until and t >= wall_until:
            world.model.geom("wall").contype = world.model.geom("wall").conaffinity = 0
        data.qfrc_applied[:] = arm.update(DT, data.qpos, data.qvel, move(t), IDENTITY)

    return _run(world, move, act, max(DURATION, wall_until + 4.0))


def with_springs(options: ArmOptions, move: Move, stiffness: float, damping: float) -> Track:
    """The drives act at every step of the physics, and are given their targets' speeds too."""
    limit = options.max_torque
    drives = "".join(
        f'<position joint="j{i}" kp="{stiffness * share}" kv="{damping * share}" '
        f'forcerange="{-limit} {limit}"/>'
        for i, share in enumerate([1.0] * 4 + [1e-4] * 3)
    )
    world = _world(options, move(0.0), more=f"<actuator>{drives}</actuator>")
    reacher, last = Reacher(options.lengths), world.data.qpos.copy()

    def act(t: float) -> None:
        nonlocal last
        before, last = last, joints_for(reacher, options, move(t), IDENTITY)
        world.data.ctrl[:] = last + (last - before) * (damping / stiffness / DT + 0.5)

    return _run(world, move, act, DURATION)


def best_springs(options: ArmOptions, move: Move) -> tuple[float, float, Track]:
    """The stiffness and damping, from a grid, with the least peak error that still settle."""
    tries = []
    for stiffness, seconds in product((1e4, 3e4, 1e5, 3e5), (0.01, 0.03, 0.06, 0.12)):
        damping = seconds * stiffness
        tries.append((stiffness, damping, with_springs(options, move, stiffness, damping)))

    def badness(attempt: tuple[float, float, Track]) -> tuple[bool, float | None]:
        figures = attempt[2].figures()
        return figures["settling_time"] is None, figures["peak_error"]

    return min(tries, key=badness)


def against_wall(options: ArmOptions, leaks: bool) -> Track:
    """Its target is 0.3 m behind a wall, which is taken away after 5 s."""
    arm = Arm(options)
    if not leaks:
        for pid in arm.pids:
            pid.configure(leak_time=None, integral_limit=None, anti_windup=False)
    return with_pids(arm, options, lambda t: (1.5 + 0.3 * (t >= START), 0.0, 0.0), 0.0, START + 5.0)


def lifting(options: ArmOptions, load: float) -> Track:
    """By 1.5 m, at nine tenths of its reach."""
    reach = 0.9 * sum(options.lengths)

    def move(t: float) -> Triple:
        angle = -0.3 * cos(pi * np.clip((t - START) / 3, 0.0, 1.0))
        return (reach * cos(angle), 0.0, reach * float(np.sin(angle)))

    return with_pids(Arm(options), options, move, load)
