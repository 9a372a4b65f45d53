"""Learn Rules: filling or completing a rule table over the user's own terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import counted, first_few, number
from anfis_studio.data.prepare.samples import Samples
from anfis_studio.fis.checks.violations import is_constrained
from anfis_studio.fis.edits.rules import MAX_COMBINATIONS
from anfis_studio.fis.system import Condition, Rule, System
from anfis_studio.fis.words.term_names import centre
from anfis_studio.learn.catalogue import MAX_RULES
from anfis_studio.learn.compute import small_matrices
from anfis_studio.learn.constraints.lines import obeying_after, require_obedient
from anfis_studio.learn.objective.algebra import Poll
from anfis_studio.learn.recorder import poll_of
from anfis_studio.learn.samples import gather
from anfis_studio.learn.words import cells
from anfis_studio.learn.words.cells import Cell
from anfis_studio.learn.words.concluding import concluded

NEW_RULES = replace(MAX_RULES, default=125, maximum=MAX_COMBINATIONS)
NO_CLASSES = "Learn Rules needs a numeric target. For classes, train the readable method."
_MOST_VALUES = 4_000_000  # rules x rows that are held at once
_MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class LearnedRules:
    """A system whose first ``kept`` rules are the user's. The others come from the data."""

    system: System
    kept: int
    guessed: tuple[int, ...]  # the rules, counted from 0, that no row supports
    notes: tuple[str, ...]


def learn_rules(
    system: System,
    x: ArrayLike,
    y: ArrayLike,
    *,
    afresh: bool = False,
    guess: bool = False,
    max_rules: int | None = None,
) -> LearnedRules:
    """Add a rule, with its conclusion taken from the data, wherever the system's own rules say nothing.

    The terms stay as they are. With ``afresh`` only locked rules are kept. A combination of terms that no
    row has gets no rule, unless ``guess``. Past ``max_rules`` combinations, rules leave inputs out.

    >>> from anfis_studio import example
    >>> tipper = example("tipping").system
    >>> x = np.random.default_rng(0).uniform(0, 10, (200, 2))
    >>> len(learn_rules(tipper, x, 5 + 2 * x[:, 0], afresh=True).system.rules)
    6
    """
    return learned(system, gather(x, y, system=system).screened(), afresh, guess, max_rules)


