"""Checking the rows that a caller wants to learn from: names, classes, missing and mistyped values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from anfis_studio.errors import AnfisError
from anfis_studio.fis.arrays import Floats, Indices
from anfis_studio.fis.names import distinct, find_name, match_names
from anfis_studio.fis.rows import as_floats, column_names, input_order, input_rows, numbered
from anfis_studio.fis.system import System
from anfis_studio.fis.wording import counted
from anfis_studio.learn.catalogue import TASKS
from anfis_studio.learn.classes import class_labels
from anfis_studio.learn.screening import mistyped

MAX_CLASSES = 100
_LARGEST = 1e150  # squares of anything larger overflow


@dataclass(frozen=True, eq=False)
class Samples:
    """Complete rows in real units. For classes, ``y`` has a 0/1 column each."""

    x: Floats  # (rows, inputs)
    y: Floats  # (rows, outputs)
    input_names: tuple[str, ...]
    output_names: tuple[str, ...]
    classes: tuple[Any, ...] | None
    places: Indices  # where each row was in the caller's table
    set_aside: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    notes: tuple[str, ...] = ()

    def screened(self, keep: bool = False, row_numbers: ArrayLike | None = None) -> Samples:
        """Without the rows that hold a mistyped value, unless ``keep``; a note names them either way."""
        columns = [*zip(self.input_names, self.x.T, strict=True)]
        if self.classes is None:
            columns += zip(self.output_names, self.y.T, strict=True)
        found = {int(row): (name, values[row]) for name, values in columns for row in mistyped(values)}
        if not found:
            return self
        rows = sorted(found)
        numbers = self.places + 1 if row_numbers is None else np.asarray(row_numbers)[self.places]
        listed = _some(f"row {numbers[row]} ({found[row][0]} = {found[row][1]:g})" for row in rows[:6])
        fate = "Kept" if keep else "Set aside"
        note = (
            f"{fate} {counted(len(rows), 'row')} with a value far from all the others, "
            f"perhaps mistyped: {listed}."
        )
        if keep:
            return replace(self, notes=(*self.notes, note))
        x, y, places = np.delete(self.x, rows, 0), np.delete(self.y, rows, 0), np.delete(self.places, rows)
        return replace(self, x=x, y=y, places=places, set_aside=self.places[rows], notes=(*self.notes, note))

    def companion(self, pair: Any) -> Samples:
        """Checking data, given as ``(x, y)``, with the same columns and classes as these rows."""
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise AnfisError("Checking data is a pair: check=(x_check, y_check).")
        x, y = pair
        if order := input_order(x, self.input_names):
            x = x.iloc[:, order]
        rows = _table(x, "The checking input")
        if rows.shape[1] != len(self.input_names):
            raise AnfisError(
                f"The checking data has {rows.shape[1]} inputs, the training data {len(self.input_names)}."
            )
        targets = _known_targets(y, self.output_names, self.classes)
        return _complete(rows, targets, self.input_names, self.output_names, self.classes, "checking")


def gather(
    x: Any,
    y: Any,
    *,
    system: System | None = None,
    task: str | None = None,
    input_names: Sequence[str] | None = None,
    output_names: Sequence[str] | None = None,
) -> Samples:
    """``x`` and ``y`` as samples, in the order of the inputs and outputs of ``system`` if there is one."""
    if task is not None and task not in TASKS:
        raise AnfisError(f"The task is {' or '.join(map(repr, TASKS))}, not {task!r}.")
    classify = task == "classification" or (task is None and _holds_labels(y))
    if system is not None:
        rows, inputs, outputs = input_rows(x, system), system.input_names, system.output_names
        classes = _classes_of(system, y) if classify else None
        return _complete(rows, _known_targets(y, outputs, classes), inputs, outputs, classes, "training")
    rows = _table(x, "The input")
    inputs = _names(input_names, column_names(x), numbered(rows.shape[1]), "input")
    if classify and not _encoded(y):
        labels = _labels(y)
        classes = _distinct_labels(labels)
        (target,) = _names(output_names, column_names(y), ("output",), "output")
        outputs = tuple(distinct(f"{target}={label}" for label in classes))
        targets = _one_hot(labels, classes)
    else:
        targets = _table(y, "The target")
        plain = ("output",) if targets.shape[1] == 1 else numbered(targets.shape[1], "output")
        outputs = _names(output_names, column_names(y), plain, "output")
        classes = class_labels(outputs) if classify else None
    return _complete(rows, targets, inputs, outputs, classes, "training")


def _complete(
    x: Floats,
    y: Floats,
    inputs: tuple[str, ...],
    outputs: tuple[str, ...],
    classes: tuple[Any, ...] | None,
    purpose: str,
) -> Samples:
    if len(x) != len(y):
        raise AnfisError(
            f"The {purpose} data has {counted(len(x), 'row')} of inputs but {len(y):,} of targets."
        )
    whole = np.asarray(np.isfinite(x).all(axis=1) & np.isfinite(y).all(axis=1))
    places, notes = whole.nonzero()[0], []
    if len(places) < (fewest := 2 if purpose == "training" else 1):
        columns = zip(inputs + outputs, [*x.T, *y.T], strict=True)
        empty = [f"'{name}'" for name, values in columns if len(x) and not np.isfinite(values).any()]
        raise AnfisError(
            f"The {purpose} data needs at least {counted(fewest, 'row')} with every value, "
            f"and has {len(places)}." + (f" There are no values in {_some(empty)}." if empty else "")
        )
    if len(places) < len(x):
        listed = _some(f"{row + 1:,}" for row in (~whole).nonzero()[0][:6])
        notes.append(
            f"Left out {counted(len(x) - len(places), 'row')} "
            f"of {purpose} data with missing values: {listed}."
        )
        x, y = x[whole], y[whole]
    if max(x.max(), -x.min(), y.max(), -y.min()) > _LARGEST:
        raise AnfisError(f"The {purpose} data holds numbers beyond {_LARGEST:g}. Use larger units.")
    if classes is not None and (y.min() < 0 or not np.allclose(y.sum(axis=1), 1)):
        raise AnfisError("Classes given as several columns need a single 1 in each row, and 0 elsewhere.")
    return Samples(x, y, inputs, outputs, classes, places, notes=tuple(notes))


def _some(items: Iterable[str]) -> str:
    listed = list(items)
    return ", ".join(listed[:5]) + (" and more" if len(listed) > 5 else "")


def _table(values: Any, what: str) -> Floats:
    table = as_floats(values, what)
    if table.ndim not in (1, 2) or table.shape[1:] == (0,):
        raise AnfisError(f"{what} must have the shape (rows,) or (rows, columns), not {table.shape}.")
    return table[:, None] if table.ndim == 1 else table


def _names(
    given: Sequence[str] | None, carried: list[str] | None, plain: tuple[str, ...], what: str
) -> tuple[str, ...]:
    names = (carried or plain) if given is None else [given] if isinstance(given, str) else list(given)
    if len(names) != len(plain):
        raise AnfisError(f"There are {len(names)} {what} names for {len(plain)} {what} columns.")
    return tuple(distinct(map(str, names)))


def _as_array(y: Any) -> Any:
    try:
        return np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    except ValueError as error:
        raise AnfisError(f"The target must be a column or a table ({error}).") from error


def _holds_labels(y: Any) -> bool:
    values = _as_array(y)
    return values.dtype.kind in "UST" or (
        values.dtype.kind == "O" and any(isinstance(value, str) for value in values.flat)
    )


def _encoded(y: Any) -> bool:
    values = _as_array(y)
    return bool(values.ndim == 2 and values.shape[1] > 1)


def _labels(y: Any) -> list[Any]:
    """One label a row, with None for a missing one."""
    values = y.to_numpy(dtype=object, na_value=None) if hasattr(y, "iloc") else _as_array(y)
    labels = (label.item() if isinstance(label, np.generic) else label for label in values.ravel().tolist())
    return [None if label != label or label == "" else label for label in labels]


def _distinct_labels(labels: list[Any]) -> tuple[Any, ...]:
    found = set(labels) - {None}
    if not 2 <= len(found) <= MAX_CLASSES:
        raise AnfisError(
            f"Classification takes 2 to {MAX_CLASSES} classes, but the target has {len(found):,}. "
            "If it is a quantity, give it as numbers and use regression."
        )
    return tuple(sorted(found, key=lambda label: (isinstance(label, str), label)))


def _classes_of(system: System, y: Any) -> tuple[Any, ...]:
    """The system's classes, as the caller's own labels where those appear."""
    if len(system.outputs) < 2:
        raise AnfisError(f"To classify, a system needs one output per class, but '{system.name}' has one.")
    names = class_labels(system.output_names)
    classes = list(names)
    for label in () if _encoded(y) else set(_labels(y)) - {None}:
        spellings = [str(label)]
        if not isinstance(label, str) and label % 1 == 0:
            spellings += [str(int(label)), str(float(label))]
        for index, name in enumerate(system.output_names):
            # A .fis file spells "target=label" as "target_label".
            if names[index] in spellings or ("=" not in name and _spells(name, spellings[0])):
                classes[index] = label
    return tuple(classes)


def _spells(output: str, label: str) -> bool:
    targets = (output[:cut] for cut, letter in enumerate(output) if letter == "_")
    return any(find_name(output, [f"{target}={label}"]) is not None for target in targets)


def _one_hot(labels: list[Any], classes: tuple[Any, ...]) -> Floats:
    column: dict[Any, int] = {label: index for index, label in enumerate(classes)} | {None: len(classes)}
    if strangers := set(labels) - set(column):
        raise AnfisError(
            f"The class {_some(sorted(map(repr, strangers)))} is not among those being learned: "
            f"{_some(map(repr, classes))}."
        )
    codes = np.vstack([np.eye(len(classes)), np.full(len(classes), np.nan)])
    return codes[np.array([column[label] for label in labels], dtype=np.intp)]


def _known_targets(y: Any, outputs: tuple[str, ...], classes: tuple[Any, ...] | None) -> Floats:
    if classes is not None and not _encoded(y):
        return _one_hot(_labels(y), classes)
    names = column_names(y) if _encoded(y) else None
    if names and any(find_name(output, names) is not None for output in outputs):
        y = y.iloc[:, match_names(outputs, names)]
    targets = _table(y, "The target")
    if targets.shape[1] != len(outputs):
        raise AnfisError(
            f"There are {targets.shape[1]} target columns for {len(outputs)} outputs ({_some(outputs)})."
        )
    return targets
