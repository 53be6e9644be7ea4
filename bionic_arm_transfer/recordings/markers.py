"""The arm in any recording, as a track of the roles in metres with Z up."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..marker_sets import Match, match_markers, name_key
from ..names import METRES_PER_UNIT, PALM1, PALM2, PALM3, ROLES
from ..samples import Floats32, MarkerTrack, Progress, ignore_progress, to_z_up
from ..settings.recording import RecordingSettings
from .c3d import C3d, is_c3d
from .capture import Capture
from .exports import open_export
from .marker_file import given_markers
from .room import Room, find_room, usual_length

BAG_SUFFIXES = (".db3", ".mcap")
FILE_SUFFIXES = (".c3d", ".trc", ".csv", ".tsv", ".txt")

# "No data" constants are this large in the file's unit, or still beyond any room in metres.
_SENTINEL, _REACH = 999_999.0, 500.0
_FRAMES_A_PIECE = 1 << 14
_SLOWEST_RATE, _FASTEST_RATE = 5.0, 10_000.0

log = logging.getLogger(__name__)


class Arm(NamedTuple):
    """The arm in a recording, and how it was found."""

    track: MarkerTrack
    match: Match
    room: Room


def is_bag(path: Path) -> bool:
    """Return whether a path is a bag's folder or one of its files."""
    return path.suffix.lower() in BAG_SUFFIXES or (path / "metadata.yaml").is_file()


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """Return the paths with each folder replaced by the files and bags in and below it."""
    found: list[Path] = []
    for path in map(Path, paths):
        inside = list(_recordings_in(path)) if path.is_dir() else [path]
        if not path.exists():
            raise InputError(f"Cannot read {path}: no such file or folder.")
        if not inside:
            raise InputError(
                f"{path} holds no bag, and no file ending in {', '.join(FILE_SUFFIXES)}."
            )
        found += inside
    return list(dict.fromkeys(found))


def open_capture(path: Path, settings: RecordingSettings) -> Capture:
    """Open a capture file or a bag."""
    return C3d(path).capture() if is_c3d(path) else open_export(path)


def read_markers(
    path: Path,
    settings: RecordingSettings,
    side: str = "right",
    progress: Progress = ignore_progress,
) -> MarkerTrack:
    """Return the roles of one arm in a capture file or a bag, NaN where hidden.

    Raises:
        InputError: It cannot be read or holds no whole arm, or a choice is the user's to make.
    """
    return read_arm(path, open_capture(path, settings), settings, side, progress).track


def stored_calibration(path: Path) -> str | None:
    """Return the calibration, as JSON, that was in use while a bag was recorded."""
    return None


def read_arm(
    path: Path,
    capture: Capture,
    settings: RecordingSettings,
    side: str,
    progress: Progress = ignore_progress,
) -> Arm:
    """Return the arm in an opened recording."""
    given = given_markers(settings)
    with _naming(path):
        match = match_markers(capture.names, side, given, settings.subject)
    times, points = _read_roles(capture, match, progress)
    with _naming(path):
        _check_rate(times)
        room = find_room(points, capture, settings)
    _convert(points, room)
    if _thumb_is_opposite(capture, match, points) and not given.keys() & {"Palm1", "Palm3"}:
        points[:, [PALM1, PALM3]] = points[:, [PALM3, PALM1]]
        match.roles.update(Palm1=match.roles["Palm3"], Palm3=match.roles["Palm1"])
    unseen = [role for role in match.roles if np.isnan(points[:, ROLES.index(role), 0]).all()]
    if unseen:
        log.warning("%s: no frame shows %s.", path, ", ".join(unseen))
    return Arm(MarkerTrack(times, points), match, room)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as problem:
        raise InputError(f"{path}: {problem}") from None


def _recordings_in(folder: Path) -> Iterator[Path]:
    if is_bag(folder):
        yield folder
        return
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir() and not path.is_symlink():
            yield from _recordings_in(path)
        elif is_bag(path) or path.suffix.lower() in FILE_SUFFIXES:
            yield path


def _pieces(count: int) -> Iterator[slice]:
    return (slice(start, start + _FRAMES_A_PIECE) for start in range(0, count, _FRAMES_A_PIECE))


def _read_roles(capture: Capture, match: Match, progress: Progress) -> MarkerTrack:
    """Return the roles in the recording's own room, with every kind of gap as NaN."""
    indices = sorted({index for indices in match.roles.values() for index in indices})
    times, markers = capture.read(indices, progress)
    points = np.full((len(times), len(ROLES), 3), np.nan, np.float32)
    for piece in _pieces(len(times)):
        raw = markers[piece]
        _hide_beyond(raw, _SENTINEL)
        for role, parts in match.roles.items():
            total = sum(raw[:, indices.index(index)] for index in parts)
            points[piece, ROLES.index(role)] = total / len(parts)
    return MarkerTrack(times, points)


def _hide_beyond(points: Floats32, reach: float) -> None:
    """Hide each point that is not finite, is out of reach, or is exactly the origin."""
    with np.errstate(all="ignore"):
        size = np.einsum("...i,...i", points, points)
        points[~((size > 0) & (size < reach**2))] = np.nan


def _convert(points: Floats32, room: Room) -> None:
    for piece in _pieces(len(points)):
        points[piece] = to_z_up(points[piece], room.up) * np.float32(METRES_PER_UNIT[room.unit])
        _hide_beyond(points[piece], _REACH)


def _check_rate(times: np.ndarray) -> None:
    step = float(np.median(np.abs(np.diff(times[:_FRAMES_A_PIECE])))) if len(times) > 1 else 0.01
    if not _SLOWEST_RATE * step <= 1 <= _FASTEST_RATE * step:
        raise InputError(
            f"its frames are {step:.4g} s apart, which is not {_SLOWEST_RATE:g} to "
            f"{_FASTEST_RATE:g} Hz. If its times are milliseconds, name the column 'time (ms)'."
        )


def _thumb_is_opposite(capture: Capture, match: Match, points: Floats32) -> bool:
    """Labs disagree on whether WristIn is the thumb's side, but HandOut is the little finger's."""
    finger = [name_key(capture.names[index]) for index in match.roles.get("Palm2", ())]
    return "".join(finger).endswith("handout") and (
        usual_length(points, PALM1, PALM2) < usual_length(points, PALM3, PALM2)
    )
