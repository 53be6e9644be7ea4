"""From recordings to a mocap model file."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..learning.model_file import check_output
from ..mocap.training import Trial, train
from ..samples import Progress, ignore_progress, stage
from ..settings.config import Config
from .simulated_trials import simulated_trials
from .trials import read_trials

_READING = 0.1  # Its share of the progress.
_MOST_SIMULATED = 500


def train_mocap(
    recordings: Sequence[Path],
    output: Path,
    config: Config,
    progress: Progress = ignore_progress,
    calibration: Path | None = None,
    notify: Callable[[str], None] = lambda sentence: None,
    simulated: int = 0,
) -> dict[str, Any]:
    """Train a model, save it, and return its scores on the people or trials left out.

    Args:
        recordings: Files, bags and folders. The recordings in one folder are one person's.
        output: The model file, which is written atomically and is never a shipped one.
        config: How to read the recordings, and the swarm.
        progress: Told the fraction done.
        calibration: One calibration for all recordings, instead of each folder's own.
        notify: Takes a sentence for each file passed over and each thing assumed.
        simulated: How many simulated people to train on as well.
    """
    if not 0 <= simulated <= _MOST_SIMULATED:
        raise InputError(f"Ask for 0 to {_MOST_SIMULATED} simulated people, not {simulated}.")
    check_output(output)
    found = list(read_trials(recordings, config, calibration, notify, stage(progress, 0, _READING)))
    paths = [recording.path.resolve() for recording in found]
    # The model names its training data, so it gets the shortest names that tell people apart.
    root = Path(os.path.commonpath([path.parent.parent for path in paths]))
    names = [path.relative_to(root) for path in paths]
    trials = [
        Trial(recording.track, recording.calibration, str(name.parent), str(name))
        for recording, name in zip(found, names, strict=True)
    ]
    trials += simulated_trials(simulated)
    model = train(trials, config.swarm, stage(progress, _READING, 1))
    model.save(output)
    return dict(model.scores)
