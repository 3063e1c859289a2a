"""A short route for numbers as programs write them: with no unit, grouping or padding.

`numbers.py` says what a number is. It would give the same values, with many more checks.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rfcourse._io.cell_bytes import CellBytes, concatenated, writable

_MINUS, _POINT, _ZERO, _NINE = b"-.09"
_FLOAT, _INTEGER = pa.float64(), pa.int64()
_MOST_WORDS = 20
_LARGEST = 1e15  # A longer integer may be a code.


@dataclass(frozen=True)
class PlainNumbers:
    "Which of some cells `is_number`, those `cells` and their `numbers`, and the other `words`."

    is_number: NDArray[np.bool_]
    cells: pa.Array | pa.ChunkedArray
    numbers: NDArray
    words: list[str]

    def values(self) -> NDArray:
        "A value for every cell, which is NaN for a word."
        if not self.words:
            return self.numbers
        values = np.full(len(self.is_number), np.nan)
        values[self.is_number] = self.numbers
        return values


def _has_point_or_letter(data: NDArray[np.int8]) -> bool:
    return bool(np.count_nonzero(data == _POINT) or np.count_nonzero(data > _NINE))


def plain_numbers(cells: pa.Array | pa.ChunkedArray) -> PlainNumbers | None:
    "None unless each cell is a plain number, or one of a few words."
    text = CellBytes(digits := concatenated(cells))
    if len(text.data) == len(digits) and text.are_digits():  # Such as 0 and 1, for no and yes.
        return PlainNumbers(
            np.ones(len(digits), bool), cells, (text.data - _ZERO).astype(np.int64), []
        )
    start, first = text.starts, text.at(text.starts)
    if np.count_nonzero(is_negative := first == _MINUS):
        first = text.at(start := start + is_negative)
    is_number = (first >= _ZERO) & (first <= _NINE)
    if not (n_numbers := np.count_nonzero(is_number)):
        return None
    may_be_padded = (first == _ZERO) & (text.stops - start > 1)
    if np.count_nonzero(may_be_padded) and (may_be_padded & (text.at(start + 1) != _POINT)).any():
        return None
    words = []
    if n_numbers < len(digits):
        if len(others := digits.filter(~is_number).unique()) > _MOST_WORDS:
            return None
        cells, words = digits.filter(is_number), others.to_pylist()
        text = CellBytes(digits := cells)
    # The first cells usually show a point, and then the others need not be searched.
    is_float = any(map(_has_point_or_letter, (text.data[:100], text.data)))
    try:
        numbers = writable(digits.cast(_FLOAT if is_float else _INTEGER))
    except pa.ArrowInvalid:
        return None
    is_short = numbers.min() > -_LARGEST and numbers.max() < _LARGEST
    return PlainNumbers(is_number, cells, numbers, words) if is_short else None
