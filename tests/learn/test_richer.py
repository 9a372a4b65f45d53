"""Training and the analyses either honour hedges, brackets and formulas, or refuse them by name."""

import numpy as np
import pytest

import anfis_studio as anfis
from anfis_studio.analysis.trace import Trace
from anfis_studio.learn.catalogue import METHODS
from anfis_studio.learn.refit import refit
from anfis_studio.project.design import Design
from anfis_studio.project.file.storage import load_project, project_of, save_project
from tests.formats.test_richer import told_apart
from tests.rich_systems import EXTRAS, rich_system, rows

X = rows()
Y = rich_system(0, extras=()).evaluate(X) + 1


@pytest.mark.parametrize(("method", "extra"), [(m, EXTRAS[n % 7]) for n, m in enumerate(METHODS)])
def test_no_method_drops_them(method, extra):
    def first_error(system):
        result = anfis.train(X, Y, start=system, method=method, epochs=1)
        assert (result.system.rules, result.system.extras) == (system.rules, system.extras)
        assert result.train_rmse[0] == pytest.approx(np.sqrt(np.mean((system.evaluate(X) - Y) ** 2)))
        return result.train_rmse[0]

    assert told_apart(extra, first_error)


@pytest.mark.parametrize("extra", EXTRAS)
def test_no_analysis_drops_them(extra):
    for change in (refit, anfis.simplify):
        assert told_apart(extra, lambda system, change=change: change(system, X, Y) and None)
    if extra in ("hedges", "brackets"):
        own = rich_system(0, extras=(extra,))
        assert anfis.learn_rules(own, X, Y).system.rules[: len(own.rules)] == own.rules
    else:
        assert told_apart(extra, lambda system: anfis.learn_rules(system, X, Y) and None)
    assert told_apart(extra, lambda system: Trace.of(anfis.Model(system), (4, 6, 5)).answer)
    assert extra == "norms" or told_apart(extra, lambda system: str(anfis.read_rules(system)))


def test_tuning_moves_only_the_built_in_terms():
    system = rich_system(0)
    result = anfis.train(X, system.evaluate(X) + 0.7, start=system, epochs=4)
    assert result.train_rmse[-1] < 0.7 * result.train_rmse[0]
    assert result.system.inputs[0].mfs[1:] == system.inputs[0].mfs[1:]
    assert result.system.outputs[0].mfs[2] == system.outputs[0].mfs[2]


def test_a_project_keeps_them(tmp_path):
    save_project(project_of(Design("rich", rich_system(1))), tmp_path / "p.anfis")
    assert load_project(tmp_path / "p.anfis").design().system == rich_system(1)
