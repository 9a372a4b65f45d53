"""The search: random steps from many real rows, then differential evolution, over legal values only."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from anfis_studio.analysis.explain.effects import Advance
from anfis_studio.analysis.explain.subject import Subject
from anfis_studio.analysis.seek.question import Comparison, Question, answer_names, input_values, spans
from anfis_studio.analysis.seek.region import Region
from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.expressions import Expression, compute, names_in
from anfis_studio.data.prepare.formulas import source_columns

TOLERANCE = 2e-3  # of an equation, as a share of the standard deviation of what it is about
_POPULATION, _GENERATIONS = 80, 50
_ROUNDS = ((1000, 36), (300, 70), (100, 80))  # how many starts are kept, and the steps that each then takes
_SLACKS = (0.1, 0.02, TOLERANCE)  # an equation is a thin target, so it is tightened in stages
_CURVE_POINTS = 9
_PROBE_VALUES = 2_000_000  # held at once while slopes are measured
_BRIEF = 0.3  # of a full search
# A cost's tens say what is wrong with a row, and its remainder by how much.
_MISSES, _OFF_DATA, _UNTIED, _UNDEFINED = 10, 20, 30, 40


class GoalSearch:
    """One question's search. Ties come first, then staying on the data, then targets, then the objective."""

    def __init__(self, subject: Subject, question: Question, advance: Advance) -> None:
        self.subject, self.question, self._advance = subject, question, advance
        self._outputs, self._done = answer_names(subject), 0
        calls = len(_SLACKS) * _GENERATIONS + sum(steps for _, steps in _ROUNDS)
        self._planned = calls * (2 + _CURVE_POINTS * _BRIEF if len(question.objectives) > 1 else 1)
        low, high = question.low, question.high
        self._free = low < high
        whole = (subject.rows == subject.rows.round()).all(axis=0)
        self._whole = whole & (np.ceil(low) <= high) & self._free
        self._low = np.where(self._whole, np.ceil(low), low)
        self._high = np.where(self._whole, np.floor(high), high)
        self._span = np.maximum(np.ptp(spans(subject), axis=0), 1e-300)
        # Values are rounded before they are judged, so the answer as printed is the one that was tested.
        decimals = 3 - np.floor(np.log10(np.where(self._free, high - low, 1))).astype(int)
        self._decimals = np.where(self._whole, 0, decimals)
        self._decimals[~self._whole] = np.maximum(self._decimals[~self._whole], 1)
        self.region = Region(subject, low, high)
        self._ordinary = self.values(self.region.rows)
        self._spreads: dict[Expression, float] = {}
        self._limit = np.inf
        self._seeds = np.unique(self.legal(self.region.rows), axis=0)

    def values(self, rows: Floats) -> dict[str, Floats]:
        """Everything that a formula may name. An output is NaN where no rule fires."""
        inference = self.subject.infer(rows)
        outputs = np.where(inference.no_rule, np.nan, inference.outputs)
        return input_values(self.subject, rows) | dict(zip(self._outputs, outputs.T, strict=True))

    def spread(self, formula: Expression) -> float:
        """How much a formula varies over the data, which puts unlike quantities on one scale."""
        if formula not in self._spreads:
            values = np.ravel(compute(formula, self._ordinary))
            values = values[np.isfinite(values)]
            self._spreads[formula] = (float(values.std()) if len(values) else 0.0) or 1.0
        return self._spreads[formula]

    def legal(self, rows: Floats) -> Floats:
        """The rows within their bounds, rounded, and moved onto the equations that tie the inputs."""
        numeric = self._free & [not factor.labels for factor in self.subject.factors]
        rows = self._tied(rows.clip(self._low, self._high), numeric)
        rows = np.column_stack(list(map(np.round, rows.T, self._decimals))).clip(self._low, self._high)
        return self._tied(rows, numeric & ~self._whole)

    def _tied(self, rows: Floats, movable: np.ndarray, targets: Sequence[Comparison] = ()) -> Floats:
        """A few Gauss-Newton steps towards the equations among the ties and these targets."""
        equations = [each.excess for each in (*self.question.ties, *targets) if not each.sense]
        if not targets:  # each input that may move costs a probe for every row
            named = source_columns(
                self.subject.formulas, (name for each in equations for name in names_in(each))
            )
            movable = movable & [factor.name in named for factor in self.subject.factors]
        if not equations or not movable.any():
            return rows
        steps = np.vstack([np.zeros(len(movable)), np.diag(self._span)[movable]])
        for _ in range(3):
            probes = (rows[:, None] + 1e-6 * steps).reshape(-1, len(movable))
            values = self.values(probes) if targets else input_values(self.subject, probes)
            gaps = np.column_stack([compute(each, values) / self.spread(each) for each in equations])
            gaps = gaps.reshape(len(rows), len(steps), -1)
            slopes = np.nan_to_num((gaps[:, 1:] - gaps[:, :1]) / 1e-6)
            moves = np.nan_to_num(gaps[:, :1]) @ np.linalg.pinv(slopes, rcond=1e-6)
            rows = (rows - moves[:, 0] @ steps[1:]).clip(self._low, self._high)
        return rows

    def judge(self, rows: Floats) -> Callable[..., Floats]:
        """A function from a formula to its value for each row: the highest that the intervals allow."""
        values, level = self.values(rows), self.question.interval
        ends = () if level is None else self.subject.model.interval(self.subject.encoded(rows), level)

        def highest(formula: Expression, *, cautious: bool = True) -> Floats:
            used = [name for name in names_in(formula) if name in self._outputs and ends and cautious]
            corners = product(*([end[:, self._outputs.index(name)] for end in ends] for name in used))
            found = [compute(formula, values | dict(zip(used, corner, strict=True))) for corner in corners]
            silent = sum(0 * values[name] for name in self._outputs)
            return np.asarray(np.max(found, axis=0) + silent)

        return highest

    def miss(self, judge: Callable[..., Floats], condition: Comparison, slack: float = TOLERANCE) -> Floats:
        """By how many standard deviations each row fails a condition."""
        excess = judge(condition.excess, cautious=bool(condition.sense)) / self.spread(condition.excess)
        return np.maximum(excess - 1e-12 if condition.sense else np.abs(excess) - slack, 0)

    def _distance(self, rows: Floats, judge: Callable[..., Floats]) -> Floats:
        outputs = np.column_stack([judge(name, cautious=False) for name in self._outputs])
        return self.region.distance(rows, outputs)

    def _costs(
        self, rows: Floats, aim: Expression | None, targets: Sequence[Comparison], slack: float = TOLERANCE
    ) -> Floats:
        judge, zero = self.judge(rows), np.zeros(len(rows))
        distance = self._distance(rows, judge)
        untied = sum((self.miss(judge, tie) for tie in self.question.ties), zero)
        missed = sum((self.miss(judge, target, slack) for target in targets), zero)
        # Among equally good rows, the one nearest to the data wins, and then the most ordinary.
        usual = self.subject.rows[self.subject.typical]
        wanted = distance + 0.01 * (np.abs(rows - usual) / self._span).mean(axis=1) + judge(0.0)
        if aim is not None:
            centre = np.nanmean(np.append(compute(aim, self._ordinary), 0))
            wanted = 1e-3 * wanted + (judge(aim) - centre) / self.spread(aim)
        return np.select(
            [np.isnan(untied + missed + wanted), untied > 0, distance > self._limit, missed > 0],
            [
                _UNDEFINED,
                _UNTIED + np.arctan(untied),
                _OFF_DATA + np.arctan(distance),
                _MISSES + np.arctan(missed),
            ],
            np.arctan(wanted),
        )

    def _climbed(self, costs: Callable[[Floats], Floats], effort: float) -> Floats:
        """The data is a scatter of patches, so many starts take random steps before any is given up."""
        rng, rows, real = np.random.default_rng(0), self._seeds, self.region.rows
        cost = costs(rows)
        for count, steps in _ROUNDS:
            kept = cost.argsort(kind="stable")[:count]
            rows, cost = rows[kept], cost[kept]
            for _ in range(round(steps * effort)):
                # The difference of two real rows is a direction in which the data does vary.
                first, second = real[rng.integers(len(real), size=(2, len(rows)))]
                trial = self.legal(rows + (first - second) * 10 ** rng.uniform(-1.5, -0.3, (len(rows), 1)))
                better = (trial_cost := costs(trial)) < cost
                rows[better], cost[better] = trial[better], trial_cost[better]
        return rows[cost.argsort(kind="stable")[:_POPULATION]]

    def _best(self, aim: Expression | None, targets: Sequence[Comparison], effort: float = 1) -> Floats:
        free, margin = self._free, 0.1 * (self._high - self._low) + 0.4 * self._whole
        if not free.any():
            return self._low

        def filled(genes: Floats) -> Floats:
            rows = np.tile(self._low, (len(genes), 1))
            rows[:, free] = genes
            return self.legal(rows)

        def costs(rows: Floats, slack: float = _SLACKS[0]) -> Floats:
            self._done += 1
            self._advance(min(self._done / self._planned, 1))
            return self._costs(rows, aim, targets, slack)

        def of_genes(genes: Any, slack: float) -> Any:
            return costs(filled(genes.T), slack)

        rng, climbed = np.random.default_rng(0), self._climbed(costs, effort)
        rows = np.resize(climbed, (_POPULATION, len(free)))
        # An input on which all the best rows agree could otherwise never move.
        rows[_POPULATION // 2 :] += rng.normal(0, 0.3, rows[_POPULATION // 2 :].shape) * margin
        genes = rows[:, free]
        from scipy.optimize import Bounds, differential_evolution

        bounds = Bounds((self._low - margin)[free], (self._high + margin)[free])  # wider, to land on an end
        for slack in _SLACKS:
            genes = differential_evolution(
                of_genes,
                bounds,
                (slack,),
                "currenttobest1bin",
                maxiter=round(_GENERATIONS * effort),
                tol=0,
                atol=1e-6,
                recombination=0.9,
                rng=rng,
                polish=False,
                init=genes,
                updating="deferred",
                vectorized=True,
            ).population
        rows = np.vstack([filled(genes), climbed, self._seeds])
        best = rows[self._costs(rows, aim, targets).argmin()]
        if any(not target.sense for target in targets):  # hit it exactly, if the inputs can move finely
            others = rows[: min(2 * _POPULATION, _PROBE_VALUES // len(free) ** 2)]
            exact = self._tied(np.vstack([best, others]), free & ~self._whole, targets)
            if (cost := self._costs(exact, aim, targets, 1e-5)).min() < _MISSES:
                best = exact[cost.argmin()]
        self._seeds = np.vstack([self._seeds, climbed[:10], best])
        return np.asarray(best)

    def _find_room(self) -> None:
        """Set how far from the data to look: further than usual only if the conditions force it."""
        costs = self._costs(self._seeds, None, ())
        row = self._seeds[costs.argmin()] if costs.min() < np.arctan(0.7) else self._best(None, (), _BRIEF)
        if (cost := self._costs(row[None], None, ())[0]) >= _UNDEFINED:
            raise AnfisError("The model gives no answer under these conditions. Loosen them.")
        if cost >= _UNTIED:
            judge = self.judge(row[None])
            failed = dict.fromkeys(f"'{t.text}'" for t in self.question.ties if self.miss(judge, t)[0] > 0)
            raise AnfisError(
                f"No inputs within their ranges meet {' and '.join(failed)} along with the other conditions."
            )
        self._limit = max(float(np.hypot(self._distance(row[None], self.judge(row[None]))[0], 0.7)), 1.0)

    @np.errstate(all="ignore")
    def run(self) -> Floats:
        """(rows, factors): the best row; or with two objectives, those along the trade-off."""
        self._find_room()
        targets, aims = self.question.targets, [objective.cost for objective in self.question.objectives]
        found = [self._best(aim, targets) for aim in aims] or [self._best(None, targets)]
        if (cost := self._costs(found[0][None], aims[0] if aims else None, targets)[0]) >= _UNDEFINED:
            raise AnfisError("A formula of the goal is undefined wherever the search looked.")
        if len(aims) < 2 or cost >= _MISSES:
            return found[0][None]
        worst, best = self.judge(np.array(found))(aims[1])
        for level in np.linspace(worst, best, _CURVE_POINTS)[1:]:
            limit = Comparison("", aims[1], -1, float(level))
            found.append(self._best(aims[0], (*targets, limit), _BRIEF))
        rows = np.array(found)
        rows = rows[self._costs(rows, None, targets) < _MISSES]
        first, second = map(self.judge(rows), aims)
        order = np.lexsort((second, first))
        improves = second[order] < np.minimum.accumulate(np.append(np.inf, second[order]))[:-1]
        return np.asarray(rows[order[improves]])
