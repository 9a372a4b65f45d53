"""Forecasts of designs and of data."""

from dataclasses import replace
from typing import TYPE_CHECKING

from anfis_studio.core.errors import AnfisError
from anfis_studio.data.conversion import as_table
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.prepare.lag_choice import USUAL_STEPS
from anfis_studio.data.table import Table
from anfis_studio.forecasting.future import with_future
from anfis_studio.forecasting.outlook import Forecast, forecast_of
from anfis_studio.model.intervals import LEVEL
from anfis_studio.project.design import Design
from anfis_studio.project.runs import run

if TYPE_CHECKING:
    import pandas as pd


def can_forecast(design: Design | None) -> bool:
    """Whether the design was trained on a series, to predict one amount."""
    setup = design.data.setup if design and design.data else None
    return setup is not None and setup.is_series and len(setup.targets) == 1 and setup.task == "regression"


def forecast(
    source: Design | Data,
    steps: int | None = None,
    *,
    level: float = LEVEL,
    future: "Table | pd.DataFrame | None" = None,
) -> Forecast:
    """The steps past the last row, from a design with lags, or from data, on which one is trained first.

    ``level`` is the share of values that the band should hold. ``future`` gives other inputs' values.

    >>> import pandas as pd
    >>> from anfis_studio import default_setup
    >>> sales = pd.DataFrame({"sales": [5, 6, 6, 7, 9, 14, 12] * 9}, pd.date_range("2024-01-01", periods=63))
    >>> ahead = forecast(Data(sales, default_setup(sales)), steps=2)
    >>> ahead.table["date"].tolist(), ahead.predicted.round().tolist()
    (['2024-03-04', '2024-03-05'], [5.0, 6.0])
    """
    if isinstance(source, Data):
        data = source if steps is None and source.is_forecast else source.with_forecast(_or_usual(steps))
        return forecast(run(data if future is None else with_future(data, as_table(future))), level=level)
    if not can_forecast(source):
        raise AnfisError(
            f"'{source.name}' was not trained on a series to predict one amount, so it cannot forecast. "
            "Train it as a forecast, and keep it in a project (.anfis)."
        )
    design = source.settled()
    data, recipe = design.bound()
    steps = _or_usual(data.setup.steps or None if steps is None else steps)
    ahead = None if future is None else with_future(data, as_table(future)).table
    rehearsal = design.run.rehearsal if design.run else None
    found = forecast_of(design.system, recipe, data, steps, level, ahead, rehearsal)
    if rehearsal and design.edited:
        return replace(
            found, notices=(*found.notices, "It was edited since, and the errors do not show that.")
        )
    return found


def _or_usual(steps: int | None) -> int:
    return USUAL_STEPS if steps is None else steps
