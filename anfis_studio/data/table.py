"""A table as it was read: named columns of numbers, text or dates."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from anfis_studio.errors import AnfisError

Kind = Literal["number", "text", "date"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. ``None`` leaves the choice to the reader."""

    separator: str | None = None  # " " stands for any run of white space
    decimal: str | None = None
    header_row: int | None = None  # counted from 1; 0 means that there is no header
    sheet: str | None = None  # a worksheet, or a variable of a .mat file
    encoding: str | None = None
    transpose: bool | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """One column. Numbers are floats with NaN for missing; text and dates are ``str`` with ``None``."""

    name: str
    kind: Kind
    values: NDArray[Any]
    strays: dict[int, str] = field(default_factory=dict)  # words among numbers, by row index; read as missing

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        """Which rows have no value."""
        absent = np.isnan(self.values) if self.kind == "number" else self.values == np.array(None)
        return np.asarray(absent, dtype=bool)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length with distinct names, and how they were read."""

    columns: tuple[Column, ...]
    name: str = "table"
    has_header: bool = True
    options: ReadOptions = ReadOptions()  # the choices that were made, guessed or given
    sheets: tuple[str, ...] = ()  # every worksheet or variable on offer
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def names(self) -> tuple[str, ...]:
        """The column names, in order."""
        return tuple(column.name for column in self.columns)

    def column(self, name: str) -> Column:
        """The column of that name."""
        for column in self.columns:
            if column.name == name:
                return column
        raise AnfisError(f"{self.name} has no column '{name}'. Its columns are: {', '.join(self.names)}.")
