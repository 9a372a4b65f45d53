"""The left-hand panel: the system's variables, and the project's designs."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QLocale, QSize, Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from anfis_studio.core.names import checked_name
from anfis_studio.fis.edits import variables as variable_edits
from anfis_studio.fis.slots import Role, Slot, slots
from anfis_studio.fis.words.wording import abridged
from anfis_studio.gui.figures.figure import RIGHT
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.qt.theme import look
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.tree.actions import is_tree
from anfis_studio.gui.views.view import SystemView, View
from anfis_studio.gui.widgets.controls import IconButton, ShortLabel, as_tooltip, button, explained, label
from anfis_studio.gui.widgets.layouts import column, row
from anfis_studio.gui.widgets.tables import Index
from anfis_studio.project.comparison import headline, listed_name

_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


def _tree(tip: str) -> QTreeWidget:
    """A list of names with a figure after each."""
    tree = QTreeWidget()
    tree.setColumnCount(2)
    tree.setHeaderHidden(True)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names often differ only at their ends
    tree.setEditTriggers(QTreeWidget.EditTrigger.EditKeyPressed)
    tree.itemDoubleClicked.connect(
        lambda item: tree.editItem(item, 0) if item.flags() & Qt.ItemFlag.ItemIsEditable else None
    )
    tree.header().setStretchLastSection(False)
    tree.header().setMinimumSectionSize(10)
    tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)  # or each new figure measures all
    explained(tree, tip)
    return tree


def _fill(tree: QTreeWidget, lines: list[tuple[str, str, Qt.ItemFlag]], current: int | None) -> None:
    """Show (name, figure, flags) lines, reusing the items so that a rename in progress survives."""
    tree.blockSignals(True)
    while tree.topLevelItemCount() > len(lines):
        tree.takeTopLevelItem(len(lines))
    known, added = tree.topLevelItemCount(), []
    muted = QBrush(QColor(look.theme.muted))
    for position, (name, figure, flags) in enumerate(lines):
        item = (position < known and tree.topLevelItem(position)) or QTreeWidgetItem()
        item.setText(0, name)
        item.setToolTip(0, as_tooltip(name))
        item.setText(1, figure)
        item.setTextAlignment(1, RIGHT)
        item.setForeground(1, muted)
        if item.flags() != flags:  # or the view measures the line again
            item.setFlags(flags)
        if position >= known:
            added.append(item)
    tree.addTopLevelItems(added)
    tree.resizeColumnToContents(1)
    index = tree.model().index(-1 if current is None else current, 0)
    if tree.currentIndex().row() != index.row():
        tree.setCurrentIndex(index)
    tree.blockSignals(False)


@shielded
class _ShortNames(QStyledItemDelegate):
    """Draws a name in another form, such as without its brackets. Renaming starts from the name itself."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self.short: dict[str, str] = {}
        tree.setItemDelegateForColumn(0, self)

    def displayText(self, value: Any, locale: QLocale | QLocale.Language) -> str:
        return self.short.get(value, value)


