"""The autopilot's parameters that must match before anything is sent. They are only ever read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, isfinite
from typing import Any

from pid_thrust.bridges.mavlink.link import Link

_ASK_EVERY, _REFRESH = 0.5, 10.0
_AT_ONCE = 10
"""ArduPilot queues 20 requests, and drops the rest."""
_TRIES = 4


@dataclass(frozen=True)
class Setting:
    names: tuple[str, ...]
    """Its names in different versions of the firmware."""
    fits: Callable[[float], bool]
    remedy: str
    optional: bool = False
    """Whether a firmware may lack it."""


def equal(name: str, value: float, why: str) -> Setting:
    return Setting((name,), lambda x: x == value, f"set it to {value:g}, {why}")


class Settings:
    def __init__(self, link: Link, wanted: Sequence[Setting]) -> None:
        self._link, self._wanted = link, wanted
        self.forget()

    def forget(self) -> None:
        self.values: dict[str, float] = {}
        self._tries = {name: 0 for setting in self._wanted for name in setting.names}
        self._asked, self._stale = -inf, list[str]()
        self._refreshed = inf
        self.problem = self._judge()
        """Empty once all are known to match."""

    def take(self, message: Any) -> None:
        if message.param_id in self._tries and isfinite(message.param_value):
            self.values[message.param_id] = message.param_value
            self.problem = self._judge()

    def ask(self, now: float) -> None:
        """For those that are missing, and now and then for all, since a user may change one."""
        if now - self._asked < _ASK_EVERY:
            return
        self._asked, self._refreshed = now, min(self._refreshed, now)
        if now - self._refreshed > _REFRESH:
            self._refreshed, self._stale = now, [*self._tries]
        self.problem = self._judge()
        missing = [name for s in self._wanted if self._open(s) for name in s.names]
        names = [*sorted(missing, key=self._tries.__getitem__), *self._stale][:_AT_ONCE]
        self._stale = [name for name in self._stale if name not in names]
        link = self._link
        for name in names:
            self._tries[name] += 1
            link.send.param_request_read_send(link.system, link.component, name.encode(), -1)

    def _open(self, setting: Setting) -> bool:
        given_up = setting.optional and self._tries[setting.names[0]] >= _TRIES
        return not (given_up or self.values.keys() & {*setting.names})

    def _judge(self) -> str:
        wrong = [
            f"its {name} is {self.values[name]:g}; {setting.remedy}"
            for setting in self._wanted
            for name in setting.names
            if name in self.values and not setting.fits(self.values[name])
        ]
        missing = [" or ".join(setting.names) for setting in self._wanted if self._open(setting)]
        return ". ".join(wrong[:4]) or (f"it has not yet told its {missing[0]}" if missing else "")
