from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.linear_model import LinearRegression

import anfis_studio as anfis
from anfis_studio.core.errors import CancelledError
from anfis_studio.data.conversion import table_of
from anfis_studio.data.read.reader import read_text
from anfis_studio.fis.edits import terms as term_edits
from anfis_studio.fis.edits import variables as variable_edits
from anfis_studio.fis.slots import Slot
from anfis_studio.model.model import Model
from anfis_studio.project import crossvalidation
from anfis_studio.project.report.page import report_html
from anfis_studio.project.report.script import script
from anfis_studio.project.report.sections import sections
from anfis_studio.project.runs import at_lowest_checking_error
from tests import tables
from tests.systems import tipper


@pytest.fixture(scope="module")
def design():
    return anfis.run(tables.data_of(tables.plant()))


@pytest.fixture(scope="module")
def series():
    setup = anfis.Setup((), ("co2",), lags=(anfis.Lag("gas", (2,)), anfis.Lag("co2", (1,))))
    return anfis.run(anfis.Data(tables.furnace(), setup))


def test_measures_agree_with_scikit_learn(design):
    assessment = anfis.assess(design.system, design.dataset())
    training, fit = assessment.dataset.training, assessment.fits["checking"]
    pair = fit.samples.y, fit.predicted
    expected = {
        "RMSE": reference.root_mean_squared_error(*pair),
        "MAE": reference.mean_absolute_error(*pair),
        "MAPE %": 100 * reference.mean_absolute_percentage_error(*pair),
        "R²": reference.r2_score(*pair),
        "NDEI": reference.root_mean_squared_error(*pair) / fit.samples.y.std(),
    }
    assert fit.metrics[0] == pytest.approx(expected)
    line = LinearRegression().fit(training.x, training.y)
    assert fit.baseline[0]["R²"] == pytest.approx(line.score(fit.samples.x, fit.samples.y))
    assert not assessment.verdicts()


def test_an_input_that_copies_the_target_is_named():
    plant = tables.plant()
    columns = (plant["speed"], 1.8 * plant["wear"] + 32, plant["wear"])
    design = anfis.run(tables.data_of(table_of("t", ("speed", "twin", "wear"), columns)))
    (verdict,) = anfis.assess(design.system, design.dataset()).verdicts()
    assert verdict.startswith("The input twin is a copy of wear")
    assert design.notes[0] == "More rules gained nothing on these rows, so one rule was kept."


def test_results_print_in_a_few_lines(series):
    assert repr(series.dataset()).startswith("<Dataset: 174 training, 44 checking rows>")
    assert repr(series.run).startswith(f"<Run of {series.run.method}: kept epoch ")
    assert repr(series.model.predict(series.data.table)).splitlines()[-1].startswith("Forecast, 1 step")


def test_autos_rules_are_sorted_by_their_conditions(design):
    conditions = [rule.antecedent for rule in design.system.rules]
    assert len(conditions) > 2
    assert conditions == sorted(conditions)
    assert anfis.assess(design.system, design.dataset()).fits["training"].rmse == pytest.approx(
        design.run.train_rmse[-1]
    )


def test_a_fis_that_learned_from_this_table_is_pointed_out(design, tmp_path):
    anfis.save(design, tmp_path / "m.fis")
    start, settings = anfis.load_design(tmp_path / "m.fis"), anfis.Settings(options={"epochs": 1})
    assert "optimistic" in anfis.run(design.data, settings, start).notes[-1]
    assert "optimistic" in anfis.cross_validate(design.data, settings, start, folds=2).title
    assert not anfis.run(tables.data_of(tables.plant(seed=1)), settings, start).notes


def test_a_prediction_takes_no_lag_from_another_group():
    furnace = tables.furnace(200)
    table = table_of("t", ("batch", "co2"), (np.repeat(list("abcde"), 40), furnace["co2"]))
    split = anfis.Split("group", group="batch")
    setup = anfis.Setup((), ("co2",), lags=(anfis.Lag("co2", (1,)),), split=split)
    predicted = anfis.run(anfis.Data(table, setup)).model.predict(table).table["co2_predicted"]
    assert np.flatnonzero(np.isnan(predicted)).tolist() == [0, 40, 80, 120, 160]


