"Arrow's parser and the short route for plain numbers change no result, warning or error."

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from rfcourse import read_table
from rfcourse._io import column_types, columns, numbers, regular_rows, text_file
from rfcourse._io.columns import TextColumn
from rfcourse._io.regular_rows import RegularRows
from rfcourse.prep import UnclearTable

KINDS = [
    ["1", "-20", "300", "0", "-0"],
    ["1.5", "2.25", "-0.125", "1e-05", "7"],
    ["1.250", "12.500", "3", "4.0"],
    ["1.10", "1.1", "2"],
    ["1,5", "2,25", "3"],
    ["north", "south east", "Zu\u0308rich", "Zürich", "a, b", 'say "x"', "１２"],
    ["2020-01-05", "2021-12-31"],
    ["True", "false"],
    ["0", "1", "9"],
    ["two\nlines", "one", 'a "b"\n\nc, d'],
    ["1.", "2.e3", "0e5", "1e20", "-0.0"],
]
ODD = [
    "",
    " ",
    "NA",
    "n/a",
    "#N/A",
    "#REF!",
    "-",
    "007",
    " 4 ",
    "\u00a05",
    "Total",
    "9" * 17,
    "inf",
    "0x1F",
    "-007",
    "+5",
    ".5",
    "1-2",
]
ODD_LINES = ["", "---", "a note", '5" disk', '"open', '"a"b', ' "a,b"', '"two\nlines"']


def random_file(rng):
    sep = str(rng.choice([",", ",", ";", "\t"]))
    kinds = [KINDS[n] for n in rng.integers(len(KINDS), size=rng.integers(1, 5))]

    def cell(kind):
        text = str(rng.choice(ODD if rng.random() < 0.03 else kind))
        needs_quotes = sep in text or '"' in text or "\n" in text or rng.random() < 0.05
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    lines = [sep.join(f"c{n}" for n in range(len(kinds)))]
    lines += [sep.join(map(cell, kinds)) for _ in range(rng.integers(1, 30))]
    if rng.random() < 0.4:
        odd = rng.choice([lines[0], *ODD_LINES]) + sep * (len(kinds) - 1) * int(rng.integers(2))
        lines.insert(rng.integers(len(lines) + 1), odd)
    ending = str(rng.choice(["\n", "\r\n"]))
    return ending.join(lines) + ending * int(rng.integers(3))


