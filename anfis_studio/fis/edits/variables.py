"""Edits to a system's variables, and whole new systems. Rules and Sugeno consequents follow."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.names import checked_name, unused_name
from anfis_studio.fis.edits.rules import meaningful
from anfis_studio.fis.edits.terms import evenly_spread, extent
from anfis_studio.fis.engine.reduction import reduced
from anfis_studio.fis.equations import in_old_units, input_symbols, with_inputs
from anfis_studio.fis.slots import Role, Slot
from anfis_studio.fis.stages import STAGES
from anfis_studio.fis.system import Condition, Kind, MembershipFunction, Rule, System, Variable

NEW_RANGE = (0, 1)


def _starter(name: str, curved: bool) -> Variable:
    return evenly_spread(Variable(name, NEW_RANGE), 3, "trimf" if curved else "constant")


def is_evenly_spread(variable: Variable) -> bool:
    """Whether the terms tile the range as those of a new variable do, or those that Spread makes."""
    if len(shapes := {term.shape for term in variable.mfs}) != 1:
        return False
    try:
        even = evenly_spread(variable, len(variable.mfs), shapes.pop())
    except AnfisError:  # too many terms, or a shape that cannot tile a range
        return False
    low, high = extent(variable)
    own, expected = ([term.params for term in each.mfs] for each in (variable, even))
    return bool(np.allclose(own, expected, rtol=0, atol=1e-3 * (high - low)))


def new_system(kind: Kind) -> System:
    """Two inputs and one output, with three terms each and no rules."""
    inputs = (_starter("input1", True), _starter("input2", True))
    return System(kind, kind, inputs, (_starter("output1", STAGES[kind].has_curves),))


def _with_lines(
    outputs: Sequence[Variable], change: Callable[[list[float]], list[float]], inputs: Mapping[int, str]
) -> tuple[Variable, ...]:
    """The outputs with ``change`` applied to every line, and those ``inputs`` put into every formula."""

    def changed(term: MembershipFunction) -> MembershipFunction:
        if term.shape == "equation":
            return replace(term, formula=with_inputs(term.formula, inputs))
        return replace(term, params=tuple(change(list(term.params)))) if term.shape == "linear" else term

    return tuple(replace(output, mfs=tuple(map(changed, output.mfs))) for output in outputs)


def _arranged(system: System, role: Role, order: Sequence[int], added: Sequence[Variable] = ()) -> System:
    """Keep that role's variables in ``order``, then append ``added``."""
    slot = Slot(role, 0)
    old = slot.siblings(system)
    variables = (*(old[index] for index in order), *added)

    def arranged(rule: Rule) -> Rule:
        if rule.premise and role == "input":
            kept = rule.premise.mapped(lambda at, c: (order.index(at), c) if at in order else None)
            return rule.with_logic(kept, len(variables))
        entries = rule.antecedent if role == "input" else rule.consequent
        moved: Any = (*(entries[index] for index in order), *[0] * len(added))
        return replace(rule, antecedent=moved) if role == "input" else replace(rule, consequent=moved)

    rules = list(map(arranged, system.rules))
    dropped = [index for index in range(len(old)) if index not in order]
    if dropped:
        rules = list(dict.fromkeys(meaningful(rules)))
    if role == "output":
        return replace(system, outputs=variables, rules=tuple(rules))

    def follow(line: list[float]) -> list[float]:
        constant = line[-1] + sum(line[index] * old[index].middle for index in dropped)
        return [line[index] for index in order] + [0.0] * len(added) + [constant]

    inputs = dict(zip(order, input_symbols(len(order)), strict=True)) | {
        at: f"({old[at].middle!r})" for at in dropped
    }
    outputs = _with_lines(system.outputs, follow, inputs)
    return replace(system, inputs=variables, outputs=outputs, rules=tuple(rules))


def add_variable(system: System, role: Role) -> System:
    """Append an input or an output that no rule uses yet."""
    slot = Slot(role, 0)
    variable = _starter(unused_name(role, system.input_names + system.output_names), slot.has_curves(system))
    return _arranged(system, role, range(len(slot.siblings(system))), [variable])


def remove_variable(system: System, slot: Slot) -> System:
    """Delete a variable. Linear consequents keep its effect at the middle of its range."""
    return _arranged(system, slot.role, [i for i in range(len(slot.siblings(system))) if i != slot.index])


