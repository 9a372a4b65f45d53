"""Prediction intervals: their coverage, their shape, and how they travel with a design."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import anfis_studio as anfis
from anfis_studio.cli.main import main
from anfis_studio.model.calibration import calibrated
from anfis_studio.model.intervals import interval
from anfis_studio.model.residuals import Residuals

FAULTS = Path(__file__).parents[1] / "faults"


def noisy(count, seed):
    """The noise grows tenfold along the second input."""
    rng = np.random.default_rng(seed)
    x = rng.random((count, 2))
    return x, 5 + np.sin(4 * x[:, 0]) + (0.03 + 0.3 * x[:, 1]) * rng.normal(size=count)


def covered(ends, y):
    return np.mean((ends[0][:, 0] <= y) & (y <= ends[1][:, 0]))


@pytest.fixture(scope="module")
def result():
    return anfis.train(*noisy(600, 0), method="readable")


@pytest.fixture(scope="module")
def design():
    x, y = noisy(300, 1)
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": np.exp(y)})
    data = anfis.Data(frame, anfis.Setup(("a", "b"), ("y",))).with_log("y")
    return anfis.run(data, anfis.Settings(method="readable"))


@pytest.mark.parametrize("level", [0.5, 0.77, 0.9, 0.99])
def test_an_interval_holds_its_share_of_new_rows(result, level):
    x, y = noisy(5000, 9)
    assert covered(result.interval(x, level), y) == pytest.approx(
        level, abs=3 * np.sqrt(level * (1 - level) / 600)
    )


@pytest.mark.parametrize("method", ["precise", "hybrid", "matlab"])
def test_every_method_gives_one(method):
    x, y = noisy(3000, 9)
    options = {} if method == "precise" else {"epochs": 3}
    assert 0.84 < covered(anfis.train(*noisy(300, 2), method=method, **options).interval(x), y) < 0.96


def test_it_widens_with_the_noise_and_away_from_the_data(result):
    lower, upper = result.interval([[0.5, 0.1], [0.5, 0.9], [3, 0.1], [np.nan, 0.1]])
    quiet, loud, far, missing = (upper - lower)[:, 0] / 2
    assert [quiet, loud] == pytest.approx(stats.norm.ppf(0.95) * np.array([0.06, 0.3]), rel=0.4)
    assert far > 5 * quiet
    assert np.isnan(missing)


def test_checking_rows_play_no_part(result):
    checked = anfis.train(*noisy(600, 0), method="readable", check=noisy(50, 3))
    assert checked.system.support.errors == result.system.support.errors


def test_held_out_errors_of_a_line_are_those_of_refitting_it():
    x, y = noisy(30, 4)
    design = np.column_stack([x, np.ones(30)])
    line = anfis.MembershipFunction("line", "linear", tuple(np.linalg.lstsq(design, y)[0]))
    wide = anfis.MembershipFunction("any", "trapmf", (-2, -1, 2, 3))
    inputs = [anfis.Variable(name, (0, 1), (wide,)) for name in "ab"]
    output = anfis.Variable("y", (0, 9), (line,))
    system = anfis.System("line", "sugeno", inputs, [output], [anfis.Rule((1, 1), (1,))])
    refitted = [
        y[at] - design[at] @ np.linalg.lstsq(np.delete(design, at, 0), np.delete(y, at))[0]
        for at in range(30)
    ]
    assert Residuals(system, x, y, 0).held_out() == pytest.approx(np.abs(refitted), rel=1e-4)


@pytest.mark.parametrize("level", [0, 1, 90, float("nan"), "0.9"])
def test_a_level_must_be_a_share(result, level):
    with pytest.raises(anfis.AnfisError, match="between 0 and 1"):
        result.interval([[0.5, 0.5]], level)


@pytest.mark.parametrize("name", ["m.fis", "m.anfis"])
def test_it_survives_saving_and_reaches_predict(design, tmp_path, name):
    anfis.save(design, tmp_path / name)
    (tmp_path / "new.csv").write_text("b,a\n0.2,0.7\n0.9,0.1\n")
    paths = [str(tmp_path / each) for each in (name, "new.csv", "out.csv")]
    assert not main(["predict", *paths[:2], "--interval", "0.8", "-o", paths[2]])
    written = pd.read_csv(paths[2])
    lower, upper = design.model.interval([[0.7, 0.2], [0.1, 0.9]], 0.8)
    assert written[["y_lower", "y_upper"]].to_numpy() == pytest.approx(np.hstack([lower, upper]))
    assert np.sqrt(lower * upper)[:, 0] == pytest.approx(written.y_predicted)  # even on the log scale


def test_an_edit_never_leaves_it_stale(design):
    output = design.system.outputs[0]
    raised = [replace(term, params=(*term.params[:-1], term.params[-1] + 1)) for term in output.mfs]
    system = replace(design.system, outputs=(replace(output, mfs=tuple(raised)),))
    with pytest.raises(anfis.AnfisError, match="changed since"):
        anfis.Model(system).interval([[0.5, 0.5]])
    x, y = noisy(2000, 9)
    assert covered(design.with_system(system).model.interval(x), np.exp(y)) > 0.8


def test_a_design_saved_without_one_gets_it_from_its_data(design):
    old = replace(design, system=replace(design.system, support=None))
    assert np.allclose(old.model.interval([[0.5, 0.5]]), design.model.interval([[0.5, 0.5]]))


def test_results_give_the_coverage_on_held_out_rows(design):
    assessment, checking = anfis.assess(design.system, design.dataset()), design.dataset().sets["checking"]
    share = covered(design.model.interval(checking.x), np.exp(checking.y[:, 0]))
    assert assessment.coverage("checking") == share
    assert f"{100 * share:.0f} %" in assessment.table()[2]


def test_replicates_do_not_vouch_for_each_other():
    x, y = noisy(120, 5)
    trained = anfis.train(x.repeat(3, axis=0), y.repeat(3), method="lm", epochs=5)
    new_x, new_y = noisy(3000, 9)
    assert covered(trained.interval(new_x), new_y) > 0.84


def test_a_system_that_swings_between_replicates_gets_wide_intervals():
    seen, new = (
        np.loadtxt(FAULTS / f"triplicates{end}.csv", delimiter=",", skiprows=1) for end in ("", "_new")
    )
    assert (
        covered(anfis.train(seen[:, :-1], seen[:, -1], method="lm").interval(new[:, :-1]), new[:, -1]) > 0.8
    )


def test_many_replicates_of_a_point_are_held_out_together():
    (x, y), (x_new, y_new) = noisy(40, 3), noisy(1000, 4)
    repeated = y.repeat(10) + np.random.default_rng(0).normal(0, 0.005, 400)
    assert (
        covered(anfis.train(x.repeat(10, 0), repeated, method="lm", epochs=20).interval(x_new), y_new) > 0.8
    )


def test_a_log_that_wanders_is_covered_later_on():
    shares = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(250, 1))
        y = 3 * x + rng.normal(size=(250, 1)).cumsum(axis=0)
        system = anfis.train(
            x[:200], y[:200], start=anfis.grid(x, y, mfs=2), method="hybrid", epochs=1
        ).system
        system = calibrated(system, x[:200], y[:200], ordered=True)
        shares.append(covered(anfis.Model(system).interval(x[200:]), y[200:, 0]))
    assert np.mean(shares) > 0.8


def wide(slopes):
    """Sixty rows to train on and fresh ones, with a noise of 0.2."""
    rng = np.random.default_rng(5)
    x = rng.normal(size=(1060, len(slopes)))
    y = x @ slopes + 0.2 * rng.normal(size=len(x))
    return x[:60], y[:60], x[60:], y[60:]


@pytest.mark.parametrize("ordered", [False, True])
def test_an_interval_holds_though_the_system_passes_through_every_row(ordered):
    x, y, new_x, new_y = wide(np.full(80, 0.1))
    system = anfis.train(x, y, method="hybrid", epochs=1).system
    system = calibrated(system, x, y[:, None], ordered=ordered)
    assert np.abs(system.infer(x).outputs[:, 0] - y).max() < 0.01
    assert 0.8 < covered(interval(system, system.infer(new_x)), new_y) < 0.995


def test_the_inputs_that_a_system_ignores_do_not_widen_its_interval():
    x, y, new_x, _ = wide(np.append([1, -0.7, 0.5], np.zeros(200)))
    lower, upper = anfis.train(x, y, method="readable").interval(new_x)
    assert np.median(upper - lower) / 2 == pytest.approx(stats.norm.ppf(0.95) * 0.2, rel=0.4)
