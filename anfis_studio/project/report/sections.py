"""The report on a design: data, settings, measures, figures, terms, rules, and a script to repeat it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from anfis_studio.analysis.assessment import Assessment
from anfis_studio.analysis.description import ABOUT_STATISTICS, describe
from anfis_studio.analysis.explain.charts import ABOUT_EFFECTS, ABOUT_IMPORTANCE, explanation_charts
from anfis_studio.analysis.explain.explanation import explanation_of
from anfis_studio.analysis.metrics import without_lone_output
from anfis_studio.analysis.plots.charts import Chart, Confusion, terms_chart
from anfis_studio.analysis.plots.fit_charts import loss_chart, result_charts, step_name
from anfis_studio.analysis.rivals.contest import ABOUT_THE_TEST, Contest
from anfis_studio.analysis.rules.reading import Reading, RuleBook
from anfis_studio.analysis.rules.table import MOST_ON_A_PAGE, RuleTable, rule_tables
from anfis_studio.analysis.seek.goal import Goal
from anfis_studio.analysis.seek.solution import solve
from anfis_studio.control.charts import FUZZY, effort_chart, measure_rows, output_chart
from anfis_studio.control.loop import Loop
from anfis_studio.control.tuning import compare
from anfis_studio.control.wording import loop_facts, scenario_text
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import counted, digits_within, number
from anfis_studio.data.prepare.data import Data
from anfis_studio.fis.edits.footprints import lower_numbers
from anfis_studio.fis.slots import curved_slots
from anfis_studio.fis.system import System
from anfis_studio.fis.tree import Tree
from anfis_studio.fis.words import wording
from anfis_studio.forecasting.charts import forecast_chart, horizon_chart, plan_line
from anfis_studio.formats.trees import wiring_lines
from anfis_studio.learn.catalogue import METHODS, STRUCTURES, Choice
from anfis_studio.optimise.searches import SEARCHES
from anfis_studio.project.assessing import assessed
from anfis_studio.project.comparison import comparison
from anfis_studio.project.constraining import constraint_facts
from anfis_studio.project.design import Design, Project, Run
from anfis_studio.project.explaining import subject_of
from anfis_studio.project.forecasts import can_forecast, forecast
from anfis_studio.project.loops import responses
from anfis_studio.project.report.script import script
from anfis_studio.project.settings import CURRENT
from anfis_studio.project.trees import part_of

_DIGITS = 7
_MOST_BY_SET = 20  # variables
_ABOUT_INTERVALS = (
    "A 90 % interval should hold the actual value in nine new rows of ten. It is measured on the training "
    "rows alone, and widens where they are noisy or few."
)


@dataclass(frozen=True)
class Section:
    """A heading and what follows it. A table's first row is its heading."""

    title: str
    remarks: Sequence[str] = ()
    facts: Mapping[str, str] | None = None
    table: Sequence[Sequence[str]] = ()
    charts: Sequence[Chart | Confusion] = ()
    code: str = ""
    readings: Sequence[Reading] = ()
    rule_tables: Sequence[RuleTable] = ()


def _data_section(data: Data, assessment: Assessment) -> Section:
    dataset, seed = assessment.dataset, data.setup.split.seed
    facts = {
        "Table": f"{data.table.name}, {counted(len(data.table), 'row')}",
        "Inputs": ", ".join(dataset.recipe.input_names),
        "Targets": ", ".join(assessment.answers),
        "Rows": ", ".join(
            f"{len(s):,} {name}" + ("" if s.table is data.table else f" from {s.table.name}")
            for name, s in dataset.sets.items()
        ),
        "Split": dataset.split if data.decision.mode == "order" else f"{dataset.split} Seed {seed}.",
    }
    return Section("Data", [*data.table.notices, *dataset.notices, *dataset.recipe.steps()], facts)


def _described(data: Data) -> list[Section]:
    found = describe(data)
    statistics = found.statistics_table(by_set=len(found.statistics) <= _MOST_BY_SET)
    parts = (
        Section("Descriptive statistics", [ABOUT_STATISTICS], table=statistics),
        Section("Categories", table=found.counts_table()),
        Section("Correlations", [found.correlation_remark], table=found.correlation_table()),
    )
    return [part for part in parts if part.table]


