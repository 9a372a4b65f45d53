"""Writing tables as CSV, TSV or Excel files, with every value intact and text left as text."""

import datetime
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anfis_studio.core.errors import AnfisError
from anfis_studio.core.files import PathLike, replacing
from anfis_studio.core.pacing import pieces
from anfis_studio.data.conversion import as_table
from anfis_studio.data.labels import texts_of
from anfis_studio.data.table import Column, Table

WRITABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767

_BATCH_CELLS = 5000
# What a spreadsheet would run. A lone sign or a signed number is harmless.
_FORMULA = re.compile(r"'*(?:[=@\t\r]|[-+](?![\d.,]*(?:[eE][-+]?\d+)?%?\Z))")
_EXCEL_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d(\.\d{1,3}0{0,3})?)?)?")  # to the millisecond
_DATE_FORMATS = {10: "yyyy-mm-dd", 19: "yyyy-mm-dd hh:mm:ss", 26: "yyyy-mm-dd hh:mm:ss.000"}  # by length


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell, with an apostrophe before whatever a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """The reverse of ``spreadsheet_text``."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_table(table: Table, path: PathLike) -> None:
    """Write a table, whole or not at all, in the format that the extension names.

    >>> from anfis_studio import example, read_table
    >>> write_table(example("iris").data.table, "iris.xlsx")
    >>> len(read_table("iris.xlsx"))
    150
    """
    table, suffix = as_table(table), Path(path).suffix.lower()
    if suffix not in WRITABLE_SUFFIXES:
        raise AnfisError(f"Cannot write {path}: a table's name must end in {', '.join(WRITABLE_SUFFIXES)}.")
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            _write_workbook(table, scratch)
            return
        with scratch.open("w", encoding="utf-8", newline="") as file:
            if _needs_byte_order_mark(table):
                file.write("\ufeff")
            file.writelines(_text_batches(table, "\t" if suffix == ".tsv" else ","))


def table_text(table: Table) -> str:
    """The table as CSV text, with a header, decimal points and empty cells for missing values."""
    return "".join(_text_batches(table, ","))


def _needs_byte_order_mark(table: Table) -> bool:
    """Excel reads UTF-8 only after one, while other programs trip on it, so plain ASCII goes without."""
    notes = (text for column in table.columns for text in (column.name, *column.strays.values()))
    worded = [column for column in table.columns if column.has_text]
    cells = (
        "".join(filter(None, texts_of(column, rows))) for column in worded for rows in pieces(len(table))
    )
    return not all(text.isascii() for text in chain(notes, cells))


def _batches(table: Table) -> Iterator[slice]:
    return pieces(len(table), _BATCH_CELLS // max(len(table.columns), 1) + 1) if len(table) else iter(())


def _text_batches(table: Table, separator: str) -> Iterator[str]:
    # Semicolons and tabs are quoted too: a spreadsheet set up for them would start a new cell there.
    special = re.compile(f'["\r\n\t;,{re.escape(separator)}]')

    def field(text: str) -> str:
        text = spreadsheet_text(text)
        return '"' + text.replace('"', '""') + '"' if special.search(text) else text

    def fields(column: Column, rows: slice) -> list[str]:
        if column.kind != "number":
            return [field(text) if text else "" for text in column.values[rows].tolist()]
        texts = _number_texts(column.values[rows])
        for row in np.flatnonzero(_as_typed(column, rows)).tolist():
            texts[row] = field(column.text(rows.start + row))
        return texts

    yield separator.join(map(field, table.names)) + "\n"
    for rows in _batches(table):
        cells = zip(*(fields(column, rows) for column in table.columns), strict=True)
        yield "".join([(separator.join(row) or '""') + "\n" for row in cells])


def _number_texts(values: NDArray[np.float64]) -> list[str]:
    """The shortest texts that give the floats back; msgspec is five times faster at it than repr."""
    import msgspec

    listed = msgspec.json.encode(values.tolist()).decode()[1:-1] + ","
    return listed.replace(".0,", ",").replace("null", "").split(",")[:-1]


def _as_typed(column: Column, rows: slice) -> NDArray[np.bool_]:
    """Which cells of a numeric column have to be written from their text."""
    values = column.values[rows]
    if column.typed is not None:
        return np.ones(len(values), dtype=bool)
    return np.asarray(~np.isfinite(values) if column.strays else np.isinf(values))


def _write_workbook(table: Table, path: Path) -> None:
    import xlsxwriter

    if len(table) >= EXCEL_ROWS or len(table.columns) > EXCEL_COLUMNS:
        raise AnfisError(
            f"An Excel sheet holds {EXCEL_ROWS - 1:,} rows below its header and {EXCEL_COLUMNS:,} columns, "
            f"but this table has {len(table):,} and {len(table.columns):,}. Save it as .csv instead."
        )
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            _fill_sheet(book, table)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError behind it


def _fill_sheet(book: Any, table: Table) -> None:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    forms = [form and book.add_format({"num_format": form}) for form in map(_date_format, table.columns)]
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(table.columns):
        sheet.set_column(
            index, index, min(max(len(column.name) + 2, 23 if column.kind == "date" else 12), 40)
        )
        sheet.write_string(0, index, column.name, bold)
    for rows in _batches(table):
        cells = zip(*(_sheet_cells(column, rows) for column in table.columns), strict=True)
        for row, values in enumerate(cells, rows.start + 1):
            for index, value in enumerate(values):
                if isinstance(value, float):
                    sheet.write_number(row, index, value)
                elif isinstance(value, datetime.date):
                    sheet.write_datetime(row, index, value, forms[index])
                elif len(value) > EXCEL_CHARACTERS:
                    raise AnfisError(
                        f"Row {row} holds a text too long for an Excel cell. Save it as .csv instead."
                    )
                elif value:
                    sheet.write_string(row, index, value)


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a float needs up to 17."""

    def __format__(self, specification: str) -> str:
        return float.__repr__(self)


def _sheet_cells(column: Column, rows: slice) -> list[Any]:
    values = column.values[rows].tolist()
    if column.kind != "number":
        return [_date(text or "") if column.kind == "date" else text or "" for text in values]
    cells: list[Any] = [_Exact(value) if value == value else "" for value in values]
    for row in np.flatnonzero(_as_typed(column, rows)).tolist():
        cells[row] = column.text(rows.start + row)
    return cells


def _date_format(column: Column) -> str | None:
    """One format for all the column's Excel dates, if it has any."""
    texts = filter(None, column.values.tolist()) if column.kind == "date" else ()
    longest = max((len(text) for text in texts if _EXCEL_DATE.fullmatch(text)), default=0)
    return next((form for length, form in _DATE_FORMATS.items() if 0 < longest <= length), None)


def _date(text: str) -> datetime.datetime | str:
    """A date that Excel can hold, where the text leaves no doubt about day and month."""
    if not _EXCEL_DATE.fullmatch(text) or text < "1900-03":
        return text
    try:
        return datetime.datetime.fromisoformat(text)
    except ValueError:
        return text
