"""Finding the header and the data among the first rows of a file."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from anfis_studio.data.reading.cells import (
    COMMENT_MARKS,
    Cell,
    Row,
    extent,
    is_comment,
    is_unit,
    is_value,
    kind_of,
)
from anfis_studio.data.reading.limits import check_size
from anfis_studio.data.table import cell_text
from anfis_studio.errors import AnfisError

HEAD_ROWS = 1000  # The data must begin within this many rows, unless the header row is given.
_SAMPLE_CELLS = 2000
_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.+?)'|"(.+?)"|([^\s{]+))""", re.IGNORECASE)


@dataclass
class Layout:
    """The shape of a table, and where it starts."""

    width: int  # cells in a usual row
    used: int  # the same, less the empty ones that trailing separators leave
    numeric: list[int]  # columns of numbers
    typed: list[int]  # columns of numbers or dates
    names: list[str] = field(default_factory=list)
    header_row: int = 0
    first_row: int = 1
    notices: list[str] = field(default_factory=list)

    def count(self, cells: list[Cell]) -> tuple[int, int]:
        """How many values, and how many words, a row has in the columns where values belong."""
        kinds = Counter(kind_of(cells[i]) for i in self.typed[:50] if i < len(cells))
        return kinds["number"] + kinds["date"], kinds["word"]


