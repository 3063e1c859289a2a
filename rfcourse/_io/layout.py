"Find the table in a grid: skip any title, find the header, and refuse totals and notes."

import itertools
import re
import warnings
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rfcourse._io.cell_bytes import concatenated, rows_ending_in
from rfcourse._io.columns import TextColumn, is_missing_word
from rfcourse._io.grid import Cells, Grid
from rfcourse._io.numbers import matches
from rfcourse.prep._cells import MISSING_WORDS, unused_name
from rfcourse.prep._dates import looks_like_dates
from rfcourse.prep._errors import UnclearTable

_MARKS = r"[-−+$€£¥₹%(),.:/'\s\p{Nd}]*"
# Digits and their punctuation, as numbers and most dates are.
_NUMERIC = rf"{_MARKS}\p{{Nd}}{_MARKS}([eE][+-]?\d+)?|-?[Ii]nf"


def _are_numeric(cells: list[str] | pa.Array) -> NDArray[np.bool_]:
    cells = pa.array(cells, pa.string()) if isinstance(cells, list) else cells
    # The digits of all scripts take Arrow a millisecond to look up.
    is_ascii = pc.string_is_ascii(cells).false_count == 0
    return matches(cells, _NUMERIC.replace(r"\p{Nd}", r"\d") if is_ascii else _NUMERIC)


def _end_to_end(columns: list[pa.ChunkedArray]) -> pa.Array:
    "A few rows as one array, so that one call to Arrow serves all their columns."
    return concatenated(pa.chunked_array([p for c in columns for p in c.chunks], pa.string()))


def _numeric_columns(columns: list[pa.ChunkedArray]) -> list[int]:
    "The places of those in which most cells are numeric."
    cells, shape = _end_to_end(columns), (len(columns), len(columns[0]))
    is_cell = ~is_missing_word(cells).reshape(shape)
    is_numeric = _are_numeric(cells).reshape(shape) & is_cell
    return np.flatnonzero(2 * is_numeric.sum(1) > is_cell.sum(1)).tolist()


def _is_filled(cells: pa.Array | pa.ChunkedArray) -> NDArray[np.bool_]:
    return pc.binary_length(cells).to_numpy() > 0


def _quoted(row: list[str]) -> str:
    cells = [cell[:40] for cell in row if cell]
    return ", ".join(map(repr, cells[:3])) + (", ..." if len(cells) > 3 else "")


