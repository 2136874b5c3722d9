"""Between ROS parameters and our own declarations.

ROS ignores misspelt keys, repeated keys and wrong node names, and keeps no line numbers. So every
`--params-file` is read again here, and only the rest is taken from ROS.
"""

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter as RosParameter

from pid_thrust.errors import ConfigError, Fault
from pid_thrust.vehicle.declaration import Parameter
from pid_thrust.vehicle.document import Document, document_of, read_document
from pid_thrust.vehicle.shipped import locate, locate_overlay
from pid_thrust.vehicle.vehicle import Vehicle, parameters

_FILES = {
    "vehicle": "The vehicle file, or a shipped vehicle's name.",
    "params": "A further parameter file, or a list of them, whose keys win.",
}


def documents(node: Node, argv: Sequence[str]) -> list[Document]:
    """All that the node was given, weakest first: `vehicle`, `params`, `--params-file`, `-p`."""
    given = {name: _value(p) for name, p in node.get_parameters_by_prefix("").items()}
    if not given.get("use_sim_time") and not any("use_sim_time:=" in word for word in argv):
        given.pop("use_sim_time", None)  # That is only rclpy's default.
    vehicle, params = str(given.pop("vehicle", "") or ""), given.pop("params", "") or []
    paths = [locate(vehicle)] if vehicle else []
    paths += [
        locate_overlay(str(path)) for path in (params if isinstance(params, list) else [params])
    ]
    found = [read_document(path) for path in paths]

    typed = {
        after.partition(":=")[0].rpartition(":")[2]
        for flag, after in pairwise(argv)
        if flag in ("-p", "--param")
    }
    for flag, path in pairwise(argv):
        if flag == "--params-file":
            document = read_document(Path(path))
            names = {key: key.partition("ros__parameters.")[2] for key in document.entries}
            entries = {k: v for k, v in document.entries.items() if names[k] not in _FILES}
            found.append(replace(document, entries=entries))
            for name in {*names.values()} - typed:
                given.pop(name, None)
    return [*found, document_of(given, "--ros-args")]


def load_vehicle(node: Node, argv: Sequence[str]) -> Vehicle:
    sources = documents(node, argv)
    if not any("body." in key or "thrusters." in key for s in sources for key in s.entries):
        remedy = "pass --ros-args -p vehicle:=FILE, or --params-file FILE"
        raise ConfigError([Fault(node.get_name(), "body and thrusters are missing", remedy)])
    vehicle = Vehicle.load(*sources, node=node.get_fully_qualified_name())
    for note in vehicle.notes:
        if "--params-file would refuse" not in note:
            node.get_logger().warning(note)
    return vehicle


def declare_vehicle(
    node: Node,
    vehicle: Vehicle,
    derived: Mapping[str, Any] | None = None,
    on_change: Callable[[dict[str, Any]], None] | None = None,
    only: Callable[[str], bool] = lambda _: True,
) -> "Declared":
    """`only` says which of the live keys this node can take."""
    values = vehicle.values() | dict(derived or {})
    declared = {
        key: replace(parameter, live=parameter.live and only(key))
        for key, parameter in parameters(vehicle.thruster_names).items()
        if key in values
    }
    return Declared(node, declared, values, on_change)


class Declared:
    """Shows the values in use as ROS parameters. `on_change` refuses by raising ConfigError."""

    def __init__(
        self,
        node: Node,
        declared: Mapping[str, Parameter],
        values: Mapping[str, Any],
        on_change: Callable[[dict[str, Any]], None] | None,
    ) -> None:
        self._node, self._declared, self._on_change = node, declared, on_change
        self._ours = False
        if values.get("use_sim_time"):
            node.set_parameters([RosParameter("use_sim_time", value=True)])
        for name, text in _FILES.items():
            self._declare(name, node.get_parameter_or(name).value or "", text, live=False)
        for key, parameter in declared.items():
            if key != "use_sim_time":
                live = parameter.live and on_change is not None
                self._declare(key, values[key], parameter.description, live)
        node.add_on_set_parameters_callback(self._validate)

    def show(self, values: Mapping[str, Any]) -> None:
        """Bring up to date the live values that followed from another, or from an event."""
        self._ours = True
        for key, parameter in self._declared.items():
            if parameter.live and _plain(values[key]) != _value(self._node.get_parameter_or(key)):
                self._declare(key, values[key], parameter.description, live=True)
        self._ours = False

    def _declare(self, name: str, value: Any, description: str, live: bool) -> None:
        if self._node.has_parameter(name):
            self._node.undeclare_parameter(name)
        # Dynamic typing lets `1` stand for a real.
        descriptor = ParameterDescriptor(
            description=description, read_only=not live, dynamic_typing=True
        )
        self._node.declare_parameter(name, _plain(value), descriptor, ignore_override=True)

    def _validate(self, changed: list[RosParameter]) -> SetParametersResult:
        changes = {p.name: _value(p) for p in changed if p.name != "use_sim_time"}
        try:
            if changes and self._on_change is not None and not self._ours:
                self._on_change(changes)
        except ConfigError as error:
            reason = "\n".join(f"{fault.problem}; {fault.remedy}" for fault in error.faults)
            return SetParametersResult(successful=False, reason=reason)
        return SetParametersResult(successful=True)


def _plain(value: Any) -> Any:
    return list(value) or None if isinstance(value, tuple) else value


def _value(parameter: RosParameter) -> Any:
    return parameter.value.tolist() if isinstance(parameter.value, array) else parameter.value
