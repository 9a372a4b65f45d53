"""Reading text tables, a block of lines at a time."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from anfis_studio.data.reading import columns
from anfis_studio.data.reading.builder import (
    GATHERING_SHARE,
    Progress,
    TableBuilder,
    lies_sideways,
    table_from_rows,
)
from anfis_studio.data.reading.cells import MISSING_WORDS
from anfis_studio.data.reading.columns import Chunk
from anfis_studio.data.reading.layout import HEAD_ROWS, find_layout
from anfis_studio.data.reading.splitting import SPACE, Splitter, guess_separator
from anfis_studio.data.table import EXACT_INTEGERS, ReadOptions, Table
from anfis_studio.errors import AnfisError

BLOCK_CHARACTERS = 1_000_000  # No single call on a block keeps other threads waiting for long.
BULK_CHARACTERS = 3_000_000  # Below this, importing pandas takes longer than it saves.
_SAMPLE_CHARACTERS = 100_000


def read_delimited(stream: TextIO, size: int, options: ReadOptions, progress: Progress) -> Table:
    """The table in a text of about ``size`` characters."""
    blocks = _blocks(stream, size, progress)
    _, head = next(blocks, (1, ""))
    _check_is_table(head)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', head, re.IGNORECASE):
        head, options = head[declared.end() :], replace(options, separator=options.separator or declared[1])
    sample = _sample(head, options.header_row)
    separator = options.separator or guess_separator(sample)
    options, splitter = replace(options, separator=separator), Splitter(separator, sample)
    rows = splitter.rows(head)
    first_rows = list(islice(rows, HEAD_ROWS + (options.header_row or 0)))
    if options.transpose or (options.transpose is None and lies_sideways(first_rows)):
        rest = chain.from_iterable(splitter.rows(text, line) for line, text in blocks)
        return table_from_rows(chain(first_rows, rows, rest), options, progress)
    builder = TableBuilder(find_layout(first_rows, options.header_row))
    builder.add_rows(chain(first_rows, rows), spaced=separator == SPACE)
    bulk = _BulkParser(builder.chunks, options) if size > BULK_CHARACTERS and builder.chunks[0] else None
    for line, text in blocks:
        if bulk and (parsed := bulk.parse(text, line)):
            builder.add_columns(*parsed)
        else:
            builder.add_rows(splitter.rows(text, line), spaced=separator == SPACE)
    if splitter.long_cells:
        builder.notices.append(
            f"A quoted cell on line {splitter.long_cells[0]} runs over several lines. If they are rows, remove the quote."
        )
    return builder.finish(options, progress)


def _blocks(stream: TextIO, size: int, progress: Progress) -> Iterator[tuple[int, str]]:
    """Whole lines, each block with the number of its first, and not cut inside a quoted cell."""
    line, done = 1, 0
    while text := stream.read(BLOCK_CHARACTERS):
        parts = [text, stream.readline()]
        quotes = text.count('"') + parts[1].count('"')
        # The bound keeps an inch mark from drawing the whole file into one block.
        while (quotes % 2 and len(parts) < 200) or (line == 1 and len(parts) < 20):
            parts.append(stream.readline())
            quotes += parts[-1].count('"')
        text = "".join(parts)
        progress(GATHERING_SHARE * min(done / size, 1))
        if line == 1:
            _check_is_text(text)
        yield line, text.replace("\0", "").removesuffix("\x1a")  # Loggers pad with NUL; DOS ends with Ctrl+Z.
        line, done = line + text.count("\n"), done + len(text)


def _check_is_text(text: str) -> None:
    start = text[:4000].rstrip("\0")
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", start)) > 1 + len(start) // 50:
        raise AnfisError("This is a binary file, not a table. Save the data as CSV, .xlsx or .mat.")


def _check_is_table(head: str) -> None:
    if not head.strip():
        raise AnfisError("It is empty.")
    if re.match(r'\s*(<[?!]\w|<html|<table|\{\s*"|\[\s*[\[{]|\{\\rtf|%PDF)', head, re.IGNORECASE):
        raise AnfisError(
            "This is a web page, XML, JSON or a document, not a table. Save the data as CSV or .xlsx."
        )


def _sample(head: str, header_row: int | None) -> list[str]:
    """The first lines, from the header on if it is known."""
    lines = head.split("\n", HEAD_ROWS + (header_row or 0))[max((header_row or 0) - 1, 0) :][:HEAD_ROWS]
    count = np.searchsorted(np.cumsum([len(line) for line in lines]), _SAMPLE_CHARACTERS)
    return lines[: max(int(count), 20)]


class _BulkParser:
    """Parses regular blocks with pandas, once the first rows have shown which columns are plain numbers."""

    def __init__(self, head: list[list[Chunk]], options: ReadOptions) -> None:
        surveys = [columns.survey(chunks) for chunks in head]
        marks = columns.decimal_marks(surveys, options.separator)
        self.separator = options.separator or SPACE
        self.width = len(head)
        self.decimal = options.decimal or ("," if "," in marks else ".")
        self.plain = [
            index
            for index, (found, mark) in enumerate(zip(surveys, marks, strict=True))
            if found.kind == "number"
            and not found.is_identifier
            and (options.decimal or mark in (None, self.decimal))
            and any((chunk != "").any() for chunk in head[index])
        ]

    def parse(self, text: str, first_line: int) -> tuple[NDArray[np.int64], list[Chunk]] | None:
        """Line numbers and columns; None for a block with irregular rows, which needs a closer look."""
        chunks = self._read(text, self.plain) if self.plain else None
        if chunks is None:
            return None
        numbers = [i for i in self.plain if chunks[i].dtype != object]
        if inexact := [i for i in numbers if (np.abs(chunks[i]) >= EXACT_INTEGERS).any()]:
            chunks = self._read(text, [i for i in numbers if i not in inexact]) or chunks
        lines = np.arange(text.count("\n") + (not text.endswith("\n")))
        if len(lines) != len(chunks[0]):
            lines = np.flatnonzero([bool(line.strip()) for line in text.split("\n")])
        if len(lines) != len(chunks[0]) or self._has_gaps(text, chunks):
            return None
        return first_line + lines, chunks

    def _read(self, text: str, plain: list[int]) -> list[Chunk] | None:
        import pandas as pd

        # A first row of zeros fixes the width, and keeps pandas from reading words as truth values.
        zeros = self.separator.join("0" * self.width)
        try:
            frame = pd.read_csv(
                io.BytesIO(f"{zeros}\n{text}".encode()),
                sep=r"\s+" if self.separator == SPACE else self.separator,
                decimal=self.decimal,
                header=None,
                dtype=dict.fromkeys(set(range(self.width)) - set(plain), object),
                na_values={index: list(MISSING_WORDS) for index in plain},
                keep_default_na=False,
                skipinitialspace=True,
                low_memory=False,
            )
        except ValueError:
            return None
        return [_cells(column.to_numpy()[1:]) for _, column in frame.items()]

    def _has_gaps(self, text: str, chunks: list[Chunk]) -> bool:
        """Whether some row is empty or short; pandas pads those without a word."""
        rows = np.flatnonzero(_is_blank(chunks[-1]))
        if not len(rows):
            return False
        cells = len(text.split()) if self.separator == SPACE else text.count(self.separator) + len(chunks[0])
        for chunk in chunks:
            rows = rows[_is_blank(chunk[rows])]
        return len(rows) > 0 or cells != len(chunks[0]) * self.width


def _cells(values: Chunk) -> Chunk:
    if values.dtype != object:
        return values.astype(float)
    return np.array(
        [cell if isinstance(cell, float) else str(cell).strip() for cell in values.tolist()], dtype=object
    )


def _is_blank(chunk: Chunk) -> NDArray[np.bool_]:
    return np.asarray((chunk != chunk) | (chunk == "") if chunk.dtype == object else np.isnan(chunk))
