"""Text tables as people save and type them."""

import csv
import io
import json
from dataclasses import asdict

import numpy as np
import pytest

from anfis_studio.core.errors import AnfisError, CancelledError
from anfis_studio.data.read import delimited, limits
from anfis_studio.data.read.reader import read_table, read_text

XY = {"x": [1.5, 2.5, -3], "y": [10, 20, 1234.5]}
NAMELESS = dict(zip(("column1", "column2"), XY.values(), strict=True))
ROWS = "1.5,10\n2.5,20\n-3,1234.5\n"


def content(table):
    return {
        column.name: [
            None if gap else value for value, gap in zip(column.values, column.missing, strict=True)
        ]
        for column in table.columns
    }


def said(table):
    return " ".join(table.notices)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n" + ROWS,
        "x;y\r1,5;10\r2,5;20\r-3;1.234,5",
        "x\ty\t\r\n1,5\t10\t\r\n2,5\t20\t\r\n−3\t1\u00a0234,5\t\r\n",
        'sep=;\n"x";"y"\n"1.5";"10"\n"2.5";"20"\n"(3)";"1,234.5"\n',
        "  x    y\n 1.5   10\n 2.5   20 % checked\n  -3 1.2345D+03\n",
        "x\t\ty\n1.5\t10\n2.5\t20\n-3\t1234.5\n",
        "# made by a logger\n# x y\n" + ROWS.replace(",", " "),
        "% x, y\n" + ROWS.replace(",", " "),
        "# x,y\n" + ROWS,
        "Trial 4, March\n\nx,y\n" + ROWS,
        "Operator,Ann\nRate,100\nx,y\n" + ROWS,
        "Trial 4,\n,\nx,y\ns,m/s\n" + ROWS + ",\n,\n",
        "x,y\n(1),(2)\n" + ROWS,
        "x,y\nNTU,ug/m3\n" + ROWS,
        "x,y\n-,kg\n" + ROWS,
        "Input,Output\nx,y\n" + ROWS,
        "x,y\n1.5,10\n# paused\n#9,9\n\n2.5,20\nx,y\n-3,1234.5\nTotal,1264.5\nSource: the lab\n",
        "```csv\nx, y\n1.5, 10\n2.5, 20\n3-, 1234.5\n```\n",
        "| x | y |\n|---|---|\n| 1.5 | 10 |\n| 2.5 | 20 |\n| -3 | 1234.5 |\n",
        "@relation r\n@attribute x real\n@attribute 'y' real\n@data\n" + ROWS,
        'x,y\n1.5 kg,$10\n2.5 kg,$20\n-3 kg,"$1,234.50"\n',
        '"x,y"\n"1.5,10"\n"2.5,20"\n"-3,1234.5"\n',
        "x,y\n" + ROWS + "\x1a",
        "x,y;;\n" + ROWS.replace("\n", ";;\n"),
    ],
)
def test_one_table_in_many_forms(text):
    table = read_text(text)
    assert content(table) == XY
    assert table.has_header
    assert content(read_text(text, **asdict(table.options))) == XY


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "My data\n" + ROWS,
        "data = [\n1.5 10;\n2.5 20;\n-3 1234.5;\n];",
        "Data from the lab\n" + ROWS.replace(",", " "),
        "# by me, 2020\n" + ROWS,
        "1,5;10\n2,5;20\n-3;1234,5",
        "1,5 10\n2,5 20\n-3 1234,5",
    ],
)
def test_no_header(text):
    table = read_text(text)
    assert content(table) == NAMELESS
    assert not table.has_header
    assert table.options.header_row == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("Wind speed\n1\n2\n", {"Wind speed": [1, 2]}),
        ("7", {"column1": [7]}),
        ("100 200\n300 400\n", {"column1": [100, 300], "column2": [200, 400]}),
        ("a,b\n1,2\n", {"a": [1], "b": [2]}),
        ("a,b\n?,?\n1,2\n", {"a": [None, 1], "b": [None, 2]}),
        ("a,b\n1,\n2,\n", {"a": [1, 2], "b": [None, None]}),
        ("a,a,,a_2\n1,2,3,4\n", {"a": [1], "a_3": [2], "column3": [3], "a_2": [4]}),
        ("time,1,2\n0.1,5,6\n0.2,7,8\n", {"time": [0.1, 0.2], "1": [5, 7], "2": [6, 8]}),
        ('"a" "b"\n"p" 1 2\n"q" 3 4\n', {"column1": ["p", "q"], "a": [1, 3], "b": [2, 4]}),
        ("t (s) v (m/s)\n1 2\n3 4\n", {"t (s)": [1, 3], "v (m/s)": [2, 4]}),
        ("air temp  wind speed\n1 2\n3 4\n", {"air temp": [1, 3], "wind speed": [2, 4]}),
        ("a   b   c\n1   2   3\n4       6\n7   8   9\n", {"a": [1, 4, 7], "b": [2, None, 8], "c": [3, 6, 9]}),
        (
            "f,g,y\n+,None,1\n-,Na,2\n+,NA,3\n-,K,4\n",
            {"f": ["+", "-", "+", "-"], "g": ["None", "Na", None, "K"], "y": [1, 2, 3, 4]},
        ),
        (
            "grade,y\nAverage,1\nGood,2\nAverage,3\n",
            {"grade": ["Average", "Good", "Average"], "y": [1, 2, 3]},
        ),
        ("id,y\np,1\nq,2\nTotal,3\n", {"id": ["p", "q"], "y": [1, 2]}),
        (
            "town,kind\nNew York,big city\nRye,small town\n",
            {"town": ["New York", "Rye"], "kind": ["big city", "small town"]},
        ),
        ('n,y\n"two\nlines",1\n5" pipe,2\n', {"n": ["two\nlines", '5" pipe'], "y": [1, 2]}),
        ("a;b\n1.234;0,5\n12.345;1,5\n", {"a": [1234, 12345], "b": [0.5, 1.5]}),
        ('a,b\n1.5,1\n"2,5",2\n3.5,3\n', {"a": [1.5, None, 3.5], "b": [1, 2, 3]}),
        ("Cement (%),% ash\n1,2\n", {"Cement (%)": [1], "% ash": [2]}),
        ("% ash,y\n1,2\n", {"% ash": [1], "y": [2]}),
        ("#,# of runs\n1,2\n", {"#": [1], "# of runs": [2]}),
        ("# of runs,y\n1,2\n", {"# of runs": [1], "y": [2]}),
        ("id,y\np,oops\nq,1\nr,2\n", {"id": ["p", "q", "r"], "y": [None, 1, 2]}),
        ("grade,y\nGood,1\nAverage,2\n", {"grade": ["Good", "Average"], "y": [1, 2]}),
        ("a,b\n1.5,2,3\n2.5,4,5\n", {"a": [1.5, 2.5], "b": [2, 4], "column3": [3, 5]}),
        ("1.5\tMix 3\n", {"column1": [1.5], "column2": ["Mix 3"]}),
        ("Title\n1,397.5\n1,3.5\n", {"column1": [1, 1], "column2": [397.5, 3.5]}),
        ("id,In,,fc\n,a,b,\nM1,1,2,3\n", {"id": ["M1"], "a": [1], "b": [2], "fc": [3]}),
        ("id,In,,\n,a,b,c\nM1,1,2,3\n", {"id": ["M1"], "a": [1], "b": [2], "c": [3]}),
        ("who,y\nSmith, J,1\nb,2\nc,3\n", {"who": ["Smith", "b", "c"], "y": [None, 2, 3]}),
        ("V,A,W\n1,2,3\n", {"V": [1], "A": [2], "W": [3]}),
        ("Inputs,Inputs,Output\nA,C,F\n1,2,3\n", {"A": [1], "C": [2], "F": [3]}),
    ],
)
def test_particular_tables(text, expected):
    assert content(read_text(text)) == expected


