"""The ``forecast`` command."""

import sys
from argparse import Namespace

from anfis_studio.cli.console import print_json, progress_bar, tell
from anfis_studio.cli.tables import given, prepared, read, refuse_overwriting
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.names import as_spelled
from anfis_studio.core.text import aligned
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.prepare.dataset import Dataset
from anfis_studio.data.prepare.lag_choice import USUAL_STEPS
from anfis_studio.data.table import Table
from anfis_studio.data.writing import table_text, write_table
from anfis_studio.forecasting.charts import plan_line
from anfis_studio.forecasting.future import with_future
from anfis_studio.forecasting.judging import MODEL
from anfis_studio.forecasting.outlook import Forecast
from anfis_studio.project import forecasts
from anfis_studio.project.design import Design
from anfis_studio.project.file.storage import load_project
from anfis_studio.project.opening import is_project
from anfis_studio.project.runs import run
from anfis_studio.project.settings import Settings

_RETRAINING = (
    *("inputs", "lags", "column", "log", "horizon", "task", "increasing", "decreasing", "bounds"),
    *("check", "test", "split", "group", "check_file", "check_sheet", "test_file", "test_sheet", "seed"),
)


def _saved(arguments: Namespace) -> Design | None:
    """The project's design, unless the arguments ask for another model."""
    if not is_project(arguments.table):
        if arguments.design:
            raise AnfisError(f"{arguments.table} is not a project, so it has no named designs.")
        return None
    project = load_project(arguments.table)
    if not project.designs or given(arguments, *_RETRAINING) or arguments.keep_outliers:
        return None
    design = project.design(arguments.design)
    same = design.data is not None and all(
        as_spelled(name, design.data.table.names) in design.data.setup.targets
        for name in arguments.target or ()
    )
    return design if same and (arguments.design or forecasts.can_forecast(design)) else None


def rows_line(checked: Dataset, final: Dataset) -> str:
    """The sets' sizes. A forecast then learns from every row, perhaps with other lags."""
    return f"Rows{' in the check' * (checked.sizes != final.sizes)}: {checked.sizes}"


def _trained(arguments: Namespace, future: Table | None) -> Design:
    data = prepared(arguments)
    told = data.table.notices
    data = data if data.is_forecast else data.with_forecast(USUAL_STEPS)
    data = data if future is None else with_future(data, future)
    final = data.final.planned
    tell(*(notice for notice in final.table.notices if notice not in told), plan_line(final))
    tell(*final.dataset.notices, rows_line(data.dataset, final.dataset))
    with progress_bar("Training") as advance:
        design = run(data, Settings(seed=arguments.seed or 0), progress=lambda p: advance(p.fraction))
    tell(*design.notes)
    return design


def _as_json(design: Design, ahead: Forecast) -> dict[str, object]:
    backtest = ahead.backtest
    return {
        "inputs": design.system.input_names,
        "rules": len(design.system.rules),
        "forecast": {column.name: column.values.tolist() for column in ahead.table.columns},
        "rmse": backtest and backtest.rmse,
        "rmse_by_step": backtest and {name: backtest.by_step(name).tolist() for name in backtest.errors},
        "coverage": backtest and backtest.coverage,
        "notices": ahead.remarks,
    }


def _judgement(ahead: Forecast) -> list[str]:
    return [*([aligned(ahead.backtest.table())] if ahead.backtest else []), *ahead.remarks]


def judge(data: Data, settings: Settings, start: Design | None, as_json: bool) -> None:
    """For ``crossval`` and ``compare``: a forecast's errors by rolling origin, beside simple forecasts'."""
    tell("A forecast is judged by rolling origin, in place of folds.")
    design = run(data, settings, start)
    ahead = forecasts.forecast(design)
    if (backtest := ahead.backtest) is None:
        raise AnfisError("No rows are held out to judge the forecast by. Give --check a share above 0.")
    if not as_json:
        print(*_judgement(ahead), sep="\n")
        return
    models = [
        {"name": name, "is_design": name == MODEL, "rmse": rmse} for name, rmse in backtest.rmse.items()
    ]
    target, means = ahead.target.column, [{"RMSE": backtest.rmse[MODEL]}]
    compared = {"target": target, "measure": "RMSE", "verdict": backtest.verdict(), "models": models}
    validated = {"targets": [target], "split": "order", "mean": means, "folds": [means]}
    print_json(_as_json(design, ahead) | compared | validated)


def forecast(arguments: Namespace) -> None:
    """Write a row for each step past the last row."""
    refuse_overwriting(arguments.output, arguments.table, arguments.future)
    future = read(arguments.future, arguments) if arguments.future else None
    if (design := _saved(arguments)) is None:
        design, future = _trained(arguments, future), None
    ahead = forecasts.forecast(design, arguments.steps, level=arguments.interval, future=future)
    tell(*_judgement(ahead))
    if arguments.output:
        write_table(ahead.table, arguments.output)
        tell(f"Wrote {arguments.output}")
    if arguments.json:
        print_json(_as_json(design, ahead))
    elif not arguments.output:
        sys.stdout.write(table_text(ahead.table).replace("\r\n", "\n"))
