"Share a file's lines among threads, in batches, for as long as Arrow can read them."

import csv
import itertools
from collections import deque
from collections.abc import Collection, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.csv

from rfcourse._io.grid import Cells, Row, nothing_to_read
from rfcourse._io.read_batch import BatchRows, count_quotes, read_batch
from rfcourse.fast.threads import all_in_threads

_MOST_COLUMNS = 20_000  # Arrow takes about 8 kB for each, before it finds that a line is wrong.
_BATCH_BYTES, _MOST_BATCH_BYTES, _BYTES_A_COLUMN = 1_000_000, 10_000_000, 6_000
_MOST_EXTRA_BYTES = 4_000_000  # for a batch to reach the end of a cell of several lines
_MOST_THREADS = 8  # They decode the text one at a time, so more would only wait.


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
        n_quotes += count_quotes(block)
        if n_bytes >= size + _MOST_EXTRA_BYTES * (n_quotes % 2):
            yield b"".join(batch)
            batch, n_bytes, n_quotes = [], 0, 0
    if n_bytes:
        yield b"".join(batch)


@dataclass
class _Batch:
    "Some `lines`, and their `rows` once a thread has found that they are regular."

    lines: bytes
    rows: BatchRows | None = None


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
                    batch.rows = read_batch(batch.lines, self._sep, self._width)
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
