"""Finishing a search: Levenberg-Marquardt from its best members, then basin hopping around the minima.

A search finds good basins but is slow to reach their minima, and the best minimum often differs from a
good one in a single term. It need not be near the best one so far, so many different minima are kept at
first, and each hop is judged against the one that it left. On noisy rows each minimum overfits in its own
way, so the best is then trained towards the average of several.
"""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.auto.precise.ensemble import with_synthetic_rows
from anfis_studio.learn.methods.lm import damped_step, descend, steps
from anfis_studio.learn.objective.evidence import Posterior, settled
from anfis_studio.learn.objective.losses import objective_for
from anfis_studio.learn.objective.objective import Fit, Objective
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.recorder import Recorder

_WORK = 3e8  # rows times parameters squared, summed over the descents
_MOST_DESCENTS = 1500
_MEMBERS = 10
_STEPS, _USUAL_STEPS = 40, 8  # of a descent; most are abandoned early
_HELD_STEPS = 3
# By step: the error, over that of the fit it started from, at which a descent is abandoned.
_ABANDON_ABOVE = {1: 50.0, 2: 25.0, 3: 16.0, 4: 9.0, 7: 3.5, 10: 2.0, 13: 1.6}
_FEWEST_KEPT, _STEPS_PER_KEPT = 3, 160  # fewer minima are kept as the steps run out
_POSITION_HOP, _WIDTH_HOP, _JITTER = 0.8, 0.25, 0.05
_DRAWN_FROM = 200  # rows
_EXACT = 1e-10  # a noise variance, in the target's own, that leaves nothing to hop for
_AVERAGED_ROWS = 2500  # with more, there is little room to overfit between them
_AVERAGED_MEMBERS = 3
_PEER = 2.0  # a minimum is averaged if its noise variance is within this factor of the best's
_AVERAGE_COST = 1.1  # the most by which the average's mean squared error may exceed that noise variance

_Minimum = tuple[float, Fit]  # with its evidence score


def _path(fit: Fit, tolerance: float, held: int = 0) -> Iterator[Posterior]:
    """The start and each step, the first ``held`` of them under the start's regularisation.

    A hop's large error would otherwise pass for noise, and the other terms would be drawn out of place.
    """
    here, damping, free = Posterior(fit), 0.01, np.ones(len(fit.theta), dtype=bool)
    yield here
    for _ in range(held):
        trial, damping = damped_step(here.fit, *here.curvature, free, damping, tries=4)
        yield (here := Posterior(trial) if trial else here)
    yield from islice(steps(here, tolerance, loosen=True), _STEPS)


def _minimum(path: Iterator[Posterior], origin: Fit) -> tuple[list[_Minimum], int]:
    """The end of the path, or nothing if it is abandoned; and how many steps were taken."""
    for taken, here in enumerate(path):
        if taken in _ABANDON_ABOVE and here.fit.rmse > _ABANDON_ABOVE[taken] * origin.rmse:
            return [], taken
    return [(here.score, here.fit)], taken


def _badly_fitted(fit: Fit, rng: np.random.Generator) -> Floats:
    """A row's inputs, drawn in proportion to its squared error."""
    rows = fit.objective.rows.sample(_DRAWN_FROM, rng)
    squares = np.square(fit.outputs(rows.x) - rows.y).sum(axis=0)
    return rows.x[:, np.argmax(squares / rng.exponential(size=len(squares)))]


def _hop(fit: Fit, other: Fit, rng: np.random.Generator) -> Fit:
    """The fit with some terms taken from the other, one position on a badly fitted row, or one term moved."""
    coding, noise = fit.objective.coding, rng.normal(size=len(fit.theta))
    term = rng.choice(coding.owners)
    if rng.random() < 0.6 and other is not fit and (earlier := coding.owners < term).any():
        theta = np.where(earlier ^ (rng.random() < 0.5), fit.theta, other.theta) + _JITTER * noise
    elif rng.random() < 0.7 and len(positions := np.flatnonzero(~coding.logarithmic)):
        theta = fit.theta.copy()  # a position that has left the rows has no gradient to bring it back
        column, _ = fit.objective.network.terms.keys[coding.owners[moved := rng.choice(positions)]]
        theta[moved] = _badly_fitted(fit, rng)[column]
    else:
        reach = np.where(coding.logarithmic, _WIDTH_HOP, _POSITION_HOP)
        theta = fit.theta + (coding.owners == term) * reach * noise
    return fit.moved(coding.clip(theta))


def _distinct(minima: list[_Minimum]) -> list[_Minimum]:
    """From best to worst, and one of those with the same error: many θ give the same function."""
    minima = sorted(minima, key=lambda minimum: minimum[0])
    errors = np.array([fit.rmse for _, fit in minima])
    same = np.abs(errors[:, None] - errors) <= errors / minima[0][1].objective.rows.y.size
    return [
        minimum for minimum, again in zip(minima, np.tril(same, -1).any(axis=1), strict=True) if not again
    ]


def _averaged(fits: list[Fit], rng: np.random.Generator) -> Fit:
    """The first fit trained on synthetic rows that the others label, if it still fits the real ones."""
    best, objective = fits[0], fits[0].objective
    peers = [fit for fit in fits[1:] if np.mean(fit.prior.noise / best.prior.noise) < _PEER]
    if len(peers) < 3:
        return best
    wider = on_rows(objective, with_synthetic_rows(objective.rows, peers, rng))
    taught = descend(settled(wider.fit(best.theta, best.prior), 2), 9, 0.03)[-1].fit
    fit = objective.measure(taught.theta, taught.params, taught.lines, best.prior, solved=False)
    return fit if np.mean(fit.squares / best.prior.noise) < _AVERAGE_COST * len(objective.rows) else best


def on_rows(objective: Objective, rows: Rows) -> Objective:
    """The same structure and meaning of θ, on other rows."""
    other = objective_for(objective.network.template, rows, objective.poll)
    other.coding = objective.coding
    return other


def polished(leader: Fit, members: Floats, run: Recorder) -> Fit:
    """The best fit found, given the members from best to worst. Larger problems get fewer descents."""
    rows = leader.objective.rows
    averages = len(rows) <= _AVERAGED_ROWS and not rows.classify
    work = len(rows) * (leader.lines.size + len(leader.theta)) ** 2
    most = min(_MOST_DESCENTS, 4 * len(leader.theta) ** 2)  # few terms have few minima
    descents = max(round(_WORK / (work + _WORK / most)), 2)
    steps_left, minima = descents * _USUAL_STEPS, [(Posterior(leader).score, leader)]
    ensemble = [leader]  # hops end too near one another to add to it
    for descent in count():
        from_member = descent < min(len(members), _MEMBERS, descents)
        if minima[0][1].prior.noise.max() < _EXACT or not (from_member or steps_left > 0):
            break
        if from_member:
            found, taken = _minimum(_path(leader.moved(members[descent]), 2e-3), leader)
        else:
            origin, other = (minima[index][1] for index in run.rng.integers(len(minima), size=2))
            found, taken = _minimum(_path(_hop(origin, other, run.rng), 1e-2, _HELD_STEPS), origin)
        steps_left -= taken
        if descent < _AVERAGED_MEMBERS:
            ensemble += [fit for _, fit in found]
        if found:
            minima = _distinct(minima + found)[: max(steps_left // _STEPS_PER_KEPT, _FEWEST_KEPT)]
    best = minima[0][1]
    best = _distinct(minima[:1] + _minimum(_path(best, 1e-5), best)[0])[0][1]
    return _averaged([best, *ensemble], run.rng) if averages else best
