"""Gaussian process regression with a Matérn kernel and a length scale for each input.

Rasmussen and Williams, "Gaussian Processes for Machine Learning" (2006), sections 4.2 and 5.4.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from anfis_studio.core.arrays import Floats, skewness
from anfis_studio.learn.objective.algebra import Poll, factorise
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.start.clustering import squared_distances

_TUNING_ROWS, _TUNING_STEPS = 250, 10
_FIRST_LOG_NOISE = -3.0
_SKEWED, _LONG_TAIL = 0.5, 0.9
_TARGET_SHIFT = 0.05  # of the range, added before a logarithm is taken
_SHIFTS = np.array([1, 0.3, 0.1, 0.03, 0.01, 0.003])  # of the range, added before a logarithm is taken
_BLOCK = 64  # rows of a kernel matrix, which then stay in the cache


class GaussianProcess:
    """One kernel for all the outputs. An input with a long upper tail is put on a log scale."""

    def __init__(self, rows: Rows, rng: np.random.Generator, poll: Poll) -> None:
        self._poll, x = poll, rows.x[:-1]
        self._lows = x.min(axis=1, keepdims=True)
        self._shifts = _unskewing_shifts(x - self._lows)
        unskewed = self._unskewed(x)
        self._centres, spreads = unskewed.mean(axis=0), np.maximum(unskewed.std(axis=0), 1e-9)
        points = (unskewed - self._centres) / spreads
        some = rng.permutation(len(rows))[:_TUNING_ROWS]
        relevances, self._smoothness, noise = _hyperparameters(points[some], rows.y[:, some], poll)
        self.standardised, self._points = points, points * relevances
        self._factors = relevances / spreads
        covariances = np.vstack(list(self._covariances(self._points)))
        np.einsum("ii->i", covariances)[:] += noise
        root = factorise(covariances, poll).root()
        self._weights = root.T @ (root @ rows.y.T)
        self.misses: Floats = self._weights.T / np.einsum("mi,mi->i", root, root)  # on each row, left out

    def outputs(self, x: Floats) -> Floats:
        """(outputs, rows), for (inputs, rows) within the training ranges."""
        points = (self._unskewed(x) - self._centres) * self._factors
        return np.vstack([block @ self._weights for block in self._covariances(points)]).T

    def _unskewed(self, x: Floats) -> Floats:
        above = x - self._lows
        return np.log(above + self._shifts, out=above, where=self._shifts > 0).T

    def _covariances(self, points: Floats) -> Iterator[Floats]:
        """With the training rows, by blocks of the points."""
        for at in range(0, len(points), _BLOCK):
            self._poll()
            yield _matern(points[at : at + _BLOCK], self._points, self._smoothness)[0]


class LogProcess:
    """A process on the logarithms of the targets, for effects that multiply. It answers in their units."""

    def __init__(self, rows: Rows, rng: np.random.Generator, poll: Poll) -> None:
        self._origins = rows.y.min(axis=1, keepdims=True)
        self._origins -= _TARGET_SHIFT * np.ptp(rows.y, axis=1, keepdims=True) + 1e-9
        logs = np.log(above := rows.y - self._origins)
        self._centres, self._spreads = (
            logs.mean(axis=1, keepdims=True),
            logs.std(axis=1, keepdims=True) + 1e-9,
        )
        self._process = GaussianProcess(replace(rows, y=(logs - self._centres) / self._spreads), rng, poll)
        medians = np.exp(logs - self._spreads * self._process.misses)
        self._factors = above.sum(axis=1, keepdims=True) / medians.sum(axis=1, keepdims=True)  # to the means
        self.misses: Floats = above - self._factors * medians

    def outputs(self, x: Floats) -> Floats:
        """As ``GaussianProcess.outputs``."""
        return (
            self._factors * np.exp(self._process.outputs(x) * self._spreads + self._centres) + self._origins
        )


def has_long_tail(values: Floats) -> bool:
    """Whether a few values lie far above the rest."""
    return skewness(values) > _LONG_TAIL and bool(np.median(values) < values.mean())


def _unskewing_shifts(x: Floats) -> Floats:
    """(inputs, 1): the largest s that makes log(x + s) about symmetric, or 0 if x is so already."""
    shifts = np.zeros((len(x), 1))
    for shift, values in zip(shifts, x, strict=True):
        least = abs(skewness(values))
        for trial in _SHIFTS * values.max():
            if least > _SKEWED and (left := abs(skewness(np.log(values + trial)))) < least - 0.05:
                shift[0], least = trial, left
    return shifts


def _matern(first: Floats, second: Floats, smoothness: float) -> tuple[Floats, Floats, Floats]:
    """The kernel, plus 1 for the unknown mean; the distances d; and exp(-d).

    It is (1 + d + smoothness·d²/3)·exp(-d): Matérn 3/2 at a smoothness of 0, and Matérn 5/2 at 1.
    """
    kernel = squared_distances(first, second)
    distances = np.sqrt(kernel)
    decay = np.exp(-distances)
    kernel *= smoothness / 3
    kernel += distances
    kernel += 1
    kernel *= decay
    kernel += 1
    return kernel, distances, decay


def _hyperparameters(x: Floats, y: Floats, poll: Poll) -> tuple[Floats, float, float]:
    """The inverse length scales, the smoothness, and the noise over the signal, by Rprop on the evidence."""
    inputs = x.shape[1]
    start = np.append(np.full(inputs, math.log(1 / math.sqrt(inputs))), (0, _FIRST_LOG_NOISE))
    logs, steps, before = start, np.append(np.full(inputs, 0.37), (0.7, 1.0)), np.zeros(inputs + 2)

    def values() -> tuple[Floats, float, float]:
        return np.exp(logs[:-2]), 1 / (1 + math.exp(-logs[-2])), math.exp(logs[-1])

    for _ in range(_TUNING_STEPS):
        relevances, smoothness, noise = values()
        points = x * relevances
        covariances, distances, decay = _matern(points, points, smoothness)
        np.einsum("ii->i", covariances)[:] += noise
        root = factorise(covariances, poll).root()
        inverse = root.T @ root
        weights = y @ inverse
        # Twice the derivative of the log evidence in the covariances, with each signal variance at its best.
        by_covariance = (weights.T * (len(x) / len(y) / (np.vecdot(weights, y) + 1e-300))) @ weights - inverse
        decay *= by_covariance
        pull = decay * (1 + smoothness / 3 * (distances - 2))
        by_length = np.vecdot(points.T, points.T @ pull) - pull.sum(axis=1) @ points**2
        by_others = np.vdot(decay * distances, distances), by_covariance.trace()  # Rprop needs only signs
        uphill = np.append(by_length - (logs - start)[:-2] / 2, by_others)
        steps *= np.where(uphill * before < 0, 0.5, 1.2)
        logs, before = np.clip(logs + steps * np.sign(uphill), -18, 5), uphill
    return values()
