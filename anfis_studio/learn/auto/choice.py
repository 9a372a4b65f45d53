"""Auto: learn a readable system and a precise one, and give the readable one unless it costs too much."""

from __future__ import annotations

import contextlib
import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import counted
from anfis_studio.fis.checks.violations import is_constrained
from anfis_studio.fis.system import System
from anfis_studio.learn.auto.precise import search
from anfis_studio.learn.auto.readable import learner
from anfis_studio.learn.auto.replicates import independent
from anfis_studio.learn.auto.teacher import teachers_of
from anfis_studio.learn.constraints.enforcing import affordable, rules_out_precise
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.recorder import Epoch, FinishedError, Recorder
from anfis_studio.learn.request import Job

TOLERANCE = 1.15  # how many times the precise system's error the readable one may have
_DOUBT, _FEW_ROWS = 0.45, 1000  # see ``_credence``
_FEW_MISTAKES = 0.015  # the share of the rows that it may misclassify on top of that
_ROUND_OFF = 1e-5  # in spreads of the target
# The estimates are often ten points off, so a difference is given only in words. Each holds up to its figure.
_RATIOS = {1.05: "", TOLERANCE: "a little", 1.6: "clearly", math.inf: "far"}
_MISTAKES = {0.015: "", 0.05: "a little", 0.15: "clearly", math.inf: "far"}
# A parameter that a search chose fits the noise as well as this many fixed ones (against five-fold errors).
_OPTIMISM = {"readable": 2.6, "precise": search.OPTIMISM}
_MISTAKES_PER_PARAMETER = 0.25
_READABLE_SHARE = 0.35  # of the run's progress
_FAR_AHEAD = 1.5  # a training error this many times lower is likely to win
_JUDGED_ROWS = 20_000


@dataclass(frozen=True)
class _Entry:
    method: str
    epoch: Epoch
    notes: Sequence[str]
    rules: int
    error: float  # see ``estimated_error``


class _SecondRun(Recorder):
    """The precise search's own record. The run shows the readable system until this one is far ahead."""

    def __init__(self, run: Recorder, readable: Epoch, rng: np.random.Generator) -> None:
        super().__init__(finish=run.finish, poll=run.poll)
        self.epochs, self.rng = run.epochs, rng
        self._run, self._readable, self._shown, self._stage = run, readable, readable, ""

    def record(self, epoch: Epoch, stage: str, fraction: float = 0.0, *, best: bool = False) -> None:
        run, before = self._run, (self._shown, self._stage)
        if run.left > 1:
            if epoch.rmse < min(self._shown.rmse, self._readable.rmse / _FAR_AHEAD):
                self._shown, run.method, run.notes = epoch, "precise", self.notes
            self._stage, done = stage, _READABLE_SHARE + (0.99 - _READABLE_SHARE) * fraction
            if self._shown is not before[0] or stage != before[1]:
                run.record(self._shown, f"Precise system: {stage.lower()}", done, best=True)
        with contextlib.suppress(FinishedError):  # the search keeps within its epochs by itself
            super().record(epoch, stage, fraction, best=best)


