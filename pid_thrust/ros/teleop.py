"""The teleop node: a gamepad or the keyboard in, sticks and requests for some vehicles out."""

import os
import select
import sys
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from sensor_msgs.msg import Joy
from std_msgs.msg import String
from std_srvs.srv import SetBool

from pid_thrust.errors import ConfigError
from pid_thrust.piloting.inputs import KEYS, Gamepad, Intent, Keyboard
from pid_thrust.piloting.options import TeleopOptions
from pid_thrust.ros.node import BaseNode, run
from pid_thrust.ros.parameters import declare_options

_RELEASES = 5
"""How often a release is sent, 50 ms apart. `sticks` is best-effort, and any one may be lost."""


class _Link:
    """To one vehicle's controller."""

    def __init__(self, node: BaseNode, namespace: str, source: str) -> None:
        self._node, self.name = node, namespace or node.get_namespace()
        prefix = namespace and namespace.rstrip("/") + "/"
        self._sticks = node.output(Joy, f"{prefix}{source}/sticks")
        self._orders = node.output(String, f"{prefix}{source}/target/order")
        self._arm = node.create_client(SetBool, f"{prefix}arm")
        self._stop = node.create_client(SetBool, f"{prefix}emergency_stop")
        self._steering, self._releases = False, 0

    def steer(self, sticks: list[float] | None) -> None:
        """A message with no axes gives command up."""
        if sticks or self._steering:
            self._sticks.publish(Joy(axes=sticks or []))
            self._releases = 0 if sticks else _RELEASES - 1
        self._steering = bool(sticks)

    def repeat_release(self) -> None:
        if self._releases:
            self._releases -= 1
            self._sticks.publish(Joy())

    def ask(self, request: str) -> None:
        if request not in ("arm", "disarm", "stop"):
            self._releases = 0  # A late one would give up the order that follows it.
            self._orders.publish(
                String(data="land: true" if request == "land" else f"mode: {request}")
            )
            return
        client = self._stop if request == "stop" else self._arm
        if not client.service_is_ready():
            self._node.get_logger().warning(f"{self.name} did not hear `{request}`; is it running?")
            return
        call = client.call_async(SetBool.Request(data=request != "disarm"))
        call.add_done_callback(partial(self._tell, request))

    def _tell(self, request: str, call: Any) -> None:
        self._node.get_logger().info(f"{self.name}, asked to {request}: {call.result().message}")


class TeleopNode(BaseNode):
    """It sends sticks only as they come, so the vehicle notices if the pad or this node dies."""

    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("teleop")
        self._options = options = declare_options(self, argv, TeleopOptions, self._adopt)
        self._links = [_Link(self, name, options.source) for name in options.vehicles or [""]]
        self._choices = [[link] for link in self._links] + [self._links] * (len(self._links) > 1)
        self._centred = True
        self._gamepad, self._keyboard = Gamepad(), Keyboard()
        self._terminal: list[Any] | None = None
        if options.keyboard:
            self._take_terminal()
        else:
            self.listen(Joy, "joy", self._on_joy)
        self.every(0.05, self._on_timer)

    def stop(self) -> None:
        for link in self._links:
            link.steer(None)
        if self._terminal is not None:
            import termios

            termios.tcsetattr(0, termios.TCSAFLUSH, self._terminal)

    def _adopt(self, options: TeleopOptions) -> None:
        self._options = options

    def _take_terminal(self) -> None:
        if not os.isatty(0) or os.name == "nt":
            remedy = "start it with `ros2 run`, in a terminal of its own"
            raise ConfigError.at("keyboard", "there is no POSIX terminal to read", remedy)
        import termios
        import tty

        self._terminal = termios.tcgetattr(0)
        tty.setcbreak(0)
        print(KEYS, flush=True)

    def _on_joy(self, message: Joy) -> None:
        pad, known = self._gamepad, self._gamepad.layout
        try:
            intent = pad.read(self._options, message.axes, message.buttons)
        except ValueError as error:
            intent = Intent(None, [], str(error))
        if intent.refusal:
            self.warn("joy", f"the gamepad is refused: {intent.refusal}")
        elif pad.layout and pad.layout is not known:
            self.get_logger().info(f"the gamepad has the layout of {pad.layout.name}")
        self._act(intent)

    def _on_timer(self) -> None:
        for link in self._links:
            link.repeat_release()
        if self._terminal is not None:
            typed = os.read(0, 256) if select.select([0], [], [], 0)[0] else b""
            # An arrow or function key arrives as an escape and some letters, which are not keys.
            keys = typed.partition(b"\x1b")[0].decode(errors="ignore")
            self._act(self._keyboard.read(time.monotonic(), keys))

    def _act(self, intent: Intent) -> None:
        for request in intent.requests:
            if request == "next":
                self._choices.append(self._choices.pop(0))
                self._centred = False  # A stick that was meant for one must not throw the next.
                self.get_logger().info(
                    f"driving {', '.join(link.name for link in self._choices[0])}"
                )
            else:
                for link in self._links if request == "stop" else self._choices[0]:
                    link.ask(request)
        self._centred = self._centred or not any(intent.sticks or ())
        for link in self._links:
            link.steer(intent.sticks if self._centred and link in self._choices[0] else None)


def main() -> int:
    return run(TeleopNode)


if __name__ == "__main__":
    sys.exit(main())
