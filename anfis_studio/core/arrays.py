"""What every layer's arrays share."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Indices = NDArray[np.intp]

# NumPy copies rows shorter than its buffer when it broadcasts, which doubles the time. Its own is 8,192.
SHORT_BUFFER = 512


@cache
def reuse_large_blocks() -> None:
    """Have the allocator keep large temporary arrays for reuse. Call it before work on many rows.

    glibc does so once a block this large has been freed. Until then it maps fresh pages for each array,
    which makes inference up to seven times slower. Elsewhere this costs nothing.
    """
    np.empty(30_000_000, dtype=np.uint8)


def lattice(axes: Sequence[Floats]) -> Floats:
    """Every combination of the axes' values as rows, the last changing fastest."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def skewness(values: Floats) -> float:
    """The third standardised moment of values of about unit size, or 0 if they are all the same."""
    centred = values - values.mean()
    squares = centred * centred
    return float(squares @ centred / len(values) / (squares.mean() ** 1.5 + 1e-30))
