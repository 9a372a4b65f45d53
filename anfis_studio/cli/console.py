"""Talking to the terminal: results on standard output, notices and progress on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import msgspec

_PATIENCE = 0.4  # seconds before work counts as long


def tell(*notices: str) -> None:
    """Print notices."""
    for notice in notices:
        print(notice, file=sys.stderr)


def print_json(value: object) -> None:
    """Print strict JSON, in which a number that is not defined is null."""
    print(json.dumps(msgspec.json.decode(msgspec.json.encode(value))))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Yield ``advance(fraction, detail="")``. The bar shows only in a terminal, once the work proves long."""
    began, visible = time.monotonic(), sys.stderr.isatty()
    bar: Any = None
    with ExitStack() as stack:

        def advance(fraction: float, detail: str = "") -> None:
            nonlocal bar
            if bar is None and visible and time.monotonic() - began > _PATIENCE:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(label, total=1)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=fraction, description=f"{label} {detail}")

        yield advance
