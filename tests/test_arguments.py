"""Arguments of the wrong type get one message that names them."""

import inspect
import pickle
import re

import numpy as np
import pytest

import anfis_studio as anfis
from anfis_studio.core.arguments import _faults, _hints

TIPPING = anfis.example("tipping").design()


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: anfis.to_type2("m.fis"), "to_type2: 'system' must be System, not 'm.fis'."),
        (lambda: anfis.problems(TIPPING), "must be System, not Design."),
        (lambda: anfis.load(None), "'path' must be str | PathLike[str], not None."),
        (lambda: anfis.sample(TIPPING.system, "9"), "'count' must be int, not '9'."),
        (lambda: anfis.sample("m.fis", 90), "must be Predictor, not 'm.fis'."),
        (lambda: anfis.Variable("v", 10), "Variable: 'range' must be tuple[float, float], not 10."),
        (lambda: anfis.Variable("v", [np.int64(0), 1], 3), "'mfs' must be"),
        (lambda: anfis.Lag("y", 2), "'delays' must be tuple[int, ...], not 2."),
        (lambda: anfis.explain(anfis.Model("m.fis")), "Model: 'system' must be System, not 'm.fis'."),
        (lambda: anfis.Loop().scenario(1), "Loop.scenario: 'name' must be str"),
    ],
)
def test_the_argument_is_named(slip, message):
    with pytest.raises(anfis.AnfisError, match=re.escape(message)):
        slip()


def test_other_failures_are_left_as_they_are():
    with pytest.raises(TypeError, match="has no len"):
        anfis.tune(TIPPING.system, len, epochs=1)
    with pytest.raises(TypeError, match="missing"):
        anfis.load()


def test_every_public_annotation_can_be_checked_and_sound_values_are_not_blamed():
    for public in (getattr(anfis, name) for name in anfis.__all__):
        assert pickle.loads(pickle.dumps(public)) is public
        if inspect.isfunction(public) or hasattr(public, "__dataclass_fields__"):
            assert list(_faults(public, dict.fromkeys(_hints(public), object())))
    for name in ("iris", "controller"):
        project = anfis.example(name)
        for value in (project, *project.designs):
            assert not list(_faults(type(value), vars(value)))
