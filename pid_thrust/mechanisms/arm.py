"""A two-link arm with a hand: an attitude PID on each of the three."""

from copy import copy
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from pid_thrust.control.pid import as_period
from pid_thrust.control.vector import AttitudePID, CrossAttitudePID
from pid_thrust.geometry import BASIS, FORWARD, IDENTITY, ZERO, Rotation, Vector, about, wrap
from pid_thrust.mechanisms.options import ArmOptions
from pid_thrust.mechanisms.reach import Reacher
from pid_thrust.mechanisms.target_motion import TargetMotion
from pid_thrust.signals import Array, Numbers, as_numbers, as_quaternion, as_vector

JOINTS = (
    "shoulder_yaw", "shoulder_pitch", "shoulder_roll", "elbow",
    "wrist_pitch", "wrist_yaw", "wrist_roll",
)  # fmt: skip
AXES = (2, 1, 0, 1, 1, 2, 0)
"""The axis that each joint turns about, in the frame that the one before leaves."""
_LINKS = (slice(0, 3), slice(3, 4), slice(4, 7))
_MOVES = np.array([[joint < own.stop for own in _LINKS] for joint in range(len(JOINTS))])
"""For each joint, the links that it turns."""
_POSTURE = 0.1
"""Of the reach: the error of the hand that counts as much as a radian of a link."""
_NUDGE = 0.005
"""In s: the step of the central differences that take the hand's motion to the links."""


class _Aim(NamedTuple):
    """For one link, in the shoulder's frame."""

    attitude: Rotation
    rate: Vector
    acceleration: Vector


