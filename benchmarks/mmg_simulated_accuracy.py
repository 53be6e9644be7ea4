"""SIMULATED accelerometers to angles: six trials of each person train, and two others test."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from sklearn.metrics import r2_score

from bionic_arm_transfer.mmg.examples import Examples, join_examples, make_examples
from bionic_arm_transfer.mmg.model import MmgModel, Recipe
from bionic_arm_transfer.mmg.training import update
from bionic_arm_transfer.samples import TRUSTED
from bionic_arm_transfer.settings.mmg_training import MmgTrainingSettings
from bionic_arm_transfer.simulation.accelerometers import simulate_trial
from bionic_arm_transfer.workflows.mmg_demo import EXERCISED, RECIPE, labelled

from .harness import Figure
from .mmg_protocol import Split, Study, compare, entropies, envelope_orders

PEOPLE = (1, 2, 3, 4, 5)
TRAINING, TEST = (1, 2, 3, 4, 5, 6), (7, 8)
_ANOTHER_PLACEMENT = 100


def trial(recipe: Recipe, person: int, number: int, **session: int) -> Examples:
    """Simulate and stream one trial of the three exercises."""
    signals, angles = simulate_trial(person, number, **session)
    return make_examples(recipe, signals, labelled(signals, angles))


@cache
def _split(recipe: Recipe, person: int) -> Split:
    made = [[trial(recipe, person, number) for number in some] for some in (TRAINING, TEST)]
    return Split(*map(join_examples, made))


def _put_on_again(study: Study, models: list[MmgModel]) -> Iterator[Figure]:
    rows = []
    for person, model in zip(PEOPLE, models, strict=True):
        short, test = (
            trial(RECIPE, person, at, placement_seed=_ANOTHER_PLACEMENT) for at in (9, 10)
        )
        updated = update(model, short, MmgTrainingSettings())
        rows.append([_judge(one, test) for one in (model, updated, study.fit(short))])
    labels = ("old model", "quick update with one trial", "new model from that trial alone")
    for label, (r2, familiar) in zip(labels, np.mean(rows, axis=0), strict=True):
        yield Figure(f"sensors put on again, {label}: R2", r2)
        yield Figure(f"sensors put on again, {label}: familiar rows", familiar, "%")


def _judge(model: MmgModel, test: Examples) -> tuple[float, float]:
    familiar = model.familiarity.quality(test.features) >= TRUSTED
    return r2_score(test.labels, model.predict(test.features)), 100 * familiar.mean()


def measure() -> Iterator[Figure]:
    """Score the default model, then the alternatives."""
    study = Study(RECIPE, EXERCISED, _split)
    splits = [_split(RECIPE, person) for person in PEOPLE]
    models = [study.fit(split.training) for split in splits]
    pairs = [
        (split.test.labels, model.predict(split.test.features))
        for model, split in zip(models, splits, strict=True)
    ]
    r2 = np.array([r2_score(*pair, multioutput="raw_values") for pair in pairs])
    errors = np.degrees([np.sqrt(((truth - found) ** 2).mean(axis=0)) for truth, found in pairs])
    yield Figure("simulated: R2, mean of people and joints", r2.mean(), at_least=0.971)
    yield Figure("R2, worst person", r2.mean(axis=1).min())
    for joint, score, error in zip(EXERCISED, r2.mean(axis=0), errors.mean(axis=0), strict=True):
        yield Figure(f"R2, {joint}", score)
        yield Figure(f"RMS error, {joint}", error, "deg")
    familiar = [_judge(model, split.test)[1] for model, split in zip(models, splits, strict=True)]
    yield Figure("familiar rows", np.mean(familiar), "%")
    yield from _put_on_again(study, models)
    yield from compare(study, splits)
    yield from envelope_orders(study, PEOPLE[:2])
    curls = [simulate_trial(person, 1, ["elbow_curl"])[0] for person in PEOPLE]
    biceps = curls[0].channels.index("sim_biceps_x")
    yield from entropies([curl.values[:, biceps] for curl in curls], RECIPE.rate)
