"""How a table's columns become a system's inputs and outputs: formulas, logarithms, categories and lags."""

import math
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.expressions import compute
from anfis_studio.core.names import match_names
from anfis_studio.core.pacing import paced
from anfis_studio.core.text import number, typed_number
from anfis_studio.data.conversion import as_numbers
from anfis_studio.data.labels import label_codes
from anfis_studio.data.prepare.formulas import Formula, needed, source_columns, with_formulas
from anfis_studio.data.table import Column, Table
from anfis_studio.data.timeline import shifted
from anfis_studio.data.units import without_unit

Task = Literal["regression", "classification"]

LARGEST_LOG = 345.0  # the square of any larger value overflows


@dataclass(frozen=True)
class Feature:
    """Where the values of one variable come from."""

    name: str
    column: str
    shift: int = 0  # rows ahead; negative for a lag
    category: str | None = None  # the variable is 1 where the column holds this label, else 0
    log: bool = False  # the variable is the natural logarithm of the column
    unit: str = ""  # of the column

    @classmethod
    def of(
        cls, column: str, shift: int | None = None, category: str | None = None, *, log: bool = False
    ) -> "Feature":
        """A feature with a name that explains itself, such as ``co2(t-1)``, ``sex=M`` or ``log(age)``."""
        time = "" if shift is None else f"(t{shift:+d})" if shift else "(t)"
        name = column + time + ("" if category is None else f"={category}")
        return cls(f"log({name})" if log else name, column, shift or 0, category, log)

    def encoded(self, values: Floats) -> Floats:
        """The column's numbers as the system takes them; NaN where they have no logarithm."""
        return np.log(np.where(values > 0, values, np.nan)) if self.log else values

    def decoded(self, values: Floats) -> Floats:
        """The system's numbers in the column's own units."""
        return np.exp(np.minimum(values, LARGEST_LOG)) if self.log else values

    def text(self, value: float, digits: int = 4) -> str:
        """One of the system's numbers, written in the column's own units."""
        return number(float(self.decoded(np.array(value))), digits)

    def typed(self, text: str) -> float:
        """The system's number for one that was typed in the column's own units."""
        if (value := typed_number(text)) <= 0 and self.log:
            raise AnfisError(f"{self.quantity} is on a log scale, so it must be above zero.")
        return math.log(value) if self.log else value

    @property
    def quantity(self) -> str:
        """What its ``decoded`` values are called, with no logarithm and no unit: ``age``, ``co2(t-1)``."""
        logged = self.log and self.is_named_for_its_steps
        return without_unit(self.name.removeprefix("log(")[:-1] if logged else self.name, self.unit)

    @property
    def label(self) -> str:
        """The title of an axis of its ``decoded`` values: ``age (days)``."""
        return f"{self.quantity} ({self.unit})" if self.unit else self.quantity

    @property
    def is_named_for_its_steps(self) -> bool:
        """Whether it has the name that ``of`` gives it."""
        shifts = (self.shift or None, self.shift)
        return any(self.name == Feature.of(self.column, s, self.category, log=self.log).name for s in shifts)


def _numbers(column: Column, table: Table) -> Floats:
    if (values := as_numbers(column)) is not None:
        return values
    row = int(column.missing.argmin())
    raise AnfisError(
        f"Column '{column.name}' of {table.name} must hold numbers, "
        f"but row {row + 1} has '{column.values[row]}'."
    )


def _folded(label: str) -> str:
    return unicodedata.normalize("NFC", label.casefold())


def _indicators(column: Column, categories: Sequence[str]) -> tuple[dict[str, Floats], dict[int, str]]:
    """A 0/1 array per category, NaN where the row has none of them; and those rows' unseen labels."""
    labels, codes = label_codes(column)
    # A spreadsheet turns True into TRUE, so case counts only where it tells two categories apart.
    folded = {_folded(category): category for category in categories}
    if len(folded) == len(set(categories)):
        labels = [folded.get(_folded(label), label) for label in labels]
    # A few labels among numeric ones are still labels.
    codes[list(column.strays)] = len(labels) + np.arange(len(column.strays))
    words = np.array([*labels, *column.strays.values(), None], dtype=object)
    matches = {category: (words == category)[codes] for category in categories}
    known = np.logical_or.reduce(list(matches.values()))
    unseen = {row: words[codes[row]] for row in np.flatnonzero(~known & (codes >= 0)).tolist()}
    return {category: np.where(known, match, np.nan) for category, match in matches.items()}, unseen


def encode(features: Sequence[Feature], table: Table) -> tuple[Floats, dict[int, str]]:
    """(rows, features), with NaN where a value is lacking; and a remark for each row with an unseen label."""
    values = np.empty((len(features), len(table)))
    remarks: dict[int, str] = {}
    readers: dict[str, dict[int, Feature]] = {}
    for index, feature in enumerate(features):
        readers.setdefault(feature.column, {})[index] = feature
    for name, position in zip(readers, paced(match_names(list(readers), table.names)), strict=True):
        column, own = table.columns[position], readers[name]
        categories = [feature.category for feature in own.values() if feature.category is not None]
        indicators, unseen = _indicators(column, categories) if categories else ({}, {})
        remarks |= {row: f"{name} has the unseen category '{label}'" for row, label in unseen.items()}
        for index, feature in own.items():
            plain = _numbers(column, table) if feature.category is None else indicators[feature.category]
            values[index] = shifted(feature.encoded(plain), feature.shift, table)
    return values.T, remarks


