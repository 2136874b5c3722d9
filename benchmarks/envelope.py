"""Draw the wrenches that each allocator meets."""

import sys

import numpy as np
import peers
from allocation import ours, to_the_edge
from matplotlib.figure import Figure

from pid_thrust import Vehicle
from pid_thrust.signals import AXES, Array

_PANELS: tuple[tuple[str, str, dict[str, object], tuple[int, int]], ...] = (
    ("BlueROV2 Heavy", "bluerov2_heavy", {}, (0, 5)),
    (
        "with a thruster at half strength",
        "bluerov2_heavy",
        {"thrusters.front_left": {"min_force": -20.0, "max_force": 25.7}},
        (0, 1),
    ),
    ("Astrobee: twelve one-way nozzles", "astrobee", {}, (0, 1)),
)
_UNITS = ("N",) * 3 + ("N m",) * 3


def reached(allocate: peers.Allocate, effect: Array, edge: Array) -> Array:
    """The last point on the way to `edge` that is met within 0.1%."""
    low, high = 0.0, 1.0
    for _ in range(12):
        share = (low + high) / 2
        error = np.linalg.norm(effect @ allocate(share * edge) - share * edge)
        met = error < 1e-3 * share * np.linalg.norm(edge)
        low, high = (share, high) if met else (low, share)
    return low * edge


def main() -> None:
    figure = Figure(figsize=(11, 4.1), layout="constrained")
    around = np.linspace(0, 2 * np.pi, 361)
    for axes, (title, name, overlay, pair) in zip(figure.subplots(1, 3), _PANELS, strict=True):
        vehicle, ways = Vehicle.load(name, overlay), np.zeros((len(around), 6))
        effect = peers.layout_of(vehicle)[0]
        ways[:, pair] = np.column_stack([np.cos(around), np.sin(around)])
        edges = to_the_edge(vehicle, ways * np.linalg.norm(effect, axis=1))
        for label, make in (
            ("pid_thrust", ours),
            ("pseudo-inverse, clipped", peers.pseudo_inverse),
        ):
            allocate = make(vehicle)
            outline = np.array([reached(allocate, effect, edge) for edge in edges])[:, pair]
            axes.fill(*outline.T, label=label)
        if not outline.any():
            axes.plot(0, 0, "o", color="C1")
        x, y = (f"{AXES[axis]} ({_UNITS[axis]})" for axis in pair)
        axes.set(xlabel=x, ylabel=y, title=title)
    figure.suptitle("Wrenches that are met, with the other four axes at zero")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "envelope.png", dpi=90)


if __name__ == "__main__":
    main()
