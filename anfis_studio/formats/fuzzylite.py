"""fuzzylite's FLL, and the rules and edges that IEC 61131-7 FCL shares with it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from anfis_studio.errors import AnfisError
from anfis_studio.fis.names import unused_name
from anfis_studio.fis.shapes import SHAPES, Corners
from anfis_studio.fis.system import MembershipFunction, Rule, System, Variable
from anfis_studio.fis.wording import conditions, number
from anfis_studio.formats.codegen.source import require_rules
from anfis_studio.formats.codegen.terms import Edge, edges
from anfis_studio.formats.portable import portable, renaming_notes
from anfis_studio.formats.probes import probe_rows, ranges
from anfis_studio.formats.templating import fill

_EPSILON = 1e-6  # fuzzylite takes numbers this close as equal
_OPERATORS = {
    "min": "Minimum",
    "max": "Maximum",
    "prod": "AlgebraicProduct",
    "probor": "AlgebraicSum",
    "sum": "UnboundedSum",
    "centroid": "Centroid",
    "bisector": "Bisector",
    "mom": "MeanOfMaximum",
    "som": "SmallestOfMaximum",
    "lom": "LargestOfMaximum",
    "wtaver": "WeightedAverage",
    "wtsum": "WeightedSum",
}
# fuzzylite's class, and where it finds each of its parameters among MATLAB's.
_CURVES = {
    "gaussmf": ("Gaussian", (1, 0)),
    "gauss2mf": ("GaussianProduct", (1, 0, 3, 2)),
    "gbellmf": ("Bell", (2, 0, 1)),
    "sigmf": ("Sigmoid", (1, 0)),
    "dsigmf": ("SigmoidDifference", (1, 0, 2, 3)),
    "psigmf": ("SigmoidProduct", (1, 0, 2, 3)),
}


class Translation:
    """What both languages have to settle about a system. ``notes`` says where they part from our engine."""

    def __init__(self, original: System, safe: System, language: str) -> None:
        require_rules(original)
        self.system, self.language = safe, language
        self.notes = renaming_notes(original, safe)
        for position, rule in enumerate(safe.rules, 1):
            if min(rule.consequent) < 0:
                raise AnfisError(
                    f"Rule {position} concludes with NOT, which {language} cannot express. "
                    "Give the output a term of that shape, or export as C."
                )
        self._note_differences()

    def _note_differences(self) -> None:
        system = self.system
        if system.kind == "mamdani":
            self.notes.append(
                "Other programs sample the output at other points, so their results can differ by about "
                "a sample step, and further where the fuzzy set has two equal peaks or parts."
            )
        _, strongest = system.engine.coverage(probe_rows(system, 500))
        faint = np.mean((strongest > 0) & (strongest < 1000 * _EPSILON))
        where = f" That can change the output on about {faint:.1%} of the input space." if faint else ""
        self.notes.append(f"fuzzylite leaves out rules weaker than 0.000001.{where}")
        curved = system.inputs + (system.outputs if system.kind == "mamdani" else ())
        for variable, span in zip(curved, np.ptp(ranges(curved), axis=0), strict=True):
            if variable.mfs and 0 < span < 1000 * _EPSILON:
                raise AnfisError(
                    f"The range of '{variable.name}' is too narrow for fuzzylite, which takes numbers "
                    "within 0.000001 as equal. Use a smaller unit, or export as C."
                )

    def leaning(self, variable: Variable, term: MembershipFunction) -> list[Edge]:
        """The term's edges, where a vertical one leans as little as it can without changing the value on it."""
        found = []
        for edge in edges(term):
            if edge.foot == edge.shoulder:
                span = variable.range[1] - variable.range[0]
                lean = edge.sign * _EPSILON * max(2, span, abs(edge.foot))
                edge = replace(
                    edge, **{"foot": edge.foot - lean} if edge.closed else {"shoulder": edge.foot + lean}
                )  # type: ignore[arg-type]
                note = f"{self.language} has no vertical edge for some terms of {variable.name}, so it leans by {abs(lean):.1g}."
                self.notes += [note] * (note not in self.notes)
            found.append(edge)
        return found

    def sentences(
        self, rules: Iterable[Rule], outputs: tuple[Variable, ...], together: bool
    ) -> Iterator[str]:
        """The rules that can have an effect, each with all its conclusions or split into one for each."""
        for rule in rules:
            if not any(rule.antecedent) and rule.connective == "or":
                continue
            premise = (
                conditions(self.system, rule)
                if any(rule.antecedent)
                else f"{self.system.inputs[0].name} is any"
            )
            weight = "" if rule.weight == 1 else f" with {number(rule.weight, None)}"
            parts = [
                f"{v.name} is {v.mfs[i - 1].name}" for v, i in zip(outputs, rule.consequent, strict=True) if i
            ]
            for conclusion in [" and ".join(parts)] if together and parts else parts:
                yield f"if {premise} then {conclusion}{weight}"


