"""Examples to a model: anew with the slime mould search, or as a quick update of an earlier one."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..learning.bls import Bls
from ..learning.bls_folds import Fold, time_blocks
from ..learning.bls_tuning import tune_bls
from ..names import JOINTS
from ..samples import TRUSTED, Floats, Progress, ignore_progress
from ..settings.mmg_training import MmgTrainingSettings
from .examples import ROWS_A_SECOND, Examples
from .familiarity import learn_familiarity
from .features import SETTLING
from .model import MmgModel, Recipe

_LEAST_SECONDS = 8.0
_BLOCK_SECONDS = 3.0
_MARGIN_SECONDS = 0.5
# A joint that varies less is taken to have been held still, rad.
_LEAST_MOTION = np.radians(4.0)
# In an update, all earlier samples together weigh this share of the new ones.
_EARLIER_SHARE = 0.3
# Updates stop adding nodes here, so that a model's size and its time for a hop stay bounded.
_MOST_NODES = 1500


def train(
    recipe: Recipe,
    targets: tuple[str, ...],
    examples: Examples,
    settings: MmgTrainingSettings,
    progress: Progress = ignore_progress,
) -> MmgModel:
    """Tune and train a model.

    Unless the settings name the targets, joints that hardly moved or cannot be learned are left
    out, and ``scores["notes"]`` says so.

    Raises:
        InputError: The examples are too few, or nothing can be learned from them.
    """
    folds = validation_folds(examples)
    _check_labels(targets, examples.labels, varying=bool(settings.targets))
    kept = np.full(len(targets), True)
    if not settings.targets:
        kept = examples.labels.std(axis=0) >= _LEAST_MOTION
        if not kept.any():
            raise InputError(f"None of the labelled joints moves: {', '.join(targets)}.")
    notes = [f"{name} hardly moved, and is not estimated." for name in np.array(targets)[~kept]]

    groups, labels = examples.features.groups(recipe.inputs), examples.labels[:, kept]
    system, r2, choices = tune_bls(
        groups, labels, folds, settings.population, settings.iterations, settings.seed, progress
    )
    names = np.array(targets)[kept]
    learned = (r2 >= TRUSTED) | bool(settings.targets)
    if not learned.any():
        raise InputError(
            f"The signal does not explain the labels: the best validation R2 is {r2.max():.2f}. "
            "Check that both are on one clock, and that the sensors are on the arm that moved."
        )
    notes += [f"{name} could not be learned, and is not estimated." for name in names[~learned]]
    system = system._replace(moment=system.moment[:, learned], weights=system.weights[:, learned])
    labels, targets, r2 = labels[:, learned], tuple(names[learned].tolist()), r2[learned]
    return MmgModel(
        recipe,
        targets,
        system,
        np.array([labels.min(axis=0), labels.max(axis=0)]),
        r2,
        learn_familiarity(examples.features, folds),
        {**_scores(targets, r2, examples, notes), "hyperparameters": choices},
    )


def update(model: MmgModel, examples: Examples, settings: MmgTrainingSettings) -> MmgModel:
    """Teach a model a short recording made after the sensors were put on again, with no search.

    It is trusted afterwards only for postures like those of this recording.

    Raises:
        InputError: The examples are too few, or a target does not vary in them.
    """
    folds, labels = validation_folds(examples), examples.labels
    _check_labels(model.targets, labels, varying=True)
    inputs = np.hstack(examples.features.groups(model.recipe.inputs))
    count = max(0, min(settings.new_nodes, _MOST_NODES - len(model.system.ridge)))
    random = np.random.default_rng([settings.seed, len(model.system.ridge)])
    nodes = model.system.draw_more(count, random)

    def taught(rows: slice | np.ndarray) -> Bls:
        keep = min(1.0, _EARLIER_SHARE * len(labels[rows]) / model.system.samples)
        system = model.system.add_samples(inputs[rows], labels[rows], keep)
        return system.add_nodes(*nodes, inputs[rows], labels[rows])

    held_out = np.empty_like(labels)
    for fold in folds:
        held_out[fold.scored] = taught(~fold.withheld).predict(inputs[fold.scored])
    r2, before = r_squared(labels, held_out), r_squared(labels, model.predict(examples.features))
    scores = {**model.scores, **_scores(model.targets, r2, examples, [])}
    extremes = np.vstack([model.limits, labels])
    return replace(
        model,
        system=taught(slice(None)),
        limits=np.array([extremes.min(axis=0), extremes.max(axis=0)]),
        validation_r2=r2,
        familiarity=learn_familiarity(examples.features, folds),
        scores={**scores, "updated_from": model.identity, "r2_before_update": float(before.mean())},
        identity="",
    )


def validation_folds(examples: Examples) -> list[Fold]:
    """Return time-blocked folds, or raise ``InputError`` if the examples are too few."""
    seconds = examples.seconds * (examples.features.ages >= SETTLING).mean()
    if seconds < _LEAST_SECONDS:
        raise InputError(
            f"Only {seconds:.1f} s of good signal have labels; at least {_LEAST_SECONDS:g} s are "
            "needed, and a minute or two is better."
        )
    block = min(_BLOCK_SECONDS, examples.seconds / 10)
    times = np.arange(len(examples.labels)) / ROWS_A_SECOND
    return time_blocks(times, block, _MARGIN_SECONDS)


def r_squared(labels: Floats, estimates: Floats) -> Floats:
    """Return the share of each column's variance that the estimates explain."""
    return 1 - ((estimates - labels) ** 2).mean(axis=0) / labels.var(axis=0)


def _check_labels(targets: tuple[str, ...], labels: Floats, varying: bool) -> None:
    for name, values in zip(targets, labels.T, strict=True):
        largest = np.abs(values).max()
        if name in JOINTS and largest > 2 * np.pi:
            raise InputError(f"The label {name} reaches {largest:.4g}; give angles in radians.")
        if largest > 1e100:
            raise InputError(f"The label {name} reaches {largest:.4g}, which cannot be right.")
        if varying and values.std() <= 1e-9 * largest:
            raise InputError(f"The label {name} is constant, so there is nothing to learn.")


def _scores(
    targets: tuple[str, ...], r2: Floats, examples: Examples, notes: list[str]
) -> dict[str, Any]:
    poor = [name for name, score in zip(targets, r2, strict=True) if score < TRUSTED]
    return {
        "validation_r2": float(r2.mean()),
        "validation_r2_by_target": dict(zip(targets, r2.tolist(), strict=True)),
        "seconds": round(examples.seconds, 1),
        "notes": notes + [f"{name} is estimated too poorly ever to be trusted." for name in poor],
    }
