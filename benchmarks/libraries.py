"The libraries that race, and the stopwatch."

from collections.abc import Callable, Sequence
from importlib import import_module
from statistics import median
from time import perf_counter
from typing import Any

N_THREADS, N_ROUNDS, N_TURNS = 2, 3, 11
OURS, SKLEARN, ONEDAL = "rfcourse", "scikit-learn", "oneDAL"
MODULES = {OURS: "rfcourse", SKLEARN: "sklearn.ensemble", ONEDAL: "sklearnex.ensemble"}


def new_model(library: str, model: str, **arguments: Any) -> Any:
    "Raises ImportError if the library is not installed."
    defaults = {"n_jobs": N_THREADS, "random_state": 0}
    return getattr(import_module(MODULES[library]), model)(**defaults | arguments)


def warm_model(library: str, model: str, X: Any, y: Any, **arguments: Any) -> Any:
    "An unfitted model, after two stumps on the same table have compiled and loaded what it needs."
    stumps = arguments | {"n_estimators": 2, "max_depth": 1}
    new_model(library, model, **stumps).fit(X, y).predict(X[:500])
    return new_model(library, model, **arguments)


def seconds(call: Callable[[], object], n_calls: int = 1) -> float:
    "The median time of a call."
    times = []
    for _ in range(n_calls):
        start = perf_counter()
        call()
        times.append(perf_counter() - start)
    return median(times)


def seconds_in_turns(calls: Sequence[Callable[[], object]]) -> list[float]:
    "The median time of each call. They take turns, so that a slow spell falls on all of them."
    rounds = [[seconds(call) for call in calls] for _ in range(N_TURNS)]
    return [median(times) for times in zip(*rounds, strict=True)]
