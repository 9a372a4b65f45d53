"""Turning the cells of a column into numbers, dates or text."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anfis_studio.core.arrays import Floats
from anfis_studio.data.dates import COMPACT_DAY
from anfis_studio.data.read.cells import MISSING_WORDS, Cell, kind_of, spelled_number
from anfis_studio.data.table import EXACT_INTEGERS, Column, Kind, ReadOptions, cell_text
from anfis_studio.data.writing import unguarded

Chunk = NDArray[Any]  # a stretch of one column: floats, or objects that are each a Cell

_SAMPLE = 400
_GAP_CODES = (-999.0, -9999.0, -99999.0, -999.9, -9999.9, -999.25)
# Among words, "None" or "Na" is more likely a category than a gap.
_MISSING_TEXT = frozenset(("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "-"))
_IDENTIFIER = re.compile(r"0\d+|-?\d{16,}")
_COMPACT_DATE = re.compile(rf"{COMPACT_DAY}(?:(?:[01]\d|2[0-3])(?:[0-5]\d){{0,2}})?")


def is_filled(chunk: Chunk) -> bool:
    """Whether a chunk holds anything but empty text or NaN."""
    return chunk.tolist().count("") < len(chunk) if chunk.dtype == object else not np.isnan(chunk).all()


def joined(chunk: Chunk) -> str | None:
    """The cells with NUL around each, to be searched all at once; None unless they are all text."""
    try:
        return "\0" + "\0".join(chunk.tolist()) + "\0"
    except TypeError:
        return None


@dataclass(frozen=True)
class Survey:
    """What a sample says of a column."""

    kind: Kind
    mark: str | None = None  # the decimal mark, where some cell can be read with no other
    doubtful: str = ""  # a cell such as 1,234, which either mark can read
    has_small_integers: bool = False
    unit: str = ""
    is_identifier: bool = False  # Leading zeros or more digits than a float holds.
    has_numbers: bool = False  # Text with many numbers among the words.


def survey(chunks: list[Chunk]) -> Survey:
    """Look at cells from all along a column."""
    cells = _sample(chunks)
    kinds = {cell: kind_of(cell) for cell in set(cells)}
    counts, distinct = Counter(kinds[cell] for cell in cells), Counter(kinds.values())
    if counts["date"] > counts["number"] and counts["date"] >= counts["word"]:
        return Survey("date")
    numbers = (cell_text(cell) for cell, kind in kinds.items() if kind == "number")
    if distinct["number"] > 2 + counts["word"] and all(map(_COMPACT_DATE.fullmatch, numbers)):
        return Survey("date")
    if counts["number"] < counts["word"] and distinct["number"] <= 2 * distinct["word"]:
        return Survey("text", has_numbers=3 * counts["number"] > counts["word"])
    texts = [cell for cell in cells if isinstance(cell, str) and kinds[cell] == "number"]
    marks: Counter[str] = Counter()
    units = Counter({"": counts["number"] - len(texts)})
    doubtful = ""
    for text in texts:
        point, comma = spelled_number(text, "."), spelled_number(text, ",")
        units[(point or comma or (0, ""))[1]] += 1
        if not (point and comma):
            marks["." if point else ","] += 1
        elif point != comma:
            doubtful = doubtful or text
    unit = units.most_common(1)[0][0]
    codes = (bool(re.fullmatch(r"\d+[A-Z]", text)) for text in texts)
    if unit.isupper() and 2 * sum(codes) > len(texts) and units[unit] < 0.9 * len(texts):
        return Survey("text", has_numbers=True)  # 304, 316L and 2A are labels, not litres and amperes.
    whole = [float(text) for text in texts if text.isdecimal()]
    whole += [cell for cell in cells if isinstance(cell, float) and math.isfinite(cell)]
    return Survey(
        "number",
        max(marks, key=marks.__getitem__, default=None),
        doubtful,
        any(100 <= abs(value) < 1000 for value in whole) and all(value % 1 == 0 for value in whole),
        unit,
        any(map(_IDENTIFIER.fullmatch, texts)),
    )


def _sample(chunks: list[Chunk]) -> list[Cell]:
    """Filled cells at scattered places: a fixed step could fall in with a pattern in the rows."""
    cells: list[Cell] = []
    share = max(_SAMPLE // len(chunks), 8)
    for chunk in chunks:
        filled = chunk[chunk != ""] if chunk.dtype == object and not all(chunk) else chunk
        if len(filled) > share:
            filled = filled[(np.arange(share) * 0.6180339887 % 1 * len(filled)).astype(int)]
        cells += filled.tolist()
    return cells


def decimal_marks(surveys: list[Survey], options: ReadOptions) -> tuple[list[str], str | None]:
    """Each column's decimal mark, and the table's if they agree.

    A column of cells like 1,234 follows the other columns. With no such help its mark is a decimal one,
    unless it also separates the cells, or whole numbers like 987 stand beside it. A point parts thousands
    only between semicolons, the sign of a country that writes them so.
    """
    votes = Counter(found.mark for found in surveys if found.mark)

    def guess(found: Survey) -> str:
        if "." in found.doubtful and options.separator == ",":
            return "."
        if votes:
            return votes.most_common(1)[0][0]
        if "." in found.doubtful:
            return "," if found.has_small_integers and options.separator == ";" else "."
        return "." if found.has_small_integers or options.separator == "," else ","

    marks = [options.decimal or found.mark or (found.doubtful and guess(found)) for found in surveys]
    usual = "," if set(marks) - {""} == {","} else "."
    return [mark or usual for mark in marks], None if {".", ","} <= set(marks) else usual


def doubts(names: list[str], surveys: list[Survey], marks: list[str], options: ReadOptions) -> Iterator[str]:
    """Sentences on guessed decimal marks that could make numbers a thousand times too large or small."""
    if options.decimal:
        return
    proven = {found.mark for found in surveys if found.mark}
    if len(proven) > 1:
        yield "Some columns have decimal points and others decimal commas; each was read its own way."
    likely = proven or ({"."} if options.separator != ";" else set())
    for name, found, mark in zip(names, surveys, marks, strict=True):
        is_plain = mark in found.doubtful and likely == {mark} and not found.has_small_integers
        if found.doubtful and not found.mark and not is_plain:
            other = "," if mark == "." else "."
            read, rival = (cell_text(_spelled(found.doubtful, each, found.unit)) for each in (mark, other))
            yield (
                f"In '{name}', {found.doubtful} could mean {read} or {rival}. It was read as {read}; "
                f"if that is wrong, set the decimal mark to '{other}'."
            )


def remarks(column: Column, found: Survey) -> Iterator[str]:
    """Sentences on cells that may stand for something else than they were read as."""
    if found.has_numbers:
        yield f"'{column.name}' holds more words than numbers, so it was read as text."
    if not column.text(0) and column.missing.all() and not column.strays:
        yield f"'{column.name}' has no values."
    if column.kind != "number":
        return
    values = column.values
    lowest = np.fmin.reduce(values)
    if found.unit:
        yield f"In '{column.name}', the numbers were read as written, without their '{found.unit}'."
    if lowest in _GAP_CODES and not ((values > lowest) & (values < lowest / 2)).any():
        yield f"In '{column.name}', {lowest:g} was read as a number. If it marks a gap, empty those cells."
    if re.search(r"(?i)\bdate", column.name) and 20_000 < lowest <= np.fmax.reduce(values) < 80_000:
        yield f"'{column.name}' seems to hold a spreadsheet's day counts, which were read as numbers."


def text_column(name: str, kind: Kind, chunks: list[Chunk]) -> Column:
    """A column of text or dates, as typed."""
    missing = MISSING_WORDS if kind == "date" else _MISSING_TEXT
    if kind == "text" and any("+" in chunk.tolist() for chunk in chunks if chunk.dtype == object):
        missing -= {"-"}  # the two levels of a factor
    return Column(name, kind, np.concatenate([_texts(chunk, missing) for chunk in chunks]))


def _texts(chunk: Chunk, missing: frozenset[str]) -> Chunk:
    whole, texts = joined(chunk), chunk.tolist()
    if whole and whole.isascii() and "'" not in whole and missing.isdisjoint(texts):
        return chunk
    texts = list(map(cell_text, texts))
    if not "".join(texts).isascii():  # é is one label, whether it was typed as one character or as two
        texts = [unicodedata.normalize("NFC", text) for text in texts]
    cells = [None if text in missing else unguarded(text) if text[0] == "'" else text for text in texts]
    return np.array(cells, dtype=object)


def number_column(
    name: str, chunks: list[Chunk], found: Survey, mark: str, unsure: list[int], place: Floats | None
) -> Column:
    """A column of finite numbers. Any other cell, and every cell of the ``unsure`` rows, is a stray.

    The numbers are put in ``place``, where some of the chunks may be already.
    """
    parts, strays, start = [], {}, 0
    unsure_rows = np.array(unsure, dtype=int)
    for chunk in chunks:
        if chunk.dtype != object and not unsure and found.unit != "%" and not np.isinf(chunk).any():
            parts.append(chunk)
            start += len(chunk)
            continue
        values = _plain_numbers(chunk, mark)
        if found.unit == "%":
            values[np.abs(values) < 1] = math.nan  # for a closer look
        unread = np.flatnonzero(~np.isfinite(values))
        for row in unread[chunk[unread] != ""].tolist():
            text = cell_text(chunk[row])
            values[row] = math.nan if text in MISSING_WORDS else _spelled(text, mark, found.unit)
            if math.isnan(values[row]) and text not in MISSING_WORDS:
                strays[start + row] = unguarded(text)
        for row in unsure_rows[(unsure_rows >= start) & (unsure_rows < start + len(chunk))].tolist():
            if not math.isnan(values[row - start]):
                values[row - start], strays[row] = math.nan, cell_text(chunk[row - start])
        parts.append(values)
        start += len(chunk)
    keep_typed = found.is_identifier or found.unit or _has_long_integers(chunks, parts)
    typed = text_column(name, "text", chunks).values if keep_typed else None
    values = np.concatenate(parts, out=place)
    return Column(name, "number", values, dict(sorted(strays.items())), typed, found.unit)


def _plain_numbers(chunk: Chunk, mark: str) -> NDArray[np.float64]:
    """The cells that need no more than ``float``; NaN for the rest."""
    if chunk.dtype != object:
        return chunk.astype(float)
    if not is_filled(chunk):
        return np.full(len(chunk), math.nan)
    values = []
    for cell in chunk.tolist():
        if isinstance(cell, str):
            if mark == ",":
                cell = cell.replace(".", "_").replace(",", ".")
            try:
                cell = math.nan if not cell or "_" in cell else float(cell)
            except ValueError:
                cell = math.nan
        values.append(cell)
    return np.array(values, dtype=float)


def _spelled(text: str, mark: str, unit: str) -> float:
    value, written_unit = spelled_number(text, mark) or (math.nan, "")
    if unit == "%" and not written_unit and 0 < abs(value) < 1:
        return math.nan  # Among percentages, 0.07 may be 7 % or 0.07 %.
    return value if math.isfinite(value) and written_unit in ("", unit) else math.nan


def _has_long_integers(chunks: list[Chunk], parts: list[NDArray[np.float64]]) -> bool:
    return any(
        _IDENTIFIER.fullmatch(str(cell))
        for chunk, values in zip(chunks, parts, strict=True)
        if chunk.dtype == object
        for cell in chunk[np.abs(values) >= EXACT_INTEGERS]
    )
