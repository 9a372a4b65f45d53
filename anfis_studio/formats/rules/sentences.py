"""Parsing one rule in MATLAB's verbose or symbolic form. The system's own names guide the parser."""

import re
from collections.abc import Collection

from anfis_studio.fis.hedges import HEDGES, MAX_HEDGES
from anfis_studio.fis.rule import MAX_DEPTH, TOO_DEEP, Clause, Condition, Group, Rule
from anfis_studio.formats.rules.indexed import Connective, MarkedError, Span, check_consequent, parse_weight
from anfis_studio.formats.rules.names import Names, Vocabulary

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|==|[~!]=|=>|&&|\|\||\w+|\S')
_NUMBERING = re.compile(r"\s*(?:rule\s*)?\d+\s*[.):](?!\d)", re.IGNORECASE)
_WEIGHT = re.compile(r"\(\s*(?:weight\s*)?([-+]?[\d.][^()\s]*)\s*\)\s*$")
_JOINS: dict[str, Connective] = {"and": "and", "&": "and", "&&": "and", "or": "or", "|": "or", "||": "or"}
_THEN = ("then", "=>")
_IS, _IS_NOT = ("is", "==", "="), ("~=", "!=")
_NOT = ("not", "~", "!")
_END = ""
_AFTER_TERM = frozenset((*_JOINS, *_THEN, "(", ")", ",", _END))
_SLACK = 20  # extra characters, such as doubled spaces, that a name may be typed with


