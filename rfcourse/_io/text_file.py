"The rows of a CSV or TSV file, which may be gzipped: all at once, or a chunk at a time."

import csv
import gzip
import io
import itertools
import os
import re
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rfcourse._io.columns import TextColumn
from rfcourse._io.dialect import HEAD, has_row_names, quotes_all_text, separator
from rfcourse._io.grid import Cells, Grid, Row, collect_rows, filled_rows, normalise, overlong
from rfcourse._io.read_batch import unpadded
from rfcourse._io.regular_rows import RegularRows
from rfcourse.prep._errors import UnclearTable

# A chunk ends at this many rows, or at about this many bytes of Python strings.
CHUNK_ROWS, _CHUNK_BYTES, _BYTES_PER_CELL = 50_000, 40_000_000, 60
_OTHER_ENCODINGS = [
    ("encoding", "cp1252", "for a CSV file from Excel on Windows"),
    ("encoding", "utf-16", "for its Unicode Text"),
]


def _blocks(file: io.BufferedReader, encoding: str) -> Iterator[str]:
    "The file's whole lines with their own endings, some thousands at a time."
    source = gzip.GzipFile(fileobj=file) if file.name.lower().endswith(".gz") else file
    try:
        with io.TextIOWrapper(source, encoding, newline="") as text:
            while block := text.read(2 * HEAD) + text.readline():
                if "\0" in block:
                    raise UnicodeError("it holds zero bytes")
                yield block
    except (UnicodeError, LookupError) as error:
        why = re.sub(r" in position [\d-]+", "", str(error))  # It counts from the block's start.
        raise UnclearTable(f"It is not {encoding} text ({why}).", *_OTHER_ENCODINGS) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnclearTable(f"It cannot be unpacked ({error}).") from None


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _numbered_rows(lines: Iterable[str], sep: str, first: int = 1) -> Iterator[Row]:
    "pandas would pad a short line silently, and forget its number. The csv module does neither."
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True)
    line = first
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + first
    except csv.Error as error:
        if "field limit" in str(error):
            raise UnclearTable(
                f"A cell on line {line} runs past {csv.field_size_limit():,} characters. Close its "
                "quotation mark if that is open, or else save the table as Parquet."
            ) from None
        raise UnclearTable(
            f"A quotation mark on line {line} is not closed at the end of its cell ({error}). "
            'Put the whole cell in quotation marks, and write any inside it twice: "".'
        ) from None


@dataclass(frozen=True)
class TypedLines:
    "Some of a file's `lines` as they are written, from the line with the number `first` on."

    lines: list[str]
    first: int
    sep: str

    def cells(self, column: TextColumn, place: int) -> list[str]:
        "A column's cells, with their own spaces, accents and line breaks again."
        # Spaces before an opening quote are not part of a cell.
        padded = re.compile(rf'(?:^|{re.escape(self.sep)}) +"')
        starts = (column.lines - self.first).tolist()
        cells = column.cells.to_pylist()
        for row, (start, stop) in enumerate(itertools.pairwise([*starts, len(self.lines)])):
            lines = self.lines[start:stop]
            text = "".join(lines).rstrip("\r\n")
            if " " in text or not (text.isascii() and text.isprintable()):
                skips = self.sep == " " or bool(padded.search(text))
                typed = next(csv.reader(lines, delimiter=self.sep, skipinitialspace=skips))
                cell = typed[place] if place < len(typed) else ""
                if normalise(_with_newlines(cell)).strip() == cells[row]:
                    cells[row] = cell
        return cells


class TextFile:
    "An open file, to be read once: as one `grid`, or in `chunks`."

    def __init__(
        self, file: io.BufferedReader, encoding: str, sep: str | None, skip_lines: Collection[int]
    ) -> None:
        blocks, self._n_bytes = _blocks(file, encoding), os.fstat(file.fileno()).st_size
        head = next(blocks, "").removeprefix("\ufeff")
        if hint := re.match(
            r'"?sep=([^\r\n])"?(\r\n?|\n)', head
        ):  # A line that is meant for Excel.
            sep, head = sep or hint[1], f"\n{head[hint.end() :]}"
        text = _with_newlines(head)
        tabs_likely = ".tsv" in Path(file.name).name.lower()
        self._sep = "\t" if sep == r"\t" else sep or separator(text, tabs_likely)
        if len(self._sep) != 1:
            raise UnclearTable(f"The separator should be one character, and {self._sep!r} is not.")
        text = unpadded(text, self._sep)
        self._na_is_missing = quotes_all_text(text)
        if self._na_is_missing and has_row_names(text, self._sep):
            head = f'""{self._sep}{head}'
        self._first_line = unpadded(_with_newlines(head).partition("\n")[0], self._sep)
        self._blocks, self._skip_lines = itertools.chain([head], blocks), skip_lines

    def _text(self, block: str) -> str:
        text = _with_newlines(block)
        self._na_is_missing = self._na_is_missing and '"NA"' not in text
        return text

    def _lines(self, blocks: Iterable[str], number: int) -> Iterator[str]:
        "The cleaned lines. One with millions of cells is refused before they are all made."
        for block in blocks:
            for line in io.StringIO(unpadded(self._text(block), self._sep)):
                number += 1
                if len(line) > 1_000_000 and number in self._skip_lines:
                    line = "\n"
                if len(line) > 1_000_000 and line.count(self._sep) > 1_000_000:
                    raise overlong(number, "over a million cells")
                yield normalise(line)

    def _rows(self, blocks: Iterable[str]) -> Iterator[Row]:
        return filled_rows(_numbered_rows(self._lines(blocks, 0), self._sep), self._skip_lines)

    def _cells(self) -> Cells:
        "Arrow reads until a line is irregular, and the csv module reads from that batch on."
        regular = RegularRows(self._first_line, self._sep, self._skip_lines, self._n_bytes)
        if not (left := regular.add(map(self._text, self._blocks))) and regular.n_lines:
            return regular.cells()
        lines = self._lines(itertools.chain(left, self._blocks), regular.n_lines)
        rows = _numbered_rows(lines, self._sep, regular.n_lines + 1)
        return collect_rows(filled_rows(itertools.chain(regular.rows(), rows), self._skip_lines))

    def grid(self) -> Grid:
        "All the rows."
        cells = self._cells()
        return Grid(cells, self._sep, missing=("NA",) if self._na_is_missing else ())

    def chunks(self, min_rows: int) -> Iterator[tuple[Grid, TypedLines]]:
        "The rows in chunks, each of `min_rows` or more unless it is the only one."
        typed: list[str] = []

        def remembered() -> Iterator[str]:
            for block in self._blocks:
                typed.extend(io.StringIO(block, newline=""))
                yield block

        rows, first = self._rows(remembered()), 1
        chunk: list[Row] = []
        n_bytes = 0
        while more := list(itertools.islice(rows, min_rows)):
            if len(more) == min_rows and (len(chunk) >= CHUNK_ROWS or n_bytes > _CHUNK_BYTES):
                n_lines = more[0][0] - first
                grid = Grid(collect_rows(iter(chunk)), self._sep, is_last=False)
                yield grid, TypedLines(typed[:n_lines], first, self._sep)
                del typed[:n_lines]
                chunk, n_bytes, first = [], 0, first + n_lines
            chunk += more
            n_bytes += sum(map(len, typed[more[0][0] - first : more[-1][0] - first + 1]))
            n_bytes += _BYTES_PER_CELL * sum(len(cells) for _, cells in more)
        yield Grid(collect_rows(iter(chunk)), self._sep), TypedLines(typed, first, self._sep)
