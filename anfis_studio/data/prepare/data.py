"""From tables and the user's choices to a dataset."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from numbers import Integral

import numpy as np

from anfis_studio.core.arguments import guarded
from anfis_studio.core.arrays import Indices
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.formula import FormulaError
from anfis_studio.core.pacing import paced
from anfis_studio.core.text import counted
from anfis_studio.data.cadence import cadence_of, evenly_spaced
from anfis_studio.data.conversion import as_table
from anfis_studio.data.labels import label_codes
from anfis_studio.data.prepare import editing
from anfis_studio.data.prepare.dataset import (
    CHECKING,
    TEST,
    TRAINING,
    Dataset,
    Subset,
    averaging_unseen,
    encoded_targets,
)
from anfis_studio.data.prepare.decision import decide
from anfis_studio.data.prepare.formulas import as_read, computed, needed, with_formulas
from anfis_studio.data.prepare.held_out import origin, overlap_warning, under_main_names
from anfis_studio.data.prepare.lag_choice import with_chosen_lags
from anfis_studio.data.prepare.logarithms import check_logarithm, suits_logarithm
from anfis_studio.data.prepare.recipe import Feature, Recipe, encode
from anfis_studio.data.prepare.roles import MAX_CATEGORIES, code_count
from anfis_studio.data.prepare.rows import complete_rows, places_of
from anfis_studio.data.prepare.series import forecast_target, is_calendar, is_lone_series
from anfis_studio.data.prepare.setup import Setup, Sources, default_setup
from anfis_studio.data.prepare.splits import Decision, divide, folds
from anfis_studio.data.table import Column, Table
from anfis_studio.data.timeline import date_form, oldest_first
from anfis_studio.data.units import unit_in

MAX_FOLDS = 100


@dataclass(frozen=True, eq=False)
class Data:
    """A table and the choices about it. A checking or test table takes the place of that share."""

    table: Table
    setup: Setup
    check_table: Table | None = None
    test_table: Table | None = None
    saved: tuple[Setup, Decision] | None = None  # the split in a project file, which holds for that setup

    def __post_init__(self) -> None:
        for part in ("table", "check_table", "test_table"):
            if (given := getattr(self, part)) is not None:
                table = as_table(given)
                if self.setup.is_series and (turned := oldest_first(as_read(table))) is not as_read(table):
                    table = turned
                object.__setattr__(
                    self, part, computed(table, self.setup.formulas if part == "table" else ())
                )

    @guarded
    def with_column(self, text: str) -> "Data":
        """The data with one more input, such as ``"wb = water / cement"``. ``"new = old"`` renames."""
        name, formula = editing.definition(text)
        try:
            return replace(self, setup=editing.with_formula(self.setup, self.table, name, formula))
        except FormulaError as error:
            raise FormulaError(f"In the formula for {name}: {error.marked(formula)}", error.span) from error

    def with_log(self, *names: str) -> "Data":
        """The data with these inputs or targets on a log scale."""
        for name in names:
            check_logarithm(self.table.column(name), self.table.name)
        return replace(self, setup=reduce(Setup.with_log, names, self.setup))

    @guarded
    def with_unit(self, name: str, unit: str) -> "Data":
        """The data with a unit for that column. It is a label, and converts nothing."""
        units = (*self.setup.units, (self.table.column(name).name, unit.strip()))
        return replace(self, setup=replace(self.setup, units=units))

    def with_targets(self, *names: str) -> "Data":
        """The data with other targets, and the usual inputs for them."""
        usual = default_setup(self.table, names)
        roles = replace(self.setup, inputs=usual.inputs, targets=usual.targets, task=usual.task)
        return replace(self, setup=replace(roles, lags=(), horizon=0))

    def with_forecast(self, steps: int) -> "Data":
        """The data as a series to forecast so many steps ahead. Unless it has lags, they are chosen."""
        if not isinstance(steps, Integral):
            raise AnfisError(f"Forecast a whole number of steps, not {steps!r}.")
        if steps < 1:
            raise AnfisError(f"Forecast at least 1 step, not {steps}.")
        in_numbers = all(self.table.column(name).kind == "number" for name in self.setup.targets)
        task = "regression" if in_numbers else self.setup.task
        return replace(self, setup=replace(self.setup, steps=steps, task=task))

    def without_lags(self) -> "Data":
        """The data with the usual inputs in place of its lags and calendar columns."""
        setup = self.setup
        read = {name for formula in setup.formulas for name in formula.sources} | set(setup.targets)
        kept = tuple(
            f for f in setup.formulas if f.renames or f.name in read or not is_calendar(self.table, f)
        )
        inputs = default_setup(computed(self.table, kept), setup.targets).inputs
        setup = replace(setup, inputs=inputs, lags=(), horizon=0, formulas=kept, trend=False, smoothing=None)
        return replace(self, setup=setup)

    @property
    def is_forecast(self) -> bool:
        """Whether a forecast was asked for, or is all that the table allows."""
        return bool(self.setup.steps) or is_lone_series(self.table, self.setup)

    @property
    def planned(self) -> "Data":
        """For a forecast, the data with a row for every step and with its lags chosen; else the data."""
        return _recent_plan(self) if self.is_forecast else self

    @cached_property
    def final(self) -> "Data":
        """What a design ends by learning from. A forecast, once checked, takes in its checking rows too."""
        split = self.setup.split
        if not self.is_forecast or split.test or not split.check:
            return self
        steps = self.planned.setup.steps
        return replace(self, setup=replace(self.setup, steps=steps, split=replace(split, check=0)))

    def _plan(self) -> "Data":
        forecast_target(self.table, self.setup)
        if self.check_table or self.test_table or self.setup.split.mode in ("random", "group"):
            raise AnfisError(
                "A forecast is checked on the latest rows of its own table. "
                "Split in order, with shares in place of files."
            )
        table = evenly_spaced(oldest_first(read := as_read(self.table)))
        setup = replace(self.setup, date_form=self.date_form)
        if setup.lags:
            return self if table is read else Data(table, setup)
        return Data(table, with_chosen_lags(computed(table, setup.formulas), setup))

    @property
    def date_form(self) -> str:
        """How the file spelled the dates of its rows."""
        cadence = cadence_of(table := as_read(self.table))
        return self.setup.date_form or (
            date_form(table.column(cadence.columns[0])) if cadence and cadence.dated else ""
        )

    def unit(self, column: Column) -> str:
        """A column's unit: as given, or as the file has it."""
        return dict(self.setup.units).get(column.name, column.unit or unit_in(column.name))

    @property
    def tables(self) -> list[Table]:
        """The main table as it was read, and those of the checking and test sets if they have their own."""
        return [
            table for table in (as_read(self.table), self.check_table, self.test_table) if table is not None
        ]

    @property
    def dataset(self) -> Dataset:
        """The training, checking and test sets."""
        return _recent_dataset(self.planned)

    @cached_property
    def decision(self) -> Decision:
        """How the rows are split, and why."""
        if self.is_forecast:
            return Decision("order", "a forecast is checked on the latest rows")
        if self.saved is not None and self.saved[0] == self.setup:
            return self.saved[1]
        return decide(self.table, self.setup, self._rows)

    @property
    def possible_classes(self) -> int:
        """How many classes the target would have, if it is regressed but its values could be codes."""
        targets, is_regressed = self.setup.targets, self.setup.task == "regression"
        return code_count(self.table.column(targets[0])) if is_regressed and len(targets) == 1 else 0

    @property
    def skewed_columns(self) -> list[str]:
        """The inputs and regressed targets that are not on a log scale, but whose spread suggests one."""
        setup = self.setup
        names = [*setup.inputs, *(lag.column for lag in setup.lags)]
        names += setup.targets if setup.task == "regression" else ()
        unlogged = [name for name in dict.fromkeys(names) if name not in setup.logs]
        return [name for name in paced(unlogged) if suits_logarithm(self.table.column(name))]

    def settled(self) -> Decision | None:
        """The decision to store; None while the choices give no rows to split."""
        try:
            return self.decision
        except AnfisError:
            return None

    def _split_line(self, sets: Mapping[str, Subset]) -> str:
        supplied = [name for name in sets if sets[name].table is not self.table]
        sentences = [
            f"The {name} rows come from {origin(sets[name].table, self.table)}." for name in supplied
        ]
        if len(sets) > len(supplied) + 1:
            sentences.insert(0, f"Split {self.decision.describe(self.setup.split)}.")
        return " ".join(sentences) or "No rows are held out."

    def _prepare(self) -> Dataset:
        for name, table in ((CHECKING, self.check_table), (TEST, self.test_table)):
            if table is not None and table.holds_the_same(as_read(self.table)):
                raise AnfisError(
                    f"The {name} data from {table.name} is the training data again. "
                    "Choose another file or sheet."
                )
        training, checking, test = self._parts
        held_out = {
            CHECKING: (self.table, checking) if self.check_table is None else (self.check_table, None),
            TEST: (self.table, test) if self.test_table is None else (self.test_table, None),
        }
        dataset = self._assemble(training, held_out)
        unused = [
            f"{self.table.name} also holds {name} rows in '{sheet}', which are not used."
            for name, sheet in self.table.companions.items()
            if held_out[name][0] is self.table
        ]
        notices = (*self._usable[1], *dataset.notices, *unused)
        if self.setup.is_series and self.decision.backwards:  # a clock that its name does not give away
            notices += (
                "The clock runs backwards, so the lags look at later rows. Sort the table oldest first.",
            )
        return replace(dataset, notices=notices, split=self._split_line(dataset.sets))

    @property
    def fold_decision(self) -> Decision:
        """How the folds are cut. Shuffling a series would let the model learn from the future."""
        shuffles_lags = self.setup.is_series and self.decision.mode == "random"
        return Decision("order", "the model uses lags") if shuffles_lags else self.decision

    def folds(self, count: int, repeat: int = 0) -> Iterator[Dataset]:
        """Cross-validation folds of every row but the test set's, each prepared from scratch."""
        if self.is_forecast:
            raise AnfisError(
                "A forecast is judged by rolling origin, beside simple forecasts, in place of folds. "
                "Train it and see Results > Forecast, or call forecast() for its backtest."
            )
        if not 2 <= count <= MAX_FOLDS:
            raise AnfisError(f"Use between 2 and {MAX_FOLDS} folds, not {count}.")
        rows, decision = np.union1d(*self._parts[:2]), self.fold_decision
        places = places_of(self.table, self.setup, rows, decision, repeat)
        for training, held_out in folds(places, count, in_order=decision.mode == "order"):
            yield self._assemble(rows[training], {CHECKING: (self.table, rows[held_out])})

    @cached_property
    def _sources(self) -> tuple[Sources, Sources]:
        inputs, targets = self.setup.sources()
        for name, _ in inputs + targets:
            if self.table.column(name).kind == "date":
                raise AnfisError(f"'{name}' holds dates or times, which cannot be an input or a target.")
        return inputs, targets

    @property
    def _all_sources(self) -> Sources:
        return self._sources[0] + self._sources[1]

    @cached_property
    def _usable(self) -> tuple[Indices, list[str]]:
        return complete_rows(self.table, self.setup, self._all_sources, is_main=True)

    @property
    def _rows(self) -> Indices:
        if len(rows := self._usable[0]) < 2:
            grouped = self.setup.is_series and self.setup.split.mode == "group"
            raise AnfisError(
                f"{self.table.name} has {counted(len(rows), 'row')} with a value for every input and target; "
                "at least 2 are needed. Leave out the columns with missing values, or shorten the lags."
                + (" Lags need each group's rows together." if grouped else "")
            )
        return rows

    @cached_property
    def _parts(self) -> tuple[Indices, Indices, Indices]:
        rows, split = self._rows, self.setup.split
        check = split.check if self.check_table is None else 0
        test_share = split.test if self.test_table is None else 0
        training, checking, test = divide(
            places_of(self.table, self.setup, rows, self.decision), check, test_share
        )
        if len(training) < 2:
            raise AnfisError(
                "The split leaves fewer than 2 rows to train on. Lower the checking and test shares."
            )
        for name, share, part in ((CHECKING, check, checking), (TEST, test_share, test)):
            if share and not len(part) and split.mode == "group":
                raise AnfisError(
                    f"'{split.group}' has too few groups to hold one out. Raise the {name} share."
                )
        return rows[training], rows[checking], rows[test]

    def _features(self, name: str, shift: int | None, rows: Indices, *, labels: bool) -> list[Feature]:
        """One feature, or one per label that the training rows show."""
        if not labels:
            feature = Feature.of(name, shift, log=name in self.setup.logs)
            return [replace(feature, unit=self.unit(self.table.column(name)))]
        names, codes = label_codes(self.table.column(name))
        seen = np.unique(codes[rows + (shift or 0)])
        if len(seen) > MAX_CATEGORIES:
            raise AnfisError(f"'{name}' has {len(seen):,} different labels; the limit is {MAX_CATEGORIES}.")
        return [Feature.of(name, shift, names[code]) for code in seen]

    def _recipe(self, rows: Indices) -> Recipe:
        classifies = self.setup.task == "classification"
        inputs = [
            feature
            for name, shift in paced(self._sources[0])
            for feature in self._features(name, shift, rows, labels=self.table.column(name).kind == "text")
        ]
        outputs = [
            f
            for name, shift in self._sources[1]
            for f in self._features(name, shift, rows, labels=classifies)
        ]
        if classifies and len(outputs) < 2:
            raise AnfisError(f"The training rows show only one class of '{self.setup.targets[0]}'.")
        formulas = needed(self.setup.formulas, (feature.column for feature in inputs + outputs))
        return Recipe(tuple(inputs), tuple(outputs), formulas)

    def _assemble(self, training: Indices, held_out: Mapping[str, tuple[Table, Indices | None]]) -> Dataset:
        recipe = self._recipe(training)
        x, y = encode(recipe.inputs, self.table)[0], encoded_targets(recipe, self.table)
        sets = {TRAINING: Subset(x[training], y[training], training, self.table)}
        notices: list[str] = []
        for name, (table, rows) in held_out.items():
            if rows is None:
                table = with_formulas(under_main_names(table, as_read(self.table)), recipe.formulas)
                rows, left_out = complete_rows(
                    table, self.setup, self._all_sources, is_main=table is self.table
                )
                samples = Subset(
                    encode(recipe.inputs, table)[0][rows], encoded_targets(recipe, table)[rows], rows, table
                )
                notices += [*left_out, *overlap_warning(samples, sets[TRAINING], name)]
            else:
                samples = Subset(x[rows], y[rows], rows, table)
            if len(samples):
                sets[name] = averaging_unseen(samples, sets[TRAINING], recipe, name, notices)
        return Dataset(recipe, sets, tuple(notices))


# Only the latest few are kept, since every step of an undo history holds its own Data.
_recent_dataset = lru_cache(maxsize=4)(Data._prepare)
_recent_plan = lru_cache(maxsize=4)(Data._plan)
