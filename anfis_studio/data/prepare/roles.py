"""What a table's columns are for, by what the file declares and by what they are called and hold."""

import re
from collections.abc import Sequence

import numpy as np

from anfis_studio.core.pacing import paced
from anfis_studio.data.labels import label_count
from anfis_studio.data.prepare.formulas import formulas_of, reads, source_columns
from anfis_studio.data.prepare.logs import numeric_clocks
from anfis_studio.data.prepare.recipe import Task
from anfis_studio.data.prepare.serial import direction, rises_evenly
from anfis_studio.data.table import Column, Table
from anfis_studio.data.timeline import names_time

MAX_CATEGORIES = 50
ROW_NUMBER, CLOCK = "a row number", "a time or date"
_USUAL_CATEGORIES = 12  # a text column with more is not an input unless it is ticked
_ID_NAME = re.compile(r"(.*[ _.])?(id|no|nr|index|record|row|#)\.?", re.IGNORECASE)
_INDEX_NAME = re.compile(r"id|index|unnamed: 0", re.IGNORECASE)  # a row number even once shuffled
_NUMBERED = r"[ _.]?(\d*)(?: ?[(\[].*[)\]])?"  # and perhaps with a unit
_OUTPUT_NAME = re.compile(r"(?:out|outputs?|targets?|response)" + _NUMBERED, re.IGNORECASE)
_X_NAME, _Y_NAME, _Z_NAME = (re.compile(letter + _NUMBERED, re.IGNORECASE) for letter in "xyz")
_CLASS_NAME = re.compile(
    r"(.*[ _.])?(class(es)?|labels?|category|type|species|cultivar|variety|diagnosis)"
    r"([ _.]?(id|no|code))?|target",
    re.IGNORECASE,
)


def _labels_rows(column: Column) -> bool:
    """Whether a column holds whole numbers, each of them once."""
    values = column.values
    return column.kind == "number" and not (values % 1).any() and 4 < len(np.unique(values)) == len(values)


def _counts_rows(column: Column) -> bool:
    if _INDEX_NAME.fullmatch(column.name):
        return _labels_rows(column)
    values = column.values
    if len(values) < 5 or not (values[1:] > values[:-1]).all() or (values % 1).any():
        return False
    is_count = values[0] in (0, 1) and values[-1] == values[0] + len(values) - 1
    return bool(is_count or _ID_NAME.fullmatch(column.name))


def _objection(column: Column, table: Table) -> str | None:
    present = len(column.values) - int(column.missing.sum())
    if column.kind == "date":
        return "a date or time"
    if table.inputs and column.name not in table.inputs + table.targets:
        return "not declared as an input"
    if present * 2 < len(column.values):
        return "mostly missing"
    if column.kind == "text":
        count = label_count(column)
        most = MAX_CATEGORIES if column.name in table.classes else min(_USUAL_CATEGORIES, present / 2)
        return "constant" if count == 1 else "free text" if count > most else None
    if np.nanmin(column.values) == np.nanmax(column.values):
        return "constant"
    # R and pandas write their row numbers with no name.
    is_unnamed_index = table.has_header and column.name == "column1" and _labels_rows(column)
    return ROW_NUMBER if is_unnamed_index or _counts_rows(column) else None


def objections(table: Table, targets: Sequence[str]) -> dict[str, str]:
    """Why each column that is not an input by default is not."""
    made = {formula.name for formula in formulas_of(table) if not formula.renames}
    own = [column for column in table.columns if column.name not in targets and column.name not in made]
    reasons = {column.name: _objection(column, table) for column in paced(own)}
    inputs = [name for name, reason in reasons.items() if reason is None]
    reasons |= {clock.name: CLOCK for clock in numeric_clocks(table, inputs, targets)}
    return {name: reason for name, reason in reasons.items() if reason} | tied_to_targets(table, targets)


