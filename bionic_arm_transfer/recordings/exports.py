"""The text exports of Vicon Nexus, OptiTrack Motive and Qualisys Track Manager, and plain CSV."""

import re
from itertools import pairwise
from pathlib import Path

from ..errors import InputError
from ..marker_sets import listed, name_key
from .capture import Capture
from .delimited import DelimitedText, Row, is_number, open_text
from .table import Header, find_header, find_time_column, seconds_per_unit, split_unit
from .text_capture import (
    Marker,
    TextLayout,
    header_number,
    header_rate,
    markers_above_axes,
    row_after,
)
from .trc import open_trc

_NEXUS_SECTIONS = ("trajectories", "devices", "events", "joints", "modeloutputs", "segments")
_MOTIVE_TYPES = ("marker", "bonemarker", "rigidbodymarker", "rigidbody", "bone")
_AXIS_LAST = re.compile(r"(?P<name>.*[^\s_.:-])[\s_.:-]*(?P<axis>[xyz])", re.IGNORECASE)
_AXIS_FIRST = re.compile(r"(?P<axis>[xyz])[\s_.:-]+(?P<name>.+)", re.IGNORECASE)


class NoMarkers(InputError):
    """A text file is a table, but not one of markers."""


def open_export(path: Path) -> Capture:
    """Open a text file of markers. Its content decides the format, not its name."""
    text = DelimitedText(path)
    for open_format in (open_trc, _open_nexus, _open_motive, _open_qualisys):
        if capture := open_format(text):
            return capture
    return _open_plain(text)


def _open_nexus(text: DelimitedText) -> Capture | None:
    if not any(name_key("".join(row.words)) in _NEXUS_SECTIONS for row in text.head[:5]):
        return None
    if not any(name_key(row.cell(1)) in ("subframe", "context") for row in text.head[:10]):
        return None
    text = _trajectories(text.path)
    rate = row_after(text, text.head[0], "the frame rate")
    names = row_after(text, rate, "the marker names")
    axes = row_after(text, names, "the axes")
    units = row_after(text, axes, "the units")
    if name_key(axes.cell(0)) != "frame" or units.is_numbers:
        raise text.error(axes.line, "expected 'Frame', 'Sub Frame', the axes, and units below.")
    markers = markers_above_axes(names, axes)
    layout = TextLayout(
        text,
        start=units.line + 1,
        width=axes.width,
        markers=markers,
        frame=0,
        rate=header_rate(text, rate, text.separator.join(rate.words)),
    )
    unit = _one_unit(text, {units.cell(column) for _, place in markers for column in place})
    return layout.capture("Vicon Nexus CSV", unit, up="z")


def _trajectories(path: Path) -> DelimitedText:
    """Return the section of a Nexus export that holds the markers."""
    with open_text(path) as file:
        titles = [
            (number, name_key(line))
            for number, line in enumerate(file, 1)
            if line.lstrip('" ')[:1].isalpha() and name_key(line) in _NEXUS_SECTIONS
        ]
    for at, (number, title) in enumerate(titles):
        if title == "trajectories":
            return DelimitedText(path, number, titles[at + 1][0] - 1 if titles[at + 1 :] else None)
    sections = ", ".join(title for _, title in titles[:10])
    raise InputError(f"{path} is a Nexus export with no Trajectories section. It has: {sections}.")


def _open_motive(text: DelimitedText) -> Capture | None:
    first = next((row for row in text.head if name_key(row.cells[0]) == "formatversion"), None)
    if first is None:
        return None
    header = dict(zip(map(name_key, first.cells), first.cells[1:], strict=False))
    types = row_after(text, first, "the columns' types")
    names = row_after(text, types, "the columns' names")
    axes = next((row for row in text.head if name_key(row.cells[0]) == "frame"), None)
    kinds = [name_key(cell) for cell in types.cells]
    if axes is None or not set(kinds) & set(_MOTIVE_TYPES):
        raise text.error(types.line, "expected Motive's header rows, from 'Type' to 'Frame'.")
    # The other kinds are where Motive's model expects a marker, not where it was seen.
    measured = Row(
        names.line, [names.cell(at) * (kind == "marker") for at, kind in enumerate(kinds)]
    )
    layout = TextLayout(
        text,
        start=axes.line + 1,
        width=max(axes.width, types.width),
        markers=markers_above_axes(measured, axes),
        frame=0,
        time=1,
        rate=header_number(header.get("exportframerate")),
        frames=header_number(header.get("totalexportedframes")),
    )
    return layout.capture("Motive CSV", header.get("lengthunits", ""), up="y")


