"""PSO-RF: a particle swarm chooses a forest's number of trees, depth and share of features.

Algorithm 1 fits a forest for every particle in every round. But one deep, large forest contains
every shallower and smaller one. So one is grown for each of a few shares of the features, a single
walk through it scores all that it contains, and the swarm only looks its candidates up.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..samples import Floats, Progress, ignore_progress
from ..settings.swarm import SwarmSettings
from .forest import Forest, from_trees, predict, stored_bytes
from .forest_growing import Growth, Rows, Splitter, grow, nested_errors, nested_leaves, workers
from .pso import Optimum, maximise

VALIDATION_SHARE = 0.25
# Shares of the features are tried in steps of this size.
_SHARE_STEP = 0.2
# The swarm compares its candidates on at most this many of the validation rows.
_COMPARED_ROWS = 4000
# Leaves hold about this many times the fewest rows that they may.
_LEAF_FILL = 1.35

Optimiser = Callable[[Callable[[Floats], list[float]], list[Any], SwarmSettings], Optimum]


class Candidate(NamedTuple):
    """The first ``trees`` of the large forest number ``kind``, cut off at ``depth``."""

    kind: int
    trees: int
    depth: int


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
    hyperparameters: dict[str, Any]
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
    chosen = np.isin(group_of_row, np.random.default_rng(seed).permutation(len(names))[:count])
    # Among a few unequal groups, the larger part is the one to learn from.
    return chosen if chosen.mean() <= 0.5 else ~chosen


def tune_forest(
    features: Floats,
    targets: Floats,
    groups: ArrayLike,
    swarm: SwarmSettings,
    max_bytes: float = math.inf,
    progress: Progress = ignore_progress,
    optimiser: Optimiser = maximise,
    splitter: Splitter = "best",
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
        splitter: "best" is the paper's random forest. "random" is extremely randomised trees, which
            grow faster because they sort nothing, and suit noisy targets.
    """
    rows = Rows(np.ascontiguousarray(features, np.float32), np.ascontiguousarray(targets, float))
    if not (np.isfinite(rows.features).all() and np.isfinite(rows.targets).all()):
        raise InputError("The training data holds NaN or infinity.")
    validation = split_groups(groups, swarm.seed)
    training, checking = rows.take(~validation), rows.take(validation)
    growths, most_trees, max_leaves = _plan(rows, swarm, max_bytes, splitter)
    done, total = 0, (len(growths) + 1) * most_trees

    def grown(trees: int) -> None:
        nonlocal done
        done += trees
        progress(done / total)

    with workers(swarm):
        large = grow(training, growths, most_trees, swarm, grown)
        winner = _search(large, checking, swarm, max_leaves, optimiser)
        growth = growths[winner.kind]._replace(max_depth=winner.depth)
        (final,) = grow(rows, [growth], winner.trees, swarm, grown)
    # Grown on more rows, the final trees may be a little larger than those that won.
    kind, trees, depth = _shrink(winner, nested_leaves(final, winner.depth) <= max_leaves, swarm)
    held_out = from_trees(large[kind][:trees], depth)
    score = r_squared(checking.targets, predict(held_out, checking.features.astype(float))[0])
    hyperparameters = {"n_estimators": trees, **growth._replace(max_depth=depth)._asdict()}
    progress(1.0)
    return TunedForest(
        from_trees(final[:trees], depth), hyperparameters, score, held_out, validation
    )


def _plan(
    rows: Rows, swarm: SwarmSettings, max_bytes: float, splitter: Splitter
) -> tuple[list[Growth], int, float]:
    """Return how to grow the large forests, their number of trees, and the most leaves allowed.

    Larger leaves cost less accuracy than cutting trees short. So under a size limit the leaves are
    made large enough for the fewest trees to fit, and no more trees are grown than would fit.
    """
    (count, inputs), outputs = rows.features.shape, rows.targets.shape[1]
    max_leaves = max_bytes / stored_bytes(1, outputs)
    draws = min(swarm.rows_per_tree, count)
    distinct = -count * math.expm1(-draws / count)
    fitting_trees, leaf_rows = max_leaves / distinct, 1
    if fitting_trees < swarm.trees[0]:
        leaf_rows = max(round(swarm.trees[0] / fitting_trees / _LEAF_FILL), 2)
        fitting_trees *= leaf_rows * _LEAF_FILL
    tried = [max(int(share * inputs), 1) for share in _shares(swarm)]
    growths = [Growth(swarm.depth[1], features, draws, leaf_rows, splitter) for features in tried]
    return growths, int(np.clip(fitting_trees, *swarm.trees)), max_leaves


def _shares(swarm: SwarmSettings) -> Floats:
    low, high = swarm.features
    return np.linspace(low, high, round((high - low) / _SHARE_STEP) + 1)


def _search(
    large: list[list[Any]],
    checking: Rows,
    swarm: SwarmSettings,
    max_leaves: float,
    optimiser: Optimiser,
) -> Candidate:
    """Return the optimiser's choice among the forests that the large ones contain."""
    chosen = np.random.default_rng(swarm.seed).permutation(len(checking.targets))
    compared = checking.take(np.sort(chosen[:_COMPARED_ROWS]))
    errors = np.array([nested_errors(trees, compared, swarm.depth[1]) for trees in large])
    scores = 1 - errors / _variation(compared.targets)
    fits = [nested_leaves(trees, swarm.depth[1]) <= max_leaves for trees in large]
    shares = _shares(swarm)

    def candidate_at(position: Floats) -> Candidate:
        trees, depth, share = position
        kind = int(np.abs(shares - share).argmin())
        return _shrink(Candidate(kind, round(trees), round(depth)), fits[kind], swarm)

    def fitness(positions: Floats) -> list[float]:
        candidates = map(candidate_at, positions)
        return [scores[kind, trees - 1, depth] for kind, trees, depth in candidates]

    bounds = [swarm.trees, swarm.depth, swarm.features]
    return candidate_at(optimiser(fitness, bounds, swarm).position)


def _shrink(wanted: Candidate, fits: NDArray[np.bool_], swarm: SwarmSettings) -> Candidate:
    """Take off trees, and then levels, until ``fits[trees - 1, depth]``."""
    trees, depth = min(wanted.trees, len(fits)), wanted.depth
    while not fits[trees - 1, depth]:
        trees, depth = (trees - 1, depth) if trees > swarm.trees[0] else (trees, depth - 1)
        if not depth:
            raise InputError(f"{trees} trees do not fit in a model; ask for fewer.")
    return Candidate(wanted.kind, trees, depth)


def _variation(targets: Floats) -> float:
    return max(float(np.square(targets - targets.mean(axis=0)).sum()), 1e-12)
