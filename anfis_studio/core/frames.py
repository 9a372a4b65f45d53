"""Checking the rows of numbers that a caller hands in."""

from typing import Any

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.names import match_names

_NUMBERS = {float, np.float64}


def column_names(values: Any) -> list[str] | None:
    """The names that a data frame or a series carries; None for plain arrays and numbered columns."""
    labels = getattr(values, "columns", [getattr(values, "name", None)])
    return [str(label) for label in labels] if any(isinstance(label, str) for label in labels) else None


def as_floats(values: Any, what: str) -> Floats:
    """The values as an array of floats, with NaN for missing ones."""
    try:
        if hasattr(values, "iloc"):
            values = values.to_numpy(dtype=float, na_value=np.nan)
        elif isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(float), np.nan)
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        return array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise AnfisError(f"{what} must be a table of real numbers ({error}).") from error


def numbered(count: int, stem: str = "input") -> tuple[str, ...]:
    """The names of variables that came with none."""
    return tuple(f"{stem}{number}" for number in range(1, count + 1))


def input_order(frame: Any, inputs: tuple[str, ...]) -> list[int] | None:
    """Where each input is among a frame's columns; None if they go by position."""
    names = column_names(frame) if np.ndim(frame) == 2 else None
    # A system built from plain arrays has no names of its own to match.
    if not names or (inputs == numbered(len(inputs)) and not set(names) & set(inputs)):
        return None
    return match_names(inputs, names)


def input_rows(x: Any, inputs: tuple[str, ...]) -> Floats:
    """``x`` as (rows, inputs), with its columns in the order of those names."""
    count = len(inputs)
    if type(x) is list and len(x) == count and {*map(type, x)} <= _NUMBERS:  # one row, as in a control loop
        return np.array(x, ndmin=2)
    if hasattr(x, "has_header"):  # a table that was read
        x = x.to_frame() if x.has_header else x.to_frame().to_numpy()
    if hasattr(x, "iloc"):
        frame = x.to_frame().T if x.ndim == 1 and count > 1 else x
        if order := input_order(frame, inputs):
            x = frame.iloc[:, order]
    rows = as_floats(x, "The input")
    if rows.ndim < 2:
        rows = rows.reshape(-1, 1) if count == 1 else rows.reshape(1, -1)
    if rows.ndim != 2 or rows.shape[1] != count:
        raise AnfisError(
            f"The system has {count} inputs ({', '.join(inputs)}), so it takes an array of shape "
            f"(rows, {count}), not {np.shape(x)}."
        )
    return rows
