"""The course of an Auto run."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from anfis_studio.errors import AnfisError
from anfis_studio.learn.auto import finishing
from anfis_studio.learn.auto.consensus import with_consensus
from anfis_studio.learn.auto.growth import Growth
from anfis_studio.learn.frame import Frame
from anfis_studio.learn.limits import MAX_UNKNOWNS
from anfis_studio.learn.methods.lm import descend
from anfis_studio.learn.model.evidence import Posterior, first_fit, settled
from anfis_studio.learn.model.losses import objective_for
from anfis_studio.learn.model.objective import Fit
from anfis_studio.learn.model.rows import Rows
from anfis_studio.learn.run import Run

_SEARCH_ROWS = 4000
_POLISH_ROWS = 20_000
_CONSENSUS_ROWS = 2500  # with more rows than this there is little room to swing between them
_LARGEST = 900  # parameters that one step may solve for, which bounds its time
K = dict(steps=12, breadths=(1.0, 0.7), near=1.5, m=2, grow=9, ds=8, allow=0.02, real=False, last=3)


@dataclass(frozen=True)
class _Candidate:
    fit: Fit
    score: float

    @property
    def noise(self) -> float:
        return float(np.exp(np.log(self.fit.prior.noise).mean()))


class _Search:
    """The candidates so far. The run is shown the best of them, so that its curve falls."""

    def __init__(self, frame: Frame, rows: Rows, run: Run) -> None:
        self._frame, self._rows, self._run = frame, rows, run
        self.steps = int(min(K["steps"], run.epochs))
        line = Posterior(first_fit(objective_for(frame.system({}, [], "linear"), rows, run.poll)))
        self.best = self._line = _Candidate(line.fit, line.score)
        self.finalists: list[_Candidate] = []
        self._shown = line.fit
        self.show([], "Fitting one rule", 0.0)

    def show(self, fits: Iterable[Fit], stage: str, fraction: float) -> None:
        """Record those that lower the error, or else the present one again. One epoch is kept for the end."""
        falls = []
        for fit in fits:
            if fit.rmse < self._shown.rmse:
                self._shown = fit
                falls.append(fit)
        for fit in falls or [self._shown]:
            if self._run.left > 1:
                self._run.record(fit, stage, fraction, best=True)

    def grow(self, breadth: float, most: int, span: tuple[float, float]) -> None:
        """Add rules until two sizes in a row fail to improve the evidence."""
        met, leader, misses = [self._line], self._line, 0
        for path in Growth(self._frame, self._rows, breadth, self.steps, self._run.poll).paths(
            leader.fit, most
        ):
            met.append(latest := _Candidate(path[-1].fit, path[-1].score))
            # A size that halves the noise may only lack steps, so the search goes on past it.
            misses = 0 if latest.score < leader.score else misses + (latest.noise > met[-2].noise / 2)
            leader = min(leader, latest, key=lambda candidate: candidate.score)
            self.best = min(self.best, latest, key=lambda candidate: candidate.score)
            rules = latest.fit.prior.rules
            fits = [point.fit for point in path] if self.best is latest else []
            self.show(fits, f"Trying {rules} rules", span[0] + (span[1] - span[0]) * math.sqrt(rules / most))
            met[-2].fit.objective.forget()
            if misses == 2:
                break
        self.finalists += met[-K["last"] :]

    def teachers(self) -> list[Fit]:
        """The largest systems of each line that fit about as well as the best."""
        return [one.fit for one in self.finalists if one.noise < K["near"] * self.best.noise]


def _most_rules(rows: Rows, frame: Frame, max_rules: int) -> int:
    per_rule = len(rows.x) * (len(rows.y) if rows.classify else 1)
    if per_rule > MAX_UNKNOWNS:
        raise AnfisError(
            f"Even one rule would have {per_rule:,} parameters; the limit is {MAX_UNKNOWNS:,}. Use fewer inputs."
        )
    affordable = _LARGEST * max(max_rules, 32) // 32 // (per_rule + 2 * min(len(frame.varying), 12))
    return min(max_rules, max(affordable, min(4, 2 * _LARGEST // per_rule), 1), max(len(rows) // 4, 1))


def _moved_to(rows: Rows, fit: Fit) -> Fit:
    """The same terms on other rows."""
    objective = objective_for(fit.system(), rows, fit.objective.poll)
    objective.pinned, objective.anchor = fit.objective.pinned, fit.objective.anchor
    if len(objective.coding.start) != len(fit.theta):
        objective.anchor = objective.coding.start
    return first_fit(objective, fit.state())


def train(frame: Frame, rows: Rows, run: Run, max_rules: int, max_terms: int | None) -> None:
    """Choose a structure on a sample of the rows, and finish it on all of them."""
    sample = rows.sample(_SEARCH_ROWS, run.rng)
    most, scarce = _most_rules(sample, frame, max_rules), len(rows) <= _CONSENSUS_ROWS and not rows.classify
    search, breadths = _Search(frame, sample, run), K["breadths"][: 9 if scarce else 1]
    for number, breadth in enumerate(breadths):
        search.grow(breadth, most, (0.7 * number / len(breadths), 0.7 * (number + 1) / len(breadths)))
    fit, teachers = search.best.fit, search.teachers()
    noise = fit.prior.noise
    if scarce and len(teachers) >= 3 and fit.prior.rules > 1:
        search.show([], "Averaging the best systems", 0.72)
        able = [teacher for teacher in teachers if teacher.prior.rules <= K["grow"] * fit.prior.rules]
        student = max([fit, *able], key=lambda teacher: teacher.prior.rules)
        taught = with_consensus(sample, teachers, int(K["m"] * len(sample)), run.rng)
        here = descend(_moved_to(taught, student), K["ds"], 2e-3)[-1]
    elif sample is not rows:
        search.show([], "Training on more rows", 0.72)
        here = descend(_moved_to(rows.sample(_POLISH_ROWS, run.rng), fit), 6, 2e-3, damping=1e-3)[-1]
    else:
        here = descend(fit, 3 * search.steps, 1e-3, damping=1e-3)[-1]
    here = finishing.fewest_terms(here, noise, K["allow"], lambda: search.show([], "Sharing terms", 0.85))
    caps = [min(max_terms or math.inf, 2 if c in frame.flags else math.inf) for c in range(len(frame.inputs))]
    fit = finishing.with_plain_flags(finishing.within_caps(here, caps), frame.flags).fit
    if fit.objective.rows is not rows:
        fit = _moved_to(rows, fit) if K["real"] or not scarce else finishing.measured_on(rows, fit)
        fit = settled(fit) if K["real"] == 2 else fit
    run.record(finishing.covering(fit), "Done", 1.0, best=True)
