"""The controller node: odometry and targets in, a force for each thruster out."""

import sys
import time
from collections.abc import Sequence
from math import inf
from typing import Any

from nav_msgs.msg import Odometry
from std_srvs.srv import SetBool

from pid_thrust.autopilot import FAILSAFE, Autopilot
from pid_thrust.modes.cadence import Cadence
from pid_thrust.ros import diagnostics
from pid_thrust.ros.battery import Battery
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import seconds, state_of
from pid_thrust.ros.node import BaseNode, run
from pid_thrust.ros.order_topics import OrderTopics
from pid_thrust.ros.parameters import declare_vehicle, load_vehicle
from pid_thrust.ros.thruster_topics import ThrusterTopics
from pid_thrust.signals import State


class ControllerNode(BaseNode):
    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("controller")
        vehicle = load_vehicle(self, argv)
        self._pilot = Autopilot(vehicle)
        declare_vehicle(self, vehicle, self._pilot.gains, self._tune)
        self.patience = vehicle.odometry.timeout
        self._frames, self._cadence = Frames(self), Cadence(vehicle.odometry)
        self._thrusters = ThrusterTopics(self, vehicle, self._frames, self._pilot.commands)
        self._diagnostics = diagnostics.Diagnostics(self)
        self._stamp, self._heard, self._mode = 0.0, -inf, ""
        self._late = min(max(1.5 / vehicle.odometry.rate, 0.02), vehicle.odometry.timeout)

        self.listen(Odometry, "odom", self._on_odometry)
        self._orders = OrderTopics(self, self._pilot, self._frames)
        Battery(self, vehicle.battery.voltage, self._pilot.set_voltage)
        self.create_service(SetBool, "arm", self._on_arm)
        self.every(min(self._late, 0.05), self._on_timer)
        self._step(None)

    def stop(self) -> None:
        self._thrusters.publish_zero()

    def _step(self, state: State | None) -> None:
        command = self._pilot.step(self.now(), state)
        self._thrusters.publish(command.forces, command.angles, command.requested, command.achieved)
        if not command.optimal:
            self.warn("fallback", "the allocator found no optimum; sent its bounded fallback")

    def _tune(self, changes: dict[str, Any]) -> None:
        self._pilot.tune(changes)
        self._thrusters.center = self._pilot.vehicle.body.center_of_mass

    def _on_odometry(self, message: Odometry) -> None:
        stamp = seconds(message.header.stamp)
        # A stamp far in the past is a clock that restarted, and is believed.
        if stamp and 0.0 <= self._stamp - stamp < self.patience:
            raise ValueError("its stamp is no later than the last one's")
        state = state_of(message)
        self._step(state)
        if self._pilot.dropped:
            raise ValueError(self._pilot.dropped)
        self._stamp, self._heard = stamp, time.monotonic()
        self._frames.learn(message.header.frame_id, message.child_frame_id)
        age = self.get_clock().now().nanoseconds * 1e-9 - stamp if stamp else None
        self._cadence.heard(self.now(), age)
        self._orders.odometry_came(state)

    def _on_timer(self) -> None:
        if time.monotonic() - self._heard > self._late:
            self._step(None)
        self._orders.report()
        self._report()

    def _on_arm(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        if request.data:
            answer = self._pilot.arm()
            response.success, response.message = answer.accepted, answer.reason
        else:
            self._pilot.disarm()
            self._step(None)
            response.success, response.message = True, "disarmed"
        return response

    def _report(self) -> None:
        pilot, cadence = self._pilot, self._cadence
        summary = f"{pilot.mode}: {pilot.reason}" if pilot.reason else pilot.mode
        if pilot.mode != self._mode:
            self._mode = pilot.mode
            self.get_logger().info(summary)
        for complaint in cadence.complaints:
            self.warn(complaint.partition(", ")[2], complaint, every=60.0)
        complaints = [*cadence.complaints]
        if lost := " ".join(pilot.lost):
            complaints.append(f"it has lost {lost}")
        level = diagnostics.WARN if complaints else diagnostics.OK
        self._diagnostics.report(
            diagnostics.ERROR if pilot.mode == FAILSAFE else level,
            "; ".join([summary, *complaints]),
            {"mode": pilot.mode, "odometry rate": cadence.rate, "odometry delay": cadence.delay},
        )


def main() -> int:
    return run(ControllerNode)


if __name__ == "__main__":
    sys.exit(main())
