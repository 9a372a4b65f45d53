"""The commands that take a finished system: ``predict``, ``rules``, ``check`` and ``export``."""

import sys
from argparse import Namespace

from anfis_studio.cli.console import tell
from anfis_studio.cli.tables import given, read, refuse_overwriting, split_names
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.names import as_spelled
from anfis_studio.data.prepare.constraints import encoded_bounds
from anfis_studio.data.prepare.formulas import reads
from anfis_studio.data.prepare.recipe import Recipe
from anfis_studio.data.writing import table_text, write_table
from anfis_studio.fis.checks.broken_constraints import broken_constraints
from anfis_studio.fis.checks.problems import Problem
from anfis_studio.fis.checks.tree_problems import all_problems
from anfis_studio.fis.constraint import Constraint
from anfis_studio.fis.tree import Tree, rule_count
from anfis_studio.learn.constraints.asking import asked_constraints, with_constraints
from anfis_studio.model.columns import parse_mapping
from anfis_studio.project.design import Design
from anfis_studio.project.opening import is_project, open_design, save_keeping
from anfis_studio.project.rule_reading import printed_rules


def _design(arguments: Namespace) -> Design:
    design, notes = open_design(arguments.model, arguments.design)
    tell(*notes)
    return design


def predict(arguments: Namespace) -> None:
    """Write the table with its predictions."""
    refuse_overwriting(arguments.output, arguments.model, arguments.table)
    model, table = _design(arguments).model, read(arguments.table, arguments)
    mapping = parse_mapping(arguments.map, table.names)
    prediction = model.predict(table, mapping, interval=arguments.interval, words=arguments.words)
    if arguments.output:
        write_table(prediction.table, arguments.output)
    else:
        sys.stdout.write(table_text(prediction.table).replace("\r\n", "\n"))
    tell(*table.notices, *prediction.notices, *prediction.forecast)
    if model.system.stage.has_curves and not arguments.words:
        tell("Add --words to get each answer in words too.")


def rules(arguments: Namespace) -> None:
    """Print the rules."""
    design = _design(arguments)
    for line in printed_rules(design, arguments.form):
        print(line)
    if not rule_count(design.system):
        tell("The system has no rules.")


def _inputs_named(texts: list[str] | None, recipe: Recipe) -> list[str]:
    """A column stands for the inputs that are made of it: its logarithm, or each of its lags."""
    known = list({name: None for feature in recipe.inputs for name in (feature.name, feature.column)})
    return [
        each
        for name in (as_spelled(typed, known) for typed in split_names(",".join(texts or ()), known))
        for each in [f.name for f in recipe.inputs if f.column == name and f.category is None] or [name]
    ]


def _asked(recipe: Recipe, arguments: Namespace) -> list[Constraint]:
    """The arguments' constraints, which are in the table's terms, for each input and then each output."""
    if recipe.classes:
        raise AnfisError("Constraints need a numeric output, not classes. Leave them out.")
    inputs, outputs = ([feature.name for feature in each] for each in (recipe.inputs, recipe.outputs))
    rising, falling = (_inputs_named(texts, recipe) for texts in (arguments.increasing, arguments.decreasing))
    asked = asked_constraints(inputs, outputs, rising, falling, arguments.bounds)
    assert asked is not None
    trends = list(zip(recipe.inputs, asked, strict=False))
    moved = [feature.column for feature, trend in trends if trend]
    for feature, trend in trends:
        if not trend and reads(recipe.formulas, feature.column, moved):
            raise AnfisError(
                f"'{feature.name}' is computed from an input that you ask about, and moves with it. "
                "Give its direction too."
            )
    return [*asked[: len(inputs)], *map(encoded_bounds, recipe.outputs, asked[len(inputs) :])]


def check(arguments: Namespace) -> int:
    """Print the system's problems; fail if any makes an output meaningless."""
    model = _design(arguments).model
    system, found = model.system, list[Problem]()
    if given(arguments, "increasing", "decreasing", "bounds"):
        asked = with_constraints(system, _asked(model.recipe_for(), arguments))
        if isinstance(system, Tree):  # they are asked of the whole, and not of each system in it
            found = [Problem(text, serious=True) for text, _ in broken_constraints(asked)]
        else:
            system = asked
    found += all_problems(system)
    print("\n".join(problem.text for problem in found) or "No problems.")
    return any(problem.serious for problem in found)


def export(arguments: Namespace) -> None:
    """Write the system in another format."""
    if is_project(arguments.model):
        refuse_overwriting(arguments.output, arguments.model)
    options = given(arguments, "format", "precision", "saturate", "self_test", "points", "controller")
    design, read = open_design(arguments.model, arguments.design)
    tell(*read)
    written = save_keeping(design, arguments.output, **options)
    tell(*(note for note in written if note not in read), f"Wrote {arguments.output}")
