"""The ``.anfis`` project file: a zip of one JSON document and raw columns (see docs/project-file.md)."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from anfis_studio.data.labels import stored_labels
from anfis_studio.data.preparation import Data
from anfis_studio.data.recipe import Recipe
from anfis_studio.data.setup import Setup
from anfis_studio.data.table import Column, Kind, ReadOptions, Table
from anfis_studio.errors import AnfisError
from anfis_studio.files import PathLike, replacing
from anfis_studio.fis.system import System
from anfis_studio.learn.refit import FitState
from anfis_studio.project.design import Design, Project, Run, Validation
from anfis_studio.project.settings import Settings

SUFFIX = ".anfis"
FORMAT, VERSION = "anfis-studio-project", 1
MAX_BYTES = 8_000_000_000
MAX_DOCUMENT_BYTES = 500_000_000
_DOCUMENT = "project.json"


@dataclass
class _Column:
    name: str
    kind: Kind
    labels: (
        list[str] | None
    )  # of text, dates and numbers as typed, which are stored as positions in this list
    strays: dict[int, str]


@dataclass
class _Table:
    name: str
    rows: int
    columns: list[_Column]
    has_header: bool
    options: ReadOptions
    sheets: tuple[str, ...]
    notices: tuple[str, ...]
    breaks: tuple[int, ...]


@dataclass
class _Data:
    table: int
    setup: Setup
    check_table: int | None
    test_table: int | None


@dataclass
class _Design:
    name: str
    system: System
    recipe: Recipe | None
    data: int | None
    set_aside: tuple[int, ...]
    state: FitState | None
    run: Run | None
    edited: bool


@dataclass
class _Project:
    format: str
    version: int
    tables: list[_Table]
    datas: list[_Data]
    designs: list[_Design]
    data: int | None
    active: int | None
    settings: Settings
    validations: tuple[Validation, ...]


def _copied(source: Any, kind: Any, **given: Any) -> Any:
    """A ``kind`` with the given fields, and the rest taken from the source's fields of the same name."""
    shared = {f.name for f in fields(kind)} & {f.name for f in fields(source)}
    return kind(**{name: getattr(source, name) for name in shared} | given)


def _member(table: int, column: int, part: str) -> str:
    return f"tables/{table}/{column}.{part}"


def _write_table(archive: zipfile.ZipFile, number: int, table: Table) -> _Table:
    columns = []
    for position, column in enumerate(table.columns):
        parts, labels = {}, None
        if column.kind == "number":
            parts["numbers"] = column.values.astype("<f8").tobytes()
        if column.kind != "number" or column.typed is not None:
            labels, codes = stored_labels(column)
            parts["labels"] = codes.astype("<i8").tobytes()
        for part, raw in parts.items():
            # Long columns of measurements barely shrink, and take seconds to try.
            archive.writestr(
                _member(number, position, part), raw, zipfile.ZIP_STORED if len(raw) > 1e6 else None
            )
        columns.append(_copied(column, _Column, labels=labels))
    return _copied(table, _Table, rows=len(table), columns=columns)


def _json_text(document: object) -> str:
    """Piece by piece: in one call, a long column of dates would keep other threads waiting."""
    text = io.StringIO()
    json.dump(document, text)
    return text.getvalue()


def save_project(project: Project, path: PathLike) -> None:
    """Write a project whole, or leave any old file as it was."""
    designs = [design.settled() for design in project.designs]
    datas = list(
        dict.fromkeys(d for d in (project.data, *(design.data for design in designs)) if d is not None)
    )
    tables = list(dict.fromkeys(table for data in datas for table in data.tables))
    place: dict[object, int | None] = {None: None}
    place |= {item: index for items in (datas, tables) for index, item in enumerate(items)}
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        stored = _copied(
            project,
            _Project,
            format=FORMAT,
            version=VERSION,
            tables=[_write_table(archive, number, table) for number, table in enumerate(tables)],
            datas=[
                _Data(tables.index(d.table), d.setup, place[d.check_table], place[d.test_table])
                for d in datas
            ],
            designs=[_copied(design, _Design, data=place[design.data]) for design in designs],
            data=place[project.data],
        )
        # Python's json keeps the infinite corners of open-ended terms, which msgspec would write as null.
        document = msgspec.to_builtins(stored, str_keys=True, enc_hook=np.generic.item)
        archive.writestr(_DOCUMENT, _json_text(document))


