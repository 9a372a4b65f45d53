import re
import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import anfis_studio as anfis
from anfis_studio.cli.main import main
from anfis_studio.data.cadence import cadence_of, evenly_spaced
from anfis_studio.data.conversion import as_table
from anfis_studio.forecasting.judging import MODEL, Backtest
from anfis_studio.forecasting.line import fitted_line

WEEK = np.array([0, 2, 1, 4, 10, 21, 15])


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def dated(values, step="D", start="2023-01-02", **others):
    return pd.DataFrame({"date": pd.date_range(start, periods=len(values), freq=step), **others, "x": values})


def data_of(frame, **setup):
    return anfis.Data(frame, replace(anfis.default_setup(frame, "x"), **setup))


def weekly(count, slope=0.0):
    return 50 + slope * np.arange(count) + np.resize(WEEK, count) + 2 * noise(count)


@pytest.mark.parametrize("slope", [0, 0.3])
def test_a_noisy_season_is_forecast_better_than_by_last_season(slope):
    values = weekly(364, slope)
    ahead = anfis.forecast(data_of(dated(values[:350])))
    truth = 50 + slope * np.arange(350, 364) + np.resize(WEEK, 14)
    assert ahead.table.names == ("date", "x_predicted", "x_lower", "x_upper")
    assert ahead.table["date"][[0, -1]].tolist() == ["2023-12-18", "2023-12-31"]
    assert np.abs(ahead.predicted - truth).max() < 2.5
    assert ahead.backtest.rmse["this model"] < 0.9 * ahead.backtest.rmse["last season"]
    assert 0.8 < ahead.backtest.coverage < 0.99


def test_a_model_with_calendar_columns_predicts_a_table():
    frame = dated(weekly(141))
    design = anfis.run(data_of(frame[:140]))
    assert "Saturday" in design.system.input_names
    predicted = design.model.predict(frame).table["x_predicted"]
    assert predicted[-1] == pytest.approx(anfis.forecast(design).predicted[0])


def test_a_season_that_changes_is_followed_and_a_steady_one_is_not_smoothed():
    def planned(values, step):
        return data_of(dated(values, step), steps=12).final.planned

    values = 100 + (10 * noise(12, 1) + 2 * noise(132).reshape(11, 12).cumsum(axis=0)).ravel() + noise(132, 2)
    data = planned(values[:120], "MS")
    smoothing, plain = data.setup.smoothing, replace(data, setup=replace(data.setup, smoothing=None))
    assert {12, 24} <= set(smoothing.delays)
    assert sum(smoothing.weights) == pytest.approx(1)
    assert anfis.run(data).system != anfis.run(plain).system
    assert np.std(anfis.forecast(data).predicted - values[120:]) < 3.5  # 2.4 is the least to expect
    assert planned(weekly(500), "D").setup.smoothing is None


def test_a_random_walk_has_the_textbook_band_and_no_claim_to_skill():
    ahead = anfis.forecast(data_of(pd.DataFrame({"x": noise(1500).cumsum()})), 16)
    half = (ahead.upper - ahead.lower) / 2
    assert (np.diff(half) > 0).all()
    assert half[[0, 3, 15]] == pytest.approx(1.645 * np.array([1, 2, 4]), rel=0.2)
    assert "less error than" not in ahead.remarks[0]


def test_the_future_changes_nothing_in_the_model_that_is_judged():
    push = noise(200, 1)
    frame = dated(weekly(200) + 5 * np.roll(push, 2), push=push)
    other = frame.copy()
    other.loc[160:, ["push", "x"]] = 1000 * noise(80, 2).reshape(40, 2)
    other.loc[170:190, "x"] = np.nan
    one, two = (anfis.run(data_of(each, steps=7)) for each in (frame, other))
    assert anfis.Lag("push", (2,)) in one.data.setup.lags
    assert one.run.rehearsal == two.run.rehearsal


def test_the_design_learns_from_every_row_and_is_judged_without_the_last():
    frame = dated(weekly(100, 0.3))
    shares = ({}, {"check": 0}, {"check": 0.1, "test": 0.1})
    usual, whole, early = (anfis.run(data_of(frame, split=anfis.Split(**each))) for each in shares)
    assert usual.system == whole.system != early.system
    ahead, held = anfis.forecast(usual), anfis.forecast(early)
    assert ahead.backtest.rmse == held.backtest.rmse
    assert "all 100 rows" in " ".join(ahead.notices)
    assert "not learned from the last 20 rows" in " ".join(held.notices)


def test_the_rolling_errors_are_those_of_forecasts_from_shorter_tables():
    frame = dated(weekly(50), step="h").drop(columns="date")
    design = anfis.run(data_of(frame, steps=3, split=anfis.Split(check=0.1, test=0.1)))
    errors = anfis.forecast(design).backtest.errors
    shorter = replace(design, data=replace(design.data, table=as_table(frame[:44])))
    assert errors["this model"][4] == pytest.approx(anfis.forecast(shorter).predicted - frame.x[44:47].values)
    assert errors["last season"][4] == pytest.approx(frame.x[37:40].values - frame.x[44:47].values)


