"""What a model has learned, over a set of rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from anfis_studio.analysis.explain.effects import Advance, Effect, effects, interactions
from anfis_studio.analysis.explain.one_row import RowExplanation, explain_row
from anfis_studio.analysis.explain.subject import Subject
from anfis_studio.analysis.importance import affordable_rows, permutation_importance
from anfis_studio.core.arrays import Floats
from anfis_studio.core.names import shortened
from anfis_studio.core.text import aligned, number

_PAIRED = 8  # of the most important inputs
_PAIRS_LISTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Each input's share of ``importance``, largest first; its ``effects``; and pairs' ``interactions``."""

    subject: Subject
    importance: dict[str, float]
    effects: dict[str, Effect]
    interactions: dict[tuple[str, str], Floats]  # a size per output, in its units

    def __repr__(self) -> str:
        parts = [f"Over {self.subject.origin}:", aligned(self.table())]
        for output, label in enumerate(self.subject.answer_labels):
            pairs = list(self.strongest_pairs(output).items())[:_PAIRS_LISTED]
            rows = [["Interaction", f"Size, in {label}"], *([pair, number(size, 3)] for pair, size in pairs)]
            parts += [aligned(rows)] if pairs else []
        return "\n\n".join(parts)

    def table(self) -> list[list[str]]:
        """Each input's importance and how far it moves each answer, the heading first."""
        rows = [["Input", "Importance", *(f"Moves {label} by" for label in self.subject.answer_labels)]]
        for name, share in self.importance.items():
            spans = np.ptp(self.effects[name].mean, axis=0)
            rows.append([name, f"{100 * share:.1f} %", *(number(span, 3) for span in spans)])
        return rows

    def strongest_pairs(self, output: int = 0) -> dict[str, float]:
        """The pairs that interact at all, with their sizes, the largest first."""
        short = shortened(list(self.importance))
        sizes = {
            f"{short[a]} and {short[b]}": float(size[output]) for (a, b), size in self.interactions.items()
        }
        return {pair: size for pair, size in sorted(sizes.items(), key=lambda item: -item[1]) if size > 0}

    def row(self, values: Mapping[str, float | str] | None = None) -> RowExplanation:
        """Why the answer for these inputs is what it is. Any not given are those of a typical row."""
        return explain_row(self.subject, self.subject.row(dict(values) if values is not None else {}))


def explanation_of(subject: Subject, advance: Advance = float, *, with_effects: bool = True) -> Explanation:
    """Work it all out. Without targets, importance is measured against the model's own answers."""
    rows, targets, system = subject.rows, subject.targets, subject.model.system
    if targets is None:
        rows = subject.sample[: affordable_rows(system, 4, len(subject.sample))]
        targets = subject.infer(rows).outputs
    spreads = np.ones(targets.shape[1]) if subject.recipe.classes else targets.std(axis=0)
    shares = permutation_importance(subject, system, rows, targets, spreads, lambda done: advance(done / 3))
    order = np.argsort(-shares, kind="stable").tolist()
    return Explanation(
        subject,
        {subject.factors[at].name: float(shares[at]) for at in order},
        effects(subject, order if with_effects else (), lambda done: advance((1 + done) / 3)),
        interactions(subject, order[:_PAIRED], lambda done: advance((2 + done) / 3)),
    )