def straight_points(sides: list[Edge]) -> list[tuple[float, float]]:
    """The corners of a term with straight edges, from left to right."""
    points = [point for e in sides for point in [(e.foot, 0.0), (e.shoulder, 1.0)][:: e.sign]]
    if len(sides) == 2 and sides[0].shoulder > sides[1].shoulder:  # the edges cross below 1
        (a, _), (b, _), (c, _), (d, _) = points
        height = (d - a) / (b - a + d - c)
        return [(a, 0.0), (a + height * (b - a), height), (d, 0.0)] if height > 0 else [(a, 0.0), (b, 0.0)]
    return list(dict.fromkeys(points))


def with_zero_terms(system: System) -> tuple[tuple[Variable, ...], list[Rule]]:
    """Outputs and rules in which a Sugeno rule that leaves an output out says 0 for it, since it still counts."""
    if system.defuzzification != "wtaver":
        return system.outputs, list(system.rules)
    outputs = tuple(
        replace(
            v,
            mfs=(
                *v.mfs,
                MembershipFunction(unused_name("zero", [t.name for t in v.mfs]), "constant", (0.0,)),
            ),
        )
        if any(rule.consequent[column] == 0 for rule in system.rules)
        else v
        for column, v in enumerate(system.outputs)
    )
    rules = [
        replace(
            rule, consequent=tuple(i or len(v.mfs) for i, v in zip(rule.consequent, outputs, strict=True))
        )
        for rule in system.rules
    ]
    return outputs, rules


def _corner_term(
    translation: Translation, variable: Variable, term: MembershipFunction, smooth: bool
) -> tuple[str, list[float]]:
    params = list(term.params)
    if term.shape in ("trimf", "trapmf") and params == sorted(params):
        return {3: "Triangle", 4: "Trapezoid"}[len(params)], params
    sides = translation.leaning(variable, term)
    corners = [corner for edge in sides for corner in (edge.foot, edge.shoulder)[:: edge.sign]]
    if not sides:
        return "Rectangle", [-np.inf, np.inf]
    if smooth:
        return "PiShape" if len(sides) == 2 else "SShape" if sides[0].sign > 0 else "ZShape", corners
    if len(sides) == 1:
        return "Ramp", [sides[0].foot, sides[0].shoulder]
    return "Discrete", [value for point in straight_points(sides) for value in point]


def _term(translation: Translation, variable: Variable, term: MembershipFunction) -> str:
    if isinstance(shape := SHAPES.get(term.shape), Corners):
        name, params = _corner_term(translation, variable, term, shape.smooth)
    else:
        name, order = _CURVES.get(term.shape, (term.shape.title(), range(len(term.params))))
        params = [term.params[place] for place in order]
    return " ".join([name, *(number(value, None) for value in params)])


def fll_text(original: System, saturate: bool) -> tuple[str, list[str]]:
    """The system in the FuzzyLite Language, and notes on how fuzzylite will differ."""
    system = portable(original)
    translation, sugeno = Translation(original, system, "FLL"), system.kind == "sugeno"
    outputs, rules = with_zero_terms(system)

    def described(variables: tuple[Variable, ...]) -> list[tuple[Variable, dict[str, str]]]:
        return [(v, {term.name: _term(translation, v, term) for term in v.mfs}) for v in variables]

    text = fill(
        "system.fll",
        system=system,
        inputs=described(system.inputs),
        outputs=described(outputs),
        saturate=saturate,
        aggregation="none" if sugeno else _OPERATORS[system.aggregation],
        defuzzifier=f"{_OPERATORS[system.defuzzification]} {'TakagiSugeno' if sugeno else system.sample_points - 1}",
        conjunction=_OPERATORS[system.and_method],
        disjunction=_OPERATORS[system.or_method],
        implication="none" if sugeno else _OPERATORS[system.implication],
        rules=list(translation.sentences(rules, outputs, together=True)),
    )
    return text, translation.notes
