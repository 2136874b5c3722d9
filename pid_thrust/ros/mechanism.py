"""What the nodes of the mechanisms share."""

from collections.abc import Sequence

from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from pid_thrust.mechanisms.options import Mechanisms
from pid_thrust.ros.node import BaseNode
from pid_thrust.ros.parameters import declare_options


class MechanismNode(BaseNode):
    """It is named after its section of the parameters. `stop` sends zero, which it also does when
    its state has not come for `timeout`; `restart` then makes its controller afresh."""

    def __init__(self, name: str, argv: Sequence[str]) -> None:
        super().__init__(name)
        self.options = declare_options(
            self, argv, Mechanisms, self._adopt, lambda k: k.startswith(f"{name}.") or "." not in k
        )
        self._heard: float | None = None
        self.restart()
        self.every(0.05, self._on_timer)

    def restart(self) -> None:
        raise NotImplementedError

    def configure(self) -> None:
        raise NotImplementedError

    def elapsed(self) -> float:
        """Since the last state that was used."""
        return 0.0 if self._heard is None else self.now() - self._heard

    def used_state(self) -> None:
        self._heard = self.now()

    def efforts(self, names: Sequence[str], torques: Sequence[float]) -> JointState:
        return JointState(header=Header(stamp=self.stamp()), name=list(names), effort=list(torques))

    def _adopt(self, options: Mechanisms) -> None:
        self.options = options
        self.configure()

    def _on_timer(self) -> None:
        if self.elapsed() > self.options.timeout:
            self.warn("timeout", f"no state for {self.options.timeout:g} s (`timeout`); sent zero")
            self._heard = None
            self.restart()
            self.stop()


def joints_of(message: JointState, names: Sequence[str], field: str) -> list[float] | None:
    """None if the message is about other joints. Raises ValueError if it has only some of these."""
    if not {*names} & {*message.name}:
        return None
    values = dict(zip(message.name, getattr(message, field), strict=False))
    if missing := [name for name in names if name not in values]:
        raise ValueError(f"it has no {field} for {', '.join(missing)}")
    return [values[name] for name in names]
