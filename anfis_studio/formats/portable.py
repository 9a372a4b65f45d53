"""A system under names that MATLAB, Octave and fuzzylite all take, and the comments that undo the change."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from anfis_studio.fis.names import RULE_WORDS, safe_names
from anfis_studio.fis.system import MAX_SAMPLE_POINTS, System, Variable
from anfis_studio.formats.indexed_rules import indexed_line

_MARK = "% ANFIS Studio: "

# fuzzylite reads these as its own functions wherever a rule mentions them.
_FUNCTIONS = """abs acos acosh asin asinh atan atan2 atanh ceil cos cosh eq exp fabs floor fmod ge gt le
log log10 log1p lt max min neq pow round sin sinh sqrt tan tanh"""
FUZZYLITE_FUNCTIONS = frozenset(_FUNCTIONS.split())

Remark = dict[str, Any]


def with_variables(system: System, variables: Iterable[Variable], **changes: Any) -> System:
    """The system with its inputs and outputs, in that order, replaced."""
    both, count = tuple(variables), len(system.inputs)
    return replace(system, inputs=both[:count], outputs=both[count:], **changes)


def renamed(variable: Variable, name: str, term_names: Iterable[str]) -> Variable:
    """The variable with other names for itself and its terms."""
    terms = zip(variable.mfs, term_names, strict=True)
    return Variable(name, variable.range, tuple(t if t.name == n else replace(t, name=n) for t, n in terms))


def _names(names: list[str], reserved: Collection[str]) -> list[str]:
    # Only the lower-case spelling is a function, so a term called Max keeps its name.
    return safe_names(names, {*reserved, *FUZZYLITE_FUNCTIONS.intersection(map(_bare, names))})


def _bare(name: str) -> str:
    return safe_names([name])[0]


def portable(system: System, reserved: Collection[str] = RULE_WORDS) -> System:
    """The same system with every name a distinct ASCII identifier."""
    variables = system.inputs + system.outputs
    names = _names([variable.name for variable in variables], reserved)
    return with_variables(
        system,
        (
            renamed(variable, name, _names([term.name for term in variable.mfs], reserved))
            for variable, name in zip(variables, names, strict=True)
        ),
        name=safe_names([system.name], reserved)[0],
    )


def _remarks(system: System, safe: System) -> Iterator[Remark]:
    if system.name != safe.name:
        yield {"system": safe.name, "name": system.name}
    if system.sample_points != System.sample_points:
        yield {"sample_points": int(system.sample_points)}
    for variable, written in zip(system.inputs + system.outputs, safe.inputs + safe.outputs, strict=True):
        if variable.name != written.name:
            yield {"variable": written.name, "name": variable.name}
        for term, written_term in zip(variable.mfs, written.mfs, strict=True):
            place = {"variable": written.name, "term": written_term.name}
            if term.name != written_term.name:
                yield {**place, "name": term.name}
            if term.locked:
                yield {**place, "locked": True}
    for position, rule in enumerate(system.rules, 1):
        if rule.locked:
            yield {"rule": position, "reads": indexed_line(rule), "locked": True}


def remark_lines(system: System, safe: System) -> list[str]:
    """Comment lines, in ASCII, with what a .fis file of ``safe`` does not say about ``system``."""
    return [_MARK + json.dumps(remark) for remark in _remarks(system, safe)]


def _read_remarks(lines: Iterable[str]) -> dict[tuple[str, ...], Remark]:
    """The remarks by the place they describe. A damaged one is just a comment."""
    places: dict[tuple[str, ...], Remark] = {}
    for line in lines:
        if line.startswith(_MARK + "{"):
            with suppress(ValueError, RecursionError):
                remark = json.loads(line.removeprefix(_MARK))
                keys = [key for key in ("system", "variable", "term", "rule", "reads") if key in remark]
                places.setdefault((*keys[:1], *(str(remark[key]) for key in keys)), {}).update(remark)
    return places


def restored(system: System, lines: Iterable[str]) -> System:
    """The system with the remarks among ``lines`` applied, wherever they still name a part of it."""
    places = _read_remarks(lines)
    if not places:
        return system

    def name(*place: str) -> str:
        original = places.get(place, {}).get("name")
        return original if isinstance(original, str) else place[-1]

    def locked(*place: str) -> bool:
        return places.get(place, {}).get("locked") is True

    def variable(v: Variable) -> Variable:
        terms = [(term, ("variable", v.name, term.name)) for term in v.mfs]
        mfs = tuple(replace(term, name=name(*place), locked=locked(*place)) for term, place in terms)
        return Variable(name("variable", v.name), v.range, mfs)

    points = places.get((), {}).get("sample_points")
    fits = isinstance(points, int) and 2 <= points <= MAX_SAMPLE_POINTS
    return with_variables(
        system,
        map(variable, system.inputs + system.outputs),
        name=name("system", system.name),
        sample_points=points if fits else system.sample_points,
        rules=[
            replace(rule, locked=True) if locked("rule", str(position), indexed_line(rule)) else rule
            for position, rule in enumerate(system.rules, 1)
        ],
    )
