"""What a figure is made from when no window has chosen: a design, and the names that the user gave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from anfis_studio.analysis.assessment import Assessment
from anfis_studio.analysis.explain.explanation import Explanation, explanation_of
from anfis_studio.analysis.sampling import typical_inputs
from anfis_studio.control.charts import Responses
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import first_few
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.prepare.recipe import Recipe
from anfis_studio.fis.system import System
from anfis_studio.project.assessing import assessed
from anfis_studio.project.design import Design, Project
from anfis_studio.project.explaining import subject_of
from anfis_studio.project.loops import responses


@dataclass(eq=False)
class Source:
    """Each part is worked out when a figure first asks for it."""

    project: Project
    design: Design
    of: Sequence[str] = ()  # the variables, set or scenario to show
    values: Mapping[str, str] = field(default_factory=dict)  # of inputs, as typed
    offered: list[str] = field(default_factory=list)  # every name that the figure could have taken

    def pick(
        self, names: Sequence[str], count: int = 1, usual: int = 0, first: Sequence[int] = ()
    ) -> list[int]:
        """The positions of those that the user named, then ``first``, then from ``usual`` on."""
        self.offered += names
        named = [names.index(name) for name in self.of if name in names]
        if len(named) > count:
            raise AnfisError(f"This figure shows at most {count} of {first_few(names, 12)}.")
        return list(dict.fromkeys([*named, *first, *range(usual, len(names))]))[:count]

    @property
    def system(self) -> System:
        """The design's."""
        return self.design.system

    @property
    def data(self) -> Data | None:
        """The design's own, or else the project's."""
        return self.design.data or self.project.data

    @cached_property
    def recipe(self) -> Recipe:
        """How the system's variables stand to the columns."""
        return self.design.unsettled_model.recipe_for()

    @property
    def input_names(self) -> list[str]:
        """As the window lists them."""
        return [feature.quantity for feature in self.recipe.inputs]

    @cached_property
    def assessment(self) -> Assessment | None:
        """None if there is no data that fits the design."""
        return assessed(self.design.calibrated(), self.project.data)

    @cached_property
    def explanation(self) -> Explanation:
        """What matters to it."""
        return explanation_of(subject_of(self.design, self.project.data))

    @cached_property
    def responses(self) -> Responses:
        """Of its loop, in the scenario that was named."""
        loop = self.design.loop
        assert loop is not None
        (at,) = self.pick([scenario.name for scenario in loop.scenarios])
        return responses(self.system, loop, loop.scenarios[at])

    @cached_property
    def probe(self) -> tuple[float, ...]:
        """The inputs to look at: those given, and typical values for the rest."""
        features = dict(zip(self.input_names, self.recipe.inputs, strict=True))
        if unknown := [name for name in self.values if name not in features]:
            raise AnfisError(f"There is no input '{unknown[0]}'. The inputs are {first_few(features, 12)}.")
        if computed := [name for name in self.values if self.recipe.follows(features[name])]:
            raise AnfisError(f"'{computed[0]}' is computed from other inputs. Set those in its place.")
        values = typical_inputs(self.assessment.dataset, self.system.support) if self.assessment else {}
        values = values | {features[n].name: features[n].typed(text) for n, text in self.values.items()}
        return self.recipe.consistent([values.get(each.name, each.middle) for each in self.system.inputs])
