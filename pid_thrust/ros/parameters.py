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
from rcl_interfaces.srv import SetParameters, SetParametersAtomically
from rclpy.exceptions import ParameterNotDeclaredException
from rclpy.parameter import Parameter as RosParameter

from pid_thrust.config.declaration import Parameter, parameters_of, values_of
from pid_thrust.config.document import Document, document_of, read_document
from pid_thrust.config.node_options import Options
from pid_thrust.config.rules import NAMES_KEY
from pid_thrust.config.shipped import locate, locate_overlay
from pid_thrust.config.vehicle import Vehicle, parameters
from pid_thrust.errors import ConfigError
from pid_thrust.ros.node import BaseNode

_FILES = {
    "vehicle": "The vehicle file, or a shipped vehicle's name.",
    "params": "A further parameter file, or a list of them, whose keys win.",
}


def documents(node: BaseNode, argv: Sequence[str]) -> list[Document]:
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


def load_vehicle(node: BaseNode, argv: Sequence[str]) -> Vehicle:
    sources = documents(node, argv)
    if not any("body." in key or "thrusters." in key for s in sources for key in s.entries):
        remedy = "pass --ros-args -p vehicle:=FILE, or --params-file FILE"
        raise ConfigError.at(node.get_name(), "body and thrusters are missing", remedy)
    vehicle = Vehicle.load(*sources, node=node.get_fully_qualified_name())
    for note in vehicle.notes:
        if "--params-file would refuse" not in note:
            node.get_logger().warning(note)
    return vehicle


def declare_vehicle(
    node: BaseNode,
    values: Callable[[], Mapping[str, Any]],
    on_change: Callable[[dict[str, Any]], None] | None = None,
    only: Callable[[str], bool] = lambda _: True,
) -> "Declared":
    """`only` says which of the live keys this node can take."""
    present = values()
    declared = {
        key: replace(parameter, live=parameter.live and bool(on_change) and only(key))
        for key, parameter in parameters(present[NAMES_KEY]).items()
        if key in present
    }
    return Declared(node, declared, values, on_change)


def declare_options(
    node: BaseNode,
    argv: Sequence[str],
    record: type[Options],
    adopt: Callable[[Options], None],
    only: Callable[[str], bool] = lambda _: True,
) -> Options:
    """Returns the record, and gives `adopt` each changed one. `only` picks the keys to show."""
    sources, name = documents(node, argv), node.get_fully_qualified_name()
    options, changes = record.load(sources, name), dict[str, Any]()

    def tune(new: dict[str, Any]) -> None:
        nonlocal options
        adopt(options := record.load([*sources, changes | new], name))
        changes.update(new)

    declared = {key: parameter for key, parameter in parameters_of(record).items() if only(key)}
    Declared(node, declared, lambda: values_of(options), tune)
    return options


class Declared:
    """Shows the `values` in use as ROS parameters. `on_change` refuses by raising ConfigError."""

    def __init__(
        self,
        node: BaseNode,
        declared: Mapping[str, Parameter],
        values: Callable[[], Mapping[str, Any]],
        on_change: Callable[[dict[str, Any]], None] | None,
    ) -> None:
        self._node, self._values, self._on_change = node, values, on_change
        self._live = {key: p.description for key, p in declared.items() if p.live}
        self._ours, present = False, values()
        if present.get("use_sim_time"):
            node.set_parameters([RosParameter("use_sim_time", value=True)])
        for name, text in _FILES.items():
            self._declare(name, node.get_parameter_or(name).value or "", text)
        for key, parameter in declared.items():
            if key != "use_sim_time":
                self._declare(key, present[key], parameter.description)
        node.add_on_set_parameters_callback(self._validate)
        # rclpy's own would set a batch one by one, and forget the name of a key that is cleared.
        setters = {SetParameters: self._on_set, SetParametersAtomically: self._on_set_atomically}
        self.services = [s for s in node.services if "parameter" in s.srv_name.rpartition("/")[2]]
        for service in self.services:
            service.callback = setters.get(service.srv_type, service.callback)

    def refresh(self) -> None:
        """Update the live values that were cleared, or that follow from another or an event."""
        self._ours, node, values = True, self._node, self._values()
        for key, description in self._live.items():
            cleared = not node.has_parameter(key)
            if cleared or _plain(values[key]) != _value(node.get_parameter(key)):
                self._declare(key, values[key], description)
        self._ours = False

    def _on_set(self, request: Any, response: Any) -> Any:
        """The live keys are one change. Only if that is refused does each get its own answer."""
        live = [message for message in request.parameters if message.name in self._live]
        whole = self._set(live) if len(live) > 1 else SetParametersResult(successful=False)
        for message in request.parameters:
            done = whole.successful and message.name in self._live
            response.results.append(whole if done else self._set([message]))
        return response

    def _on_set_atomically(self, request: Any, response: Any) -> Any:
        response.result = self._set(request.parameters)
        return response

    def _set(self, messages: Sequence[Any]) -> SetParametersResult:
        changes = [RosParameter.from_parameter_msg(message) for message in messages]
        try:
            result = self._node.set_parameters_atomically(changes)
        except ParameterNotDeclaredException as error:
            return SetParametersResult(successful=False, reason=str(error))
        if result.successful:
            self.refresh()
        return result

    def _declare(self, name: str, value: Any, description: str) -> None:
        if self._node.has_parameter(name):
            self._node.undeclare_parameter(name)
        # Dynamic typing lets `1` stand for a real.
        descriptor = ParameterDescriptor(description=description, dynamic_typing=True)
        descriptor.read_only = name not in self._live
        self._node.declare_parameter(name, _plain(value), descriptor, ignore_override=True)

    def _validate(self, changed: list[RosParameter]) -> SetParametersResult:
        changes = {p.name: _value(p) for p in changed if p.name != "use_sim_time"}
        if not changes or self._on_change is None or self._ours:
            return SetParametersResult(successful=True)
        with self._node.side_job("change a parameter") as job:
            try:
                self._on_change(changes)
            except ConfigError as error:
                reason = "\n".join(f"{fault.problem}; {fault.remedy}" for fault in error.faults)
                return SetParametersResult(successful=False, reason=reason)
            return SetParametersResult(successful=True)
        return SetParametersResult(successful=False, reason=job.failure)


def _plain(value: Any) -> Any:
    return list(value) or None if isinstance(value, tuple) else value


def _value(parameter: RosParameter) -> Any:
    return parameter.value.tolist() if isinstance(parameter.value, array) else parameter.value
