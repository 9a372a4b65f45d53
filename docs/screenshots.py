"""Draw the manual's pictures again, by following its steps: python -m docs.screenshots"""

import os
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from anfis_studio.formats.catalogue import FORMATS
from anfis_studio.gui.figures.catalogue import drawing_named
from anfis_studio.gui.figures.source import Source
from tests.gui.driver import Driver, isolate

IMAGES = Path(__file__).with_name("images")


def shoot(app, name, view=None, widget=None):
    if view:
        app.view(view)
    app.shoot(IMAGES / f"{name}.png", widget)


def open_example(app, name):
    app.press("Ctrl+N")
    app.click(app.window.welcome.examples[name])


def define_variables(app, *variables):
    """Start a Mamdani system of two inputs and an output, each given as (name, low, high)."""
    app.command("mamdani")
    form = app.view("Membership").form
    for line, (name, low, high) in zip((1, 2, 4), variables, strict=True):
        app.click_cell(app.window.variables.tree, line)
        for field, text in ((form.name, name), (form.high, high), (form.low, low)):
            app.type(field, text)


def overview(app, height=376, margin=12):
    """The README's picture: an input's terms beside the rules."""
    rules = app.view("Rules/In words").grid.grab()
    plot = app.view("Membership").editor.parentWidget()
    plot.setFixedSize(500, height)
    app.settle()
    picture = QPixmap(plot.width() + rules.width() + 3 * margin, height + 2 * margin)
    picture.fill("white")
    with QPainter(picture) as painter:
        painter.drawPixmap(margin, margin, plot.grab())
        painter.drawPixmap(plot.width() + 2 * margin, margin, rules.copy(0, 0, rules.width(), height))
    picture.save(str(IMAGES / "overview.png"))


def first_model(app):
    open_example(app, "solar")
    shoot(app, "data", "Data")
    app.train()
    app.click_cell(app.view("Membership").form.terms, 1)
    shoot(app, "membership")
    app.click_cell(app.view("Rules/In words").grid, 1, 1)
    shoot(app, "rules")
    app.press("Esc")
    shoot(app, "rule-table", "Rules/Table")
    app.type(app.view("Explain/What if").controls.fields[1], 60)
    shoot(app, "what-if")
    app.command("export")
    app.click_cell(app.dialog.formats, list(FORMATS).index("c"))
    shoot(app, "export", widget=app.dialog)
    app.click(app.dialog.closer)
    overview(app)


def expert_system(app):
    open_example(app, "solar")
    define_variables(app, ("irradiance", 0, 1100), ("temperature", -10, 75), ("mpp_voltage", 22, 35))
    text = app.view("Rules/Text")
    app.click(text.editor.viewport())
    QTest.keyClicks(text.editor, "If temperature is high then mpp_voltage is low")
    app.settle()
    app.click(text.apply)
    app.press("Ctrl+L")
    app.dialog.resize(940, 380)
    shoot(app, "learn-rules", widget=app.dialog)
    app.click(app.dialog.use)


def results(app):
    for name, picture in (("six-inputs", "results"), ("iris", "classifier")):
        open_example(app, name)
        app.train()
        shoot(app, picture, "Results/Fit")


def saved_figure(app):
    open_example(app, "six-inputs")
    app.train()
    source = Source(app.document.project, app.document.project.design())
    app.window.filing.save_figure(drawing_named("fit", source).figure())
    app.choose(app.dialog.preset, "One column, 90 mm")
    for tick in app.dialog.ticks.values():
        app.click(tick)
    shoot(app, "save-figure", widget=app.dialog)
    app.click(app.dialog.closer)


def series(app):
    open_example(app, "mackey-glass")
    app.train()
    app.type(app.view("Network").data_row, 100)
    shoot(app, "network")

    open_example(app, "mackey-glass")
    app.view("Data")
    app.more("Forecast the target past the last row")
    for choice in (app.window.training.structure, app.window.training.method):
        app.choose(choice, "Auto")
    app.train()
    shoot(app, "forecast", "Results/Forecast")


def controllers(app):
    open_example(app, "controller")
    shoot(app, "matrix", "Rules/Matrix")
    app.document.set_probe({0: 0.25, 1: -0.1})
    shoot(app, "inference", "Inference")
    open_example(app, "motor")
    app.click(app.view("Control").tuning.tune)
    shoot(app, "control")


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder))
        driver = Driver(Path(folder))
        for tour in (first_model, expert_system, results, saved_figure, series, controllers):
            tour(driver)
        driver.close()
