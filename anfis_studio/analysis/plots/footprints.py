"""The band between a type-2 term's two functions, for drawing."""

from functools import lru_cache

import numpy as np

from anfis_studio.analysis.plots.charts import outline
from anfis_studio.core.arrays import Floats
from anfis_studio.fis.system import MembershipFunction


@lru_cache(maxsize=256)  # the rule viewer draws a term for each of its rules, on each move of an input
def band(term: MembershipFunction, span: tuple[float, float], count: int = 201) -> tuple[Floats, ...]:
    """Points that draw both functions true, with the lower and the upper heights there."""
    x, upper = outline(term, span, count)
    if not term.lower:
        return x, upper, upper
    x = np.union1d(x, outline(term.lower_curve, span, count)[0])
    return x, term.lower_value(x), term.value(x)


def around(x: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """A band as a closed path."""
    return np.r_[x, x[::-1]], np.r_[upper, lower[::-1]]
