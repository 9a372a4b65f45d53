"""Making the precise system smaller, and sure to cover every row."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.fis.curves.shapes import GAUSSIAN
from anfis_studio.fis.system import Variable
from anfis_studio.learn.objective.evidence import Posterior
from anfis_studio.learn.objective.objective import Fit
from anfis_studio.learn.smaller import pruning
from anfis_studio.learn.smaller.simplify import capped, retrained

_WEAKEST = math.log(2e-5)  # every training row fires some rule at least this strongly
_ROUNDS = 3
_OVERSHOOT = 2.0  # of the allowance, since training wins back much of the estimated cost
_ALLOWANCE = 0.02  # of the noise variance, so 1 % of the error
_LEAST_ALLOWANCE = 4.0  # in units of the noise: a loss that is not significant


def fewest_terms(here: Posterior, noise: Floats, tick: Callable[[], None]) -> Posterior:
    """Share and drop terms, up to half at a time, while the loss grows by a small share of the noise."""

    def loss(fit: Fit) -> float:
        return float(fit.losses.dot(1 / noise))

    rows = here.fit.objective.rows
    limit = loss(here.fit) + max(
        _ALLOWANCE * (loss(here.fit) if rows.classify else rows.y.size), _LEAST_ALLOWANCE
    )
    most = math.inf  # terms at a time
    for _ in range(_ROUNDS):
        tick()
        fit, system = here.fit, here.fit.objective.network.template
        count = int(max(min(pruning.term_count(system) // 2, most), 1))
        budget = _OVERSHOOT * (limit - loss(fit)) * float(np.mean(noise / fit.prior.noise))
        smaller = pruning.fewer_terms(here, dict.fromkeys(range(len(system.inputs)), count), count, budget)
        if smaller is None:
            break
        if loss((trial := retrained(smaller, fit, steps=2)).fit) <= limit:
            here = trial
        else:
            most = (pruning.term_count(system) - pruning.term_count(smaller)) // 2
    return here


def within_caps(here: Posterior, caps: Sequence[float]) -> Posterior:
    """With at most that many terms on each input."""
    while smaller := capped(here, caps):
        here = smaller
    return here


def with_plain_flags(here: Posterior, flags: Sequence[int]) -> Posterior:
    """With the terms of each 0/1 input, of which it has two at most, centred on 0 and on 1."""
    system = here.fit.system()
    used = [column for column in flags if pruning.used_terms(system)[column]]
    if not used:
        return here
    inputs = [
        _on_levels(variable) if column in used else variable for column, variable in enumerate(system.inputs)
    ]
    return retrained(replace(system, inputs=tuple(inputs)), here.fit, steps=10)


def _on_levels(variable: Variable) -> Variable:
    # On a flag, a term acts only through the ratio of its memberships at 1 and at 0.
    log_odds = np.array(
        [np.diff(GAUSSIAN.log_value(np.arange(2.0), *term.params))[0] for term in variable.mfs]
    )
    if len(log_odds) == 2 and log_odds.prod() >= 0:
        log_odds = log_odds - log_odds.mean() + (-1e-9, 1e-9)
    terms = (
        replace(term, params=(float(np.clip((2 * abs(odds) + 1e-9) ** -0.5, 0.25, 3)), float(odds > 0)))
        for term, odds in zip(variable.mfs, log_odds, strict=True)
    )
    return replace(variable, mfs=tuple(terms))


def covering(fit: Fit) -> Fit:
    """With every Gaussian widened, if need be, until the row that fires most weakly is covered."""
    weakest = min(firing.weakest for _, _, firing in fit.objective.fired(fit.params))
    if weakest >= _WEAKEST:
        return fit
    return fit.moved(fit.theta + fit.objective.coding.logarithmic * math.log(weakest / _WEAKEST) / 2)