@small_matrices()
def learned(
    system: System,
    samples: Samples,
    afresh: bool = False,
    guess: bool = False,
    max_rules: int | None = None,
    should_stop: Callable[[], bool] | None = None,
) -> LearnedRules:
    """What ``learn_rules`` does once it has checked its arrays."""
    if samples.classes is not None:
        raise AnfisError(NO_CLASSES)
    remedy = "Write the rules by hand, and tune the terms with Train."
    system.require_plain("Learn Rules", remedy, but=("brackets", "hedges"))
    require_obedient(system, classify=False)
    bare = [output.name for output in system.outputs if system.stage.has_curves and not output.mfs]
    if bare or not any(variable.mfs for variable in system.inputs):
        raise AnfisError(f"Rules need terms to name. Give {bare[0] if bare else 'an input'} some first.")
    poll, most = poll_of(should_stop), NEW_RULES.checked(max_rules)
    start = replace(system, rules=tuple(rule for rule in system.rules if rule.locked or not afresh))
    x, y = samples.x.clip(*np.array([variable.limits for variable in system.inputs]).T), samples.y
    rows, strongest = _rows_to_learn_from(system, x, min(_MOST_ROWS, _MOST_VALUES // most))
    x, y, notes = x[rows], y[rows], [*samples.notes, *_out_of_reach(system, strongest)]
    table = _open_cells(start, x, y, most, poll, notes)
    empty = [cell for cell in table if not _members(cell, strongest).any()]
    if table and len(empty) == len(table) and not guess and not start.rules:
        raise AnfisError(" ".join(["No row lies within the inputs' terms. Move them to the data.", *notes]))
    supported = [cell for cell in table if cell not in empty] if len(empty) < len(table) else []
    found = concluded(start, [_rule(start, cell) for cell in supported], x, y, poll)
    if guess and empty:
        nearest = [_nearest_rows(system, cell, x) for cell in empty]
        found = concluded(found, [_rule(start, cell) for cell in empty], x, y, poll, nearest)
    if is_constrained(found) and len(found.rules) > len(start.rules):
        found = obeying_after(found, len(start.rules), samples, poll)
    guessed = tuple(range(len(start.rules) + len(supported), len(found.rules)))
    summary = _summary(len(start.rules), len(supported), len(empty), guessed)
    return LearnedRules(found, len(start.rules), guessed, (*summary, *notes))


def _memberships(system: System, x: Floats) -> list[Floats]:
    """Per input, (terms, rows)."""
    return [
        np.reshape([term.value(values) for term in variable.mfs], (-1, len(x)))
        for variable, values in zip(system.inputs, x.T, strict=True)
    ]


def _rows_to_learn_from(system: System, x: Floats, most: int) -> tuple[Indices, Indices]:
    """About that many rows, with the rare combinations of terms among them; and their strongest terms.

    The second is (inputs, rows), with -1 where no term reaches the value.
    """
    floor = np.full((1, len(x)), 1e-6)
    strongest = np.array([np.vstack([floor, terms]).argmax(axis=0) - 1 for terms in _memberships(system, x)])
    rows = np.arange(len(x))
    if len(x) > most:
        rng = np.random.default_rng(0)
        _, firsts = np.unique(rng.random(len(strongest)) @ strongest, return_index=True)
        rows = np.union1d(rng.choice(len(x), most, replace=False), rng.permutation(firsts)[:most])
    return rows, strongest[:, rows]


def _members(cell: Cell, strongest: Indices) -> Bools:
    return np.asarray(np.equal(strongest[list(cell)].T, list(cell.values())).all(axis=1))


def _out_of_reach(system: System, strongest: Indices) -> list[str]:
    missed = [
        f"{variable.name} ({number(100 * share, 2)} %)"
        for variable, share in zip(system.inputs, (strongest < 0).mean(axis=1), strict=True)
        if variable.mfs and share
    ]
    return [f"Some rows lie outside every term of {first_few(missed)}. Widen those terms."] if missed else []


def _open_cells(start: System, x: Floats, y: Floats, most: int, poll: Poll, notes: list[str]) -> list[Cell]:
    """The combinations of terms for which the kept rules leave some output unset."""
    counts = [len(variable.mfs) for variable in start.inputs]
    if cells.combinations(counts) <= most:
        table = cells.every_cell(counts)
    else:
        if not (table := cells.telling_cells(_memberships(start, x), y.T, most, poll)):
            raise AnfisError(f"One input alone has more than {counted(most, 'term')}. Allow more rules.")
        notes.append(f"The terms make over {most:,} combinations, so new rules name only the main inputs.")
    return [cell for cell in table if _unset(start, cell)]


def _unset(start: System, cell: Cell) -> set[int]:
    said = {output for rule in start.rules if cells.answers(rule, cell) for output in rule.conclusions}
    return set(range(len(start.outputs))) - said


def _rule(start: System, cell: Cell) -> Rule:
    """The cell's rule, with a stand-in for each conclusion to be found. Sugeno rules set every output."""
    unset, outputs = _unset(start, cell), range(len(start.outputs))
    return Rule.of(
        (Condition(cell[at]) if at in cell else None for at in range(len(start.inputs))),
        (Condition(0) if at in unset or start.stage.has_lines else None for at in outputs),
    )


def _nearest_rows(system: System, cell: Cell, x: Floats) -> Indices:
    """The few rows nearest to where the cell's terms lie."""
    inputs = [system.inputs[at] for at in cell]
    middle = [np.clip(centre(v.mfs[term]), *v.range) for v, term in zip(inputs, cell.values(), strict=True)]
    spans = [np.ptp(variable.range) or 1 for variable in inputs]
    return np.square((x[:, list(cell)] - middle) / spans).sum(axis=1).argsort()[:5]


def _summary(kept: int, added: int, empty: int, guessed: Sequence[int]) -> list[str]:
    if not added and not empty:
        return ["The rules already cover every combination of terms, so none was added."]
    lines = [f"Learned {counted(added, 'rule')} from the data" + (f" and kept {kept:,}." if kept else ".")]
    if guessed:
        which = f"rule {guessed[0] + 1}" if empty == 1 else f"rules {guessed[0] + 1} to {guessed[-1] + 1}"
        lines.append(f"No row supports {which}. Each concludes what the nearest rows do, which is a guess.")
    elif empty:
        lines.append(f"Left {counted(empty, 'combination')} of terms without a rule, as no row lies there.")
    return lines
