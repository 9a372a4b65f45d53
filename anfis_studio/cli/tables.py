"""Tables on the command line: reading them, preparing them, and the ``inspect`` command."""

from argparse import Namespace
from collections.abc import Collection, Iterable
from dataclasses import fields, replace
from functools import reduce
from pathlib import Path
from typing import Any

from anfis_studio.cli.console import print_json, progress_bar, tell
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.names import as_spelled
from anfis_studio.core.text import aligned, counted, number
from anfis_studio.data.conversion import as_labels, with_targets
from anfis_studio.data.prepare.constraints import constraint_on, feeds_inputs, with_constraint
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.prepare.loading import PARTS, with_companions
from anfis_studio.data.prepare.roles import clocks_among
from anfis_studio.data.prepare.setup import Lag, Setup, default_setup
from anfis_studio.data.read.reader import read_table
from anfis_studio.data.table import ReadOptions, Table
from anfis_studio.fis.constraint import Constraint, Trend
from anfis_studio.project.file.storage import load_project
from anfis_studio.project.opening import is_project


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those of the named arguments that the user gave."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def refuse_overwriting(output: str | None, *sources: str | None) -> None:
    """Stop a command from writing over a file that it reads."""
    for source in sources:
        if (
            output
            and source
            and Path(output).exists()
            and Path(source).exists()
            and Path(output).samefile(source)
        ):
            raise AnfisError(
                f"The output would replace {source}, which this command reads. Choose another name."
            )


def _project_data(path: str) -> Data:
    data = load_project(path).data
    if data is None:
        raise AnfisError(f"The project {path} holds no data.")
    return data


def read(path: str, arguments: Namespace, sheet: str | None = None) -> Table:
    """A table, read as the arguments say."""
    if is_project(path):
        return _project_data(path).table
    options = given(arguments, *(field.name for field in fields(ReadOptions)))
    if sheet:
        options["sheet"] = sheet
    with progress_bar("Reading") as advance:
        return read_table(path, progress=advance, **options)


def _columns(typed: Iterable[str] | None, table: Table) -> tuple[str, ...]:
    """The names as the table spells them, each once."""
    return tuple(dict.fromkeys(as_spelled(name, table.names) for name in typed or ()))


def _read_set(path: str, prefix: str, arguments: Namespace) -> Table:
    """The table whose options start with ``prefix``, beside its targets if they have a file of their own."""
    table = read(path, arguments, getattr(arguments, f"{prefix}sheet"))
    if targets_path := getattr(arguments, f"{prefix}targets_file"):
        table = with_targets(table, read(targets_path, arguments))
    return as_labels(
        table, [name for name in _columns(arguments.labels, table) if name in table.names or not prefix]
    )


def split_names(text: str, known: Collection[str]) -> list[str]:
    """The names in a comma-separated list. Those that are known may hold commas themselves."""
    names, pieces, folded = [], text.split(","), {name.casefold() for name in known}
    while pieces:
        runs = ((count, ",".join(pieces[:count]).strip()) for count in range(len(pieces), 0, -1))
        count, name = next((run for run in runs if run[1].casefold() in folded), (1, pieces[0].strip()))
        names += [name] if name else []
        pieces = pieces[count:]
    return names


def _listed(text: str, table: Table) -> tuple[str, ...]:
    return tuple(table.column(name).name for name in _columns(split_names(text, table.names), table))


def _lag(text: str, table: Table) -> Lag:
    column, _, delays = text.rpartition("=")
    if not column or not delays.strip():
        raise AnfisError(f"Write --lags as a column and its delays, such as co2=1,2, not '{text}'.")
    return Lag.parse(as_spelled(column, table.names), delays)


def _setup(setup: Setup, table: Table, arguments: Namespace) -> Setup:
    if arguments.group and arguments.split:
        raise AnfisError("Give either --split or --group.")
    split = given(arguments, "check", "test", "seed")
    if arguments.group is not None:
        split["group"] = as_spelled(arguments.group, table.names)
    split["mode"] = "group" if arguments.group else arguments.split or setup.split.mode
    setup = replace(setup.with_split(replace(setup.split, **split)), **given(arguments, "task", "horizon"))
    if arguments.inputs is not None:
        setup = replace(setup, inputs=_listed(arguments.inputs, table))
    elif arguments.lags and not setup.lags:
        setup = setup.without_inputs(clocks_among(table, setup.inputs))
    lags = tuple(_lag(text, table) for text in arguments.lags) if arguments.lags else setup.lags
    return replace(setup, lags=lags, keep_outliers=setup.keep_outliers or arguments.keep_outliers)


