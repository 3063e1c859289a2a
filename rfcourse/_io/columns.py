"A column of text becomes values, by a format that was inferred from it or kept from training."

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from rfcourse._io.cell_bytes import CellBytes, concatenated, split, with_nulls, writable
from rfcourse._io.numbers import parse_numbers
from rfcourse._io.plain_numbers import PlainNumbers, plain_numbers
from rfcourse._io.serial_dates import EPOCH_1900, numbers_as_dates, parse_durations
from rfcourse.prep._cells import BOOLEAN_WORDS, MISSING_WORDS
from rfcourse.prep._dates import in_zone, read_dates, zone_name
from rfcourse.prep._errors import UnclearTable
from rfcourse.prep._formats import ColumnFormat

Values: TypeAlias = NDArray | ExtensionArray
_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
_MISSING_WORDS = pa.array(MISSING_WORDS)
_SAMPLE = 500  # The first cells, which show whether a column repeats itself.
_Value = TypeVar("_Value")


class _cached(Generic[_Value]):
    "`cached_property`, without the one lock that Python 3.11 holds for all instances."

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> _Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


@dataclass(frozen=True)
class Options:
    "What the caller of `read_table` said about the cells."

    decimal: str | None
    dayfirst: bool | None
    missing: tuple[str, ...]
    text: Collection[str]
    dates: Collection[str]


@dataclass(frozen=True)
class TextColumn:
    """A column's `cells`, the `lines` that they are on, and what the file itself says about them.

    `is_numeric` marks the cells that a workbook stores as numbers; it is None for other files.
    The work is done in Arrow, on the distinct cells.
    """

    name: str
    cells: pa.ChunkedArray
    lines: NDArray[np.int64]
    sep: str | None = None
    is_numeric: NDArray[np.bool_] | None = None
    epoch: str = EPOCH_1900

    @_cached
    def _coded(self) -> pa.DictionaryArray:
        parts = self.cells.dictionary_encode().chunks  # They share one dictionary.
        indices = pa.concat_arrays([part.indices for part in parts])
        return pa.DictionaryArray.from_arrays(indices, parts[0].dictionary, safe=False)

    @property
    def distinct(self) -> pa.Array:
        return self._coded.dictionary

    @_cached
    def _starts_with_integers(self) -> bool:
        return CellBytes(concatenated(self.cells[:_SAMPLE])).are_digits()

    @_cached
    def _reads_distinct(self) -> bool:
        "Finding the distinct cells does not pay in a short column, integers, or cells that differ."
        if len(self.cells) <= _SAMPLE or self._starts_with_integers:
            return False
        return len(self.cells[:_SAMPLE].unique()) < 0.99 * _SAMPLE

    @_cached
    def _plain(self) -> PlainNumbers | None:
        cells = self.distinct if self._reads_distinct else self.cells
        # Arrow is slow to refuse many cells, and the first few usually show that it will.
        if len(cells) > _SAMPLE and not (self._starts_with_integers or plain_numbers(cells[:100])):
            return None
        return plain_numbers(cells)

    def prepared(self) -> "TextColumn":
        "The column, once the work that grows with its length is done. It neither warns nor raises."
        _ = self.plain_values if self._plain else (self.distinct, self._large_cells)
        return self

    def plain(self, missing: Collection[str]) -> PlainNumbers | None:
        "Its numbers, if all are plain and its other cells are missing values."
        if self.is_numeric is not None or any(re.search(r"\d", cell) for cell in missing):
            return None
        if self._plain and all(
            word in missing or word.lower() in MISSING_WORDS for word in self._plain.words
        ):
            return self._plain
        return None

    @_cached
    def plain_values(self) -> NDArray:
        "The whole column, if it is `plain`."
        assert self._plain
        values = self._plain.values()
        if not self._reads_distinct:
            return values
        return writable(pa.array(values).take(self._coded.indices))

    def _has(self, cells: pa.Array) -> NDArray[np.bool_]:
        is_one = pc.is_in(self.distinct, cells).to_numpy(zero_copy_only=False)
        return is_one.take(self._coded.indices.to_numpy())

    def count(self, cells: pa.Array) -> int:
        "How many rows have one of these cells."
        return int(np.count_nonzero(self._has(cells)))

    @_cached
    def _present(self) -> dict[frozenset[str], pa.Array]:
        return {}

    def present(self, missing: Collection[str], kind: str) -> pa.Array:
        "The distinct cells that are not missing values in a column of this `kind`."
        absent = frozenset(["", *missing, *([] if kind == "verbatim" else _ERRORS)])
        if absent not in self._present:
            is_absent = pc.is_in(self.distinct, pa.array(absent, pa.string()))
            self._present[absent] = split(self.distinct, is_absent.to_numpy(False))[1]
        cells = self._present[absent]
        return cells if kind in ("text", "verbatim") else split(cells, is_missing_word(cells))[1]

    def written(self, cells: pa.Array) -> pa.Array:
        "Those of the distinct `cells` that the file holds as text."
        if self.is_numeric is None:
            return cells
        return cells.filter(pc.is_in(cells, self.cells.filter(~self.is_numeric).unique()))

    def with_mark(self, mark: str | None) -> "TextColumn":
        "The column with a workbook's numbers spelt as its text is, with this decimal mark."
        if self.is_numeric is None or mark != ",":
            return self
        respelt = pc.replace_substring(self.cells, ".", ",")
        return replace(self, cells=pc.if_else(self.is_numeric, respelt, self.cells))

    def where(self, cell: str) -> str:
        "The first place that has `cell`, for a message."
        return f"line {self.lines[self.cells.index(cell).as_py()]} has {cell!r}"

    @_cached
    def _large_cells(self) -> pa.ChunkedArray:
        return self.cells.cast(pa.large_string())  # This is how pandas holds text.

    def only(self, cells: pa.Array) -> pa.Array | pa.ChunkedArray:
        "The whole column, with null where it has none of these distinct `cells`."
        if len(cells) == len(self.distinct):
            return self._large_cells
        return with_nulls(concatenated(self._large_cells), self._has(cells))

    def expand(self, cells: pa.Array, values: Values) -> Values:
        "The whole column, with `values` for the distinct `cells`, and missing values elsewhere."
        if len(cells) < len(self.distinct):
            if isinstance(values, np.ndarray) and values.dtype == bool:
                values = pd.array(values)
            places = pc.index_in(self.distinct, cells).fill_null(-1).to_numpy()
            values = pd.api.extensions.take(values, places, allow_fill=True)
        return values.take(self._coded.indices.to_numpy())


