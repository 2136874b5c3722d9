"""A model's thrusters: from Gazebo's plugins, or from the links whose names fit a pattern."""

import posixpath
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from math import inf, pi
from typing import Any

import numpy as np

from pid_thrust.bridges.models.draft import Draft, Hints
from pid_thrust.bridges.models.markup import Tag
from pid_thrust.bridges.models.model import Joint, Model
from pid_thrust.config.kinds import shown
from pid_thrust.signals import Array

PLUGINS = ("::Thruster", "::MulticopterMotorModel")
_USUAL_NAMES = ("*thruster*", "*propeller*", "*rotor*")
_PLACEHOLDER = 10.0
_ROS_TOPIC = re.compile(r"(/[A-Za-z_]\w*)+", re.ASCII)


@dataclass
class _Found:
    """In the model's frame."""

    called: str
    link: str
    position: Array
    direction: Array
    keys: dict[str, Any]
    port: dict[str, Any] = field(default_factory=dict)
    """How Gazebo commands it: `message`, `unit`, `topic` and `channel`."""


def describe_thrusters(model: Model, to_body: Array, hints: Hints, draft: Draft) -> None:
    found = [] if hints.thrusters else _from_plugins(model, hints, draft)
    found = found or _from_links(model, hints, draft)
    aims, topics = {}, {}
    for scope, plugin in model.plugins_called("::JointPositionController"):
        if topic := plugin.word("topic"):
            topics[scope + plugin.word("joint_name")] = _absolute(topic)
    for one in found:
        if hints.force:
            one.keys["min_force"], one.keys["max_force"] = hints.force
        steering, joint_name = _steering(model, one, to_body, draft)
        place = (to_body @ [*one.position, 1.0])[:3]
        keys = {"position": place, "direction": to_body[:3, :3] @ one.direction}
        name = draft.add_thruster(one.called, keys | one.keys | steering)
        if steering and joint_name in topics:
            aims[name] = topics[joint_name]
    if any("time_constant" not in one.keys for one in found):
        draft.doubts.append("no lag was found for its thrusters; 0.1 s is assumed")
    _describe_ports([one.port for one in found], aims, draft)


def _from_plugins(model: Model, hints: Hints, draft: Draft) -> list[_Found]:
    found = []
    for scope, plugin in model.plugins_called(*PLUGINS):
        if plugin.word("@name").endswith(PLUGINS[0]):
            found.append(_thruster(model, scope, plugin))
            limited = plugin.word("min_thrust_cmd") and plugin.word("max_thrust_cmd")
            if not hints.force and not limited:
                draft.doubts.append(
                    "where a limit is missing, Gazebo's 1000 N is assumed; give --force"
                )
        else:
            found.append(_rotor(model, scope, plugin))
    return found


def _thruster(model: Model, scope: str, plugin: Tag) -> _Found:
    """It pushes along its joint's axis, at the origin of the propeller's link."""
    name, namespace = plugin.word("joint_name"), plugin.word("namespace", model.name)
    joint = _named(model.joints, scope + name, plugin)
    link = _named(model.links, joint.child, plugin)
    low, high = plugin.number("min_thrust_cmd", -1000.0), plugin.number("max_thrust_cmd", 1000.0)
    keys: dict[str, Any] = {"min_force": low, "max_force": high}
    port, ending = {"message": "float64", "unit": "newtons"}, "cmd_thrust"
    if plugin.flag("use_angvel_cmd"):
        constant = plugin.number("thrust_coefficient", 1.0) * plugin.number("fluid_density", 1000.0)
        constant *= plugin.number("propeller_diameter", 0.02) ** 4
        keys = dict(zip(keys, sorted(constant * w * abs(w) for w in (low, high)), strict=True))
        keys["curve.rotor_constant"] = abs(constant)
        if constant < 0:
            keys["reversed"] = True
        port["unit"], ending = "speed", "cmd_vel"
    elif deadband := plugin.number("deadband"):
        keys["deadband"] = deadband
    topic = plugin.word("topic")
    port["topic"] = _absolute(
        f"{namespace}/{topic}" if topic else f"model/{namespace}/joint/{name}/{ending}"
    )
    return _Found(
        plugin.word("name", joint.child), joint.child, link.pose[:3, 3], joint.axis, keys, port
    )


def _rotor(model: Model, scope: str, plugin: Tag) -> _Found:
    """It pushes along its link's z, at its centre of mass. The defaults are the plugin's."""
    link = _named(model.links, name := scope + plugin.word("linkName"), plugin)
    if (spin := {"ccw": -1.0, "cw": 1.0}.get(plugin.word("turningDirection"))) is None:
        plugin.refuse("has no turningDirection of cw or ccw", "give one")
    constant = plugin.number("motorConstant", 8.54858e-6)
    lags = plugin.number("timeConstantUp", 1 / 80), plugin.number("timeConstantDown", 1 / 40)
    keys = {
        "min_force": 0.0,
        "max_force": constant * plugin.number("maxRotVelocity", 838.0) ** 2,
        "torque_per_force": spin * plugin.number("momentConstant", 0.016),
        "time_constant": max(lags),
        "curve.rotor_constant": constant,
    }
    topic = f"{plugin.word('robotNamespace', model.name)}/{plugin.word('commandSubTopic')}"
    number = plugin.number("actuator_number", plugin.number("motorNumber"))
    port = {
        "message": "actuators",
        "unit": "speed",
        "topic": _absolute(topic),
        "channel": int(number) + 1,
    }
    return _Found(name, name, (link.pose @ link.inertial)[:3, 3], link.pose[:3, 2], keys, port)


