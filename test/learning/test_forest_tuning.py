import socket
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score

from benchmarks.dask_training import LOOPBACK
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.learning.forest import predict, to_arrays
from bionic_arm_transfer.learning.forest_growing import Rows, nested_errors, nested_leaves
from bionic_arm_transfer.learning.forest_tuning import split_groups, tune_forest
from bionic_arm_transfer.settings.swarm import SwarmSettings

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-2, 2, size=(400, 4))
Y = np.column_stack([np.sin(2 * X[:, 0]), X[:, 0] + X[:, 1] ** 2])
GROUPS = np.repeat(list("abcdefgh"), 50)
SWARM = SwarmSettings(trees=(8, 20), depth=(2, 12), features=(0.25, 0.75))


@pytest.fixture(scope="module")
def tuned():
    return tune_forest(X, Y, GROUPS, SWARM)


def same(one, other):
    return all(map(np.array_equal, one.forest, other.forest))


def test_a_quarter_of_the_groups_is_left_out_whole():
    validation = split_groups(GROUPS, seed=3)
    assert len(set(GROUPS[validation])) == 2
    assert not set(GROUPS[validation]) & set(GROUPS[~validation])
    for seed in range(4):
        assert split_groups(["a", "b", "b"], seed).tolist() == [True, False, False]
    with pytest.raises(InputError, match="at least two trials"):
        split_groups(["a", "a"], seed=0)


@pytest.mark.parametrize(("trees", "depth"), [(12, 30), (5, 30), (7, 2)])
def test_a_large_forest_scores_the_smaller_ones_as_if_they_were_fitted(trees, depth):
    rows = Rows(X.astype(np.float32), Y)
    training, validation = rows.take(slice(300)), rows.take(slice(300, None))
    large = RandomForestRegressor(12, random_state=0).fit(*training).estimators_
    small = RandomForestRegressor(trees, max_depth=depth, random_state=0).fit(*training)
    error = np.square(small.predict(validation.features) - validation.targets).sum()
    assert nested_errors(large, validation, 30)[trees - 1, depth] == pytest.approx(error)
    assert nested_leaves(large, 30)[trees - 1, depth] == sum(tree.get_n_leaves() for tree in small)


def test_the_score_is_measured_on_the_groups_left_out(tuned):
    estimate = predict(tuned.held_out, X[tuned.validation])[0]
    expected = r2_score(Y[tuned.validation], estimate, multioutput="variance_weighted")
    assert tuned.validation_r2 == pytest.approx(expected)
    noise = np.random.default_rng(1).normal(size=(len(X), 1))
    assert tune_forest(X, noise, GROUPS, SWARM).validation_r2 < 0.05


def test_the_swarm_finds_a_good_forest_within_its_bounds(tuned):
    chosen = tuned.hyperparameters
    assert 8 <= chosen["n_estimators"] == len(tuned.forest.roots) <= 20
    assert 7 <= chosen["max_depth"] <= 12 and chosen["max_features"] == 3
    assert tuned.validation_r2 > 0.93


def test_a_seed_gives_one_forest_on_any_number_of_threads(tuned):
    steps = []
    assert same(tune_forest(X, Y, GROUPS, replace(SWARM, jobs=1), progress=steps.append), tuned)
    assert steps == sorted(steps) and len(steps) > 4 and steps[-1] == 1
    assert not same(tune_forest(X, Y, GROUPS, replace(SWARM, seed=1)), tuned)


@pytest.mark.parametrize("max_bytes", [2_000, 15_000])
def test_the_forest_keeps_to_its_size(max_bytes):
    small = tune_forest(X, Y, GROUPS, SWARM, max_bytes)
    size = sum(array.nbytes for array in to_arrays(small.forest, "f").values())
    assert max_bytes / 2 < size <= max_bytes
    assert small.validation_r2 > 0.5


def test_random_splits_give_another_good_forest(tuned):
    randomised = tune_forest(X, Y, GROUPS, SWARM, splitter="random")
    assert randomised.validation_r2 > 0.93 and not same(randomised, tuned)


def test_data_with_gaps_is_refused():
    with pytest.raises(InputError, match="NaN"):
        tune_forest(np.where(X > 1.9, np.nan, X), Y, GROUPS, SWARM)


def test_a_dask_cluster_grows_the_same_forest(tuned):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=2, processes=False, **LOOPBACK) as cluster:
        swarm = replace(SWARM, scheduler=cluster.scheduler_address)
        assert same(tune_forest(X, Y, GROUPS, swarm), tuned)
        assert 3 <= sum(worker.state.executed_count for worker in cluster.workers.values()) <= 8


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("bionic_arm_transfer.learning.forest_growing._CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        swarm = replace(SWARM, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(InputError, match="No Dask scheduler answers at tcp://127"):
            tune_forest(X, Y, GROUPS, swarm)
