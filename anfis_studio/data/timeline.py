"""A table's rows as a series: which way time runs, and where it has gaps that a lag must not cross."""

import warnings
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from anfis_studio.data.table import Column, Table
from anfis_studio.fis.arrays import Floats, Indices

_GAP_STEPS = 7  # more usual steps than this between two rows is a gap; a long weekend is not
_SAMPLE = 300


def _times(cells: Any, *, day_first: bool) -> Floats:
    """Seconds, with NaN for what is not a date."""
    import pandas as pd

    with warnings.catch_warnings(action="ignore"):  # pandas remarks on every guess of a format
        stamps = pd.to_datetime(pd.Series(cells), errors="coerce", dayfirst=day_first, utc=True)
    return np.asarray((stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), dtype=float)


def _clock(table: Table) -> tuple[Column, bool, int] | None:
    """The first date column, whether its days come first, and its direction, if it runs one way only."""
    column = next((each for each in table.columns if each.kind == "date"), None)
    if column is None:
        return None
    sample = column.values[~column.missing][:: max(len(table) // _SAMPLE, 1)]
    for day_first in (False, True):
        steps = np.diff(_times(sample, day_first=day_first))
        for direction in (1, -1):
            if (direction * steps >= 0).all() and steps.any():
                return column, day_first, direction
    return None


def runs_backwards(table: Table) -> bool:
    """Whether its dates put the newest row first."""
    clock = _clock(table)
    return clock is not None and clock[2] < 0


def reversed_rows(table: Table) -> Table:
    """The table with its last row first."""
    last = len(table) - 1
    columns = tuple(
        replace(
            column,
            values=column.values[::-1],
            strays={last - row: word for row, word in column.strays.items()},
            typed=None if column.typed is None else column.typed[::-1],
        )
        for column in table.columns
    )
    return replace(table, columns=columns, breaks=tuple(len(table) - row for row in table.breaks[::-1]))


def oldest_first(table: Table) -> Table:
    """The table in the order that lags need."""
    if not runs_backwards(table):
        return table
    notice = (
        f"{table.name} has its newest row first, so its rows were turned round and are numbered oldest first."
    )
    return replace(reversed_rows(table), notices=(*table.notices, notice))


@lru_cache(maxsize=3)
def stretches(table: Table) -> Indices:
    """For each row, the number of its stretch. Empty lines and jumps in time end a stretch."""
    starts = np.zeros(len(table), dtype=bool)
    starts[list(table.breaks)] = True
    if (clock := _clock(table)) is not None:
        steps = np.abs(np.diff(_times(clock[0].values, day_first=clock[1])))
        starts[1:] |= steps > _GAP_STEPS * np.median(steps[steps > 0])
    return starts.cumsum()


def shifted(values: Floats, shift: int, table: Table) -> Floats:
    """Row t of the result is row t + shift of ``values``; NaN past the table's ends or across a gap."""
    if not shift:
        return values
    moved, stretch = np.full(len(values), np.nan), stretches(table)
    here, there = (
        (slice(None, -shift), slice(shift, None)) if shift > 0 else (slice(-shift, None), slice(None, shift))
    )
    moved[here] = np.where(stretch[here] == stretch[there], values[there], np.nan)
    return moved
