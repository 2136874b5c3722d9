"""The topics on which one source gives the controller orders."""

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PointStamped, PoseStamped, Twist, TwistStamped, WrenchStamped
from nav_msgs.msg import Path
from sensor_msgs.msg import Joy
from std_msgs.msg import String
from trajectory_msgs.msg import MultiDOFJointTrajectory

from pid_thrust.geometry import rotate
from pid_thrust.orders import Orders
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import wrench_about, xyz
from pid_thrust.ros.node import RELIABLE, BaseNode
from pid_thrust.ros.routes import path_of, trajectory_of
from pid_thrust.ros.sensors import Sensors
from pid_thrust.signals import Answer, as_quaternion
from pid_thrust.written import Order

Handler = Callable[[Any], Answer | None]


class OrderTopics:
    def __init__(
        self, node: BaseNode, orders: Orders, prefix: str, frames: Frames, sensors: Sensors
    ) -> None:
        self._node, self._orders, self._prefix = node, orders, prefix
        self._frames, self._sensors = frames, sensors
        self._early: dict[str, Callable[[], None]] = {}

        self._goal(PoseStamped, "target/pose", self._on_pose)
        self._goal(PointStamped, "target/face", self._on_face)
        self._goal(Path, "target/path", self._on_path)
        self._goal(MultiDOFJointTrajectory, "target/trajectory", self._on_trajectory)
        node.listen(String, f"{prefix}target/order", self._on_order, RELIABLE)
        self._stream(Joy, "sticks", self._on_sticks)
        self._stream(TwistStamped, "target/twist", self._on_twist)
        self._stream(Twist, "cmd_vel", lambda m: orders.set_twist(xyz(m.linear), xyz(m.angular)))
        for name in ("", *orders.vehicle.allocation.goals):
            topic = f"target/wrench/{name}".rstrip("/")
            self._stream(WrenchStamped, topic, partial(self._on_wrench, name))

    def catch_up(self) -> None:
        """Take the goals that came before odometry had named its frame."""
        while self._early and self._frames.world is not None:
            topic = next(iter(self._early))
            try:
                self._early.pop(topic)()
            except ValueError as error:
                self._node.warn_dropped(topic, error)

    def _stream(self, kind: type, topic: str, handler: Handler) -> None:
        self._node.listen(kind, self._prefix + topic, partial(_obey, handler))

    def _goal(self, kind: type, topic: str, handler: Handler) -> None:
        def on_message(message: Any) -> None:
            self._early.pop(self._prefix + topic, None)
            self._early[self._prefix + topic] = partial(_obey, handler, message)
            self.catch_up()

        self._node.listen(kind, self._prefix + topic, on_message, RELIABLE)

    def _on_order(self, message: String) -> None:
        Order.parse(message.data).give(self._orders)

    def _on_sticks(self, message: Joy) -> Answer | None:
        if message.axes:
            return self._orders.set_sticks(message.axes.tolist())
        self._orders.release()
        return None

    def _on_pose(self, message: PoseStamped) -> Answer:
        position, orientation = self._frames.pose(message)
        return self._orders.set_target(position=position, orientation=orientation)

    def _on_face(self, message: PointStamped) -> Answer:
        self._frames.require_world(message.header.frame_id)
        return self._orders.face(self._frames.conventions.world(xyz(message.point)))

    def _on_path(self, message: Path) -> Answer:
        for frame in {message.header.frame_id, *(pose.header.frame_id for pose in message.poses)}:
            self._frames.require_world(frame)
        return self._orders.follow_path(*path_of(message, self._frames.conventions))

    def _on_trajectory(self, message: MultiDOFJointTrajectory) -> Answer:
        self._frames.require_world(message.header.frame_id)
        now = self._node.get_clock().now().nanoseconds * 1e-9
        return self._orders.track(*trajectory_of(message, self._frames.conventions, now))

    def _on_twist(self, message: TwistStamped) -> Answer:
        twist = message.twist
        frame, (linear, angular) = self._frames.vectors(
            message.header.frame_id, twist.linear, twist.angular
        )
        return self._orders.set_twist(linear, angular, frame)

    def _on_wrench(self, name: str, message: WrenchStamped) -> Answer:
        wrench, center = message.wrench, self._orders.vehicle.body.center_of_mass
        frame, parts = self._frames.vectors(message.header.frame_id, wrench.force, wrench.torque)
        if frame == "world":
            center = rotate(as_quaternion("orientation", self._sensors.state.orientation), center)
        return self._orders.set_wrench(*wrench_about(center, *parts), frame, name)


def _obey(handler: Handler, message: Any) -> None:
    if (answer := handler(message)) is not None and not answer.accepted:
        raise ValueError(answer.reason)
