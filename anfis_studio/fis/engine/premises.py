"""The first two layers: memberships, and the firing strength of each rule.

Arrays are (terms, rows) and (rules, rows), so that every operation runs along contiguous rows.
``Premises.strengths`` also takes one row without that axis, for NumPy is quicker on vectors.
"""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.fis.curves.shapes import SHAPES, Curve, Shape
from anfis_studio.fis.engine.rule_grid import FactoredSums, RuleGrid
from anfis_studio.fis.operators import AND_METHODS, LOG_CONNECTIVES, OR_METHODS, Fold, folded
from anfis_studio.fis.plan import Key, Plan
from anfis_studio.fis.terms import MembershipFunction

FEW_ROWS = 16  # up to which a grid's extra calls cost more than they save
_WIDEST_FACTORED = 1.3  # values held per row and rule, past which factoring gains nothing
_MANY, _FEW_TERMS = 32, 20  # inputs and rules, and terms per input, with which sums of logarithms are quicker
_LOG_ZERO = -1e300  # finite, so that a rule which does not use the term gets 0 from it
_NEUTRAL = np.array([1.0, 0.0])  # what AND ignores, and what OR does


class ShapeGroup:
    """The terms of one shape, which are evaluated together. Each method gives (terms, rows)."""

    def __init__(self, shape: Shape, inputs: list[int], terms: list[MembershipFunction]) -> None:
        self.shape, self.inputs = shape, np.array(inputs)
        self.params = np.array([term.params for term in terms]).T[:, :, None].copy()
        self._curve = shape.curve(*self.params)

    @cached_property
    def _row_curve(self) -> Curve:
        return self.shape.curve(*self.params[..., 0])

    def values(self, columns: Floats) -> Floats:
        """The memberships, for (inputs, rows)."""
        if columns.ndim == 1:
            return self._row_curve(columns[self.inputs])
        return self._curve(columns.take(self.inputs, axis=0))

    def complements(self, values: Floats) -> Floats:
        """NOT of those memberships."""
        return 1 - values

    def logs(self, columns: Floats) -> Floats:
        """The logarithms of the memberships."""
        return self.shape.log_value(columns[self.inputs], *self.params)

    def log_complements(self, columns: Floats) -> Floats:
        """The logarithms of their complements."""
        return self.shape.log_complement(columns[self.inputs], *self.params)


class _OneTerm(ShapeGroup):
    """A point-by-point or formula term, which shares its shape with no other."""

    def __init__(self, column: int, term: MembershipFunction) -> None:
        self.shape, self.inputs, self.params = term.form, np.array([column]), np.array(term.params)
        self._curve = self._row_curve = self.shape.curve(*term.params)


