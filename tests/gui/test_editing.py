from dataclasses import replace
from itertools import cycle
from xml.etree import ElementTree

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLabel, QLineEdit, QMenu, QSlider

import anfis_studio as anfis
from anfis_studio.data.conversion import table_of
from anfis_studio.fis.curves.shapes import SHAPES
from anfis_studio.gui.dialogs.dialog import Dialog
from anfis_studio.gui.views.data.columns import RANGE
from anfis_studio.learn.catalogue import METHODS, STRUCTURES
from anfis_studio.project.examples.catalogue import EXAMPLES
from anfis_studio.project.examples.loops import LOOPS
from tests import tables
from tests.gui.driver import EVERY_VIEW


@pytest.fixture
def tipping(app):
    app.click(app.window.welcome.examples["tipping"])
    return app


def test_every_shape_can_be_dragged_by_every_handle(tipping):
    app, view = tipping, tipping.view("Membership")
    app.click_cell(app.window.variables.tree, 4)
    app.click_cell(view.form.terms, 1)
    for name, shape in SHAPES.items():
        app.choose(view.form.shape, name)
        term = app.system.outputs[0].mfs[1]
        assert term.shape == name
        for handle in range(len(shape.handles(term.params))):
            start = app.handle(view.editor, handle)
            app.drag(view.editor.viewport(), start, start + QPoint(-25, 0), steps=1)
            assert app.system.outputs[0].mfs[1] != term, (name, handle)
            app.press("Ctrl+Z")


def test_a_curve_follows_the_mouse_by_its_body_and_escape_puts_it_back(tipping):
    app, editor = tipping, tipping.view("Membership").editor
    original = app.system
    start, end = (QPoint(*map(round, editor.pixels(x, 0.8))) for x in (5, 6))
    app.drag(editor.viewport(), start, end, release=False)
    assert app.system.inputs[0].mfs[1].params == pytest.approx((1.7, 6), abs=0.03)
    app.press("Esc")
    QTest.mouseRelease(editor.viewport(), Qt.MouseButton.LeftButton, pos=end)
    assert app.system == original
    assert not app.document.history.count()
    app.press("Right")
    app.press("Right")
    assert app.system.inputs[0].mfs[1].params == pytest.approx((1.7, 5.2))
    assert app.document.history.count() == 1


def test_typed_numbers(tipping):
    app, form = tipping, tipping.view("Membership").form
    app.click_cell(form.terms, 1)
    app.type(form.parameters[1], "4,5")
    assert app.system.inputs[0].mfs[1].params == (1.7, 4.5)
    for text, cause in (
        ("0", "width cannot be 0"),
        ("wide", "not a number"),
        ("1,500", "could be 1500 or 1.500"),
    ):
        app.type(form.parameters[0], text)
        assert cause in form.notice.text()
        assert form.notice.isVisible()
        assert form.parameters[0].text() == "1.7"


def test_a_value_still_being_typed_is_saved(tipping, tmp_path):
    app = tipping
    app.type(app.view("Membership").form.name, "waiter", enter=False)
    app.next_file = tmp_path / "p.anfis"
    app.press("Ctrl+S")
    assert anfis.load(app.next_file).input_names[0] == "waiter"


def test_rules_are_edited_with_drop_downs_text_and_paste(tipping):
    app, table = tipping, tipping.view("Rules/Table")
    app.click_cell(table.grid, 0, 2)
    app.press("F2")
    app.choose(table.grid.findChild(QComboBox), "not tasty")
    assert app.system.rules[0].antecedent == (1, -2)

    QGuiApplication.clipboard().setText("attentive\tbland\ttoken\n")
    app.click(table.paste)
    assert app.system.rules[-1] == anfis.Rule((3, 1), (1,))

    text = app.view("Rules/Text")
    app.type(text.editor, "If service is slow then tip is huge", enter=False)
    app.click(text.apply)
    assert [mark.cursor.selectedText() for mark in text.editor.extraSelections()] == ["huge"]
    assert len(app.system.rules) == 6
    app.view("Surface")
    assert "huge" in app.view("Rules/Text").editor.toPlainText(), "the draft was lost"
    app.type(text.editor, "service==slow | food==bland => tip=token (0.5)", enter=False)
    app.view("Surface")
    assert app.system.rules == (anfis.Rule((1, 1), (1,), 0.5, "or"),)


def test_a_typed_copy_of_a_locked_rule_is_not_locked(tipping):
    app, locked = tipping, anfis.Rule((1, 1), (1,), locked=True)
    app.document.edit("Lock", lambda system: replace(system, rules=(locked,)))
    text = app.view("Rules/Text")
    app.type(text.editor, text.editor.toPlainText())
    QTest.keyClicks(text.editor, text.editor.toPlainText().strip())
    app.click(text.apply)
    assert app.system.rules == (locked, replace(locked, locked=False))