def _settings_section(design: Design) -> Section:
    system, run = design.system, design.run
    facts = {"System": f"{system.kind_name}, {wording.size(system)}"}
    if operators := [f"{name.replace('_', ' ')} {getattr(system, name)}" for name in system.stage.operators]:
        facts["Operators"] = ", ".join(operators)
    if run is not None:
        facts |= _method_facts(run)
    facts |= constraint_facts(design)
    remarks = [*design.notes]
    if design.edited:
        remarks.append(
            "The design was changed by hand after training; the figures here include those changes."
        )
    return Section("Settings", remarks, facts)


def _method_facts(run: Run) -> dict[str, str]:
    """The structure and the method with all their options. Older projects hold only those that were given."""
    method, used = METHODS[run.method], run.options or run.settings.options
    structure = STRUCTURES.get(run.structure or run.settings.structure)

    def listed(choice: Choice) -> list[str]:
        values = {option.name: used.get(option.name, option.default) for option in choice.options}
        return [f"{name} {'automatic' if value is None else value}" for name, value in values.items()]

    if structure is not None:
        rules = f", giving {counted(len(run.start.rules), 'rule')}" if run.start else ""
        origin = f"{structure.label} ({', '.join(listed(structure))}){rules}"
    elif run.settings.structure == CURRENT:
        origin = "An existing design" + (f": {wording.size(run.start)}" if run.start else "")
    else:
        origin = "Chosen by the method" if method.chooses_rules else "The method's default"
    label = method.label
    if run.start is not None and run.start.is_plain_sugeno and run.method in SEARCHES:
        label += " over the input terms, with least squares for the consequents"
        if used.get("polish", True) and not run.stopped:
            label += ", then a polish by Levenberg-Marquardt"
    if METHODS[run.settings.method].chooses_rules and run.settings.method != run.method:
        label += f" (chosen by {METHODS[run.settings.method].label})"
    ending = " (stopped early)" if run.stopped else ""
    return {
        "Structure": origin,
        "Method": label,
        "Options": ", ".join([*listed(method), f"seed {run.settings.seed}"]),
        f"{step_name(run.method).title()}s": f"{len(run.train_rmse):,}{ending}, kept {run.best_epoch:,}",
    }


def _system_sections(design: Design, assessment: Assessment | None) -> list[Section]:
    system = design.system
    if isinstance(system, Tree):
        return [Section("Tree", wiring_lines(system))] + [
            replace(section, title=f"{system.nodes[node].name}: {section.title}")
            for node in system.order
            for section in _system_sections(part_of(design, node), None)
        ]
    variables = [slot.variable(system) for slot in curved_slots(system)]
    terms = [
        (
            v.name if term is v.mfs[0] else "",
            term.name,
            term.shape,
            ", ".join(number(p, digits_within(*v.range, _DIGITS)) for p in term.params)
            + term.formula
            + "".join(f"; {name} {number(value)}" for name, value in lower_numbers(term).items()),
        )
        for v in variables
        for term in v.mfs
    ]
    book = RuleBook(design.model, assessment.dataset if assessment else None, _DIGITS)
    tables, meanings = rule_tables(book, MOST_ON_A_PAGE), book.term_table()
    recipe = design.unsettled_model.recipe_for()
    charts = [terms_chart(v, feature=recipe.feature(v.name)) for v in variables if v.mfs]
    return [
        Section("Rules", [book.caution] if book.caution else [], readings=list(book)),
        *([Section("Rule table", rule_tables=tables)] if tables else []),
        *([Section("What the terms mean", table=meanings)] if meanings[1:] else []),
        Section(
            "Membership functions", table=[("Variable", "Term", "Shape", "Parameters"), *terms], charts=charts
        ),
    ]


def _loop_sections(system: System, loop: Loop) -> list[Section]:
    try:
        runs = [responses(system, loop, scenario) for scenario in loop.scenarios]
        verdict = compare(system, loop)
    except AnfisError as error:  # the system may have changed since the loop was set up
        return [Section("Control loop", [str(error)], loop_facts(loop))]
    return [Section("Control loop", [verdict] if verdict else [], loop_facts(loop))] + [
        Section(
            f"Scenario: {scenario.name}",
            [f"With {scenario_text(scenario)}.", *run[FUZZY].remarks],
            table=measure_rows(run),
            charts=[output_chart(run), effort_chart(run)],
        )
        for scenario, run in zip(loop.scenarios, runs, strict=True)
    ]


