"""Naming the argument of the wrong type when a public call fails.

Types are compared only after a failure, so whatever works is still accepted, and costs nothing.
"""

import inspect
import re
import reprlib
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from functools import wraps
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union

import numpy as np

from anfis_studio.core.errors import AnfisError

_P = ParamSpec("_P")
_R = TypeVar("_R")
_PASSES_FOR: dict[type, Any] = {
    bool: Integral | np.bool_,
    int: Integral,
    float: Real,
    dict: Mapping,
    **dict.fromkeys((tuple, Sequence), list | tuple | range | np.ndarray),
}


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
            wanted = re.sub(r"\w+\.(?=\w)", "", inspect.formatannotation(hints[name]))  # without modules
            shown = type(value).__name__ if hasattr(value, "__dict__") else reprlib.repr(value)
            yield f"{owner.__qualname__}: '{name}' must be {wanted}, not {shown}."
        elif is_dataclass(value) and hasattr(type(value).__init__, "__wrapped__"):  # a public class
            yield from _faults(type(value), vars(value))


def _fits(value: Any, hint: Any) -> bool:
    """Not msgspec's check, which would blame NumPy's numbers and cannot take a union of classes."""
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind is Literal:
        return isinstance(value, str) and value in parts
    if kind is Any or not isinstance(kind, type):
        return True
    if typing.Protocol in kind.__bases__:
        return all(hasattr(value, name) for name in vars(kind) if not name.startswith("_"))
    if not isinstance(value, _PASSES_FOR.get(kind, kind)):
        return False
    if kind is tuple and ... not in parts:
        return len(value) == len(parts) and all(map(_fits, value, parts))
    if kind in (dict, Mapping):
        return all(_fits(each, parts[1]) for each in value.values())
    return kind not in (tuple, Sequence) or all(_fits(each, parts[0]) for each in value)
