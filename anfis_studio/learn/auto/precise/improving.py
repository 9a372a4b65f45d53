"""From the candidates to one system: a teacher's student on few rows, and more training on many."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.auto.precise.candidates import Candidates
from anfis_studio.learn.auto.precise.ensemble import trimmed_mean, with_synthetic_rows
from anfis_studio.learn.auto.precise.minibatch import learned_terms
from anfis_studio.learn.auto.teacher import Teachers
from anfis_studio.learn.methods.lm import descend
from anfis_studio.learn.objective.evidence import Posterior, first_fit
from anfis_studio.learn.objective.losses import objective_for
from anfis_studio.learn.objective.objective import Fit
from anfis_studio.learn.objective.prior import Prior
from anfis_studio.learn.objective.rows import SOLVING_ROWS, Rows

_STUDENT_TOLERANCE = 0.004  # of the cost: a step that gains less is slow
_STUDENT_HEADROOM = 4.0  # how many times more rules than the evidence chose may follow the ensemble
_DISTILLED_LOSS = 2.0  # the most squared error of a distilled system on the real rows, over the noise
_HEADROOM = 1.5  # how many times more rules than the evidence chose, when there are more rows to come
_POLISH_ROWS = 10_000

_FAR_FROM_TEACHER = 0.5  # a mean squared difference, over the squared error on new rows
_MANY_RULES = 8  # a large table on which the evidence chose so many may have use for more
_MOST_COEFFICIENTS, _MOST_CONDITIONS = 400, 12
_STUDENT_STEPS, _STEPS_ON_MANY_ROWS = 2000, 3000
_NARROWER = 0.5  # of the least width that the candidates' terms have
_RIDGES = np.array([[0.3], [0.003]])  # of the departures and the common values, over the noise
_HELD_OUT = 1 / 7
_WORTH_MORE_RULES = 0.997  # of the smaller system's error on the held rows


@dataclass(frozen=True)
class Improved:
    """A system, and how it came about."""

    here: Posterior
    taught: bool = False  # it was fitted to synthetic rows too
    enlarged: bool = False  # it has more rules than the candidates, by mini-batches
    left_out: Floats | None = None  # its squared error on new rows, if the best candidate's is no guide


def improved(
    found: Candidates, rows: Rows, rng: np.random.Generator, teachers: Teachers | None, most_rules: int
) -> Improved:
    """The best that the candidates lead to. It is enlarged to ``most_rules`` where that helps."""
    if found.scarce:
        return _distilled(found, rng, teachers, most_rules) or Improved(_refined(found, rows, rng))
    here = _refined(found, rows, rng)
    if here.fit.prior.rules >= _MANY_RULES and (rules := _enlarged_size(found, here.fit, most_rules)):
        order, count = rng.permutation(len(rows)), min(int(_HELD_OUT * len(rows)), _POLISH_ROWS)
        held, others = rows.take(order[:count]), rows.take(order[count : count + SOLVING_ROWS])
        larger = _enlarged(found, others, rules, _STEPS_ON_MANY_ROWS, rng)
        optimism = 1 + found.best.size / len(rows)  # the smaller system may have seen the held rows
        if larger.rmse_on(held) < _WORTH_MORE_RULES * optimism * here.fit.rmse_on(held):
            return Improved(Posterior(larger), enlarged=True)
    return Improved(here)


def _distilled(
    found: Candidates, rng: np.random.Generator, teachers: Teachers | None, most_rules: int
) -> Improved | None:
    """One system trained to follow the ensemble and the teacher, unless it then misses the real rows."""
    best, ensemble, start = found.best.fit, found.ensemble(), found.largest(_STUDENT_HEADROOM)
    if len(ensemble) < (1 if teachers else 3) or best.prior.rules == 1:
        return None

    def excess(fit: Fit) -> float:
        return float(np.mean(_squares(fit, found.rows.x, found.rows.y) / best.prior.noise))

    found.show("Averaging the best systems", 0.75)
    if teachers is None:
        rows = with_synthetic_rows(found.rows, ensemble, rng)
    else:
        teacher, errors = teachers(tuple(found.subset.columns)), found.best.left_out
        labels = teacher.labels(teacher.x, trimmed_mean(ensemble, teacher.x), errors)
        rows, errors = found.rows.extended(teacher.x, labels), np.minimum(errors, teacher.left_out)
        far = (_squares(start, teacher.x, labels) > _FAR_FROM_TEACHER * errors).any()
        if far and (rules := _enlarged_size(found, start, most_rules)):
            larger = _enlarged(found, rows, rules, _STUDENT_STEPS, rng)
            if excess(larger) < excess(best):  # or it has not converged
                errors = errors + _squares(larger, teacher.x, labels)
                return Improved(Posterior(larger), taught=True, enlarged=True, left_out=errors)
    here = descend(_moved_to(rows, start), found.steps, _STUDENT_TOLERANCE)[-1]
    return Improved(here, taught=True) if excess(here.fit) < _DISTILLED_LOSS else None


def _squares(fit: Fit, x: Floats, y: Floats) -> Floats:
    """Each output's mean squared error."""
    return np.asarray(np.square(y - fit.outputs(x)).mean(axis=1))