def _constrained(setup: Setup, table: Table, arguments: Namespace) -> Setup:
    """The setup with the constraints that the arguments add."""
    asked: dict[str, Trend] = {}
    options: dict[Trend, list[str] | None] = {"rising": arguments.increasing, "falling": arguments.decreasing}
    for trend, texts in options.items():
        for name in (each for text in texts or () for each in _listed(text, table)):
            if asked.setdefault(name, trend) != trend:
                raise AnfisError(f"'{name}' cannot be both increasing and decreasing.")
            if not feeds_inputs(setup, name):
                raise AnfisError(f"'{name}' is not an input, so it cannot be {trend}.")
            setup = with_constraint(setup, name, replace(constraint_on(setup, name), trend=trend))
    for name in setup.targets if arguments.bounds else ():
        setup = with_constraint(setup, name, Constraint(constraint_on(setup, name).trend, *arguments.bounds))
    return setup


def _with_own_sets(data: Data, arguments: Namespace) -> Data:
    """The data with the checking and test sets of its file, except those that the arguments give."""

    def read_sheet(sheet: str) -> Table:
        table = read(arguments.table, arguments, sheet)
        return as_labels(table, [name for name in _columns(arguments.labels, table) if name in table.names])

    options = {name: part.removesuffix("_table") for name, part in PARTS.items()}
    sets = [name for name, o in options.items() if not given(arguments, o, f"{o}_file", f"{o}_sheet")]
    return data if arguments.targets_file else with_companions(data, read_sheet, sets)


def prepared(arguments: Namespace) -> Data:
    """The tables and the choices about them. A project brings its own choices, which the arguments amend."""
    if is_project(arguments.table):
        data = _project_data(arguments.table)
        targets = _columns(arguments.target, data.table)
        if targets and set(targets) <= set(data.table.names):
            data = data.with_targets(*targets)
    else:
        table = _read_set(arguments.table, "", arguments)
        targets = _columns(arguments.target, table)
        own = targets if set(targets) <= set(table.names) else ()
        data = _with_own_sets(Data(table, default_setup(table, own)), arguments)
    data = reduce(Data.with_column, arguments.column or (), data)
    targets = _columns(arguments.target, data.table)
    if targets and targets != data.setup.targets:  # a formula is the target
        data = data.with_targets(*targets)
    data = data.with_log(*_columns(arguments.log, data.table))
    for name, _, unit in (text.rpartition("=") for text in arguments.unit or ()):
        if not name:
            raise AnfisError(f"Write --unit as a column and its unit, such as age=days, not '{unit}'.")
        data = data.with_unit(as_spelled(name.strip(), data.table.names), unit)
    held_out: dict[str, Any] = {}
    for part in ("check", "test"):
        in_the_same_file = arguments.table if getattr(arguments, f"{part}_sheet") else None
        if path := getattr(arguments, f"{part}_file") or in_the_same_file:
            held_out[f"{part}_table"] = _read_set(path, f"{part}_", arguments)
        elif getattr(arguments, f"{part}_targets_file"):
            raise AnfisError(f"--{part}-targets-file goes with --{part}-file.")
    data = replace(data, setup=_setup(data.setup, data.table, arguments), **held_out)
    if (steps := getattr(arguments, "steps", None)) is not None:
        data = data.with_forecast(steps)
    data = replace(data, setup=_constrained(data.setup, data.table, arguments))
    tell(*(notice for table in data.tables for notice in table.notices))
    return data


def inspect(arguments: Namespace) -> None:
    """Show what was read."""
    table = read(arguments.table, arguments)
    summary, described = table.summary(), None
    if arguments.statistics:
        from anfis_studio.analysis.description import describe

        described = describe(_project_data(arguments.table) if is_project(arguments.table) else table)
    if arguments.json:
        print_json(summary | (vars(described) if described else {}))
    else:
        print(f"{table.name}: {counted(len(table), 'row')}, {counted(len(table.columns), 'column')}")
        choices = {name: value for name, value in vars(table.options).items() if value is not None}
        print(
            "Read with", ", ".join(f"{name.replace('_', ' ')} {value!r}" for name, value in choices.items())
        )
        if len(table.sheets) > 1:
            print("Sheets:", ", ".join(table.sheets))
        rows = [
            (c["name"], c["kind"], f"{c['missing']:,}", "" if c["mean"] is None else number(c["mean"], 6))
            for c in summary["columns"]
        ]
        print(aligned([("Column", "Kind", "Missing", "Mean"), *rows]))
        print(f"\n{described or 'Add --statistics for descriptive statistics and correlations.'}")
    tell(*table.notices)