@shielded
class _WrappedNames(_ShortNames):
    """Gives a name that is too long for its column a second line."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree
        tree.setUniformRowHeights(False)
        tree.setWordWrap(True)
        tree.header().sectionResized.connect(tree.scheduleDelayedItemsLayout)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        font, name = option.fontMetrics, self.displayText(index.data(), option.locale)
        wraps = " " in name and font.horizontalAdvance(name) > self._tree.columnWidth(0) - 10
        return QSize(0, font.height() * (1 + wraps) + 4)


class Variables(SystemView):
    """Inputs and outputs, with their number of terms."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._slots: list[Slot | None] = []
        self._title = ShortLabel(role="heading")
        self.tree = _tree("The variables, with their number of terms. Double-click to rename one.")
        self._names = _ShortNames(self.tree)
        self.tree.currentItemChanged.connect(self._select)
        self.tree.itemClicked.connect(self._reveal)
        self.tree.itemChanged.connect(self._rename)
        self.buttons = {
            "input": button("+ In", "Add an input.", lambda: self.add("input"), "link"),
            "output": button("+ Out", "Add an output.", lambda: self.add("output"), "link"),
            "up": IconButton("arrow-up", "Move the variable up.", lambda: self._move(-1)),
            "down": IconButton("arrow-down", "Move the variable down.", lambda: self._move(1)),
            "remove": IconButton(
                "trash-can-outline", "Delete the variable. The rules do without it.", self._remove
            ),
        }
        first, second, *rest = self.buttons.values()
        tools = row(first, second, None, *rest)
        tools.setSpacing(0)
        self.lay_out(column(self._title, (self.tree, 1), tools))

    def lacking(self) -> str:
        return "" if self.document.system else "The system's variables\nwill be listed here."

    def refresh(self) -> None:
        system, editable = self.system, self.document.editable
        kind = f"{system.kind_name[0].upper()}{system.kind_name[1:]}"
        self._title.setText(f"{system.name} ({kind})" if is_tree(self.document.design) else f"{kind} system")
        lines, self._slots = [], []
        for slot in slots(system):
            if slot.index == 0:
                lines.append((f"{slot.role.upper()}S", "", Qt.ItemFlag.NoItemFlags))
                self._slots.append(None)
            lines.append((slot.variable(system).name, str(len(slot.variable(system).mfs)), _EDITABLE))
            self._slots.append(slot)
        if self.differs("lines", lines, self.document.slot):
            short = abridged(system)
            self._names.short = {
                slot.variable(system).name: slot.variable(short).name for slot in slots(system)
            }
            _fill(self.tree, lines, self._slots.index(self.document.slot))
        for widget in self.buttons.values():
            widget.setEnabled(editable)

    def _slot_of(self, item: QTreeWidgetItem | None) -> Slot | None:
        return None if item is None else self._slots[self.tree.indexOfTopLevelItem(item)]

    def _select(self, item: QTreeWidgetItem | None) -> None:
        if slot := self._slot_of(item):
            self.document.select(slot)

    def _reveal(self, item: QTreeWidgetItem) -> None:
        if self._slot_of(item):
            self.document.navigated.emit("Membership")

    def _rename(self, item: QTreeWidgetItem) -> None:
        self.redo_all()  # so that a refused name is put back
        if slot := self._slot_of(item):
            self.edit(
                "Rename variable", lambda system: variable_edits.rename_variable(system, slot, item.text(0))
            )

    def add(self, role: Role) -> None:
        """Add a variable and select it."""
        self.edit(f"Add {role}", lambda system: variable_edits.add_variable(system, role))
        self.document.select(Slot(role, len(Slot(role, 0).siblings(self.system)) - 1))

    def _move(self, step: int) -> None:
        slot = self.document.slot
        self.edit(
            "Move variable", lambda system: variable_edits.move_variable(system, slot, slot.index + step)
        )
        self.document.select(replace(slot, index=slot.index + step))

    def _remove(self) -> None:
        self.edit(
            "Delete variable", lambda system: variable_edits.remove_variable(system, self.document.slot)
        )


class Designs(View):
    """Every design with its headline figure."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tree = _tree("Each run is kept, with its checking error or accuracy. Double-click to rename.")
        self._names = _WrappedNames(self.tree)
        self.tree.currentItemChanged.connect(self._activate)
        self.tree.itemChanged.connect(self._rename)
        self.copy = IconButton(
            "content-copy", "Duplicate the design, to try something on the copy.", self._duplicate
        )
        self.remove = IconButton("trash-can-outline", "Delete the design.", self._remove)
        self.lay_out(column(row(label("Designs", "heading"), None, self.copy, self.remove), self.tree))

    def refresh(self) -> None:
        document, designs = self.document, self.document.project.designs
        lines = [(design.name, headline(self.analyst.scores(design)), _EDITABLE) for design in designs]
        if (trainer := self.workspace.trainer).busy:
            lines.append(("Training…", trainer.position, _EDITABLE & ~Qt.ItemFlag.ItemIsEditable))
        current = len(designs) if document.watching else document.project.active
        self._names.short = {design.name: listed_name(design) for design in designs}
        if self.differs("lines", lines, current):
            _fill(self.tree, lines, current)
        for widget in (self.copy, self.remove):
            widget.setEnabled(document.editable)

    def _activate(self, item: QTreeWidgetItem | None) -> None:
        index = -1 if item is None else self.tree.indexOfTopLevelItem(item)
        if index in range(len(self.document.project.designs)):
            self.document.activate(index)
        elif index >= 0 and self.workspace.trainer.busy:
            self.document.activate(None)

    def _rename(self, item: QTreeWidgetItem) -> None:
        project, index = self.document.project, self.tree.indexOfTopLevelItem(item)
        self.redo_all()
        with self.notice.catching():
            if index in range(len(project.designs)) and item.text(0) != project.designs[index].name:
                name = checked_name(item.text(0), [design.name for design in project.designs])
                self.document.apply(
                    "Rename design", project.with_design(replace(project.designs[index], name=name), index)
                )

    def _duplicate(self) -> None:
        if (design := self.document.project.current) is not None:
            self.document.add_design("Duplicate design", design)

    def _remove(self) -> None:
        project = self.document.project
        if project.active is not None:
            self.document.remove_design(project.active)
