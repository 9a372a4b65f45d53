"""The systems that are tried on one subset of the inputs, ranked by their evidence."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.auto.precise.growth import Growth, grids
from anfis_studio.learn.auto.precise.subset import InputSubset
from anfis_studio.learn.auto.teacher import MOST_ROWS, Teachers, can_distil
from anfis_studio.learn.catalogue import MAX_RULES
from anfis_studio.learn.methods.lm import descend
from anfis_studio.learn.objective.evidence import Posterior, first_fit
from anfis_studio.learn.objective.losses import objective_for
from anfis_studio.learn.objective.objective import Fit
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.recorder import Epoch, Recorder

_LOOSE_TOLERANCE = 0.03  # for a large system that will be averaged or trained again
_STEPS = 9  # of Levenberg-Marquardt, for each size
_SHARP_STEPS, _SHARP_OVERLAP = 40, 0.6
_PARAMETERS_PER_ROOT_ROW = 13  # more would overfit, and take long
_MOST_PARAMETERS = 660
_LARGE = 200  # parameters
_NEARLY_EXACT = 1e-3  # a share of the target's variance
# Growths that differ make different errors: (width of the terms, inputs in the first conditions).
_GROWTHS = ((1.1, 12), (1.5, 0), (0.8, 4))
_ONLY_GROWTH = (1.0, 12)
_OUTDONE = 0.6  # the teacher's share of the labels
_MOST_LEVERAGE = 0.95
_FINALISTS = 3  # of each growth
_NEAR = 1.5  # a noise variance within this factor of the best counts as nearly as good


class Curve:
    """What the run records: the lowest training error so far."""

    def __init__(self, run: Recorder, *, silent: bool = False) -> None:
        self.run, self._silent = run, silent
        self._lowest: Epoch | None = None

    def show(self, stage: str, fraction: float, epochs: Iterable[Epoch] = ()) -> None:
        """Record those that lower the error, or else the lowest again. One epoch is kept for the end."""
        if self._silent:
            return
        falls = []
        for epoch in epochs:
            if self._lowest is None or epoch.rmse < self._lowest.rmse:
                self._lowest = epoch
                falls.append(epoch)
        assert self._lowest is not None
        for epoch in falls or [self._lowest]:
            if self.run.left > 1:
                self.run.record(epoch, stage, fraction, best=True)


@dataclass(frozen=True)
class Candidate:
    """A trained system, and minus twice its log evidence."""

    fit: Fit
    score: float
    size: float  # the effective number of parameters per output

    @classmethod
    def of(cls, here: Posterior) -> Candidate:
        """Without the posterior's matrices, which would fill the memory."""
        return cls(here.fit, here.score, here.effective_parameters)

    @cached_property
    def residuals(self) -> tuple[Floats, Floats]:
        """(outputs, rows): the residuals and the leverages."""
        rows, leverages = self.fit.objective.rows, Posterior(self.fit).leverages()
        return rows.y - self.fit.outputs(rows.x), np.minimum(leverages, _MOST_LEVERAGE)

    @property
    def left_out(self) -> Floats:
        """(outputs,): the mean squared error on a row that is left out, with the terms following."""
        residuals, leverages = self.residuals
        return np.asarray(np.square(residuals / (1 - leverages)).mean(axis=1))

    @property
    def noise(self) -> float:
        """The geometric mean of the outputs' noise variances."""
        return float(np.exp(np.log(self.fit.prior.noise).mean()))


