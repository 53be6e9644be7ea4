"""PSO-RF: a particle swarm chooses a forest's number of trees, depth and share of features.

Algorithm 1 fits a forest for every particle in every round. Here a deep tree stands for every
shallower one, and a few trees tell how any number of them would do. So the swarm costs a few trees
for each share of features, and only its winner is grown in full and validated.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from joblib import delayed
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..samples import Floats, Progress, ignore_progress
from ..settings.swarm import SwarmSettings
from .forest import Forest, from_trees, predict, stored_bytes
from .forest_growing import DepthProfile, Growth, Rows, grow, profile_depths, run_tasks, workers
from .pso import Optimum, maximise

VALIDATION_SHARE = 0.25
# Shares of the features are tried in steps of this size.
_SHARE_STEP = 0.1
_PILOT_VALIDATION_ROWS = 3000
_TREES_PER_TASK = 13
# Leaves hold about this many times the fewest rows that they may.
_LEAF_FILL = 1.35

Optimiser = Callable[[Callable[[Floats], list[float]], list[Any], SwarmSettings], Optimum]


class Candidate(NamedTuple):
    """A forest's number of trees, depth limit, and number of features tried at each split."""

    trees: int
    depth: int
    features: int


class TunedForest(NamedTuple):
    """The result of tuning.

    Attributes:
        forest: The winner, grown on all rows.
        hyperparameters: Its settings, by their names in scikit-learn.
        validation_r2: R2 of ``held_out`` on the validation rows.
        held_out: The winner, grown without the validation rows.
        validation: Which rows those are, (n,).
    """

    forest: Forest
    hyperparameters: dict[str, int]
    validation_r2: float
    held_out: Forest
    validation: NDArray[np.bool_]


def r_squared(truth: Floats, estimate: Floats) -> float:
    """Return R2 by equation 15, with the squares summed over rows and outputs."""
    return 1 - float(np.square(truth - estimate).sum()) / _variation(truth)


def split_groups(groups: ArrayLike, seed: int) -> NDArray[np.bool_]:
    """Return which rows are for validation: those of a quarter of the groups, at least one."""
    names, group_of_row = np.unique(np.asarray(groups), return_inverse=True)
    if len(names) < 2:
        raise InputError("Training needs at least two trials: one is left out to score the model.")
    count = max(round(VALIDATION_SHARE * len(names)), 1)
    return np.isin(group_of_row, np.random.default_rng(seed).permutation(len(names))[:count])


def tune_forest(
    features: Floats,
    targets: Floats,
    groups: ArrayLike,
    swarm: SwarmSettings,
    max_bytes: float = math.inf,
    progress: Progress = ignore_progress,
    optimiser: Optimiser = maximise,
) -> TunedForest:
    """Tune and grow a forest. The result depends on the seed, and not on who grows the trees.

    Args:
        features: Finite numbers, (n, inputs).
        targets: Finite numbers, (n, outputs).
        groups: Each row's trial or person, (n,). No group is on both sides of the split.
        swarm: The swarm and its bounds.
        max_bytes: The most that the forest may take in a model file.
        progress: Told the fraction done.
        optimiser: What searches, if not the particle swarm.
    """
    rows = Rows(np.ascontiguousarray(features, np.float32), np.ascontiguousarray(targets, float))
    if not (np.isfinite(rows.features).all() and np.isfinite(rows.targets).all()):
        raise InputError("The training data holds NaN or infinity.")
    validation = split_groups(groups, swarm.seed)
    training, checking = rows.take(~validation), rows.take(validation)
    tuner = _Tuner(rows, swarm, max_bytes, progress)
    with workers(swarm):
        winner = tuner.search(training, checking, optimiser)
        trees = tuner.grow(rows, winner)
        winner, forest = tuner.flatten(trees, winner)
        held_out = from_trees(tuner.grow(training, winner))
    progress(1.0)
    hyperparameters = {"n_estimators": winner.trees, **tuner.growth(winner)._asdict()}
    score = r_squared(checking.targets, predict(held_out, checking.features.astype(float))[0])
    return TunedForest(forest, hyperparameters, score, held_out, validation)


