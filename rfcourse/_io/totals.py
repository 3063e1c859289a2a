"Once cells are numbers, a total can be found by its value, whatever its label says."

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from rfcourse._io.columns import Values
from rfcourse.prep._errors import UnclearTable


def _numbers(columns: Mapping[str, Values]) -> Iterator[tuple[str, NDArray]]:
    for name, values in columns.items():
        if isinstance(values, np.ndarray) and values.dtype.kind in "if":
            yield name, values


def _sum(values: NDArray) -> float:
    "`nansum` copies its argument, which most columns do not need."
    total = float(values.sum())
    return float(np.nansum(values)) if math.isnan(total) else total


class ColumnSums:
    "The sums of a table's columns, whose rows may come in several chunks."

    def __init__(self) -> None:
        self._sums: dict[str, float] = defaultdict(float)
        self._n_positive: dict[str, int] = defaultdict(int)

    def add(self, columns: Mapping[str, Values]) -> None:
        "Count these rows, which are above the last."
        for name, values in _numbers(columns):
            self._sums[name] += _sum(values)
            self._n_positive[name] += int(np.count_nonzero(values > 0))

    def check_last(self, columns: Mapping[str, Values], last_line: int) -> None:
        "Raise if the last of these rows, which end the table, is the sum of all the others."
        for name, values in _numbers(columns):
            above, last = values[:-1], values[-1]
            if (
                0 < last < math.inf
                and math.isclose(self._sums[name] + _sum(above), last)
                and self._n_positive[name] + np.count_nonzero(above > 0) >= 4
            ):
                raise UnclearTable(
                    f"Line {last_line} looks like a total: its {name!r} is the sum of those above.",
                    ("footer_rows", 1, "to end the table above it"),
                    ("footer_rows", 0, "if it is a row"),
                )