def train(job: Job, max_rules: int, max_terms: int | None) -> None:
    """The ``auto`` method. Each learner draws the random numbers that it would draw alone."""
    run, rng, rows = job.run, copy.deepcopy(job.run.rng), independent(job.rows)
    run.method = "readable"
    teachers, most_readable = teachers_of(rows, run), min(max_rules, learner.MOST_RULES)
    outcome = learner.learned(job, rows, most_readable, max_terms, _READABLE_SHARE, teachers)
    run.notes = list(outcome.notes)
    if run.left > 1:
        run.record(outcome.draft, "Readable rules found", _READABLE_SHARE, best=True)
    if is_constrained(job.start) and rules_out_precise(job, outcome.draft, max_rules, max_terms):
        run.record(outcome.draft, "Done", 1.0, best=True)
        return
    lowest_check, second = run.lowest_check, _SecondRun(run, outcome.draft, rng)
    try:
        size = search.train(job.skeleton, job.rows, second, max_rules, max_terms, rows, teachers)
    except AnfisError:  # a table too wide for the precise search still has its readable system
        run.record(outcome.draft, "Done", 1.0, best=True)
        return
    assert second.best is not None
    judged = rows.sample(_JUDGED_ROWS, rng)

    def entry(method: str, epoch: Epoch, notes: Sequence[str], size: float) -> _Entry:
        system = epoch.system()
        optimism = _OPTIMISM[method] if len(system.rules) > 1 else 1.0
        error = estimated_error(system, judged, size / len(rows), optimism)
        return _Entry(method, epoch, notes, len(system.rules), error)

    chosen = entry("readable", outcome.draft, outcome.notes, outcome.size)
    other = entry("precise", second.best[1], second.notes, size)
    credence = _credence(rows)
    tolerance = TOLERANCE ** (1 / credence)
    if is_constrained(job.start):
        # Making the precise system obey is slow, so it is given up once it can no longer win.
        obeying = affordable(other.epoch, job, (chosen.error - _ROUND_OFF) / (tolerance * other.error))
        if obeying is None:
            run.method, run.notes = "readable", list(chosen.notes)
            run.record(chosen.epoch, "Done", 1.0, best=True)
            return
        other = entry("precise", obeying, second.notes, size)
    if chosen.error > tolerance * other.error + (_FEW_MISTAKES if rows.classify else _ROUND_OFF):
        chosen, other, lowest_check = other, chosen, None
    run.method, run.alternative, run.lowest_check = chosen.method, (other.method, other.epoch), lowest_check
    run.notes = [*chosen.notes, _verdict(chosen, other, credence, classify=rows.classify)]
    run.record(chosen.epoch, "Done", 1.0, best=True)


def estimated_error(system: System, rows: Rows, size: float, optimism: float) -> float:
    """On new rows, from the training rows and the system's effective parameters per row.

    For quantities it is the RMSE in spreads of the target, by generalised cross-validation. For classes
    it is the share of mistakes, with every class counting alike.
    """
    outputs = system.infer(rows.real_inputs()).outputs
    if rows.classify:
        counts, wrong = rows.y.sum(axis=1), outputs.argmax(axis=1) != np.arange(len(rows.y))[:, None]
        mistakes = (rows.y * wrong).sum(axis=1)[counts > 0] / counts[counts > 0]
        return float(mistakes.mean() + _MISTAKES_PER_PARAMETER * size)
    squares = np.square(rows.errors(outputs)).mean(axis=0)
    expected = squares / max(1 - size, 0.05) ** (2 * optimism)
    return math.exp(np.log(expected + _ROUND_OFF**2).mean() / 2)


def _credence(rows: Rows) -> float:
    """The power of the estimated errors' ratio that holds on new rows.

    Each estimate is noisy, so a large ratio is partly luck. On up to 1,000 real rows, about half of it holds.
    """
    return 1 - _DOUBT * math.sqrt(min(_FEW_ROWS / len(rows), 1))


def _verdict(chosen: _Entry, other: _Entry, credence: float, *, classify: bool) -> str:
    """One sentence on what the other system would gain or cost."""
    low, high = sorted((chosen.error, other.error))
    words, gap = (_MISTAKES, high - low) if classify else (_RATIOS, (high / max(low, 1e-300)) ** credence)
    degree = next(word for limit, word in words.items() if gap <= limit)
    if other.method == "precise" and (other.error > chosen.error or not degree):
        effect = "no better"
    else:
        effect = f"{degree or 'a little'} {'worse' if other.error > chosen.error else 'better'}"
    rival = f"the {other.method} one, of {counted(other.rules, 'rule')}"
    return f"Auto chose the {chosen.method} system: {rival}, would probably predict {effect}."
