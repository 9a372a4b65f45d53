"""The one objective: minus twice the log posterior, as a function of the terms alone.

    E(θ) = loss / noise + consequent penalty / noise + stiffness |θ - θ₀|² + Σ uncovered²

The consequents are solved for inside each evaluation, where their derivative is zero, so the gradient
in θ is the ordinary back-propagated one.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.fis.system import System
from anfis_studio.learn.objective.algebra import Cholesky, Poll, carry_on, factorise
from anfis_studio.learn.objective.lines import Unknowns
from anfis_studio.learn.objective.network import Firing, Network
from anfis_studio.learn.objective.prior import Prior
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.objective.strengths import NEVER
from anfis_studio.learn.state import FitState
from anfis_studio.optimise.parameters import Coding

COVERED = math.log(1e-3)  # each row should fire some rule this strongly
_WIDEST_GAP = 40.0
_REMEMBERED_VALUES = 12_000_000


def _uncovered(strongest: Floats) -> Floats:
    """Each row's residual for firing no rule strongly enough. It steepens, so that none is left far out."""
    gap = (COVERED - strongest).clip(0, _WIDEST_GAP)
    return gap + gap * gap / 4


def covers(firing: Firing) -> bool:
    """Whether every row fires some rule strongly enough."""
    return firing.weakest >= COVERED


def weak_rows(firing: Firing) -> tuple[Indices, Indices, Floats, Floats]:
    """The rows that are barely covered; and the strongest rule, residual and residual's slope of each."""
    weak = ((firing.strongest < COVERED) & (firing.strongest > NEVER / 2)).nonzero()[0]
    residuals = _uncovered(firing.strongest[weak])
    return weak, firing.shares[:, weak].argmax(axis=0), residuals, np.sqrt(1 + residuals)


@dataclass(frozen=True, eq=False)
class Fit:
    """Terms and consequents, with their errors on the objective's rows."""

    objective: Objective
    theta: Floats
    params: Floats
    lines: Floats
    prior: Prior
    losses: Floats  # per output: squared errors, or twice the cross-entropy
    squares: Floats  # per output: squared errors, of the probabilities for classes
    gaps: float  # the cost of rows that are barely covered
    drift: float  # |θ - θ₀|²
    solved: bool

    @cached_property
    def cost(self) -> float:
        """The objective."""
        return self.cost_under(self.prior)

    def cost_under(self, prior: Prior) -> float:
        """The objective under another regularisation."""
        return float(prior.cost(self.lines, self.losses, self.drift)) + self.gaps

    def moved(self, theta: Floats) -> Fit:
        """The fit at another θ, under the same regularisation."""
        return self.objective.fit(theta, self.prior, self.lines)

    def costs(self, population: Floats) -> Floats:
        """The objective at each θ of a population, under the same regularisation."""
        return self.objective.costs(population, self)

    def beats(self, other: Fit) -> bool:
        """Whether it is better than an earlier fit, judged by its own regularisation."""
        return self.cost < (other.cost if other.prior is self.prior else other.cost_under(self.prior))

    @property
    def rmse(self) -> float:
        """The training error in real units."""
        return self.objective.rows.rmse(self.squares)

    def rmse_on(self, rows: Rows) -> float:
        """The error on other rows, in real units."""
        return self.objective.rmse_on(rows, self.params, self.lines)

    def outputs(self, x: Floats) -> Floats:
        """Scaled outputs, (outputs, rows), for a few scaled rows."""
        network = self.objective.network
        return network.outputs(self.lines, network.fire(self.params, x), x)

    def system(self) -> System:
        """The system in real units."""
        return self.objective.network.system(self.params, self.lines)

    def state(self) -> FitState:
        """What a refit or a further run needs."""
        rows = self.objective.rows
        return FitState(
            rows.scaling,
            "classification" if rows.classify else "regression",
            tuple(self.prior.noise.tolist()),
            tuple(self.prior.ridge.ravel().tolist()),
            solved=self.solved and not rows.classify,
            rmse=self.rmse,
        )


