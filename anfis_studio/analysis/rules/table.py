"""The rules as a table: a row per rule and a column per input, with its condition and its slope."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from anfis_studio.analysis.rules.phrases import Clause
from anfis_studio.analysis.rules.reading import LEAST_EFFECT, NOT_ALONE, RuleBook
from anfis_studio.core.pacing import paced
from anfis_studio.core.text import number
from anfis_studio.data.conversion import table_of
from anfis_studio.data.table import Table

RISING, FALLING = "#e0503c", "#3b82d6"  # red and blue, which colour-blind eyes tell apart
# After Okabe and Ito, for the same reason. A term has its colour on screen and on paper.
TERM_COLOURS = (
    "#0072b2",
    "#e08e00",
    "#009e73",
    "#c9629c",
    "#45a8e0",
    "#d55e00",
    "#7356b8",
    "#9a9200",
    "#8c5a44",
)
_FULL_EFFECT = 0.8
MOST_ON_A_PAGE = 8  # inputs
_MOST_CELLS = 20_000  # past which nobody reads a printed table


def _on_white(colour: str, opacity: float) -> str:
    return "#" + bytes(round(255 + opacity * (part - 255)) for part in bytes.fromhex(colour[1:])).hex()


@dataclass(frozen=True)
class Slope:
    """A coefficient, and its effect over the rule's rows in standard deviations of the output."""

    value: float
    effect: float

    @property
    def text(self) -> str:
        """Such as '+0.12'."""
        return f"{'+' if self.value > 0 else '−'}{number(abs(self.value), 2)}"

    @property
    def matters(self) -> bool:
        """Whether it moves the answer enough to be worth a word."""
        return abs(self.effect) >= LEAST_EFFECT

    @property
    def colour(self) -> str:
        """For its sign."""
        return RISING if self.value > 0 else FALLING

    @property
    def depth(self) -> float:
        """The opacity of its colour, which leaves text on it legible."""
        return 0.04 + 0.66 * min(abs(self.effect) / _FULL_EFFECT, 1)

    @property
    def fill(self) -> str:
        """Its colour on paper."""
        return _on_white(self.colour, self.depth)


def slope_of(book: RuleBook, rule: int, answer: int, column: int) -> Slope | None:
    """None where the rule's equation leaves the input out."""
    value = float(book.slopes[rule, answer, column])
    return Slope(value, float(book.effects[rule, answer, column])) if value else None


@dataclass(frozen=True)
class Entry:
    """One cell."""

    text: str = ""
    term: int | None = None  # whose colour the text takes
    slope: Slope | None = None

    @property
    def fill(self) -> str:
        """Its term's colour on paper; empty if it has none."""
        return "" if self.term is None else _on_white(TERM_COLOURS[self.term % len(TERM_COLOURS)], 0.25)

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.text, self.slope.text if self.slope else "")))


@dataclass(frozen=True)
class RuleTable:
    """For a document."""

    caption: str
    heading: tuple[str, ...]
    rows: tuple[tuple[Entry, ...], ...]

    @property
    def has_slopes(self) -> bool:
        """Whether any cell has one."""
        return any(entry.slope for row in self.rows for entry in row)

    def numbers(self) -> Table:
        """Its cells as text."""
        columns = zip(*([str(entry) for entry in row] for row in self.rows), strict=True)
        return table_of(self.caption, self.heading, columns)


def _entry(clause: Clause | None, slope: Slope | None) -> Entry:
    if clause is None:
        return Entry(slope=slope)
    return Entry(clause.brief, None if clause.negated else clause.named_term, slope)


def _closing(book: RuleBook, rule: int, answer: int) -> list[Entry]:
    outcome, given = book.outcome(rule, answer), book.system.rules[rule]
    entries = [Entry(outcome.brief, outcome.term) if outcome else Entry()]
    if book.has_rows:
        errors = book.errors(rule)
        entries += [Entry(f"{book.statistics.rows[rule]:,}"), Entry(errors[answer] if errors else "–")]
    marks = ["or"] if given.connective == "or" else []
    if given.weight != 1:
        marks.append(f"weight {number(given.weight)}")
    if given.premise:
        marks.append("brackets: see the rule in words")
    if not book.statistics.true_alone[rule, answer]:
        marks.append(NOT_ALONE)
    return [*entries, Entry(", ".join(marks))]


def slope_key(book: RuleBook, answer: int, columns: Iterable[int]) -> str:
    """What the slopes are; empty if there are none."""
    if not book.slopes[:, answer].any():
        return ""
    subject = book.answers[answer]
    what = f"the logarithm of {subject.name}" if subject.feature.log else subject.name
    what = "the lead of the rule's class over the next" if book.recipe.classes else what
    logs = ", ".join(book.inputs[at].name for at in columns if book.inputs[at].feature.log)
    logs = logs and f" (for {logs}, of its logarithm)"
    return f"Slopes give the change in {what} per unit of the input{logs}."


def rule_tables(book: RuleBook, most_inputs: int | None = None) -> list[RuleTable]:
    """One for each answer, over the inputs in use, continued in further tables past ``most_inputs``."""
    if not 0 < len(book) * len(book.inputs) * len(book.answers) <= _MOST_CELLS:
        return []
    tables, rules = [], range(len(book))
    named = np.array([any(book.clause(rule, at) for rule in rules) for at in range(len(book.inputs))])
    for answer, subject in enumerate(book.answers):
        used = np.flatnonzero(named | book.slopes[:, answer].any(axis=0))
        closings = [_closing(book, rule, answer) for rule in paced(rules)]
        last = [subject.label, *(["Rows", "Own error"] if book.has_rows else [])]
        if any(closing[-1].text for closing in closings):
            last.append("Note")
        typical = book.system.stage.has_lines and not book.recipe.classes
        where = "mean over the rule's rows" if book.has_rows else "value at the middle of the rule's region"
        key = (
            f"The column {subject.name} has its {where}." if typical else "",
            slope_key(book, answer, used.tolist()),
            book.key,
        )
        caption = " ".join(filter(None, (f"Rules for {subject.name}.", *key)))
        panels = max(-(-len(used) // (most_inputs or len(book.inputs))), 1)
        for columns in map(np.ndarray.tolist, np.array_split(used, panels)):
            rows = tuple(
                (
                    Entry(str(rule + 1)),
                    *(_entry(book.clause(rule, at), slope_of(book, rule, answer, at)) for at in columns),
                    *closings[rule][: len(last)],
                )
                for rule in paced(rules)
            )
            heading = ("Rule", *(book.inputs[at].title for at in columns), *last)
            tables.append(RuleTable(caption, heading, rows))
            caption = f"Rules for {subject.name}, continued with further inputs."
    return tables
