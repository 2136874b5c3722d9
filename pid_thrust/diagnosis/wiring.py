"""Is each thruster wired as its file says? Judges the thruster test by weighted least squares."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pid_thrust.diagnosis.grey_box import GreyBox
from pid_thrust.diagnosis.windows import Sampler
from pid_thrust.model.model import Model
from pid_thrust.records import Estimate, Feedback
from pid_thrust.signals import Array

_WINDOW = 0.05
"""In s."""
_MODEL_ERROR = 0.15
"""The standard deviation of a felt wrench, as a share of a typical thruster's on each axis."""
_FAINT, _WEAKEST, _STRONGEST = 0.15, 0.4, 3.0
"""Gains: the most that counts as no answer, and the range of a thruster that works."""
_DECISIVE = 10.0
"""The difference in chi-squared by which one explanation must beat another."""
_ALIKE = 0.75
"""The cosine that a likeness needs."""
_UPRIGHT = 0.3
"""A thruster with this much of its force along z can be defeated by the surface or the floor."""
_HELD = np.array([0.0, 0.0, 1.0, 1.0, 1.0, 0.0])
"""The axes that those hold: heave, roll and pitch."""
_NOT_JUDGED = "the thruster test is over; it can only be judged afloat, with odometry"


class Response(NamedTuple):
    """To one thruster's run, per newton of command."""

    wrench: Array
    variance: Array
    """Infinite on an axis that was not measured."""
    sign: float
    """Of the command."""


class Match(NamedTuple):
    """The explanations of a response that are as good as its best."""

    forward: list[int]
    reverse: list[int]
    """The thrusters whose wrench it may be, and those whose wrench it may be the reverse of."""
    silent: bool
    """Whether it may be no response at all."""


class WiringCheck:
    """Compares what was felt while each thruster ran with what was felt just before."""

    def __init__(self, model: Model) -> None:
        self._model, self._box, self._sampler = model, GreyBox(model), Sampler(model, _WINDOW)
        self._rows: dict[tuple[int, str], list[Array]] = defaultdict(list)
        """For each window: the felt wrench, the axes that were measured, the force, the time."""

    def record(self, estimate: Estimate, feedback: Feedback, index: int, phase: str) -> None:
        if window := self._sampler.update(estimate, feedback, urgent=True):
            start, end = window.start, window.end
            prediction = self._box.predict(window, self._box.nominal)
            unexplained = (end.twist - start.twist) / window.duration - prediction.acceleration
            felt = window.matrix @ window.forces + np.linalg.solve(prediction.mobility, unexplained)
            row = np.r_[felt, start.measured * end.measured, window.forces[index], window.duration]
            self._rows[index, phase].append(row)

    def judge(self, matrix: Array) -> tuple[dict[str, str], str]:
        """The faults by thruster name, and the result in a sentence."""
        names = self._model.vehicle.thruster_names
        trials = [(self._rows[i, "rest"], self._rows[i, "run"]) for i in range(len(names))]
        if self._model.dynamics.flies or any(len(rows) < 2 for trial in trials for rows in trial):
            return {}, _NOT_JUDGED
        # Noise, waves and what is left of the last run also show between rests, and within one.
        within = np.mean([_halves_apart(rest) ** 2 for rest, _ in trials], axis=0)
        unrest = np.maximum(within, 2 * np.var([_mean(rest)[_FELT] for rest, _ in trials], axis=0))
        responses = {
            i: self._response(rest, run, unrest)
            for i, (rest, run) in enumerate(trials)
            if run[-1][_FORCE] and matrix[:, i].any()
        }
        verdicts = judge_wiring(responses, matrix, names)
        faults = {name: fault for name, fault in verdicts.items() if fault}
        summary = f"the thruster test found {len(faults) or 'no'} faults"
        if unclear := [name for name, fault in verdicts.items() if fault is None]:
            remedy = "repeat it in still water, clear of the surface, or raise health.test_thrust"
            summary += f", but could not tell for {', '.join(unclear)}; {remedy}"
        return faults, summary

    def _response(self, rest: list[Array], run: list[Array], unrest: Array) -> Response:
        force, measured = _mean(run)[_FORCE], _mean(rest + run)[_MEASURED] > 0.9
        variance = np.maximum(unrest, _halves_apart(run) ** 2) / force**2
        wrench = (_mean(run) - _mean(rest))[_FELT] / force
        return Response(wrench, np.where(measured, variance, np.inf), np.sign(force))


