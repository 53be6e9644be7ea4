import numpy as np
import pytest
from sklearn.metrics import r2_score

from bionic_arm_transfer.learning import bls
from bionic_arm_transfer.learning.bls_folds import time_blocks
from bionic_arm_transfer.learning.bls_tuning import SearchSpace, tune_bls

RANDOM = np.random.default_rng(0)
TIMES = np.arange(900) / 20
USEFUL, USELESS = RANDOM.uniform(-2, 2, (900, 2)), RANDOM.standard_normal((900, 6))
INPUTS = np.hstack([USEFUL, USELESS])
TARGETS = 100 + np.column_stack([np.sin(2 * USEFUL[:, 0]), USEFUL.prod(axis=1)])
FOLDS = time_blocks(TIMES, block=3.0, margin=0.5)


@pytest.fixture(scope="module")
def tuned():
    return tune_bls([USEFUL, USELESS], TARGETS, FOLDS, population=8, iterations=5)


def test_each_row_is_scored_once_and_never_beside_a_training_row():
    assert (sum(fold.scored.astype(int) for fold in FOLDS) == 1).all()
    for fold in FOLDS:
        assert np.abs(TIMES[fold.scored, None] - TIMES[~fold.withheld]).min() >= 0.5


def test_the_score_and_the_system_are_those_of_plain_refits(tuned):
    network, ridge, held_out = tuned.system.network, tuned.system.ridge, np.empty_like(TARGETS)
    for fold in FOLDS:
        refit = bls.fit(network, ridge, INPUTS[~fold.withheld], TARGETS[~fold.withheld])
        held_out[fold.scored] = refit.predict(INPUTS[fold.scored])
    assert tuned.validation_r2 == pytest.approx(
        r2_score(TARGETS, held_out, multioutput="raw_values")
    )
    refit = bls.fit(network, ridge, INPUTS, TARGETS)
    assert tuned.system.predict(INPUTS) == pytest.approx(refit.predict(INPUTS))


def test_the_search_beats_its_starting_point(tuned):
    space = SearchSpace([USEFUL, USELESS], seed=0)
    plain = bls.fit(*space.candidate(np.zeros_like(space.lower)), INPUTS, TARGETS)
    assert tuned.validation_r2.mean() > 0.97 > r2_score(TARGETS, plain.predict(INPUTS))


def test_constant_inputs_do_no_harm():
    tuned = tune_bls([USEFUL, np.ones((900, 3))], TARGETS, FOLDS, population=4, iterations=1)
    assert np.isfinite(tuned.system.weights).all()
