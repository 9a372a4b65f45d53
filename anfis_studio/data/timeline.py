"""A table's rows as a series: which way time runs, and where it has gaps that a lag must not cross."""

import re
import warnings
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.core.pacing import pieces
from anfis_studio.data.dates import ISO_DATE, is_date, plainly_spelled
from anfis_studio.data.table import Column, Table

_GAP_STEPS = 7  # more usual steps than this between two rows is a gap; a long weekend is not
_SAMPLE = 200
_BATCH = 5000  # dates parsed at once
_LONG = 100_000  # rows, past which a sample is searched first
_DAY = 86_400
_OFFSET = re.compile(r"(:[\d.]+(?: ?[AaPp][Mm])?) ?[-+]\d\d:?(?:\d\d)?$")
# A word for time may stand anywhere in a name. A unit must be the whole name, unlike in 'model_year'.
_TIME_WORD = re.compile(
    r"(?<![a-z])((date|unix)?time(stamp)?|date|elapsed|uptime|zeit|tiempo|tempo|temps|waktu|tijd|czas)(?![a-z])"
    r"|时间|時間|время"
)
_TIME_UNIT = re.compile(
    r"(t|ts|epoch|clock|ticks?|ms|millis|micros|(milli)?sec(ond)?s?|min(ute)?s?|hours?|days?|weeks?|months?"
    r"|years?)([ _](\d|[mun]?s|sec|min|h)| ?[(\[].*[)\]])?"
)
_COUNTDOWN = re.compile(r"(?i)remain|left|until|(?<![a-z])to(?![a-z])")


def names_time(name: str) -> bool:
    """Whether a column's name speaks of time. A capital T is a temperature."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(
        _TIME_WORD.search(words) or (_TIME_UNIT.fullmatch(words) and not re.match(r"T(\b|_|s)", name))
    )


@dataclass(frozen=True, eq=False)
class _Reading:
    """One way to read a column of dates, one of times of day, or both."""

    columns: tuple[Column, ...]
    has_days: bool
    form: str = "ISO8601"
    day_first: bool = False
    respelled: bool = False
    local: bool = False  # Offsets from UTC are ignored.

    def texts(self, rows: Indices | slice) -> list[str]:
        start = "" if self.has_days else "2000-01-01 "
        cells = zip(*(column.values[rows].tolist() for column in self.columns), strict=True)
        texts = [start + " ".join(row) if all(row) else "" for row in cells]
        texts = list(map(plainly_spelled, texts)) if self.respelled else texts
        return [_OFFSET.sub(r"\1", text) for text in texts] if self.local else texts

    def seconds(self, rows: Indices | slice) -> Floats:
        """NaN for what is not a date."""
        import pandas as pd

        with warnings.catch_warnings(action="ignore"):
            stamps = pd.to_datetime(
                self.texts(rows), errors="coerce", format=self.form, dayfirst=self.day_first, utc=True
            )
        return np.asarray(
            (stamps.to_numpy("datetime64[us]") - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        )

    def all_seconds(self) -> Floats:
        """Also of cells in another form than the rest, such as a midnight that has lost its time."""
        times = np.concatenate([self.seconds(rows) for rows in pieces(len(self.columns[0].values), _BATCH)])
        if self.form != "mixed":
            lenient = replace(self, form="mixed", day_first=self.form.startswith("%d"))
            unread = np.flatnonzero(np.isnan(times))
            unread = unread[[is_date(self.columns[0].text(row)) for row in unread.tolist()]]
            for part in pieces(len(unread), _BATCH // 10):
                times[unread[part]] = lenient.seconds(unread[part])
        return times

    def steps(self, seconds: Floats) -> Floats:
        """From each time to the next. Times of day go on past midnight."""
        steps = np.diff(seconds)
        return steps if self.has_days else (steps + _DAY / 2) % _DAY - _DAY / 2


@dataclass(frozen=True, eq=False)
class DateClock:
    """The dates of a table whose rows mostly follow one another in time."""

    reading: _Reading
    direction: int  # 1 if the oldest row comes first, -1 if the newest does

    @property
    def columns(self) -> tuple[str, ...]:
        """The name of its column of dates, of times of day, or of both."""
        return tuple(column.name for column in self.reading.columns)

    def seconds(self) -> Floats:
        """Each row's time, as the function ``seconds`` gives it."""
        return self.reading.all_seconds()


