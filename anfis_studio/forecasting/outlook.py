"""A forecast: the steps past the last row with their band, and how well such forecasts have done."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import counted, first_few, number
from anfis_studio.data.cadence import cadence_of, continued, evenly_spaced
from anfis_studio.data.conversion import column_of, extended
from anfis_studio.data.prepare import series
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.prepare.formulas import as_read, with_formulas
from anfis_studio.data.prepare.recipe import Feature, Recipe
from anfis_studio.data.prepare.screening import mistyped
from anfis_studio.data.prepare.setup import Setup
from anfis_studio.data.table import Table
from anfis_studio.fis.system import System
from anfis_studio.forecasting.judging import Backtest, Rehearsal
from anfis_studio.forecasting.learner import step_of
from anfis_studio.forecasting.rolling import Runs
from anfis_studio.forecasting.stepping import History
from anfis_studio.learn.compute import small_matrices


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """The steps that follow a series. ``table`` has a row for each: its date, the value and its band."""

    table: Table
    predicted: Floats
    lower: Floats
    upper: Floats
    level: float
    backtest: Backtest | None  # None if no later rows were held out
    notices: tuple[str, ...]
    target: Feature
    past: Floats  # the target, up to its last value
    times: Floats  # of the past and then of the steps
    clock: str
    dated: bool

    def __repr__(self) -> str:
        return "\n".join(
            [f"<Forecast of {self.target.column}: {counted(len(self.table), 'step')}>", *self.remarks]
        )

    @property
    def remarks(self) -> list[str]:
        """The verdict and the notices."""
        unjudged = "No later rows were held out, so neither the forecast nor its band has been checked."
        return [self.backtest.verdict() if self.backtest else unjudged, *self.notices]

    def rows(self) -> list[list[str]]:
        """The table as rounded text, the heading first."""
        *stamps, _, _, _ = self.table.columns
        values = enumerate(zip(self.predicted, self.lower, self.upper, strict=True))
        rows = ([*(c.text(at) for c in stamps), *(number(v, 5) for v in each)] for at, each in values)
        return [list(self.table.names), *rows]


def _lacking(history: History, last: int, steps: int) -> dict[str, int]:
    """The inputs whose future values the forecast needs and lacks, each with the first step that does."""
    lacking: dict[str, int] = {}
    for driver, delay in zip(history.drivers, history.delays, strict=True):
        if driver and not (known := driver.known[last + 1 : last + 1 + max(steps - delay, 0)]).all():
            lacking[driver.column] = min(int(known.argmin()) + delay + 1, lacking.get(driver.column, steps))
    return lacking


def _doubts(runs: Runs, path: Floats, lacking: dict[str, int]) -> Iterator[str]:
    """What was assumed, and where the forecast should not be believed."""
    history, last = runs.history, runs.measured - 1
    if lacking:
        yield (
            f"From step {min(lacking.values())} the forecast needs future values of {first_few(lacking)}. "
            "Each was assumed to go on as its own past suggests (by a linear autoregression). "
            "To give them, add rows with the target left empty, or a file of future values."
        )
    if len(path) > runs.measured:
        yield "The forecast is longer than the series itself, so its later steps are a guess."
    odd = mistyped(runs.past[: runs.measured])
    if len(odd := odd[odd > last - max(history.delays)]):
        yield f"The forecast rests on a value that looks mistyped: {history.target.text(runs.past[odd[-1]])}."
    low, high = history.limits(runs.past[last : last + 1], len(path))
    if np.ptp(runs.past) and (held := (path <= low[:, 0]) | (path >= high[:, 0])).any():
        yield f"From step {held.argmax() + 1} the forecast is held back, as it runs far from the data."


def _short_season(table: Table, training: int) -> list[str]:
    cadence = cadence_of(table)
    for name, steps in cadence.seasons.items() if cadence else ():
        if 2 * steps > training:
            return [
                f"The series is too short to learn a season of a {name}: that takes {2 * steps:,} "
                f"training rows, and there are {training:,}."
            ]
    return []


def _runs(system: System, recipe: Recipe, setup: Setup, longer: Table, training: int, measured: int) -> Runs:
    table = with_formulas(longer, (*setup.formulas, *(f for f in recipe.formulas if f not in setup.formulas)))
    history, step = History.of(table, recipe, setup, training), step_of(system)
    parameters = sum(int(np.count_nonzero(term.params)) for term in system.outputs[0].mfs)
    if setup.smoothing and len(system.rules) == 1:  # about half is smoothing, with four parameters
        parameters = max(parameters - len(setup.smoothing.added) + 4, 0) // 2
    return Runs(history, step, history.filled(step, measured), measured, parameters, setup.trend)


@small_matrices()
def forecast_of(
    system: System,
    recipe: Recipe,
    data: Data,
    steps: int,
    level: float,
    ahead: Table | None = None,
    rehearsal: Rehearsal | None = None,
) -> Forecast:
    """So many steps past the last value of the data that the system was trained on.

    ``ahead`` is that data's table with other inputs' future values.
    """
    if not 0.5 <= level < 1:
        raise AnfisError(f"The band's level must be from 0.5 to under 1, such as 0.9, not {level:g}.")
    setup, target = data.with_forecast(steps).setup, recipe.outputs[0]
    series.forecast_target(data.table, data.setup)
    if not system.rules or len(recipe.outputs) > 1:
        raise AnfisError("A forecast takes a system with rules and one output.")
    even = evenly_spaced(as_read(ahead or data.table))
    measured = series.measured_rows(with_formulas(even, setup.formulas), setup)
    longer = continued(even, measured + steps - len(even))
    training = _training_end(data, even, measured)
    runs = judged = _runs(system, recipe, setup, longer, training, measured)
    if rehearsal is not None:
        early = series.training_rows(data.table, rehearsal.setup)
        judged = _runs(rehearsal.system, rehearsal.recipe, rehearsal.setup, longer, early, measured)
    history, last = runs.history, measured - 1
    path, lacking = runs.paths(np.array([last]), steps)[0], _lacking(history, last, steps)
    widths = runs.half_widths(steps, level)
    season = series.season_of(with_formulas(longer, setup.formulas), rehearsal.setup if rehearsal else setup)
    backtest = judged.backtest(steps, level, season)
    falls_short = backtest is not None and backtest.coverage < level
    shortfall = runs.shortfall(widths, level, judged.history.training) if falls_short else 1.0
    if any(each and each.column in lacking and each.known[measured:].any() for each in history.drivers):
        # The band so far takes such an input as known.
        blind, first = replace(runs, history=history.unforeseen()), min(lacking.values()) - 1
        guessed = blind.half_widths(steps - first, level)
        widths[first:] = np.maximum(widths[first:], guessed)
    widths, actual = widths * shortfall * (np.ptp(runs.past) > 0), target.decoded(history.actual)
    notices = [f"The band shown is therefore {shortfall:.3g} times as wide."] * (shortfall > 1)
    if rehearsal is not None:
        notices.append(
            f"The design and its forecast were then trained in the same way on all {measured:,} rows"
            f"{', which led to other lags' * (set(rehearsal.setup.lags) != set(setup.lags))}."
        )
    elif training < measured:
        notices.append(f"The design has not learned from the last {counted(measured - training, 'row')}.")
    notices += [*_short_season(even, training), *_doubts(runs, path, lacking)]

    bounds = system.outputs[0].constraint.span
    values = [target.decoded((path + way * widths).clip(*bounds)) for way in (0, -1, 1)]
    if np.nanmin(actual) >= 0:  # such as sales, rain or a price
        values = [each.clip(0) for each in values]
    cadence, rows = cadence_of(even), np.arange(1, steps + 1)
    stamps = cadence.columns_after(np.full(steps, last), rows) if cadence else [column_of("step", rows)]
    kinds = zip(("predicted", "lower", "upper"), values, strict=True)
    columns = [column_of(f"{target.column}_{kind}", each) for kind, each in kinds]
    times = np.arange(1.0, measured + steps + 1)
    if cadence is not None:
        times = np.append(cadence.times[:measured], cadence.after(np.full(steps, last), rows))
    return Forecast(
        extended(Table(tuple(stamps), f"forecast of {target.column}"), columns),
        values[0],
        values[1],
        values[2],
        level,
        backtest,
        tuple(notices),
        replace(target, name=target.column, shift=0, log=False),
        actual[:measured],
        times,
        cadence.columns[0] if cadence else "row",
        cadence is not None and cadence.dated,
    )


def _training_end(data: Data, even: Table, measured: int) -> int:
    """The first row of the evenly spaced table that lies after every training row."""
    if data.setup.steps:
        return series.training_rows(data.table, data.setup)
    last = int(data.dataset.training.rows.max()) + data.setup.horizon
    own, spaced = cadence_of(as_read(data.table)), cadence_of(even)
    if own is not None and spaced is not None:
        last = int(np.searchsorted(spaced.instants, np.nanmax(own.instants[: last + 1])))
    return min(last + 1, measured) if data.decision.mode == "order" else measured
