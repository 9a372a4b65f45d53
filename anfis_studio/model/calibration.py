"""Measuring the scale of a system's errors on its training rows, from which intervals are drawn."""

from dataclasses import replace

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.fis.error_scale import LEVELS, ErrorScale, Polyline, normal_score
from anfis_studio.fis.support import Support
from anfis_studio.fis.system import System
from anfis_studio.fis.tree import Tree
from anfis_studio.model.coverage import support_of
from anfis_studio.model.intervals import checksums
from anfis_studio.model.residuals import Residuals, used_inputs

_FEWEST_ROWS, _MOST_ROWS = 3, 2000
_MOST_KNOTS, _MOST_COEFFICIENTS = 7, 120
_PENALTIES = np.logspace(0, 4, 9)
_STEPS = 5
_REPLICATED = 2 / 3  # distinct rows, as a share of all
_MOST_INPUTS = 60
_LEVEL = Polyline((0.0,), (0.0,))
_DRIFT = 0.3  # of the target's deviation, per unit of distance past the data


def _knots(values: Floats, count: int) -> Floats:
    """Half way between quantiles and even steps, so that a long tail gets its share."""
    places = np.linspace(0.01, 0.99, count)
    quantiles = np.quantile(values, places)
    knots = np.unique((quantiles + np.linspace(quantiles[0], quantiles[-1], count)) / 2)
    return knots if len(levels := np.unique(values)) > count else levels


def _scale_inputs(system: System) -> list[int]:
    """The inputs that the size of the errors may depend on. Of a wide table, only some that rules use."""
    if len(system.inputs) <= _MOST_INPUTS or isinstance(system, Tree):
        return list(range(len(system.inputs)))
    return used_inputs(system)[:_MOST_INPUTS]


