"""Reading text tables, a block of lines at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TextIO

import numpy as np

from anfis_studio.core.errors import AnfisError
from anfis_studio.data.read.assembly import GATHERING_SHARE, Progress, TableBuilder
from anfis_studio.data.read.bulk import BulkParser, occurrences
from anfis_studio.data.read.cells import Row
from anfis_studio.data.read.declarations import Declarations, double_quoted, find_declarations
from anfis_studio.data.read.grid import lies_sideways, table_from_rows
from anfis_studio.data.read.layout import HEAD_ROWS, declared_layout, find_layout
from anfis_studio.data.read.limits import MAX_LINE_CHARACTERS
from anfis_studio.data.read.splitting import SPACE, Splitter, guess_separator
from anfis_studio.data.table import ReadOptions, Table

BLOCK_CHARACTERS = 4_000_000  # No single call on a block keeps other threads waiting for long.
BULK_CHARACTERS = 3_000_000  # Below this, importing pandas takes longer than it saves.
_SAMPLE_CHARACTERS = 100_000
_TERMINATOR = re.compile(r"(?<!;);+ *$", re.MULTILINE)
_MATRIX = re.compile(r"(\s*)(?:\w+ *= *)?\[([^\[\]]*)\];?\s*")  # as typed in MATLAB
_NOT_TABLES = {
    r'(?i)\A\s*(<[?!]\w|<html|<table|\{\s*"|\[\s*[\[{]|\{\\rtf|%PDF)': (
        "This is a web page, XML, JSON or a document, not a table. Save the data as CSV or .xlsx."
    ),
    r"(?m)^ +(1\.0e[-+]\d+ \*|Columns \d+ through \d+) *$": (
        "This is MATLAB's display of a matrix, with a scale factor or its columns in blocks. "
        "Save the matrix with writematrix, or copy it from the Variables editor."
    ),
    r"(?s)\A# Created by Octave.*?\n# name: .*?\n# name: ": (
        "This Octave text file holds several variables. Save them with save -v7, or save one alone."
    ),
}


def read_delimited(stream: TextIO, size: int, options: ReadOptions, progress: Progress) -> Table:
    """The table in a text of about ``size`` characters."""
    blocks = _blocks(stream, size, progress)
    head = next(blocks, "")
    _check_is_table(head)
    declared = find_declarations(head)
    if declared and not options.transpose and options.header_row in (None, declared.header_row or None):
        lines_above, head = head.count("\n", 0, declared.end), head[declared.end :]
        if not declared.header_row:
            head, blocks = double_quoted(head), map(double_quoted, blocks)
        sample = _sample(head, None)
        splitter = Splitter(options.separator or guess_separator(sample), sample)
        options, head = replace(options, separator=splitter.separator), "\n" * lines_above + head
        return declared.applied_to(_gather(head, blocks, splitter, options, size, progress, declared))
    if matrix := _MATRIX.fullmatch(head):
        head = matrix[1] + re.sub(r";(?= *[-+.\w])", "\n", matrix[2])
    head = re.sub(r"\A(\s*)\w+ = *(?=\n)", r"\1", head)  # the name that MATLAB prints above a value
    if stated := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', head, re.IGNORECASE):
        head, options = head[stated.end() :], replace(options, separator=options.separator or stated[1])
    if _has_row_terminators(_sample(head, options.header_row)):
        head, blocks = _TERMINATOR.sub("", head), (_TERMINATOR.sub("", text) for text in blocks)
    head = _with_name_for_row_numbers(head)
    sample = _sample(head, options.header_row)
    splitter = Splitter(options.separator or guess_separator(sample), sample)
    table = _gather(head, blocks, splitter, replace(options, separator=splitter.separator), size, progress)
    notices = [
        f"A quoted cell on line {line} runs over several lines. If they are rows, remove the quote."
        for line in splitter.long_cells[:5]
    ]
    if options.separator is None and all(re.fullmatch(r"-?\d+,\d+|", line) for line in sample):
        notices.append(
            "The comma was taken to part two columns. If it is a decimal comma, set the separator to ';'."
        )
    if options.header_row is None and not table.has_header and re.fullmatch(r"0[,;\t]1", sample[0]):
        notices.append("Line 1 was read as data. If pandas wrote 0 and 1 as names, set the header row to 1.")
    return replace(table, notices=(*table.notices, *notices))


def _gather(
    head: str,
    blocks: Iterator[str],
    splitter: Splitter,
    options: ReadOptions,
    size: int,
    progress: Progress,
    declared: Declarations | None = None,
) -> Table:
    rows, line = splitter.rows(head), 1 + occurrences("\n", head)
    first_rows = list(islice(rows, HEAD_ROWS + (options.header_row or 0)))
    if options.transpose or (not declared and lies_sideways(first_rows, options)):
        return table_from_rows(chain(first_rows, rows, _rows(splitter, blocks, line)), options, progress)
    spaced = options.separator == SPACE
    builder = TableBuilder(
        declared_layout(first_rows, declared.names, declared.header_row, spaced=spaced)
        if declared
        else find_layout(first_rows, options.header_row, spaced=spaced),
        most_rows=int(1.05 * line * size / len(head)) if size > BULK_CHARACTERS else 0,
    )
    builder.add_rows(first_rows)
    if size <= BULK_CHARACTERS or not builder.chunks[0]:
        builder.add_rows(chain(rows, _rows(splitter, blocks, line)))
        return builder.finish(options, progress)
    if row := next(rows, None):  # The rest of the head goes the quick way too.
        line, blocks = row[0], chain(head.split("\n", row[0] - 1)[-1:], blocks)
    for block in BulkParser(builder.chunks, builder.layout.least, options).parse(blocks):
        if block.parsed:
            builder.add_columns(line + block.parsed[0], block.parsed[1])
        else:
            builder.add_rows(splitter.rows(block.text, line))
        line += block.line_ends
    return builder.finish(options, progress)


def _rows(splitter: Splitter, blocks: Iterator[str], line: int) -> Iterator[Row]:
    for text in blocks:
        yield from splitter.rows(text, line)
        line += text.count("\n")


def _blocks(stream: TextIO, size: int, progress: Progress) -> Iterator[str]:
    """Whole lines, not cut inside a quoted cell."""
    done = 0
    while text := stream.read(BLOCK_CHARACTERS):
        if not done:
            _check_is_text(text)
        parts = [text, _line(stream)]
        quotes = occurrences('"', text) + parts[1].count('"')
        # The bound keeps an inch mark from drawing the whole file into one block.
        while (quotes % 2 and len(parts) < 200) or (not done and len(parts) < 20):
            parts.append(_line(stream))
            quotes += parts[-1].count('"')
        text = "".join(parts)
        progress(GATHERING_SHARE * min(done / size, 1))
        if "\0" in text:  # Loggers pad with NUL.
            text = text.replace("\0", "")
        yield text.removesuffix("\x1a")  # DOS ends with Ctrl+Z.
        done += len(text)


def _line(stream: TextIO) -> str:
    line = stream.readline(MAX_LINE_CHARACTERS)
    if len(line) == MAX_LINE_CHARACTERS:
        raise AnfisError(f"A line is longer than {MAX_LINE_CHARACTERS:,} characters, which is the limit.")
    return line


def _check_is_text(text: str) -> None:
    start = text[:4000].rstrip("\0")
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", start)) > 1 + len(start) // 50:
        raise AnfisError("This is a binary file, not a table. Save the data as CSV, .xlsx or .mat.")


def _check_is_table(head: str) -> None:
    if not head.strip(" \n\t,;"):
        raise AnfisError("It is empty.")
    for pattern, message in _NOT_TABLES.items():
        if re.search(pattern, head[:_SAMPLE_CHARACTERS]):
            raise AnfisError(message)


def _has_row_terminators(lines: list[str]) -> bool:
    """Whether semicolons end the rows and part nothing, as in a MATLAB matrix or a CSV file saved twice."""
    ends = [line.rstrip().endswith(";") for line in lines if line.strip()]
    return 2 * sum(ends) > len(ends) and not any(";" in line.rstrip("; ") for line in lines)


def _with_name_for_row_numbers(head: str) -> str:
    """Add the blank name that R's write.table omits. Only their quotes tell its row numbers from data."""
    if found := re.match(r'(".*")\n("\d+"([ \t,;]).*)', head):
        names, row = (re.sub(r'"[^"]*"', "", line) for line in found.group(1, 2))
        if row.strip(mark := found[3]) and row.count(mark) == names.count(mark) + 1:
            return f'""{mark}{head}'
    return head


def _sample(head: str, header_row: int | None) -> list[str]:
    """The first lines, from the header on if it is known."""
    lines = head.split("\n", HEAD_ROWS + (header_row or 0))[max((header_row or 0) - 1, 0) :][:HEAD_ROWS]
    count = np.searchsorted(np.cumsum([len(line) for line in lines]), _SAMPLE_CHARACTERS)
    return lines[: max(int(count), 20)]
