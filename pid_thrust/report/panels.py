"""A few plots of curves, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from matplotlib.figure import Figure

from pid_thrust.report.picture import save
from pid_thrust.signals import Array


@dataclass(frozen=True)
class Panel:
    title: str
    ylabel: str
    curves: Mapping[str, tuple[Array, Array]]
    """One that is named "target" is dashed."""
    xlabel: str = "time (s)"


def plot_panels(title: str, panels: Sequence[Panel], path: Path) -> None:
    columns = 3 if len(panels) in (3, 5, 6) else 2
    rows = ceil(len(panels) / columns)
    figure = Figure(figsize=(4.6 * columns, 0.4 + 3.2 * rows), layout="constrained")
    figure.suptitle(title)
    for i, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, i)
        for name, (x, y) in panel.curves.items():
            axes.plot(x, y, *["k--"] * (name == "target"), lw=1.1, label=name)
        axes.set(title=panel.title, xlabel=panel.xlabel, ylabel=panel.ylabel)
        axes.legend(fontsize="small")
        axes.grid(alpha=0.3)
    save(figure, path)
