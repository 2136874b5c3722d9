"""A gamepad and a keyboard, each read into the same `Intent`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import copysign, inf

from pid_thrust.piloting.layouts import AT_REST, USB, Layout, layouts_with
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
_PULL_TRIGGERS = "its layout is not known yet; pull both triggers once, or set `axes` and `buttons`"
_KEY_STICK = 0.5
_FIRST_REPEAT, _NEXT_REPEAT = 0.6, 0.2
"""In s. A terminal reports no release, so a key is let go when it fails to repeat."""


@dataclass(frozen=True)
class Intent:
    sticks: list[float] | None
    """None while the pilot is not in command."""
    requests: list[str]
    """Names from `Buttons`."""
    refusal: str = ""
    """Why the pad is not obeyed, and what to do about it."""


def shaped(value: float, deadzone: float, expo: float) -> float:
    """Zero within the deadzone, and from there smoothly up to ±1."""
    size = max(min(abs(value), 1.0) - deadzone, 0.0) / (1.0 - deadzone)
    return copysign((1.0 - expo) * size + expo * size**3, value)


class Gamepad:
    """Until it knows the pad's layout, or has seen its axes at rest, only the stop counts."""

    def __init__(self) -> None:
        self._shape: object = None
        self._held: set[str] | None = None
        self.layout: Layout | None = None
        self._accepted = self._centred = False

    def read(self, options: TeleopOptions, axes: Sequence[float], buttons: Sequence[int]) -> Intent:
        """Raises ValueError if the pad lacks an axis, or the dead-man button."""
        possible = self._identify(options, axes, buttons)
        options = self.layout.applied_to(options) if self.layout else options
        if options.buttons.dead_man >= len(buttons):
            raise ValueError(f"it has {len(buttons)} buttons; set buttons.dead_man to one of them")
        indices = asdict(options.buttons)
        held = {name for name, i in indices.items() if 0 <= i < len(buttons) and buttons[i]}
        # What is down when the pad is first heard was not pressed for us, but a stop always counts.
        before, self._held = held - {"stop"} if self._held is None else self._held, held
        requests = sorted(held - before - {"dead_man"})
        steering = "dead_man" in held and not held & {"stop", "disarm"}
        sticks = _sticks(options, axes) if steering else None
        if self.layout:
            return Intent(sticks, requests)

        # On an unknown pad, any axis may be a trigger that has not been touched yet.
        refusal = _PULL_TRIGGERS if len(possible) > 1 else _off_centre(options, axes)
        self._centred = not refusal or (self._centred and steering)
        self._accepted = self._accepted or self._centred
        if not self._accepted:
            return Intent(None, ["stop"] * ("stop" in requests), refusal)
        if steering and not self._centred:
            return Intent(None, requests, refusal)
        return Intent(sticks, requests)

    def _identify(
        self, options: TeleopOptions, axes: Sequence[float], buttons: Sequence[int]
    ) -> list[Layout]:
        """Returns the layouts that the pad may have. One whose `axes` the user has set has none."""
        if (shape := (len(axes), len(buttons), options.axes)) != self._shape:
            self._shape, self._held, self.layout = shape, None, None
            self._accepted = self._centred = False
        possible = layouts_with(len(axes), len(buttons)) if options.axes == USB.axes else []
        shown = (layout for layout in possible if layout.is_shown_by(axes, len(possible) == 1))
        self.layout = self.layout or next(shown, None)
        return possible


def _sticks(options: TeleopOptions, axes: Sequence[float]) -> list[float]:
    if max(options.axes) >= len(axes):
        raise ValueError(f"it has {len(axes)} axes; set `axes` to those, or to -1")
    values = [0.0 if i < 0 else as_number(f"axes[{i}]", axes[i]) for i in options.axes]
    pairs = zip(values, options.scales, strict=True)
    return [k * shaped(v, options.deadzone, options.expo) for v, k in pairs]


def _off_centre(options: TeleopOptions, axes: Sequence[float]) -> str:
    for i, scale in zip(options.axes, options.scales, strict=True):
        if scale and 0 <= i < len(axes) and not abs(axes[i]) <= max(options.deadzone, AT_REST):
            remedy = "centre the sticks, or set `axes` to axes that rest at 0"
            return f"its layout is not known, and axes[{i}] is {axes[i]:.2g}; {remedy}"
    return ""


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