def _log_scale(columns: list[Floats], sizes: Floats) -> tuple[list[Polyline], Floats]:
    """A curve over each column that add up to the log of the expected size; and its leave-one-out values.

    It is a penalised gamma regression on ramps between knots, by Fisher scoring.
    """
    count = int(np.clip(min(_MOST_COEFFICIENTS // len(columns), len(sizes) // 20), 2, _MOST_KNOTS))
    knots = [_knots(column, count) for column in columns]
    ramps = np.hstack(
        [((x[:, None] - at[:-1]) / np.diff(at)).clip(0, 1) for x, at in zip(columns, knots, strict=True)]
    )
    means = ramps.mean(axis=0)
    values, vectors = np.linalg.eigh((ramps - means).T @ (ramps - means))
    scores = (ramps - means) @ vectors
    gains = 1 / (values[:, None] + _PENALTIES)  # every penalty is fitted at once, a column each
    leverage = np.square(scores) @ gains + 1 / (len(sizes) + 1)
    logs = np.full(leverage.shape, np.log(sizes.mean()))
    for _ in range(_STEPS):
        working = logs + np.minimum(sizes[:, None] / np.exp(logs) - 1, 4)  # one wild row moves it little
        level, weights = working.mean(axis=0), gains * (scores.T @ working)
        logs = level + scores @ weights
    held_out = logs - leverage / (1 - leverage) * (working - logs)
    best = int((held_out + np.minimum(sizes[:, None] / np.exp(held_out), 10)).sum(axis=0).argmin())
    rises = vectors @ weights[:, best]
    parts = np.split(rises, np.cumsum([len(at) - 1 for at in knots])[:-1])
    offset = (level[best] - means @ rises) / len(columns)
    curves = [
        Polyline(tuple(at.tolist()), tuple((offset + np.append(0, part.cumsum())).round(4).tolist()))
        for at, part in zip(knots, parts, strict=True)
    ]
    return curves, held_out[:, best]


def _quantiles(scores: Floats) -> tuple[float, ...]:
    """At rank (n + 1)·level, which a new score passes that seldom. Past the largest, the tail is extended."""
    levels, most = np.array(LEVELS), len(scores) / (len(scores) + 1)
    beyond = [max(normal_score(level) / normal_score(most), 1) ** 2 for level in LEVELS]
    return tuple((np.quantile(scores, levels, method="weibull") * beyond).round(4).tolist())


def _ordered_quantiles(scores: Floats, errors: Floats) -> tuple[float, ...]:
    """For a log: no less than in its latest stretch, and wider where errors persist from row to row.

    Such errors are few independent ones, so the normal distribution gives way to Student's.
    """
    from scipy.special import stdtrit

    latest = scores[-max(len(scores) // 4, _FEWEST_ROWS) :]
    centred = errors - errors.mean()
    alike = np.correlate(centred, centred, "full")[len(errors) - 1 :] / (centred @ centred or 1)
    lasting = max(2 * alike[: np.argmax(alike <= 0)].sum() - 1, 1)  # the integrated autocorrelation time
    count = max(len(errors) / lasting, 2)
    student = stdtrit(count, (1 + np.array(LEVELS)) / 2) * np.sqrt((count + 1) / (count - 1))
    widening = student / [normal_score(level) for level in LEVELS]
    return tuple((np.maximum(_quantiles(scores), _quantiles(latest)) * widening).round(4).tolist())


def _swing(system: System, support: Support, x: Floats, y: Floats, output: int) -> float:
    """The mean square by which the system strays further from a line between the rows than the rows do.

    Replicates pass for evidence, so a system may pass through few points and swing widely between them.
    """
    shuffled = np.random.default_rng(0).permuted(np.resize(x, (_MOST_ROWS, x.shape[1])), axis=0)
    probes = np.vstack([x, shuffled[support.distance(shuffled) <= 1]])
    basis = np.column_stack([np.ones(len(probes)), probes - x.mean(axis=0)])
    line = basis @ np.linalg.lstsq(basis[: len(x)], y)[0]
    return max(
        float(np.mean((system.infer(probes).outputs[:, output] - line) ** 2) - np.var(y - line[: len(x)])), 0
    )


@np.errstate(all="ignore")
def calibrated(
    system: System, x: Floats, y: Floats, *, ordered: bool = False, matlab: bool = False
) -> System:
    """The system with intervals, measured on the rows that it was trained on and no others.

    ``matlab`` says that its consequents are those of MATLAB's least squares.
    """
    support = system.support or support_of(system, x, y, ordered=ordered)
    if len(x) < _FEWEST_ROWS:
        return replace(system, support=replace(support, errors=()))
    chosen = np.sort(np.random.default_rng(0).permutation(len(x))[:_MOST_ROWS])
    rows, share, scales = x[chosen], len(chosen) / len(x), []
    fitted, thinness = system.infer(rows).outputs, np.hypot(1, support.distance(rows))
    columns = _scale_inputs(system)
    for output, checksum in enumerate(checksums(system).tolist()):
        target = y[chosen, output]
        residuals = Residuals(system, rows, target, output, share)
        sizes, apart = residuals.held_out(ordered=ordered, matlab=matlab), np.unique(residuals.groups)
        apart = apart if len(apart) >= _FEWEST_ROWS else np.arange(len(rows))
        if len(apart) < _REPLICATED * len(rows) and sizes.any():
            swing = _swing(system, support, rows[apart], target[apart], output)
            sizes = sizes * np.sqrt(1 + swing / np.mean(sizes**2))
        sizes = np.maximum(sizes / thinness, 1e-12 * (np.abs(target).max() or 1))[apart]
        found, logs = _log_scale([*rows[apart][:, columns].T, fitted[apart, output]], sizes)
        by_input = dict(zip(columns, found, strict=False))
        curves = [*(by_input.get(column, _LEVEL) for column in range(x.shape[1])), found[-1]]
        scores = sizes / np.exp(logs)
        quantiles = _ordered_quantiles(scores, target - fitted[:, output]) if ordered else _quantiles(scores)
        scales.append(ErrorScale(tuple(curves), quantiles, _DRIFT * float(target.std()), checksum))
    return replace(system, support=replace(support, errors=tuple(scales)))
