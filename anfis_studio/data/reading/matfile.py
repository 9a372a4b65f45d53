"""Reading the numeric variables of a MATLAB .mat file."""

import math
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anfis_studio.data.reading.builder import Progress, TableBuilder
from anfis_studio.data.reading.layout import Layout
from anfis_studio.data.reading.limits import check_size, check_unpacked
from anfis_studio.data.table import ReadOptions, Table
from anfis_studio.errors import AnfisError

Matrix = NDArray[Any]

_TARGET = re.compile(r"(?i:target|output|label|response)|(^|[._])[yY]|^T$")


def read_matfile(path: Path, options: ReadOptions, progress: Progress) -> Table:
    """One variable, or several of equal length side by side under a name like ``Inputs+Targets``."""
    progress(0)
    stored = dict(_matrices(_load(path)))
    if not stored:
        raise AnfisError(
            "There is no numeric matrix in it. If it holds a MATLAB table or timeseries, "
            "save that with writetable, or convert it with table2array."
        )
    turned = {name: _is_turned(matrix, stored, options.transpose) for name, matrix in stored.items()}
    matrices = {name: matrix.T if turned[name] else matrix for name, matrix in stored.items()}
    default, joined = _offers(matrices)
    chosen = default if options.sheet is None else options.sheet.split("+")
    sheets = (*matrices, *joined)
    if not set(chosen) <= set(matrices):
        raise AnfisError(f"There is no numeric variable '{options.sheet}'. Choose from: {', '.join(sheets)}.")
    if len({len(matrices[name]) for name in chosen}) > 1:
        raise AnfisError(
            f"The variables {options.sheet} differ in length, so they cannot stand side by side."
        )
    notices = []
    if options.sheet is None and len(sheets) > 1:
        notices.append(f"'{'+'.join(chosen)}' was read. The variables are: {', '.join(sheets)}.")
    if options.transpose is None and (names := [name for name in chosen if turned[name]]):
        notices.append(
            f"Each column of {' and '.join(names)} was taken as a sample. Transpose can be turned off."
        )
    table = _table({name: matrices[name] for name in chosen}, notices, progress)
    turns = {turned[name] for name in chosen if matrices[name].shape[1] > 1} or {False}
    made = ReadOptions(sheet="+".join(chosen), transpose=turns.pop() if len(turns) == 1 else None)
    count = sum(matrices[name].shape[1] for name in chosen[1:] if _TARGET.search(name))
    targets = table.names[-count:] if count and _TARGET.search(chosen[-1]) else ()
    return replace(table, options=made, sheets=sheets, targets=targets)


def _load(path: Path) -> dict[str, Any]:
    import h5py
    import pymatreader
    from scipy.io import whosmat

    try:
        with warnings.catch_warnings(action="ignore"):  # about objects, which are passed over anyway
            if h5py.is_hdf5(path):
                sizes: list[int] = []
                with h5py.File(path) as file:
                    file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
            else:
                sizes = [8 * math.prod(shape) for _, shape, _ in whosmat(path)]
            check_unpacked(sum(sizes))
            return dict(pymatreader.read_mat(path))
    except (AnfisError, MemoryError):
        raise
    except Exception as error:  # The parsers raise a dozen kinds on a damaged file.
        raise AnfisError(f"The .mat file is damaged or cut short ({error}).") from error


def _matrices(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Matrix]]:
    """Real vectors and matrices, including the fields of structures. Vectors come as one column."""
    for name, value in variables.items():
        if name.startswith("_"):
            continue
        if isinstance(value, dict):
            yield from _matrices(value, f"{prefix}{name}.")
        elif (
            isinstance(value, np.ndarray)
            and value.dtype.kind in "biuf"
            and value.ndim in (1, 2)
            and value.size > 1
        ):
            yield prefix + name, value.reshape(len(value), -1)


def _is_turned(matrix: Matrix, stored: dict[str, Matrix], transpose: bool | None) -> bool:
    """Whether each column is a sample: as told, as a vector beside it shows, or by the longer side."""
    rows, columns = matrix.shape
    if columns == 1 or transpose is not None:
        return columns > 1 and bool(transpose)
    vectors = {len(other) for other in stored.values() if other.shape[1] == 1}
    return bool(columns > rows and (columns in vectors or rows not in vectors or columns > 5 * rows))


def _offers(matrices: dict[str, Matrix]) -> tuple[list[str], list[str]]:
    """The variables to read unasked, and the names of the joins that are worth offering."""
    groups: dict[int, list[str]] = defaultdict(list)
    for name in sorted(matrices, key=lambda name: bool(_TARGET.search(name))):
        groups[len(matrices[name])].append(name)
    choices, joined = [], []
    for names in groups.values():
        contents = {
            name: {hash(column.astype(float).tobytes()) for column in matrices[name].T} for name in names
        }
        everything = set().union(*contents.values())
        whole = [name for name in names if contents[name] == everything]
        parts = [name for name in names if name not in whole]
        choices.append(whole[:1] or parts)
        if len(parts) > 1:
            joined.append("+".join(parts))
    return max(choices, key=lambda names: sum(matrices[name].size for name in names)), joined


def _table(matrices: dict[str, Matrix], notices: list[str], progress: Progress) -> Table:
    chunks = [column for matrix in matrices.values() for column in matrix.T]
    check_size(len(chunks[0]), len(chunks))
    layout = Layout(len(chunks), len(chunks), numeric=[], typed=[], notices=notices)
    if len(matrices) > 1:
        for name, matrix in matrices.items():
            layout.names += (
                [name] if matrix.shape[1] == 1 else [f"{name}{i + 1}" for i in range(matrix.shape[1])]
            )
    builder = TableBuilder(layout)
    builder.add_columns(np.arange(1, len(chunks[0]) + 1), [chunk.astype(float) for chunk in chunks])
    return builder.finish(ReadOptions(), progress)
