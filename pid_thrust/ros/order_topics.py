"""The topics on which the controller is given orders, and reports how far it has got."""

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PointStamped, PoseStamped, Twist, TwistStamped, WrenchStamped
from nav_msgs.msg import Odometry, Path
from std_msgs.msg import Bool, Float64, String
from trajectory_msgs.msg import MultiDOFJointTrajectory

from pid_thrust.autopilot import Autopilot
from pid_thrust.geometry import IDENTITY, rotate
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import state_of, wrench_about, xyz, xyzw
from pid_thrust.ros.node import RELIABLE, BaseNode
from pid_thrust.ros.routes import path_of, trajectory_of
from pid_thrust.signals import Motion, Numbers, State, as_quaternion
from pid_thrust.written import Order


class OrderTopics:
    def __init__(self, node: BaseNode, pilot: Autopilot, frames: Frames) -> None:
        self._node, self._pilot, self._frames = node, pilot, frames
        self._orientation: Numbers = IDENTITY
        self._early: dict[str, Callable[[], None]] = {}

        self._goal(PoseStamped, "target/pose", self._on_pose)
        self._goal(PointStamped, "target/face", self._on_face)
        self._goal(Path, "target/path", self._on_path)
        self._goal(MultiDOFJointTrajectory, "target/trajectory", self._on_trajectory)
        self._goal(String, "target/order", lambda text: Order.parse(text.data).give(pilot))
        node.listen(TwistStamped, "target/twist", self._on_twist)
        node.listen(Twist, "cmd_vel", self._on_cmd_vel)
        for name in ("", *pilot.vehicle.allocation.goals):
            topic = f"target/wrench/{name}".rstrip("/")
            node.listen(WrenchStamped, topic, partial(self._on_wrench, name))
        node.listen(Odometry, "subject/odom", self._on_subject)
        node.listen(PoseStamped, "subject/pose", self._on_subject_pose)

        self._progress, self._arrived = (
            node.output(Float64, "progress"),
            node.output(Bool, "arrived"),
        )
        refused = node.output(String, "refused")
        node.on_dropped = lambda reason: refused.publish(String(data=reason))

    def odometry_came(self, state: State) -> None:
        self._orientation = state.orientation
        while self._early:
            topic = next(iter(self._early))
            try:
                self._early.pop(topic)()
            except ValueError as error:
                self._node.warn_dropped(topic, error)

    def report(self) -> None:
        if self._progress.get_subscription_count() or self._arrived.get_subscription_count():
            progress = self._pilot.progress
            self._progress.publish(Float64(data=progress.done))
            self._arrived.publish(Bool(data=progress.arrived))

    def _goal(self, kind: type, topic: str, take: Callable[[Any], None]) -> None:
        """A goal is sent once. It waits for odometry, which names the frame that it must be in."""

        def on_message(message: Any) -> None:
            if self._frames.world is None:
                self._early.pop(topic, None)
                self._early[topic] = partial(take, message)
            else:
                take(message)
                self.report()

        self._node.listen(kind, topic, on_message, RELIABLE)

    def _on_pose(self, message: PoseStamped) -> None:
        self._frames.require_world(message.header.frame_id)
        pose = message.pose
        self._pilot.set_target(position=xyz(pose.position), orientation=xyzw(pose.orientation))

    def _on_face(self, message: PointStamped) -> None:
        self._frames.require_world(message.header.frame_id)
        self._pilot.face(xyz(message.point))

    def _on_path(self, message: Path) -> None:
        for frame in {message.header.frame_id, *(pose.header.frame_id for pose in message.poses)}:
            self._frames.require_world(frame)
        self._pilot.follow_path(*path_of(message))

    def _on_trajectory(self, message: MultiDOFJointTrajectory) -> None:
        self._frames.require_world(message.header.frame_id)
        self._pilot.track(*trajectory_of(message, self._node.get_clock().now().nanoseconds * 1e-9))

    def _on_twist(self, message: TwistStamped) -> None:
        frame = self._frames.kind(message.header.frame_id)
        self._pilot.set_twist(xyz(message.twist.linear), xyz(message.twist.angular), frame)

    def _on_cmd_vel(self, message: Twist) -> None:
        self._pilot.set_twist(xyz(message.linear), xyz(message.angular))

    def _on_wrench(self, name: str, message: WrenchStamped) -> None:
        frame = self._frames.kind(message.header.frame_id)
        center = self._pilot.vehicle.body.center_of_mass
        if frame == "world":
            center = rotate(as_quaternion("orientation", self._orientation), center)
        self._pilot.set_wrench(*wrench_about(center, message.wrench), frame, name)

    def _on_subject(self, message: Odometry) -> None:
        self._frames.require_world(message.header.frame_id)
        seen = Motion.of(state_of(message))
        velocity, rate = (rotate(seen.orientation, v) for v in (seen.velocity_body, seen.rate_body))
        self._pilot.set_subject(seen.position, velocity, seen.orientation, rate[2])

    def _on_subject_pose(self, message: PoseStamped) -> None:
        self._frames.require_world(message.header.frame_id)
        self._pilot.set_subject(xyz(message.pose.position), None, xyzw(message.pose.orientation))
