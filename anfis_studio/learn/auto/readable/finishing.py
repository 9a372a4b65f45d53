"""From a layout found on a sample to a draft that is solved on all the rows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.fis.checks.violations import is_constrained
from anfis_studio.fis.system import System
from anfis_studio.learn.auto.rare_classes import weighting_note
from anfis_studio.learn.auto.readable import solving
from anfis_studio.learn.auto.readable.classes import Classes
from anfis_studio.learn.auto.readable.draft import Draft
from anfis_studio.learn.auto.readable.fitting import LayoutFit
from anfis_studio.learn.auto.readable.layout import Layout
from anfis_studio.learn.auto.readable.scores import class_shrinkage
from anfis_studio.learn.auto.readable.shrinkage import Shrinkage
from anfis_studio.learn.auto.readable.task import Task
from anfis_studio.learn.auto.replicates import independent
from anfis_studio.learn.constraints.demands import Demands
from anfis_studio.learn.constraints.obeying_fit import ObeyingFit
from anfis_studio.learn.objective.algebra import Poll
from anfis_studio.learn.objective.rows import SOLVING_ROWS, Rows

SEARCH_ROWS = 3000
TUNING_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class FinishedDraft:
    """A finished draft, and how many values it took from the data, per output."""

    draft: Draft
    size: float
    notes: tuple[str, ...] = ()


class Finisher:
    """Gives a layout its final lines. ``given`` are the training rows, on the inputs in ``columns``."""

    def __init__(self, template: System, columns: Indices, given: Rows, rows: Rows, poll: Poll) -> None:
        """``rows`` are the same with replicates merged."""
        self.given, self.rows, self.poll = given, rows, poll
        self._template, self._columns = template, columns

    @classmethod
    def of(cls, start: Draft, poll: Poll) -> Finisher:
        """For variants of an existing system."""
        return cls(start.template, start.columns, start.rows, independent(start.rows), poll)

    def fit_of(self, start: Draft, most: int, rng: np.random.Generator) -> LayoutFit:
        """An existing system's terms and choice of slopes, fitted to about that many rows."""
        kept = None if self.rows.classify else start.kept
        return self.constrained(LayoutFit.first(self.task(most, rng)[0], start.layout, kept))

    def constrained(self, fit: LayoutFit) -> LayoutFit:
        """The fit under the template's constraints, which every fit made from it then obeys too."""
        if not is_constrained(self._template):
            return fit
        return ObeyingFit(fit, Demands.of(self._template, self.rows.scaling).on_columns(self._columns))

    def prior_of(self, fit: LayoutFit) -> Shrinkage:
        """The penalty for a refit. It sees replicates one by one, so the penalty grows with them."""
        prior = class_shrinkage(self.rows.x) if self.rows.classify else fit.prior
        return replace(prior, ridge=prior.ridge * len(self.given) / len(self.rows))

    def draft(
        self,
        layout: Layout,
        lines: Floats,
        prior: Shrinkage,
        rows: Rows | None = None,
        *,
        in_place: bool = False,
    ) -> Draft:
        """With its error measured on ``rows``, or else on all the training rows."""
        return Draft(
            self._template,
            self._columns,
            layout,
            lines,
            prior,
            self.given if rows is None else rows,
            in_place,
        )

    def task(self, most: int, rng: np.random.Generator) -> tuple[Task, Rows]:
        """On a sample of about that many rows, and that sample."""
        sample = self.rows.sample(most, rng)
        return Task.of(sample, self.poll, len(sample) / len(self.rows)), sample

    def quantities(self, fit: LayoutFit) -> FinishedDraft:
        """The fit's terms and choice of slopes, solved on all the rows, or on a large sample of very many."""
        layout, lines, prior = fit.layout, fit.lines, fit.prior
        if len(fit.task) < len(self.rows):
            rows = self.rows.sample(SOLVING_ROWS, np.random.default_rng(0))
            equations = solving.penalised_equations(
                layout.strengths, rows, prior, layout.boxes.departures, self.poll
            )
            lines = solving.solved(
                *equations, np.ones(lines.shape, bool) if fit.kept is None else fit.kept, lines
            )
            lines = fit.obeying(lines, equations[0])
        return FinishedDraft(self.draft(layout, lines, self.prior_of(fit)), float(fit.size.mean()))

    def classes(self, layout: Layout, kept: Bools, start: Floats) -> FinishedDraft:
        """The class scores for these terms and slopes."""
        solver = Classes(*solving.class_sample(self.rows), self.poll)
        fit = solver.fit(layout, kept, start)
        lines, offsets = fit.lines.copy(), solving.offsets_for(fit.lines, layout.strengths, self.given)
        lines[..., -1] += offsets[:, None]
        notes = (weighting_note(offsets, self._template.output_names),) if offsets.any() else ()
        return FinishedDraft(self.draft(layout, lines, solver.prior), fit.size, notes)