def test_statistics_at_the_foot_are_left_out():
    table = read_text("id,y\n" + "".join(f"s{i},{i}\n" for i in range(9)) + "\nMean,4\nStd. dev.,2.7\n")
    assert table["y"].tolist() == list(range(9))
    assert "lines 12, 13" in said(table)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y\n1\n-999\n", "marks a gap"),
        ("date\n45306\n", "day counts"),
        ("y\n1\n2\n\n4\n", "Empty rows"),
        ("a,b\n1,1\np,2\nq,3\n", "read as text"),
    ],
)
def test_numbers_that_may_be_something_else_are_pointed_out(text, words):
    assert words in said(read_text(text))


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_in_random_styles(seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    rows, separator, mark = pick(2, 12, 60), pick(*",;\t |"), pick(*".,")
    expected = {"time": [f"2020-01-{i % 28 + 1:02}" for i in range(rows)]} if pick(True, False) else {}
    expected["kind"] = [pick("red", "dark blue", "Mix 3") for _ in range(rows)]
    for name in ("P", "flow_rate", "Load(kN)")[: pick(1, 2, 3)]:
        expected[name] = rng.normal(0, 300, rows).round(2).tolist()
    cells = [[str(cell).replace(".", mark) for cell in row] for row in zip(*expected.values(), strict=True)]
    if rows > 2:
        row = rng.integers(rows)
        cells[row][-1], expected[name][row] = pick("?", "NA", "oops"), None
    text = io.StringIO()
    text.write(pick("", "Results of the second long trial\n\n", "# a\n# rate: 100 Hz\n"))
    csv.writer(text, delimiter=separator).writerows([list(expected), *cells])
    assert content(read_text(text.getvalue())) == expected


def test_numbered_headers():
    rows = "".join(f"{i}.5,{i}.25,{i}.75\n" for i in range(9))
    assert read_text("0,1,2\n" + rows).names == ("0", "1", "2")
    assert read_text("2019,2020,2021\n" + rows).names == ("2019", "2020", "2021")
    assert len(read_text("0,1,2\n" + "3,1,2\n" * 9)) == 10


@pytest.mark.parametrize("mark", ["", "?", "NA", "NaN", "null", "-", "n/a", "#N/A"])
def test_missing_marks(mark):
    table = read_text(f"x;y\n{mark};1\n2,5;2\n")
    assert content(table) == {"x": [None, 2.5], "y": [1, 2]}
    assert not table.columns[0].strays


@pytest.mark.parametrize("row", [0, 2, 4])
@pytest.mark.parametrize(
    "word", ["oops", "<0.1", "1_000", "inf", "-Infinity", "1e999", "#DIV/0!", "12 kg", "1.2.3"]
)
def test_a_stray_is_missing_and_reported_with_its_row(word, row):
    cells = ["1.5"] * 5
    cells[row] = word
    for header in ("x,y\n", ""):
        table = read_text(header + "".join(f"{cell},{i}.5\n" for i, cell in enumerate(cells)))
        column = table.columns[0]
        assert (column.kind, column.strays, column.text(row)) == ("number", {row: word}, word)
        assert np.flatnonzero(column.missing).tolist() == [row]
        assert f"{word!r} in row {row + 1} " in said(table)


@pytest.mark.parametrize(
    "day", ["2024-01-31", "31.01.2024", "1/31/24 9:05 PM", "31 Jan 2024", "Jan-24", "09:30"]
)
def test_dates_stay_as_typed(day):
    column = read_text(f"when,y\n{day},1\n{day},2\n").column("when")
    assert (column.kind, column.text(1)) == ("date", day)


def test_an_ambiguous_mark_is_named_and_can_be_overruled():
    text = "a;b\n1,234;1\n2,345;2\n"
    assert read_text(text)["a"][0] == 1.234
    assert "1.234 or 1234" in said(read_text(text))
    assert read_text(text, decimal=".")["a"][0] == 1234
    assert read_text('a,b\n"1,234",1\n987,2\n')["a"][0] == 1234
    assert "decimal comma" in said(read_text("1,5\n2,25\n"))
    assert not read_text("a,b\n1.234,1\n2.345,2\n").notices


def test_the_user_overrules_the_layout():
    assert read_text("1,2\n3,4\n", header_row=1).names == ("1", "2")
    assert len(read_text("a,1\n1,2\n3,4\n", header_row=0)) == 3
    assert content(read_text("1,5\n2,25\n", separator="semicolon")) == {"column1": [1.5, 2.25]}
    assert content(read_text("x,1.5,2.5,-3\ny,10,20,1234.5\n", transpose=True)) == XY


@pytest.mark.parametrize("separator", " \t,;")
@pytest.mark.parametrize("numbers", [(1, 2, 3), (2, 5, 9), (14, 2, 9)])
def test_the_row_numbers_of_r_leave_the_names_in_place(tmp_path, separator, numbers):
    rows = [['"air temp"', '"y"'], *([f'"{n}"', str(20 + i), str(i * i)] for i, n in enumerate(numbers))]
    (tmp_path / "t.txt").write_bytes("".join(separator.join(row) + "\r\n" for row in rows).encode())
    table = read_table(tmp_path / "t.txt")
    assert content(table) == {"column1": list(numbers), "air temp": [20, 21, 22], "y": [0, 1, 4]}
    assert not table.notices
    assert content(read_table(tmp_path / "t.txt", **asdict(table.options))) == content(table)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('"","x"\n"2",1.5\n"5",2.5\n', ("column1", "x")),
        ('"id","x"\n"2",1.5\n"5",2.5\n', ("id", "x")),
        ('"Title"\n"2","1.5"\n"5","2.5"\n', ("column1", "column2")),
        ("Tensile test\n10 1.5 2\n25 2.5 3\n30 3.5 5\n", ("column1", "column2", "column3")),
    ],
)
def test_other_whole_numbers_move_no_names(text, names):
    assert read_text(text).names == names


