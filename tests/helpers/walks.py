"The prediction and explanation kernels, compared with plain walks down the naive engine's trees."

from itertools import product

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from rfcourse import naive
from rfcourse.naive.classification import votes


def small_forests():
    "Naive forests and rows, some NaN and some on a threshold, that take every path of the kernels."
    random = np.random.default_rng(0)
    X, y = random.integers(0, 4, (24, 3)).astype(float), random.normal(size=24)
    rows = np.vstack([X[:4], X[4:6] + 0.5, np.where(np.eye(3), np.nan, X[6:9])])
    two = {"n_estimators": 2, "random_state": 0}
    yield naive.RandomForestRegressor(max_depth=4, **two).fit(X, y), rows
    yield naive.RandomForestClassifier(max_depth=3, **two).fit(X, y.round() % 3), rows
    yield naive.RandomForestRegressor(**two).fit(X, np.ones(24)), rows  # no splits
    yield naive.ObliqueForestRegressor(max_depth=2, **two).fit(X * [0, 0, 1], y), rows
    close = 1 + X * 2.0**-40  # A batch's keys cannot tell these apart.
    halves = np.tile(np.arange(0, 3.5, 0.5)[:, None], 3)
    yield naive.RandomForestRegressor(max_depth=2, **two).fit(close, y), 1 + halves * 2.0**-40
    wide = np.tile(X, 22)
    yield naive.ExtraTreesRegressor(max_depth=1, max_features=1, **two).fit(wide, y), wide[:2]


def _check_predict(fast, forest, rows, trees):
    packed = fast.predict.PackedForest(trees)
    expected = np.array([tree.predict(rows) for tree in forest])
    assert_allclose(packed.predict(rows), expected.mean(axis=0), atol=1e-12)
    for some in np.isfinite(rows).all(axis=1), slice(None):  # Each takes its own walk.
        many = packed.predict_trees(np.repeat(rows[some], 4, axis=0))
        assert_allclose(many[:, ::4], expected[:, some], atol=1e-12)
        means = packed.predict(np.repeat(rows[some], 4, axis=0))
        assert_allclose(means[::4], expected[:, some].mean(axis=0), atol=1e-12)
    if packed.n_classes:
        assert_array_equal(packed.predict_trees(rows, hard=True), votes(expected))
    leaves = [[tree.tree_.path(row)[-1] for tree in forest] for row in rows]
    assert_array_equal(packed.apply(rows), leaves)
    mean, spread, counts = packed.out_of_bag(rows, lambda tree: np.array([0]))
    assert_allclose([mean[1:], spread[1:]], [expected.mean(0)[1:], expected.std(0)[1:]], atol=1e-12)
    assert np.isnan(mean[0]).all() and counts.tolist() == [0] + [2] * (len(rows) - 1)
    zeros = np.nan_to_num(rows)
    for method in packed.predict, packed.predict_trees, packed.apply:
        assert_allclose(method(csr_array(zeros)), method(zeros), atol=1e-12)
    in_parts = np.zeros((len(rows), packed.n_classes or 1))
    given = fast.predict._rows_of(rows)
    fast.predict._add_in_parts(packed._forest(False), given, in_parts, n_walks=1, n_threads=1)
    assert_allclose(in_parts.ravel(), expected.sum(axis=0).ravel(), atol=1e-12)


def _check_permutation(fast, slow, rows, tree):
    numbers, groups = np.arange(len(rows)), [[0], [1, 2], [2]]
    orders = np.array([numbers[::-1], np.roll(numbers, 2)])
    intact = slow.predict(rows).reshape(len(rows), -1)
    totals, changes = np.zeros(intact.shape), np.zeros((3, 2, *intact.shape))
    members, bounds = np.concatenate(groups), np.array([0, 1, 3, 4])
    fast.permutation.add_permuted(
        tree.flat, rows, numbers, orders, members, bounds, totals, changes
    )
    assert_allclose(totals, intact, atol=1e-12)
    for group, repeat in product(range(3), range(2)):
        altered = np.where(np.isin(range(3), groups[group]), rows[orders[repeat]], rows)
        expected = slow.predict(altered).reshape(intact.shape) - intact
        assert_allclose(changes[group, repeat], expected, atol=1e-12)


def _check_grid(fast, slow, rows, tree, leaf_values):
    grid, totals = np.array([[2.0, np.nan, 0.0, 1.5]]), np.zeros((len(rows), 4))
    fast.partial_dependence.add_on_grid(
        tree.flat, leaf_values, rows.T.copy(), np.array([0, -1, -1]), grid, totals
    )
    for value, found in zip(grid[0], totals.T, strict=True):
        expected = slow.predict(np.where([True, False, False], value, rows))
        assert_allclose(found, expected.reshape(len(rows), -1)[:, 0], atol=1e-12)


def _check_credit(fast, slow, rows, tree, leaf_values):
    means = fast.shap.node_means(tree, leaf_values)
    pairs = [
        (fast.shap.add_contributions, naive.contributions),
        (fast.shap.add_shap_values, naive.shap_values),
    ]
    for add, explain in pairs:
        credit, (bias, expected) = np.zeros(rows.shape), explain(slow, rows)
        add(tree, means, np.arange(3), rows, credit)
        assert_allclose(means[0], np.ravel(bias)[0], atol=1e-12)
        assert_allclose(credit, expected.reshape(*rows.shape, -1)[:, :, 0], atol=1e-12)


def assert_kernels_agree(cases):
    "The kernels are imported here, so that a caller may replace them between calls."
    import rfcourse.fast.partial_dependence
    import rfcourse.fast.permutation
    import rfcourse.fast.shap

    fast = rfcourse.fast
    for forest, rows in cases:
        trees = [fast.tree.PackedTree.from_arrays(slow.tree_, np.zeros(3)) for slow in forest]
        _check_predict(fast, forest, rows, trees)
        for slow, tree in zip(forest, trees, strict=True):
            assert tree.depth == slow.tree_.max_depth
            assert_allclose(tree.arrays().value, slow.tree_.value, atol=1e-12)
            if rows.shape[1] == 3 and not tree.flat.n_terms:
                leaf_values = tree.leaf_values(0 if tree.n_classes else None)
                _check_permutation(fast, slow, rows, tree)
                _check_grid(fast, slow, rows, tree, leaf_values)
                _check_credit(fast, slow, rows, tree, leaf_values)
