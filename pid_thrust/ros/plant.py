"""The plant node: thruster forces in, odometry out."""

import sys
from collections.abc import Sequence
from math import inf

from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray

from pid_thrust.plant.plant import Plant
from pid_thrust.ros.messages import stamp_of
from pid_thrust.ros.node import BaseNode, run
from pid_thrust.ros.parameters import declare_vehicle, load_vehicle
from pid_thrust.ros.plant_sensors import PlantSensors
from pid_thrust.vehicle.dynamics import Dynamics

_LONGEST_CATCH_UP = 1.0


class PlantNode(BaseNode):
    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("plant")
        vehicle = load_vehicle(self, argv)
        if vehicle.plant.floor is None and Dynamics(vehicle.body, vehicle.environment).flies:
            vehicle = vehicle.overlaid({"plant.floor": vehicle.plant.position[2]})
        declare_vehicle(self, vehicle.values)
        self._plant = Plant(vehicle)
        self._idle = [0.0] * len(vehicle.thrusters)
        self._period, self._timeout = 1 / vehicle.odometry.rate, vehicle.commands.timeout
        self._commanded_at = -inf
        self._ros_time = 0

        self._sensors = PlantSensors(self, vehicle)
        self.listen(Float64MultiArray, "thrusters/forces", self._on_forces)
        self.listen(
            Float64MultiArray, "thrusters/angles", lambda m: self._plant.command(angles=m.data)
        )
        if vehicle.plant.publish_clock:
            self._clock_publisher = self.output(Clock, "/clock")
            self.every(self._period, self._lead_the_clock)
        else:
            self.every(self._period, self._follow_the_clock)

    def _on_forces(self, message: Float64MultiArray) -> None:
        self._plant.command(message.data)
        self._commanded_at = self._plant.time

    def _lead_the_clock(self) -> None:
        now = round((self._plant.time + self._period) * 1e9)
        self._clock_publisher.publish(Clock(clock=stamp_of(now)))
        self._advance(self._period, now)

    def _follow_the_clock(self) -> None:
        before, self._ros_time = self._ros_time, self.get_clock().now().nanoseconds
        if before and self._ros_time > before:
            self._advance(min((self._ros_time - before) * 1e-9, _LONGEST_CATCH_UP), self._ros_time)

    def _advance(self, dt: float, now: int) -> None:
        if self._plant.time - self._commanded_at > self._timeout:
            self._plant.command(self._idle)
        self._plant.step(dt)
        if (state := self._plant.receive()) is not None:
            age = self._plant.time - (state.stamp or 0.0)
            self._sensors.publish(stamp_of(now - round(age * 1e9)), state, self._plant.covariance)


def main() -> int:
    return run(PlantNode)


if __name__ == "__main__":
    sys.exit(main())
