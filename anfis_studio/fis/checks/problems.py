"""What is wrong or wasteful in a legal system, each as a sentence with the place it concerns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from anfis_studio.core.arrays import Floats, lattice
from anfis_studio.core.expressions import compute
from anfis_studio.core.pacing import paced
from anfis_studio.core.text import first_few, number
from anfis_studio.fis.checks.broken_constraints import broken_constraints
from anfis_studio.fis.checks.cancelling import cancelling
from anfis_studio.fis.curves.overlap import probe_axis, twins
from anfis_studio.fis.equations import input_symbols
from anfis_studio.fis.rule import Clause, Group, condition_of
from anfis_studio.fis.slots import Slot, slots
from anfis_studio.fis.system import Condition, Rule, System
from anfis_studio.fis.words.term_names import centre, side
from anfis_studio.fis.words.wording import ANY_VALUE

_UNCOVERED = 1e-6  # other tools treat a membership below this as none
_PROBES, _FEWEST_PROBES = 4000, 200
_MOST_CONDITIONS = 200_000_000  # to evaluate in the search for uncovered rows
_TWINS = 0.85  # the overlap of two terms, over their union
_FULL = 0.99  # a membership that counts as 1


@dataclass(frozen=True)
class Problem:
    """One finding. It points at a variable (and a term), at rules, or at a row of inputs."""

    text: str
    serious: bool = False  # it makes outputs meaningless somewhere, not just the system untidy
    slot: Slot | None = None
    term: int | None = None
    rules: tuple[int, ...] = ()
    point: tuple[float, ...] | None = None


def problems(system: System) -> list[Problem]:
    """What is wrong or wasteful in a system, serious findings first.

    It finds gaps and uncovered regions; duplicate, contradictory, dead and cancelling rules; unused and twin
    terms; terms and constants outside their range; and broken constraints.

    >>> from anfis_studio import example
    >>> problems(example("controller").system)
    []
    """
    if not system.rules:
        return [Problem("The system has no rules yet.", serious=True)]
    axes = [probe_axis(variable) for variable in paced(system.inputs)]
    found = [*_gaps(system, axes), *_uncovered(system, axes), *_repeats(system)]
    said = _conditions_said(system)
    used = {slot: {term for each in conditions for term in each.terms} for slot, conditions in said.items()}
    found += [*_dead_rules(system, axes, said), *_omitted_outputs(system), *_unused_terms(system, used)]
    found += [
        *_misplaced_terms(system, axes, used),
        *_stray_constants(system, used),
        *_cancelling_rules(system),
    ]
    found += _undefined_formulas(system)
    found += [Problem(text, serious=True, point=point) for text, point in broken_constraints(system)]
    return sorted(found, key=lambda problem: not problem.serious)


def _conditions_said(system: System) -> dict[Slot, set[Condition]]:
    """All that the rules say of each variable."""
    entries = zip(*(rule.antecedent + rule.consequent for rule in system.rules), strict=True)
    bracketed = [rule for rule in system.rules if rule.premise]
    return {
        slot: set(filter(None, map(condition_of, set(own)))).union(*map(slot.conditions, bracketed))
        for slot, own in zip(slots(system), entries, strict=True)
    }


def _gaps(system: System, axes: list[Floats]) -> Iterator[Problem]:
    if "brackets" in system.extras:  # what no rule covers is found all the same
        return
    for index, (variable, axis) in enumerate(zip(paced(system.inputs), axes, strict=True)):
        # Where some rule does without this input's terms, a gap between them does no harm by itself.
        conditions = map(condition_of, {r.antecedent[index] for r in system.rules if r.connective == "and"})
        if not variable.mfs or any(condition is None or condition.inverts for condition in conditions):
            continue
        x = np.union1d(axis, np.linspace(*variable.range, 501))
        bare = np.max([term.value(x) for term in variable.mfs], axis=0) < _UNCOVERED
        edges = np.flatnonzero(np.diff(bare, prepend=False, append=False)).reshape(-1, 2)
        for start, stop in edges:
            low, high = number(x[start]), number(x[stop - 1])
            where = f"at {low}" if low == high else f"between {low} and {high}"
            yield Problem(f"No term of {variable.name} covers it {where}.", slot=Slot("input", index))


def _uncovered(system: System, axes: list[Floats]) -> Iterator[Problem]:
    if math.prod(map(len, axes)) <= 4 * _PROBES:
        rows = lattice(axes)
    else:
        rng = np.random.default_rng(0)
        count = min(max(_MOST_CONDITIONS // (len(axes) * len(system.rules)), _FEWEST_PROBES), _PROBES)
        rows = np.column_stack([rng.choice(axis, count) for axis in axes])
    for output, silent in zip(system.outputs, system.infer(rows).no_rule.T, strict=True):
        if silent.any():
            point = rows[silent][silent.sum() // 2]
            values = ", ".join(f"{v.name} = {number(x)}" for v, x in zip(system.inputs, point, strict=True))
            share = f"about {silent.mean():.0%}" if silent.mean() >= 0.01 else "under 1%"
            yield Problem(
                f"No rule sets {output.name} in {share} of the input space, such as at {values}.",
                serious=True,
                point=tuple(point.tolist()),
            )


def _conclusion(system: System, rule: Rule, output: int) -> object:
    conclusion = rule.conclusions[output]
    term = conclusion.membership(system.outputs[output])
    return (term.params, term.formula, conclusion.hedges) if system.stage.has_lines else conclusion


def _repeats(system: System) -> Iterator[Problem]:
    first: dict[tuple[object, ...], int] = {}
    for index, rule in enumerate(system.rules):
        connective = rule.connective if len(rule.conditions) > 1 else "and"
        # Rules with one condition are fine together as long as they speak of different outputs.
        keys = {o: (rule.premise or rule.antecedent, connective, o) for o in rule.conclusions}
        earlier = {o: first[key] for o, key in keys.items() if first.setdefault(key, index) != index}
        clashes = [
            o
            for o, i in earlier.items()
            if _conclusion(system, system.rules[i], o) != _conclusion(system, rule, o)
        ]
        if clashes:
            other, name = earlier[clashes[0]], system.outputs[clashes[0]].name
            text = (
                f"Rules {other + 1} and {index + 1} contradict each other: "
                "the same conditions, but not the same"
            )
            yield Problem(f"{text} {name}.", rules=(other, index))
        elif earlier:
            other = min(earlier.values())
            yield Problem(f"Rule {index + 1} duplicates rule {other + 1}.", rules=(other, index))


def _dead_rules(system: System, axes: list[Floats], said: dict[Slot, set[Condition]]) -> Iterator[Problem]:
    @cache
    def never_true(slot: Slot, condition: Condition) -> bool:
        x = axes[slot.index] if slot.role == "input" else system.plan.grid(slot.index)
        term = condition.membership(slot.variable(system))
        if term.lower and condition.inverts:  # NOT reaches up to 1 less the lower function
            return bool(term.lower_value(x).min() == 1)
        logs = term.form.log_value(x, *term.params)
        return bool(logs.min() == 0 if condition.inverts else logs.max() == -np.inf)

    def never_met(part: Clause | Group) -> bool:
        if not isinstance(part, Group):
            return never_true(Slot("input", part[0]), part[1])
        return not part.negated and (any if part.connective == "and" else all)(map(never_met, part.parts))

    inputs = paced([slot for slot in said if slot.role == "input"])
    suspects = [slot for slot in inputs if any(never_true(slot, each) for each in said[slot])]
    for index, rule in enumerate(system.rules):
        false = [slot.index for slot in suspects if (own := slot.condition(rule)) and never_true(slot, own)]
        if rule.weight == 0:
            reason = "its weight is 0"
        elif false and (rule.connective == "and" or len(false) == len(rule.conditions)):
            variable = system.inputs[false[0]]
            reason = f"{variable.name} is never {rule.conditions[false[0]].text(variable)} within its range"
        elif rule.premise and never_met(rule.premise):
            reason = "its conditions are never met within the ranges"
        elif rule.connective == "or" and not rule.clauses:
            reason = "it has no conditions"
        elif not rule.conclusions:
            reason = "it concludes nothing"
        elif system.stage.has_curves and all(
            never_true(Slot("output", at), conclusion) for at, conclusion in rule.conclusions.items()
        ):
            reason = "its output term is 0 at every sample point of the range"
        else:
            continue
        yield Problem(f"Rule {index + 1} is dead: {reason}.", rules=(index,))


def _omitted_outputs(system: System) -> Iterator[Problem]:
    for position, output in enumerate(system.outputs if system.defuzzification == "wtaver" else ()):
        omitting = tuple(index for index, rule in enumerate(system.rules) if position not in rule.conclusions)
        if omitting:
            others = f" and {len(omitting) - 1} more" if len(omitting) > 1 else ""
            yield Problem(
                f"{output.name} is left out of rule {omitting[0] + 1}{others}. "
                "As in MATLAB, such a rule still counts in the average and pulls the output towards 0.",
                serious=True,
                rules=omitting,
            )


def _unused_terms(system: System, in_use: dict[Slot, set[int]]) -> Iterator[Problem]:
    for slot in slots(system):
        variable, used = slot.variable(system), in_use[slot]
        for index, term in enumerate(variable.mfs):
            if index not in used and not variable.linked and term.name != ANY_VALUE:
                yield Problem(f"No rule uses the term {term.name} of {variable.name}.", slot=slot, term=index)


def _misplaced_terms(system: System, axes: list[Floats], in_use: dict[Slot, set[int]]) -> Iterator[Problem]:
    """At most one finding of each kind for a variable, since a learned system may have dozens."""
    for slot in paced(slots(system)):
        variable = slot.variable(system)
        if not variable.mfs or variable.linked or (slot.role == "output" and system.stage.has_lines):
            continue
        used = sorted(at for at in in_use[slot] if variable.mfs[at].name != ANY_VALUE)
        axis = axes[slot.index] if slot.role == "input" else probe_axis(variable)
        terms = [variable.mfs[at] for at in used]
        curves = [term.value(axis) for term in terms]
        if pairs := [(a, b) for a, b in twins(curves, axis, _TWINS) if terms[a].lower == terms[b].lower]:
            first, second = (terms[at].name for at in pairs[0])
            more = f" The variable has {len(pairs)} such pairs." if len(pairs) > 1 else ""
            text = f"The terms {first} and {second} of {variable.name} are nearly the same.{more}"
            yield Problem(text, slot=slot, term=used[pairs[0][1]])
        # A shoulder may be centred outside, but it reaches 1 inside. A term that is 0 there kills its rules.
        if outside := [
            at for at, term in enumerate(terms) if side(variable, term) and 0 < curves[at].max() < _FULL
        ]:
            term = terms[outside[0]]
            more = f" The variable has {len(outside)} such terms." if len(outside) > 1 else ""
            where = f"centred outside the range, at {number(centre(term))}"
            text = f"The term {term.name} of {variable.name} is {where}.{more}"
            yield Problem(text, slot=slot, term=used[outside[0]])


def _stray_constants(system: System, in_use: dict[Slot, set[int]]) -> Iterator[Problem]:
    for index, output in enumerate(system.outputs if system.defuzzification == "wtaver" else ()):
        slot, (low, high) = Slot("output", index), output.range
        stray = [
            at
            for at in sorted(in_use[slot])
            if output.mfs[at].shape == "constant"
            and abs(output.mfs[at].params[0] - output.middle) > high - low
        ]
        if stray:
            values = first_few((number(output.mfs[at].params[0]) for at in stray), count=len(stray))
            span = f"{number(low)} to {number(high)}"
            text = f"Rules set {output.name} to {values}, far outside its range of {span}."
            yield Problem(text, slot=slot, term=stray[0])


def _undefined_formulas(system: System) -> Iterator[Problem]:
    for slot in slots(system) if system.extras else ():
        variable = slot.variable(system)
        for index, term in enumerate(variable.mfs):
            if not term.formula:
                continue
            read = [variable] if term.is_curve else system.inputs
            axes = [np.linspace(*each.range, 101) for each in read]
            columns = np.array(
                [np.random.default_rng(at).choice(axis, _PROBES) for at, axis in enumerate(axes)]
            )
            names = ["x"] if term.is_curve else input_symbols(len(read))
            undefined = np.isnan(
                compute(term.expression, dict(zip(names, columns, strict=True))) + columns[0]
            )
            if undefined.any():
                place = zip(read, columns[:, undefined.argmax()], strict=True)
                where = ", ".join(f"{each.name} = {number(x)}" for each, x in place)
                outcome = "the membership is 0" if term.is_curve else "its rules do not fire"
                text = f"The formula of {term.name} of {variable.name} has no value at {where}"
                yield Problem(
                    f"{text}, so {outcome} there.", serious=not term.is_curve, slot=slot, term=index
                )


def _cancelling_rules(system: System) -> Iterator[Problem]:
    for case in cancelling(system):
        (first, second), (one, other) = case.rules, map(number, case.answers)
        yield Problem(
            f"Rules {first + 1} and {second + 1} cancel each other, so neither can be read alone: they give "
            f"{one} and {other} where {system.outputs[case.output].name} is {number(case.result)}.",
            rules=case.rules,
            point=case.point,
        )
