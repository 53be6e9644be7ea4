"""Recordings to an MMG model file, for the command and the trainer."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError, naming
from ..learning.model_file import check_output
from ..mmg import training
from ..mmg.examples import Examples, join_examples, make_examples
from ..mmg.model import MmgModel, Recipe
from ..recordings.markers import find_recordings
from ..samples import Progress, ignore_progress, stage
from ..settings.config import Config
from ..settings.mmg_training import MmgTrainingSettings
from .mmg_recordings import read_labelled

# About how much of the job it is to stream the features.
_STREAMING_SHARE = 0.7


def train_mmg(
    recordings: Sequence[Path], output: Path, config: Config, progress: Progress = ignore_progress
) -> dict[str, Any]:
    """Train a model as ``config.mmg_training`` says, write it, and return its scores.

    Raises:
        InputError: The recordings or their labels cannot be used; nothing is written.
    """
    settings = config.mmg_training
    check_output(output)
    label_files = {Path(file).resolve() for file in settings.label_files}
    paths = [path for path in find_recordings(recordings) if path.resolve() not in label_files]
    earlier = MmgModel.load(Path(settings.update).expanduser()) if settings.update else None
    recipe, targets, examples = _gather(
        paths,
        earlier,
        settings,
        config.recording.topic,
        stage(progress, 0, _STREAMING_SHARE),
    )
    if earlier:
        model = training.update(earlier, examples, settings)
    else:
        model = training.train(
            recipe, targets, examples, settings, stage(progress, _STREAMING_SHARE, 1)
        )
    names = [path.name for path in paths]
    scores = {**model.scores, "recordings": names, "simulated": model.simulated}
    replace(model, scores=scores).save(output)
    progress(1.0)
    return scores


def _gather(
    paths: Sequence[Path],
    earlier: MmgModel | None,
    settings: MmgTrainingSettings,
    topic: str,
    progress: Progress,
) -> tuple[Recipe, tuple[str, ...], Examples]:
    """Stream all recordings. The earlier model, or the first one, sets channels and targets."""
    label_files = settings.label_files or ("",) * len(paths)
    if len(label_files) != len(paths) or not paths:
        raise InputError(
            f"There are {len(paths)} recordings and {len(settings.label_files)} label files; "
            "give one for each, in the same order."
        )
    recipe, targets = (earlier.recipe, earlier.targets) if earlier else (None, settings.targets)
    pieces: list[Examples] = []
    for path, label_file in zip(paths, label_files, strict=True):
        recording, labels = read_labelled(path, recipe, targets, settings.labels, label_file, topic)
        signals, targets = recording.signals, labels.channels
        with naming(path):
            recipe = recipe or Recipe(
                signals.channels, recording.rate, settings.envelope_order, settings.inputs
            )
            share = stage(progress, len(pieces) / len(paths), (len(pieces) + 1) / len(paths))
            pieces.append(make_examples(recipe, signals, labels, share))
    assert recipe is not None
    return recipe, targets, join_examples(pieces)
