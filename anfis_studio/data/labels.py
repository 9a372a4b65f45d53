"""A column's values as labels, and each row's position among them, with -1 where it is missing."""

import math
from collections import defaultdict
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np

from anfis_studio.core.arrays import Indices
from anfis_studio.core.pacing import pieces
from anfis_studio.data.table import Column, cell_text

Coded = tuple[list[str], Indices]

MANY_LABELS = 100_000  # past this they are dates or serial numbers, and not worth telling apart
_known: WeakKeyDictionary[Column, Coded | None] = WeakKeyDictionary()


def texts_of(column: Column, rows: slice) -> list[str | None]:
    """Some cells of text, dates or numbers as typed; None where missing."""
    cells = column.values if column.typed is None else column.typed
    return np.where(column.missing[rows], np.array(None), cells[rows]).tolist()


def _as_met(column: Column, most: float = math.inf) -> Coded:
    """It gives up once there are more labels than ``most``."""
    numbers = defaultdict[str | None, int](count().__next__, {None: -1})
    codes = np.empty(len(column.values), dtype=np.intp)
    for rows in pieces(len(codes)):
        codes[rows] = [numbers[text] for text in texts_of(column, rows)]
        if len(numbers) - 1 > most:
            break
    return [label for label in numbers if label is not None], codes


def few_labels(column: Column) -> Coded | None:
    """Of text, dates or numbers as typed, in the order met; None if there are very many. It is shared."""
    if column not in _known:
        coded = _as_met(column, MANY_LABELS)
        _known[column] = coded if len(coded[0]) <= MANY_LABELS else None
    return _known[column]


def label_count(column: Column) -> float:
    """How many different texts a column holds; infinity if very many."""
    return len(coded[0]) if (coded := few_labels(column)) else math.inf


def label_codes(column: Column) -> Coded:
    """Of any column: distinct and sorted."""
    # Numbers go by their spelling if it was kept: 007 would lose its zeros, and two serial numbers be one.
    if not column.has_text:
        values = np.unique(column.values[~column.missing])
        codes = np.where(column.missing, -1, values.searchsorted(column.values))
        return [cell_text(value) for value in values.tolist()], codes
    labels, codes = few_labels(column) or _as_met(column)
    order = sorted(range(len(labels)), key=labels.__getitem__)
    return [labels[at] for at in order], np.append(np.argsort(order), -1)[codes]
