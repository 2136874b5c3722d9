"""Thruster biasing, as in dynamic positioning.

A one-way azimuth thruster must turn half round to push back, so holding still in calm water keeps
it spinning. Two that lean on each other give any small force with a small turn.
"""

from collections.abc import Sequence
from math import exp

import numpy as np

from pid_thrust.config.hardware import Thruster
from pid_thrust.signals import Array

_MEMORY = 5.0
_ON, _OFF = 0.25, 0.5
"""As shares of the bias: a demand that lasts keeps the thrusters pointing one way by itself."""


class Bias:
    def __init__(self, thrusters: Sequence[Thruster], share: float) -> None:
        steered = [(i, t, t.steering) for i, t in enumerate(thrusters) if t.steering]
        chosen = [(k, i, t) for k, (i, t, s) in enumerate(steered) if s.wraps and t.min_force >= 0]
        self._columns = np.array([(i, len(thrusters) + k) for k, i, _ in chosen], int).reshape(
            -1, 2
        )
        self._size = share * min((t.strength for *_, t in chosen), default=0.0)
        self._mean = np.zeros(self._columns.shape)
        self._on, self._level = True, 0.0
        self._lean: Array | None = None

    def configure(self, span: Array, axes: list[int]) -> None:
        """Of the forces that cancel, take the nearest to each thruster's pushing outward."""
        self._lean = None
        if not self._size or not axes:
            return
        effect = span[:, self._columns]
        # The torque of one component is the lever along the other.
        levers = np.cross(effect[:3, :, 0], effect[:3, :, 1], axis=0)[..., None] * effect[3:]
        outward = levers.sum(axis=0)[:, ::-1] * [1.0, -1.0]
        rows = effect[axes].reshape(len(axes), -1)
        lean = outward - (np.linalg.pinv(rows, 1e-9) @ rows @ outward.ravel()).reshape(-1, 2)
        lean *= np.abs(effect).any(axis=0)
        most = np.linalg.norm(lean, axis=1).max()
        if most > 1e-3 * np.abs(outward).max():
            self._lean = lean * self._size / most

    def advance(self, parts: Array, dt: float) -> None:
        """Follow the demand: `parts` are the forces by component, without bias."""
        if self._lean is not None:
            share = 1 - exp(-dt / _MEMORY)
            self._mean += share * (parts[self._columns] - self._mean)
            demand = np.hypot(*self._mean.T).max() / self._size
            self._on = demand < (_OFF if self._on else _ON)
            self._level += min(3 * share, 1.0) * (self._on - self._level)

    def added_to(self, parts: Array) -> Array:
        if self._lean is None:
            return parts
        own = parts[self._columns]
        room = max(1 - np.hypot(*own.T).max() / (4 * self._size), 0.0)
        biased = parts.copy()
        biased[self._columns] = own + self._level * room * self._lean
        return biased
