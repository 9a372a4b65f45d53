"""The quick way through a large text table: regular blocks go to pandas."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anfis_studio.core.arrays import reuse_large_blocks
from anfis_studio.data.read import columns
from anfis_studio.data.read.cells import MISSING_WORDS
from anfis_studio.data.read.columns import Chunk
from anfis_studio.data.read.splitting import SPACE
from anfis_studio.data.table import EXACT_INTEGERS, ReadOptions


class BulkParser:
    """Parses regular blocks with pandas, once the first rows have shown which columns are plain numbers."""

    def __init__(self, head: list[list[Chunk]], least: int, options: ReadOptions) -> None:
        surveys = [columns.survey(chunks) for chunks in head]
        marks, decimal = columns.decimal_marks(surveys, options)
        self.separator = options.separator or SPACE
        self.width, self.least = len(head), least
        self.decimal = decimal or "."
        self.plain = [
            index
            for index, (found, mark) in enumerate(zip(surveys, marks, strict=True))
            if found.kind == "number"
            and not found.is_identifier
            and mark == self.decimal
            and any(map(columns.is_filled, head[index]))
        ]
        reuse_large_blocks()

    def parse(self, text: str, lines: range) -> tuple[NDArray[np.int64], list[Chunk]] | None:
        """Line numbers and columns; None for a block with irregular rows, which needs a closer look."""
        chunks = self._read(text, self.plain) if self.plain else None
        if chunks is None:
            return None
        numbers = [i for i in self.plain if chunks[i].dtype != object]
        if inexact := [i for i in numbers if (np.abs(chunks[i]) >= EXACT_INTEGERS).any()]:
            chunks = self._read(text, [i for i in numbers if i not in inexact]) or chunks
        filled = np.arange(len(lines))
        if len(filled) != len(chunks[0]):
            filled = np.flatnonzero([bool(line.strip()) for line in text.split("\n")])
        if len(filled) != len(chunks[0]) or self._has_gaps(text, chunks):
            return None
        return lines.start + filled, chunks

    def _read(self, text: str, plain: list[int]) -> list[Chunk] | None:
        import pandas as pd

        # A first row of zeros fixes the width, and keeps pandas from reading words as truth values.
        zeros = self.separator.join("0" * self.width)
        missing: dict[Any, list[str]] = {index: list(MISSING_WORDS) for index in plain}
        try:
            frame = pd.read_csv(
                io.BytesIO(f"{zeros}\n{text}".encode()),
                sep=r"\s+" if self.separator == SPACE else self.separator,
                decimal=self.decimal,
                header=None,
                dtype=dict.fromkeys(set(range(self.width)) - set(plain), object),
                na_values=list(MISSING_WORDS) if len(plain) == self.width else missing,  # one list is quicker
                keep_default_na=False,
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
        cells = (
            len(text.split())
            if self.separator == SPACE
            else occurrences(self.separator, text) + len(chunks[0])
        )
        for chunk in chunks:
            rows = rows[_is_blank(chunk[rows])]
        return len(rows) > 0 or cells != len(chunks[0]) * self.width


def occurrences(character: str, text: str) -> int:
    """How often an ASCII character occurs; on a block, several times faster than ``str.count``."""
    if character not in text:
        return 0
    return int(np.count_nonzero(np.frombuffer(text.encode(errors="replace"), np.uint8) == ord(character)))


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


def _is_blank(chunk: Chunk) -> NDArray[np.bool_]:
    return np.asarray(chunk == "" if chunk.dtype == object else np.isnan(chunk))
