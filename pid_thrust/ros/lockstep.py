"""The plant and the controller take turns, so that a run repeats exactly and waits for no clock.

In each step the plant publishes its sensors as usual, and a tick. The tick's stamp is the time, and
its `time_ref` is the stamp of the sensors' messages, or zero if none arrives. The controller steps
once it has all of them, and answers with the tick's stamp. The plant repeats itself until it is
answered, which covers discovery and lost messages.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from sensor_msgs.msg import JointState, TimeReference
from std_msgs.msg import Header

from pid_thrust.ros.node import RELIABLE, BaseNode
from pid_thrust.signals import Command

TICK, ANSWER = "lockstep/tick", "lockstep/command"

_REPEAT_AFTER = 0.1
"""In s. Far longer than a step takes, so that little is sent twice."""
_REPEATS_BEFORE_WARNING = 100


class Leader:
    """The plant's side. `answered` gets each step's forces and angles, once."""

    def __init__(
        self, node: BaseNode, answered: Callable[[Sequence[float], Sequence[float]], None]
    ) -> None:
        self._node, self._answered = node, answered
        self._publisher, self._tick = node.output(TimeReference, TICK), TimeReference()
        self._publish_sensors: Callable[[], None] = lambda: None
        self.waiting, self._repeats = False, 0
        node.listen(JointState, ANSWER, self._on_answer, RELIABLE)
        node.every(_REPEAT_AFTER, self._repeat)

    def tick(self, now: Time, measured: Time, publish_sensors: Callable[[], None]) -> None:
        self._tick.header.stamp, self._tick.time_ref = now, measured
        self._publish_sensors, self.waiting, self._repeats = publish_sensors, True, 0
        self._send()

    def _send(self) -> None:
        if self.waiting:
            self._publish_sensors()
        self._publisher.publish(self._tick)

    def _repeat(self) -> None:
        """Also during a pause, so that whoever joins then learns the time."""
        self._repeats += 1
        if self._repeats > 1:
            self._send()
        if self.waiting and self._repeats > _REPEATS_BEFORE_WARNING:
            remedy = "start a controller with plant.lockstep, in this namespace"
            self._node.warn(TICK, f"nothing answers {TICK}; {remedy}", every=60.0)

    def _on_answer(self, message: JointState) -> None:
        if self.waiting and message.header.stamp == self._tick.header.stamp:
            self.waiting = False
            self._answered(message.effort, message.position)


class Follower:
    """The controller's side. It holds back the node's sensor topics until their tick.

    Make it last: rclpy serves subscriptions in the order they were made, so an order that came
    before a tick is then taken before it.
    """

    def __init__(
        self,
        node: BaseNode,
        sensors: Sequence[str],
        step_blind: Callable[[], None],
        ready: Callable[[], bool],
    ) -> None:
        """`sensors` are delivered in that order. No step is taken until the node is `ready`."""
        self._node, self._step_blind, self._ready = node, step_blind, ready
        self._held: dict[str, Any] = {}
        self._callbacks: dict[str, Callable[[Any], None]] = {}
        subscriptions = {heard.topic_name: heard for heard in node.subscriptions}
        for topic in sensors:
            subscription = subscriptions[node.resolve_topic_name(topic)]
            self._callbacks[topic] = subscription.callback
            subscription.callback = partial(self._hold, topic)
        self._due: TimeReference | None = None
        self._answer, self._stepped = JointState(), False
        self._publisher = node.output(JointState, ANSWER)
        node.listen(TimeReference, TICK, self._on_tick, RELIABLE)
        node.get_logger().info(f"in lockstep: time passes only on {TICK}")

    def stepped(self, command: Command) -> None:
        self._answer.effort, self._answer.position = (
            command.forces.tolist(),
            command.angles.tolist(),
        )
        self._stepped = True

    def _hold(self, topic: str, message: Any) -> None:
        self._held[topic] = message
        self._take_turn()

    def _on_tick(self, tick: TimeReference) -> None:
        if tick.header.stamp == self._answer.header.stamp:
            self._publisher.publish(self._answer)
        else:
            self._due = tick
            self._take_turn()

    def _take_turn(self) -> None:
        if (tick := self._due) is None:
            return
        topics = [] if tick.time_ref == Time() else list(self._callbacks)
        held = [topic for topic, m in self._held.items() if m.header.stamp == tick.time_ref]
        if len(held) < len(topics) or not self._ready():
            return
        self._due, self._stepped = None, False
        self._node.set_time(tick.header.stamp)
        for topic in topics:
            self._callbacks[topic](self._held.pop(topic))
        if not self._stepped:
            self._step_blind()
        self._answer.header = Header(stamp=tick.header.stamp)
        self._publisher.publish(self._answer)