def test_a_few_long_rows_are_transposed():
    table = read_text("\n".join(" ".join(str(i * k) for i in range(200)) for k in (1, 2)))
    assert (len(table), table.options.transpose, table["column2"][7]) == (200, True, 14)


def test_a_row_of_the_wrong_length_keeps_its_place_but_shifts_nothing():
    table = read_text("a,b\n1,2\n3,4,5\n6,7\n8,9\n10")
    assert content(table) == {"a": [1, None, 6, 8, 10], "b": [2, None, 7, 9, None]}
    assert "line 3" in said(table)
    assert "cut short" in said(table)
    assert read_text("1 2 3\n4 6\n7 8 9\n")["column2"].tolist()[::2] == [2, 8]


@pytest.mark.parametrize(
    ("raw", "options", "message"),
    [
        (b"", {}, "empty"),
        (b" \n\n", {}, "empty"),
        (b",,\n,,\n", {}, "empty"),
        (b"a,b\n", {}, "no rows of data"),
        (bytes(range(256)) * 20, {}, "binary"),
        (bytes(500), {}, "empty|binary"),
        (b"<!DOCTYPE html><html>", {}, "web page"),
        (b'a,b\n1,2\n"3,4\n5,6\n', {}, "Line 3 opens a quote"),
        (b"a,b\n1,5,2,5\n3,5,4,5\n", {}, "decimal commas"),
        (b"a,b\n1,2\n", {"header_row": 9}, "no data below row 9"),
        (b"a,b\n1,2\n", {"separator": "ab"}, "one character"),
        (b"a,b\n1,2\n", {"encoding": "klingon"}, "no text encoding"),
        (b"\xe9,b\n1,2\n", {"encoding": "utf-8"}, "not utf-8"),
    ],
)
def test_refusals_name_the_cause(tmp_path, raw, options, message):
    (tmp_path / "t.csv").write_bytes(raw)
    with pytest.raises(AnfisError, match=message):
        read_table(tmp_path / "t.csv", **options)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_FILE_BYTES"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    (tmp_path / "t.csv").write_text(ROWS, encoding="utf-8")
    with pytest.raises(AnfisError, match="limit"):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("Température (°C)", each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        ("Температура", "cp1251"),
        ("Sıcaklık", "cp1254"),
        ("环境温度", "gb18030"),
    ],
)
def test_encodings(tmp_path, name, encoding):
    (tmp_path / "t.txt").write_bytes((f"{name}\ty\r\n" + "1\t2\r\n" * 300).encode(encoding))
    assert read_table(tmp_path / "t.txt").names == (name, "y")