def _read_column(archive: zipfile.ZipFile, table: int, position: int, column: _Column, rows: int) -> Column:
    def part(name: str, kind: str) -> Any:
        member = archive.getinfo(_member(table, position, name))
        if member.file_size != 8 * rows or not all(0 <= row < rows for row in column.strays):
            raise AnfisError(f"column '{column.name}' does not have {rows:,} rows")
        return np.frombuffer(archive.read(member), kind)

    has_text = column.kind != "number" or column.labels is not None
    text = np.array([*(column.labels or ()), None], dtype=object)[part("labels", "<i8")] if has_text else None
    if column.kind == "number":
        return _copied(column, Column, values=part("numbers", "<f8"), typed=text)
    return _copied(column, Column, values=text)


def _read_table(archive: zipfile.ZipFile, number: int, stored: _Table) -> Table:
    columns = (_read_column(archive, number, *each, stored.rows) for each in enumerate(stored.columns))
    if not all(0 <= row < stored.rows for row in stored.breaks):
        raise AnfisError(f"a break lies outside the table {stored.name}")
    return _copied(stored, Table, columns=tuple(columns))


def _read_document(archive: zipfile.ZipFile, name: str) -> _Project:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_BYTES or archive.getinfo(_DOCUMENT).file_size > MAX_DOCUMENT_BYTES:
        raise _RefusedError(
            f"{name} unpacks to {unpacked / 1e6:,.0f} MB, which is more than a project may hold."
        )
    document = json.loads(archive.read(_DOCUMENT))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise _RefusedError(f"{name} is not an ANFIS Studio project.")
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise _RefusedError(
            f"{name} was saved by a newer ANFIS Studio (format {version}). Upgrade to open it."
        )
    return msgspec.convert(document, _Project, str_keys=True)


class _RefusedError(AnfisError):
    """A file that is not damaged, but that this release cannot take."""


def _assembled(archive: zipfile.ZipFile, stored: _Project) -> Project:
    tables: dict[int | None, Any] = {None: None}
    tables |= {number: _read_table(archive, number, table) for number, table in enumerate(stored.tables)}
    datas: dict[int | None, Data | None] = {None: None}
    for number, data in enumerate(stored.datas):
        datas[number] = Data(
            tables[data.table], data.setup, tables[data.check_table], tables[data.test_table]
        )
        for name in (*data.setup.inputs, *data.setup.targets, *(lag.column for lag in data.setup.lags)):
            tables[data.table].column(name)
    designs = tuple(_copied(design, Design, data=datas[design.data]) for design in stored.designs)
    if stored.active not in (None, *range(len(designs))):
        raise AnfisError(f"there is no design {stored.active}")
    return replace(_copied(stored, Project, data=datas[stored.data]), designs=designs)


def load_project(path: PathLike) -> Project:
    """Read and check a project. Nothing in the file is run.

    >>> from anfis_studio import example
    >>> save_project(example("iris"), "iris.anfis")
    >>> len(load_project("iris.anfis").data.table)
    150
    """
    name = Path(path).name
    try:
        with zipfile.ZipFile(path) as archive:
            if _DOCUMENT not in archive.namelist():
                raise _RefusedError(f"{name} is not an ANFIS Studio project.")
            return _assembled(archive, _read_document(archive, name))
    except _RefusedError:
        raise
    except zipfile.BadZipFile as error:
        raise AnfisError(
            f"{name} is not an ANFIS Studio project, or it is cut short or damaged ({error})."
        ) from error
    except (ValueError, LookupError, EOFError, RuntimeError, zlib.error, msgspec.ValidationError) as error:
        raise AnfisError(f"{name} is damaged: {str(error).rstrip('.')}.") from error
    except OSError as error:
        raise AnfisError(f"Cannot read {path}: {error.strerror or error}.") from error
