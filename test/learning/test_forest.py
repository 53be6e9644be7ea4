import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.learning.forest import (
    LEAF,
    from_arrays,
    from_trees,
    predict,
    predict_into,
    stored_bytes,
    to_arrays,
)

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 5))
Y = np.column_stack([np.sin(X[:, 0]) + X[:, 1], X[:, 2] * X[:, 3]])
UNSEEN = RANDOM.normal(size=(200, 5))


@pytest.fixture(scope="module")
def stock():
    return RandomForestRegressor(8, max_features=0.6, random_state=0).fit(X, Y)


def test_mean_and_spread_equal_scikit_learns(stock):
    forest = from_trees(stock)
    mean, spread = predict(forest, UNSEEN)
    np.testing.assert_allclose(mean, stock.predict(UNSEEN), atol=1e-6)
    each = [tree.predict(UNSEEN) for tree in stock]
    np.testing.assert_allclose(spread, np.std(each, axis=0), atol=1e-6)
    out = np.full(2, np.nan)
    predict_into(forest, UNSEEN[0], out)
    np.testing.assert_array_equal(out, mean[0])


def test_features_right_at_a_threshold_go_the_same_way(stock):
    rows = []
    for tree in stock:
        threshold = np.float32(tree.tree_.threshold[0])
        for value in (np.nextafter(threshold, -np.inf), threshold, np.nextafter(threshold, np.inf)):
            rows.append(np.full(5, value, dtype=float))
        rows.append(np.full(5, tree.tree_.threshold[0]))
    rows = np.array(rows)
    np.testing.assert_allclose(predict(from_trees(stock), rows)[0], stock.predict(rows), atol=1e-6)


@pytest.mark.parametrize("depth", [1, 3])
def test_a_deep_forest_contains_the_shallow_one(depth):
    deep = RandomForestRegressor(4, random_state=1).fit(X, Y[:, 0])
    shallow = RandomForestRegressor(4, max_depth=depth, random_state=1).fit(X, Y[:, 0])
    cut = predict(from_trees(deep, depth), UNSEEN)[0]
    np.testing.assert_allclose(cut[:, 0], shallow.predict(UNSEEN), atol=1e-6)


def test_trees_without_a_split_are_stored_too():
    forest = from_trees(RandomForestRegressor(3).fit(X, np.full(len(X), 2.0)))
    assert predict(from_arrays(to_arrays(forest, "f"), "f", 5, 1), UNSEEN[:1])[0] == 2.0


def test_a_stored_forest_is_the_same_and_as_small_as_promised(stock):
    forest = from_trees(stock)
    arrays = to_arrays(forest, "elbow")
    for stored, original in zip(from_arrays(arrays, "elbow", 5, 2), forest, strict=True):
        np.testing.assert_array_equal(stored, original)
        assert stored.dtype == original.dtype
    assert sum(array.nbytes for array in arrays.values()) <= stored_bytes(forest.leaves, 2)


@pytest.mark.parametrize(
    ("name", "inputs", "outputs", "words"),
    [("wrist", 5, 2, "has no array"), ("f", 4, 2, "more than 4"), ("f", 5, 3, "2 outputs")],
)
def test_a_forest_of_another_shape_is_refused(stock, name, inputs, outputs, words):
    with pytest.raises(InputError, match=words):
        from_arrays(to_arrays(from_trees(stock), "f"), name, inputs, outputs)


def test_no_mutated_forest_can_lead_a_kernel_astray(stock):
    random = np.random.default_rng(1)
    original = to_arrays(from_trees(stock[:3], 3), "f")
    accepted = 0
    for _ in range(1500):
        name = random.choice(list(original))
        array = original[name].copy()
        at, other = random.integers(len(array), size=2)
        match random.integers(4):
            case 0:
                array[at] = random.integers(-3, 50)
            case 1:
                array[[at, other]] = array[[other, at]]
            case 2:
                array = array[:at]
            case 3:
                array = array.astype(float)[None]
        try:
            forest = from_arrays(original | {name: array}, "f", 5, 2)
        except InputError:
            continue
        accepted += 1
        splits = np.flatnonzero(forest.threshold < np.inf)
        leaves = np.flatnonzero(forest.threshold == np.inf)
        assert len(forest.roots) and 0 <= forest.roots.min() <= forest.roots.max() < len(
            forest.link
        )
        assert (forest.link[splits] > splits).all()
        assert forest.link[splits].max() + 1 < len(forest.link)
        assert set(forest.feature) <= set(range(5))
        assert (forest.link[leaves] == leaves).all() and len(forest.values) == len(forest.link)
    assert 100 < accepted < 1000


def test_a_tree_too_deep_to_walk_in_time_is_refused():
    def chain(depth):
        return {
            "f.roots": np.zeros(1, np.int32),
            "f.feature": np.array([0, *[0, LEAF] * (depth - 1), LEAF, LEAF], np.int16),
            "f.threshold": np.zeros(depth, np.float32),
            "f.values": np.ones((depth + 1, 1), np.float32),
        }

    assert predict(from_arrays(chain(64), "f", 5, 1), -np.ones((1, 5)))[0] == 1
    with pytest.raises(InputError, match="64 levels"):
        from_arrays(chain(65), "f", 5, 1)
