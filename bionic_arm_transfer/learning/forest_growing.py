"""Growing scikit-learn trees through joblib, and scoring every forest within a large one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import numpy as np
from joblib import Parallel, delayed, parallel_config
from numpy.typing import NDArray

from ..errors import InputError, require_extra
from ..kernel import kernel
from ..samples import Floats, Floats32
from ..settings.swarm import SwarmSettings

_TREES_PER_TASK = 10
_CONNECT_SECONDS = 5

Splitter = Literal["best", "random"]


class Rows(NamedTuple):
    """Examples: ``features`` (n, inputs) and ``targets`` (n, outputs)."""

    features: Floats32
    targets: Floats

    def take(self, which: NDArray[Any]) -> "Rows":
        """Return the rows that a mask or indices choose."""
        return Rows(self.features[which], self.targets[which])


class Growth(NamedTuple):
    """How trees are grown, by the names of scikit-learn's ``DecisionTreeRegressor`` and forests."""

    max_depth: int
    max_features: int
    max_samples: int
    min_samples_leaf: int
    splitter: Splitter


@contextmanager
def workers(swarm: SwarmSettings) -> Iterator[None]:
    """Send joblib's tasks to the Dask scheduler that the settings name, if they name one."""
    if not swarm.scheduler:
        yield
        return
    require_extra("cluster", "A Dask scheduler", "distributed")
    from distributed import Client

    try:
        client = Client(swarm.scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {swarm.scheduler}: {error}") from None
    with client, parallel_config(backend="dask"):
        yield


def grow(
    rows: Rows,
    growths: Sequence[Growth],
    trees: int,
    swarm: SwarmSettings,
    grown: Callable[[int], None],
) -> list[list[Any]]:
    """Return so many scikit-learn trees of each kind, telling ``grown`` of each batch's size."""
    sizes = np.diff([*range(0, trees, _TREES_PER_TASK), trees]).tolist()
    # Dask sends an array to each worker only once if it is an argument by itself.
    tasks = (
        delayed(_grow_batch)(*rows, growth, size, [swarm.seed, growth.max_features, batch])
        for growth in growths
        for batch, size in enumerate(sizes)
    )
    every: list[Any] = []
    # scikit-learn grows trees without the GIL, so threads spare the copying and the start-up.
    for batch in Parallel(swarm.jobs or -1, prefer="threads", return_as="generator")(tasks):
        every += batch
        grown(len(batch))
    return [every[start : start + trees] for start in range(0, len(every), trees)]


def nested_errors(trees: Sequence[Any], rows: Rows, depth: int) -> Floats:
    """Return the summed squared error of the first n trees cut off at depth d, at [n - 1, d]."""
    sums = np.zeros((len(rows.targets), depth + 1, rows.targets.shape[1]))
    errors = np.zeros((len(trees), depth + 1))
    for index, estimator in enumerate(trees):
        tree = estimator.tree_
        children = np.column_stack([tree.children_left, tree.children_right])
        nodes = _Nodes(children, tree.feature.copy(), tree.threshold.copy(), tree.value[:, :, 0])
        _add_tree(nodes, rows, sums, errors[index])
    return errors / np.arange(1, len(trees) + 1)[:, None] ** 2


def nested_leaves(trees: Sequence[Any], depth: int) -> NDArray[np.intp]:
    """Return the number of leaves of the first n trees cut off at depth d, at [n - 1, d]."""
    levels = [
        np.bincount(each.tree_.compute_node_depths() - 1, minlength=depth + 1) for each in trees
    ]
    # The nodes down to any depth make a tree, which has one more leaf than it has splits.
    return np.cumsum((np.cumsum(levels, axis=1) + 1) // 2, axis=0)


def _grow_batch(
    features: Floats32, targets: Floats, growth: Growth, trees: int, seed: list[int]
) -> list[Any]:
    from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

    limits = growth._asdict()
    if growth.max_samples >= len(targets):
        limits["max_samples"] = None
    state = int(np.random.default_rng(seed).integers(2**31))
    kind = RandomForestRegressor if limits.pop("splitter") == "best" else ExtraTreesRegressor
    forest = kind(trees, bootstrap=True, random_state=state, n_jobs=1, **limits)
    # On a Dask worker, scikit-learn would send each tree back to the cluster as a task of its own.
    with parallel_config(backend="sequential"):
        return forest.fit(features, targets if targets.shape[1] > 1 else targets[:, 0]).estimators_


class _Nodes(NamedTuple):
    children: NDArray[np.intp]
    feature: NDArray[np.intp]
    threshold: Floats
    value: Floats


@kernel
def _add_tree(tree: _Nodes, rows: Rows, sums: Floats, squares: Floats) -> None:
    """Add the tree's errors to ``sums`` (rows, depths, outputs), and square those by depth."""
    children, feature, threshold, value = tree
    features, targets = rows
    for row in range(len(features)):
        node = 0
        for depth in range(len(squares)):
            square = 0.0
            for output in range(targets.shape[1]):
                sums[row, depth, output] += value[node, output] - targets[row, output]
                square += sums[row, depth, output] ** 2
            squares[depth] += square
            if children[node, 0] > 0:
                node = children[node, int(features[row, feature[node]] > threshold[node])]
