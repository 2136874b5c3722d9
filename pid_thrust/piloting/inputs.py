"""A gamepad and a keyboard, each read into the same `Intent`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import copysign, inf

from pid_thrust.piloting.options import TeleopOptions
from pid_thrust.signals import as_number

KEYS = """\
w s  forward, back     r f  up, down      j l  roll      space  centre
a d  left, right       q e  turn          i k  pitch     x      emergency stop
1 arm   0 disarm   2 manual   3 assisted   4 autonomous   g land   tab  next vehicle"""
_PAIRS = ("ws", "ad", "rf", "lj", "ik", "qe")
_REQUESTS = {
    "1": "arm", "0": "disarm", "x": "stop", "g": "land", "\t": "next",
    "2": "manual", "3": "assisted", "4": "autonomous",
}  # fmt: skip
_KEY_STICK = 0.5
_FIRST_REPEAT, _NEXT_REPEAT = 0.6, 0.2
"""In s. A terminal reports no release, so a key is let go when it fails to repeat."""


@dataclass(frozen=True)
class Intent:
    sticks: list[float] | None
    """None while the pilot is not in command."""
    requests: list[str]
    """Names from `Buttons`."""


def shaped(value: float, deadzone: float, expo: float) -> float:
    """Zero within the deadzone, and from there smoothly up to ±1."""
    size = max(min(abs(value), 1.0) - deadzone, 0.0) / (1.0 - deadzone)
    return copysign((1.0 - expo) * size + expo * size**3, value)


class Gamepad:
    def __init__(self) -> None:
        self._held: set[str] | None = None

    def read(self, options: TeleopOptions, axes: Sequence[float], buttons: Sequence[int]) -> Intent:
        """Raises ValueError if the pad lacks an axis, or the dead-man button."""
        if options.buttons.dead_man >= len(buttons):
            raise ValueError(f"it has {len(buttons)} buttons; set buttons.dead_man to one of them")
        indices = asdict(options.buttons)
        held = {name for name, i in indices.items() if 0 <= i < len(buttons) and buttons[i]}
        # What is down when the pad is first heard was not pressed for us, but a stop always counts.
        before, self._held = held - {"stop"} if self._held is None else self._held, held
        requests = sorted(held - before - {"dead_man"})
        if "dead_man" not in held or "stop" in held or "disarm" in held:
            return Intent(None, requests)
        if max(options.axes) >= len(axes):
            raise ValueError(f"it has {len(axes)} axes; set `axes` to those, or to -1")
        values = [0.0 if i < 0 else as_number(f"axes[{i}]", axes[i]) for i in options.axes]
        pairs = zip(values, options.scales, strict=True)
        return Intent([k * shaped(v, options.deadzone, options.expo) for v, k in pairs], requests)


class Keyboard:
    """A held key is the dead-man button."""

    def __init__(self) -> None:
        self._key, self._until = "", -inf

    def read(self, now: float, typed: str) -> Intent:
        for key in typed.lower():
            if key in "".join(_PAIRS) + " ":
                repeats = key == self._key and now <= self._until
                self._key, self._until = key, now + (_NEXT_REPEAT if repeats else _FIRST_REPEAT)
        sticks = [
            _KEY_STICK * ((self._key == up) - (self._key == down)) for up, down in map(list, _PAIRS)
        ]
        requests = [_REQUESTS[key] for key in typed.lower() if key in _REQUESTS]
        return Intent(sticks if now <= self._until else None, requests)
