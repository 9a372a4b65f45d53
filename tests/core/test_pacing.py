"""Long loops of short calls pause, or the window's thread would never get the interpreter."""

from contextvars import copy_context

import pytest

import anfis_studio as anfis
from anfis_studio.analysis.rules.reading import RuleBook
from anfis_studio.analysis.rules.table import rule_tables
from anfis_studio.analysis.simulation import free_run
from anfis_studio.core.pacing import between_pieces
from tests import tables


@pytest.fixture(scope="module")
def design():
    setup = anfis.Setup((), ("co2",), lags=(anfis.Lag("gas", (2,)), anfis.Lag("co2", (1,))))
    options = {"mfs": "7", "consequents": "constant", "epochs": 1}
    return anfis.run(anfis.Data(tables.furnace(), setup), anfis.Settings("grid", "hybrid", options=options))


def pauses_in(work):
    pauses, context = [], copy_context()
    context.run(between_pieces.set, lambda: pauses.append(None))
    context.run(work)
    return len(pauses)


def test_a_free_run_pauses_every_few_steps(design):
    dataset = design.dataset()
    rows = dataset.training
    assert pauses_in(lambda: free_run(design.system, dataset.recipe, rows)) >= len(rows.x) // 25


def test_wording_many_rules_pauses_every_few(design):
    book = RuleBook(design.model)
    assert len(book) == 49
    assert pauses_in(lambda: list(book)) >= 2
    assert pauses_in(lambda: rule_tables(book)) >= 4
