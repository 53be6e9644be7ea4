"""Tuning a forest: ours against Algorithm 1 on plain scikit-learn, with one swarm and one split.

Both run on one core. The data set is small so that Algorithm 1 ends within a minute.
"""

import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor

from bionic_arm_transfer.learning.forest_tuning import r_squared, split_groups, tune_forest
from bionic_arm_transfer.learning.pso import maximise
from bionic_arm_transfer.samples import Floats
from bionic_arm_transfer.settings.swarm import SwarmSettings

from .harness import Figure
from .paper_data import paper_rows


def algorithm_1(features: Floats, targets: Floats, groups: NDArray, swarm: SwarmSettings) -> float:
    """Return the best validation R2 when a forest is fitted for each particle in each round."""
    validation = split_groups(groups, swarm.seed)

    def fitness(trees: float, depth: float, share: float) -> float:
        forest = RandomForestRegressor(
            round(trees), max_depth=round(depth), max_features=share, random_state=swarm.seed
        ).fit(features[~validation], targets[~validation])
        return r_squared(targets[validation], forest.predict(features[validation]))

    bounds = [swarm.trees, swarm.depth, swarm.features]
    return maximise(lambda round_: [fitness(*at) for at in round_], bounds, swarm).history[-1]


def compare(features: Floats, targets: Floats, groups: NDArray, seed: int = 0) -> Iterator[Figure]:
    """Yield the times and scores of both, with the paper's swarm."""
    swarm = SwarmSettings(jobs=1, seed=seed)
    tune_forest(features, targets, groups, SwarmSettings(trees=(1, 1), features=(0.2, 0.2)))
    start = time.process_time()
    ours = tune_forest(features, targets, groups, swarm).validation_r2
    between = time.process_time()
    stock = algorithm_1(features, targets, groups, swarm)
    ratio = (time.process_time() - between) / (between - start)
    yield Figure(f"tuning on {len(targets)} rows, with the refit on all", between - start, "s")
    yield Figure("faster than Algorithm 1 on scikit-learn", ratio, "x", at_least=5)
    yield Figure("validation R2", ours)
    yield Figure("validation R2 short of Algorithm 1's", stock - ours, at_most=0.005)


def measure() -> Iterator[Figure]:
    """Compare on the paper's 250 trials, simulated, with five frames of each."""
    yield from compare(*(np.ascontiguousarray(column[::157]) for column in paper_rows(repeats=50)))
