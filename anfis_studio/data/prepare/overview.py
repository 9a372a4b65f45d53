"""What a column looks like at a glance."""

import heapq
from dataclasses import dataclass

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.core.pacing import paced
from anfis_studio.core.text import counted, digits_within, number
from anfis_studio.data.labels import MANY_LABELS, few_labels
from anfis_studio.data.prepare.roles import objections, usual_targets
from anfis_studio.data.table import Column, Table


@dataclass(frozen=True, eq=False)
class Overview:
    """A column's spread, extent and gaps, and why it is not an input by default."""

    counts: Floats
    extent: str
    missing: int
    objection: str | None


def histogram(values: Floats, span: tuple[float, float], bins: int = 40) -> tuple[Floats, Floats]:
    """Bin centres and counts, estimated from a sample of a very long column."""
    taken = values[:: max(len(values) // 100_000, 1)]
    present = taken[np.isfinite(taken)]
    low, high = span
    margin = 0.0 if high - low > 1e-12 * abs(high) else max(abs(high), 1.0) * 1e-3
    counts, edges = np.histogram(present, bins, (low - margin, high + margin))
    return (edges[1:] + edges[:-1]) / 2, counts * (len(values) / max(len(taken), 1))


def overviews(table: Table) -> list[Overview]:
    """Sum each column up."""
    reasons = objections(table, usual_targets(table))
    return [overview(column, reasons.get(column.name)) for column in paced(table.columns)]


def overview(column: Column, objection: str | None = None) -> Overview:
    """Sum one column up."""
    missing, counts = int(column.missing.sum()), np.empty(0)
    if missing == len(column.values):
        extent = "empty"
    elif column.kind == "number":
        low, high = float(np.nanmin(column.values)), float(np.nanmax(column.values))
        counts = histogram(column.values, (low, high), 16)[1]
        extent = " to ".join(number(end, digits_within(low, high)) for end in (low, high))
    elif column.kind == "date":
        extent = "dates or times"
    elif coded := few_labels(column):
        labels, codes = coded
        first = heapq.nsmallest(16, range(len(labels)), key=labels.__getitem__)
        counts, extent = np.bincount(codes[codes >= 0])[first].astype(float), counted(len(labels), "label")
    else:
        extent = f"over {MANY_LABELS:,} labels"
    return Overview(counts, extent, missing, objection)