@pytest.mark.parametrize("seed", range(24))
def test_bulk_parsing_gives_what_the_careful_way_does(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    separator, mark = [(",", "."), (";", ","), ("\t", "."), (" ", ".")][seed % 4]
    x = rng.normal(size=(400, 2)) * 10.0 ** rng.integers(-8, 8, size=(400, 2))
    rows = [
        [*(repr(v).replace(".", mark) for v in row), f"k{i % 3}", str(i)] for i, row in enumerate(x.tolist())
    ]
    for word in ("?", "oops", "inf", "TRUE", "9007199254740993"):
        rows[rng.integers(50, 400)][rng.choice([1, 3])] = word
    lines = [separator.join(row) for row in rows]
    for junk in (
        "",
        separator * 3,
        "# note",
        separator.join("abcd"),
        separator.join("12345"),
        separator.join("12"),
    ):
        lines.insert(rng.integers(50, 400), junk)
    text = "\n".join([separator.join("abcd"), *lines])
    careful = read_text(text)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 1000)
    monkeypatch.setattr(delimited, "BULK_CHARACTERS", 0)
    bulk = read_text(text)
    assert set(x[:, 0]) <= set(bulk["a"])
    assert (content(bulk), bulk.notices) == (content(careful), careful.notices)
    for ours, theirs in zip(bulk.columns, careful.columns, strict=True):
        assert [ours.text(row) for row in ours.strays] == [theirs.text(row) for row in theirs.strays]


