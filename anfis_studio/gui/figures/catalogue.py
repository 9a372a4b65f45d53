"""Every figure by name, for the ``plot`` command. A new one needs a line in ``FIGURES``.

The painters are named, not imported, so that listing figures or saving their numbers needs no Qt.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import numpy as np

from anfis_studio.analysis.assessment import Assessment
from anfis_studio.analysis.explain import charts as explaining
from anfis_studio.analysis.plots import charts, class_charts, fit_charts
from anfis_studio.analysis.plots.charts import Chart, Confusion
from anfis_studio.analysis.rules.matrix import matrix_table
from anfis_studio.analysis.rules.reading import RuleBook
from anfis_studio.analysis.rules.table import rule_tables
from anfis_studio.analysis.sampling import SURFACE_POINTS, inputs_in_use, rows_over, surface
from anfis_studio.analysis.seek.solution import solve
from anfis_studio.analysis.trace import Trace
from anfis_studio.control import charts as control
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import first_few
from anfis_studio.data.conversion import table_of
from anfis_studio.data.table import Table
from anfis_studio.fis.slots import curved_slots
from anfis_studio.fis.tree import Tree
from anfis_studio.forecasting import charts as forecasting
from anfis_studio.gui.figures.source import Source
from anfis_studio.project.comparison import overlaid_losses
from anfis_studio.project.explaining import subject_of
from anfis_studio.project.forecasts import can_forecast, forecast

if TYPE_CHECKING:
    from anfis_studio.gui.figures.figure import Figure


@dataclass(frozen=True)
class Drawing:
    """A figure before it is painted."""

    numbers: Callable[[], Table]
    painter: str  # as module:name in this package
    arguments: tuple[object, ...]

    def figure(self) -> "Figure":
        """This loads Qt."""
        figure: Figure = resolve_name(f"{__package__}.{self.painter}")(*self.arguments)
        return figure


Drawable = Drawing | Chart | Confusion


@dataclass(frozen=True)
class Kind:
    """What a figure shows, whether a design has it, and how it is made."""

    about: str
    exists: Callable[[Source], object]
    make: Callable[[Source], Drawable]


def _has_rules(source: Source) -> bool:
    return not isinstance(source.system, Tree) and bool(source.system.rules)


def _predicts(source: Source) -> bool:
    return isinstance(source.system, Tree) or _has_rules(source)


def _has_matrix(source: Source) -> bool:
    inputs = source.system.inputs
    return _has_rules(source) and len(inputs) == 2 and all(variable.mfs for variable in inputs)


def _has_two_inputs(source: Source) -> bool:
    return _predicts(source) and len(source.system.inputs) > 1


def _has_pairs(source: Source) -> bool:
    return _has_two_inputs(source) and any(size.any() for size in source.explanation.interactions.values())


def _has_loop(source: Source) -> bool:
    return _predicts(source) and source.design.loop is not None


def _judging(about: str, make: Callable[[Assessment, Source], Drawable], *, classes: bool) -> Kind:
    def made(source: Source) -> Drawable:
        assert source.assessment is not None
        return make(source.assessment, source)

    return Kind(about, lambda s: s.assessment and bool(s.assessment.dataset.recipe.classes) == classes, made)


def _of_fit(about: str, chart: Callable[[Assessment, int], Chart]) -> Kind:
    return _judging(about, lambda found, source: chart(found, *source.pick(found.answers)), classes=False)


def _confusion(found: Assessment, source: Source) -> Confusion:
    sets = list(found.fits)
    return fit_charts.confusions(found)[source.pick(sets, usual=sets.index(found.judged))[0]]


def _inputs(source: Source, count: int) -> list[int]:
    return source.pick(source.input_names, count)


def _output(source: Source) -> int:
    return source.pick([output.name for output in source.design.unsettled_model.outputs])[0]


def _column(source: Source) -> Chart:
    assert source.data is not None
    names, setup = list(source.data.table.names), source.data.setup
    (at,) = source.pick(names, usual=names.index(setup.inputs[0]) if setup.inputs else 0)
    return charts.against_target(source.data.table, names[at], next(iter(setup.targets), None))


def _terms(source: Source) -> Chart:
    variables = [slot.variable(source.system) for slot in curved_slots(source.system)]
    variables = [variable for variable in variables if variable.mfs]
    features = [source.recipe.feature(variable.name) for variable in variables]
    (at,) = source.pick([f.quantity if f else v.name for f, v in zip(features, variables, strict=True)])
    return charts.terms_chart(variables[at], feature=features[at])


def _loss(source: Source) -> Chart:
    run = source.design.run
    assert run is not None
    return fit_charts.loss_chart(run.train_rmse, run.check_rmse, run.best_epoch, run.method)


def _surface(source: Source, form: str) -> Drawable:
    count, output = 1 if form == "curve" else 2, _output(source)
    recipe, used = source.recipe, inputs_in_use(source.system, output, count)
    inputs = source.pick(
        source.input_names, count, first=[at for at in used if not recipe.follows(recipe.inputs[at])]
    )
    found = surface(source.design.unsettled_model, inputs, output, source.probe, SURFACE_POINTS[form])
    rows = rows_over(source.assessment, inputs, output)
    if form == "curve":
        return charts.curve_chart(found, rows)
    return Drawing(found.numbers, "surface:Solid" if form == "solid" else "surface:HeatMap", (found, rows))


def _traced(source: Source, painter: str) -> Drawing:
    trace = Trace.of(source.design.unsettled_model, source.probe)
    return Drawing(trace.numbers, painter, (trace,))


def _book(source: Source) -> RuleBook:
    return RuleBook(source.design.model, source.assessment.dataset if source.assessment else None)


def _rule_table(source: Source) -> Drawing:
    book = _book(source)
    if not (tables := rule_tables(book)):
        raise AnfisError("There are too many rules for a figure. Export them as .xlsx or .csv.")
    table = tables[source.pick([answer.name for answer in book.answers])[0]]
    return Drawing(table.numbers, "tables:TableFigure", ("Rule table", table))


def _rule_matrix(source: Source) -> Drawing:
    down, across = _inputs(source, 2)
    table = matrix_table(_book(source), down, across, _output(source))
    return Drawing(table.numbers, "tables:TableFigure", ("Rule matrix", table))


def _effect(source: Source) -> Chart:
    names = list(source.explanation.effects)
    return explaining.effect_chart(source.explanation, names[source.pick(names)[0]], _output(source))


def _interactions(source: Source) -> Chart:
    if not (chart := explaining.interaction_chart(source.explanation, _output(source))).y_names:
        raise AnfisError("No two inputs interact for this output, so there is nothing to draw.")
    return chart


def _path(source: Source) -> Drawable:
    response, inputs = source.responses[control.FUZZY], list(range(min(len(source.system.inputs), 2)))
    ground = surface(source.system, inputs, 0, response.inputs[-1].tolist(), SURFACE_POINTS["map"])
    if len(inputs) == 1:
        return control.path_chart(ground, response)
    return Drawing(ground.numbers, "paths:PathOverSurface", (ground, np.empty((0, 3)), response.inputs))


def _rule_path(source: Source) -> Drawing:
    system, path = source.system, source.responses[control.FUZZY].inputs
    return Drawing(
        lambda: table_of("Path", system.input_names, path.T), "paths:PathOverRules", (system, path)
    )


def _horizon(source: Source) -> Chart:
    if (backtest := forecast(source.design).backtest) is None:
        raise AnfisError("No rows were held out, so the forecast's errors are not known.")
    return forecasting.horizon_chart(backtest)


def _autocorrelation(source: Source) -> Chart:
    assert source.data is not None
    return forecasting.autocorrelation_chart(source.data.final.planned)


def _rivals(source: Source) -> Chart:
    assert source.project.contest is not None
    return source.project.contest.chart(*source.pick(source.project.contest.answers))


def _trade_off(source: Source) -> Chart:
    assert source.design.goal is not None
    if (chart := solve(subject_of(source.design, source.project.data), source.design.goal).chart()) is None:
        raise AnfisError("The goal cannot be met, so there is no trade-off to draw.")
    return chart


FIGURES = {
    "data": Kind("a column against the target", lambda s: s.data, _column),
    "terms": Kind("a variable's membership functions", lambda s: any(v.mfs for v in s.system.inputs), _terms),
    "loss": Kind("the error during training", lambda s: s.design.run, _loss),
    "losses": Kind(
        "the same for every design",
        lambda s: sum(design.run is not None for design in s.project.designs) > 1,
        lambda s: overlaid_losses(s.project.designs),
    ),
    "fit": _of_fit("predicted against actual", fit_charts.fit_chart),
    "residuals": _of_fit("the error against the prediction", fit_charts.residual_chart),
    "errors": _of_fit("a histogram of the errors", fit_charts.error_histogram),
    "rows": _of_fit("actual and predicted by row", fit_charts.row_chart),
    "confusion": _judging("a set's confusion matrix", _confusion, classes=True),
    "roc": _judging("the ROC curves", lambda found, _: class_charts.roc_chart(found), classes=True),
    "calibration": _judging(
        "how true the probabilities are", lambda found, _: class_charts.calibration_chart(found), classes=True
    ),
    "surface": Kind("an output over two inputs, in 3-D", _has_two_inputs, lambda s: _surface(s, "solid")),
    "heatmap": Kind("the same from above", _has_two_inputs, lambda s: _surface(s, "map")),
    "curve": Kind("an output over one input", _predicts, lambda s: _surface(s, "curve")),
    "inference": Kind(
        "the rules firing for one row", _has_rules, lambda s: _traced(s, "inference:InferenceFigure")
    ),
    "network": Kind("the five layers for one row", _has_rules, lambda s: _traced(s, "network:NetworkFigure")),
    "rules": Kind("the rule table", _has_rules, _rule_table),
    "matrix": Kind(
        "the rules over two inputs, as a grid",
        _has_matrix,
        _rule_matrix,
    ),
    "importance": Kind(
        "which inputs matter", _predicts, lambda s: explaining.importance_chart(s.explanation)
    ),
    "effects": Kind("what one input does to the answer", _predicts, _effect),
    "interactions": Kind("the pairs of inputs that interact most", _has_pairs, _interactions),
    "contributions": Kind(
        "what each input adds to one answer",
        _predicts,
        lambda s: explaining.contribution_chart(s.explanation.row(s.values), _output(s)),
    ),
    "forecast": Kind(
        "the series' future, with its band",
        lambda s: can_forecast(s.design),
        lambda s: forecasting.forecast_chart(forecast(s.design)),
    ),
    "horizon": Kind("the forecast's error at each step ahead", lambda s: can_forecast(s.design), _horizon),
    "autocorrelation": Kind(
        "of the series, with the lags in use", lambda s: s.data and s.data.is_forecast, _autocorrelation
    ),
    "rivals": Kind("the designs against other kinds of model", lambda s: s.project.contest, _rivals),
    "trade-off": Kind(
        "between the two objectives of the goal",
        lambda s: s.design.goal and len(s.design.goal.minimise + s.design.goal.maximise) == 2,
        _trade_off,
    ),
    "response": Kind("the loop's output", _has_loop, lambda s: control.output_chart(s.responses)),
    "effort": Kind("the controller's effort", _has_loop, lambda s: control.effort_chart(s.responses)),
    "path": Kind("the loop's path over the surface", _has_loop, _path),
    "rule-path": Kind(
        "the loop's path over the rules",
        lambda s: _has_loop(s) and _has_matrix(s),
        _rule_path,
    ),
    "output-interval": Kind(
        "a type-2 controller's two ends",
        lambda s: _has_loop(s) and s.system.stage.has_interval,
        lambda s: control.interval_chart(s.responses[control.FUZZY]),
    ),
}


def available(source: Source) -> dict[str, str]:
    """The figures that a design has, each with what it shows."""
    return {name: kind.about for name, kind in FIGURES.items() if kind.exists(source)}


def drawing_named(name: str, source: Source) -> Drawing:
    """One of the available figures."""
    made = FIGURES[name].make(source)
    if unknown := [each for each in source.of if each not in source.offered]:
        choices = f"one of {first_few(dict.fromkeys(source.offered), 20)}" if source.offered else "no --of"
        raise AnfisError(f"The figure '{name}' takes {choices}, not '{unknown[0]}'.")
    return made if isinstance(made, Drawing) else Drawing(made.numbers, "charts:figure_of", (made,))
