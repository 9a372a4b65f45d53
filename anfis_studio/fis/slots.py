"""Addressing a system's variables, so that one edit serves inputs and outputs alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from anfis_studio.fis.system import Condition, Rule, System, Variable

Role = Literal["input", "output"]


@dataclass(frozen=True)
class Slot:
    """The place of one variable."""

    role: Role
    index: int

    def siblings(self, system: System) -> list[Variable]:
        """All the variables of this role."""
        return list(system.inputs if self.role == "input" else system.outputs)

    def variable(self, system: System) -> Variable:
        """The variable in this place."""
        return (system.inputs if self.role == "input" else system.outputs)[self.index]

    def has_curves(self, system: System) -> bool:
        """Whether its terms are curves, which Sugeno consequents are not."""
        return self.role == "input" or system.stage.has_curves

    def condition(self, rule: Rule) -> Condition | None:
        """What a rule says of this variable, if anything; nothing if that is in brackets."""
        return (rule.conditions if self.role == "input" else rule.conclusions).get(self.index)

    def conditions(self, rule: Rule) -> list[Condition]:
        """All that a rule says of this variable, in brackets or not."""
        if self.role == "input" and rule.premise:
            return [condition for at, condition in rule.clauses if at == self.index]
        said = rule.conditions if self.role == "input" else rule.conclusions
        return [said[self.index]] if self.index in said else []

    def with_each(self, rule: Rule, change: Callable[[Condition], Condition]) -> Rule:
        """The rule with all of those changed."""
        if self.role == "input":
            return rule.with_each(self.index, change)
        return self.with_condition(rule, (found := self.condition(rule)) and change(found))

    def with_condition(self, rule: Rule, condition: Condition | None) -> Rule:
        """The rule saying something else of this variable, or nothing."""
        change = rule.with_conditions if self.role == "input" else rule.with_conclusions
        return change({self.index: condition})

    def with_variable(
        self, system: System, variable: Variable, rules: Sequence[Rule] | None = None
    ) -> System:
        """The system with another variable in this place, and other rules if given."""
        variables = self.siblings(system)
        variables[self.index] = variable
        rules = system.rules if rules is None else tuple(rules)
        if self.role == "input":
            return replace(system, inputs=tuple(variables), rules=rules)
        return replace(system, outputs=tuple(variables), rules=rules)


def slots(system: System) -> list[Slot]:
    """Every variable's place, inputs first."""
    inputs = [Slot("input", index) for index in range(len(system.inputs))]
    return inputs + [Slot("output", index) for index in range(len(system.outputs))]


def curved_slots(system: System) -> list[Slot]:
    """The places of the variables whose terms are curves."""
    return [slot for slot in slots(system) if slot.has_curves(system)]
