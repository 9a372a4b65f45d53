"""Long columns of text, which are handled a piece at a time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from anfis_studio.core import pacing
from anfis_studio.data import labels, table, timeline
from anfis_studio.data.conversion import table_of
from anfis_studio.data.prepare.overview import overviews
from anfis_studio.data.prepare.recipe import Feature, encode
from anfis_studio.data.prepare.roles import objections
from anfis_studio.data.read.reader import read_text
from anfis_studio.data.table import Column, cell_text
from anfis_studio.data.writing import write_table


def overview(column):
    return overviews(table.Table((column,)))[0]


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    monkeypatch.setattr(pacing, "_PIECE", 7)
    monkeypatch.setattr(labels, "MANY_LABELS", 20)


@pytest.mark.parametrize("seed", range(12))
def test_label_codes_agree_with_pandas(seed):
    rng = np.random.default_rng(seed)
    numbers = rng.integers(-5, rng.integers(1, 60), rng.integers(0, 90)) / 2
    numbers[rng.random(len(numbers)) < 0.2] = np.nan
    texts = np.array([None if np.isnan(value) else f"é{value}" for value in numbers], dtype=object)
    for column, values in (
        (Column("c", "number", numbers), numbers),
        (Column("c", "text", texts), texts),
        (Column("c", "number", numbers, typed=np.where(np.isnan(numbers), "oops", texts)), texts),
    ):
        codes, expected = pd.factorize(values, sort=True)
        found = labels.label_codes(column)
        assert (found[0], found[1].tolist()) == (list(map(cell_text, expected)), codes.tolist())


def test_an_accent_typed_as_two_characters_is_the_same_label():
    read = read_text("kind,y\ncaf\u00e9,1\ncafe\u0301,2\ntea,3\n")
    assert labels.label_codes(read.column("kind"))[0] == ["caf\u00e9", "tea"]
    saved = [Feature.of("kind", category=label) for label in ("cafe\u0301", "tea")]
    assert encode(saved, read)[0].tolist() == [[1, 0], [1, 0], [0, 1]]


def test_serial_numbers_are_not_counted_to_the_end():
    serials = Column("c", "text", np.array([f"A{number}" for number in range(21)] * 3, dtype=object))
    assert overview(serials).extent.startswith("over ")
    assert objections(table.Table((serials,)), ()) == {serials.name: "free text"}
    assert overview(serials.part(slice(20))).extent == "20 labels"


@pytest.mark.parametrize("rows", [slice(3), slice(2, None), slice(None, None, -1)])
def test_a_part_of_a_column_keeps_its_strays_and_spellings(rows):
    column = read_text("code,y\n007,1\noops,2\n009,3\nbad,4\n011,5\n012,6\n").column("code")
    part = column.part(rows)
    assert list(map(part.text, range(len(part.values)))) == list(map(column.text, range(6)))[rows]


@pytest.mark.parametrize("rows_a_day", [1, 1000])
@pytest.mark.parametrize("way", [1, -1])
def test_a_long_tables_clock_is_found_from_a_sample_or_else_from_every_row(monkeypatch, rows_a_day, way):
    monkeypatch.setattr(timeline, "_LONG", 1000)
    days = pd.date_range("2024-01-01", periods=14_000 // rows_a_day).strftime("%d/%m/%Y").repeat(rows_a_day)
    dated = table_of("t", ["day", "y"], [days[::way], np.arange(14_000.0)[::way]])
    dated = replace(dated, columns=(replace(dated.columns[0], kind="date"), dated.columns[1]))
    ordered = timeline.oldest_first(dated)
    assert np.array_equal(ordered["y"], np.arange(14_000))
    assert not timeline.stretches(ordered).any()


@pytest.mark.parametrize(("last", "marked"), [("plain", False), ("café", True)])
def test_one_late_accent_calls_for_a_byte_order_mark(tmp_path, last, marked):
    write_table(table_of("t", ["note"], [["plain"] * 30 + [None, last]]), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked


def test_the_bars_of_a_text_column_follow_the_sorted_labels():
    letters = "qponmlkjihgfedcba"
    cells = [letter for times, letter in enumerate(letters, 1) for _ in range(times)]
    column = Column("kind", "text", np.array([*cells, None], dtype=object))
    assert overview(column).counts.tolist() == list(range(17, 1, -1))
