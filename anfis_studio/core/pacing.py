"""Long loops that let other threads have a turn."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

_Item = TypeVar("_Item")

_PIECE = 20_000
# A thread that shares the interpreter with a window may set this to something that gives the window a turn.
between_pieces: ContextVar[Callable[[], object] | None] = ContextVar("between_pieces", default=None)


def pieces(rows: int, size: int = 0) -> Iterator[slice]:
    """Stretches so short that a call on one does not keep other threads waiting. There is at least one."""
    size = size or _PIECE
    for start in range(0, max(rows, 1), size):
        if start and (pause := between_pieces.get()):
            pause()
        yield slice(start, start + size)


def paced(items: Sequence[_Item]) -> Iterator[_Item]:
    """Columns, rules or steps one by one, with the same pauses after every few."""
    return (item for part in pieces(len(items), 20) for item in items[part])
