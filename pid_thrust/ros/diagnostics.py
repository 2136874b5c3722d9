"""A node's line on `/diagnostics`."""

import time
from collections.abc import Callable, Mapping, Sequence
from math import inf

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from pid_thrust.ros.node import BaseNode

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Diagnostics:
    """Publishes once a second, and at once when the level or the message changes."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._publisher = node.output(DiagnosticArray, "/diagnostics", mutable=False)
        self._last: tuple[bytes, str] | None = None
        self._sent = -inf

    def report(
        self,
        level: bytes,
        message: str,
        values: Callable[[], Mapping[str, object]] = dict,
        errors: Sequence[str] = (),
    ) -> None:
        """`errors`, and the failures of the node's side jobs, add to the message and its level."""
        failures = self._node.failures
        level = max(level, ERROR if errors else WARN if failures else OK)
        message = "; ".join([message, *errors, *failures])
        if (level, message) == self._last and time.monotonic() - self._sent < 1.0:
            return
        self._last, self._sent, texts = (level, message), time.monotonic(), dict[str, str]()
        with self._node.side_job("gather its diagnostics"):
            texts = {key: _text(value) for key, value in values().items()}
        with self._node.side_job("publish its diagnostics"):
            self._publish(level, message, texts)

    def _publish(self, level: bytes, message: str, values: Mapping[str, str]) -> None:
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name(),
            message=message,
            hardware_id=self._node.get_namespace(),
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.stamp()
        self._publisher.publish(array)


def _text(value: object) -> str:
    if value is None:
        return "unknown"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
