"""The parameters of the `teleop` node. The defaults are those of an Xbox pad over USB."""

from dataclasses import dataclass
from typing import Any

from pid_thrust.config.declaration import declare, section
from pid_thrust.config.kinds import Count, Flag, Real, Reals, Text, Texts
from pid_thrust.config.node_options import NodeOptions
from pid_thrust.config.rules import TOPIC_TOKEN
from pid_thrust.config.sheet import Sheet


def _button(description: str, default: int) -> Any:
    return declare(Count(-1), f"{description} -1 for none.", default, live=True)


@dataclass(frozen=True, kw_only=True)
class Buttons:
    dead_man: int = declare(Count(), "Sticks are sent only while it is held.", 4, live=True)
    arm: int = _button("Arms.", 7)
    disarm: int = _button("Disarms.", 6)
    stop: int = _button("Latches the emergency stop of every vehicle.", 1)
    land: int = _button("Lands.", 0)
    manual: int = _button("Chooses manual mode.", -1)
    assisted: int = _button("Chooses assisted mode.", 2)
    autonomous: int = _button("Chooses autonomous mode.", 3)
    next: int = _button("Selects the next vehicle, and after the last all of them.", 5)


@dataclass(frozen=True, kw_only=True)
class TeleopOptions(NodeOptions):
    vehicles: tuple[str, ...] = declare(
        Texts(), "Their namespaces. By default, the one that the node is in.", ()
    )
    source: str = declare(Text(), "Which of `commands.sources` it speaks as.", "pilot")
    keyboard: bool = declare(Flag(), "Read keys from the terminal, in place of `joy`.", False)
    axes: tuple[int, ...] = declare(
        Reals((6,), Count(-1)),
        "The axes of `joy` for forward, left, up, roll, pitch and yaw. -1 for none. While "
        "this is the default, an Xbox pad's [layout](nodes.md#gamepad-layouts) is recognised.",
        (1, 0, 4, 6, 7, 3),
        live=True,
    )
    scales: tuple[float, ...] = declare(
        Reals((6,), Real(-1.0, 1.0)),
        "What each is multiplied by. A negative one reverses it.",
        (1.0, 1.0, 1.0, -1.0, 1.0, 1.0),
        live=True,
    )
    deadzone: float = declare(
        Real(0.0, 0.9), "A stick this near its centre is zero.", 0.08, live=True
    )
    expo: float = declare(
        Real(0.0, 1.0), "From 0, straight, to 1, cubic and gentle near the centre.", 0.3, live=True
    )
    buttons: Buttons = section(Buttons)

    @staticmethod
    def check(sheet: Sheet) -> None:
        source = [sheet.values["source"]] if "source" in sheet.values else []
        for key, names in (("vehicles", sheet.values.get("vehicles", ())), ("source", source)):
            tokens = [token for name in names for token in name.strip("/").split("/")]
            if not all(map(TOPIC_TOKEN.fullmatch, tokens)):
                sheet.refuse(key, "which cannot be part of a topic", "use letters, digits and _")
