"""The least-squares problem of the rules' lines, for fixed terms.

With fᵣ a rule's line, wᵣ its strength and ŷ = Σ wᵣfᵣ, the loss is

    (1 - α)·‖y - ŷ‖² + α·Σᵣ wᵣ(y - fᵣ)²

The second part makes each rule true by itself, and only adds to the diagonal blocks of AᵀA.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.learn.objective.gram import unordered_pairs

OWN_ERROR = 0.02  # α


def products(basis: Floats) -> Floats:
    """(rows, pairs): the product of each pair of the basis's columns, from which AᵀA is summed."""
    first, second = unordered_pairs(len(basis))[0]
    return np.ascontiguousarray((basis[first] * basis[second]).T)


@cache
def _gathering(rules: int, size: int) -> Indices:
    of_rules, of_columns = unordered_pairs(rules)[1], unordered_pairs(size)[1]
    numbers = of_rules[:, None, :, None] * (size * (size + 1) // 2) + of_columns[:, None]
    return numbers.reshape(rules * size, -1)


def normal_equations(
    strengths: Floats, basis: Floats, y: Floats, paired: Floats | None = None
) -> tuple[Floats, Floats]:
    """The loss's matrix, and its right side for each output, in the lines flattened by rule.

    ``strengths`` is (rules, rows) and sums to one over the rules, ``basis`` is (coefficients, rows) and
    ``y`` (outputs, rows). ``paired`` is ``products(basis)``. Both results add up over blocks of rows.
    """
    rules, size = len(strengths), len(basis)
    (first, second), numbers = unordered_pairs(rules)
    paired = products(basis) if paired is None else paired
    overlap = (strengths @ strengths.T)[first, second].nonzero()[0]
    weights = strengths[first[overlap]]
    weights *= strengths[second[overlap]]
    sums = np.zeros((len(first), paired.shape[1]))
    sums[overlap] = weights @ paired
    own = sums[numbers].sum(axis=1)
    sums *= 1 - OWN_ERROR
    sums[numbers.diagonal()] += OWN_ERROR * own
    moments = strengths @ (y[:, None] * basis).mT
    return sums.ravel()[_gathering(rules, size)], moments.reshape(len(y), -1)
