"""A readable run: choose inputs, search on a sample, shorten the equations, and solve on all rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.fis.checks.violations import is_constrained
from anfis_studio.learn.auto.logs import is_log, trust_across_periods
from anfis_studio.learn.auto.readable import inputs, solving
from anfis_studio.learn.auto.readable.classes import Classes, plain_scores
from anfis_studio.learn.auto.readable.distilling import distilled
from anfis_studio.learn.auto.readable.draft import Draft, draft_of
from anfis_studio.learn.auto.readable.finishing import SEARCH_ROWS, TUNING_ROWS, FinishedDraft, Finisher
from anfis_studio.learn.auto.readable.fitting import LayoutFit
from anfis_studio.learn.auto.readable.growth import GrowthSearch
from anfis_studio.learn.auto.readable.layout import Layout
from anfis_studio.learn.auto.readable.scores import class_shrinkage
from anfis_studio.learn.auto.readable.shrinkage import LEAST_NOISE
from anfis_studio.learn.auto.readable.slopes import shortened
from anfis_studio.learn.auto.readable.task import Task, on_columns
from anfis_studio.learn.auto.readable.tuning import tuned
from anfis_studio.learn.auto.replicates import independent
from anfis_studio.learn.auto.teacher import Teacher, Teachers, can_distil, teachers_of
from anfis_studio.learn.constraints.lines import is_proved
from anfis_studio.learn.objective.algebra import Poll
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.request import Job

MOST_RULES, MOST_TERMS = 16, 5

_TRIAL_RULES = 6
_CROWDED = 12  # a system with that many rules is limited by their number, more than by the noise
_LITTLE_NOISE = 0.05  # of the variance. With more, a crowded system gains nothing from a teacher
_REGROWTHS = 5  # of a crowded system on a large table, where a poor early split costs most
_LEAST_TRUST = 0.5  # with a stacking weight above a half, the rules alone beat the line alone
_TUNING, _TUNING_STEPS = "Tuning the transitions", 30
_ONE_RULE = "More rules gained nothing on these rows, so one rule was kept."
_ONE_RULE_ON_LOG = "More rules did not carry over from one period of these rows to another, so one was kept."
_NO_PATTERN = "No input helps to predict these rows, so the one rule gives the same answer everywhere."


def learned(
    job: Job,
    rows: Rows,
    max_rules: int,
    max_terms: int | None,
    span: float = 1.0,
    teachers: Teachers | None = None,
) -> FinishedDraft:
    """A readable system for the job's ``independent`` rows. Progress is recorded up to ``span``."""
    run = job.run
    columns = _columns(rows, job)
    pairs = zip(job.skeleton.inputs, job.start.inputs, strict=True)
    bare = tuple(replace(new, margin=old.margin, constraint=old.constraint) for new, old in pairs)
    template = replace(job.start, inputs=bare, rules=())
    finisher = Finisher(template, columns, on_columns(job.rows, columns), on_columns(rows, columns), run.poll)
    task, sample = finisher.task(SEARCH_ROWS, run.rng)
    measured, shown = sample if task.share < 1 else None, dict[LayoutFit, Draft]()
    if measured is not None:  # taken back below, unless the run is stopped first
        run.notes.append(f"The errors are those of a sample of {len(sample):,} training rows.")

    def show(fit: LayoutFit, trying: int) -> None:
        if fit not in shown:
            shown.clear()
            if rows.classify:
                shown[fit] = finisher.draft(
                    fit.layout, plain_scores(fit.layout, sample), class_shrinkage(sample.x), measured
                )
            else:
                shown[fit] = finisher.draft(fit.layout, fit.lines, fit.prior, measured)
        if run.left > 1:  # one epoch is kept for the end
            stage = f"Trying {trying} readable rules" if trying > 1 else "Fitting one rule"
            run.record(shown[fit], stage, span * 0.8 * (trying / max_rules) ** 1.5, best=True)

    most_terms = min(max_terms or MOST_TERMS, MOST_TERMS) if len(columns) else 1
    line = finisher.constrained(LayoutFit.first(task, Layout.whole(len(columns))))
    grows, drifts = max_rules > 1 and most_terms > 1, False
    if log := grows and is_log(job.rows):
        show(line, 1)
        drifts = not _rules_carry_over(finisher.given, most_terms, run.poll)
    search = GrowthSearch(line, 1 if drifts else max_rules, most_terms, show)
    search.explore()
    teacher = partial(teachers or teachers_of(rows, run), tuple(columns.tolist()))
    if rows.classify:
        outcome = _for_classes(search, finisher, run.rng)
    elif grows and not log and can_distil(rows) and _can_be_taught(search.best, teacher):
        fit, lines = distilled(search, teacher(), finisher.constrained)
        outcome = FinishedDraft(
            finisher.draft(fit.layout, lines, finisher.prior_of(fit)), float(fit.size.mean())
        )
    else:
        crowded = len(search.best.layout) >= _CROWDED
        for _ in range(_REGROWTHS if crowded and not can_distil(rows) else 0):
            search.regrow(run.rng)
        outcome = finisher.quantities(
            tuned(shortened(_on_more_rows(search.polished(), finisher, run.rng)), 2)
        )
    if measured is not None:
        run.notes.pop()
    if len(outcome.draft.layout) == 1 and max_rules > 1:
        note = (
            _ONE_RULE_ON_LOG if drifts else _ONE_RULE if outcome.draft.lines[..., :-1].any() else _NO_PATTERN
        )
        outcome = replace(outcome, notes=(note, *outcome.notes))
    return outcome