def test_the_first_of_very_many_rules_cannot_be_typed_in_or_applied(tipping, monkeypatch):
    monkeypatch.setattr("anfis_studio.gui.views.rules.text._MOST_CONDITIONS", 2)
    monkeypatch.setattr("anfis_studio.gui.views.rules.text._PREVIEW", 1)
    app, rules, text = tipping, tipping.system.rules, tipping.view("Rules/Text")
    assert text.editor.blockCount() == 1
    assert f"first 1 of {len(rules)} rules" in text.excerpt.text()
    app.type(text.editor, "If service is slow then tip is token")
    app.press("Ctrl+Return")
    assert app.system.rules == rules


def test_the_matrix_shows_what_a_learned_equation_typically_gives(app):
    x = [[a, b] for a in range(5) for b in range(5)]
    system = anfis.grid(x, [a for a, _ in x], mfs=2)
    (output,) = system.outputs
    terms = tuple(replace(term, params=(0, 0, 1.5 + at)) for at, term in enumerate(output.mfs))
    anfis.save(replace(system, outputs=(replace(output, mfs=terms),)), path := app.folder / "grid.fis")
    app.drop(path)
    cells = app.view("Rules/Matrix").board.model()
    assert sorted(cells.text(*divmod(at, 2)) for at in range(4)) == ["1.5", "2.5", "3.5", "4.5"]


def test_rules_sort_and_copy(tipping):
    app, rules = tipping, tipping.view("Rules/In words")
    header = rules.grid.horizontalHeader()
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 30, 8))
    app.click_cell(rules.grid, 0, 1)
    app.press("Ctrl+C")
    assert (
        QGuiApplication.clipboard().text().splitlines()[1]
        == "4\tIf service is attentive and food is bland, tip is good."
    )
    assert app.document.rule == 3


def test_a_problem_jumps_to_a_place_where_no_rule_fires(tipping):
    app = tipping
    app.document.edit("Cut", lambda system: replace(system, rules=system.rules[:1]))
    app.click_cell(app.view("Problems").entries, 0)
    assert app.window.views.current_name == "Inference"
    assert "No rule fires" in app.view("Inference").warning.text()
    assert app.view("Surface").warning.isVisible()


def test_train_tunes_a_hand_made_system_and_keeps_its_rules(app, tmp_path):
    app.drop(tables.written(tables.plant(), tmp_path))
    data = app.document.project.data.dataset.training
    start = anfis.grid(data.x[:, ::-1], data.y, mfs=3, input_names=["load", "speed"], output_names=["wear"])
    anfis.save(start, tmp_path / "start.fis")
    app.drop(tmp_path / "start.fis")
    assert not app.view("Membership").refit.isEnabled()
    app.train()
    assert app.system.rules == start.rules
    assert app.system.input_names == ("load", "speed")
    assert app.assessment.fits["checking"].rmse < 0.1
    assert app.view("Membership").refit.isChecked()