@dataclass(frozen=True)
class Recipe:
    """The steps around a system: one feature per input and per output, in the system's order."""

    inputs: tuple[Feature, ...]
    outputs: tuple[Feature, ...]
    formulas: tuple[Formula, ...] = ()  # computed columns that the features read; each may read earlier ones

    def feature(self, name: str) -> Feature:
        """The feature of the variable of that name; a plain one if the recipe has none."""
        return next((each for each in self.inputs + self.outputs if each.name == name), Feature(name, name))

    @property
    def input_formulas(self) -> tuple[Formula, ...]:
        """The formulas that a prediction needs."""
        return needed(self.formulas, self.input_columns)

    @property
    def source_columns(self) -> list[str]:
        """The table's own columns that a prediction needs."""
        return source_columns(self.formulas, self.input_columns)

    @property
    def target_columns(self) -> list[str]:
        """The table's own columns that the targets are made from."""
        return source_columns(self.formulas, (feature.column for feature in self.outputs))

    @property
    def tied_inputs(self) -> list[str]:
        """The inputs that share a source with another, but cannot be computed from the other inputs."""
        sources = {f.column: set(source_columns(self.formulas, [f.column])) for f in self.inputs}
        computed = {formula.name for formula in self.formulas}
        return [
            f.quantity
            for f in self.inputs
            if f.column in computed
            and not self.follows(f)
            and any(sources[f.column] & theirs for column, theirs in sources.items() if column != f.column)
        ]

    def formulas_from(self, numbers: set[str]) -> tuple[Formula, ...]:
        """The formulas behind the inputs that can be computed from these columns of numbers."""
        coded = {feature.column for feature in self.inputs if feature.category is not None}
        usable: list[Formula] = []
        for formula in self.formulas:
            known = (numbers | {each.name for each in usable}) - coded
            if formula.renames is None and formula.name not in coded and known.issuperset(formula.sources):
                usable.append(formula)
        return needed(usable, (feature.column for feature in self.inputs if not feature.shift))

    @cached_property
    def following(self) -> tuple[Formula, ...]:
        """The formulas that can be computed from the other inputs."""
        return self.formulas_from({feature.column for feature in self.inputs if not feature.shift})

    def follows(self, feature: Feature) -> bool:
        """Whether that input is computed from the others."""
        return not feature.shift and any(formula.name == feature.column for formula in self.following)

    def recomputed(self, x: Floats, free: Collection[int] = ()) -> Floats:
        """(rows, inputs) with those that follow computed again, but for the ``free``; NaN where undefined."""
        if not self.following:
            return x
        x, places = x.copy(), {f.column: at for at, f in enumerate(self.inputs) if not f.shift}
        columns = {column: self.inputs[at].decoded(x[:, at]) for column, at in places.items()}
        for formula in self.following:
            if (at := places.get(formula.name)) not in free:
                columns[formula.name] = compute(formula.expression, columns)
                if at is not None:
                    x[:, at] = self.inputs[at].encoded(columns[formula.name])
        return x

    def consistent(self, row: Sequence[float]) -> tuple[float, ...]:
        """The same for one row."""
        return tuple(self.recomputed(np.array([row], dtype=float))[0].tolist())

    def completed(self, table: Table) -> Table:
        """The table with the computed columns that the inputs read."""
        return with_formulas(table, self.input_formulas)

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels that the outputs score; empty for regression."""
        labels = tuple(feature.category for feature in self.outputs if feature.category is not None)
        return labels if len(labels) == len(self.outputs) > 1 else ()

    @property
    def task(self) -> Task:
        """The task, as the engine names it."""
        return "classification" if self.classes else "regression"

    @property
    def answers(self) -> list[str]:
        """What is predicted: the column of labels, or each output."""
        if self.classes:
            return [self.outputs[0].column]
        return [Feature.of(f.column, f.shift or None).name if f.log else f.name for f in self.outputs]

    @property
    def input_names(self) -> list[str]:
        """The names of the system's inputs."""
        return [feature.name for feature in self.inputs]

    @property
    def output_names(self) -> list[str]:
        """The names of the system's outputs."""
        return [feature.name for feature in self.outputs]

    @property
    def input_columns(self) -> list[str]:
        """The columns that the inputs are made from."""
        return list(dict.fromkeys(feature.column for feature in self.inputs))

    @property
    def is_series(self) -> bool:
        """Whether the order of the rows matters."""
        return any(feature.shift for feature in self.inputs + self.outputs)

    def steps(self) -> list[str]:
        """What happens outside the system, which a format that holds only the system leaves behind."""
        steps = [f"{formula.name} = {formula.text}." for formula in self.formulas]
        steps += [f"'{f.name}' takes the natural logarithm of {f.column}." for f in self.inputs if f.log]
        steps += [f"{f.column} is the exponential of '{f.name}'." for f in self.outputs if f.log]
        if coded := [f.name for f in self.inputs if f.category is not None]:
            steps.append(f"Inputs such as '{coded[0]}' take 1 for that category and 0 for any other.")
        if lagged := [f.name for f in self.inputs if f.shift]:
            steps.append(f"Inputs such as '{lagged[0]}' take the value from that many rows earlier.")
        if self.classes:
            steps.append(
                "The outputs are class scores: the highest wins, and their softmax gives probabilities."
            )
        renamed = (f for f in self.inputs if not f.is_named_for_its_steps)
        steps += [
            f"The input '{f.name}' is the column '{f.column}'; give a table that name to predict it."
            for f in renamed
        ]
        return steps

    def renamed(self, old: str, new: str) -> "Recipe":
        """The recipe after a variable was renamed."""
        inputs, outputs = (
            tuple(replace(feature, name=new) if feature.name == old else feature for feature in features)
            for features in (self.inputs, self.outputs)
        )
        return replace(self, inputs=inputs, outputs=outputs)
