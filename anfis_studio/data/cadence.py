"""The step of a series: a row for every step, and the dates of the steps that follow."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.pacing import pieces
from anfis_studio.core.text import counted, number
from anfis_studio.data.table import Column, Table
from anfis_studio.data.timeline import clock_times, names_time

HOUR, DAY, WEEK = 3600, 86_400, 604_800
_MONTH = 30.44 * DAY
_UNITS = (("week", WEEK), ("day", DAY), ("hour", HOUR), ("minute", 60))
_MOST_REPEATED, _MOST_UNEVEN, _MOST_ABSENT = 0.2, 0.2, 0.6  # shares of the rows


def _days(times: Floats) -> Indices:
    return (times // DAY).astype(np.intp)


def _months(times: Floats) -> Indices:
    return _days(times).astype("datetime64[D]").astype("datetime64[M]").astype(np.intp)


def _first_days(months: Indices) -> Indices:
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.intp)


@dataclass(frozen=True, eq=False)
class Cadence:
    """When a table's rows were taken. Dates are in seconds since 1970, on their own clock."""

    columns: tuple[str, ...]  # the dates and then any times of day; or a clock in numbers
    times: Floats  # NaN for a row with none
    step: float
    dated: bool = True
    offsets: Floats | None = None  # from UTC, if the dates give them
    months: int = 0  # in a step, where it is whole months
    weekdays: tuple[bool, ...] = (True,) * 7  # those that a daily series has, from Monday

    @property
    def unit(self) -> str:
        """The step in words, such as 'working day' or '15 minutes'."""
        if not self.dated:
            return number(self.step)
        if self.months:
            return {1: "month", 3: "quarter", 12: "year"}.get(self.months, f"{self.months} months")
        if not all(self.weekdays):
            return "working day"
        name, size = next((unit for unit in _UNITS if self.step % unit[1] == 0), ("second", 1))
        return name if self.step == size else f"{number(self.step / size)} {name}s"

    @property
    def seasons(self) -> dict[str, int]:
        """The steps in a day, a week or a year, where the calendar suggests such a season."""
        if not self.dated:
            return {}
        if self.months or self.step == WEEK:
            lengths = {"year": 12 / self.months if self.months else 52}
        else:
            lengths = {"day": DAY / self.step, "week": sum(self.weekdays) * DAY / self.step}
        return {name: int(steps) for name, steps in lengths.items() if steps % 1 == 0 and 1 < steps <= 1500}

    def steps_between(self, earlier: Floats, later: Floats) -> Floats:
        """How many steps lie between times on the same clock."""
        if self.months:
            return np.round((later - earlier) / _MONTH) / self.months
        if all(self.weekdays):
            return (later - earlier) / self.step
        first, last = (_days(times).astype("datetime64[D]") for times in (earlier, later))
        return np.asarray(np.busday_count(first, last, weekmask=self.weekdays), dtype=float)

    def after(self, rows: Indices, steps: Indices) -> Floats:
        """The time so many steps after each of these rows."""
        times = self.times[rows]
        if self.months:
            known = self.times[~np.isnan(self.times)]
            day = (_days(known) - _first_days(_months(known))).max()  # the 31st stands for a month's end
            months = _months(times) + steps * self.months
            days = np.minimum(_first_days(months) + day, _first_days(months + 1) - 1)
        elif not all(self.weekdays):
            start = _days(times).astype("datetime64[D]")
            days = np.busday_offset(start, steps, roll="backward", weekmask=self.weekdays).astype(np.intp)
        else:
            return np.asarray(times + steps * self.step)
        return np.where(steps == 0, times, days * DAY + times % DAY)

    def columns_after(self, rows: Indices, steps: Indices) -> list[Column]:
        """The clock's columns for those times, with dates in ISO 8601."""
        times = self.after(rows, steps)
        if not self.dated:
            return [Column(self.columns[0], "number", times.round(10))]
        stamps = np.round(times * 1000).astype("datetime64[ms]")
        whole_days = self.step >= DAY and len(self.columns) == 1 and not (times % DAY).any()
        in_days = whole_days and self.offsets is None
        cells = np.empty((len(self.columns), len(rows)), dtype=object)
        for part in pieces(len(rows)):
            texts = np.datetime_as_string(stamps[part], "D" if in_days else "ms" if self.step % 1 else "s")
            cells[:, part] = self._cells(texts.tolist(), rows[part])
        return [Column(name, "date", values) for name, values in zip(self.columns, cells, strict=True)]

    def _cells(self, texts: list[str], rows: Indices) -> list[list[str]]:
        """ISO 8601 times with the offsets of those rows, shared among the clock's columns."""
        if self.offsets is not None:
            zones = (divmod(round(abs(offset) / 60), 60) for offset in self.offsets[rows].tolist())
            signs = np.where(self.offsets[rows] < 0, "-", "+").tolist()
            texts = [f"{t}{sign}{h:02}:{m:02}" for t, sign, (h, m) in zip(texts, signs, zones, strict=True)]
        if len(self.columns) > 1:
            return [[text[:10] for text in texts], [text[11:] for text in texts]]
        return [[text.replace("T", " ") for text in texts]]

    @property
    def instants(self) -> Floats:
        """The times with summer time undone, where that is known and a step is shorter than a day."""
        return self.times if self.offsets is None or self.step >= DAY else self.times - self.offsets