def test_overfitting_and_losing_are_said_plainly():
    design = anfis.run(
        tables.data_of(tables.plant(40)), anfis.Settings("grid", "matlab", options={"mfs": "3"})
    )
    verdicts = " ".join(anfis.assess(design.system, design.dataset()).verdicts())
    assert "overfits" in verdicts
    assert "loses to linear regression" in verdicts
    assert at_lowest_checking_error(design).system == design.run.check_system


def test_an_error_past_the_training_range_is_not_called_overfitting():
    load = np.random.default_rng(0).uniform(0, 10, 100)
    load[-2:] = 19, 18
    table = table_of("t", ("load", "wear"), (load, 2 * load + np.sin(np.arange(100)) / 10))
    design = anfis.run(anfis.Data(table, anfis.Setup(("load",), ("wear",), split=anfis.Split("order"))))
    verdicts = " ".join(anfis.assess(design.system, design.dataset()).verdicts())
    assert "checking rows 99, 100, where load lies well outside its training range" in verdicts
    assert "overfits" not in verdicts


def test_held_out_rows_change_nothing_in_the_model(design):
    table = tables.plant()
    for column in table.columns:
        column.values[design.dataset().sets["checking"].rows] *= 1.5
    assert anfis.run(tables.data_of(table)).system == design.system


def test_prediction_matches_by_name_and_marks_doubtful_rows(design):
    table = read_text("note,load,speed\nfine,5,1500\ngap,,1500\nfar,5,90000\n")
    result = design.model.predict(table).table
    assert result.names == ("note", "load", "speed", "wear_predicted", "warning")
    assert result["wear_predicted"][0] == pytest.approx(design.system.evaluate([1500, 5])[0, 0])
    assert np.isnan(result["wear_predicted"][1])
    assert result["warning"][:2].tolist() == [None, "load is missing"]
    assert "speed is outside its range" in result["warning"][2]
    with pytest.raises(anfis.AnfisError, match="no column 'speed'"):
        design.model.predict(read_text("load,rpm\n1,2\n3,4\n"))


def test_a_table_with_no_header_goes_by_position():
    model = Model(tipper())
    assert model.predict(read_text("2 1\n4 5\n")).table["tip_predicted"] == pytest.approx(
        [7.0169, 14.4585], abs=1e-4
    )
    with pytest.raises(anfis.AnfisError, match="no header"):
        model.predict(read_text("1 2 3 4\n5 6 7 8\n"))


@pytest.mark.parametrize("name", ["m.anfis", "m.fis"])
def test_categories_and_labels_are_applied_to_a_raw_table(tmp_path, name):
    anfis.save(anfis.run(tables.data_of(tables.alloys())), tmp_path / name)
    table = read_text("metal,heat\ntin,0.5\niron,0.4\ngold,0.5\n")
    result = anfis.load_design(tmp_path / name).model.predict(table).table
    assert result["grade_predicted"].tolist() == ["hard", "soft", None]
    assert result["probability_hard"][0] + result["probability_soft"][0] == pytest.approx(1)
    assert result["warning"][2] == "metal has the unseen category 'gold'"


def test_the_forecast_is_the_value_that_comes_next(series, tmp_path):
    whole = tables.furnace()
    anfis.save(series, tmp_path / "m.fis")
    shorter = table_of("t", whole.names, [column.values[:-1] for column in whole.columns])
    (forecast,) = anfis.load_design(tmp_path / "m.fis").model.predict(shorter).forecast
    assert float(forecast.split("= ")[1].rstrip(".")) == pytest.approx(whole["co2"][-1], abs=0.05)


