"Infer each column's type and format from its cells. A file that fits two readings is refused."

import re
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rfcourse._io.cell_bytes import split
from rfcourse._io.columns import (
    Options,
    TextColumn,
    Values,
    convert,
    is_missing_word,
    present_numbers,
)
from rfcourse._io.numbers import (
    all_match,
    ambiguous,
    are_codes,
    fitting_marks,
    matches,
    merged_pair,
    unknown_mark,
)
from rfcourse._io.plain_numbers import PlainNumbers
from rfcourse._io.serial_dates import (
    CLOCK,
    DURATION,
    warn_if_numbers_are_dates,
    warn_if_text_is_dates,
)
from rfcourse.fast.threads import all_in_threads
from rfcourse.prep._dates import looks_like_dates
from rfcourse.prep._errors import UnclearTable
from rfcourse.prep._formats import ColumnFormat

_ROWS_FOR_THREADS = 5_000  # On shorter columns, the threads mostly wait for Python's lock.


@dataclass(frozen=True)
class _Survey:
    """A column's `kind`, the words such as n/a that it has, and the decimal `mark` that it proves.

    Text has `levels`, of which `is_number` marks some. `two_marks` are a cell that needs a decimal
    point and one that needs a comma.
    """

    kind: str
    missing_words: tuple[str, ...] = ()
    mark: str | None = None
    levels: pa.Array | None = None
    is_number: NDArray[np.bool_] | None = None
    two_marks: tuple[str, ...] = ()


def _plain_survey(plain: PlainNumbers, missing: tuple[str, ...]) -> _Survey:
    words = tuple(cell for cell in plain.words if cell not in ("", "#N/A", *missing))
    # With a decimal comma, 1.250 would be a number too. Spreadsheets write 1.0 in any language.
    either = r"-?(\d+(\.0?)?|[1-9]\d?\d?\.\d\d\d)([eE][+-]?\d+)?"
    is_proof = plain.numbers.dtype == float and not all_match(plain.cells, either)
    return _Survey("number", words, "." if is_proof else None)


def _survey(column: TextColumn, missing: tuple[str, ...]) -> _Survey:
    "It neither warns nor raises, so that threads can survey the columns in any order."
    if plain := column.prepared().plain(missing):
        return _plain_survey(plain, missing)
    cells = column.present(missing, "text")
    missing_words, values = split(cells, is_missing_word(cells))
    words = tuple(missing_words.to_pylist())
    if len(values) == 0:
        return _Survey("text" if len(cells) else "empty")
    if all_match(values, "(?i:true|false)"):
        return _Survey("boolean", words)
    if all_match(values, CLOCK) or all_match(values, DURATION):
        return _Survey("duration", words)
    fits = fitting_marks(values)
    point, comma = fits["."], fits[","]
    if not (is_number := point | comma).all():
        first = values[:200].to_pylist()
        if re.search(r"\d\d", " ".join(first)) and looks_like_dates(pd.Series(first)):
            return _Survey("date", words)
        return _Survey("text", levels=values, is_number=is_number)
    if are_codes(values, has_missing=len(values) < len(column.distinct)):
        return _Survey("text")
    if not (point.all() or comma.all()):
        two_marks = values[comma.argmin()].as_py(), values[point.argmin()].as_py()
        return _Survey("number", two_marks=two_marks)
    return _Survey("number", words, "," if not point.all() else "." if not comma.all() else None)


def _check_survey(column: TextColumn, survey: _Survey) -> None:
    if survey.two_marks:
        raise UnclearTable(
            f"Column {column.name!r} has a decimal point in {survey.two_marks[0]!r} and "
            f"a decimal comma in {survey.two_marks[1]!r}. Write its numbers one way.",
            ("text", [column.name], "if they are not numbers"),
        )
    if survey.is_number is not None:
        _check_words_among_numbers(column, *split(survey.levels, survey.is_number))
        _warn_of_similar_levels(column.name, survey.levels)
        warn_if_text_is_dates(survey.levels, column.name)


def _check_words_among_numbers(column: TextColumn, numbers: pa.Array, words: pa.Array) -> None:
    "A word among the numbers must not silently turn them all into levels."
    name = column.name
    may_have_units = len(words) > 20 and all_match(words, r"-?[\d.,]+ ?[^\d ]{1,8}")
    if may_have_units and matches(words, r"-?[\d.,]+ ?[\pL°²³/]{1,8}").all():
        message = f"Column {name!r} has units, as in {words[0].as_py()!r}, so it is read as text."
        return warnings.warn(f"{message} Remove them if it should be numbers.", stacklevel=2)
    may_be_most = len(numbers) and len(column.cells) > 2 * len(words)
    n_numbers = column.count(numbers) if may_be_most else 0
    if n_numbers <= len(words):
        return
    n_words = column.count(words)
    if len(numbers) <= len(words) and n_numbers <= n_words:
        return
    examples = words[:3].to_pylist()
    problem = UnclearTable(
        f"Column {name!r} holds numbers, but {column.where(examples[0])}.",
        ("missing", examples, "to read a missing value instead"),
        ("text", [name], "to keep the column as text"),
    )
    if len(numbers) >= 10 * len(words) or n_numbers >= 20 * n_words:
        raise problem
    warnings.warn(f"{problem.cause} The whole column is read as text.", stacklevel=2)


