"""Gathering rows into a table: leaving out what is not data, naming columns and wording the notices."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from anfis_studio.data.reading import columns
from anfis_studio.data.reading.cells import COMMENT_MARKS, Cell, Row, extent, is_comment, is_value, kind_of
from anfis_studio.data.reading.columns import Chunk
from anfis_studio.data.reading.layout import HEAD_ROWS, Layout, find_layout
from anfis_studio.data.reading.limits import check_size
from anfis_studio.data.table import Column, ReadOptions, Table, cell_text
from anfis_studio.data.writing import unguarded
from anfis_studio.errors import AnfisError

Progress = Callable[[float], object]

GATHERING_SHARE = 0.8  # of the progress; the rest goes to converting columns
_BATCH_CELLS = 50_000
_SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|sum|summe|gesamt|toplam|mean|average|avg|median|min(imum)?|max(imum)?|count"
    r"|sd|std|st(d|andard)?\.? ?dev(iation)?|variance|合计|总计|итого)\.? ?:?",
    re.IGNORECASE,
)
_SENTINELS = (-999.0, -9999.0, -99999.0, -999.9, -9999.9, -999.25)


class TableBuilder:
    """Takes a table's rows in batches, and yields the table."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.notices = list(layout.notices)
        self.chunks: list[list[Chunk]] = [[] for _ in range(layout.width)]
        self._lines: list[NDArray[np.int64]] = []
        self._skipped: list[int] = []
        self._short: list[int] = []
        self._unsure: list[int] = []  # lines whose cells cannot be matched to the columns

    def add_rows(self, rows: Iterable[Row], *, spaced: bool = False) -> None:
        """Add rows of any length. Where cells are ``spaced`` apart, a short row does not say which it lacks."""
        width, rows = self.layout.width, iter(rows)
        while batch := list(islice(rows, _BATCH_CELLS // width + 1)):
            fitted = [
                (line, cells if len(cells) == width else self._fit(line, cells, spaced))
                for line, cells in batch
                if line >= self.layout.first_row
            ]
            if kept := [row for row in fitted if row[1]]:
                grid = np.array([cells for _, cells in kept], dtype=object)
                self.add_columns(np.array([line for line, _ in kept]), list(grid.T))

    def add_columns(self, lines: NDArray[np.int64], chunks: list[Chunk]) -> None:
        """Add a stretch of every column, with the line that each row came from."""
        notes = [row for row in self._suspects(chunks) if self._is_note([chunk[row] for chunk in chunks])]
        self._skipped += lines[notes].tolist()
        self._lines.append(np.delete(lines, notes))
        for column, chunk in zip(self.chunks, chunks, strict=True):
            column.append(_compact(np.delete(chunk, notes)))
        check_size(sum(map(len, self._lines)), self.layout.width)

    def finish(self, options: ReadOptions, progress: Progress) -> Table:
        """The table, with the guesses filled in to ``options``."""
        self._drop_summary_rows()
        if not sum(map(len, self._lines)):
            raise AnfisError("There are no rows of data below the header.")
        lines = np.concatenate(self._lines)
        self._note_rows(lines)
        given = self.layout.names + [""] * (self.layout.width - len(self.layout.names))
        kept = [i for i, chunks in enumerate(self.chunks) if given[i] or any(map(_is_filled, chunks))]
        names = self._distinct([given[i] for i in kept])
        surveys = []
        for i in kept:
            progress(GATHERING_SHARE)
            surveys.append(columns.survey(self.chunks[i]))
        guesses = columns.decimal_marks(surveys, options.separator)
        marks, proven = {mark for mark in guesses if mark}, {found.mark for found in surveys if found.mark}
        usual = options.decimal or ("," if marks == {","} else ".")
        unsure = np.flatnonzero(np.isin(lines, self._unsure)).tolist()
        made = []
        for i, name, found, guess in zip(kept, names, surveys, guesses, strict=True):
            if found.kind == "number":
                mark = options.decimal or guess or usual
                made.append(columns.number_column(name, self.chunks[i], found, mark, unsure))
                self._note_numbers(made[-1], found.unit, lines)
                if not options.decimal and (
                    doubt := columns.doubt(name, found, mark, proven, options.separator)
                ):
                    self.notices.append(doubt)
            else:
                made.append(columns.text_column(name, found.kind, self.chunks[i]))
            self.chunks[i] = []
            progress(GATHERING_SHARE + (1 - GATHERING_SHARE) * len(made) / len(kept))
        decimal = options.decimal or (usual if len(marks) < 2 else None)
        if decimal is None:
            self.notices.append(
                "Some columns have decimal points and others decimal commas; each was read its own way."
            )
        header_row = self.layout.header_row or (None if self.layout.names else 0)
        options = replace(options, decimal=decimal, header_row=header_row, transpose=bool(options.transpose))
        return Table(
            tuple(made), has_header=bool(self.layout.names), options=options, notices=tuple(self.notices)
        )

    def _fit(self, line: int, cells: list[Cell], spaced: bool) -> list[Cell]:
        """A row cut or padded to the table's width; empty if it is a note."""
        width, used = self.layout.width, self.layout.used
        if len(cells) > used and is_comment(cells[used]):
            cells = cells[:used]
        if len(cells) >= used and extent(cells) <= used:
            return (cells + [""] * width)[:width]
        values, words = self.layout.count(cells)
        if is_comment(cells[0]) or (words > values) or (self.layout.typed and not values):
            self._skipped.append(line)
            return []
        (self._unsure if spaced or len(cells) > used else self._short).append(line)
        if len(cells) > width:
            return [*cells[: width - 1], " ".join(map(cell_text, cells[width - 1 :]))]
        return cells + [""] * (width - len(cells))

    def _suspects(self, chunks: list[Chunk]) -> list[int]:
        """The few rows worth a closer look: those that do not start like data."""
        if not self.layout.numeric:
            return []
        probe = chunks[self.layout.numeric[0]]
        if probe.dtype != object:
            rows = np.flatnonzero(np.isnan(probe)).tolist()
        else:
            rows = [i for i, cell in enumerate(probe.tolist()) if not str(cell)[-1:].isdigit()]
        if chunks[0].dtype == object:
            starts = (*COMMENT_MARKS, *filter(None, self.layout.names[:1]))
            rows += [i for i, cell in enumerate(chunks[0].tolist()) if str(cell).startswith(starts)]
        return sorted(set(rows))

    def _is_note(self, cells: list[Cell]) -> bool:
        """Whether a full-length row is a comment, a title, a total or the header over again."""
        layout = self.layout
        if layout.names and [cell_text(cell) for cell in cells[: len(layout.names)]] == layout.names:
            return True
        if layout.typed[0] == 0 and (is_comment(cells[0]) or _SUMMARY.fullmatch(str(cells[0]))):
            return True
        if any(is_value(cells[i]) for i in layout.typed):
            return False
        words = {cell for i in layout.typed if kind_of(cell := cells[i]) == "word"}
        alone = layout.used > 1 and sum(cell_text(cell) != "" for cell in cells) == 1
        return len(words) > 1 or (alone and (bool(words) or is_comment(cells[0])))

    def _drop_summary_rows(self) -> None:
        """Drop totals and means at the foot, unless their label is also a category further up."""
        while self._lines and len(self._lines[-1]) > 1:
            label, column = next(((c[-1][-1], c) for c in self.chunks if cell_text(c[-1][-1])), ("", []))
            if not _SUMMARY.fullmatch(str(label)) or sum((chunk == label).sum() for chunk in column) > 1:
                return
            self._skipped.append(int(self._lines[-1][-1]))
            for parts in (self._lines, *self.chunks):
                parts[-1] = parts[-1][:-1]

    def _distinct(self, given: list[str]) -> list[str]:
        names = [unicodedata.normalize("NFC", unguarded(name)) for name in given]
        taken, seen, repeats = set(names), set(), Counter[str]()
        for index, name in enumerate(names):
            stem = names[index] = name or f"column{index + 1}"
            if not name and stem not in taken:
                taken.add(stem)
            elif not name or name in seen:
                while names[index] in taken:
                    repeats[stem] += 1
                    names[index] = f"{stem}_{repeats[stem] + 1}"
                taken.add(names[index])
            seen.add(name)
        if repeats:
            self.notices.append(f"Repeated names were numbered: {_some([repr(name) for name in repeats])}.")
        return names

    def _note_rows(self, lines: NDArray[np.int64]) -> None:
        used = self.layout.used
        if 4 * len(self._unsure) > max(len(lines), 8):
            raise AnfisError(
                f"The rows differ in length: most have {used} cells, but not {_lines(self._unsure)}. "
                "Set the separator, or put quotes around cells that contain it."
            )
        cut_off = " The file may have been cut short." if self._short[-1:] == [lines[-1]] else ""
        for numbers, sentence in (
            (self._skipped, "Left out as titles, notes, totals or repeated headers: {}."),
            (self._short, f"Fewer than {used} cells on {{}}; the last ones were read as missing.{cut_off}"),
            (self._unsure, f"Not {used} cells on {{}}, so the numbers there were read as missing."),
        ):
            if numbers:
                self.notices.append(sentence.format(_lines(sorted(numbers))))

    def _note_numbers(self, column: Column, unit: str, lines: NDArray[np.int64]) -> None:
        unsure = set(self._unsure)
        if rows := [row for row in column.strays if lines[row] not in unsure]:
            shown = [f"{column.strays[row][:40]!r} in row {row + 1} (line {lines[row]})" for row in rows[:5]]
            self.notices.append(
                f"In '{column.name}', not a number and read as missing: {_some(shown, len(rows))}."
            )
        if unit:
            self.notices.append(
                f"In '{column.name}', the numbers were read as written, without their '{unit}'."
            )
        lowest = np.fmin.reduce(column.values)
        if lowest in _SENTINELS and not ((column.values > lowest) & (column.values < lowest / 2)).any():
            self.notices.append(
                f"In '{column.name}', {cell_text(lowest)} was read as a number. If it marks a gap, empty those cells."
            )


def table_from_rows(rows: Iterable[Row], options: ReadOptions, progress: Progress) -> Table:
    """The table in these rows, none of them empty."""
    rows = iter(transposed(rows) if options.transpose else rows)
    head = list(islice(rows, HEAD_ROWS + (options.header_row or 0)))
    if options.transpose is None and options.header_row is None and lies_sideways(head):
        table = table_from_rows(head, replace(options, transpose=True), progress)
        return replace(table, notices=(SIDEWAYS, *table.notices))
    builder = TableBuilder(find_layout(head, options.header_row))
    builder.add_rows(chain(head, rows))
    return builder.finish(options, progress)


SIDEWAYS = (
    "There are far more columns than rows, so each column was taken as a sample. Transpose can be turned off."
)


def lies_sideways(head: list[Row]) -> bool:
    """Whether these are a few long rows of values, at most labelled on the left."""
    long = all(len(cells) >= max(50, 5 * len(head)) for _, cells in head)
    return (
        len(head) > 1 and long and all(kind_of(cell) != "word" for _, cells in head for cell in cells[1:50])
    )


def transposed(rows: Iterable[Row]) -> list[Row]:
    """The columns as rows, numbered from 1."""
    grid = [cells for _, cells in rows]
    width = max(map(len, grid), default=0)
    check_size(width, len(grid))
    turned = ([cells[i] if i < len(cells) else "" for cells in grid] for i in range(width))
    return [(line, cells) for line, cells in enumerate(turned, 1) if extent(cells)]


def _compact(chunk: Chunk) -> Chunk:
    """A chunk as floats, if it holds nothing else."""
    return chunk.astype(float) if chunk.dtype == object and set(map(type, chunk)) == {float} else chunk


def _is_filled(chunk: Chunk) -> bool:
    return chunk.dtype != object or bool((chunk != "").any())


def _some(items: Sequence[object], count: int = 0) -> str:
    more = max(count, len(items)) - 5
    return ", ".join(map(str, items[:5])) + (f" and {more:,} more" if more > 0 else "")


def _lines(numbers: list[int]) -> str:
    return f"line{'s' if len(numbers) > 1 else ''} {_some(numbers)}"
