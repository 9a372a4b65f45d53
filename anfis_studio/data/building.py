"""Making tables from arrays and from other tables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from anfis_studio.data.table import Column, Table
from anfis_studio.errors import AnfisError
from anfis_studio.fis.names import distinct


def column_of(name: str, values: ArrayLike) -> Column:
    """A column of numbers or, for anything else, of text."""
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        return Column(name, "number", array.astype(float))
    return Column(name, "text", array.astype(object))


def table_of(name: str, names: Iterable[str], columns: Iterable[ArrayLike]) -> Table:
    """A table from one array per column."""
    return Table(tuple(column_of(*pair) for pair in zip(distinct(names), columns, strict=True)), name)


def extended(table: Table, added: Sequence[Column]) -> Table:
    """The table with more columns, which get a number if their name is taken."""
    names = distinct([*table.names, *(column.name for column in added)])[len(table.columns) :]
    return replace(
        table, columns=(*table.columns, *(replace(c, name=n) for c, n in zip(added, names, strict=True)))
    )


def with_targets(inputs: Table, targets: Table) -> Table:
    """A table of inputs and a table of targets, side by side."""
    if len(inputs) != len(targets):
        raise AnfisError(
            f"{inputs.name} has {len(inputs):,} rows but {targets.name} has {len(targets):,}. "
            "Inputs and targets must match row for row."
        )
    columns = [
        column if targets.has_header else replace(column, name=f"target{number}")
        for number, column in enumerate(targets.columns, 1)
    ]
    joined = extended(inputs, columns)
    name, added = f"{inputs.name} + {targets.name}", joined.names[len(inputs.columns) :]
    return replace(joined, name=name, targets=added, notices=inputs.notices + targets.notices)
