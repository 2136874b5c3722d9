"""A two-link arm with a hand: an attitude PID on each of the three."""

from dataclasses import asdict

import numpy as np

from pid_thrust.control.vector import AttitudePID, CrossAttitudePID
from pid_thrust.geometry import BASIS, FORWARD, IDENTITY, Rotation, Vector, about
from pid_thrust.mechanisms.options import ArmOptions
from pid_thrust.mechanisms.reach import Reacher
from pid_thrust.signals import Array, Numbers, as_numbers

JOINTS = (
    "shoulder_yaw", "shoulder_pitch", "shoulder_roll", "elbow",
    "wrist_pitch", "wrist_yaw", "wrist_roll",
)  # fmt: skip
AXES = (2, 1, 0, 1, 1, 2, 0)
"""The axis that each joint turns about, in the frame that the one before leaves."""
_LINKS = (slice(0, 3), slice(3, 4), slice(4, 7))


class Arm:
    """All is in the frame of its shoulder. With every joint at zero it points along x.

    Each link is turned toward the attitude that it would have if the other were already right.
    The PIDs ask for angular accelerations, so their gains do not depend on any mass.
    """

    def __init__(self, options: ArmOptions) -> None:
        kind = CrossAttitudePID if options.error == "cross" else AttitudePID
        self.pids = [kind(derivative_on="error") for _ in _LINKS]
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
        links, axes = _chain(as_numbers("angles", angles, len(JOINTS)))
        rates = as_numbers("speeds", speeds, len(JOINTS))
        spins = np.cumsum(axes * rates[:, None], axis=0)[[2, 3, 6]]
        targets = (*self._reacher.solve(dt, position, self._options.elbow), orientation)
        asked = [
            pid.update(dt, *pair) for pid, *pair in zip(self.pids, links, targets, strict=True)
        ]
        rotations = np.array([link.matrix() for link in links])
        upper, fore, hand = np.einsum("lij,lj->li", rotations, asked)
        # The elbow is a hinge: about any other axis, the forearm goes with the upper arm.
        hinge = axes[3]
        fore = upper + hinge * hinge.dot(fore - upper) + np.cross(spins[0], spins[1])
        moments = self._moments(links, spins, np.array([upper, fore, hand]))
        torques = np.concatenate([axes[own] @ m for own, m in zip(_LINKS, moments, strict=True)])
        limit = self._options.max_torque
        if (over := np.abs(torques).max() / limit) > 1.0:
            for pid, output in zip(self.pids, asked, strict=True):
                pid.applied(output / over)
        return np.clip(torques, -limit, limit)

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