def _can_be_taught(fit: LayoutFit, teacher: Callable[[], Teacher]) -> bool:
    """An exact fit cannot. A crowded one can on rows with little noise that the teacher predicts better."""
    if len(fit.layout) < _CROWDED:
        return bool(fit.left_out.max() > LEAST_NOISE)
    clean = (fit.left_out < _LITTLE_NOISE * fit.task.y.var(axis=1)).all()
    return bool(clean and teacher().weights(fit.left_out).mean() > 0.5)


def _on_more_rows(fit: LayoutFit, finisher: Finisher, rng: np.random.Generator) -> LayoutFit:
    """Tuned on a larger sample, if the search saw only a small one."""
    if fit.task.share == 1:
        return fit
    fit = LayoutFit(finisher.task(TUNING_ROWS, rng)[0], fit.layout, fit.prior).settled()
    return tuned(finisher.constrained(fit), 6, 0.0005).settled()


def _for_classes(search: GrowthSearch, finisher: Finisher, rng: np.random.Generator) -> FinishedDraft:
    largest = _on_more_rows(search.polished(), finisher, rng).layout
    layouts = {size: each.layout for size, each in search.by_size.items()} | {len(largest): largest}
    solver = Classes(*solving.class_sample(finisher.rows, SEARCH_ROWS), finisher.poll)
    layout, scores = solver.best(layouts, len(largest))
    return finisher.classes(layout, scores.kept, scores.lines)


def _rules_carry_over(log: Rows, most_terms: int, poll: Poll) -> bool:
    """Whether rules beat a line on periods that they have not seen. On random walks they do not."""

    def outputs(others: Rows, x: Floats) -> list[Floats]:
        line = LayoutFit.first(Task.of(others, poll), Layout.whole(len(others.x) - 1))
        search = GrowthSearch(line, _TRIAL_RULES, most_terms, lambda *_: None)
        fits = search.run(), search.by_size[1]
        return [fit.layout.outputs(fit.lines, x) for fit in fits]

    return bool(trust_across_periods(log, outputs).max() > _LEAST_TRUST)


def _columns(rows: Rows, job: Job) -> Indices:
    varying = np.array(job.skeleton.varying, dtype=np.intp)
    if len(varying) <= inputs.FEW:
        return varying
    sample = on_columns(rows, varying).sample(SEARCH_ROWS, job.run.rng)
    return np.sort(varying[inputs.useful_inputs(sample.x[:-1], Task.of(sample).y, job.run.poll)])


def train(job: Job, max_rules: int, max_terms: int | None) -> None:
    """The ``readable`` method."""
    outcome = learned(job, independent(job.rows), max_rules, max_terms)
    job.run.notes += outcome.notes
    job.run.record(outcome.draft, "Done", 1.0, best=True)


def resume(job: Job, **_: object) -> None:
    """Tune the transitions and lines of a readable start. Its rules, names and choice of slopes stay."""
    run, start = job.run, draft_of(job.start, job.rows)
    finisher = Finisher.of(start, run.poll)
    fit = finisher.fit_of(start, TUNING_ROWS, run.rng)
    if not is_constrained(job.start) or is_proved(job.start, job.rows.scaling):
        run.record(finisher.draft(start.layout, start.lines, finisher.prior_of(fit), in_place=True), _TUNING)
    for step in range(_TUNING_STEPS):
        if job.rows.classify:
            outcome = finisher.classes(fit.layout, np.asarray(start.kept.any(axis=0)), start.lines)
        else:
            outcome = finisher.quantities(fit)
        run.record(replace(outcome.draft, in_place=True), _TUNING, step / _TUNING_STEPS)
        moved = tuned(fit, 1 if fit.task.share == 1 else 3, 0)
        if fit.cost - moved.cost < 1e-4 * fit.task.y.size:
            break
        fit = moved.settled()
