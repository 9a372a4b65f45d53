"""A readable system as arrays, and the way from there to a ``System`` and back."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.fis.curves.partition import partition, transitions_of, with_transitions
from anfis_studio.fis.system import Condition, MembershipFunction, Rule, System, Variable
from anfis_studio.fis.words.term_names import any_value
from anfis_studio.fis.words.wording import ANY_VALUE
from anfis_studio.learn.auto.readable.layout import Boxes, Layout
from anfis_studio.learn.auto.readable.naming import OUR_WORDS, term_names
from anfis_studio.learn.auto.readable.shrinkage import Shrinkage
from anfis_studio.learn.auto.readable.task import on_columns
from anfis_studio.learn.objective.lines import Lines
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.state import FitState, Scaling
from anfis_studio.model.classes import probabilities

BLOCK = 2048  # rows
_NAMING_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Draft:
    """What the learner has reached. Its layout, lines and rows know only the inputs in ``columns``."""

    template: System  # its names and ranges are kept
    columns: Indices
    layout: Layout
    lines: Floats  # (outputs, rules, columns + 1), scaled
    prior: Shrinkage
    rows: Rows = field(repr=False)  # that its error is measured on
    in_place: bool = False  # it has the template's rules, in their order, and its terms keep their names

    @cached_property
    def rmse(self) -> float:
        """The training error in real units."""
        return self._rmse(self.rows)

    @property
    def kept(self) -> Bools:
        """Which coefficients it uses: the constants, and the slopes that are not zero."""
        return np.asarray((self.lines != 0) | (np.arange(self.lines.shape[-1]) == len(self.columns)))

    def rmse_on(self, rows: Rows) -> float:
        """The error on other rows, which have every input."""
        return self._rmse(on_columns(rows, self.columns))

    def answers(self, x: Floats) -> Floats:
        """Scaled outputs, or probabilities, for scaled rows."""
        outputs = self.layout.outputs(self.lines, x)
        return probabilities(outputs, axis=0) if self.rows.classify else outputs

    def _rmse(self, rows: Rows) -> float:
        return rows.rmse(
            np.sum([np.square(y - self.answers(x)).sum(axis=1) for x, y in rows.blocks(BLOCK)], axis=0)
        )

    def beats(self, other: Draft) -> bool:
        """Whether it fits the training rows more closely."""
        return self.rmse < other.rmse

    def state(self) -> FitState:
        """What a refit or a further run needs."""
        heads, _, _ = self.prior.ridge.shape
        ridge = np.ones((heads, 2, len(self.template.inputs) + 1))
        ridge[..., [*self.columns, -1]] = self.prior.ridge
        task = "classification" if self.rows.classify else "regression"
        return FitState(self.rows.scaling, task, rmse=self.rmse, readable_ridge=tuple(ridge.ravel().tolist()))

    def system(self) -> System:
        """The system in real units."""
        inputs, boxes = list(self.template.inputs), self.layout.boxes
        for at, column in enumerate(self.columns.tolist()):
            inputs[column] = self._variable(at, inputs[column])
        lines = np.zeros((*self.lines.shape[:2], len(inputs) + 1))
        lines[..., [*self.columns, -1]] = self.lines
        if self.in_place:
            return with_lines(replace(self.template, inputs=tuple(inputs)), lines, self.rows.scaling)
        # The rules are sorted by the inputs that most of them mention.
        leading = np.argsort(boxes.mentions.sum(axis=0), kind="stable")
        order = np.lexsort([np.zeros(len(boxes)), *((boxes.first + boxes.last).T[leading])])
        conditions = [self._conditions(rule) for rule in order]
        if len(order) == 1:  # a rule needs a condition
            inputs[0] = replace(inputs[0], mfs=(any_value(*inputs[0].range),))
            conditions = [{0: Condition(0)}]
        rules = [
            Rule.of(map(found.get, range(len(inputs))), [Condition(number)] * len(lines))
            for number, found in enumerate(conditions)
        ]
        shape, zeros = ("linear", [0.0] * lines.shape[-1]) if lines[..., :-1].any() else ("constant", [0.0])
        blank = tuple(MembershipFunction(f"rule{at + 1}", shape, tuple(zeros)) for at in range(len(rules)))
        outputs = tuple(replace(output, mfs=blank) for output in self.template.outputs)
        system = replace(self.template, inputs=tuple(inputs), outputs=outputs, rules=tuple(rules))
        return with_lines(system, lines[:, order], self.rows.scaling)

    def _conditions(self, rule: int) -> dict[int, Condition]:
        boxes = self.layout.boxes
        return {
            int(self.columns[at]): Condition(int(boxes.first[rule, at]), last=int(boxes.last[rule, at]))
            for at in boxes.mentions[rule].nonzero()[0]
        }

    def _variable(self, at: int, variable: Variable) -> Variable:
        knots = self.layout.knots[self.layout.boxes.columns == at]
        if not len(knots):
            return variable if self.in_place else replace(variable, mfs=(), linked=False)
        column, scaling = self.columns[at], self.rows.scaling
        real = knots * scaling.input_scales[column] + scaling.input_centres[column]
        # Scaling there and back leaves round-off, which would put 0.99999… for 1.
        digits = 9 - int(np.floor(np.log10(np.ptp(real, axis=1).min())))
        corners = [round(value, digits) + 0.0 for value in np.maximum.accumulate(real.ravel()).tolist()]
        low, high = variable.range
        corners = [
            next((end for end in (low, high) if abs(value - end) < 10.0**-digits), value) for value in corners
        ]
        transitions = list(zip(corners[::2], corners[1::2], strict=True))
        if self.in_place:
            return replace(variable, mfs=with_transitions(variable.mfs, transitions))
        names = [term.name for term in variable.mfs]
        if len(names) != len(knots) + 1 or set(names) <= OUR_WORDS:
            values = self.rows.x[at, :: len(self.rows) // _NAMING_ROWS + 1]
            span = (np.array([low, high]) - scaling.input_centres[column]) / scaling.input_scales[column]
            is_flag = transitions == [(0, 1)] and np.isclose(values[:, None], span).any(axis=1).all()
            names = (
                ["no", "yes"]
                if is_flag and (low, high) == (0, 1)
                else term_names(knots, np.append(values, span))
            )
        return replace(variable, mfs=partition(transitions, names), linked=True)


def with_lines(system: System, lines: Floats, scaling: Scaling) -> System:
    """The system with these scaled lines, (outputs, rules, inputs + 1). Locked consequents stay."""
    consequents = Lines(system, scaling)
    return replace(system, outputs=tuple(consequents.restored(lines[..., -consequents.size :])))


def lines_of(system: System, scaling: Scaling) -> Floats:
    """The reverse of ``with_lines``."""
    start = Lines(system, scaling).start
    return np.pad(start, [(0, 0), (0, 0), (len(system.inputs) + 1 - start.shape[-1], 0)])


def boxes_of(system: System) -> Boxes:
    """The runs that the rules name on every input. Any other condition counts as none."""
    counts = np.array([len(variable.mfs) - 1 if variable.linked else 0 for variable in system.inputs])
    first, last = np.zeros((len(system.rules), len(counts)), np.intp), np.tile(counts, (len(system.rules), 1))
    for number, rule in enumerate(system.rules):
        for column, condition in rule.conditions.items():
            if counts[column] and not condition.negated:
                first[number, column], last[number, column] = condition.terms[0], condition.terms[-1]
    return Boxes(counts, first, last)


def has_own_lines(system: System) -> bool:
    """Whether it averages rules that each have their own consequent for every output."""
    numbers = [
        {rule.consequent[output] for rule in system.rules} - {0} for output in range(len(system.outputs))
    ]
    averages = system.stage.has_lines and system.defuzzification == "wtaver"
    return averages and all(len(used) == len(system.rules) > 0 for used in numbers)


def is_readable(system: System) -> bool:
    """Whether its rules divide the input space by runs of linked terms, without gap or overlap."""
    if not has_own_lines(system) or system.and_method != "prod":
        return False
    for rule in system.rules:
        if rule.weight != 1 or rule.connective != "and":
            return False
        for column, condition in rule.conditions.items():
            variable = system.inputs[column]
            alone = len(system.rules) == 1 and variable.mfs[condition.term].name == ANY_VALUE
            if condition.negated or not (variable.linked or alone):
                return False
    boxes = boxes_of(system)
    overlap = ((boxes.first[:, None] <= boxes.last) & (boxes.first <= boxes.last[:, None])).all(axis=2)
    covered = ((boxes.last - boxes.first + 1) / (boxes.counts + 1)).prod(axis=1).sum()
    return bool(overlap.sum() == len(boxes) and np.isclose(covered, 1, rtol=1e-12, atol=0))


def can_resume(system: System) -> bool:
    """Whether it is readable and free to move. The general methods see to locks."""
    terms = (term for variable in system.inputs + system.outputs for term in variable.mfs)
    return (
        is_readable(system)
        and not any(part.locked for part in terms)
        and not any(rule.locked for rule in system.rules)
    )


def layout_of(system: System, scaling: Scaling) -> Layout:
    """A readable system's, on every input."""
    boxes = boxes_of(system)
    real = [pair for variable in system.inputs if variable.linked for pair in transitions_of(variable.mfs)]
    centres, scales = (
        np.array(part)[boxes.columns, None] for part in (scaling.input_centres, scaling.input_scales)
    )
    knots = (np.reshape(real, (-1, 2)) - centres) / scales
    knots[:, 1] = np.maximum(knots[:, 1], knots[:, 0] + 1e-9)  # a drag can close a transition to a step
    return Layout(boxes, knots)


def draft_of(system: System, rows: Rows) -> Draft:
    """A readable system as it is, on the inputs that it uses. ``rows`` have every input."""
    whole, lines = layout_of(system, rows.scaling), lines_of(system, rows.scaling)
    boxes = whole.boxes
    columns = ((boxes.counts > 0) | lines[..., :-1].any(axis=(0, 1))).nonzero()[0]
    layout = Layout(
        Boxes(boxes.counts[columns], boxes.first[:, columns], boxes.last[:, columns]), whole.knots
    )
    prior = Shrinkage.first(1 if rows.classify else len(lines), np.ones(len(columns) + 1))
    return Draft(system, columns, layout, lines[..., [*columns, -1]], prior, on_columns(rows, columns), True)
