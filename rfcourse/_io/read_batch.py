"Read a batch of lines with Arrow, if it would read them as the slower csv module does."

import codecs
import csv
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from rfcourse._io.cell_bytes import CellBytes, concatenated, new_mask, rows_ending_in
from rfcourse._io.grid import RULE, normalise

_QUOTE, _NEWLINE, _SPACE = b'"\n '


def _is_byte(lines: bytes, byte: int) -> NDArray[np.bool_]:
    return np.equal(np.frombuffer(lines, np.uint8), byte, out=new_mask(len(lines)))


def count_quotes(lines: bytes) -> int:
    "How many quotation marks these lines have."
    return int(np.count_nonzero(_is_byte(lines, _QUOTE))) if _QUOTE in lines else 0


def _proper_quotes(lines: bytes, sep: str) -> NDArray[np.int64] | None:
    """Where the quotation marks are, if every odd one opens a cell and every even one ends a cell.

    A doubled mark counts as both. These are the only uses of the marks on which parsers agree.
    """
    if _QUOTE not in lines:
        return np.arange(0)
    data = np.frombuffer(lines, np.uint8)
    quotes = np.flatnonzero(_is_byte(lines, _QUOTE))
    # Before the first byte, NumPy finds the last, which ends a line too.
    outside = np.concatenate([data[quotes[::2] - 1], data[quotes[1::2] + 1]])
    is_misplaced = (outside != ord(sep)) & (outside != _NEWLINE) & (outside != _QUOTE)
    return None if len(quotes) % 2 or is_misplaced.any() else quotes


def _last_lines(lines: bytes, quotes: NDArray[np.int64], n_rows: int) -> NDArray[np.int64]:
    "The line on which each row ends, counted from 1. Only a quoted cell can hold a line break."
    if len(quotes):
        is_newline = _is_byte(lines, _NEWLINE)
        if np.count_nonzero(is_newline) > n_rows:
            return 1 + np.flatnonzero(quotes.searchsorted(np.flatnonzero(is_newline)) % 2 == 0)
    return np.arange(1, n_rows + 1)


def _may_need_normalising(data: NDArray[np.int8]) -> NDArray[np.int64]:
    "Where the characters outside ASCII start, except the Latin letters from U+00C0 to U+02FF."
    places = np.flatnonzero(data.view(np.uint8) >= 0xC2)
    first_bytes = data.view(np.uint8)[places]
    return places[(first_bytes == 0xC2) | (first_bytes >= 0xCC)]


def _n_special(data: NDArray[np.int8]) -> int:
    "How many bytes are spaces or control characters, or negative, as all outside ASCII are."
    return int(np.count_nonzero(np.less_equal(data, _SPACE, out=new_mask(len(data)))))


def _starts_like_number(cells: pa.Array) -> bool:
    return (cells.buffers()[2] or b"0")[0] <= ord("9")


def _cleaned_table(table: pa.Table, n_special: int) -> pa.Table:
    "Only a column with special bytes can need cleaning, and there are at most `n_special`."
    columns = list(map(concatenated, table.columns))
    for place in sorted(range(len(columns)), key=lambda n: _starts_like_number(columns[n])):
        if not n_special:
            break
        if n_found := _n_special((text := CellBytes(columns[place])).data):
            columns[place], n_special = _cleaned(columns[place], text), n_special - n_found
    return pa.Table.from_arrays(columns, schema=table.schema)


def _cleaned(cells: pa.Array, text: CellBytes) -> pa.Array:
    "The cells normalised and stripped."
    # Less one and unsigned, so that the 0 of an empty cell is not below a space.
    ends = np.minimum(text.at(text.starts).view(np.uint8) - 1, text.last().view(np.uint8) - 1)
    is_suspect = ends < _SPACE
    if text.data.min() < 0:
        is_suspect[text.rows_with(_may_need_normalising(text.data))] = True
    if not is_suspect.any():
        return cells
    suspects = cells.filter(is_suspect).dictionary_encode()
    clean = [normalise(cell).strip() for cell in suspects.dictionary.to_pylist()]
    if (replacements := pa.array(clean, cells.type)) == suspects.dictionary:
        return cells
    places = np.arange(len(cells))
    places[is_suspect] = len(cells) + suspects.indices.to_numpy()
    return pa.concat_arrays([cells, replacements]).take(places)


