"""The inputs at which the views look at a design, and what reaches each system of a tree from there."""

import math
from dataclasses import dataclass, field

from anfis_studio.fis.system import System
from anfis_studio.fis.tree import Tree
from anfis_studio.project.design import Design
from anfis_studio.project.trees import values_at


@dataclass
class Probe:
    """Values by name, so that they outlast an edit or a change of design."""

    typical: dict[str, float] = field(default_factory=dict)  # where to look until the user says otherwise
    _chosen: dict[str, float] = field(default_factory=dict)
    _forced: dict[str, float] = field(default_factory=dict)  # fed inputs that were set by hand, by label

    def inputs(self, design: Design) -> tuple[float, ...]:
        """The inputs of the system, or of the tree. A formula column follows its sources."""
        values, recipe = self.typical | self._chosen, design.unsettled_model.recipe_for()
        return recipe.consistent([values.get(v.name, v.middle) for v in design.system.inputs])

    def set_inputs(self, whole: System, values: dict[int, float]) -> None:
        """Move some of those, by position. Every value then flows from them again."""
        names = whole.input_names
        self._chosen |= {names[index]: float(value) for index, value in values.items() if index < len(names)}
        self.release()

    def release(self) -> None:
        """Let fed inputs follow their connections again."""
        self._forced = {}

    def reaching(self, design: Design, node: int) -> tuple[float, ...]:
        """The inputs of one system."""
        if not isinstance(whole := design.system, Tree):
            return self.inputs(design)
        flow = values_at(whole, self.inputs(design))
        values = {port: self._forced.get(whole.labels[port], flow[port]) for port in whole.fed_ports(node)}
        return tuple(whole.variable(port).middle if math.isnan(x) else x for port, x in values.items())

    def set_reaching(self, whole: System, node: int, values: dict[int, float]) -> None:
        """Move some of those. One that another system feeds is only held there, for a look at this one."""
        if not isinstance(whole, Tree):
            self.set_inputs(whole, values)
            return
        for port in (port for port in whole.fed_ports(node) if port.slot.index in values):
            value = float(values[port.slot.index])
            if (origin := whole.origins[port]) in whole.columns:
                self._chosen[whole.input_names[whole.columns[origin]]] = value
            else:
                self._forced[whole.labels[port]] = value
