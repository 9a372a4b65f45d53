"""The commands that paint: ``plot`` and ``report``. To paint, they load Qt, though with no window."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from anfis_studio.cli.console import tell
from anfis_studio.cli.explaining import named_values
from anfis_studio.cli.tables import refuse_overwriting
from anfis_studio.cli.window import absent_libraries
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.names import as_spelled
from anfis_studio.core.text import aligned, first_few
from anfis_studio.data.writing import write_table
from anfis_studio.gui.figures.catalogue import FIGURES, Drawing, available, drawing_named
from anfis_studio.gui.figures.source import Source
from anfis_studio.project.design import Project
from anfis_studio.project.file.storage import SUFFIX, load_project, project_of
from anfis_studio.project.opening import is_project, open_design


def _start_painting() -> None:
    if sys.platform not in ("win32", "darwin"):  # there, the offscreen platform has no fonts
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if absent := absent_libraries("offscreen"):
            raise AnfisError(f"Drawing {absent}")
    from anfis_studio.gui.figures.headless import start_painting

    start_painting()


def _project(arguments: Namespace) -> Project:
    refuse_overwriting(arguments.output, arguments.model)
    if is_project(arguments.model):
        return load_project(arguments.model)
    design, notes = open_design(arguments.model, arguments.design)
    tell(*notes)
    return project_of(design)


def _new_labels(texts: list[str], names: list[str]) -> dict[str, str]:
    """OLD=NEW, where a label may hold an equals sign itself."""
    pairs = {}
    for text in texts:
        name = max((name for name in names if text.startswith(f"{name}=")), key=len, default=None)
        if name is None:
            known = first_few(map(repr, names), 20) or "none that can be changed"
            raise AnfisError(f"--label takes OLD=NEW, not '{text}'. The figure's labels: {known}.")
        pairs[name] = text[len(name) + 1 :]
    return pairs


def plot(arguments: Namespace) -> None:
    """Write one figure, or list those that the design has."""
    project, name = _project(arguments), arguments.figure
    source = Source(project, project.design(arguments.design).settled())
    known = list({each.quantity: None for each in source.recipe.inputs + source.recipe.outputs})
    source.of = [as_spelled(each, known) for each in arguments.of]
    if name not in FIGURES or not FIGURES[name].exists(source):
        listed = aligned(list(available(source).items()))
        if name is None and not arguments.output:
            print(listed)
            return
        problem = "Name a figure." if name is None else f"This design has no figure '{name}'."
        lacks_data = " Those of a fit need a project that holds data." if source.data is None else ""
        raise AnfisError(f"{problem}{lacks_data} It has these:\n{listed}")
    if not arguments.output:
        raise AnfisError(f"Say where to write it, such as -o {name}.pdf.")
    source.values = {as_spelled(each, known): text for each, text in named_values(arguments.set).items()}
    drawing = drawing_named(name, source)
    if Path(arguments.output).suffix.lower() == ".csv":
        write_table(drawing.numbers(), arguments.output)
        tell(f"Wrote {arguments.output}: the numbers of '{name}'")
    else:
        _paint(drawing, arguments)


def _paint(drawing: Drawing, arguments: Namespace) -> None:
    _start_painting()
    from anfis_studio.gui.figures.printing import save_figure
    from anfis_studio.gui.figures.style import Style, axis_names, is_fit_plot, labels_of

    name, figure = arguments.figure, drawing.figure()
    labels = _new_labels(arguments.label, labels_of(figure))
    for old, new in zip(axis_names(figure), (arguments.x_label, arguments.y_label), strict=True):
        if new is not None and not old:
            raise AnfisError(f"The figure '{name}' has no such axis name to change.")
        labels |= {} if new is None else {old: new}
    if (arguments.r2 or arguments.margins) and not is_fit_plot(figure):
        raise AnfisError("--r2 and --margins are for the figure 'fit'.")
    size = arguments.width, arguments.height, arguments.font_size
    style = Style(
        *size, grey=arguments.greyscale, r_squared=arguments.r2, margins=arguments.margins, labels=labels
    )
    save_figure(figure, Path(arguments.output), style)
    tell(*filter(None, [style.remark(figure)]), f"Wrote {arguments.output}: {figure.title}")


def report(arguments: Namespace) -> None:
    """Write the report."""
    project = _project(arguments)
    _start_painting()
    from anfis_studio.gui.figures.report import write_report

    project = replace(project, active=project.designs.index(project.design(arguments.design)))
    write_report(project, Path(arguments.model).stem + SUFFIX, Path(arguments.output), apart=False)
    tell(f"Wrote {arguments.output}")