class _Tuner:
    """The three stages of tuning, which share the size limit and the progress."""

    _STAGES = 3

    def __init__(
        self, rows: Rows, swarm: SwarmSettings, max_bytes: float, progress: Progress
    ) -> None:
        self._swarm, self._progress, self._done = swarm, progress, 0.0
        self._inputs = rows.features.shape[1]
        self._max_leaves = max_bytes / stored_bytes(1, rows.targets.shape[1])
        # Larger leaves cost less accuracy than cutting trees short, so they are made large enough
        # for the fewest trees to fit at about their full depth.
        count = len(rows.targets)
        self._draws = min(swarm.rows_per_tree, count)
        distinct = -count * math.expm1(-self._draws / count)
        rows_per_leaf = distinct * swarm.trees[0] / self._max_leaves
        self._leaf_rows = 1 if rows_per_leaf <= 1 else max(2, round(rows_per_leaf / _LEAF_FILL))

    def growth(self, candidate: Candidate) -> Growth:
        return Growth(candidate.depth, candidate.features, self._draws, self._leaf_rows)

    def search(self, training: Rows, checking: Rows, optimiser: Optimiser) -> Candidate:
        """Return the candidate with the best expected R2 on ``checking``."""
        swarm = self._swarm
        chosen = np.random.default_rng(swarm.seed).permutation(len(checking.targets))
        checking = checking.take(chosen[:_PILOT_VALIDATION_ROWS])
        variation = _variation(checking.targets)
        # The first round of a swarm visits every share anyway, so all are grown at once.
        shares = np.linspace(*swarm.features, round(np.ptp(swarm.features) / _SHARE_STEP) + 1)
        counts = sorted({max(int(share * self._inputs), 1) for share in shares}, reverse=True)
        growths = [self.growth(Candidate(0, swarm.depth[1], count)) for count in counts]
        tasks = [delayed(profile_depths)(training, checking, each, swarm.seed) for each in growths]
        profiles: dict[int, DepthProfile] = dict(zip(counts, self._run(tasks), strict=True))

        def candidate_at(position: Floats) -> Candidate:
            trees, depth, share = position
            count = min(counts, key=lambda count: abs(count - share * self._inputs))
            wanted = Candidate(round(trees), round(depth), count)
            return self._shrink(wanted, profiles[count].leaves.__getitem__)

        def expected_r2(candidate: Candidate) -> float:
            floor, scatter, _ = profiles[candidate.features]
            depth = candidate.depth
            return 1 - (floor[depth] + scatter[depth] / candidate.trees) / variation

        def fitness(positions: Floats) -> list[float]:
            return [expected_r2(candidate_at(position)) for position in positions]

        bounds = [swarm.trees, swarm.depth, swarm.features]
        return candidate_at(optimiser(fitness, bounds, swarm).position)

    def grow(self, rows: Rows, candidate: Candidate) -> list[Any]:
        """Return the candidate's scikit-learn trees."""
        starts = range(0, candidate.trees, _TREES_PER_TASK)
        sizes = np.diff([*starts, candidate.trees]).tolist()
        seeds = np.random.default_rng(self._swarm.seed).integers(2**31, size=len(sizes)).tolist()
        growth = self.growth(candidate)
        tasks = [delayed(grow)(rows, growth, *task) for task in zip(sizes, seeds, strict=True)]
        return [tree for batch in self._run(tasks) for tree in batch]

    def flatten(self, trees: list[Any], candidate: Candidate) -> tuple[Candidate, Forest]:
        """Return the flat forest, made smaller if the trees grew larger than the pilot's."""
        while True:
            forest = from_trees(trees[: candidate.trees], candidate.depth)
            excess = forest.leaves / self._max_leaves
            if excess <= 1:
                return candidate, forest
            if candidate.trees > self._swarm.trees[0]:
                fewer = max(int(candidate.trees / excess), self._swarm.trees[0])
                candidate = candidate._replace(trees=fewer)
            elif candidate.depth > 1:
                candidate = candidate._replace(depth=candidate.depth - 1)
            else:
                raise InputError(f"{candidate.trees} trees do not fit in a model; ask for fewer.")

    def _shrink(self, wanted: Candidate, leaves_at: Callable[[int], Any]) -> Candidate:
        """Return the candidate with fewer trees, and then less depth, until it would fit."""
        room = self._max_leaves / leaves_at(wanted.depth)
        trees, depth = int(np.clip(room, self._swarm.trees[0], wanted.trees)), wanted.depth
        while depth > 1 and trees * leaves_at(depth) > self._max_leaves:
            depth -= 1
        return Candidate(trees, depth, wanted.features)

    def _run(self, tasks: list[Any]) -> list[Any]:
        def advance() -> None:
            self._done += 1 / (len(tasks) * self._STAGES)
            self._progress(min(self._done, 1.0))

        return run_tasks(tasks, self._swarm, advance)


def _variation(targets: Floats) -> float:
    return max(float(np.square(targets - targets.mean(axis=0)).sum()), 1e-12)
