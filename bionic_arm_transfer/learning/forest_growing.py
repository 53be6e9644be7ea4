"""Growing scikit-learn trees through joblib, and scoring many forests from a few of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, parallel_config
from numpy.typing import NDArray

from ..errors import InputError
from ..kernel import kernel
from ..samples import Floats, Floats32
from ..settings.swarm import SwarmSettings

# Trees that stand for all forests with the same share of features.
PILOT_TREES = 16
_CONNECT_SECONDS = 5


class Rows(NamedTuple):
    """Examples: ``features`` (n, inputs) and ``targets`` (n, outputs)."""

    features: Floats32
    targets: Floats

    def take(self, which: NDArray[Any]) -> "Rows":
        """Return the rows that a mask or indices choose."""
        return Rows(self.features[which], self.targets[which])


class Growth(NamedTuple):
    """How trees are grown: the limits of scikit-learn's ``RandomForestRegressor``."""

    max_depth: int
    max_features: int
    max_samples: int
    min_samples_leaf: int


class DepthProfile(NamedTuple):
    """How trees do when cut off at each depth from 0; every field is (depths,).

    The mean of n trees has the expected squared error ``floor + scatter / n``.

    Attributes:
        floor: Squared error of endlessly many trees, summed over rows and outputs.
        scatter: Variance between the trees, summed likewise.
        leaves: Mean number of leaves of a tree.
    """

    floor: Floats
    scatter: Floats
    leaves: Floats


def grow(rows: Rows, growth: Growth, trees: int, seed: int) -> list[Any]:
    """Return the trees of a fitted ``RandomForestRegressor``."""
    from sklearn.ensemble import RandomForestRegressor

    limits = growth._asdict()
    if growth.max_samples >= len(rows.targets):
        limits["max_samples"] = None
    forest = RandomForestRegressor(trees, random_state=seed, n_jobs=1, **limits)
    targets = rows.targets if rows.targets.shape[1] > 1 else rows.targets[:, 0]
    return forest.fit(rows.features, targets).estimators_


def profile_depths(training: Rows, validation: Rows, growth: Growth, seed: int) -> DepthProfile:
    """Grow a few deep trees, and measure every shallower forest in one walk through them."""
    depths = growth.max_depth + 1
    sums = np.zeros((len(validation.targets), depths, validation.targets.shape[1]))
    squares, leaves = np.zeros(depths), np.zeros(depths)
    for estimator in grow(training, growth, PILOT_TREES, seed):
        tree = estimator.tree_
        children = np.column_stack([tree.children_left, tree.children_right])
        nodes = _Nodes(children, tree.feature.copy(), tree.threshold.copy(), tree.value[:, :, 0])
        _add_errors(nodes, validation, sums, squares)
        # The nodes down to a depth make a tree, which has one more leaf than it has splits.
        per_level = np.bincount(tree.compute_node_depths() - 1, minlength=depths)
        leaves += (np.cumsum(per_level) + 1) / 2
    error = np.square(sums / PILOT_TREES).sum(axis=(0, 2))
    scatter = (squares - PILOT_TREES * error) / (PILOT_TREES - 1)
    return DepthProfile(error - scatter / PILOT_TREES, scatter, leaves / PILOT_TREES)


@contextmanager
def workers(swarm: SwarmSettings) -> Iterator[None]:
    """Send joblib's tasks to the Dask scheduler that the settings name, if they name one."""
    if not swarm.scheduler:
        yield
        return
    try:
        from distributed import Client

        client = Client(swarm.scheduler, timeout=_CONNECT_SECONDS)
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install distributed") from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {swarm.scheduler}: {error}") from None
    with client, parallel_config(backend="dask"):
        yield


def run_tasks(tasks: list[Any], swarm: SwarmSettings, done: Callable[[], None]) -> list[Any]:
    """Return the results of joblib tasks in order, calling ``done`` after each."""
    # scikit-learn grows trees without the GIL, so threads spare the copying and the start-up.
    parallel = Parallel(swarm.jobs or -1, prefer="threads", return_as="generator")
    results = []
    for result in parallel(tasks):
        results.append(result)
        done()
    return results


class _Nodes(NamedTuple):
    children: NDArray[np.intp]
    feature: NDArray[np.intp]
    threshold: Floats
    value: Floats


@kernel
def _add_errors(tree: _Nodes, rows: Rows, sums: Floats, squares: Floats) -> None:
    """Add the tree's error at each depth to ``sums`` (rows, depths, outputs), and its square."""
    for row in range(len(rows.features)):
        node = 0
        for depth in range(len(squares)):
            for output in range(rows.targets.shape[1]):
                error = tree.value[node, output] - rows.targets[row, output]
                sums[row, depth, output] += error
                squares[depth] += error * error
            if tree.children[node, 0] > 0:
                side = int(rows.features[row, tree.feature[node]] > tree.threshold[node])
                node = tree.children[node, side]
