"""The parameters of the `teleop` node. The defaults suit an Xbox pad under ROS 2's `joy_node`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pid_thrust.vehicle.declaration import build, declare, parameters_of, section
from pid_thrust.vehicle.kinds import Count, Flag, Real, Reals, Text, Texts
from pid_thrust.vehicle.rules import TOPIC_TOKEN
from pid_thrust.vehicle.sheet import Sheet, Source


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
class TeleopOptions:
    vehicles: tuple[str, ...] = declare(
        Texts(), "Their namespaces. By default, the one that the node is in.", ()
    )
    source: str = declare(Text(), "Which of `commands.sources` it speaks as.", "pilot")
    keyboard: bool = declare(Flag(), "Read keys from the terminal, in place of `joy`.", False)
    axes: tuple[int, ...] = declare(
        Reals((6,), Count(-1)),
        "The axes of `joy` for forward, left, up, roll, pitch and yaw. -1 for none.",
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
    use_sim_time: bool = declare(Flag(), "The node takes its time from `/clock`.", False)

    @classmethod
    def load(cls, sources: Iterable[Source], node: str) -> "TeleopOptions":
        declared = parameters_of(cls)
        sheet = Sheet(sources, {key.partition(".")[0] for key in declared} - {"use_sim_time"}, node)
        sheet.read(declared)
        given = {
            "vehicles": sheet.values.get("vehicles", ()),
            "source": [sheet.values.get("source", "a")],
        }
        for key, names in given.items():
            if not all(
                TOPIC_TOKEN.fullmatch(t) for name in names for t in name.strip("/").split("/")
            ):
                sheet.refuse(key, "which cannot be part of a topic", "use letters, digits and _")
        sheet.finish()
        return build(cls, sheet.values)
