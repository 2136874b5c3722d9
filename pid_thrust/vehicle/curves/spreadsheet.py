"""Columns of numbers out of a CSV file, however a spreadsheet or a logger saved it."""

import csv
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import inf, nan
from typing import NoReturn

from pid_thrust.errors import ConfigError, Fault
from pid_thrust.vehicle.kinds import shown

_CELL = re.compile(r"([+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?)(\D*)", re.ASCII)
_PLAIN = str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}", "--", " \t'\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_BLANKS = ("", "-", "--", "na", "n/a", "#n/a", "nan", "null", "none")
_LAST_HEADER_LINE = 100


@dataclass(frozen=True)
class Column:
    title: str
    """With the unit that stands under it, or after its numbers."""
    values: list[float]
    """NaN where a cell is blank."""


class Spreadsheet:
    """The table under the first line that `is_header` accepts. Raises ConfigError."""

    def __init__(
        self, text: str, source: str, is_header: Callable[[list[str]], bool], wanted: str
    ) -> None:
        self._source = source
        lines = text.replace("\0", "").split("\n")
        for number, line in enumerate(lines[:_LAST_HEADER_LINE], 1):
            splits = {mark: _split(line, mark) for mark in ";\t,|"}
            self._delimiter = max(splits, key=lambda mark: len(splits[mark]))
            if len(splits[self._delimiter]) == 1:
                self._delimiter = " "
            self.titles, self.line = _split(line, self._delimiter), number
            below = [_split(row, self._delimiter) for row in lines[number : number + 4]]
            if is_header(self.titles) and self._heads(below, is_header):
                break
        else:
            self.refuse(None, f"has no header line with {wanted}", "name the columns")
        rows = [(n, _split(line, self._delimiter)) for n, line in enumerate(lines, 1)][number:]
        rows = [(n, row) for n, row in rows if any(row) and not row[0].startswith("#")]
        if rows and not any(map(_is_number, rows[0][1])):
            units = [*rows.pop(0)[1], *[""] * len(self.titles)]
            self.titles = [
                f"{t} {unit}".strip() for t, unit in zip(self.titles, units, strict=False)
            ]
        self._rows = [(n, row) for n, row in rows if not _is_remark(row)]
        for line_number, row in self._rows:
            if any(row[len(self.titles) :]):
                problem = f"has {len(row)} cells under {len(self.titles)} titles"
                self.refuse(line_number, problem, "with decimal commas, separate cells by `;`")

    def columns(self, indices: Iterable[int]) -> list[Column]:
        parsed = [[self._cell(n, row, i) for n, row in self._rows] for i in indices]
        numbers = [(n, text) for column in parsed for n, text, _ in column if text]
        decimal = self._decimal_mark(numbers)
        columns = []
        for index, cells in zip(indices, parsed, strict=True):
            units = {unit.lower(): (n, unit) for n, text, unit in cells if text and unit}
            if len(units) > 1:
                (_, first), (line, second), *_ = units.values()
                self.refuse(line, f"has {shown(second)} after {shown(first)}", "use one unit")
            title = " ".join([self.titles[index], *(unit for _, unit in units.values())])
            columns.append(Column(title, [self._value(n, text, decimal) for n, text, _ in cells]))
        return columns

    def refuse(self, line: int | None, problem: str, remedy: str) -> NoReturn:
        place = self._source if line is None else f"{self._source}:{line}"
        raise ConfigError([Fault(place, problem, remedy)])

    @staticmethod
    def _heads(below: list[list[str]], is_header: Callable[[list[str]], bool]) -> bool:
        """A title such as "Thrust test, PWM sweep" has the real header under it."""
        return not any(map(is_header, below)) and any(map(_is_number, sum(below, [])))  # noqa: RUF017

    def _cell(self, line: int, row: list[str], index: int) -> tuple[int, str, str]:
        """The line, the number's text, and any unit after it."""
        text = row[index].translate(_PLAIN) if index < len(row) else ""
        if text.lower() in _BLANKS:
            return line, "", ""
        if text.startswith("(") and text.endswith(")"):
            text = f"-{text[1:-1]}"
        if not (found := _CELL.fullmatch(text)) or found[2] in ("-", "+"):
            problem = f"{shown(self.titles[index])} is {shown(row[index])}, not a number"
            self.refuse(line, problem, "mend the cell, or empty it")
        return line, found[1], found[2]

    def _decimal_mark(self, numbers: list[tuple[int, str]]) -> str:
        """1,500 can be read both ways, so the other cells decide."""
        seen: dict[str, tuple[int, str]] = {}
        for line, text in numbers:
            marks = [letter for letter in text if letter in ".,"]
            if marks and not _GROUPED.fullmatch(text) and marks.count(marks[-1]) == 1:
                seen.setdefault(marks[-1], (line, text))
        if len(seen) > 1:
            (_, first), (line, second) = seen.values()
            self.refuse(line, f"has {second} after {first}", "use one decimal mark throughout")
        doubtful = [(line, text) for line, text in numbers if _GROUPED.fullmatch(text)]
        if not seen and doubtful and (self._delimiter == ";" or "," in doubtful[0][1]):
            line, text = doubtful[0]
            problem = f"{text} may have a decimal mark or a thousands separator"
            self.refuse(line, problem, "save numbers with a decimal point, and cells split by `,`")
        return next(iter(seen), ".")

    def _value(self, line: int, text: str, decimal: str) -> float:
        whole, mark, fraction = text.partition(decimal)
        grouped = re.fullmatch(r"[+-]?\d{1,3}([.,]\d{3})+", whole)
        try:
            value = (
                float(
                    (re.sub("[.,]", "", whole) if grouped else whole) + "." * len(mark) + fraction
                )
                if text
                else nan
            )
        except ValueError:
            value = inf
        if abs(value) > 1e12:
            self.refuse(line, f"{shown(text)} is not a number that makes sense", "mend the cell")
        return value


def _split(line: str, delimiter: str) -> list[str]:
    try:
        row = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        row = [line]
    return [cell.strip() for cell in row] or [""]


def _is_number(cell: str) -> bool:
    return bool(_CELL.fullmatch(cell.translate(_PLAIN)))


def _is_remark(row: list[str]) -> bool:
    """A repeated header, a note, or a line of totals."""
    return not any(map(_is_number, row)) or bool(
        re.match(r"(?i)(grand )?(total|sum|average|mean|max|min)\b", row[0])
    )
