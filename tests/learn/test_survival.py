"""Awkward data, with nothing but the defaults."""

import tracemalloc

import numpy as np
import pytest

from anfis_studio.core.errors import AnfisError
from anfis_studio.data.prepare.screening import mistyped
from anfis_studio.learn.catalogue import STRUCTURES
from anfis_studio.learn.start.structures import grid, preview
from anfis_studio.learn.training import train
from tests.learn.problems import percentage_error, rmse, smooth, three_inputs

X, Y = smooth()
NEW_X, NEW_Y = smooth(seed=1, noise=0)
GOOD = 0.03

COLUMNS = {
    "huge": lambda x: x * 1e6,
    "tiny": lambda x: x * 1e-6,
    "offset": lambda x: x + 1e6,
    "constant": lambda x: np.column_stack([np.full(len(x), 0.1), x, np.zeros(len(x))]),
    "repeated": lambda x: np.column_stack([x, x[:, 0]]),
    "collinear": lambda x: np.column_stack([x, x[:, 0] + 2 * x[:, 1]]),
}


def assert_sound(system):
    for variable in system.inputs + system.outputs:
        assert variable.range[0] < variable.range[1]
    assert all(term.params[0] > 0 for variable in system.inputs for term in variable.mfs)


@pytest.mark.parametrize("method", ["auto", "hybrid"])
@pytest.mark.parametrize("change", COLUMNS.values(), ids=COLUMNS)
def test_awkward_columns(change, method):
    result = train(change(X), Y, method=method, epochs=None if method == "auto" else 60)
    assert rmse(result.predict(change(NEW_X)), NEW_Y) < (GOOD if method == "auto" else 2 * GOOD)
    assert_sound(result.system)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_targets_units_do_not_matter(scale):
    assert rmse(train(X, Y * scale).predict(NEW_X) / scale, NEW_Y) < GOOD


@pytest.mark.parametrize("structure", [None, *STRUCTURES])
@pytest.mark.parametrize("value", [0.0, 7.3])
def test_constant_target(value, structure):
    result = train(X, np.full(len(X), value), structure=structure)
    assert result.predict(NEW_X) == pytest.approx(value, abs=1e-12)
    assert_sound(result.system)


@pytest.mark.parametrize("structure", [None, *STRUCTURES])
def test_constant_inputs_give_the_mean(structure):
    result = train(np.ones((30, 2)), Y[:30], structure=structure)
    assert result.predict([[1, 1]]) == pytest.approx(Y[:30].mean())
    assert_sound(result.system)


def test_noise_free_data():
    assert rmse(train(*smooth(noise=0)).predict(NEW_X), NEW_Y) < 0.002


def test_an_exact_line_is_one_exact_rule():
    system = train(X, X @ [2, -3, 0] + 5).system
    assert len(system.rules) == 1
    assert system.outputs[0].mfs[0].params == pytest.approx((2, -3, 0, 5), abs=1e-7)


@pytest.mark.parametrize("column", [0, 3], ids=["input", "target"])
def test_a_mistyped_value_is_set_aside_and_named(column):
    values = np.column_stack([X, Y])
    values[41, column] *= 1000
    values[5, 1] = np.nan
    result = train(values[:, :3], values[:, 3])
    assert result.set_aside.tolist() == [41]
    assert any("row 42" in note for note in result.notes)
    assert rmse(result.predict(NEW_X), NEW_Y) < GOOD
    assert not len(train(values[:, :3], values[:, 3], keep_outliers=True, epochs=2).set_aside)


def test_a_mistyped_value_does_not_stretch_a_grid():
    x = X.copy()
    x[3, 0] *= 1000
    assert grid(x, Y).inputs[0].range[1] < 1


def test_screening_spares_heavy_tails_and_rare_flags():
    rng = np.random.default_rng(0)
    tails = [
        draw
        for size in (30, 300, 3000)
        for _ in range(10)
        for draw in (rng.lognormal(0, 2, size), rng.standard_t(2, size))
    ]
    assert not any(len(mistyped(column)) for column in [*tails, np.zeros(50)])
    assert not len(mistyped((np.arange(500) == 7) * 1000.0))
    assert mistyped(np.r_[rng.normal(-5, 1, 99), -5000, 4000]).tolist() == [99, 100]
    assert mistyped(np.r_[[3.5, 7] * 20, 7000]).tolist() == [40]


@pytest.mark.parametrize("seed", range(6))
def test_a_long_column_is_screened_as_if_it_were_sorted(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    columns = [np.r_[rng.standard_t(2 + 5 * seed, 12_000), far] for far in (0, 20, -90, 500, -1e6)]
    columns.append(np.resize([rng.random(), 0], 12_000) + (np.arange(12_000) == 7) * 1e3)
    found = [mistyped(column).tolist() for column in columns]
    monkeypatch.setattr("anfis_studio.data.prepare.screening._GLANCE", 10**9)
    assert found == [mistyped(column).tolist() for column in columns] and found[4] == [12_000]


@pytest.mark.parametrize("rows", [2, 5, 20])
def test_few_rows_do_no_worse_than_a_line(rows):
    line = np.linalg.lstsq(np.c_[X[:rows], np.ones(rows)], Y[:rows])[0]
    bar = max(rmse(np.c_[NEW_X, np.ones(len(NEW_X))] @ line, NEW_Y), NEW_Y.std() * (rows < 20))
    assert rmse(train(X[:rows], Y[:rows]).predict(NEW_X), NEW_Y) < 1.5 * bar


def test_forty_inputs():
    new_x, new_y = smooth(seed=1, noise=0, inputs=40)
    result = train(*smooth(400, inputs=40))
    assert rmse(result.predict(new_x), new_y) < 0.1


def test_more_inputs_than_rows():
    x, y = smooth(15, inputs=60)
    assert rmse(train(x, y).predict(smooth(seed=1, inputs=60)[0]), NEW_Y) < 2 * NEW_Y.std()


def test_a_lattice_is_predicted_between_its_levels():
    x, y = three_inputs(check=True)
    assert percentage_error(train(*three_inputs()).predict(x), y) < 1.066  # Jang's figure


def test_far_and_missing_rows_leave_the_others_alone():
    system = train(X, Y).system
    outputs = system.evaluate([[1e4, 0.5, 0.5], [np.nan, 0.5, 0.5], X[0]])[:, 0]
    assert np.isfinite(outputs[0]) and np.isnan(outputs[1])
    assert outputs[2] == pytest.approx(system.evaluate(X[0]).item())


@pytest.mark.parametrize("seed", range(3))
def test_every_training_row_fires_a_rule(seed):
    x = np.random.default_rng(seed).lognormal(0, 1, (250, 3))
    system = train(x, 1.0 * (x[:, 0] > 1) + (x[:, 1] > 2), keep_outliers=True).system
    assert system.layers(x).strengths.max(axis=1).min() >= 1e-5


def test_a_huge_grid_is_refused_before_memory_is_taken():
    x, y = smooth(inputs=20)
    tracemalloc.start()
    for attempt in (lambda: grid(x, y, 3), lambda: train(x, y, method="matlab", mfs=3)):
        with pytest.raises(AnfisError, match=r"3,486,784,401 rules.*Auto"):
            attempt()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6
    assert "1,048,576" in preview("grid", x, y).refusal
    assert len(train(x, y, method="hybrid", epochs=2).system.rules) < 20
