"""The rules' class scores for fixed terms: a softmax regression, by Newton's method."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Bools, Floats
from anfis_studio.learn.auto.readable.shrinkage import Shrinkage
from anfis_studio.learn.auto.readable.task import variances
from anfis_studio.learn.objective.algebra import Poll, carry_on
from anfis_studio.learn.objective.gram import row_products
from anfis_studio.learn.objective.weighted_grams import weighted_grams
from anfis_studio.model.classes import probabilities

OWN_ERROR = 0.1  # the weight of each row as its strongest rule alone answers it
SLOPES = (3.0, 0.1)  # λ for the departures and common values of standardised inputs
CONSTANTS = (2.0, 0.01)
_NEWTON_STEPS, _CG_STEPS = 30, 25


def class_shrinkage(basis: Floats) -> Shrinkage:
    """Fixed, since the evidence asks for infinite scores where classes can be parted."""
    ridge = np.array(SLOPES)[:, None] * variances(basis)
    ridge[:, -1] = CONSTANTS
    return Shrinkage(np.ones(1), ridge[None])


class ScoreFit:
    """The best ``lines``, (classes, rules, coefficients). Those not ``kept`` stay as in ``start``."""

    def __init__(
        self,
        strengths: Floats,
        basis: Floats,
        y: Floats,
        weights: Floats,
        penalty: Floats,
        kept: Bools,
        start: Floats,
        poll: Poll = carry_on,
    ) -> None:
        shared = (strengths.max(axis=0) < 0.99).nonzero()[0]
        alone = np.eye(len(strengths))[:, strengths[:, shared].argmax(axis=0)]
        self._shares, self._basis = np.hstack([strengths, alone]), np.hstack([basis, basis[:, shared]])
        design, free = row_products(self._shares, self._basis), kept.ravel()
        self.kept, self._real, self._poll = kept, len(weights), poll
        self._y, self._weights = np.hstack([y, y[:, shared]]), np.append(weights, OWN_ERROR * weights[shared])
        self._design, self._penalty = design[free], penalty[free][:, free]
        flat = start.reshape(len(y), -1).copy()
        self._offset, self._pull = flat[:, ~free] @ design[~free], flat[:, ~free] @ penalty[~free][:, free]
        flat[:, free], self._chances = self._minimise(flat[:, free] - flat[:, free].mean(axis=0))
        self.lines = flat.reshape(start.shape)

    def _cost(self, values: Floats) -> tuple[float, Floats]:
        chances = probabilities(values @ self._design + self._offset, axis=0) + 1e-30
        loss = -2 * (self._y * np.log(chances)).sum(axis=0) @ self._weights
        return float(loss + np.vdot(values, values @ self._penalty + 2 * self._pull)), chances

    def _inverse_blocks(self, chances: Floats) -> Floats:
        """Of the Hessian, class by class. Rows that are sure of a class add nothing to its block."""
        spreads, free = chances * (1 - chances) * self._weights, self.kept.ravel()
        blocks = weighted_grams(spreads * (spreads > 1e-5), self._shares, self._basis, self._poll)
        return np.asarray(np.linalg.inv(blocks[:, free][:, :, free] + self._penalty))

    def _minimise(self, values: Floats) -> tuple[Floats, Floats]:
        lowest, chances = self._cost(values)
        for number in range(_NEWTON_STEPS):
            if number % 3 == 0:
                inverses = self._inverse_blocks(chances)
            downhill = (
                ((self._y - chances) * self._weights) @ self._design.T - values @ self._penalty - self._pull
            )
            step = self._newton_step(chances, downhill, inverses)
            for length in 0.5 ** np.arange(12):
                reached, moved = self._cost(values + length * step)
                if reached < lowest:
                    lowest, chances, values = reached, moved, values + length * step
                    break
            else:
                break
            if np.vdot(step, downhill) < 1e-3 * abs(lowest):
                break
        return values, chances

    def _newton_step(self, chances: Floats, downhill: Floats, inverses: Floats) -> Floats:
        """By conjugate gradients, since the whole Hessian grows with the square of the classes."""
        self._poll()
        step, direction, left = np.zeros(downhill.shape), np.zeros(downhill.shape), downhill.copy()
        first = before = 0.0
        for _ in range(_CG_STEPS):
            guess = (inverses @ left[..., None])[..., 0]
            guess -= guess.mean(axis=0)  # only differences between the scores matter
            size = float(np.vdot(left, guess))
            first = first or size
            if size <= 0.01 * first or size < 1e-20:
                break
            direction = guess + (size / before if before else 0) * direction
            scores = direction @ self._design
            change = chances * (scores - (chances * scores).sum(axis=0)) * self._weights
            curved = change @ self._design.T + direction @ self._penalty
            length = size / np.vdot(direction, curved)
            step, left, before = step + length * direction, left - length * curved, size
        return step

    @cached_property
    def covariances(self) -> Floats:
        """(classes, unknowns, unknowns): of each class's flattened lines, with the others held."""
        free, full = (
            self.kept.ravel().nonzero()[0],
            np.zeros((len(self.lines), self.kept.size, self.kept.size)),
        )
        full[:, free[:, None], free] = self._inverse_blocks(self._chances)
        return full

    @cached_property
    def determined(self) -> Floats:
        """(coefficients,): how many of each one's values the data decides, for a typical class."""
        free, counts = self.kept.ravel(), np.zeros(self.kept.size)
        counts[free] = 1 - (self.covariances[:, free][:, :, free].mean(axis=0) * self._penalty).sum(axis=1)
        return np.maximum(counts.reshape(self.kept.shape).sum(axis=0), 0)

    @cached_property
    def deviance(self) -> float:
        """Twice the cross-entropy of the system on its rows."""
        return float(
            -2 * (self._y * np.log(self._chances)).sum(axis=0)[: self._real] @ self._weights[: self._real]
        )

    @property
    def size(self) -> float:
        """The effective number of parameters."""
        return float(self.determined.sum()) * (len(self.lines) - 1)
