"""What a system consists of, and the checks that make it legal from the moment it is built."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

from anfis_studio.core.errors import AnfisError
from anfis_studio.core.expressions import names_in
from anfis_studio.fis.curves.footprint import Lower
from anfis_studio.fis.equations import input_symbols
from anfis_studio.fis.operators import FURTHER_NORMS
from anfis_studio.fis.rule import Condition, Entry, Rule, condition_of
from anfis_studio.fis.stages import INTERVAL_STAGES, STAGES, TYPE_REDUCTIONS, Kind, OutputStage
from anfis_studio.fis.support import Support
from anfis_studio.fis.terms import CONSEQUENT_SHAPES, MembershipFunction
from anfis_studio.fis.variable import Variable

MAX_SAMPLE_POINTS = 100_001
_SHAPE_WORDS = {"points": "point-by-point term", "formula": "formula term", "equation": "formula consequent"}


@dataclass(frozen=True, repr=False)
class Definition:
    """Variables, rules and operators. ``System`` adds evaluation, which is built on this."""

    name: str
    kind: Kind
    inputs: tuple[Variable, ...]
    outputs: tuple[Variable, ...]
    rules: tuple[Rule, ...] = ()
    and_method: str = ""
    or_method: str = ""
    implication: str = ""
    aggregation: str = ""
    defuzzification: str = ""
    sample_points: int = 101
    support: Support | None = field(default=None, compare=False)  # it marks rows, and changes no output
    type_reduction: str = ""  # empty in a type-1 system

    def __post_init__(self) -> None:
        for part in ("inputs", "outputs", "rules"):
            object.__setattr__(self, part, tuple(getattr(self, part)))
        if self.kind not in STAGES:
            raise AnfisError(f"A system is 'mamdani' or 'sugeno', not '{self.kind}'.")
        if not self.inputs or not self.outputs:
            raise AnfisError("A system needs at least one input and one output.")
        if not 2 <= self.sample_points <= MAX_SAMPLE_POINTS:
            raise AnfisError(f"The number of sample points must lie between 2 and {MAX_SAMPLE_POINTS:,}.")
        self._check_terms()
        self._settle_type()
        self._settle_operators()
        self._check_rules()
        if self.support is not None:
            object.__setattr__(self, "support", self.support.following(self.input_names, self.output_names))

    def _settle_type(self) -> None:
        """One lower function makes a system type-2. Terms that have none then take MATLAB's default."""
        given = {term.lower is not None for variable in self.curved_variables for term in variable.mfs}
        if True in given and not self.type_reduction:
            object.__setattr__(self, "type_reduction", TYPE_REDUCTIONS[0])
        if self.type_reduction not in ("", *TYPE_REDUCTIONS):
            raise AnfisError(
                f"'{self.type_reduction}' is not a built-in type reduction. "
                f"Use one of: {', '.join(TYPE_REDUCTIONS)}."
            )
        if self.type_reduction and False in given:
            for part in ("inputs", "outputs") if self.stage.has_curves else ("inputs",):
                object.__setattr__(self, part, tuple(map(_with_footprints, getattr(self, part))))

    def _settle_operators(self) -> None:
        for operator in self.stage.operators:
            choices = self.stage.choices(operator)
            chosen = getattr(self, operator) or choices[0]
            if chosen not in choices:
                raise AnfisError(
                    f"'{chosen}' is not a built-in {operator.replace('_', ' ')} "
                    f"of a {self.kind_name} system. Use one of: {', '.join(choices)}."
                )
            object.__setattr__(self, operator, chosen)

    def _check_terms(self) -> None:
        for variable in self.curved_variables:
            for term in variable.mfs:
                if term.shape in CONSEQUENT_SHAPES:
                    raise AnfisError(
                        f"'{term.name}' of '{variable.name}': only Sugeno outputs can be {term.shape}."
                    )
        counts = {"constant": 1, "linear": len(self.inputs) + 1}
        for variable in self.outputs if self.stage.has_lines else ():
            for term in variable.mfs:
                if term.shape == "equation":
                    self._check_equation(term, variable)
                elif len(term.params) != counts.get(term.shape):
                    raise AnfisError(
                        f"'{term.name}' of '{variable.name}' must be constant, with 1 parameter, "
                        f"or linear, with {counts['linear']}."
                    )

    def _check_equation(self, term: MembershipFunction, output: Variable) -> None:
        which = f"'{term.name}' of '{output.name}'"
        if self.type_reduction:
            raise AnfisError(f"{which} is a formula, which a type-2 system cannot conclude.")
        if unknown := set(names_in(term.expression)) - set(input_symbols(len(self.inputs))):
            raise AnfisError(f"{which} reads '{min(unknown)}', but the inputs are x1 to x{len(self.inputs)}.")

    def _check_rules(self) -> None:
        """Column by column, since a drag builds a system on every frame."""
        parts: list[Sequence[tuple[Entry, ...]]] = [
            [rule.antecedent for rule in self.rules],
            [rule.consequent for rule in self.rules],
        ]
        for variables, rows in zip((self.inputs, self.outputs), parts, strict=True):
            if set(map(len, rows)) - {len(variables)}:
                number = next(n for n, row in enumerate(rows, 1) if len(row) != len(variables))
                raise AnfisError(
                    f"Rule {number} needs {len(self.inputs)} input and {len(self.outputs)} output indices."
                )
            negatable = rows is parts[0] or self.stage.has_curves
            for variable, entries in zip(variables, zip(*rows, strict=True), strict=False):
                for entry in dict.fromkeys(entries):
                    if (condition := condition_of(entry)) and (
                        fault := _fault(condition, variable, negatable)
                    ):
                        raise AnfisError(f"Rule {entries.index(entry) + 1} {fault}.")
        for number, rule in enumerate(self.rules, 1):
            for at, condition in rule.premise.clauses if rule.premise else ():
                if fault := _fault(condition, self.inputs[at], True):
                    raise AnfisError(f"Rule {number} {fault}.")

    @cached_property
    def extras(self) -> dict[str, str]:
        """What it has that MATLAB's systems lack, each with the first place where it does."""
        found: dict[str, str] = {}
        for number, rule in enumerate(self.rules, 1):
            if rule.premise:
                found.setdefault("brackets", f"the brackets of rule {number}")
            if not rule.is_plain:
                hedges = [hedge for _, each in rule.clauses for hedge in each.hedges]
                for hedge in hedges[:1]:
                    found.setdefault("hedges", f"the hedge '{hedge}' in rule {number}")
                for hedge in [hedge for each in rule.conclusions.values() for hedge in each.hedges][:1]:
                    found.setdefault("votes", f"the hedge '{hedge}' in the conclusion of rule {number}")
        for variable in self.inputs + self.outputs:
            for term in variable.mfs:
                if term.shape in _SHAPE_WORDS:
                    found.setdefault(
                        term.shape, f"the {_SHAPE_WORDS[term.shape]} '{term.name}' of '{variable.name}'"
                    )
        for word, method in (("AND", self.and_method), ("OR", self.or_method)):
            if method in FURTHER_NORMS:
                found.setdefault("norms", f"the {word} method '{method}'")
        return found

    @property
    def is_plain(self) -> bool:
        """Whether it is type-1 and has no ``extras``, as gradients and least squares need."""
        return not self.stage.has_interval and not self.extras

    @property
    def is_plain_sugeno(self) -> bool:
        """Whether least squares can find its consequents."""
        return self.stage.has_lines and self.is_plain

    def require_plain(self, what: str, remedy: str, but: Collection[str] = ()) -> None:
        """Refuse any of the ``extras``, which ``what`` would overlook."""
        for kind, place in self.extras.items():
            if kind not in but:
                raise AnfisError(f"{what} cannot take {place}. {remedy}")

    @property
    def stage(self) -> OutputStage:
        """What its kind of output can do."""
        return (INTERVAL_STAGES if self.type_reduction else STAGES)[self.kind]

    @property
    def kind_name(self) -> str:
        """Such as ``Sugeno`` or ``type-2 Mamdani``."""
        return ("type-2 " if self.stage.has_interval else "") + self.kind.title()

    @property
    def fallback_name(self) -> str:
        """What an output is where no rule fires."""
        return "the middle of its range" if all(v.default is None for v in self.outputs) else "its default"

    def require_type_1(self, what: str, remedy: str = "Convert it to type-1 first.") -> None:
        """Refuse a type-2 system, of which ``what`` would see only the upper functions."""
        if self.stage.has_interval:
            raise AnfisError(f"{what} takes only type-1 systems, and '{self.name}' is type-2. {remedy}")

    @property
    def curved_variables(self) -> tuple[Variable, ...]:
        """The variables whose terms are membership functions."""
        return self.inputs + self.outputs if self.stage.has_curves else self.inputs

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        """The names of the inputs, in order."""
        return tuple(variable.name for variable in self.inputs)

    @property
    def output_names(self) -> tuple[str, ...]:
        """The names of the outputs, in order."""
        return tuple(variable.name for variable in self.outputs)

    def with_variables(self, variables: Iterable[Variable], **changes: Any) -> Self:
        """The system with its inputs and outputs, in that order, replaced."""
        both, count = tuple(variables), len(self.inputs)
        return replace(self, inputs=both[:count], outputs=both[count:], **changes)

    @property
    def expanded(self) -> Self:
        """The same function with nothing linked, for formats and optimisers that know only single terms."""
        return self.unlinked([position for position, variable in enumerate(self.inputs) if variable.linked])

    def unlinked(self, positions: Sequence[int]) -> Self:
        """With those inputs' terms free to move apart. Each run that a rule names becomes a further term."""
        if not positions:
            return self
        inputs, rules = list(self.inputs), list(self.rules)
        for position in positions:
            variable = inputs[position]
            runs = {
                (index, (found.term, found.last))
                for index, rule in enumerate(rules)
                for at, found in rule.clauses
                if at == position and found.last is not None
            }
            spans = sorted({span for _, span in runs})
            added = (Condition(first, last=last).membership(variable) for first, last in spans)
            inputs[position] = replace(variable, mfs=(*variable.mfs, *added), linked=False)
            single = partial(_as_single_term, {span: at for at, span in enumerate(spans, len(variable.mfs))})
            for index, _ in runs:
                rules[index] = rules[index].with_each(position, single)
        return replace(self, inputs=tuple(inputs), rules=tuple(rules))


def _as_single_term(places: dict[tuple[int, int], int], run: Condition) -> Condition:
    return run if run.last is None else replace(run, term=places[run.term, run.last], last=None)


def _with_footprints(variable: Variable) -> Variable:
    return replace(variable, mfs=tuple(t if t.lower else replace(t, lower=Lower()) for t in variable.mfs))


def _fault(condition: Condition, variable: Variable, negatable: bool) -> str | None:
    count = len(variable.mfs)
    if (number := condition.terms.stop) > count:
        return f"uses membership function {number} of '{variable.name}', which has {count}"
    if condition.negated and not negatable:
        return "negates its consequent, which has no value in a Sugeno system"
    if condition.last is not None and not variable.linked:
        return f"names a run of the terms of '{variable.name}', which are not linked"
    if condition.last is not None and len(condition.terms) == count:
        return f"names every term of '{variable.name}'; leave that input out instead"
    return None
