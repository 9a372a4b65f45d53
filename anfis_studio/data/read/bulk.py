"""The quick way through a large text table: regular blocks go to pandas."""

import io
import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anfis_studio.core.arrays import reuse_large_blocks
from anfis_studio.data.read import columns
from anfis_studio.data.read.cells import MISSING_WORDS
from anfis_studio.data.read.columns import Chunk
from anfis_studio.data.read.splitting import SPACE
from anfis_studio.data.table import EXACT_INTEGERS, ReadOptions

_MOST_THREADS = 3  # More would wait for the thread that reads the file.
_PIECE = 200_000


class Block(NamedTuple):
    """Whole lines of a table, and their cells unless the rows are irregular and need a closer look."""

    text: str
    line_ends: int
    parsed: tuple[NDArray[np.int64], list[Chunk]] | None = None  # each row's line, from 0, and the columns


class BulkParser:
    """Parses regular blocks with pandas, once the first rows have shown which columns are plain numbers."""

    def __init__(self, head: list[list[Chunk]], least: int, options: ReadOptions) -> None:
        surveys = [columns.survey(chunks) for chunks in head]
        marks, decimal = columns.decimal_marks(surveys, options)
        self.separator = options.separator or SPACE
        self.width, self.least = len(head), least
        self.decimal = decimal or "."
        self.unused = [index for index, chunks in enumerate(head) if not any(map(columns.is_filled, chunks))]
        self.plain = [
            index
            for index, (found, mark) in enumerate(zip(surveys, marks, strict=True))
            if found.kind == "number" and not found.is_identifier and mark == self.decimal
            if index not in self.unused
        ]
        self._is_clean = True  # So far, no word among the numbers, and nothing in an unused column.
        reuse_large_blocks()

    def parse(self, texts: Iterable[str]) -> Iterator[Block]:
        """The blocks in order. Threads work a few ahead, as pandas leaves the interpreter free."""
        threads = min(os.cpu_count() or 1, _MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            jobs = (pool.submit(self._block, text) for text in texts)
            started = deque(islice(jobs, threads))
            while started:
                started.extend(islice(jobs, 1))
                yield started.popleft().result()

    def _block(self, text: str) -> Block:
        block = Block(text, occurrences("\n", text))
        chunks = self._columns(text) if self.plain else None
        if chunks is None:
            return block
        numbers = [i for i in self.plain if chunks[i].dtype != object]
        if inexact := [i for i in numbers if _largest(chunks[i]) >= EXACT_INTEGERS]:
            chunks = self._read(text, [i for i in numbers if i not in inexact], MISSING_WORDS) or chunks
        filled = np.arange(block.line_ends + (not text.endswith("\n")))
        if len(filled) != len(chunks[0]):
            filled = np.flatnonzero([bool(line.strip()) for line in text.split("\n")])
        if len(filled) != len(chunks[0]) or self._has_gaps(text, chunks):
            return block
        return block._replace(parsed=(filled, chunks))

    def _columns(self, text: str) -> list[Chunk] | None:
        """Words for gaps and columns of empty text slow pandas down, so it does without while it can."""
        if self._is_clean:
            chunks = self._read(text, self.plain + self.unused, [""] if self.unused else [])
            if chunks is None or (
                all(chunks[i].dtype != object for i in self.plain)
                and not any(chunks[i].dtype == object or columns.is_filled(chunks[i]) for i in self.unused)
            ):
                return chunks
            self._is_clean = False
        return self._read(text, self.plain, MISSING_WORDS)

    def _read(self, text: str, numbers: list[int], gaps: Collection[str]) -> list[Chunk] | None:
        import pandas as pd

        # A first row of zeros fixes the width, and keeps pandas from reading words as truth values.
        zeros = self.separator.join("0" * self.width)
        missing: dict[Any, list[str]] = {index: list(gaps) for index in numbers}
        try:
            frame = pd.read_csv(
                _Stream(chain([f"{zeros}\n"], _pieces(text))),
                sep=r"\s+" if self.separator == SPACE else self.separator,
                decimal=self.decimal,
                header=None,
                dtype=dict.fromkeys(set(range(self.width)) - set(numbers), object),
                na_values=list(gaps) if len(numbers) == self.width else missing,  # one list is quicker
                keep_default_na=False,
                na_filter=bool(gaps),
                skipinitialspace=" " in text,
                low_memory=False,
            )
        except ValueError:
            return None
        return [_cells(column.to_numpy()[1:]) for _, column in frame.items()]

    def _has_gaps(self, text: str, chunks: list[Chunk]) -> bool:
        """Whether some row is empty or short; pandas pads those without a word."""
        rows = np.flatnonzero(_is_blank(chunks[self.least - 1]))
        if not len(rows):
            return False
        spaced = self.separator == SPACE
        cells = len(text.split()) if spaced else occurrences(self.separator, text) + len(chunks[0])
        for chunk in chunks:
            rows = rows[_is_blank(chunk[rows])]
        return len(rows) > 0 or cells != len(chunks[0]) * self.width


def occurrences(character: str, text: str) -> int:
    """How often an ASCII character occurs; on a block, several times faster than ``str.count``."""
    if character not in text:
        return 0
    codes = (np.frombuffer(piece.encode(errors="replace"), np.uint8) for piece in _pieces(text))
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in codes)


def _pieces(text: str) -> Iterator[str]:
    """Copies of pieces stay in the processor's cache, unlike those of a whole block."""
    return (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))


class _Stream(io.TextIOBase):
    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces = pieces

    def read(self, size: int | None = None) -> str:
        return next(self._pieces, "")


def _cells(values: Chunk) -> Chunk:
    if values.dtype != object:
        return values.astype(float, copy=False)
    text = columns.joined(values)
    spaces = ("\t", "\n", " \0", "\0 ") if text and " " in text else ("\t", "\n")  # pairs are slow to find
    if text and text.isascii() and not any(space in text for space in spaces):
        return values  # all text, with nothing to trim
    cells = [
        str(cell).strip() if type(cell) is not float else cell if cell == cell else ""
        for cell in values.tolist()
    ]
    return np.array(cells, dtype=object)


def _largest(numbers: Chunk) -> float:
    return float(max(np.fmax.reduce(numbers, initial=0), -np.fmin.reduce(numbers, initial=0)))


def _is_blank(chunk: Chunk) -> NDArray[np.bool_]:
    return np.asarray(chunk == "" if chunk.dtype == object else np.isnan(chunk))
