"""Tuning a loop: a PID to compare with, then the fuzzy controller's gains, then its terms as well."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from anfis_studio.control.controller import Controller
from anfis_studio.control.costs import Judge
from anfis_studio.control.law import Block
from anfis_studio.control.loop import Loop
from anfis_studio.control.pid import PID, equivalent, pid_of
from anfis_studio.control.runs import Stop
from anfis_studio.control.search import covariance_adaptation
from anfis_studio.control.structures import COSTS, STARTS
from anfis_studio.control.symmetry import SymmetricCoding
from anfis_studio.control.tables import batch_lookup, can_tabulate
from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError, CancelledError
from anfis_studio.core.text import number
from anfis_studio.fis.checks.broken_constraints import broken_constraints
from anfis_studio.fis.system import System
from anfis_studio.learn.catalogue import SEED
from anfis_studio.optimise.minimise import Minimum, minimise
from anfis_studio.optimise.problem import SearchProblem, Swarm

MAX_SAMPLES = 30_000  # over all the trials of one candidate
# The PID and the fuzzy controller's gains get the same search.
_STARTS = 300
_Search = tuple[str | Callable[..., Swarm], int, int]  # with its population and generations
_FOR_GAINS: _Search = covariance_adaptation, 80, 16
_FOR_TERMS: _Search = "patternsearch", 24, 22  # it moves only what helps, so unvisited terms stay as drawn
_TERM_REACH = 0.4  # as a share of half a variable's range
# The share of the cost that a move of that whole half must save, so that terms stay readable.
_MOVE_PENALTY = 0.01
_REACH = 4.0  # how far a gain may move from where the search starts, as a natural logarithm
_FAR_APART = 1.5  # likewise


@dataclass(frozen=True, repr=False)
class Tuned:
    """A tuned system and its loop, which holds the PID. Costs are those of the exact system."""

    system: System
    loop: Loop
    cost: float
    pid_cost: float
    start_cost: float
    stopped: bool = False

    def __repr__(self) -> str:
        began = number(self.start_cost) if self.start_cost < 1e6 * self.cost else "an unstable loop"
        return f"{'Stopped' if self.stopped else 'Tuned'}, from {began}. " + comparison(
            self.loop, self.cost, self.pid_cost
        )


def comparison(loop: Loop, cost: float, pid_cost: float) -> str:
    """How a controller's cost stands against the PID's."""
    change = cost / pid_cost - 1
    if abs(change) < 0.005:
        verdict = "the same as"
    elif change < 1:
        verdict = f"{abs(change) * 100:.1f} % {'better' if change < 0 else 'worse'} than"
    else:
        verdict = "far worse than"
    own = number(cost) if math.isfinite(cost) else "unbounded"
    unequal = ", which sees no state but the output" if loop.controller.structure == "state" else ""
    return f"{COSTS[loop.cost]} cost {own}: {verdict} the tuned PID's {number(pid_cost)}{unequal}."


def compare(system: System, loop: Loop, should_stop: Stop = None) -> str:
    """That sentence for a design as it stands; empty if its loop has no PID."""
    if loop.pid is None:
        return ""
    judge = Judge(loop, should_stop)
    return comparison(loop, judge.cost(loop.controller, Block.of(system)), judge.cost(loop.pid, PID))


@dataclass(frozen=True)
class TuningProgress:
    """Where a run has got to. ``reached`` builds the best system and loop so far."""

    stage: str
    fraction: float
    reached: Callable[[], tuple[System, Loop]]


class _Tuner:
    def __init__(
        self,
        system: System,
        loop: Loop,
        seed: int,
        progress: Callable[[TuningProgress], object],
        should_stop: Stop,
    ) -> None:
        self.system, self.loop, self.cost, self.stopped = system, loop, math.inf, False
        self.judge, self.exact = Judge(loop, should_stop), Judge(loop)
        self._seed, self._progress, self._rng = seed, progress, np.random.default_rng(seed)

    def _search(
        self,
        stage: str,
        share: tuple[float, float],
        problem: SearchProblem,
        build: Callable[[Floats], tuple[System, Loop]],
        size: _Search = _FOR_GAINS,
    ) -> Minimum:
        method, population, generations = size

        def report(best: Minimum) -> None:
            fraction = share[0] + (share[1] - share[0]) * best.generations / generations
            self._progress(TuningProgress(stage, fraction, lambda: build(best.point)))

        best = minimise(
            problem, method, generations=generations, population=population, seed=self._seed, progress=report
        )
        self.stopped = best.stopped
        return best

    def adopt(self, system: System, loop: Loop) -> None:
        """Searches see a lookup table, so only the exact cost decides what is kept."""
        if system is not self.system and any(broken_constraints(system)):
            return
        if (cost := self.exact.cost(loop.controller, Block.of(system))) <= self.cost:
            self.system, self.loop, self.cost = system, loop, cost

    def tune_pid(self) -> Controller:
        """Over the logarithms of the gain, the integral time and the derivative time, and the weight."""
        loop, unit = self.loop, self.judge.step / self.judge.push
        wiring = pid_of(loop.controller, 1, 1, 1, 1)

        def gains(points: Floats) -> Floats:
            p = np.exp(points[:, 0]) / unit
            integral, derivative = (loop.duration * np.exp(points[:, 1:3])).T
            return np.column_stack([p, p * derivative, np.ones(len(p)), p / integral])

        def costs(points: Floats) -> Floats:
            weights = points[:, 3].clip(0, 1)  # of two that do equally well, the one with less kick wins
            return self.judge.costs(wiring, PID, gains(points), weights) * (1 + 1e-4 * weights)

        def build(point: Floats) -> tuple[System, Loop]:
            p, d, _, i = gains(point[None])[0].tolist()
            return self.system, replace(loop, pid=pid_of(wiring, p, i, d, float(point[3].clip(0, 1))))

        # The weight's range reaches past 0 and 1, since the best is usually at one of them.
        starts = self._rng.uniform([-3, -5, -8, -1], [4, 1, -2, 2], (_STARTS, 4))
        bounds = np.array([-8.0, -9, -14, -1]), np.array([9.0, 7, 1, 2])
        start_costs, found = costs(starts), []
        for turn, kicks in enumerate(
            (starts[:, 3] < 0.1, starts[:, 3] > 0.5)
        ):  # each has a minimum of its own
            problem = SearchProblem(starts[kicks][start_costs[kicks].argmin()], bounds, costs, 1.0)
            found.append(self._search("Tuning a PID", (0.1 * turn, 0.1 * turn + 0.1), problem, build))
            if self.stopped:  # a half-tuned PID would flatter the fuzzy controller
                raise CancelledError
        _, self.loop = build(min(found, key=lambda best: best.cost).point)
        assert self.loop.pid is not None
        return self.loop.pid

    def _block(self, systems: list[System], repeats: int, points: int) -> Block:
        return batch_lookup(systems, repeats, points) if can_tabulate(systems[0]) else Block.of(systems[0])

    def _starting_gains(self, own: Floats, block: Block) -> Floats:
        """Gains near the controller's own, and gains that suit the plant's scales, of either sign."""
        controller, judge, system = self.loop.controller, self.judge, self.system
        brisk, largest = self.loop.duration / 10, [max(map(abs, v.range)) or 1 for v in system.outputs]
        inputs = [
            max(map(abs, span)) / judge.step * (brisk / 3 if n else 1) for n, span in enumerate(block.ranges)
        ]
        inputs += [0.0] * (len(own) - len(inputs) - (3 if controller.structure == "scheduler" else 2))
        if controller.structure == "scheduler":
            efforts = np.array([1, 1 / brisk, brisk / 10]) * judge.push / judge.step / np.mean(largest)
        else:
            on_error = controller.structure in ("pd+i", "state")
            efforts = judge.push / np.array([largest[0], brisk * (judge.step if on_error else largest[0])])
        suited = np.where(own == 0, 0, [*inputs, *efforts])
        opposite = suited.copy()  # for a rule table that was written for an error of the other sign
        opposite[len(inputs) : -1 if controller.structure in ("pd+i", "state") else None] *= -1
        starts = np.tile([own * (suited != 0), suited, opposite], (_STARTS // 3, 1))
        starts[3:] *= np.exp(self._rng.uniform(-2, 2, (_STARTS - 3, len(own))))
        return starts

    def _gains(self, start: Floats, points: Floats) -> Floats:
        gains = np.tile(start, (len(points), 1))
        gains[:, start != 0] *= np.exp(points)
        return gains

    def _with_gains(self, gains: Floats) -> Loop:
        controller = self.loop.controller
        kept = np.where(gains == 0, controller.gains, gains)  # those that the structure does not use
        return replace(self.loop, controller=replace(controller, gains=tuple(kept.tolist())))

    def tune_gains(self) -> None:
        """From the best of many starting gains, and again from the best one that is unlike the result."""
        controller, system = self.loop.controller, self.system
        block = self._block([system], 1, 81)
        starts = self._starting_gains(np.array(controller.gains_in_effect), block)
        starts = starts[self.judge.costs(controller, block, starts).argsort()]
        if not (used := starts[0] != 0).any():
            raise AnfisError(
                "Every gain is 0, and such a gain is left alone. Give them values to start from."
            )
        first = self._tune_gains_from(starts[0], block, (0.2, 0.35))
        unlike = np.abs(np.log(np.abs(starts[:, used] / first[used]))).max(axis=1) > _FAR_APART
        if not self.stopped:
            self._tune_gains_from(starts[unlike.argmax()], block, (0.35, 0.5))

    def _tune_gains_from(self, start: Floats, block: Block, share: tuple[float, float]) -> Floats:
        """Over their logarithms. One that is 0 stays 0."""
        controller, zeros = self.loop.controller, np.zeros(np.count_nonzero(start))

        def costs(points: Floats) -> Floats:
            return self.judge.costs(controller, block, self._gains(start, points))

        def build(point: Floats) -> tuple[System, Loop]:
            return self.system, self._with_gains(self._gains(start, point[None])[0])

        problem = SearchProblem(zeros, (zeros - _REACH, zeros + _REACH), costs, 1.0)
        system, loop = build(self._search("Tuning the gains", share, problem, build).point)
        self.adopt(system, loop)
        return np.array(loop.controller.gains_in_effect)

    def tune_terms(self) -> None:
        """Terms, consequents and gains together."""
        controller, base = self.loop.controller, self.system.expanded
        coding, start = SymmetricCoding(base), np.array(controller.gains_in_effect)
        count, trials = np.count_nonzero(start), len(self.judge.trials)

        def costs(points: Floats) -> Floats:
            block = self._block([*map(coding.system, points[:, count:])], trials, 25)
            penalty = 1 + _MOVE_PENALTY * np.abs(points[:, count:]).sum(axis=1)
            return np.multiply(
                penalty, self.judge.costs(controller, block, self._gains(start, points[:, :count]))
            )

        def build(point: Floats) -> tuple[System, Loop]:
            return coding.system(point[count:]), self._with_gains(self._gains(start, point[None, :count])[0])

        lower, upper = np.append(-np.ones(count), coding.lower), np.append(np.ones(count), coding.upper)
        problem = SearchProblem(0 * lower, (lower.clip(-_TERM_REACH), upper.clip(max=_TERM_REACH)), costs)
        self.adopt(*build(self._search("Tuning the terms", (0.5, 1), problem, build, _FOR_TERMS).point))


def tune_loop(
    system: System,
    loop: Loop,
    *,
    start: str = "design",
    terms: bool = True,
    seed: int = 0,
    progress: Callable[[TuningProgress], object] = lambda _: None,
    should_stop: Stop = None,
) -> Tuned:
    """Lower the loop's cost, and tune a PID on the same cost. The result is never worse than the start.

    With ``start="pid"`` the system gives way to the fuzzy equivalent of that PID. Without ``terms``, only
    the gains move. ``should_stop`` and Ctrl+C end the run with the best so far.

    >>> from anfis_studio import Controller, Loop, example
    >>> loop = Loop("1/(s + 1)^2", Controller(sample_time=0.2))
    >>> tuned = tune_loop(example("controller").system, loop, terms=False)
    >>> tuned.cost < tuned.start_cost
    True
    """
    if start not in STARTS:
        raise AnfisError(f"Tuning starts from {' or '.join(STARTS)}, not from '{start}'.")
    if (samples := loop.steps * len(loop.scenarios)) > MAX_SAMPLES:
        raise AnfisError(
            f"Tuning takes up to {MAX_SAMPLES:,} samples over all scenarios, not {samples:,}. "
            "Lengthen the sample time or shorten the duration."
        )
    if start == "design":
        loop.check(system)
    tuner = _Tuner(system, loop, SEED.checked(seed), progress, should_stop)
    pid = tuner.tune_pid()
    if not math.isfinite(pid_cost := tuner.exact.cost(pid, PID)):
        raise AnfisError(
            "No PID keeps this plant's output finite. Check the plant, or shorten the sample time."
        )
    if start == "pid":
        system, controller = equivalent(pid, tuner.exact)
        tuner.adopt(system, replace(tuner.loop, controller=controller))
    else:
        tuner.adopt(system, tuner.loop)
    start_cost = tuner.cost
    try:
        tuner.tune_gains()
        if terms and not tuner.stopped and can_tabulate(system):
            tuner.tune_terms()
    except (CancelledError, KeyboardInterrupt):
        tuner.stopped = True
    return Tuned(tuner.system, tuner.loop, tuner.cost, pid_cost, start_cost, tuner.stopped)