def move_variable(system: System, slot: Slot, position: int) -> System:
    """Put a variable at another position among those of its role."""
    order = list(range(len(slot.siblings(system))))
    order.insert(max(position, 0), order.pop(slot.index))
    return _arranged(system, slot.role, order)


def rename_variable(system: System, slot: Slot, name: str) -> System:
    """Give a variable a name that no other has."""
    variable = slot.variable(system)
    others = [v.name for v in system.inputs + system.outputs if v is not variable]
    return slot.with_variable(system, replace(variable, name=checked_name(name, others)))


def set_range(system: System, slot: Slot, low: float, high: float, *, rescale: bool) -> System:
    """Change a range. With ``rescale`` it is a change of units: terms and consequents stretch with it."""
    if not low < high:
        raise AnfisError("The lower end of a range must be below its upper end.")
    variable = replace(slot.variable(system), range=(low, high))
    if not rescale:
        return slot.with_variable(system, variable)
    old_low, old_high = extent(slot.variable(system))
    scale = (high - low) / (old_high - old_low)
    offset = low - scale * old_low

    def stretched(term: MembershipFunction) -> MembershipFunction:
        if term.is_curve:
            return term.rescaled(scale, offset)
        if term.formula:
            return replace(
                term, formula=f"{scale:.15g} * ({term.formula}) {'+-'[offset < 0]} {abs(offset):.15g}"
            )
        return replace(
            term, params=(*(scale * p for p in term.params[:-1]), scale * term.params[-1] + offset)
        )

    def in_new_units(line: list[float]) -> list[float]:
        line[slot.index] /= scale
        line[-1] -= line[slot.index] * offset
        return line

    if slot.role == "input":
        inputs = {slot.index: in_old_units(f"x{slot.index + 1}", scale, offset)}
        system = replace(system, outputs=_with_lines(system.outputs, in_new_units, inputs))
    if variable.default is not None:
        variable = replace(variable, default=scale * variable.default + offset)
    return slot.with_variable(system, replace(variable, mfs=tuple(map(stretched, variable.mfs))))


def taking_after(system: System, slot: Slot, name: str, values: Floats) -> System:
    """Give a new variable a column's range and, unless it has been named, the column's name."""
    variable, known = slot.variable(system), values[np.isfinite(values)]
    if variable.range != NEW_RANGE or not is_evenly_spread(variable) or len(np.unique(known)) < 2:
        return system
    if re.fullmatch(rf"{slot.role}\d+", variable.name):
        system = rename_variable(system, slot, name)
    return set_range(system, slot, float(known.min()), float(known.max()), rescale=True)


def _as_constant(sets: list[Condition], conclusion: Condition) -> Condition:
    return Condition(sets.index(replace(conclusion, hedges=())), hedges=conclusion.hedges)


def to_sugeno(system: System) -> System:
    """MATLAB's ``convertToSugeno``: each output term becomes a constant at its centroid within the range.

    >>> from anfis_studio import example
    >>> to_sugeno(example("tipping").system).kind
    'sugeno'
    """
    if system.stage.has_lines:
        return system
    outputs, rules = [], list(system.rules)
    for position, variable in enumerate(system.outputs):
        grid, slot = system.plan.grid(position), Slot("output", position)
        # Sugeno has no NOT in a consequent, so a negated set becomes a constant of its own.
        negated = {c.term for rule in rules if (c := slot.condition(rule)) and c.negated}
        sets = [
            *map(Condition, range(len(variable.mfs))),
            *(Condition(t, True) for t in sorted(negated)[::-1]),
        ]
        constants = []
        for each in sets:
            heights = each.truth(variable, grid)
            centroid = grid @ heights / heights.sum() if heights.any() else variable.middle
            name = variable.mfs[each.term].name
            if system.stage.has_interval and heights.any():
                lower = variable.mfs[each.term].lower_value(grid)
                ends = (heights, 1 - lower) if each.negated else (lower, heights)
                centroid = reduced(grid[:, None], ends[0][:, None], ends[1][:, None])[0][0, 0]
            constants.append(
                MembershipFunction(f"not_{name}" if each.negated else name, "constant", (centroid,))
            )
        outputs.append(replace(variable, mfs=tuple(constants)))
        rules = [slot.with_each(r, partial(_as_constant, sets)) for r in rules]
    return System(
        system.name,
        "sugeno",
        system.inputs,
        tuple(outputs),
        tuple(rules),
        system.and_method,
        system.or_method,
        type_reduction=system.type_reduction,
    )