class SentenceParser:
    """One pass over one line."""

    def __init__(self, vocabulary: Vocabulary, line: str) -> None:
        self._vocabulary, self._line = vocabulary, line
        numbering = _NUMBERING.match(line)
        tokens = list(_TOKEN.finditer(line, numbering.end() if numbering else 0))
        self._words = [token[0].lower() for token in tokens] + [_END]
        self._spans = [token.span() for token in tokens] + [(len(line.rstrip()),) * 2]
        self._at = 0
        self._conclusions: dict[int, Condition] = {}

    def _take(self, words: Collection[str]) -> str:
        word = self._words[self._at]
        if word not in words:
            return ""
        self._at += 1
        return word

    def _fault(self, message: str) -> MarkedError:
        last = len(self._words) - 2
        return MarkedError(message, self._spans[max(min(self._at, last), 0)])

    def _stretch(self, start: int, end: int) -> tuple[str, Span]:
        span = self._spans[start][0], self._spans[max(end - 1, start)][1]
        return self._line[span[0] : span[1]] if end > start else "", span

    def _unknown(self, until: Collection[str]) -> tuple[str, Span]:
        ends = (at for at in range(self._at, len(self._words)) if self._words[at] in (*until, _END))
        text, span = self._stretch(self._at, next(ends))
        return text, span if text else self._fault("").span

    def _name(self, names: Names, start: int, followers: Collection[str]) -> tuple[int, int] | None:
        """The position of the shortest name at ``start`` that a follower comes after, and where it ends."""
        for end in range(start + 1, len(self._words)):
            text, _ = self._stretch(start, end)
            if self._words[end] in followers and (position := names.find(text)):
                return position, end
            if len(text) > names.longest + _SLACK:
                break
        return None

    def _term(self, column: int) -> tuple[tuple[str, ...], int | None]:
        """The hedges, and the term or None for 'any'. A term that is named 'very high' is that term."""
        terms, start = self._vocabulary.terms[column], self._at
        while not (found := self._name(terms, self._at, _AFTER_TERM)):
            if self._words[self._at] == "any" and self._words[self._at + 1] in _AFTER_TERM:
                self._at += 1
                return tuple(self._words[start : self._at - 1]), None
            if not self._take(HEDGES):
                text, span = self._unknown(_AFTER_TERM)
                raise MarkedError(self._vocabulary.no_such_term(column, text), span)
            if self._at - start > MAX_HEDGES + 1:
                raise self._fault(f"A term takes up to {MAX_HEDGES} hedges.")
        may_negate = self._words[self._at] == "not" and self._name(terms, self._at + 1, _AFTER_TERM)
        if may_negate and self._words[self._at + 1][0] in '"#':
            self._at, found = self._at + 1, may_negate
        elif may_negate:
            text, span = self._stretch(self._at, found[1])
            raise MarkedError(
                f"'{text}' is both a term and the NOT of one. Put the term in double quotes.", span
            )
        hedges, self._at = tuple(self._words[start : self._at]), found[1]
        return hedges, found[0] - 1

    def _clause(self, role: str) -> tuple[int, tuple[str, ...], int | None]:
        """Read 'variable is term': the variable's position, the hedges and the term."""
        vocabulary = self._vocabulary
        names = vocabulary.inputs if role == "input" else vocabulary.outputs
        if not (found := self._name(names, self._at, _IS + _IS_NOT)):
            text, span = self._unknown((*_IS, *_IS_NOT, *_AFTER_TERM))
            problem = (
                f"'{text[:40]}' is not an {role} followed by 'is'" if text else f"An {role} is missing here"
            )
            raise MarkedError(f"{problem}. The {role}s are: {names.listed()}.", span)
        position, self._at = found
        negated = self._take(_IS + _IS_NOT) in _IS_NOT
        hedges, term = self._term(position - 1 + len(vocabulary.inputs.names) * (role == "output"))
        return position - 1, ("not", *hedges) if negated else hedges, term

    def _close(self) -> None:
        if not self._take((")",)):
            raise self._fault("A closing bracket is missing here.")

    def _conclusion(self) -> None:
        start, bracket = self._at, self._take(("(",))
        output, hedges, term = self._clause("output")
        if bracket:
            self._close()
        _, span = self._stretch(start, self._at)
        if output in self._conclusions:
            raise MarkedError(f"A rule can set '{self._vocabulary.outputs.names[output]}' only once.", span)
        if term is None:
            raise MarkedError("A conclusion has to name a term.", span)
        conclusion = self._conclusions[output] = Condition(term, hedges=hedges)
        if conclusion.hedges and "not" in conclusion.words:
            raise MarkedError("A conclusion takes either NOT or hedges, not both.", span)
        check_consequent(self._vocabulary.system, -1 if conclusion.negated else 1, span)

    def _factor(self, depth: int) -> Clause | Group:
        negated = self._words[self._at] in _NOT and self._words[self._at + 1] == "("
        self._at += negated
        if self._words[self._at] == "(":
            if depth > MAX_DEPTH:
                raise self._fault(TOO_DEEP)
            self._at += 1
            inner = self._joined(depth + 1)
            self._close()
            return Group("and", (inner,), True) if negated else inner
        position, hedges, term = self._clause("input")
        if term is None:
            return Group("or" if hedges.count("not") % 2 else "and", ())
        return position, Condition(term, hedges=hedges)

    def _joined(self, depth: int, connective: Connective = "or") -> Clause | Group:
        """AND binds tighter than OR."""
        parts: list[Clause | Group] = []
        while not parts or _JOINS.get(self._words[self._at]) == connective:
            self._at += bool(parts)
            parts.append(self._joined(depth, "and") if connective == "or" else self._factor(depth))
        return Group(connective, tuple(parts)) if len(parts) > 1 else parts[0]

    def _conditions(self) -> Group:
        self._take(("if",))
        if self._words[self._at] in ("always", "never") and self._words[self._at + 1] in _THEN:
            return Group("and" if self._take(("always", "never")) == "always" else "or", ())
        return Group("and", (self._joined(0),))

    def _ending(self) -> float | None:
        """The weight, if nothing else is left on the line."""
        if self._words[self._at] == _END:
            return 1.0
        weight = _WEIGHT.match(self._line, self._spans[self._at][0])
        return parse_weight(weight[1], weight.span(1)) if weight else None

    def rule(self) -> Rule:
        """The rule, or a ``MarkedError``."""
        premise = self._conditions()
        comma_for_then = self._take((",",)) and not any(word in _THEN for word in self._words)
        if not (self._take(_THEN) or comma_for_then):
            raise self._fault("Expected 'and', 'or' or 'then' here.")
        if self._words[self._at] == "nothing" and self._words[self._at + 1] in ("(", _END):
            self._at += 1
        else:
            self._conclusion()
        while (weight := self._ending()) is None:
            self._take((",", "and", "&"))
            self._conclusion()
        system = self._vocabulary.system
        then = tuple(self._conclusions.get(output, 0) for output in range(len(system.outputs)))
        return Rule((0,) * len(system.inputs), then, weight, premise=premise)
