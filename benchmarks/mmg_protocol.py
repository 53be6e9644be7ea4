"""How MMG models are scored, on real and simulated data alike: on whole trials left out."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

from bionic_arm_transfer.learning import bls
from bionic_arm_transfer.learning.bls_tuning import SearchSpace
from bionic_arm_transfer.mmg.examples import Examples, join_examples
from bionic_arm_transfer.mmg.extraction import envelope_entropy, extract_mmg, octave_modes
from bionic_arm_transfer.mmg.model import MmgModel, Recipe
from bionic_arm_transfer.mmg.training import train
from bionic_arm_transfer.samples import Floats
from bionic_arm_transfer.settings.mmg_training import MmgTrainingSettings

from .harness import Figure


class Split(NamedTuple):
    """One person's trials."""

    training: Examples
    test: Examples


class Study(NamedTuple):
    """A data set: ``split`` streams a person's trials with a recipe."""

    recipe: Recipe
    targets: tuple[str, ...]
    split: Callable[[Recipe, int], Split]

    def fit(self, examples: Examples, inputs: str = "all") -> MmgModel:
        """Train with the default settings."""
        recipe = replace(self.recipe, inputs=inputs)
        return train(recipe, self.targets, examples, MmgTrainingSettings(targets=self.targets))

    def score(self, training: Examples, test: Examples, inputs: str = "all") -> float:
        """Return the mean R2 over the targets."""
        return r2_score(test.labels, self.fit(training, inputs).predict(test.features))


def compare(study: Study, splits: Sequence[Split]) -> Iterator[Figure]:
    """Yield the mean R2 with fewer inputs, with other learners, and across people."""
    for inputs, label in (("vibration", "MMG only"), ("gravity", "gravity and slow motion only")):
        yield Figure(f"R2, {label}", np.mean([study.score(*split, inputs) for split in splits]))
    yield Figure("R2, plain BLS (no search)", np.mean([_plain_bls(*split) for split in splits]))
    learners = {
        "SVR": MultiOutputRegressor(SVR()),
        "random forest": RandomForestRegressor(
            max_features=0.1, min_samples_leaf=3, random_state=0
        ),
        "MLP": MLPRegressor(alpha=1.0, random_state=0),
    }
    for name, learner in learners.items():
        yield Figure(f"R2, {name}", np.mean([_scikit(learner, *split) for split in splits]))

    trainings, tests = zip(*splits, strict=True)
    yield Figure("R2, people pooled", study.score(join_examples(trainings), join_examples(tests)))
    others = [join_examples(trainings[:at] + trainings[at + 1 :]) for at in range(len(splits))]
    left_out = [study.score(*pair) for pair in zip(others, tests, strict=True)]
    yield Figure("R2, one person left out", np.mean(left_out))


def envelope_orders(study: Study, people: Sequence[int]) -> Iterator[Figure]:
    """Yield the mean R2 for each order of the envelope filter."""
    for order in (1, 2, 3, 4):
        recipe = replace(study.recipe, envelope_order=order)
        scores = [study.score(*study.split(recipe, person)) for person in people]
        yield Figure(f"R2 of {len(people)} people, envelope of order {order}", np.mean(scores))


def entropies(signals: Sequence[Floats], rate: float) -> Iterator[Figure]:
    """Yield the mean envelope entropy of the MMG that each method finds."""
    found = [extract_mmg(signal, octave_modes(signal, rate)[:-1], rate) for signal in signals]
    for method in found[0]:
        mean = np.mean([envelope_entropy(one[method]) for one in found])
        yield Figure(f"envelope entropy above 10 bits, {method}", mean - 10, "bits")


def _plain_bls(training: Examples, test: Examples) -> float:
    groups = training.features.groups()
    space = SearchSpace(groups, seed=0)
    origin = space.candidate(np.zeros_like(space.lower))
    system = bls.fit(*origin, np.hstack(groups), training.labels)
    return r2_score(test.labels, system.predict(np.hstack(test.features.groups())))


def _scikit(learner: MLPRegressor, training: Examples, test: Examples) -> float:
    known, new = (np.hstack(examples.features.groups()) for examples in (training, test))
    centre, spread = known.mean(axis=0), known.std(axis=0) + 1e-12
    middle, scale = training.labels.mean(axis=0), training.labels.std(axis=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        learner.fit((known - centre) / spread, (training.labels - middle) / scale)
    estimates = learner.predict((new - centre) / spread).reshape(test.labels.shape)
    return r2_score(test.labels, middle + scale * estimates)
