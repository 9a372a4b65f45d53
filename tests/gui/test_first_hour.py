"""What a new user stumbled on."""

import re
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QPushButton

from anfis_studio import example
from anfis_studio.gui.dialogs.manual import PAGE_OF_VIEW, _anchor
from anfis_studio.gui.dialogs.mapping import needs_matching
from anfis_studio.gui.shell.window import VIEWS
from anfis_studio.gui.views.data import columns
from tests.gui.driver import EVERY_VIEW


def test_a_trees_system_can_be_dragged_and_its_typed_rules_are_saved(app, tmp_path):
    app.document.reset(example("tipping"))
    app.command("tree")
    app.document.select_node(0)
    app.type(app.view("Rules/Text").editor, "If service is", enter=False)
    app.document.edit("Rename", lambda system: replace(system, name="waiter"))
    editor, before = app.view("Membership").editor, app.system.inputs
    start = app.handle(editor, 1)
    app.drag(editor.viewport(), start, start + QPoint(30, 0), steps=2)
    assert app.system.inputs != before
    app.command("save", tmp_path / "tree.anfis")
    app.command("new")
    app.drop(tmp_path / "tree.anfis")
    assert app.window.views.current_path == "Rules/Text"
    assert app.view("Rules/Text").editor.toPlainText() == "If service is"


def test_a_scenario_is_renamed_and_an_output_given_a_default(app):
    app.document.reset(example("motor"))
    bar = app.view("Control").scenarios
    app.click(bar.rename)
    app.type(QApplication.focusWidget(), "Start-up")
    assert (bar.choice.currentText(), bar.choice.hasFocus()) == ("Start-up", True)
    form = app.view("Membership").form
    assert not form.default.isVisible()
    app.click_cell(app.window.variables.tree, 4)
    for text, default in (("0.25", 0.25), ("", None)):
        app.type(form.default, text)
        assert app.system.outputs[0].default == default


def test_a_table_opens_plainly_in_a_window_that_a_banner_does_not_stretch(app, tmp_path):
    rows = np.random.default_rng(0).uniform(1, 2, (30, 3))
    np.savetxt(tmp_path / "t.csv", rows, delimiter=",", header="a,b,y", comments="")
    app.drop(tmp_path / "t.csv")
    grid = app.view("Data").role_grid
    assert grid.isColumnHidden(columns.CONSTRAINT)
    app.document.set_setup("Change scale", app.document.project.data.with_log("a").setup)
    app.window.banner.show_message(["one", "two", "three"])
    app.settle()
    assert not grid.isColumnHidden(columns.LOG)
    assert app.window.minimumSizeHint().height() < 600


def test_a_table_with_other_names_is_matched_to_the_design(app, tmp_path):
    app.document.reset(example("tipping"))
    app.press("F5")
    assert "no data" in app.window.training.remarks.text()
    rows = np.random.default_rng(0).uniform(0, 10, (20, 4))
    np.savetxt(tmp_path / "t.csv", rows, delimiter=",", header="a,b,c,d", comments="")
    app.drop(tmp_path / "t.csv")
    assert not app.window.training.remarks.isVisible()
    app.click(app.window.banner.findChild(QPushButton))
    for choice, name in zip(app.dialog.choices.values(), "bad", strict=True):
        app.choose(choice, name)
    app.click(app.dialog.apply)
    assert app.assessment.dataset.recipe.input_columns == ["b", "a"]


def test_a_new_system_takes_the_names_and_ranges_of_its_columns(app):
    app.click(app.window.welcome.examples["solar"])
    app.press("Ctrl+Shift+M")
    app.command("match")
    table, dialog = app.document.project.data.table, app.dialog
    for choice, name in zip(dialog.choices.values(), table.names, strict=True):
        app.choose(choice, name)
    app.click(dialog.apply)
    assert (*app.system.input_names, *app.system.output_names) == table.names
    assert app.system.outputs[0].mfs[-1].params[1] == pytest.approx(table["mpp_voltage"].max())
    assert not needs_matching(app.document.project)


def test_a_new_project_has_a_surface_over_two_inputs_again(app):
    app.document.reset(example("tipping"))
    app.choose(app.view("Surface").second, "(none)")
    app.command("new")
    app.click(app.window.welcome.examples["tipping"])
    assert app.view("Surface").second.currentText() == "food"


def test_every_view_has_a_page_of_the_manual_that_exists():
    assert set(VIEWS) <= set(PAGE_OF_VIEW) <= {*VIEWS, *EVERY_VIEW}
    for link in PAGE_OF_VIEW.values():
        page, _, anchor = link.partition("#")
        text = (files("anfis_studio.manual") / page).read_text(encoding="utf-8")
        assert not anchor or anchor in map(_anchor, re.findall(r"^#+ (.*)", text, re.MULTILINE)), link


def test_control_fits_beside_the_training_panel_on_a_small_screen(app):
    app.window.resize(1077, 574)  # 1366x768 at 125 %, less the frame
    app.click(app.window.welcome.examples["motor"])
    app.view("Control")
    app.press("Ctrl+T")
    assert app.window.training.isVisible()
    assert app.window.width() == 1077
    app.view("Membership")
    assert app.window.designs.isVisible()
