"""A model as a function of the table's own columns, with the rows over which it is explained."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.expressions import compute
from anfis_studio.core.names import find_name
from anfis_studio.core.text import counted, digits_within, first_few, number, typed_number
from anfis_studio.data.prepare.dataset import Subset
from anfis_studio.data.prepare.formulas import Formula, source_columns
from anfis_studio.data.prepare.recipe import Feature, Recipe
from anfis_studio.data.table import Table
from anfis_studio.fis.engine.inference import Inference
from anfis_studio.fis.system import Variable
from anfis_studio.model.model import Model

_SAMPLED = 2000


@dataclass(frozen=True)
class Factor:
    """What a user can set: a column, or one of its lags. A category's value is its label's place."""

    column: str
    shift: int = 0
    unit: str = ""
    labels: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """Such as ``age`` or ``co2(t-1)``."""
        return Feature.of(self.column, self.shift or None).name

    @property
    def label(self) -> str:
        """The name with its unit."""
        return Feature(self.name, self.column, unit=self.unit).label

    def value_of(self, given: float | str) -> float:
        """A number or a label, as its value."""
        if not self.labels:
            return typed_number(str(given))
        text = given if isinstance(given, str) else number(given, None)
        if (at := find_name(text, self.labels)) is None:
            raise AnfisError(
                f"'{self.name}' has no category '{given}'. It has: {first_few(self.labels, 20)}."
            )
        return float(at)


@dataclass(frozen=True, eq=False)
class Subject:
    """A ``Predictor`` whose inputs are factors. Formula columns are computed again from their sources."""

    model: Model
    factors: tuple[Factor, ...]
    rows: Floats  # (rows, factors)
    origin: str  # what the rows are, such as "the 824 training rows"
    formulas: tuple[Formula, ...] = ()
    targets: Floats | None = None  # as answers; given only for rows that the model was fitted to
    source: Subset | None = None  # the rows as they are in their table

    @cached_property
    def recipe(self) -> Recipe:
        """The model's own."""
        return self.model.recipe_for()

    @cached_property
    def inputs(self) -> tuple[Variable, ...]:
        """Each factor with its range over the rows."""
        ends = zip(self.rows.min(axis=0).tolist(), self.rows.max(axis=0).tolist(), strict=True)
        return tuple(Variable(factor.name, span) for factor, span in zip(self.factors, ends, strict=True))

    @property
    def outputs(self) -> tuple[Variable, ...]:
        """The model's answers."""
        return self.model.outputs

    @cached_property
    def answer_labels(self) -> tuple[str, ...]:
        """What each answer is called, with its unit."""
        if self.recipe.classes:
            return tuple(f"P({self.recipe.answers[0]} = {label})" for label in self.recipe.classes)
        return tuple(feature.label for feature in self.recipe.outputs)

    @cached_property
    def sample(self) -> Floats:
        """A few thousand of the rows, in random order."""
        return self.rows[np.random.default_rng(0).permutation(len(self.rows))[: 2 * _SAMPLED]]

    @cached_property
    def typical(self) -> int:
        """The position of a row near the medians, which need not be a row themselves."""
        gaps = np.abs(self.rows - np.median(self.sample, axis=0)) / (self.sample.std(axis=0) + 1e-300)
        return int(gaps.sum(axis=1).argmin())

    def text(self, factor: int, value: float) -> str:
        """A factor's value for reading."""
        labels = self.factors[factor].labels
        return labels[int(value)] if labels else number(value, digits_within(*self.inputs[factor].range))

    def row(self, values: Mapping[str, float | str]) -> Floats:
        """The typical row, with these factors set."""
        row, names = self.rows[self.typical].copy(), [factor.name for factor in self.factors]
        for name, value in values.items():
            if (at := find_name(name, names)) is None:
                raise AnfisError(f"There is no input '{name}'. The inputs are: {first_few(names, 30)}.")
            row[at] = self.factors[at].value_of(value)
        return row

    @cached_property
    def _whole_table(self) -> "Subject":
        assert self.source is not None
        return over_table(self.model, self.source.table)

    def table_row(self, number: int) -> Floats:
        """The factors in that row of the table, counting from 1, whether it was held out or not."""
        whole = self._whole_table
        assert whole.source is not None
        if not (found := whole.source.rows == number - 1).any():
            raise AnfisError(
                f"Row {number:,} of {whole.source.table.name} lacks a value that the model needs."
            )
        return np.asarray(whole.rows[found.argmax()])

    @cached_property
    def _places(self) -> dict[tuple[str, int], int]:
        return {(factor.column, factor.shift): at for at, factor in enumerate(self.factors)}

    @cached_property
    def _sources(self) -> tuple[Indices, list[int]]:
        """The factor behind each input of the system, or -1; and the inputs that are not simply copies."""
        inputs = self.recipe.inputs
        sources = np.array([self._places.get((feature.column, feature.shift), -1) for feature in inputs])
        return sources, [
            at for at, f in enumerate(inputs) if sources[at] < 0 or f.log or f.category is not None
        ]

    def encoded(self, rows: Floats) -> Floats:
        """(rows, factors) as the system's inputs; NaN where a formula or a logarithm is undefined."""
        sources, derived = self._sources
        x = rows.take(sources, axis=1)
        if not derived:
            return x
        columns = {column: rows[:, at] for (column, shift), at in self._places.items() if not shift}
        for formula in self.formulas:
            columns[formula.name] = np.broadcast_to(compute(formula.expression, columns), len(rows))
        for position in derived:
            feature, at = self.recipe.inputs[position], sources[position]
            if at < 0:
                x[:, position] = feature.encoded(columns[feature.column])
            elif feature.category is None:
                x[:, position] = feature.encoded(rows[:, at])
            else:
                x[:, position] = rows[:, at] == self.factors[at].labels.index(feature.category)
        return x

    def infer(self, x: ArrayLike) -> Inference:
        """The model's answers and marks for (rows, factors)."""
        return self.model.infer(self.encoded(np.asarray(x, dtype=float)))


