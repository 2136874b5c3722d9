"""The controller node: odometry and targets in, a force for each thruster out."""

import sys
import time
from collections.abc import Sequence
from functools import partial
from math import inf
from typing import Any

from geometry_msgs.msg import PoseStamped, Twist, TwistStamped, WrenchStamped
from nav_msgs.msg import Odometry
from std_srvs.srv import SetBool

from pid_thrust.autopilot import FAILSAFE, Autopilot
from pid_thrust.geometry import ZERO, rotate
from pid_thrust.modes.cadence import Cadence
from pid_thrust.ros import diagnostics
from pid_thrust.ros.battery import Battery
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import seconds, state_of, wrench_about, xyz, xyzw
from pid_thrust.ros.node import RELIABLE, BaseNode, run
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
        self._early_pose: PoseStamped | None = None
        self._stamp, self._heard, self._mode = 0.0, -inf, ""
        self._center_world = ZERO
        self._late = min(max(1.5 / vehicle.odometry.rate, 0.02), vehicle.odometry.timeout)

        self.listen(Odometry, "odom", self._on_odometry)
        self.listen(PoseStamped, "target/pose", self._on_pose, RELIABLE)
        self.listen(TwistStamped, "target/twist", self._on_twist)
        self.listen(Twist, "cmd_vel", self._on_cmd_vel)
        for name in ("", *vehicle.allocation.goals):
            topic = f"target/wrench/{name}".rstrip("/")
            self.listen(WrenchStamped, topic, partial(self._on_wrench, name))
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
        self._center_world = rotate(xyzw(message.pose.pose.orientation), self._thrusters.center)
        age = self.get_clock().now().nanoseconds * 1e-9 - stamp if stamp else None
        self._cadence.heard(self.now(), age)
        if self._early_pose is not None:
            pose, self._early_pose = self._early_pose, None
            try:
                self._on_pose(pose)
            except ValueError as error:
                self.warn_dropped("target/pose", error)

    def _on_timer(self) -> None:
        if time.monotonic() - self._heard > self._late:
            self._step(None)
        self._report()

    def _on_pose(self, message: PoseStamped) -> None:
        if self._frames.world is None:  # Its frame can only be checked once odometry names one.
            self._early_pose = message
            return
        self._frames.require_world(message.header.frame_id)
        pose = message.pose
        self._pilot.set_target(position=xyz(pose.position), orientation=xyzw(pose.orientation))

    def _on_twist(self, message: TwistStamped) -> None:
        frame = self._frames.kind(message.header.frame_id)
        self._pilot.set_twist(xyz(message.twist.linear), xyz(message.twist.angular), frame)

    def _on_cmd_vel(self, message: Twist) -> None:
        self._pilot.set_twist(xyz(message.linear), xyz(message.angular))

    def _on_wrench(self, name: str, message: WrenchStamped) -> None:
        frame = self._frames.kind(message.header.frame_id)
        center = self._thrusters.center if frame == "body" else self._center_world
        self._pilot.set_wrench(*wrench_about(center, message.wrench), frame, name)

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
        level = diagnostics.WARN if cadence.complaints else diagnostics.OK
        self._diagnostics.report(
            diagnostics.ERROR if pilot.mode == FAILSAFE else level,
            "; ".join([summary, *cadence.complaints]),
            {"mode": pilot.mode, "odometry rate": cadence.rate, "odometry delay": cadence.delay},
        )


def main() -> int:
    return run(ControllerNode)


if __name__ == "__main__":
    sys.exit(main())
