"""Read URDF."""

from math import inf

import numpy as np

from pid_thrust.bridges.models.markup import Tag
from pid_thrust.bridges.models.model import INERTIA, Joint, Link, Model, transform, volume_of
from pid_thrust.config.kinds import shown
from pid_thrust.config.rules import inertia_tensor
from pid_thrust.geometry import FORWARD, ZERO
from pid_thrust.signals import Array


def read_urdf(robot: Tag) -> Model:
    """In the frame of its root link, with every joint at zero."""
    model = Model(robot.word("@name", "robot"))
    model.plugins = [("", plugin) for plugin in robot.all("gazebo/plugin")]
    links = {link.word("@name"): link for link in robot.all("link")}
    above = {joint.word("child@link"): joint for joint in robot.all("joint")}
    for child, joint in above.items():
        for name in {child, joint.word("parent@link")} - {*links, "world"}:
            joint.refuse(f"names the link {shown(name)}, which there is not", "correct the name")
    if len(roots := sorted(links.keys() - above.keys())) > 1:
        robot.refuse(f"has links that no joint connects: {shown(roots)}", "join or remove them")

    def pose_of(name: str) -> Array:
        pose = np.eye(4)
        for _ in range(len(above) + 1):
            if name not in above:
                return pose
            pose, name = _origin(above[name]) @ pose, above[name].word("parent@link")
        above[name].refuse("is part of a loop", "make the links a tree")

    model.links = {name: _link(tag, pose_of(name)) for name, tag in links.items()}
    for child, tag in above.items():
        kind, pose = tag.word("@type"), pose_of(child)
        axis = tag.unit(FORWARD if kind == "fixed" else tag.numbers("axis@xyz", FORWARD))
        ends = tag.limit("limit@lower", 0.0), tag.limit("limit@upper", 0.0)
        lower, upper = (-inf, inf) if kind == "continuous" else ends
        speed, parent = tag.limit("limit@velocity", inf), tag.word("parent@link")
        joint_ = Joint(kind, parent, child, pose, pose[:3, :3] @ axis, lower, upper, speed)
        model.joints[tag.word("@name")] = joint_
    return model


def _link(tag: Tag, pose: Array) -> Link:
    entries = [tag.number(f"inertial/inertia@{name}") for name in INERTIA]
    shapes = [(volume_of(c.one("geometry"), "@"), _origin(c)) for c in tag.all("collision")]
    mass = tag.number("inertial/mass@value")
    return Link(pose, mass, _origin(tag.one("inertial")), inertia_tensor(entries), shapes)


def _origin(tag: Tag | None) -> Array:
    if tag is None:
        return np.eye(4)
    return transform(tag.numbers("origin@xyz", ZERO), tag.numbers("origin@rpy", ZERO))
