"""Active fault diagnosis: dither the suspect thruster, and see whether the vehicle answers.

A push or a tether can look just like a dead thruster, but does not keep time with a dither.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from pid_thrust.geometry import clamp
from pid_thrust.model.model import Model
from pid_thrust.signals import AXES, Array, Numbers

_WINDOWS_PER_BEAT = 3
_FEWEST_BEATS, _MOST_BEATS = 6, 12
_DITHER, _NUDGE = 0.1, 0.8
"""Of the thruster's strength; and of the dither's wrench."""
_MAKE_UP = 0.5
"""Of the residual, in each window."""
_ALIKE, _ROUGHLY_ALIKE = 0.93, 0.75
"""The cosine within which the residual must look like a thruster's wrench."""
_LEAST_LOSS, _MOST_LOSS = 0.3, 1.5
_FULL_SWING, _LEAST_WEIGHT, _FEWEST_SWINGS = 0.6, 0.15, 2.5
"""A swing weighs as its square, in dithers, up to the first. A verdict needs the other two."""
_SIGMAS = 3.0
_STUCK = 0.35
"""Of a thruster's wrench. Where less than this was felt, the vehicle may be stuck."""


@dataclass(frozen=True)
class Verdict:
    """With no `culprits` nothing was found. With several, they cannot be told apart."""

    culprits: tuple[int, ...] = ()
    loss: float = 0.0


class Probe:
    """On alternate beats it holds the suspect above and below its share of the wrench, and the
    allocator makes that up with the others where it can. It also nudges the wrench another way:
    what a floor or a wrong mass swallows then includes the nudge, and is like no one thruster."""

    def __init__(
        self, suspect: int, model: Model, effect: Array, whitening: Array, strict: bool
    ) -> None:
        """A verdict that is only to be reported need not be `strict`."""
        ways = [way[1:] for way in model.capability.ways]
        self._one_way = [axis for axis in range(3) if ways.count(AXES[axis]) == 1]
        """A push along these could never be taken back, so they get none that was not asked for."""
        self._alike = _ALIKE if strict else _ROUGHLY_ALIKE
        low, high = model.force_limits[:, suspect].tolist()
        self.suspect, self._dither = suspect, min(_DITHER * max(-low, high), (high - low) / 2)
        self._room = (low + self._dither, high - self._dither)
        self._share = np.linalg.pinv(effect, rcond=1e-3)[suspect] @ whitening
        own = effect[:, suspect]
        across = np.where(own < 0.0, -1.0, 1.0) * (-1.0) ** np.arange(len(own))
        across -= own * (across @ own) / (own @ own)
        across *= _NUDGE * self._dither * np.linalg.norm(own) / max(np.linalg.norm(across), 1e-6)
        self._across, self._unwhitening = across, np.linalg.pinv(whitening)
        self._made_up, self._nudge = np.zeros(len(own)), self._unwhitening @ across
        self._enough = np.abs(self._nudge) + np.abs(self._unwhitening @ own) * self._dither
        self._windows: list[Array] = []
        self._beats: list[Array] = []

    def disturb(self, wrench: Numbers) -> tuple[Array, tuple[int, float, float]]:
        """The wrench to allocate in place of this one, and the range to keep the suspect in."""
        if any(abs(wrench[axis]) < self._enough[axis] for axis in self._one_way):
            return np.array(wrench), (self.suspect, -inf, inf)
        request = self._nudge + wrench
        share = clamp(float(self._share.dot(request)), *self._room)
        if len(self._beats) % 2:
            return request, (self.suspect, share + self._dither, inf)
        return request, (self.suspect, -inf, share - self._dither)

    def update(
        self, residual: Array, forces: Array, effect: Array, unusual: Array
    ) -> Verdict | None:
        """`residual` is the commanded wrench less the felt one, and `unusual` the part of it that
        is new. None asks for more."""
        self._windows.append(np.concatenate([residual, forces]))
        verdict = None
        if len(self._windows) == _WINDOWS_PER_BEAT:
            self._beats.append(np.mean(self._windows[1:], axis=0))
            self._windows = []
            if len(self._beats) >= _FEWEST_BEATS:
                swings = np.diff(self._beats, 2, axis=0) / 2
                verdict = self._judge(
                    swings[:, : len(residual)], swings[:, len(residual) :], effect
                )
        # Whatever the cause, the residual is made up meanwhile, without waiting for the PIDs.
        own = effect[:, self.suspect]
        self._made_up += _MAKE_UP * (own * (unusual @ own) / (own @ own) - self._made_up)
        self._nudge = self._unwhitening @ (self._made_up + self._across * (-1) ** len(self._beats))
        return verdict or (Verdict() if len(self._beats) >= _MOST_BEATS else None)

    def _judge(self, residual: Array, forces: Array, effect: Array) -> Verdict | None:
        """Each row is a swing: a second difference of beats, in which slow changes cancel."""
        sizes = np.linalg.norm(effect, axis=0) + 1e-30
        # No swing outweighs a full dither, so that one knock cannot decide.
        swings = np.abs(forces) * sizes / (self._dither * sizes[self.suspect])
        weights = np.minimum(swings, _FULL_SWING) ** 2
        total = weights.sum(axis=0) + 1e-30
        count = total**2 / ((weights**2).sum(axis=0) + 1e-30)
        dithered = (total > _LEAST_WEIGHT) & (count > _FEWEST_SWINGS)
        if not dithered[self.suspect]:
            return None
        per_newton = weights / total / np.where(forces, forces, inf)
        lacking = per_newton.T @ residual
        loss = (lacking * effect.T).sum(axis=1) / sizes**2
        alike = loss * sizes / (np.linalg.norm(lacking, axis=1) + 1e-30)
        scatter = (residual @ effect / sizes**2 - loss * forces) * per_newton
        doubt = _SIGMAS * np.linalg.norm(scatter, axis=0)
        felt = np.linalg.norm(per_newton.T @ forces @ effect.T - lacking, axis=1) > _STUCK * sizes
        lossy = (loss - doubt > _LEAST_LOSS) & (loss < _MOST_LOSS)
        guilty = dithered & felt & lossy & (alike > self._alike)
        if not guilty.any():
            cleared = loss[self.suspect] + doubt[self.suspect] < _LEAST_LOSS
            others = dithered & (alike > _ROUGHLY_ALIKE) & (loss > _LEAST_LOSS)
            return Verdict() if cleared and not others.any() else None
        best = int((alike * guilty).argmax())
        twins = np.abs(effect[:, best] @ effect) / sizes / sizes[best] > _ALIKE
        rivals = twins & dithered & (loss + doubt > _LEAST_LOSS) & (loss - doubt < _MOST_LOSS)
        return Verdict(tuple(np.flatnonzero(rivals).tolist()), float(loss[best]))
