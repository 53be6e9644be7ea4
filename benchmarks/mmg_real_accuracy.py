"""Real MMG to force: each person's efforts 10, 30, 50, 70 and 90 train, and the others test."""

import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.metrics import r2_score

from bionic_arm_transfer.mmg.examples import join_examples, make_examples
from bionic_arm_transfer.mmg.model import MmgModel, Recipe
from bionic_arm_transfer.recordings.signals import SignalRecording, read_signal_file
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.settings.mmg_training import MmgTrainingSettings
from bionic_arm_transfer.workflows.mmg import estimate_recording
from bionic_arm_transfer.workflows.train_mmg import train_mmg

from .harness import Figure, data
from .mmg_protocol import Split, Study, compare, entropies, envelope_orders

PEOPLE = (1, 2, 3)
TRAINING, TEST = (10, 30, 50, 70, 90), (20, 40, 60, 80)


def _path(person: int, effort: int) -> Path:
    return data("mmg_force") / f"s{person}" / f"effort_{effort}.csv"


@cache
def _read(person: int, effort: int) -> SignalRecording:
    return read_signal_file(_path(person, effort), ["force"])


def split(recipe: Recipe, person: int) -> Split:
    """Stream one person's trials."""
    sets = [[_read(person, effort) for effort in efforts] for efforts in (TRAINING, TEST)]
    made = [[make_examples(recipe, one.signals, one.labels) for one in some] for some in sets]
    return Split(*map(join_examples, made))


def _as_the_commands_do(person: int) -> tuple[float, float]:
    """Return R2 over every row of the test trials together, and its mean over the trials."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "model.npz"
        config = Config(mmg_training=MmgTrainingSettings(targets=("force",)))
        train_mmg([_path(person, effort) for effort in TRAINING], output, config)
        model = MmgModel.load(output)
    forces, estimates = [], []
    for effort in TEST:
        track, labels = (
            estimate_recording(model, _path(person, effort)),
            _read(person, effort).labels,
        )
        forces.append(np.interp(track.times, labels.times, labels.values[:, 0]))
        estimates.append(track.angles[:, 0])
    within = np.mean(list(map(r2_score, forces, estimates)))
    return r2_score(np.concatenate(forces), np.concatenate(estimates)), within


def measure() -> Iterator[Figure]:
    """Score the default model, then the alternatives."""
    together, within = np.transpose([_as_the_commands_do(person) for person in PEOPLE])
    for person, r2 in zip(PEOPLE, together, strict=True):
        yield Figure(f"R2, person {person}", r2)
    yield Figure("R2, mean of the people", together.mean(), at_least=0.90)
    yield Figure("R2 within single trials, mean", within.mean())
    first = _read(PEOPLE[0], TRAINING[0])
    study = Study(Recipe(first.signals.channels, first.rate), ("force",), split)
    yield from compare(study, [split(study.recipe, person) for person in PEOPLE])
    yield from envelope_orders(study, PEOPLE)
    trials = [_read(person, effort).signals for person in PEOPLE for effort in TRAINING]
    yield from entropies([trial.values[:, 0] for trial in trials], first.rate)
