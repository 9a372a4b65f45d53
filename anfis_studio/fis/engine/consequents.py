"""The last layers: from firing strengths, (rules, rows), to one crisp output.

One row may also come without its axis, as (rules,), for NumPy is quicker on vectors and plain numbers.
"""

from __future__ import annotations

import numpy as np

from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.fis.operators import AGGREGATIONS, DEFUZZIFIERS, IMPLICATIONS, tie_tolerance
from anfis_studio.fis.plan import Plan


class SugenoOutput:
    """A weighted average, or sum, of the rules' lines."""

    def __init__(self, plan: Plan, output: int) -> None:
        system = plan.definition
        self.coefficients = plan.lines(output)
        self.voters = np.ones(len(system.rules), dtype=bool)  # as in MATLAB, even rules that omit the output
        self.scale_free = system.defuzzification == "wtaver"
        self._sloped = bool(self.coefficients[:, :-1].any())
        used = self.coefficients.T if self._sloped else self.coefficients.T[-1:]
        self.summands = np.vstack([used, self.voters])  # what is summed over the rules, by their strengths
        self.width = len(self.summands)

    def crisp(self, strengths: Floats, columns: Floats) -> tuple[Floats, Floats]:
        """The output per row, and the evidence for it, which is 0 where nothing fired."""
        return self.from_sums(self.summands.dot(strengths), columns)

    def from_sums(self, sums: Floats, columns: Floats) -> tuple[Floats, Floats]:
        """The same, given the sums of the ``summands``."""
        if self._sloped:
            sums[:-2] *= columns
        total = np.add.reduce(sums[:-1])
        return (total / sums[-1] if self.scale_free else total), sums[-1]

    def rule_outputs(self, columns: Floats) -> Floats:
        """(rules, rows): each rule's own answer."""
        return self.coefficients[:, :-1] @ columns + self.coefficients[:, -1:]


def _members(mask: Bools) -> tuple[Indices, Bools]:
    """For each column of ``mask``, the rows that are set, padded to one length; and which are real."""
    depth = max(int(mask.sum(axis=0).max(initial=0)), 1)
    rows = np.argsort(~mask, axis=0, kind="stable")[:depth]
    return rows, np.take_along_axis(mask, rows, axis=0)


class MamdaniOutput:
    """Implication, aggregation and defuzzification on the output's sample points.

    Only the few sets that are not zero at a sample point are stacked there, and under ``max`` the rules
    that share a set first collapse into their strongest.
    """

    scale_free = True

    def __init__(self, plan: Plan, output: int, lower: bool = False) -> None:
        system = plan.definition
        self.grid = plan.grid(output)
        self._sets, self._set_of_rule = plan.sets(output, lower)
        self.voters = self._sets.max(axis=1)[self._set_of_rule] > 0
        self._imply = IMPLICATIONS[system.implication]
        self._aggregate = AGGREGATIONS[system.aggregation]
        self._defuzzify = DEFUZZIFIERS[system.defuzzification]
        self._tolerance = tie_tolerance(system.aggregation, system.defuzzification)
        self._sharing: Indices | None = None
        sets = self._sets[self._set_of_rule]
        if system.aggregation == "max":
            rules, real = _members(self._set_of_rule[:, None] == np.arange(len(self._sets)))
            self._sharing, sets = np.where(real, rules, rules[:1]), self._sets
            self._by_set = rules.T[real.T]
            self._set_starts = self._set_of_rule[self._by_set].searchsorted(np.arange(len(sets)))
        self._stack, _ = _members(sets > 0)
        self._heights = np.take_along_axis(sets, self._stack, axis=0)
        self._ones = np.ones(len(self.grid))
        self.width = max(self._stack.size, 0 if self._sharing is None else self._sharing.size)

    def aggregate(self, strengths: Floats) -> Floats:
        """(points, rows): the output's fuzzy set. Points that tie for the peak are made equal to it."""
        if strengths.ndim == 1:
            if self._sharing is not None:
                strengths = np.maximum.reduceat(strengths[self._by_set], self._set_starts)
            stacked, heights = strengths[self._stack], self._heights
        else:
            if self._sharing is not None:
                strengths = np.maximum.reduce(strengths.take(self._sharing, axis=0))
            stacked, heights = strengths.take(self._stack, axis=0), self._heights[:, :, None]
        aggregate = self._aggregate(self._imply(stacked, heights, out=stacked))
        if not self._tolerance:
            return aggregate
        peak = aggregate.max(axis=0)
        return np.where(aggregate >= peak * (1 - self._tolerance), peak, aggregate)

    def crisp(self, strengths: Floats, columns: Floats) -> tuple[Floats, Floats]:
        """The output per row, and the evidence for it, which is 0 where nothing fired."""
        aggregate = self.aggregate(strengths)
        area = self._ones.dot(aggregate)
        return self._defuzzify(self.grid, aggregate, area), area

    def implied(self, strengths: Floats) -> Floats:
        """(rules, points): each rule's set after implication, for one row's strengths."""
        return self._imply(strengths[:, None], self._sets[self._set_of_rule])


OUTPUTS: dict[str, type[SugenoOutput | MamdaniOutput]] = {"sugeno": SugenoOutput, "mamdani": MamdaniOutput}
