"""What the text formats share once their headers are read: columns of markers, and a clock."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..samples import Floats, MarkerTrack, Progress
from .capture import Capture
from .delimited import DelimitedText, Row, is_number
from .digits import Integers
from .table import check_increasing

# Exports round or cut their time column to as few as two decimals.
_TIME_ROUNDING = 0.0101

log = logging.getLogger(__name__)

Marker = tuple[str, Sequence[int]]


@dataclass(frozen=True)
class TextLayout:
    """Where a text export keeps what.

    Attributes:
        text: The file.
        start: The first line that may hold data.
        width: The number of cells in a row.
        markers: Each marker's name and its X, Y and Z columns.
        frame: The column of frame numbers, if there is one.
        time: The column of times, if there is one.
        seconds: The length of that column's unit.
        rate: Frames a second, if the header says. A file has this or a time column.
        frames: The number of frames, if the header says.
    """

    text: DelimitedText
    start: int
    width: int
    markers: Sequence[Marker]
    frame: int | None = None
    time: int | None = None
    seconds: float = 1.0
    rate: float | None = None
    frames: float | None = None

    def capture(self, format: str, unit: str, up: str = "") -> Capture:
        """Return the file behind the common interface."""
        return Capture(format, [name for name, _ in self.markers], self._read, unit, up)

    def _read(self, indices: Sequence[int], progress: Progress) -> MarkerTrack:
        clocks = [column for column in (self.frame, self.time) if column is not None]
        columns = clocks + [column for index in indices for column in self.markers[index][1]]
        # A row may leave out the markers at its end that are hidden.
        ends = {end for _, place in self.markers for end in (min(place), max(place) + 1)}
        width = max(self.width, max(columns) + 1)
        counts, points, lines = [], [], []
        for block in self.text.numbers(self.start, columns, width, ends, progress):
            counts.append(block.values[:, : len(clocks)].copy())
            with np.errstate(over="ignore"):
                points.append(block.values[:, len(clocks) :].astype(np.float32))
            lines.append(block.lines)
        times = self._times(np.concatenate(counts), np.concatenate(lines))
        if self.frames is not None and self.frames != len(times):
            message = "%s: the header says %.15g frames, but %d follow."
            log.warning(message, self.text.path, self.frames, len(times))
        return MarkerTrack(times, np.concatenate(points).reshape(len(times), len(indices), 3))

    def _times(self, counts: Floats, lines: Integers) -> Floats:
        """Count frames at the header's rate, unless the time column tells another story."""
        path = self.text.path
        frames = np.arange(len(lines), dtype=float) if self.frame is None else counts[:, 0]
        if self.time is None:
            check_increasing(path, "frame number", frames, lines)
            return (frames - frames[0]) / self.rate
        written = counts[:, -1] * self.seconds
        if self.rate is not None:
            counted = written[0] + (frames - frames[0]) / self.rate
            if np.abs(counted - written).max() <= _TIME_ROUNDING:
                check_increasing(path, "frame number", frames, lines)
                return counted
        check_increasing(path, "time", written, lines)
        if self.rate is not None:
            message = "%s: the frame numbers at %g Hz do not match the times. The times are used."
            log.warning(message, path, self.rate)
        return written


def header_number(cell: str | None) -> float | None:
    """Return the positive number in a header's cell, or None if it holds none."""
    value = float(cell.replace(",", ".")) if cell and is_number(cell) else 0.0
    return value if 1e-3 < value < 1e12 else None


def header_rate(text: DelimitedText, row: Row, cell: str | None) -> float:
    """Return the frame rate that a format must state."""
    rate = header_number(cell)
    if rate is None:
        raise text.error(row.line, f"expected the frame rate, found {(cell or '')[:40]!r}.")
    return rate


def markers_above_axes(names: Row, axes: Row) -> list[Marker]:
    """Return the markers whose names stand above the first of three columns X, Y and Z."""
    letters = "".join(cell[:1].lower() or " " for cell in axes.cells)
    return [
        (name, range(column, column + 3))
        for column, name in enumerate(names.cells)
        if name and letters[column : column + 3] == "xyz"
    ]


def row_after(text: DelimitedText, row: Row, what: str) -> Row:
    """Return the next row that holds anything."""
    for later in text.head:
        if later.line > row.line:
            return later
    raise InputError(f"{text.path} ends after line {row.line}, where {what} should follow.")