def test_scrambled_text_gives_a_table_or_a_message():
    rng = np.random.default_rng(0)
    pieces = [*'1234,,;\t  \n\n\n".-#%e', "x", "NA", "Total", "2020-01-01", "(s)", "²", "inf"]
    for _ in range(600):
        options = {"header_row": [None, None, 0, 1, 2][rng.integers(5)], "transpose": rng.random() < 0.1}
        try:
            table = read_text("".join(rng.choice(pieces, rng.integers(1, 40))), **options)
        except AnfisError:
            continue
        assert len(set(table.names)) == len(table.columns) > 0
        assert {len(column.values) for column in table.columns} == {len(table)}
        json.dumps(table.summary(), allow_nan=False)


def test_progress_rises_and_can_cancel(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 200)
    text, seen = "x,y\n" + ROWS * 100, []
    read_text(text, progress=seen.append)
    assert len(seen) > 10
    assert seen == sorted(seen)
    assert seen[-1] == 1

    def cancel(fraction):
        raise CancelledError

    with pytest.raises(CancelledError):
        read_text(text, progress=cancel)


def test_what_a_table_tells_of_itself():
    table = read_text("x,kind\n1,a\n?,b\n4,\n")
    assert table.summary()["columns"] == [
        {"name": "x", "kind": "number", "missing": 1, "strays": 0, "mean": 2.5},
        {"name": "kind", "kind": "text", "missing": 1, "strays": 0, "mean": None},
    ]
    assert table.to_frame()["x"].sum() == 5
    assert repr(table) == "<Table clipboard: 3 rows, 2 columns: x, kind (text)>"
    assert [table.columns[0].text(row) for row in range(3)] == ["1", "", "4"]
    with pytest.raises(AnfisError, match="x, kind"):
        table["z"]


def lines_of(rows, digits=2):
    return "".join(",".join("" if v != v else f"{v:.{digits}f}" for v in row) + "\n" for row in rows)


MEASURED = np.random.default_rng(0).normal(50, 20, (30, 3))


@pytest.mark.parametrize(
    "foot",
    [
        lines_of([MEASURED.sum(axis=0)]),
        lines_of([MEASURED.sum(axis=0)], 0),
        lines_of([MEASURED.mean(axis=0)]),
        lines_of([MEASURED.min(axis=0), MEASURED.mean(axis=0), MEASURED.std(axis=0, ddof=1)]),
        f",,{MEASURED[:, 2].sum():.2f}\n",
        "Whole trial," + lines_of([MEASURED.mean(axis=0)[1:]]),
        lines_of([MEASURED.sum(axis=0)]) + "Mittelwert,1,2\n",
    ],
)
def test_sums_and_means_with_no_known_label_are_left_out(foot):
    table = read_text("a,b,c\n" + lines_of(MEASURED) + foot)
    np.testing.assert_array_equal(table["c"], MEASURED[:, 2].round(2))
    assert "statistics of the rows above: line" in said(table)
    assert not table.columns[0].strays