def seconds(column: Column) -> Floats:
    """A date column in seconds since 1970, NaN where missing.

    Times with no zone count as UTC, and times of day alone fall on 1 January 2000.
    """
    return _best_reading([column])[0].all_seconds()


@lru_cache(maxsize=3)
def date_form(column: Column) -> str:
    """How a date column is spelled, as for ``strptime``; empty for ISO 8601 and for mixed forms."""
    form = _best_reading([column], local=True)[0].form if not _is_time_of_day(column) else ""
    return form if "%" in form else ""


@lru_cache(maxsize=3)  # a calendar is many formulas over one column
def local_seconds(column: Column, form: str) -> Floats:
    """As ``seconds``, but 10:00+02:00 stays ten o'clock.

    A known ``form`` is kept if it fits, since a few rows cannot tell 1 March from 3 January.
    """
    reading = _best_reading([column], local=True)[0]
    known, rows = replace(reading, form=form), np.flatnonzero(~column.missing)[:_SAMPLE]
    fits = form and np.isnan(known.seconds(rows)).sum() <= np.isnan(reading.seconds(rows)).sum()
    return (known if fits else reading).all_seconds()


@lru_cache(maxsize=3)
def date_clock(table: Table) -> DateClock | None:
    """The table's dates, if at least three steps in four go the same way."""
    dated = [column for column in table.columns if column.kind == "date" and not column.missing.all()]
    times = [column for column in dated if _is_time_of_day(column)][:1]
    days = [column for column in dated if not _is_time_of_day(column)][:1]
    both = _clock_of(days + times) if days and times and ":" not in _first(days[0]) else None
    return both or (_clock_of(days or times) if dated else None)


def clock_times(table: Table) -> tuple[tuple[str, ...], Floats, Floats | None] | None:
    """The columns that date the rows, in any order; each row's local time; and any offsets from UTC."""
    if (clock := date_clock(table)) is not None:
        reading = clock.reading
    elif dated := [c for c in table.columns if c.kind == "date" and not c.missing.all()]:
        reading = _best_reading(dated[:1])[0]
    else:
        return None
    if not reading.has_days:
        return None
    names, times = tuple(column.name for column in reading.columns), reading.all_seconds()
    if not _OFFSET.search(_first(reading.columns[-1])):
        return names, times, None
    local = _best_reading(list(reading.columns), local=True)[0].all_seconds()
    return names, local, local - times


def _first(column: Column) -> str:
    return column.text(int(column.missing.argmin()))


def _is_time_of_day(column: Column) -> bool:
    return re.fullmatch(r"\d{1,7}:[\d:.,]+ ?[A-Za-z.]* ?(?:[-+][\d:]+)?", _first(column)) is not None


def _clock_of(columns: list[Column]) -> DateClock | None:
    reading, pairs = _best_reading(columns)
    steps = reading.steps(reading.seconds(pairs))[::2]
    ways = (way for way in (1, -1) if len(steps) and (way * steps > 0).mean() >= 0.75)
    return next((DateClock(reading, way) for way in ways), None)


def _best_reading(columns: list[Column], *, local: bool = False) -> tuple[_Reading, Indices]:
    """The reading that suits some pairs of neighbouring rows best, and those rows."""
    filled = np.flatnonzero(~np.logical_or.reduce([column.missing for column in columns]))
    changes = _some_changes(tuple(column.values for column in columns), filled)
    rows = np.c_[filled[changes], filled[changes + 1]].ravel() if len(changes) else filled[:1]
    plain = _Reading(tuple(columns), has_days=not _is_time_of_day(columns[0]), local=local)
    if not len(rows):
        return plain, rows
    return min(_readings(plain, rows), key=lambda each: _misfit(each, rows)), rows


