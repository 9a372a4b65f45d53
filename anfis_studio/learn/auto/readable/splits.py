"""The promising ways to divide a rule, and the cheap ways to join two."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.learn.auto.readable import equations
from anfis_studio.learn.auto.readable.fitting import LayoutFit
from anfis_studio.learn.auto.readable.layout import Layout, progress, s_curve
from anfis_studio.learn.objective.gram import unordered_pairs

MOST_CONDITIONS = 4
FEWEST_ROWS = 5.0
_SQUEEZED = 0.5  # the share of its gain that a transition keeps if it narrows a neighbour
_NEW_TRANSITION = 3.0  # its cost over using an old one, in units of the noise
_FINALISTS = 12  # of a rule's splits; see ``split_gains``
# Where new transitions are tried, as quantiles of the rule's rows.
SPANS = np.array(list(combinations((0, 0.25, 0.5, 0.75, 1), 2)))
SPANS[[0, -1], [0, 1]] = 0.02, 0.98  # so that an outlier does not stretch the outer quarters


@dataclass(frozen=True, eq=False)
class RuleSplit:
    """A rule divided at transition ``place`` of an input, which is new if it has ``knots``."""

    gain: float
    rule: int
    column: int
    place: int
    knots: Floats | None

    def applied_to(self, layout: Layout) -> Layout:
        """The layout with one rule more."""
        if self.knots is not None:
            layout = layout.with_transition(self.column, self.place, self.knots)
        return layout.split(self.rule, self.column, self.place)


def _new_transitions(
    fit: LayoutFit, rule: int, x: Floats, most_terms: int
) -> tuple[Floats, Indices, Bools, Bools]:
    """(inputs, spans) of each: knots, place, whether it is allowed, and whether it narrows a neighbour."""
    boxes, (low, high, least) = fit.layout.boxes, fit.task.limits.T[..., None]
    spans = np.sort(x, axis=1)[:, (SPANS * (x.shape[1] - 1)).astype(int)]
    centres = spans.mean(axis=2)
    half = np.maximum(spans[..., 1] - centres, least / 2)
    # Per input: where each transition begins and ends, between two that stand for the ends of the range.
    old = np.empty((len(x), boxes.counts.max() + 2, 2))
    old[:, 0], old[:, 1:] = low, high[..., None]
    old[boxes.columns, boxes.places + 1] = fit.layout.knots
    places = (old[:, None, 1:].sum(axis=3) < 2 * centres[..., None]).sum(axis=2)
    places = np.minimum(np.maximum(places, boxes.first[rule, :, None]), boxes.last[rule, :, None])
    inputs = np.arange(len(x))[:, None]
    before, after = old[inputs, places], old[inputs, places + 1]
    floor = np.minimum(np.maximum(before.mean(axis=2), before[..., 0] + least), before[..., 1])
    ceiling = np.maximum(np.minimum(after.mean(axis=2), after[..., 1] - least), after[..., 0])
    begin, end = centres - half, centres + half
    # Keep out of the neighbours if that leaves half the ramp; otherwise take up to half of theirs.
    free = np.maximum(begin, before[..., 1]), np.minimum(end, after[..., 0])
    tight = free[1] - free[0] < np.maximum(0.6 * half, least * (1 - 1e-9))
    begin = np.where(tight, np.maximum(np.minimum(begin, ceiling - least), floor), free[0])
    end = np.where(tight, np.minimum(np.maximum(end, begin + least), ceiling), free[1])
    allowed = (end - begin >= least * (1 - 1e-9)) & (boxes.counts < most_terms - 1)[:, None]
    return np.stack([begin, end], axis=2), places, allowed, (begin < before[..., 1]) | (end > after[..., 0])


def best_splits(fit: LayoutFit, rule: int, most_terms: int, count: int = 3) -> list[RuleSplit]:
    """The best splits of a rule, by what they would gain before the transitions are tuned."""
    task, boxes, strengths = fit.task, fit.layout.boxes, fit.strengths[rule]
    rows = (strengths > 0.05 * strengths.max()).nonzero()[0]
    if strengths.sum() < 2 * FEWEST_ROWS:
        return []
    x, w = task.x[:, rows], strengths[rows]
    usable = (boxes.mentions[rule] > 0) | (boxes.mentions[rule].sum() < MOST_CONDITIONS)
    knots, places, allowed, tight = _new_transitions(fit, rule, x[:, w > 0.3 * w.max()], most_terms)
    new = (allowed & usable[:, None]).nonzero()
    old = ((boxes.sides[rule] == 0) & usable[boxes.columns]).nonzero()[0]
    columns, places = np.append(boxes.columns[old], new[0]), np.append(boxes.places[old], places[new])
    knots, tight = np.vstack([fit.layout.knots[old], knots[new]]), np.append(np.zeros(len(old)), tight[new])
    if not len(columns):
        return []
    upper = s_curve(progress(x[columns], knots)) * w
    support = upper.sum(axis=1)
    supported = np.minimum(support, w.sum() - support) >= FEWEST_ROWS
    gains = split_gains(fit, rule, rows, upper, supported * np.where(tight, _SQUEEZED, 1))
    gains[len(old) :] -= _NEW_TRANSITION
    gains[~supported] = -np.inf
    best: dict[tuple[int, bool], RuleSplit] = {}
    for at in np.argsort(-gains).tolist():
        if len(best) == count or gains[at] == -np.inf:
            break
        fresh = knots[at] if at >= len(old) else None
        best.setdefault(
            (int(columns[at]), fresh is None),
            RuleSplit(gains[at], rule, int(columns[at]), int(places[at]), fresh),
        )
    return list(best.values())


def split_gains(fit: LayoutFit, rule: int, rows: Indices, upper: Floats, discounts: Floats) -> Floats:
    """The fall in cost from letting the two parts' lines differ, times each split's discount.

    ``upper``, (splits, rows), is the upper part's strength. Each split is scored as if only the rule's own
    line followed it, and the best of them again with every line following. The others get 0.
    """
    task, own, strengths = fit.task, equations.OWN_ERROR, fit.strengths[:, rows]
    basis, paired, numbers = task.basis[:, rows], task.products[rows], unordered_pairs(len(task.basis))[1]
    w = strengths[rule]
    contrast = upper - upper.sum(axis=1, keepdims=True) / w.sum() * w
    ridge = np.exp(np.log(fit.prior.ridge[:, 0]).mean(axis=0))
    parent = ((w * w) @ paired)[numbers] + np.diag(ridge)
    square = ((contrast * contrast + own * upper * (1 - upper / w)) @ paired)[:, numbers]
    square += np.diag(ridge / 2 + 1e-10 * parent.max())
    misses = (1 - own) * fit.residuals[:, rows] + own * fit.misses[:, rule, rows]
    right = (contrast @ (misses[:, None] * basis).mT).transpose(1, 2, 0)
    weights = 1 / np.broadcast_to(fit.prior.noise, len(task.y))

    def gains(chosen: Indices | slice, absorbed: Floats) -> Floats:
        steps = np.linalg.solve(square[chosen] - absorbed, right[chosen])
        return np.asarray((right[chosen] * steps).sum(axis=1) @ weights * discounts[chosen])

    cross = (contrast @ (paired * w[:, None]))[:, numbers]
    absorbed = (cross.reshape(-1, len(basis)) @ np.linalg.inv(parent)).reshape(cross.shape) @ cross
    best = np.argsort(-gains(slice(None), absorbed))[:_FINALISTS]
    couplings = (1 - own) * strengths
    couplings[rule] += own
    cross = ((contrast[best, None] * couplings).reshape(-1, len(rows)) @ paired)[:, numbers]
    whitened = fit.root[:, None] @ cross.reshape(len(best), -1, len(basis))
    result = np.zeros(len(upper))
    result[best] = gains(best, (whitened.mT @ whitened).mean(axis=0))
    return result


def cheapest_merges(fit: LayoutFit) -> list[tuple[float, int, int]]:
    """Pairs of rules that can be joined, by the rise in cost if their lines had to be equal."""
    found = fit.layout.boxes.neighbours()
    if not found:
        return []
    low, high = np.array(found).T
    root = fit.root.reshape(*fit.root.shape[:2], len(fit.layout), -1).swapaxes(1, 2)
    spread, apart = root[:, low] - root[:, high], (fit.lines[:, low] - fit.lines[:, high])[..., None]
    costs = (apart * np.linalg.solve(spread.mT @ spread, apart)).sum(axis=(2, 3)) / fit.prior.noise[:, None]
    return sorted(zip(costs.sum(axis=0).tolist(), low.tolist(), high.tolist(), strict=True))
