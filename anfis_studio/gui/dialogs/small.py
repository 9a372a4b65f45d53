"""Two dialogs that ask one question each."""

from PySide6.QtWidgets import QWidget

from anfis_studio.analysis.sampling import MAX_SAMPLES
from anfis_studio.fis.system import System
from anfis_studio.gui.dialogs.dialog import Dialog
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.widgets.controls import button, label, spin_box, tick_box
from anfis_studio.gui.widgets.layouts import column, row
from anfis_studio.gui.widgets.method_list import GROUPS
from anfis_studio.learn.catalogue import METHODS, STRUCTURES
from anfis_studio.project.settings import AUTO, STRUCTURE_LABELS


class SampleDialog(Dialog):
    """How many rows to make from a system."""

    def __init__(self, parent: QWidget, workspace: Workspace, system: System) -> None:
        super().__init__(parent, workspace, "Sample the system")
        self.count = spin_box(10, MAX_SAMPLES, "More rows describe the surface more finely.", int, " rows")
        self.count.setValue(2000)
        self.sample = button("Sample", "Make the table and use it as the data.", self.accept, "primary")
        self.sample.setDefault(True)
        self.accepted.connect(lambda: workspace.importer.sample(system, self.count.value()))
        about = label(
            "The system's outputs over its input ranges become "
            "the data.\nPress Train afterwards for a Sugeno twin.",
            "muted",
        )
        self.lay_out(column(about, row("About", self.count, None)), self.sample, close="Cancel")


class SeveralDialog(Dialog):
    """Which structures and methods to run in one go."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, workspace, "Train several")
        settings = self.document.project.settings
        self.structures = {
            name: tick_box(text, STRUCTURES[name].summary if name in STRUCTURES else f"Start from: {text}.")
            for name, text in STRUCTURE_LABELS.items()
        }
        self.methods = {name: tick_box(choice.label, choice.summary) for name, choice in METHODS.items()}
        self.structures[settings.structure].setChecked(True)
        for name in (AUTO, settings.method):
            self.methods[name].setChecked(True)
        self.train = button(
            "Train",
            "Run every ticked method on every ticked structure; each becomes a design.",
            self._train,
            "primary",
        )
        self.train.setDefault(True)
        groups = row(
            *(
                column(label(heading, "muted"), *(self.methods[each.name] for each in group), None)
                for heading, group in GROUPS.items()
            )
        )
        groups.setSpacing(20)
        lists = row(
            column(label("Structures", "heading"), *self.structures.values(), None),
            column(label("Methods", "heading"), groups),
        )
        lists.setSpacing(36)
        self.lay_out(lists, self.train, close="Cancel")

    def _train(self) -> None:
        settings = self.document.project.settings
        structures, methods = (
            [name for name, box in boxes.items() if box.isChecked()]
            for boxes in (self.structures, self.methods)
        )
        if not structures or not methods:
            self.notice.fail("Tick at least one structure and one method.")
            return
        self.workspace.trainer.train(
            [settings.choosing(structure, method) for structure in structures for method in methods]
        )
        self.document.navigated.emit("Results/Compare")
        self.accept()