def _readings(plain: _Reading, rows: Indices) -> list[_Reading]:
    """The ways in which these rows' dates might be meant."""
    from pandas.tseries.api import guess_datetime_format

    unusual = (text for text in plain.texts(rows) if not ISO_DATE.fullmatch(text.removesuffix("Z")))
    plain = replace(plain, respelled=any(plainly_spelled(text) != text for text in unusual))
    texts = plain.texts(rows[:: len(rows) // 5 + 1])
    # With points the day comes first, and nobody writes it between the year and the month.
    orders = (
        (True,) if re.match(r"\d\d?\.", texts[0]) else (False,) if texts[0][:4].isdigit() else (False, True)
    )
    with warnings.catch_warnings(action="ignore"):  # pandas remarks on every guess of a format
        guessed = [guess_datetime_format(text, dayfirst=first) for first in orders for text in texts]
    forms = dict.fromkeys(filter(None, ["ISO8601", "%b-%y", *guessed]))
    return [replace(plain, form=form) for form in forms] + [
        replace(plain, form="mixed", day_first=first) for first in orders
    ]


def _misfit(reading: _Reading, rows: Indices) -> tuple[float, float, float]:
    """The share of dates that it cannot read, how uneven it makes their steps, and the time they span."""
    times = reading.seconds(rows)
    steps = np.abs(reading.steps(times)[::2])
    steps = steps[steps > 0]
    slowness = 0.1 * (reading.form == "mixed")  # which works out every cell's format anew
    unevenness = steps.max() / np.median(steps) if len(steps) else np.inf
    return np.isnan(times).mean() + slowness, unevenness, np.fmax.reduce(times) - np.fmin.reduce(times)


def _some_changes(parts: tuple[NDArray[Any], ...], filled: Indices) -> Indices:
    """Places in ``filled`` where the time changes, at random: a fixed step could match stacked series."""

    def among(places: Indices) -> Indices:
        return places[np.logical_or.reduce([p[filled[places]] != p[filled[places + 1]] for p in parts])]

    rng, count = np.random.default_rng(0), max(len(filled) - 1, 0)
    changes = among(rng.integers(count, size=25 * _SAMPLE)) if count > _LONG else filled[:0]
    if len(changes) < _SAMPLE:
        changes = np.concatenate([among(np.arange(*rows.indices(count))) for rows in pieces(count)])
    return rng.choice(changes, _SAMPLE, replace=False) if len(changes) > _SAMPLE else changes


def _reversed_rows(table: Table) -> Table:
    """The table with its last row first."""
    columns = tuple(column.part(slice(None, None, -1)) for column in table.columns)
    return replace(table, columns=columns, breaks=tuple(len(table) - row for row in table.breaks[::-1]))


def _counts_back(table: Table) -> bool:
    """Whether a clock in numbers only ever falls, while none only rises."""
    timed = (c for c in table.columns if c.kind == "number" and names_time(c.name))
    steps = [np.diff(c.values[~c.missing]) for c in timed if not _COUNTDOWN.search(c.name)]
    falls, rises = (
        any((way * each >= 0).all() and np.count_nonzero(each) > 1 for each in steps) for way in (-1, 1)
    )
    return falls and not rises


def oldest_first(table: Table) -> Table:
    """The table in the order that lags need."""
    if not (_counts_back(table) if (clock := date_clock(table)) is None else clock.direction < 0):
        return table
    notice = (
        f"{table.name} has its newest row first, so its rows were turned round and are numbered oldest first."
    )
    return replace(_reversed_rows(table), notices=(*table.notices, notice))


def broken_between(table: Table, groups: Indices) -> Table:
    """The table with a gap wherever the group changes."""
    starts = np.flatnonzero(np.diff(groups)) + 1
    return replace(table, breaks=tuple(sorted({*table.breaks, *starts.tolist()})))


@lru_cache(maxsize=3)
def stretches(table: Table) -> Indices:
    """For each row, the number of its stretch. Empty lines, and jumps or steps back in time, end one."""
    starts = np.zeros(len(table), dtype=bool)
    starts[list(table.breaks)] = True
    if (clock := date_clock(table)) is not None:
        times = clock.seconds()
        dated = np.flatnonzero(~np.isnan(times))
        steps, rows = clock.direction * clock.reading.steps(times[dated]), np.diff(dated)
        usual = np.median((steps / rows)[steps > 0])
        jumps = (steps < 0) | (steps > (_GAP_STEPS + rows - 1) * usual)
        # An undated row beside a jump could be on either side of it.
        starts[dated[0] + 1 : dated[-1] + 1] |= jumps.repeat(rows)
    return starts.cumsum()


def last_rows(table: Table, most: int) -> Table:
    """Up to so many rows from the end of the last stretch, without the dates."""
    stretch = stretches(table)[-most:]
    rows = slice(len(table) - np.count_nonzero(stretch == stretch[-1:]), None)
    return Table(tuple(column.part(rows) for column in table.columns if column.kind != "date"), table.name)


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