def _usual_step(times: Floats) -> float:
    steps = np.diff(np.unique(times[~np.isnan(times)]))
    return float(f"{np.quantile(steps, 0.5, method='lower'):.6g}") if len(steps) else 0.0


@lru_cache(maxsize=3)
def cadence_of(table: Table) -> Cadence | None:
    """By the table's dates, or else by a column of numbers that is named for time and only rises."""
    if (clock := clock_times(table)) is None:
        timed = (c for c in table.columns if c.kind == "number" and names_time(c.name))
        column = next((c for c in timed if (np.diff(c.values[~c.missing]) > 0).all()), None)
        if column is None or not (step := _usual_step(column.values)):
            return None
        rounded = np.nanmax(np.abs(np.diff(column.values) / step - 1), initial=0) < 0.25  # as 1/12 is
        step = float(np.nanmean(np.diff(column.values))) if rounded else step
        return Cadence((column.name,), column.values, step, dated=False)
    names, times, offsets = clock
    if not (step := _usual_step(times)):
        return None
    cadence, days = Cadence(names, times, step, offsets=offsets), np.unique(_days(times[~np.isnan(times)]))
    if (months := round(step / _MONTH)) and abs(step - months * _MONTH) < 2.5 * DAY:
        every_four_weeks = (np.diff(days) % 28 == 0).all() and len(days) > 2
        return cadence if every_four_weeks else replace(cadence, months=months)
    if step == DAY and len(days) >= 10:
        return replace(cadence, weekdays=tuple((np.bincount((days + 3) % 7, minlength=7) > 0).tolist()))
    return cadence


def _merged(column: Column, rows: Indices, places: Indices) -> Column:
    """The column with these rows at those places. Numbers that share a place are averaged."""
    rows, at, size = rows[~column.missing[rows]], places[~column.missing[rows]], places[-1] + 1
    if column.kind == "number":
        counts = np.bincount(at, minlength=size)
        values = np.bincount(at, column.values[rows], size) / np.where(counts, counts, np.nan)
    else:
        values = np.full(size, None, dtype=object)
        values[at] = column.values[rows]
    return Column(column.name, column.kind, values, unit=column.unit)


