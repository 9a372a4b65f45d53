"""The rules as rows: in words for reading, and with a drop-down per variable for editing."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractItemModel, Qt, QTimer
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from anfis_studio.errors import AnfisError
from anfis_studio.fis import rule_edits, wording
from anfis_studio.fis.slots import slots
from anfis_studio.fis.system import Rule, System
from anfis_studio.formats.rule_text import parse_rules
from anfis_studio.gui.theme import look
from anfis_studio.gui.views.thumbnails import Thumbnails
from anfis_studio.gui.views.view import SystemView
from anfis_studio.gui.widgets.controls import Choice, button
from anfis_studio.gui.widgets.layouts import column, row
from anfis_studio.gui.widgets.tables import Cells, Grid, Index, Role, clipboard
from anfis_studio.gui.workspace import Workspace


class _RuleCells(Cells):
    system: System
    shares: list[float]

    def titles(self) -> list[str]:
        raise NotImplementedError

    def show_rules(self, system: System, shares: list[float]) -> bool:
        self.system, self.shares = system, shares
        return self.reshape(self.titles(), len(system.rules))


class _Sentences(_RuleCells):
    def titles(self) -> list[str]:
        weighted = any(rule.weight != 1 for rule in self.system.rules)
        return ["Rule", "If", "Then", *["Weight"] * weighted, *["Share"] * bool(self.shares)]

    def is_numeric(self, column: int) -> bool:
        return column > 2

    def display(self, row: int, column: int) -> str:
        """Lines break between conditions and before signs, not within them."""
        text = self.text(row, column).replace(" is ", "\u00a0is\u00a0")
        return text.replace(" - ", " −\u00a0").replace(" + ", " +\u00a0")

    def text(self, row: int, column: int) -> str:
        rule = self.system.rules[row]
        match self.headings[column]:
            case "If":
                return wording.conditions(self.system, rule)
            case "Then":
                return wording.conclusions(self.system, rule)
            case "Weight":
                return wording.number(rule.weight)
            case "Share":
                return f"{100 * self.shares[row]:.1f} %"
        return str(row + 1)


class _Editable(_RuleCells):
    """Columns: the number, the inputs, the connective, the outputs, the weight and the lock."""

    def __init__(self, view: SystemView) -> None:
        super().__init__()
        self._view = view

    def titles(self) -> list[str]:
        return ["Rule", *self.system.input_names, "Join", *self.system.output_names, "Weight", "Lock"]

    def _part(self, column: int) -> Any:
        """A variable's slot, or the name of one of a rule's other fields."""
        places, count = slots(self.system), len(self.system.inputs)
        return ["number", *places[:count], "connective", *places[count:], "weight", "locked"][column]

    def value(self, row: int, column: int) -> Any:
        rule, part = self.system.rules[row], self._part(column)
        return getattr(rule, part, row + 1) if isinstance(part, str) else part.used_by(rule)

    def choices(self, column: int) -> list[tuple[Any, str]]:
        part = self._part(column)
        if isinstance(part, str):
            return [("and", "and"), ("or", "or")] * (part == "connective")
        variable = part.variable(self.system)
        indices = list(range(1, len(variable.mfs) + 1))
        indices += [-index for index in indices] * part.has_curves(self.system)
        return [(0, "–"), *((index, wording.term_text(variable, index)) for index in indices)]

    def text(self, row: int, column: int) -> str:
        part, value = self._part(column), self.value(row, column)
        if isinstance(part, str):
            return "" if part == "locked" else wording.number(value) if part == "weight" else str(value)
        return wording.term_text(part.variable(self.system), value) if value else "–"

    def extra(self, row: int, column: int, role: int) -> Any:
        part, value = self._part(column), self.value(row, column)
        if role == Role.EditRole:
            return self.text(row, column)
        if role == Role.CheckStateRole and part == "locked":
            return Qt.CheckState.Checked if value else Qt.CheckState.Unchecked
        if (
            role == Role.BackgroundRole
            and not isinstance(part, str)
            and value > 0
            and part.has_curves(self.system)
        ):
            return look.theme.colour(value - 1, 55)
        return super().extra(row, column, role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        kinds = {"number": Qt.ItemFlag.NoItemFlags, "locked": Qt.ItemFlag.ItemIsUserCheckable}
        return super().flags(index) | kinds.get(self._part(index.column()), Qt.ItemFlag.ItemIsEditable)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row, part, shown = self.order[index.row()], self._part(index.column()), self.system

        def change(system: System) -> System:
            if system.rules != shown.rules:  # undone, or another design chosen, while the cell was open
                return system
            rule: Rule = system.rules[row]
            if part == "locked":
                rule = replace(rule, locked=not rule.locked)
            elif part == "weight":
                rule = replace(rule, weight=wording.typed_number(value))
            else:
                rule = (
                    replace(rule, connective=value) if part == "connective" else part.with_index(rule, value)
                )
            if not rule_edits.meaningful([rule]) and rule_edits.meaningful([system.rules[row]]):
                raise AnfisError("A rule needs at least one condition and one conclusion.")
            return rule_edits.set_rule(system, row, rule)

        self._view.edit("Edit rule", change)
        return True


class _DropDowns(QStyledItemDelegate):
    def __init__(self, cells: _Editable) -> None:
        super().__init__(cells)
        self._cells = cells

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if not (choices := self._cells.choices(index.column())):
            return super().createEditor(parent, option, index)
        editor = Choice("Pick the term; – leaves the variable out of the rule.")
        editor.setParent(parent)
        editor.offer(choices, self._cells.value(self._cells.order[index.row()], index.column()))
        editor.activated.connect(lambda: self.commitData.emit(editor))
        editor.activated.connect(lambda: self.closeEditor.emit(editor))
        QTimer.singleShot(0, editor, editor.showPopup)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not isinstance(editor, Choice):
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, Choice):
            model.setData(index, editor.value)
        else:
            super().setModelData(editor, model, index)


class _RuleList(SystemView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.add = button(
            "Add rule", "Append a rule for the first combination of terms that has none.", self._add
        )
        self.remove = button("Delete", "Delete the selected rules.", self._remove)
        self.combine = button(
            "Add all combinations",
            "Append a rule for every combination of input terms that has none.",
            lambda: self.edit("Add all combinations", rule_edits.add_all_combinations),
        )
        self.paste = button(
            "Paste", "Append rules from copied text, or from cells with a column per variable.", self._paste
        )

    def _show(self, cells: _RuleCells, tip: str) -> None:
        self.cells, self.grid = cells, Grid(cells, tip, sortable=True)
        self.grid.selectionModel().selectionChanged.connect(self._light)
        for keys, act in (
            (QKeySequence.StandardKey.Delete, self._remove),
            (QKeySequence.StandardKey.Paste, self._paste),
        ):
            QShortcut(keys, self.grid, act, context=Qt.ShortcutContext.WidgetShortcut)
        self.copy = button("Copy", "Copy the selected rules, or all of them, as cells.", self._copy)
        self.thumbnails = Thumbnails(self.workspace, marks_selection=False)
        self.lay_out(
            column(
                (self.grid, 1),
                row(self.add, self.remove, self.combine, None, self.copy, self.paste),
                self.thumbnails,
            )
        )

    def _fit(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        system, assessment, lit = self.system, self.analyst.assessment, self.document.rule
        shares = (
            assessment.shares.tolist() if assessment and len(assessment.shares) == len(system.rules) else []
        )
        if self.differs("rules", system, shares):
            self.cells.show_rules(system, shares)
            if self.differs(
                "sizes",
                self.cells.headings,
                len(system.rules),
                self.document.project.active,
                self.document.in_motion,
            ):
                self._fit()
        if lit is not None and lit not in self.grid.selected_rows():
            self.grid.selectRow(self.cells.order.index(lit))
        for widget in (self.add, self.combine, self.paste):
            widget.setEnabled(self.document.editable)
        self.remove.setEnabled(self.document.editable and self.grid.selectionModel().hasSelection())

    def _light(self) -> None:
        rows = self.grid.selected_rows()
        self.document.select_rule(rows[0] if len(rows) == 1 else None)

    def _add(self) -> None:
        self.edit("Add rule", rule_edits.add_rule)
        self.document.select_rule(len(self.system.rules) - 1)

    def _remove(self) -> None:
        rows = set(self.grid.selected_rows())
        self.document.select_rule(None)
        self.edit("Delete rules", lambda system: rule_edits.remove_rules(system, rows))

    def _copy(self) -> None:
        if not self.grid.selectionModel().hasSelection():
            self.grid.selectAll()
        with self.notice.catching():
            self.grid.copy()

    def _paste(self) -> None:
        def change(system: System) -> System:
            rules, errors = parse_rules(system, clipboard().text())
            if errors or not rules:
                cause = (
                    f"line {errors[0].line + 1}: {errors[0].message}"
                    if errors
                    else "the clipboard has no rules."
                )
                raise AnfisError(f"Nothing was pasted; {cause}")
            return replace(system, rules=system.rules + tuple(rules))

        self.edit("Paste rules", change)


class RulesInWords(_RuleList):
    """Conditions in words, consequents as equations, and each rule's share of the data."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._show(
            _Sentences(), "Select a rule to light up its terms. Share is its part of the training data."
        )
        self.grid.setWordWrap(True)

    def _fit(self) -> None:
        """Make every row as tall as the longest of a sample needs, since measuring 2,000 would stall."""
        grid, count, metrics = self.grid, len(self.cells.order), self.fontMetrics()
        for position in range(len(self.cells.headings)):
            if position in (1, 2):
                grid.horizontalHeader().setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
            else:
                grid.setColumnWidth(
                    position, metrics.horizontalAdvance("100.0 %") + 16 - 18 * (position == 0)
                )
        width = max((self.width() - 170) // 2 - 14, 40)
        texts = [
            self.cells.display(row, position)
            for row in range(0, count, count // 16 + 1)
            for position in (1, 2)
        ]
        tallest = max(
            (metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, t).height() for t in texts),
            default=0,
        )
        grid.verticalHeader().setDefaultSectionSize(
            min(max(tallest, metrics.height()), 13 * metrics.height()) + 10
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()


class RuleTable(_RuleList):
    """A column per variable."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        cells = _Editable(self)
        self._show(cells, "Double-click a cell, or press F2, to pick its term.")
        self.grid.setItemDelegate(_DropDowns(cells))
        trigger = QAbstractItemView.EditTrigger
        self.grid.setEditTriggers(trigger.DoubleClicked | trigger.SelectedClicked | trigger.EditKeyPressed)

    def _fit(self) -> None:
        self.grid.fit_columns(170, spare=34)