class Premises:
    """A system's inputs and antecedents as arrays."""

    group = ShapeGroup
    ends = 1  # how many memberships a term has on each row

    def __init__(self, plan: Plan) -> None:
        keys = [(column, term) for column, v in enumerate(plan.inputs) for term in range(len(v.mfs))]
        terms = [plan.inputs[column].mfs[term] for column, term in keys]
        self._groups: list[ShapeGroup] = []
        order: list[int] = []
        for name in dict.fromkeys(term.shape for term in terms):
            members = [index for index, term in enumerate(terms) if term.shape == name]
            columns, alike = [keys[at][0] for at in members], [terms[at] for at in members]
            if name in SHAPES:
                self._groups.append(self.group(SHAPES[name], columns, alike))
            else:
                self._groups += map(_OneTerm, columns, alike)
            order += members
        self._place = np.argsort(order).astype(np.intp)  # where each term sits once grouped by shape
        self._lay_out_rules(plan, [keys[index] for index in order])

    def _lay_out_rules(self, plan: Plan, keys: list[Key]) -> None:
        self._negates, self._omits = bool(plan.conditions.negated.any()), not plan.conditions.used.all()
        self._conditions = plan.literals(keys, complements=self._negates)
        self._or_rules = plan.is_or.nonzero()[0]
        self._and, self._or = plan.definition.and_method, plan.definition.or_method
        self._all_of, self._any_of = folded(AND_METHODS[self._and]), OR_METHODS[self._or]
        self._weights = plan.weights[:, None] if (plan.weights != 1).any() else None
        self._grid = None if plan.is_or.any() else RuleGrid.of(self._conditions)
        (inputs, rules), self._uses = self._conditions.shape, None
        held = math.prod(self._grid.shape) if self._grid else inputs * rules  # the most values per row
        shared = min(inputs, rules) >= _MANY and len(keys) <= min(_FEW_TERMS, rules / 8) * inputs
        if shared and self._and == "prod" and not (self._grid or len(self._or_rules)):
            self._uses, held = np.zeros((rules, self._conditions.max() + 1)), rules
            np.add.at(self._uses, (np.arange(rules), self._conditions), 1)
        self.table_width = max(2 * len(keys), 1)
        self.width = self.ends * max(held, self.table_width)

    def _joined_logs(self, logs: Floats) -> Floats:
        """Each rule's log strength. Long products of shared terms are one matrix product."""
        if self._uses is None:
            return self._connect(logs, LOG_CONNECTIVES[self._and], LOG_CONNECTIVES[self._or])
        sums = self._uses @ np.maximum(logs[: self._uses.shape[1]], _LOG_ZERO)
        return np.where(sums <= _LOG_ZERO, -np.inf, sums)

    def _connect(self, table: Floats, all_of: Fold, any_of: Fold) -> Floats:
        conditions = table[self._conditions] if table.ndim == 1 else table.take(self._conditions, axis=0)
        strengths = all_of(conditions)
        if len(self._or_rules):
            strengths[self._or_rules] = any_of(conditions[:, self._or_rules])
        return strengths

    def _grouped(self, columns: Floats) -> list[Floats]:
        return [group.values(columns) for group in self._groups]

    def memberships(self, columns: Floats) -> Floats:
        """(terms, rows) for (inputs, rows), with the terms in the system's order."""
        return np.concatenate([*self._grouped(columns), np.empty((0, self.ends * columns.shape[1]))])[
            self._place
        ]

    def factored(self, matrix: Floats) -> FactoredSums | None:
        """A quicker way from a ``table`` to ``matrix @ strengths``, if these rules have one."""
        if self._grid is None or self._and != "prod" or self.ends > 1:
            return None
        sums = FactoredSums(self._grid, matrix if self._weights is None else matrix * self._weights.T)
        return sums if sums.width < _WIDEST_FACTORED * matrix.shape[1] else None

    def table(self, columns: Floats) -> Floats:
        """The truth of every condition, for (inputs, rows)."""
        if len(self._groups) == 1 and not (self._negates or self._omits):
            return self._groups[0].values(columns)
        parts = self._grouped(columns)
        if self._negates:
            parts += [group.complements(part) for group, part in zip(self._groups, parts, strict=True)]
        if self._omits or not parts:
            parts.append(
                _NEUTRAL if columns.ndim == 1 else _NEUTRAL[:, None].repeat(self.ends * columns.shape[1], 1)
            )
        return np.concatenate(parts)

    def strengths(self, columns: Floats) -> Floats:
        """(rules, rows) for (inputs, rows), weights included."""
        table = self.table(columns)
        if columns.size > FEW_ROWS * len(columns) and self._grid:
            strengths = self._grid.strengths(table, AND_METHODS[self._and])
        elif self._uses is not None:
            strengths = np.exp(self._joined_logs(np.log(table)))
        else:
            strengths = self._connect(table, self._all_of, self._any_of)
        if self._weights is None:
            return strengths
        return strengths * (self._weights[:, 0] if columns.ndim == 1 else self._weights)

    def log_strengths(self, columns: Floats) -> Floats:
        """The logarithms of strengths too small for a float."""
        parts = [group.logs(columns) for group in self._groups]
        if self._negates:
            parts += [group.log_complements(columns) for group in self._groups]
        parts.append(np.repeat([[0.0], [-np.inf]], self.ends * columns.shape[1], axis=1))
        logs = self._joined_logs(np.concatenate(parts))
        return logs if self._weights is None else logs + np.log(self._weights)
