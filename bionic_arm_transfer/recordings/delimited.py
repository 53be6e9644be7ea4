"""Delimited text, however it was saved: the rows at its head as words, the rest as numbers."""

import csv
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from ..errors import InputError
from ..files import check_readable
from ..samples import Floats, Progress, ignore_progress
from . import digits

MAX_BYTES = 20 * 10**9
MAX_LINE = 100_000

_HEAD_LINES = 200
_BLOCK_CHARACTERS = 1 << 18
_BLOCK_VALUES = 1 << 20
_SEPARATORS = "\t;, "
_NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?")

log = logging.getLogger(__name__)


class Row(NamedTuple):
    """The cells of one line, without quotes and surrounding spaces."""

    line: int
    cells: list[str]

    @property
    def words(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]

    @property
    def width(self) -> int:
        """The number of cells up to the last that is not empty."""
        return max((column + 1 for column, cell in enumerate(self.cells) if cell), default=0)

    @property
    def is_numbers(self) -> bool:
        """Whether it looks like a row of data."""
        return sum(map(is_number, self.cells)) >= max(2, len(self.values) / 2)

    @property
    def values(self) -> list[str]:
        """The cells that are neither empty nor a word for "no value"."""
        return [cell for cell in self.words if cell.casefold() not in digits.NO_VALUE_WORDS]

    def cell(self, column: int) -> str:
        """Return a cell, which is empty beyond the row's end."""
        return self.cells[column] if column < len(self.cells) else ""


class Numbers(NamedTuple):
    """Rows of numbers, (rows, columns) with NaN for an empty cell, and each row's line."""

    values: Floats
    lines: digits.Integers


def is_number(cell: str) -> bool:
    """Return whether a cell is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


def open_text(path: Path) -> TextIO:
    """Open a text file. Bytes that are not UTF-8, as in a header's folder name, do no harm."""
    return path.open(encoding="utf-8-sig", errors="replace")


