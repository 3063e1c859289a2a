"One seed, one forest: the fast engine against the naive one, and against scikit-learn."

import zlib

import numpy as np
import pytest
import scipy.stats
import sklearn.tree
from engines import SAMPLING, TASKS, WEIGHTS, Case, assert_same_forest, awkward_table, random_case

import rfcourse
from rfcourse.fast import grow
from rfcourse.fast.ranking import rank_features

pytestmark = pytest.mark.filterwarnings("ignore:.*in every tree's bag")
every_criterion = pytest.mark.parametrize("criterion", TASKS)
every_family = pytest.mark.parametrize("family", ["RandomForest", "ExtraTrees", "ObliqueForest"])


@every_family
@every_criterion
@pytest.mark.parametrize("sampling", SAMPLING)
@pytest.mark.parametrize("weights", WEIGHTS)
def test_both_engines_grow_the_same_forest(family, criterion, sampling, weights):
    seed = zlib.crc32(f"{family} {criterion} {sampling} {weights}".encode())
    assert_same_forest(random_case(seed, family, criterion, sampling, weights))


@every_criterion
@pytest.mark.parametrize("seed", range(4))
def test_large_nodes_too(criterion, seed):
    case = random_case(seed, "RandomForest", criterion, "everything", n_rows=500)
    case.arguments |= {"max_depth": 4, "n_estimators": 1}
    assert_same_forest(case)


LIMITS = ["min_weight_fraction_leaf", "max_leaf_nodes", "min_impurity_decrease", "ccp_alpha"]


