"""What all the nodes share: their time, their QoS, and how they start and stop."""

import signal
import sys
import time
from collections.abc import Callable, Sequence
from math import inf
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from pid_thrust.errors import ConfigError

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

RELIABLE = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE)
STREAM = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For inputs that keep coming. It matches reliable and best-effort publishers alike."""

_REPEAT_WARNING_AFTER = 5.0
_PATIENCE = 0.035


class BaseNode(Node):
    hurried = False
    """Whether its services and goals may wait a moment, so that its streams need not."""

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.patience = 0.5
        """How long, by the steady clock, ROS time may stand still before `now` moves without it."""
        self._ros_time, self._advanced_at = 0, time.monotonic()
        self._stalled = False
        self._now = 0.0
        self.goal_subscriptions: list[Any] = []
        self._warned: dict[str, float] = {}
        self.on_dropped: Callable[[str], None] = lambda _: None

    def now(self) -> float:
        """Seconds of ROS time that have passed. It runs on through a stalled or restarted clock."""
        ros_time, steady = self.get_clock().now().nanoseconds, time.monotonic()
        if ros_time != self._ros_time:
            if self._ros_time and ros_time > self._ros_time:
                self._now += (ros_time - self._ros_time) * 1e-9
            self._ros_time, self._advanced_at, self._stalled = ros_time, steady, False
        elif self._stalled or steady - self._advanced_at > self.patience:
            self._now += steady - self._advanced_at
            self._advanced_at, self._stalled = steady, True
        return self._now

    def every(self, period: float, callback: Callable[[], None]) -> None:
        """A timer on the steady clock, which fires whatever `/clock` does."""
        self.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def warn(self, subject: str, text: str, every: float = _REPEAT_WARNING_AFTER) -> None:
        """A warning, throttled by its subject."""
        if time.monotonic() - self._warned.get(subject, -inf) > every:
            self._warned[subject] = time.monotonic()
            self.get_logger().warning(text)

    def listen(
        self, kind: type, topic: str, callback: Callable[[Any], None], qos: QoSProfile = STREAM
    ) -> None:
        """Subscribe. A message for which `callback` raises ValueError is dropped with a warning."""

        def guarded(message: Any) -> None:
            try:
                callback(message)
            except ValueError as error:
                self.warn_dropped(topic, error)

        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        subscription = self.create_subscription(kind, topic, guarded, qos, event_callbacks=events)
        if qos is not STREAM:
            if not self.goal_subscriptions:
                self.every(1.0, self._warn_of_best_effort)
            self.goal_subscriptions.append(subscription)

    def _warn_of_best_effort(self) -> None:
        """rclpy's own watch for this would be polled at every wake-up, and delay each step."""
        topics = [subscription.topic_name for subscription in self.goal_subscriptions]
        for topic in filter(self.count_publishers, topics):
            for publisher in self.get_publishers_info_by_topic(topic):
                if publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                    problem = f"{publisher.node_name} publishes {topic} best-effort"
                    self.warn(problem, f"{problem}, which is not received; make it reliable", 60.0)

    def listen_either_way(self, kind: type, topic: str, callback: Callable[[Any], None]) -> None:
        """For what must not be missed, whether its publisher is reliable or best-effort."""
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        for policy in (ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT):
            qos = QoSProfile(depth=10, reliability=policy)
            self.create_subscription(kind, topic, callback, qos, event_callbacks=events)

    def output(self, kind: type, topic: str) -> Publisher:
        """A publisher without rclpy's watch for mismatched QoS, which every wake-up would poll."""
        events = PublisherEventCallbacks(use_default_callbacks=False)
        return self.create_publisher(kind, topic, RELIABLE, event_callbacks=events)

    def warn_dropped(self, topic: str, error: ValueError) -> None:
        self.warn(topic, f"dropped a message on {topic}: {error}")
        self.on_dropped(f"{topic}: {error}")

    def stop(self) -> None:
        """Called once, last, while publishing still works."""

    def flush(self) -> None:
        """Give what was just published the time to arrive."""
        deadline = time.monotonic() + 0.5
        for publisher in self.publishers:
            publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0.001)))


def run(make_node: Callable[[Sequence[str]], BaseNode]) -> int:
    """Run a node until it is signalled. Returns the exit status.

    rclpy's own signal handlers shut ROS down at once, and then no last zero could be sent.
    """
    stopping: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: stopping.append(number))
    try:
        rclpy.init(args=sys.argv, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        hint = "Files given as -p vehicle:=FILE or -p params:=FILE do not go through ROS's parser."
        print(f"ROS refused the arguments: {error}\n{hint}", file=sys.stderr)
        return 2
    try:
        _spin(make_node(sys.argv), stopping)
    except ConfigError as error:
        print(error, file=sys.stderr)
        return 2
    finally:
        rclpy.try_shutdown()
        # Ctrl-C reaches a launched node twice, and Python drops its handlers as it ends.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return 0


class _Executor(SingleThreadedExecutor):
    """Each thing that rclpy waits on delays every wake-up. So services and goals, which can wait
    a moment, are left out of the wait and looked at between two wake-ups."""

    def __init__(self, node: BaseNode) -> None:
        super().__init__()
        self._patient = {*node.services, *node.goal_subscriptions} if node.hurried else set()
        self._serving, self._served = False, 0.0

    def can_execute(self, entity: Any) -> bool:
        return (entity in self._patient) == self._serving and super().can_execute(entity)

    def serve_the_patient(self) -> None:
        if self._patient and time.monotonic() - self._served > _PATIENCE:
            self._serving = True
            for _ in self._patient:
                try:
                    handler, _, _ = self.wait_for_ready_callbacks(timeout_sec=0.0)
                except TimeoutException:
                    break
                handler()
                handler.result()
            self._serving, self._served = False, time.monotonic()


def _spin(node: BaseNode, stopping: list[int]) -> None:
    executor = _Executor(node)
    executor.add_node(node)
    try:
        while not stopping:
            executor.spin_once()  # Every node has a timer, so this returns.
            executor.serve_the_patient()
    finally:
        node.stop()
        node.flush()
        executor.shutdown()
        node.destroy_node()
