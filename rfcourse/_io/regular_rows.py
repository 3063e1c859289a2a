"Lines that Arrow and the csv module would read alike. Arrow is ten times as fast."

import codecs
import csv
import itertools
import re
from collections import deque
from collections.abc import Collection, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from rfcourse._io.cell_bytes import CellBytes, concatenated, new_mask, rows_ending_in
from rfcourse._io.grid import RULE, Cells, Row, normalise, nothing_to_read
from rfcourse.fast.threads import all_in_threads

_MOST_COLUMNS = 20_000  # Arrow takes about 8 kB for each, before it finds that a line is wrong.
_BATCH_BYTES, _MOST_BATCH_BYTES, _BYTES_A_COLUMN = 1_000_000, 10_000_000, 6_000
_MOST_EXTRA_BYTES = 4_000_000  # for a batch to reach the end of a cell of several lines
_MOST_THREADS = 8  # They decode the text one at a time, so more would only wait.
_QUOTE, _NEWLINE, _SPACE = b'"\n '


def _is_byte(lines: bytes, byte: int) -> NDArray[np.bool_]:
    return np.equal(np.frombuffer(lines, np.uint8), byte, out=new_mask(len(lines)))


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


class _Rows(NamedTuple):
    "A batch's cleaned cells, the line on which each row ends, and the positions of blank rows."

    table: pa.Table
    last_lines: NDArray[np.int64]
    blank: NDArray[np.int64]


def _read_batch(lines: bytes, sep: str, width: int) -> _Rows | None:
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
    return _Rows(table, last_lines, _blank_rows(table.columns))


def _batch_size_and_threads(n_bytes: int, width: int) -> tuple[int, int]:
    "For a file of this size. Each thread gets as many batches as the others."
    # Arrow pays for each column of each batch, so a wide table gets longer ones.
    usual = min(max(_BATCH_BYTES, _BYTES_A_COLUMN * width), _MOST_BATCH_BYTES)
    n_threads = min(pa.cpu_count(), _MOST_THREADS, 1 + n_bytes // usual)
    n_batches = n_threads * max(1, round(n_bytes / (usual * n_threads)))
    return 1 + n_bytes // n_batches if n_threads > 1 else usual, n_threads


def _batches(blocks: Iterator[str], size: int) -> Generator[bytes, None, None]:
    "The blocks joined to about this size, or more if one stops inside a cell of several lines."
    batch, n_bytes, n_quotes = [], 0, 0
    for block in map(str.encode, blocks):
        batch.append(block)
        n_bytes += len(block)
        if _QUOTE in block:
            n_quotes += int(np.count_nonzero(_is_byte(block, _QUOTE)))
        if n_bytes >= size + _MOST_EXTRA_BYTES * (n_quotes % 2):
            yield b"".join(batch)
            batch, n_bytes, n_quotes = [], 0, 0
    if n_bytes:
        yield b"".join(batch)


@dataclass
class _Batch:
    "Some `lines`, and their `rows` once a thread has found that they are regular."

    lines: bytes
    rows: _Rows | None = None


class RegularRows:
    "The first rows of a file, while they have the same width and proper quoting."

    def __init__(
        self, first_line: str, sep: str, skip_lines: Collection[int], n_bytes: int
    ) -> None:
        self._sep, self._skip_lines, self._n_bytes = sep, skip_lines, n_bytes
        self._started: deque[_Batch] = deque()
        self._tables: list[pa.Table] = []
        self._lines = [np.arange(0)]  # The lines on which the rows start, in pieces.
        self._blank: list[int] = []
        self.n_lines = self._n_rows = self._width = 0
        if sep in ",;\t|" and first_line.count(sep) < _MOST_COLUMNS:
            with suppress(csv.Error):
                self._width = len(next(csv.reader([first_line], delimiter=sep)))

    def add(self, blocks: Iterator[str]) -> list[str]:
        "Read blocks of lines while they are regular. Returns any that it took but did not read."
        if not self._width:
            return list(itertools.islice(blocks, 1))
        size, n_threads = _batch_size_and_threads(self._n_bytes, self._width)
        batches, lock = _batches(blocks, size), Lock()

        def next_batch() -> _Batch | None:
            with lock:
                self._append_finished()
                if not (lines := next(batches, b"")):
                    return None
                self._started.append(batch := _Batch(lines))
                return batch

        def read_batches(_: int) -> None:
            "Each thread decodes its own lines. A thread that only decoded would keep Python's lock."
            try:
                while batch := next_batch():
                    batch.rows = _read_batch(batch.lines, self._sep, self._width)
                    if batch.rows is None:
                        return
            finally:
                with lock:
                    batches.close()  # Then the other threads stop too.

        all_in_threads(read_batches, range(n_threads), n_threads)
        self._append_finished()
        return [batch.lines.decode() for batch in self._started]

    def _append_finished(self) -> None:
        while self._started and (rows := self._started[0].rows):
            self._started.popleft()
            self._tables.append(rows.table)
            self._lines += [np.array([self.n_lines + 1]), rows.last_lines[:-1] + (self.n_lines + 1)]
            self._blank += (rows.blank + self._n_rows).tolist()
            self._n_rows += len(rows.table)
            self.n_lines += int(rows.last_lines[-1])

    def rows(self) -> Iterator[Row]:
        "The rows so far, one at a time."
        blocks = (
            zip(*(column.to_pylist() for column in table.columns), strict=True)
            for table in self._tables
        )
        rows = (list(row) for block in blocks for row in block)
        return zip(np.concatenate(self._lines).tolist(), rows, strict=True)

    def cells(self) -> Cells:
        "As `collect_rows` gives them for the `filled_rows`."
        columns = pa.concat_tables(self._tables).columns
        lines = np.concatenate(self._lines)
        skipped = np.flatnonzero(np.isin(lines, list(self._skip_lines)))
        cells = Cells(columns, lines, np.broadcast_to(self._width, len(lines)))
        cells = cells.without([*self._blank, *skipped])
        if not len(cells):
            raise nothing_to_read(self._skip_lines)
        return cells