@pytest.mark.parametrize(("since_gap", "steps"), [(9, [1, 2, 3]), (3, [2, 3]), (1, [])])
def test_a_forecast_uses_only_the_rows_since_the_last_gap(since_gap, steps):
    whole = tables.furnace()
    setup = anfis.Setup((), ("co2",), lags=(anfis.Lag("co2", (0, 1)),), horizon=3)
    model = anfis.run(anfis.Data(whole, setup)).model
    broken = replace(whole, breaks=(len(whole) - since_gap,))
    assert model.forecast(broken) == tuple(model.forecast(whole)[step - 1] for step in steps)


def test_a_series_with_no_rows_has_no_predictions_and_no_forecast(series):
    prediction = series.model.predict(tables.furnace().to_frame().iloc[:0])
    assert (len(prediction.table), prediction.forecast) == (0, ())


def test_each_row_is_warned_of_all_its_own_doubts_and_no_others(design):
    prediction = design.model.predict(read_text("id,load,speed\na,,1500\nb,5,1500\nc,NA,NA\nd,5,\ne,,1500\n"))
    load, speed = "load is missing", "speed is missing"
    assert prediction.table["warning"].tolist() == [load, None, f"{speed}; {load}", speed, load]
    assert prediction.doubtful.tolist() == [True, False, True, True, True]


def test_the_free_run_feeds_on_its_own_predictions(series):
    fit = anfis.assess(series.system, series.dataset()).fits["checking"]
    level, expected = fit.samples.x[0, 1], []
    for gas in fit.samples.x[:, 0]:
        expected.append(level := series.system.evaluate([gas, level])[0, 0])
    assert fit.free_run[:, 0] == pytest.approx(expected)


def test_refits_follow_the_premises_but_never_typed_consequents(design):
    slot, rows = Slot("input", 0), design.dataset().training.x
    assert replace(design, stale=True).settled().system.evaluate(rows) == pytest.approx(
        design.system.evaluate(rows), abs=1e-6
    )
    moved = term_edits.shift_term(design.system, slot, 0, 300)
    assert design.with_system(moved).settled().system.outputs != design.system.outputs
    assert design.with_system(moved, refitting=False).settled().system == moved
    typed = design.with_system(term_edits.set_parameter(design.system, Slot("output", 0), 0, 0, 1.0))
    assert not typed.with_system(term_edits.shift_term(typed.system, slot, 0, 300)).stale


def test_a_renamed_or_moved_input_keeps_its_column(design):
    renamed = design.with_system(variable_edits.rename_variable(design.system, Slot("input", 0), "rpm"))
    moved = renamed.with_system(variable_edits.move_variable(renamed.system, Slot("input", 0), 1))
    expected = anfis.assess(design.system, design.dataset()).scores()
    assert anfis.assess(moved.system, moved.dataset()).scores() == pytest.approx(expected)


def test_cross_validation_is_the_same_in_processes_and_can_be_cancelled(design, monkeypatch):
    quick = anfis.Settings(method="readable")
    alone = anfis.cross_validate(design.data, quick, folds=3)
    assert alone.mean() < 0.1
    monkeypatch.setattr(crossvalidation, "_WORTH_PROCESSES", 0)
    assert anfis.cross_validate(design.data, quick, folds=3, workers=2) == alone
    with pytest.raises(CancelledError):
        anfis.cross_validate(design.data, should_stop=lambda: True)
    with pytest.raises(anfis.AnfisError, match="already learned"):
        anfis.cross_validate(design.data, start=design)


@pytest.mark.parametrize("tuned", [False, True])
def test_the_reports_script_repeats_the_run(tmp_path, monkeypatch, tuned):
    monkeypatch.chdir(tmp_path)
    table = anfis.read_table(tables.written(tables.plant(), tmp_path))
    setup = replace(anfis.default_setup(table), split=anfis.Split(check=0.3, seed=4))
    design = anfis.run(
        anfis.Data(table, setup), anfis.Settings("kmeans", "hybrid", 2, {"rules": 3, "epochs": 5})
    )
    design = anfis.run(design.data, start=design) if tuned else design
    anfis.save(design, "p.anfis")
    exec(script(design, "p.anfis"), scope := {})
    assert scope["design"].system == design.system


