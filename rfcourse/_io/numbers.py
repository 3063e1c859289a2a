"Numbers as people write them: 1.250,5 or $1,250.50 or (97.25) or 7%."

import re
import string

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rfcourse._io.cell_bytes import CellBytes, concatenated
from rfcourse.prep._errors import UnclearTable

_UNIT = r"(?:US|R|A|C)?\$|[€£¥￥₹₩₽%]|USD|EUR|GBP|CHF|JPY|INR|AUD|CAD|kr\.?|zł"
_GROUPING = {".": "[,'’ ]", ",": "[.'’ ]"}
# Every number has this outline. One test then sets most words, codes and dates aside.
_SIGNS = rf"([-−–+() ]|{_UNIT})*"
_DIGITS = r"[\d.,'’ ]|[Ii]nf|Infinity"
_OUTLINE = rf"{_SIGNS}(({_DIGITS})({_DIGITS}|[eE][+-]?|{_UNIT})*)?{_SIGNS}"
_NUMBER_PART = re.compile(rb"[\d-]|nf")  # Each number has one. A dash can stand for zero.
# For each byte, whether it can be in such a cell. 0 is the byte past the end of a cell.
_IS_IN_OUTLINE = np.isin(np.arange(256), list(f"\0{string.digits}{_OUTLINE}".encode()))


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    "Whether the whole of each cell matches `pattern`."
    return pc.match_substring_regex(cells, f"^({pattern})$").to_numpy(zero_copy_only=False)


def all_match(cells: pa.Array, pattern: str) -> bool:
    "Whether every cell does. The first few usually show that they do not, without Arrow's set-up."
    first = cells[:2].to_pylist()
    if not all(re.fullmatch(pattern, cell, re.ASCII) for cell in first):
        return False
    return len(first) == len(cells) or bool(matches(cells, pattern).all())


def _pattern(mark: str) -> str:
    # India groups by twos above the first thousand.
    grouped = rf"[1-9]\d?\d?({_GROUPING[mark]}\d\d\d)+|[1-9]\d?(,\d\d)+,\d\d\d"
    number = rf"(\d+|{grouped})([{mark}]\d+)?|[{mark}]\d+|\d+\.0?"
    return rf"[+-]?(({number})([eE][+-]?\d+)?|[Ii]nf|Infinity)"


def _without_units(cells: pa.Array) -> pa.Array:
    "The cells without units, and with any minus as a hyphen in front."
    if matches(cells, r"-?[\d.,]+([eE][+-]?\d+)?").all():
        return cells
    # A spreadsheet's accounting format writes zero as a dash beside the currency.
    cells = pc.replace_substring_regex(cells, f"^({_UNIT}) *-$|^- *({_UNIT})$", "0")
    cells = pc.replace_substring_regex(cells, f" *({_UNIT}) *", "", max_replacements=1)
    return pc.replace_substring_regex(cells, r"^\((.+)\)$|^(.+)-$|^[−–](.+)$", r"-\1\2\3")


def _has_outline(cells: pa.Array) -> NDArray[np.bool_]:
    "Three bytes of a word usually show that it has not, much sooner than the pattern can."
    text = CellBytes(concatenated(cells))
    if not _NUMBER_PART.search(text.data.data):
        return np.zeros(len(cells), bool)
    samples = text.at(text.starts), text.at(text.starts + 1), text.last()
    has_outline = np.logical_and.reduce(_IS_IN_OUTLINE.take(np.array(samples).view(np.uint8)))
    if has_outline.any():
        has_outline[has_outline] = matches(cells.filter(has_outline), _OUTLINE)
    return has_outline


def fitting_marks(cells: pa.Array) -> dict[str, NDArray[np.bool_]]:
    "For the point and for the comma, whether each cell is a number with that decimal mark."
    fits = {mark: np.zeros(len(cells), bool) for mark in ".,"}
    if len(cells) and (is_possible := _has_outline(cells)).any():
        bare = _without_units(cells.filter(is_possible))
        for mark in fits:
            fits[mark][is_possible] = matches(bare, _pattern(mark))
    return fits


def _digits(cells: pa.Array, mark: str) -> pa.Array:
    "Each number as a program would write it."
    digits = pc.replace_substring_regex(_without_units(cells), rf"{_GROUPING[mark]}|^\+", "")
    digits = pc.replace_substring(digits, ",", ".")
    percent = matches(cells, "[^eEn]*%[^eEn]*")
    if percent.any():  # Moving the point in the text keeps 7% exactly 0.07.
        digits = pc.if_else(percent, pc.replace_substring_regex(digits, "(.+)", r"\1e-2"), digits)
    return digits


def parse_numbers(cells: pa.Array, mark: str) -> NDArray:
    "The numbers that the cells spell with this decimal `mark`: integers if they all are."
    digits = _digits(cells, mark)
    whole = all_match(digits, r"-?\d{1,18}")
    return digits.cast(pa.int64() if whole else pa.float64()).to_numpy()


def ambiguous(cells: pa.Array) -> pa.Array:
    "The cells, such as 1.250, whose value depends on the decimal mark."
    cells = cells.filter(matches(cells, r".*[.,]\d\d\d.*"))
    fits = fitting_marks(cells)
    return cells.filter(fits["."] & fits[","])


def unknown_mark(cell: pa.Array, name: str) -> UnclearTable:
    "The error for one ambiguous `cell`, with both of its values."
    return UnclearTable(
        f"It is not clear what {cell[0].as_py()!r} in column {name!r} means.",
        *[("decimal", mark, f"if it is {parse_numbers(cell, mark)[0]}") for mark in ".,"],
    )


def are_codes(cells: pa.Array, has_missing: bool) -> bool:
    "Whether a number would lose something: padding, the last of many digits, or which currency."
    if matches(cells, rf"0\d+([eE]\d+)?|\d{{{16 if has_missing else 19},}}").any():
        return True
    units = pc.struct_field(pc.extract_regex(cells, f"(?P<unit>{_UNIT})"), "unit")
    return pc.count_distinct(units).as_py() > 1


def merged_pair(cells: pa.Array, numbers: NDArray, mark: str) -> list[str]:
    "Two cells, such as 1.10 and 1.1, whose digits differ and whose `numbers` do not; or none."
    ordered = np.sort(numbers)
    if not len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
        return []
    repeated = pd.Index(numbers).isin(twice)
    cells, numbers = cells.filter(repeated), numbers[repeated]
    if len(cells.unique()) == len(np.unique(twice)):
        return []
    digits = pc.replace_substring_regex(_digits(cells, mark), r"^-(0[.0]*)$", r"\1")
    spellings = pd.Series(numbers)[~digits.to_pandas().duplicated()]
    spellings = spellings[spellings.duplicated(keep=False)].sort_values(kind="stable")
    return [cells[place].as_py() for place in spellings.index[:2]]