def outcome(path, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            table = read_table(path, **options)
        except UnclearTable as error:
            return pd.DataFrame(), str(error)
    return table, (table.attrs, [str(each.message) for each in caught])


@pytest.mark.parametrize("seed", range(4))
def test_random_files_are_read_as_by_the_general_route(seed, tmp_path, monkeypatch):
    rng, path, n_read = np.random.default_rng(seed), tmp_path / "table.csv", 0
    if seed % 2:  # Then a file has several batches, of which a later one may be irregular.
        monkeypatch.setattr(text_file, "HEAD", 60)
        monkeypatch.setattr(regular_rows, "_MOST_BATCH_BYTES", 1)
    if seed > 1:  # Then its columns count as long.
        monkeypatch.setattr(columns, "_SAMPLE", 3)
        monkeypatch.setattr(column_types, "_ROWS_FOR_THREADS", 3)
    for _ in range(100):
        path.write_bytes((text := random_file(rng)).encode())
        options = [{}, {}, {"skip_lines": [3]}, {"decimal": ","}, {"missing": ["300"]}][
            rng.integers(5)
        ]
        table, said = outcome(path, **options)
        with monkeypatch.context() as general:
            general.setattr(RegularRows, "add", lambda self, blocks: [])
            general.setattr(TextColumn, "plain", lambda self, missing: None)
            expected, expected_said = outcome(path, **options)
        assert said == expected_said, text
        pd.testing.assert_frame_equal(table, expected, check_exact=True, obj=text)
        n_read += not table.empty
    assert n_read > 40


def test_arrow_cleans_every_character_as_the_general_route_does(read, monkeypatch):
    characters = [chr(n) for n in [*range(1, 0x3100), *range(0xFF00, 0xFF70)]]
    text = "n,cell\n" + "".join(f'1,"{c}e{c}"\n' for c in characters if c not in '"\r')
    with monkeypatch.context() as only_arrow:
        only_arrow.delattr(text_file, "collect_rows")
        table = read(text)
    monkeypatch.setattr(RegularRows, "add", lambda self, blocks: [])
    pd.testing.assert_frame_equal(table, read(text))


def test_a_file_that_pandas_wrote_takes_both_short_routes(tmp_path, monkeypatch):
    table = pd.DataFrame(
        {"n": [1, 2, 3], "x": [0.5, None, 1e-7], "name": ["a, b", 'c "d"', "e\nf"]}
    )
    table.to_csv(path := tmp_path / "table.csv", index=False)
    monkeypatch.delattr(text_file, "collect_rows")
    monkeypatch.delattr("rfcourse._io.columns.parse_numbers")
    pd.testing.assert_frame_equal(read_table(path), table)


@pytest.fixture(scope="module")
def long_table():
    "Several batches long, with cells of two lines that batches end in."
    rng, n_rows = np.random.default_rng(0), 60_000
    return pd.DataFrame(
        {
            "id": np.arange(n_rows),
            "x": rng.normal(size=n_rows),
            "rooms": np.where(rng.random(n_rows) < 0.1, np.nan, rng.integers(9, size=n_rows)),
            "note": rng.choice([f'say "é"\n{"word " * 20}end', "a, b"], n_rows),
        }
    )


def test_a_long_file_is_read_back_by_arrow_as_a_table_that_can_be_changed(
    long_table, read, monkeypatch
):
    monkeypatch.delattr(text_file, "collect_rows")
    table = read(long_table.to_csv(index=False))
    pd.testing.assert_frame_equal(table, long_table, check_exact=True)
    table.iloc[0] = table.iloc[1]
    assert table["id"][0] == 1


@pytest.mark.parametrize("name", ["id", "x", "rooms"])
def test_a_word_far_down_a_column_is_found_on_its_line(name, long_table, read):
    table = long_table.astype({name: object})
    table.loc[59_000, name] = "oops"
    text = table.to_csv(index=False, lineterminator="\n")
    line = text[: text.index("oops")].count("\n") + 1
    with pytest.raises(UnclearTable, match=f"'{name}' holds numbers, but line {line} has 'oops'"):
        read(text)


@pytest.mark.parametrize(
    "cell", ["", "NA", "-7", "-07", "007", "0x1F", "2.5", "1e3", "1,5", "9" * 15, "9" * 19, "٣"]
)
def test_a_column_that_starts_with_integers_may_hold_anything_later(cell, tmp_path, monkeypatch):
    cells = [*"0123456789" * 60, cell, "5"]
    (path := tmp_path / "table.csv").write_bytes(
        ("n;word\n" + "".join(f"{each};x\n" for each in cells)).encode()
    )
    table, said = outcome(path)
    monkeypatch.setattr(TextColumn, "plain", lambda self, missing: None)
    expected, expected_said = outcome(path)
    assert said == expected_said
    pd.testing.assert_frame_equal(table, expected, check_exact=True)


def test_repeated_integers_are_parsed_without_finding_the_distinct_cells(read, monkeypatch):
    monkeypatch.delattr(TextColumn, "_coded")
    assert read("a,b\n" + "0,10\n1,20\n" * 300).sum().tolist() == [300, 9000]


def test_an_old_arrow_never_sees_a_row_with_too_many_cells(read, monkeypatch):
    monkeypatch.setattr(pa, "cpp_version_info", pa.cpp_version_info._replace(major=18))
    monkeypatch.delattr("pyarrow.csv.read_csv")
    with pytest.raises(UnclearTable, match="Line 3 has 3 cells"):
        read('a,b\n1,"x,y"\n2,"x\ny",z\n3,x\n')


def test_an_overlong_first_line_is_refused_before_arrow_makes_its_columns(tmp_path, monkeypatch):
    (path := tmp_path / "table.csv").write_text("1," * 50_000 + "1\na,b,c\n" + "1,2,3\n" * 10)
    monkeypatch.delattr("pyarrow.csv.read_csv")
    with pytest.raises(UnclearTable, match="Line 1 has 50,001 cells"):
        read_table(path)


def test_no_number_is_set_aside_by_the_quick_tests_for_words(monkeypatch):
    rng = np.random.default_rng(0)
    parts = [*"0123456789.,'’ -−–+()eE$€%£¥x", "inf", "Infinity", "USD", "kr.", "zł", "R$", "000"]
    cells = ["".join(rng.choice(parts, rng.integers(1, 5))) for _ in range(3000)]
    alone = [numbers.fitting_marks(pa.array([cell])) for cell in cells]
    monkeypatch.setattr(
        numbers, "_has_outline", lambda cells: numbers.matches(cells, numbers._OUTLINE)
    )
    for mark, expected in numbers.fitting_marks(pa.array(cells)).items():
        assert [fits[mark][0] for fits in alone] == expected.tolist()
        assert expected.sum() > 300


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_any_number_of_threads_keeps_the_rows_around_an_irregular_line(
    n_threads, read, monkeypatch
):
    monkeypatch.setattr(pa, "cpu_count", lambda: n_threads)
    monkeypatch.setattr(text_file, "HEAD", 60)
    monkeypatch.setattr(regular_rows, "_MOST_BATCH_BYTES", 200)
    sizes = ["small"] * 2000
    sizes[1200] = '5" disk'
    table = read(
        "n,size\n"
        + "".join(f"{n},{size}\n" + ",\n" * (n % 99 == 0) for n, size in enumerate(sizes))
    )
    assert table.to_dict("list") == {"n": list(range(2000)), "size": sizes}


def test_an_error_in_one_batch_stops_the_other_threads(monkeypatch):
    def fail_once(lines, sep, width, read_batch=regular_rows.read_batch):
        if lines.startswith(b"3,"):
            raise MemoryError
        return read_batch(lines, sep, width)

    monkeypatch.setattr(pa, "cpu_count", lambda: 2)
    monkeypatch.setattr(regular_rows, "_MOST_BATCH_BYTES", 1)
    monkeypatch.setattr(regular_rows, "read_batch", fail_once)
    blocks = (f"{n},x\n" for n in range(20_000))
    with pytest.raises(MemoryError):
        RegularRows("a,b", ",", (), n_bytes=20_000).add(blocks)
    assert next(blocks, None)


def test_of_two_unclear_columns_the_first_is_named_though_the_larger_is_read_first(read):
    rows = "1.5,100000.5\n" * 6000 + '"2,5","200000,5"\n'
    with pytest.raises(UnclearTable, match="Column 'a' has a decimal point"):
        read("a,b\n" + rows)
