"""Many Gaussian rules at once, from a random start, by Adam on mini-batches.

Levenberg-Marquardt's steps cost the square of the parameters, and end in the nearest minimum. Long, noisy
steps find a better one for many rules in less time, but cannot follow nearly exact data to its last digits.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.methods.descent import Adam
from anfis_studio.learn.objective.algebra import Poll
from anfis_studio.learn.objective.objective import COVERED
from anfis_studio.learn.objective.rows import Rows

_BATCH = 256
_RATE = 0.15
_WARMING, _COOLING = 0.1, 0.7  # the shares of the steps in which the rate rises from 0, and falls to 0
_FIRST_WIDTH = 1.2  # in spreads of the input
_PULL = 0.3  # of each parameter towards its start
_COVERING = 0.1  # the weight of a row that fires every rule too weakly
_NEGLIGIBLE = -25.0  # smaller log shares are raised to this: their products would be slow subnormal numbers


class Batch:
    """Some rows, with the inputs that have terms first, and a last row of ones."""

    def __init__(self, x: Floats, y: Floats, conditions: int, noise: Floats) -> None:
        self._basis, self._y, self._weights = x, y, (1 / noise[:, None]).astype(x.dtype)
        self._powers = np.vstack([np.square(x[:conditions]), x[:conditions], x[-1:]])

    def downhill(self, values: Floats) -> Floats:
        """Minus half the loss's gradient in ``values``: log widths, centres and lines, a column per rule."""
        count, basis = len(self._powers) // 2, self._basis
        precisions, centres = np.exp(-2 * values[:count]), values[count : 2 * count]
        slopes = precisions * centres
        constants = np.add.reduce(slopes * centres)[None]
        shares = np.concatenate([-0.5 * precisions, slopes, -0.5 * constants]).T.dot(self._powers)
        strongest = np.maximum.reduce(shares)
        shares -= strongest
        np.exp(shares.clip(_NEGLIGIBLE, 0, out=shares), out=shares)
        shares *= np.reciprocal(np.add.reduce(shares))
        lines = values[2 * count :]
        outputs = np.add.reduce(lines.dot(shares).reshape(len(self._y), len(basis), -1) * basis, 1)
        residuals = (self._y - outputs) * self._weights
        pulls = (residuals[:, None] * basis).reshape(len(lines), -1)
        by_rule = lines.T.dot(pulls)
        by_rule -= np.add.reduce(residuals * outputs) - _COVERING * np.maximum(COVERED - strongest, 0)
        by_rule *= shares
        moments = self._powers.dot(by_rule.T)
        first = moments[count:-1]
        offsets = first - centres * moments[-1]
        by_width = moments[:count] - centres * (first + offsets)
        return np.concatenate([by_width * precisions, offsets * precisions, pulls.dot(shares.T)])


def learned_terms(
    rows: Rows,
    floors: dict[int, float],
    noise: Floats,
    rules: int,
    steps: int,
    rng: np.random.Generator,
    poll: Poll,
) -> tuple[Floats, Floats]:
    """(rules, columns): the widths and centres of terms on the columns that ``floors`` has a width for."""
    shuffled, spreads = _standardised(rows.take(rng.permutation(len(rows))), list(floors))
    count, z = len(floors), shuffled.x
    batches = [Batch(x.copy(), y, count, noise) for x, y in shuffled.blocks(_BATCH)]
    narrowest = np.log(np.array(list(floors.values()))[:, None] / spreads).astype(z.dtype)
    line = np.linalg.solve(z @ z.T + np.eye(len(z)), z @ shuffled.y.T).T.reshape(-1, 1)
    widths = np.maximum(math.log(_FIRST_WIDTH), narrowest + math.log(2))
    start = np.vstack([widths.repeat(rules, 1), z[:count, :rules], line.repeat(rules, 1)]).astype(z.dtype)
    values, adam = start.copy(), Adam(start)
    for step, batch in zip(range(1, steps + 1), cycle(batches)):
        poll()
        downhill = batch.downhill(values) + _PULL / len(batches) * (start - values)
        values += _RATE * min(step / steps / _WARMING, 1, (1 - step / steps) / _COOLING) * adam.step(downhill)
        np.maximum(values[:count], narrowest, out=values[:count])
    return (np.exp(values[:count]) * spreads).T, (values[count : 2 * count] * spreads).T


def _standardised(rows: Rows, first: Sequence[int]) -> tuple[Rows, Floats]:
    """In single precision, with inputs of spread 1, and those columns first; and the spreads they had."""
    x = rows.x[[*first, *sorted(set(range(len(rows.x))) - set(first))]]
    spreads = np.maximum(x[:-1].std(axis=1, keepdims=True), 1e-3)
    x[:-1] /= spreads
    return replace(rows, x=x.astype(np.float32), y=rows.y.astype(np.float32)), spreads[: len(first)]
