"""What the cells of the two rule tables say, and what editing one does."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractItemModel, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from anfis_studio.analysis.rules.phrases import Clause
from anfis_studio.analysis.rules.reading import NOT_ALONE, RuleBook
from anfis_studio.analysis.rules.table import Slope, slope_of
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import number, typed_number
from anfis_studio.fis.curves.partition import runs_of
from anfis_studio.fis.edits import rules as rule_edits
from anfis_studio.fis.slots import slots
from anfis_studio.fis.system import Condition, Rule, System
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.qt.theme import look
from anfis_studio.gui.views.view import SystemView
from anfis_studio.gui.widgets.controls import Dropdown, as_tooltip
from anfis_studio.gui.widgets.tables import Cells, Index, Role

_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemNeverHasChildren
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable
_FLAGS = {
    "number": _FIXED,
    "rows": _FIXED,
    "error": _FIXED,
    "locked": _FIXED | Qt.ItemFlag.ItemIsUserCheckable,
}


@shielded
class RuleCells(Cells):
    """A row per rule. With data, the last two columns are its rows and its own error."""

    book: RuleBook
    system: System

    def titles(self) -> list[str]:
        """Of the columns before those two."""
        raise NotImplementedError

    def own_text(self, row: int, column: int) -> str:
        """What one of those columns says."""
        raise NotImplementedError

    def show_rules(self, book: RuleBook) -> None:
        self.book, self.system = book, book.system
        titles = self.titles()
        self._own = len(titles)
        self.reshape([*titles, *(["Rows", "Own error"] if book.has_rows else [])], len(book))

    def is_numeric(self, column: int) -> bool:
        return column >= self._own

    def text(self, row: int, column: int) -> str:
        if column < self._own:
            return self.own_text(row, column)
        if column == self._own:
            return f"{self.book.statistics.rows[row]:,}"
        return ", ".join(self.book.errors(row)) or "–"

    def extra(self, row: int, column: int, role: int) -> Any:
        if column > self._own and not self.book.statistics.true_alone[row].all():
            if role == Role.ToolTipRole:
                return as_tooltip(f"This rule is {NOT_ALONE}: other rules cancel part of it.")
            colours = {Role.ForegroundRole: look.theme.warning, Role.BackgroundRole: look.theme.warning_base}
            return QColor(colours[Role(role)]) if role in colours else None
        return super().extra(row, column, role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole and orientation == Qt.Orientation.Horizontal and section >= self._own:
            return as_tooltip(self.book.key)
        return super().headerData(section, orientation, role)


@shielded
class EditableCells(RuleCells):
    """Columns: the number, the inputs, the connective, the outputs, the weight and the lock."""

    answer = 0  # whose slopes are shown

    def __init__(self, view: SystemView) -> None:
        super().__init__()
        self._view = view

    def titles(self) -> list[str]:
        return ["Rule", *self.system.input_names, "Join", *self.system.output_names, "Weight", "Lock"]

    def show_rules(self, book: RuleBook) -> None:
        places, count = slots(book.system), len(book.inputs)
        # Per column, a variable's slot, or the name of one of a rule's other fields.
        self._parts: list[Any] = [
            "number",
            *places[:count],
            "connective",
            *places[count:],
            "weight",
            "locked",
            "rows",
            "error",
        ]
        super().show_rules(book)

    def _output(self, column: int) -> int | None:
        output = column - len(self.system.inputs) - 2
        return output if 0 <= output < len(self.system.outputs) else None

    def is_extra(self, column: int) -> bool:
        """Whether a column is needed only for fine editing. One column shows a classifier's answer."""
        is_score = bool(self.book.recipe.classes and self._output(column))
        return is_score or self._parts[column] in ("connective", "weight", "locked")

    def is_input(self, column: int) -> bool:
        """Whether a column is an input's."""
        return 0 < column <= len(self.system.inputs)

    def is_numeric(self, column: int) -> bool:
        gives_figures = self.book.has_rows and self.system.stage.has_lines and not self.book.recipe.classes
        return super().is_numeric(column) or (gives_figures and self._output(column) is not None)

    def chip(self, row: int, column: int) -> Clause | None:
        """The term or class that a cell shows in colour."""
        if self.is_input(column):
            return self.book.clause(row, column - 1)
        if (output := self._output(column)) is None or output >= len(self.book.answers):
            return None
        if (outcome := self.book.outcome(row, output)) is None or outcome.term is None:
            return None
        return Clause(outcome.subject, outcome.brief, "", range(outcome.term, outcome.term + 1))

    def slope(self, row: int, column: int) -> Slope | None:
        """The slope that a cell shows."""
        answer = min(self.answer, len(self.book.answers) - 1)
        return slope_of(self.book, row, answer, column - 1) if self.is_input(column) else None

    def display(self, row: int, column: int) -> str:
        if self.is_input(column) or self.chip(row, column):
            return ""
        if (output := self._output(column)) is not None and output < len(self.book.answers):
            outcome = self.book.outcome(row, output)
            brief, name = outcome.brief if outcome else "–", self.text(row, column)
            # Without data the consequent's own name says more, unless it is only the rule's number.
            return brief if self.book.has_rows or re.fullmatch(r"rule\d+", name) else name
        return self.text(row, column)

    def sort_key(self, row: int, column: int) -> Any:
        if self.is_input(column):
            chip, slope = self.chip(row, column), self.slope(row, column)
            return (chip.terms[0], chip.terms[-1]) if chip else (math.inf,), slope.effect if slope else 0
        if (output := self._output(column)) is not None:
            return np.nan_to_num(self.book.statistics.own_answer[row, output])
        return super().sort_key(row, column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            if section == 0:
                return "#"
            if self.is_input(section):
                return self.book.inputs[section - 1].title
            if (output := self._output(section)) is not None and output < len(self.book.answers):
                return self.book.answers[output].label
        return super().headerData(section, orientation, role)

    def _tip(self, row: int, column: int) -> str:
        chip, slope = self.chip(row, column), self.slope(row, column)
        said = f"{chip}{chip.meaning and ': '}{chip.meaning}" if chip else ""
        return "\n".join(filter(None, (said, f"slope {number(slope.value)}" if slope else "")))

    def value(self, row: int, column: int) -> Any:
        rule, part = self.system.rules[row], self._parts[column]
        return getattr(rule, part, row + 1) if isinstance(part, str) else part.condition(rule)

    def choices(self, column: int) -> list[tuple[Any, str]]:
        part = self._parts[column]
        if isinstance(part, str):
            return [("and", "and"), ("or", "or")] if part == "connective" else []
        variable = part.variable(self.system)
        conditions = [Condition(term) for term in range(len(variable.mfs))]
        if variable.linked:
            conditions += [Condition(first, last=last) for first, last in runs_of(variable.mfs)]
        if part.has_curves(self.system):
            conditions += [replace(condition, negated=True) for condition in conditions]
        conditions += dict.fromkeys(
            c for rule in self.system.rules for c in part.conditions(rule) if c.hedges
        )
        return [(None, "–"), *((condition, condition.text(variable)) for condition in conditions)]

    def own_text(self, row: int, column: int) -> str:
        part, value = self._parts[column], self.value(row, column)
        if isinstance(part, str):
            return "" if part == "locked" else number(value) if part == "weight" else str(value)
        if self.system.rules[row].premise and self.is_input(column) and (chip := self.chip(row, column)):
            return f"[{chip.words.strip('[]')}]"  # no paste can take it for a plain rule
        return value.text(part.variable(self.system)) if value else "–"

    def extra(self, row: int, column: int, role: int) -> Any:
        part, value = self._parts[column], self.value(row, column)
        if role in (Role.EditRole, Role.AccessibleTextRole):
            return self.text(row, column)
        if role == Role.CheckStateRole and part == "locked":
            return Qt.CheckState.Checked if value else Qt.CheckState.Unchecked
        if role == Role.ToolTipRole and self.is_input(column):
            return as_tooltip(self._tip(row, column))
        return super().extra(row, column, role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS.get(self._parts[index.column()], _EDITABLE)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row, part, shown = self.order[index.row()], self._parts[index.column()], self.system

        def change(system: System) -> System:
            if system.rules != shown.rules:  # undone, or another design chosen, while the cell was open
                return system
            rule: Rule = system.rules[row]
            if part == "locked":
                rule = replace(rule, locked=not rule.locked)
            elif part == "weight":
                rule = replace(rule, weight=typed_number(value))
            elif rule.premise and (part == "connective" or part.role == "input"):
                raise AnfisError(f"Rule {row + 1} has brackets. Change its conditions under Text.")
            else:
                rule = (
                    replace(rule, connective=value)
                    if part == "connective"
                    else part.with_condition(rule, value)
                )
            if not rule_edits.meaningful([rule]) and rule_edits.meaningful([system.rules[row]]):
                raise AnfisError("A rule needs at least one condition and one conclusion.")
            return rule_edits.set_rule(system, row, rule)

        self._view.edit("Edit rule", change)
        return True


@shielded
class DropDowns(QStyledItemDelegate):
    """Edits a term or a connective with a list that is already open."""

    def __init__(self, cells: EditableCells) -> None:
        super().__init__(cells)
        self._cells = cells

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if not (choices := self._cells.choices(index.column())):
            return super().createEditor(parent, option, index)
        editor = Dropdown("Pick the term; – leaves the variable out of the rule.")
        editor.setParent(parent)
        editor.offer(choices, self._cells.value(self._cells.order[index.row()], index.column()))
        editor.activated.connect(lambda: self.commitData.emit(editor))
        editor.activated.connect(lambda: self.closeEditor.emit(editor))
        QTimer.singleShot(0, editor, editor.showPopup)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not isinstance(editor, Dropdown):
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, Dropdown):
            model.setData(index, editor.value)
        else:
            super().setModelData(editor, model, index)
