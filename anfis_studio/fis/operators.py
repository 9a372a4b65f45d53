"""MATLAB's fuzzy operators. Each folds or reduces along the first axis."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from anfis_studio.core.arrays import Floats

Fold = Callable[[Floats], Floats]


def _probor(values: Floats) -> Floats:
    return reduce(lambda a, b: a + b - a * b, values)


def folded(both: np.ufunc) -> Fold:
    """``both.reduce``, which is slow to start, and so is not used for just two values."""
    return lambda values: both(values[0], values[1]) if len(values) == 2 else both.reduce(values)


AND_METHODS: dict[str, np.ufunc] = {"min": np.minimum, "prod": np.multiply}
OR_METHODS: dict[str, Fold] = {"max": np.maximum.reduce, "probor": _probor}
IMPLICATIONS: dict[str, np.ufunc] = {"min": np.minimum, "prod": np.multiply}
AGGREGATIONS: dict[str, Fold] = {"max": folded(np.maximum), "sum": folded(np.add), "probor": _probor}

Norm = Callable[[Floats, Floats], Floats]


def _hamacher(a: Floats, b: Floats) -> Floats:
    return a * b / np.maximum(a + b - a * b, 1e-300)


# AND and OR of two values. The last three of each are not MATLAB's.
T_NORMS: dict[str, Norm] = {
    **AND_METHODS,
    "einstein": lambda a, b: a * b / (2 - (a + b - a * b)),
    "bounded": lambda a, b: np.maximum(a + b - 1, 0),
    "hamacher": _hamacher,
}
S_NORMS: dict[str, Norm] = {
    "max": np.maximum,
    "probor": lambda a, b: a + b - a * b,
    "einstein": lambda a, b: (a + b) / (1 + a * b),
    "bounded": lambda a, b: np.minimum(a + b, 1),
    "hamacher": lambda a, b: np.where(a * b < 1, (a + b - 2 * a * b) / np.maximum(1 - a * b, 1e-300), 1).clip(
        0, 1
    ),
}
FURTHER_NORMS = tuple(name for name in T_NORMS if name not in AND_METHODS)

# The same connectives on logarithms. They serve only where values underflow, and there probor is a sum.
LOG_CONNECTIVES: dict[str, Fold] = {
    "min": np.minimum.reduce,
    "prod": np.add.reduce,
    "max": np.maximum.reduce,
    "probor": np.logaddexp.reduce,
}


def _centroid(grid: Floats, aggregate: Floats, area: Floats) -> Floats:
    return grid.dot(aggregate) / area


def _bisector(grid: Floats, aggregate: Floats, area: Floats) -> Floats:
    running = aggregate.cumsum(axis=0)
    return grid.take((running >= running[-1] / 2).argmax(axis=0))


BY_MAXIMA = ("mom", "som", "lom")


def tie_tolerance(aggregation: str, defuzzification: str) -> float:
    """How far below the peak, as a share of it, a point is still one of the maxima.

    A sum's rounding would otherwise choose among level points. ``max`` adds none, and is exact as in MATLAB.
    """
    return 1e-12 if defuzzification in BY_MAXIMA and aggregation != "max" else 0.0


def _maxima(aggregate: Floats) -> Floats:
    return np.asarray(aggregate == aggregate.max(axis=0), dtype=float)


def _mean_of_maxima(grid: Floats, aggregate: Floats, area: Floats) -> Floats:
    maxima = _maxima(aggregate)
    return _centroid(grid, maxima, maxima.sum(axis=0))


def _smallest_of_maxima(grid: Floats, aggregate: Floats, area: Floats) -> Floats:
    return grid.take(aggregate.argmax(axis=0))


def _largest_of_maxima(grid: Floats, aggregate: Floats, area: Floats) -> Floats:
    return _smallest_of_maxima(grid[::-1], aggregate[::-1], area)


# Each takes the sample points, the aggregate as (points, rows) and its sum per row.
DEFUZZIFIERS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "centroid": _centroid,
    "bisector": _bisector,
    "mom": _mean_of_maxima,
    "som": _smallest_of_maxima,
    "lom": _largest_of_maxima,
}
