"""Is a thruster wired as its file says?"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pid_thrust.diagnosis.observer import Window, whitening
from pid_thrust.model.model import Model
from pid_thrust.signals import Array, Motion
from pid_thrust.vehicle.layout import wrench_matrix

_ALIKE, _AS_ALIKE = 0.75, 0.05
"""The cosine that a likeness needs, and the difference in it that cannot be told."""
_FAINT = 0.25
"""Of the expected wrench."""


class WiringCheck:
    """Compares what was felt while each thruster ran with what was felt just before."""

    def __init__(self) -> None:
        self.started = False
        self._windows: dict[tuple[int, str], list[Window]] = defaultdict(list)

    def record(self, index: int, phase: str, window: Window) -> None:
        self._windows[index, phase].append(window)

    def faults(self, model: Model, motion: Motion) -> dict[str, str] | None:
        """By thruster name. None if the test cannot be judged."""
        thrusters, names, faults = model.vehicle.thrusters, model.vehicle.thruster_names, {}
        weights, angles = whitening(model, motion), [thruster.rest_angle for thruster in thrusters]
        effect = weights @ wrench_matrix(thrusters, model.dynamics.center_of_mass, angles)
        for i, name in enumerate(names):
            rest = [window.felt for window in self._windows[i, "rest"]]
            run = [window.felt for window in self._windows[i, "run"]]
            if model.dynamics.flies or not (rest and run):
                return None
            if force := self._windows[i, "run"][-1].forces[i]:
                felt = weights @ (np.mean(run, axis=0) - np.mean(rest, axis=0)) / force
                faults[name] = judge_wiring(i, felt, effect, names)
        return {name: fault for name, fault in faults.items() if fault}


def judge_wiring(index: int, felt: Array, effect: Array, names: Sequence[str]) -> str:
    """What is wrong with a thruster whose newton had the wrench `felt`; empty if nothing is.

    `effect` has a column for what each thruster's newton should have done.
    """
    sizes, size, name = np.linalg.norm(effect, axis=0) + 1e-30, np.linalg.norm(felt), names[index]
    if size < _FAINT * sizes[index]:
        return f"{name} did not move the vehicle; check its power, or raise health.test_thrust"
    alike = felt @ effect / sizes / size
    best = np.abs(alike).max()
    if best < _ALIKE:
        return f"{name} moved the vehicle like none in the file; check its position and direction"
    fits = np.abs(alike) > best - _AS_ALIKE
    if fits[index] and alike[index] > 0.0:
        return ""
    others = [
        other + " reversed" * bool(alike[i] < 0.0)
        for i, other in enumerate(names)
        if fits[i] and i != index
    ]
    if fits[index]:
        also = f", unless it is swapped with {' or '.join(others)}" if others else ""
        return f"{name} is reversed{also}; swap two of its wires, or flip its `reversed`"
    return f"{name} moved the vehicle like {' or '.join(others)}; their channels are swapped"
