"""Is a thruster wired as its file says?"""

from collections.abc import Sequence

import numpy as np

from pid_thrust.signals import Array

_ALIKE, _FAINT = 0.75, 0.25
_WORDS = (("backward", "forward"), ("right", "left"), ("down", "up"))


def describe_push(force: Array) -> str:
    large = np.abs(force) > 0.3 * np.abs(force).max()
    words = [pair[int(part > 0.0)] for pair, part in zip(_WORDS, force, strict=True)]
    return " and ".join(np.compress(large, words)) or "nowhere"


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
    fits = np.abs(alike) > best - 0.05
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
