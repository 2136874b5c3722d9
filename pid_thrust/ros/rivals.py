"""One node in a namespace commands the thrusters, and one source feeds it. Others are reported.

The nodes that could command elect a leader by heartbeats. The ROS graph would not do: it does not
say who is driving, two nodes may share a name, and it lists one that was killed for 20 s more.
"""

import json
import secrets
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rclpy.qos import QoSProfile
from std_msgs.msg import String

from pid_thrust.ros.node import SLOW_DISCOVERY, BaseNode

_CLAIMS = "thrusters/claim"
_BEAT = 0.1
_MISSED_BEATS = 20
"""Until a rival counts as gone. Beats, not seconds, so that a stall of our own deposes nobody."""
_BEATS_PER_SURVEY = 5
_GUARD = "guard"
"""In the name of the one node that may share the thrusters' topics."""


class Claim(NamedTuple):
    """The least wins: one that is driving before one that is not, and then the older."""

    idle: bool
    started: float
    token: str
    name: str


class Rivals:
    """It mutes the node's outputs for as long as another node has the better claim."""

    def __init__(
        self, node: BaseNode, commands: str, sensors: Sequence[str], driving: Callable[[], bool]
    ) -> None:
        """`commands` is the topic that the node drives by, and `sensors` those it steers by."""
        self._node, self._commands, self._sensors, self._driving = node, commands, sensors, driving
        self._claim = Claim(True, time.time(), secrets.token_hex(8), node.get_name())
        self._others: dict[str, tuple[Claim, int]] = {}
        """By token: each rival's last claim, and the beat at which it came."""
        self._beats, self._electing = 0, True
        self._suspected, self._intruders = list[str](), list[str]()
        self.errors: list[str] = []
        self._publisher = node.output(String, _CLAIMS, mutable=False)
        node.listen(String, _CLAIMS, self._on_claim, QoSProfile(depth=10))
        node.every(_BEAT, self._on_beat)
        self._elect()

    @property
    def objection(self) -> str:
        """Why this node may not command the thrusters; empty if it may."""
        if self._electing:
            return "it is asking whether another node commands the thrusters; try again"
        best = min([self._claim, *(claim for claim, _ in self._others.values())])
        return "" if best is self._claim else f"another node, {best.name}, commands the thrusters"

    def _on_claim(self, message: String) -> None:
        idle, started, token, name = json.loads(message.data)
        if token != self._claim.token:
            self._others[token] = Claim(bool(idle), float(started), token, name), self._beats
            self._elect()

    def _on_beat(self) -> None:
        self._beats += 1
        oldest = self._beats - _MISSED_BEATS
        self._others = {token: heard for token, heard in self._others.items() if heard[1] > oldest}
        with self._node.side_job("look for rival nodes"):
            self._elect()
            if self._unheard() or self._others:
                self._publisher.publish(String(data=json.dumps(self._claim)))
            if self._beats % _BEATS_PER_SURVEY == 0:
                self._survey()
            self._report()

    def _unheard(self) -> bool:
        return len(self._node.publishers_of(_CLAIMS)) > 1 + len(self._others)

    def _elect(self) -> None:
        self._claim = self._claim._replace(idle=self._node.muted or not self._driving())
        if self._electing:
            self._electing = self._unheard() and self._beats * _BEAT < SLOW_DISCOVERY
        self._node.muted = bool(self.objection)

    def _survey(self) -> None:
        """Discovery brings a node's topics and name one by one, so a finding must come twice."""
        found = []
        strangers = self._names(self._commands) - self._names(_CLAIMS)
        if names := [name for name in sorted(strangers) if _GUARD not in name.rpartition("/")[2]]:
            found.append(f"a second node publishes {self._commands}: {', '.join(names)}; end it")
        for topic in self._sensors:
            if len(names := sorted(self._names(topic).elements())) > 1:
                sources = f"{len(names)} publishers, {' and '.join(names)}"
                found.append(f"a second odometry source: {topic} has {sources}; keep one")
        self._intruders = [text for text in found if text in self._suspected]
        self._suspected = found

    def _names(self, topic: str) -> Counter[str]:
        publishers = self._node.publishers_of(topic)
        return Counter(f"{p.node_namespace.rstrip('/')}/{p.node_name}" for p in publishers)

    def _report(self) -> None:
        errors = list(self._intruders)
        if names := " and ".join(sorted(claim.name for claim, _ in self._others.values())):
            role = "is silent" if self._node.muted else "is in command"
            errors.append(
                f"a second controller or allocator is in this namespace: {names}. "
                f"This node {role}; end one of them"
            )
        for error in errors:
            if error not in self.errors:
                self._node.get_logger().error(error)
        if self.errors and not errors:
            self._node.get_logger().info("its rivals have gone")
        self.errors = errors
