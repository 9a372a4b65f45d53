"""Summarising training rows as a ``Support``, calibrated so that few ordinary new rows are marked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.fis.support import InputSupport, OutputSupport, Support, nearest_distance, whitened
from anfis_studio.fis.system import System

# How far past its data a trained system extrapolates, as a share of the data's range. The last third of a
# steady trend needs a half; on real sets, more than that only lets the wild answers grow.
MARGIN = 0.5

_MOST_ROWS = 2000
_MOST_AXES, _MOST_LOADINGS = 20, 2000
_MOST_CENTRES, _MOST_COORDINATES = 96, 900
_MEMBERS = 3  # rows averaged into each centre, so that none is a row itself
_FOLDS = 4
_FAR_SHARE, _EDGE_SHARE = 0.05, 0.02  # of ordinary rows, to be marked for distance; for range or sign
_LEAST_RADIUS = 0.5  # in standard deviations: the gaps between the centres of dense data are not empty


@dataclass(frozen=True, eq=False)
class _Clusters:
    """Centres of standardised rows, after whitening."""

    mean: Floats
    axes: Floats  # (inputs, axes)
    spreads: Floats
    centres: Floats

    @classmethod
    def of(cls, rows: Floats) -> "_Clusters":
        (count, inputs), mean = rows.shape, rows.mean(axis=0)
        centred = rows - mean
        variances, axes = _principal_axes(centred)
        kept = max(min(inputs, count // 2, _MOST_AXES, _MOST_LOADINGS // inputs), 1)
        # Few rows underestimate the smallest variances, so those are shrunk upwards.
        ridge = 0.003 + 0.5 * inputs / count
        spreads = np.sqrt(np.append(variances[:kept], variances[kept:].sum()) + ridge).round(4)
        axes = axes[:, :kept].round(4)
        return cls(mean, axes, spreads, _centres(whitened(centred, axes, spreads)).round(2))

    def distance(self, rows: Floats) -> Floats:
        return nearest_distance(whitened(rows - self.mean, self.axes, self.spreads), self.centres)


def _principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    """The variances, largest first, and their axes as columns."""
    if centred.shape[1] > len(centred):
        _, singular, axes = np.linalg.svd(centred, full_matrices=False)
        return singular**2 / len(centred), axes.T
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return np.maximum(variances[::-1], 0), axes[:, ::-1]


def _centres(points: Floats) -> Floats:
    """Farthest-point seeds, which cover the tails as well as the bulk, each averaged with its neighbours."""
    count = max(min(len(points) // _MEMBERS, _MOST_CENTRES, _MOST_COORDINATES // points.shape[1]), 1)
    members, norms = min(_MEMBERS, len(points)), np.einsum("ij,ij->i", points, points)
    uncovered, seed, groups = np.full(len(points), np.inf), 0, list[Indices]()
    while len(groups) < count and uncovered[seed] > (_LEAST_RADIUS / 2) ** 2:
        squares = norms - points @ (2 * points[seed]) + norms[seed]
        groups.append(squares.argpartition(members - 1)[:members])
        seed = int(np.minimum(uncovered, squares, out=uncovered).argmax())
    return np.asarray(points[np.array(groups)].mean(axis=1))


def _held_out(count: int, ordered: bool, rng: np.random.Generator) -> Iterator[Bools]:
    """Folds that stand for new rows: stretches of a log, and otherwise rows at random."""
    folds = np.arange(count) * _FOLDS // count
    if not ordered:
        rng.shuffle(folds)
    enough = not ordered and count >= 1000
    return (folds == fold for fold in np.unique(folds)[: 1 if enough else None])


def _bound(scores: list[Floats], share: float) -> float:
    """A score that this share of new rows pass at most: the quantile, plus its standard error."""
    pooled = np.concatenate(scores)
    level = 1 - share + math.sqrt(share / len(pooled))
    return float(np.quantile(pooled, min(level, 1), method="higher"))


def _past_range(rows: Floats, others: Floats, spans: Floats) -> Floats:
    """How far each row's worst input is outside the others' range, as a share of its span."""
    return np.asarray((np.maximum(others.min(axis=0) - rows, rows - others.max(axis=0)) / spans).max(axis=1))


def _sample(x: Floats) -> Floats:
    """A bounded sample, in order."""
    if len(x) <= _MOST_ROWS:
        return x
    return x[np.sort(np.random.default_rng(0).choice(len(x), _MOST_ROWS, replace=False))]


def _distinct_rows(x: Floats) -> Floats:
    """Repeats would pass for new rows that lie right on the old ones."""
    return x[list({row.tobytes(): at for at, row in enumerate(x)}.values())]


def _signs(name: str, targets: Floats, fitted: Floats) -> OutputSupport:
    """A target that is often at zero is fitted with small errors on either side, and those are ordinary."""
    if targets.min() >= 0:
        return OutputSupport(name, floor=min(float(np.quantile(fitted, _EDGE_SHARE)), 0.0))
    if targets.max() <= 0:
        return OutputSupport(name, ceiling=max(float(np.quantile(fitted, 1 - _EDGE_SHARE)), 0.0))
    return OutputSupport(name)


def support_of(system: System, x: Floats, y: Floats | None, *, ordered: bool = False) -> Support:
    """A summary of the complete rows that the system was trained on. For classes, ``y`` is None.

    With ``ordered``, new rows are expected to follow these in time, and so to drift as these did.
    """
    rng, sample, low, high = np.random.default_rng(0), _sample(x), x.min(axis=0), x.max(axis=0)
    rows = _distinct_rows(sample)
    spans = np.where(high > low, high - low, np.maximum(np.abs(low), 1.0))
    scales = np.maximum(rows.std(axis=0), spans / 10)  # or a rare category would lie far from everything
    standardised = rows / scales
    radius, slack = _LEAST_RADIUS, 0.0
    if len(rows) > 1:
        folds = list(_held_out(len(rows), ordered, rng))
        distances = [_Clusters.of(standardised[~out]).distance(standardised[out]) for out in folds]
        radius = max(_bound(distances, _FAR_SHARE), radius)
        excesses = [_past_range(rows[out], rows[~out], spans) for out in folds]
        slack = min(max(_bound(excesses, _EDGE_SHARE), 0), MARGIN)
    clusters = _Clusters.of(standardised)
    # Repeats count here: a setting that holds many of the rows is ordinary, however far out it lies.
    radius = max(radius, float(np.quantile(clusters.distance(sample / scales), 1 - _FAR_SHARE)))
    limits = np.column_stack([low - slack * spans, high + slack * spans]).tolist()
    parts = (
        (clusters.mean * scales).tolist(),
        scales.tolist(),
        map(tuple, clusters.axes.tolist()),
        map(tuple, limits),
    )
    inputs = tuple(InputSupport(*each) for each in zip(system.input_names, *parts, strict=True))
    centres, outputs = tuple(map(tuple, clusters.centres.tolist())), _outputs(system, rows, y)
    return Support(inputs, outputs, tuple(clusters.spreads.tolist()), centres, round(radius + 0.001, 3))


def support_like(other: Support, system: System, x: Floats, y: Floats | None) -> Support:
    """The same as ``support_of``, but quicker, given that of another system which had these rows."""
    return replace(other, outputs=_outputs(system, _distinct_rows(_sample(x)), y), errors=())


def _outputs(system: System, rows: Floats, y: Floats | None) -> tuple[OutputSupport, ...]:
    if y is None:
        return tuple(map(OutputSupport, system.output_names))
    return tuple(map(_signs, system.output_names, y.T, system.infer(rows).outputs.T))
