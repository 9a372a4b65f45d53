"""The NumPy settings under which learning is quickest."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

_BUFFER = (
    512  # NumPy copies shorter rows through its buffer when it broadcasts, which nearly doubles the time
)


@cache
def _prepared() -> ThreadpoolController:
    # Once a block this large has been freed, glibc keeps smaller ones for reuse and does not map fresh
    # pages for every temporary array, which is a fifth of a first run. Elsewhere it costs nothing.
    np.empty(30_000_000, dtype=np.uint8)
    return ThreadpoolController()  # finding the libraries takes milliseconds


@contextmanager
def small_matrices() -> Iterator[None]:
    """One BLAS thread, since more slow these matrices down. Everything is put back afterwards."""
    with _prepared().limit(limits=1), np.errstate():
        np.setbufsize(_BUFFER)
        yield