def _from_links(model: Model, hints: Hints, draft: Draft) -> list[_Found]:
    for pattern in [hints.thrusters] if hints.thrusters else _USUAL_NAMES:
        fits = [
            n
            for n in model.links
            if any(fnmatchcase(s.lower(), pattern.lower()) for s in (n, n.rpartition("/")[2]))
        ]
        # Of a housing and the propeller in it, only the propeller counts.
        housings = {joint.parent for joint in model.joints.values() if joint.child in fits}
        if names := [name for name in fits if name not in housings]:
            break
    if not names:
        return []
    if not hints.thrusters:
        draft.doubts.append(
            f"it has no thruster plugins, so the links {pattern} are taken for thrusters"
        )
    if not hints.force:
        draft.doubts.append(
            f"its thrusters' limits of {_PLACEHOLDER:g} N are placeholders; give --force"
        )
    draft.doubts.append("no propeller torque was found; a multirotor needs torque_per_force to yaw")
    found = []
    for name in names:
        pose, joint = model.links[name].pose, model.joint_above(name)
        if hints.axis:
            way = pose[:3, :3] @ hints.axis
        else:
            way = joint.axis if joint and _spins(joint) else pose[:3, 0]
            along = "their joints' axes" if joint and _spins(joint) else "their links' x"
            draft.doubts.append(f"thrusters are taken to push along {along}; if not, give --axis")
        limits = {"min_force": -_PLACEHOLDER, "max_force": _PLACEHOLDER}
        found.append(_Found(name, name, pose[:3, 3], way, limits))
    return found


def _steering(
    model: Model, one: _Found, to_body: Array, draft: Draft
) -> tuple[dict[str, Any], str]:
    """By the nearest joint that can swing its thrust. It moves the thruster onto that axis."""
    link, swinging = one.link, []
    for _ in model.joints:
        if (joint := model.joint_above(link)) is None:
            break
        if joint.turns and abs(joint.axis @ one.direction) < 0.999:
            swinging.append(joint)
        link = joint.parent
    if not swinging:
        return {}, ""
    joint, called = swinging[0], shown(one.called)
    arm = one.position - joint.pose[:3, 3]
    radial = arm - joint.axis * (arm @ joint.axis)
    if len(swinging) > 1 or np.linalg.norm(np.cross(radial, one.direction)) > 0.01:
        draft.doubts.append(f"{called} is taken to swing about one axis, which its thrust crosses")
    if not 0.0 < joint.speed < inf:
        draft.doubts.append(f"no steering rate was found for {called}; 1 rad/s is assumed")
    one.position = one.position - radial
    keys = {
        "axis": to_body[:3, :3] @ joint.axis,
        "min_angle": -pi if joint.upper - joint.lower > 2 * pi else joint.lower,
        "max_angle": pi if joint.upper - joint.lower > 2 * pi else joint.upper,
        "max_rate": joint.speed if 0.0 < joint.speed < inf else 1.0,
    }
    name = next(name for name, other in model.joints.items() if other is joint)
    return {f"steering.{key}": value for key, value in keys.items()}, name


def _describe_ports(ports: list[dict[str, Any]], aims: dict[str, str], draft: Draft) -> None:
    if not any(ports):
        return
    topics = [port["topic"] for port in ports]
    forms = {(port["message"], port["unit"]) for port in ports}
    arrayed, channels = ports[0]["message"] == "actuators", [port.get("channel") for port in ports]
    addresses = channels if arrayed else topics
    apart = len({*addresses}) == len(ports) and (len({*topics}) == 1 or not arrayed)
    valid = all(map(_ROS_TOPIC.fullmatch, (*topics, *aims.values())))
    if len(forms) > 1 or not apart or not valid:
        draft.doubts.append("its plugins' topics cannot be one ROS output; write `output` yourself")
        if len(forms) > 1:  # All thrusters have a curve, or none.
            for keys in draft.thrusters.values():
                keys.pop("curve.rotor_constant", None)
        return
    where = {"topic": topics[0], "channels": channels} if arrayed else _pattern(topics)
    thrust = {"message": ports[0]["message"], "unit": ports[0]["unit"]} | where
    draft.values |= {f"output.thrust.{key}": value for key, value in thrust.items()}
    if aims:
        steering = {"message": "float64", "order": [*aims]} | _pattern([*aims.values()])
        draft.values |= {f"output.steering.{key}": value for key, value in steering.items()}


def _pattern(topics: list[str]) -> dict[str, Any]:
    if len(topics) == 1:
        return {"topic": topics[0]}
    head = posixpath.commonpath(topics).rstrip("/") + "/"
    labels, tail = [topic.removeprefix(head) for topic in topics], ""
    while len(ends := {label.rpartition("/")[2] for label in labels}) == 1 and all(
        "/" in x for x in labels
    ):
        labels, tail = [label.rpartition("/")[0] for label in labels], f"/{ends.pop()}{tail}"
    return {"topic": f"{head}{{name}}{tail}", "labels": labels}


def _spins(joint: Joint) -> bool:
    return joint.turns and joint.upper - joint.lower > 4 * pi


def _named(things: dict[str, Any], name: str, plugin: Tag) -> Any:
    if name not in things:
        plugin.refuse(f"names {shown(name)}, which there is not", "correct it, or give --path")
    return things[name]


def _absolute(topic: str) -> str:
    return "/" + "/".join(filter(None, topic.split("/")))
