"""Gains that hold best over a spread of plants, within stated margins."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from pid_thrust.autopilot import Autopilot
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.model.gains import PidGains
from pid_thrust.signals import Array
from pid_thrust.sim.flight import Flight
from pid_thrust.tuning.margins import NAMES, Axis, axes_of
from pid_thrust.tuning.trial import tracking_error, trial

PHASE, GAIN = 45.0, 6.0
_SPREAD = ((1.0, 1.0, 1.0), (0.8, 1.3, 1.5), (1.25, 1.3, 1.5), (0.8, 0.7, 0.7))
"""Mass, lag and delay, over the file's."""
_PHASE_IN_SPREAD = 25.0
_BOLDNESS = (1.5, 1.15)
"""The most noise in the thrust, and stiffness, over the model's gains'. The best flight decides."""
_WORTH = 1.02
"""New gains must beat the file's by more than chance."""
_WORSE = 3.0
"""Margins may cost some tracking. With this many times the error, the linear model has misled."""
STEPS = len(_BOLDNESS) * (len(NAMES) + 1) + 1

Gains = dict[str, float]


@dataclass(frozen=True)
class Tuned:
    gains: Gains
    """By their keys in the vehicle file."""
    before: list[Flight]
    after: list[Flight]


def optimise(vehicle: Vehicle, advance: Callable[[], object] = lambda: None) -> Tuned:
    """`advance` is called `STEPS` times. It starts from the model's gains, not from the file's."""
    before = trial(vehicle)
    advance()
    plain = vehicle.overlaid({key: None for key in vehicle.values() if key.startswith("gains.")})
    axes = axes_of(Autopilot(plain.overlaid({"tuning.aggressiveness": 1.0})))
    leaned_on = {axis.tilt.name for axis in axes if axis.tilt}
    candidates = []
    if all(_shortfall(axis) <= 0.0 for axis in axes_of(Autopilot(vehicle))):
        candidates.append(Tuned({}, before, before))
    for boldness in _BOLDNESS:
        done: dict[str, Axis] = {}
        for name in NAMES[::-1]:  # Attitude first, since travel may go through it.
            for axis in (axis for axis in axes if axis.name == name):
                through = replace(axis, tilt=axis.tilt and done[axis.tilt.name])
                done[name] = _best(through, axis, boldness, name in leaned_on)
            advance()
        gains = {key: value for axis in done.values() for key, value in keyed(axis).items()}
        gains["tuning.aggressiveness"] = 1.0
        candidates.append(Tuned(gains, before, trial(vehicle.overlaid(gains))))
        advance()
    best = min(candidates, key=lambda one: _error(one.after) * (_WORTH if one.gains else 1.0))
    return best if _error(best.after) < _WORSE * _error(before) else Tuned({}, before, before)


def keyed(axis: Axis) -> Gains:
    outer, inner = ("position", "velocity") if axis.name in "xyz" else ("attitude", "rate")
    return {
        f"gains.{loop}.{axis.name}.{key}": float(f"{getattr(gains, key):.4g}")
        for loop, gains, keys in (
            (outer, axis.outer, ("kp", "ki", "kd")),
            (inner, axis.inner, ("kp", "ki", "kd", "derivative_filter")),
        )
        for key in keys
    }


def _error(flights: list[Flight]) -> float:
    return sum(map(tracking_error, flights))


def _shortfall(axis: Axis) -> float:
    """By how much it misses its margins, as a share; at most 0 if it has them."""
    margins = axis.margins()
    return max(1 - margins.phase / PHASE, 1 - margins.gain / GAIN)


def _best(axis: Axis, model: Axis, boldness: float, leaned_on: bool) -> Axis:
    if not axis.outer.kp:
        return axis
    noise, stiffness = boldness * model.jitter(), boldness * _stiffness(model)

    def changed(logs: Array) -> Axis:
        outer, kp, ki, lead, smoothing = np.exp(logs).tolist()
        return replace(axis, outer=PidGains(outer), inner=PidGains(kp, ki, kp * lead, smoothing))

    def cost(logs: Array) -> float:
        tried = changed(logs)
        plants = [tried.off_by(*factors) for factors in _SPREAD]
        misses = (
            _shortfall(tried) + 0.01,
            1 - min(plant.margins().phase for plant in plants[1:3]) / _PHASE_IN_SPREAD,
            tried.jitter() / noise - 1,
            _stiffness(tried) / stiffness - 1,
            1 - tried.inner.derivative_filter / (0.3 * tried.delay),
            tried.inner.derivative_filter * model.inner.kp - 1,
            # A push cannot tell the outer gain from the integral's. Travel can: 1 / kp is its lag.
            leaned_on * (1 - tried.outer.kp / model.outer.kp),
        )
        wander = np.mean([plant.wander() for plant in plants])
        return float(np.log(wander) + 30 * sum(max(miss, 0.0) for miss in misses))

    inner, brief = axis.inner, 0.5 * axis.delay
    lead = max(inner.kd / inner.kp, brief)
    best = np.log([axis.outer.kp, inner.kp, inner.ki, lead, max(inner.derivative_filter, brief)])
    for size in (-0.3, 0.15):
        options = {"initial_simplex": best + size * np.eye(6, 5), "maxfev": 220}
        best = minimize(cost, best, method="Nelder-Mead", options=options).x
    for _ in range(60):  # Slower loops always have the margins in the end.
        if _shortfall(changed(best)) < -0.002:
            break
        best = best - 0.05 * np.array([1.5, 1, 2.5, 0, 0])
    return changed(best)


def _stiffness(axis: Axis) -> float:
    return axis.inner.kp * axis.outer.kp + axis.inner.ki
