"""What each plot shows, as plain values. The window draws them on screen and on paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from anfis_studio.data.building import table_of
from anfis_studio.data.dataset import CHECKING, TEST, TRAINING
from anfis_studio.data.overview import histogram
from anfis_studio.data.recipe import label_codes
from anfis_studio.data.table import Column, Table
from anfis_studio.fis.arrays import Floats, Indices
from anfis_studio.fis.sampling import Surface
from anfis_studio.fis.shapes import SHAPES
from anfis_studio.fis.system import MembershipFunction, Variable
from anfis_studio.fis.term_edits import extent
from anfis_studio.project.assessment import MAX_DRAWN, Assessment
from anfis_studio.project.design import Design
from anfis_studio.project.metrics import confusion

GUIDE = -1  # the colour of reference lines; any other number picks from the palette
SET_COLOURS = {TRAINING: 0, CHECKING: 1, TEST: 2}


@dataclass(frozen=True, eq=False)
class Series:
    """One set of marks. One with no name stays out of the legend."""

    name: str
    x: Floats
    y: Floats
    style: Literal["line", "dashed", "points", "bars", "marker"] = "line"
    colour: int = 0
    drawn: Indices | None = None  # the entries to plot, where there are too many for all

    def shown(self) -> tuple[Floats, Floats]:
        """The entries to plot."""
        return (self.x, self.y) if self.drawn is None else (self.x[self.drawn], self.y[self.drawn])


@dataclass(frozen=True, eq=False)
class Chart:
    """A plot on two axes."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...] = ()
    log_y: bool = False
    x_covers: tuple[float, ...] = ()  # values that the axis shows even if no mark is there

    def numbers(self) -> Table:
        """Every value behind the plot, one row per point."""
        series = self.series or (Series("", np.empty(0), np.empty(0)),)
        names = np.repeat(
            np.array([s.name or "guide" for s in series], dtype=object), [len(s.x) for s in series]
        )
        x, y = np.concatenate([s.x for s in series]), np.concatenate([s.y for s in series])
        return table_of(self.title, ("series", self.x_label, self.y_label), (names, x, y))


@dataclass(frozen=True, eq=False)
class Confusion:
    """A confusion matrix: actual classes down, predicted across."""

    title: str
    classes: tuple[str, ...]
    counts: Indices

    def numbers(self) -> Table:
        """The counts."""
        names = ("actual", *(f"predicted {label}" for label in self.classes))
        return table_of(self.title, names, (self.classes, *self.counts.T))


