"""Where the rules lie: transitions that partition each input, and a run of terms per rule and input.

A transition is a smooth ramp g from 0 to 1 between two neighbouring terms. Those of one input do not
overlap, so a run of terms has the value gᵢ(1 - gⱼ), and the rules' strengths sum to one everywhere.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.learn.auto.readable import shrinkage


def progress(values: Floats, knots: Floats) -> Floats:
    """How far along each ramp its values are, from 0 to 1. ``knots`` is (ramps, 2)."""
    along = (values - knots[:, :1]) * (1 / (knots[:, 1:] - knots[:, :1]))
    return np.minimum(np.maximum(along, 0, out=along), 1, out=along)


def s_curve(along: Floats) -> Floats:
    """MATLAB's ``smf``, from 0 to 1."""
    centred = 2 * along - 1
    return 0.5 + centred * (1 - 0.5 * np.abs(centred))


@dataclass(frozen=True, eq=False)
class Boxes:
    """The rules' conditions. Transition k of an input lies between its terms k and k + 1."""

    counts: Indices  # (inputs,): how many transitions each has
    first: Indices  # (rules, inputs): the first term of each run
    last: Indices

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def columns(self) -> Indices:
        """The input of each transition."""
        return np.arange(len(self.counts)).repeat(self.counts)

    @cached_property
    def places(self) -> Indices:
        """Each transition's number within its input."""
        return np.arange(len(self.columns)) - (self.counts.cumsum() - self.counts)[self.columns]

    @cached_property
    def bounds(self) -> Floats:
        """(2 x transitions, rules): 1 where a rule begins at a transition; then, where it ends at one."""
        begins = self.first.T[self.columns] == self.places[:, None] + 1
        return np.vstack([begins, self.last.T[self.columns] == self.places[:, None]]).astype(float)

    @cached_property
    def factors(self) -> Indices:
        """(depth, rules): each rule's rows of ``bounds``, padded with the row after the last."""
        size = len(self.bounds)
        rows = np.vstack([np.where(self.bounds, np.arange(size)[:, None], size), np.full(len(self), size)])
        return np.sort(rows, axis=0)[: max(int(self.bounds.sum(axis=0).max()), 1)]

    @cached_property
    def sides(self) -> Floats:
        """(rules, transitions): 1 for a rule above a transition, -1 below it, 0 on both sides."""
        above = self.first[:, self.columns] > self.places
        return above.astype(float) - (self.last[:, self.columns] <= self.places)

    @cached_property
    def departures(self) -> Floats:
        """See ``shrinkage.departures``."""
        return shrinkage.departures(self.sides)

    @cached_property
    def mentions(self) -> Indices:
        """(rules, inputs): 1 where a rule has a condition."""
        return ((self.first > 0) | (self.last < self.counts)).astype(np.intp)

    def neighbours(self) -> list[tuple[int, int]]:
        """The pairs of rules that together make one rule."""
        differ = (self.first[:, None] != self.first) | (self.last[:, None] != self.last)
        touch = (self.last[:, None] + 1 == self.first).any(axis=2)
        return [(int(low), int(high)) for low, high in np.argwhere(touch & (differ.sum(axis=2) == 1))]


@dataclass(frozen=True, eq=False)
class Layout:
    """The conditions, and where each transition begins and ends."""

    boxes: Boxes
    knots: Floats  # (transitions, 2), by input and then ascending

    @classmethod
    def whole(cls, inputs: int) -> Layout:
        """One rule that holds everywhere."""
        zeros = np.zeros((1, inputs), dtype=np.intp)
        return cls(Boxes(zeros[0], zeros, zeros), np.empty((0, 2)))

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def widths(self) -> Floats:
        """Of the transitions."""
        return self.knots[:, 1] - self.knots[:, 0]

    def fire(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """For (inputs, rows): the progress along each ramp; the rows g, 1 - g and 1; and the strengths."""
        along, count = progress(x[self.boxes.columns], self.knots), len(self.knots)
        values = np.ones((2 * count + 1, x.shape[1]))
        values[:count] = s_curve(along)
        values[count:-1] -= values[:count]
        strengths = values[self.boxes.factors[0]]
        for factor in self.boxes.factors[1:]:
            strengths *= values[factor]
        return along, values, strengths

    def strengths(self, x: Floats) -> Floats:
        """(rules, rows)."""
        return self.fire(x)[2]

    def outputs(self, lines: Floats, x: Floats) -> Floats:
        """(outputs, rows) under these lines, for scaled inputs and a last row of ones."""
        return np.asarray(((lines @ x) * self.strengths(x[:-1])).sum(axis=1))

    def with_transition(self, column: int, place: int, knots: Floats) -> Layout:
        """With a new transition that divides term ``place``. Its neighbours give way."""
        boxes, here = self.boxes, np.arange(len(self.boxes.counts)) == column
        at = int(boxes.counts[:column].sum()) + place
        moved = np.concatenate([self.knots[:at], knots[None], self.knots[at:]])
        if place > 0:
            moved[at - 1, 1] = min(moved[at - 1, 1], knots[0])
        if place < boxes.counts[column]:
            moved[at + 1, 0] = max(moved[at + 1, 0], knots[1])
        first, last = (
            boxes.first + (here & (boxes.first > place)),
            boxes.last + (here & (boxes.last >= place)),
        )
        return Layout(Boxes(boxes.counts + here, first, last), moved)

    def split(self, rule: int, column: int, place: int) -> Layout:
        """With a rule divided at a transition. Its upper part becomes the last rule."""
        order = [*range(len(self)), rule]
        first, last = self.boxes.first[order], self.boxes.last[order]
        last[rule, column], first[-1, column] = place, place + 1
        return replace(self, boxes=Boxes(self.boxes.counts, first, last))

    def merged(self, low: int, high: int) -> Layout:
        """With two neighbours as one rule, in the place of ``low``."""
        last, kept = self.boxes.last.copy(), np.arange(len(self)) != high
        last[low] = last[high]
        return replace(self, boxes=Boxes(self.boxes.counts, self.boxes.first[kept], last[kept])).tidied()

    def without_term(self, column: int, term: int) -> tuple[Layout, Indices]:
        """With a term's neighbours closing over it; and the rules that remain, which name other terms too."""
        boxes, here = self.boxes, np.arange(len(self.boxes.counts)) == column
        rules = ((boxes.first[:, column] != term) | (boxes.last[:, column] != term)).nonzero()[0]
        at, knots = int(boxes.counts[:column].sum()) + max(term - 1, 0), self.knots.copy()
        if 0 < term < boxes.counts[column]:
            knots[at + 1, 0] = knots[at, 0]
        first, last = boxes.first - (here & (boxes.first > term)), boxes.last - (here & (boxes.last >= term))
        smaller = Boxes(boxes.counts - here, first[rules], last[rules])
        return Layout(smaller, np.delete(knots, at, axis=0)).tidied(), rules

    def tidied(self) -> Layout:
        """Without the transitions at which no rule begins or ends."""
        boxes = self.boxes
        used = boxes.bounds.reshape(2, len(self.knots), len(self)).any(axis=(0, 2))
        if used.all():
            return self
        counts, first, last = boxes.counts.copy(), boxes.first.copy(), boxes.last.copy()
        for column, place in zip(boxes.columns[~used][::-1], boxes.places[~used][::-1], strict=True):
            counts[column] -= 1
            first[:, column] -= first[:, column] > place
            last[:, column] -= last[:, column] > place
        return Layout(Boxes(counts, first, last), self.knots[used])
