import numpy as np
import pytest

from anfis_studio.learn.objective.algebra import carry_on
from anfis_studio.learn.objective.weighted_grams import weighted_grams


@pytest.mark.parametrize("weightings", [1, 3, 12])
@pytest.mark.parametrize("rules", [1, 4])
@pytest.mark.parametrize("filled", [0.05, 1])
def test_every_way_gives_the_plain_sums(weightings, rules, filled):
    rng = np.random.default_rng(0)
    weights = rng.random((weightings, 600)) * (rng.random((weightings, 600)) < filled)
    shares, basis = rng.dirichlet(np.full(rules, 0.1), 600).T, rng.normal(size=(5, 600))
    design = np.einsum("rn,jn->rjn", shares, basis).reshape(-1, 600)
    expected = np.einsum("wn,an,bn->wab", weights, design, design)
    found = weighted_grams(weights, shares, basis, carry_on)
    assert found == pytest.approx(expected, abs=1e-4 if weightings > 10 else 1e-6)
