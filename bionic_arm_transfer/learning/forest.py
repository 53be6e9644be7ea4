"""A regression forest in flat arrays, which predicts what scikit-learn's does in microseconds."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernel import kernel
from ..samples import Floats, Floats32
from .model_file import Arrays

LEAF = -1

# What a model file holds of a forest, with each array's type and number of dimensions.
_STORED = {
    "roots": (np.int32, 1),
    "feature": (np.int16, 1),
    "threshold": (np.float32, 1),
    "values": (np.float32, 2),
}


class Forest(NamedTuple):
    """Trees one after another, each in breadth-first order, so that siblings are neighbours.

    Attributes:
        roots: Each tree's first node, (trees,).
        feature: The feature that a node tests, or ``LEAF``, (nodes,).
        threshold: A larger feature goes to the second child, (nodes,).
        link: A split's first child, or a leaf's row of ``values``, (nodes,).
        values: What the leaves predict, (leaves, outputs).
    """

    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    threshold: Floats32
    link: NDArray[np.int32]
    values: Floats32


@kernel
def _find_leaf(forest: Forest, node: int, x: Floats) -> int:
    # Single precision, as scikit-learn compares.
    while forest.feature[node] != LEAF:
        node = forest.link[node] + (np.float32(x[forest.feature[node]]) > forest.threshold[node])
    return forest.link[node]


@kernel
def predict_into(forest: Forest, x: Floats, out: Floats) -> None:
    """Write the trees' mean for the finite features ``x`` to ``out``; no size is checked."""
    outputs = forest.values.shape[1]
    for output in range(outputs):
        out[output] = 0.0
    for root in forest.roots:
        leaf = _find_leaf(forest, root, x)
        for output in range(outputs):
            out[output] += forest.values[leaf, output]
    for output in range(outputs):
        out[output] /= len(forest.roots)


@kernel
def predict_spread_into(forest: Forest, x: Floats, out: Floats, spread: Floats) -> None:
    """Do as ``predict_into``, and write the standard deviation over the trees to ``spread``."""
    outputs = forest.values.shape[1]
    for output in range(outputs):
        out[output] = spread[output] = 0.0
    for root in forest.roots:
        leaf = _find_leaf(forest, root, x)
        for output in range(outputs):
            value = np.float64(forest.values[leaf, output])
            out[output] += value
            spread[output] += value * value
    for output in range(outputs):
        out[output] /= len(forest.roots)
        spread[output] = np.sqrt(max(spread[output] / len(forest.roots) - out[output] ** 2, 0.0))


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
    stored = forest._asdict() | {"threshold": forest.threshold[forest.feature != LEAF]}
    return {f"{name}.{key}": stored[key] for key in _STORED}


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
    return _assemble(roots, feature, threshold, values)


def _assemble(
    roots: NDArray[np.int32], feature: NDArray[np.int16], thresholds: Floats32, values: Floats32
) -> Forest:
    splits = feature != LEAF
    # Before a split's children come two nodes for each earlier split, and the roots so far.
    trees_so_far = np.searchsorted(roots, np.arange(len(feature)), side="right")
    link = np.where(splits, 2 * (np.cumsum(splits) - 1) + trees_so_far, np.cumsum(~splits) - 1)
    threshold = np.zeros(len(feature), np.float32)
    threshold[splits] = thresholds
    return Forest(roots, feature, threshold, link.astype(np.int32), values)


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
