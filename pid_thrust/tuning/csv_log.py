"""Read a log that is a table of text, however it was saved."""

from collections import Counter
from pathlib import Path

import numpy as np

from pid_thrust.config.csv_table import CsvTable
from pid_thrust.config.kinds import shown
from pid_thrust.config.text import open_text
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.errors import ConfigError
from pid_thrust.sim.flight import DISTURBANCE, OUTSIDE, SAMPLE, columns_of, extra_columns
from pid_thrust.tuning.log import FEWEST_ROWS, Log, sound_log

_OF_USE = (DISTURBANCE, SAMPLE, OUTSIDE)
"""The groups of extra columns that are read, where a log has them."""


def read_csv(path: Path, vehicle: Vehicle) -> Log:
    wanted = columns_of(vehicle)
    spelling = {name.lower(): name for name in wanted}

    def named(titles: list[str]) -> list[str]:
        return [t if t in wanted else spelling.get(t.lower(), t) for t in titles]

    with open_text(path) as lines:
        table = CsvTable(str(path), lines, lambda row: {*wanted} <= {*named(row)}, "\ufeff#% ")
        if not (header := named(table.titles)):
            nearest = max([[], *map(named, table.tried)], key=lambda row: len({*row} & {*wanted}))
            missing = _listed([name for name in wanted if name not in nearest])
            problem = f"has no column {missing}, but has {_listed(nearest) or 'none that is known'}"
            table.refuse(None, problem, "name them in a header row, as in the vehicle file")
        if twice := [name for name in wanted if header.count(name) > 1]:
            table.refuse(table.line, f"has two columns {twice[0]}", "keep one")
        groups = [group for group in _OF_USE if {*extra_columns([group])} <= {*header}]
        columns = [header.index(name) for name in wanted + extra_columns(groups)]
        read = table.numbers(columns)
    rows = np.frombuffer(read.values).reshape(-1, len(columns))
    if len(rows) < FEWEST_ROWS <= read.unreadable:
        first = read.faults[0]
        problem = f"is the first of {read.unreadable} rows that could not be read: {first.problem}"
        raise ConfigError.at(first.place, problem, first.remedy)
    dropped = +Counter({"rows that could not be read": read.unreadable})
    return sound_log(
        str(path), vehicle, rows, dropped, groups, read.faults, lambda i: f"{path}:{read.lines[i]}"
    )


def _listed(names: list[str]) -> str:
    return ", ".join(map(shown, names[:60]))
