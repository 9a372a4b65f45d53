"""Starting the application."""

import contextlib
import logging
import signal
import sys
from importlib import import_module
from logging.handlers import RotatingFileHandler
from pathlib import Path
from threading import Thread
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from anfis_studio.core.files import resource
from anfis_studio.gui.qt.jobs import collect_garbage_here, explain
from anfis_studio.gui.qt.theme import look
from anfis_studio.gui.session.recovery import data_folder
from anfis_studio.gui.shell.commands import LOG_NAME
from anfis_studio.gui.shell.window import Window
from anfis_studio.project.design import Project


def carry_on_after_errors(window: Window) -> None:
    """Show and log what nothing else caught, in place of a traceback that no one sees."""
    with contextlib.suppress(OSError):  # a window without a log is better than none
        data_folder().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            data_folder() / LOG_NAME, maxBytes=1_000_000, backupCount=1, encoding="utf-8"
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger("anfis_studio").addHandler(handler)

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        window.banner.fail(explain(error))

    sys.excepthook = show


def prepare(application: QApplication) -> None:
    """Give the application its look, and keep its thread free for the user."""
    application.setWindowIcon(QIcon(str(resource("images/icon.svg"))))
    look.choose(str(QSettings().value("theme", "system")))
    application.styleHints().colorSchemeChanged.connect(lambda: look.choose(look.mode))
    # Painting takes the interpreter back hundreds of times, and would wait 5 ms for a busy job each time.
    sys.setswitchinterval(0.0002)
    collect_garbage_here(application)


def launch(path: str | None = None, demo: Project | None = None) -> int:
    """Open the window, on a file or training a demonstration, and return the exit status."""
    application = QApplication(sys.argv[:1])
    application.setOrganizationName("ANFIS Studio")
    application.setApplicationName("ANFIS Studio")
    prepare(application)
    window = Window()
    carry_on_after_errors(window)
    signal.signal(signal.SIGINT, lambda number, frame: window.close())
    if demo is not None:
        window.document.reset(demo)
        if demo.data is not None:
            QTimer.singleShot(600, window, window.workspace.trainer.train)
    if path is not None:
        window.filing.open(Path(path))
    window.show()
    # Loaded once the window is up, so that neither the start nor the first drag waits for it.
    loader = Thread(target=import_module, args=("scipy.linalg",))  # named, as Qt's timer keeps no reference
    QTimer.singleShot(200, window, loader.start)
    window.offer_recovery()
    return application.exec()
