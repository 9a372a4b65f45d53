"""Running a model ahead of the data, from many origins at once, fed its own forecasts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.core.pacing import paced
from anfis_studio.data.prepare.formulas import source_columns
from anfis_studio.data.prepare.recipe import Feature, Recipe, encode
from anfis_studio.data.prepare.series import screened
from anfis_studio.data.prepare.setup import Setup
from anfis_studio.data.table import Table
from anfis_studio.forecasting.autoregression import Autoregression

Step = Callable[[Floats], Floats]  # from (rows, inputs) to each row's next value

_MOST_FILLED = 3000  # missing values that the model fills in, one by one


def carried(values: Floats) -> Floats:
    """Each missing value replaced by the one before it, or at the start by the first."""
    missing = np.isnan(values)
    return values[np.maximum.accumulate(np.where(missing, missing.argmin(), np.arange(len(values))))]


@dataclass(frozen=True, eq=False)
class Driver:
    """An input other than the target's own past."""

    column: str
    values: Floats
    known: Bools  # by row: the value would be known before the target is
    guess: Autoregression | None  # for the other rows; the calendar needs none

    def ahead(self, origins: Indices, steps: int) -> Floats:
        """(steps, origins): its values after those origins, as far as they can be told there."""
        if self.guess is None:
            return self.values[(origins + np.arange(1, steps + 1)[:, None]).clip(max=len(self.values) - 1)]
        return self.guess.ahead(self.values, origins, steps, self.known)


@dataclass(frozen=True, eq=False)
class History:
    """A series in a system's own units. Rows past the last measured one are still to be forecast."""

    target: Feature
    actual: Floats
    delays: tuple[int, ...]  # of each input, counted from the target's row
    drivers: tuple[Driver | None, ...]  # None for the target's own past
    training: int  # how many of the first rows were trained on

    @classmethod
    def of(cls, table: Table, recipe: Recipe, setup: Setup, training: int) -> "History":
        """From an evenly spaced table that has the recipe's columns."""
        output, table = recipe.outputs[0], replace(table, breaks=())
        actual = encode([replace(output, shift=0)], table)[0][:, 0]
        measured = len(actual) - int(np.isnan(actual[::-1]).argmin())
        columns = encode([replace(feature, shift=0) for feature in recipe.inputs], table)[0].T
        for values in (actual, *columns):
            values[:training] = screened(values[:training], setup)

        made: dict[Feature, Driver | None] = {Feature("", output.column, log=output.log): None}
        keys = [Feature("", each.column, 0, each.category, each.log) for each in recipe.inputs]
        for key, values in zip(keys, columns, strict=True):
            if key not in made:
                known, sources = ~np.isnan(values), source_columns(recipe.formulas, [key.column])
                is_calendar = all(n in table.names and table.column(n).kind == "date" for n in sources)
                known &= is_calendar or known[measured:].any()
                guess = None if is_calendar else Autoregression.of(values[:training])
                made[key] = Driver(key.column, carried(values), known, guess)
        drivers = tuple(made[key] for key in keys)
        return cls(
            output, actual, tuple(output.shift - each.shift for each in recipe.inputs), drivers, training
        )

    def origins(self, first: int, end: int, most: int) -> Indices:
        """Up to so many measured rows from which to forecast those between ``first`` and ``end``."""
        rows = np.arange(max(first, *self.delays, 1) - 1, end - 1)
        rows = rows[~np.isnan(self.actual[rows])]
        return np.sort(np.random.default_rng(0).permutation(rows)[:most])  # a fixed stride could be a season

    def outcomes(self, origins: Indices, steps: int, end: int) -> Floats:
        """(origins, steps): what was measured after each origin, and before the row ``end``."""
        return np.append(self.actual[:end], np.nan)[
            np.minimum(origins[:, None] + np.arange(1, steps + 1), end)
        ]

    @cached_property
    def _range(self) -> Floats:
        past = self.actual[: self.training]
        return self.target.decoded(np.array([np.nanmin(past), np.nanmax(past)]))

    def limits(self, last: Floats, steps: int) -> tuple[Floats, Floats]:
        """(steps, origins): the limits of forecasts after these values. No straight trend gets there."""
        last = self.target.decoded(last)
        low, high = np.minimum(last, self._range[0]), np.maximum(last, self._range[1])
        reach = (high - low) * (2 + 2 * np.arange(1, steps + 1)[:, None] / self.training)
        lowest = low * np.maximum(1 - reach / low, 1e-6) if self.target.log else low - reach
        return self.target.encoded(lowest), self.target.encoded(high + reach)

    def unforeseen(self) -> "History":
        """As if no input but the calendar were known beforehand."""
        blind = {d: replace(d, known=np.zeros_like(d.known)) if d and d.guess else d for d in self.drivers}
        return replace(self, drivers=tuple(blind[each] for each in self.drivers))

    def filled(self, step: Step, end: int) -> Floats:
        """The target, with the model's own forecast in place of each recent value that is missing."""
        past = carried(self.actual)

        missing = np.flatnonzero(np.isnan(self.actual[:end]))
        for row in paced(missing[missing > max(self.delays)][-_MOST_FILLED:].tolist()):
            past[row] = self.run(step, past, np.array([row - 1]), 1)[0, 0]
        return past

    def run(self, step: Step, past: Floats, origins: Indices, steps: int) -> Floats:
        """(origins, steps) of forecasts, each from the ``past`` up to its origin."""
        paths, x = np.empty((steps, len(origins))), np.empty((len(self.delays), len(origins)))
        later = {each: paths if each is None else each.ahead(origins, steps) for each in set(self.drivers)}
        low, high = self.limits(past[origins], steps)
        for ahead in paced(range(steps)):
            for values, delay, driver in zip(x, self.delays, self.drivers, strict=True):
                earlier = past if driver is None else driver.values
                rows = origins + (ahead + 1 - delay)
                values[:] = later[driver][ahead - delay] if delay <= ahead else earlier[rows]
            paths[ahead] = step(x.T).clip(low[ahead], high[ahead])
        return paths.T
