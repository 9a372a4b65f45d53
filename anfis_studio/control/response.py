"""A loop's response to a scenario, with its measures and what is wrong with it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anfis_studio.control.law import Block
from anfis_studio.control.loop import Loop, Scenario
from anfis_studio.control.runs import Stop, load_sample, setpoints, trace
from anfis_studio.control.tables import can_tabulate, lookup
from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import aligned, number
from anfis_studio.model.predictor import Predictor

BAND = 0.02  # of the step, within which the output has settled
_DIVERGED = 1e6  # a run is cut off at an error this many times the step, the load and 1
_ROUNDING = 1e-12  # errors that a loop at rest may show
MEASURES = {
    "rise_time": "Rise time (s)",
    "overshoot": "Overshoot (%)",
    "settling_time": "Settling time (s)",
    "iae": "IAE",
    "itae": "ITAE",
}


@dataclass(frozen=True, eq=False, repr=False)
class Response:
    """The signals of one run, a value per sample. Those of a run that diverges end early.

    Rise time, overshoot and settling time are of the first step, and NaN where it has none.
    """

    loop: Loop
    scenario: Scenario
    setpoint: Floats
    output: Floats
    effort: Floats
    inputs: Floats  # (samples, inputs): what the fuzzy system was given
    doubts: tuple[str, ...] = ()
    bounds: tuple[Floats, Floats] | None = None  # of an interval type-2 system's outputs at those inputs
    substeps: int = 1  # of the integration, per sample

    def __repr__(self) -> str:
        rows = [(label, shown(getattr(self, name))) for name, label in MEASURES.items()]
        return "\n".join([aligned(rows), *self.remarks])

    @cached_property
    def time(self) -> Floats:
        """In seconds."""
        return np.arange(len(self.output), dtype=np.float64) * self.loop.controller.sample_time

    @property
    def diverged(self) -> bool:
        """Whether the run was cut off."""
        return len(self.output) <= self.loop.steps

    @cached_property
    def _events(self) -> list[int]:
        """The samples at which the set point or the load changes, between the first and the end."""
        loads = [load_sample(self.loop)] if self.scenario.load else []
        return sorted(
            {0, *(np.flatnonzero(np.diff(self.setpoint)) + 1).tolist(), *loads, self.loop.steps + 1}
        )

    @cached_property
    def _progress(self) -> Floats:
        """The output during the first step, from 0 at its start to 1 at the set point."""
        step = self.setpoint[0] - self.output[0]
        progress: Floats = (self.output[: self._events[1]] - self.output[0]) / (step or math.nan)
        return progress

    def _crossing(self, level: float, sample: int) -> float:
        """When the progress passes that level, just before that sample."""
        before, after = self._progress[sample - 1 : sample + 1]
        return float(sample - (after - level) / (after - before)) * self.loop.controller.sample_time

    @property
    def rise_time(self) -> float:
        """From 10 % to 90 % of the step."""
        if not (self._progress >= 0.9).any():
            return math.nan
        start, end = (self._crossing(level, int((self._progress >= level).argmax())) for level in (0.1, 0.9))
        return end - start

    @property
    def overshoot(self) -> float:
        """Past the set point, in per cent of the step."""
        return math.inf if self.diverged else 100 * float(np.maximum(self._progress.max() - 1, 0))

    @property
    def settling_time(self) -> float:
        """From when the output stays within 2 % of the step around the set point."""
        last = int(np.flatnonzero(~(np.abs(self._progress - 1) <= BAND))[-1])
        if last == len(self._progress) - 1 or not self.stable:
            return math.nan
        return self._crossing(1 + math.copysign(BAND, self._progress[last] - 1), last + 1)

    def _integral(self, weights: Floats | float) -> float:
        area = np.trapezoid(weights * np.abs(self.setpoint - self.output), self.time)
        return math.inf if self.diverged else float(area)

    @property
    def iae(self) -> float:
        """∫|e| dt over the whole run."""
        return self._integral(1.0)

    @property
    def itae(self) -> float:
        """∫t·|e| dt over the whole run."""
        return self._integral(self.time)

    @cached_property
    def _tolerance(self) -> float:
        size, errors = np.abs(self.setpoint - self.output[0]).max(), np.abs(self.setpoint - self.output)
        if self.scenario.load:  # its first effect may dwarf the step
            start = load_sample(self.loop)
            size = errors[start : start + start // 3].max(initial=size)
        size = size or errors.max()
        return float(BAND * max(size, _ROUNDING) + 3 * self.scenario.noise)

    @cached_property
    def _instability(self) -> str:
        """Judged on the stretch after the last change, by how its second half compares with its first."""
        if self.diverged:
            return (
                f"the output leaves all bounds, or is no longer defined, after {number(self.time[-1], 3)} s"
            )
        error = (self.setpoint - self.output)[self._events[-2] :]
        late = error[len(error) // 3 :]
        if len(late) < 8:
            return ""
        # Swings are the distances between turning points; small ones are noise.
        moving = np.flatnonzero(np.diff(late))
        turns = moving[1:][np.diff(np.sign(np.diff(late)[moving])) != 0]
        swings = np.abs(np.diff(late[turns]))
        large, (first, second) = swings[swings > 2 * self._tolerance], np.array_split(late, 2)
        if (
            len(large) >= 3
            and large[-2:].mean() > 0.97 * large[:2].mean()
            and np.ptp(second) > 2 * self._tolerance
        ):
            return "the output swings without dying down"
        worst = np.abs(error[: len(error) // 3]).max()
        further = np.abs(second).max() > max(1.1 * worst, np.abs(first).max(), self._tolerance / BAND)
        if further and np.ptp(second) > 0.9 * np.ptp(first):
            return "the output moves ever further from the set point"
        return ""

    @property
    def stable(self) -> bool:
        """Whether the run shows no sign of instability."""
        return not self._instability

    @property
    def remarks(self) -> list[str]:
        """What is wrong with the run, in sentences."""
        if not self.stable:
            return [f"The loop is unstable: {self._instability}.", *self.doubts]
        errors = np.abs(self.setpoint - self.output)[-max(self.loop.steps // 50, 1) :]
        if errors.max() > self._tolerance:
            off = number(errors.max(), 3)
            return [f"The output has not settled: at the end it is {off} from the set point.", *self.doubts]
        last = self.effort[-max((self.loop.steps - self._events[-2]) // 5, 1) :]
        if not self.scenario.noise and np.abs(np.diff(last)).sum() > np.ptp(self.effort) > _ROUNDING:
            return ["The output is near the set point, but the effort keeps swinging.", *self.doubts]
        return list(self.doubts)


def shown(measure: float) -> str:
    """A measure as text."""
    return number(round(measure, 9), 4) if math.isfinite(measure) else "–"


def _respond(
    loop: Loop,
    scenario: Scenario,
    system: Predictor | None,
    *,
    quick: bool = False,
    should_stop: Stop = None,
    substeps: int = 1,
) -> Response:
    if system is not None:
        loop.check(system)
        block = lookup(system) if quick and can_tabulate(system) else Block.of(system)
    elif loop.pid is None:
        raise AnfisError("The loop has no PID to compare with yet. Tune it first.")
    else:
        block = Block.linear(2)
    controller = loop.pid if system is None and loop.pid else loop.controller
    run = trace(loop, scenario, controller, block, should_stop, substeps)
    wanted = setpoints(loop, scenario)
    size = max(np.abs(wanted - run.outputs[0]).max(), abs(scenario.load), 1.0)
    bounded = (np.abs(run.outputs - wanted) <= _DIVERGED * size) & np.isfinite(run.efforts)
    kept = slice(None if bounded.all() else max(int(bounded.argmin()), 1))
    doubts, bounds = [], None
    if not run.accurate:
        doubts.append("The equations change too fast to follow exactly. Shorten the sample time.")
        if not bounded.all():  # it is the integration that is unstable, and perhaps not the loop
            raise AnfisError(
                "The equations change too fast to follow, or are not defined where the run goes. Shorten "
                "the sample time, or keep roots and logarithms defined, as in sqrt(max(x, 0))."
            )
    if late := [time for time, _ in scenario.steps if time >= loop.duration]:
        doubts.append(f"The run ends before the step at {late[0]:g} s.")
    if loop.plant.dead_time + scenario.extra_delay < 0:
        doubts.append("The extra delay would make the dead time negative, so 0 was taken.")
    if system is not None:
        inference = system.infer(run.inputs[kept])
        bounds = inference.bounds
        if share := inference.no_rule.any(axis=1).mean():
            doubts.append(f"No rule fires in {number(100 * share, 3)} % of the samples.")
    if (learned := loop.plant.learned) is not None:
        for column, values in ((learned.effort, run.efforts), (loop.plant.measured[0], run.outputs)):
            low, _, high = learned.usual(column)
            if (np.abs(values[kept] - (low + high) / 2) > 0.51 * (high - low)).any():
                doubts.append(f"{column} leaves the range of the log, where the plant is a guess.")
    signals = (wanted, run.outputs, run.efforts, run.inputs)
    wanted, outputs, efforts, inputs = (signal[kept] for signal in signals)
    return Response(loop, scenario, wanted, outputs, efforts, inputs, tuple(doubts), bounds, run.substeps)


def simulate(
    system: Predictor | None, loop: Loop, scenario: Scenario | str | None = None, *, should_stop: Stop = None
) -> Response:
    """The response of a loop around that system, or with None around its tuned PID.

    The scenario is one of the loop's by name, by default the first, or any other.

    >>> from anfis_studio import Controller, Loop, example
    >>> loop = Loop("1/(s + 1)", Controller("pi", gains=(1, 0.5, 0, 4)))
    >>> response = simulate(example("controller").system, loop)
    >>> response.stable, round(response.output[-1], 2).item()
    (True, 1.0)
    """
    chosen = scenario if isinstance(scenario, Scenario) else loop.scenario(scenario)
    return _respond(loop, chosen, system, should_stop=should_stop)


def preview(system: Predictor, loop: Loop, scenario: Scenario, substeps: int = 1) -> Response:
    """Nearly the same response in a fraction of the time, through a lookup table of the system."""
    return _respond(loop, scenario, system, quick=True, substeps=substeps)