def _own_factors(recipe: Recipe, x: Floats) -> dict[tuple[str, int], tuple[Factor, Floats]]:
    """The system's inputs with logarithms undone, and each category's indicators made one."""
    groups: dict[tuple[str, int], list[int]] = {}
    for at, feature in enumerate(recipe.inputs):
        groups.setdefault((feature.column, feature.shift), []).append(at)
    found = {}
    for key, members in groups.items():
        first = recipe.inputs[members[0]]
        labels = tuple(label for at in members if (label := recipe.inputs[at].category) is not None)
        values = x[:, members].argmax(axis=1).astype(float) if labels else first.decoded(x[:, members[0]])
        found[key] = Factor(*key, first.unit, labels), values
    return found


def over_rows(model: Model, rows: Subset, origin: str, targets: Floats | None = None) -> Subject:
    """The model over complete rows of a table."""
    recipe = model.recipe_for(rows.table.names)
    numbers = {column.name for column in rows.table.columns if column.kind == "number"}
    formulas, own = recipe.formulas_from(numbers), _own_factors(recipe, rows.x)
    found: dict[tuple[str, int], tuple[Factor, Floats]] = {}
    for name, shift in own:
        for source in [name] if shift else source_columns(formulas, [name]):
            if (source, shift) in own:
                found[source, shift] = own[source, shift]
            else:
                column = rows.table.column(source)
                found[source, shift] = Factor(source, unit=column.unit), column.values[rows.rows]
    factors, values = zip(*found.values(), strict=True)
    return Subject(
        replace(model, recipe=recipe), factors, np.column_stack(values), origin, formulas, targets, rows
    )


def over_table(model: Model, table: Table) -> Subject:
    """The model over a table that it may not have seen, which need not hold the targets."""
    located, series, x = model.inputs_in(table)
    complete = np.flatnonzero(np.isfinite(x).all(axis=1))
    if len(complete) < 2:
        raise AnfisError(
            f"{table.name} has fewer than two rows with every input, which is too few to explain."
        )
    rows = Subset(x[complete], np.empty((len(complete), 0)), complete, series)
    return over_rows(located, rows, f"{counted(len(complete), 'row')} of {table.name}")


def over_ranges(model: Model) -> Subject:
    """The model over random rows: like its training rows if it remembers where those lay, else anywhere."""
    rng, support, recipe = np.random.default_rng(0), model.system.support, model.recipe_for()
    low, high = np.array([variable.range for variable in model.inputs]).T
    if support is None:
        x, how = rng.uniform(low, high, (_SAMPLED, len(low))), "spread evenly over the input ranges"
    else:
        x, how = support.draw(rng, _SAMPLED).clip(low, high), "spread roughly as the training rows were"
    own = _own_factors(recipe, x)
    formulas = recipe.following
    computed = {(formula.name, 0) for formula in formulas}
    factors, values = zip(*(pair for key, pair in own.items() if key not in computed), strict=True)
    subject = Subject(model, factors, np.column_stack(values), "", formulas)
    rows = subject.rows[np.isfinite(subject.encoded(subject.rows)).all(axis=1)]
    return replace(subject, rows=rows, origin=f"{len(rows):,} random rows, {how}")
