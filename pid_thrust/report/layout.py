"""A picture of a layout and its envelope."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pid_thrust.signals import AXES, Array
from pid_thrust.vehicle.vehicle import Vehicle

_MOST_NAMED = 16


def plot_layout(vehicle: Vehicle, envelope: Array, title: str, path: Path) -> None:
    figure = Figure(figsize=(12, 6.5), layout="constrained")
    figure.suptitle(title, parse_math=False)
    panels = figure.subplot_mosaic("AS;FT", height_ratios=[3, 1])
    hubs, ways = (
        np.array([getattr(t, key) for t in vehicle.thrusters]) for key in ("position", "direction")
    )
    size = max(np.abs(hubs).max(), 0.05)
    for key, (i, j), view in (("A", (0, 1), "from above"), ("S", (0, 2), "from the right")):
        axes = panels[key]
        for n, (thruster, hub, way) in enumerate(
            zip(vehicle.thrusters, hubs, 0.4 * size * ways, strict=True)
        ):
            axes.plot(hub[i], hub[j], "o", color=f"C{n}", label=f" {thruster.name}")
            axes.quiver(
                hub[i],
                hub[j],
                way[i],
                way[j],
                color=f"C{n}",
                angles="xy",
                scale_units="xy",
                scale=1,
                width=0.006,
            )
        axes.plot(
            *np.take(vehicle.body.center_of_mass, [i, j]), "k+", ms=12, label="centre of mass"
        )
        axes.set(title=view, xlabel="x (m)", ylabel=f"{'xyz'[j]} (m)", aspect="equal")
        axes.set(xlim=(-1.6 * size, 1.6 * size), ylim=(-1.5 * size, 1.5 * size))
        axes.grid(alpha=0.3)
    if len(hubs) <= _MOST_NAMED:
        panels["S"].legend(loc="center left", bbox_to_anchor=(1.02, 0.5), fontsize="small")
    for key, rows, unit in (("F", slice(0, 3), "N"), ("T", slice(3, 6), "N m")):
        low, high = np.nan_to_num(envelope[rows]).T
        panels[key].barh(AXES[rows], high - low, left=low)
        panels[key].axvline(0.0, color="k", lw=0.8)
        panels[key].set(xlabel=unit, ylim=(2.6, -0.6))
        panels[key].use_sticky_edges = False
    figure.savefig(path, dpi=100)
