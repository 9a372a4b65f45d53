"""Naming the argument of the wrong type when a public call fails.

Types are compared only after a failure, so whatever works is still accepted, and costs nothing.
"""

import inspect
import os
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from functools import wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union

import numpy as np

from anfis_studio.core.errors import AnfisError

_P = ParamSpec("_P")
_R = TypeVar("_R")

# For each annotation: what passes for it, and what it is called.
_PLAIN: dict[Any, tuple[Any, str]] = {
    NoneType: (NoneType, "None"),
    str: (str, "text"),
    bool: (Integral | np.bool_, "True or False"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    os.PathLike: (os.PathLike, "a path"),
    Callable: (Callable, "a function"),
    **dict.fromkeys((dict, Mapping), (Mapping, "a dict")),
    **dict.fromkeys((tuple, Sequence), (list | tuple | range | np.ndarray, "a list")),
}
_READERS = {"System": "load", "Design": "load_design", "Table": "read_table", "Data": "read_data"}


def guarded(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """The function, raising ``AnfisError`` where it would fail on an argument of the wrong type."""

    @wraps(function)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return function(*args, **kwargs)
        except AnfisError:
            raise
        except (TypeError, AttributeError, ValueError, LookupError) as error:
            given = inspect.signature(function).bind(*args, **kwargs).arguments
            made = type(given.pop("self")) if function.__name__ == "__init__" else None
            for fault in _faults(made or function, given):
                raise AnfisError(fault) from error
            raise

    return call


def _hints(owner: Any, **unknown: Any) -> dict[str, Any]:
    import pandas as pd

    try:
        return typing.get_type_hints(owner, localns={"pd": pd, **unknown})
    except NameError as error:  # a name that is imported only for the type checker
        return _hints(owner, **unknown, **{str(error.name): Any})


def _faults(owner: Any, given: Mapping[str, Any]) -> Iterator[str]:
    hints = _hints(owner)
    for name, value in given.items():
        if name in hints and not _fits(value, hints[name]):
            wanted, advice = _called(hints[name]), _advice(value, hints[name])
            yield f"{owner.__qualname__}: '{name}' must be {wanted}, not {_shown(value)}.{advice}"
        elif is_dataclass(value) and hasattr(type(value).__init__, "__wrapped__"):  # a public class
            yield from _faults(type(value), vars(value))


def _options(hint: Any) -> tuple[Any, ...]:
    return typing.get_args(hint) if typing.get_origin(hint) in (Union, UnionType) else (hint,)


def _fits(value: Any, hint: Any) -> bool:
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind is Literal:
        return isinstance(value, str) and value in parts
    if kind in _PLAIN and not isinstance(value, _PLAIN[kind][0]):
        return False
    if kind is tuple and ... not in parts:
        return len(value) == len(parts) and all(map(_fits, value, parts))
    if kind in (tuple, Sequence):
        return all(_fits(each, parts[0]) for each in value)
    if kind in (dict, Mapping):
        return all(_fits(each, parts[1]) for each in value.values())
    if kind in _PLAIN or kind is Any or not isinstance(kind, type):
        return True
    if typing.Protocol in kind.__bases__:
        return all(hasattr(value, name) for name in vars(kind) if not name.startswith("_"))
    return isinstance(value, kind)


def _called(hint: Any) -> str:
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (Union, UnionType):
        return " or ".join(dict.fromkeys(_called(part) for part in parts if part is not NoneType))
    if kind is Literal:
        return " or ".join(map(repr, parts))
    if kind is tuple and ... not in parts:
        return f"({', '.join(map(_called, parts))})"
    if kind in (tuple, Sequence):
        return f"a list in which each item is {_called(parts[0])}"
    if kind in (dict, Mapping):
        return f"a dict in which each value is {_called(parts[1])}"
    return _PLAIN[kind][1] if kind in _PLAIN else f"a {kind.__name__}"


def _shown(value: Any) -> str:
    is_plain = isinstance(value, NoneType | str | Real | list | tuple | dict)
    return repr(value) if is_plain and len(repr(value)) < 50 else f"of the type {type(value).__name__}"


def _advice(value: Any, hint: Any) -> str:
    for option in _options(hint):
        name = getattr(option, "__name__", "")
        if name in _READERS and isinstance(value, str | os.PathLike):
            return f" Open a file with {_READERS[name]}."
        if name in _READERS and isinstance(getattr(value, name.lower(), None), option):
            return f" Pass its .{name.lower()}."
    return ""
