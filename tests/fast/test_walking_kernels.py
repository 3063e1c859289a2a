"""Whether the checks of the prediction and explanation kernels are searching enough.

With NUMBA_DISABLE_JIT the kernels run as plain Python, where each line can be watched, and a
broken copy of the library needs no compiling.
"""

import json
import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from lessons import ROOT
from numba import njit
from walks import assert_kernels_agree, small_forests

from rfcourse import RandomForestRegressor
from rfcourse._core.routing import goes_left
from rfcourse.fast.routing import goes_right

WALKERS = ["routing", "predict", "predict_batch", "predict_sparse", "permutation"]
WALKERS += ["partial_dependence", "shap"]
COMPARE = """
import pickle
from walks import assert_kernels_agree, small_forests
from rfcourse.fast import predict, shap, tree

assert_kernels_agree(small_forests())
shap._BLOCK, shap._POINTS, predict._WALKS_A_THREAD = 4, 1, 1
predict._SPLITS_A_ROW = 0
assert_kernels_agree(small_forests())
forest, rows = next(small_forests())
packed = predict.PackedForest([tree.PackedTree.from_arrays(forest[0].tree_, [0, 0, 0])])
copy = pickle.loads(pickle.dumps(packed))
assert (copy.predict(rows, n_threads=2) == packed.predict(rows)).all()
"""
# Breaks one line at a time, and reloads the kernels: importing everything else takes far longer.
MUTATE = """
import json, sys
from pathlib import Path
import rfcourse.fast
from walks import assert_kernels_agree, small_forests

cases, noticed = list(small_forests()), []
for module, right, wrong in json.loads(sys.argv[1]):
    path = Path(rfcourse.fast.__file__).with_name(module + ".py")
    source = path.read_text()
    assert source.count(right) == 1, right
    path.write_text(source.replace(right, wrong))
    for name in "tree", *sys.argv[2:]:
        sys.modules.pop(f"rfcourse.fast.{name}", None)
    try:
        assert_kernels_agree(cases)
        noticed.append(False)
    except AssertionError:
        noticed.append(True)
    path.write_text(source)
print(json.dumps(noticed))
"""
MISTAKES = [
    ("routing", "value > threshold", "value >= threshold"),
    ("routing", "(not missing_go_to_left)", "False"),
    ("routing", "tree.coefficients[term] != 0", "True"),
    ("tree", "missing_go_to_left(left, right)", "missing_go_to_left(right, left)"),
    ("tree", "~winning_class(self.values)", "~winning_class(-self.values)"),
    ("predict", "rows.starts[first + i]", "rows.starts[first]"),
    ("predict_batch", "> tree.thresholds[split]", ">= tree.thresholds[split]"),
    ("predict_batch", "if key == record[_KEY]", "if key > record[_KEY]"),
    ("predict_batch", "4 * larger(right, split)", "4 * larger(left, split)"),
    ("predict", "for label in range(tree.n_classes)", "for label in range(1, tree.n_classes)"),
    ("predict", "np.isnan(X.min(initial=0))", "False"),
    ("predict", "deviation / counts[row]", "deviation / (counts[row] + 1)"),
    ("permutation", "min(first[feature, i], split)", "split"),
    ("permutation", "min(start, first[feature, i])", "first[feature, i]"),
    ("permutation", "-= before != after", "-= 1"),
    ("permutation", "feature] = X[rows[i], feature]\n    _walk", "feature] = 0\n    _walk"),
    ("partial_dependence", "threshold, missing_go_to_left)", "threshold, True)"),
    ("partial_dependence", "for j in range(start, stop)", "for j in range(start + 1, stop)"),
    ("shap", "means[below] - means[node]", "means[below] - means[0]"),
    ("shap", "threshold, missing_go_to_left))", "threshold, True))"),
    ("shap", "(n_distinct + 1) // 2", "max(1, n_distinct // 2)"),
    ("shap", "earlier[split], count = above,", "earlier[split], count = -1,"),
]


def run_uncompiled(folder, *arguments):
    helpers = str(ROOT / "tests" / "helpers")
    paths = os.pathsep.join([str(folder), helpers, str(ROOT)])
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": paths}
    command = [sys.executable, "-B", "-W", "ignore", *arguments]
    process = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_the_compiled_rule_is_the_rule_in_numpy():
    compiled = njit(lambda value, threshold, side: goes_right(value, threshold, side))
    values = [-np.inf, -1.0, -0.0, 0.0, 5e-324, 1.0, np.nextafter(1, 2), np.inf, np.nan]
    for case in product(values, [-1.0, 0.0, 1.0], [False, True]):
        assert compiled(*case) != goes_left(*case), case


@pytest.mark.parametrize("centre", [0.0, 1.0, -1.0, 1.7e9, -3e-310, 2.0**52])
@pytest.mark.parametrize("n_steps", [1, 2**31, 2**32])
def test_a_batch_tells_apart_values_that_differ_in_their_last_bits(centre, n_steps):
    rng, unit = np.random.default_rng(0), abs(np.spacing(centre)) * n_steps
    X = centre + unit * rng.integers(-20, 20, (300, 2))
    forest = RandomForestRegressor(3, random_state=0).fit(X[:100], rng.random(100))
    thresholds = forest[0].tree_.threshold[forest[0].tree_.children_left > 0]
    near = np.r_[thresholds, np.nextafter(thresholds, np.inf), np.nextafter(thresholds, -np.inf)]
    rows = np.r_[X, np.c_[near, near], [[0.0, -0.0], [-0.0, 0.0]]]
    walked = [
        [tree.value[tree.path(row)[-1]] for row in rows] for tree in (t.tree_ for t in forest)
    ]
    np.testing.assert_allclose(forest.predict(rows), np.mean(walked, axis=0).ravel(), rtol=1e-12)


def test_the_compiled_kernels_agree_with_plain_walks():
    assert_kernels_agree(small_forests())


@pytest.mark.slow
def test_every_line_is_reached(tmp_path):
    (tmp_path / "compare.py").write_text(COMPARE)
    files = ",".join(str(ROOT / "rfcourse" / "fast" / f"{name}.py") for name in ["tree", *WALKERS])
    run_uncompiled(tmp_path, "-m", "coverage", "run", f"--include={files}", "compare.py")
    report = json.loads(run_uncompiled(tmp_path, "-m", "coverage", "json", "-q", "-o", "-"))
    missed = {Path(name).stem: file["missing_lines"] for name, file in report["files"].items()}
    assert missed == {name: [] for name in ["tree", *WALKERS]}


@pytest.mark.slow
def test_a_mistake_in_a_kernel_is_noticed(tmp_path):
    leave_out = shutil.ignore_patterns("__pycache__", "data", "course")
    shutil.copytree(ROOT / "rfcourse", tmp_path / "rfcourse", ignore=leave_out)
    harmless = ("predict", "_KEYED_GROUP = 128, 512", "_KEYED_GROUP = 4, 11")
    noticed = run_uncompiled(tmp_path, "-c", MUTATE, json.dumps([*MISTAKES, harmless]), *WALKERS)
    assert json.loads(noticed) == [True] * len(MISTAKES) + [False]
