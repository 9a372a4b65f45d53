"""The swarm methods: a population search over the terms, then a polish by Levenberg-Marquardt."""

from __future__ import annotations

from collections.abc import Callable

from anfis_studio.fis.arrays import Floats
from anfis_studio.fis.system import System
from anfis_studio.learn.methods import searches
from anfis_studio.learn.methods.hybrid import refresh_due
from anfis_studio.learn.methods.polish import polished
from anfis_studio.learn.model.evidence import settled, starting_fit
from anfis_studio.learn.model.losses import objective_for
from anfis_studio.learn.model.mamdani import MamdaniFit, MamdaniObjective
from anfis_studio.learn.model.objective import Fit
from anfis_studio.learn.model.rows import Rows
from anfis_studio.learn.run import Run

SEARCHES: dict[str, Callable[..., None]] = {
    "abc": searches.bee_colony,
    "pso": searches.particle_swarm,
    "de": searches.differential_evolution,
    "ga": searches.genetic_algorithm,
}

_REACH = 1.0  # of the box about the start: half an input's range, or a factor of e in a width
_FIRST_REACH = 0.3


class _Population(searches.Swarm):
    """Members are values of θ. The first is the start, so the result cannot be worse."""

    def __init__(self, first: Fit | MamdaniFit, size: int, run: Run, spare: int) -> None:
        self.leader, self._run, self._spare = first, run, spare
        coding = first.objective.coding
        members = coding.clip(first.theta + run.rng.uniform(-1, 1, (size, len(first.theta))) * _FIRST_REACH)
        members[0] = first.theta
        super().__init__(
            members, coding.clip(first.theta - _REACH), coding.clip(first.theta + _REACH), run.rng
        )

    def evaluate(self, candidates: Floats) -> Floats:
        return self.leader.costs(candidates)

    def next_generation(self) -> bool:
        if self._run.left <= self._spare:
            return False
        best = self.costs.argmin()
        if self.costs[best] < self.leader.cost * (1 - 1e-9):
            self.leader = self.leader.moved(self.members[best].copy())
        self._run.record(self.leader, "Searching")
        if isinstance(self.leader, Fit) and refresh_due(len(self._run.errors)):
            self.leader = settled(self.leader, 1)
            self.costs = self.evaluate(self.members)
        return True


def train(
    method: str, system: System, rows: Rows, run: Run, population: int, polish: bool, **options: int
) -> None:
    """One epoch a generation; the polish is the last."""
    first: Fit | MamdaniFit
    if system.kind == "sugeno":
        first = starting_fit(objective_for(system, rows, run.poll), run.state)
    else:
        first, polish = MamdaniObjective(system, rows, run.poll).first_fit(), False
    run.record(first, "Searching")
    if not len(first.theta):
        return
    # Half the bees are onlookers, with no food source of their own.
    swarm = _Population(first, population // 2 if method == "abc" else population, run, spare=int(polish))
    SEARCHES[method](swarm, **options)
    if isinstance(swarm.leader, Fit):
        run.record(polished(swarm.leader, swarm.members[swarm.costs.argsort()], run), "Polishing")
