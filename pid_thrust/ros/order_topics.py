"""The topics on which the controller takes orders."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from geometry_msgs.msg import PointStamped, PoseStamped, Twist, TwistStamped, WrenchStamped
from nav_msgs.msg import Path
from sensor_msgs.msg import Joy
from std_msgs.msg import String
from trajectory_msgs.msg import MultiDOFJointTrajectory

from pid_thrust.orders import Orders
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import wrench_about, xyz
from pid_thrust.ros.node import RELIABLE, BaseNode
from pid_thrust.ros.routes import path_of, trajectory_of
from pid_thrust.ros.sensors import Sensors
from pid_thrust.signals import Answer, as_quaternion
from pid_thrust.written import Order

Give = Callable[[], Answer | None]
"""Gives an order that has been read. It is quick, and runs on the control thread."""


class OrderQueue:
    """Standing orders are read on a worker, one at a time, and given in the order they came.

    Of those that wait, each topic keeps its newest. Those in a frame wait for the first odometry.
    """

    def __init__(self, node: BaseNode, frames: Frames) -> None:
        self._node, self._frames, self._worker = node, frames, node.worker()
        self._waiting: dict[str, Callable[[], Give]] = {}
        self._reading: Callable[[], Give] | None = None

    def put(self, topic: str, read: Callable[[Any], Give], message: Any) -> None:
        self._waiting.pop(topic, None)
        self._waiting[topic] = partial(read, message)
        self.advance()

    def clear(self) -> None:
        """An order that came before a stop must not take effect after it."""
        self._waiting, self._reading = {}, None

    def settled(self) -> bool:
        """Whether every order that can be given by now has been."""
        self.advance()
        return self._reading is None

    def advance(self) -> None:
        framed = self._frames.world is not None
        ready = [topic for topic in self._waiting if framed or topic.endswith("target/order")]
        if ready and self._reading is None:
            self._reading = read = self._waiting.pop(ready[0])
            self._worker.run(read, then=partial(self._give, ready[0], read))

    def _give(self, topic: str, read: Callable[[], Give], done: Future[Give]) -> None:
        if read is self._reading:
            self._reading = None
            try:
                _obey(done.result())
            except ValueError as error:
                self._node.warn_dropped(topic, error)
            self.advance()


class OrderTopics:
    """Those of one source. A `_read` method runs on the queue's worker, and changes nothing."""

    def __init__(
        self, node: BaseNode, orders: Orders, prefix: str, sensors: Sensors, queue: OrderQueue
    ) -> None:
        self._node, self._orders = node, orders
        self._frames, self._sensors = sensors.frames, sensors

        def standing(kind: type, name: str, read: Callable[[Any], Give], raw: bool = False) -> None:
            node.listen(kind, prefix + name, partial(queue.put, prefix + name, read), RELIABLE, raw)

        def stream(kind: type, name: str, give: Callable[[Any], Answer | None]) -> None:
            node.listen(kind, prefix + name, partial(_obey, give))

        standing(PoseStamped, "target/pose", self._read_pose)
        standing(PointStamped, "target/face", self._read_face)
        standing(Path, "target/path", self._read_path, raw=True)
        standing(MultiDOFJointTrajectory, "target/trajectory", self._read_trajectory, raw=True)
        standing(String, "target/order", lambda m: partial(Order.parse(m.data).give, orders))
        stream(Joy, "sticks", self._on_sticks)
        stream(TwistStamped, "target/twist", self._on_twist)
        stream(Twist, "cmd_vel", lambda m: orders.set_twist(xyz(m.linear), xyz(m.angular)))
        for name in ("", *orders.vehicle.allocation.goals):
            topic = f"target/wrench/{name}".rstrip("/")
            stream(WrenchStamped, topic, partial(self._on_wrench, name))

    def _read_pose(self, message: PoseStamped) -> Give:
        position, orientation = self._frames.pose(message)
        return partial(self._orders.set_target, position=position, orientation=orientation)

    def _read_face(self, message: PointStamped) -> Give:
        self._frames.require_world(message.header.frame_id)
        return partial(self._orders.face, self._frames.conventions.world(xyz(message.point)))

    def _read_path(self, raw: bytes) -> Give:
        frames, points, orientations = path_of(raw, self._frames.conventions)
        for frame in frames:
            self._frames.require_world(frame)
        return partial(self._orders.give, self._orders.path_order(points, orientations, None))

    def _read_trajectory(self, raw: bytes) -> Give:
        frame, route = trajectory_of(raw, self._frames.conventions, self._node.ros_seconds)
        self._frames.require_world(frame)
        return partial(self._orders.give, self._orders.trajectory_order(*route))

    def _on_sticks(self, message: Joy) -> Answer | None:
        if message.axes:
            return self._orders.set_sticks(message.axes.tolist())
        self._orders.release()
        return None

    def _on_twist(self, message: TwistStamped) -> Answer:
        named, twist = message.header.frame_id, message.twist
        frame, (linear, angular) = self._frames.vectors(named, twist.linear, twist.angular)
        return self._orders.set_twist(linear, angular, frame)

    def _on_wrench(self, name: str, message: WrenchStamped) -> Answer:
        wrench, center = message.wrench, self._orders.vehicle.body.center_of_mass
        frame, parts = self._frames.vectors(message.header.frame_id, wrench.force, wrench.torque)
        if frame == "world":
            center = as_quaternion("orientation", self._sensors.state.orientation) @ center
        return self._orders.set_wrench(*wrench_about(center, *parts), frame, name)


def _obey(give: Callable[..., Answer | None], *arguments: Any) -> None:
    if (answer := give(*arguments)) is not None and not answer.accepted:
        raise ValueError(answer.reason)
