"""A small table's second search, on rows that a teacher labels. It undoes what only followed the noise."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.auto.readable.fitting import WORTH, LayoutFit
from anfis_studio.learn.auto.readable.growth import STEPS, GrowthSearch
from anfis_studio.learn.auto.readable.slopes import shortened
from anfis_studio.learn.auto.readable.tuning import tuned
from anfis_studio.learn.auto.teacher import Teacher

_NEAR = 0.06  # per row and output: a fit whose score is within this of the best has a say in the labels
_SMALLER = 2  # rules fewer than the first search's best, with which the second may start


def distilled(
    first: GrowthSearch, teacher: Teacher, constrained: Callable[[LayoutFit], LayoutFit]
) -> tuple[LayoutFit, Floats]:
    """The terms and slopes that the teacher's rows ask for, fitted to the real rows; and the taught lines."""
    best, task = first.best, first.best.task
    peers = [fit for fit in first.met if fit.score <= best.score + _NEAR * task.y.size]
    # So few rules must not be spent between the levels of an experiment.
    x = np.hstack([task.basis, teacher.x_on_levels()])
    errors = best.left_out * np.exp(2 * best.size / len(task))  # with the search's own choices charged for
    average = np.mean([fit.layout.outputs(fit.lines, x) for fit in peers], axis=0)
    wider = task.taught(x, teacher.labels(x, average, errors))
    noise = best.prior.noise * len(wider) / (WORTH * len(task))
    starts = [
        constrained(LayoutFit(wider, fit.layout, fit.prior.for_noise(noise)))
        for size, fit in first.by_size.items()
        if size >= len(best.layout) - _SMALLER
    ]
    second = first.begun_at(tuned(min(starts, key=lambda fit: fit.score), STEPS).settled())
    second.explore(overshoot=False)
    fit = tuned(shortened(second.polished()), 2)
    return LayoutFit(task, fit.layout, fit.prior.for_noise(best.prior.noise), fit.kept), fit.lines
