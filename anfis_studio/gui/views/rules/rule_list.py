"""What the two lists of rules have in common."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from anfis_studio.analysis.rules.reading import RuleBook
from anfis_studio.core.errors import AnfisError
from anfis_studio.fis.edits import rules as rule_edits
from anfis_studio.fis.system import System
from anfis_studio.formats.rules.text import parse_rules
from anfis_studio.gui.dialogs.learn_rules import add_combinations, learn_button
from anfis_studio.gui.qt.jobs import Runner
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.rules.cells import RuleCells
from anfis_studio.gui.views.view import SystemView
from anfis_studio.gui.widgets.controls import button, label
from anfis_studio.gui.widgets.layouts import column, row
from anfis_studio.gui.widgets.tables import Grid, clipboard

_SCREENFUL = 16  # rules
_AT_ONCE = 600  # rules times inputs, up to which a light design is read on the window's own thread


def _worded(book: RuleBook) -> RuleBook:
    """The book with its first screenful worded, which is slow with many inputs."""
    book[:_SCREENFUL]
    return book


class RuleList(SystemView):
    """A row per rule, over the buttons that add and remove them."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._runner = Runner(self)
        self.caution = label(role="muted", wrap=True)
        self.add = button(
            "Add rule", "Append a rule for the first combination of terms that has none.", self._add
        )
        self.remove = button("Delete", "Delete the selected rules.", self._remove)
        self.combine = button(
            "Add all combinations",
            "Append a rule for every combination of input terms that has none.",
            lambda: add_combinations(self),
        )
        self.learn = learn_button(self)
        self.paste = button(
            "Paste", "Append rules from copied text, or from cells with a column per variable.", self._paste
        )

    def _show(self, cells: RuleCells, tip: str, footer: QWidget, *tools: QWidget) -> None:
        self.cells, self.grid = cells, Grid(cells, tip, sortable=True)
        self.grid.selectionModel().selectionChanged.connect(self._light)
        for keys, act in (
            (QKeySequence.StandardKey.Delete, self._remove),
            (Qt.Key.Key_Backspace, self._remove),  # the delete key of a Mac laptop
            (QKeySequence.StandardKey.Paste, self._paste),
            (Qt.Key.Key_Escape, self.grid.clearSelection),
        ):
            QShortcut(keys, self.grid, act, context=Qt.ShortcutContext.WidgetShortcut)
        self.copy = button("Copy", "Copy the selected rules, or all of them, as cells.", self._copy)
        buttons = row(self.add, self.remove, self.combine, self.learn, None, *tools, self.copy, self.paste)
        self.lay_out(column(self.caution, (self.grid, 1), buttons, footer))
        self.caution.hide()

    def _fit(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        design, assessment = self.document.part, self.analyst.part_assessment
        assert design is not None
        dataset = assessment.dataset if assessment else None
        is_another = self.differs("design", design.identity)
        if self.differs("rules", design.system, design.recipe, dataset):
            read = partial(RuleBook, design.unsettled_model, dataset)
            size = len(design.system.rules) * len(design.system.inputs)
            if size <= _AT_ONCE and (dataset is None or len(dataset.training) * size <= _AT_ONCE * 2000):
                self._runner.cancel()
                self._land(read())
            else:
                self.grid.hint = "Putting the rules into words…"
                if is_another:  # another design's rules must not stand in
                    self.cells.reshape((), 0)
                self._runner.follow(lambda job: _worded(read()), self._land_late, self.notice.say)
        lit = self.document.rule
        if lit is not None and lit < len(self.cells.order) and lit not in self.grid.selected_rows():
            self.grid.selectRow(self.cells.order.index(lit))
        for widget in (self.add, self.combine, self.learn, self.paste):
            widget.setEnabled(self.document.editable)
        self.remove.setEnabled(self.document.editable and self.grid.selectionModel().hasSelection())

    def _land(self, book: RuleBook) -> None:
        self.grid.hint = (
            "There are no rules yet.\nAdd them here, fill in the Matrix, or type them under Text."
            "\nWith data, Learn Rules writes them for you."
        )
        self.cells.show_rules(book)
        self.caution.setText(book.caution)
        self.caution.setVisible(bool(book.caution))
        self._fit()

    def _land_late(self, book: RuleBook) -> None:
        self._land(book)
        self.invalidate()

    def _light(self) -> None:
        rows = self.grid.selected_rows()
        self.document.select_rule(rows[0] if len(rows) == 1 else None)

    def _add(self) -> None:
        self.edit("Add rule", rule_edits.add_rule)
        self.document.select_rule(len(self.system.rules) - 1)

    def _remove(self) -> None:
        if not (rows := set(self.grid.selected_rows())) or self.cells.system.rules != self.system.rules:
            return  # the list is a moment behind, so its rows may be other rules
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