def _forecast_sections(design: Design) -> list[Section]:
    if not (can_forecast(design) and design.data and design.data.setup.steps):
        return []
    ahead = forecast(design)
    remarks, backtest = [plan_line(design.data), *ahead.remarks], ahead.backtest
    found = [Section("Forecast", remarks, table=ahead.rows(), charts=[forecast_chart(ahead)])]
    if backtest is not None:
        found.append(Section("Error by horizon", table=backtest.table(), charts=[horizon_chart(backtest)]))
    return found


def _goal_section(design: Design, goal: Goal, fallback: Data | None) -> Section:
    try:
        found = solve(subject_of(design, fallback), goal)
    except AnfisError as error:  # the system may have changed since the goal was set
        return Section("Goal seek", [f"Goal: {goal}.", str(error)])
    remarks, charts = [f"Goal: {goal}.", found.verdict, *found.warnings], [found.chart()]
    return Section("Goal seek", remarks, table=found.table(), charts=list(filter(None, charts)))


def _rival_sections(contest: Contest) -> list[Section]:
    about = [f"On {contest.title}.", *contest.remarks, ABOUT_THE_TEST]
    return [
        Section(
            f"Rivals: {name}",
            [contest.verdict(at), *about],
            table=contest.table(at),
            charts=[contest.chart(at)],
        )
        for at, name in enumerate(contest.answers)
    ]


def sections(project: Project, project_name: str) -> list[Section]:
    """The report on the design in view."""
    in_view = project.design()
    design = in_view.calibrated()
    assessment, data, run = assessed(design, project.data), design.data or project.data, design.run
    found = [_data_section(data, assessment), *_described(data)] if data and assessment else []
    found.append(_settings_section(design))
    if assessment is not None:
        charts = [
            chart for output in range(len(assessment.answers)) for chart in result_charts(assessment, output)
        ]
        charts += [loss_chart(run.train_rmse, run.check_rmse, run.best_epoch, run.method)] if run else []
        found.append(
            Section(
                "Results",
                assessment.verdicts(),
                table=without_lone_output(assessment.table()),
                charts=charts,
            )
        )
        if rows := assessment.interval_table():
            found.append(Section("Prediction intervals", [_ABOUT_INTERVALS], table=without_lone_output(rows)))
        found += _forecast_sections(design)
        if rows := assessment.class_table():
            found.append(Section("Classes", table=rows))
    found += [
        Section("Cross-validation", [validation.title], table=without_lone_output(validation.table()))
        for validation in project.validations
        if data
        and assessment
        and (validation.table_name, list(validation.answers)) == (data.table.name, assessment.answers)
    ]
    if len(project.designs) > 1:
        others = (
            assessment if each is in_view else assessed(each.settled(), project.data, simulate=False)
            for each in project.designs
        )
        rows, remark = comparison(project.designs, [other.scores() if other else {} for other in others])
        found.append(Section("Comparison", [remark] if remark else [], table=rows))
    if project.contest and data and project.contest.table_name == data.table.name:
        found += _rival_sections(project.contest)
    if assessment is not None:
        why = explanation_of(subject_of(design, project.data))
        remarks = [f"Worked out over {why.subject.origin}. {ABOUT_IMPORTANCE} {ABOUT_EFFECTS}"]
        found.append(Section("What matters", remarks, table=why.table(), charts=explanation_charts(why)))
    if design.goal is not None:
        found.append(_goal_section(design, design.goal, project.data))
    if design.loop is not None:
        found += _loop_sections(design.system, design.loop)
    found += _system_sections(design, assessment)
    if code := script(design, project_name):
        partial = design.edited or (run and run.stopped)
        found.append(
            Section(
                "Reproducing the run",
                ["It runs to the end, and replays no edit by hand."] if partial else [],
                code=code,
            )
        )
    return found
