"""Synthetic rows labelled by an ensemble of systems, each of which swings in its own way between the rows."""

from collections.abc import Sequence

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.auto.relevance import standardised
from anfis_studio.learn.auto.teacher import synthetic_inputs
from anfis_studio.learn.objective.objective import Fit
from anfis_studio.learn.objective.rows import Rows


def trimmed_mean(ensemble: Sequence[Fit], x: Floats) -> Floats:
    """Of the systems' outputs: without the lowest and the highest, if that leaves any."""
    outputs = np.sort([member.outputs(x) for member in ensemble], axis=0)
    return np.asarray((outputs[1:-1] if len(ensemble) > 2 else outputs).mean(axis=0))


def with_synthetic_rows(rows: Rows, ensemble: Sequence[Fit], rng: np.random.Generator) -> Rows:
    """The rows, and up to twice as many more that the ensemble labels."""
    points = np.ascontiguousarray(standardised(rows.x)[0].T)
    x = synthetic_inputs(rows, points, rng, ensemble[0].objective.poll)
    return rows.extended(x, trimmed_mean(ensemble, x))
