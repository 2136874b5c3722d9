"""The topics that the vehicle file's `output` section asks for."""

from typing import Any

from builtin_interfaces.msg import Time
from sensor_msgs.msg import JointState
from std_msgs import msg

from pid_thrust.config.vehicle import Vehicle
from pid_thrust.errors import ConfigError
from pid_thrust.ros.node import BaseNode
from pid_thrust.signals import Array
from pid_thrust.vehicle.ports import Commands, Port, Ports

_PLAIN = {
    "float64": msg.Float64,
    "float64_array": msg.Float64MultiArray,
    "int16_array": msg.Int16MultiArray,
    "uint16_array": msg.UInt16MultiArray,
    "int32_array": msg.Int32MultiArray,
}
_FIELDS = {"speed": "velocity", "radians": "position"}


class Outputs:
    def __init__(self, node: BaseNode, vehicle: Vehicle, commands: Commands) -> None:
        self._node, self._ports = node, Ports(vehicle, commands)
        self._messages = [_blank(port) for port in self._ports.ports]
        self._publishers = [
            node.output(type(message), port.topic)
            for port, (message, _) in zip(self._ports.ports, self._messages, strict=True)
        ]

    def publish(self, forces: Array, angles: Array) -> None:
        if not self._publishers:
            return
        stamp: Time | None = None
        rows = zip(
            self._publishers, self._messages, self._ports.values(forces, angles), strict=True
        )
        for publisher, (message, field), values in rows:
            setattr(message, field, values[0] if type(message) is msg.Float64 else values)
            if field != "data":
                message.header.stamp = stamp = stamp or self._node.stamp()
            publisher.publish(message)


def _blank(port: Port) -> tuple[Any, str]:
    """A message, and the field that takes the values."""
    if port.message in _PLAIN:
        return _PLAIN[port.message](), "data"
    if port.message == "joint_state":
        return JointState(name=list(port.labels)), _FIELDS.get(port.unit, "effort")
    try:
        from actuator_msgs.msg import Actuators
    except ImportError:
        problem = f"{port.topic} is to carry Actuators, and actuator_msgs is not installed"
        raise ConfigError.at("output", problem, "install it, as ros_gz does") from None
    return Actuators(), _FIELDS.get(port.unit, "normalized")