def is_missing_word(cells: pa.Array) -> NDArray[np.bool_]:
    "Whether each cell is a word, such as n/a, that is a missing value among numbers and dates."
    return pc.is_in(pc.ascii_lower(cells), _MISSING_WORDS).to_numpy(zero_copy_only=False)


def as_text(cells: pa.Array | pa.ChunkedArray) -> Values:
    "The cells in the type that pandas gives to text, which before pandas 3 is object."
    if isinstance(dtype := pd.api.types.pandas_dtype("str"), pd.StringDtype):
        return dtype.__from_arrow__(cells)
    return cells.to_pandas().to_numpy(object, na_value=np.nan)


def present_numbers(column: TextColumn, form: ColumnFormat) -> tuple[pa.Array, NDArray]:
    "The distinct cells that are not missing values, and their numbers."
    cells = column.present(form.missing, "number")
    numbers = parse_numbers(cells, form.decimal or ".")
    # -999 is also written -999.0.
    kept = ~np.isin(numbers, pd.to_numeric(list(form.missing), errors="coerce"))
    return cells.filter(kept), numbers[kept]


def convert(column: TextColumn, form: ColumnFormat) -> tuple[Values, ColumnFormat]:
    "The values of a column that fits `form`, and `form` with the day order and zone it showed."
    values: Values
    if form.kind == "number" and form.decimal != "," and column.plain(form.missing):
        return column.plain_values, form
    if form.kind in ("number", "serial date"):
        cells, values = present_numbers(column, form)
        if form.kind == "serial date":
            values = numbers_as_dates(values, column.name, column.epoch).array
        return column.expand(cells, values), form
    cells = column.present(form.missing, form.kind)
    if form.kind in ("text", "verbatim"):
        return as_text(column.only(cells)), form
    if form.kind == "date":
        dates, dayfirst = _dates(cells, column.name, form)
        values, form = dates.array, replace(form, dayfirst=dayfirst, zone=zone_name(dates))
    elif form.kind == "boolean":
        words = BOOLEAN_WORDS | {"1": True, "0": False}
        values = np.array([words[cell.lower()] for cell in cells.to_pylist()], dtype=bool)
    else:
        values = parse_durations(cells).array
    return column.expand(cells, values), form


def _dates(cells: pa.Array, name: str, form: ColumnFormat) -> tuple[pd.DatetimeIndex, bool | None]:
    texts = pd.Series(cells.to_pylist(), name=name, dtype="str")
    try:
        dates, dayfirst = read_dates(texts, form.dayfirst, zone_known=form.zone is not None)
    except UnclearTable as error:
        remedies = error.remedies or [("text", [name], "if they are not dates")]
        raise UnclearTable(error.cause, *remedies) from None
    return in_zone(dates, form.zone), dayfirst
