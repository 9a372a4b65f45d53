"""Rules as text, in MATLAB's three forms, and back."""

import re
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, replace

from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import number
from anfis_studio.fis.system import Condition, Rule, System
from anfis_studio.formats.rules.indexed import MarkedError, indexed_line, parse_indexed
from anfis_studio.formats.rules.names import Vocabulary
from anfis_studio.formats.rules.rows import RowParser
from anfis_studio.formats.rules.sentences import SentenceParser

RULE_FORMS = ("verbose", "symbolic", "indexed")

_COMMENT = re.compile(r"\s*(?:%|#(?!\d+(?:\s+is\s|\s*[=~!]=).*(?:\bthen\b|=>)))")  # '#2' can open a rule
_NUMBERS = re.compile(r"[-+−\d.\s]+")
_INDEXED = re.compile(r"[-+−\d.\s]+,")
_SENTENCE = re.compile(r"\bthen\b|=>", re.IGNORECASE)


@dataclass(frozen=True)
class RuleError:
    """A fault in rule text: characters ``start`` up to ``end`` of a line, all counted from 0."""

    line: int
    start: int
    end: int
    message: str


def _sentence(vocabulary: Vocabulary, rule: Rule, verbose: bool) -> str:
    count = len(rule.antecedent)

    def clause(column: int, condition: Condition) -> str:
        if column < count:
            name, equals = vocabulary.inputs.written(column + 1), "=="
        else:
            name, equals = vocabulary.outputs.written(column - count + 1), "="
        verbs = (" is ", " is not ") if verbose else (equals, "~=")
        term = vocabulary.terms[column].hedged(condition.term + 1, condition.words)
        return f"({name}{verbs[condition.negated]}{' '.join((*condition.hedges, term))})"

    conditions = rule.logic.text(clause, ("and", "or", "not") if verbose else ("&", "|", "~"))
    conditions = conditions or {"and": "always", "or": "never"}[rule.connective]
    conclusions = "".join(clause(count + at, each) for at, each in rule.conclusions.items())
    opening = f"If {conditions} then" if verbose else f"{conditions} =>"
    return f"{opening} {conclusions or 'nothing'} ({number(rule.weight, None)})"


def rule_lines(system: System, form: str = "verbose") -> list[str]:
    """One line per rule. A name that could be misread stands in double quotes."""
    if form not in RULE_FORMS:
        raise AnfisError(f"'{form}' is not a form of rule text. Use one of: {', '.join(RULE_FORMS)}.")
    vocabulary = Vocabulary(system)
    rules = map(vocabulary.numbered, system.rules)
    if form == "indexed":
        return [  # indices cannot say a hedge or a bracket, and the forms may be mixed
            indexed_line(rule) if rule.is_plain else _sentence(vocabulary, rule, True) for rule in rules
        ]
    return [f"{n}. {_sentence(vocabulary, rule, form == 'verbose')}" for n, rule in enumerate(rules, 1)]


def _parse_line(vocabulary: Vocabulary, rows: RowParser, line: str) -> tuple[Rule | None, bool]:
    """The rule on a line, if any, and whether it is a sentence."""
    if "\t" in line:
        try:
            return rows.rule(_cells(line, r"(?:^|(?<=\t))[^\t]*")), False
        except MarkedError:
            if not _SENTENCE.search(line) and not (_INDEXED.match(line) and re.search(r",\s|:", line)):
                raise
    elif _NUMBERS.fullmatch(line):  # a row of MATLAB's rule matrix
        return rows.rule(_cells(line, r"\S+")), False
    if _INDEXED.match(line) and not _SENTENCE.search(line):
        return parse_indexed(vocabulary.system, line), False
    with suppress(MarkedError):  # a final full stop may be part of a term's name
        return SentenceParser(vocabulary, line).rule(), True
    return SentenceParser(vocabulary, line.rstrip().removesuffix(".")).rule(), True


def _cells(line: str, pattern: str) -> list[tuple[str, tuple[int, int]]]:
    return [(cell[0].strip(), cell.span()) for cell in re.finditer(pattern, line)]


def _as_spoken(rule: Rule) -> Rule:
    """The rule without what a sentence cannot show: its lock, and the connective of a lone condition."""
    lone = len(rule.conditions) == 1
    return replace(rule, locked=False, connective="and" if lone else rule.connective)


def parse_rules(system: System, text: str) -> tuple[tuple[Rule, ...], list[RuleError]]:
    """The rules on the lines that parse, and a fault for each line that does not.

    Lines may mix the three forms and spreadsheet rows. A rule that the system already has keeps its lock.
    """
    vocabulary = Vocabulary(system)
    rows = RowParser(vocabulary)
    existing: defaultdict[Rule, deque[Rule]] = defaultdict(deque)
    for old in system.rules:
        existing[_as_spoken(old)].append(old)
    rules, errors = [], []
    for line_number, line in enumerate(re.split(r"\r\n?|\n", text)):
        if not line.strip() or (_COMMENT.match(line) and "\t" not in line):
            continue
        try:
            rule, spoken = _parse_line(vocabulary, rows, line)
        except AnfisError as error:
            start, end = error.span if isinstance(error, MarkedError) else (0, 0)
            start, end = (start, end) if end > start else (0, len(line))
            errors.append(RuleError(line_number, start, end, str(error)))
            continue
        rule = rule and vocabulary.meant(rule)
        if rule and (same := existing.get(_as_spoken(rule))):
            rule = same.popleft() if spoken else replace(rule, locked=same.popleft().locked)
        if rule:
            rules.append(rule)
    return tuple(rules), errors
