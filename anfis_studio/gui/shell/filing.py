"""Opening and saving for the window: in the background, and never at the cost of unsaved work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from anfis_studio.gui.dialogs.dialog import Answer, ask
from anfis_studio.gui.dialogs.figure import FigureDialog
from anfis_studio.gui.dialogs.files import ask_to_save
from anfis_studio.gui.figures.figure import Figure
from anfis_studio.gui.figures.report import REPORT_FILTERS, write_report
from anfis_studio.gui.qt.jobs import Runner
from anfis_studio.gui.session.importer import file_source
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.project.design import Design, Project
from anfis_studio.project.examples.catalogue import example
from anfis_studio.project.file.storage import SUFFIX, load_project, save_project
from anfis_studio.project.opening import is_project, may_hold_systems, merge_note, open_designs, save

_MOST_RECENT = 8


def recent_files() -> list[Path]:
    """The files last opened or saved, newest first."""
    return [Path(line) for line in str(QSettings().value("recent", "")).splitlines()]


def _remember(path: Path) -> None:
    paths = list(dict.fromkeys([path.absolute(), *recent_files()]))[:_MOST_RECENT]
    QSettings().setValue("recent", "\n".join(map(str, paths)))


class Filing(QObject):
    """Reads replace one another; writes queue up, so that none is dropped and none overtakes another."""

    failed = Signal(str)
    remarked = Signal(list)
    written = Signal(str)

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace, self._document = window, workspace, workspace.document
        self.reader, self.writer = Runner(self), Runner(self)
        self._writes: list[Callable[[], None]] = []
        self.writer.busy_changed.connect(self._write_next)

    @property
    def stem(self) -> str:
        """What to call the work."""
        project, path = self._document.project, self._document.path
        if path is not None:
            return path.stem
        if project.data is not None:
            return Path(project.data.table.name).stem
        return project.current.name if project.current else "Untitled"

    def open(self, path: Path, *, as_data: bool = False) -> None:
        """A project replaces the open one; systems join it as designs; anything else is read as a table."""
        if path.is_file():
            _remember(path)
        if is_project(path):
            self.reader.start(
                lambda job: load_project(path), partial(self.replace, path=path), self.failed.emit
            )
        elif may_hold_systems(path) and not (as_data and path.suffix.lower() == ".mat"):
            self.reader.start(
                lambda job: open_designs(path), partial(self._add_designs, path), self.failed.emit
            )
        else:
            self._workspace.importer.read(file_source(path))

    def open_example(self, name: str) -> None:
        """Replace the project by an example."""
        self.reader.start(lambda job: example(name), self.replace, self.failed.emit)

    def _add_designs(self, path: Path, opened: tuple[list[Design], list[str]]) -> None:
        designs, notes = opened
        if not designs:
            self._workspace.importer.read(file_source(path))
            return
        for design in designs:
            self._document.add_design(f"Open {design.name}", design, from_file=True)
        self._document.navigated.emit("Membership")
        self.remarked.emit(notes)

    def replace(self, project: Project, path: Path | None = None) -> None:
        """Put another project in the window, once the open one is safe."""
        self.when_safe(lambda: self._document.reset(project, path))

    def when_safe(self, proceed: Callable[[], Any]) -> None:
        """Go ahead if nothing would be lost, or once the user has saved or given it up."""
        document, trainer = self._document, self._workspace.trainer
        if not document.modified and not trainer.busy:
            proceed()
            return
        question = "Training is still going. Stop it and save" if trainer.busy else "Save the changes to"
        answer = ask(
            self._window,
            f"{question} {self.stem}?",
            Answer.Save | Answer.Discard | Answer.Cancel,
            Answer.Save,
        )
        if answer == Answer.Save:
            # It asks again if anything changes while the file is written.
            trainer.stop(then=lambda: self.save(then=lambda: self.when_safe(proceed)))
        elif answer == Answer.Discard:
            proceed()

    def _write(self, path: Path, work: Callable[[], Any], then: Callable[[Any], Any] = repr) -> None:
        def done(result: Any) -> None:
            self.written.emit(f"Saved {path}")
            then(result)

        self._writes.append(lambda: self.writer.start(lambda job: work(), done, self.failed.emit))
        self._write_next()

    def _write_next(self) -> None:
        if self._writes and not self.writer.busy:
            self._writes.pop(0)()

    def save(self, *, elsewhere: bool = False, then: Callable[[], Any] = lambda: None) -> None:
        """Write the project, asking where if need be."""
        document = self._document
        path = (None if elsewhere else document.path) or ask_to_save(
            self._window, "Save project", self.stem, f"ANFIS Studio project (*{SUFFIX})"
        )
        if path is None:
            return
        project, version, origin = document.work, document.version, document.origin

        def saved(merged: Project | None) -> None:
            _remember(path)
            if document.origin == origin:
                document.mark_saved(version, path, merged)
            notes = [] if merged is None else [merge_note(path, merged)]
            if typed := [
                design.name
                for design in project.designs
                if design.typed_rules is not None or design.typed_tree_rules
            ]:
                notes.append(
                    f"The rule text typed for {', '.join(typed)} is saved, but not in use until applied."
                )
            if notes:
                self.remarked.emit(notes)
            then()

        self._write(path, lambda: save_project(project, path), saved)

    def save_fis(self) -> None:
        """Write the system in view for MATLAB."""
        design = self._document.project.design()
        if path := ask_to_save(
            self._window, "Save system", design.system.name, "MATLAB fuzzy inference system (*.fis)"
        ):
            _remember(path)
            self._write(path, lambda: save(design, path), self.remarked.emit)

    def save_report(self) -> None:
        """Write the report on the design in view."""
        project, name = self._document.project, self.stem + SUFFIX
        if path := ask_to_save(self._window, "Save report", f"{self.stem} report", REPORT_FILTERS):
            self._write(path, lambda: write_report(project, name, path))

    def save_figure(self, figure: Figure) -> None:
        """Offer to write a figure, or its numbers."""
        dialog = FigureDialog(self._window, self._workspace, figure)
        dialog.written.connect(self.written)
        dialog.open()