def test_rules_are_kept_where_one_line_will_not_do():
    values = [0.3]
    for shock in 0.002 * noise(199):
        values.append(3.7 * values[-1] * (1 - values[-1]) + shock)
    design = anfis.run(data_of(pd.DataFrame({"x": values}), steps=2, lags=(anfis.Lag("x", (1,)),)))
    rmse = anfis.forecast(design).backtest.rmse
    assert len(design.system.rules) > 1
    assert rmse["this model"] < 0.2 * rmse["linear autoregression"]


def test_a_long_run_does_not_diverge():
    growth = 1.03 ** np.arange(120) * (1 + 0.01 * noise(120))
    ahead = anfis.forecast(data_of(pd.DataFrame({"x": growth})), 400)
    assert ahead.predicted[0] == pytest.approx(1.03**120, rel=0.03)
    assert ahead.predicted.max() < 15 * growth.max()
    assert "held back" in ahead.notices[-1]
    slope, _ = fitted_line(growth[:-1, None], growth[1:], np.array([0]), np.array([1]), trend=False)
    assert 0.99 < slope <= 1.0001


def test_future_values_come_from_appended_rows_or_a_table_or_are_said_to_be_assumed():
    price = noise(95, 3)
    frame = dated(20 + 4 * price + 0.2 * noise(95), price=price)
    appended = frame.assign(x=frame.x.where(frame.index < 90))
    ahead = anfis.forecast(data_of(appended), 7)
    assert ahead.predicted[:5] == pytest.approx(20 + 4 * price[90:], abs=0.4)
    assert "From step 6 the forecast needs future values of price" in ahead.notices[-1]
    assert (ahead.upper - ahead.lower)[5] > 5 * (ahead.upper - ahead.lower)[4]
    given = anfis.forecast(data_of(frame[:90]), 7, future=frame[["date", "price"]][:80:-1])
    assert given.predicted == pytest.approx(ahead.predicted)


@pytest.mark.parametrize("step", ["h", "15min", "B", "W", "MS", "ME", "QE", "YS"])
def test_future_dates_are_those_that_pandas_gives(step):
    frame = dated(noise(45), step)
    cadence = cadence_of(as_table(frame[:30]))
    (column,) = cadence.columns_after(np.full(15, 29), np.arange(1, 16))
    assert pd.to_datetime(column.values).tolist() == frame.date[30:].tolist()


def test_gaps_repeats_and_disorder_leave_the_steps_in_place():
    frame = dated(np.arange(40.0))
    messy = pd.concat([frame.drop([5, 6, 20]), frame[9:10].assign(x=11.0)]).sample(frac=1, random_state=0)
    table = evenly_spaced(as_table(messy))
    assert pd.to_datetime(table["date"]).tolist() == frame.date.tolist()
    np.testing.assert_array_equal(table["x"], frame.x.replace({5: np.nan, 6: np.nan, 20: np.nan, 9: 10}))
    assert len(table.notices) == 3


def test_summer_time():
    stamps = [f"2023-10-29 0{hour}:00:00+0{zone}:00" for hour, zone in ("02", "12", "22", "21", "31", "41")]
    exact, local = (
        anfis.Table((replace(as_table(dated(noise(6))).columns[0], values=np.array(texts, dtype=object)),))
        for texts in (stamps, [stamp[:19] for stamp in stamps])
    )
    assert evenly_spaced(exact) is exact
    assert (
        cadence_of(exact).columns_after(np.array([5]), np.array([1]))[0].values[0]
        == "2023-10-29 05:00:00+01:00"
    )
    assert len(evenly_spaced(local)) == 5
    assert "summer time" in evenly_spaced(local).notices[-1]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.concat([dated(noise(30))] * 2), "several series"),
        (dated(noise(6)), "too short"),
        (dated(noise(400)).drop(range(30, 390)), "gaps"),
        (dated(noise(900), "min").sample(90, random_state=0).sort_index(), "unevenly spaced"),
    ],
)
def test_a_series_that_cannot_be_forecast_is_refused_with_the_cause(frame, cause):
    with pytest.raises(anfis.AnfisError, match=cause):
        anfis.forecast(data_of(frame))


def test_a_series_too_short_for_its_season_says_so():
    assert (
        "too short to learn a season of a year" in anfis.forecast(data_of(dated(noise(20), "MS"))).notices[-1]
    )


