import numpy as np
import pytest

import anfis_studio as anfis
from anfis_studio.analysis import importance
from anfis_studio.fis.system import MembershipFunction, Variable


def test_importance_finds_the_leaders_when_few_rows_can_be_afforded(monkeypatch):
    monkeypatch.setattr(importance, "_WORK", 2_000_000)  # 12 rows for each of 120 inputs
    slopes, term = np.full(120, 0.001), MembershipFunction("any", "gaussmf", (9.0, 0.0))
    slopes[[119, 7, 60]] = 6, 3, 1
    system = anfis.System(
        name="sum",
        kind="sugeno",
        inputs=tuple(Variable(f"x{at}", (0, 1), (term,)) for at in range(120)),
        outputs=(Variable("y", (0, 10), (MembershipFunction("line", "linear", (*slopes, 0)),)),),
        rules=(anfis.Rule((1,) * 120, (1,)),),
    )
    x = np.random.default_rng(0).random((500, 120))
    assert anfis.importance(system, x, x @ slopes) == pytest.approx(slopes / slopes.sum(), abs=0.07)
