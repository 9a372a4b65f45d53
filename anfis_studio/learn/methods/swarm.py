"""Training by a search over the terms; for a Sugeno system, followed by Levenberg-Marquardt."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.methods.differences import with_first_lines
from anfis_studio.learn.methods.hybrid import refresh_due
from anfis_studio.learn.methods.lm import descend
from anfis_studio.learn.methods.polish import on_rows, polished
from anfis_studio.learn.objective.evidence import settled, starting_fit
from anfis_studio.learn.objective.mamdani import MamdaniFit, MamdaniObjective
from anfis_studio.learn.objective.objective import Fit
from anfis_studio.learn.recorder import Recorder
from anfis_studio.learn.request import Job
from anfis_studio.optimise.problem import Report, SearchProblem, Swarm
from anfis_studio.optimise.searches import SEARCHES
from anfis_studio.optimise.system_coding import REACH, SPREAD

_SEARCH_ROWS = 10_000  # more would slow every evaluation, and hardly change the ranking of the members
_STAGE = "Searching"

_Explore = Callable[[SearchProblem, Report], Swarm]
_Fit = TypeVar("_Fit", Fit, MamdaniFit)


class _Best(Generic[_Fit]):
    """The best θ so far: as a fit to all the rows, and to the sample on which members are evaluated."""

    def __init__(self, overall: _Fit, sampled: _Fit, run: Recorder) -> None:
        self.overall: _Fit = overall
        self.sampled: _Fit = sampled
        self._run = run

    @property
    def problem(self) -> SearchProblem:
        coding, start = self.overall.objective.coding, self.overall.theta
        box = coding.clip(start - REACH), coding.clip(start + REACH)
        return SearchProblem(start, box, lambda members: self.sampled.costs(members), SPREAD)

    def update(self, change: Callable[[_Fit], _Fit]) -> None:
        sampled = change(self.sampled)
        self.overall = sampled if self.overall is self.sampled else change(self.overall)
        self.sampled = sampled

    def record(self, swarm: Swarm) -> bool:
        """Count a generation as an epoch. The recorder ends the run."""
        if swarm.costs.min() < self.sampled.cost * (1 - 1e-9):
            theta: Floats = swarm.members[swarm.costs.argmin()].copy()
            self.update(lambda fit: fit.moved(theta))
        self._run.record(self.overall, _STAGE)
        return True


def train(search: str, job: Job, population: int, polish: bool, **options: int) -> None:
    """One epoch a generation, after one for the start; the polish is the last."""

    def explore(problem: SearchProblem, report: Report) -> Swarm:
        return SEARCHES[search](problem, population, job.run.rng, report, **options)

    if job.start.is_plain_sugeno:
        _with_least_squares(job, explore, polish)
    else:
        _with_output_terms(job, explore)


def _with_output_terms(job: Job, explore: _Explore) -> None:
    """Search the terms of the inputs and of the outputs together."""
    run, objective = job.run, MamdaniObjective(with_first_lines(job), job.rows, job.run.poll)
    run.record(first := objective.fit(objective.coding.start), _STAGE)
    if len(first.theta):
        sample = job.rows.sample(_SEARCH_ROWS, run.rng)
        best = _Best(first, first if sample is job.rows else objective.on(sample).fit(first.theta), run)
        explore(best.problem, best.record)


def _with_least_squares(job: Job, explore: _Explore, polish: bool) -> None:
    """Search the input terms, and solve for the consequents of each member."""
    run = job.run
    run.record(first := starting_fit(job.objective(), run.state), _STAGE)
    if not len(first.theta):
        return
    best, sample = _Best(first, first, run), job.rows.sample(_SEARCH_ROWS, run.rng)
    if sample is not job.rows:
        best.sampled = starting_fit(on_rows(first.objective, sample), run.state)

    def report(swarm: Swarm) -> bool:
        if polish and run.left <= 1:
            return False
        best.record(swarm)
        if refresh_due(len(run.errors)):
            best.update(lambda fit: settled(fit, 1))
            swarm.costs = swarm.evaluate(swarm.members)
        return True

    swarm = explore(best.problem, report)
    fit = polished(best.sampled, swarm.members[swarm.costs.argsort()], run)
    if sample is not job.rows:
        fit = descend(settled(best.overall.moved(fit.theta), 2), 6, 1e-3, damping=1e-4)[-1].fit
    if fit.beats(best.overall) and fit.rmse < (searched := best.overall.rmse):
        note = (
            f"The polish by Levenberg-Marquardt took the training RMSE from {searched:.4g} to {fit.rmse:.4g}."
        )
        run.notes.append(note)
    run.record(fit, "Polishing")
