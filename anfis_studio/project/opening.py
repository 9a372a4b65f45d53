"""Opening and saving by file extension, for the API, the command line and the window alike."""

import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anfis_studio.core.errors import AnfisError, ReadingWarning
from anfis_studio.core.files import PathLike
from anfis_studio.core.text import counted, first_few
from anfis_studio.data.read.matloading import stored_classes
from anfis_studio.data.read.reader import TEXT_SYSTEM_SUFFIXES
from anfis_studio.fis.system import System
from anfis_studio.formats.fis.file import read_fis
from anfis_studio.model.model import Model
from anfis_studio.project.design import Design, Project
from anfis_studio.project.file.storage import SUFFIX, add_to_project, load_project, project_of, save_project
from anfis_studio.project.rule_reading import own_rows

if TYPE_CHECKING:
    from anfis_studio.formats.reading import Reading

SYSTEM_SUFFIXES = (*TEXT_SYSTEM_SUFFIXES, ".mat")
_MOST_OPENED = 50


def is_project(path: PathLike) -> bool:
    """Whether the name is that of a project file."""
    return Path(path).suffix.lower() == SUFFIX


def may_hold_systems(path: PathLike) -> bool:
    """Whether the name is that of a system file, or of a .mat file, which may hold data instead."""
    return Path(path).suffix.lower() in SYSTEM_SUFFIXES


def _systems_in(path: PathLike) -> "dict[str, Reading]":
    if Path(path).suffix.lower() not in SYSTEM_SUFFIXES[1:]:
        return {Path(path).stem: partial(read_fis, path)}
    from anfis_studio.formats.reading import systems_in  # opening a project needs no other format

    return systems_in(Path(path))


def _opened(name: str, reading: "Reading") -> tuple[Design, list[str]]:
    model, notes = reading()
    return Design(name, model.system, model.recipe), notes


def open_design(path: PathLike, name: str | None = None) -> tuple[Design, list[str]]:
    """As ``load_design``, with what there is to know about how the file was read."""
    if is_project(path):
        return load_project(path).design(name), []
    readings, file = _systems_in(path), Path(path).name
    if name is not None and Path(path).suffix.lower() not in (".mat", ".fcl"):
        raise AnfisError(f"{file} is not a project, so it has no named designs.")
    if not readings:
        raise AnfisError(f"{file} holds no fuzzy system. If it holds data, give it as a table.")
    if name not in readings and (name is not None or len(readings) > 1):
        fault = f"holds {len(readings)} systems" if name is None else f"has no system '{name}'"
        raise AnfisError(
            f"{file} {fault}. Choose with --variable, or variable= in Python, from: "
            f"{first_few(readings, 30, len(readings))}."
        )
    name = name or next(iter(readings))
    return _opened(name, readings[name])


def open_designs(path: PathLike) -> tuple[list[Design], list[str]]:
    """Every system of a file that can be read, with notes on all. A .mat file of data has none."""
    readings, designs, notes, faults = _systems_in(path), [], [], []
    for name in list(readings)[:_MOST_OPENED]:
        try:
            design, own = _opened(name, readings[name])
        except AnfisError as error:
            faults.append(str(error))
        else:
            designs.append(design)
            notes += own
    if faults and not designs:
        raise AnfisError(faults[0])
    if len(readings) > 1:
        names = first_few(design.name for design in designs)
        notes.insert(0, f"Opened {len(designs)} of {len(readings)} systems, each as a design: {names}.")
    if designs and Path(path).suffix.lower() == ".mat" and len(stored_classes(Path(path))) > len(readings):
        notes.append("The file has other variables too. To use them as data, choose File > Import Data.")
    return designs, list(dict.fromkeys(notes + faults))


def load_design(path: PathLike, name: str | None = None) -> Design:
    """The design in a system file, or one design of a project: by default the one that was in view.

    >>> from anfis_studio import example
    >>> _ = save(example("tipping"), "tipping.anfis")
    >>> load_design("tipping.anfis").system.output_names
    ('tip',)
    """
    design, notes = open_design(path, name)
    if Path(path).suffix.lower() in SYSTEM_SUFFIXES[1:] and notes:
        warnings.warn(f"{Path(path).name}: {' '.join(notes)}", ReadingWarning, stacklevel=3)
    return design


def load(path: PathLike, variable: str | None = None) -> System:
    """The system or tree in a ``.fis``, ``.mat``, ``.fll`` or ``.fcl`` file, or in a project.

    ``variable`` chooses among several. ``load_design`` also brings the steps around the system.

    >>> from anfis_studio import example
    >>> _ = save(example("controller").system, "controller.fis")
    >>> len(load("controller.fis").rules)
    49
    """
    return load_design(path, variable).system


def merge_note(path: PathLike, whole: Project) -> str:
    """What to tell the user when a save has met others' changes."""
    return (
        f"{Path(path).name} had been changed elsewhere. Both sides' work is kept: "
        f"it now holds {counted(len(whole.designs), 'design')}."
    )


def save(work: System | Model | Design | Project, path: PathLike, **options: Any) -> list[str]:
    """Write a system, model, design or project in the format that the extension names, whole or not at all.

    Returns what there is to know about the file, such as the steps that it leaves behind. The options are
    those of docs/exports.md. A project that was read from ``path`` keeps what others have saved there since.

    >>> from anfis_studio import example
    >>> save(example("tipping").system, "tipping.fis")
    []
    >>> load("tipping.fis").input_names
    ('service', 'food')
    """
    if isinstance(work, System):
        work = Model(work)
    if isinstance(work, Model) and is_project(path):
        work = Design(work.system.name, work.system, work.recipe)
    if not isinstance(work, Model | Design | Project):
        raise AnfisError(
            f"Save a system, a design or a project, not a {type(work).__name__}; try its .system."
        )
    if is_project(path) and not isinstance(work, Model):
        whole = save_project(work if isinstance(work, Project) else project_of(work), path)
        return [] if whole is None else [merge_note(path, whole)]
    from anfis_studio.formats import export  # it loads the code generators

    if isinstance(work, Project):
        work = work.design()
    model, loop = (work.model, work.loop) if isinstance(work, Design) else (work, None)
    return list(export.save(model, path, partial(own_rows, work), loop, **options).notes)


def save_keeping(design: Design, path: PathLike, *beside: Design, **options: Any) -> list[str]:
    """As ``save``, except that a project which is already there gains the design and loses nothing.

    A project also takes the designs ``beside`` it.
    """
    if not is_project(path):
        return save(design, path, **options)
    project, notes = add_to_project(design, path, *beside), []
    added = project.design()
    if others := len(project.designs) - 1 - len(beside):
        notes.append(f"Added the design '{added.name}' to the {others} already in the project.")
    if project.data and added.data and added.data.tables[0] is not project.data.tables[0]:
        notes.append(
            f"The project keeps its table {project.data.table.name}; "
            f"'{added.name}' has {added.data.table.name} with it."
        )
    return notes
