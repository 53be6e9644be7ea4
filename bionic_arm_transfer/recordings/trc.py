"""TRC files, as OpenSim, Cortex and Nokov's XINGYING write them."""

import re
from pathlib import Path

import numpy as np

from ..files import atomic_path
from ..marker_sets import name_key
from ..names import METRES_PER_UNIT, ROLES
from ..samples import MarkerTrack
from .capture import Capture
from .delimited import DelimitedText, Row, write_delimited
from .text_capture import Marker, TextLayout, header_number, markers_above_axes, row_after

# XINGYING adds the time stamp.
_LEADING_COLUMNS = ("frame", "time", "timestamp")
_AXIS = re.compile(r"[xyz]\d*", re.IGNORECASE)
_WRITTEN_DECIMALS = 6


def open_trc(text: DelimitedText) -> Capture | None:
    """Open the text if it is a TRC file."""
    keys = next((row for row in text.head if name_key(row.words[0]) == "datarate"), None)
    if keys is None or "numframes" not in map(name_key, keys.words):
        return None
    values = row_after(text, keys, "the header's values")
    header = _header(keys, values)
    names = row_after(text, values, "the marker names")
    leading = [name_key(word) for word in names.words[: len(_LEADING_COLUMNS)]]
    if leading[:2] != ["frame", "time"]:
        raise text.error(names.line, "expected 'Frame#', 'Time' and the marker names.")
    first = len(_LEADING_COLUMNS) if tuple(leading) == _LEADING_COLUMNS else 2
    axes = row_after(text, names, "the frames")
    if not any(map(_AXIS.fullmatch, axes.words)):
        axes = Row(names.line, [])
    markers = _markers(text, names, axes, first)
    layout = TextLayout(
        text,
        start=axes.line + 1,
        width=first + max(len(axes.words), 3 * len(markers)),
        markers=markers,
        frame=0,
        time=1,
        rate=header_number(header.get("datarate")),
        frames=header_number(header.get("numframes")),
    )
    return layout.capture("TRC", header.get("units", ""))


def write_trc(path: Path, track: MarkerTrack) -> None:
    """Write a track of the roles atomically, in millimetres with Z up."""
    count, roles = track.points.shape[:2]
    steps = np.diff(track.times)
    step = float(np.median(steps)) if count > 1 else 0.01
    frames = 1 + np.concatenate([[0], np.cumsum(np.maximum(1, np.round(steps / step)))])
    rate = f"{(frames[-1] - 1) / steps.sum() if count > 1 else 1 / step:.9g}"
    header = {
        "DataRate": rate,
        "CameraRate": rate,
        "NumFrames": count,
        "NumMarkers": roles,
        "Units": "mm",
        "OrigDataRate": rate,
        "OrigDataStartFrame": 1,
        "OrigNumFrames": count,
    }
    head: list[list[object]] = [
        ["PathFileType", 4, "(X/Y/Z)", path.name],
        list(header),
        list(header.values()),
        ["Frame#", "Time", *(cell for role in ROLES[:roles] for cell in (role, "", ""))],
        ["", "", *(f"{axis}{number + 1}" for number in range(roles) for axis in "XYZ")],
        [],
    ]
    rows = np.column_stack([frames, track.times, track.points[..., :3].reshape(count, -1)])
    rows[:, 2:] /= METRES_PER_UNIT["mm"]
    np.round(rows[:, 2:], 4, out=rows[:, 2:])
    with atomic_path(path) as temporary:
        write_delimited(temporary, head, rows, "\t", _WRITTEN_DECIMALS)


def _header(keys: Row, values: Row) -> dict[str, str]:
    # XINGYING puts values in every second column; other writers leave a value empty.
    aligned = all(keys.cell(column) for column, cell in enumerate(values.cells) if cell)
    pairs = (keys.cells, values.cells) if aligned else (keys.words, values.words)
    return {name_key(key): value for key, value in zip(*pairs, strict=False)}


def _markers(text: DelimitedText, names: Row, axes: Row, first: int) -> list[Marker]:
    """Place each name by the axes below it, or where they are not aligned by its turn."""
    labels = names.words[first:]
    markers = markers_above_axes(names, axes)
    if [name for name, _ in markers] == labels:
        return markers
    if axes.words and len(axes.words) != 3 * len(labels):
        raise text.error(
            names.line, f"{len(labels)} marker names, but {len(axes.words)} coordinates below them."
        )
    return [(name, range(first + 3 * at, first + 3 * at + 3)) for at, name in enumerate(labels)]