def tied_to_targets(table: Table, targets: Sequence[str]) -> dict[str, str]:
    """The columns that formulas tie to a target, so that as inputs they could hand over the answer."""
    formulas = [formula for formula in formulas_of(table) if not formula.renames]
    if not formulas:
        return {}
    sources = set(source_columns(formulas, targets)) - set(targets)
    # In strength / cement, the strength is what was measured, and the cement is known beforehand.
    measured = sources & set(usual_targets(table)) or sources
    tied = (
        f.name for f in formulas if f.name not in targets and reads(formulas, f.name, {*targets, *measured})
    )
    return dict.fromkeys(measured, "part of the target") | dict.fromkeys(tied, "reads the target")


def _can_be_target(column: Column) -> bool:
    present = len(column.values) - int(column.missing.sum())
    if column.kind == "text":  # not a column of remarks
        most = min(MAX_CATEGORIES, present / 2)
        return 2 * present >= len(column.values) and 2 <= label_count(column) <= most
    is_aside = re.fullmatch(r"column\d+", column.name) and 2 * present < len(column.values)
    return column.kind == "number" and present > 1 and not is_aside  # nor sums typed beside the table


def _named_y(columns: Sequence[Column]) -> list[Column]:
    """The columns called y, y1, y2 and so on, unless they are coordinates or years."""
    xs, ys, zs = (
        {found[1]: column for column in columns if (found := pattern.fullmatch(column.name))}
        for pattern in (_X_NAME, _Y_NAME, _Z_NAME)
    )
    if all(len(number) > 1 for number in ys) and "01" not in ys:
        return []
    if ys.keys() & zs.keys() or (ys.keys() <= xs.keys() and len(columns) > len(xs) + len(ys)):
        return [] if columns[-1] not in ys.values() or ys.keys() == xs.keys() else list(ys.values())
    return [ys[""]] if "" in ys else list(ys.values())


def usual_targets(table: Table) -> tuple[str, ...]:
    """Those that the file declares; or those named as outputs; or the last column that can be predicted."""
    if table.targets:
        return table.targets
    others = {*table.inputs, *(formula.name for formula in formulas_of(table) if not formula.renames)}
    able = [column for column in paced(table.columns) if _can_be_target(column) and column.name not in others]
    if len(able) > 2 and able[-1].kind == "number" and names_time(able[-1].name):
        able = able[:-1] if rises_evenly(able[-1].values[~able[-1].missing]) else able
    if not able:
        return ()
    named = [column for column in able if _OUTPUT_NAME.fullmatch(column.name)] or _named_y(able)
    if not named and able[0].name.lower() in ("class", "label") and not _CLASS_NAME.fullmatch(able[-1].name):
        # Many sets of cases give the class first. Before a text or 0/1 answer it is only an input.
        is_class = usual_task(table, (able[0].name,)) == "classification"
        named = able[:1] if is_class and usual_task(table, (able[-1].name,)) == "regression" else []
    if any(column.kind == "text" for column in named) or len(named) == len(able):
        named = named[-1:]
    return tuple(column.name for column in named or able[-1:])


def code_count(column: Column) -> int:
    """How many values a column of numbers has, if they could be codes: two, or a few whole ones; else 0."""
    if column.kind != "number":
        return 0
    values = column.values[~column.missing]
    codes = np.unique(values)
    is_few = 2 <= len(codes) <= min(_USUAL_CATEGORIES, len(values) / 2)
    return len(codes) if is_few and (len(codes) == 2 or not (codes % 1).any()) else 0


def clocks_among(table: Table, names: Sequence[str]) -> list[str]:
    """Those of the columns that only count time or rows. Beside lags, a model has no use for them."""
    columns = (column for column in map(table.column, names) if column.kind == "number")
    return [
        column.name
        for column in columns
        if _counts_rows(column)
        or (names_time(column.name) and direction(column.values[~column.missing], 0.85))
    ]


def usual_task(table: Table, targets: Sequence[str]) -> Task:
    """Classification for text, for two values, and for a few codes under a name such as ``class``."""
    columns = [table.column(name) for name in targets]
    count = code_count(columns[0]) if len(columns) == 1 else 0
    is_coded = count == 2 or (count and _CLASS_NAME.fullmatch(targets[0]))
    return "classification" if is_coded or any(c.kind == "text" for c in columns) else "regression"
