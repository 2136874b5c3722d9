"""The network between the estimator and the controller."""

from collections import deque
from typing import Generic, TypeVar

import numpy as np

from pid_thrust.config.plant import LinkOptions

Message = TypeVar("Message")


class Link(Generic[Message]):
    """Exponentially distributed delays, and losses in bursts by a two-state Markov chain (Gilbert,
    1960). Messages keep their order, and the receiver keeps only the newest, as at depth 1.

    The first message is neither lost nor late, so that a run can be armed at its first step.
    """

    def __init__(self, options: LinkOptions, random: np.random.Generator) -> None:
        self._options, self._random = options, random
        self._under_way: deque[tuple[float, Message]] = deque()
        self._losing = self._started = False
        self.down_until = 0.0

    def send(self, t: float, message: Message) -> None:
        options, random = self._options, self._random
        if self._started and options.loss and random.random() * options.burst < 1.0:
            self._losing = random.random() < options.loss
        late = random.exponential(options.jitter) if self._started and options.jitter else 0.0
        self._started = True
        if not self._losing and t >= self.down_until:
            self._under_way.append((t + late, message))

    def receive(self, t: float) -> Message | None:
        newest = None
        while self._under_way and self._under_way[0][0] <= t:
            _, newest = self._under_way.popleft()
        return newest
