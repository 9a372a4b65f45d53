"""Choosing the table's column for each variable of a system."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QComboBox, QWidget

from anfis_studio.core.errors import AnfisError
from anfis_studio.fis.edits.variables import taking_after
from anfis_studio.fis.slots import slots
from anfis_studio.gui.dialogs.dialog import Dialog
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.tree.actions import is_tree
from anfis_studio.gui.widgets.controls import button, explained, label
from anfis_studio.gui.widgets.layouts import column, form, panel, scrolling
from anfis_studio.model.columns import present_mapping
from anfis_studio.project.design import Project
from anfis_studio.project.settings import CURRENT


class MappingDialog(Dialog):
    """A drop-down of columns per variable. ``act`` is given the choices once they are all made."""

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        present: Mapping[str, str | None],
        columns: Sequence[str],
        act: Callable[[dict[str, str]], None],
    ) -> None:
        super().__init__(parent, workspace, "Match columns")
        self._columns, self._act = columns, act
        entries = QStringListModel(["(choose)", *columns], self)  # shared, since both lists can be long
        self.choices: dict[str, QComboBox] = {}
        for name, found in present.items():
            choice = self.choices[name] = QComboBox(minimumContentsLength=16)
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.setModel(entries)
            choice.setCurrentIndex(0 if found is None else columns.index(found) + 1)
            explained(choice, f"The column that holds {name}.")
            choice.currentIndexChanged.connect(self._enable)
        self.apply = button("Apply", "Take each variable from the column chosen.", self._apply, "primary")
        self.apply.setDefault(True)
        about = label("Choose the column of the table that holds each variable.", "muted", wrap=True)
        fields = scrolling(
            panel(
                form(
                    *(
                        (self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 200), choice)
                        for name, choice in self.choices.items()
                    )
                )
            )
        )
        self.lay_out(column(about, (fields, 1)), self.apply, close="Cancel")
        self.resize(440, min(120 + 34 * len(self.choices), 560))
        self._enable()

    def _enable(self) -> None:
        self.apply.setEnabled(all(choice.currentIndex() for choice in self.choices.values()))

    def _apply(self) -> None:
        mapping = {name: self._columns[choice.currentIndex() - 1] for name, choice in self.choices.items()}
        with self.notice.catching():
            self._act(mapping)
            self.accept()


def needs_matching(project: Project) -> bool:
    """Whether the hand-made or opened design in view cannot find its columns in the imported table."""
    if project.current is None or project.data is None:
        return False
    try:
        project.current.bound(project.data)
    except AnfisError:
        return True
    return False


def match_design(parent: QWidget, workspace: Workspace) -> None:
    """Ask which of the imported table's columns the hand-made or opened design in view stands for."""
    document = workspace.document
    design, data = document.project.design(), document.project.data
    assert data is not None
    model, names = design.unsettled_model, data.table.names

    def keep(mapping: dict[str, str]) -> None:
        if document.project.current is design:
            matched = replace(design, recipe=model.mapped(mapping, names).recipe)
            for slot in () if design.system.rules or is_tree(design) else slots(design.system):
                name = mapping.get(slot.variable(design.system).name)
                if name and (source := data.table.column(name)).kind == "number":
                    matched = matched.with_system(
                        taking_after(matched.system, slot, source.name, source.values)
                    )
            project = document.project.with_design(matched)
            settings = project.settings.choosing(CURRENT, project.settings.method)
            document.apply("Match columns", replace(project, settings=settings))

    present = present_mapping(model.recipe_for(names), names, targets=True)
    MappingDialog(parent, workspace, present, names, keep).open()
