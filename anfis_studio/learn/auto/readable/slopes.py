"""Short equations: dropping the slopes that matter least, while the others make up for them."""

from __future__ import annotations

import numpy as np

from anfis_studio.core.arrays import Bools, Floats
from anfis_studio.learn.auto.readable.fitting import WORTH, LayoutFit

SLOPES = 5  # a rule, on average
SLOPE_PRICE = 2.0  # a slope that saves less than this, in units of the noise, always goes
INPUT_PRICE = 5.0  # and so does an input whose slopes together save less than this more
CONTRARY = 5.0  # a slope against the trend needs this many times the evidence
ALLOWANCE = 0.1  # the share by which the loss may grow to get down to ``SLOPES``


def worth_keeping(
    covariances: Floats,
    lines: Floats,
    kept: Bools,
    trends: Floats,
    room: float,
    determined: Floats,
    prices: Floats,
    caution: float = 1.0,
) -> Bools:
    """Which of ``kept``, (rules, coefficients), to keep in all of ``lines``, (outputs, rules, coefficients).

    ``covariances`` are those of each output's flattened lines. ``trends``, (outputs, coefficients), have
    the signs that a reader will expect. ``room`` is the cost that may be spent to get down to ``SLOPES``.
    ``determined`` counts the values that the data decides for each input. ``prices`` scale each one's price.
    ``caution`` scales the evidence that an input needs to stay, and a slope to go against its trend.
    """
    rules, size = kept.shape
    covariances, values, kept = covariances.copy(), lines.reshape(len(lines), -1).copy(), kept.flatten()
    columns, variances = np.tile(np.arange(size), rules), np.einsum("hii->hi", covariances)

    trend = np.tile(trends, rules)

    def drop(at: int) -> None:
        along = covariances[:, at] / np.maximum(variances[:, at, None], 1e-300)
        values[:] -= along * values[:, at, None]
        covariances[:] -= along[:, :, None] * covariances[:, None, at]
        kept[at] = False

    def margin(column: int) -> float:
        own = (kept & (columns == column)).nonzero()[0]
        if not len(own):
            return np.inf
        block = covariances[:, own[:, None], own] + 1e-9 * variances[:, own].max() * np.eye(len(own))
        saved = (values[:, own] * np.linalg.solve(block, values[:, own, None])[..., 0]).sum()
        chance = 2 * np.log(rules / len(own))  # what the best few of its slopes would save anyway
        price = SLOPE_PRICE * min(determined[column], len(own)) / 2 + caution * INPUT_PRICE + chance
        return float(saved - prices[column] * price)

    def drop_inputs() -> None:
        doubtful = [column for column in range(size - 1) if margin(column) < 0]
        while doubtful and margin(column := min(doubtful, key=margin)) < 0:
            doubtful.remove(column)
            for at in (kept & (columns == column)).nonzero()[0]:
                drop(at)

    drop_inputs()
    while (slopes := (kept & (columns < size - 1)).nonzero()[0]).size:
        costs = np.square(values[:, slopes]) / np.maximum(variances[:, slopes], 1e-300)
        contrary = values[:, slopes] * trend[:, slopes] < 0
        worths = np.where(contrary, costs / (caution * CONTRARY), costs).sum(axis=0)
        worths /= prices[columns[slopes]]
        weakest = worths.argmin()
        if worths[weakest] > SLOPE_PRICE:
            room -= costs[:, weakest].sum()
            if len(slopes) <= SLOPES * rules or room < 0:
                break
        drop(slopes[weakest])
    drop_inputs()
    return kept.reshape(rules, size)


def shortened(fit: LayoutFit) -> LayoutFit:
    """The fit with only the slopes that each output needs."""
    before = np.ones(fit.lines.shape, bool) if fit.kept is None else fit.kept
    covariances = fit.root.mT @ fit.root * fit.prior.noise[:, None, None]
    real, determined = fit.task.real, fit.determined.sum(axis=1)
    rooms = ALLOWANCE * (fit.losses / fit.prior.noise + (0 if real is None else WORTH * len(real)))
    trends, prices = np.median(fit.lines, axis=1), np.ones(len(fit.task.basis))
    kept = [
        worth_keeping(
            covariances[at, None],
            fit.lines[at, None],
            before[at],
            trends[at, None],
            rooms[at],
            determined[at],
            prices,
            1.0 if real is None else WORTH,  # a reader's surprise must rest on the real rows
        )
        for at in range(len(before))
    ]
    return fit.keeping(np.array(kept))


def with_fewer_slopes(fit: LayoutFit, kept: Bools) -> Bools:
    """``kept`` without the sixth of its slopes that matter least, of which at most one is a rule's."""
    variances = np.square(fit.root).sum(axis=1).reshape(kept.shape)
    costs = np.where(kept, np.square(fit.lines) / variances, np.inf)[..., :-1]
    weakest, fewer = costs.min(axis=2), kept.copy()
    count = min(max(np.count_nonzero(kept[..., :-1]) // 6, 1), np.count_nonzero(np.isfinite(weakest)))
    outputs, rules = np.unravel_index(np.argsort(weakest, axis=None)[:count], weakest.shape)
    fewer[outputs, rules, costs.argmin(axis=2)[outputs, rules]] = False
    return fewer
