"""The Gaussian process against scikit-learn's, and what Auto's systems gain by following it."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

import anfis_studio as anfis
from anfis_studio.learn.auto import gaussian_process
from anfis_studio.learn.auto.gaussian_process import GaussianProcess
from anfis_studio.learn.auto.readable import learner
from anfis_studio.learn.auto.teacher import Teacher
from anfis_studio.learn.objective.algebra import carry_on
from tests.learn.problems import rmse, rows_of


def process_of(x, y):
    return GaussianProcess(rows_of(x, y), np.random.default_rng(0), carry_on)


def test_predictions_and_leave_one_out_errors_equal_scikit_learns(monkeypatch):
    rng, relevances, noise = np.random.default_rng(0), np.array([0.7, 0.2]), 0.05
    x, y = rng.random((30, 2)), rng.normal(size=(30, 2))
    monkeypatch.setattr(gaussian_process, "_hyperparameters", lambda *_: (relevances, 0.25, noise))
    rough, smooth = (Matern((2 * nu) ** 0.5 * x.std(axis=0) / relevances, nu=nu) for nu in (1.5, 2.5))
    kernel = 0.75 * rough + 0.25 * smooth + ConstantKernel(1)
    peer, process = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None), process_of(x, y)
    between = (x[1:] + x[:-1]) / 2
    np.testing.assert_allclose(process.outputs(between.T).T, peer.fit(x, y).predict(between), atol=1e-7)
    left_out = [
        peer.fit(np.delete(x, at, 0), np.delete(y, at, 0)).predict(x[at, None])[0] for at in range(30)
    ]
    np.testing.assert_allclose(process.misses.T, y - left_out, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_it_comes_near_the_noise_despite_a_long_tail_and_useless_inputs(seed):
    rng = np.random.default_rng(seed)
    x = np.c_[rng.lognormal(0, 1.2, 700), rng.random((700, 4)), np.ones(700)]
    y = np.log(x[:, 0] + 0.2) * x[:, 1] + rng.normal(0, 0.1, 700)
    process = process_of(x[:200], y[:200])
    error = rmse(process.outputs(np.clip(x[200:], x[:200].min(axis=0), x[:200].max(axis=0)).T)[0], y[200:])
    assert error < 0.125 and rmse(process.misses[0], 0) == pytest.approx(error, rel=0.25)


@pytest.mark.parametrize("seed", range(3))
def test_effects_that_multiply_are_taught_on_a_log_scale(seed):
    rng = np.random.default_rng(seed)
    x = rng.random((400, 4))
    truth = np.exp(x @ [2.5, 1.5, 1, -1])
    y = (truth * rng.lognormal(0, 0.03, 400))[:60] / truth.std()
    teacher, new = Teacher(rows_of(x[:60], y), rng, carry_on), x[60:].clip(x[:60].min(0), x[:60].max(0))
    labels = teacher.labels(np.vstack([new.T, np.ones(340)]), np.zeros((1, 340)), np.array([1e9]))
    plain, truth = process_of(x[:60], y).outputs(new.T), truth[60:] / truth.std()
    assert rmse(labels[0], truth) < 0.9 * rmse(plain[0], truth)


def test_synthetic_rows_stay_in_range_and_the_better_model_labels_them():
    rng = np.random.default_rng(1)
    x = np.c_[rng.integers(3, size=80), rng.random(80)]
    teacher = Teacher(rows_of(x, x.sum(axis=1) + rng.normal(0, 0.1, 80)), rng, carry_on)
    np.testing.assert_array_equal(teacher.x[:-1].T.clip(x.min(axis=0), x.max(axis=0)), teacher.x[:-1].T)
    assert set(teacher.x_on_levels()[0]) == {0, 1, 2} != set(teacher.x[0])
    others = np.full((1, teacher.x.shape[1]), 9.0)
    assert rmse(teacher.labels(teacher.x, others, np.array([1.0]))[0], teacher.x[:-1].sum(axis=0)) < 0.05
    assert teacher.labels(teacher.x, others, np.array([1e-4])) == pytest.approx(others, abs=1e-4)


def test_readable_rules_on_few_rows_predict_better_for_following_it(monkeypatch):
    tables = [make_friedman1(1130, 6, noise=1, random_state=seed) for seed in range(3)]

    def error():
        results = [anfis.train(x[:130], y[:130], method="readable") for x, y in tables]
        return np.mean(
            [rmse(r.predict(x[130:]).ravel(), y[130:]) for r, (x, y) in zip(results, tables, strict=True)]
        )

    taught = error()
    monkeypatch.setattr(learner, "can_distil", lambda _: False)
    assert taught < 0.95 * error()


def test_many_readable_rules_on_clean_rows_predict_better_for_following_it(monkeypatch):
    rng = np.random.default_rng(1)
    x = rng.uniform(1, 3, (3, 1400, 4))
    y = np.prod(x ** [2, 1, -1, 0.5], axis=2) + rng.normal(0, 0.04, (3, 1400))

    def error():
        errors = []
        for inputs, target in zip(x, y, strict=True):
            result = anfis.train(inputs[:400], target[:400], method="readable")
            errors.append(rmse(result.predict(inputs[400:]).ravel(), target[400:]))
        return np.mean(errors)

    taught = error()
    monkeypatch.setattr(learner, "_LITTLE_NOISE", 0)
    assert taught < 0.95 * error()
