"""Bringing tables into the project, in the background, and reading them again with other options."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from anfis_studio.data.building import table_of, with_targets
from anfis_studio.data.preparation import Data
from anfis_studio.data.reading.reader import read_table, read_text
from anfis_studio.data.setup import default_setup
from anfis_studio.data.table import ReadOptions, Table
from anfis_studio.errors import AnfisError
from anfis_studio.fis.sampling import sample
from anfis_studio.fis.system import System
from anfis_studio.gui.document import Document
from anfis_studio.gui.jobs import Job, Runner
from anfis_studio.project.design import Project
from anfis_studio.project.settings import AUTO, CURRENT


@dataclass(frozen=True)
class Source:
    """Where a table came from, and the guesses that the user has overruled."""

    read: Callable[..., Table]
    options: ReadOptions = ReadOptions()
    is_file: bool = True

    def table(self, job: Job) -> Table:
        """Read it, on a job's thread."""
        return self.read(**vars(self.options), progress=job.advance)


def file_source(path: Path) -> Source:
    """A table file."""
    return Source(partial(read_table, path))


def _with_data(project: Project, data: Data) -> Project:
    """New data. A design trained on other data steps out of view; one made by hand stays, to be tuned."""
    if project.current is not None and project.current.data is None:
        return replace(project, data=data)
    settings = project.settings
    settings = settings.choosing(AUTO, settings.method) if settings.structure == CURRENT else settings
    return replace(project, data=data, active=None, settings=settings)


class Importer(QObject):
    """A failed or cancelled import leaves the project as it was."""

    progressed = Signal(float)
    failed = Signal(str)
    imported = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self.runner = document, Runner(self)
        self._sources: WeakKeyDictionary[Table, Source] = WeakKeyDictionary()
        self.unreadable: Source | None = None  # the last source, if it could not be read
        document.replaced.connect(self.runner.cancel)

    @property
    def source(self) -> Source | None:
        """Where the project's table came from, if it can be read again."""
        data = self._document.project.data
        return self._sources.get(data.table) if data else None

    def _start(
        self, work: Callable[[Job], Any], done: Callable[[Any], None], source: Source | None = None
    ) -> None:
        def fail(message: str) -> None:
            self.unreadable = source
            self.failed.emit(message)

        def land(result: Any) -> None:
            self.unreadable = None
            done(result)
            self.imported.emit()

        self.runner.start(work, land, fail, self.progressed.emit)

    def read(self, source: Source) -> None:
        """Make a table the project's data, with the default roles."""

        def work(job: Job) -> Data:
            table = source.table(job)
            return Data(table, default_setup(table))

        def done(data: Data) -> None:
            document, old = self._document, self._document.project.data
            if old is not None and old.table.name == data.table.name and old.table.names == data.table.names:
                same_kinds = [c.kind for c in old.table.columns] == [c.kind for c in data.table.columns]
                data = replace(old, table=data.table) if same_kinds else data
            self._sources[data.table] = source
            document.apply("Import data", _with_data(document.project, data), from_file=source.is_file)

        self._start(work, done, source)

    def paste(self, text: str) -> None:
        """Take the project's data from copied cells."""
        self.read(Source(partial(read_text, text), is_file=False))

    def sample(self, system: System, count: int) -> None:
        """Make a system's own outputs the project's data, ready to train a twin on."""

        def work(job: Job) -> Data:
            x, y = sample(system, count)
            table = table_of(
                f"samples of {system.name}", system.input_names + system.output_names, [*x.T, *y.T]
            )
            setup = default_setup(table, table.names[x.shape[1] :])
            return Data(table, replace(setup, inputs=table.names[: x.shape[1]]))

        def done(data: Data) -> None:
            project = self._document.project
            settings = project.settings.choosing(AUTO, AUTO)
            self._document.apply("Sample the system", replace(_with_data(project, data), settings=settings))

        self._start(work, done)

    def attach(self, path: Path, part: str, *, targets: bool) -> None:
        """Read a file as ``check_table`` or ``test_table``; or as the targets of those, or of ``table``."""
        before = self._document.project.data

        def work(job: Job) -> Table:
            table = file_source(path).table(job)
            if targets and getattr(before, part, None) is None:
                raise AnfisError("Add the file of inputs before its targets.")
            return with_targets(getattr(before, part), table) if targets else table

        def done(table: Table) -> None:
            project = self._document.project
            if project.data is None or before is None or project.data.table is not before.table:
                return
            data = replace(project.data, **{part: table})  # type: ignore[arg-type]
            if part == "table":
                data = replace(data, setup=replace(default_setup(table), split=data.setup.split))
            self._document.apply(f"Add {path.name}", replace(project, data=data))

        self._start(work, done)
