"""A regression forest in flat arrays, which predicts what scikit-learn's does in microseconds."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernel import kernel
from ..samples import Floats, Floats32
from ..settings.swarm import MAX_DEPTH, MAX_TREES
from .model_file import Arrays

# What a model file holds of a forest, with each array's type and number of dimensions: the roots,
# every node's feature or LEAF, the splits' thresholds and the leaves' values. The links follow.
LEAF = -1
_STORED = {
    "roots": (np.int32, 1),
    "feature": (np.int16, 1),
    "threshold": (np.float32, 1),
    "values": (np.float32, 2),
}


class Forest(NamedTuple):
    """Trees one after another, each in breadth-first order, so that siblings are neighbours.

    A leaf links to itself and has an infinite threshold, so a walk that reaches it stays there.

    Attributes:
        roots: Each tree's first node, (trees,).
        feature: The feature that a node tests, (nodes,).
        threshold: A larger feature goes to the second child, (nodes,).
        link: A node's first child, (nodes,).
        values: What a node predicts if it is a leaf, (nodes, outputs).
    """

    roots: NDArray[np.uint32]
    feature: NDArray[np.uint16]
    threshold: Floats32
    link: NDArray[np.uint32]
    values: Floats32

    @property
    def leaves(self) -> int:
        """How many leaves there are."""
        return (len(self.link) + len(self.roots)) // 2


@kernel
def _find_leaves(forest: Forest, x: Floats) -> NDArray[np.uint32]:
    # All trees take each step together and without a branch, so their memory reads overlap. That is
    # three times as fast as one tree after another.
    roots, feature, threshold, link, _ = forest
    nodes = roots.copy()
    moved = True
    while moved:
        moved = False
        for tree in range(len(nodes)):
            node = nodes[tree]
            # Single precision, as scikit-learn compares.
            below = np.uint32(link[node] + (np.float32(x[feature[node]]) > threshold[node]))
            nodes[tree] = below
            moved |= below != node
    return nodes


@kernel
def predict_into(forest: Forest, x: Floats, out: Floats) -> None:
    """Write the trees' mean for the finite features ``x`` to ``out``; no size is checked."""
    leaves, values = _find_leaves(forest, x), forest.values
    for output in range(values.shape[1]):
        total = 0.0
        for tree in range(len(leaves)):
            total += values[leaves[tree], output]
        out[output] = total / len(leaves)


@kernel
def predict_spread_into(forest: Forest, x: Floats, out: Floats, spread: Floats) -> None:
    """Do as ``predict_into``, and write the standard deviation over the trees to ``spread``."""
    leaves, values = _find_leaves(forest, x), forest.values
    for output in range(values.shape[1]):
        total = squares = 0.0
        for tree in range(len(leaves)):
            value: float = np.float64(values[leaves[tree], output])
            total += value
            squares += value * value
        out[output] = total / len(leaves)
        spread[output] = np.sqrt(max(squares / len(leaves) - out[output] ** 2, 0.0))


@kernel
def _predict_rows(forest: Forest, rows: Floats, out: Floats, spread: Floats) -> None:
    for row in range(len(rows)):
        predict_spread_into(forest, rows[row], out[row], spread[row])


def predict(forest: Forest, features: Floats) -> tuple[Floats, Floats]:
    """Return the trees' mean and standard deviation, each (n, outputs), for (n, features)."""
    if features.shape[1] <= forest.feature.max():
        raise ValueError(f"The forest needs more than {features.shape[1]} features.")
    out, spread = np.empty((2, len(features), forest.values.shape[1]))
    _predict_rows(forest, np.ascontiguousarray(features, dtype=float), out, spread)
    return out, spread


def from_trees(estimators: Iterable[Any], depth: int | None = None) -> Forest:
    """Flatten fitted scikit-learn regression trees, cut off at ``depth`` if that is given."""
    parts = [_flatten(estimator.tree_, depth) for estimator in estimators]
    sizes = [len(feature) for feature, _, _ in parts]
    roots = np.cumsum([0, *sizes[:-1]]).astype(np.int32)
    return _assemble(roots, *(np.concatenate(column) for column in zip(*parts, strict=True)))


def stored_bytes(leaves: Any, outputs: int) -> Any:
    """Return the most that so many leaves take in a model file, each with one split."""
    return leaves * (4 * outputs + 8)


