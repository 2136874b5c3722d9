"""Thrusters that are either on or off."""

import numpy as np

from pid_thrust.signals import Array


class Jets:
    """A first-order sigma-delta modulator: a jet fires when it owes over half a pulse's impulse."""

    def __init__(self, pulse: float, low: Array, high: Array) -> None:
        self._pulse, self._low, self._high = pulse, np.minimum(low, 0.0), np.maximum(high, 0.0)
        self._owed, self._firing = np.zeros(len(low)), np.zeros(len(low))
        self._left = 0.0

    def fire(self, dt: float, wanted: Array) -> Array:
        """The forces for the next `dt`."""
        if self._left < dt / 2:
            pulse = max(self._pulse, dt)
            self._left += pulse
            due = (self._owed / pulse + wanted) * (wanted != 0.0)
            self._firing = self._high * (due > self._high / 2) + self._low * (due < self._low / 2)
        self._left -= dt
        self._owed += (wanted - self._firing) * dt
        return self._firing
