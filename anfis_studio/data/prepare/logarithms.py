"""Which columns can go on a log scale, and which would gain by it."""

import numpy as np

from anfis_studio.core.arrays import skewness
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.formula import quoted
from anfis_studio.core.text import counted
from anfis_studio.data.prepare.dataset import row_list
from anfis_studio.data.table import Column

_SKEWED = 1.0
_FEWEST_ROWS, _FEWEST_VALUES = 20, 5


def check_logarithm(column: Column, table_name: str) -> None:
    """Refuse a column that has no logarithm in some row."""
    if column.kind != "number":
        raise AnfisError(f"'{column.name}' does not hold numbers, so it cannot go on a log scale.")
    if len(rows := np.flatnonzero(column.values <= 0)):
        remedy = "Keep its own scale"
        if column.values[rows].min() == 0:
            remedy += f", or add the formula column log({quoted(column.name)} + 1)"
        raise AnfisError(
            f"'{column.name}' cannot go on a log scale: it is zero or negative in "
            f"{counted(len(rows), 'row')} of {table_name} ({row_list(rows, 3)}). {remedy}."
        )


def suits_logarithm(column: Column) -> bool:
    """Whether a positive column has a long upper tail that its logarithm has not."""
    if column.kind != "number" or (column.values <= 0).any():
        return False
    values = column.values[~column.missing]
    values = np.sort(values[:: len(values) // 20_000 + 1])
    values = values[: len(values) - 2 - len(values) // 200]  # a few wild values are no tail
    if len(values) < _FEWEST_ROWS or len(np.unique(values)) < _FEWEST_VALUES or values[-1] < 10 * values[0]:
        return False
    plain = skewness(values / values[-1])
    return plain > _SKEWED and abs(skewness(np.log(values))) < plain / 2
