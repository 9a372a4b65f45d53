"""Finding values so far from all the others in their column that they must be mistyped."""

import numpy as np

from anfis_studio.core.arrays import Floats, Indices

_FEWEST_ROWS = 10
_RAREST = 0.01  # more far values than this share of the rows are a part of the data
_LEAST_GAP = 8.0  # the least gap, in ranges of the other values, for a column without tails
_WIDEST_GAP = 100.0
_GLANCE = 5000  # rows


def mistyped(column: Floats) -> Indices:
    """The rows whose value lies beyond a gap many times wider than the range of all the rest."""
    if len(column) < _FEWEST_ROWS:
        return np.empty(0, dtype=np.intp)
    suspects = max(int(_RAREST * len(column)), 2 if len(column) >= 2 * _FEWEST_ROWS else 1)
    if len(column) > _GLANCE and _has_no_room_for_a_gap(column, suspects):
        return np.empty(0, dtype=np.intp)
    ordered = np.sort(column)
    high = _upper_fence(ordered[suspects:], suspects)
    low = -_upper_fence(-ordered[::-1][suspects:], suspects)
    return ((column < low) | (column > high)).nonzero()[0]


def _has_no_room_for_a_gap(column: Floats, suspects: int) -> bool:
    """Most long columns are cleared this way, in a fraction of the time that sorting them takes."""
    low, high = np.quantile(column[:: len(column) // _GLANCE], (0.05, 0.95))
    within_bulk = min(np.count_nonzero(column <= low), np.count_nonzero(column >= high)) > suspects
    return bool(within_bulk and np.ptp(column) <= _LEAST_GAP * (high - low))


def _upper_fence(ordered: Floats, suspects: int) -> float:
    """The largest of the ascending values that is not cut off from those below it."""
    tail = ordered[-suspects - 1 :]
    spans = tail[:-1] - ordered[0]
    bulk = ordered[: len(ordered) - suspects]
    # In a column that is nearly all one value, such as a rare 0/1 flag, the others are its whole meaning.
    if np.count_nonzero(bulk != bulk[len(bulk) // 2]) < min(5, len(bulk) // 4):
        return float(tail[-1])
    core = bulk[int(0.95 * len(bulk))] - bulk[int(0.05 * len(bulk))]
    # A heavy tail has wide gaps by nature, so the longer the tail, the wider the gap must be.
    gaps = np.minimum(_LEAST_GAP * spans / core, _WIDEST_GAP) if core > 0 else _WIDEST_GAP
    cut = (np.diff(tail) > gaps * spans).nonzero()[0]
    return float(tail[cut[0] if len(cut) else -1])