def test_names_stay_text_in_the_report():
    plant = tables.plant(60)
    table = table_of(
        "t.csv", ("<script>x</script>", "a&b", "y'\""), [column.values for column in plant.columns]
    )
    parts = sections(anfis.Project().adding(anfis.run(tables.data_of(table))), "p.anfis")
    page = report_html("<i>", parts, {chart: "" for part in parts for chart in part.charts})
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<i>" not in page


def test_tuning_on_another_split_says_that_the_checking_error_is_optimistic(design):
    reshuffled = replace(design.data, setup=replace(design.data.setup, split=anfis.Split(seed=9)))
    assert "optimistic" in anfis.run(reshuffled, start=design).run.notes[-1]
    assert not anfis.run(design.data, start=design).run.notes


def test_data_frames_serve_as_tables(design):
    frame = tables.plant().to_frame()
    again = anfis.run(anfis.Data(frame, anfis.default_setup(frame, "wear")))
    assert again.system.inputs == design.system.inputs
    expected = design.system.evaluate(tables.plant())[:, 0]
    assert again.model.predict(frame).table["wear_predicted"] == pytest.approx(expected)
    assert repr(anfis.assess(again.system, again.dataset())).startswith("Output  Set")


def test_a_headerless_table_is_laid_out_like_the_training_table():
    plant = tables.plant()
    table = table_of("t", ("wear", "speed", "load"), [plant[name] for name in ("wear", "speed", "load")])
    design = anfis.run(anfis.Data(table, anfis.default_setup(table, "wear")))
    predicted = design.model.predict(read_text("0 1500 5\n0 900 2\n")).table["wear_predicted"]
    assert predicted == pytest.approx(design.system.evaluate([[1500, 5], [900, 2]])[:, 0])


def test_a_newest_first_table_is_predicted_in_place(series):
    table = tables.furnace()
    days = np.datetime_as_string(np.datetime64("2024-01-01") + np.arange(len(table)))
    lines = [f"{day},{gas},{co2}\n" for day, gas, co2 in zip(days, table["gas"], table["co2"], strict=True)]
    forward, backward = (
        series.model.predict(read_text("day,gas,co2\n" + "".join(lines[::step]))) for step in (1, -1)
    )
    np.testing.assert_allclose(backward.table["co2_predicted"][::-1], forward.table["co2_predicted"])
    assert backward.forecast == forward.forecast


def test_the_epoch_chosen_by_checking_is_the_one_repeated(design):
    chosen = at_lowest_checking_error(
        anfis.run(design.data, anfis.Settings("grid", "hybrid", options={"mfs": "5"}))
    )
    assert anfis.repeat(chosen).system == chosen.system
    assert "anfis.repeat" in script(chosen, "p.anfis")


def test_another_epoch_is_offered_only_if_that_epoch_checks_better(design):
    run = replace(design.run, check_rmse=(3.0, 2.0, 1.0, 2.001), best_epoch=4)
    assert replace(run, check_epoch=3).checks_better_elsewhere
    assert not replace(run, check_epoch=2).checks_better_elsewhere  # epoch 3 is of Auto's other method
    assert not replace(run, check_epoch=None).checks_better_elsewhere
    assert not replace(run, check_epoch=5).checks_better_elsewhere
    assert not replace(run, check_epoch=3, best_epoch=5).checks_better_elsewhere


def test_a_data_frame_stands_for_data_with_the_usual_roles(tmp_path):
    frame, settings = tables.plant(40).to_frame(), anfis.Settings(method="readable")
    anfis.write_table(frame, tmp_path / "plant.csv")
    from_file = anfis.run(anfis.read_data(tmp_path / "plant.csv"), settings)
    assert anfis.run(frame, settings).system.outputs == from_file.system.outputs
    assert anfis.cross_validate(frame, settings, folds=2).answers == ("wear",)
