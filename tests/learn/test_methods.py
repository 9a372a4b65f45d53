"""What each method must reach."""

from dataclasses import replace

import numpy as np
import pytest

from anfis_studio.fis.curves.shapes import SHAPES
from anfis_studio.learn.start.structures import grid
from anfis_studio.learn.training import train
from anfis_studio.optimise.searches import SEARCHES
from tests.learn import problems
from tests.learn.problems import percentage_error, rmse, smooth
from tests.systems import tipper


@pytest.mark.parametrize("method", ["backprop", "adam"])
def test_gradient_descent_learns_a_wave(method):
    x, y = problems.wave(200, seed=0)
    result = train(x[:140], y[:140], method=method, mfs=3, shape="gaussmf")
    assert rmse(result.predict(x[140:]), y[140:]) ** 2 <= 0.02


@pytest.mark.parametrize("method", ["bfgs", "lm"])
def test_second_order_methods_halve_jangs_error_however_the_machine_rounds(method):
    (x, y), (between, expected) = problems.three_inputs(), problems.three_inputs(check=True)
    for rounding in np.random.default_rng(0).normal(1, 1e-14, (3, *y.shape)):
        assert percentage_error(train(x, y * rounding, method=method).predict(between), expected) <= 0.53


@pytest.mark.parametrize("shape", SHAPES)
def test_every_grid_shape_trains(shape):
    u, y = problems.plant_points()
    result = train(u, y, method="lm", mfs=5, shape=shape)
    assert result.train_rmse[result.best_epoch - 1] < 0.7 * result.train_rmse[0]
    assert not result.system.infer(np.linspace(-1, 1, 999)).no_rule.any()


@pytest.mark.parametrize("method", ["lm", "hybrid", "bfgs"])
def test_a_start_that_explains_little_still_learns(method):
    result = train(*problems.sinc(), method=method, mfs=4)
    assert result.train_rmse[result.best_epoch - 1] < 0.05


@pytest.mark.parametrize("method", SEARCHES)
def test_a_search_improves_on_its_start_unpolished(method):
    result = train(*problems.plant_points(), method=method, mfs=5, shape="gauss2mf", epochs=150, polish=False)
    assert len(result.train_rmse) == 150
    assert result.train_rmse[result.best_epoch - 1] < 0.5 * result.train_rmse[0]


def test_the_polish_is_the_last_and_best_epoch(monkeypatch):
    monkeypatch.setattr("anfis_studio.learn.methods.polish._MOST_DESCENTS", 200)
    u, y = problems.plant_points(check=True)
    result = train(*problems.plant_points(), method="pso", mfs=5, shape="gauss2mf")
    assert result.best_epoch == len(result.train_rmse) == 300
    # Which valley wins varies with round-off, so the benchmark has the figures over several seeds.
    assert rmse(result.predict(u), y) < 0.6 * result.train_rmse[-2]


def test_online_equals_the_batch_solution_with_the_terms_at_rest():
    x, y = smooth()
    y, start = np.c_[y, x[:, 0] ** 2], grid(x, np.c_[y, y])
    start = replace(start, rules=(replace(start.rules[0], locked=True), *start.rules[1:]))
    batch = train(x, y, start=start, method="hybrid", epochs=1)
    online = train(x, y, start=start, method="online", premise_rate=0)
    assert online.predict(x) == pytest.approx(batch.predict(x), abs=1e-6)


def test_online_tracks_jangs_plant():
    u = problems.plant_input()
    result = train(u[:250], problems.plant(u[:250]), method="online", mfs=7, forgetting=0.99)
    actual = problems.plant_output(problems.plant(u))
    assert rmse(problems.plant_output(result.predict(u)), actual) < 0.05 * actual.std()


def test_online_forgets_what_has_changed():
    x = np.random.default_rng(0).random(1200)
    result = train(x, np.where(np.arange(1200) < 600, x, 1 - x), method="online", forgetting=0.95)
    assert rmse(result.predict(x), 1 - x) < 0.01


@pytest.mark.parametrize("kind", ["sugeno", "mamdani"])
def test_a_swarm_that_searches_a_sample_reports_on_every_row(kind, short_polish, monkeypatch):
    monkeypatch.setattr("anfis_studio.learn.methods.swarm._SEARCH_ROWS", 100)
    x, y = smooth(500, inputs=2)
    x, start = (x, grid(x, y, shape="gaussmf")) if kind == "sugeno" else (10 * x, tipper())
    result = train(x, y, start=start, method="pso", epochs=12)
    error = rmse(result.predict(x), y)
    assert error == pytest.approx(result.train_rmse[result.best_epoch - 1])
    assert error < 0.95 * result.train_rmse[0]
