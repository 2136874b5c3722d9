"""The allocator node: a wrench in, a force for each thruster out."""

import sys
from collections.abc import Sequence
from math import inf

from geometry_msgs.msg import WrenchStamped

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import wrench_about
from pid_thrust.ros.node import BaseNode, run
from pid_thrust.ros.parameters import declare_vehicle, load_vehicle
from pid_thrust.ros.thruster_topics import ThrusterTopics


class AllocatorNode(BaseNode):
    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("allocator")
        self._vehicle = vehicle = load_vehicle(self, argv)
        declare_vehicle(self, vehicle)
        self.patience = vehicle.commands.timeout
        self._allocator = Allocator(vehicle)
        self._thrusters = ThrusterTopics(self, vehicle, Frames(self))
        self._heard = -inf
        self.listen(WrenchStamped, "wrench", self._on_wrench)
        self.every(0.05, self._on_timer)

    def stop(self) -> None:
        self._thrusters.publish_zero()

    def _on_wrench(self, message: WrenchStamped) -> None:
        force, torque = wrench_about(self._vehicle.body.center_of_mass, message.wrench)
        result = self._allocator.allocate(force + torque)
        requested = result.achieved + result.shortfall
        self._thrusters.publish(result.forces, result.angles, requested, result.achieved)
        self._heard = self.now()

    def _on_timer(self) -> None:
        if self.now() - self._heard > self._vehicle.commands.timeout:
            self._thrusters.publish_zero()


def main() -> int:
    return run(AllocatorNode)


if __name__ == "__main__":
    sys.exit(main())
