"""The guard node: it sends neutral while the controller, or the allocator, is silent."""

import sys
import time
from collections.abc import Sequence

import numpy as np
from std_msgs.msg import Float64MultiArray

from pid_thrust.ros.node import BaseNode, run
from pid_thrust.ros.outputs import Outputs
from pid_thrust.ros.parameters import load_vehicle
from pid_thrust.vehicle.supply import Supply

_PERIOD = 0.05
_DISCOVERY = 5.0
"""In s: how long DDS may take to find a running node, and again to bring its first message. One
lost announcement has been seen to cost 3 s."""


class GuardNode(BaseNode):
    """Its sign of life is `thrusters/angles`, the one thruster topic that it does not publish."""

    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("guard")
        vehicle = load_vehicle(self, argv)
        usual = max(vehicle.commands.timeout, vehicle.odometry.timeout) + 2 * _PERIOD
        self._timeout = vehicle.output.guard_timeout or usual
        self._idle = np.zeros(len(vehicle.thrusters))
        self._angles = np.array([thruster.rest_angle for thruster in vehicle.thrusters])
        supply = Supply(vehicle)
        self._outputs = Outputs(self, vehicle, supply.commands)
        neutrals = {
            "thrusters/forces": self._idle,
            "thrusters/commands": supply.commands(self._idle),
        }
        self._neutrals = [
            (self.output(Float64MultiArray, topic), Float64MultiArray(data=values.tolist()))
            for topic, values in neutrals.items()
            if vehicle.output.level == "thrusters"
        ]
        self.listen(Float64MultiArray, "thrusters/angles", self._on_angles)
        self.every(_PERIOD, self._on_timer)
        self._deadline = time.monotonic() + _DISCOVERY
        self._found = self._alive = False

    def stop(self) -> None:
        """`ros2 launch` ends it as soon as the controller dies, which is before the timeout."""
        self._send_neutral()

    def _on_angles(self, message: Float64MultiArray) -> None:
        self._deadline = time.monotonic() + self._timeout
        self._found = self._alive = True
        if len(message.data) == len(self._angles) and np.isfinite(message.data).all():
            self._angles = np.array(message.data)

    def _on_timer(self) -> None:
        if not self._found and self.count_publishers("thrusters/angles"):
            self._found, self._deadline = True, time.monotonic() + _DISCOVERY
        if time.monotonic() < self._deadline:
            return
        if self._alive:
            self._alive = False
            self.get_logger().error("the controller has fallen silent; sending neutral")
        self._send_neutral()

    def _send_neutral(self) -> None:
        self._outputs.publish(self._idle, self._angles)
        for publisher, message in self._neutrals:
            publisher.publish(message)


def main() -> int:
    return run(GuardNode)


if __name__ == "__main__":
    sys.exit(main())
