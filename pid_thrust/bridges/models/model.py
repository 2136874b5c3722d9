"""A tree of links, whichever format it came from. Poses are 4 by 4, in the model's frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import pi

import numpy as np
from scipy.spatial.transform import Rotation

from pid_thrust.bridges.models.markup import Tag
from pid_thrust.signals import Array

INERTIA = ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")


@dataclass
class Link:
    pose: Array
    mass: float
    inertial: Array
    """The pose of its centre of mass and of `inertia`'s axes, in the link's frame."""
    inertia: Array
    shapes: list[tuple[float | None, Array]]
    """Each collision shape's volume, None for a mesh, and its pose in the link's frame."""
    added_mass: Sequence[float] = (0.0,) * 6


@dataclass
class Joint:
    kind: str
    parent: str
    child: str
    pose: Array
    axis: Array
    """In the model's frame."""
    lower: float
    upper: float
    speed: float

    @property
    def turns(self) -> bool:
        return self.kind in ("revolute", "continuous") and self.lower < self.upper


@dataclass
class Model:
    name: str
    links: dict[str, Link] = field(default_factory=dict)
    joints: dict[str, Joint] = field(default_factory=dict)
    plugins: list[tuple[str, Tag]] = field(default_factory=list)
    """Each with the prefix of the names in it."""
    gravity: float | None = None
    doubts: list[str] = field(default_factory=list)
    """What could not be found, or had to be assumed."""

    def plugins_called(self, *endings: str) -> list[tuple[str, Tag]]:
        return [(s, tag) for s, tag in self.plugins if tag.word("@name").endswith(endings)]

    def joint_above(self, link: str) -> Joint | None:
        return next((joint for joint in self.joints.values() if joint.child == link), None)


def transform(position: Sequence[float], turn: Sequence[float], degrees: bool = False) -> Array:
    """`turn` is roll, pitch and yaw about fixed axes, as in URDF and SDF, or a quaternion."""
    pose = np.eye(4)
    turned = (
        Rotation.from_quat(turn) if len(turn) == 4 else Rotation.from_euler("xyz", turn, degrees)
    )
    pose[:3, :3], pose[:3, 3] = turned.as_matrix(), position
    return pose


def volume_of(geometry: Tag | None, separator: str) -> float | None:
    """`separator` is `/` where sizes are children, as in SDF, and `@` for URDF's attributes."""
    shape = None if geometry is None else geometry.one("*")
    if geometry is None or shape is None:
        return 0.0

    def size(name: str, count: int = 1) -> float:
        return float(np.prod(geometry.numbers(f"{shape.tag}{separator}{name}", [1.0] * count)))

    ball, tube = 4 / 3 * pi * size("radius") ** 3, pi * size("radius") ** 2 * size("length")
    volumes = {"sphere": ball, "cylinder": tube, "capsule": ball + tube, "cone": tube / 3}
    if shape.tag in ("box", "ellipsoid"):
        return size("size", 3) if shape.tag == "box" else 4 / 3 * pi * size("radii", 3)
    return volumes.get(shape.tag)
