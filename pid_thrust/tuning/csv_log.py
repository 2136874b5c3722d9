"""Read a log that is a table of text, however it was saved."""

import csv
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from pid_thrust.errors import ConfigError, Fault
from pid_thrust.tuning.log import Log, columns_of, sound_log
from pid_thrust.vehicle.kinds import shown
from pid_thrust.vehicle.text import encoding_of
from pid_thrust.vehicle.vehicle import Vehicle

_TITLE_ROWS = 30
_TIDY = str.maketrans({",": ".", "\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": None, "\0": None})


def read_csv(path: Path, vehicle: Vehicle) -> Log:
    with path.open("rb") as file:
        start = file.read(4096)
    # A character that is cut in two at the end must not hide that it is UTF-8.
    encoding = encoding_of(start[: start.rfind(b"\n") + 1] or start)
    wanted, numbers, dropped = columns_of(vehicle), array("d"), Counter[str]()
    with path.open(encoding=encoding, errors="replace") as lines:
        separator, header = _find_header(path, lines, wanted)
        pick = itemgetter(*(header.index(name) for name in wanted))
        for line in lines:
            cells = _split(line, separator)
            try:
                if any(cells[len(header) :]):
                    raise ValueError("its cells have slipped under the wrong names")
                numbers.extend(_numbers(pick(cells)))
            except (IndexError, ValueError):
                dropped["rows that could not be read"] += any(cells)
    return sound_log(str(path), vehicle, np.frombuffer(numbers).reshape(-1, len(wanted)), dropped)


def _numbers(cells: tuple[str, ...]) -> list[float]:
    try:
        return list(map(float, cells))
    except ValueError:
        return [float(cell.translate(_TIDY)) for cell in cells]


def _split(line: str, separator: str | None) -> list[str]:
    if '"' not in line:
        return line.rstrip("\r\n\x1a ").split(separator)
    try:
        return next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
    except csv.Error:
        return ["unreadable"]


def _find_header(
    path: Path, lines: Iterator[str], wanted: list[str]
) -> tuple[str | None, list[str]]:
    spelling, nearest = {name.lower(): name for name in wanted}, list[str]()
    for line in islice(lines, _TITLE_ROWS):
        for separator in (",", ";", "\t", "|", None):
            cells = [cell.strip() for cell in _split(line.lstrip("\ufeff#% "), separator)]
            header = [
                cell if cell in wanted else spelling.get(cell.lower(), cell) for cell in cells
            ]
            if twice := [
                name for name in wanted if header.count(name) > 1 and {*wanted} <= {*header}
            ]:
                raise ConfigError([Fault(str(path), f"has two columns {twice[0]}", "keep one")])
            if {*wanted} <= {*header}:
                return separator, header
            nearest = max(nearest, header, key=lambda row: len({*row} & {*wanted}))
    missing, there = (
        ", ".join(map(shown, names[:60]))
        for names in ([n for n in wanted if n not in nearest], nearest)
    )
    problem = f"has no column {missing}, but has {there or 'none that is known'}"
    raise ConfigError(
        [Fault(str(path), problem, "name them in a header row, as in the vehicle file")]
    )
