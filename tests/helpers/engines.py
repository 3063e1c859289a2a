"Awkward tables, and the comparison of the two engines on them."

from dataclasses import dataclass
from unittest import mock

import numpy as np

import rfcourse
from rfcourse import naive

COLUMNS = [
    lambda random, n: random.normal(size=n),
    lambda random, n: random.normal(size=n).round(1),
    lambda random, n: random.integers(0, 2, n),
    lambda random, n: random.integers(-2, 4, n),
    lambda random, n: random.integers(0, 1 + n // 3, n),
    lambda random, n: random.exponential(size=n) ** 6 * (random.random(n) < 0.3),
    lambda random, n: np.full(n, 0.1),
]
TARGETS = [
    lambda random, signal: signal + random.normal(size=len(signal)),
    lambda random, signal: (signal + random.normal(size=len(signal))).round(),
    lambda random, signal: random.integers(0, 3, len(signal)) + 1e9,
    lambda random, signal: random.standard_cauchy(len(signal)),
]
WEIGHTS = {
    "none": lambda random, n: None,
    "whole": lambda random, n: np.r_[1, random.integers(0, 4, n - 1)],
    "fractions": lambda random, n: random.uniform(0.1, 3, n),
    "uneven": lambda random, n: 10.0 ** random.integers(-3, 4, n),
}
SAMPLING = {
    "bootstrap": {"bootstrap": True},
    "smaller": {"bootstrap": True, "max_samples": 0.6},
    "subsample": {"bootstrap": True, "max_samples": 0.7, "replace": False},
    "everything": {"bootstrap": False},
}
TASKS = {
    "squared_error": "Regressor",
    "std": "Regressor",
    "gini": "Classifier",
    "entropy": "Classifier",
}


def awkward_table(random, n_rows, n_columns):
    "Ties, constant and skewed columns, mirrored columns and repeated rows."
    makers = random.integers(0, len(COLUMNS), n_columns)
    X = np.column_stack([COLUMNS[maker](random, n_rows) for maker in makers]).astype(float)
    X[:, random.integers(n_columns)] = -X[:, random.integers(n_columns)]
    X[random.integers(0, n_rows, n_rows // 5)] = X[random.integers(0, n_rows, n_rows // 5)]
    return X


@dataclass
class Case:
    model: str
    arguments: dict
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None = None

    def fit(self, engine):
        return getattr(engine, self.model)(**self.arguments).fit(self.X, self.y, self.weights)


def random_case(seed, family, criterion, sampling="bootstrap", weights="none", n_rows=None):
    random = np.random.default_rng(seed)
    n_rows, n_columns = n_rows or random.choice([6, 30, 90]), random.choice([1, 3, 9, 18])
    X = awkward_table(random, n_rows, n_columns)
    signal = 2.0 * (np.median(X, axis=0) < X)[:, :2].sum(axis=1)
    arguments = SAMPLING[sampling] | {
        "n_estimators": 2,
        "criterion": criterion,
        "max_features": int(random.integers(1, n_columns + 1)),
        "min_samples_leaf": int(random.choice([1, 1, 2, 7])),
        "min_samples_split": int(random.choice([2, 2, 9])),
        "max_depth": [None, None, 3][random.integers(3)],
        "oob_score": sampling != "everything",
        "random_state": seed,
    }
    if family == "ObliqueForest":
        arguments |= {"n_combined": int(random.integers(1, 4)), "max_features": min(n_columns, 3)}
    if TASKS[criterion] == "Regressor":
        y = TARGETS[random.integers(len(TARGETS))](random, signal)
    else:
        y = (signal + random.normal(size=n_rows) * 2).astype(int) % random.choice([2, 3, 11])
        arguments["voting"] = ["soft", "hard"][random.integers(2)]
        arguments["class_weight"] = [None, "balanced", "balanced_subsample"][random.integers(3)]
    return Case(family + TASKS[criterion], arguments, X, y, WEIGHTS[weights](random, n_rows))


def root_impurity(case, arrays):
    "Roughly the most that the splits of a tree could gain."
    scale = 1 if case.model.endswith("Classifier") else np.ptp(case.y)
    power = 1 if case.arguments.get("criterion") == "std" else 2
    return arrays["weighted_n_node_samples"][0] * scale**power


def assert_same_forest(case):
    slow, fast = case.fit(naive), case.fit(rfcourse)
    classifies = case.model.endswith("Classifier")
    close = {"rtol": 1e-15, "atol": 1e-9 * (1 if classifies else np.ptp(case.y))}
    for slow_tree, fast_tree in zip(slow.estimators_, fast.estimators_, strict=True):
        expected, grown = vars(slow_tree.tree_), vars(fast_tree.tree_)
        for name in expected.keys() - {"value", "weighted_n_node_samples", "_gains"}:
            np.testing.assert_array_equal(grown[name], expected[name], err_msg=name)
        gains, expected_gains = grown["_gains"], expected["_gains"]
        np.testing.assert_allclose(gains, expected_gains, atol=1e-7 * root_impurity(case, expected))
        np.testing.assert_allclose(grown["value"], expected["value"], **close)
        np.testing.assert_allclose(*(t["weighted_n_node_samples"] for t in (grown, expected)))

    # Rows that mix the training values, and rows that sit exactly on a threshold.
    on_thresholds = np.outer(expected["threshold"][:20], np.ones(case.X.shape[1]))
    rows = np.vstack([np.random.default_rng(0).permuted(case.X, axis=0), on_thresholds])
    np.testing.assert_allclose(fast.predict_trees(rows), slow.predict_trees(rows), **close)
    np.testing.assert_allclose(fast.predict(rows), slow.predict(rows), **close)
    if classifies:
        np.testing.assert_allclose(fast.predict_proba(rows), slow.predict_proba(rows), **close)
    if case.arguments.get("oob_score"):
        name = "oob_decision_function_" if classifies else "oob_prediction_"
        np.testing.assert_allclose(getattr(fast, name), getattr(slow, name), **close)
        np.testing.assert_allclose(fast.oob_score_, slow.oob_score_, rtol=1e-5, atol=1e-5)


def tour():
    "A few small cases that between them take every path through the grower."
    from rfcourse.fast import grow

    with mock.patch.multiple(grow, _TINY_NODE=4, _SMALL_NODE=4):
        yield from _tour_cases()
    # Again, with the searches that larger tables get.
    sizes = {"_TINY_NODE": 32, "_SMALL_NODE": 32, "_MEDIUM_NODE": 0, "_MAX_BINS_SIZE": 0}
    with mock.patch.multiple(grow, **sizes):
        yield from (case for case in _tour_cases() if case.model.startswith("RandomForest"))


def _tour_cases():
    random = np.random.default_rng(0)
    X = np.column_stack([make(random, 150) for make in COLUMNS * 2])[:, :10]
    y = X[:, 0] + X[:, 2] + random.normal(size=150)
    labels, uneven = (y * 2).astype(int) % 4, WEIGHTS["uneven"](random, 150)

    def case(model, n_rows, weights=None, **arguments):
        arguments = {"n_estimators": 1, "bootstrap": False, "random_state": 0} | arguments
        targets = y if model.endswith("Regressor") else labels
        weights = weights if weights is None else weights[:n_rows]
        return Case(model, arguments, X[:n_rows], targets[:n_rows], weights)

    yield case("RandomForestRegressor", 100, min_samples_leaf=12, max_features=10)
    yield case("RandomForestRegressor", 30, criterion="std", max_features=2)
    yield case(
        "RandomForestRegressor", 60, max_features=1, bootstrap=True, n_estimators=4, max_depth=2
    )
    yield case(
        "RandomForestRegressor", 50, max_features=2, n_estimators=8, max_depth=1, bootstrap=True
    )
    yield case("RandomForestClassifier", 50, max_features=9, min_samples_leaf=2)
    yield case("RandomForestClassifier", 20, uneven)
    yield case("RandomForestClassifier", 20, criterion="entropy")
    yield case("RandomForestRegressor", 20, min_weight_fraction_leaf=0.2, max_features=2)
    yield case(
        "RandomForestRegressor", 20, min_impurity_decrease=0.02, max_leaf_nodes=6, ccp_alpha=0.1
    )
    yield case("ExtraTreesRegressor", 20)
    yield case("ExtraTreesClassifier", 20)
    yield case("ExtraTreesRegressor", 20, min_samples_leaf=3, max_features=6)
    yield case("ExtraTreesRegressor", 10, criterion="std")
    yield case("ObliqueForestRegressor", 150, max_features=1, n_combined=10, max_depth=1)
    arguments = {"n_estimators": 1, "bootstrap": False, "max_depth": 1, "random_state": 0}
    unmerged = {"min_samples_split": 3}
    yield Case(
        "RandomForestRegressor", arguments | unmerged, np.tile(X[:, 3:4], (7, 1)), np.tile(y, 7)
    )
    # Copies of a few rows, of which some have targets that are too close to merge.
    copies, close = np.tile(X[:6], (7, 1)), np.where(np.arange(42) % 6, y[:42], 5 + y[:42] / 1e6)
    yield Case("RandomForestRegressor", arguments | {"max_depth": None}, copies, close)
    few = arguments | {"bootstrap": True, "max_samples": 20}  # Some groups are not drawn.
    yield Case("RandomForestClassifier", few, copies, np.r_[3, 4, 5, np.arange(39) % 3])
    # Different rows whose hashes share a slot. With five features, too many differ for merging.
    for n_features in 3, 5:
        digits = np.random.default_rng(0).integers(0, 3, (60, n_features)) * 1.0
        yield Case("RandomForestRegressor", arguments | {"max_depth": None}, digits, y[:60])
    # Enough bins for two batches, and many classes.
    wide = random.random((40, 16))
    yield Case("RandomForestClassifier", arguments | {"max_features": 16}, wide, np.arange(40) % 20)
    steep = np.arange(80.0)[:, None] * [1, -1]  # The best cut leaves the smallest leaf allowed.
    for seed in range(3):
        limits = {"min_samples_leaf": 4 + seed, "max_features": 1, "random_state": seed}
        yield Case("RandomForestRegressor", arguments | limits, steep, 2 ** steep[:, 0])
    line = np.arange(40.0)[:, None]  # Bins of about two rows, and a step at several places.
    for step in range(18, 22):
        yield Case("RandomForestRegressor", arguments, line, 1.0 * (line[:, 0] > step))
    # A feature with many ranks, which is constant after the first split.
    flat = np.c_[line, line.clip(min=15)]
    yield Case(
        "RandomForestRegressor", arguments | {"max_depth": 2}, flat, y[:40] + 99 * (line[:, 0] > 15)
    )
    # Each column sets one high row apart. The first ties with the second, and that with the third.
    y = np.r_[1 + np.arange(3) * 0.8e-9, np.zeros(37)]
    apart = 100 * np.eye(40)[:, :3] + line % 7  # With enough ranks for the histogram search.
    yield Case("RandomForestRegressor", arguments | unmerged | {"n_estimators": 12}, apart, y)
