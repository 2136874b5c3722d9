"""What the mechanisms' demos share."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pid_thrust.cli.common import Result, Shown, table
from pid_thrust.report.panels import Panel, plot_panels

Figures = Mapping[str, Mapping[str, Any]]


def figures_text(rows: Figures, units: Mapping[str, str]) -> str:
    """A row for each case, and a column for each key of `units`."""

    def cell(value: Any, unit: str) -> str:
        if isinstance(value, int):
            return str(value)
        return "never" if value is None else f"{value:.3f} {unit}".strip()

    lines = [
        [name, *(cell(row[key], unit) for key, unit in units.items())] for name, row in rows.items()
    ]
    return table([["", *(key.replace("_", " ") for key in units)], *lines])


def shown(title: str, text: str, data: Mapping[str, Any], panels: Sequence[Panel]) -> Shown:
    return Result(f"{title}\n\n{text}", dict(data)), partial(plot_panels, title, panels)
