"""The Explain view, driven as a user would."""

import numpy as np
import pandas as pd
import pytest

import anfis_studio as anfis
from tests.benchmarks.large_designs import wide_system


def test_asking_a_trained_design_what_matters_and_what_if(app, tmp_path):
    rng = np.random.default_rng(0)
    dose, soil = rng.uniform(0, 10, 120), rng.choice(["clay", "sand"], 120)
    crop = 2 * dose + 3 * (soil == "sand") + rng.normal(0, 0.3, 120)
    pd.DataFrame({"dose": dose, "soil": soil, "crop": crop}).to_csv(tmp_path / "farm.csv", index=False)
    app.drop(tmp_path / "farm.csv")
    app.train()
    assert app.view("Explain/Importance").importance.figure.chart.y_names == ("soil", "dose")
    assert app.view("Explain/Effects").plots[1].figure.chart.x_names == ("clay", "sand")

    view = app.view("Explain/What if")
    app.type(view.controls.fields[0], "5")
    app.choose(view.controls.choices[1], "sand")
    assert view.shown.answer[0] == pytest.approx(13, abs=0.3)
    assert "90 % interval" in view.answer.text()
    assert not view.doubts.isVisible()
    app.type(view.controls.fields[0], "40")
    assert "outside its range" in view.doubts.text()
    view.controls.sliders[0].setFocus()
    app.press("Home")
    assert view.shown.row[0] == pytest.approx(dose.min(), abs=0.01)
    app.type(view.start_row, 7)
    assert view.shown.row[0] == pytest.approx(dose[6])


def test_many_inputs_come_a_page_at_a_time_and_no_wish_is_lost(app, tmp_path):
    anfis.save(wide_system(20, 2), tmp_path / "wide.fis")
    app.drop(tmp_path / "wide.fis")
    view = app.view("Explain/What if")
    app.choose(view.controls.page, "Inputs 19 to 20")
    app.type(view.controls.fields[19], "7")
    assert view.shown.row[19] == 7

    form = app.view("Explain/Goal seek").form
    app.choose(form.lines["x0"].wish, "as high")
    app.choose(form.lines["x1"].wish, "at most")
    app.choose(form.page, "Inputs 19")
    assert (form.page.currentIndex(), "x19" in form.lines) == (0, False)  # x1 lacks its number
    app.type(form.lines["x1"].fields[0], "3", enter=False)
    app.choose(form.page, "Inputs 19")
    assert (form.cost.text(), form.ties.text(), list(form.lines)) == ("-(x0)", "x1 <= 3", ["y", "x18", "x19"])
    app.choose(form.page, "Inputs 1 ")
    assert (form.goal(None).maximise, form.goal(None).conditions, form.ties.text()) == (
        ("x0",),
        ("x1 <= 3",),
        "",
    )

    inference = app.view("Inference")
    app.choose(inference.probe.page, "Inputs 19")
    assert inference.canvas.visibleRegion().boundingRect().right() == inference.canvas.rect().right()
    network = app.view("Network")
    app.choose(network.probe.page, "Inputs 19")
    assert network.canvas.figure.page == range(18, 20)
