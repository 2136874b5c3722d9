"""Arbitration between the sources of orders: by priority, and against mere repetition."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from pid_thrust.config.options import CommandOptions
from pid_thrust.goals import GOAL, LAND, STICKS, STREAMS, WRENCH, Order

UNNAMED = ""
_PAUSE = 5.0
"""In s. After a longer silence, a source that says the same again is giving a new order."""


class _Run(NamedTuple):
    """Messages of one kind from one source, each of which repeats the one before."""

    last: Order
    heard: float
    repeated: bool = False
    overruled: str = ""
    until_reversed: bool = False


class Sources:
    """A source is in command from each order until its timeout, unless a higher one speaks."""

    def __init__(self, options: CommandOptions) -> None:
        timeouts = options.timeouts or [options.timeout] * len(options.sources)
        self.timeouts = dict(zip(options.sources, timeouts, strict=True))
        self.timeouts[UNNAMED] = options.timeout
        self._ranks = {name: rank for rank, name in enumerate(self.timeouts)}
        self.last, self.heard = UNNAMED, -inf
        """Whose order stands, and since when."""
        self._until = -inf
        self._runs: dict[tuple[str, frozenset[str]], _Run] = {}

    def objection(self, source: str, order: Order, now: float) -> str:
        """Why the source may not give this order, if it may not. Notes whether it is a repeat."""
        run = self._runs.get((source, order.parts))
        if run and now - run.heard <= _PAUSE and _repeats(run, order):
            run = run._replace(last=run.last if run.overruled else order, heard=now, repeated=True)
        else:
            run = _Run(order, now)
        self._runs[source, order.parts] = run
        if now <= self._until and self._ranks[self.last] < self._ranks[source]:
            return f"{self.last} is in command"
        return run.overruled and f"it repeats an order that {run.overruled}; give another"

    def hear(self, source: str, order: Order, now: float) -> float:
        """The order was accepted. Returns when it runs out, if it must be repeated."""
        if order.mode:
            self.forgive()
        if order.kind not in STREAMS:
            self._overrule(
                f"{source} has overruled",
                lambda name, run: (
                    self._ranks[name] > self._ranks[source] and _undoes(run.last, order)
                ),
            )
        if order.parts:
            self.last, self.heard, self._until = source, now, now + self.timeouts[source]
        return self._until

    def overrule_goals(self, by: str) -> None:
        """A planner that keeps sending its goal must not thereby clear an alarm."""
        self._overrule(by, lambda _, run: run.repeated and run.last.kind == GOAL)

    def overrule_pushes(self, by: str) -> None:
        """Sticks or a wrench that push on, or let it drift, would keep tripping the alarm."""
        self._overrule(by, lambda _, run: run.last.kind in (STICKS, WRENCH), until_reversed=True)

    def step_down(self) -> None:
        self._until = -inf

    def forgive(self) -> None:
        self._overrule("", lambda _, run: bool(run.overruled))

    def _overrule(
        self, by: str, which: Callable[[str, _Run], bool], until_reversed: bool = False
    ) -> None:
        for key, run in self._runs.items():
            if which(key[0], run):
                self._runs[key] = run._replace(overruled=by, until_reversed=until_reversed)


def _repeats(run: _Run, order: Order) -> bool:
    """A stream repeats itself by going on, whatever its values."""
    if run.until_reversed:
        along = sum(a * b for a, b in zip(run.last.push, order.push, strict=True))
        return along > 0.0 or not any(order.push)
    return order.kind in STREAMS or order.resembles(run.last)


def _undoes(later: Order, order: Order) -> bool:
    if order.kind == LAND or (order.mode and later.mode not in (None, order.mode)):
        return True
    return bool(order.parts) and (later.kind in STREAMS or bool(later.parts & order.parts))
