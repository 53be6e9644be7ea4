"""One frame through a forest: flat arrays against scikit-learn and ONNX Runtime."""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from bionic_arm_transfer.learning.forest import from_trees, predict, predict_into
from bionic_arm_transfer.samples import Floats

from .harness import Figure, peer, side_by_side
from .paper_data import paper_rows

# Trees, depth and rows for each tree: the smallest forest that the swarm allows, and a large one.
_FORESTS = [(50, 12, 1500), (100, 20, 2500)]


def measure() -> Iterator[Figure]:
    """Time the three on the same forests and frames, a different frame at each call."""
    features, targets, _ = paper_rows(repeats=4)
    unseen = paper_rows(repeats=1, first_repeat=4)[0]
    for trees, depth, rows in _FORESTS:
        stock = RandomForestRegressor(
            trees, max_depth=depth, max_features=0.4, max_samples=rows, random_state=0
        )
        yield from _compare(f"{trees} trees of depth {depth}", stock.fit(features, targets), unseen)


def _compare(name: str, stock: RandomForestRegressor, unseen: Floats) -> Iterator[Figure]:
    forest, out = from_trees(stock), np.empty(stock.n_outputs_)
    expected = stock.predict(unseen)
    difference = np.abs(predict(forest, unseen)[0] - expected).max()
    yield Figure(f"{name}: largest difference from scikit-learn", difference, "rad", at_most=1e-6)

    frames, singles = cycle(list(unseen)), cycle(list(unseen.astype(np.float32)[:, None]))
    onnx = _onnx(stock)
    np.testing.assert_allclose(onnx(next(singles)).ravel(), expected[0], atol=1e-4)
    times = side_by_side(
        {
            "ours": lambda: predict_into(forest, next(frames), out),
            "scikit-learn": lambda: stock.predict(next(singles)),
            "ONNX Runtime": lambda: onnx(next(singles)),
        }
    )
    yield Figure(f"{name}: one frame", times["ours"] * 1e6, "us")
    for other, target in (("scikit-learn", 200), ("ONNX Runtime", 2)):
        yield Figure(f"{name}: faster than {other}", times[other] / times["ours"], "x", target)


def _onnx(stock: RandomForestRegressor) -> Callable[[Any], Any]:
    runtime, converter = peer("onnxruntime"), peer("skl2onnx")
    tensor = peer("skl2onnx.common.data_types").FloatTensorType
    model = converter.convert_sklearn(
        stock,
        initial_types=[("x", tensor([1, stock.n_features_in_]))],
        final_types=[("y", tensor([1, stock.n_outputs_]))],
    )
    options = runtime.SessionOptions()
    # For one frame, a thread pool only adds time.
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(model.SerializeToString(), options)
    return lambda frame: session.run(["y"], {"x": frame})[0]