def test_data_that_ends_on_its_centre_is_data():
    corners = [(a, b, c) for a in (100, 300) for b in (10, 50) for c in (0.25, 0.75)]
    assert len(read_text("a,b,c\n" + lines_of([*corners, (200, 30, 0.5)]))) == 9
    assert len(read_text("x\n" + lines_of([[1], [2], [3], [5], [6], [7], [4]], 0))) == 7


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("d = [1.5 10;\n2.5 20;\n-3 1234.5];\n", NAMELESS),
        ("[1.5, 10; 2.5, 20; -3, 1234.5]", NAMELESS),
        ("d =\n\n" + ROWS.replace(",", "   "), NAMELESS),
        ("# Created by Octave\n# name: d\n# type: matrix\n# rows: 3\n" + ROWS.replace(",", " "), NAMELESS),
        ("#,y,Event\n1,5,\n2,6,\n", {"#": [1, 2], "y": [5, 6], "Event": [None, None]}),
        ("a,b\n1,2\n#DIV/0!,#VALUE!\n#ЗНАЧ!,4\n5,6\n", {"a": [1, None, None, 5], "b": [2, None, 4, 6]}),
        ("a,b\nInf,1\nInf,2\n3,4\n#DIV/0!,\n", {"a": [None, None, 3], "b": [1, 2, 4]}),
        ("a,b\n1.5¹,1\n10²,2\n3,3\n4,4\n", {"a": [None, None, 3, 4], "b": [1, 2, 3, 4]}),
        ("a\n5%\n0.5%\n0.07\n0\n6%\n", {"a": [5, 0.5, None, 0, 6]}),
        ("steel,y\n316L,1\n316,2\n304L,3\n", {"steel": ["316L", "316", "304L"], "y": [1, 2, 3]}),
        ("a;b\n1.250;1\n980;2\n", {"a": [1250, 980], "b": [1, 2]}),
        ("id,y\np,1\nSubtotal,1\nq,2\nSubtotal,2\nTotal,3\n", {"id": ["p", "q"], "y": [1, 2]}),
    ],
)
def test_tables_from_matlab_loggers_and_other_countries(text, expected):
    assert content(read_text(text)) == expected


@pytest.mark.parametrize("header", [",0,1", "0,1,y", "400,410,420,430,440,fat"])
def test_names_that_are_numbers(header):
    rows = "".join(f"{i}" + f",{i}.5" * header.count(",") + "\n" for i in range(9))
    table = read_text(f"{header}\n{rows}")
    assert (len(table), table.names[1:]) == (9, tuple(header.split(",")[1:]))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0,1\n0.5,0.8\n1,0.5\n", "pandas"),
        ("x,y\n" + ROWS + "\nload,wear\n" + ROWS, "Other names stand on line 6"),
        ("x,y,z\n" + ROWS, "'z' has no values"),
    ],
)
def test_doubtful_layouts_are_pointed_out(text, words):
    assert words in said(read_text(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d =\n\n   1.0e+03 *\n\n    0.0015    0.0100\n", "scale factor"),
        ("  Columns 1 through 2\n\n 1 2\n\n  Columns 3 through 4\n\n 3 4\n", "writematrix"),
        ("# Created by Octave\n# name: a\n 1 2\n\n# name: b\n 3 4\n", "several variables"),
        ("x,y\n" + ROWS + "y,x\n" + ROWS, "Line 5 names the columns again in another order"),
    ],
)
def test_text_that_would_be_misread_is_refused(text, message):
    with pytest.raises(AnfisError, match=message):
        read_text(text)


@pytest.mark.parametrize("text", ["x,y,note\n" + ROWS * 200, "x,y\n" + "1,2,\n" * 300 + "1,2\n" * 99])
def test_rows_that_stop_at_their_last_value_are_whole(monkeypatch, text):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 500)
    careful = read_text(text)
    monkeypatch.setattr(delimited, "BULK_CHARACTERS", 0)
    assert content(read_text(text)) == content(careful)
    assert "cut short" not in said(careful)


@pytest.mark.parametrize("header", ["x,y,note", "x,y,"])
@pytest.mark.parametrize("late", ["", "007", "nan", "NA", "inf", "TRUE", "low"])
def test_a_column_that_is_first_used_late_is_read_as_typed(monkeypatch, header, late):
    # The first rows are long, so the file has more rows than they suggest.
    text = f"{header}\n" + "1.2500000000,2.50000000000,\n" * 30 + "1,3,\n" * 150 + f"4,,{late}\n5,?,\n"
    careful = read_text(text)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 400)
    monkeypatch.setattr(delimited, "BULK_CHARACTERS", 0)
    bulk = read_text(text)
    assert (content(bulk), bulk.notices) == (content(careful), careful.notices)
    assert bulk.columns[-1].text(180) == careful.columns[-1].text(180)
