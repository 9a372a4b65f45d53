"""Splitting lines of text into cells, and guessing what separates them."""

import csv
import io
import re
from collections.abc import Iterator

from anfis_studio.core.errors import AnfisError
from anfis_studio.data.read.cells import Cell, Row, extent, is_comment, is_value, kind_of
from anfis_studio.data.read.layout import usual_rows

SPACE = " "
_MARKS = "\t;|,"
_TOKEN = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_END = "\x03"  # A line after the text: only an open quote swallows it.
# Factors of a separator's score. A header of the same width outweighs any handicap.
_HEADED, _ONE_COLUMN = 1.3, 0.8


class Splitter:
    """Splits text at one separator. ``sample`` shows it what a usual row looks like."""

    def __init__(self, separator: str, sample: list[str]) -> None:
        self.separator = separator
        self.long_cells: list[int] = []  # lines where a quoted cell runs on over what look like rows
        self._width = 0
        self._spans: list[tuple[int, int]] = []
        if separator == SPACE and (usual := usual_rows([_tokens(line) for line in sample])):
            self._width = len(usual[0])
            self._spans = _aligned_spans([line for line in sample if _tokens(line) in usual[-20:]])

    def rows(self, text: str, first_line: int = 1) -> Iterator[Row]:
        """The rows of ``text`` that are not empty."""
        rows = (
            self._spaced(text, first_line) if self.separator == SPACE else self._delimited(text, first_line)
        )
        return (row for row in rows if any(row[1]))

    def _delimited(self, text: str, first_line: int) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=self.separator, skipinitialspace=True)
        line = first_line
        try:
            for cells in reader:
                if cells == [_END]:
                    return
                start, line = line, first_line + reader.line_num
                if line > start + 1 and any(
                    cell.count(self.separator) >= len(cells) - 1 > 0 for cell in cells
                ):
                    self.long_cells.append(start)
                yield start, [cell.strip() for cell in cells]
            line = start
        except csv.Error:
            pass  # The cell outgrew the parser's limit.
        raise AnfisError(
            f"Line {line} opens a quote that is never closed, or holds a cell of enormous length."
        )

    def _spaced(self, text: str, first_line: int) -> Iterator[Row]:
        for number, line in enumerate(text.split("\n"), first_line):
            cells = _tokens(line)
            odd = len(cells) != self._width and not any(map(is_comment, cells[self._width :][:1]))
            if cells and (odd or line.lstrip()[0] in "#%"):
                cells = next(
                    (other for other in self._other_splits(line) if len(other) == self._width), cells
                )
            yield number, cells

    def _other_splits(self, line: str) -> Iterator[list[Cell]]:
        """Ways to split a line with spaces inside its cells, or with gaps in aligned columns."""
        bare = line.strip().lstrip("#% ")
        values = sum(map(is_value, bare.split()))
        if bare != line.strip() and (values or re.match(r"\w+: ", bare)):
            return  # a row that was commented out, or a remark such as "# type: matrix"
        if not values:
            yield list(re.split(r"\s*[,;]\s*", bare))
        yield _tokens(bare)
        if values < len(bare.split()):
            yield list(re.split(r"\s{2,}|\t", bare))
            yield list(re.findall(r"\S+(?: [(\[][^)\]]*[)\]])?", bare))
        if values and "  " in line:
            cells: list[Cell] = [""] * len(self._spans)
            for token in re.finditer(r"\S+", line):
                under = [i for i, (a, b) in enumerate(self._spans) if token.start() < b and a < token.end()]
                if len(under) != 1 or cells[under[0]]:
                    return
                cells[under[0]] = token[0]
            yield cells


def _tokens(line: str) -> list[Cell]:
    return (
        [quoted.strip() or bare for quoted, bare in _TOKEN.findall(line)] if '"' in line else [*line.split()]
    )


def _aligned_spans(lines: list[str]) -> list[tuple[int, int]]:
    """The stretches of character positions that some line fills."""
    length = max(map(len, lines))
    filled = "".join(
        max(characters) for characters in zip(*(line.ljust(length) for line in lines), strict=True)
    )
    return [found.span() for found in re.finditer(r"\S+", filled)]


def guess_separator(lines: list[str]) -> str:
    """The separator that gives even rows of values, with a header to match."""
    text = "\n".join(lines)
    candidates = [mark for mark in _MARKS if mark in text]
    if '"' in text or any(len(line.split()) > 1 for line in lines):  # Else it leaves each line whole.
        candidates.append(SPACE)
    scores = {mark: _score(lines, mark) for mark in candidates}
    if "\t" not in scores and max(scores.values(), default=0) <= _ONE_COLUMN * _HEADED:
        scores = {"\t": _score(lines, "\t"), **scores}  # It leaves each line whole.
    return max(scores, key=scores.__getitem__)  # In a tie, the mark that is rarer in ordinary text wins.


def _score(lines: list[str], separator: str) -> float:
    rows = [_split_alone(line, separator) for line in lines if line.strip()]
    usual = usual_rows(rows)
    if not usual:
        return 0
    width = len(usual[0])
    first = next(i for i, row in enumerate(rows) if len(row) == width and (row is usual[0] or _is_data(row)))
    body = [row for row in rows[first:] if extent(row) and not is_comment(row[0])] or usual
    even = [row for row in body if width in (len(row), extent(row))] or usual
    cells = [str(cell) for row in even[-20:] for cell in row[:50]]
    score = sum(_tidiness(cell, separator, width) for cell in cells) / len(cells) * len(even) / len(body)
    above = rows[first - 1] if first else []
    if extent(usual[-1]) <= len(above) and extent(above) <= width and (width > 1 or "," not in str(above[0])):
        score *= _HEADED
    return score * (_ONE_COLUMN if width == 1 else 0.9 if separator == SPACE else 1)


def _is_data(cells: list[Cell]) -> bool:
    """Whether a row holds values, even if this separator has failed to part them."""
    pieces = re.split("[\t;,| ]", str(cells[0]), maxsplit=50) if len(cells) == 1 else cells
    return any(map(is_value, pieces[:50]))


def _split_alone(line: str, separator: str) -> list[Cell]:
    if separator == SPACE:
        return _tokens(line)
    if separator not in line:
        return [line.strip()]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        cells = []
    return [cell.strip() for cell in (cells if len(cells) > 1 else [line])]


def _tidiness(cell: str, separator: str, width: int) -> float:
    """1 for a value, less for a word, and least for a cell that another separator would split."""
    kind = kind_of(cell)
    if kind == "word" or cell.endswith(","):
        if re.search(r"[\t;|]|\d[ ,]+[-+.]?\d|^[-+.\d]+,|,[-+.\d]+$", cell):
            return 0.05
        return 0.3 if separator == "," and re.search(r" [-+.\d]+$", cell) else 0.5
    return 0.5 if kind == "number" and " " in cell and (width == 1 or "," not in cell) else 1
