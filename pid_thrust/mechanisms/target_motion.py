"""The velocity and the acceleration of a target that is only given as one value after another."""

from collections import deque
from math import exp, inf, sqrt
from statistics import fmean, median_low

from pid_thrust.geometry import ZERO, Vector

_JERK = 3.0
"""In m/s³ or rad/s³: that of an ordinary move. The filter weighs the jitter against it."""
_RECENT = 15
"""In readings. A jump or a corner spoils too few of these to move their median."""
_SPEEDING_UP = 3.0
"""From rest, a steady acceleration makes one step this many times the last. More is a jump."""
_SIGMAS = 5.0
"""Times the jitter: a step that noise may make, and that the next one will take back."""
_STANDSTILL = 0.25
"""In s: a target that stays the same for longer is no slow stream, and has stopped."""


class TargetMotion:
    """A fading-memory g-h-k filter, whose memory grows with the jitter that it measures.

    A clean target is differentiated at once, and a noisy one is smoothed. It takes two readings to
    make a velocity, so a jump makes none. Readings may come less often than the steps.
    """

    def __init__(self) -> None:
        self._jitters: deque[float] = deque([0.0], _RECENT)
        self._waits: deque[int] = deque([1], _RECENT)
        """The steps from each reading to the next."""
        self._age, self._steps = 0.0, 0
        self._stop()

    def _stop(self) -> None:
        self._offset = self._velocity = self._acceleration = self._slope = self._bend = ZERO

    def update(self, dt: float, moved: Vector) -> tuple[Vector, Vector]:
        """The velocity and the acceleration, for a target that has `moved` in the last `dt`."""
        self._age, self._steps = self._age + dt, self._steps + 1
        if self._age > _STANDSTILL:
            self._stop()
            self._jitters.append(0.0)
        if any(moved) and self._age > 0.0:
            if self._age <= _STANDSTILL:
                self._waits.append(self._steps)
            # A stream keeps its own time, which the steps only sample.
            self._read(self._age / self._steps * fmean(self._waits), moved)
            self._age, self._steps = 0.0, 0
        if self._steps >= 2 * max(self._waits) - min(self._waits):  # A reading is overdue.
            return ZERO, ZERO
        return self._velocity + self._acceleration * self._age, self._acceleration

    def _read(self, dt: float, moved: Vector) -> None:
        before, self._slope = self._slope, moved / dt
        bend, self._bend = self._bend, self._slope - before
        jitter = median_low(self._jitters)
        # White noise has 20 times its variance in its third differences.
        self._jitters.append((self._bend - bend).norm() * dt / sqrt(20))
        memory = exp(-dt * ((_JERK / jitter) ** (1 / 3) if jitter else inf))
        # Steps of noise mostly turn back. Those of a move agree, before a corner or after it.
        agreed = sqrt(max(before.dot(before - bend), before.dot(self._slope), 0.0))
        moved = moved.limited(_SPEEDING_UP * min(agreed, before.norm()) * dt + _SIGMAS * jitter)
        velocity, acceleration = self._velocity, self._acceleration
        residual = self._offset + moved - (velocity + acceleration * (dt / 2)) * dt
        h, k = 1.5 * (1 - memory) ** 2 * (1 + memory), (1 - memory) ** 3
        self._offset = residual * memory**3
        self._velocity = velocity + acceleration * dt + residual * (h / dt)
        self._acceleration = acceleration + residual * (k / dt**2)