def _open_qualisys(text: DelimitedText) -> Capture | None:
    header = {name_key(row.cells[0]): row for row in text.head}
    if "markernames" not in header or "frequency" not in header:
        return None
    names = header["markernames"].words[1:]
    rows = [row for row in text.head if row.line > header["markernames"].line]
    data = next((row for row in rows if is_number(row.cells[0]) or not row.values), None)
    if data is None:
        raise InputError(f"{text.path} has a header but no rows of data.")
    # The row of column names, and the frame and time columns, are each an option of the export.
    titles = next((row for row in rows if len(_markers_by_title(row)) == len(names)), None)
    timed = data.width % 3 == 2 if titles is None else name_key(titles.cells[0]) == "frame"
    first = 2 * timed
    markers: list[Marker] = [
        (name, range(first + 3 * at, first + 3 * at + 3)) for at, name in enumerate(names)
    ]
    layout = TextLayout(
        text,
        start=(titles or max(row for row in text.head if row.line < data.line)).line + 1,
        width=first + 3 * len(names) if titles is None else titles.width,
        markers=markers if titles is None else _markers_by_title(titles),
        frame=0 if timed else None,
        time=1 if timed else None,
        rate=header_rate(text, header["frequency"], header["frequency"].cell(1)),
        frames=header_number(header.get("noofframes", Row(0, [])).cell(1)),
    )
    return layout.capture("Qualisys TSV", "mm", up="z")


def _open_plain(text: DelimitedText) -> Capture:
    header = find_header(text)
    names = header.names
    markers, unit_of = _markers_by_title(names), header.unit
    if not markers:
        markers = _markers_in_two_rows(header)
    time = find_time_column(names.cells)
    columns = f"The columns on line {names.line} are: {listed(names.words)}."
    if not markers:
        raise NoMarkers(f"{text.path} has no markers, such as Elbow_x, Elbow_y, Elbow_z. {columns}")
    if time is None:
        raise InputError(f"{text.path} has no column 'time'. {columns}")
    layout = TextLayout(
        text,
        start=header.start,
        width=max(row.width for row in (names, *header.below)),
        markers=markers,
        time=time,
        seconds=seconds_per_unit(text.path, header.unit(time)),
    )
    units = {unit_of(column) for _, place in markers for column in place}
    return layout.capture("CSV", _one_unit(text, units - set("XYZxyz")))


def _markers_by_title(titles: Row) -> list[Marker]:
    """Return the markers of columns named like "Elbow_x", "Elbow X (mm)" or "x.Elbow"."""
    found: dict[tuple[str, int], tuple[str, dict[str, int]]] = {}
    for column, title in enumerate(titles.cells):
        bare = split_unit(title[:200])[0]
        if match := _AXIS_FIRST.fullmatch(bare) or _AXIS_LAST.fullmatch(bare):
            key, axis, repeat = name_key(match["name"]), match["axis"].lower(), 0
            while axis in found.setdefault((key, repeat), (match["name"], {}))[1]:
                repeat += 1
            found[key, repeat][1][axis] = column
    return [(name, [at[axis] for axis in "xyz"]) for name, at in found.values() if len(at) == 3]


def _markers_in_two_rows(header: Header) -> list[Marker]:
    """Return the markers of a header whose names stand above a row of X, Y and Z."""
    rows = [*header.above[-1:], header.names, *header.below[:1]]
    pairs = pairwise(rows)
    return next(filter(None, (markers_above_axes(*pair) for pair in pairs)), [])


def _one_unit(text: DelimitedText, units: set[str]) -> str:
    stated = sorted({unit.casefold() for unit in units if unit})
    if len(stated) > 1:
        raise InputError(f"{text.path} has markers in several units: {', '.join(stated[:9])}.")
    return "".join(stated)
