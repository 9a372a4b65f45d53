"""Gathering rows into a table: leaving out what is not data, naming columns and wording the notices."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from anfis_studio.data.reading import columns
from anfis_studio.data.reading.cells import COMMENT_MARKS, Cell, Row, extent, is_comment, is_value, kind_of
from anfis_studio.data.reading.columns import Chunk
from anfis_studio.data.reading.layout import Layout
from anfis_studio.data.reading.limits import check_size
from anfis_studio.data.table import Column, ReadOptions, Table, cell_text
from anfis_studio.data.writing import unguarded
from anfis_studio.errors import AnfisError

Progress = Callable[[float], object]

GATHERING_SHARE = 0.8  # of the progress; the rest goes to converting columns
_BATCH_CELLS = 50_000
_SUMMARY = re.compile(
    r"(?:(?:grand |sub-?)?(?:totals?|sum|summe|gesamt|toplam|合计|总计|итого)|(?P<statistic>mean|average|avg"
    r"|median|min(?:imum)?|max(?:imum)?|count|sd|std|st(?:d|andard)?\.? ?dev(?:iation)?|variance))\.? ?:?",
    re.IGNORECASE,
)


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

    def add_rows(self, rows: Iterable[Row]) -> None:
        """Add rows of any length."""
        width, rows = self.layout.width, iter(rows)
        while batch := list(islice(rows, _BATCH_CELLS // width + 1)):
            fitted = [
                (line, cells if len(cells) == width else self._fit(line, cells))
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
        if not sum(map(len, self._lines)):
            raise AnfisError("There are no rows of data below the header.")
        self._drop_summary_rows()
        lines = np.concatenate(self._lines)
        self._note_rows(lines)
        given = self.layout.names + [""] * (self.layout.width - len(self.layout.names))
        kept = [i for i, chunks in enumerate(self.chunks) if given[i] or any(map(columns.is_filled, chunks))]
        names = self._distinct([given[i] for i in kept])
        surveys = [columns.survey(self.chunks[i]) for i in kept]
        marks, decimal = columns.decimal_marks(surveys, options)
        self.notices += columns.doubts(names, surveys, marks, options)
        unsure = np.flatnonzero(np.isin(lines, self._unsure)).tolist()
        made = []
        for i, name, found, mark in zip(kept, names, surveys, marks, strict=True):
            if found.kind == "number":
                made.append(columns.number_column(name, self.chunks[i], found, mark, unsure))
                self._note_strays(made[-1], lines)
            else:
                made.append(columns.text_column(name, found.kind, self.chunks[i]))
            self.notices += columns.remarks(made[-1], found)
            self.chunks[i] = []
            progress(GATHERING_SHARE + (1 - GATHERING_SHARE) * len(made) / len(kept))
        header_row = self.layout.header_row or (None if self.layout.names else 0)
        options = replace(options, decimal=decimal, header_row=header_row, transpose=bool(options.transpose))
        breaks = np.flatnonzero(np.diff(lines) > 1) + 1
        return Table(
            tuple(made),
            has_header=bool(self.layout.names),
            options=options,
            notices=tuple(self.notices),
            # In a file that is spaced out throughout, an empty line means nothing.
            breaks=tuple(breaks.tolist()) if 5 * len(breaks) < len(lines) else (),
        )

    def _fit(self, line: int, cells: list[Cell]) -> list[Cell]:
        """A row cut or padded to the table's width; empty if it is a note."""
        width, used = self.layout.width, self.layout.used
        if len(cells) > used and is_comment(cells[used]):
            cells = cells[:used]
        if len(cells) >= used and extent(cells) <= used:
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
        """Drop totals and means at the foot, unless their label may be a category, as Average is."""
        while (rows := sum(map(len, self._lines))) > 1:
            last = max(i for i, lines in enumerate(self._lines) if len(lines))
            column = next((chunks for chunks in self.chunks if cell_text(chunks[last][-1])), self.chunks[0])
            found = _SUMMARY.fullmatch(cell_text(column[last][-1]))
            if not found or (found["statistic"] and rows <= 5):
                return
            if sum((chunk == found[0]).sum() for chunk in column if chunk.dtype == object) > 1:
                return
            self._skipped.append(int(self._lines[last][-1]))
            for parts in (self._lines, *self.chunks):
                parts[last] = parts[last][:-1]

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
        if used == 1 and len(set(np.diff(lines[:10_000]).tolist())) > 1 and not self._skipped:
            self.notices.append("Empty rows were left out. Lags do not reach across them.")
        cut_off = " The file may have been cut short." if self._short[-1:] == [lines[-1]] else ""
        for numbers, sentence in (
            (self._skipped, "Left out as titles, notes, totals or repeated headers: {}."),
            (self._short, f"Fewer than {used} cells on {{}}; the last ones were read as missing.{cut_off}"),
            (self._unsure, f"Not {used} cells on {{}}, so the numbers there were read as missing."),
        ):
            if numbers:
                self.notices.append(sentence.format(_lines(sorted(numbers))))

    def _note_strays(self, column: Column, lines: NDArray[np.int64]) -> None:
        unsure = set(self._unsure)
        if rows := [row for row in column.strays if lines[row] not in unsure]:
            shown = [f"{column.strays[row][:40]!r} in row {row + 1} (line {lines[row]})" for row in rows[:5]]
            self.notices.append(
                f"In '{column.name}', not a number and read as missing: {_some(shown, len(rows))}."
            )


def _compact(chunk: Chunk) -> Chunk:
    """A chunk as floats, if it holds nothing else."""
    return chunk.astype(float) if chunk.dtype == object and set(map(type, chunk)) == {float} else chunk


def _some(items: Sequence[object], count: int = 0) -> str:
    more = max(count, len(items)) - 5
    return ", ".join(map(str, items[:5])) + (f" and {more:,} more" if more > 0 else "")


def _lines(numbers: list[int]) -> str:
    return f"line{'s' if len(numbers) > 1 else ''} {_some(numbers)}"