class Arm:
    """All is in the frame of its shoulder. With every joint at zero it points along x.

    Each link is turned toward the attitude that it would have if the other were already right.
    The PIDs ask for angular accelerations, so their gains do not depend on any mass. The
    target's velocity and acceleration are estimated, and fed forward.
    """

    def __init__(self, options: ArmOptions) -> None:
        kind = CrossAttitudePID if options.error == "cross" else AttitudePID
        self.pids = [kind() for _ in _LINKS]
        self._target: tuple[Vector, Rotation] | None = None
        self._angles: Array | None = None
        self._travel, self._turning = TargetMotion(), TargetMotion()
        self._reacher = Reacher(options.lengths)
        self.configure(options)

    def configure(self, options: ArmOptions) -> None:
        self._options, most = options, options.max_acceleration
        for pid in self.pids:
            pid.configure(**asdict(options.gains), leak_time=options.leak_time)
            pid.configure(output_limits=(-most, most))

    def hand_pose(self, angles: Numbers) -> tuple[Vector, Rotation]:
        (upper, fore, hand), _ = _chain(as_numbers("angles", angles, len(JOINTS)))
        return self._reacher.hand_at(upper, fore), hand

    def update(
        self, dt: float, angles: Numbers, speeds: Numbers, position: Numbers, orientation: Numbers
    ) -> Array:
        """The torque for each of `JOINTS`, to bring the hand to this pose."""
        dt, angles = as_period(dt), as_numbers("angles", angles, len(JOINTS))
        rates = as_numbers("speeds", speeds, len(JOINTS))
        aims = self._aims(
            dt, as_vector("the target", position), as_quaternion("target", orientation)
        )
        if dt and self._angles is not None and not rates.any():  # Some drivers leave them at zero.
            rates = np.array([wrap(turned) / dt for turned in angles - self._angles])
        self._angles, (links, axes) = angles.copy(), _chain(angles)
        spins = np.cumsum(axes * rates[:, None], axis=0)[[2, 3, 6]]
        asked = [
            pid.update(dt, link, aim.attitude, rate=link.inverse() @ (spin - aim.rate))
            for pid, link, spin, aim in zip(self.pids, links, spins, aims, strict=True)
        ]
        ahead = [aim.acceleration.limited(self._options.max_acceleration) for aim in aims]
        rotations = np.array([link.matrix() for link in links])
        upper, fore, hand = np.einsum("lij,lj->li", rotations, asked) + ahead
        # The elbow is a hinge: about any other axis, the forearm goes with the upper arm.
        hinge = axes[3]
        fore = upper + hinge * hinge.dot(fore - upper) + np.cross(spins[0], spins[1])
        torques = self._torques(links, axes, spins, np.array([upper, fore, hand]))
        if (over := np.abs(torques).max() / self._options.max_torque) <= 1.0:
            return torques
        for pid, output in zip(self.pids, asked, strict=True):
            pid.applied(output / over)
        return self._within_limits(links, axes, torques)

    def _within_limits(self, links: list[Rotation], axes: Array, torques: Array) -> Array:
        """Bounded least squares on the hand's acceleration, and less so on the links'.

        Clipping would leave the light wrist braced against a swing that never comes.
        """
        options, rest = self._options, np.zeros((3, 3))
        turns = axes[:, None] * _MOVES[:, :, None]
        weight = self._torques(links, axes, rest, rest)
        inertia = np.array([self._torques(links, axes, rest, turn) - weight for turn in turns])
        spans = np.array([link @ FORWARD for link in links[:2]]) * np.c_[[*options.lengths]]
        travel = np.cross(turns[:, :2], spans).sum(axis=1)
        effects = np.c_[travel / (_POSTURE * sum(options.lengths)), turns.reshape(len(axes), -1)]
        per_torque, limit = (np.linalg.pinv(inertia) @ effects).T, options.max_torque
        best = lsq_linear(per_torque, per_torque @ torques, (-limit, limit), method="bvls")
        return np.clip(best.x, -limit, limit)

    def _torques(
        self, links: list[Rotation], axes: Array, spins: Array, accelerations: Array
    ) -> Array:
        moments = self._moments(links, spins, accelerations)
        return np.concatenate([axes[own] @ m for own, m in zip(_LINKS, moments, strict=True)])

    def _aims(self, dt: float, position: Vector, orientation: Rotation) -> list[_Aim]:
        place, attitude = self._target or (position, orientation)
        self._target, elbow = (position, orientation), self._options.elbow
        velocity, acceleration = self._travel.update(dt, position - place)
        turned = ZERO if orientation == attitude else attitude.turn_to(orientation)
        middle, along = position + acceleration * (_NUDGE**2 / 2), velocity * _NUDGE
        around = [copy(self._reacher).solve(dt, middle + way, elbow) for way in (-along, along)]
        aims = []
        for now, before, after in zip(
            self._reacher.solve(dt, position, elbow), *around, strict=True
        ):
            came, goes = before.turn_to(now) / _NUDGE, now.turn_to(after) / _NUDGE
            aims.append(_Aim(now, (came + goes) / 2, (goes - came) / _NUDGE))
        return [*aims, _Aim(orientation, *self._turning.update(dt, turned))]

    def _moments(self, links: list[Rotation], spins: Array, accelerations: Array) -> list[Array]:
        """At the shoulder, the elbow and the wrist, for these accelerations: Newton and Euler."""
        options = self._options
        masses = np.add(options.masses, (0.0, 0.0, options.payload))
        joint, forward = np.array([0.0, 0.0, options.gravity]), []
        for link, mass, length, spin, alpha in zip(
            links, masses, (*options.lengths, 0.0), spins, accelerations, strict=True
        ):
            way = np.array(link @ FORWARD)
            axial, across = inertia_of(mass, length, options.radius)
            tensor = across * np.eye(3) + (axial - across) * np.outer(way, way)
            span = length * way
            swing = np.cross(alpha, span) + np.cross(spin, np.cross(spin, span))
            turning = tensor @ alpha + np.cross(spin, tensor @ spin)
            forward.append((span, mass * (joint + swing / 2), turning))
            joint = joint + swing
        force, moments = np.zeros(3), [np.zeros(3)]
        for span, own, turning in reversed(forward):
            moments.append(moments[-1] + turning + np.cross(span, force + own / 2))
            force = force + own
        return moments[:0:-1]


def inertia_of(mass: float, length: float, radius: float) -> tuple[float, float]:
    """Along and across a cylinder or, with no length, a sphere."""
    if not length:
        return (0.4 * mass * radius**2,) * 2
    return mass * radius**2 / 2, mass * (3 * radius**2 + length**2) / 12


def _chain(angles: Array) -> tuple[list[Rotation], Array]:
    """The three links' attitudes, and the seven joints' axes."""
    attitudes, axes = [IDENTITY], []
    for axis, angle in zip(AXES, angles.tolist(), strict=True):
        axes.append(attitudes[-1] @ BASIS[axis])
        attitudes.append(attitudes[-1] * about(BASIS[axis], angle))
    return [attitudes[own.stop] for own in _LINKS], np.array(axes)