def _blank_rows(columns: list[pa.ChunkedArray]) -> NDArray[np.int64]:
    "The positions of the rows that are empty or ruled."
    blank = rows_ending_in(columns[0], f"\0{RULE}".encode())
    for column in columns:
        if len(blank):
            blank = blank[pc.binary_length(pc.ascii_trim(column.take(blank), RULE)).to_numpy() == 0]
    return blank


def _has_long_line(lines: bytes) -> bool:
    "If it has none, only a cell of several lines can be overlong."
    step = csv.field_size_limit() // 2
    return any(lines.find(_NEWLINE, n, n + step) < 0 for n in range(0, len(lines), step))


def _has_overlong_cell(table: pa.Table) -> bool:
    "The csv module refuses such a cell, with the number of its line."
    cells = pa.chunked_array([part for column in table.columns for part in column.chunks])
    return pc.max(pc.binary_length(cells)).as_py() > csv.field_size_limit()


def _widest_row(lines: bytes, sep: str) -> int:
    "The most cells in a row."
    data = np.frombuffer(lines, np.uint8)
    marks = data[(data == ord(sep)) | (data == _NEWLINE) | (data == _QUOTE)]
    cell_ends = marks[(marks != _QUOTE) & ~np.logical_xor.accumulate(marks == _QUOTE)]
    return int(np.diff(np.flatnonzero(cell_ends == _NEWLINE), prepend=-1).max())


def _parse(lines: bytes, sep: str, width: int) -> pa.Table | None:
    "The lines as a table of text, if every row has this width."
    # Before version 20, Arrow can write past its memory when a row has too many cells (GH-45497).
    if pa.cpp_version_info.major < 20 and _widest_row(lines, sep) > width:
        return None
    names = [str(place) for place in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.py_buffer(lines),
            # Arrow never has to find where a row starts, since all the lines are one block.
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(lines), column_names=names),
            pyarrow.csv.ParseOptions(delimiter=sep, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False, null_values=[]
            ),
        )
    except pa.ArrowInvalid:
        return None


def unpadded(text: str, sep: str) -> str:
    "Spaces that line the columns up would otherwise count as text after a closing quote."
    if sep == " " or '"' not in text or '" ' not in text:
        return text
    return re.sub(rf'"(?<!"") +(?={re.escape(sep)}|\n|\Z)', '"', text)


class BatchRows(NamedTuple):
    "A batch's cleaned cells, the line on which each row ends, and the positions of blank rows."

    table: pa.Table
    last_lines: NDArray[np.int64]
    blank: NDArray[np.int64]


def read_batch(lines: bytes, sep: str, width: int) -> BatchRows | None:
    "The rows on these lines, if all are regular."
    # Arrow would drop a byte order mark, and it counts a block's bytes in 32 bits.
    if lines.startswith(codecs.BOM_UTF8) or len(lines) >= 2**30:
        return None
    if not lines.endswith(b"\n"):
        lines += b"\n"
    if (quotes := _proper_quotes(lines, sep)) is None:
        quotes = _proper_quotes(lines := unpadded(lines.decode(), sep).encode(), sep)
    if quotes is None or (table := _parse(lines, sep, width)) is None:
        return None
    last_lines = _last_lines(lines, quotes, len(table))
    if (last_lines[-1] > len(table) or _has_long_line(lines)) and _has_overlong_cell(table):
        return None
    # Each row ends in a line break, which is special but in no cell.
    if n_special := _n_special(np.frombuffer(lines, np.int8)) - len(table):
        table = _cleaned_table(table, n_special)
    return BatchRows(table, last_lines, _blank_rows(table.columns))