def thinned(count: int, most: int = MAX_DRAWN) -> Indices:
    """At most ``most`` evenly spread positions."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def plottable(column: Column, rows: Indices) -> Floats:
    """Some rows of a column as numbers; text and dates go by their alphabetical rank, from 1."""
    if column.kind == "number":
        return column.values[rows]
    codes = label_codes(Column(column.name, column.kind, column.values[rows]))[1]
    return np.where(codes < 0, np.nan, codes + 1.0)


def against_target(table: Table, name: str, target: str | None) -> Chart:
    """A column against the target, or the target itself in row order."""
    rows, column = thinned(len(table)), table.column(name)

    def label(of: Column) -> str:
        return of.name if of.kind == "number" else f"{of.name} (labels in order)"

    if target is None or target == name:
        return Chart(
            f"{name} by row",
            "row",
            label(column),
            (Series("", rows.astype(float) + 1, plottable(column, rows), "points"),),
        )
    points = Series("", plottable(column, rows), plottable(table.column(target), rows), "points")
    return Chart(f"{target} against {name}", label(column), label(table.column(target)), (points,))


def outline(term: MembershipFunction, span: tuple[float, float], count: int = 201) -> tuple[Floats, Floats]:
    """Points along a term's curve, placed so that its corners and a narrow peak are drawn true."""
    marks = np.clip([x for x, _ in SHAPES[term.shape].handles(term.params)], *span)
    width, hair = np.ptp(marks), 1e-7 * (span[1] - span[0])
    close = np.linspace(marks.min() - width, marks.max() + width, count // 5)
    x = np.unique(
        np.clip(np.concatenate([np.linspace(*span, count), close, marks, marks - hair, marks + hair]), *span)
    )
    return x, term.value(x)


def terms_chart(variable: Variable, before: Variable | None = None) -> Chart:
    """A variable's membership functions, over their dashed selves from before training if given."""
    span = extent(variable)
    series = [
        Series("" if index else "before training", *outline(term, span), "dashed", GUIDE)
        for index, term in enumerate(before.mfs if before else ())
    ]
    series += [
        Series(term.name, *outline(term, span), colour=index) for index, term in enumerate(variable.mfs)
    ]
    return Chart(f"Membership functions of {variable.name}", variable.name, "membership", tuple(series))


def before_training(design: Design, name: str) -> Variable | None:
    """That variable as the design's run found it."""
    start = design.run.start if design.run else None
    return next((v for v in start.inputs + start.outputs if v.name == name), None) if start else None


def _errors(name: str, errors: Sequence[float], colour: int) -> Series:
    values = np.maximum(np.array(errors, dtype=float), 1e-16)  # an exact fit still has a place on a log axis
    return Series(
        name,
        np.arange(1.0, len(values) + 1),
        values,
        "marker" if len(values) == 1 else "line",
        colour,
        thinned(len(values), 600),
    )


def loss_chart(train: Sequence[float], check: Sequence[float], best_epoch: int = 0) -> Chart:
    """The error per epoch, with the epoch that was kept marked."""
    series = [
        _errors(name, errors, SET_COLOURS[name])
        for name, errors in ((TRAINING, train), (CHECKING, check))
        if errors
    ]
    if 0 < best_epoch <= len(train):
        kept = slice(best_epoch - 1, best_epoch)
        series.append(Series("kept", series[0].x[kept], series[0].y[kept], "marker", 2))
    return Chart("Error per epoch", "epoch", "RMSE", tuple(series), log_y=True, x_covers=(0, 5))


def overlaid_losses(designs: Sequence[Design]) -> Chart:
    """Each run's checking error, or its training error where it had no checking data."""
    series = [
        _errors(design.name + " (training)" * (not run.check_rmse), run.check_rmse or run.train_rmse, index)
        for index, design in enumerate(designs)
        if (run := design.run)
    ]
    return Chart("Checking error of each run", "epoch", "RMSE", tuple(series), log_y=True, x_covers=(0, 5))


def _per_set(assessment: Assessment, output: int) -> Iterator[tuple[Series, Floats, Floats]]:
    for name, fit in assessment.fits.items():
        actual, predicted = fit.samples.y[:, output], fit.predicted[:, output]
        yield Series(name, actual, predicted, "points", SET_COLOURS[name], fit.drawn), actual, predicted


def _span(arrays: Sequence[Floats]) -> Floats:
    return np.array([min(values.min() for values in arrays), max(values.max() for values in arrays)])


def fit_chart(assessment: Assessment, output: int = 0) -> Chart:
    """Predicted against actual."""
    name, series = (
        assessment.dataset.recipe.output_names[output],
        [s for s, _, _ in _per_set(assessment, output)],
    )
    ends = _span([s.x for s in series])
    diagonal = Series("", ends, ends, "dashed", GUIDE)
    return Chart("Predicted against actual", f"actual {name}", f"predicted {name}", (*series, diagonal))


def residual_chart(assessment: Assessment, output: int = 0) -> Chart:
    """The error against the prediction."""
    series = [
        replace(s, x=predicted, y=actual - predicted) for s, actual, predicted in _per_set(assessment, output)
    ]
    zero = Series("", _span([s.x for s in series]), np.zeros(2), "dashed", GUIDE)
    name = assessment.dataset.recipe.output_names[output]
    return Chart("Residuals", f"predicted {name}", "actual - predicted", (*series, zero))


def error_histogram(assessment: Assessment, output: int = 0) -> Chart:
    """How the errors are spread, as a share of each set."""
    errors = [(s, actual - predicted) for s, actual, predicted in _per_set(assessment, output)]
    low, high = _span([values for _, values in errors])
    bars = []
    for series, values in errors:
        centres, counts = histogram(values, (low, high), 31)
        bars.append(Series(series.name, centres, 100 * counts / len(values), "bars", series.colour))
    return Chart("Error histogram", "actual - predicted", "% of rows", tuple(bars))


def row_chart(assessment: Assessment, output: int = 0) -> Chart:
    """Actual and predicted values in row order, with the free run where there is one."""
    main, offsets, end = assessment.dataset.training.table, {}, 0
    for fit in assessment.fits.values():  # a set from a file of its own follows the rows before it
        offsets[fit] = 0 if fit.samples.table is main else end
        end = max(end, offsets[fit] + len(fit.samples.table))
    rows = {fit: fit.samples.rows.astype(float) + offset + 1 for fit, offset in offsets.items()}
    x = np.concatenate([at[fit.drawn] for fit, at in rows.items()])
    actual = np.concatenate([fit.samples.y[fit.drawn, output] for fit in rows])
    series = [Series("actual", np.sort(x), actual[x.argsort()], "line", GUIDE)]
    for name, fit in assessment.fits.items():
        series.append(
            Series(name, rows[fit], fit.predicted[:, output], "points", SET_COLOURS[name], fit.drawn)
        )
    for fit, at in rows.items():
        if fit.free_run is not None:
            label = "" if any(s.name == "free run" for s in series) else "free run"
            series.append(Series(label, at[: len(fit.free_run)], fit.free_run[:, output], "line", 3))
    return Chart(
        "Actual and predicted by row", "row", assessment.dataset.recipe.output_names[output], tuple(series)
    )


def confusions(assessment: Assessment) -> list[Confusion]:
    """A confusion matrix per set."""
    classes = assessment.dataset.recipe.classes
    return [
        Confusion(f"Confusion matrix, {name}", classes, confusion(fit.samples.y, fit.predicted))
        for name, fit in assessment.fits.items()
    ]


def result_charts(assessment: Assessment, output: int = 0) -> list[Chart | Confusion]:
    """The plots that judge one output."""
    if assessment.dataset.recipe.classes:
        return [*confusions(assessment), row_chart(assessment, output)]
    return [chart(assessment, output) for chart in (fit_chart, residual_chart, error_histogram, row_chart)]


def curve_chart(surface: Surface, points: Floats) -> Chart:
    """An output over one input, with rows of (input, target) on top."""
    x, silent = surface.axes[0], surface.no_rule
    series = [Series("data", points[:, 0], points[:, 1], "points", 5)] * bool(len(points))
    series.append(Series(surface.names[1], x, np.where(silent, np.nan, surface.values)))
    series += [Series("no rule fired", x[silent], surface.values[silent], "points", GUIDE)] * bool(
        silent.any()
    )
    return Chart(
        f"{surface.names[1]} over {surface.names[0]}", surface.names[0], surface.names[1], tuple(series)
    )
