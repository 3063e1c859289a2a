"How a text file is written, as far as its first lines show."

import csv
import io
import itertools
import re
from collections import Counter

from rfcourse.prep._errors import UnclearTable

HEAD = 120_000  # The characters that are looked at.


def _lines_alike(text: str, sep: str) -> int:
    "How many of the first lines `sep` cuts alike; 0 if it leaves most of them whole."
    if sep not in text[:HEAD]:
        return 0
    lines = (f"{line}\n" for line in text[:HEAD].split("\n"))
    rows = csv.reader(lines, delimiter=sep, skipinitialspace=True)
    widths = Counter(len(row) for row in itertools.islice(rows, 300) if "".join(row).strip())
    cut = max((count for width, count in widths.items() if width > 1), default=0)
    return cut if cut >= 2 or cut >= widths[1] else 0


def _is_lined_up(text: str) -> bool:
    "Whether the first lines all have the same few words, and some of those are numbers."
    rows = [line.split() for line in text[:HEAD].splitlines()[:20] if line.strip()]
    alike = len({len(row) for row in rows}) == 1 and len(rows[0]) > 1
    return alike and any(re.fullmatch(r"-?[\d.]+", word) for word in rows[-1])


def separator(text: str, tabs_likely: bool) -> str:
    """The character that cuts the most lines into the same number of cells.

    The header counts as a line, which is what tells 1,5;2,5 under a;b from three numbers.
    """
    scores = {sep: _lines_alike(text, sep) for sep in ",;\t|"}
    best = [sep for sep, score in scores.items() if score == max(scores.values()) > 0]
    if len(best) > 1 and not (tabs_likely and "\t" in best):
        raise UnclearTable(
            f"Both {best[0]!r} and {best[1]!r} could be what separates its cells.",
            *[("sep", sep, f"to cut at each {sep!r}") for sep in best],
        )
    if not best and re.match(r'"[^"\n]*" "', text):  # The default of R's write.table.
        return " "
    if not best and _is_lined_up(text):
        raise UnclearTable(
            "Only spaces seem to separate its cells.",
            ("sep", " ", "to cut at them"),
            ("sep", ",", "if it has one column"),
        )
    return best[-1] if len(best) == 1 else "\t" if tabs_likely else ","


def quotes_all_text(text: str) -> bool:
    "R quotes every name and every text, so its bare NA is a missing value and not Namibia."
    header, _, body = text[:HEAD].rpartition("\n")[0].partition("\n")
    if not (re.fullmatch(r'"[^"]*"(."[^"]*")*', header) and '"' in body):
        return False
    bare = " ".join(body.split('"')[::2])
    return set(re.findall(r"[^\W\d]+", bare)) <= {"NA", "NaN", "Inf", "TRUE", "FALSE", "e"}


def has_row_names(text: str, sep: str) -> bool:
    "R's write.table starts each row with a name that has no cell in the header."
    reader = csv.reader(io.StringIO(text[:HEAD].rpartition("\n")[0]), delimiter=sep)
    header, *rows = itertools.islice(reader, 20)
    return (
        len(header) > 1
        and text.startswith('"', text.index("\n") + 1)
        and all(len(row) == len(header) + 1 for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and any(row[-1] for row in rows)
    )
