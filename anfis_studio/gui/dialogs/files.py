"""Asking for a file, starting in the folder last used."""

import re
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from anfis_studio.data.read.reader import TABLE_SUFFIXES
from anfis_studio.gui.dialogs.dialog import ask
from anfis_studio.project.file.storage import SUFFIX

_TABLES = " ".join(f"*{suffix}" for suffix in TABLE_SUFFIXES)
TABLE_FILTER = f"Tables ({_TABLES});;All files (*)"
OPEN_FILTER = f"Projects, systems and tables (*{SUFFIX} *.fis *.fll *.fcl {_TABLES});;All files (*)"


def _remembered(name: str) -> Path:
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)


def _folder() -> Path:
    # Not the working folder: after a double-click that is the program's own, which an upgrade replaces.
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(str(QSettings().value("folder", documents)))


def file_stem(name: str) -> str:
    """A name that every system's file names can hold."""
    return re.sub(r"[\W_]+", "_", name).strip("_")[:60] or "untitled"


def ask_to_open(parent: QWidget, title: str, filters: str) -> Path | None:
    """An existing file, or None if the user thinks better of it."""
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), filters)
    return _remembered(name) if name else None


def ask_to_replace(parent: QWidget, names: list[str]) -> bool:
    """Whether files that the file dialog did not ask about may be written over."""
    answers = QMessageBox.StandardButton
    return (
        ask(parent, f"Replace {', '.join(names)}?", answers.Yes | answers.Cancel, answers.Cancel)
        == answers.Yes
    )


def ask_to_save(parent: QWidget, title: str, stem: str, filters: str) -> Path | None:
    """Where to write. A name with none of the filters' extensions gets that of the chosen filter."""
    suffixes = re.findall(r"\*(\.\w+)", filters)
    name, chosen = QFileDialog.getSaveFileName(
        parent, title, str(_folder() / (file_stem(stem) + suffixes[0])), filters
    )
    if not name:
        return None
    if Path(name).suffix.lower() not in suffixes:
        name += (re.findall(r"\*(\.\w+)", chosen) or suffixes)[0]
        if Path(name).exists() and not ask_to_replace(parent, [Path(name).name]):
            return None
    return _remembered(name)