def _warn_of_similar_levels(name: str, levels: pa.Array) -> None:
    "`Small` beside `SMALL` is probably a typing error, but only the table's owner can know."
    first: dict[str, str] = {}
    for level in levels.to_pylist() if len(levels) <= 1000 else []:
        other = first.setdefault(level.casefold().rstrip("."), level)
        if other != level and len(level) > 2:
            message = f"Column {name!r} has both {other!r} and {level!r}, which stay two levels."
            return warnings.warn(message, stacklevel=2)


def _shared_mark(proven: set[str], sep: str | None) -> str | None:
    """The decimal mark that one column may take from the others.

    The separator must agree, for "1,2" may be a list and 1.2 a version. Spreadsheets write
    semicolons where the decimal mark is a comma.
    """
    usual = "," if sep == ";" else "."
    return usual if proven == {usual} else None


def _number_format(
    column: TextColumn, form: ColumnFormat, proven: set[str], is_date: bool
) -> ColumnFormat:
    "The format of a column of numbers, or of text if they are better kept as text."
    plain = column.plain(form.missing)
    cells = plain.cells if plain else column.present(form.missing, "number")
    is_plain_integer = plain is not None and plain.numbers.dtype == np.int64
    if form.decimal is None and not is_plain_integer:
        doubtful = ambiguous(cells)
        written = column.written(doubtful)
        if len(written) and (column.sep != "," or proven == {","} or "," in written[0].as_py()):
            raise unknown_mark(written[:1], column.name)
        form = replace(form, decimal="." if len(doubtful) else None)
    if form.decimal == "." and len(column.written(cells)) == 0:
        form = replace(form, decimal=None)  # A workbook's own numbers show no convention.
    if is_date:
        return replace(form, kind="serial date")
    mark = form.decimal or "."
    if plain and (mark == "." or is_plain_integer):
        numbers = plain.numbers
    else:
        cells, numbers = present_numbers(column, form)
    if not is_plain_integer and (pair := merged_pair(cells, numbers, mark)):
        is_text = pc.is_in(cells, column.written(cells)).to_numpy(zero_copy_only=False)
        if column.is_numeric is not None and merged_pair(
            cells.filter(is_text), numbers[is_text], mark
        ):
            return ColumnFormat("text", form.missing)
        warnings.warn(
            f"Column {column.name!r} has both {pair[0]!r} and {pair[1]!r}, which are read as one "
            f"number. Pass text={[column.name]} if they are different codes.",
            stacklevel=5,
        )
    warn_if_numbers_are_dates(numbers, column.name, column.epoch)
    return form


def infer_types(
    columns: list[TextColumn], options: Options
) -> tuple[dict[str, Values], dict[str, ColumnFormat]]:
    "Each column's values in the type that its cells spell, and its format."
    missing, is_long = options.missing, len(columns[0].cells) >= _ROWS_FOR_THREADS
    # Every column is surveyed first, because 1,250 alone is ambiguous and the others may tell.
    surveyed = [column for column in columns if column.name not in options.text]
    # The largest go first, so that the threads end together.
    by_size = sorted(surveyed, key=lambda column: -column.cells.get_total_buffer_size())
    n_threads = pa.cpu_count() if is_long else 1
    surveys = dict(all_in_threads(lambda c: (c.name, _survey(c, missing)), by_size, n_threads))
    for column in surveyed:
        _check_survey(column, surveys[column.name])
    proven = {
        mark
        for column in columns
        if column.name in surveys and (mark := surveys[column.name].mark)
        if column.is_numeric is None or not column.is_numeric.any()
    }
    # A file without empty cells that writes NA among its numbers means the same by it in its text.
    words = {w for survey in surveys.values() for w in survey.missing_words if w.lower() != "none"}
    if words and any(column.cells.index("").as_py() >= 0 for column in columns):
        words = set()

    values: dict[str, Values] = {}
    formats = {}
    for column in columns:
        name, survey = column.name, surveys.get(column.name, _Survey("verbatim"))
        form = ColumnFormat(survey.kind, missing)
        if survey.kind == "number":
            mark = survey.mark or options.decimal or _shared_mark(proven, column.sep)
            column = column.with_mark(mark)
            form = replace(form, decimal=mark)
            form = _number_format(column, form, proven, is_date=name in options.dates)
        elif survey.kind == "date" or (name in options.dates and name in surveys):
            form = replace(form, kind="date", dayfirst=options.dayfirst)
        elif survey.kind == "text":
            form = replace(form, missing=(*missing, *sorted(words)))
        if form.kind == "empty":
            values[name] = np.full(len(column.cells), np.nan)
        else:
            values[name], formats[name] = convert(column, form)
    return values, formats
