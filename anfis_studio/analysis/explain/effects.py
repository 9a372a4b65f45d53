"""What each input does to the answers over the data, alone and in pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from anfis_studio.analysis.explain.subject import Factor, Subject
from anfis_studio.analysis.importance import affordable_rows
from anfis_studio.core.arrays import Floats

Advance = Callable[[float], object]  # told the share that is done; it may raise to stop the work

BAND = (10, 90)  # percentiles
_STEPS, _ROWS_A_STEP, _MOST_ROWS = 24, 8, 2000
_LEADING = 9  # inputs, which get more rows than the rest if not all can have them
_PAIR_ROWS, _FEWEST_FAMILIAR = 1000, 50


@dataclass(frozen=True, eq=False)
class Effect:
    """How the answers change as one input moves from ``reference``. Each change is (values, outputs)."""

    factor: Factor
    values: Floats  # of the input; for a category, its labels' places
    reference: float  # the median, or the commonest category
    mean: Floats
    low: Floats  # with the slopes of the rows at each percentile of BAND
    high: Floats


def _changes(subject: Subject, rows: Floats, at: int, start: Floats | float, end: Floats | float) -> Floats:
    """(rows, outputs): what moving one input from ``start`` to ``end`` does."""
    before, after = rows.copy(), rows.copy()
    before[:, at], after[:, at] = start, end
    return subject.infer(after).outputs - subject.infer(before).outputs


def _summary(changes: Floats) -> Floats:
    """(3, outputs): the mean and the band's ends, over the rows that have an answer."""
    known = changes[np.isfinite(changes).all(axis=1)]
    if not len(known):
        return np.zeros((3, changes.shape[1]))
    return np.vstack([known.mean(axis=0), np.percentile(known, BAND, axis=0)])


def _accumulated(subject: Subject, rows: Floats, at: int) -> Effect:
    """Accumulated local effects (Apley and Zhu, 2020): each row moves only across its own step."""
    column, steps = rows[:, at], int(np.clip(len(rows) // _ROWS_A_STEP, 2, _STEPS)) // 2 * 2
    edges = np.unique(np.quantile(column, np.linspace(0, 1, steps + 1), method="lower"))
    # A long tail is cut at even distances too, or its one step would be drawn as a straight line.
    even = np.sort(column).searchsorted(np.linspace(edges[0], edges[-1], steps // 2)[:-1])
    edges = np.union1d(edges, np.sort(column)[even])
    middle = int(edges.searchsorted(np.quantile(column, 0.5, method="lower")))
    curves = np.zeros((len(edges), 3, len(subject.outputs)))
    if len(edges) > 1:
        # A row on an edge counts on both sides of it, which matters for an input with few levels.
        step, member = ((edges[:-1, None] <= column) & (column <= edges[1:, None])).nonzero()
        changes = _changes(subject, rows[member], at, edges[step], edges[step + 1])
        curves[1:] = np.cumsum([_summary(changes[step == each]) for each in range(len(edges) - 1)], axis=0)
    mean, first, second = (curves - curves[middle]).swapaxes(0, 1)
    low, high = np.minimum(first, second), np.maximum(first, second)
    return Effect(subject.factors[at], edges, float(edges[middle]), mean, low, high)


def _contrasts(subject: Subject, rows: Floats, at: int) -> Effect:
    """Each category against the commonest, over the rows that have either."""
    column, codes = rows[:, at], np.arange(len(subject.factors[at].labels), dtype=float)
    usual = float(np.bincount(column.astype(np.intp)).argmax())
    found = [_summary(_changes(subject, rows[np.isin(column, (usual, c))], at, usual, c)) for c in codes]
    return Effect(subject.factors[at], codes, usual, *np.swapaxes(found, 0, 1))


def effects(subject: Subject, order: Sequence[int], advance: Advance = float) -> dict[str, Effect]:
    """The effects of those factors, which are given from the most important down."""
    found = {}
    for place, at in enumerate(order):
        advance(place / len(order))
        passes, factor = 2 * (_LEADING if place < _LEADING else len(order)), subject.factors[at]
        rows = subject.sample[: affordable_rows(subject.model.system, passes, _MOST_ROWS)]
        found[factor.name] = (_contrasts if factor.labels else _accumulated)(subject, rows, at)
    return found


def interactions(
    subject: Subject, among: Sequence[int], advance: Advance = float
) -> dict[tuple[str, str], Floats]:
    """For each pair of those factors, the part of each answer that neither explains without the other.

    It is half the root mean square of the second difference between two rows, counted where all four corners
    are like the training rows if enough are.
    """
    rng, pairs, found = np.random.default_rng(0), list(combinations(among, 2)), {}
    count = affordable_rows(subject.model.system, 1 + len(among) + len(pairs), _PAIR_ROWS)
    rows, others = (subject.sample[rng.integers(len(subject.sample), size=count)] for _ in range(2))

    def corner(*moved: int) -> tuple[Floats, Floats]:
        mixed = rows.copy()
        mixed[:, moved] = others[:, moved]
        inference = subject.infer(mixed)
        return inference.outputs, inference.unfamiliar.astype(float)

    plain, singles = corner(), {at: corner(at) for at in among}
    for done, (first, second) in enumerate(pairs):
        advance(done / len(pairs))
        answers, marks = zip(plain, corner(first, second), singles[first], singles[second], strict=True)
        twist = answers[0] + answers[1] - answers[2] - answers[3]
        known = np.isfinite(twist).all(axis=1)
        familiar = known & ~np.any(marks, axis=0)
        counted = twist[familiar if familiar.sum() >= _FEWEST_FAMILIAR else known]
        size = np.sqrt(np.square(counted).sum(axis=0) / max(len(counted), 1)) / 2
        rounding = 1e-9 * np.nanmax(np.abs(plain[0]), axis=0)
        found[subject.factors[first].name, subject.factors[second].name] = np.where(size > rounding, size, 0)
    return found
