"""Rules as a person would say them. The window, the command line and the documents all show these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import overload

import numpy as np

from anfis_studio.analysis.rules.phrases import Clause, VariableWording, listed, percent, subjects
from anfis_studio.analysis.rules.statistics import rule_lines, rule_statistics
from anfis_studio.core.arrays import Floats
from anfis_studio.core.pacing import paced
from anfis_studio.core.text import aligned, counted, digits_within, number
from anfis_studio.data.prepare.dataset import Dataset
from anfis_studio.fis.system import Condition
from anfis_studio.fis.words import wording
from anfis_studio.model.model import Model

# A slope's effect is how far it moves the output over one standard deviation of its input, among the rule's
# rows, in standard deviations of the output. It is named if it reaches this, and this share of the largest.
LEAST_EFFECT, _LEAST_BESIDE_LARGEST, _MOST_NAMED = 0.05, 0.3, 3
_RIVAL = 0.15  # the share of a rule's rows from which a second class is named
NOT_ALONE = "not true alone"


@dataclass(frozen=True)
class Outcome:
    """What a rule says of one answer."""

    subject: str
    words: str  # such as "about 21 MPa"
    brief: str  # for a cell of a table
    remark: str = ""  # what follows, with its punctuation
    term: int | None = None  # the term or class whose colour it takes

    def __str__(self) -> str:
        return f"{self.subject} is {self.words}{self.remark}"


@dataclass(frozen=True, repr=False)
class Reading:
    """One rule in words. Without data, ``rows`` is None and ``errors`` are empty."""

    clauses: tuple[Clause, ...]
    connective: str
    outcomes: tuple[Outcome, ...]
    weight: float
    equations: tuple[str, ...]
    rows: int | None
    usual: str  # where most of its rows lie
    errors: tuple[str, ...]  # of the rule alone, per answer
    true_alone: bool
    joints: tuple[str, ...] = ()  # of a rule with brackets: what stands before, between and after its clauses

    def __repr__(self) -> str:
        return self.sentence()

    def parts(self, most: int | None = None) -> Iterator[str | Clause | Outcome]:
        """The sentence in pieces, with at most that many of its conditions."""
        yield "If " if self.clauses else "Always" if self.connective == "and" else "Never"
        for place, clause in enumerate(self.clauses[:most]):
            connective = f" {self.connective} " if place else ""
            yield from (self.joints[place] if self.joints else connective, clause)
        more = len(self.clauses) - len(self.clauses[:most])
        if self.joints:
            yield f" … ({counted(more, 'more condition')})" if more else self.joints[-1]
        elif more:
            yield f" {self.connective} {counted(more, 'more condition')}"
        for place, outcome in enumerate(self.outcomes):
            yield from ("; " if place else ", ", outcome)
        yield "" if self.outcomes else ", nothing follows"
        yield f" (weight {number(self.weight)})." if self.weight != 1 else "."

    def sentence(self, *, meanings: bool = False) -> str:
        """The whole sentence; with ``meanings``, each term is followed by its numbers."""
        return "".join(
            f"{part} ({part.meaning})"
            if meanings and isinstance(part, Clause) and part.meaning
            else str(part)
            for part in self.parts()
        )

    def meanings(self, most: int | None = None) -> str:
        """Its conditions in numbers."""
        return ", ".join(f"{each.subject} {each.meaning}" for each in self.clauses[:most] if each.meaning)

    @property
    def evidence(self) -> str:
        """The rows that it covers and its own error there."""
        if not self.rows:
            return "" if self.rows is None else "It is the strongest rule on no row."
        error = f"; own error {', '.join(self.errors)}" if self.errors else ""
        return f"{counted(self.rows, 'row')}{error}{self.usual and '; '}{self.usual}."


class RuleBook(Sequence[Reading]):
    """A system's rules in words, measured on the training rows if there are any. Each is worded on demand."""

    def __init__(self, model: Model, dataset: Dataset | None = None, digits: int = 4) -> None:
        self.system = system = model.system
        self.recipe = dataset.recipe if dataset else model.recipe_for()
        self.has_rows = dataset is not None
        spoken = subjects(system, self.recipe)
        self.inputs, self.outputs = spoken[: len(system.inputs)], spoken[len(system.inputs) :]
        self.answers = self.outputs[:1] if self.recipe.classes else self.outputs
        self._abridged = wording.abridged(system)
        self._digits = max(digits_within(*variable.range, digits) for variable in system.inputs)
        self._read: dict[int, Reading] = {}
        self.slopes = self.effects = np.zeros((0, len(self.answers), len(self.inputs)))
        if system.rules:
            rows = (dataset.training.x, dataset.training.y) if dataset else ()
            self.statistics = rule_statistics(system, self.recipe, *rows)
            self.slopes, self.effects = self._slopes_and_effects()

    def _slopes_and_effects(self) -> tuple[Floats, Floats]:
        """(rules, answers, inputs). For classes: of the rule's class's score over the next one's."""
        found, slopes = self.statistics, rule_lines(self.system)[..., :-1]
        scales = np.where(found.scales > 0, found.scales, 1)[:, None]
        if self.recipe.classes:
            ranked = np.take_along_axis(slopes, self._ranked_classes[:, :2, None], axis=1)
            slopes, scales = ranked[:, :1] - ranked[:, 1:], np.array(4.0)  # a logistic curve is 1/4 steep
        return slopes, slopes * found.spreads[:, None] / scales

    @cached_property
    def _ranked_classes(self) -> np.ndarray:
        """(rules, classes): the commonest among a rule's rows first, and where that ties, its own choice."""
        found = self.statistics
        return np.lexsort((-np.nan_to_num(found.own_answer, nan=-np.inf), -np.nan_to_num(found.mean)))

    def __len__(self) -> int:
        return len(self.system.rules)

    def __iter__(self) -> Iterator[Reading]:
        return (self[rule] for rule in paced(range(len(self))))

    @overload
    def __getitem__(self, index: int) -> Reading: ...
    @overload
    def __getitem__(self, index: slice) -> list[Reading]: ...
    def __getitem__(self, index: int | slice) -> Reading | list[Reading]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        if chosen not in self._read:
            self._read[chosen] = self._reading(chosen)
        return self._read[chosen]

    def __repr__(self) -> str:
        lines = []
        for place, rule in enumerate(self, 1):
            lines.append(f"{place}. {rule.sentence()}")
            lines += [f"     {line}" for line in (*rule.equations, rule.evidence) if line]
        terms = self.term_table()
        closing = self.caution, self.key, aligned(terms) if terms[1:] else ""
        return "\n".join([*lines, "", *filter(None, closing)])

    def clause(self, rule: int, column: int) -> Clause | None:
        """What a rule says of an input, if anything."""
        if premise := self.system.rules[rule].premise:
            return self.inputs[column].part_in(premise, column)
        condition = self.system.rules[rule].conditions.get(column)
        if condition is None or condition.text(self.system.inputs[column]) == wording.ANY_VALUE:
            return None
        return self.inputs[column].clause(condition)

    def errors(self, rule: int) -> tuple[str, ...]:
        """The rule's own error on its rows, for each answer: an RMSE, or the share with the wrong class."""
        errors = self.statistics.own_error[rule]
        if not self.statistics.rows[rule]:
            return ()
        return tuple(
            "–" if np.isnan(e) else percent(e) if self.recipe.classes else number(e, 2) for e in errors
        )

    def _trend(self, rule: int, answer: int) -> str:
        effects = self.effects[rule, answer]
        least = max(LEAST_EFFECT, _LEAST_BESIDE_LARGEST * np.abs(effects).max())
        groups: dict[str, list[str]] = {}
        for column in np.argsort(-np.abs(effects))[:_MOST_NAMED]:
            subject, rises = self.inputs[column], effects[column] > 0
            if abs(effects[column]) < least:
                break
            if subject.is_switch:
                case = f"{subject.name} is {subject.feature.category or 'yes'}"
                groups.setdefault("higher where" if rises else "lower where", []).append(case)
            else:
                groups.setdefault("rising with" if rises else "falling with", []).append(subject.name)
        return "".join(f", {verb} {listed(names)}" for verb, names in groups.items())

    def _class_outcome(self, rule: int) -> Outcome:
        first, second = self._ranked_classes[rule, :2].tolist()
        classes, found, name = self.recipe.classes, self.statistics, self.outputs[0].name
        shares, remark = found.mean[rule], ""
        if found.rows[rule]:
            remark = f", {percent(shares[first])} of {counted(found.rows[rule], 'row')}"
            if shares[second] >= _RIVAL:
                remark += f" ({classes[second]} {percent(shares[second])})"
        if not found.true_alone[rule, 0]:
            remark += f"; its equations are {NOT_ALONE}"
        elif shares[first] < 2 / 3 and (trend := self._trend(rule, 0)):  # the equations decide
            remark += f"; the odds of {classes[first]} are{trend[1:]}"
        words = ("most often " if shares[first] < 2 / 3 else "") + classes[first]
        return Outcome(name, words, classes[first], remark, first)

    def _outcome(self, rule: int, output: int, conclusion: Condition) -> Outcome:
        subject, found = self.outputs[output], self.statistics
        own, mean, covers = found.own_answer[rule, output], found.mean[rule, output], found.rows[rule] > 0
        brief = subject.roughly(mean if covers else own)
        astray = covers and abs(own - mean) > 0.5 * found.scales[output] > 0
        rows_have = f", but its rows average {subject.with_unit(brief)}" if astray else ""
        if self.system.stage.has_curves:
            words, colour = conclusion.text(subject.variable), None if conclusion.negated else conclusion.term
            return Outcome(
                subject.name,
                words,
                words,
                rows_have or (f" (about {subject.with_unit(brief)})" if covers else ""),
                colour,
            )
        if (term := conclusion.membership(subject.variable)).formula:
            average = f" ({subject.with_unit(brief)} on average)" if covers else ""
            return Outcome(subject.name, "given by a formula", brief if covers else term.name, average)
        if not found.true_alone[rule, output]:
            if not covers:
                return Outcome(subject.name, "set by an equation", "–", f" that is {NOT_ALONE}")
            words = f"{subject.with_unit(brief)} on average"
            return Outcome(subject.name, words, brief, f"; the equation is {NOT_ALONE}")
        trend, sloped = self._trend(rule, output), self.slopes[rule, output].any()
        if astray or not covers:
            brief = subject.roughly(own) if sloped else subject.figure(own, 4)
            where = " at the middle of this region" if sloped and not covers else ""
            words = ("about " if sloped else "") + subject.with_unit(brief)
            if self.has_rows:  # where a bare figure would be the rows' mean
                brief = f"gives {brief}"
            return Outcome(subject.name, words, brief, where + trend + rows_have)
        _, lower, median, upper, _ = found.quantiles[rule, output]
        if not lower <= mean <= upper and abs(mean - median) > 0.1 * found.scales[output]:
            # A few large values pull the mean away from where most rows are.
            typical = f" (median {subject.roughly(median)})"
            return Outcome(subject.name, f"{subject.with_unit(brief)} on average", brief, typical + trend)
        return Outcome(subject.name, f"about {subject.with_unit(brief)}", brief, trend)

    def outcome(self, rule: int, answer: int) -> Outcome | None:
        """What a rule says of an answer, if anything."""
        conclusions = self.system.rules[rule].conclusions
        if self.recipe.classes:
            return self._class_outcome(rule) if conclusions else None
        if answer not in conclusions:
            return None
        outcome = self._outcome(rule, answer, conclusions[answer])
        if self.system.stage.has_lines and (hedged := wording.strength_remark(conclusions[answer])):
            return replace(outcome, brief=outcome.brief + hedged, remark=hedged + outcome.remark)
        return outcome

    def _usual(self, rule: int) -> str:
        if len(self.outputs) > 1 or self.statistics.rows[rule] < 10:
            return ""
        subject = self.outputs[0]
        low, high = map(subject.roughly, self.statistics.quantiles[rule, 0, [0, -1]])
        return f"8 rows in 10 have {low} to {subject.with_unit(high)}" if low != high else ""

    def _reading(self, index: int) -> Reading:
        rule, short, errors = self.system.rules[index], self._abridged, self.errors(index)
        lines = wording.conclusions(short, rule, self._digits, "\0") if short.stage.has_lines else ""
        if errors and not self.recipe.classes:
            errors = tuple(map(VariableWording.with_unit, self.outputs, errors))
        clauses = [self.clause(index, column) for column in rule.conditions]
        if rule.premise:
            clauses = [self.inputs[column].clause(condition) for column, condition in rule.clauses]
        return Reading(
            tuple(filter(None, clauses)),
            rule.connective,
            tuple(each for answer in range(len(self.answers)) if (each := self.outcome(index, answer))),
            rule.weight,
            tuple(lines.split("\0")) if lines and rule.conclusions else (),
            int(self.statistics.rows[index]) if self.has_rows else None,
            self._usual(index),
            errors,
            bool(self.statistics.true_alone[index].all()),
            tuple(rule.premise.text(lambda *_: "\0").split("\0")) if rule.premise else (),
        )

    @property
    def caution(self) -> str:
        """A warning if some rules are right only in sum."""
        if not len(self) or not (count := int((~self.statistics.true_alone.all(axis=1)).sum())):
            return ""
        which = f"{count:,} of {counted(len(self), 'rule')} {'is' if count == 1 else 'are'} {NOT_ALONE}"
        is_readable = any(variable.linked for variable in self.system.inputs)
        advice = "" if is_readable else " The Readable method learns rules that hold one by one."
        return f"{which}: the answer there comes from a blend.{advice}"

    @property
    def key(self) -> str:
        """What a rule's rows and its own error are."""
        error = (
            "the share of them that it gets wrong alone" if self.recipe.classes else "its RMSE alone on them"
        )
        rows = f"A rule's rows are the training rows where it is the strongest, and its own error is {error}."
        return rows * self.has_rows

    def term_table(self) -> list[list[str]]:
        """What each term of the rules means in numbers, the heading first."""
        rows = [["Variable", "Term", "At least half true"]]
        for subject in self.inputs + self.outputs * self.system.stage.has_curves:
            terms = () if subject.is_switch else subject.variable.mfs
            rows += [
                ["" if index else subject.name, term.name, subject.meaning(Condition(index))]
                for index, term in enumerate(terms)
                if term.name != wording.ANY_VALUE
            ]
        return rows
