"""Plain tables: a row of column names above rows of numbers."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError, suggest
from ..files import atomic_path
from ..marker_sets import name_key
from ..samples import Floats, Progress, ignore_progress
from .delimited import DelimitedText, Row, is_number, write_delimited
from .digits import DECIMALS, Integers

_TIME_NAMES = ("time", "t", "seconds", "timestamp")
_SECONDS_PER_UNIT = {
    "": 1.0,
    "s": 1.0,
    "sec": 1.0,
    "seconds": 1.0,
    "ms": 1e-3,
    "us": 1e-6,
    "ns": 1e-9,
}
_UNIT_SUFFIX = re.compile(r"[(\[]([^()\[\]]*)[)\]]$|_(s|sec|ms|us|ns|m|cm|mm)$", re.IGNORECASE)


class Header(NamedTuple):
    """Where a table's parts are: the rows ``above`` and ``below`` its ``names``, then ``data``."""

    above: list[Row]
    names: Row
    below: list[Row]
    data: list[Row]

    @property
    def start(self) -> int:
        """The first line that may hold data."""
        return [self.names, *self.below][-1].line + 1

    def unit(self, column: int) -> str:
        """Return the unit that follows a column's name or stands below it, or ""."""
        below = self.below[-1].cell(column).strip("()[]") if self.below else ""
        return split_unit(self.names.cell(column))[1] or below


class Table(NamedTuple):
    """The named columns of numbers in a text file.

    Attributes:
        path: The file.
        columns: The names as written. Columns of words and columns with no name are left out.
        values: (rows, columns), NaN where a cell is empty.
        lines: Each row's line in the file.
        units: Each column's unit, from its name or a row of units, or "".
        preamble: The cells of the rows above the names.
    """

    path: Path
    columns: tuple[str, ...]
    values: Floats
    lines: Integers
    units: tuple[str, ...]
    preamble: list[list[str]]

    def index(self, name: str) -> int:  # type: ignore[override]
        """Return the column of a name, whatever its letter case and with or without its unit."""
        for names in (self.columns, [split_unit(column)[0] for column in self.columns]):
            found = [at for at, column in enumerate(names) if name_key(column) == name_key(name)]
            if len(found) > 1:
                raise InputError(f"{self.path} has {len(found)} columns named '{name}'.")
            if found:
                return found[0]
        raise InputError(f"{self.path} has no column '{name}'. {suggest(name, self.columns)}")

    def time_column(self) -> int:
        """Return the column that holds the time."""
        column = find_time_column(self.columns)
        return self.index("time") if column is None else column

    def times(self) -> Floats:
        """Return the time column in seconds, refusing one that does not always increase."""
        column = self.time_column()
        times = self.values[:, column] * seconds_per_unit(self.path, self.units[column])
        check_increasing(self.path, "time", times, self.lines)
        return times


def read_table(path: Path, progress: Progress = ignore_progress) -> Table:
    """Read a table, whatever its separator, decimal mark, title rows and empty rows.

    Raises:
        InputError: The file is not such a table; the message gives the line.
    """
    text = DelimitedText(path)
    header = find_header(text)
    names = header.names
    columns = [at for at, name in enumerate(names.cells) if name and not _holds_words(header, at)]
    if not columns:
        raise text.error(header.start, "expected a row of numbers.")
    blocks = list(text.numbers(header.start, columns, names.width, progress=progress))
    return Table(
        path,
        tuple(names.cells[column] for column in columns),
        np.concatenate([block.values for block in blocks]),
        np.concatenate([block.lines for block in blocks]),
        tuple(header.unit(column) for column in columns),
        [row.cells for row in header.above],
    )


def write_table(path: Path, columns: Sequence[str], rows: Floats) -> None:
    """Write a CSV file atomically: up to nine decimals, and NaN as an empty cell."""
    # A spreadsheet would run a name that starts like a formula.
    names = [f"'{name}" if name.startswith(tuple("=+-@\t\r")) else name for name in columns]
    with atomic_path(path) as temporary:
        write_delimited(temporary, [names], rows, ",", DECIMALS)


def find_header(text: DelimitedText) -> Header:
    """Find the names: the last row above the data that names a time, or else the widest."""
    rows = text.head
    numeric = [row.is_numbers for row in rows]
    end = next((at for at in range(len(rows)) if all(numeric[at : at + 3])), len(rows))
    worded = [at for at in range(end) if not numeric[at]]
    if not worded:
        raise text.error(rows[0].line, "expected a row of column names above the numbers.")
    timed = [at for at in worded if find_time_column(rows[at].cells) is not None]
    names = max(reversed(timed or worded), key=lambda at: len(rows[at].words))
    data = names + 1
    while data < min(end, names + 3) and not re.search(r"(^|\s)\W*\d", " ".join(rows[data].cells)):
        data += 1
    return Header(rows[:names], rows[names], rows[names + 1 : data], rows[data:])


def split_unit(name: str) -> tuple[str, str]:
    """Split a name such as "Time (s)" or "Elbow_x_mm" from its unit, which may be ""."""
    name = name.rstrip(": ")
    found = _UNIT_SUFFIX.search(name)
    return (name[: found.start()].strip(), found[1] or found[2] or "") if found else (name, "")


def find_time_column(names: Sequence[str]) -> int | None:
    """Return which of the names is that of the time, if any."""
    keys = [name_key(split_unit(name)[0]) for name in names]
    return next((keys.index(name) for name in _TIME_NAMES if name in keys), None)


def seconds_per_unit(path: Path, unit: str) -> float:
    """Return the length of a time column's unit."""
    if name_key(unit) not in _SECONDS_PER_UNIT:
        raise InputError(f"{path}: the time is in '{unit}'. Give it in s, ms, us or ns.")
    return _SECONDS_PER_UNIT[name_key(unit)]


def check_increasing(path: Path, what: str, values: Floats, lines: Integers) -> None:
    """Refuse a column of times or frame numbers that has a hole or does not always increase."""
    for row in np.flatnonzero(~(np.diff(values, prepend=-np.inf) > 0))[:1]:
        problem = "is missing"
        if not np.isnan(values[row]):
            problem = f"goes from {values[row - 1]:.15g} to {values[row]:.15g}; it must increase"
        raise InputError(f"{path}, line {lines[row]}: the {what} {problem}.")


def _holds_words(header: Header, column: int) -> bool:
    cells = Row(0, [row.cell(column) for row in header.data]).values
    return not any(map(is_number, cells)) and any(cell[0].isalpha() for cell in cells)
