"""Which rows of a table can be used, and the order in which the sets and folds take them."""

import numpy as np

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.core.pacing import paced
from anfis_studio.core.text import counted
from anfis_studio.data.labels import label_codes
from anfis_studio.data.prepare.dataset import (
    row_list,
)
from anfis_studio.data.prepare.decision import same_inputs
from anfis_studio.data.prepare.logarithms import check_logarithm
from anfis_studio.data.prepare.logs import times
from anfis_studio.data.prepare.series import measured_rows
from anfis_studio.data.prepare.setup import Setup, Sources
from anfis_studio.data.prepare.splits import Decision, at_random, by_group, in_time
from anfis_studio.data.table import Table
from anfis_studio.data.timeline import shifted


def complete_rows(
    table: Table, setup: Setup, sources: Sources, *, is_main: bool
) -> tuple[Indices, list[str]]:
    """The rows that have every value, and sentences on the others."""
    columns = {name: table.column(name) for name, _ in sources}
    for name in (name for name in setup.logs if name in columns):
        check_logarithm(columns[name], table.name)
    missing, outside = np.zeros((2, len(table)), dtype=bool)
    for name, shift in paced(sources):
        absent = shifted(columns[name].missing.astype(float), shift or 0, table)
        missing |= absent == 1
        outside |= np.isnan(absent)
    if setup.split.mode == "group" and is_main:
        group = table.column(setup.split.group or "")
        columns[group.name], codes = group, label_codes(group)[1].astype(float)
        missing |= group.missing
        # A value from another group may be from the other side of the split.
        for shift in {shift for _, shift in sources if shift}:
            outside |= (shifted(codes, shift, table) != codes) & ~group.missing
    notices, source = [], "" if is_main else f" of {table.name}"
    if len(rows := np.flatnonzero(missing & ~outside)):
        gaps = {name: int(column.missing.sum()) for name, column in columns.items()}
        where = max(gaps, key=gaps.__getitem__)
        if sum(map(bool, gaps.values())) > 1:
            where += " or elsewhere"
        count = counted(len(rows), "row")
        notices.append(f"Left out {count}{source} with a missing value in {where}: {row_list(rows)}.")
    if outside.any():
        count = counted(int(outside.sum()), "row")
        notices.append(
            f"Left out {count}{source} whose lags or horizon reach past an end or a gap of the series."
        )
    return np.flatnonzero(~(missing | outside)), notices


def places_of(table: Table, setup: Setup, rows: Indices, decision: Decision, repeat: int = 0) -> Floats:
    """Each row's place between 0 and 1. The sets and the folds are intervals of that line."""
    if setup.steps:  # whatever the lags leave out, the rows that chose them stay training rows
        return (rows + setup.horizon + 0.5) / measured_rows(table, setup)
    split, classes = setup.split, np.zeros(len(rows), dtype=np.intp)
    if decision.mode == "group":
        return by_group(split.seed + repeat, label_codes(table.column(split.group or ""))[1][rows])
    if setup.task == "classification":
        classes = label_codes(table.column(setup.targets[0]))[1][rows + setup.horizon]
    if decision.mode == "order":
        clock = times(table.column(decision.clock))[rows] if decision.clock else np.zeros(len(rows))
        return in_time(clock, decision.backwards, classes if decision.by_class else None)
    leaders = np.arange(len(rows))
    if decision.most_repeats > 1:
        firsts = same_inputs([table.column(name) for name in setup.inputs], rows)
        leaders = np.where(np.bincount(firsts)[firsts] <= decision.most_repeats, firsts, leaders)
    return at_random(split.seed + repeat, classes, leaders)