def test_roles_and_reading_options(app, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(
        "id;a;b;c\n" + "".join(f"{i};{i % 7},5;{i % 3};{i * i}\n" for i in range(1, 30)), encoding="utf-8"
    )
    app.drop(path)
    view = app.view("Data")
    assert app.document.project.data.setup.inputs == ("a", "b")
    assert view.roles.text(0, RANGE) == "a row number"
    app.click_cell(view.role_grid, 2, 1, tick=True)
    setup = app.document.project.data.setup
    assert (setup.inputs, setup.targets) == (("a",), ("b", "c"))
    app.click(view.reading)
    app.type(app.dialog.header, 2)
    assert len(app.document.project.data.table) == 28


def test_a_point_in_the_fit_plot_leads_to_its_rules(app, tmp_path):
    app.drop(tables.written(tables.plant(), tmp_path))
    app.train()
    chart, fit = app.view("Results/Fit").plots[0], app.assessment.fits["training"]
    row = fit.samples.y.argmax()
    chart.grab()
    app.click(
        chart.plot.viewport(),
        QPoint(*map(round, chart.plot.pixels(fit.samples.y[row, 0], fit.predicted[row, 0]))),
    )
    assert app.window.views.current_name == "Inference"
    assert app.document.probe == tuple(fit.samples.x[row])


def test_simplify_keeps_the_picked_system_and_drops_idle_inputs(app, tmp_path):
    plant = tables.plant()
    columns = (plant["speed"], plant["load"], plant["speed"][::-1], plant["wear"])
    app.drop(tables.written(table_of("t.csv", ("speed", "load", "noise", "wear"), columns), tmp_path))
    app.choose(app.window.training.structure, "Grid")
    app.train()
    app.command("simplify")
    dialog = app.dialog
    app.choose(dialog.picked, dialog.picked.itemText(dialog.picked.count() - 1))
    app.click(dialog.keep)
    assert len(app.system.rules) < 8
    app.click_cell(app.window.designs.tree, 0)
    app.command("simplify")
    app.click(app.dialog.drop)
    assert app.system.input_names == ("speed", "load")


@pytest.mark.parametrize("stage", ["data", "no rules", "trained"])
def test_every_view_fits_explains_itself_and_keeps_text_plain(app, tmp_path, stage):
    plant = tables.plant()
    names = ("<b>speed</b> & " + "very long " * 12, "温度", "<img src=x>")
    if stage == "no rules":
        app.command("sugeno")
    else:
        app.drop(
            tables.written(table_of("t.csv", names, [column.values for column in plant.columns]), tmp_path)
        )
    if stage == "trained":
        app.train()
    for name in EVERY_VIEW:
        app.view(name)
        assert not app.window.grab().isNull()
        assert app.window.minimumSizeHint().width() <= 1200, name
        assert app.window.minimumSizeHint().height() <= 700, name
    for kind in (QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QSlider):
        for control in app.window.centralWidget().findChildren(kind):
            qts_own = control.parent().inherits("QTabBar") or control.parent().inherits("QAbstractItemView")
            assert qts_own or control.toolTip() or control.parent().toolTip(), control
    assert all(
        each.textFormat() == Qt.TextFormat.PlainText
        for each in app.window.centralWidget().findChildren(QLabel)
    )


def test_undo_works_from_inside_a_field(app, tmp_path):
    app.drop(tables.written(tables.plant(), tmp_path))
    app.type(app.view("Data").split.test, 10)
    app.press("Ctrl+Z")
    assert app.document.project.data.setup.split.test == 0
    app.command("mamdani")
    app.type(app.view("Membership").form.name, "speed")
    app.press("Ctrl+Z")
    assert app.system.input_names[0] == "input1"


def test_a_new_table_trains_at_once_after_an_unrelated_system(tipping, tmp_path):
    tipping.drop(tables.written(tables.plant(), tmp_path))
    tipping.train()
    assert tipping.system.input_names == ("speed", "load")


def test_another_sheet_serves_as_test_data_and_for_predictions(app, tmp_path):
    book = tmp_path / "book.xlsx"
    with pd.ExcelWriter(book) as writer:
        tables.plant().to_frame().to_excel(writer, sheet_name="train", index=False)
        tables.plant(30, seed=1).to_frame().to_excel(writer, sheet_name="test", index=False)
    app.drop(book)
    app.next_file = book
    app.more("Test data…")
    assert "training data again" in app.view("Data").remarks.text()
    app.click(
        next(
            each
            for each in app.window.banner.findChildren(QAbstractButton)
            if each.text() == "Import options…"
        )
    )
    app.choose(app.dialog.choices["sheet"], "test")
    app.click(app.dialog.closer)
    app.train()
    assert len(app.assessment.fits["test"].samples) == 30

    app.command("predict", book)
    predicting = app.dialog
    app.click(predicting.reading)
    app.choose(predicting.findChild(Dialog).choices["sheet"], "test")
    assert predicting.prediction.table["wear_predicted"] == pytest.approx(
        app.assessment.fits["test"].predicted[:, 0]
    )


def test_every_method_and_structure_runs_from_the_panel(app, tmp_path):
    app.drop(tables.written(tables.plant(60), tmp_path))
    panel = app.window.training
    app.click(panel.unfold)
    for method, structure in zip(METHODS.values(), cycle(STRUCTURES.values())):
        app.choose(panel.structure, structure.label)
        app.choose(panel.method, method.label)
        assert ("parameters" in panel.size_note.text()) == (
            method.name not in ("mamdani", "incremental", "aggregated")
        )
        app.type(panel.options.controls["epochs"], 3)
        if "polish" in panel.options.controls:
            app.click(panel.options.controls["polish"])
        app.train()
        assert 1 <= len(panel.loss.chart.series[0].x) <= 3, method.name
    assert len(app.document.project.designs) == len(METHODS)


WITHOUT_DATA, IN_THE_JOBS = ("tipping", "controller", *LOOPS), ("iris", "solar", "mackey-glass")


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in WITHOUT_DATA + IN_THE_JOBS])
def test_an_example_opens_ready_to_train(app, name):
    app.click(app.window.welcome.examples[name])
    app.train()
    assert max(value for score, value in app.assessment.scores().items() if "RMSE" not in score) > 0.9


def test_every_figure_can_be_saved_from_the_menu(tipping, tmp_path):
    for view in ("Membership", "Inference", "Surface", "Network"):
        tipping.view(view)
        (tmp_path / view).mkdir()
        check_saved_figure(tipping, tmp_path / view)


def check_saved_figure(app, tmp_path):
    menu = next(
        each for each in app.window.menus.menus["&File"].findChildren(QMenu) if "gure" in each.title()
    )
    for suffix in (".png", ".svg", ".pdf", ".csv"):
        app.next_file = tmp_path / f"figure{suffix}"
        menu.aboutToShow.emit()
        menu.actions()[0].trigger()
        app.click(app.dialog.save)
        assert app.window.statusBar().currentMessage() == f"Saved {app.next_file}"
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    picture = QImage(str(tmp_path / "figure.png"))
    assert picture.pixelColor(0, 0).name() == "#ffffff"
    assert len({picture.pixel(x, picture.height() // 2) for x in range(picture.width())}) > 3
    assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")
    assert len(anfis.read_table(tmp_path / "figure.csv")) >= 5