_FELT, _MEASURED, _FORCE, _DURATION = slice(0, 6), slice(6, 12), 12, 13


def _mean(rows: list[Array]) -> Array:
    return np.average(rows, axis=0, weights=[row[_DURATION] for row in rows])


def _halves_apart(rows: list[Array]) -> Array:
    """Half the difference between the wrenches felt in the first and the second half."""
    return (_mean(rows[: len(rows) // 2]) - _mean(rows[len(rows) // 2 :]))[_FELT] / 2


def judge_wiring(
    responses: dict[int, Response], matrix: Array, names: Sequence[str]
) -> dict[str, str | None]:
    """By name: what is wrong with a thruster, empty if nothing is, and None if it cannot tell."""
    matches = {i: _match(response, matrix) for i, response in responses.items()}
    upright = np.abs(matrix[2]) > _UPRIGHT * np.linalg.norm(matrix[:3], axis=0)
    free_ways = {
        np.sign(responses[i].wrench[2] * responses[i].sign)
        for i, (forward, reverse, silent) in matches.items()
        if not silent and forward + reverse and upright[forward + reverse].all()
    }
    # Until the vehicle has been seen to go up, or down, something may be holding it that way.
    ways = {i: np.sign(matrix[2, i] * responses[i].sign) for i in responses if upright[i]}
    held = {i for i, way in ways.items() if way not in free_ways}
    for i in (responses.keys() - ways.keys()) | held if held else ():
        variance = responses[i].variance + (_HELD * matrix[:, i]) ** 2
        matches[i] = _match(responses[i]._replace(variance=variance), matrix)
    right = {i for i, match in matches.items() if i in match.forward and not match.silent}
    moved = any(not match.silent for match in matches.values())

    def verdict(i: int) -> str | None:
        (forward, reverse, silent), name = matches[i], names[i]
        others = [names[j] for j in forward if j not in right and j != i]
        others += [f"{names[j]} reversed" for j in reverse if j not in right and j != i]
        if i in forward:
            return None if silent or i in reverse else ""
        if silent and (forward or reverse or i in held or not moved):
            return None
        if silent:
            return f"{name} did not move the vehicle; check its power, or raise health.test_thrust"
        if i in reverse and i not in held:
            also = f", unless it is swapped with {' or '.join(others)}" if others else ""
            return f"{name} is reversed{also}; swap two of its wires, or flip its `reversed`"
        if others and i not in reverse:
            like = " or ".join(others)
            return f"{name} moved the vehicle like {like}; their channels are swapped"
        if held:
            return None
        return f"{name} moved the vehicle like none in the file; check its position and direction"

    return {names[i]: verdict(i) for i in responses}


def _match(response: Response, matrix: Array) -> Match:
    typical = np.sqrt((matrix**2).mean(axis=1))
    for part in (typical[:3], typical[3:]):  # An axis that none drives is still disturbed.
        part += _MODEL_ERROR * part.max()
    deviations = np.sqrt(response.variance + (_MODEL_ERROR * typical) ** 2 + 1e-30)
    felt, effects = response.wrench / deviations, np.hstack([matrix, -matrix]) / deviations[:, None]
    along, squares = felt @ effects, (effects**2).sum(axis=0) + 1e-30

    def misfits(least: float, most: float) -> Array:
        gains = np.clip(along / squares, least, most)
        return felt @ felt - 2 * gains * along + gains**2 * squares

    working, silent = misfits(_WEAKEST, _STRONGEST), misfits(0.0, _FAINT).min()
    enough = min(working.min(), silent) + _DECISIVE
    tolerable = (1 - _ALIKE**2) * (felt @ felt) + _DECISIVE
    forward, reverse = (working < min(enough, tolerable)).reshape(2, -1)
    found = np.flatnonzero(forward).tolist(), np.flatnonzero(reverse).tolist()
    return Match(*found, bool(silent < min(enough, tolerable)))