class Candidates:
    """The systems tried so far, beginning with one linear rule.

    ``sharp`` ones may have terms narrower than the gaps between rows, and get the steps to become so.
    """

    def __init__(
        self,
        subset: InputSubset,
        rows: Rows,
        curve: Curve,
        max_rules: int,
        *,
        sharp: bool = False,
        teachers: Teachers | None = None,
    ) -> None:
        self._teachers = teachers
        rows = replace(rows, overlap=_SHARP_OVERLAP) if sharp else rows
        self.subset, self.rows, self._curve, self._sharp = subset, subset.rows(rows), curve, sharp
        skeleton, run = subset.skeleton, curve.run
        self._most = _most_rules(self.rows, len(skeleton.varying), max_rules)
        self.steps = int(min(_SHARP_STEPS if sharp else _STEPS if self.scarce else _STEPS + 3, run.epochs))
        root = Posterior(first_fit(objective_for(skeleton.system({}, [], "linear"), self.rows, run.poll)))
        self.best = self.root = Candidate.of(root)
        self._finalists: list[Candidate] = []
        self.show("Fitting one rule", 0.0, [root.fit])

    @property
    def scarce(self) -> bool:
        """Whether the rows are so few that an ensemble is worth its time."""
        return can_distil(self.rows)

    @property
    def can_enlarge(self) -> bool:
        """Whether mini-batches could train more rules. There, two 0/1 inputs could not interact."""
        noisy = self.best.fit.prior.noise.min() > _NEARLY_EXACT
        return noisy and not self.rows.classify and len(self.subset.skeleton.flags) < 2

    @property
    def outdone(self) -> bool:
        """Whether a teacher predicts so much better that more systems would add little to its labels."""
        if self._teachers is None or self.best is self.root:
            return False
        return bool(self._teachers(tuple(self.subset.columns)).weights(self.best.left_out).min() > _OUTDONE)

    def show(self, stage: str, fraction: float, fits: Iterable[Fit] = ()) -> None:
        """Report progress, and those fits that lower the error."""
        self._curve.show(stage, fraction, map(self.subset.epoch, fits))

    def on_rows(self, rows: Rows) -> Candidates:
        """The first growth again on other rows, up to the best system's size."""
        curve = Curve(self._curve.run, silent=True)
        again = Candidates(self.subset, rows, curve, self.best.fit.prior.rules, sharp=self._sharp)
        again.grow_first()
        return again

    def grow_first(self) -> None:
        """The first growth, which is enough to compare subsets by."""
        self._grow(_GROWTHS[0] if self.scarce else _ONLY_GROWTH, 0.0, 0.25 if self.scarce else 0.7)

    def grow_others(self) -> None:
        """The other growths, for an ensemble."""
        for number, growth in enumerate(_GROWTHS[1:] if self.scarce else (), 1):
            self._grow(growth, 0.7 * number / len(_GROWTHS), 0.7 / len(_GROWTHS))

    def try_grids(self) -> None:
        """The grids, which are small enough only with few inputs."""
        paths = grids(self.subset.skeleton, self.root.fit, self._most, self._descend)
        self._follow(paths, math.inf, 0.7, 0.05)

    def _grow(self, growth: tuple[float, int], done: float, share: float) -> None:
        paths = Growth(self.subset.skeleton, self.rows, *growth).paths(
            self.root.fit, self._most, self._descend
        )
        self._follow(paths, 2 if self.scarce or self.rows.classify else 3, done, share)

    def _descend(self, fit: Fit) -> list[Posterior]:
        # With many rows the Gauss-Newton model is good, so it needs less damping.
        tolerance, damping = (3e-3, 0.01) if len(self.rows) <= MOST_ROWS else (1.5e-3, 1e-3)
        if self.scarce and _is_large(fit):
            tolerance = _LOOSE_TOLERANCE
        return descend(fit, self.steps, tolerance, damping)

    def _follow(self, paths: Iterator[list[Posterior]], patience: float, done: float, share: float) -> None:
        """Take larger systems until ``patience`` of them in a row fail to improve the evidence."""
        met, lowest, misses = [self.root], self.root.score, 0
        for path in paths:
            latest = Candidate.of(path[-1])
            # A size that halves the noise may only lack steps, so it is no miss.
            misses = 0 if latest.score < lowest else misses + (latest.noise > met[-1].noise / 2)
            lowest = min(lowest, latest.score)
            self.best = min(self.best, latest, key=lambda candidate: candidate.score)
            latest.fit.objective.forget()
            met.append(latest)
            fits, rules = [point.fit for point in path if self.best is latest], latest.fit.prior.rules
            self.show(f"Trying {rules} rules", done + share * (rules / self._most) ** 1.5, fits)
            if misses == patience or (_is_large(latest.fit) and self.can_enlarge and self.outdone):
                break
        self._finalists += met[-_FINALISTS:] if len(met) > 1 else []

    def ensemble(self) -> list[Fit]:
        """The largest systems of each growth that fit about as well as the best."""
        return [one.fit for one in self._finalists if one.noise < _NEAR * self.best.noise]

    def largest(self, factor: float) -> Fit:
        """The ensemble's largest system with at most ``factor`` times the best one's rules."""
        able = [fit for fit in self.ensemble() if fit.prior.rules <= factor * self.best.fit.prior.rules]
        return max([self.best.fit, *able], key=lambda fit: (fit.prior.rules, -fit.rmse))


def _is_large(fit: Fit) -> bool:
    return fit.lines.size + len(fit.theta) > _LARGE


def _most_rules(rows: Rows, inputs: int, max_rules: int) -> int:
    coefficients = len(rows.x) * (len(rows.y) if rows.classify else 1)
    parameters = min(_PARAMETERS_PER_ROOT_ROW * math.sqrt(len(rows)), _MOST_PARAMETERS)
    parameters *= max(max_rules / MAX_RULES.default, 1)  # asking for more rules also allows more parameters
    affordable = int(parameters / (coefficients + 2 * min(inputs, _ONLY_GROWTH[1])))
    return max(min(max_rules, max(affordable, min(4, 1000 // coefficients)), len(rows) // 4), 1)