def _find_header(top: Cells, usual_width: int) -> int:
    """The position of the first of the `top` rows that is no title.

    A title has fewer cells than the table. A line with two or more might be a header that leaves
    a column unnamed, so it needs another sign: it is short, is above an empty line, or is a label.
    """
    counts = _is_filled(_end_to_end(top.columns)).reshape(-1, len(top)).sum(0)
    n_columns = counts[len(top) // 2 :].max()
    full = int((counts >= n_columns).argmax())
    for position in range(full):
        row = top.row(position)
        set_apart = top.lines[full] - top.lines[position] > full - position
        label = re.search("^#|:$", next(filter(None, row)))
        signs = set_apart or label or top.widths[position] < usual_width
        # pandas leaves the name of its index blank, so that ",price" is a header.
        alone = counts[position] == 1 and (n_columns > 2 or row[0])
        if not (alone or (signs and counts[position] <= max(2, n_columns // 2))):
            return position
    return full


def _check_header(top: Cells, position: int) -> None:
    "A header has words where the rows below have numbers, and the next line does not."
    line, header, below = int(top.lines[position]), top.row(position), top[position + 1 :]
    if not len(below):
        return
    next_row = below.row(0)

    def over_numbers(row: list[str], numeric: list[int]) -> list[str]:
        return [row[n] for n in numeric if row[n].lower() not in MISSING_WORDS]

    # The first columns usually settle it, which saves reading all of a wide table.
    for columns in (below.columns[:20], below.columns):
        numeric = _numeric_columns(columns)
        names, words = over_numbers(header, numeric), over_numbers(next_row, numeric)
        if not _are_numeric(names).all() and _are_numeric(words).any():
            return
    if names and _are_numeric(names).all() and not _counts_up(names):
        raise UnclearTable(
            f"Line {line} ({_quoted(header)}) looks like data, and not like column names.",
            ("header_row", line, "if it is the header"),
            ("header_row", 0, "if there is none"),
        )
    if len(below) < 3 or next_row == header:
        return
    second = int(below.lines[0])
    if words and not (
        _are_numeric(words).any() or any(looks_like_dates(pd.Series([word])) for word in words)
    ):
        raise UnclearTable(
            f"Line {second} ({_quoted(next_row)}) has words where the rows below have numbers.",
            ("header_row", second, "if it is the header"),
            ("skip_lines", [second], "if it gives units"),
            ("header_row", line, "if it is a row"),
        )


def _counts_up(names: list[str]) -> bool:
    "Whether these are 0, 1, 2... or a run of years, which people do use as names."
    start = int(names[0]) if re.fullmatch(r"0|(19|20)\d\d", names[0]) else None
    return (
        start is not None
        and len(names) > 2
        and names == [str(start + n) for n in range(len(names))]
    )


_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum|average|mean)\b.{0,12}")


def _check_footer(rows: Cells) -> None:
    "A total that was taken for a row would be the largest row in the table."
    if len(rows) < 3 or len(rows.columns) < 2:
        return
    first = max(0, len(rows) - 50)
    after_blanks = first + 1 + np.flatnonzero(np.diff(rows.lines[first:]) > 1)
    set_apart = after_blanks[0] if len(after_blanks) == 1 else len(rows)

    def is_odd(position: int) -> bool:
        (place, label), *others = [pair for pair in enumerate(rows.row(position)) if pair[1]]
        column = rows.columns[place]
        if _TOTAL.fullmatch(label) and pc.sum(pc.equal(column, label)).as_py() == 1:
            return True
        if others or _are_numeric([label])[0]:
            return False
        is_short = rows.widths[position] < np.median(rows.widths)
        return bool(is_short or position >= set_apart or _numeric_columns([column[first:]]))

    if odd := list(itertools.takewhile(is_odd, range(len(rows) - 1, first, -1))):
        raise UnclearTable(
            f"Line {rows.lines[odd[-1]]} ({_quoted(rows.row(odd[-1]))}) looks like a total or a "
            "note.",
            ("footer_rows", len(odd), "to end the table above it"),
            ("footer_rows", 0, "if it is a row"),
        )


def _subtotals(labels: pa.Array, lines: NDArray[np.int64]) -> list[tuple[int, str]]:
    if not len(positions := rows_ending_in(labels, b"lL:")):
        return []
    suspects = labels.take(positions).dictionary_encode()
    is_total = matches(suspects.dictionary, "(?i:(.* |sub-?)?total:?)")
    positions = positions[is_total[suspects.indices.to_numpy()]][:20]
    return list(zip(lines[positions].tolist(), labels.take(positions).to_pylist(), strict=True))


def _warn_of_subtotals(labels: list[tuple[int, str]]) -> None:
    "`Total` in the body may be a true level, as it is in official statistics, so we only warn."
    if labels:
        warnings.warn(
            f"Line {labels[0][0]} ({labels[0][1]!r}) may be a subtotal, and is read as a row. "
            f"Pass skip_lines={[line for line, _ in labels]} to leave such lines out.",
            stacklevel=4,
        )


def _check_widths(rows: Cells, usual: int, names: list[str], ragged: bool) -> None:
    "A line with a cell too many or too few has its later cells in the wrong columns."
    n_named = max(place for place, name in enumerate(names) if name) + 1
    # Every line may end with a spare separator, but if only one does, that is probably an error.
    too_long = rows.widths > max(usual, len(names))
    for spare in rows.columns[len(names) :]:
        too_long |= _is_filled(spare)
    for wrong, advice in [(too_long, "long"), (rows.widths < (0 if ragged else n_named), "short")]:
        if wrong.any():
            line, width = rows.lines[wrong.argmax()], rows.widths[wrong.argmax()]
            cause = f"Line {line} has {width} cells, and the header has {len(names)}."
            if advice == "short":
                raise UnclearTable(cause, ("ragged", True, "if the cells it lacks are the last"))
            raise UnclearTable(f"{cause} Put any cell that holds the separator in quotation marks.")


def _name_columns(names: list[str], rows: Cells, known: Collection[str]) -> dict[int, str]:
    "A distinct name for each of the grid's columns that is in use."
    named: dict[int, str] = {}
    taken, seen = set(names), set()
    for place, name in enumerate(names):
        default = f"column_{place + 1}"
        if name and name not in seen:
            named[place] = name
            seen.add(name)
        elif name or default in known or _is_filled(rows.columns[place]).any():
            named[place] = unused_name(name or default, taken)
            taken.add(named[place])
    return named


def _header(cells: Cells, header_row: int | None, known: Collection[str]) -> tuple[int, list[str]]:
    "The header's line and its names. A line with all the `known` names is the header."
    if header_row == 0:
        return 0, [f"column_{place + 1}" for place in range(cells.usual_widths()[-1])]
    if header_row is None:
        top = cells[:100]
        with_known = (n for n in range(len(top)) if known and set(known) <= set(top.row(n)))
        if (position := next(with_known, None)) is None:
            position = _find_header(top, cells.usual_widths()[-1])
            _check_header(top, position)
    elif header_row in cells.lines:
        position = int(cells.lines.searchsorted(header_row))
    else:
        raise UnclearTable(
            f"Line {header_row} is empty, so it cannot be the header. Lines count from 1."
        )
    return int(cells.lines[position]), cells.row(position)[: cells.widths[position]]


class Layout:
    "Where a file's table is. It is found in the `first` grid, and holds for any later ones."

    def __init__(
        self,
        first: Grid,
        header_row: int | None,
        footer_rows: int | None,
        ragged: bool,
        known: Collection[str],
    ) -> None:
        self._line, self._names = _header(first.cells, header_row, known)
        self._footer_rows, self._ragged, self._known = footer_rows, ragged, known
        self._usual_width = 0
        self._subtotals: list[tuple[int, str]] = []

    def _rows(self, grid: Grid) -> Cells:
        names = self._names
        rows = grid.cells[int(grid.cells.lines.searchsorted(self._line + 1)) :].padded(len(names))
        # Files that were joined end to end repeat their header.
        if self._line and len(names) > 1:
            suspects = pc.indices_nonzero(
                pc.equal(concatenated(rows.columns[1]), names[1])
            ).to_pylist()
            rows = rows.without([n for n in suspects if rows.row(n)[: len(names)] == names])
        if grid.is_last and self._footer_rows:
            rows = rows[: max(0, len(rows) - self._footer_rows)]
        if not len(rows):
            raise UnclearTable(f"It has no rows under the header on line {self._line}.")
        return rows

    def columns(self, grid: Grid, wanted: Collection[str] = ()) -> dict[int, TextColumn]:
        "The grid's columns of text, by place. One without a name or cells must be `wanted`."
        rows = self._rows(grid)
        if grid.is_last and self._footer_rows is None:
            _check_footer(rows)
        self._usual_width = self._usual_width or rows.usual_widths()[0]
        _check_widths(rows, self._usual_width, self._names, self._ragged)
        labels = concatenated(rows.columns[0])[: len(rows) - grid.is_last]
        self._subtotals = [*self._subtotals, *_subtotals(labels, rows.lines)][:20]
        if grid.is_last:
            _warn_of_subtotals(self._subtotals)
        columns = {}
        for place, name in _name_columns(self._names, rows, {*self._known, *wanted}).items():
            is_numeric = None if grid.is_numeric is None else grid.is_numeric[rows.lines - 1, place]
            cells = rows.columns[place]
            columns[place] = TextColumn(name, cells, rows.lines, grid.sep, is_numeric, grid.epoch)
        return columns
