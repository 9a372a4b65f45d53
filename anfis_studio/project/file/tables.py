"""A project file's tables: their entries in the document, and their cells as members of the zip."""

import json
import zipfile
from dataclasses import dataclass, field, fields
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from anfis_studio.core.errors import AnfisError
from anfis_studio.core.pacing import pieces
from anfis_studio.data.labels import few_labels, texts_of
from anfis_studio.data.table import Column, Kind, ReadOptions, Table


@dataclass
class _Column:
    name: str
    kind: Kind
    labels: list[str] | None  # of text, dates or numbers as typed, unless there are very many
    strays: dict[int, str]
    listed: bool = False  # its texts are written out row by row, which needs format 2
    unit: str = ""


@dataclass
class StoredTable:
    """Everything about a table but its cells."""

    name: str
    rows: int
    columns: list[_Column]
    has_header: bool
    options: ReadOptions
    sheets: tuple[str, ...]
    notices: tuple[str, ...]
    breaks: tuple[int, ...]
    targets: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    companions: dict[str, str] = field(default_factory=dict)


def copied(source: Any, kind: Any, **given: Any) -> Any:
    """A ``kind`` with the given fields, and the rest taken from the source's fields of the same name."""
    shared = {f.name for f in fields(kind)} & {f.name for f in fields(source)}
    return kind(**{name: getattr(source, name) for name in shared} | given)


def _write_column(archive: zipfile.ZipFile, stem: str, column: Column) -> _Column:
    parts, labels, listed = {}, None, False
    if column.kind == "number":
        parts["numbers"] = column.values.astype("<f8").tobytes()
    if column.has_text:
        if coded := few_labels(column):
            labels, parts["labels"] = coded[0], coded[1].astype("<i8").tobytes()
        else:
            listed = True
            with archive.open(f"{stem}.texts", "w", force_zip64=True) as member:
                for rows in pieces(len(column.values)):
                    member.write(json.dumps(texts_of(column, rows)).encode() + b"\n")
    for part, raw in parts.items():
        # Long columns of measurements barely shrink, and take seconds to try.
        archive.writestr(f"{stem}.{part}", raw, zipfile.ZIP_STORED if len(raw) > 1e6 else None)
    return copied(column, _Column, labels=labels, listed=listed)


def store_table(archive: zipfile.ZipFile, number: int, table: Table) -> StoredTable:
    """Write the cells, and give the entry for the document."""
    columns = [_write_column(archive, f"tables/{number}/{at}", each) for at, each in enumerate(table.columns)]
    return copied(table, StoredTable, rows=len(table), columns=columns)


def _read_texts(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        lines = (msgspec.convert(json.loads(line), list[str | None]) for line in member)
        return np.fromiter((text for line in lines for text in line), object)


def _read_column(archive: zipfile.ZipFile, stem: str, column: _Column, rows: int) -> Column:
    def require_whole(*, fits: bool) -> None:
        if not fits or not all(0 <= row < rows for row in column.strays):
            raise AnfisError(f"column '{column.name}' does not have {rows:,} rows")

    def part(name: str, kind: str) -> NDArray[Any]:
        member = archive.getinfo(f"{stem}.{name}")
        require_whole(fits=member.file_size == 8 * rows)
        return np.frombuffer(archive.read(member), kind)

    text = None
    if column.listed:
        text = _read_texts(archive, f"{stem}.texts")
        require_whole(fits=len(text) == rows)
    elif column.kind != "number" or column.labels is not None:
        text = np.array([*(column.labels or ()), None], dtype=object)[part("labels", "<i8")]
    if column.kind == "number":
        return copied(column, Column, values=part("numbers", "<f8"), typed=text)
    return copied(column, Column, values=text)


def restore_table(archive: zipfile.ZipFile, number: int, stored: StoredTable) -> Table:
    """The table of that entry."""
    if not all(0 <= row < stored.rows for row in stored.breaks):
        raise AnfisError(f"a break lies outside the table {stored.name}")
    columns = (
        _read_column(archive, f"tables/{number}/{at}", each, stored.rows)
        for at, each in enumerate(stored.columns)
    )
    return copied(stored, Table, columns=tuple(columns))
