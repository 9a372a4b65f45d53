"""Many precise rules by mini-batches: the gradient, and what they gain over the few that were grown."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax

import anfis_studio as anfis
from anfis_studio.learn.auto.precise import candidates
from anfis_studio.learn.auto.precise.minibatch import Batch
from tests.learn.problems import rmse


def skewed(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, 1, (rows, 5))
    z = np.log(x + 0.1)
    return x, np.sin(z + np.roll(z, 1, axis=1) / 2).sum(axis=1) + rng.normal(0, 0.1, rows)


def test_the_gradient_equals_finite_differences():
    rng, noise = np.random.default_rng(0), np.array([0.5, 2.0])
    x, y = np.vstack([rng.normal(size=(3, 20)), np.ones(20)]), rng.normal(size=(2, 20))
    start = rng.normal(0, 0.3, (2 + 2 + 2 * 4, 5))  # terms on two of three inputs, two outputs, five rules

    def half_loss(flat):
        log_widths, centres, lines = np.split(flat.reshape(start.shape), [2, 4])
        z = (x[:2, None] - centres[..., None]) / np.exp(log_widths)[..., None]
        outputs = np.einsum("kjr,jn,rn->kn", lines.reshape(2, 4, 5), x, softmax(-(z * z).sum(0) / 2, axis=0))
        return np.square(y - outputs).sum(axis=1) @ (0.5 / noise)

    downhill = Batch(x, y, 2, noise).downhill(start)
    np.testing.assert_allclose(-downhill.ravel(), approx_fprime(start.ravel(), half_loss), atol=1e-4)


@pytest.fixture(scope="module")
def trained():
    x, y = skewed(500, 0)
    return x, y, anfis.train(x, y, method="precise")


def test_they_predict_better_than_grown_rules_and_cover_every_row(trained, monkeypatch):
    (x, y, result), (new_x, new_y) = trained, skewed(2000, 2)
    monkeypatch.setattr(candidates.Candidates, "can_enlarge", False)
    grown = anfis.train(x, y, method="precise")
    assert len(grown.system.rules) < len(result.system.rules) == 32
    assert rmse(result.predict(new_x).ravel(), new_y) < 0.9 * rmse(grown.predict(new_x).ravel(), new_y)
    assert result.train_rmse[-1] == pytest.approx(rmse(result.predict(x).ravel(), y))
    assert result.system.layers(x).strengths.max(axis=1).min() > 1e-5


def test_the_limits_on_rules_and_terms_hold(trained):
    x, y, _ = trained
    system = anfis.train(x[:300], y[:300], method="precise", max_rules=20, max_terms=14).system
    assert len(system.rules) <= 20 and max(len(each.mfs) for each in system.inputs) <= 14
