"""The course of a run: choose the inputs, grow systems, distil or refine the best, and make it smaller."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError
from anfis_studio.learn.auto.line import Line, averaged_line
from anfis_studio.learn.auto.logs import is_log
from anfis_studio.learn.auto.precise import finishing
from anfis_studio.learn.auto.precise.candidates import Candidates, Curve
from anfis_studio.learn.auto.precise.class_rules import rule_per_class
from anfis_studio.learn.auto.precise.improving import Improved, improved
from anfis_studio.learn.auto.precise.shrinkage import has_spikes, weights_by_period, weights_by_row
from anfis_studio.learn.auto.precise.subset import InputSubset
from anfis_studio.learn.auto.rare_classes import rare_offsets, weighting_note
from anfis_studio.learn.auto.relevance import correlated_inputs, relevant_inputs, selection_cost
from anfis_studio.learn.auto.replicates import independent
from anfis_studio.learn.auto.teacher import Teachers, can_distil, teachers_of
from anfis_studio.learn.limits import MAX_UNKNOWNS
from anfis_studio.learn.objective.algebra import Poll
from anfis_studio.learn.objective.losses import objective_for
from anfis_studio.learn.objective.objective import Fit
from anfis_studio.learn.objective.prior import Prior
from anfis_studio.learn.objective.rows import SOLVING_ROWS, Rows
from anfis_studio.learn.recorder import Recorder
from anfis_studio.learn.start.skeleton import Skeleton

OPTIMISM = 2.1  # see ``choice.estimated_error``
_SEARCH_ROWS = 4000
_LINE_ROWS = 50_000
_FEWEST_FOLD_ROWS = 100
_OVERLAP = 1.25  # rules with terms of their own swing more between levels than a grid does
_LEAST_WEIGHT = 0.3  # a system that is trusted less is not worth its rules
_WIDE = 128  # inputs: with more, and few rows for them, rules are only grown on a subset
_MANY_RULES = 20  # a search on more inputs could afford few more
_MANY_SCORES = 400  # the same for classes, in coefficients
_WORTH_A_SEARCH = 0.8  # a subset is tried if it has at most this share of the inputs
_FEWEST_CLASS_INPUTS = 20  # of a wide table, where no line over all inputs competes
_PEAK_ROWS, _PEAK_INPUTS, _PEAK_NOISE = 400, 3, 0.05  # the last is a share of one rule's noise variance
_SHARP_NOISE, _SHARP_GAIN = 0.4, 30.0  # narrow terms can swing between rows, so they must win clearly

_ONE_RULE = "More rules gained nothing on these rows, so one linear rule was kept."
_ONE_RULE_ON_LOG = (
    "More rules did not carry over from one period of these rows to another, so one linear rule was kept."
)
_RULE_PER_CLASS = "One linear rule would do. A rule per class fits about as well, and can be read."


def train(
    skeleton: Skeleton,
    rows: Rows,
    run: Recorder,
    max_rules: int,
    max_terms: int | None,
    merged: Rows | None = None,
    teachers: Teachers | None = None,
) -> float:
    """Choose a structure on a sample of the rows, and finish it on all of them.

    ``merged`` are the ``independent`` rows, if they are known. Returns the system's effective number of
    parameters per output.
    """
    scores = len(rows.y) if rows.classify and not _is_wide(rows) else 1  # a wide table keeps few inputs
    if (coefficients := len(rows.x) * scores) > MAX_UNKNOWNS:
        raise AnfisError(
            f"Even one rule would have {coefficients:,} parameters, and the limit is {MAX_UNKNOWNS:,}. "
            "Use fewer inputs."
        )
    given, merged = replace(rows, overlap=_OVERLAP), merged or independent(rows)
    rows = given if merged is rows else replace(merged, overlap=_OVERLAP)
    sample, notes = rows.sample(_SEARCH_ROWS, run.rng), len(run.notes)
    if sample is not rows:  # taken back below, unless the run is stopped first
        run.notes.append(f"The errors are those of a sample of {len(sample):,} training rows.")
    log = is_log(given)
    teachers = None if log or not can_distil(rows) else teachers or teachers_of(rows, run)
    found, score = _on_best_inputs(skeleton, sample, Curve(run), max_rules, teachers)
    subset = found.subset
    line = averaged_line(sample, run.poll) if found.scarce else None
    weights = np.ones(len(rows.y))
    if line is not None:
        weights = weights_by_row(found.best, found.root, line.score - score)
    if weights.max() >= _LEAST_WEIGHT and found.best is not found.root:
        weights = np.minimum(weights, _cross_validated(found, given if log else sample, run, log=log))
    if weights.max() < _LEAST_WEIGHT or (found.scarce and found.best is found.root):
        if line is None or log:  # a log's equal rows are time spent in one state, not replicates
            line = averaged_line((given if log else rows).sample(_LINE_ROWS, run.rng), run.poll)
        subset, fit = _one_rule(skeleton, rows, line, run)
        size = float(np.count_nonzero(fit.lines)) / len(fit.lines)
        size = min(size, found.root.size) if found.subset.complete else size
    else:
        whole = found.rows if sample is rows else subset.rows(rows)
        # More rules would follow a log's drift, which rows held out at random do not show.
        most = 0 if log else min(max_rules, max_terms or max_rules)
        outcome = improved(found, whole, run.rng, teachers, most)
        fit, size = _finished(found, outcome, whole, max_terms, run.rng), found.best.size * weights.mean()
        if outcome.left_out is not None:
            size = _implied_size(fit, outcome.left_out)
        if weights.min() < 1:
            towards = line if line and subset.complete else averaged_line(found.rows, run.poll)
            change = (1 - weights[:, None, None]) * (towards.coefficients[:, None] - fit.lines)
            fit = _with_lines(fit, fit.lines + change)
    del run.notes[notes:]
    if fit.prior.rules == 1 and max_rules > 1:
        if rows.classify:
            fit = rule_per_class(subset.skeleton, fit, min(max_rules, max_terms or math.inf))
        run.notes.append(_RULE_PER_CLASS if fit.prior.rules > 1 else _ONE_RULE_ON_LOG if log else _ONE_RULE)
    fit = finishing.covering(fit)
    if rows is not given:
        fit = _on_rows(subset.rows(given), fit, fit.prior, solve=False)
    if rows.classify:
        fit = _with_rare_classes_weighted(fit, run)
    run.record(subset.epoch(fit), "Done", 1.0, best=True)
    return float(size)


def _implied_size(fit: Fit, left_out: Floats) -> float:
    """The size with which generalised cross-validation would give that squared error on new rows."""
    rows = len(fit.objective.rows)
    ratio = np.exp(np.log(fit.squares / rows / left_out).mean() / 2)
    return rows * max(1 - float(ratio) ** (1 / OPTIMISM), 0)


def _is_wide(rows: Rows) -> bool:
    return len(rows.x) > max(_WIDE, len(rows) / 4)


def _on_best_inputs(
    skeleton: Skeleton, rows: Rows, curve: Curve, max_rules: int, teachers: Teachers | None
) -> tuple[Candidates, float]:
    """The candidates on all inputs or on the relevant ones, whichever has more evidence; and their score."""
    inputs = len(skeleton.inputs)
    relevant = relevant_inputs(rows, curve.run.poll) if inputs > 1 else []
    if _is_wide(rows):
        choices = [{*relevant, *correlated_inputs(rows, _FEWEST_CLASS_INPUTS if rows.classify else 1)}]
    elif 0 < len(relevant) <= _WORTH_A_SEARCH * len(skeleton.varying):
        choices = [set(relevant), set(range(inputs))]
    else:
        choices = [set(range(inputs))]

    def score(candidates: Candidates) -> float:
        return candidates.best.score + selection_cost(inputs, len(candidates.subset.columns))

    tried = []
    for columns in choices:
        subset = InputSubset(skeleton, rows.scaling, columns)
        tried.append(Candidates(subset, rows, curve, max_rules, teachers=teachers))
        tried[-1].grow_first()
        if columns is not choices[-1] and _needs_no_other_input(tried[-1], rows, curve.run.poll):
            break
    best = min(tried, key=score)
    if not best.outdone:
        best.grow_others()
    best.try_grids()
    if _may_hide_a_peak(best):
        sharp = Candidates(best.subset, rows, curve, max_rules, sharp=True)
        sharp.grow_first()
        sharp.grow_others()
        sharp.try_grids()
        if sharp.best.noise < _SHARP_NOISE * best.best.noise and score(sharp) < score(best) - _SHARP_GAIN:
            best = sharp
    return best, score(best)


def _needs_no_other_input(found: Candidates, rows: Rows, poll: Poll) -> bool:
    """Whether many rules on many rows leave residuals with no trace of the inputs that were left out.

    An interaction of three inputs leaves no trace either, but then too few rules would be left to follow it.
    """
    fit = found.best.fit
    if found.scarce or (fit.lines.size < _MANY_SCORES if rows.classify else fit.prior.rules < _MANY_RULES):
        return False
    residuals = rows.y - fit.objective.expected(fit.outputs(found.rows.x))
    return set(relevant_inputs(replace(rows, y=residuals), poll)) <= set(found.subset.columns)


def _may_hide_a_peak(found: Candidates) -> bool:
    """Whether a small table is fitted poorly. Broad terms take a peak only a few rows wide for noise."""
    small = len(found.rows) <= _PEAK_ROWS and len(found.subset.columns) <= _PEAK_INPUTS
    return small and found.scarce and found.best.noise > _PEAK_NOISE * found.root.noise


def _cross_validated(found: Candidates, rows: Rows, run: Recorder, *, log: bool) -> Floats:
    """The system's weights on held-out rows, where leave-one-out estimates mislead; otherwise 1."""
    if not log:
        if not (found.scarce and len(rows) >= _FEWEST_FOLD_ROWS and has_spikes(found.root.fit)):
            return np.ones(len(rows.y))
        rows = rows.take(run.rng.permutation(len(rows)))
    found.show("Checking on held-out rows", 0.75)
    return weights_by_period(found, rows)


