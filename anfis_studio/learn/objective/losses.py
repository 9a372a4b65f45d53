"""The two losses: squared error for quantities and cross-entropy for classes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.fis.system import System
from anfis_studio.learn.objective.algebra import Cholesky, Poll, carry_on, solve
from anfis_studio.learn.objective.gram import Gram, gram_for
from anfis_studio.learn.objective.objective import Fit, Objective
from anfis_studio.learn.objective.prior import Prior
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.objective.weighted_grams import weighted_grams
from anfis_studio.model.classes import probabilities

_BATCH_VALUES = 400_000  # a population is evaluated at once while it fits in this many values
_NEWTON_STEPS = 50
_LARGE_HESSIAN = 200  # unknowns: with more, it is cheaper to multiply by the Hessian than to form it
_CG_STEPS, _CG_TOLERANCE = 12, 0.05


class LeastSquares(Objective):
    """Each output has its own noise and λ, and all share AᵀA."""

    def __init__(self, system: System, rows: Rows, poll: Poll = carry_on) -> None:
        super().__init__(system, rows, poll)
        spans = [slice(output, output + 1) for output in range(len(rows.y))]
        self.heads = [(span, self.network.lines.unknowns(span)) for span in spans]
        self._sums: tuple[Floats, Floats, Floats] | None = None

    @cached_property
    def _gram(self) -> Gram:
        return gram_for(self.network)

    def _normal_equations(self, params: Floats) -> tuple[Floats, Floats]:
        """AᵀA and, per output, Aᵀy."""
        if self._sums is None or self._sums[0] is not params:
            self._sums = None  # frees the last matrix before the next is formed
            gram = self._gram if params.ndim == 1 else Gram(self.network)
            sums: list[Floats] = []
            for x, y, firing in self.fired(params):
                moments = firing.shares[..., None, :, :] @ (y[:, None] * self.network.basis(x)).mT
                block = [gram.part(firing.shares, x), moments]
                sums = [np.add(a, b, out=a) for a, b in zip(sums, block, strict=True)] if sums else block
            self._sums = params, gram.matrix(sums[0], self.poll), sums[1].reshape(*sums[1].shape[:-2], -1)
        return self._sums[1:]

    def hessians(self, params: Floats, lines: Floats, prior: Prior) -> Iterator[Floats]:
        for output in range(len(self.heads)):
            self.poll()
            yield prior.added_to(self._normal_equations(params)[0], output)

    def solve(self, params: Floats, prior: Prior, guess: Floats | None) -> Floats:
        moments, start = self._normal_equations(params)[1], self.network.lines.start
        lines = np.empty(moments.shape)
        for output, matrix in enumerate(self.hessians(params, start, prior)):
            unknowns, right = self.heads[output][1], moments[..., output, :]
            if not unknowns.plain:
                right = unknowns.gather(right - matrix @ unknowns.fixed)
            found = solve(unknowns.square(matrix), right, self.poll)
            lines[..., output, :] = unknowns.complete(found)
        return lines.reshape(*params.shape[:-1], *start.shape)

    def errors(self, outputs: Floats, y: Floats) -> tuple[Floats, Floats]:
        residuals = y - outputs
        squares = np.vecdot(residuals, residuals)
        return squares, squares

    def expected(self, outputs: Floats) -> Floats:
        return outputs

    def forget(self) -> None:
        super().forget()
        self._sums = None

    def costs(self, population: Floats, near: Fit) -> Floats:
        batch = _BATCH_VALUES // (self.network.width * max(len(self.rows), near.lines[0].size))
        if batch < 2:
            return super().costs(population, near)
        costs = []
        for at in range(0, len(population), batch):
            thetas = population[at : at + batch]
            params = self.coding.decode(thetas)
            lines = self.solve(params, near.prior, None)
            losses, _, gaps = self._totals(params, lines)
            costs.append(near.prior.cost(lines, losses, self._drift(thetas)) + gaps)
        return np.concatenate(costs)


class CrossEntropy(Objective):
    """The softmax ties the outputs together, so Newton's method solves for all their lines at once."""

    def __init__(self, system: System, rows: Rows, poll: Poll = carry_on) -> None:
        super().__init__(system, rows, poll)
        self.heads = [(slice(None), self.network.lines.unknowns(slice(None)))]
        self._preconditioner: Cholesky | None = None  # the factor of an earlier Hessian

    def forget(self) -> None:
        super().forget()
        self._preconditioner = None

    def factors(self, params: Floats, lines: Floats, prior: Prior) -> Iterator[Cholesky]:
        self._preconditioner = next(super().factors(params, lines, prior))
        yield self._preconditioner

    def hessians(self, params: Floats, lines: Floats, prior: Prior) -> Iterator[Floats]:
        classes, size = len(lines), lines[0].size
        first, second = np.triu_indices(classes, 1)
        grams = np.zeros((len(first), size, size))
        for x, _, firing, scores in self.answered(params, lines):
            chances, basis = self.expected(scores), self.network.basis(x)
            grams -= weighted_grams(chances[first] * chances[second], firing.shares, basis, self.poll)
        matrix = np.zeros((classes, size, classes, size))
        matrix[first, :, second] = matrix[second, :, first] = grams
        # Each row of the softmax's own Hessian sums to zero, which gives the diagonal blocks.
        for output in range(classes):
            matrix[output, :, output] = prior.added_to(-matrix[output].sum(axis=1), output)
        yield matrix.reshape(lines.size, lines.size)

    def _newton_step(self, params: Floats, lines: Floats, prior: Prior) -> tuple[Floats, float]:
        """The step in the flattened lines, and the fall in cost that it predicts."""
        network, unknowns = self.network, self.heads[0][1]
        blocks = [
            (network.basis(x), y, firing.shares, self.expected(scores))
            for x, y, firing, scores in self.answered(params, lines)
        ]

        def transposed(by_score: Floats, basis: Floats, shares: Floats) -> Floats:
            return (by_score[:, None] * shares) @ basis.T

        def times_hessian(free: Floats) -> Floats:
            direction = unknowns.spread(free).reshape(lines.shape)
            product = prior.pull(direction)
            for basis, _, shares, chances in blocks:
                self.poll()
                changes = chances * np.einsum("krn,rn->kn", direction @ basis, shares)
                product += transposed(changes - chances * changes.sum(axis=0), basis, shares)
            return unknowns.gather(product.ravel())

        slopes = sum(transposed(y - chances, basis, shares) for basis, y, shares, chances in blocks)
        right, unsolved = unknowns.gather((slopes - prior.pull(lines)).ravel()), 1
        if self._preconditioner is not None and len(right) > _LARGE_HESSIAN:
            from scipy.sparse.linalg import LinearOperator, cg

            hessian, inverse = (
                LinearOperator((len(right), len(right)), matvec=each, dtype=float)
                for each in (times_hessian, self._preconditioner.solve)
            )
            step, unsolved = cg(hessian, right, rtol=_CG_TOLERANCE, maxiter=_CG_STEPS, M=inverse)
        if unsolved:
            step = next(self.factors(params, lines, prior)).solve(right)
        return unknowns.spread(step), float(step.dot(right))

    def solve(self, params: Floats, prior: Prior, guess: Floats | None) -> Floats:
        def cost(lines: Floats) -> float:
            return float(prior.cost(lines, self._totals(params, lines)[0]))

        unknowns, start = self.heads[0][1], self.network.lines.start
        starts = [unknowns.fixed.reshape(start.shape), start if guess is None else guess]
        lowest, lines = min(((cost(lines), lines) for lines in starts), key=lambda pair: pair[0])
        for _ in range(_NEWTON_STEPS):
            step, gain = self._newton_step(params, lines, prior)
            for length in 0.5 ** np.arange(12):
                trial = lines + length * step.reshape(lines.shape)
                if (reached := cost(trial)) < lowest:
                    lowest, lines = reached, trial
                    break
            else:
                break
            if gain < 1e-3 * lowest:  # convergence is quadratic, so far less than this is left
                break
        return lines

    def errors(self, outputs: Floats, y: Floats) -> tuple[Floats, Floats]:
        logs = outputs - outputs.max(axis=0)
        logs -= np.log(np.exp(logs).sum(axis=0))
        residuals = y - np.exp(logs)
        return -2 * np.vecdot(y, logs), np.vecdot(residuals, residuals)

    def expected(self, outputs: Floats) -> Floats:
        return probabilities(np.maximum(outputs, outputs.max(axis=0) - 50), axis=0)


def objective_for(system: System, rows: Rows, poll: Poll = carry_on) -> Objective:
    """The objective of this system on these rows."""
    return (CrossEntropy if rows.classify else LeastSquares)(system, rows, poll)
