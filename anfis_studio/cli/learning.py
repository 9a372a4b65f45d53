"""The ``train`` and ``crossval`` commands."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from anfis_studio.analysis.assessment import Assessment, assess
from anfis_studio.cli.console import print_json, progress_bar, tell
from anfis_studio.cli.forecasting import judge, rows_line
from anfis_studio.cli.options.parser import OPTION_PREFIX
from anfis_studio.cli.tables import prepared, refuse_overwriting
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import aligned
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.prepare.dataset import CHECKING, TEST, TRAINING
from anfis_studio.data.prepare.roles import objections
from anfis_studio.fis.tree import rule_count
from anfis_studio.fis.words.wording import size
from anfis_studio.formats.catalogue import format_for
from anfis_studio.learn.words.kinds import method_for_kind
from anfis_studio.model.columns import parse_mapping
from anfis_studio.project.crossvalidation import cross_validate
from anfis_studio.project.design import Design
from anfis_studio.project.file.storage import load_project
from anfis_studio.project.forecasts import forecast
from anfis_studio.project.opening import is_project, open_design, save_keeping
from anfis_studio.project.runs import run_all, starting_point
from anfis_studio.project.settings import AUTO, Settings

_REGRESSION_ONLY = (
    "matlab",
    "online",
    "mamdani",
    "incremental",
    "aggregated",
)  # with these, a 0/1 target stays a number
_JSON_NAMES = {TRAINING: "train", CHECKING: "check", TEST: "test"}


def announce(data: Data, start: Design | None, *, folds: bool = False) -> None:
    final = starting_point(data if start else data.final, start)[1]
    data, dataset, _ = starting_point(data, start)
    recipe = final.recipe
    targets = (
        [f"{recipe.outputs[0].column} ({len(recipe.classes)} classes)"]
        if recipe.classes
        else recipe.output_names
    )
    tell(f"Inputs: {', '.join(recipe.input_names)}", f"Targets: {', '.join(targets)}")
    used = {feature.column for feature in recipe.inputs + recipe.outputs}
    used |= {source for formula in recipe.input_formulas for source in formula.sources}
    if unused := [name for name in data.table.names if name not in used]:
        reasons = objections(data.table, data.setup.targets)
        tell("Not used: " + ", ".join(f"{name} ({reasons.get(name, 'not chosen')})" for name in unused))
    if start is None and (count := data.possible_classes):
        tell(f"{targets[0]} has only {count} values. If they are codes, add --task classification.")
    if start is None and (skewed := data.skewed_columns):
        tell(f"Skewed: {', '.join(skewed)}. A log scale may fit better: try --log NAME.")
    split = f"Folds are cut {data.fold_decision.describe(data.setup.split)}." if folds else dataset.split
    tell(rows_line(dataset, final), split, *final.notices)


def requested(arguments: Namespace) -> tuple[Data, Settings, Design | None]:
    if arguments.start and arguments.structure:
        raise AnfisError("Give either --start or --structure.")
    options = {
        name.removeprefix(OPTION_PREFIX): value
        for name, value in vars(arguments).items()
        if name.startswith(OPTION_PREFIX) and value is not None
    }
    start, notes = open_design(arguments.start, arguments.variable) if arguments.start else (None, [])
    tell(*notes)
    method = method_for_kind(arguments.kind, arguments.method or AUTO, start.system if start else None)
    settings = Settings(arguments.structure or AUTO, method, arguments.seed or 0, options)
    data = prepared(arguments)
    in_numbers = all(data.table.column(name).kind == "number" for name in data.setup.targets)
    if settings.method in _REGRESSION_ONLY and arguments.task is None and in_numbers:
        data = replace(data, setup=replace(data.setup, task="regression"))
    if arguments.map:
        if start is None:
            raise AnfisError("--map matches the variables of a system to columns, so it needs --start.")
        names = data.table.names
        start = replace(start, recipe=start.model.mapped(parse_mapping(arguments.map, names), names).recipe)
    if start is not None:
        own = starting_point(data, start)[0].setup
        for option, part in (("inputs", "inputs"), ("target", "targets"), ("lags", "lags")):
            if getattr(arguments, option) and set(getattr(data.setup, part)) != set(getattr(own, part)):
                raise AnfisError(
                    f"--{option} does not match the variables of {arguments.start}, which --start keeps."
                )
    return data, settings, start


def _as_json(design: Design, assessment: Assessment, notices: list[str]) -> dict[str, object]:
    summary: dict[str, object] = {
        "rules": rule_count(design.system),
        "inputs": design.system.input_names,
        "targets": assessment.answers,
        "task": assessment.dataset.recipe.task,
        "split": design.data and design.data.decision.mode,
        "split_reason": assessment.dataset.split,
        "method": design.run and design.run.method,
        "epochs": design.run and len(design.run.train_rmse),
    }
    for name, short in _JSON_NAMES.items():
        fit = assessment.fits.get(name)
        summary |= {f"{short}_rows": len(fit.samples) if fit else 0, f"{short}_rmse": fit and fit.rmse}
        if assessment.dataset.recipe.classes:
            summary[f"{short}_accuracy"] = fit and fit.metrics[0]["Accuracy"]
            summary[f"{short}_balanced_accuracy"] = fit and fit.metrics[0]["Balanced accuracy"]
            summary[f"{short}_commonest_accuracy"] = fit and fit.trivial[0]["Accuracy"]
    if classes := assessment.dataset.recipe.classes:
        summary["classes"] = {
            name: dict(zip(classes, fit.per_class(), strict=True)) for name, fit in assessment.fits.items()
        }
    metrics = {
        name: dict(zip(assessment.answers, fit.metrics, strict=True)) for name, fit in assessment.fits.items()
    }
    return summary | {
        "metrics": metrics,
        "set_aside": [row + 1 for row in design.set_aside],
        "notices": notices,
    }


def train_and_report(
    data: Data, settings: Settings, start: Design | None, output: str | None, as_json: bool
) -> Design:
    """Train with a progress bar, save if asked, and print how well it went."""
    announce(data, start)
    with progress_bar("Training") as advance:
        design, *alternatives = run_all(
            data, settings, start, progress=lambda p: advance(p.fraction, f"RMSE {p.train_rmse:.4g}")
        )
    assessment = assess(design.system, design.dataset())
    notices = design.notes + assessment.verdicts()
    if design.run and design.run.rehearsal:
        notices += forecast(design).remarks
    tell(*notices)
    if output:
        tell(*save_keeping(design, output, *alternatives), f"Wrote {output}")
    if as_json:
        print_json(_as_json(design, assessment, [*assessment.dataset.notices, *notices]))
    else:
        print(size(design.system))
        print("\n\n".join(aligned(rows) for rows in (assessment.table(), assessment.class_table()) if rows))
    return design


def train(arguments: Namespace) -> None:
    """Learn a system from a table."""
    if output := arguments.output:  # a mistake here should not cost a whole run
        files = (
            getattr(arguments, f"{part}file")
            for part in ("targets_", "check_", "check_targets_", "test_", "test_targets_")
        )
        if not is_project(output):
            refuse_overwriting(output, arguments.table, *files)
            format_for(output)
        elif Path(output).exists():
            load_project(output)
        if not Path(output).parent.is_dir():
            raise AnfisError(f"Cannot write {output}: there is no folder {Path(output).parent}.")
    train_and_report(*requested(arguments), output, arguments.json)


def crossval(arguments: Namespace) -> None:
    """Cross-validate the whole procedure."""
    data, settings, start = requested(arguments)
    if data.is_forecast:
        judge(data, settings, start, arguments.json)
        return
    announce(data, start, folds=True)
    with progress_bar("Cross-validating") as advance:
        validation = cross_validate(
            data, settings, start, folds=arguments.folds, workers=None, progress=advance
        )
    tell(validation.title)
    if arguments.json:
        means = [{m: validation.mean(m, i) for m in metrics} for i, metrics in enumerate(validation.folds[0])]
        split = starting_point(data, start)[0].fold_decision.mode
        print_json({"targets": validation.answers, "split": split, "mean": means, "folds": validation.folds})
    else:
        print(aligned(validation.table()))
