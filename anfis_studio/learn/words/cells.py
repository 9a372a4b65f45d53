"""The combinations of a user's own terms that could each get a rule."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.fis.rule import Clause, Group, Rule
from anfis_studio.learn.objective.algebra import Poll

Cell = Mapping[int, int]  # a term for each input that it mentions

_MOST_CONDITIONS = 4
_SHARPNESS = 3
_LEAST_GAIN = 0.0005  # as a share of the targets' variance


def combinations(counts: Sequence[int]) -> int:
    """How many rules a full table has, for inputs with these numbers of terms."""
    return math.prod(count or 1 for count in counts)


def every_cell(counts: Sequence[int]) -> list[Cell]:
    """The full table."""
    inputs = [at for at, count in enumerate(counts) if count]
    return [dict(zip(inputs, terms, strict=True)) for terms in product(*(range(counts[at]) for at in inputs))]


def answers(rule: Rule, cell: Cell) -> bool:
    """Whether the rule speaks for the whole of the cell."""
    return rule.weight > 0 and _holds(rule.logic, cell)


def _holds(part: Clause | Group, cell: Cell, negated: bool = False) -> bool:
    """A hedged term counts as its term. Of an input that the cell leaves out, nothing is sure to hold."""
    if not isinstance(part, Group):
        at, condition = part
        return at in cell and (cell[at] in condition.terms) == (condition.inverts == negated)
    negated ^= part.negated
    met = (_holds(each, cell, negated) for each in part.parts)
    return all(met) if (part.connective == "and") != negated else any(met)


def telling_cells(memberships: Sequence[Floats], y: Floats, most: int, poll: Poll) -> list[Cell]:
    """At most that many cells that together cover everything, and mention only the inputs that matter.

    They are the leaves of a tree, in which a leaf is divided among all the terms of one input.
    ``memberships`` holds (terms, rows) per input, and ``y`` is (outputs, rows).
    """
    # Overlapping terms would blur their means together, and hide what an input explains.
    shares = [
        terms**_SHARPNESS / np.maximum((terms**_SHARPNESS).sum(axis=0), 1e-300) for terms in memberships
    ]
    y = (y - y.mean(axis=1, keepdims=True)) / (y.std(axis=1, keepdims=True) + 1e-300)
    # Per added rule, in units of the noise: about what the luckiest of that many useless inputs gains.
    price = max(1.2 * math.log(len(shares)), 2)

    def explained(weights: Floats) -> float:
        return float((np.square(y @ weights.T) / (weights.sum(axis=1) + 1e-9)).sum())

    def splits(cell: Cell) -> list[tuple[float, int]]:
        poll()
        w = math.prod((shares[at][term] for at, term in cell.items()), start=np.ones(y.shape[1]))
        whole = explained(w[None])
        noise = (np.square(y).sum(axis=0) @ w - whole) / max(w.sum() - 1, 1e-9)
        usable = (at for at, terms in enumerate(shares) if len(terms) > 1 and at not in cell)
        return [
            ((explained(shares[at] * w) - whole) / (len(shares[at]) - 1) - price * noise / len(y), at)
            for at in (usable if len(cell) < _MOST_CONDITIONS else ())
        ]

    leaves: list[tuple[Cell, list[tuple[float, int]]]] = [({}, splits({}))]
    while options := [
        (gain, leaf, at)
        for leaf, (_, found) in enumerate(leaves)
        for gain, at in found
        if len(leaves) + len(shares[at]) - 1 <= most
    ]:
        gain, leaf, at = max(options)
        if gain < _LEAST_GAIN * y.size / len(shares[at]) and len(leaves) > 1:  # a rule needs a condition
            break
        parts = ({**leaves[leaf][0], at: term} for term in range(len(shares[at])))
        leaves[leaf : leaf + 1] = [(part, splits(part)) for part in parts]
    return [cell for cell, _ in leaves if cell]
