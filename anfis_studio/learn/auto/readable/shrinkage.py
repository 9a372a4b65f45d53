"""The penalty on the lines: each coefficient is the rules' common value plus a rule's departure from it.

Rules on the same side of a transition are expected to depart alike, so a rule with little data borrows
its slopes from its neighbours.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from anfis_studio.core.arrays import Floats

LEAST_NOISE = 1e-10
POOL = 0.1  # the belief that all inputs are alike, in well-determined coefficients
_FIRST_CONSTANTS = (3.0, 0.1)


def departures(sides: Floats) -> Floats:
    """(rules, rules): the quadratic form of the departures, given each rule's side of each transition."""
    count = len(sides)
    if count == 1:
        return np.zeros((1, 1))
    kinship = np.eye(count) + sides @ sides.T
    precision = np.linalg.inv(kinship)
    common = precision.sum(axis=1)
    typical = (kinship.trace() - kinship.sum() / count) / (count - 1)
    return np.asarray(typical * (precision - np.outer(common, common) / common.sum()))


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """The noise variance and λ of each head: an output, or all of them if they are pooled."""

    noise: Floats  # (heads,)
    ridge: Floats  # (heads, 2, coefficients): for the departures and for the common values

    @classmethod
    def first(cls, heads: int, variances: Floats) -> Shrinkage:
        """A mild guess."""
        return cls(np.ones(heads), np.ones((heads, 2, 1)) * variances)

    def for_noise(self, noise: Floats) -> Shrinkage:
        """The same belief about the lines, against rows with another noise variance."""
        return Shrinkage(noise, self.ridge * (noise / self.noise)[:, None, None])

    def added_to(self, gram: Floats, apart: Floats) -> Floats:
        """(heads, unknowns, unknowns): the matrix of the normal equations with the penalty."""
        (heads, _, size), rules = self.ridge.shape, len(apart)
        total = np.broadcast_to(gram, (heads, rules * size, rules * size)).copy()
        blocks = self.ridge[:, 0, :, None, None] * apart + self.ridge[:, 1, :, None, None] / rules**2
        np.einsum("hrjsj->hjrs", total.reshape(heads, rules, size, rules, size))[:] += blocks
        return total

    @classmethod
    def asked_for(
        cls, noise: Floats, determined: Floats, sizes: Floats, variances: Floats, rows: int
    ) -> Shrinkage:
        """MacKay's evidence update, from how many values of each part the data decides, and their squares."""
        sizes = sizes * variances
        typical = (sizes[..., :-1].sum(axis=-1) + 1e-12) / (determined[..., :-1].sum(axis=-1) + 1e-9)
        precisions = (determined + POOL) / (sizes + POOL * typical[..., None])
        precisions[:, 0, -1] = (determined[:, 0, -1] + 0.5) / (sizes[:, 0, -1] + 0.1)
        precisions[:, 1, -1] = _FIRST_CONSTANTS[1]
        if not sizes[:, 0].any():  # one rule: guess what its first split will need
            precisions[:, 0] = np.maximum(precisions[:, 1], 1)
            precisions[:, 0, -1] = _FIRST_CONSTANTS[0]
        return cls(noise, np.clip(noise[:, None, None] * precisions, 1e-12 * rows, 1e3 * rows) * variances)