def to_arrays(forest: Forest, name: str) -> Arrays:
    """Return the arrays that store a forest under ``name`` in a model file."""
    splits = np.isfinite(forest.threshold)
    return {
        f"{name}.roots": forest.roots.astype(np.int32),
        f"{name}.feature": np.where(splits, forest.feature.astype(np.int16), np.int16(LEAF)),
        f"{name}.threshold": forest.threshold[splits],
        f"{name}.values": forest.values[~splits],
    }


def from_arrays(arrays: Mapping[str, NDArray[Any]], name: str, inputs: int, outputs: int) -> Forest:
    """Return a stored forest that the kernels can safely run on vectors of these sizes.

    Raises:
        InputError: The forest is missing, broken or of another shape.
    """

    def require(condition: object, fault: str) -> None:
        if not condition:
            raise InputError(f"The model's forest '{name}' {fault}.")

    for key, layout in _STORED.items():
        require(f"{name}.{key}" in arrays, f"has no array '{key}'")
        array = arrays[f"{name}.{key}"]
        require((array.dtype, array.ndim) == layout, f"has a '{key}' of the wrong type")
    roots, feature, threshold, values = (arrays[f"{name}.{key}"] for key in _STORED)
    require(((feature >= LEAF) & (feature < inputs)).all(), f"needs more than {inputs} features")
    require(values.shape[1] == outputs, f"has {values.shape[1]} outputs instead of {outputs}")
    require(np.isfinite(values).all() and np.isfinite(threshold).all(), "holds NaN or infinity")

    # A tree ends at the first node where its leaves outnumber its splits. If the roots are just
    # there, every link leads forward and stays inside its tree.
    splits = feature != LEAF
    surplus = np.maximum.accumulate(np.cumsum(np.where(splits, -1, 1)).clip(min=0))
    ends = np.flatnonzero(np.diff(surplus, prepend=0)) + 1
    require(
        len(roots)
        and np.array_equal([0, *ends], [*roots, len(feature)])
        and (len(threshold), len(values)) == (splits.sum(), (~splits).sum()),
        "has broken trees",
    )
    forest = _assemble(roots, feature, threshold, values)

    # A frame takes a step in every tree for each level of the deepest.
    level = forest.roots
    for _ in range(MAX_DEPTH + 1):
        first = forest.link[level[splits[level]]]
        level = np.concatenate([first, first + 1])
    require(
        len(roots) <= MAX_TREES and not len(level),
        f"has more than {MAX_TREES} trees or {MAX_DEPTH} levels",
    )
    return forest


def _assemble(
    roots: NDArray[np.int32], feature: NDArray[np.int16], thresholds: Floats32, leaves: Floats32
) -> Forest:
    nodes, splits = np.arange(len(feature)), feature != LEAF
    # Before a split's children come two nodes for each earlier split, and the roots so far.
    children = 2 * (np.cumsum(splits) - 1) + np.searchsorted(roots, nodes, side="right")
    link = np.where(splits, children, nodes).astype(np.uint32)
    threshold = np.full(len(nodes), np.inf, np.float32)
    values = np.zeros((len(nodes), leaves.shape[1]), np.float32)
    threshold[splits], values[~splits] = thresholds, leaves
    return Forest(
        roots.astype(np.uint32), feature.clip(0).astype(np.uint16), threshold, link, values
    )


def _flatten(tree: Any, depth: int | None) -> tuple[NDArray[np.int16], Floats32, Floats32]:
    children = np.column_stack([tree.children_left, tree.children_right])
    levels = [np.zeros(1, int)]
    for _ in range(tree.max_depth if depth is None else min(depth, tree.max_depth)):
        below = children[levels[-1]].ravel()
        levels.append(below[below > 0])
    children[levels[-1]] = LEAF
    nodes = np.concatenate(levels)
    splits = children[nodes, 0] > 0

    exact = tree.threshold[nodes[splits]]
    nearest = exact.astype(np.float32)
    # Rounding down leaves every single-precision feature on the same side.
    threshold = np.where(nearest > exact, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    feature = np.where(splits, tree.feature[nodes], LEAF).astype(np.int16)
    return feature, threshold, tree.value[nodes[~splits], :, 0].astype(np.float32)
