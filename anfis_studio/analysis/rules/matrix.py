"""The rules of two inputs as a grid."""

import re
from collections.abc import Mapping

from anfis_studio.analysis.rules.reading import RuleBook
from anfis_studio.analysis.rules.table import Entry, RuleTable
from anfis_studio.core.pacing import paced
from anfis_studio.core.text import rough
from anfis_studio.fis.edits.rules import Matrix
from anfis_studio.fis.system import MembershipFunction, System


def is_unnamed(term: MembershipFunction) -> bool:
    """Whether it is a learned consequent, whose name says nothing."""
    return not term.is_curve and bool(re.fullmatch(r"rule\d+", term.name))


def typical_answers(book: RuleBook, output: int) -> dict[int, str]:
    """By rule, the figure or class that the rule table gives for it."""
    outcomes = {rule: book.outcome(rule, output) for rule in paced(range(len(book)))}
    return {rule: outcome.brief for rule, outcome in outcomes.items() if outcome}


def conclusion_text(system: System, rule: int, output: int, typical: Mapping[int, str]) -> str:
    """What a rule concludes, short enough for a cell."""
    variable, conclusion = system.outputs[output], system.rules[rule].conclusions[output]
    if is_unnamed(term := conclusion.membership(variable)):
        if term.shape == "constant" and not conclusion.hedges:
            return rough(term.params[0], *variable.range)
        if rule in typical:
            return typical[rule]
    return conclusion.text(variable)


def matrix_table(book: RuleBook, down: int, across: int, output: int) -> RuleTable:
    """A row per term of one input and a column per term of the other, holding what the rules conclude."""
    system, typical = book.system, typical_answers(book, output)
    matrix, rows, columns = Matrix(down, across, output, (0, 0)), system.inputs[down], system.inputs[across]
    covering, own = matrix.covering(system), matrix.rules(system)

    def entry(*cell: int) -> Entry:
        rules = own[cell[0], cell[1]] or covering[cell[0], cell[1]]
        rules = [at for at in rules if output in system.rules[at].conclusions]
        text = " / ".join(conclusion_text(system, at, output, typical) for at in rules)
        return Entry(text, system.rules[rules[0]].conclusions[output].term if len(rules) == 1 else None)

    cells = tuple(
        (Entry(term.name), *(entry(row, column) for column in range(len(columns.mfs))))
        for row, term in enumerate(rows.mfs)
    )
    heading = (f"{rows.name} \\ {columns.name}", *(term.name for term in columns.mfs))
    return RuleTable(f"Rules for {system.outputs[output].name}.", heading, cells)
