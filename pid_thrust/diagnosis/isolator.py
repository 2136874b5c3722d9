"""Fault isolation by directional residuals: whose wrench looks like the one that is missing?"""

from collections import deque
from math import exp

import numpy as np

from pid_thrust.signals import Array

_ALIKE = 0.87
"""The cosine that a likeness needs."""
_NOTICEABLE = 0.03
"""Of a thruster's strength: a smaller residual gives nothing to go on."""
_LEAST_FORCE, _MOST_FORCE = 0.67, 3.3
"""A suspect's command over the force that it seems to have lost."""
_USUAL = 20.0
"""In s: the time constant with which a residual comes to count as usual."""
_MEMORY, _GRACE = 30.0, 1.0
"""In s: how long the model's errors are remembered, and how long before they count."""
_MOST_MODEL_ERROR = 0.45
_NOISE_GAIN = 0.03
"""Per window, of the estimate of the residual's variance."""


class FaultIsolator:
    """The residual is the commanded wrench less the felt one, whitened: see `whitening`.

    The isolator also tracks how well the model has been explaining the motion.
    """

    def __init__(self, axes: int, strengths: Array) -> None:
        self.axes, self._least = axes, _NOTICEABLE * strengths
        self._record, self._recorded = np.zeros((2, axes)), 0.0
        self._noise = 1e-3
        self.manoeuvring = False
        """Whether thrust is now changing for a manoeuvre, which is what tries the model."""
        self.restart()

    def restart(self) -> None:
        self._rows: deque[Array] = deque(maxlen=5)
        self._lately: deque[tuple[float, Array]] = deque()
        self._usual: Array | None = None
        self.unusual = np.zeros(self.axes)
        """The residual, less its usual part."""

    @property
    def trusted(self) -> bool:
        """Whether quick changes of thrust have done what the model says, on every axis."""
        return bool(np.abs(self._record[0] / (self._record[1] + 1.0)).max() < _MOST_MODEL_ERROR)

    def accept(self) -> None:
        """The present residual was found to be no thruster's doing."""
        self._usual = None

    def excuse(self) -> None:
        """What led up to a suspicion is not held against the model."""
        self._lately.clear()

    def suspects(
        self, now: float, dt: float, residual: Array, commanded: Array, forces: Array, effect: Array
    ) -> tuple[int, ...]:
        rows, axes = self._rows, self.axes
        rows.append(np.concatenate([residual, commanded, forces]))
        if len(rows) < 5:
            return ()
        # A second difference loses drag, tethers and all else that changes slowly.
        sudden = rows[4] - 2 * rows[2] + rows[0]
        size = self._keep_record(now, sudden[: 2 * axes].reshape(2, axes))
        usual = residual if self._usual is None else self._usual
        self._usual = usual + (residual - usual) * (dt / _USUAL)
        self.unusual = residual - usual
        found: tuple[int, ...] = ()
        if size > 3 * self._noise:
            found = self._like(sudden[:axes], effect, forces, sudden[2 * axes :])
        if not found and self.unusual.dot(self.unusual) > self._noise + _NOTICEABLE**2:
            found = self._like(self.unusual, effect, forces)
        return found

    def _like(self, gone: Array, effect: Array, *given: Array) -> tuple[int, ...]:
        squares, along = (effect * effect).sum(axis=0) + 1e-30, gone.dot(effect)
        (alike,) = np.nonzero(along * along > _ALIKE**2 * gone.dot(gone) * squares)
        found = []
        for i in alike.tolist():
            lost = float(along[i] / squares[i])
            if abs(lost) > self._least[i] and any(
                _LEAST_FORCE < force[i] / lost < _MOST_FORCE for force in given
            ):
                found.append(i)
        return tuple(found)

    def _keep_record(self, now: float, change: Array) -> float:
        """Of the residual and the commanded one. Returns the first's squared size."""
        residual, commanded = (change * change).sum(axis=1).tolist()
        # Feedback answers a push, or noise, with thrust that then seems to have been missed.
        if self.manoeuvring and commanded > 4 * self._noise:
            self._lately.append((now, change * change[1] / commanded))
        self._noise += _NOISE_GAIN * (min(residual, 3 * self._noise + 1e-5) - self._noise)
        while self._lately and self._lately[0][0] < now - _GRACE:
            then, products = self._lately.popleft()
            self._record = self._record * exp((self._recorded - then) / _MEMORY) + products
            self._recorded = then
        return float(residual)