def _refined(found: Candidates, rows: Rows, rng: np.random.Generator) -> Posterior:
    """The best system trained further; on more rows, if the search saw only a sample."""
    if found.rows is rows:
        path = descend(found.best.fit, (4 if found.scarce else 1) * found.steps, 1e-3, damping=1e-3)
        found.show("Refining", 0.8, [point.fit for point in path])
        return path[-1]
    found.show("Training on more rows", 0.75)
    largest = found.largest(_HEADROOM * min(len(rows) / len(found.rows), 4) ** 0.25)
    return descend(_moved_to(rows.sample(_POLISH_ROWS, rng), largest), min(found.steps, 6), 2e-3, 1e-4)[-1]


def _moved_to(rows: Rows, fit: Fit) -> Fit:
    """The same terms on other rows, with the same prior mean."""
    objective = objective_for(fit.system(), rows, fit.objective.poll)
    objective.pinned, objective.anchor = fit.objective.pinned, fit.objective.anchor
    return first_fit(objective, fit.state())


def _enlarged_size(found: Candidates, fit: Fit, most_rules: int) -> int:
    """How many rules to train in mini-batches in place of the fit's, or 0."""
    rules = min(most_rules, _MOST_COEFFICIENTS // len(found.rows.x), len(found.rows) // 4)
    return rules if found.can_enlarge and rules > fit.prior.rules and _conditions(found) else 0


def _conditions(found: Candidates) -> list[int]:
    """The inputs that get terms: all but the 0/1 ones, or those of the best candidate if they are many."""
    skeleton, named = found.subset.skeleton, found.best.fit.objective.network.terms.keys
    few = len(skeleton.varying) <= _MOST_CONDITIONS
    return sorted(set(skeleton.varying if few else (column for column, _ in named)) - set(skeleton.flags))


def _enlarged(found: Candidates, rows: Rows, rules: int, steps: int, rng: np.random.Generator) -> Fit:
    found.show(f"Training {rules} rules", 0.85)
    noise, poll, columns = found.best.fit.prior.noise, found.best.fit.objective.poll, _conditions(found)
    floors = {column: _NARROWER * found.rows.floors[column] for column in columns}
    terms = learned_terms(rows, floors, noise, rules, steps, rng, poll)
    system = found.subset.skeleton.clusters(columns, *terms, rows.scaling)
    objective = objective_for(system, rows.sample(_POLISH_ROWS, rng), poll)
    objective.pinned = ()
    ridge = np.broadcast_to(noise[:, None, None] * _RIDGES, found.best.fit.prior.ridge.shape)
    return objective.fit(objective.coding.start, Prior(noise, ridge, rules))
