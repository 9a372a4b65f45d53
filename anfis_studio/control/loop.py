"""A loop as a design stores it: the plant, the controller's wiring, and the scenarios to try."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Any

from anfis_studio.control.controller import Controller
from anfis_studio.control.equations import Equations, parse_equations
from anfis_studio.control.learned import Learned
from anfis_studio.control.structures import COSTS
from anfis_studio.control.transfer import Transfer, parse_transfer
from anfis_studio.core.arguments import guarded
from anfis_studio.core.errors import AnfisError
from anfis_studio.model.predictor import Predictor

MAX_STEPS = 200_000


@dataclass(frozen=True)
class Plant:
    """A transfer function in s, or differential equations driven by u; with a dead time in seconds."""

    text: str = "1/((s + 1)(0.5s + 1))"
    delay: float = 0.0
    learned: Learned | None = None  # in place of the text

    def __post_init__(self) -> None:
        if not 0 <= self.delay < math.inf:
            raise AnfisError(f"The dead time must be 0 or more, not {self.delay:g}.")
        _ = self.model

    @property
    def model(self) -> Transfer | Equations | Learned:
        """What it was parsed to."""
        text = re.sub(r"^\s*\w+\(s\)\s*=", "", self.text)  # as in G(s) = ...
        return self.learned or (parse_equations if "=" in text else parse_transfer)(text)

    @property
    def dead_time(self) -> float:
        """The delay, with any that the transfer function holds."""
        return self.delay + (model.delay if isinstance(model := self.model, Transfer) else 0.0)

    @property
    def measured(self) -> list[str]:
        """The names of the output and of any other states."""
        if isinstance(model := self.model, Equations):
            return model.measured
        return [model.recipe.outputs[0].column if isinstance(model, Learned) else "output"]

    @property
    def description(self) -> str:
        """The plant in one line."""
        if self.learned is not None:
            text = f"{self.measured[0]} from {self.learned.effort}, as learned by '{self.learned.name}'"
        else:
            text = "; ".join(filter(None, map(str.strip, self.text.splitlines())))
        return text + (f", with a dead time of {self.delay:g} s" if self.delay else "")


@dataclass(frozen=True)
class Scenario:
    """One trial of a loop. The set point steps at t = 0."""

    name: str = "Step"
    setpoint: float = 1.0
    steps: tuple[tuple[float, float], ...] = ()  # later (time, set point) pairs
    load: float = 0.0  # added to the effort from halfway through the run
    noise: float = 0.0  # the sensor's standard deviation
    gain: float = 1.0  # a factor on the plant's gain
    extra_delay: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", tuple(sorted((float(t), float(to)) for t, to in self.steps)))
        numbers = (self.setpoint, self.load, self.noise, self.gain, self.extra_delay, *sum(self.steps, ()))
        if not all(abs(number) < 1e100 for number in numbers):
            raise AnfisError("A scenario's values must be finite numbers.")
        if self.noise < 0 or self.gain <= 0 or any(time <= 0 for time, _ in self.steps):
            raise AnfisError("Noise cannot be negative, and a gain factor or a step's time must be above 0.")


@dataclass(frozen=True)
class Loop:
    """All that surrounds a fuzzy system when it controls something.

    ``pid`` is the tuned PID to compare with: a "pd+i" controller whose f is the sum of its inputs.
    """

    plant: Plant = field(default_factory=Plant)
    controller: Controller = field(default_factory=Controller)
    duration: float = 10.0
    scenarios: tuple[Scenario, ...] = (Scenario(),)
    cost: str = "robust"
    pid: Controller | None = None

    def __post_init__(self) -> None:
        if isinstance(text := vars(self)["plant"], str):
            object.__setattr__(self, "plant", Plant(text))
        elif not isinstance(text, Plant):
            raise AnfisError(f"The plant is a Plant, or text such as '1/(2s + 1)', not {text!r}.")
        object.__setattr__(self, "scenarios", tuple(self.scenarios))
        if not 2 <= (steps := self.duration / self.controller.sample_time) <= MAX_STEPS:
            raise AnfisError(
                f"A run takes 2 to {MAX_STEPS:,} samples, not {steps:,.7g}. "
                "Change the duration or the sample time."
            )
        if not self.scenarios or not all(isinstance(each, Scenario) for each in self.scenarios):
            raise AnfisError("A loop needs at least one scenario, and each must be a Scenario.")
        if self.cost not in COSTS:
            raise AnfisError(f"There is no cost '{self.cost}'. Use one of: {', '.join(COSTS)}.")

    @property
    def steps(self) -> int:
        """How many sample times a run lasts."""
        return round(self.duration / self.controller.sample_time)

    def check(self, system: Predictor) -> None:
        """Refuse a system that cannot close this loop."""
        self.controller.check(system)
        if self.controller.structure == "state" and len(system.inputs) > len(names := self.plant.measured):
            raise AnfisError(
                f"State feedback gives each of the system's {len(system.inputs)} inputs a state, but the "
                f"plant offers only: {', '.join(names)}. Describe it by equations, one for each state."
            )

    @guarded
    def scenario(self, name: str | None = None) -> Scenario:
        """The scenario of that name; by default the first."""
        for scenario in self.scenarios:
            if name is None or scenario.name.casefold() == name.casefold():
                return scenario
        names = ", ".join(scenario.name for scenario in self.scenarios)
        raise AnfisError(f"There is no scenario '{name}'. The scenarios are: {names}.")

    def changed(self, **changes: Any) -> "Loop":
        """The loop after an edit. The PID goes if it was tuned for other conditions than these."""
        loop = replace(self, **changes)
        return loop if loop._conditions == self._conditions else replace(loop, pid=None)

    @property
    def _conditions(self) -> object:
        hardware = replace(self.controller, structure="pid", gains=(1.0,) * 4, setpoint_weight=1.0)
        return self.plant, hardware, self.duration, self.scenarios, self.cost
