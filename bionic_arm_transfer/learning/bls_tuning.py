"""Chooses a broad learning system's nodes and ridges with the slime mould algorithm.

The inputs come in groups, most reliable first. Each group has a window of feature nodes, and
window k of enhancement nodes mixes the feature windows up to k. The search sets, for each window,
how many nodes it has and their ridge.

Every candidate is a subset of one largest network. That network's A'A is formed once for each
fold, so a candidate costs a Cholesky solve a fold, whatever the number of samples.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag
from scipy.linalg.lapack import dposv
from threadpoolctl import threadpool_limits

from ..samples import Floats, Progress, ignore_progress
from . import bls
from .bls_folds import Fold
from .sma import minimise

Indices = NDArray[np.intp]

MOST_FEATURE_NODES = 48
MOST_ENHANCEMENT_NODES = 240

# The ridge at the origin of the search, and by how many decades the search may move it.
_USUAL_RIDGE = 2e-2
_SHARED_DECADES = (-4.0, 1.0)
_OWN_DECADES = (-1.0, 1.0)
_PRICE_OF_DISTANCE = 4.0
_ROWS_AT_ONCE = 4096


class Tuned(NamedTuple):
    """A system trained on all rows, each target's validation R2, and what the search chose."""

    system: bls.Bls
    validation_r2: Floats
    choices: dict[str, list[float]]


class SearchSpace:
    """The largest network, and the part of it that each position of the search stands for.

    A position holds a ridge shared by all windows and each window's own, in decades, and then
    each window's size. The origin is a system of middling size and ridge.
    """

    def __init__(self, groups: Sequence[Floats], seed: int) -> None:
        random = np.random.default_rng(seed)
        mappings, variances = zip(*map(_principal_axes, groups), strict=True)
        sizes = [len(variance) for variance in variances]
        seen = np.repeat(np.cumsum(sizes), MOST_ENHANCEMENT_NODES)
        reads = np.arange(sum(sizes))[:, None] < seen
        self.network = bls.Network(
            np.concatenate([group.mean(axis=0) for group in groups]),
            block_diag(*mappings),
            *bls.draw_enhancers(np.concatenate(variances), reads, random),
        )
        self._feature_sizes = sizes
        bounds = [_SHARED_DECADES, *[_OWN_DECADES] * (2 * len(sizes)), *[(-1, 1)] * len(sizes)]
        self.lower, self.upper = np.array(bounds, float).T

    def choices(self, position: Floats) -> dict[str, list[float]]:
        """Return the number of nodes and the ridge of each window, feature windows first."""
        windows = 2 * len(self._feature_sizes)
        shared, own, shares = np.split(position, [1, 1 + windows])
        enhancers = [round(MOST_ENHANCEMENT_NODES * (1 + share) / 2) for share in shares]
        ridges = _USUAL_RIDGE * 10 ** (shared + own)
        return {"nodes": [*self._feature_sizes, *enhancers], "ridges": ridges.tolist()}

    def columns(self, position: Floats) -> tuple[Indices, Floats]:
        """Return which of the largest network's nodes a position uses, and their ridges."""
        choices = self.choices(position)
        widths = [*self._feature_sizes, *[MOST_ENHANCEMENT_NODES] * len(self._feature_sizes)]
        starts, counts = np.cumsum([1, *widths[:-1]]), np.array(choices["nodes"], int)
        used = [start + np.arange(count) for start, count in zip(starts, counts, strict=True)]
        return np.concatenate([[0], *used]), np.append(0.0, np.repeat(choices["ridges"], counts))

    def candidate(self, position: Floats) -> tuple[bls.Network, Floats]:
        """Return a position's network and ridges."""
        columns, ridge = self.columns(position)
        first = 1 + sum(self._feature_sizes)
        kept, largest = columns[first:] - first, self.network
        return largest._replace(mixing=largest.mixing[:, kept], bias=largest.bias[kept]), ridge


def search_cost(position: Floats, r2: Floats) -> float:
    """Return what the search minimises: the unexplained variance, in per cent on a log scale.

    A minute of data cannot rank hundreds of similar candidates, and the winner by chance does
    worse on new trials than the origin. So a candidate must earn its distance from the origin.
    """
    unexplained = max(1 - float(r2.mean()), 1e-12)
    return float(100 * np.log(unexplained) + _PRICE_OF_DISTANCE * np.abs(position).sum())


