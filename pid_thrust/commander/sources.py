"""Arbitration by priority between the sources of orders."""

from math import inf

from pid_thrust.config.options import CommandOptions

UNNAMED = ""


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

    def outranked(self, source: str, now: float) -> bool:
        return now <= self._until and self._ranks[self.last] < self._ranks[source]

    def hear(self, source: str, now: float) -> float:
        """Returns when an order that must be repeated runs out."""
        self.last, self.heard, self._until = source, now, now + self.timeouts[source]
        return self._until

    def step_down(self) -> None:
        self._until = -inf
