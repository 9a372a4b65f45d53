import numpy as np
import pytest

import anfis_studio as anfis
from anfis_studio.analysis.sampling import surface
from anfis_studio.data.conversion import table_of
from anfis_studio.fis.slots import Slot
from anfis_studio.gui.views.data import columns
from tests import tables


@pytest.fixture
def view(app, tmp_path):
    rng = np.random.default_rng(0)
    water, age = rng.uniform(-1, 9, 60), np.exp(rng.normal(3, 1.3, 60))
    table = table_of("t.csv", ("water", "age", "strength (MPa)"), (water, age, 5 + np.log(age) + water / 9))
    app.drop(tables.written(table, tmp_path))
    return app.view("Data")


def test_a_formula_is_typed_marked_added_and_undone(app, view):
    app.more("Add a formula column…")
    dialog = app.dialog
    app.type(dialog.formula, "sqrt(water) / agee", enter=False)
    assert (dialog.formula.span, dialog.apply.isEnabled()) == ((14, 18), False)
    app.type(dialog.formula, "sqrt(water) / age", enter=False)
    app.wait(dialog.outcome.text, 10)
    assert f"missing in {(app.document.project.data.table['water'] < 0).sum()} rows" in dialog.outcome.text()
    app.click(dialog.apply)
    app.wait(lambda: app.document.project.data.setup.formulas)
    assert app.document.project.data.setup.inputs == ("water", "age", "formula1")
    assert view.reading.isEnabled()
    app.click_cell(view.role_grid, 3, columns.TARGET, tick=True)
    assert app.document.project.data.setup.inputs == ()
    app.command("undo")
    app.command("undo")
    assert app.document.project.data.table.names == ("water", "age", "strength (MPa)")


def test_a_formula_column_follows_its_sources_in_inference_and_surface(app, view):
    app.more("Add a formula column…")
    app.type(app.dialog.formula, "age / water")
    app.wait(lambda: app.document.project.data.setup.formulas)
    app.document.add_design(
        "Train",
        anfis.run(
            app.document.project.data, anfis.Settings("fcm", "hybrid", options={"epochs": 1, "rules": 2})
        ),
    )
    model, inference = app.document.design.model, app.view("Inference")
    water, age, ratio = inference.probe.fields.values()
    app.type(age, "20")
    app.type(water, "4")
    assert (ratio.text(), ratio.isEnabled(), inference.canvas.figure.trace.inputs) == ("5", False, (4, 20, 5))
    app.type(water, "0")
    assert "formula1 is undefined" in inference.answer.text()

    shown = app.view("Surface").canvas.figure.surface
    x, y = shown.axes[0][20], shown.axes[1][5]
    assert shown.values[20, 5] == pytest.approx(model.infer([[x, y, y / x]]).outputs[0, 0])
    assert surface(model, [1], 0, (0, 20, 5), 9).no_rule.all()


def test_a_column_is_renamed_from_the_keyboard(app, view):
    app.click_cell(view.role_grid, 1, columns.NAME)
    app.press("F2")
    app.type(app.dialog.name, "curing", enter=False)
    app.type(app.dialog.unit, "days")
    app.wait(lambda: view.roles.display(1, columns.NAME) == "curing (days)", 5)
    assert app.document.project.data.setup.inputs == ("water", "curing")


def test_a_log_scale_is_offered_and_inference_stays_in_own_units(app, view):
    app.more("Log scales and constraints")
    app.click_cell(view.role_grid, 0, columns.LOG, tick=True)
    assert "zero or negative" in view.notice.text()
    assert (view.as_log.text(), app.document.project.data.setup.logs) == ("Try age on a log scale", ())
    app.click(view.as_log)
    app.train()
    inference = app.view("Inference")
    app.type(inference.probe.fields[0], "0")
    app.type(inference.probe.fields[1], "20")
    assert inference.probe.fields[1].text() == "20"
    name, _, value, unit = inference.answer.text().split()
    assert (name, float(value), unit) == ("strength", pytest.approx(5 + np.log(20), abs=0.02), "MPa")
    app.document.select(Slot("input", 1))
    form = app.view("Membership").form
    assert float(form.high.text()) == pytest.approx(np.exp(app.system.inputs[1].range[1]), rel=1e-3)
