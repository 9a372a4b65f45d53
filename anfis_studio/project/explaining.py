"""Explaining a design: over its training rows, a table, or else its input ranges."""

from contextlib import suppress
from typing import TYPE_CHECKING

from anfis_studio.analysis.explain.effects import Advance
from anfis_studio.analysis.explain.explanation import Explanation, explanation_of
from anfis_studio.analysis.explain.subject import Subject, over_ranges, over_rows, over_table
from anfis_studio.core.errors import AnfisError
from anfis_studio.data.conversion import as_table
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.table import Table
from anfis_studio.fis.system import System
from anfis_studio.model.answers import in_table_units
from anfis_studio.model.model import Model
from anfis_studio.project.design import Design

if TYPE_CHECKING:
    import pandas as pd


def subject_of(design: Design, fallback: Data | None = None) -> Subject:
    """The design over its own training rows; or else those of ``fallback``, if that fits it."""
    model = design.model
    with suppress(AnfisError):  # there is no data, or it lacks one of the system's variables
        dataset = design.dataset(fallback)
        rows, model = dataset.training, Model(model.system, dataset.recipe)
        targets = None if design.data is None else in_table_units(dataset.recipe.outputs, rows.y)
        return over_rows(model, rows, f"the {len(rows):,} training rows", targets)
    return over_ranges(model)


def explain(
    work: Design | Model | System, table: "Table | pd.DataFrame | None" = None, *, progress: Advance = float
) -> Explanation:
    """Which inputs matter, what each does, and which interact; ``.row(values)`` explains one answer.

    It is worked out over ``table``; without one, over a design's training rows or else over random rows.

    >>> from anfis_studio import example
    >>> list(explain(example("tipping").system).importance)
    ['service', 'food']
    """
    if isinstance(work, Design) and table is None:
        return explanation_of(subject_of(work), progress)
    model = work.model if isinstance(work, Design) else work if isinstance(work, Model) else Model(work)
    return explanation_of(
        over_ranges(model) if table is None else over_table(model, as_table(table)), progress
    )