class Objective(ABC):
    """One structure on one set of rows. Subclasses supply the loss."""

    heads: list[tuple[slice, Unknowns]]  # the outputs that are solved together

    def __init__(self, system: System, rows: Rows, poll: Poll = carry_on) -> None:
        self.network, self.rows, self.poll = Network(system, rows.scaling), rows, poll
        self._blocks = rows.blocks(self.network.block)
        self._remembered_blocks = _REMEMBERED_VALUES // (self.network.block * (len(system.rules) + 1))
        self._fired: tuple[Floats | None, list[Firing]] = None, []
        self._answered: tuple[Floats | None, list[Floats]] = None, []

    @cached_property
    def coding(self) -> Coding:
        """How θ stands for the terms."""
        return Coding(self.network.terms, self.rows.floors, self.pinned)

    @cached_property
    def pinned(self) -> tuple[tuple[int, float], ...]:
        """(input, position) for the inputs with two levels: a term centred on one stays there."""
        pairs = enumerate(self.rows.levels)
        return tuple(
            (column, float(level)) for column, levels in pairs if len(levels) == 2 for level in levels
        )

    @cached_property
    def anchor(self) -> Floats:
        """θ₀, which the terms are drawn towards."""
        return self.coding.start

    @abstractmethod
    def solve(self, params: Floats, prior: Prior, guess: Floats | None) -> Floats:
        """The best lines for these terms."""

    @abstractmethod
    def hessians(self, params: Floats, lines: Floats, prior: Prior) -> Iterator[Floats]:
        """For each head, half the second derivative of loss and penalty in its flattened lines."""

    def factors(self, params: Floats, lines: Floats, prior: Prior) -> Iterator[Cholesky]:
        """The Cholesky factors of those, in each head's free coefficients."""
        for (_, unknowns), matrix in zip(self.heads, self.hessians(params, lines, prior), strict=True):
            yield factorise(unknowns.square(matrix), self.poll)

    @abstractmethod
    def errors(self, outputs: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Each output's loss, and its sum of squared errors."""

    @abstractmethod
    def expected(self, outputs: Floats) -> Floats:
        """What the outputs predict the targets to be."""

    def fired(self, params: Floats) -> Iterator[tuple[Floats, Floats, Firing]]:
        """(x, y, firing) for each block of rows. The latest firings are remembered if they are small."""
        if self._fired[0] is not params:
            self._fired, self._answered = (params, []), (None, [])
        known = self._fired[1]
        for number, (x, y) in enumerate(self._blocks):
            self.poll()
            firing = known[number] if number < len(known) else self.network.fire(params, x)
            if len(known) == number < self._remembered_blocks:
                known.append(firing)
            yield x, y, firing

    def answered(self, params: Floats, lines: Floats) -> Iterator[tuple[Floats, Floats, Firing, Floats]]:
        """The same with the outputs under these lines, of which the latest are remembered too."""
        for number, (x, y, firing) in enumerate(self.fired(params)):
            if self._answered[0] is not lines:
                self._answered = lines, []
            known = self._answered[1]
            if len(known) == number:
                known.append(self.network.outputs(lines, firing, x))
            yield x, y, firing, known[number]

    def forget(self) -> None:
        """Free what was remembered of the latest terms."""
        self._fired, self._answered = (None, []), (None, [])

    def fit(self, theta: Floats, prior: Prior, guess: Floats | None = None) -> Fit:
        """The fit at θ with the best consequents, which are near ``guess``."""
        params = self.coding.decode(theta)
        return self.measure(theta, params, self.solve(params, prior, guess), prior, solved=True)

    def refitted(self, fit: Fit, prior: Prior) -> Fit:
        """The same terms under another regularisation."""
        lines = self.solve(fit.params, prior, fit.lines)
        losses, squares, _ = self._totals(fit.params, lines)
        return replace(fit, lines=lines, prior=prior, losses=losses, squares=squares, solved=True)

    def measure(self, theta: Floats, params: Floats, lines: Floats, prior: Prior, *, solved: bool) -> Fit:
        """The fit with just these terms and consequents."""
        losses, squares, gaps = self._totals(params, lines)
        return Fit(
            self, theta, params, lines, prior, losses, squares, float(gaps), float(self._drift(theta)), solved
        )

    def costs(self, population: Floats, near: Fit) -> Floats:
        """The objective at each θ of a population, under the regularisation of ``near``."""
        return np.array([near.moved(theta).cost for theta in population])

    def rmse(self, params: Floats, lines: Floats) -> float:
        """The training error in real units."""
        return self.rows.rmse(self._totals(params, lines)[1])

    def rmse_on(self, rows: Rows, params: Floats, lines: Floats) -> float:
        """The error on other rows, in real units."""
        network, squares = self.network, np.zeros(len(rows.y))
        for x, y in rows.blocks(network.block):
            self.poll()
            squares += self.errors(network.outputs(lines, network.fire(params, x), x), y)[1]
        return rows.rmse(squares)

    def _drift(self, theta: Floats) -> Floats:
        moved = theta - self.anchor
        return np.vecdot(moved, moved)

    def _totals(self, params: Floats, lines: Floats) -> tuple[Floats, Floats, Floats]:
        losses = squares = gaps = np.zeros(())
        for _, y, firing, outputs in self.answered(params, lines):
            loss, square = self.errors(outputs, y)
            losses, squares = losses + loss, squares + square
            if not covers(firing):
                gaps = gaps + np.square(_uncovered(firing.strongest)).sum(axis=-1)
        return losses, squares, gaps

    def descent(
        self,
        params: Floats,
        lines: Floats,
        noise: Floats,
        x: Floats,
        y: Floats,
        firing: Firing,
        outputs: Floats,
        *,
        cover: bool = True,
    ) -> tuple[Floats, Floats]:
        """Minus half the gradient of some rows' loss and coverage in the parameters; and their residuals."""
        network = self.network
        residuals = (y - self.expected(outputs)) / noise[:, None]
        weighted = (residuals[:, None] * network.basis(x)).reshape(-1, x.shape[1])
        answers = lines.transpose(1, 0, 2).reshape(lines.shape[1], -1) @ weighted
        by_rule = network.by_rule(answers, firing.shares, np.add.reduce(residuals * outputs))
        if cover and not covers(firing):
            weak, rules, gaps, slopes = weak_rows(firing)
            by_rule[rules, weak] += gaps * slopes
        return network.gradient(params, x, by_rule), residuals

    def downhill(self, fit: Fit) -> Floats:
        """Minus half the gradient of the objective in θ."""
        total = np.zeros(len(fit.params))
        for block in self.answered(fit.params, fit.lines):
            total += self.descent(fit.params, fit.lines, fit.prior.noise, *block)[0]
        return self.coding.pull_back(total, fit.params) - fit.prior.stiffness * (fit.theta - self.anchor)
