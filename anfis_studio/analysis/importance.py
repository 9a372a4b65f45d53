"""How much each input matters to a system's accuracy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from anfis_studio.core.arrays import Floats
from anfis_studio.data.prepare.recipe import Feature, Recipe
from anfis_studio.fis.system import System
from anfis_studio.fis.tree import rule_count
from anfis_studio.learn.samples import gather
from anfis_studio.model.model import Model
from anfis_studio.model.predictor import Predictor

_ROWS, _FEWEST_ROWS = 4000, 8
_WORK = 1_500_000_000  # conditions to evaluate, which take about two seconds
_ENOUGH_ROWS, _FINALISTS = 400, 20


def affordable_rows(system: System, passes: int, most: int) -> int:
    """How many rows to evaluate that many times. It is fewer than ``most`` only for very large systems."""
    conditions = len(system.inputs) * (rule_count(system) + 10)  # an input's terms cost about ten rules
    return min(max(_WORK // (passes * conditions), _FEWEST_ROWS), most)


def importance(system: System, x: ArrayLike, y: ArrayLike, task: str | None = None) -> Floats:
    """Each input's share of the error that shuffling it adds; all zero if no input matters.

    Errors are absolute ones, so that a few wild answers to impossible rows do not decide the ranking.

    >>> from anfis_studio import train
    >>> x = np.random.default_rng(0).random((100, 2))
    >>> importance(train(x, 3 * x[:, 0]).system, x, 3 * x[:, 0]).round(2)
    array([1., 0.])
    """
    samples = gather(x, y, system=system, task=task)
    if samples.classes is None:
        return permutation_importance(system, system, samples.x, samples.y, samples.y.std(axis=0))
    scores = zip(system.output_names, map(str, samples.classes), strict=True)
    recipe = Recipe((), tuple(Feature(name, "class", category=label) for name, label in scores))
    return permutation_importance(
        Model(system, recipe), system, samples.x, samples.y, np.ones(samples.y.shape[1])
    )


def permutation_importance(
    predictor: Predictor,
    system: System,
    x: Floats,
    y: Floats,
    spreads: Floats,
    advance: Callable[[float], object] = float,
) -> Floats:
    """The same for any predictor around that system, with errors counted in units of ``spreads``.

    If only a few rows can be afforded for every input, the leading quarter is measured again on more.
    """
    rng, units = np.random.default_rng(0), np.where(spreads > 0, spreads, 1)
    pool = np.resize(rng.permutation(len(x)), _ROWS)  # few rows are used several times over
    rounds = [x.shape[1]]  # how many inputs each one measures
    while rounds[-1] > _FINALISTS and affordable_rows(system, rounds[-1], _ROWS) < _ENOUGH_ROWS:
        rounds.append(max(rounds[-1] // 4, _FINALISTS))

    def error(rows: Floats, targets: Floats) -> float:
        return float(np.nanmean(np.abs(predictor.infer(rows).outputs - targets) / units))

    added, leading = np.zeros(x.shape[1]), np.arange(x.shape[1])
    for done, count in enumerate(rounds):
        leading = leading[np.argsort(-added[leading], kind="stable")[:count]]
        chosen = pool[: affordable_rows(system, count, _ROWS)]
        rows, targets = x[chosen], y[chosen]
        base = error(rows, targets)
        for place, column in enumerate(leading):
            advance((done + place / count) / len(rounds))
            rows[:, column] = x[rng.permutation(pool)[: len(rows)], column]
            added[column] = error(rows, targets) - base
            rows[:, column] = x[chosen, column]
    added[added < 1e-12] = 0
    return added / (added.sum() or 1)
