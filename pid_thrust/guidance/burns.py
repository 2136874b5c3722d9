"""A rest-seeking plan for a body on a plane, whose thrust both pushes and turns it.

The method is successive convexification (Mao, Szmuk and Acikmese, 2016), with one iteration in each
call. Plane vectors are complex numbers.
"""

from cmath import phase
from contextlib import suppress
from math import copysign, pi
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from pid_thrust.geometry import wrap
from pid_thrust.signals import Array

_INTERVALS = 24
_TAPER = 0.25
"""Of the duration: over about this time thrust fades out, and its errors with it."""
_EXACT = 300.0
"""The weight of a miss at the end, over that of the thrust which would make it up."""
_AT_REST = 10.0
"""The weight of a velocity that is left, which carries the body on, over that of an offset."""
_TRUST = 1.2
"""Of distance over duration squared: a change of heading is charged as if it swung this much more
thrust than it does, which keeps a step small where there is none."""


class Flight(NamedTuple):
    """Relative to the goal."""

    place: complex
    velocity: complex
    heading: float
    rate: float


class BurnPlan:
    """The least squared thrust that brings the body to rest at the origin in a given time.

    Thrust is a mix of `pushes` in the body frame, each with its angular acceleration in `spins`.
    No share is negative. For a gimbal those are the two ends of its travel.
    """

    def __init__(
        self, pushes: Array, spins: Array, start: Flight, duration: float, length: float, guess: int
    ) -> None:
        """A miss of `length` is as bad as one of a radian."""
        self._pushes, self._spins, self._length, self._duration = pushes, spins, length, duration
        self._spans = np.full(_INTERVALS, duration / _INTERVALS)
        self._shares = np.zeros((_INTERVALS, len(pushes)))
        self._headings = _first_guess(start, duration, guess)
        self._distance = abs(start.place) + length
        self.miss = np.inf
        """Where the plan ends, from the origin, counting its last velocity."""

    @property
    def left(self) -> float:
        return float(self._spans.sum())

    @property
    def peak(self) -> float:
        """The greatest sum of the shares."""
        return float(self._shares.sum(axis=1).max())

    @property
    def now(self) -> tuple[complex, float]:
        """The acceleration in the body frame, and the angular one."""
        return complex(self._shares[0] @ self._pushes), float(self._shares[0] @ self._spins)

    def advance(self, dt: float) -> None:
        """An interval that has passed is made up for by splitting the longest one."""
        self._spans[0] -= dt
        while self._spans[0] <= 0.0 < self.left:
            self._spans[1] += self._spans[0]
            kept = np.arange(1, _INTERVALS)
            longest = kept[::-1][self._spans[:0:-1].argmax()]
            self._spans[longest] /= 2
            order = np.sort(np.append(kept, longest))
            self._spans, self._shares = self._spans[order], self._shares[order]
            self._headings = self._headings[order]

    def stretch(self, factor: float) -> None:
        """With no weight and no drag, the same path may be flown at any pace."""
        self._spans *= factor
        self._shares /= factor**2
        self._duration *= factor

    def improve(self, start: Flight) -> None:
        """One step of Gauss-Newton, as non-negative least squares."""
        spans, duration = self._spans, self._duration
        times = spans.cumsum() - spans / 2
        to_go = self.left - times

        # The headings are linear in the shares: coasting + turning @ shares.
        laps = round((self._headings[0] - start.heading) / (2 * pi))
        coasting = start.heading + 2 * pi * laps + start.rate * times
        turning = np.tril(times[:, None] - times) * spans + np.diag(spans**2 / 8)
        turning = np.kron(turning, self._spins)

        # The last place and velocity, adrift + ends @ accelerations, are linearised in those.
        carried = _AT_REST * duration
        adrift = np.array([start.place + start.velocity * self.left, carried * start.velocity])
        ends = np.array([to_go * spans, carried * spans])
        by_heading = 1j * ends * self._accelerations
        direct = (ends * np.exp(1j * self._headings))[:, :, None] * self._pushes
        by_share = direct.reshape(2, -1) + by_heading @ turning
        wanted = -adrift - by_heading @ (coasting - self._headings)

        exact, spun = _EXACT / duration**1.5, self._length * duration
        effort = np.sqrt(spans * (1 + (_TAPER * duration / to_go) ** 2))
        trust = effort * (np.abs(self._accelerations) + _TRUST * self._distance / duration**2)
        terms = [
            (exact * by_share.real, exact * wanted.real),
            (exact * by_share.imag, exact * wanted.imag),
            (exact * spun * np.kron(spans, self._spins), [-exact * spun * start.rate]),
            (np.diag(np.kron(effort, np.abs(self._pushes))), np.zeros(self._shares.size)),
            (trust[:, None] * turning, trust * (self._headings - coasting)),
        ]
        rows, goals = zip(*terms, strict=True)
        with suppress(RuntimeError):  # Out of iterations: the last plan stands.
            shares, _ = nnls(np.vstack(rows), np.concatenate(goals), maxiter=30 * self._shares.size)
            self._shares = shares.reshape(_INTERVALS, -1)
            self._headings = coasting + turning @ shares
        self.miss = float(np.linalg.norm(adrift + ends @ self._accelerations))

    @property
    def _accelerations(self) -> Array:
        """In the world frame, for each interval."""
        return np.asarray(self._shares @ self._pushes * np.exp(1j * self._headings))


def _first_guess(start: Flight, duration: float, guess: int) -> Array:
    """The headings of a point mass's first and last thrust, with time to turn to each.

    Each later `guess` takes one of the two turns, or both, the other way round.
    """
    place, velocity = start.place / duration, start.velocity
    turn = wrap(phase(-6 * place - 4 * velocity) - start.heading)
    turn -= copysign(2 * pi, turn) * (guess % 2)
    first, onward = start.heading + turn, copysign(pi - 0.1, turn) * (-1) ** (guess // 2)
    last = first + onward + wrap(phase(6 * place + 2 * velocity) - first - onward)
    shares = (np.arange(_INTERVALS) + 0.5) / _INTERVALS
    return np.interp(shares, [0, 0.25, 0.35, 0.7], [start.heading, first, first, last])
