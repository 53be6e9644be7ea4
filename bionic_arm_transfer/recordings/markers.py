"""The arm in any recording, file or bag."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from ..samples import MarkerTrack, Progress, ignore_progress
from ..settings.recording import RecordingSettings
from . import cdr
from .bag import METADATA, is_bag, open_bag
from .bag_markers import read_bag, read_calibration
from .bag_topics import SETTINGS_TOPIC, read_texts
from .c3d import C3d, is_c3d
from .capture import Capture
from .exports import open_export
from .roles import Arm, read_capture

FILE_SUFFIXES = (".c3d", ".trc", ".csv", ".tsv", ".txt")


def read_markers(
    path: Path,
    settings: RecordingSettings,
    side: str = "right",
    progress: Progress = ignore_progress,
) -> MarkerTrack:
    """Return the roles of one arm in metres with Z up, NaN where hidden.

    Raises:
        InputError: The recording cannot be read, holds no whole arm, or leaves a choice open.
    """
    return read_arm(path, settings, side, progress).track


def read_arm(
    path: Path,
    settings: RecordingSettings,
    side: str = "right",
    progress: Progress = ignore_progress,
) -> Arm:
    """Return what ``read_markers`` does, and how it was found."""
    if is_bag(path):
        return read_bag(path, settings, side, progress)
    return read_capture(path, open_capture(path), settings, side, progress)


def open_capture(path: Path) -> Capture:
    """Open a capture file of any format."""
    return C3d(path).capture() if is_c3d(path) else open_export(path)


def stored_calibration(path: Path, topic: str = "") -> str | None:
    """Return the calibration, as JSON, that was in use while a bag was recorded."""
    return read_calibration(path, topic) if is_bag(path) else None


def stored_settings(path: Path) -> str | None:
    """Return the text of the settings file that was in use while a bag was recorded."""
    if not is_bag(path):
        return None
    with open_bag(path) as bag:
        topics = bag.find(SETTINGS_TOPIC, cdr.STRING)
        return read_texts(bag, topics[0])[-1] if len(topics) == 1 else None


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """Return the paths with each folder replaced by the files and bags in and below it."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"Cannot read {path}: no such file or folder.")
        inside = list(_recordings_in(path)) if path.is_dir() else [path]
        if not inside:
            endings = ", ".join(FILE_SUFFIXES)
            raise InputError(f"{path} holds no bag ({METADATA}) and no file ending in {endings}.")
        found += inside
    return list(dict.fromkeys(found))


def _recordings_in(folder: Path) -> Iterator[Path]:
    if is_bag(folder):
        yield folder
        return
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir() and not path.is_symlink():
            yield from _recordings_in(path)
        elif is_bag(path) or path.suffix.lower() in FILE_SUFFIXES:
            yield path
