"""A body with two arms, which copies an operator who turns round."""

from dataclasses import asdict
from math import pi

import numpy as np

from pid_thrust.control.pid import AnglePID
from pid_thrust.geometry import IDENTITY, UP, Vector, about
from pid_thrust.mechanisms.arm import Arm
from pid_thrust.mechanisms.operator import Mimic, Pose
from pid_thrust.mechanisms.options import Mechanisms
from pid_thrust.mechanisms.reach import Reacher
from pid_thrust.signals import Array
from pid_thrust.sim.rigs.arm import BODY, DT, arm_xml, joints_for
from pid_thrust.sim.rigs.world import World

_SHOULDERS = (Vector(0.0, 0.6, 0.0), Vector(0.0, -0.6, 0.0))
_HEAD = Vector(0.0, 0.0, 1.7)
_RESTING_HAND = Vector(1.5, 0.0, -0.4)
_INERTIA = 100.0
RELEASED = (5.0, 9.0)
"""Between these times the right arm is released."""


def operator_heading(t: float) -> float:
    return float(np.interp(t, [1, 3, 6, 8], [0.0, pi / 2, pi / 2, pi / 4]))


def copy_operator(options: Mechanisms, duration: float = 13.0) -> Array:
    """Rows of time, the operator's heading and the body's, and each hand's error."""
    arms = "".join(arm_xml(options.arm, f"a{i}", place) for i, place in enumerate(_SHOULDERS))
    world = World(f'<body><joint axis="0 0 1"/>{BODY}{arms}</body>')
    data, body = world.data, AnglePID(**asdict(options.operator.heading))
    mimic = Mimic(options.operator, [Pose(place + _RESTING_HAND) for place in _SHOULDERS])
    pilots, joints = [Arm(options.arm) for _ in _SHOULDERS], (slice(1, 8), slice(8, 15))
    for own in joints:
        data.qpos[own] = joints_for(
            Reacher(options.arm.lengths), options.arm, _RESTING_HAND, IDENTITY
        )
    rows = []
    for t in np.arange(0.0, duration, DT):
        facing, heading = about(UP, operator_heading(t)), float(data.qpos[0])
        left, right = (Pose(_HEAD + facing @ (0.5, y, -0.3), facing) for y in (0.25, -0.25))
        released = RELEASED[0] <= t < RELEASED[1]
        mimic.update(DT, Pose(_HEAD, facing), [left, None if released else right], heading)
        turning, errors = _INERTIA * body.update(DT, heading, mimic.heading), []
        for arm, own, shoulder, hand in zip(pilots, joints, _SHOULDERS, mimic.hands, strict=True):
            target = hand.position - shoulder
            torques = arm.update(DT, data.qpos[own], data.qvel[own], target, hand.orientation)
            data.qfrc_applied[own] = torques
            errors.append((arm.hand_pose(data.qpos[own])[0] - target).norm())
            turning += torques[0]  # What the shoulder takes from the body is given back.
        data.qfrc_applied[0] = turning
        rows.append((t, operator_heading(t), heading, *errors))
        world.run(DT)
    return np.array(rows)