class DelimitedText:
    """A text file of cells, or the lines ``first`` to ``last`` of one.

    Attributes:
        path: The file.
        separator: Tab, semicolon, comma or space.
        head: The first rows that hold anything.
    """

    def __init__(self, path: Path, first: int = 1, last: int | None = None) -> None:
        check_readable(path, MAX_BYTES)
        self.path = path
        self._last = last
        with open_text(path) as file:
            lines = list(islice(islice(self._lines(file), first - 1, last), _HEAD_LINES))
        self.separator = _find_separator(lines)
        rows = (Row(first + at, _split(line, self.separator)) for at, line in enumerate(lines))
        self.head = [row for row in rows if row.words]
        if not self.head:
            raise InputError(f"{path} is empty.")

    def error(self, line: int, problem: str) -> InputError:
        """Return the error for a problem on one line."""
        return InputError(f"{self.path}, line {line}: {problem}")

    def numbers(
        self,
        start: int,
        columns: Sequence[int],
        width: int,
        short_widths: Collection[int] = (),
        progress: Progress = ignore_progress,
    ) -> Iterator[Numbers]:
        """Yield blocks of the numbers in some columns. Empty rows are skipped.

        Args:
            start: The first line of data.
            columns: The wanted columns, from 0, each once. The others may hold anything.
            width: The number of cells in a row, which empty cells may follow.
            short_widths: Where else a row may end, for formats that leave out its empty end.
            progress: Told the fraction of the file that is read.
        """
        slots = np.full(width, -1)
        slots[list(columns)] = range(len(columns))
        marks: dict[int, int] = {}
        found = False
        for line, text in self._blocks(start, _BLOCK_VALUES // len(columns), progress):
            rows = _read(text, self.separator, slots, len(columns))
            rows.lines[:] += line
            if _is_cut_off(text, rows, width, line):
                log.warning("%s ends in the middle of line %d.", self.path, rows.lines[-1])
                rows = digits.Rows._make(part[:-1] for part in rows)
            self._check_widths(rows, width, short_widths)
            self._check_cells(rows, columns, text, line)
            self._check_marks(rows, marks)
            if len(rows.lines):
                found = True
                yield Numbers(rows.values, rows.lines)
        if not found:
            raise InputError(f"{self.path} has a header but no rows of data.")

    def _lines(self, file: TextIO) -> Iterator[str]:
        while line := file.readline(MAX_LINE):
            if "\0" in line:
                raise InputError(f"{self.path} is not UTF-8 text. If it is UTF-16, save it anew.")
            if len(line) == MAX_LINE:
                raise InputError(f"{self.path} has a line of {MAX_LINE} characters or more.")
            yield line

    def _blocks(self, line: int, most: int, progress: Progress) -> Iterator[tuple[int, bytes]]:
        """Yield texts of at most ``most`` whole lines, each with the number of its first."""
        size = self.path.stat().st_size
        with open_text(self.path) as file:
            lines = self._lines(file)
            next(islice(lines, line - 1, line - 1), None)
            while text := (file.read(_BLOCK_CHARACTERS) + next(lines, "")).encode():
                while text:
                    room = most if self._last is None else min(most, self._last + 1 - line)
                    if room <= 0:
                        return
                    count = _count_newlines(text)
                    rest = text.split(b"\n", room)[-1] if count >= room else b""
                    yield line, text[: len(text) - len(rest)]
                    line, text = line + min(count, room), rest
                progress(file.buffer.tell() / size)

    def _check_widths(self, rows: digits.Rows, width: int, short_widths: Collection[int]) -> None:
        for row in np.flatnonzero((rows.cells < width) | (rows.filled > width)):
            if rows.filled[row] > width:
                count = rows.filled[row]
                hint = " Do commas also stand inside numbers?" * (self.separator == ",")
            elif self.separator == " ":
                count = rows.cells[row]
                hint = " Spaces cannot show which are missing: use tabs, or write NaN."
            elif rows.filled[row] not in short_widths:
                count, hint = rows.cells[row], ""
            else:
                continue
            raise self.error(rows.lines[row], f"expected {width} cells, found {count}.{hint}")

    def _check_cells(
        self, rows: digits.Rows, columns: Sequence[int], text: bytes, line: int
    ) -> None:
        wrong = np.isinf(rows.values)
        if wrong.any():
            row, slot = np.argwhere(wrong)[0]
            cells = _split(text.decode().split("\n")[rows.lines[row] - line], self.separator)
            cell = Row(line, cells).cell(columns[slot])
            raise self.error(
                rows.lines[row],
                f"{cell[:40]!r} in column {columns[slot] + 1} is not a plain number like -1234.5.",
            )

    def _check_marks(self, rows: digits.Rows, first_lines: dict[int, int]) -> None:
        for mark in (digits.WROTE_POINT, digits.WROTE_COMMA):
            for line in rows.lines[rows.marks & mark > 0][:1]:
                first_lines.setdefault(mark, line)
        if len(first_lines) > 1:
            raise self.error(
                first_lines[digits.WROTE_COMMA],
                f"a number has a comma, but on line {first_lines[digits.WROTE_POINT]} one has a "
                "point. Use one decimal mark, and no thousands separator.",
            )


def write_delimited(
    path: Path, head: Iterable[Sequence[object]], rows: Floats, separator: str, decimals: int
) -> None:
    """Write rows of words, then rows of numbers with NaN as an empty cell."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(head)
        file.flush()
        step = max(1, _BLOCK_VALUES // digits.LONGEST_NUMBER // rows.shape[1])
        text = np.empty(step * rows.shape[1] * digits.LONGEST_NUMBER, np.uint8)
        for start in range(0, len(rows), step):
            block = np.array(rows[start : start + step], np.float64, order="C")
            size = digits.write_rows(block, ord(separator), decimals, text)
            file.buffer.write(text[:size].tobytes())


def _count_newlines(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == digits.NEWLINE))


def _read(text: bytes, separator: str, slots: digits.Integers, wanted: int) -> digits.Rows:
    if separator == " ":
        text = text.replace(b"\t", b" ")
    if not text.endswith(b"\n"):
        text += b"\n"
    most = _count_newlines(text)
    rows = digits.Rows(np.empty((most, wanted)), *np.empty((4, most), np.int64))
    count = digits.read_rows(np.frombuffer(text, np.uint8), ord(separator), slots, rows)
    return digits.Rows._make(part[:count] for part in rows)


def _is_cut_off(text: bytes, rows: digits.Rows, width: int, line: int) -> bool:
    """Return whether the last row lacks both cells and its line end."""
    if text.endswith(b"\n") or not len(rows.lines):
        return False
    return rows.lines[-1] == line + _count_newlines(text) and rows.cells[-1] < width


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    line = line[:MAX_LINE].replace("\0", "?")
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _find_separator(lines: Sequence[str]) -> str:
    """Return the separator that makes the last lines rows of numbers."""
    sample = [line[:1000] for line in lines if line.strip(_SEPARATORS + '"\n')][-20:]
    rows = {
        separator: sum(Row(0, _split(line, separator)).is_numbers for line in sample)
        for separator in _SEPARATORS
        if any(separator in line for line in sample)
    }
    # Decimal commas and the spaces in a title also split a line, so the order breaks near ties.
    return next((key for key, count in rows.items() if 2 * count >= max(rows.values())), ",")
