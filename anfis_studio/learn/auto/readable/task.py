"""The rows that rules are sought for, and what the search needs to know of them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.learn.auto.readable import equations
from anfis_studio.learn.objective.algebra import Poll, carry_on
from anfis_studio.learn.objective.rows import Rows

_NARROWEST = 0.04  # a transition's least width, as a share of the middle half of an input's values


@dataclass(frozen=True, eq=False)
class Task:
    """Scaled rows, as (columns, rows)."""

    x: Floats  # the inputs that conditions may use
    basis: Floats  # the inputs that lines may use, and a last row of ones
    y: Floats
    pooled: bool = False  # whether the outputs share one noise level and one regularisation
    share: float = 1.0  # of all the training rows
    poll: Poll = carry_on
    real: Task | None = None  # if a teacher gave the labels: its first rows, with their real targets

    def __len__(self) -> int:
        return self.x.shape[1]

    @classmethod
    def of(cls, rows: Rows, poll: Poll = carry_on, share: float = 1.0) -> Task:
        """Lines for quantities. For classes, constants: then the conditions alone must part the classes."""
        if not rows.classify:
            return cls(rows.x[:-1], rows.x, rows.y, False, share, poll)
        present = rows.y[rows.y.any(axis=1)]
        y = present[:1] if len(present) == 2 else present
        # Standardised, a rare class counts as much as a common one.
        y = (y - y.mean(axis=1, keepdims=True)) / np.maximum(y.std(axis=1, keepdims=True), 1e-6)
        return cls(rows.x[:-1], rows.x[-1:], y, True, share, poll)

    def taught(self, basis: Floats, labels: Floats) -> Task:
        """With a teacher's labels, for its own rows and then for synthetic ones."""
        return replace(self, x=basis[:-1], basis=basis, y=labels, real=self)

    @property
    def has_slopes(self) -> bool:
        """Whether the rules conclude lines, and not constants."""
        return len(self.basis) > 1

    @cached_property
    def products(self) -> Floats:
        """See ``equations.products``."""
        return equations.products(self.basis)

    @cached_property
    def variances(self) -> Floats:
        """Of the basis. The penalties are in proportion, so that a skewed input is treated like any other."""
        return variances(self.basis)

    @cached_property
    def limits(self) -> Floats:
        """(inputs, 3): each one's lowest and highest value, and the least width of a transition.

        A transition narrower than the gaps between an input's levels would be placed by no data. The levels
        of a skewed input lie close where its rows are, so it is the smaller gaps that count.
        """
        if self.real is not None:
            return self.real.limits
        limits = []
        for levels, step in zip(self._levels, self.steps, strict=True):
            gap = np.quantile(np.diff(levels), 0.25) if len(levels) > 1 else 1.0
            limits.append((levels[0], levels[-1], max(gap, step, 1e-7)))
        return np.array(limits).reshape(-1, 3)

    @cached_property
    def steps(self) -> Floats:
        """(inputs,): the width of a transition that is as good as a step."""
        if self.real is not None:
            return self.real.steps
        of_levels = np.array([each[3 * len(each) // 4] - each[len(each) // 4] for each in self._levels])
        of_rows = np.subtract(*np.quantile(self.x, (0.75, 0.25), axis=1))
        return np.asarray(_NARROWEST * np.clip(of_rows, of_levels / 4, of_levels))

    @cached_property
    def _levels(self) -> list[Floats]:
        return [np.unique(column) for column in self.x]


def variances(basis: Floats) -> Floats:
    """Of each input, kept away from zero; and 1 for the constant."""
    return np.append(np.maximum(basis[:-1].var(axis=1), 1e-3), 1.0)


def on_columns(rows: Rows, columns: Indices) -> Rows:
    """The rows with only those inputs. Their scaling still describes all of them."""
    return rows if len(columns) == len(rows.x) - 1 else replace(rows, x=rows.x[[*columns, -1]])
