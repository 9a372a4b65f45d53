"""The best lines for a layout, and a score that compares layouts of different sizes."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Bools, Floats
from anfis_studio.learn.auto.readable import equations
from anfis_studio.learn.auto.readable.layout import Layout
from anfis_studio.learn.auto.readable.shrinkage import LEAST_NOISE, Shrinkage
from anfis_studio.learn.auto.readable.task import Task
from anfis_studio.learn.objective.algebra import factorise

WIDENING = 4.0  # the cost of a transition that is e times narrower, in units of the noise
ABRUPT = 0.03  # the share of the squared error that a step must save over a wide transition
# Leaving one row out does not undo the search's own choices, so these are charged on top.
PRICE = 2.0  # per effective parameter
SPLIT = 6.0  # per rule
TAUGHT_SPLIT = 6.0  # per rule, where a teacher's labels leave no noise to follow
WORTH = 5.0  # how many times as much a teacher's rows count in all as the real ones
SCARCITY = 2.5  # per row that a rule has too few
ENOUGH_ROWS = 10
_DROPPED = 1e30  # the penalty that holds a dropped slope at zero


class LayoutFit:
    """A layout with its best lines, (outputs, rules, coefficients). Only ``kept`` ones may be non-zero."""

    def __init__(
        self,
        task: Task,
        layout: Layout,
        prior: Shrinkage,
        kept: Bools | None = None,
        like: LayoutFit | None = None,
    ) -> None:
        """``like`` is a fit of the same task and layout, whose sums are used again."""
        task.poll()
        self.task, self.layout, self.prior, self.kept = task, layout, prior, kept
        self.firing: tuple[Floats, Floats, Floats] = like.firing if like else layout.fire(task.x)
        self.strengths = self.firing[2]
        self.sums: tuple[Floats, Floats] = (
            like.sums
            if like
            else equations.normal_equations(self.strengths, task.basis, task.y, task.products)
        )
        matrices = prior.added_to(self.sums[0], layout.boxes.departures)
        if kept is not None:
            np.einsum("hii->hi", matrices)[:] += _DROPPED * ~kept.reshape(len(kept), -1)
        self.root = np.array([factorise(matrix).root() for matrix in matrices])  # rootᵀ root is the inverse
        lines = (self.root.mT @ (self.root @ self.sums[1][..., None])).reshape(len(task.y), len(layout), -1)
        self._measure(lines)

    def _measure(self, lines: Floats) -> None:
        task, layout, prior = self.task, self.layout, self.prior
        self.lines = lines if self.kept is None else lines * self.kept
        self.misses = task.y[:, None] - self.lines @ task.basis  # of each rule by itself
        self.weighted_misses = self.misses * self.strengths
        self.residuals = self.weighted_misses.sum(axis=1)
        self.squares = np.vecdot(self.residuals, self.residuals)
        own = np.vecdot(self.weighted_misses, self.misses).sum(axis=1)
        self.losses = self.squares + equations.OWN_ERROR * (own - self.squares)
        apart = (self.lines * (layout.boxes.departures @ self.lines)).sum(axis=1)
        self._parts = np.stack([apart, np.square(self.lines.mean(axis=1))], axis=1)
        totals = (self.losses + (self._parts * prior.ridge).sum(axis=(1, 2))) / prior.noise
        self.abruptness = ABRUPT * task.y.size * task.steps[layout.boxes.columns] / layout.widths
        self.cost = float(totals.sum() + (self.abruptness - WIDENING * np.log(layout.widths)).sum())

    @classmethod
    def first(cls, task: Task, layout: Layout, kept: Bools | None = None) -> LayoutFit:
        """The fit with its regularisation worked out afresh."""
        fit = cls(task, layout, Shrinkage.first(1 if task.pooled else len(task.y), task.variances), kept)
        for _ in range(4):
            fit = fit.settled()
        return fit

    def at(self, layout: Layout) -> LayoutFit:
        """The fit of another layout, under the same regularisation."""
        return self.like(layout, self.kept)

    def like(self, layout: Layout, kept: Bools | None) -> LayoutFit:
        """The same, with another choice of coefficients."""
        return LayoutFit(self.task, layout, self.prior, kept)

    def keeping(self, kept: Bools) -> LayoutFit:
        """The fit with only those coefficients."""
        return LayoutFit(self.task, self.layout, self.prior, kept, self)

    def settled(self) -> LayoutFit:
        """The same terms under the regularisation that they ask for."""
        task, rows = self.task, len(self.task)
        noise = np.maximum(
            self._per_head(self.losses) / np.maximum(rows - self.size, 0.05 * rows), LEAST_NOISE
        )
        if task.real is not None:  # a teacher's labels have no noise to measure
            noise = self.prior.noise
        prior = Shrinkage.asked_for(noise, self.determined, self._per_head(self._parts), task.variances, rows)
        return LayoutFit(task, self.layout, prior, self.kept, self)

    def obeying(self, lines: Floats, matrices: Floats) -> Floats:
        """Lines that were solved on other rows, with those ``matrices``, under this fit's constraints."""
        return lines

    def resistance(self) -> Floats | float:
        """What constraints on the lines add to minus half the cost's gradient in the knots."""
        return 0.0

    def design(self) -> Floats:
        """(rules x coefficients, rows): Aᵀ."""
        return (self.strengths[:, None] * self.task.basis).reshape(-1, len(self.task))

    @cached_property
    def determined(self) -> Floats:
        """(heads, 2, coefficients): how many departures and common values the data, not λ, decides."""
        rules = len(self.layout)
        root = self.root.reshape(*self.root.shape[:2], rules, -1).transpose(0, 3, 1, 2).copy()
        covariances = root.mT @ root
        apart = (covariances * self.layout.boxes.departures).sum(axis=(2, 3))
        undecided = self.prior.ridge * np.stack([apart, covariances.mean(axis=(2, 3))], axis=1)
        free = np.full(apart.shape, rules) if self.kept is None else self.kept.sum(axis=1)
        return np.maximum(np.stack([np.maximum(free - 1, 0), np.minimum(free, 1)], axis=1) - undecided, 0)

    @cached_property
    def size(self) -> Floats:
        """(heads,): the effective number of parameters that each output is fitted with."""
        low, high, least = self.task.limits[self.layout.boxes.columns].T
        movable = np.count_nonzero(high - low > 1.01 * least)
        return np.asarray(self.determined.sum(axis=(1, 2)) + movable / len(self.task.y))

    @cached_property
    def left_out(self) -> Floats:
        """(outputs,): the mean squared error on a row that is left out, with the terms as they are."""
        whitened = self.root @ self.design()
        leverages = np.einsum("hmn,hmn->hn", whitened, whitened)
        return np.asarray(np.square(self.residuals / np.maximum(1 - leverages, 0.05)).mean(axis=1))

    @cached_property
    def score(self) -> float:
        """Lower is better. A sample pays less for size, since the other rows will support it."""
        if self.task.real is not None:
            return self.cost + WORTH * (TAUGHT_SPLIT * len(self.layout) + self._scarcity)
        rows, size = len(self.task), np.minimum(self.size, len(self.task) - 0.5)
        errors = rows * np.log(self._per_head(self.left_out) + LEAST_NOISE)
        prices = self.task.share * PRICE * size * rows / (rows - size)
        return float(len(self.task.y) * (errors + prices).mean() + SPLIT * len(self.layout) + self._scarcity)

    @property
    def rank(self) -> float:
        """A quicker score, for fits of one size under the same regularisation: Mallows's Cp."""
        if self.task.real is not None or not self.task.has_slopes:  # then the score is quick too
            return self.score
        return float(self.cost + 2 * len(self.task.y) * self.size.mean() + self._scarcity)

    @property
    def _scarcity(self) -> float:
        """The charge for rules that are the strongest on too few real rows for a reader to check them."""
        rows = len(self.task.real or self.task)
        led = np.bincount(self.strengths[:, :rows].argmax(axis=0), minlength=len(self.layout))
        return float(SCARCITY * np.maximum(min(ENOUGH_ROWS, rows / 12) - led, 0).sum())

    def _per_head(self, values: Floats) -> Floats:
        return values.mean(axis=0, keepdims=True) if self.task.pooled else values
