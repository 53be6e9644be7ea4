"""An MMG model's estimates for a recording, as the node would give them."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..mmg.estimator import estimate
from ..mmg.model import MmgModel
from ..recordings.table import write_table
from ..samples import AngleTrack, Progress, ignore_progress
from .mmg_recordings import read_signals_for


def estimate_recording(
    model: MmgModel, path: Path, progress: Progress = ignore_progress, topic: str = ""
) -> AngleTrack:
    """Return a row for each hop of a file or bag; ``topic`` chooses among a bag's arms.

    Raises:
        InputError: It does not suit the model, or its input is lost throughout.
    """
    signals = read_signals_for(path, model.recipe, topic=topic).signals
    track = estimate(model, signals, progress)
    if not np.isfinite(track.angles).any():
        stream = model.recipe.stream()
        stream.watch.step(signals.times, np.ascontiguousarray(signals.values))
        raise InputError(f"{path} gives no estimate: {stream.watch.problem or 'it is too short'}.")
    return track


def write_estimates(path: Path, model: MmgModel, track: AngleTrack, quality: bool) -> None:
    """Write ``time,<targets>`` as CSV, and then the worst target's quality if asked."""
    names, columns = ["time", *model.targets], [track.times, track.angles]
    if quality:
        names.append("quality")
        columns.append(track.quality.min(axis=1))
    write_table(path, names, np.column_stack(columns))
