"""The entry point: parse the arguments, load one command, and turn bad input into one message."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from anfis_studio.cli.console import guarded_streams, tell
from anfis_studio.cli.options.parser import parse
from anfis_studio.core.errors import OUT_OF_MEMORY, AnfisError, CancelledError

_NEW_OBJECTS = 10_000  # between garbage collections


def _run(argv: Sequence[str] | None) -> int:
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        module, function = arguments.handler.split(":")
        if argv is None and module != "window":  # most of what it makes is modules, which are never garbage
            gc.set_threshold(_NEW_OBJECTS)
            atexit.register(gc.freeze)
        return int(getattr(import_module(f"anfis_studio.cli.{module}"), function)(arguments) or 0)
    finally:
        sys.stdout.flush()  # a full disk may show only now


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    with guarded_streams():
        try:
            return _run(argv)
        except AnfisError as error:
            tell(f"error: {error}")
        except MemoryError:
            tell(f"error: {OUT_OF_MEMORY}")
        except (KeyboardInterrupt, CancelledError):
            tell("Cancelled; nothing was written.")
            return 130
    return 2
