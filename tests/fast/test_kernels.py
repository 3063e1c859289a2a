"""Whether the comparison of the engines is searching enough.

With NUMBA_DISABLE_JIT the kernels run as plain Python, where every index is checked, each line
can be watched, and a broken copy of the library needs no compiling.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lessons import ROOT

pytestmark = pytest.mark.slow
BUILDER_MODULES = [
    "search_histogram",
    "search_ranks",
    "rank_bins",
    "sparse_features",
    "duplicates",
    "candidates",
    "search_small",
    "search_sorted",
    "search_random",
    "partition",
    "best_split",
    "builder",
    "sorting",
    "sorting_network",
    "criterion",
]
COMPARE = """
from engines import assert_same_forest, tour
for case in tour():
    assert_same_forest(case)
"""
COMPARE_TWO = """
from engines import assert_same_forest, random_case
for model in "RandomForest", "ExtraTrees":
    assert_same_forest(random_case(0, model, "gini", n_rows=300))
"""
# Breaks one line at a time, and reloads the engine: importing everything else takes far longer.
SABOTAGE = """
import json, sys
from pathlib import Path
import rfcourse.fast
from engines import assert_same_forest, tour

def is_noticed():
    for name in [name for name in sys.modules if name.startswith(("rfcourse.fast.", "rfcourse.models"))]:
        parent, _, child = name.rpartition(".")
        vars(sys.modules.get(parent, sys)).pop(child, None)
        del sys.modules[name]
    for name in [name for name in vars(rfcourse) if name.endswith(("Regressor", "Classifier"))]:
        delattr(rfcourse, name)
    try:
        for case in tour():
            assert_same_forest(case)
    except AssertionError:
        return True
    return False

noticed = []
for module, right, wrong in json.loads(sys.argv[1]):
    path = Path(rfcourse.fast.__file__).with_name(module + ".py")
    source = path.read_text()
    assert source.count(right) == 1, right
    path.write_text(source.replace(right, wrong))
    noticed.append(is_noticed())
    path.write_text(source)
print(json.dumps(noticed))
"""
OFF_BY_ONE = [
    ("criterion", "n_side >= splitter.min_samples_leaf", "n_side > splitter.min_samples_leaf"),
    ("search_histogram", "= totals[_COUNT] + 1", "= totals[_COUNT] + 2"),
    ("search_histogram", "n_inside > indivisible", "n_inside > indivisible + 1"),
    ("search_sorted", "work.gains, keys, node.n - 1)", "work.gains, keys, node.n - 2)"),
    ("candidates", "(n_features - n_drawn) >> 32", "(n_features - n_drawn - 1) >> 32"),
    ("search_small", "i + 1 < splitter.min_samples_leaf", "i < splitter.min_samples_leaf"),
    ("sorting_network", "networks[n_groups + 1])", "networks[n_groups + 1] - 2)"),
    ("search_ranks", "node, counts, gains)", "node, counts + 1, gains)"),
    ("search_ranks", "number, candidate) - 1", "number, candidate) - 2"),
    ("rank_bins", "ranks > work.ranks[i]", "ranks > work.ranks[i] + 1"),
    ("sparse_features", "first_lanes(end - last)", "first_lanes(end - last - 1)"),
    ("sparse_features", "in range(start, last, LANES)", "in range(start + LANES, last, LANES)"),
    ("search_ranks", "starts[3] + ranks[d]", "starts[3] + ranks[c]"),
    ("duplicates", " and labels[row] == labels[other]", " or labels[row] == labels[other]"),
    ("duplicates", "count - 1)", "count)"),
    ("search_random", "range(n_used, splitter.n_terms)", "range(n_used - 1, splitter.n_terms)"),
    ("partition", "distances < 0", "distances < 1"),
    ("partition", "reduce_max(highest)", "reduce_min(highest)"),
    ("builder", "for _ in range(2)", "for _ in range(1)"),
    ("builder", "depth != splitter.max_depth", "depth != splitter.max_depth + 1"),
]


def run_uncompiled(folder, *arguments):
    return run_script(folder, {"NUMBA_DISABLE_JIT": "1"}, *arguments)


def run_script(folder, settings, *arguments):
    paths = os.pathsep.join(map(str, [ROOT, ROOT / "tests" / "helpers"]))
    environment = os.environ | settings | {"PYTHONPATH": paths}
    command = [sys.executable, "-B", "-W", "ignore", *arguments]
    process = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_uncompiled_kernels_stay_in_bounds_and_every_line_is_reached(tmp_path):
    (tmp_path / "compare.py").write_text(COMPARE)
    files = ",".join(str(ROOT / "rfcourse" / "fast" / f"{name}.py") for name in BUILDER_MODULES)
    run_uncompiled(tmp_path, "-m", "coverage", "run", f"--include={files}", "compare.py")
    report = json.loads(run_uncompiled(tmp_path, "-m", "coverage", "json", "-q", "-o", "-"))
    missed = {Path(name).stem: file["missing_lines"] for name, file in report["files"].items()}
    assert missed == {name: [] for name in BUILDER_MODULES}


def test_an_off_by_one_in_a_kernel_is_noticed(tmp_path):
    leave_out = shutil.ignore_patterns("__pycache__", "data", "course")
    shutil.copytree(ROOT / "rfcourse", tmp_path / "rfcourse", ignore=leave_out)
    harmless = ("search_histogram", "2 * TIE * node.impurity", "3 * TIE * node.impurity")
    noticed = run_uncompiled(tmp_path, "-c", SABOTAGE, json.dumps([*OFF_BY_ONE, harmless]))
    assert json.loads(noticed) == [True] * len(OFF_BY_ONE) + [False]


def test_a_processor_without_avx2_grows_the_naive_trees(tmp_path):
    "It copies rows one at a time."
    limits = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    run_script(tmp_path, limits, "-c", COMPARE_TWO)
