"""How far to trust a system over the straight line. A mix of the two is again a system.

Each function gives every output's weight on the system, from 0 to 1; the rest goes to the line.
"""

import math

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.auto.line import stacked
from anfis_studio.learn.auto.logs import trust_across_periods
from anfis_studio.learn.auto.precise.candidates import Candidate, Candidates
from anfis_studio.learn.objective.objective import Fit
from anfis_studio.learn.objective.prior import LEAST_NOISE
from anfis_studio.learn.objective.rows import Rows

_OUTLYING = 0.005  # the share of the rows whose fit is no evidence: any system can isolate a few rows
_EVIDENCE_SCALE = 10.0  # in -2 log evidence, which is approximate and is the best of many tries
_SPIKES, _SPIKES_SHARE = 0.02, 0.6  # of the rows, and of the squared error
_WHOLE = 0.95  # a weight above this is taken as 1


def weights_by_row(system: Candidate, root: Candidate, gain: float) -> Floats:
    """The stacking weight on leave-one-out residuals, times the probability that the gain is real.

    ``root`` is one rule on the same rows, and ``gain`` is how much lower the system's score is than a line's.
    """
    (own, own_leverages), (straight, leverages) = system.residuals, root.residuals
    outputs, rows = own.shape
    kept = np.abs(straight).argsort(axis=1)[:, : rows - math.ceil(_OUTLYING * rows)]

    def log_ratio(first: Floats, second: Floats) -> float:
        return float(np.log((np.vecdot(first, first) + 1e-30) / (np.vecdot(second, second) + 1e-30)).sum())

    trimmed = log_ratio(np.take_along_axis(straight, kept, 1), np.take_along_axis(own, kept, 1))
    gain -= rows * max(log_ratio(straight, own) - trimmed, 0)
    parameters = own_leverages.sum() / outputs + 1
    gain -= outputs * parameters * (parameters + 1) / max(rows - parameters - 1, 0.5)  # half that of AICc
    weights = stacked(own / (1 - own_leverages), straight / (1 - leverages))
    return _rounded(weights * (1 + math.tanh(gain / _EVIDENCE_SCALE / 2)) / 2)


def has_spikes(root: Fit) -> bool:
    """Whether a few rows hold most of the line's error. Leave-one-out estimates then flatter a system."""
    rows = root.objective.rows
    squares = np.sort(np.square(rows.y - root.outputs(rows.x)), axis=1)
    largest = squares[:, -math.ceil(_SPIKES * len(rows)) :].sum(axis=1)
    return bool((largest > _SPIKES_SHARE * squares.sum(axis=1) + len(rows) * LEAST_NOISE).any())


def weights_by_period(found: Candidates, log: Rows) -> Floats:
    """The weight that blocked cross-validation gives; see ``trust_across_periods``."""

    def outputs(others: Rows, x: Floats) -> list[Floats]:
        again = found.on_rows(others)
        return [each.fit.outputs(x[[*found.subset.columns, -1]]) for each in (again.best, again.root)]

    return _rounded(trust_across_periods(log, outputs))


def _rounded(weights: Floats) -> Floats:
    return np.where(weights > _WHOLE, 1.0, weights)