def usual_rows(rows: list[list[Cell]]) -> list[list[Cell]]:
    """A sample of rows that are most likely data: late ones, with values, of the commonest length."""
    rows = [cells for cells in rows if extent(cells)]
    rows = [cells for cells in rows if not is_comment(cells[0])] or rows
    rows = rows[-max(10, _SAMPLE_CELLS // max(map(len, rows), default=1)) :]
    rows = [cells for cells in rows if any(map(is_value, cells))] or rows
    lengths = Counter(len(cells) for cells in reversed(rows))
    width = max(lengths, key=lambda length: lengths[length] * length**0.5, default=0)
    return [cells for cells in rows if len(cells) == width]


def find_layout(rows: list[Row], header_row: int | None) -> Layout:
    """The layout of a table that begins with these rows, none of them empty."""
    below = [row for row in rows if row[0] > (header_row or 0)][:HEAD_ROWS]
    if not below:
        raise AnfisError(f"There is no data below row {header_row}." if header_row else "There is no data.")
    sample = usual_rows([cells for _, cells in below])
    check_size(0, len(sample[0]))
    layout = _measure(sample[len(sample) // 3 :])
    if header_row:
        header = next((i for i, row in enumerate(rows) if row[0] == header_row), None)
        if header is None:
            raise AnfisError(f"Row {header_row} is empty, so it cannot be the header.")
    else:
        rows, start = below, _data_start(below, layout)
        header = None if header_row == 0 else _guess_header(rows, start, layout, sample)
    if header is None:
        _start_without_header(rows, start, layout, keep_labels=header_row == 0)
    else:
        _take_header(rows, header, layout, sample, given=header_row is not None)
    return layout


def _measure(sample: list[list[Cell]]) -> Layout:
    layout = Layout(len(sample[0]), max(map(extent, sample)), [], [])
    for index, cells in enumerate(zip(*sample, strict=True)):
        kinds = Counter(map(kind_of, cells))
        if kinds["number"] + kinds["date"] >= max(kinds["word"], 1):
            layout.typed.append(index)
            if kinds["number"] > kinds["date"]:
                layout.numeric.append(index)
    return layout


def _data_start(rows: list[Row], layout: Layout) -> int:
    """The index of the first run of clean, well-filled rows; failing that, of the first row with values."""
    first, run = None, 0
    for index, (_, cells) in enumerate(rows):
        values, words = layout.count(cells)
        clean = not words and 2 * values > min(len(layout.typed), 50) and len(cells) >= layout.used
        run = run + 1 if clean and not _all_units(cells) else 0
        if run == 3 or (run and index == len(rows) - 1):
            return index - run + 1
        if first is None and values > words and len(cells) >= layout.used:
            first = index
    return len(rows) if first is None else first


def _guess_header(rows: list[Row], start: int, layout: Layout, sample: list[list[Cell]]) -> int | None:
    """The index of the row of names: the one above the data with most distinct cells, units aside."""
    if not layout.typed:
        return next(i for i, (_, cells) in enumerate(rows) if extent(cells) == layout.used)
    if any(_ATTRIBUTE.match(str(cells[0])) for _, cells in rows[:start]):
        return None
    filled_columns = sum(any(cell != "" for cell in cells) for cells in zip(*sample, strict=True))
    scores: dict[int, tuple[bool, int, int]] = {}
    after_data = False
    for index, (_, cells) in enumerate(rows[:start]):
        values, words = layout.count(cells)
        filled = [cell for cell in cells[: layout.width] if cell != ""]
        after_data |= bool(scores) and values > words and len(filled) == filled_columns
        is_title = 3 * len(filled) <= filled_columns or (extent(cells) == 1 and layout.used > 1)
        is_remark = is_comment(cells[0]) and extent(cells) != layout.used
        has_names = words > values or (words and not scores and _numbered_names(cells, layout))
        under_names = (
            index - 1 in scores and len(filled) <= scores[index - 1][1] + 1 and _mostly_units(filled)
        )
        if has_names and not (is_title or is_remark or under_names or (after_data and values)):
            fits = extent(cells) <= layout.width or not layout.count(cells[layout.width :])[0]
            distinct = len(set(filled)) - (extent(cells) > layout.width)
            scores[index] = (fits, distinct, index)
    if scores:
        best = max(scores, key=scores.__getitem__)
        # Names may repeat, so a full row of them beats a fuller-looking one further from the data.
        return best
    return 0 if start == 0 and _counts_columns(rows[0][1], layout, sample) else None


def _numbered_names(cells: list[Cell], layout: Layout) -> bool:
    """Whether a row is like ``time, 1, 2``: words first, then rising numbers."""
    texts = [cell_text(cell) for cell in cells if cell != ""]
    numbers = [float(text) for text in texts if re.fullmatch(r"[1-9]\d*(\.\d+)?|0", text)]
    words = texts[: len(texts) - len(numbers)]
    if not numbers or any(map(is_value, words)) or len(cells) < layout.used:
        return False
    return all(a < b for a, b in pairwise(numbers)) and (len(numbers) > 4 or all(n % 1 == 0 for n in numbers))


def _counts_columns(cells: list[Cell], layout: Layout, sample: list[list[Cell]]) -> bool:
    """Whether a row is 0, 1, 2, ... (as pandas writes) or a run of years, unlike the rows below it."""
    columns = [i for i in layout.numeric if i < len(cells) and cells[i] != ""]
    texts = [cell_text(cells[i]) for i in columns]
    if len(texts) < 3 or len(sample) < 6 or not re.fullmatch(r"0|19\d\d|20\d\d", texts[0]):
        return False
    counting = texts == [str(int(texts[0]) + step) for step in range(len(texts))]
    fractional = sum(not all(cell_text(row[i]).isdigit() for row in sample) for i in columns)
    return counting and (texts[0] != "0" or 2 * fractional > len(columns))


def _mostly_units(filled: list[Cell]) -> bool:
    return 2 * sum(is_unit(cell) or cell == "-" for cell in filled) >= len(filled)


def _all_units(cells: list[Cell]) -> bool:
    return all(is_unit(cell) or cell in ("", "-") for cell in cells)


def _start_without_header(rows: list[Row], start: int, layout: Layout, *, keep_labels: bool) -> None:
    """Let the data begin at the first full row that is no title, and take ARFF or KEEL names if given."""
    for line, cells in rows[: start + 1]:
        values, words = layout.count(cells)
        layout.first_row = line
        full = len(cells) >= layout.used and not is_comment(cells[0])
        if full and (values or not words or (keep_labels and extent(cells) >= layout.used)):
            break
    declared = [_ATTRIBUTE.match(" ".join(map(str, cells))) for _, cells in rows[:start]]
    names = ["".join(found.groups("")) for found in declared if found]
    if len(names) == layout.used and not keep_labels:
        layout.names = names
    elif layout.first_row > rows[0][0]:
        layout.notices.append(f"The data starts at line {layout.first_row}; the lines above it were skipped.")


def _take_header(
    rows: list[Row], index: int, layout: Layout, sample: list[list[Cell]], *, given: bool
) -> None:
    line, cells = rows[index]
    names = [" ".join(cell_text(cell).splitlines()) for cell in cells]
    if names[0].startswith("#"):
        names[0] = names[0].lstrip("".join(COMMENT_MARKS) + " ") or names[0]
    if index and rows[index - 1][0] == line - 1 and extent(above := rows[index - 1][1]) > 1:
        # A name merged over two rows stands in the upper one.
        for i in layout.typed:
            if i < min(len(names), len(above)) and not names[i] and kind_of(above[i]) == "word":
                names[i] = str(above[i])
    if len(names) < layout.used:
        names = _too_few_names(names, line, layout, sample, given=given)
    layout.names, layout.header_row, layout.first_row = names[: extent(list(names))], line, line + 1
    layout.used = max(layout.used, len(layout.names))
    layout.width = max(layout.width, layout.used)
    if index:
        layout.notices.append(f"The names are on line {line}; the lines above it were skipped.")
    if not given and any(map(is_value, cells)):
        layout.notices.append(
            f"Line {line} was taken as the header although it holds numbers. If it is data, set the header row to 0."
        )
    for line, cells in rows[index + 1 : index + 4]:
        values, words = layout.count(cells)
        lone_stray = words == 1 and not _mostly_units([cell for cell in cells if cell != ""])
        if not _all_units(cells) and (values or not words or lone_stray):
            break
        if layout.typed and (words or values):
            layout.first_row = line + 1
            layout.notices.append(f"Line {line} was skipped as units or a second row of names.")


def _too_few_names(
    names: list[str], line: int, layout: Layout, sample: list[list[Cell]], *, given: bool
) -> list[str]:
    problem = f"Line {line} has {len(names)} names, but the rows below it have {layout.used} cells"
    labels = [cells[0] for cells in sample]
    row_names = len(set(labels)) == len(labels) and (0 not in layout.numeric or _counts_up(labels))
    if len(names) == layout.used - 1 and row_names:
        layout.notices.append(f"{problem}; the first column was taken as row names.")
        return ["", *names]
    if not given:
        raise AnfisError(
            f"{problem}. If numbers hold decimal commas, save the file with semicolons between cells. "
            f"Otherwise set the header row: {line} to keep these names, or 0 if they are a title."
        )
    layout.notices.append(f"{problem}; the last columns have no name.")
    return names


def _counts_up(cells: list[Cell]) -> bool:
    texts = [cell_text(cell) for cell in cells]
    return (
        len(texts) > 2
        and all(map(str.isdecimal, texts))
        and all(int(a) + 1 == int(b) for a, b in pairwise(texts))
    )
