"""Timing beside a peer, and Markdown tables."""

import platform
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from itertools import cycle
from time import perf_counter
from typing import Any

import numpy as np

from pid_thrust.signals import Array

_TURN = 0.02


def time_together(
    runs: Mapping[str, tuple[Callable[[Any], object], Sequence[Any]]],
) -> dict[str, Array]:
    """Each call's time in µs.

    The functions take turns of 20 ms, so that all see the same machine, until the slowest has been
    through its inputs. The others go on to and fro, so that a smooth sequence stays smooth.
    """
    times: dict[str, list[float]] = {name: [] for name in runs}
    feeds = {name: cycle([*inputs, *reversed(inputs)]) for name, (_, inputs) in runs.items()}
    while any(len(times[name]) < len(inputs) for name, (_, inputs) in runs.items()):
        for name, (function, _) in runs.items():
            end = perf_counter() + _TURN
            for value in feeds[name]:
                start = perf_counter()
                function(value)
                times[name].append((now := perf_counter()) - start)
                if now > end:
                    break
    return {name: 1e6 * np.array(values) for name, values in times.items()}


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def print_setting() -> None:
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "cvxpy", "daqp"))
    print(f"{platform.machine()}, Python {platform.python_version()}, {packages}\n")
