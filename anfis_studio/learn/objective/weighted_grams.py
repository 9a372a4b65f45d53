"""AᵀWA for many weightings of the same rows, as the curvature of a softmax needs."""

from typing import Any

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.objective.algebra import Poll
from anfis_studio.learn.objective.gram import pair_products, row_products, unordered_pairs

_NEGLIGIBLE = 1e-8  # a row with less weight adds nothing
_SPARSE = 0.15  # the share of weights that count, below which it pays to pick their rows out
_MANY = 10  # weightings; each is then so light that single precision's round-off is far below any ridge
_ROWS = 256


def weighted_grams(weights: Floats, shares: Floats, basis: Floats, poll: Poll) -> Floats:
    """(weightings, unknowns, unknowns), where a row of A is each rule's share times each of the basis."""
    counted, rules = weights > _NEGLIGIBLE, len(shares)
    if counted.mean() > _SPARSE and len(weights) * rules * (rules + 1) > 2 * len(basis):
        return _by_pairs(weights, shares, basis, poll)
    design = row_products(shares, basis).T.copy()
    grams = np.empty((len(weights), design.shape[1], design.shape[1]))
    for gram, own, rows in zip(grams, weights, counted, strict=True):
        poll()
        weighted = design[rows] * np.sqrt(own[rows])[:, None]
        np.matmul(weighted.T, weighted, out=gram)
    return grams


def _by_pairs(weights: Floats, shares: Floats, basis: Floats, poll: Poll) -> Floats:
    """An entry depends on an unordered pair of rules and one of the basis, so only those sums are formed."""
    (rule_pairs, rule_numbers), (basis_pairs, basis_numbers) = map(unordered_pairs, (len(shares), len(basis)))
    kind: Any = np.float32 if len(weights) >= _MANY else np.float64
    # Products of smaller values would be subnormal, which is very slow.
    weights, shares, basis = (
        (values * (np.abs(values) > _NEGLIGIBLE)).astype(kind) for values in (weights, shares, basis)
    )
    sums = np.zeros((len(weights) * rule_pairs.shape[1], basis_pairs.shape[1]))
    for start in range(0, basis.shape[1], _ROWS):
        poll()
        rows = slice(start, start + _ROWS)
        weighted = row_products(weights[:, rows], pair_products(shares[:, rows], rule_pairs))
        sums += weighted @ pair_products(basis[:, rows], basis_pairs).T
    entries = rule_numbers[:, None, :, None] * basis_pairs.shape[1] + basis_numbers[:, None]
    return sums.reshape(len(weights), -1).take(entries.reshape(len(shares) * len(basis), -1), axis=1)
