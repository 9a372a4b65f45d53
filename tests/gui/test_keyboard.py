import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from tests.gui.driver import EVERY_VIEW

CONTROLS = (
    "QAbstractButton",
    "QComboBox",
    "QAbstractSpinBox",
    "QLineEdit",
    "QSlider",
    "QPlainTextEdit",
    "QListView",
    "QTreeView",
    "QTableView",
)


def is_control(widget):
    return any(map(widget.inherits, CONTROLS))


@pytest.mark.parametrize("example", ["iris", "controller"])
def test_tab_reaches_every_control(app, example):
    app.click(app.window.welcome.examples[example])
    if example == "iris":
        app.train()
    app.click(app.window.training.unfold)
    for name in EVERY_VIEW:
        app.view(name)
        controls = {
            widget
            for widget in app.window.centralWidget().findChildren(QWidget)
            if is_control(widget)
            and widget.isVisible()
            and widget.isEnabled()
            and not is_control(widget.parent())
        }
        reached = set()
        for _ in range(len(controls) + 20):
            QTest.keyClick(QApplication.focusWidget() or app.window, Qt.Key.Key_Tab)
            reached.add(QApplication.focusWidget())
        assert [widget.accessibleName() for widget in controls - reached] == [], name
