"""Gathering rows into a table: leaving out what is not data, naming columns and wording the notices."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import first_few
from anfis_studio.data.read import columns, totals
from anfis_studio.data.read.cells import (
    COMMENT_MARKS,
    MISSING_WORDS,
    Cell,
    Row,
    extent,
    is_comment,
    is_unit,
    is_value,
    kind_of,
)
from anfis_studio.data.read.columns import Chunk
from anfis_studio.data.read.layout import TableLayout
from anfis_studio.data.read.limits import MAX_CELLS, check_size
from anfis_studio.data.table import Column, ReadOptions, Table, cell_text
from anfis_studio.data.writing import unguarded

Progress = Callable[[float], object]
Lines = NDArray[np.int64]  # each row's line in the file

GATHERING_SHARE = 0.8  # of the progress; the rest goes to converting columns
_BATCH_CELLS = 50_000
_SUBTOTALS = ("Subtotal", "Sub-total", "subtotal", "SUBTOTAL")


class TableBuilder:
    """Takes a table's rows in batches, and yields the table."""

    def __init__(self, layout: TableLayout, most_rows: int = 0) -> None:
        """With a guess at ``most_rows``, numbers go straight to their place and are not copied again."""
        self.layout = layout
        self._places = np.empty((layout.width, min(most_rows, MAX_CELLS // layout.width)))
        self._count = 0
        self.notices = list(layout.notices)
        self.chunks: list[list[Chunk]] = [[] for _ in range(layout.width)]
        self._lines: list[Lines] = []
        self._skipped: list[int] = []
        self._renamed: list[int] = []  # skipped lines that hold other names than the header
        self._short: list[int] = []
        self._unsure: list[int] = []  # lines whose cells cannot be matched to the columns

    def add_rows(self, rows: Iterable[Row]) -> None:
        """Add rows of any length."""
        width, rows = self.layout.width, iter(rows)
        while True:
            # One flat list, since keeping a list per row sets off long garbage collections.
            lines, cells = [], []
            for line, row in rows:
                if line >= self.layout.first_row and (len(row) == width or (row := self._fit(line, row))):
                    lines.append(line)
                    cells += row
                    if len(cells) >= _BATCH_CELLS:
                        break
            if not lines:
                return
            self.add_columns(np.array(lines), list(np.array(cells, dtype=object).reshape(-1, width).T))

    def add_columns(self, lines: Lines, chunks: list[Chunk]) -> None:
        """Add a stretch of every column, with the line that each row came from."""
        suspects = {row: [chunk[row] for chunk in chunks] for row in self._suspects(chunks)}
        notes = [row for row, cells in suspects.items() if self._is_note(cells)]
        for row in notes:
            self._check_names(int(lines[row]), suspects[row])
        self._skipped += lines[notes].tolist()
        self._lines.append(np.delete(lines, notes))
        start, self._count = self._count, self._count + len(self._lines[-1])
        check_size(self._count, self.layout.width)
        for column, place, chunk in zip(self.chunks, self._places, chunks, strict=True):
            column.append(_placed(np.delete(chunk, notes) if notes else chunk, place[start : self._count]))

    def finish(self, options: ReadOptions, progress: Progress) -> Table:
        """The table, with the guesses filled in to ``options``."""
        if not self._count:
            raise AnfisError("There are no rows of data below the header.")
        lines = np.concatenate(self._lines)
        given = self.layout.names + [""] * (self.layout.width - len(self.layout.names))
        kept = [  # A matrix of numbers keeps even a column of NaN.
            i
            for i, chunks in enumerate(self.chunks)
            if given[i] or chunks[0].dtype != object or any(map(columns.is_filled, chunks))
        ]
        names = self._distinct([given[i] for i in kept])
        surveys = [columns.survey(self.chunks[i]) for i in kept]
        marks, decimal = columns.decimal_marks(surveys, options)
        unsure = np.flatnonzero(np.isin(lines, self._unsure)).tolist()
        made = []
        for i, name, found, mark in zip(kept, names, surveys, marks, strict=True):
            if found.kind == "number":
                place = self._places[i][: self._count] if self._count <= len(self._places[i]) else None
                column = columns.number_column(name, self.chunks[i], found, mark, unsure, place)
                made.append(replace(column, unit=column.unit or "".join(self.layout.units[i : i + 1])))
            else:
                made.append(columns.text_column(name, found.kind, self.chunks[i]))
            self.chunks[i] = []
            progress(GATHERING_SHARE + (1 - GATHERING_SHARE) * len(made) / len(kept))
        if self.layout.numeric:
            made, lines = self._without_totals(made, lines)
        self._note_rows(lines)
        self.notices += columns.doubts(names, surveys, marks, options)
        for column, found in zip(made, surveys, strict=True):
            self._note_strays(column, lines)
            self.notices += columns.remarks(column, found)
        header_row = self.layout.header_row or (None if self.layout.names else 0)
        options = replace(options, decimal=decimal, header_row=header_row, transpose=bool(options.transpose))
        return Table(
            tuple(made),
            has_header=bool(self.layout.names),
            options=options,
            notices=tuple(self.notices),
            breaks=_breaks(lines),
        )

    def _fit(self, line: int, cells: list[Cell]) -> list[Cell]:
        """A row cut or padded to the table's width; empty if it is a note."""
        width, used = self.layout.width, self.layout.used
        if len(cells) > used and is_comment(cells[used]):
            cells = cells[:used]
        if len(cells) >= self.layout.least and extent(cells) <= used:
            return (cells + [""] * width)[:width]
        values, words = self.layout.count(cells)
        is_shifted = len(cells) > used and sum(map(is_value, cells)) >= len(self.layout.typed)
        if is_comment(cells[0]) or (self.layout.typed and (words > values or not values) and not is_shifted):
            self._skipped.append(line)
            return []
        (self._unsure if self.layout.spaced or len(cells) > used else self._short).append(line)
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
            starts = (*COMMENT_MARKS, *_SUBTOTALS, *filter(None, self.layout.names[:1]))
            text = columns.joined(chunks[0])
            if text is None or any(start[0] in text and "\0" + start in text for start in starts):
                rows += [i for i, cell in enumerate(chunks[0].tolist()) if str(cell).startswith(starts)]
        return sorted(set(rows))

    def _is_note(self, cells: list[Cell]) -> bool:
        """Whether a full-length row is a comment, a title, a total or the header over again."""
        layout = self.layout
        if layout.names and [cell_text(cell) for cell in cells[: len(layout.names)]] == layout.names:
            return True
        if layout.typed[0] == 0 and (is_comment(cells[0]) or totals.SUMMARY.fullmatch(str(cells[0]))):
            return True
        if cells[0] in _SUBTOTALS:
            return True
        if any(is_value(cells[i]) for i in layout.typed):
            return False
        words = {cell for i in layout.typed if kind_of(cell := cells[i]) == "word"}
        alone = layout.used > 1 and sum(cell_text(cell) != "" for cell in cells) == 1
        is_remark = is_comment(cells[0]) or any(
            cell_text(cells[i]) not in MISSING_WORDS for i in layout.typed
        )
        return len(words) > 1 or (alone and is_remark)

    def _check_names(self, line: int, cells: list[Cell]) -> None:
        """Look at a skipped row for the header of another table, stacked below the first."""
        names = self.layout.names
        texts = [cell_text(cell) for cell in cells[: len(names)]]
        moved = [
            text for text, name in zip(texts, names, strict=True) if text and text != name and text in names
        ]
        if len(set(moved)) > 1:
            raise AnfisError(
                f"Line {line} names the columns again in another order. "
                "Put both blocks in the same order, or save each in a file of its own."
            )
        if names and all(texts) and not set(texts) & set(names) and not is_comment(cells[0]):
            is_header = self.layout.count(cells)[1] == len(self.layout.typed[:50]) > 1
            if is_header and not any(map(is_unit, cells)):
                self._renamed.append(line)

    def _without_totals(self, made: list[Column], lines: Lines) -> tuple[list[Column], Lines]:
        """The columns and their lines, less the totals and other statistics at the foot."""
        rows = len(lines) - totals.labelled_rows(made)
        self._skipped += lines[rows:].tolist()
        if count := totals.computed_rows(made, rows, _breaks(lines)):
            rows -= count
            computed = _lines(lines[rows : rows + count].tolist())
            self.notices.append(f"Left out as sums or other statistics of the rows above: {computed}.")
        gone = set(lines[rows:].tolist())
        self._short, self._unsure = (
            [n for n in each if n not in gone] for each in (self._short, self._unsure)
        )
        return [column.part(slice(rows)) for column in made] if gone else made, lines[:rows]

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
            self.notices.append(
                f"Repeated names were numbered: {first_few(map(repr, repeats), count=len(repeats))}."
            )
        return names

    def _note_rows(self, lines: Lines) -> None:
        used = self.layout.used
        if 4 * len(self._unsure) > max(len(lines), 8):
            raise AnfisError(
                f"The rows differ in length: most have {used} cells, but not {_lines(self._unsure)}. "
                "Set the separator, or put quotes around cells that contain it."
            )
        if used == 1 and len(set(np.diff(lines[:10_000]).tolist())) > 1 and not self._skipped:
            self.notices.append("Empty rows were left out. Lags do not reach across them.")
        cut_off = " The file may have been cut short." if self._short[-1:] == [lines[-1]] else ""
        renamed = [line for line in self._renamed if line < lines[-1]]
        for numbers, sentence in (
            (self._skipped, "Left out as titles, notes, totals or repeated headers: {}."),
            (self._short, f"Fewer than {used} cells on {{}}; the last ones were read as missing.{cut_off}"),
            (self._unsure, f"Not {used} cells on {{}}, so the numbers there were read as missing."),
            (renamed, "Other names stand on {}, yet the rows below were read as more of the same table."),
        ):
            if numbers:
                self.notices.append(sentence.format(_lines(sorted(numbers))))

    def _note_strays(self, column: Column, lines: Lines) -> None:
        unsure = set(self._unsure)
        if rows := [row for row in column.strays if lines[row] not in unsure]:
            shown = [f"{column.strays[row][:40]!r} in row {row + 1} (line {lines[row]})" for row in rows[:5]]
            self.notices.append(
                f"In '{column.name}', not a number and read as missing: {first_few(shown, count=len(rows))}."
            )


def _breaks(lines: Lines) -> tuple[int, ...]:
    """The rows after empty or skipped lines, which mean nothing in a file that is spaced out throughout."""
    breaks = np.flatnonzero(np.diff(lines) > 1) + 1
    return tuple(breaks.tolist()) if 5 * len(breaks) < len(lines) else ()


def _placed(chunk: Chunk, place: Floats) -> Chunk:
    """A chunk as floats if it holds nothing else, and then in that place if it fits."""
    if chunk.dtype == object and not (len(chunk) and all(type(cell) is float for cell in chunk)):
        return chunk
    if len(place) < len(chunk):
        return chunk.astype(float, copy=False)
    place[:] = chunk
    return place


def _lines(numbers: list[int]) -> str:
    return f"line{'s' if len(numbers) > 1 else ''} {first_few(numbers, count=len(numbers))}"