@lru_cache(maxsize=3)
def evenly_spaced(table: Table) -> Table:
    """The table with one row for each step, oldest first. A step that it lacks gets an empty row."""
    if (cadence := cadence_of(table)) is None:
        return table
    instants, clock = cadence.instants, table.column(cadence.columns[0])
    rows = np.argsort(instants, kind="stable")[: np.count_nonzero(~np.isnan(instants))]
    exact = cadence.steps_between(instants[rows[:-1]], instants[rows[1:]])
    steps = np.round(exact).astype(np.intp)
    repeated, absent = rows[1:][steps == 0], int((steps - 1).clip(0).sum())
    if (np.abs(exact - steps) > 0.25).mean() > _MOST_UNEVEN:
        raise AnfisError(
            f"The times in '{clock.name}' are unevenly spaced, so a step ahead has no fixed length. "
            "Resample the series to even steps first."
        )
    if len(repeated) > _MOST_REPEATED * len(rows):
        raise AnfisError(
            f"'{clock.name}' repeats {counted(len(repeated), 'time')}, such as {clock.text(repeated[0])}, "
            "as if the table held several series. Keep the rows of one series, or one row for each time."
        )
    if absent > _MOST_ABSENT * (absent + len(rows)):
        raise AnfisError(
            f"The gaps in '{clock.name}' are longer than the series itself; the longest follows "
            f"{clock.text(rows[steps.argmax()])}. Correct that time, or keep the rows after the gap."
        )
    if (steps == 1).all() and np.array_equal(rows, np.arange(len(table))):
        return replace(table, breaks=()) if table.breaks else table
    notices = []
    if absent:
        first = clock.text(rows[(steps > 1).argmax()])
        notices.append(
            f"'{clock.name}' has gaps of {counted(absent, 'step')} in all, the first after {first}. "
            "They count as missing values, so the lags stay in step."
        )
    if len(repeated):
        notices.append(
            f"'{clock.name}' has {counted(len(repeated), 'repeated time')}, the first "
            f"{clock.text(repeated[0])}. The values at each were averaged."
        )
    if cadence.dated and cadence.step <= HOUR and _like_summer_time(cadence.times[rows[1:]][steps != 1]):
        notices.append("That looks like summer time. The steps follow the local clock.")
    if undated := len(table) - len(rows):
        notices.append(f"Left out {counted(undated, 'row')} with no time in '{clock.name}'.")
    if (np.diff(rows) < 0).any():
        notices.append(f"The rows were sorted by '{clock.name}', oldest first.")
    places = np.append(0, steps.cumsum())
    before = np.searchsorted(places, every := np.arange(places[-1] + 1), side="right") - 1
    stamps = {c.name: c for c in cadence.columns_after(rows[before], every - places[before])}
    columns = tuple(stamps.get(c.name) or _merged(c, rows, places) for c in table.columns)
    return replace(table, columns=columns, breaks=(), notices=(*table.notices, *notices))


def _like_summer_time(times: Floats) -> bool:
    """Whether these all fall early on a Sunday in spring or autumn."""
    seasonal = np.isin(_months(times) % 12 + 1, (3, 4, 9, 10, 11))
    return bool(len(times) and (seasonal & (_days(times) % 7 == 3) & (times % DAY <= 4 * HOUR)).all())


def continued(table: Table, count: int) -> Table:
    """An evenly spaced table with so many more rows, which are empty but for their times."""
    if count <= 0:
        return table
    cadence, places = cadence_of(table), np.arange(len(table) + count)
    rows = np.minimum(places, len(table) - 1)
    stamps = {c.name: c for c in cadence.columns_after(rows, places - rows)} if cadence else {}

    def padded(column: Column) -> Column:
        empty = np.full(count, np.nan if column.kind == "number" else None)
        return Column(column.name, column.kind, np.append(column.values, empty), unit=column.unit)

    return replace(table, columns=tuple(stamps.get(c.name) or padded(c) for c in table.columns))


def across_gaps(table: Table, cadence: Cadence, depth: int) -> Bools:
    """The rows that do not follow so many earlier ones step by step, at the ``cadence`` of another table."""
    if (clock := clock_times(table)) is None or len(table) <= depth:
        return np.zeros(len(table), dtype=bool)
    instants = replace(cadence, times=clock[1], offsets=clock[2]).instants
    dated = ~np.isnan(np.diff(instants))
    steps = cadence.steps_between(instants[:-1][dated], instants[1:][dated])
    uneven = np.zeros(len(table), dtype=np.intp)
    uneven[1:][dated] = np.round(steps) != 1
    counts = uneven.cumsum()
    return np.append(np.zeros(depth, dtype=bool), counts[depth:] > counts[: len(table) - depth])


def dates_ahead(table: Table, horizon: int) -> list[Column]:
    """For each row, the date that lies so many rows later in time, even past the table's end."""
    if not horizon or (cadence := cadence_of(table)) is None or not cadence.dated:
        return []
    rows = np.flatnonzero(~np.isnan(cadence.times))
    rows = rows[np.argsort(cadence.instants[rows], kind="stable")]
    later = np.arange(len(rows)) + horizon
    within = np.minimum(later, len(rows) - 1)
    columns = []
    for column in cadence.columns_after(rows[within], later - within):
        values = np.full(len(table), None, dtype=object)
        values[rows] = column.values
        columns.append(Column(f"{column.name}(t+{horizon})", "date", values))
    return columns
