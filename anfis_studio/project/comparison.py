"""Designs side by side."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from anfis_studio.analysis.metrics import figure
from anfis_studio.analysis.plots.charts import Chart
from anfis_studio.analysis.plots.fit_charts import error_series, records_best_so_far, step_name
from anfis_studio.core.text import number
from anfis_studio.fis.system import Variable
from anfis_studio.fis.tree import rule_count
from anfis_studio.fis.words.wording import term_count
from anfis_studio.project.design import Design

_MOST_CURVES = 12  # more cannot be told apart, and are slow to draw


def _rows_used(design: Design) -> object:
    data = design.data
    return data and (
        data.tables[0],
        data.check_table,
        data.test_table,
        data.setup.split,
        (decision := data.settled()) and replace(decision, reason=""),
        data.setup.targets,
        data.setup.horizon,
    )


def comparison(
    designs: Sequence[Design], scores: Sequence[Mapping[str, float]]
) -> tuple[list[list[str]], str]:
    """A row of text per design, the heading first; and a remark if their figures are not alike."""
    measures = list(dict.fromkeys(name for each in scores for name in each))
    rows = [
        ["Design", "Method", "Rules", "Terms", *(name[0].upper() + name[1:] for name in measures), "Seconds"]
    ]
    for design, known in zip(designs, scores, strict=True):
        system, run = design.system, design.run
        method = run.method if run else "simplified" if design.data else "not trained here"
        figures = [figure(known.get(name, float("nan"))) for name in measures]
        seconds = f"{run.seconds:.2f}" if run else "–"
        rows.append(
            [
                design.name,
                f"{method}, edited" if design.edited else method,
                f"{rule_count(system):,}",
                f"{term_count(system):,}",
                *figures,
                seconds,
            ]
        )
    remark = "These designs differ in their data, target or split; each is measured on its own."
    unlike = len({_rows_used(design) for design in designs if design.data}) > 1
    return rows, remark if unlike else ""


def score_text(scores: Mapping[str, float], name: str, written: Callable[[float], str]) -> str:
    """One of a design's scores, for reading."""
    exact = (key.replace("R²", "RMSE") for key, value in scores.items() if "R²" in key and value == 1)
    if "RMSE" in name and any(scores[name] <= 100 * scores.get(key, 0) for key in exact):
        return "≈ 0"  # only rounding, as for a system on its own samples
    return f"{scores[name]:.1%}" if "accuracy" in name else written(scores[name])


def headline(scores: Mapping[str, float] | None) -> str:
    """The one figure to list a design by: its checking error or accuracy, or else that of training."""
    for name in ("checking accuracy", "checking RMSE", "training accuracy", "training RMSE"):
        if scores and name in scores:
            return score_text(scores, name, partial(number, digits=3))
    return ""


def listed_name(design: Design) -> str:
    """Its name. One that is still called Auto adds which kind of system Auto chose."""
    chose = design.run.method if design.run and re.fullmatch(r"Auto( \d+)?", design.name) else ""
    return f"{design.name}, {chose}" if chose in ("readable", "precise") else design.name


def before_training(design: Design, name: str) -> Variable | None:
    """That variable as the design's run found it."""
    start = design.run.start if design.run else None
    return next((v for v in start.inputs + start.outputs if v.name == name), None) if start else None


def overlaid_losses(designs: Sequence[Design]) -> Chart:
    """Each run's checking error, or its training error where it had no checking data."""
    series, steps = [], set()
    for index, design in enumerate(designs):
        if run := design.run:
            remarks = [] if run.check_rmse else ["training"]
            remarks += ["system kept"] if records_best_so_far(run.method) else []
            name = f"{design.name} ({', '.join(remarks)})" if remarks else design.name
            series.append(error_series(name, run.check_rmse or run.train_rmse, index))
            steps.add(step_name(run.method))
    x_label = " or ".join(sorted(steps)) or "epoch"
    runs = "each run" if len(series) <= _MOST_CURVES else f"the latest {_MOST_CURVES} runs"
    return Chart(
        f"Checking error of {runs}",
        x_label,
        "checking RMSE" if any(each.run and each.run.check_rmse for each in designs) else "RMSE",
        tuple(series[-_MOST_CURVES:]),
        log_y=True,
        x_covers=(0, 5),
    )
