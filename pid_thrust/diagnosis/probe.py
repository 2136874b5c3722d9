"""Active fault diagnosis: dither the suspect thruster, and see whether the vehicle answers.

A push or a tether can look just like a dead thruster, but does not keep time with a dither.
"""

from math import ceil, inf

import numpy as np

from pid_thrust.diagnosis.windows import Window, window_length
from pid_thrust.geometry import clamp
from pid_thrust.model.model import Model
from pid_thrust.signals import AXES, Array, Numbers
from pid_thrust.vehicle.layout import arms

_LEAST_DITHER, _MOST_DITHER, _GROWTH = 0.1, 0.25, 0.05
"""Of a thruster's strength. The dither grows by the last in each cycle that does not decide."""
_AUDIBLE = 5.0
"""In standard deviations of the noise: how far a quarter of a cycle should change the twist."""
_LONGEST_BEAT = 4
"""In windows: the most that a quarter of a cycle may be stretched for that."""
_INDISPENSABLE = 0.9
"""The leverage above which the other thrusters cannot stand in for one."""
_PULSE = 0.6
"""Of a thruster's limit: past the half at which an on/off jet fires."""
_PARALLEL = 0.1
"""Two cosines this near each other count as equal."""


def witness_of(index: int, model: Model, matrix: Array) -> int | None:
    """The nearest of the working thrusters that push most nearly along this one's line.

    Whatever keeps a sound thruster from moving the vehicle, be it air, the floor or a load, does
    much the same to its witness.
    """
    lengths = np.linalg.norm(matrix[:3], axis=0)
    others = [i for i in np.flatnonzero(lengths).tolist() if i != index]
    if not others or not lengths[index]:
        return None
    cosines = np.abs(matrix[:3, index] @ matrix[:3, others]) / lengths[index] / lengths[others]
    places = np.array([thruster.position for thruster in model.vehicle.thrusters])
    distances = np.linalg.norm(places[others] - places[index], axis=1)
    return others[int(np.where(cosines > cosines.max() - _PARALLEL, distances, inf).argmin())]


class Probe:
    """Holds one thruster above and below its share of the wrench, in a square wave, and the
    allocator makes that up with the others where it can. A quarter of a cycle later the wrench of
    its witness is added and taken off in the same way.

    Saturated thrusters cannot add that wrench, so the two may change places for a cycle.

    If the probe will be brief and the others can stand in for the suspect, its share is zero. A
    real failure then stops upsetting the vehicle at once, well before the verdict.
    """

    def __init__(self, suspect: int, model: Model, window: Window) -> None:
        self._model, self.suspect, self._windows = model, suspect, 0
        ways = [way[1:] for way in model.capability.ways]
        self._one_way = [axis for axis in range(3) if ways.count(AXES[axis]) == 1]
        """A push along these could never be taken back, so they get none that was not asked for."""
        self._strengths = np.abs(model.force_limits).max(axis=0)
        wrench = window.matrix[:, suspect] * self._strengths[suspect]
        step = wrench / model.dynamics.per_axis * window_length(model) * window.end.measured
        wanted = _AUDIBLE / max(float(np.linalg.norm(step / window.end.noise)), 1e-9)
        self._size = clamp(wanted, _LEAST_DITHER, _MOST_DITHER)
        self._beat = min(ceil(wanted / _MOST_DITHER), _LONGEST_BEAT)
        self._pulse_left = 0
        self.hold(suspect, witness_of(suspect, model, window.matrix), window.matrix)

    @property
    def cycles(self) -> float:
        """How many have been completed."""
        return self._windows / (4 * self._beat)

    @property
    def pulsing(self) -> bool:
        """Whether a pulse is under way, or has yet to show."""
        return self._pulse_left > 0

    def advance(self) -> None:
        """A window has closed."""
        if self.pulsing:
            self._pulse_left -= 1
        else:
            self._windows += 1

    def hold(self, held: int, other: int | None, matrix: Array) -> None:
        """Choose the two thrusters for the cycle that begins."""
        model, wrenches = self._model, matrix * self._strengths
        self._held, (self._low, self._high) = held, model.force_limits[:, held].tolist()
        size = min(self._size + _GROWTH * self.cycles, _MOST_DITHER)
        self._dither = min(size * float(self._strengths[held]), (self._high - self._low) / 2)
        self._nudge = np.zeros(6) if other is None else size * wrenches[:, other]
        self._own, self._enough = matrix[:, held], abs(self._nudge) + size * abs(wrenches[:, held])
        levers = arms(model.vehicle.thrusters, model.dynamics.center_of_mass)
        scales = np.eye(6)[list(model.capability.driven)] / levers
        self._share = np.linalg.pinv(scales @ matrix, rcond=1e-3)[held] @ scales
        if held == self.suspect and self._beat == 1 and self._share @ self._own < _INDISPENSABLE:
            self._share = np.zeros(6)

    def pulse(self, suspect: int, matrix: Array) -> None:
        """Break off the dither, and run this thruster hard with nothing made up for it.

        That costs a dead thruster nothing, and shows up one that only ignores small commands.
        """
        self.suspect, self._pulse_left = suspect, self._beat + 1
        self.hold(suspect, witness_of(suspect, self._model, matrix), matrix)

    def disturb(self, wrench: Numbers) -> tuple[Array, tuple[int, float, float]]:
        """The wrench to allocate in place of this one, and the range to keep a thruster in."""
        if any(abs(wrench[axis]) < self._enough[axis] for axis in self._one_way):
            return np.array(wrench), (self._held, -inf, inf)
        low, high, dither = self._low, self._high, self._dither
        force = share = clamp(float(self._share.dot(wrench)), low, high)
        if not self.pulsing:
            quarter = self._windows // self._beat % 4
            force = clamp(share, low + dither, high - dither) + (dither if quarter < 2 else -dither)
            added = self._nudge if quarter in (0, 3) else -self._nudge
        else:
            if self._pulse_left > 1:
                backward = share < 0.0 or high <= 0.0
                force = min(share, _PULSE * low) if backward else max(share, _PULSE * high)
            added = self._own * (force - share)
        return added + wrench, (self._held, force, force)