@every_family
@every_criterion
@pytest.mark.parametrize("limit", [*LIMITS, "all"])
@pytest.mark.parametrize("weights", WEIGHTS)
def test_both_engines_prune_alike(family, criterion, limit, weights):
    seed = zlib.crc32(f"{family} {criterion} {limit} {weights}".encode())
    random = np.random.default_rng(seed)
    case = random_case(seed, family, criterion, random.choice(list(SAMPLING)), weights, n_rows=48)
    case.arguments |= {"min_samples_leaf": 1, "max_depth": None}
    # Prices that are exactly the gain of a split, and weights that are exactly a number of rows.
    tree = getattr(rfcourse, f"DecisionTree{TASKS[criterion]}")(criterion=criterion, random_state=0)
    prices = tree.cost_complexity_pruning_path(case.X, case.y, case.weights).ccp_alphas
    limits = {
        "min_weight_fraction_leaf": random.choice(
            [1 / 24, 1 / 12, 0.1, 0.5], p=[0.3, 0.3, 0.3, 0.1]
        ),
        "max_leaf_nodes": random.integers(2, 20),
        "min_impurity_decrease": random.choice(prices[: len(prices) // 2 + 1]),
        "ccp_alpha": random.choice(prices),
    }
    case.arguments |= limits if limit == "all" else {limit: limits[limit]}
    assert_same_forest(case)


@pytest.mark.parametrize("max_leaf_nodes", range(2, 17))
def test_both_engines_break_ties_between_leaves_alike(max_leaf_nodes):
    "All the splits of one depth gain the same, but for rounding."
    X = np.indices([2] * 4).reshape(4, -1).T.astype(float)
    arguments = {"n_estimators": 1, "bootstrap": False, "max_leaf_nodes": max_leaf_nodes}
    y = X @ [2.7, 0.9, 0.3, 0.1]
    assert_same_forest(Case("RandomForestRegressor", arguments | {"random_state": 0}, X, y))


def shape_of(model):
    trees = [tree.tree_ for tree in model]
    return [(tree.feature.tolist(), tree.threshold.tolist()) for tree in trees]


@pytest.mark.parametrize("criterion", ["squared_error", "gini", "entropy"])
@pytest.mark.parametrize("seed", range(24))
def test_every_search_finds_the_same_splits_on_tables_too_large_for_the_naive_engine(
    criterion, seed, monkeypatch
):
    weights = ["none", "whole", "fractions"][seed % 3]
    case = random_case(seed, "RandomForest", criterion, "everything", weights, n_rows=4000)
    expected = shape_of(case.fit(rfcourse))
    monkeypatch.setattr(grow, "_MAX_BINS_SIZE", 0)
    for small, medium, bin_factor in (0, 0, 0.1), (0, 0, 50.0), (256, 0, 1.0), (0, 4000, 1.0):
        monkeypatch.setattr(grow, "_TINY_NODE", small)
        monkeypatch.setattr(grow, "_SMALL_NODE", small)
        monkeypatch.setattr(grow, "_MEDIUM_NODE", medium)
        monkeypatch.setattr(grow, "_BIN_FACTOR", bin_factor)
        assert shape_of(case.fit(rfcourse)) == expected
    monkeypatch.setattr(grow, "_choose_builder", lambda *_: grow._build_sorted)
    monkeypatch.setattr(grow, "duplicate_groups", lambda *_: None)
    assert shape_of(case.fit(rfcourse)) == expected


@every_criterion
@pytest.mark.parametrize("n_columns", [63, 64, 65, 513])
@pytest.mark.parametrize("seed", range(4))
def test_wide_tables_that_are_mostly_zeros_grow_the_naive_tree(criterion, n_columns, seed):
    case = random_case(seed, "RandomForest", criterion, weights=list(WEIGHTS)[seed], n_rows=150)
    random, shape = np.random.default_rng(seed), (150, n_columns)
    n_values, shares = random.choice([1, 1, 5], n_columns), [0, 0.02, 0.2, 0.9]
    case.X = random.integers(1, n_values + 1, shape) * 1.0
    case.X *= random.random(shape) < random.choice(shares, n_columns)
    case.X[:, -1] = case.y > np.median(case.y)  # The last bit of the last word matters.
    case.arguments["max_features"] = [1, 8, 20, 60][seed]
    assert grow.prepare(case.X, case.y, 0, grow.TreeParameters()).splitter.n_words
    assert_same_forest(case)


@pytest.mark.parametrize("n_rows", [2**23 - 1, 2**23 + 2**20])
def test_ranks_too_high_for_the_keys_of_a_small_node_give_the_right_splits(n_rows):
    x, rows = np.arange(float(n_rows)), np.r_[0:6, n_rows - 6 : n_rows]
    data = grow.prepare(x[:, None], x > n_rows - 3, 0, grow.TreeParameters())
    assert grow.grow_tree(data, 0, rows, np.ones(12)).thresholds.tolist() == [n_rows - 2.5]


@every_criterion
@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("seed", range(8))
def test_merged_duplicates_grow_the_naive_tree(criterion, weights, seed):
    case = random_case(seed, "RandomForest", criterion, weights=weights, n_rows=240)
    case.X = case.X[np.random.default_rng(seed).integers(0, 9, 240)]
    case.arguments |= {"min_samples_leaf": 1, "min_samples_split": 2}
    assert grow.prepare(case.X, case.y, 0, grow.TreeParameters()).groups is not None
    assert_same_forest(case)


def test_rows_that_differ_only_in_a_late_feature_are_not_merged():
    X = np.random.default_rng(0).integers(0, 4, (10, 100)).repeat(20, axis=0).astype(float)
    X[:, 99] = np.arange(200) % 2
    groups = grow.prepare(X, np.zeros(200), 0, grow.TreeParameters()).groups.numbers
    np.testing.assert_array_equal(groups[:, None] == groups, (X[:, None] == X).all(axis=2))


@pytest.mark.parametrize("n_classes", [60, 256, 300])
def test_very_many_classes(n_classes):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 2)), random.permutation(400) % n_classes
    arguments = {"n_estimators": 1, "bootstrap": False, "max_depth": 3, "random_state": 0}
    assert_same_forest(Case("RandomForestClassifier", arguments, X, y))


@pytest.mark.parametrize("n_rows", [8, 200])
@pytest.mark.parametrize("seed", range(6))
def test_gains_that_creep_up_by_less_than_the_tolerance(n_rows, seed):
    "Each feature sets one high row apart, and their gains are a chain of near ties."
    X, y = np.eye(n_rows)[:, :3].repeat(8, axis=1), np.zeros(n_rows)
    X[:, np.arange(24) % 8 > 0] *= np.random.default_rng(seed).random(21) < 0.1
    y[:3] = 1 + np.arange(3) * 0.8e-9
    for random_state in range(8):
        arguments = {"n_estimators": 1, "bootstrap": False, "random_state": random_state}
        assert_same_forest(Case("RandomForestRegressor", arguments, X, y))


