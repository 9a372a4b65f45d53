"""A model: a system, with the steps that turn a table into its inputs and its outputs into an answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from anfis_studio.core.arguments import guarded
from anfis_studio.core.arrays import Bools, Floats
from anfis_studio.core.names import find_name
from anfis_studio.core.text import counted
from anfis_studio.data.cadence import dates_ahead
from anfis_studio.data.conversion import as_table, extended
from anfis_studio.data.labels import label_codes
from anfis_studio.data.prepare.dataset import row_list
from anfis_studio.data.prepare.formulas import needed
from anfis_studio.data.prepare.recipe import Recipe, encode
from anfis_studio.data.table import Column, Table
from anfis_studio.data.timeline import broken_between, oldest_first, shifted
from anfis_studio.fis.engine.inference import Inference
from anfis_studio.fis.system import System, Variable
from anfis_studio.fis.words.answers import words_of
from anfis_studio.model.answers import answer_columns, decode, type_2_columns
from anfis_studio.model.clock import ACROSS_GAP, Clock
from anfis_studio.model.columns import UnmatchedError, headed, mapped, matches, redirected
from anfis_studio.model.doubts import inference_doubts, table_doubts, warning_column
from anfis_studio.model.forecast import forecast_lines
from anfis_studio.model.intervals import LEVEL, decoded_interval, has_intervals
from anfis_studio.model.naming import feature_named, output_features

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """A table with its predictions added, and sentences about the rows to doubt."""

    table: Table
    added: int  # how many of its last columns are new
    doubtful: Bools
    notices: tuple[str, ...]
    forecast: tuple[str, ...]  # for a model with lags, the values that follow the last row

    def __repr__(self) -> str:
        return "\n".join([repr(self.table), *self.notices, *self.forecast])


@dataclass(frozen=True)
class Model:
    """A system and its recipe. Without a recipe, the variables' names say which columns they are.

    ``predict`` takes a table. ``infer`` takes rows of the system's inputs, and gives decoded answers.
    """

    system: System
    recipe: Recipe | None = None
    layout: tuple[str, ...] = ()  # the columns of the table it was trained on, in order
    group: str | None = None  # the column whose groups a lag must not cross
    clock: Clock | None = field(default=None, compare=False)  # of the dated series that it was trained on

    def recipe_for(self, columns: Sequence[str] = ()) -> Recipe:
        """One feature per variable of the system as it now is, for a table with these columns."""
        return self._recipe_among(columns) if len(columns) else self._recipe

    def _recipe_among(self, columns: Sequence[str]) -> Recipe:
        stored = self.recipe or Recipe((), ())
        # A table that lacks a remembered column may still have one under the variable's own name.
        known = {
            f.name: f
            for f in stored.inputs + stored.outputs
            if f.column in columns or f.name == f.column or f.name not in columns
        }
        names = self.system.output_names
        inputs = tuple(known.get(name) or feature_named(name, columns) for name in self.system.input_names)
        outputs = tuple(known.get(f.name, f) for f in output_features(names, columns))
        return Recipe(inputs, outputs, needed(stored.formulas, (f.column for f in inputs + outputs)))

    @cached_property
    def _recipe(self) -> Recipe:
        return self._recipe_among(())

    @property
    def inputs(self) -> tuple[Variable, ...]:
        """The system's inputs, which ``infer`` takes."""
        return self.system.inputs

    @cached_property
    def outputs(self) -> tuple[Variable, ...]:
        """The answers' names and ranges."""
        recipe = self._recipe
        if recipe.classes:
            return tuple(Variable(f"probability of {label}", (0, 1)) for label in recipe.classes)
        return tuple(
            Variable(name, tuple(feature.decoded(np.array(output.range)))) if feature.log else output
            for name, feature, output in zip(recipe.answers, recipe.outputs, self.system.outputs, strict=True)
        )

    def decode(self, outputs: Floats) -> Floats:
        """(rows, outputs) of the system as each class's probability, or as values in the table's units."""
        return decode(self._recipe, outputs)

    def infer(self, x: ArrayLike) -> Inference:
        """The system's inference for (rows, inputs), decoded."""
        inference = self.system.infer(x)
        bounds = None if self._recipe.classes else inference.bounds
        return replace(
            inference,
            outputs=self.decode(inference.outputs),
            unseen_sign=inference.unseen_sign & [not feature.log for feature in self._recipe.outputs],
            bounds=bounds and (self.decode(bounds[0]), self.decode(bounds[1])),
        )

    @cached_property
    def has_intervals(self) -> bool:
        """Whether it can give intervals: it predicts quantities, and is as it was when they were measured."""
        return has_intervals(self.system)

    def interval(self, x: ArrayLike, level: float = LEVEL) -> tuple[Floats, Floats]:
        """The lower and upper answers, each (rows, outputs), that hold that share of new rows.

        >>> from anfis_studio import example, run
        >>> lower, upper = run(example("sinc").data).model.interval([[1, 2]], level=0.95)
        >>> bool(lower < upper)
        True
        """
        return decoded_interval(self.system, self._recipe, self.system.infer(x), level)

    @guarded
    def mapped(self, mapping: Mapping[str, str], columns: Sequence[str]) -> "Model":
        """The model with each variable in ``mapping`` taken from the named one of these columns."""
        if not mapping:
            return self
        return replace(self, recipe=mapped(self.recipe_for([*columns, *mapping]), mapping, columns))

    def _located(self, table: Table) -> tuple[Recipe, list[str]]:
        """The recipe under the table's own column names, and a notice for each that differs in case."""
        recipe = self.recipe_for(table.names)
        found = matches(recipe, table.names)
        ready = all(find_name(name, table.names) is not None for name in recipe.input_columns)
        absent = [name for name in recipe.source_columns if found[name] is None]
        if absent and not (recipe.formulas and ready):
            raise UnmatchedError(absent, table)
        found = {name: found[name] for name in recipe.source_columns}
        notices = [
            f"The column '{column}' was taken for '{name}'."
            for name, column in found.items()
            if column and column != name and column.casefold() == name.casefold()
        ]
        return replace(redirected(recipe, found), outputs=recipe.outputs), notices

    def _matched(self, table: Table, mapping: Mapping[str, str]) -> tuple[Recipe, Table, list[str]]:
        """The recipe for a table, the table as that recipe reads it, and notices."""
        named = replace(table, notices=())
        if not mapping:
            named = headed(named, self.recipe_for(table.names), self.layout)
        recipe, notices = self.mapped(mapping, named.names)._located(named)
        if recipe.is_series and self.group is not None and self.group in named.names:
            named = broken_between(named, label_codes(named.column(self.group))[1])
        return recipe, named, notices

    def inputs_in(self, table: Table) -> tuple["Model", Table, Floats]:
        """The model under the table's names, the table (oldest first, for lags), and its rows as inputs."""
        recipe, named, _ = self._matched(table, {})
        series = recipe.completed(oldest_first(named) if recipe.is_series else named)
        return replace(self, recipe=recipe), series, encode(recipe.inputs, series)[0]

    @guarded
    def predict(
        self,
        table: "Table | pd.DataFrame",
        mapping: Mapping[str, str] | None = None,
        *,
        interval: float | None = None,
        words: bool = False,
    ) -> Prediction:
        """Every row in its place, plus ``<output>_predicted`` and, if any row is doubtful, ``warning``.

        Columns are matched by name, except where ``mapping`` names the column for a variable.
        With the level of an ``interval``, such as 0.9, ``<output>_lower`` and ``<output>_upper`` are added.
        With ``words``, a Mamdani system adds ``<output>_in_words``.

        >>> from anfis_studio import example, run
        >>> data = example("iris").data
        >>> run(data).model.predict(data.table).table["species_predicted"][0]
        'setosa'
        """
        table = as_table(table)
        recipe, named, notices = self._matched(table, mapping or {})
        series = oldest_first(named) if recipe.is_series else named
        x, unseen = encode(recipe.inputs, recipe.completed(series))
        early = np.isnan(shifted(np.zeros(len(x)), min(feature.shift for feature in recipe.inputs), series))
        gaps = self.clock.gaps_in(series, recipe) & ~early if self.clock else np.zeros(len(x), dtype=bool)
        if series is not named:  # every row keeps its place
            x, early, gaps = x[::-1], early[::-1], gaps[::-1]
            unseen = {len(x) - 1 - row: text for row, text in unseen.items()}
        inference = self.system.infer(x)
        ends = () if interval is None else decoded_interval(self.system, recipe, inference, interval)
        columns = dates_ahead(named, recipe.outputs[0].shift)
        columns += answer_columns(recipe, decode(recipe, inference.outputs), ends)
        if words:
            said = zip(recipe.answers, words_of(self.system, inference).T, strict=False)
            columns += [Column(f"{name}_in_words", "text", texts) for name, texts in said]
        columns += type_2_columns(recipe, inference.bounds)
        doubts = table_doubts(recipe, x, unseen, early) | inference_doubts(self.system, recipe, inference)
        if gaps.any():
            doubts[ACROSS_GAP] = gaps
        for remark, rows in doubts.items():
            notices.append(f"{counted(int(rows.sum()), 'row')}: {remark} ({row_list(np.flatnonzero(rows))}).")
        if doubts:
            columns.append(warning_column(doubts, len(table)))
        return Prediction(
            extended(table, columns),
            len(columns),
            ~columns[-1].missing if doubts else np.zeros(len(table), dtype=bool),
            (*named.notices, *notices),
            forecast_lines(self.system, recipe, series),
        )

    @guarded
    def forecast(self, table: Table) -> tuple[str, ...]:
        """For a model with lags, sentences with the values that follow the table's last row."""
        return forecast_lines(self.system, self.recipe_for(table.names), table)