def _one_rule(skeleton: Skeleton, rows: Rows, line: Line, run: Recorder) -> tuple[InputSubset, Fit]:
    """The line as a system, over the inputs that it uses."""
    subset = InputSubset(
        skeleton, rows.scaling, np.flatnonzero(line.coefficients[:, :-1].any(axis=0)).tolist() or [0]
    )
    objective = objective_for(subset.skeleton.system({}, [], "linear"), subset.rows(rows), run.poll)
    lines = line.coefficients[:, None, [*subset.columns, -1]]
    params = objective.network.terms.params
    prior = Prior.first(lines.shape)
    return subset, objective.measure(objective.coding.start, params, lines, prior, solved=False)


def _finished(
    found: Candidates, outcome: Improved, rows: Rows, max_terms: int | None, rng: np.random.Generator
) -> Fit:
    """With fewer terms, on all the rows."""
    skeleton, here = found.subset.skeleton, outcome.here
    # Synthetic rows have less noise than real ones.
    prior = (found.best if outcome.taught else here).fit.prior
    if not outcome.enlarged:  # sharing that many terms would take longer than all the rest
        here = finishing.fewest_terms(here, prior.noise, lambda: found.show("Sharing terms", 0.88))
    caps = [
        min(max_terms or math.inf, 2 if column in skeleton.flags else math.inf)
        for column in range(len(skeleton.inputs))
    ]
    fit = finishing.with_plain_flags(finishing.within_caps(here, caps), skeleton.flags).fit
    if outcome.enlarged and len(rows) > SOLVING_ROWS:
        fit = _on_rows(rows.sample(SOLVING_ROWS, rng), fit, prior, solve=True)
        return _on_rows(rows, fit, prior, solve=False)
    return _on_rows(rows, fit, prior, solve=not outcome.taught)


def _on_rows(rows: Rows, fit: Fit, prior: Prior, *, solve: bool) -> Fit:
    """The fit on exactly these rows, with its consequents solved for them or left as they are."""
    if fit.objective.rows is rows:
        return fit
    objective = objective_for(fit.system(), rows, fit.objective.poll)
    prior, params = replace(prior, rules=fit.prior.rules), objective.network.terms.params
    lines = objective.solve(params, prior, fit.lines) if solve else fit.lines
    return objective.measure(objective.coding.start, params, lines, prior, solved=solve)


def _with_rare_classes_weighted(fit: Fit, run: Recorder) -> Fit:
    objective = fit.objective
    scores = np.hstack([outputs for *_, outputs in objective.answered(fit.params, fit.lines)])
    if not (offsets := rare_offsets(scores, objective.rows.y)).any():
        return fit
    run.notes.append(weighting_note(offsets, objective.network.template.output_names))
    lines = fit.lines.copy()
    lines[..., -1] += offsets[:, None]
    return _with_lines(fit, lines)


def _with_lines(fit: Fit, lines: Floats) -> Fit:
    return fit.objective.measure(fit.theta, fit.params, lines, fit.prior, solved=False)
