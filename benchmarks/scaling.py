"More threads, more rows, memory, and the wait before a first fit."

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from functools import partial
from multiprocessing import get_context
from time import perf_counter

from .libraries import OURS, SKLEARN, seconds_in_turns, warm_model
from .workloads import FRIEDMAN, REAL, Workload, friedman

MANY_ROWS = 30_000
FIRST_FIT = """
import numpy as np
from rfcourse import RandomForestRegressor
X = np.random.default_rng(0).random((500, 5))
RandomForestRegressor().fit(X, X[:, 0]).predict(X)
"""


def _scale(workload: Workload) -> dict:
    X, _, y, _ = workload.split()
    settings = {"one_thread": (len(X), 1), "two_threads": (len(X), 2)}
    if len(X) >= MANY_ROWS:
        settings["tenth"] = len(X) // 10, 2
    fits = []
    for n_rows, n_jobs in settings.values():
        rows = X[:n_rows], y[:n_rows]
        model = warm_model(OURS, workload.model, *rows, n_jobs=n_jobs, **workload.arguments)
        fits.append(partial(model.fit, *rows))
    times = dict(zip(settings, seconds_in_turns(fits), strict=True))
    return {"workload": workload.name, "rows": len(X)} | times


def scaling() -> list[dict]:
    "Each real table on one thread and on two, and a tenth of each large one on two."
    return [_scale(workload) for workload in REAL]


def peak_memory(call: Callable[[], object]) -> int:
    "The most bytes that the process holds during a call."
    import psutil

    process, peak = psutil.Process(), 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(call)
        while not peak or wait([running], 0.002).not_done:
            peak = max(peak, process.memory_info().rss)
        running.result()
    return peak


def _weigh(library: str, n_rows: int) -> dict:
    "The peak memory of a fit, and the forest's size as a pickle."
    X, y = friedman(n_rows)
    model = warm_model(library, FRIEDMAN.model, X, y, **FRIEDMAN.arguments)
    peak = peak_memory(partial(model.fit, X, y))
    return {"library": library, "rows": n_rows, "peak": peak, "forest": len(pickle.dumps(model))}


def memory() -> list[dict]:
    "Each library gets a new process, since one that has held memory seldom gives it back."
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return list(pool.map(_weigh, [OURS, SKLEARN], [1_000_000] * 2))


def start_up() -> list[dict]:
    "Import, a small fit and a prediction: with an empty cache of compiled code, then again."
    results = []
    with tempfile.TemporaryDirectory() as cache:
        for run in "first", "later":
            start = perf_counter()
            process = subprocess.run(
                [sys.executable, "-c", FIRST_FIT],
                env=os.environ | {"NUMBA_CACHE_DIR": cache},
                capture_output=True,
                text=True,
                check=True,
            )
            waited, announced = perf_counter() - start, "compiling" in process.stderr
            results.append({"run": run, "seconds": waited, "announced": announced})
    return results