def tune_bls(
    groups: Sequence[Floats],
    targets: Floats,
    folds: Sequence[Fold],
    population: int,
    iterations: int,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> Tuned:
    """Search for the system with the best mean validation R2, and train it on all rows.

    Args:
        groups: The inputs, each group (n, columns).
        targets: (n, targets), none of them constant.
        folds: From ``time_blocks``; each row is scored in exactly one.
        population: Moulds of the search.
        iterations: Its rounds.
        seed: Seed of the nodes and of the search.
        progress: Told the fraction done.
    """
    space = SearchSpace(groups, seed)
    inputs, mean = np.hstack(groups), targets.mean(axis=0)

    def sums(rows: NDArray[np.bool_]) -> _Sums:
        return _sum_products(space.network, inputs[rows], targets[rows] - mean)

    scored = [sums(fold.scored) for fold in folds]
    gram, moment = (np.sum(parts, axis=0) for parts in zip(*scored, strict=True))
    trained = []
    for fold, own in zip(folds, scored, strict=True):
        near = sums(fold.withheld & ~fold.scored)
        trained.append(_Sums(gram - own.gram - near.gram, moment - own.moment - near.moment))
    variation = ((targets - mean) ** 2).sum(axis=0)

    def validate(position: Floats) -> Floats:
        columns, ridge = space.columns(position)
        pairs = zip(trained, scored, strict=True)
        return sum(_explained(*pair, columns, ridge) for pair in pairs) / variation

    # Solves of this size are slower on several threads than on one.
    with threadpool_limits(1):
        best = minimise(
            lambda position: search_cost(position, validate(position)),
            space.lower,
            space.upper,
            population,
            iterations,
            seed,
            progress,
        ).position
    columns = space.columns(best)[0]
    gram = gram[np.ix_(columns, columns)]
    system = bls.solve(*space.candidate(best), gram, moment[columns] + np.outer(gram[0], mean))
    return Tuned(system, validate(best), space.choices(best))


class _Sums(NamedTuple):
    gram: Floats
    moment: Floats


def _sum_products(network: bls.Network, inputs: Floats, targets: Floats) -> _Sums:
    size = 1 + sum(network.mixing.shape)
    gram, moment = np.zeros((size, size)), np.zeros((size, targets.shape[1]))
    for start in range(0, len(inputs), _ROWS_AT_ONCE):
        nodes = network.nodes(inputs[start : start + _ROWS_AT_ONCE])
        gram += nodes.T @ nodes
        moment += nodes.T @ targets[start : start + _ROWS_AT_ONCE]
    return _Sums(gram, moment)


def _explained(trained: _Sums, scored: _Sums, columns: Indices, ridge: Floats) -> Floats:
    """Return y'y - |y - A w|^2 of the scored rows, for the weights that the other rows give."""
    matrix = trained.gram.take(columns, axis=0).take(columns, axis=1)
    matrix.flat[:: len(matrix) + 1] += matrix[0, 0] * ridge
    weights = np.zeros_like(trained.moment)
    weights[columns] = dposv(matrix.T, trained.moment[columns], lower=True, overwrite_a=True)[1]
    return (weights * (2 * scored.moment - scored.gram @ weights)).sum(axis=0)


def _principal_axes(group: Floats) -> tuple[Floats, Floats]:
    """Return the map from a group's inputs to its feature nodes, and the nodes' variances.

    The inputs are normalised and projected on their principal axes. That is the linear
    autoencoder's optimum, which Chen and Liu approach by refining random maps. Each axis is then
    scaled so that its variance becomes proportional to its former spread: weak axes, such as the
    small differences between sensors, get a say without noise taking over.
    """
    spread = group.std(axis=0)
    scale = np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 0)
    normalised = (group - group.mean(axis=0)) * scale
    variances, axes = np.linalg.eigh(normalised.T @ normalised / len(group))
    strongest = slice(None, -MOST_FEATURE_NODES - 1, -1)
    variances = variances[strongest].clip(1e-9)
    evened = np.sqrt(variances) * variances.sum() / np.sqrt(variances).sum()
    return scale[:, None] * axes[:, strongest] * np.sqrt(evened / variances), evened
