"""Reading folders of recordings: which files are trials, whose they are, and their calibration."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..mocap.calibration import Calibration
from ..recordings.markers import FILE_SUFFIXES, find_recordings, is_bag, stored_calibration
from ..samples import MarkerTrack, Progress, ignore_progress
from ..settings.base import changed
from ..settings.config import Config
from .angles import MocapJob

_CALIBRATION_NAME = re.compile(r"static|calib|(?<![a-z])cal(?![a-z])", re.IGNORECASE)


class CalibratedRecording(NamedTuple):
    """A recording's markers, with the calibration that goes with them."""

    path: Path
    track: MarkerTrack
    calibration: Calibration


def read_trials(
    paths: Sequence[Path],
    config: Config,
    calibration: Path | None = None,
    notify: Callable[[str], None] = lambda sentence: None,
    progress: Progress = ignore_progress,
) -> Iterator[CalibratedRecording]:
    """Yield the recordings among files, bags and folders, each once.

    A recording takes the first calibration that there is of: ``calibration``; a bag's own; the
    static or calibration recording in its folder; the one that the settings name; its own motion.

    Args:
        paths: A file named here must be usable. One found in a folder is passed over if not.
        config: Says how to read them.
        calibration: A recording of the calibration pose, or a saved calibration.
        notify: Takes a sentence for each file passed over and each thing assumed.
        progress: Told the fraction of the files done.
    """
    # Reading needs no model, so a missing or broken one does not prevent training another.
    config = changed(config, {"angles.method": "geometric"})
    own_calibration = MocapJob(changed(config, {"angles.calibration": ""}), None, notify)

    @cache
    def job_for(folder: Path) -> MocapJob:
        found = _calibration_in(folder)
        if found:
            notify(f"{found} calibrates the recordings beside it.")
        return MocapJob(config, found, notify)

    given = MocapJob(config, calibration, notify) if calibration else None
    named = {Path(path).resolve() for path in paths}
    trials = _trial_paths(paths, calibration)
    refusals = []
    for done, path in enumerate(trials):
        progress(done / len(trials))
        try:
            track = own_calibration.markers(path)
        except InputError as refusal:
            if path.resolve() in named:
                raise
            refusals.append(refusal)
            notify(f"Passed over: {_first_sentence(refusal)}")
            continue
        stored = stored_calibration(path, config.recording.topic)
        job = given or (own_calibration if stored else job_for(path.parent))
        yield CalibratedRecording(path, track, job.calibration(path, track))
    if len(refusals) == len(trials):
        raise InputError(f"None of the files holds an arm's markers. {refusals[0]}")
    progress(1.0)


def _first_sentence(refusal: InputError) -> str:
    return re.split(r"(?<=\.) (?=[A-Z])", str(refusal))[0]


def _trial_paths(paths: Sequence[Path], calibration: Path | None) -> list[Path]:
    unique = {path.resolve(): path for path in find_recordings(paths)}
    if calibration:
        unique.pop(calibration.resolve(), None)
    trials = [path for path in unique.values() if not _is_calibration(path)]
    if not trials:
        raise InputError("Name at least one recording that is not a static or calibration one.")
    return trials


def _is_calibration(path: Path) -> bool:
    return bool(_CALIBRATION_NAME.search(path.stem))


def _calibration_in(folder: Path) -> Path | None:
    found = [
        path
        for path in sorted(folder.glob("[!.]*"))
        if _is_calibration(path)
        and (is_bag(path) or path.suffix.lower() in (".json", *FILE_SUFFIXES))
    ]
    if len(found) > 1:
        raise InputError(
            f"{folder} has several calibrations ({', '.join(path.name for path in found)}). "
            "Keep one there, or choose with --calibration."
        )
    return found[0] if found else None