def test_a_prediction_with_a_horizon_names_its_date():
    frame = dated(weekly(30), "B")
    data = data_of(frame, lags=(anfis.Lag("x", (0,)),), horizon=5)
    design = anfis.run(data, anfis.Settings(method="readable"))
    table = design.model.predict(frame[::-1]).table
    assert table["date(t+5)"][[0, -1]].tolist() == ["2023-02-17", "2023-01-09"]
    assert anfis.forecast(design, 5).predicted[-1] == pytest.approx(table["x(t+5)_predicted"][0])


def predicted_both_ways(design, frame, folder):
    """By the model, and by its exported module, which must agree."""
    frame.to_csv(folder / "t.csv", index=False)
    anfis.save(design.model, folder / "m.py")
    prediction = design.model.predict(anfis.read_table(folder / "t.csv"))
    added = prediction.table.columns[-prediction.added :]
    exported = runpy.run_path(str(folder / "m.py"))["predict"](frame)
    assert list(exported) == [column.name for column in added]
    return prediction.table, exported


@pytest.mark.parametrize(("step", "zone"), [("B", None), ("ME", None), ("h", "Europe/Berlin")])
def test_exported_python_names_the_date_of_a_horizon(step, zone, tmp_path):
    frame = dated(weekly(30), step, pd.Timestamp("2023-10-28 00:00", tz=zone))
    settings = anfis.Settings("grid", "hybrid", options={"epochs": 1})
    design = anfis.run(data_of(frame, lags=(anfis.Lag("x", (0, 1)),), horizon=5), settings)
    table, exported = predicted_both_ways(design, frame, tmp_path)
    assert exported["date(t+5)"].tolist() == table["date(t+5)"].tolist()


@pytest.mark.parametrize("step", ["D", "B", "MS"])
def test_rows_whose_lags_span_a_missing_step_are_marked(step, tmp_path):
    frame = dated(weekly(40), step).drop([20])
    frame["date"] = frame.date.dt.strftime("%d/%m/%Y")
    frame.to_csv(tmp_path / "s.csv", index=False)
    design = anfis.run(data_of(anfis.read_table(tmp_path / "s.csv"), steps=2, lags=(anfis.Lag("x", (1, 3)),)))
    for each in predicted_both_ways(design, frame, tmp_path):
        assert [row for row, text in enumerate(each["warning"]) if "gap" in (text or "")] == [20, 21, 22]


def test_the_command_forecasts_a_table_and_its_project_alike(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame = dated(weekly(90, 0.5)).drop([40])
    frame.to_csv("s.csv", index=False, date_format="%d/%m/%Y")
    assert main(["forecast", "s.csv", "--target", "x", "--steps", "9", "-o", "f.csv"]) == 0
    assert main(["train", "s.csv", "--steps", "9", "-o", "m.anfis"]) == 0
    assert main(["forecast", "m.anfis", "-o", "g.csv"]) == 0
    assert (tmp_path / "f.csv").read_text() == (tmp_path / "g.csv").read_text()
    first = pd.read_csv("f.csv").iloc[0]
    assert first.date == "2023-04-02"

    assert anfis.load_project("m.anfis").data.setup.split.check == 0.2
    capsys.readouterr()
    assert main(["forecast", "m.anfis"]) == 0
    verdict = next(line for line in capsys.readouterr().err.splitlines() if "held-out origins" in line)
    for command in ("crossval", "compare"):
        assert main([command, "m.anfis"]) == 0
        assert verdict in capsys.readouterr().out

    # It is an ordinary design: its .fis gives the first step, well past the values that it was trained on.
    assert main(["export", "m.anfis", "-o", "m.fis"]) == 0
    longer = dated(np.append(weekly(90, 0.5), np.nan))
    predicted = anfis.load_design("m.fis").model.predict(longer).table["x_predicted"]
    assert predicted[-1] == pytest.approx(first.x_predicted)


@pytest.mark.parametrize(
    ("own", "rival", "gain"), [(1, 4, "75%"), (1, 300, "over 99%"), (300, 1, "over 99%")]
)
def test_rounding_never_claims_that_all_error_is_gone(own, rival, gain):
    errors = {MODEL: np.full((3, 2), own), "last value": np.full((3, 2), rival)}
    assert f" {gain} less error" in Backtest(errors, np.ones((3, 2)), 0.9).verdict()


def test_the_rows_left_out_are_those_of_the_lags_that_are_listed(tmp_path, capsys):
    driver, echo = noise(207), noise(200, 1) / 20
    echo[160:] += 3 * driver[161:201]  # only the checking rows show lag 6
    pd.DataFrame({"u": driver[7:], "x": driver[6:206] + echo}).to_csv(path := tmp_path / "s.csv", index=False)
    for command in ("forecast", "train"):
        assert main([command, str(path), "--steps", "2"]) == 0
        told = capsys.readouterr().err
        assert re.search(r"lags? .*6\b|u\(t-6\)", told.splitlines()[0])
        assert "Left out 6 rows" in told
        assert "which led to other lags." in told
