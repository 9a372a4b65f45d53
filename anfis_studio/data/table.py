"""A table as it was read: named columns of numbers, text or dates."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from anfis_studio.core.errors import AnfisError
from anfis_studio.core.pacing import pieces

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["number", "text", "date"]

EXACT_INTEGERS = 2.0**53  # From here on, a float cannot tell neighbouring integers apart.


def cell_text(cell: str | float | None) -> str:
    """A cell as text: numbers in full but without a needless ``.0``, and nothing for a missing value."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    return "" if math.isnan(cell) else repr(float(cell)).removesuffix(".0")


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
    typed: NDArray[Any] | None = None  # the cells as text, where numbers lose something: 007, long ids, 5%
    unit: str = ""  # from a row of units, or from beside the numbers

    @property
    def has_text(self) -> bool:
        """Whether it holds text, dates or numbers as typed."""
        return self.kind != "number" or self.typed is not None

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        """Which rows have no value."""
        if self.kind == "number":
            return np.asarray(np.isnan(self.values))
        return np.concatenate([self.values[rows] == np.array(None) for rows in pieces(len(self.values))])

    def text(self, row: int) -> str:
        """The cell for display: strays as typed, and empty where the value is missing."""
        if row in self.strays:
            return self.strays[row]
        return cell_text(self.values[row] if self.typed is None or self.missing[row] else self.typed[row])

    def part(self, rows: slice) -> "Column":
        """Only those rows, in that order."""
        kept = range(len(self.values))[rows]
        return replace(
            self,
            values=self.values[rows],
            strays={kept.index(row): word for row, word in self.strays.items() if row in kept},
            typed=None if self.typed is None else self.typed[rows],
        )

    def summary(self) -> dict[str, Any]:
        """Name, kind, the counts of missing cells and of strays among them, and the mean if numeric."""
        present = self.values[~self.missing]
        # Dividing first keeps the sum of huge values finite.
        mean = float((present / len(present)).sum()) if self.kind == "number" and len(present) else math.nan
        return {
            "name": self.name,
            "kind": self.kind,
            "missing": int(self.missing.sum()),
            "strays": len(self.strays),
            "mean": mean if math.isfinite(mean) else None,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Columns of one length with distinct names, and how they were read."""

    columns: tuple[Column, ...]
    name: str = "table"
    has_header: bool = True
    options: ReadOptions = ReadOptions()  # the choices that were made, guessed or given
    sheets: tuple[str, ...] = ()  # every worksheet or variable on offer
    notices: tuple[str, ...] = ()
    breaks: tuple[int, ...] = ()  # the rows that follow empty or skipped lines
    # What the source declares about its columns; empty where it says nothing.
    targets: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()  # nominal columns, which are read as text even if they hold numbers
    # "checking" or "test": the sheet or variable of the same file that holds that set, in matching columns
    companions: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.column(name).values

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __repr__(self) -> str:
        shown = [
            column.name + ("" if column.kind == "number" else f" ({column.kind})") for column in self.columns
        ]
        listed = ", ".join(shown if len(shown) <= 12 else [*shown[:10], "...", shown[-1]])
        return f"<Table {self.name}: {len(self):,} rows, {len(shown):,} columns: {listed}>"

    @property
    def names(self) -> tuple[str, ...]:
        """The column names, in order."""
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        """The column of that name."""
        if name in self._by_name:
            return self._by_name[name]
        raise AnfisError(f"{self.name} has no column '{name}'. Its columns are: {', '.join(self.names)}.")

    def holds_the_same(self, other: "Table") -> bool:
        """Whether another table has the very same cells, whatever its names."""
        return self is other or (
            (len(self), len(self.columns)) == (len(other), len(other.columns))
            and all(
                mine.kind == theirs.kind
                and np.array_equal(mine.values, theirs.values, equal_nan=mine.kind == "number")
                for mine, theirs in zip(self.columns, other.columns, strict=True)
            )
        )

    def summary(self) -> dict[str, Any]:
        """What was read and what was guessed, in values that strict JSON can hold."""
        return {
            "name": self.name,
            "rows": len(self),
            "columns": [column.summary() for column in self.columns],
            "has_header": self.has_header,
            "options": asdict(self.options),
            "sheets": list(self.sheets),
            "notices": list(self.notices),
        }

    def to_frame(self) -> "pd.DataFrame":
        """A copy as a pandas DataFrame. Dates stay as they were typed."""
        import pandas as pd

        return pd.DataFrame({column.name: column.values for column in self.columns})