@pytest.mark.parametrize("criterion", ["squared_error", "gini", "entropy"])
@pytest.mark.parametrize("weighted", [False, True])
def test_one_tree_is_scikit_learns_where_no_tie_decides(criterion, weighted):
    random = np.random.default_rng(1)
    X = random.normal(size=(3000, 6)).astype(np.float32)  # scikit-learn's own precision
    y = X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=3000)
    y = y if criterion == "squared_error" else np.digitize(y, [-1, 0, 1])
    weights = random.uniform(0.5, 2, 3000) if weighted else None
    arguments = {"criterion": criterion, "min_samples_leaf": 40, "max_depth": 5}
    ours, theirs = (
        getattr(library, f"DecisionTree{TASKS[criterion]}")(**arguments).fit(X, y, weights).tree_
        for library in (rfcourse, sklearn.tree)
    )
    assert ours.node_count > 30
    for name in "feature", "children_left", "children_right", "n_node_samples":
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))
    np.testing.assert_allclose(ours.threshold, theirs.threshold)
    np.testing.assert_allclose(ours.value, theirs.value.squeeze(), atol=1e-12)


def test_ranks_too_many_for_sixteen_bits():
    random = np.random.default_rng(0)
    X = random.permuted(np.tile(np.arange(70_000.0), (3, 1)), axis=1).T
    y = (X[:, 0] > 68_000) + X[:, 1] / 1e5 + random.normal(size=len(X))
    ours, theirs = (
        library.DecisionTreeRegressor(max_depth=4, min_samples_leaf=40).fit(X, y).tree_
        for library in (rfcourse, sklearn.tree)
    )
    np.testing.assert_array_equal(ours.threshold, theirs.threshold)


@pytest.mark.parametrize("n_threads", [1, 3])
def test_ranks_are_exact_even_for_neighbouring_floats(n_threads, monkeypatch):
    monkeypatch.setattr("rfcourse.fast.ranking._READ_IN_THREADS", 0)
    monkeypatch.setattr("rfcourse.fast.ranking._SORTED_IN_THREADS", 0)
    random = np.random.default_rng(0)
    X = awkward_table(random, 6000, 19)
    X[:, 0] = 1 + random.integers(-900, 900, len(X)) * 2.0**-52
    X[:, 1] = random.choice([-1e308, -5e-324, -0.0, 0.0, 5e-324, 1e308], len(X))
    X[:, 2] = random.choice([-7, -0.0, 0.0, 3, 2990], len(X))  # whole numbers, with gaps
    X[:, 3] = 2.0**60 + 256 * random.integers(0, 9, len(X))
    X[:, 4] = np.r_[random.integers(0, 5, len(X) - 1), 2.5]
    expected = scipy.stats.rankdata(X, "dense", axis=0) - 1
    np.testing.assert_array_equal(rank_features(X, n_threads), expected)


@pytest.mark.parametrize(("n_rows", "n_columns"), [(1100, 130), (12_000, 8)], ids=["wide", "tall"])
def test_rows_in_batches_reach_the_leaves_that_a_plain_walk_does(n_rows, n_columns):
    "Wide rows, and large trees, each have their own way through the cache."
    X = np.random.default_rng(0).random((n_rows, n_columns))
    forest = rfcourse.RandomForestRegressor(20, n_jobs=2, random_state=0).fit(X, X.sum(axis=1))
    answers = []
    for tree in (each.tree_ for each in forest):
        nodes = np.zeros(n_rows, int)
        while (walking := tree.children_left[nodes] >= 0).any():
            left = X[np.arange(n_rows), tree.feature[nodes]] <= tree.threshold[nodes]
            children = np.where(left, tree.children_left[nodes], tree.children_right[nodes])
            nodes = np.where(walking, children, nodes)
        answers.append(tree.value[nodes])
    np.testing.assert_allclose(forest.predict(X), np.mean(answers, axis=0), rtol=1e-12)


@every_family
@pytest.mark.parametrize("criterion", ["squared_error", "gini"])
def test_threads_change_no_bit(family, criterion):
    case = random_case(3, family, criterion, n_rows=5000)
    results = []
    for n_jobs in 1, 3:
        case.arguments |= {"n_estimators": 12, "n_jobs": n_jobs}
        model = case.fit(rfcourse)
        answers = getattr(model, "predict_proba", model.predict)(case.X)
        results.append((shape_of(model), answers.tobytes(), model.oob_score_))
    assert results[0] == results[1]


@pytest.mark.parametrize("targets", [[10, 20, 90], [1, 2, 2, 5], [-3, 0, 0, 1, 2]])
def test_merged_duplicates_keep_a_round_mean_round(targets):
    tree = rfcourse.DecisionTreeRegressor().fit(np.zeros((len(targets), 1)), targets)
    assert tree.predict([[0]])[0] == sum(targets) / len(targets)
