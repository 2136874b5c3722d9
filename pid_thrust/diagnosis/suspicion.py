"""Which thruster's wrench looks like what has gone missing?"""

from collections import deque
from math import exp

import numpy as np

from pid_thrust.signals import Array

_ALIKE = 0.87
"""The cosine that a likeness needs."""
_NOTICEABLE = 0.03
"""Of a thruster's strength: with less than this missing, there is nothing to go on."""
_USUAL = 20.0
"""In s: after this long, what is missing counts as usual."""
_MEMORY, _GRACE = 30.0, 1.0
_MOST_MODEL_ERROR = 0.45


class Suspicion:
    """Also keeps the model's record. Wrenches are whitened: see `Observer.whitening`."""

    def __init__(self, axes: int, strengths: Array) -> None:
        self.axes, self._least = axes, _NOTICEABLE * strengths
        self._record, self._recorded = np.zeros((2, axes)), 0.0
        self._noise = 1e-3
        self.ordered = False
        """Whether thrust is now changing for a manoeuvre, which is what tries the model."""
        self.restart()

    def restart(self) -> None:
        self._rows: deque[Array] = deque(maxlen=5)
        self._lately: deque[tuple[float, Array]] = deque()
        self._usual: Array | None = None
        self.latest = np.zeros(self.axes)
        """What is missing beyond the usual."""

    @property
    def trusted(self) -> bool:
        """Whether quick changes of thrust have done what the model says, on every axis."""
        return bool(np.abs(self._record[0] / (self._record[1] + 1.0)).max() < _MOST_MODEL_ERROR)

    def accept(self) -> None:
        """What is missing now was found to be no thruster's doing."""
        self._usual = None

    def excuse(self) -> None:
        """What led up to a suspicion is not held against the model."""
        self._lately.clear()

    def suspects(
        self, now: float, dt: float, missing: Array, commanded: Array, forces: Array, effect: Array
    ) -> tuple[int, ...]:
        rows, axes = self._rows, self.axes
        rows.append(np.concatenate([missing, commanded, forces]))
        if len(rows) < 5:
            return ()
        # A second difference loses drag, tethers and all else that changes slowly.
        sudden = rows[4] - 2 * rows[2] + rows[0]
        size = self._keep_record(now, sudden[: 2 * axes].reshape(2, axes))
        usual = missing if self._usual is None else self._usual
        self._usual = usual + (missing - usual) * (dt / _USUAL)
        self.latest = missing - usual
        found: tuple[int, ...] = ()
        if size > 3 * self._noise:
            found = self._like(sudden[:axes], effect, forces, sudden[2 * axes :])
        if not found and self.latest.dot(self.latest) > self._noise + _NOTICEABLE**2:
            found = self._like(self.latest, effect, forces)
        return found

    def _like(self, gone: Array, effect: Array, *given: Array) -> tuple[int, ...]:
        squares, along = (effect * effect).sum(axis=0) + 1e-30, gone.dot(effect)
        (alike,) = np.nonzero(along * along > _ALIKE**2 * gone.dot(gone) * squares)
        found = []
        for i in alike.tolist():
            lost = float(along[i] / squares[i])
            if abs(lost) > self._least[i] and any(0.67 < force[i] / lost < 3.3 for force in given):
                found.append(i)
        return tuple(found)

    def _keep_record(self, now: float, change: Array) -> float:
        """Of the missing wrench and the commanded one. Returns the first's squared size."""
        missing, commanded = (change * change).sum(axis=1).tolist()
        # Feedback answers a push, or noise, with thrust that then seems to have been missed.
        if self.ordered and commanded > 4 * self._noise:
            self._lately.append((now, change * change[1] / commanded))
        self._noise += 0.03 * (min(missing, 3 * self._noise + 1e-5) - self._noise)
        while self._lately and self._lately[0][0] < now - _GRACE:
            then, products = self._lately.popleft()
            self._record = self._record * exp((self._recorded - then) / _MEMORY) + products
            self._recorded = then
        return float(missing)
