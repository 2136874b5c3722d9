"""The guard node: it sends neutral while the controller, or the allocator, is silent."""

import sys
import time
from collections.abc import Sequence
from math import inf

import numpy as np
from std_msgs.msg import Float64MultiArray

from pid_thrust.ros.node import BaseNode, run
from pid_thrust.ros.outputs import Outputs
from pid_thrust.ros.parameters import load_vehicle
from pid_thrust.vehicle.curves.supply import Supply

_PERIOD = 0.05


class GuardNode(BaseNode):
    """Its sign of life is `thrusters/angles`, the one thruster topic that it does not publish."""

    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("guard")
        vehicle = load_vehicle(self, argv)
        usual = max(vehicle.commands.timeout, vehicle.odometry.timeout) + 2 * _PERIOD
        self._timeout, self._started = vehicle.output.guard_timeout or usual, time.monotonic()
        self._heard, self._warned_of = -inf, -inf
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

    def stop(self) -> None:
        """`ros2 launch` ends it as soon as the controller dies, which is before the timeout."""
        self._send_neutral()

    def _on_angles(self, message: Float64MultiArray) -> None:
        self._heard = time.monotonic()
        if len(message.data) == len(self._angles) and np.isfinite(message.data).all():
            self._angles = np.array(message.data)

    def _on_timer(self) -> None:
        # Started beside a vehicle that is under way, it must first have had the time to hear it.
        unheard = self._heard == -inf and self.count_publishers("thrusters/angles")
        if time.monotonic() - max(self._heard, self._started + 2.0 * bool(unheard)) < self._timeout:
            return
        if self._warned_of != self._heard:
            self._warned_of = self._heard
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
